"""What every Display shares: its axes, its legend, and text that stays text."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from types import ModuleType
from typing import Any, Self

import numpy as np

from .._extras import import_extra
from ._colors import PALETTE, cluster_color


class Display(ABC):
    """Values that are ready to draw. After `plot` it has `ax_` and `figure_`."""

    def plot(self, ax: Any = None) -> Self:
        """Draw the stored values.

        Parameters
        ----------
        ax : matplotlib Axes or Figure, default=None
            Where to draw. An empty Figure is given a size that suits the plot, and keeps pyplot
            out of it. None makes a new pyplot figure.

        Returns
        -------
        display : Display
            This object, with `ax_` and `figure_` set.
        """
        if ax is None:
            ax = matplotlib("pyplot").figure()
        if isinstance(ax, matplotlib("figure").Figure):
            ax.set_size_inches(self._size())
            ax.set_layout_engine("constrained")
            ax = ax.add_subplot()
        self.ax_, self.figure_ = ax, ax.figure
        self._draw(ax)
        return self

    def _size(self) -> tuple[float, float]:
        """The width and height of a figure of its own, in inches."""
        return 6.4, 4.4

    @abstractmethod
    def _draw(self, ax: Any) -> None: ...


def matplotlib(module: str) -> ModuleType:
    """Import a module of matplotlib."""
    return import_extra(f"matplotlib.{module}", "plot")


def plain(text: Any, limit: int = 60) -> str:
    """Make a user's name into one line of at most `limit` characters that is never mathtext."""
    line = "".join(char if char.isprintable() else " " for char in str(text)).strip()
    if len(line) > limit:
        # Names in a series often differ only at the end.
        line = f"{line[: limit // 2]}…{line[len(line) - (limit - 1) // 2 :]}"
    return line.replace("$", r"\$")


def fitting_font_size(ax: Any, n_labels: int) -> float:
    """Return the size in points at which upright labels fit side by side along the x axis."""
    return float(np.clip(0.75 * 72 * ax.bbox.width / ax.figure.dpi / n_labels, 3, 9))


def open_frame(ax: Any) -> None:
    """Remove the top and right borders."""
    ax.spines[["top", "right"]].set_visible(False)


def add_note(ax: Any, note: str) -> None:
    """Say above the plot what it leaves out. The title stays free for the user."""
    ax.set_title(note, loc="right", fontsize="small", color="dimgray")


def add_legend(ax: Any, handles: Sequence[Any], labels: Sequence[str], **options: Any) -> Any:
    """Put a legend beside the plot, where it hides nothing."""
    place = {"loc": "upper left", "bbox_to_anchor": (1.01, 1), "borderaxespad": 0}
    return ax.legend(handles, labels, frameon=False, fontsize="small", **place | options)


def add_cluster_legend(ax: Any, labels: np.ndarray) -> bool:
    """List the clusters with their sizes, if each has a colour of its own, and tell whether so."""
    clusters, sizes = np.unique(labels, return_counts=True)
    if clusters[-1] >= len(PALETTE):
        return False
    add_legend(
        ax,
        [matplotlib("patches").Patch(color=cluster_color(cluster)) for cluster in clusters],
        [f"{cluster} (n = {size:,})" for cluster, size in zip(clusters, sizes, strict=True)],
        title="Cluster",
    )
    return True
