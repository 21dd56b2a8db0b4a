"""One data set, analysed once and then divided into parts as often as needed."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .._representation import Representation
from .._threads import Workers
from .._tree import Leaves, cut_leaves
from ..ward import Merges, WardEngine
from ._labels import Task
from ._nearness import Nearness, find_nearness
from ._quotas import Quotas, make_quotas, membership, reachable_targets
from ._search import Hierarchy, search, P
from ._units import join_leaves, nested_clusters


@dataclass(frozen=True)
class Division:
    """The part of each row, in each repeat, with what is needed to judge the result."""

    parts: list[np.ndarray]
    #: The rows' clusters, none of which any repeat divides.
    clusters: np.ndarray
    quotas: Quotas
    #: The share of rows known to have a near neighbour in another part, over all repeats.
    leak: float
    threshold: float


@dataclass
class Partitioner:
    """Rows with an equal label in any of `ties` stay together, as do the rows of a leaf."""

    data: Representation
    leaves: Leaves
    ties: list[np.ndarray]
    #: The number of Ward clusters that must stay whole, if any.
    n_clusters: int | None
    #: Whether the blocks are placed as they are, rather than grouped along the tree.
    fixed: bool
    threshold: float | None
    memory: Any
    workers: Workers

    @cached_property
    def _engine(self) -> WardEngine:
        return self.leaves.engine(self.data.points, self.workers, self.memory)

    @cached_property
    def _tree(self) -> Merges:
        return self._engine.ward()

    @cached_property
    def blocks(self) -> np.ndarray:
        """Each leaf's block: a set of leaves that nothing may divide."""
        of_row, ties = self.leaves.of_row, self.ties
        if self.n_clusters is not None:
            labels, _ = cut_leaves(self._tree, self.leaves.weights, self.n_clusters)
            ties = [*ties, labels[of_row]]
        elif not self.fixed and self.data.compounds is None:
            # Equal rows of a precomputed matrix show only as merges at height zero.
            ties = [*ties, self._tree.only(self._tree.costs == 0).partition().labels[of_row]]
        return join_leaves(of_row, ties)

    @cached_property
    def _nearness(self) -> Nearness:
        return find_nearness(self.data, self.leaves, self._engine, self.threshold, self.workers)

    def divide(
        self, targets: np.ndarray, tasks: list[Task], even_means: bool, seeds: np.ndarray
    ) -> Division:
        """Make parts of about `targets` rows, once for each seed."""
        of_row, weights = self.leaves.of_row, self.leaves.weights
        targets = reachable_targets(targets, np.bincount(self.blocks, weights))
        # A few fixed clusters should be dealt evenly, so they get no row to spare.
        quotas = make_quotas(len(of_row), targets, int(not self.fixed), tasks, even_means)
        levels = [self.blocks]
        if not self.fixed:
            most_rows = quotas.most_rows[: len(targets)].max()
            levels = nested_clusters(self._tree, weights, self.blocks, len(targets), most_rows)
        amounts = (membership(of_row, len(weights)).T @ quotas.amounts).tocsr()
        hierarchy = Hierarchy(levels, self._nearness.nets, amounts)
        placements = search(hierarchy, quotas, seeds, self.workers)
        leaks = [np.average(self._nearness.leaking(p), weights=weights) for p in placements]
        # Blocks leave their finest cluster only where a quota forced them to.
        pieces = np.column_stack([levels[max(len(levels) - 2, 0)], *placements])
        return Division(
            parts=[parts[of_row] for parts in placements],
            clusters=np.unique(pieces, axis=0, return_inverse=True)[1][of_row],
            quotas=quotas,
            leak=float(np.mean(leaks)),
            threshold=self._nearness.threshold,
        )
