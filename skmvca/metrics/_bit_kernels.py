"""Tanimoto kernels for bit vectors.

A tile holds LANES columns transposed, one byte a bit. The bits that a sparse row shares with all
of them are then the sum of the few tile rows that it names.
"""

from typing import Any, NamedTuple

import numpy as np

from .._heaps import Heaps, offer_pair
from .._jit import helper, kernel
from ._groups import Groups, flush_sums
from ._simd import ROW_BYTES, popcount, sum_byte_rows

LANES = ROW_BYTES
# Byte sums would overflow beyond this, which is also where popcount becomes the faster way.
_MOST_SUMMED = 255


class Bits(NamedTuple):
    """Each row twice: packed in `words`, and as the positions `on[starts[i]:starts[i + 1]]`."""

    words: np.ndarray
    on: np.ndarray
    starts: np.ndarray


class Tile(NamedTuple):
    """Scratch space for LANES columns."""

    transposed: np.ndarray
    totals: np.ndarray
    shared: np.ndarray


@helper
def tanimoto(shared: Any, both: Any) -> Any:
    """Return 1 − Σmin / Σmax from Σmin and the sum of both rows; two empty rows give 0."""
    union = both - shared
    return (union - shared) / (union + (union == 0))


@kernel
def list_on_bits(bits: Bits) -> None:
    """Fill `bits.on` from `bits.words`."""
    filled = 0
    for row in range(bits.words.shape[0]):
        for position in range(bits.words.shape[1]):
            word = bits.words[row, position]
            while word:
                below = word - np.uint64(1)
                bits.on[filled] = 64 * position + popcount(~word & below)
                word &= below
                filled += 1


@helper
def _total(bits: Bits, row: int) -> int:
    return bits.starts[row + 1] - bits.starts[row]


@helper
def _shared_by_popcount(words: np.ndarray, row: int, column: int) -> int:
    shared = 0
    for position in range(words.shape[1]):
        shared += popcount(words[row, position] & words[column, position])
    return shared


@helper
def _load(tile: Tile, bits: Bits, columns: np.ndarray) -> None:
    for bit in range(tile.transposed.shape[0]):
        for lane in range(LANES):
            tile.transposed[bit, lane] = 0
    for lane in range(len(columns)):
        column = columns[lane]
        tile.totals[lane] = _total(bits, column)
        for position in range(bits.starts[column], bits.starts[column + 1]):
            tile.transposed[bits.on[position], lane] = 1


@helper
def _count_shared(tile: Tile, bits: Bits, row: int, columns: np.ndarray) -> None:
    if _total(bits, row) <= _MOST_SUMMED:
        sum_byte_rows(tile.transposed, bits.on, bits.starts[row], bits.starts[row + 1], tile.shared)
    else:
        for lane in range(len(columns)):
            tile.shared[lane] = _shared_by_popcount(bits.words, row, columns[lane])


@helper
def _in_lane(tile: Tile, lane: int, total: float) -> float:
    return tanimoto(np.float64(tile.shared[lane]), total + np.float64(tile.totals[lane]))


@kernel
def fill_block(
    out: np.ndarray, bits: Bits, tile: Tile, rows: np.ndarray, columns: np.ndarray
) -> None:
    """Set `out` to the dissimilarities between `rows` and `columns`."""
    for first in range(0, len(columns), LANES):
        loaded = columns[first : first + LANES]
        _load(tile, bits, loaded)
        for row in range(len(rows)):
            _count_shared(tile, bits, rows[row], loaded)
            total = np.float64(_total(bits, rows[row]))
            for lane in range(len(loaded)):
                out[row, np.uint64(first + lane)] = _in_lane(tile, lane, total)


@kernel
def fill_paired(out: np.ndarray, bits: Bits, rows: np.ndarray, columns: np.ndarray) -> None:
    """Set `out` to the dissimilarity of each row to the column at the same position."""
    for pair in range(len(rows)):
        row, column = rows[pair], columns[pair]
        shared = _shared_by_popcount(bits.words, row, column)
        out[pair] = tanimoto(shared, _total(bits, row) + _total(bits, column))


@kernel
def add_group_sums(
    sums: np.ndarray, bits: Bits, tile: Tile, left: Groups, columns: Groups, owners: np.ndarray
) -> None:
    """Add weighted squared dissimilarities to `sums`, by left group and by the columns' owners."""
    by_column = np.zeros(LANES)
    for first in range(0, len(owners), LANES):
        loaded = columns.members[first : first + LANES]
        loaded_owners = owners[first : first + LANES]
        loaded_weights = columns.weights[first : first + LANES]
        _load(tile, bits, loaded)
        for group in range(len(left.starts) - 1):
            for member in range(left.starts[group], left.starts[group + 1]):
                row, weight = left.members[member], left.weights[member]
                _count_shared(tile, bits, row, loaded)
                total = np.float64(_total(bits, row))
                for lane in range(LANES):
                    value = _in_lane(tile, lane, total)
                    by_column[lane] += weight * (value * value)
            flush_sums(sums, group, by_column, loaded_owners, loaded_weights)


@helper
def _least_share(limit: float) -> np.float32:
    """Return a little less than the least shared / both that keeps a pair within `limit`."""
    if limit < 0:
        return np.float32(2)
    similarity = max(1.0 - limit, 0.0)
    return np.float32(0.9999 * similarity / (1.0 + similarity))


@kernel
def offer_near_pairs(
    bits: Bits,
    tile: Tile,
    rows: np.ndarray,
    columns: np.ndarray,
    triangle: bool,
    row_heaps: Heaps,
    column_heaps: Heaps,
) -> None:
    """Offer the heaps every pair that may be within their limits, without dividing for the rest."""
    column_shares = np.zeros(LANES, np.float32)
    flags = np.zeros(LANES, np.uint8)
    flag_words = flags.view(np.uint64)
    for first in range(0, len(columns), LANES):
        loaded = columns[first : first + LANES]
        _load(tile, bits, loaded)
        for lane in range(len(loaded)):
            column_shares[lane] = _least_share(column_heaps.limits[first + lane])
        for row in range(min(len(rows), first + LANES) if triangle else len(rows)):
            _count_shared(tile, bits, rows[row], loaded)
            total = np.float32(_total(bits, rows[row]))
            row_share = _least_share(row_heaps.limits[row])
            passed = np.uint8(0)
            for lane in range(LANES):
                needed = min(row_share, column_shares[lane]) * (total + tile.totals[lane])
                flags[lane] = np.float32(tile.shared[lane]) >= needed
                passed = np.uint8(passed | flags[lane])
            if not passed:
                continue
            for word in range(LANES // 8):
                marks = flag_words[word]
                while marks:
                    below = marks - np.uint64(1)
                    lane = 8 * word + (popcount(~marks & below) >> 3)
                    marks &= below
                    column = first + lane
                    if lane < len(loaded) and (column > row or not triangle):
                        value = _in_lane(tile, lane, np.float64(total))
                        offer_pair(row_heaps, column_heaps, row, column, value)
                        column_shares[lane] = _least_share(column_heaps.limits[column])
