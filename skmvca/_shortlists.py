"""Keep each row's k smallest values, with the partners that gave them.

Entries are ordered by (value, partner), so what is kept does not depend on the order of offers.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ._jit import allocating_kernel, helper, kernel
from ._simd import FLAG_PADDING, next_flag
from ._threads import Workers, slices

NO_PARTNER = np.iinfo(np.int32).max
_ENTRIES_PER_CALL = 2**17
# Stepping by a prime visits every entry of a list once, in an order that is far from sorted.
_PRIME = 104_729


class Shortlists(NamedTuple):
    """A falling list for each row. Unfilled entries come first, and hold NO_PARTNER."""

    values: np.ndarray
    partners: np.ndarray
    #: No partner that is not listed has a smaller value.
    limits: np.ndarray


class Entries(NamedTuple):
    """Candidates without their spare room: `counts` entries for each of the `rows` in turn."""

    rows: slice
    limits: np.ndarray
    counts: np.ndarray
    values: np.ndarray
    partners: np.ndarray


class Candidates(NamedTuple):
    """Up to 2k unsorted entries for each row, numbered from `first`, that include its best k.

    Appending and now and then pruning is several times faster than keeping a heap or a sorted list.
    Entries that come after (`limits`, `last_partners`) are refused.
    """

    values: np.ndarray
    partners: np.ndarray
    lengths: np.ndarray
    limits: np.ndarray
    last_partners: np.ndarray
    first: int

    @classmethod
    def empty(cls, n_rows: int, k: int, limit: Any = np.inf, first: int = 0) -> "Candidates":
        """Return lists that accept values up to `limit`, which may be one a row."""
        entries = np.empty((n_rows, 2 * k)), np.empty((n_rows, 2 * k), np.int32)
        limits = np.full(n_rows, limit, np.float64), np.full(n_rows, NO_PARTNER, np.int32)
        return cls(*entries, np.zeros(n_rows, np.int32), *limits, first)

    @property
    def k(self) -> int:
        return self.values.shape[1] // 2

    def part(self, rows: slice) -> "Candidates":
        """Return a view of some rows."""
        own = slice(rows.start - self.first, rows.stop - self.first)
        return Candidates._make([*(array[own] for array in self[:-1]), rows.start])

    def entries(self) -> Entries:
        """Prune the lists, and return what is left."""
        values, partners = (np.empty(self.lengths.sum(), kind) for kind in (np.float64, np.int32))
        filled = slice(_take_entries(self, values, partners))
        rows = slice(self.first, self.first + len(self.limits))
        return Entries(rows, self.limits, self.lengths, values[filled], partners[filled])

    def absorb(self, found: Entries) -> None:
        """Add entries that were found elsewhere, and adopt their limits where those are lower."""
        own = self.part(found.rows)
        _offer_entries(own, found.counts, found.values, found.partners)
        lower = found.limits < own.limits
        # The partner that set such a limit is not known, so ties with it are still accepted.
        own.limits[lower], own.last_partners[lower] = found.limits[lower], NO_PARTNER

    def best(self, workers: Workers) -> Shortlists:
        """Return the k best entries of each row."""
        shape = len(self.limits), self.k
        values, partners = np.empty(shape), np.empty(shape, np.int32)

        def rank(rows: slice) -> None:
            own = self.part(slice(self.first + rows.start, self.first + rows.stop))
            _rank_best(own, values[rows], partners[rows])

        workers.map(rank, slices(shape[0], -(-_ENTRIES_PER_CALL // self.k)))
        return Shortlists(values, partners, values[:, 0].copy())


#: Offers a tile's values to the lists of its rows and of its columns.
Offer = Callable[[Candidates, Candidates], None]


@helper
def _before(value: float, partner: int, other_value: float, other_partner: int) -> bool:
    return (value < other_value) | ((value == other_value) & (partner < other_partner))


@helper
def _rank(values: np.ndarray, partners: np.ndarray, entry: int) -> int:
    """Count the entries before one, without a branch, so that the loop vectorises."""
    value, partner, rank = values[entry], partners[entry], 0
    for other in range(len(values)):
        rank += _before(values[other], partners[other], value, partner)
    return rank


@helper
def _most_kept(k: int) -> int:
    """A pivot that may leave a quarter more than k is found in a few tries."""
    return k + k // 4


@kernel
def _prune(values: np.ndarray, partners: np.ndarray, k: int) -> tuple[int, float, int]:
    """Move the best k entries, or a few more, to the front. Return their number and the worst."""
    length, entry, step = len(values), 0, _PRIME % len(values)
    low, high = -np.inf, np.inf
    for _ in range(length):
        entry += step if entry + step < length else step - length
        if low <= values[entry] <= high:
            rank = _rank(values, partners, entry)
            if rank < k - 1:
                low = values[entry]
            elif rank >= _most_kept(k):
                high = values[entry]
            else:
                break
    limit, last_partner, n_kept = values[entry], partners[entry], np.uint64(0)
    for other in range(length):
        value, partner = values[other], partners[other]
        values[n_kept], partners[n_kept] = value, partner
        n_kept += np.uint64(not _before(limit, last_partner, value, partner))
    return int(n_kept), limit, last_partner


@helper
def _prune_row(lists: Candidates, row: int) -> None:
    length, k = lists.lengths[row], lists.values.shape[1] // 2
    kept = _prune(lists.values[row, :length], lists.partners[row, :length], k)
    lists.lengths[row], lists.limits[row], lists.last_partners[row] = kept


@kernel
def _rank_best(lists: Candidates, values: np.ndarray, partners: np.ndarray) -> None:
    k = values.shape[1]
    for row in range(len(values)):
        if lists.lengths[row] > _most_kept(k):
            _prune_row(lists, row)
        length = lists.lengths[row]
        for unfilled in range(k - length):
            values[row, unfilled], partners[row, unfilled] = lists.limits[row], NO_PARTNER
        own_values, own_partners = lists.values[row, :length], lists.partners[row, :length]
        for entry in range(length):
            place = k - 1 - _rank(own_values, own_partners, entry)
            if place >= 0:
                values[row, place], partners[row, place] = own_values[entry], own_partners[entry]


@helper
def _offer(lists: Candidates, row: Any, value: float, partner: int) -> bool:
    if value <= lists.limits[row] and (
        value < lists.limits[row] or partner < lists.last_partners[row]
    ):
        length = np.uint32(lists.lengths[row])
        lists.values[row, length], lists.partners[row, length] = value, partner
        lists.lengths[row] = length + 1
        if length + 1 == lists.values.shape[1]:
            _prune_row(lists, row)
            return True
    return False


@helper
def offer_pair(rows: Candidates, columns: Candidates, row: int, column: int, value: float) -> bool:
    """Offer one value to the lists of both of its ends, and say whether a limit has moved."""
    moved = _offer(rows, np.uint64(row), value, columns.first + column)
    return moved | _offer(columns, np.uint64(column), value, rows.first + row)


@kernel
def _offer_entries(
    lists: Candidates, counts: np.ndarray, values: np.ndarray, partners: np.ndarray
) -> None:
    start = 0
    for row in range(len(counts)):
        for entry in range(start, start + counts[row]):
            _offer(lists, row, values[entry], partners[entry])
        start += counts[row]


@kernel
def _take_entries(lists: Candidates, values: np.ndarray, partners: np.ndarray) -> int:
    """Prune the lists, copy them one after another, and return the number of entries."""
    n_entries, k = 0, lists.values.shape[1] // 2
    for row in range(len(lists.lengths)):
        if lists.lengths[row] >= k:
            _prune_row(lists, row)
        for entry in range(lists.lengths[row]):
            values[n_entries] = lists.values[row, entry]
            partners[n_entries] = lists.partners[row, entry]
            n_entries += 1
    return n_entries


@allocating_kernel
def offer_block(block: np.ndarray, triangle: bool, rows: Candidates, columns: Candidates) -> None:
    """Offer every value of `block`, or with `triangle` only those above its diagonal."""
    n_columns = block.shape[1]
    flags = np.zeros(n_columns + FLAG_PADDING, np.uint8)
    column_limits = columns.limits
    for row in range(block.shape[0]):
        limit = rows.limits[row]
        # Few values pass, so mark them in one vectorised sweep and then visit only those.
        for column in range(n_columns):
            value = block[row, column]
            flags[column] = (value <= limit) | (value <= column_limits[column])
        column = next_flag(flags, row + 1 if triangle else 0)
        while column < n_columns:
            offer_pair(rows, columns, row, column, block[row, column])
            column = next_flag(flags, column + 1)
