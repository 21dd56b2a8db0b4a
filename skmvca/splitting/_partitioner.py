"""One data set, analysed once and then divided into parts as often as needed."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np

from .._representation import Representation
from .._threads import Workers
from .._tree import Leaves, cut_leaves
from ..ward import Merges, WardEngine
from ._labels import Task
from ._nearness import find_nearness
from ._quotas import make_quotas, reachable_targets, size_limits
from ._search import search
from ._units import first_leaves, join_leaves, nested_clusters


@dataclass(frozen=True)
class Division:
    """The part of each row, in each repeat, with what is needed to judge the result."""

    parts: list[np.ndarray]
    #: The rows' clusters, none of which any repeat divides.
    clusters: np.ndarray
    targets: np.ndarray
    #: The label quotas that some part misses.
    unmet: list[str]
    #: The share of rows known to have a near neighbour in another part, over all repeats.
    leak: float
    threshold: float

    def largest_overlap(self) -> float:
        """Return the largest Jaccard index of two parts of different repeats."""
        largest, n_parts = 0.0, len(self.targets) + 1
        for one, other in combinations(self.parts, 2):
            shared = np.bincount(one * n_parts + other, minlength=n_parts**2).reshape(n_parts, -1)
            unions = np.maximum(np.add.outer(shared.sum(axis=1), shared.sum(axis=0)) - shared, 1)
            small = np.flatnonzero(2 * self.targets <= len(one))
            largest = max(largest, (shared / unions)[np.ix_(small, small)].max(initial=0))
        return largest

    def lopsided_sizes(self) -> np.ndarray | None:
        """Return the sizes of the first repeat that breaks the size limit, if any does."""
        fewest, most = size_limits(self.targets, 1)
        for parts in self.parts:
            sizes = np.bincount(parts, minlength=len(fewest))[: len(fewest)]
            if ((sizes < fewest) | (sizes > most)).any():
                return sizes
        return None


@dataclass
class Partitioner:
    """The rows of a leaf stay together, and so do rows with an equal label in any of `ties`."""

    data: Representation
    leaves: Leaves
    #: Labels by what they stand for: "compound", "group" or "cluster".
    ties: dict[str, np.ndarray]
    #: The number of Ward clusters that must stay whole, if any.
    n_clusters: int | None
    threshold: float | None
    memory: Any
    workers: Workers

    @property
    def fixed(self) -> bool:
        """Whether given clusters are placed as they are, rather than found along the tree."""
        return self.n_clusters is not None or "cluster" in self.ties

    @property
    def inseparable(self) -> str:
        """Say which rows stay together."""
        kinds = dict.fromkeys([*self.ties, *["cluster"] * self.fixed])
        return "equal rows" + (f" and those of one {' or '.join(kinds)}" if kinds else "")

    @cached_property
    def _engine(self) -> WardEngine:
        return self.leaves.engine(self.data.points, self.workers, self.memory)

    @cached_property
    def _tree(self) -> Merges:
        return self._engine.ward()

    @cached_property
    def blocks(self) -> np.ndarray:
        """Each leaf's block: a set of leaves that nothing may divide."""
        of_row, ties = self.leaves.of_row, dict(self.ties)
        if self.n_clusters is not None:
            labels, _ = cut_leaves(self._tree, self.leaves.weights, self.n_clusters)
            ties["cluster"] = labels[of_row]
        if "compound" in ties and "cluster" in ties:
            # Otherwise one salt whose free base fell in another cluster would fuse the two.
            firsts = first_leaves(join_leaves(of_row, [ties["compound"]]))
            ties["cluster"] = ties["cluster"][self.leaves.rows[firsts[of_row]]]
        if "compound" not in ties and "cluster" not in ties:
            # Equal rows of a precomputed matrix show only as merges at height zero.
            ties["equal"] = self._tree.only(self._tree.costs == 0).partition().labels[of_row]
        return join_leaves(of_row, ties.values())

    def divide(
        self, targets: np.ndarray, tasks: list[Task], even_means: bool, seeds: np.ndarray
    ) -> Division:
        """Make parts of about `targets` rows, once for each seed."""
        division = None
        for candidate in self._candidates():
            if (n_blocks := candidate.blocks.max() + 1) >= len(targets):
                division = candidate._divide(targets, tasks, even_means, seeds)
                if division.lopsided_sizes() is None:
                    break
        if division is None:
            raise ValueError(
                f"Cannot make {len(targets)} folds of only {n_blocks} distinct sets of rows: "
                f"{self.inseparable} stay together (n_samples={len(self.data.points)})."
            )
        return division

    def _candidates(self) -> Iterator["Partitioner"]:
        yield self
        # Different compounds with one fingerprint, such as long homologues, part only if they must.
        if "compound" in self.ties and not self.fixed:
            finer = self.leaves.divided_by(self.ties["compound"])
            if len(finer.rows) > len(self.leaves.rows):
                yield replace(self, leaves=finer)

    def _divide(
        self, targets: np.ndarray, tasks: list[Task], even_means: bool, seeds: np.ndarray
    ) -> Division:
        of_row, weights = self.leaves.of_row, self.leaves.weights
        reachable = reachable_targets(targets, np.bincount(self.blocks, weights))
        # A few fixed clusters should be dealt evenly, so they get no row to spare.
        quotas = make_quotas(of_row, reachable, int(not self.fixed), tasks, even_means)
        levels = [self.blocks]
        if not self.fixed:
            most_rows = quotas.most_rows[: len(targets)].max()
            levels = nested_clusters(self._tree, weights, self.blocks, len(targets), most_rows)
        nearness = find_nearness(self.data, self.leaves, self._engine, self.threshold, self.workers)
        repeats = []
        for seed in seeds:
            repeats.append(search(levels, nearness.nets, quotas, seed, self.workers))
            quotas = quotas.unlike(repeats[-1])
        # Blocks leave their finest cluster only where a quota forced them to.
        clusters = levels[max(len(levels) - 2, 0)]
        for parts in repeats:
            clusters = np.unique(clusters * len(quotas.targets) + parts, return_inverse=True)[1]
        return Division(
            parts=[parts[of_row] for parts in repeats],
            clusters=clusters[of_row],
            targets=targets,
            unmet=list(dict.fromkeys(name for parts in repeats for name in quotas.unmet(parts))),
            leak=float(np.mean([nearness.leaking(parts)[of_row] for parts in repeats])),
            threshold=nearness.threshold,
        )
