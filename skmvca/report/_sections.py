"""The parts of a page: plots, tables and pairs of structures."""

import base64
import io
import warnings
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pandas as pd

from .._extras import import_extra

_DOTS_PER_INCH = 200
_MARGIN_INCHES = 0.1
_SVG_STYLE = {
    "svg.fonttype": "none",  # Text is left to the browser, which has fonts for every script.
    "svg.hashsalt": "skmvca",  # Makes ids repeatable.
    "svg.image_inline": True,
    "image.composite_image": False,  # Compositing resamples the whole canvas for each picture.
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
}


class Member(NamedTuple):
    """One side of a pair."""

    name: str
    text: str = ""
    image: str = ""


class Pair(NamedTuple):
    """A held-out row and its nearest training row."""

    caption: str
    held_out: Member
    training: Member


@dataclass
class Section:
    """A heading and an explanation, over whichever of the other parts are given."""

    title: str
    text: str
    image: str = ""
    columns: list[str] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)
    pairs: list[Pair] = field(default_factory=list)


def data_url(content: bytes, media_type: str) -> str:
    """Return an address that holds `content` itself."""
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def new_figure() -> Any:
    """Return a figure that pyplot does not know, so that it opens no window and needs no close."""
    return import_extra("matplotlib.figure", "plot").Figure()


def plot_section(title: str, text: str, display: Any) -> Section:
    """Show the figure that a Display has drawn."""
    picture, figure = io.BytesIO(), display.figure_
    with import_extra("matplotlib", "plot").rc_context(_SVG_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        # Left to savefig, the layout and a tight box would cost a second drawing of every picture.
        figure.get_layout_engine().execute(figure)
        figure.set_layout_engine(None)
        box = figure.get_tightbbox().padded(_MARGIN_INCHES)
        figure.savefig(
            picture, format="svg", dpi=_DOTS_PER_INCH, bbox_inches=box, metadata={"Date": None}
        )
    return Section(title, text, image=data_url(picture.getvalue(), "image/svg+xml"))


def table_section(title: str, text: str, table: pd.DataFrame) -> Section:
    """Show a table, without its index."""
    rows = [[_spell(cell) for cell in row] for row in table.itertuples(index=False)]
    return Section(title, text, columns=[str(name) for name in table.columns], rows=rows)


def _spell(cell: Any) -> str:
    if pd.isna(cell):
        return "–"
    if isinstance(cell, float):
        return f"{cell:,.0f}" if abs(cell) >= 1000 else f"{cell:#.3g}".rstrip(".")
    return f"{cell:,}" if isinstance(cell, int) else str(cell)
