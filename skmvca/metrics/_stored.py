"""Dissimilarities that are looked up in a matrix, which is read where it lies."""

from typing import Any, NamedTuple

import numpy as np

from .._jit import helper, kernel
from .._threads import PAIRS_PER_CALL, check_cancelled, slices
from ._groups import Groups
from ._points import Points


class _Triangle(NamedTuple):
    """The value for i < j is `values[offsets[i] + j]`, in a square or a condensed matrix alike."""

    values: np.ndarray
    offsets: np.ndarray


class _Side(NamedTuple):
    """The members of some groups in rising order, which is the order of the matrix in memory."""

    members: np.ndarray
    weights: np.ndarray
    owners: np.ndarray

    @classmethod
    def of(cls, groups: Groups) -> "_Side":
        order = np.argsort(groups.members)
        return cls(groups.members[order], groups.weights[order], groups.owners()[order])


def condensed_offsets(n_rows: int) -> np.ndarray:
    """Return the offsets at which `condensed[offsets[i] + j]` is the value for i < j."""
    rows = np.arange(n_rows)
    return rows * (2 * n_rows - rows - 3) // 2 - 1


class StoredPoints(Points):
    """A valid square or condensed matrix, of which only the upper triangle is read."""

    tile_side = 512
    # Members lie scattered along a row, so long stripes make better use of each cache line.
    tiles_per_stripe = 16
    # Memory is the limit by then, and each further thread would hold another tile.
    max_threads = 4
    stored = True

    def __init__(self, matrix: np.ndarray, n_rows: int) -> None:
        square = matrix.ndim == 2
        values = (matrix.T if square and matrix.flags.f_contiguous else matrix).ravel()
        values.flags.writeable = False
        offsets = np.arange(n_rows) * n_rows if square else condensed_offsets(n_rows)
        self._triangle = _Triangle(values, offsets)

    def __len__(self) -> int:
        return len(self._triangle.offsets)

    def extended(self, X: Any) -> Points:
        raise ValueError("A precomputed matrix cannot be compared with further rows.")

    def block(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        out = np.empty((len(rows), len(columns)))
        _gather_block(out, self._triangle, rows, columns)
        return out

    def paired(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        out = np.empty(len(rows))
        _gather_pairs(out, self._triangle, rows, columns)
        return out

    def group_sums(self, left: Groups, right: Groups) -> np.ndarray:
        forward = self._upper_sums(left, right)
        return forward + (forward if left is right else self._upper_sums(right, left)).T

    def _upper_sums(self, left: Groups, right: Groups) -> np.ndarray:
        """Sum over the pairs whose left member comes before their right one."""
        sums = np.zeros((left.n_groups, right.n_groups))
        rows, columns = _Side.of(left), _Side.of(right)
        for piece in slices(len(rows.members), max(1, PAIRS_PER_CALL // len(columns.members))):
            check_cancelled()
            _add_upper_sums(sums, self._triangle, _Side(*(a[piece] for a in rows)), columns)
        return sums


@helper
def _look_up(triangle: _Triangle, row: int, column: int) -> float:
    if row == column:
        return 0.0
    position = np.uint64(triangle.offsets[min(row, column)] + max(row, column))
    return max(np.float64(triangle.values[position]), 0.0)


@kernel
def _gather_block(
    out: np.ndarray, triangle: _Triangle, rows: np.ndarray, columns: np.ndarray
) -> None:
    for row in range(len(rows)):
        for column in range(len(columns)):
            out[row, column] = _look_up(triangle, rows[row], columns[column])


@kernel
def _gather_pairs(
    out: np.ndarray, triangle: _Triangle, rows: np.ndarray, columns: np.ndarray
) -> None:
    for pair in range(len(out)):
        out[pair] = _look_up(triangle, rows[pair], columns[pair])


@kernel
def _add_upper_sums(sums: np.ndarray, triangle: _Triangle, rows: _Side, columns: _Side) -> None:
    first = 0
    for row in range(len(rows.members)):
        while first < len(columns.members) and columns.members[first] <= rows.members[row]:
            first += 1
        offset, owner = triangle.offsets[rows.members[row]], rows.owners[row]
        weight = rows.weights[row]
        for column in range(np.uint64(first), np.uint64(len(columns.members))):
            value = np.float64(triangle.values[np.uint64(offset + columns.members[column])])
            pair_weight = weight * columns.weights[column]
            sums[owner, np.uint64(columns.owners[column])] += pair_weight * (value * value)
