"""Finish a tree by the nearest-neighbour chain, on stored rows of costs.

With every row stored this is the textbook algorithm. With only some, it is the way out for data
on which scans prove few merges: rows are computed as the chain reaches them, and those of large
clusters, which are dear, are kept and updated.
"""

from typing import NamedTuple

import numpy as np

from .._jit import kernel
from .._threads import Workers
from ._clusters import Clusters
from ._formulas import cost_to_union
from ._merges import Merges

_CELLS_PER_CALL = 2**24
_MOST_PREFETCHED_MEMBERS = 256
_N_ALIVE, _DEPTH = range(2)


class _Chain(NamedTuple):
    """A union takes the lower of its parts' places, so `alive` stays in order of first leaves.

    `reach[i]` is the cost from `links[i - 1]` to `links[i]`, and falls strictly along the chain.
    """

    rows: np.ndarray
    slots: np.ndarray  # each place's row, or -1
    holders: np.ndarray  # each row's place, or -1
    sizes: np.ndarray
    nodes: np.ndarray
    alive: np.ndarray
    links: np.ndarray
    linked: np.ndarray
    reach: np.ndarray
    children: np.ndarray
    costs: np.ndarray
    tally: np.ndarray

    @classmethod
    def start(cls, rows: np.ndarray, sizes: np.ndarray) -> "_Chain":
        n_places = len(sizes)
        return cls(
            rows=rows,
            slots=np.full(n_places, -1),
            holders=np.full(len(rows), -1),
            sizes=sizes.copy(),
            nodes=np.arange(n_places),
            alive=np.arange(n_places, dtype=np.uint32),
            links=np.zeros(n_places, np.int64),
            linked=np.zeros(n_places, bool),
            reach=np.full(n_places, np.inf),
            children=np.empty((n_places - 1, 2), np.int64),
            costs=np.empty(n_places - 1),
            tally=np.array([n_places, 1]),
        )

    def merges(self) -> Merges:
        return Merges(len(self.sizes), self.children, self.costs).until(int(self.tally[_N_ALIVE]))


def finish_on_matrix(costs: np.ndarray, sizes: np.ndarray) -> Merges:
    """Merge all clusters, using up their matrix of costs."""
    chain = _Chain.start(costs, sizes)
    chain.slots[:] = chain.holders[:] = np.arange(len(sizes))
    while chain.tally[_N_ALIVE] > 1:
        _advance(chain)
    return chain.merges()


def finish_on_rows(clusters: Clusters, n_rows: int, workers: Workers) -> Merges:
    """Merge all clusters, storing at most `n_rows` rows of costs; it takes at least four."""
    chain = _Chain.start(np.empty((n_rows, len(clusters))), clusters.sizes)
    while chain.tally[_N_ALIVE] > 1:
        if (missing := _advance(chain)) >= 0:
            _fetch(chain, missing, clusters.after(chain.merges()), workers)
    return chain.merges()


def _fetch(chain: _Chain, missing: int, clusters: Clusters, workers: Workers) -> None:
    """Store the row of `missing`, and those of small clusters that the chain may reach next."""
    alive = chain.alive[: len(clusters)].astype(np.int64)
    lengths = clusters.groups.lengths()
    tip = chain.links[: chain.tally[_DEPTH]][-2:]
    nearness = np.arange(len(alive), dtype=float)
    for place in tip[chain.slots[tip] >= 0]:
        nearness = chain.rows[chain.slots[place], alive]
    wanted = np.flatnonzero((chain.slots[alive] < 0) & (alive != missing))
    wanted = wanted[np.argsort(nearness[wanted], kind="stable")[: len(chain.rows) // 4]]
    wanted = wanted[np.cumsum(lengths[wanted]) < _MOST_PREFETCHED_MEMBERS]
    wanted = np.append(wanted, np.searchsorted(alive, missing))

    worth = np.where(chain.holders < 0, 0, lengths[np.searchsorted(alive, chain.holders)])
    worth[np.isin(chain.holders, tip)] = np.iinfo(worth.dtype).max
    slots = np.argsort(worth, kind="stable")[: len(wanted)]
    evicted = chain.holders[slots]
    chain.slots[evicted[evicted >= 0]] = -1
    chain.holders[slots], chain.slots[alive[wanted]] = alive[wanted], slots
    for slot, row in zip(slots, clusters.cost_rows(wanted, workers), strict=True):
        chain.rows[slot, alive] = row


@kernel
def _advance(chain: _Chain) -> int:
    """Merge for a short while. Return a place whose row is needed to go on, or -1."""
    rows, slots, sizes, alive = chain.rows, chain.slots, chain.sizes, chain.alive
    links, tally = chain.links, chain.tally
    for _ in range(1 + _CELLS_PER_CALL // len(sizes)):
        n_alive, depth = tally[_N_ALIVE], tally[_DEPTH]
        if n_alive == 1:
            break
        tip = links[depth - 1]
        slot = slots[tip]
        if slot < 0:
            return tip
        chain.linked[tip] = True
        rows[slot, tip] = np.inf
        nearest = np.int64(alive[0] if alive[0] != tip else alive[1])
        lowest = np.inf
        for position in range(n_alive):
            if rows[slot, alive[position]] < lowest:
                nearest = np.int64(alive[position])
                lowest = rows[slot, nearest]
        # A nearest neighbour further down the chain can only be a tie that rounding has broken.
        if depth == 1 or (lowest < chain.reach[depth - 1] and not chain.linked[nearest]):
            links[depth], chain.reach[depth] = nearest, lowest
            tally[_DEPTH] += 1
            continue
        previous = links[depth - 2]
        if slots[previous] < 0:
            return previous
        kept, gone = min(tip, previous), max(tip, previous)
        kept_slot, gone_slot = slots[kept], slots[gone]
        cost, a, b = chain.reach[depth - 1], sizes[kept], sizes[gone]
        filled = 0
        for position in range(n_alive):
            other = alive[position]
            if other != gone:
                alive[filled] = other
                filled += 1
                to_a, to_b = rows[kept_slot, other], rows[gone_slot, other]
                rows[kept_slot, other] = cost_to_union(to_a, to_b, cost, a, b, sizes[other])
        slots[gone], chain.holders[gone_slot] = -1, -1
        for position in range(filled):
            other = alive[position]
            if slots[other] >= 0:
                rows[slots[other], kept] = rows[kept_slot, other]
        merge = len(sizes) - n_alive
        chain.children[merge, 0], chain.children[merge, 1] = chain.nodes[kept], chain.nodes[gone]
        chain.costs[merge], chain.nodes[kept], sizes[kept] = cost, len(sizes) + merge, a + b
        chain.linked[kept] = False
        if depth == 2:
            links[0] = kept
        tally[_N_ALIVE], tally[_DEPTH] = filled, max(depth - 2, 1)
    return -1
