"""Offer lower bounds on costs, made from lower bounds on mean squared dissimilarities."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from .._jit import allocating_kernel
from .._shortlists import Candidates, Offer, offer_pair
from .._simd import FLAG_PADDING, next_flag
from ._formulas import cost_from_sum

# More than float64 loses in the filter; metrics with floors have no square above 1.
_ROUNDING = 1e-12


class _Side(NamedTuple):
    sizes: np.ndarray
    spreads: np.ndarray


class CostFloors(NamedTuple):
    """A source of floors on the mean squares between clusters, with the clusters' numbers."""

    mean_squares: Callable[[slice, slice], np.ndarray]
    sizes: np.ndarray
    spreads: np.ndarray

    def offer(self, down: slice, across: slice) -> Offer:
        """Return a function that offers a tile's floors to the lists of both of its sides."""
        rows, columns = (_Side(self.sizes[part], self.spreads[part]) for part in (down, across))
        return partial(
            _offer_floors, self.mean_squares(down, across), rows, columns, down == across
        )


@allocating_kernel
def _offer_floors(
    mean_squares: np.ndarray,
    down: _Side,
    across: _Side,
    triangle: bool,
    rows: Candidates,
    columns: Candidates,
) -> None:
    """A cost is within a limit if mean square − spreads ≤ limit × (1/size + 1/size) / 2.

    That test needs no division, so only the few pairs that pass it have their cost computed.
    """
    n_columns = mean_squares.shape[1]
    flags, halves = np.zeros(n_columns + FLAG_PADDING, np.uint8), np.empty(n_columns)
    for column in range(n_columns):
        halves[column] = 0.5 / across.sizes[column]
    spreads, limits = across.spreads, columns.limits
    for row in range(mean_squares.shape[0]):
        size, spread, limit = down.sizes[row], down.spreads[row], rows.limits[row]
        half, allowed = 0.5 / size, spread + _ROUNDING
        for column in range(n_columns):
            excess = mean_squares[row, column] - spreads[column] - allowed
            flags[column] = excess <= max(limit, limits[column]) * (half + halves[column])
        column = next_flag(flags, row + 1 if triangle else 0)
        while column < n_columns:
            other_size = across.sizes[column]
            total = size * other_size * mean_squares[row, column]
            cost = cost_from_sum(total, size, spread, other_size, spreads[column])
            offer_pair(rows, columns, row, column, cost)
            column = next_flag(flags, column + 1)
