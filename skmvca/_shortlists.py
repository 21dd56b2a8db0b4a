"""Keep each row's k smallest values, with the partners that gave them.

Entries are ordered by (value, partner), so what is kept does not depend on the order of offers.
"""

from typing import Any, NamedTuple

import numpy as np

from ._jit import allocating_kernel, helper, kernel
from ._simd import flag_mask, lowest_bit

NO_PARTNER = np.iinfo(np.int32).max


class Shortlists(NamedTuple):
    """A falling list for each row, numbered from `first`. Unfilled entries hold NO_PARTNER."""

    values: np.ndarray
    partners: np.ndarray
    limits: np.ndarray  # values[:, 0] again, contiguous so that filters vectorise
    first: int

    @classmethod
    def empty(cls, n_rows: int, k: int, limit: Any = np.inf, first: int = 0) -> "Shortlists":
        """Return lists that accept values up to `limit`, which may be one a row."""
        values = np.full((n_rows, k), np.reshape(limit, (-1, 1)), np.float64)
        return cls(values, np.full((n_rows, k), NO_PARTNER, np.int32), values[:, 0].copy(), first)

    def part(self, rows: slice) -> "Shortlists":
        """Return a view of some rows."""
        own = slice(rows.start - self.first, rows.stop - self.first)
        return Shortlists(self.values[own], self.partners[own], self.limits[own], rows.start)


@helper
def _offer(lists: Shortlists, row: int, value: float, partner: int) -> None:
    """Insert by shifting, which for lists this short is several times faster than a heap."""
    values, partners = lists.values[row], lists.partners[row]
    if value > values[0] or (value == values[0] and partner >= partners[0]):
        return
    hole, after = np.uint64(0), np.uint64(1)
    while after < np.uint64(len(values)) and (
        values[after] > value or (values[after] == value and partners[after] > partner)
    ):
        values[hole], partners[hole] = values[after], partners[after]
        hole, after = after, after + np.uint64(1)
    values[hole], partners[hole] = value, partner
    lists.limits[row] = values[0]


@helper
def offer_pair(rows: Shortlists, columns: Shortlists, row: int, column: int, value: float) -> None:
    """Offer one value to the lists of both of its ends."""
    if value <= rows.limits[row]:
        _offer(rows, row, value, columns.first + column)
    if value <= columns.limits[column]:
        _offer(columns, column, value, rows.first + row)


@kernel
def offer_entries(
    lists: Shortlists, rows: np.ndarray, values: np.ndarray, partners: np.ndarray
) -> None:
    """Offer entries that were found elsewhere."""
    for entry in range(len(rows)):
        _offer(lists, rows[entry], values[entry], partners[entry])


@allocating_kernel
def offer_block(block: np.ndarray, triangle: bool, rows: Shortlists, columns: Shortlists) -> None:
    """Offer every value of `block`, or with `triangle` only those above its diagonal."""
    n_columns = block.shape[1]
    flags = np.zeros((n_columns + 63) // 64 * 64, np.uint8)
    column_limits = columns.limits
    for row in range(block.shape[0]):
        limit = rows.limits[row]
        # Few values pass, so mark them in one vectorised sweep and then visit only those.
        for column in range(n_columns):
            value = block[row, column]
            flags[column] = (value <= limit) | (value <= column_limits[column])
        for first in range(row // 64 * 64 if triangle else 0, n_columns, 64):
            marks = flag_mask(flags, first)
            while marks:
                column = first + lowest_bit(marks)
                marks &= marks - np.uint64(1)
                if column > row or not triangle:
                    offer_pair(rows, columns, row, column, block[row, column])
