"""The user's own function of two objects."""

import threading
from collections.abc import Callable
from functools import partial
from itertools import combinations, product, starmap
from typing import Any

import cloudpickle
import numpy as np
from scipy import sparse
from scipy.spatial.distance import squareform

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
    tile_side = 128
    # The function holds the GIL and may not be thread-safe.
    max_threads = 1

    def __init__(self, X: Any, function: Callable[..., float], params: dict[str, Any]) -> None:
        self._objects, self._function, self._params = _as_objects(X), function, params
        # The threads of a Dask worker share these points, whatever `max_threads` says.
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return CallablePoints, (self._objects, self._function, self._params)

    def __len__(self) -> int:
        return len(self._objects)

    def extended(self, X: Any) -> Points:
        return CallablePoints(self._objects + _as_objects(X), self._function, self._params)

    def identity(self) -> Any:
        # An importable function pickles as its name alone, which would hide a change to its body.
        code = getattr(self._function, "__code__", None)
        return cloudpickle.dumps((self._function, code, self._params)), self._objects

    def block(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        function = partial(self._function, **self._params) if self._params else self._function
        left, right = ([self._objects[row] for row in side.tolist()] for side in (rows, columns))
        pairs = combinations(left, 2) if rows is columns else product(left, right)
        with self._lock:
            values = np.fromiter(starmap(function, pairs), float)
        if rows is columns:
            out = squareform(values, checks=False)
        else:
            out = values.reshape(len(rows), len(columns))
        # 1 − similarity can round to just below zero.
        if not (valid := (out > -1e-12) & (out < np.inf)).all():
            row, column = np.argwhere(~valid)[0]
            raise ValueError(
                f"The metric returned {out[row, column]} for rows {rows[row]} and "
                f"{columns[column]}; a dissimilarity must be finite and not negative."
            )
        return np.maximum(out, 0.0, out=out)
