"""Read the cells of a column as labels, groups or numbers."""

import re
import unicodedata
import warnings
from collections.abc import Callable, Container

import numpy as np
import pandas as pd

from ._table import Table

_MISSING = r"|[-–—?.]|n/?a|n\.a\.|n\.?d\.?|nan|null|<na>|#.+[!?]|#n/a"
_NUMBER = r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?"
_BOUND = r"^[<>≤≥~]=?\s*(?=[-+.0-9])"
_GROUPED = r"[-+]?[1-9][0-9]{{0,2}}(?:{0}[0-9]{{3}})+(?:{1}[0-9]*)?"
_COMMA_GROUPED, _POINT_GROUPED = _GROUPED.format(",", r"\."), _GROUPED.format(r"\.", ",")
_DECIMAL_COMMA = r"[-+]?[0-9]*,[0-9]+(?:e[-+]?[0-9]+)?"
_MOST_RARE_CLASSES = 10


def read_labels(table: Table, column: int, lines: pd.Index) -> np.ndarray:
    """Return a column's `lines` as floats with NaN, or as class names with None."""
    written = table.text(column).loc[lines]
    text = written.str.normalize("NFKC").str.lower().str.replace("−", "-")
    is_minus_class = text.eq("-") & text.eq("+").any()
    text = text[~_matches(text, _MISSING) | is_minus_class]
    if text.empty:
        raise ValueError(f"Column {written.name!r} of {table.source} has no values.")

    bare = text.str.replace(_BOUND, "", regex=True)
    spelled = _with_decimal_points(bare, table)
    is_number = _matches(spelled, _NUMBER)
    n_distinct = text.nunique()
    has_own_class_each = n_distinct > max(_MOST_RARE_CLASSES, len(text) / 2)
    if 2 * is_number.sum() <= len(text) and not has_own_class_each:
        return _class_names(written.loc[text.index]).reindex(lines).to_numpy(object, na_value=None)

    not_numbers = text.index[~is_number & text.ne("none")]
    if len(not_numbers):
        raise ValueError(
            f"Column {written.name!r} of {table.source} must hold numbers or a few class names, "
            f"but has {written[not_numbers[0]]!r} on {table.locate(not_numbers[:1])} "
            f"(cells that are not numbers: {len(not_numbers):,}). Correct or empty such cells."
        )
    bounds = text.index[bare != text]
    if len(bounds):
        warnings.warn(
            f"In column {written.name!r}, bounds such as {written[bounds[0]]!r} count as their "
            f"number ({table.locate(bounds)}).",
            stacklevel=2,
        )
    return spelled[is_number].astype(float).reindex(lines).to_numpy()


def _matches(text: pd.Series, pattern: str) -> pd.Series:
    # Without the group, pandas 2 anchors only the first and last of the alternatives.
    return text.str.fullmatch(f"(?:{pattern})").astype(bool)


def _with_decimal_points(text: pd.Series, table: Table) -> pd.Series:
    """Respell numbers with a decimal point and no marks for thousands.

    "1,234" alone can be read in two ways, so the column's other cells decide.
    """
    text = text.str.replace("([0-9])[ '\u2019]([0-9]{3})", r"\1\2", regex=True)
    if not text.str.contains(",").any():
        return text
    as_point = _matches(text, f"{_NUMBER}|{_COMMA_GROUPED}")
    as_comma = _matches(text, f"[-+]?[0-9]+(?:e[-+]?[0-9]+)?|{_DECIMAL_COMMA}|{_POINT_GROUPED}")
    by_point = text.str.replace(",", "")
    by_comma = text.str.replace(".", "").str.replace(",", ".")
    needs_point, needs_comma = (as_point & ~as_comma).any(), (as_comma & ~as_point).any()
    if needs_point != needs_comma:
        return text.mask(as_point, by_point) if needs_point else text.mask(as_comma, by_comma)
    if table.separator == ";" and not needs_point:
        return text.mask(as_comma, by_comma)
    unclear = text.index[as_point & as_comma & (by_point != by_comma)]
    if len(unclear):
        raise ValueError(
            f"In column {text.name!r} of {table.source}, {text[unclear[0]]!r} on "
            f"{table.locate(unclear[:1])} may have a decimal mark or a mark for thousands. "
            "Save the numbers with decimal points and no marks for thousands."
        )
    return text.mask(as_comma, by_comma).mask(as_point, by_point)


def _class_names(text: pd.Series) -> pd.Series:
    """Give "Active", "active" and "active." one name."""
    names = {name: plain_label(name) for name in text.unique()}
    return text.map(names).astype(object)


def plain_label(text: str) -> str:
    """Reduce a typed label to what it means: no case, and 1.0 is 1."""
    label = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    return re.sub(r"(?<=\d)[.,]0*$|(?<=\w)\.$", "", label)


def read_parts(table: Table, column: int, lines: pd.Index) -> pd.Series:
    """Return the fold or set of those `lines` that have one."""
    labels = _class_names(table.text(column).loc[lines])
    return labels[~_matches(labels, _MISSING)]


def read_groups(table: Table, column: int, lines: pd.Index) -> np.ndarray:
    """Number the groups of `lines`. A row with an empty cell is a group of its own."""
    text = table.text(column).loc[lines].str.normalize("NFC")
    groups, names = pd.factorize(text.mask(text.eq("")), sort=True)
    alone = groups < 0
    groups[alone] = len(names) + np.arange(alone.sum())
    return groups


def with_exact_numbers(
    column: pd.Series, spellings: Callable[[float], Container[str]]
) -> pd.Series:
    """Turn a column of text into numbers if that changes no cell, as it would 007 or 1.50.

    `spellings` gives the texts that a number stands for in the format to be written.
    """
    if not isinstance(column.dtype, pd.StringDtype):
        return column
    text = column.mask(column.eq(""))
    cells = text.dropna()
    if cells.empty or not _matches(cells, _NUMBER).all():
        return column
    if not all(cell in spellings(float(cell)) for cell in cells.unique().tolist()):
        return column
    return text.astype("Float64" if cells.str.contains("[.e]").any() else "Int64")
