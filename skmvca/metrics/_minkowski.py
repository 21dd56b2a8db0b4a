"""Euclidean, Manhattan, Chebyshev, cosine and correlation dissimilarities, in our own kernels."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from .._jit import helper, kernel
from .._simd import aligned_empty
from .._threads import slices
from ._arrays import as_finite_floats, refuse_cells, row_keys, stack_rows
from ._groups import Groups
from ._library import LibraryPoints
from ._overlaps import OverlapPoints
from ._points import Points

NORMS = ("euclidean", "sqeuclidean", "manhattan", "chebyshev", "cosine", "correlation")
_SQUARES, _MAGNITUDES, _LARGEST = range(3)
_FOLDS = {"manhattan": _MAGNITUDES, "chebyshev": _LARGEST}
_LEAST_UNCANCELLED = 1e-4
_PAIRS_AT_ONCE = 4096
_UNROLLED = 4
_LANES = 64
_DIFFERENCES_PER_TILE = 2e8


def norm_points(X: Any, name: str, **params: Any) -> Points:
    """Prepare vectors for one of NORMS."""
    X = as_finite_floats(X)
    if params or (sparse.issparse(X) and name in ("chebyshev", "correlation")):
        return LibraryPoints(X, "cityblock" if name == "manhattan" else name, **params)
    return SparseNormPoints(X, name) if sparse.issparse(X) else DenseNormPoints(X, name)


def minkowski_points(X: Any, p: float = 2, **params: Any) -> Points:
    """Prepare vectors for the Minkowski distance of order `p`."""
    name = {1: "manhattan", 2: "euclidean", np.inf: "chebyshev"}.get(p)
    if name is None or params:
        return LibraryPoints(X, "minkowski", p=p, **params)
    return norm_points(X, name)


def _as_compared(X: Any, name: str) -> Any:
    """Return the vectors whose differences are taken: unit vectors for the two angles."""
    if name == "correlation":
        flat = np.ptp(X, axis=1) == 0
        refuse_cells(flat, flat, "The correlation of a constant vector is undefined; there is one")
        X = X - X.mean(axis=1, keepdims=True)
    elif name != "cosine":
        return X
    empty = np.asarray(abs(X).sum(axis=1)) == 0
    refuse_cells(empty, empty, "The cosine of an all-zero vector is undefined; there is one")
    # Scaling by the largest entry first makes multiples of one vector equal to the last bit.
    return normalize(normalize(X, norm="max"))


def _finish(name: str, folded: np.ndarray) -> np.ndarray:
    if name == "euclidean":
        np.sqrt(folded, out=folded)
    elif name in ("cosine", "correlation"):
        folded *= 0.5
    return folded


def _from_overlap(overlap: np.ndarray, both: np.ndarray) -> np.ndarray:
    """Return the folded differences, or NaN where too many digits have cancelled."""
    folded = both - 2 * overlap
    folded[folded < _LEAST_UNCANCELLED * both] = np.nan
    return folded


class SparseNormPoints(OverlapPoints):
    """Sparse vectors, in time that follows their non-zeros."""

    def __init__(self, X: sparse.csr_array, name: str) -> None:
        self._X, self._name = X, name
        self.bounded = name == "cosine" and X.min() >= 0
        compared = _as_compared(X, name)
        if name == "manhattan":
            # |x − y| = x + y − 2 min(x, y) holds for each sign apart.
            columns = 2 * X.indices.astype(np.int64) + (X.data < 0)
            shape = X.shape[0], 2 * X.shape[1]
            compared = sparse.csr_array((np.abs(X.data), columns, X.indptr), shape=shape)
        super().__init__(compared, _from_overlap, products=name != "manhattan")

    def extended(self, X: Any) -> Points:
        X = as_finite_floats(X)
        _as_compared(X, self._name)
        return SparseNormPoints(stack_rows(self._X, X), self._name)

    def block(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        out = super().block(rows, columns)
        down, across = np.isnan(out).nonzero()
        _finish(self._name, out)
        for some in slices(len(down), _PAIRS_AT_ONCE):
            out[down[some], across[some]] = self.paired(rows[down[some]], columns[across[some]])
        return out

    def paired(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        gaps = abs(self._matrix[rows] - self._matrix[columns])
        return _finish(self._name, self._row_overlaps(gaps, gaps))


class DenseNormPoints(Points):
    """Dense vectors. Differences are taken directly, so nothing cancels as it does in BLAS."""

    def __init__(self, X: np.ndarray, name: str, *, as_compared: bool = False) -> None:
        self._X = X if as_compared else _as_compared(X, name)
        self._name = name
        self.bounded = name == "cosine" and X.min() >= 0
        self._fold = _FOLDS.get(name, _SQUARES)
        self.tile_side = int(np.clip(np.sqrt(_DIFFERENCES_PER_TILE / X.shape[1]), 16, 512))

    def __len__(self) -> int:
        return len(self._X)

    def extended(self, X: Any) -> Points:
        stacked = stack_rows(self._X, _as_compared(as_finite_floats(X), self._name))
        return DenseNormPoints(stacked, self._name, as_compared=True)

    def sort_keys(self) -> np.ndarray:
        return row_keys(self._X)

    def block(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        width = self._X.shape[1]
        padded = width + -width % _UNROLLED
        left = np.zeros((len(rows), padded))
        right = np.zeros((len(columns) + -len(columns) % _LANES, padded))
        left[:, :width], right[: len(columns), :width] = self._X[rows], self._X[columns]
        panels = aligned_empty(np.float64, len(right) // _LANES, padded, _LANES)
        panels[:] = right.reshape(-1, _LANES, padded).transpose(0, 2, 1)
        out = np.empty((len(rows), len(columns)))
        _fold_block(out, left, panels, aligned_empty(np.float64, _LANES), self._fold)
        return _finish(self._name, out)

    def paired(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        out = np.empty(len(rows))
        _fold_pairs(out, self._X, rows, columns, self._fold)
        return _finish(self._name, out)

    def scan_work(self, share: float, *, exact: bool) -> float:
        return share**2 if self._name == "euclidean" else 1.0

    def centroids(self, groups: Groups) -> Points | None:
        if self._name != "euclidean":
            return None
        # Measuring from an actual row keeps the precision of data that lies far from zero.
        origin = self._X[groups.members[np.argmin(np.abs(self._X).max(axis=1)[groups.members])]]
        shares = groups.weights / groups.sizes()[groups.owners()]
        shape = groups.n_groups, len(self)
        averaging = sparse.csr_array((shares, groups.members, groups.starts), shape=shape)
        return DenseNormPoints(averaging @ (self._X - origin), self._name)


@helper
def _fold(total: float, difference: float, how: int) -> float:
    if how == _SQUARES:
        return total + difference * difference
    if how == _MAGNITUDES:
        return total + abs(difference)
    return max(total, abs(difference))


@kernel
def _fold_block(
    out: np.ndarray, left: np.ndarray, panels: np.ndarray, totals: np.ndarray, how: int
) -> None:
    """Fold the differences of each row of `left` from each column of the panels into `out`."""
    for panel in range(len(panels)):
        right, first = panels[panel], panel * _LANES
        for row in range(out.shape[0]):
            for lane in range(_LANES):
                totals[lane] = 0.0
            for step in range(left.shape[1] // _UNROLLED):
                at = _UNROLLED * step
                a, b, c, d = left[row, at], left[row, at + 1], left[row, at + 2], left[row, at + 3]
                for lane in range(_LANES):
                    total = _fold(totals[lane], a - right[at, lane], how)
                    total = _fold(total, b - right[at + 1, lane], how)
                    total = _fold(total, c - right[at + 2, lane], how)
                    totals[lane] = _fold(total, d - right[at + 3, lane], how)
            for lane in range(min(_LANES, out.shape[1] - first)):
                out[row, np.uint64(first + lane)] = totals[lane]


@kernel
def _fold_pairs(
    out: np.ndarray, X: np.ndarray, rows: np.ndarray, columns: np.ndarray, how: int
) -> None:
    for pair in range(len(out)):
        total = 0.0
        for feature in range(X.shape[1]):
            total = _fold(total, X[rows[pair], feature] - X[columns[pair], feature], how)
        out[pair] = total
