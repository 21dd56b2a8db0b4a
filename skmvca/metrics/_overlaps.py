"""Dissimilarities of sparse rows that follow from their overlap, through an inverted index."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from .._jit import kernel
from ._arrays import row_keys
from ._points import Points

_PRODUCTS_PER_TILE = 1e8


class _Compressed(NamedTuple):
    """The arrays of a CSR or CSC matrix, in the types that the kernel is compiled for."""

    starts: np.ndarray
    indices: np.ndarray
    values: np.ndarray

    @classmethod
    def of(cls, matrix: Any) -> "_Compressed":
        return cls(matrix.indptr.astype(np.int64), matrix.indices.astype(np.uint32), matrix.data)


class OverlapPoints(Points):
    """Sparse rows whose dissimilarity is `formula(overlap, both)`.

    The overlap of two rows is Σ x·y if `products`, else Σ min(x, y) of non-negative values, and
    `both` is the sum of each row's overlap with itself. All sums run in column order, so equal
    rows cancel exactly.
    """

    def __init__(
        self, matrix: sparse.csr_array, formula: Callable[[Any, Any], Any], *, products: bool
    ) -> None:
        # Unused columns go, so that the width (2**32 for unfolded fingerprints) costs nothing.
        used, indices = np.unique(matrix.indices, return_inverse=True)
        shape = matrix.shape[0], max(len(used), 1)
        self._matrix = sparse.csr_array((matrix.data, indices, matrix.indptr), shape=shape)
        self._formula, self._products = formula, products
        self._totals = self._row_overlaps(self._matrix, self._matrix)
        per_pair = np.square(np.bincount(indices) / shape[0]).sum()
        self.tile_side = int(np.clip(np.sqrt(_PRODUCTS_PER_TILE / (1 + per_pair)), 16, 1024))

    def __len__(self) -> int:
        return self._matrix.shape[0]

    def sort_keys(self) -> np.ndarray:
        return row_keys(self._matrix)

    def block(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        overlaps = np.zeros((len(rows), len(columns)))
        index = _Compressed.of(self._matrix[columns].tocsc())
        _add_overlaps(overlaps, _Compressed.of(self._matrix[rows]), index, self._products)
        return self._formula(overlaps, self._totals[rows, None] + self._totals[columns])

    def paired(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        overlaps = self._row_overlaps(self._matrix[rows], self._matrix[columns])
        return self._formula(overlaps, self._totals[rows] + self._totals[columns])

    def _row_overlaps(self, left: Any, right: Any) -> np.ndarray:
        common = left.multiply(right) if self._products else left.minimum(right)
        return common @ np.ones(common.shape[1])


@kernel
def _add_overlaps(out: np.ndarray, rows: _Compressed, index: _Compressed, products: bool) -> None:
    for row in range(out.shape[0]):
        for entry in range(rows.starts[row], rows.starts[row + 1]):
            feature, value = rows.indices[entry], rows.values[entry]
            for hit in range(
                np.uint64(index.starts[feature]), np.uint64(index.starts[feature + 1])
            ):
                other = index.values[hit]
                out[row, index.indices[hit]] += value * other if products else min(value, other)
