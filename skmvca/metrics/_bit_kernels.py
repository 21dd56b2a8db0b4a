"""Tanimoto kernels for bit vectors, which compare one row with a tile of columns at a time."""

from typing import Any, NamedTuple

import numpy as np

from .._jit import helper, kernel
from .._shortlists import Candidates, offer_pair
from .._simd import aligned_empty, lowest_bit, popcount
from ._bit_lanes import BATCH, LANES, MOST_PICKS, ROW_BYTES, count_picks, lanes_sharing
from ._groups import Groups, flush_sums, starts_of

# Rounds away in any other sum, and is cheaper than a test for zero.
_NEXT_TO_NOTHING = 1e-300
_LARGEST_UINT16 = 2**16 - 1


class Bits(NamedTuple):
    """Each row twice: packed in `words`, and as `totals[i]` positions from `on[starts[i]]`.

    The positions are padded to whole batches with `n_bits`, which names an empty row of a tile.
    """

    words: np.ndarray
    on: np.ndarray
    starts: np.ndarray
    totals: np.ndarray
    n_bits: int
    #: The largest factor that leaves the sum of any two totals a uint16.
    scale: int

    @classmethod
    def of(cls, words: np.ndarray, n_bits: int) -> "Bits":
        totals = np.bitwise_count(words).sum(axis=1, dtype=np.uint16)
        starts = starts_of(totals + (BATCH - totals % BATCH) % BATCH)
        scale = _LARGEST_UINT16 // (2 * int(totals.max(initial=1)))
        bits = cls(words, np.full(starts[-1], n_bits, np.uint16), starts, totals, n_bits, scale)
        _list_on_bits(bits)
        return bits


class Tile(NamedTuple):
    """Scratch space for LANES columns."""

    transposed: np.ndarray
    shared: np.ndarray
    scaled_totals: np.ndarray
    shares: np.ndarray
    totals: np.ndarray
    sums: np.ndarray

    @classmethod
    def for_bits(cls, n_bits: int) -> "Tile":
        counts, floats = aligned_empty(np.uint16, 3, LANES), aligned_empty(np.float64, 2, LANES)
        counts[:] = floats[:] = 0
        return cls(aligned_empty(np.uint8, n_bits + 1, ROW_BYTES), *counts, *floats)


@helper
def tanimoto(shared: Any, both: Any) -> Any:
    """Return 1 − Σmin / Σmax from Σmin and the sum of both rows; two empty rows give 0."""
    union = both - shared
    return (union - shared) / (union + _NEXT_TO_NOTHING)


@kernel
def _list_on_bits(bits: Bits) -> None:
    for row in range(bits.words.shape[0]):
        filled = bits.starts[row]
        for position in range(bits.words.shape[1]):
            word = bits.words[row, position]
            while word:
                bits.on[filled] = 64 * position + lowest_bit(word)
                word &= word - np.uint64(1)
                filled += 1


@helper
def _load(tile: Tile, bits: Bits, columns: np.ndarray) -> None:
    for bit in range(tile.transposed.shape[0]):
        for byte in range(ROW_BYTES):
            tile.transposed[bit, byte] = 0
    for lane in range(len(columns)):
        start, total = np.uint64(bits.starts[columns[lane]]), bits.totals[columns[lane]]
        tile.totals[lane] = total
        byte, flag = np.uint64(lane % ROW_BYTES), 1 << lane // ROW_BYTES
        for position in range(start, start + total):
            tile.transposed[bits.on[position], byte] |= flag


@helper
def _count_shared(tile: Tile, bits: Bits, row: int) -> None:
    start, stop = bits.starts[row], bits.starts[row + 1]
    first = start
    while first == start or first < stop:
        last = min(first + MOST_PICKS, stop)
        count_picks(tile.transposed, bits.on, first, last, tile.shared, first > start)
        first += MOST_PICKS


@helper
def _in_lane(tile: Tile, lane: int, total: float) -> float:
    return tanimoto(np.float64(tile.shared[lane]), total + tile.totals[lane])


@kernel
def fill_block(
    out: np.ndarray, bits: Bits, tile: Tile, rows: np.ndarray, columns: np.ndarray
) -> None:
    """Set `out` to the dissimilarities between `rows` and `columns`."""
    for first in range(0, len(columns), LANES):
        loaded = columns[first : first + LANES]
        _load(tile, bits, loaded)
        for row in range(len(rows)):
            _count_shared(tile, bits, rows[row])
            total = np.float64(bits.totals[rows[row]])
            for lane in range(len(loaded)):
                out[row, np.uint64(first + lane)] = _in_lane(tile, lane, total)


@kernel
def fill_paired(out: np.ndarray, bits: Bits, rows: np.ndarray, columns: np.ndarray) -> None:
    """Set `out` to the dissimilarity of each row to the column at the same position."""
    for pair in range(len(rows)):
        row, column, shared = rows[pair], columns[pair], 0
        for position in range(bits.words.shape[1]):
            shared += popcount(bits.words[row, position] & bits.words[column, position])
        out[pair] = tanimoto(shared, np.float64(bits.totals[row] + bits.totals[column]))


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
                _count_shared(tile, bits, row)
                total = np.float64(bits.totals[row])
                for lane in range(len(loaded)):
                    value = _in_lane(tile, lane, total)
                    by_column[lane] += weight * (value * value)
            flush_sums(sums, group, by_column, loaded_owners, loaded_weights)


@helper
def _least_share(limit: float) -> np.uint16:
    """Return, in 2**-16, a little less than the least shared / both of a pair within `limit`."""
    if limit < 0:
        return np.uint16(_LARGEST_UINT16)
    similarity = max(1.0 - limit, 0.0)
    return np.uint16(_LARGEST_UINT16 * similarity / (1.0 + similarity))


@kernel
def offer_near_pairs(
    bits: Bits,
    tile: Tile,
    rows: np.ndarray,
    columns: np.ndarray,
    triangle: bool,
    row_lists: Candidates,
    column_lists: Candidates,
) -> None:
    """Offer the lists every pair that may be within their limits, without dividing for the rest."""
    shared, totals, shares, scale = tile.shared, tile.scaled_totals, tile.shares, bits.scale
    for first in range(0, len(columns), LANES):
        loaded = columns[first : first + LANES]
        _load(tile, bits, loaded)
        for lane in range(len(loaded)):
            totals[lane] = scale * bits.totals[loaded[lane]]
            shares[lane] = _least_share(column_lists.limits[first + lane])
        for row in range(min(len(rows), first + LANES) if triangle else len(rows)):
            _count_shared(tile, bits, rows[row])
            total, share = bits.totals[rows[row]], _least_share(row_lists.limits[row])
            for part in range(0, len(loaded), 64):
                marks = lanes_sharing(shared, scale, totals, scale * total, shares, share, part)
                while marks:
                    lane = part + lowest_bit(marks)
                    marks &= marks - np.uint64(1)
                    column = first + lane
                    if lane < len(loaded) and (column > row or not triangle):
                        value = _in_lane(tile, lane, np.float64(total))
                        if offer_pair(row_lists, column_lists, row, column, value):
                            shares[lane] = _least_share(column_lists.limits[column])
                            share = _least_share(row_lists.limits[row])
