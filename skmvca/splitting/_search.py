"""Place nested clusters in parts, from the coarsest clusters to the finest."""

from functools import partial
from itertools import pairwise

import numpy as np
from scipy import sparse

from .._threads import Workers
from ._annealing import Level, Placement, anneal
from ._nearness import Nets
from ._quotas import Quotas, membership

# Short descents end in different valleys, so several do better than one long one.
_N_DESCENTS, _N_DESCENTS_IF_LARGE, _MOST_LEAVES_IF_SMALL = 6, 2, 20_000
_WORK_PER_LEAF, _LEAST_WORK, _MOST_WORK, _MOST_WORK_PER_UNIT = 36_000, 1e7, 1e10, 40_000
# In leaked rows for each row of a mean unit: warm enough to move units, but not to forget the
# coarser level.
_TEMPERATURES = np.array([0.2, 0.03])


def search(
    levels: list[np.ndarray], nets: Nets, quotas: Quotas, seed: int, workers: Workers
) -> np.ndarray:
    """Return a part for each leaf.

    `levels` are ever finer partitions of the leaves into units. The last, unless it is the only
    one, is used just where the quotas cannot be met without it.
    """
    n_leaves = len(levels[0])
    n_descents = _N_DESCENTS if n_leaves <= _MOST_LEAVES_IF_SMALL else _N_DESCENTS_IF_LARGE
    rngs = [np.random.default_rng([seed, descent]) for descent in range(n_descents)]
    regular = levels[:-1] or levels
    work = np.clip(_WORK_PER_LEAF * n_leaves, _LEAST_WORK, _MOST_WORK) / n_descents / len(regular)
    descend = partial(_descend, regular, _prepare(regular, nets, quotas.amounts), quotas, work)
    best = min(workers.map(descend, rngs, "Placing clusters"), key=Placement.rank)
    if not best.meets_quotas() and len(levels) > 1:
        [last] = _prepare(levels[-1:], nets, quotas.amounts)
        rescue = partial(_refine, levels[-1], last, quotas, work, best)
        rescued = min(workers.map(rescue, rngs), key=Placement.rank)
        best = rescued if rescued.rank()[:2] < best.rank()[:2] else best
    return best.parts


def _prepare(levels: list[np.ndarray], nets: Nets, amounts: sparse.csr_array) -> list[Level]:
    prepared = []
    for finer, coarser in pairwise([np.arange(len(levels[0])), *levels[::-1]]):
        nets, amounts = _coarsen(nets, amounts, _by_unit(coarser, finer))
        prepared.append(Level.of(nets, amounts))
    return prepared[::-1]


def _by_unit(by_leaf: np.ndarray, units: np.ndarray) -> np.ndarray:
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


def _descend(
    levels: list[np.ndarray],
    prepared: list[Level],
    quotas: Quotas,
    work: float,
    rng: np.random.Generator,
) -> Placement:
    placement = None
    for units, level in zip(levels, prepared, strict=True):
        placement = _refine(units, level, quotas, work, placement, rng)
        if not any(placement.rank()):
            break
    assert placement is not None
    return placement


def _refine(
    units: np.ndarray,
    level: Level,
    quotas: Quotas,
    work: float,
    coarser: Placement | None,
    rng: np.random.Generator,
) -> Placement:
    """Improve on a placement of the leaves by moving `units`, or keep it."""
    sizes = level.amounts[level.amount_columns == 0]
    start = _deal(sizes, quotas, rng) if coarser is None else _by_unit(coarser.parts, units)
    work = min(work, _MOST_WORK_PER_UNIT * len(sizes))
    found = anneal(level, quotas, start, _TEMPERATURES * sizes.mean(), work, rng)
    return found._replace(parts=found.parts[units].astype(np.int64))


def _deal(sizes: np.ndarray, quotas: Quotas, rng: np.random.Generator) -> np.ndarray:
    """Give each unit, largest first, to the part with the most room."""
    room = quotas.targets.copy()
    parts, shuffled = np.empty(len(sizes), np.int64), rng.permutation(len(sizes))
    for unit in shuffled[np.argsort(-sizes[shuffled], kind="stable")]:
        parts[unit] = room.argmax()
        room[parts[unit]] -= sizes[unit]
    return parts
