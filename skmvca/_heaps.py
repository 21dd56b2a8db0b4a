"""Keep each row's k smallest values, with the partners that gave them.

Entries are ordered by (value, partner), so what is kept does not depend on the order of offers.
"""

from typing import Any, NamedTuple

import numpy as np

from ._jit import helper, kernel

NO_PARTNER = np.iinfo(np.int32).max


class Heaps(NamedTuple):
    """One max-heap a row, for the rows numbered from `first`. Unfilled entries hold NO_PARTNER."""

    values: np.ndarray
    partners: np.ndarray
    limits: np.ndarray  # values[:, 0] again, contiguous so that filters vectorise
    first: int

    @classmethod
    def empty(cls, n_rows: int, k: int, limit: Any = np.inf, first: int = 0) -> "Heaps":
        """Return heaps that accept values up to `limit`, which may be one a row."""
        values = np.full((n_rows, k), np.reshape(limit, (-1, 1)), np.float64)
        return cls(values, np.full((n_rows, k), NO_PARTNER, np.int32), values[:, 0].copy(), first)

    def part(self, rows: slice) -> "Heaps":
        """Return a view of some rows."""
        own = slice(rows.start - self.first, rows.stop - self.first)
        return Heaps(self.values[own], self.partners[own], self.limits[own], rows.start)

    def finished(self) -> "Heaps":
        """Return plain lists in order of partner, since a heap's layout follows thread timing."""
        order = np.argsort(self.partners, axis=1)
        values, partners = (
            np.take_along_axis(a, order, axis=1) for a in (self.values, self.partners)
        )
        return self._replace(values=values, partners=partners)


@helper
def _offer(heaps: Heaps, row: int, value: float, partner: int) -> None:
    values, partners = heaps.values, heaps.partners
    if value > values[row, 0] or (value == values[row, 0] and partner >= partners[row, 0]):
        return
    k = values.shape[1]
    hole = 0
    while 2 * hole + 1 < k:
        child = 2 * hole + 1
        other = min(child + 1, k - 1)
        child += (values[row, other] > values[row, child]) | (
            (values[row, other] == values[row, child])
            & (partners[row, other] > partners[row, child])
        )
        larger = values[row, child]
        if larger < value or (larger == value and partners[row, child] < partner):
            break
        values[row, hole], partners[row, hole] = larger, partners[row, child]
        hole = child
    values[row, hole], partners[row, hole] = value, partner
    heaps.limits[row] = values[row, 0]


@helper
def offer_pair(rows: Heaps, columns: Heaps, row: int, column: int, value: float) -> None:
    """Offer one value to the heaps of both of its ends."""
    if value <= rows.limits[row]:
        _offer(rows, row, value, columns.first + column)
    if value <= columns.limits[column]:
        _offer(columns, column, value, rows.first + row)


@kernel
def offer_entries(heaps: Heaps, rows: np.ndarray, values: np.ndarray, partners: np.ndarray) -> None:
    """Offer entries that were found elsewhere."""
    for entry in range(len(rows)):
        _offer(heaps, rows[entry], values[entry], partners[entry])


@kernel
def offer_block(block: np.ndarray, triangle: bool, rows: Heaps, columns: Heaps) -> None:
    """Offer every value of `block`, or with `triangle` only those above its diagonal."""
    n_columns = block.shape[1]
    flags = np.zeros((n_columns + 7) // 8 * 8, np.uint8)
    flag_words = flags.view(np.uint64)
    column_limits = columns.limits
    for row in range(block.shape[0]):
        limit = rows.limits[row]
        # Few values pass, so mark them in one vectorised sweep and then skip eight at a time.
        for column in range(n_columns):
            value = block[row, column]
            flags[column] = (value <= limit) | (value <= column_limits[column])
        start = row + 1 if triangle else 0
        for word in range(start // 8, len(flag_words)):
            if flag_words[word]:
                for column in range(max(8 * word, start), 8 * word + 8):
                    if flags[column]:
                        offer_pair(rows, columns, row, column, block[row, column])
