"""Tanimoto kernels for bit vectors.

A tile holds LANES columns transposed, one byte a bit. The bits that a sparse row shares with all
of them are then the sum of the few tile rows that it names.
"""

from typing import Any, NamedTuple

import numpy as np

from .._jit import helper, kernel
from .._shortlists import Shortlists, offer_pair
from .._simd import ROW_BYTES, aligned_empty, flag_mask, lowest_bit, popcount, sum_byte_rows
from ._groups import Groups, flush_sums

LANES = ROW_BYTES
# Byte sums would overflow beyond this, which is also where popcount becomes the faster way.
_MOST_SUMMED = 255
# Rounds away in any other sum, and is cheaper than a test for zero.
_NEXT_TO_NOTHING = 1e-300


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
    shares: np.ndarray
    flags: np.ndarray
    sums: np.ndarray

    @classmethod
    def for_bits(cls, n_bits: int) -> "Tile":
        kinds = np.float32, np.uint16, np.float32, np.uint8, np.float64
        by_lane = [aligned_empty(kind, LANES) for kind in kinds]
        for array in by_lane:
            array.fill(0)
        return cls(aligned_empty(np.uint8, n_bits, LANES), *by_lane)


@helper
def tanimoto(shared: Any, both: Any) -> Any:
    """Return 1 − Σmin / Σmax from Σmin and the sum of both rows; two empty rows give 0."""
    union = both - shared
    return (union - shared) / (union + _NEXT_TO_NOTHING)


@kernel
def list_on_bits(bits: Bits) -> None:
    """Fill `bits.on` from `bits.words`."""
    filled = 0
    for row in range(bits.words.shape[0]):
        for position in range(bits.words.shape[1]):
            word = bits.words[row, position]
            while word:
                bits.on[filled] = 64 * position + lowest_bit(word)
                word &= word - np.uint64(1)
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
    by_column = tile.sums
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
    row_lists: Shortlists,
    column_lists: Shortlists,
) -> None:
    """Offer the lists every pair that may be within their limits, without dividing for the rest."""
    column_shares, flags = tile.shares, tile.flags
    for first in range(0, len(columns), LANES):
        loaded = columns[first : first + LANES]
        _load(tile, bits, loaded)
        for lane in range(len(loaded)):
            column_shares[lane] = _least_share(column_lists.limits[first + lane])
        for row in range(min(len(rows), first + LANES) if triangle else len(rows)):
            _count_shared(tile, bits, rows[row], loaded)
            total = np.float32(_total(bits, rows[row]))
            row_share = _least_share(row_lists.limits[row])
            for lane in range(LANES):
                needed = min(row_share, column_shares[lane]) * (total + tile.totals[lane])
                flags[lane] = np.float32(tile.shared[lane]) >= needed
            for first_lane in range(0, LANES, 64):
                marks = flag_mask(flags, first_lane)
                while marks:
                    lane = first_lane + lowest_bit(marks)
                    marks &= marks - np.uint64(1)
                    column = first + lane
                    if lane < len(loaded) and (column > row or not triangle):
                        value = _in_lane(tile, lane, np.float64(total))
                        offer_pair(row_lists, column_lists, row, column, value)
                        column_shares[lane] = _least_share(column_lists.limits[column])
