"""The clusters at one stage of the work, and scans over their pairs."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import combinations_with_replacement
from typing import Any

import numpy as np

from .._jit import kernel
from .._remote import for_each
from .._shortlists import Candidates, Offer, Shortlists, offer_block
from .._threads import Workers, slices
from .._tiles import fill_lists
from ..metrics import Groups, Points, StoredPoints, condensed_offsets, runs_within, starts_of
from ._floors import CostFloors
from ._formulas import cost_from_sum
from ._merges import Merges

# Keeps a tile of costs within 8 MB.
_MOST_CLUSTERS_IN_STRIPE = 1024


@dataclass(frozen=True)
class Clusters:
    """A cluster is its members and one number, its spread."""

    points: Points
    groups: Groups
    sizes: np.ndarray
    spreads: np.ndarray
    nodes: np.ndarray

    @classmethod
    def singletons(cls, points: Points, rows: np.ndarray, weights: np.ndarray) -> "Clusters":
        n_rows = len(rows)
        groups = Groups.singletons(rows, weights)
        return cls(points, groups, weights, np.zeros(n_rows), np.arange(n_rows))

    def __len__(self) -> int:
        return len(self.sizes)

    def after(self, merges: Merges) -> "Clusters":
        """Return the clusters that `merges` of these leave; their `nodes` refer to `merges`."""
        labels, nodes, scatter = merges.partition()
        owners = labels[self.groups.owners()]
        groups = Groups.from_labels(owners, self.groups.members, self.groups.weights)
        sizes = groups.sizes()
        if (centroids := self.points.centroids(groups)) is not None:
            groups = Groups.singletons(np.arange(len(sizes)), sizes)
            return Clusters(centroids, groups, sizes, np.zeros(len(sizes)), nodes)
        spreads = (scatter + np.bincount(labels, self.sizes * self.spreads)) / sizes
        return Clusters(self.points, groups, sizes, spreads, nodes)

    def _stripes(self) -> list[slice]:
        # Counting a small cluster as several members limits clusters and members in one go.
        budget = self.points.tile_side * self.points.tiles_per_stripe
        loads = np.maximum(self.groups.lengths(), budget // _MOST_CLUSTERS_IN_STRIPE)
        return runs_within(starts_of(loads), budget)

    def _sums(self, down: slice, across: slice) -> np.ndarray:
        left = self.groups.part(down)
        if down != across:
            return self.points.group_sums(left, self.groups.part(across))
        return self.points.group_sums(left, left) if left.n_groups > 1 else np.zeros((1, 1))

    def _costs(self, sums: np.ndarray, down: slice, across: slice | np.ndarray) -> np.ndarray:
        row_side = self.sizes[down], self.spreads[down]
        _sums_to_costs(sums, *row_side, self.sizes[across], self.spreads[across])
        return sums

    def _exact_costs(self, tile: tuple[slice, slice]) -> np.ndarray:
        return self._costs(self._sums(*tile), *tile)

    def _offer_costs(self, down: slice, across: slice) -> Offer:
        return partial(offer_block, self._exact_costs((down, across)), down == across)

    def _run_on(self, workers: Workers) -> tuple[Any, Workers]:
        n_pairs = len(self.groups.members) ** 2 / 2
        return self.points.client_for(n_pairs), workers.at_most(self.points.max_threads)

    def cheapest_partners(
        self, k: int, by_floors: bool, workers: Workers
    ) -> tuple[Shortlists, bool]:
        """List each cluster's k cheapest partners; say if those are exact costs or lower bounds."""
        floors = self.points.mean_square_floors(self.groups) if by_floors else None
        stripes = slices(len(self), _MOST_CLUSTERS_IN_STRIPE) if floors else self._stripes()
        compute = (
            CostFloors(floors, self.sizes, self.spreads).offer if floors else self._offer_costs
        )
        lists, title = Candidates.empty(len(self), k), f"Scan of {len(self):,} clusters"
        return fill_lists(lists, stripes, compute, *self._run_on(workers), title), floors is None

    def cost_matrix(self, workers: Workers) -> np.ndarray:
        """Return the cost of every pair. The diagonal means nothing."""
        matrix = np.empty((len(self), len(self)))

        def fill(tile: tuple[slice, slice], costs: np.ndarray) -> None:
            matrix[tile[::-1]] = costs.T
            matrix[tile] = costs

        self._visit_costs(fill, workers)
        return matrix

    def as_stored_points(self, workers: Workers) -> StoredPoints:
        """Return single points that, weighted by the sizes, have these clusters' costs."""
        n_clusters, halves = len(self), 0.5 / self.sizes
        condensed = np.empty(n_clusters * (n_clusters - 1) // 2)
        offsets = condensed_offsets(n_clusters)

        def fill(tile: tuple[slice, slice], costs: np.ndarray) -> None:
            rows, columns = np.ogrid[tile]
            squares, upper = costs * (halves[rows] + halves[columns]), rows < columns
            condensed[(offsets[rows] + columns)[upper]] = np.sqrt(np.maximum(squares[upper], 0))

        self._visit_costs(fill, workers)
        return StoredPoints(condensed, n_clusters)

    def _visit_costs(self, visit: Callable[[Any, np.ndarray], None], workers: Workers) -> None:
        tiles = list(combinations_with_replacement(self._stripes(), 2))
        for_each(self._exact_costs, tiles, visit, *self._run_on(workers), "Last scan")

    def cost_rows(self, chosen: np.ndarray, workers: Workers) -> np.ndarray:
        """Return the costs from the `chosen` clusters to all. A cost to itself means nothing."""
        right = self.groups.take(chosen)

        def compute(down: slice) -> np.ndarray:
            return self._costs(self.points.group_sums(self.groups.part(down), right), down, chosen)

        return np.vstack(workers.at_most(self.points.max_threads).map(compute, self._stripes())).T


@kernel
def _sums_to_costs(
    sums: np.ndarray,
    row_sizes: np.ndarray,
    row_spreads: np.ndarray,
    column_sizes: np.ndarray,
    column_spreads: np.ndarray,
) -> None:
    for row in range(sums.shape[0]):
        size, spread = row_sizes[row], row_spreads[row]
        for column in range(sums.shape[1]):
            sums[row, column] = cost_from_sum(
                sums[row, column], size, spread, column_sizes[column], column_spreads[column]
            )
