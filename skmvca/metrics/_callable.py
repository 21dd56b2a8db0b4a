"""The user's own function of two objects."""

import math
from collections.abc import Callable
from itertools import combinations, product
from typing import Any

import cloudpickle
import numpy as np
from scipy import sparse

from .._columns import as_sequence
from ._points import Points


def _as_objects(X: Any) -> list[Any]:
    """Return the rows of a table of numbers, or the items of any other container."""
    if sparse.issparse(X):
        return list(X.tocsr())
    if len(getattr(X, "shape", ())) > 1:
        table = np.array(X)
        if table.shape[1] != 1 or table.dtype.kind in "biuf":
            return list(table)
    objects = as_sequence(X)
    if not objects:
        raise ValueError("X has no rows.")
    return objects


class CallablePoints(Points):
    """Any objects. The function is taken to be symmetric, and zero from an object to itself."""

    costly = True
    tile_side = 64
    # The function holds the GIL and may not be thread-safe.
    max_threads = 1

    def __init__(self, X: Any, function: Callable[..., float], params: dict[str, Any]) -> None:
        self._objects, self._function, self._params = _as_objects(X), function, params

    def __len__(self) -> int:
        return len(self._objects)

    def extended(self, X: Any) -> Points:
        return CallablePoints(self._objects + _as_objects(X), self._function, self._params)

    def identity(self) -> Any:
        # An importable function pickles as its name alone, which would hide a change to its body.
        code = getattr(self._function, "__code__", None)
        return cloudpickle.dumps((self._function, code, self._params)), self._objects

    def _value(self, row: int, column: int) -> float:
        if row == column:
            return 0.0
        first, second = min(row, column), max(row, column)
        value = float(self._function(self._objects[first], self._objects[second], **self._params))
        if not 0 <= value < math.inf:
            # 1 − similarity can round to just below zero.
            if -1e-12 < value < 0:
                return 0.0
            raise ValueError(
                f"The metric returned {value} for rows {first} and {second}; "
                "a dissimilarity must be finite and not negative."
            )
        return value

    def block(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        if rows is not columns:
            values = [self._value(*pair) for pair in product(rows.tolist(), columns.tolist())]
            return np.array(values).reshape(len(rows), len(columns))
        upper = np.zeros((len(rows), len(rows)))
        values = [self._value(*pair) for pair in combinations(rows.tolist(), 2)]
        upper[np.triu_indices(len(rows), 1)] = values
        return upper + upper.T
