"""Choose and run the stages that build a tree. Every choice follows from the data alone."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import fastcluster
import numpy as np

from .._cache import Remember, run_stage
from .._progress import Forecast
from .._shortlists import NO_PARTNER, Shortlists
from .._threads import Workers
from .._validation import check_fits_in_memory
from ..metrics import Points, StoredPoints, condensed_matrix, nearest_among, square_matrix
from ._chain import finish_on_matrix, finish_on_rows
from ._clusters import Clusters
from ._formulas import cost_from_sum
from ._lists import merge_on_lists
from ._merges import Merges

_TOO_LARGE = "The squares of these dissimilarities overflow. Scale the data or the weights down."


@dataclass(frozen=True)
class Plan:
    """The limits that decide which stages run."""

    #: Up to this many clusters, their matrix is stored and the tree is finished there.
    most_in_matrix: int
    #: Partners listed for each row in the first scan. Later scans list more for fewer clusters.
    n_partners: int = 24
    #: Scans stop once one merges a smaller share of the clusters than this.
    least_merged: float = 0.15
    #: A costly metric is computed once and stored for up to this many rows or clusters (2.1 GB).
    most_stored: int = 23_000

    @classmethod
    def for_rows(cls, n_rows: int) -> "Plan":
        """Let the final matrix grow as n^(2/3), from 32 MB to 2.1 GB at a million rows."""
        return cls(min(max(2000, round(165 * n_rows ** (1 / 3))), 16_000))

    @property
    def most_after_floors(self) -> int:
        """Scans by floors cost so little that one more is worth a quarter of a large matrix."""
        return min(self.most_in_matrix, max(self.most_in_matrix // 2, 4000))


class WardEngine:
    """The tree of some `rows` of `points`, and the neighbours that are found on the way."""

    def __init__(
        self,
        points: Points,
        rows: np.ndarray,
        weights: np.ndarray,
        workers: Workers,
        remember: Remember = run_stage,
        plan: Plan | None = None,
    ) -> None:
        self._points, self._rows, self._weights = points, rows, weights
        self._workers, self._remember = workers, remember
        self._plan = plan or Plan.for_rows(len(rows))
        self._forecast = Forecast("the tree")

    @cached_property
    def source(self) -> tuple[Points, np.ndarray]:
        """The points to read and their rows; a costly metric is computed once and stored."""
        n_rows = len(self._rows)
        if self._points.costly and n_rows <= self._plan.most_stored:
            matrix = condensed_matrix(self._points, self._rows, self._workers)
            return StoredPoints(matrix, n_rows), np.arange(n_rows)
        return self._points, self._rows

    @cached_property
    def neighbours(self) -> Shortlists:
        """Each row's nearest others by plain dissimilarity."""
        k = min(self._plan.n_partners, len(self._rows) - 1)

        def scan() -> Shortlists:
            return nearest_among(*self.source, k, self._forecasting(1.0, len(self._rows) / 2))

        return self._remember("neighbours", scan)

    def ward(self) -> Merges:
        """Return all merges by Ward's rule, in rising order."""
        return self._remember("ward", self._ward)

    def other_linkage(self, method: str) -> Merges:
        """Return all merges of unweighted rows by single, average or complete linkage."""
        n_rows = len(self._rows)
        check_fits_in_memory(
            8.0 * n_rows * (n_rows - 1),
            f"linkage={method!r} stores all dissimilarities twice, which for {n_rows:,} rows",
            "linkage='ward' needs no matrix.",
        )
        return self._remember(
            method, partial(self._by_fastcluster, method, self._points, self._rows)
        )

    def _by_fastcluster(self, method: str, points: Points, rows: np.ndarray) -> Merges:
        if len(rows) == 1:
            return Merges.none(1)
        matrix = condensed_matrix(points, rows, self._workers)
        try:
            linkage = fastcluster.linkage(matrix, method, preserve_input=False)
        except FloatingPointError as error:
            raise ValueError(_TOO_LARGE) from error
        return _checked(Merges(len(rows), linkage[:, :2].astype(np.int64), linkage[:, 2] ** 2))

    def _ward(self) -> Merges:
        weights = self._weights
        if len(weights) > self._plan.most_in_matrix:
            return _checked(self._by_scans()).by_height()
        if (weights == 1).all():
            return self._by_fastcluster("ward", *self.source)
        sums = square_matrix(*self.source, self._workers) ** 2
        sums *= np.outer(weights, weights)
        costs = cost_from_sum(sums, weights[:, None], 0.0, weights, 0.0)
        return _checked(finish_on_matrix(costs, weights)).by_height()

    def _by_scans(self) -> Merges:
        plan, leaves = self._plan, Clusters.singletons(*self.source, self._weights)
        merges = self._remember("first merges", partial(self._merge_on_neighbours, leaves))
        clusters, by_floors, enough = leaves.after(merges), True, self._most_for_last_scan
        # After exact bounds stall, another scan would do no better. Equal weights give such bounds.
        stalled, exact = self._stalled(merges), np.ptp(self._weights) == 0
        while len(clusters) > enough and not (stalled and exact):
            name = f"merges of {len(clusters)} by {'floors' if by_floors else 'sums'}"
            made, exact = self._remember(name, partial(self._scan, clusters, by_floors))
            merges = merges.followed_by(made, clusters.nodes)
            clusters, stalled = leaves.after(merges), self._stalled(made)
            by_floors = not stalled
            enough = self._most_for_last_scan if stalled or exact else plan.most_after_floors
        return merges.followed_by(self._finish(clusters), clusters.nodes)

    @property
    def _most_for_last_scan(self) -> int:
        plan = self._plan
        return max(plan.most_in_matrix, plan.most_stored if self.source[0].costly else 0)

    def _finish(self, clusters: Clusters) -> Merges:
        plan, n_clusters = self._plan, len(clusters)
        if n_clusters > self._most_for_last_scan:
            n_rows = max(4, plan.most_in_matrix**2 // n_clusters)
            return finish_on_rows(clusters, n_rows, self._workers)
        workers = self._forecasting(self._work(n_clusters, exact=True), 0)
        if n_clusters <= plan.most_in_matrix:
            return finish_on_matrix(clusters.cost_matrix(workers), clusters.sizes)
        stored = clusters.as_stored_points(workers), np.arange(n_clusters), clusters.sizes
        return WardEngine(*stored, self._workers, plan=plan).ward()

    def _forecasting(self, work: float, n_left: float) -> Workers:
        """Begin a scan that should leave `n_left` clusters, each further scan halving them."""
        later = 0.0
        while n_left > self._most_for_last_scan:
            later, n_left = later + self._work(n_left, exact=False), n_left / 2
        self._forecast.begin(work, later + (self._work(n_left, exact=True) if n_left else 0))
        return replace(self._workers, forecast=self._forecast)

    def _work(self, n_clusters: float, *, exact: bool) -> float:
        return self.source[0].scan_work(n_clusters / len(self._rows), exact=exact)

    def _stalled(self, made: Merges) -> bool:
        return len(made.costs) <= self._plan.least_merged * made.n_leaves

    def _merge_on_neighbours(self, leaves: Clusters) -> Merges:
        """Between single rows, the cost rises with the dissimilarity and with either weight."""
        near, weights = _filled(self.neighbours), self._weights

        def costs(dissimilarities: np.ndarray, ones: Any, others: Any) -> np.ndarray:
            return cost_from_sum(ones * others * dissimilarities**2, ones, 0.0, others, 0.0)

        lists = near._replace(
            values=costs(near.values, weights[:, None], weights[near.partners]),
            limits=costs(near.limits, weights, weights.min()),
        )
        return merge_on_lists(leaves, _filled(lists), True, self._workers)

    def _scan(self, clusters: Clusters, by_floors: bool) -> tuple[Merges, bool]:
        """Merge what one scan proves, and say whether that scan was of exact costs."""
        # The lists may take the first scan's memory, but should stay a small part of a row.
        fewest, n_clusters = self._plan.n_partners, len(clusters)
        k = max(min(fewest * len(self._rows) // n_clusters, n_clusters // 64, 512), fewest)
        workers = self._forecasting(self._work(n_clusters, exact=not by_floors), n_clusters / 2)
        lists, exact = clusters.cheapest_partners(min(k, n_clusters - 1), by_floors, workers)
        return merge_on_lists(clusters, _filled(lists), exact, self._workers), exact


def _filled(lists: Shortlists) -> Shortlists:
    if lists.partners.max() == NO_PARTNER or not np.isfinite(lists.values).all():
        raise ValueError(_TOO_LARGE)
    return lists


def _checked(merges: Merges) -> Merges:
    if not np.isfinite(merges.costs).all():
        raise ValueError(_TOO_LARGE)
    return merges
