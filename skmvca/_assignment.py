"""Relate rows to finished clusters: linkage costs, labels, silhouettes and centres."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ._threads import Workers, check_cancelled, slices
from .metrics import Groups, Points, map_queries, nearest_between
from .ward import cost_from_sum

# A block of this shape stays in cache over the passes that reduce it.
_ROWS, _COLUMNS = 256, 512


class _Rule(NamedTuple):
    """How the dissimilarities from a row to a cluster's members become one number."""

    combine: np.ufunc
    start: float
    power: int = 1


RULES = {
    "ward": _Rule(np.add, 0.0, 2),
    "single": _Rule(np.minimum, np.inf),
    "average": _Rule(np.add, 0.0),
    "complete": _Rule(np.maximum, 0.0),
}


class _Comparison(NamedTuple):
    """For a batch of rows: a cost to each cluster, and the cluster of an equal row or -1."""

    costs: np.ndarray
    equal: np.ndarray

    def labels(self) -> np.ndarray:
        return np.where(self.equal >= 0, self.equal, self.costs.argmin(axis=1))


@dataclass(frozen=True)
class Assigner:
    """Finished clusters, as groups of the first rows of whatever `points` a method is given."""

    groups: Groups
    spreads: np.ndarray
    linkage: str

    def costs(self, points: Points, rows: np.ndarray, workers: Workers) -> np.ndarray:
        """Return the linkage's cost from each row to each cluster."""
        return self._map(lambda batch: self._compare(points, batch).costs, points, rows, workers)

    def labels(self, points: Points, rows: np.ndarray, workers: Workers) -> np.ndarray:
        """Return each row's cheapest cluster, or that of a member which it equals."""
        return self._map(lambda batch: self._compare(points, batch).labels(), points, rows, workers)

    def nearest_members(self, points: Points, rows: np.ndarray, workers: Workers) -> np.ndarray:
        """Return each row's nearest member within the cluster that it is assigned to."""
        labels, nearest = self.labels(points, rows, workers), np.empty_like(rows)
        for label in np.unique(labels):
            members, chosen = self.groups.part(slice(label, label + 1)).members, labels == label
            nearest[chosen] = nearest_between(points, rows[chosen], members, workers)[1]
        return nearest

    def silhouettes(self, points: Points, rows: np.ndarray, workers: Workers) -> np.ndarray:
        """Compare each row's mean dissimilarity to its own cluster with that to the next best."""

        def compute(batch: np.ndarray) -> np.ndarray:
            by_linkage, by_mean = self._compare_all(points, batch, [self.linkage, "average"])
            own_cells, means = (np.arange(len(batch)), by_linkage.labels()), by_mean.costs
            own = means[own_cells]
            means[own_cells] = np.inf
            other = means.min(axis=1)
            scale = np.maximum(own, other)
            defined = (scale > 0) & (scale < np.inf)
            return np.divide(other - own, scale, out=np.zeros(len(batch)), where=defined)

        return self._map(compute, points, rows, workers)

    def _map(
        self,
        compute: Callable[[np.ndarray], np.ndarray],
        points: Points,
        rows: np.ndarray,
        workers: Workers,
    ) -> np.ndarray:
        def in_pieces(batch: np.ndarray) -> np.ndarray:
            return np.concatenate([compute(batch[piece]) for piece in slices(len(batch), _ROWS)])

        n_members = len(self.groups.members)
        return map_queries(in_pieces, points, rows, n_members, workers, "Assigning rows")

    def _compare(self, points: Points, rows: np.ndarray) -> _Comparison:
        return self._compare_all(points, rows, [self.linkage])[0]

    def _compare_all(
        self, points: Points, rows: np.ndarray, linkages: list[str]
    ) -> list[_Comparison]:
        groups, owners = self.groups, self.groups.owners()
        rules = [RULES[linkage] for linkage in linkages]
        totals = [np.full((len(rows), groups.n_groups), rule.start) for rule in rules]
        equal = np.full(len(rows), -1)
        # The pieces do not depend on the batch, so neither does the order of any sum.
        for piece in slices(len(owners), min(points.tile_side, _COLUMNS)):
            check_cancelled()
            block = points.block(rows, groups.members[piece])
            hits = np.flatnonzero((block.min(axis=1) == 0) & (equal < 0))
            equal[hits] = owners[piece][block[hits].argmin(axis=1)]
            present, starts = np.unique(owners[piece], return_index=True)
            for rule, total in zip(rules, totals, strict=True):
                values = block * block if rule.power == 2 else block
                if rule.combine is np.add and (groups.weights[piece] != 1).any():
                    values = values * groups.weights[piece]
                reduced = rule.combine.reduceat(values, starts, axis=1)
                total[:, present] = rule.combine(total[:, present], reduced)
        return [
            _Comparison(self._costs_from_totals(total, linkage), equal)
            for total, linkage in zip(totals, linkages, strict=True)
        ]

    def _costs_from_totals(self, totals: np.ndarray, linkage: str) -> np.ndarray:
        sizes = self.groups.sizes()
        if linkage == "ward":
            return cost_from_sum(totals, 1.0, 0.0, sizes, self.spreads)
        return totals / sizes if linkage == "average" else totals


def sums_within(points: Points, groups: Groups, workers: Workers) -> np.ndarray:
    """Return each member's weighted sum of squared dissimilarities to its own group.

    It rises with the member's distance from the group's centre, for any dissimilarity.
    """
    stripes: list[slice] = []
    tasks = []
    for start, stop in zip(groups.starts[:-1].tolist(), groups.starts[1:].tolist(), strict=True):
        own = slices(stop - start, min(points.tile_side, _COLUMNS))
        first = len(stripes)
        stripes += [slice(start + stripe.start, start + stripe.stop) for stripe in own]
        tasks += [range(stripe, len(stripes)) for stripe in range(first, len(stripes))]
    members = [groups.members[stripe] for stripe in stripes]

    def compute(task: range) -> tuple[slice, np.ndarray]:
        """Sum one stripe against itself and the later stripes of its group."""
        down = stripes[task.start]
        own_sums, later_sums = np.zeros(down.stop - down.start), []
        for other in task:
            check_cancelled()
            squares = points.block(members[task.start], members[other]) ** 2
            own_sums += np.einsum("ij,j->i", squares, groups.weights[stripes[other]])
            later_sums.append(np.einsum("ij,i->j", squares, groups.weights[down]))
        return slice(down.start, stripes[task[-1]].stop), np.concatenate(
            [own_sums, *later_sums[1:]]
        )

    sums = np.zeros(len(groups.members))
    workers = workers.at_most(points.max_threads)
    # Results are added in order, a few at a time, so that memory stays linear.
    for batch in slices(len(tasks), 32 * workers.n_threads):
        for span, partial_sums in workers.map(compute, tasks[batch]):
            sums[span] += partial_sums
    return sums


def find_medoids(points: Points, groups: Groups, workers: Workers) -> np.ndarray:
    """Return the member nearest each group's centre; of those tied within rounding, the first."""
    sums = sums_within(points, groups, workers)
    least = np.minimum.reduceat(sums, groups.starts[:-1])[groups.owners()]
    central = np.flatnonzero(sums <= least * (1 + 1e-12))
    return groups.members[central[np.searchsorted(central, groups.starts[:-1])]]
