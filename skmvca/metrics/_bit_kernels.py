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
_ONE_BATCH = np.dtype([("on", np.uint16, BATCH)])


class Bits(NamedTuple):
    """Row i has `totals[i]` bits, whose positions are listed from `on[starts[i]]`.

    The positions are padded to whole batches with `n_bits`, which names an empty row of a tile.
    """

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
        bits = cls(np.full(starts[-1], n_bits, np.uint16), starts, totals, n_bits, scale)
        _list_on_bits(bits, words)
        return bits

    def take(self, rows: np.ndarray) -> "Bits":
        """Return a copy of some rows, which the kernels can then read in order and in cache."""
        sources = self.starts[rows]
        starts = starts_of(self.starts[rows + 1] - sources)
        on = np.empty(starts[-1], np.uint16)
        _copy_batches(on.view(_ONE_BATCH), starts, self.on.view(_ONE_BATCH), sources)
        return self._replace(on=on, starts=starts, totals=self.totals[rows])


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
def _list_on_bits(bits: Bits, words: np.ndarray) -> None:
    for row in range(words.shape[0]):
        filled = bits.starts[row]
        for position in range(words.shape[1]):
            word = words[row, position]
            while word:
                bits.on[filled] = 64 * position + lowest_bit(word)
                word &= word - np.uint64(1)
                filled += 1


@kernel
def _copy_batches(out: np.ndarray, starts: np.ndarray, on: np.ndarray, sources: np.ndarray) -> None:
    for row in range(len(sources)):
        source = sources[row] // BATCH
        for batch in range(starts[row] // BATCH, starts[row + 1] // BATCH):
            out[batch] = on[source]
            source += 1


@helper
def _load(tile: Tile, columns: Bits, first: int) -> int:
    """Transpose the columns from `first` into the tile, and return how many lanes they fill."""
    n_lanes = min(LANES, len(columns.totals) - first)
    for bit in range(tile.transposed.shape[0]):
        for byte in range(ROW_BYTES):
            tile.transposed[bit, byte] = 0
    for lane in range(n_lanes):
        start, total = np.uint64(columns.starts[first + lane]), columns.totals[first + lane]
        tile.totals[lane] = total
        place, flag = np.uint64(lane % ROW_BYTES), 1 << lane // ROW_BYTES
        for position in range(start, start + total):
            tile.transposed[columns.on[position], place] |= flag
    return n_lanes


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
def fill_block(out: np.ndarray, tile: Tile, rows: Bits, columns: Bits) -> None:
    """Set `out` to the dissimilarities between `rows` and `columns`."""
    for first in range(0, out.shape[1], LANES):
        n_lanes = _load(tile, columns, first)
        for row in range(out.shape[0]):
            _count_shared(tile, rows, row)
            total = np.float64(rows.totals[row])
            for lane in range(n_lanes):
                out[row, np.uint64(first + lane)] = _in_lane(tile, lane, total)


@kernel
def fill_paired(
    out: np.ndarray, words: np.ndarray, totals: np.ndarray, rows: np.ndarray, columns: np.ndarray
) -> None:
    """Set `out` to the dissimilarity of each row to the column at the same position."""
    for pair in range(len(rows)):
        row, column, shared = rows[pair], columns[pair], 0
        for position in range(words.shape[1]):
            shared += popcount(words[row, position] & words[column, position])
        out[pair] = tanimoto(shared, np.float64(totals[row] + totals[column]))


@kernel
def add_group_sums(
    sums: np.ndarray,
    tile: Tile,
    left: Groups,
    rows: Bits,
    columns: Bits,
    owners: np.ndarray,
    weights: np.ndarray,
) -> None:
    """Add weighted squared dissimilarities to `sums`, by left group and by the columns' owners.

    `rows` are the members of `left`.
    """
    by_column = tile.sums
    for first in range(0, len(owners), LANES):
        n_lanes = _load(tile, columns, first)
        loaded_owners, loaded_weights = owners[first : first + LANES], weights[first:]
        for group in range(len(left.starts) - 1):
            for row in range(left.starts[group], left.starts[group + 1]):
                _count_shared(tile, rows, row)
                total, weight = np.float64(rows.totals[row]), left.weights[row]
                for lane in range(n_lanes):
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
    tile: Tile,
    rows: Bits,
    columns: Bits,
    triangle: bool,
    row_lists: Candidates,
    column_lists: Candidates,
) -> None:
    """Offer the lists every pair that may be within their limits, without dividing for the rest."""
    shared, totals, shares, scale = tile.shared, tile.scaled_totals, tile.shares, rows.scale
    for first in range(0, len(columns.totals), LANES):
        n_lanes = _load(tile, columns, first)
        for lane in range(n_lanes):
            totals[lane] = scale * columns.totals[first + lane]
            shares[lane] = _least_share(column_lists.limits[first + lane])
        for row in range(first + n_lanes if triangle else len(rows.totals)):
            _count_shared(tile, rows, row)
            total, share = rows.totals[row], _least_share(row_lists.limits[row])
            for part in range(0, n_lanes, 64):
                marks = lanes_sharing(shared, scale, totals, scale * total, shares, share, part)
                while marks:
                    lane = part + lowest_bit(marks)
                    marks &= marks - np.uint64(1)
                    column = first + lane
                    if lane < n_lanes and (column > row or not triangle):
                        value = _in_lane(tile, lane, np.float64(total))
                        if offer_pair(row_lists, column_lists, row, column, value):
                            shares[lane] = _least_share(column_lists.limits[column])
                            share = _least_share(row_lists.limits[row])
