"""Users' columns of names, labels and groups, and samples of their rows."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.utils import check_random_state

from .._columns import as_sequence
from ._fitted import check_length

_MOST_CLASSES = 10


class Categories(NamedTuple):
    """Distinct values in sorted order."""

    #: Each row's position in `names`, or -1 where its value is missing.
    codes: np.ndarray
    names: list[str]
    #: What picks each one's colour: a cluster's own number, or else the position.
    numbers: list[int]

    @classmethod
    def of(cls, values: Any) -> "Categories":
        column = pd.Series(list(values)).convert_dtypes()
        if column.dtype == object:
            column = column.map(str, na_action="ignore")
        codes, distinct = pd.factorize(column, sort=True)
        is_numbered = pd.api.types.is_integer_dtype(column) and bool((distinct >= 0).all())
        numbers = distinct if is_numbered else range(len(distinct))
        return cls(codes, [str(value) for value in distinct], [int(each) for each in numbers])


def read_column(values: Any, n_rows: int | None, name: str) -> pd.Series:
    """Return one value a row, by position, with the column's own name if it has one."""
    try:
        items = as_sequence(values)
    except ValueError as error:
        raise ValueError(f"{name} must be a single column, with one value a row.") from error
    if items and np.ndim(items[0]):
        raise ValueError(f"{name} must be a single column; its first value is itself a sequence.")
    if n_rows is not None:
        check_length(items, n_rows, name)
    title = next(iter(getattr(values, "columns", [getattr(values, "name", None)])))
    column = pd.Series([None if item is pd.NA else item for item in items], name=title)
    return column.replace([np.inf, -np.inf], np.nan) if column.dtype.kind == "f" else column


def read_names(names: Any, n_rows: int) -> list[str] | None:
    """Return one string a row, or None."""
    return None if names is None else [str(name) for name in read_column(names, n_rows, "names")]


def is_continuous(column: pd.Series) -> bool:
    """Tell measurements from classes, which are text, booleans or a few whole numbers."""
    if column.dtype.kind not in "iuf":
        return False
    known = column.dropna()
    return bool((known % 1 != 0).any()) or known.nunique() > _MOST_CLASSES


def spread_evenly(rows: np.ndarray, most: int) -> np.ndarray:
    """Return at most `most` of `rows`, at even steps."""
    count = min(most, len(rows))
    return rows[(2 * np.arange(count) + 1) * len(rows) // max(2 * count, 1)]


def sample_rows(groups: np.ndarray, most: int, random_state: Any) -> np.ndarray:
    """Draw at most `most` rows, in order, with one from every group if there is room to spare."""
    drawn = check_random_state(random_state).permutation(len(groups))
    firsts = np.unique(groups[drawn], return_index=True)[1]
    if 2 * len(firsts) <= most:
        drawn = np.concatenate([drawn[firsts], np.delete(drawn, firsts)])
    return np.sort(drawn[:most])
