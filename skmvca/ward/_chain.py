"""Finish a tree by the nearest-neighbour chain, on stored rows of costs.

With every row stored this is the textbook algorithm. With only some, it is the way out for data
on which scans prove few merges: masses of ties, or a few hubs that are everyone's neighbours. A
chain that reaches a cluster without a row waits, and once all wait, the wanted rows are computed
in one batch.
"""

from typing import NamedTuple

import numpy as np

from .._jit import helper, kernel
from .._threads import Workers
from ._clusters import Clusters
from ._formulas import cost_to_union
from ._merges import Merges

_CELLS_PER_CALL = 2**24
_MOST_FETCHED_MEMBERS = 512
# The row of a cluster with this many times the mean number of members is too dear to drop.
_LARGE = 4
_N_ALIVE, _DEPTH, _NEXT_START = range(3)


class _Chain(NamedTuple):
    """A union takes the lower of its parts' places, so `alive` stays in order of first leaves.

    Every link has a row, and `lowest` falls strictly along the chain.
    """

    rows: np.ndarray
    slots: np.ndarray  # each place's row, or -1
    holders: np.ndarray  # each row's place, or -1
    sizes: np.ndarray
    nodes: np.ndarray
    alive: np.ndarray
    links: np.ndarray
    nearest: np.ndarray  # of each place, or -1 where that is not known
    lowest: np.ndarray  # the cost to that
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
            links=np.zeros(n_places + 1, np.int64),
            nearest=np.full(n_places, -1),
            lowest=np.full(n_places, np.inf),
            children=np.empty((n_places - 1, 2), np.int64),
            costs=np.empty(n_places - 1),
            tally=np.array([n_places, 0, 0]),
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
    with workers.progress("Last merges", len(clusters) - 1) as advance:
        while (n_alive := chain.tally[_N_ALIVE]) > 1:
            if _advance(chain):
                _fetch(chain, clusters.after(chain.merges()), workers)
            advance(int(n_alive - chain.tally[_N_ALIVE]))
    return chain.merges()


def _fetch(chain: _Chain, clusters: Clusters, workers: Workers) -> None:
    """Store the rows that the cheapest waiting chains want, and those of clusters near them.

    The cheapest of all keeps its row and gets its wish, so a merge or a cheaper one must follow.
    """
    alive, lengths = chain.alive[: len(clusters)].astype(np.int64), clusters.groups.lengths()
    stored, share = chain.slots[alive] >= 0, len(chain.rows) // 4
    waiting = alive[stored & (chain.slots[chain.nearest[alive]] < 0)]
    waiting = waiting[np.argsort(chain.lowest[waiting], kind="stable")[:share]]
    order = np.arange(len(alive))
    if len(waiting):
        order = np.argsort(chain.rows[chain.slots[waiting[0]], alive], kind="stable")
        pairs = np.column_stack([waiting, chain.nearest[waiting]]).ravel()
        order = np.concatenate([np.searchsorted(alive, pairs), order])
        order = order[np.sort(np.unique(order, return_index=True)[1])]
    wanted = order[~stored[order]][:share]
    wanted = wanted[: 1 + np.searchsorted(np.cumsum(lengths[wanted[1:]]), _MOST_FETCHED_MEMBERS)]

    worth = np.empty(len(alive))
    worth[order] = np.arange(len(alive), 0, -1)
    largest = np.argsort(-np.where(stored, lengths, 0), kind="stable")[:share]
    worth[largest[lengths[largest] > _LARGE * lengths.mean()]] += len(alive)
    by_slot = np.where(chain.holders < 0, 0, worth[np.searchsorted(alive, chain.holders)])
    slots = np.argsort(by_slot, kind="stable")[: len(wanted)]
    evicted = chain.holders[slots]
    chain.slots[evicted[evicted >= 0]] = -1
    chain.holders[slots], chain.slots[alive[wanted]] = alive[wanted], slots
    chain.rows[np.ix_(slots, alive)] = clusters.cost_rows(wanted, workers)
    chain.tally[_NEXT_START] = 0


@helper
def _merge(chain: _Chain, kept: int, gone: int, cost: float) -> None:
    rows, slots, sizes, alive = chain.rows, chain.slots, chain.sizes, chain.alive
    kept_slot, gone_slot, a, b = slots[kept], slots[gone], sizes[kept], sizes[gone]
    merge, n_left = len(sizes) - chain.tally[_N_ALIVE], 0
    for position in range(chain.tally[_N_ALIVE]):
        other = alive[position]
        if other != gone:
            alive[n_left] = other
            n_left += 1
            to_a, to_b = rows[kept_slot, other], rows[gone_slot, other]
            rows[kept_slot, other] = cost_to_union(to_a, to_b, cost, a, b, sizes[other])
    slots[gone], chain.holders[gone_slot] = -1, -1
    for position in range(n_left):
        other = alive[position]
        if slots[other] >= 0:
            rows[slots[other], kept] = rows[kept_slot, other]
        if other == kept or chain.nearest[other] == kept or chain.nearest[other] == gone:
            chain.nearest[other] = -1
    chain.children[merge, 0], chain.children[merge, 1] = chain.nodes[kept], chain.nodes[gone]
    chain.costs[merge], chain.nodes[kept], sizes[kept] = cost, len(sizes) + merge, a + b
    chain.tally[_N_ALIVE], chain.tally[_NEXT_START] = n_left, 0


@kernel
def _advance(chain: _Chain) -> bool:
    """Merge for a short while, and say whether every chain now waits for a row."""
    rows, alive, links, tally = chain.rows, chain.alive, chain.links, chain.tally
    for _ in range(1 + _CELLS_PER_CALL // len(alive)):
        if tally[_N_ALIVE] == 1:
            break
        while not tally[_DEPTH]:
            if tally[_NEXT_START] == len(rows):
                return True
            links[0] = chain.holders[tally[_NEXT_START]]
            tally[_DEPTH] = links[0] >= 0
            tally[_NEXT_START] += 1
        depth = tally[_DEPTH]
        tip, previous = links[depth - 1], links[max(depth - 2, 0)]
        if chain.nearest[tip] < 0:
            slot = chain.slots[tip]
            rows[slot, tip] = lowest = np.inf
            nearest = np.int64(alive[0] if alive[0] != tip else alive[1])
            for position in range(tally[_N_ALIVE]):
                if rows[slot, alive[position]] < lowest:
                    nearest = np.int64(alive[position])
                    lowest = rows[slot, nearest]
            chain.nearest[tip], chain.lowest[tip] = nearest, lowest
        if depth > 1 and chain.lowest[tip] >= chain.lowest[previous]:
            _merge(chain, min(tip, previous), max(tip, previous), chain.lowest[previous])
            # Nearest neighbours are remembered, so a chain is cheap to walk again.
            links[0], tally[_DEPTH] = min(tip, previous), 1
        elif chain.slots[chain.nearest[tip]] < 0:
            tally[_DEPTH] = 0
        else:
            links[depth] = chain.nearest[tip]
            tally[_DEPTH] += 1
    return False
