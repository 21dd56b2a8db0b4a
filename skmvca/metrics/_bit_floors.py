"""Lower bounds on mean squared Tanimoto dissimilarities, from one vector a group.

With x = shared / (a + b) for rows of a and b bits, d = (1 − 2x) / (1 − x). On [0, 1/2], d² lies
on or above its tangent at x = 1/3, which is 1 − 9x/4. Since a + b ≥ 2√(ab),

    d² ≥ 1 − (9/8) u·v,    u and v being the rows scaled to unit length.

The right side is linear, so its mean over two groups needs only the groups' mean unit rows. It
is about 0.015 too low for unrelated molecules, and saves a factor near the size of the groups.
The products are taken in small integers, always rounded up, so the bound still holds.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from .._jit import allocating_kernel, kernel
from .._simd import addresses, aligned_empty, high_product, load, scratch, splat, store
from ._bit_kernels import Bits
from ._groups import Groups

# A tile holds a byte a lane. Word w has lane w in its lower half and lane w + _WORDS in its upper.
_WORDS = 64
_LANES = 2 * _WORDS
_TOP_LEVEL, _SUM_OF_PARTS = 255, 2**16 - 1
# Both leave room for the rounding of float32.
_SLOPE, _JUST_UNDER_ONE = 1.125 * (1 + 1e-6), np.float32(1 - 1e-6)


class _Means(NamedTuple):
    """The groups' mean unit rows as a sparse matrix, in two roundings with their units.

    A group's `parts` sum to a uint16, and its `levels` are bytes.
    """

    starts: np.ndarray
    on: np.ndarray
    parts: np.ndarray
    levels: np.ndarray
    part_units: np.ndarray
    level_units: np.ndarray


class BitFloors:
    """Give lower bounds on the mean squares between two ranges of the groups."""

    def __init__(self, bits: Bits, groups: Groups) -> None:
        # Two empty rows are at dissimilarity 0, so they share one extra bit.
        self._width = bits.n_bits + 1
        most, n_groups = len(bits.on) + groups.n_groups, groups.n_groups
        on, parts, levels = (np.empty(most, kind) for kind in (np.uint16, np.uint16, np.uint8))
        units = np.empty((2, n_groups), np.float32)
        means = _Means(np.zeros(n_groups + 1, np.int64), on, parts, levels, *units)
        _average_unit_rows(means, bits, groups, groups.sizes())
        used = slice(means.starts[-1])
        self._means = means._replace(on=on[used], parts=parts[used], levels=levels[used])

    def __call__(self, down: slice, across: slice) -> np.ndarray:
        floors = scratch(np.float32, down.stop - down.start, across.stop - across.start)
        tile, products = scratch(np.uint16, self._width, _WORDS), aligned_empty(np.uint16, _LANES)
        _fill_floors(floors, self._means, tile, products, down.start, across.start)
        return floors


@allocating_kernel
def _average_unit_rows(means: _Means, bits: Bits, groups: Groups, sizes: np.ndarray) -> None:
    mean, present = np.zeros(bits.n_bits + 1), np.empty(bits.n_bits + 2, np.uint16)
    for group in range(len(sizes)):
        n_present = 0
        for member in range(groups.starts[group], groups.starts[group + 1]):
            start, total = bits.starts[groups.members[member]], bits.totals[groups.members[member]]
            # The least share keeps every bit that was met above zero.
            share = max(groups.weights[member] / sizes[group] / np.sqrt(max(total, 1)), 1e-30)
            for step in range(max(total, 1)):
                bit = bits.on[start + step] if total else bits.n_bits
                present[n_present] = bit
                n_present += mean[bit] == 0
                mean[bit] += share
        whole = largest = 0.0
        for bit in present[:n_present]:
            whole, largest = whole + mean[bit], max(largest, mean[bit])
        # Rounding up adds less than one to each part, and takes the largest level to its top.
        part, level = whole / (_SUM_OF_PARTS - n_present), largest / (_TOP_LEVEL - 0.5)
        means.part_units[group], means.level_units[group] = part, level
        filled = means.starts[group]
        for bit in present[:n_present]:
            means.on[filled] = bit
            means.parts[filled] = np.ceil(mean[bit] / part)
            means.levels[filled] = np.ceil(mean[bit] / level)
            mean[bit] = 0.0
            filled += 1
        means.starts[group + 1] = filled


@intrinsic
def _sum_products(
    typing_context: Any, tile: Any, picks: Any, parts: Any, start: Any, stop: Any, out: Any
) -> Any:
    """Set `out` to each lane's sum of part × level / 256, every term rounded down."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        tile, picks, parts, start, stop, out = addresses(context, builder, signature, args)
        vector, index = ir.VectorType(ir.IntType(16), _WORDS), start.type
        totals = [cgutils.alloca_once_value(builder, vector(None)) for _ in range(2)]
        with cgutils.for_range(builder, stop, start=start) as loop:
            pick, part = (builder.load(builder.gep(each, [loop.index])) for each in (picks, parts))
            row = load(builder, tile, builder.mul(builder.zext(pick, index), index(_WORDS)), vector)
            halves = (
                builder.shl(row, vector(8)),
                builder.and_(row, vector(0xFF00)),
            )
            for levels, total in zip(halves, totals, strict=True):
                product = high_product(builder, levels, splat(builder, part, _WORDS))
                builder.store(builder.add(builder.load(total), product), total)
        for half, total in enumerate(totals):
            store(builder, out, index(half * _WORDS), builder.load(total))

    return types.void(tile, picks, parts, types.int64, types.int64, out), generate


@kernel
def _fill_floors(
    floors: np.ndarray,
    means: _Means,
    tile: np.ndarray,
    products: np.ndarray,
    first_row: int,
    first_column: int,
) -> None:
    for first in range(0, floors.shape[1], _LANES):
        n_lanes = min(_LANES, floors.shape[1] - first)
        level_units = means.level_units[first_column + first :]
        for bit in range(len(tile)):
            for word in range(_WORDS):
                tile[bit, word] = 0
        for lane in range(n_lanes):
            column, shift = first_column + first + lane, 8 * (lane // _WORDS)
            for entry in range(
                np.uint64(means.starts[column]), np.uint64(means.starts[column + 1])
            ):
                tile[means.on[entry], np.uint64(lane % _WORDS)] |= means.levels[entry] << shift
        for row in range(floors.shape[0]):
            start, stop = means.starts[first_row + row], means.starts[first_row + row + 1]
            _sum_products(tile, means.on, means.parts, start, stop, products)
            slope = np.float32(_SLOPE * 256 * means.part_units[first_row + row])
            lost = np.float32(stop - start)
            for lane in range(n_lanes):
                overlap = (np.float32(products[lane]) + lost) * level_units[lane]
                floors[row, np.uint64(first + lane)] = _JUST_UNDER_ONE - slope * overlap
