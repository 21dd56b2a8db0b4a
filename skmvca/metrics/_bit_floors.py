"""Lower bounds on sums of squared Tanimoto dissimilarities, from one vector a group.

With x = shared / (a + b) for rows of a and b bits, d = (1 − 2x) / (1 − x). On [0, 1/2], d² lies
on or above its tangent at x = 1/3, which is 1 − 9x/4. Since a + b ≥ 2√(ab),

    d² ≥ 1 − (9/8) u·v,    u and v being the rows scaled to unit length.

The right side is linear, so its mean over two groups needs only the groups' mean unit rows. It
is about 0.015 too low for unrelated molecules, and saves a factor near the size of the groups.
"""

from typing import NamedTuple

import numpy as np

from .._jit import allocating_kernel
from .._simd import ROW_BYTES, aligned_empty, sum_scaled_rows
from ._bit_kernels import Bits
from ._groups import Groups

_LANES = ROW_BYTES // 4
_FLOAT32_EPSILON = 2.0**-23
_JUST_UNDER_ONE = 1 - 1e-10


class _Means(NamedTuple):
    """The groups' mean unit rows, as a sparse matrix."""

    on: np.ndarray
    values: np.ndarray
    starts: np.ndarray


class BitFloors:
    """Give lower bounds on the sums between two ranges of the groups."""

    def __init__(self, bits: Bits, n_bits: int, groups: Groups) -> None:
        # Two empty rows are at dissimilarity 0, so they share one extra bit.
        self._width = n_bits + 1
        self._sizes = groups.sizes()
        most = len(bits.on) + groups.n_groups
        starts = np.zeros(groups.n_groups + 1, np.int64)
        self._means = _Means(np.empty(most, np.uint16), np.empty(most, np.float32), starts)
        _average_unit_rows(self._means, bits, groups, self._sizes, self._width)

    def __call__(self, down: slice, across: slice) -> np.ndarray:
        floors = np.empty((down.stop - down.start, across.stop - across.start))
        tile = aligned_empty(np.float32, self._width, _LANES)
        _fill_floors(floors, self._means, self._sizes, tile, down.start, across.start)
        return floors


@allocating_kernel
def _average_unit_rows(
    means: _Means, bits: Bits, groups: Groups, sizes: np.ndarray, width: int
) -> None:
    mean = np.zeros(width)
    filled = 0
    for group in range(len(sizes)):
        for member in range(groups.starts[group], groups.starts[group + 1]):
            start, stop = bits.starts[groups.members[member] :][:2]
            share = groups.weights[member] / sizes[group] / np.sqrt(max(stop - start, 1))
            for position in range(start, stop):
                mean[bits.on[position]] += share
            if start == stop:
                mean[width - 1] += share
        for bit in range(width):
            if mean[bit]:
                means.on[filled], means.values[filled] = bit, mean[bit]
                mean[bit] = 0.0
                filled += 1
        means.starts[group + 1] = filled


@allocating_kernel
def _fill_floors(
    floors: np.ndarray,
    means: _Means,
    sizes: np.ndarray,
    tile: np.ndarray,
    first_row: int,
    first_column: int,
) -> None:
    products = np.zeros(_LANES, np.float32)
    for first in range(0, floors.shape[1], _LANES):
        n_lanes = min(_LANES, floors.shape[1] - first)
        column_sizes = sizes[first_column + first :]
        tile[:] = 0
        for lane in range(n_lanes):
            column = first_column + first + lane
            for position in range(means.starts[column], means.starts[column + 1]):
                tile[means.on[position], lane] = means.values[position]
        for row in range(floors.shape[0]):
            start, stop = means.starts[first_row + row], means.starts[first_row + row + 1]
            sum_scaled_rows(tile, means.on, start, stop, means.values, products)
            # The slope is raised by more than float32 can have lost, so the bound still holds.
            slope = 1.125 * (1.0 + (stop - start + 4) * _FLOAT32_EPSILON)
            size = sizes[first_row + row]
            for lane in range(n_lanes):
                mean_square = _JUST_UNDER_ONE - slope * products[lane]
                floors[row, np.uint64(first + lane)] = size * column_sizes[lane] * mean_square
