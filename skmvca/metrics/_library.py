"""Every other metric that SciPy or scikit-learn knows by name."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.metrics.pairwise import haversine_distances, nan_euclidean_distances

from ._arrays import as_finite_floats, refuse_cells, row_keys, stack_rows
from ._points import Points

_FROM_SKLEARN = {"haversine": haversine_distances, "nan_euclidean": nan_euclidean_distances}
_FROM_SCIPY = (
    "braycurtis canberra correlation dice hamming jaccard jensenshannon mahalanobis "
    "rogerstanimoto russellrao seuclidean sokalsneath yule"
)
LIBRARY_METRICS = (*_FROM_SCIPY.split(), *_FROM_SKLEARN)
_DIFFERENCES_PER_TILE = 1e7


class LibraryPoints(Points):
    """Vectors under a named metric. Sparse rows are made dense one block at a time."""

    costly = True

    def __init__(self, X: Any, name: str, **params: Any) -> None:
        self._name = name
        self._X = self._validated(X)
        _, self._ranks = np.unique(row_keys(self._X), return_inverse=True)
        # SciPy would estimate these anew from each block.
        if name == "seuclidean" and "V" not in params:
            params["V"] = self._dense(np.argsort(self._ranks)).var(axis=0, ddof=1)
        if name == "mahalanobis" and "VI" not in params:
            covariance = np.cov(self._dense(np.argsort(self._ranks)), rowvar=False)
            params["VI"] = np.linalg.pinv(np.atleast_2d(covariance), hermitian=True)
        self._params = params
        work = self._X.shape[1] ** (2 if name == "mahalanobis" else 1)
        self.tile_side = int(np.clip(np.sqrt(_DIFFERENCES_PER_TILE / work), 8, 512))

    def _validated(self, X: Any) -> Any:
        X = as_finite_floats(X, allow_nan=self._name == "nan_euclidean")
        if self._name == "jensenshannon":
            problem = "metric='jensenshannon' needs non-negative rows with a positive sum;"
            values = X.data if sparse.issparse(X) else X
            refuse_cells(X, values < 0, f"{problem} there are negative values")
            empty = X.sum(axis=1) == 0
            refuse_cells(empty, empty, f"{problem} there are only zeros")
        return X

    def _dense(self, rows: np.ndarray) -> np.ndarray:
        chosen = self._X[rows]
        return chosen.toarray() if sparse.issparse(chosen) else chosen

    def __len__(self) -> int:
        return self._X.shape[0]

    def extended(self, X: Any) -> Points:
        return LibraryPoints(stack_rows(self._X, self._validated(X)), self._name, **self._params)

    def sort_keys(self) -> np.ndarray:
        return self._ranks

    def block(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        out = np.empty((len(rows), len(columns)))
        left = self._dense(rows)
        for first in range(0, len(columns), self.tile_side):
            right = self._dense(columns[first : first + self.tile_side])
            out[:, first : first + len(right)] = (
                _FROM_SKLEARN[self._name](left, right, **self._params)
                if self._name in _FROM_SKLEARN
                else cdist(left, right, self._name, **self._params)
            )
        out[self._ranks[rows, None] == self._ranks[columns]] = 0.0
        if self._name == "jensenshannon":
            # SciPy takes the root of a sum that rounding has left just below zero.
            out[np.isnan(out)] = 0.0
        if not np.isfinite(out).all():
            row, column = np.argwhere(~np.isfinite(out))[0]
            raise ValueError(
                f"metric={self._name!r} is undefined ({out[row, column]}) between rows "
                f"{rows[row]} and {columns[column]}."
            )
        return np.maximum(out, 0.0, out=out)
