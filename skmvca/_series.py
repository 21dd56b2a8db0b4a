"""Read users' columns of names, labels and groups, with one value for each row."""

from typing import Any

import numpy as np
import pandas as pd

from ._columns import as_sequence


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


def check_length(values: Any, n_rows: int, name: str) -> None:
    """Refuse `values` that are not one for each row."""
    if len(values) != n_rows:
        raise ValueError(
            f"{name} must have one entry for each of {n_rows:,} rows; got {len(values):,}."
        )
