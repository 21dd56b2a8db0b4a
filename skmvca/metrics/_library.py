"""Every other metric that SciPy or scikit-learn knows by name."""

from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.metrics.pairwise import haversine_distances

from ._arrays import as_finite_floats, refuse_cells, row_keys, stack_rows
from ._missing import nan_euclidean
from ._points import Points

_NOT_IN_SCIPY = {"haversine": haversine_distances, "nan_euclidean": nan_euclidean}
_FROM_SCIPY = (
    "braycurtis canberra dice hamming jensenshannon mahalanobis "
    "rogerstanimoto russellrao seuclidean sokalsneath yule"
)
LIBRARY_METRICS = (*_FROM_SCIPY.split(), *_NOT_IN_SCIPY)
_VARIANCES = {"seuclidean": "V", "mahalanobis": "VI"}
_BOUNDED = ("hamming", "jaccard", "rogerstanimoto", "russellrao", "sokalsneath")
_BOUNDED_IF_NON_NEGATIVE = ("braycurtis", "jensenshannon")
_DIFFERENCES_PER_TILE = 1e7


class LibraryPoints(Points):
    """Vectors under a named metric. Sparse rows are made dense one block at a time."""

    costly = True

    def __init__(self, X: Any, name: str, **params: Any) -> None:
        self._name = name
        self._X = self._validated(X)
        _, self._ranks = np.unique(row_keys(self._X), return_inverse=True)
        self.estimated = name in _VARIANCES and _VARIANCES[name] not in params
        if self.estimated:
            params[_VARIANCES[name]] = self._estimate_variances()
        self._params = params
        low, high = self._X.min(), self._X.max()
        self.bounded = name in _BOUNDED or (
            low >= 0 and (name in _BOUNDED_IF_NON_NEGATIVE or (name == "dice" and high <= 1))
        )
        work = self._X.shape[1] ** (2 if name == "mahalanobis" else 1)
        self.tile_side = int(np.clip(np.sqrt(_DIFFERENCES_PER_TILE / work), 8, 512))

    def _estimate_variances(self) -> np.ndarray:
        """SciPy would estimate these anew from each block."""
        if len(self) < 2:
            raise ValueError(f"metric={self._name!r} cannot estimate variances from 1 sample.")
        rows = self._dense(np.argsort(self._ranks))
        if self._name == "seuclidean":
            return rows.var(axis=0, ddof=1)
        return np.linalg.pinv(np.atleast_2d(np.cov(rows, rowvar=False)), hermitian=True)

    def _validated(self, X: Any) -> Any:
        X = as_finite_floats(X, allow_nan=self._name == "nan_euclidean")
        if self._name == "jensenshannon":
            problem = "metric='jensenshannon' needs non-negative rows with a positive sum;"
            values = X.data if sparse.issparse(X) else X
            refuse_cells(X, values < 0, f"Negative values in data. {problem} they are")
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

    def _compare(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        function = _NOT_IN_SCIPY.get(self._name, partial(cdist, metric=self._name))
        try:
            return function(left, right, **self._params)
        except TypeError as error:
            raise ValueError(
                f"metric={self._name!r} does not take the metric_params {list(self._params)}."
            ) from error

    def block(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        out = np.empty((len(rows), len(columns)))
        left = self._dense(rows)
        for first in range(0, len(columns), self.tile_side):
            right = self._dense(columns[first : first + self.tile_side])
            out[:, first : first + len(right)] = self._compare(left, right)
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
