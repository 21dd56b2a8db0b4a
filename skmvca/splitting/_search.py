"""Place nested clusters in parts, from the coarsest clusters to the finest."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy import sparse

from .._threads import Workers, slices
from ._annealing import WEIGHT_UNIT, Level, Placement, anneal
from ._nearness import Nets
from ._quotas import Quotas, membership
import os, json

P = dict(work=25000, hot=0.6, cold=0.15, runs=2, exp=1.0, cap=400, finest=3, ratio=2.5, wexp=0.0)
P.update(json.loads(os.environ.get("P", "{}")))

_LEAST_WORK, _MOST_WORK = 2e6, 4e9


@dataclass
class Hierarchy:
    """Ever finer partitions of the leaves into units. The last is used only to meet quotas."""

    labels: list[np.ndarray]
    nets: Nets
    amounts: sparse.csr_array

    def level(self, depth: int) -> Level:
        return self._last if depth == len(self.labels) - 1 else self._others[depth]

    @cached_property
    def _last(self) -> Level:
        return Level.of(*_coarsen(self.nets, self.amounts, self.labels[-1]))

    @cached_property
    def _others(self) -> list[Level]:
        nets, amounts, levels = self.nets, self.amounts, []
        for finer, coarser in pairwise([np.arange(amounts.shape[0]), *self.labels[-2::-1]]):
            nets, amounts = _coarsen(nets, amounts, by_unit(coarser, finer))
            levels.append(Level.of(nets, amounts))
        return levels[::-1]


def by_unit(by_leaf: np.ndarray, units: np.ndarray) -> np.ndarray:
    """Return the value that the leaves of each unit have in common."""
    values = np.empty(units.max() + 1, by_leaf.dtype)
    values[units] = by_leaf
    return values


def _coarsen(
    nets: Nets, amounts: sparse.csr_array, units: np.ndarray
) -> tuple[Nets, sparse.csr_array]:
    """Put units in place of items. Nets within one unit go, and equal nets become one."""
    grouping = membership(units, units.max() + 1)
    members = nets.members @ grouping
    divisible = np.flatnonzero(np.diff(members.indptr) > 1)
    hashes = members @ np.random.default_rng(0).integers(2**63, size=members.shape[1])
    _, first, copies = np.unique(hashes[divisible], return_index=True, return_inverse=True)
    order = np.argsort(first)
    weights = np.bincount(copies, nets.weights[divisible], len(first))[order]
    return Nets(members[divisible[first[order]]], weights), (grouping.T @ amounts).tocsr()


def _deal(level: Level, quotas: Quotas, rng: np.random.Generator) -> np.ndarray:
    """Give each unit, largest first, to the part with the most room."""
    sizes = level.amounts[level.amount_columns == 0]
    room = (quotas.least[:, 0].clip(0) + quotas.most_rows) / 2
    room[-1] = sizes.sum() - room[:-1].sum()
    parts, shuffled = np.empty(len(sizes), np.int64), rng.permutation(len(sizes))
    for unit in shuffled[np.argsort(-sizes[shuffled], kind="stable")]:
        parts[unit] = room.argmax()
        room[parts[unit]] -= sizes[unit]
    return parts


def _descend(hierarchy: Hierarchy, quotas: Quotas, rng: np.random.Generator) -> Placement:
    """Return a part for each leaf. Finer clusters are divided only where that does better."""
    n_leaves, n_levels = len(hierarchy.labels[0]), len(hierarchy.labels)
    rows_per_leaf = quotas.amounts.shape[0] / n_leaves
    work = int(np.clip(P["work"] * n_leaves, _LEAST_WORK, _MOST_WORK))
    counts = np.array([labels.max() + 1 for labels in hierarchy.labels])
    shares = counts ** P["wexp"]
    shares = shares / max(shares[:-1].sum(), shares[-1])
    best = None
    for depth, labels in enumerate(hierarchy.labels):
        if best is not None and best.meets_quotas():
            if depth == n_levels - 1 or best.score[-1] == 0:
                break
        level = hierarchy.level(depth)
        start = _deal(level, quotas, rng) if best is None else by_unit(best.parts, labels)
        hot = P["hot"] * rows_per_leaf * (n_leaves / level.n_units) ** P["exp"]
        level_work = min(int(work * shares[depth]), P["cap"] * 100 * level.n_units)
        found = anneal(level, quotas, start, (hot, hot * P["cold"]), level_work, rng)
        if best is None or depth < n_levels - 1 or found.score[:2] < best.score[:2]:
            best = found._replace(parts=found.parts[labels].astype(np.int64))
        if os.environ.get("V"):
            print(level.n_units, len(level.net_units), found.score)
    assert best is not None
    return best


def search(
    hierarchy: Hierarchy, quotas: Quotas, seeds: np.ndarray, workers: Workers
) -> list[np.ndarray]:
    """Return a part for each leaf, for each seed: the best of a few independent descents."""
    hierarchy.level(0)
    runs = [np.random.default_rng([seed, run]) for seed in seeds for run in range(P["runs"])]
    found = workers.map(lambda rng: _descend(hierarchy, quotas, rng), runs, "Placing clusters")
    by_seed = (found[batch] for batch in slices(len(found), P["runs"]))
    return [min(placements, key=lambda placement: placement.score).parts for placements in by_seed]
