"""Read one column of objects out of whatever container holds it."""

from collections.abc import Mapping, Set
from typing import Any

import numpy as np


def as_sequence(X: Any) -> list[Any]:
    """Return the items of a list, array, Series or one-column frame, by position."""
    if isinstance(X, str | bytes):
        raise ValueError(f"X must hold one item a row, but is one string. Pass [{X[:40]!r}].")
    if isinstance(X, Mapping | Set) or not hasattr(X, "__iter__"):
        raise ValueError(f"X must be a sequence with one item a row; got {type(X).__name__}.")
    if not hasattr(X, "shape"):
        return list(X)
    if len(X.shape) != 1 and tuple(X.shape[1:]) != (1,):
        raise ValueError(f"X must be a single column; got shape {tuple(X.shape)}.")
    return list(np.asarray(X, dtype=object).reshape(-1))


def is_column_of_objects(X: Any) -> bool:
    """Tell whether X is a list, or a single column that may hold other things than numbers."""
    shape = getattr(X, "shape", None)
    if shape is None:
        return hasattr(X, "__iter__") and hasattr(X, "__len__")
    numeric = getattr(getattr(X, "dtype", None), "kind", "O") in "biufc"
    return bool(shape) and tuple(shape[1:]) in ((), (1,)) and not numeric


def holds_text(X: Any) -> bool:
    """Tell whether X is a single column with a string in it. A bare string is an error."""
    return is_column_of_objects(X) and any(isinstance(item, str) for item in as_sequence(X))


def take_rows(X: Any, rows: np.ndarray) -> Any:
    """Return some rows of a list, array, sparse matrix, Series or frame, by position."""
    if isinstance(X, list | tuple | range):
        return [X[row] for row in rows]
    return getattr(X, "iloc", X.tocsr() if hasattr(X, "tocsr") else X)[rows]
