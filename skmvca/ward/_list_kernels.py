"""Merge reciprocal nearest neighbours, knowing only a short list of partners for each cluster.

The invariant: an entry's cost is exact or a lower bound, and a cluster's cost to any node that
shares no member with its entries is at least its `bound`. Ward is reducible (a union is never
nearer than the nearer of its parts), so later merges keep both true.
"""

from typing import Any, NamedTuple

import numpy as np

from .._jit import helper, kernel
from ._formulas import cost_to_union, spread_of_union

# What is known of a cluster's nearest partner. STUCK ones wait for the next scan.
UNKNOWN, CERTAIN, NEEDS_EXACT, STUCK = range(4)

NODE = np.dtype(
    [
        ("size", "f8"),
        ("spread", "f8"),
        ("cost", "f8"),  # of the merge that made it
        ("bound", "f8"),
        ("floor", "f8"),  # no partner costs less
        ("start", "i8"),  # of its entries
        ("length", "i4"),
        ("left", "i4"),
        ("right", "i4"),
        ("nearest", "i4"),
        ("first_leaf", "i4"),
        ("last_leaf", "i4"),
        ("next_leaf", "i4"),
        ("n_leaves", "i4"),
        ("status", "i8"),
    ]
)
# Scratch for one pass over a list: what it says of each node.
MARK = np.dtype([("cost", "f8"), ("stamp", "i4"), ("exact", "?")], align=True)
TALLY = np.dtype([("n_nodes", "i8"), ("n_entries", "i8"), ("stamp", "i8")])


class Forest(NamedTuple):
    """All nodes so far, with the entries of their lists in one pool."""

    nodes: np.ndarray
    parents: np.ndarray
    partners: np.ndarray
    costs: np.ndarray
    exact: np.ndarray
    marks: np.ndarray
    ancestors: np.ndarray
    tally: np.ndarray
    least_size: float


@helper
def _mark_entries(forest: Forest, cluster: int) -> int:
    """Copy a list into `marks` under a new stamp, and return the stamp."""
    node = forest.nodes[cluster]
    forest.tally[0].stamp += 1
    stamp = forest.tally[0].stamp
    for entry in range(node.start, node.start + node.length):
        mark = forest.marks[forest.partners[entry]]
        mark.cost, mark.exact, mark.stamp = forest.costs[entry], forest.exact[entry], stamp
    return stamp


@helper
def _refresh(forest: Forest, cluster: int) -> None:
    """Replace the partners that have since merged by the clusters that now hold them."""
    node, marks, ancestors = forest.nodes[cluster], forest.marks, forest.ancestors
    stale = False
    for entry in range(node.start, node.start + node.length):
        stale |= forest.parents[forest.partners[entry]] >= 0
    if not stale:
        return
    stamp = _mark_entries(forest, cluster)
    end, n_ancestors = node.start, 0
    for entry in range(node.start, node.start + node.length):
        above = forest.parents[forest.partners[entry]]
        if above < 0:
            forest.partners[end], forest.costs[end] = forest.partners[entry], forest.costs[entry]
            forest.exact[end] = forest.exact[entry]
            end += 1
        while above >= 0 and marks[above].stamp != stamp:
            marks[above].stamp = stamp
            ancestors[n_ancestors] = above
            n_ancestors += 1
            above = forest.parents[above]
    # Each path was listed upwards and ends below an earlier one, so the paths are taken last to
    # first, each from its foot: children then come before their parents.
    while n_ancestors:
        foot = n_ancestors - 1
        while foot and forest.parents[ancestors[foot - 1]] == ancestors[foot]:
            foot -= 1
        for step in range(foot, n_ancestors):
            union, mark = forest.nodes[ancestors[step]], marks[ancestors[step]]
            left, right = marks[union.left], marks[union.right]
            has_left, has_right = left.stamp == stamp, right.stamp == stamp
            mark.exact = has_left and has_right and left.exact and right.exact
            mark.cost = cost_to_union(
                max(left.cost if has_left else node.bound, union.cost),
                max(right.cost if has_right else node.bound, union.cost),
                union.cost,
                forest.nodes[union.left].size,
                forest.nodes[union.right].size,
                node.size,
            )
            if forest.parents[ancestors[step]] < 0 and mark.cost <= node.bound:
                forest.partners[end], forest.costs[end] = ancestors[step], mark.cost
                forest.exact[end] = mark.exact
                end += 1
        n_ancestors = foot
    node.length = end - node.start


@helper
def settle(forest: Forest, cluster: int) -> None:
    """Bring a cluster's `status`, `nearest` and `floor` up to date."""
    node = forest.nodes[cluster]
    if node.status == STUCK or (node.status != UNKNOWN and forest.parents[node.nearest] < 0):
        return
    _refresh(forest, cluster)
    node.floor, node.status = node.bound, STUCK
    for entry in range(node.start, node.start + node.length):
        cost, partner = forest.costs[entry], forest.partners[entry]
        status = CERTAIN if forest.exact[entry] else NEEDS_EXACT
        if cost < node.floor or (
            cost == node.floor and (status, partner) < (node.status, node.nearest)
        ):
            node.floor, node.status, node.nearest = cost, status, partner


@helper
def _merge(forest: Forest, left: int, right: int) -> None:
    """Join two clusters whose lists are fresh."""
    tally, a, b = forest.tally[0], forest.nodes[left], forest.nodes[right]
    union, cost = forest.nodes[tally.n_nodes], a.floor
    forest.parents[left] = forest.parents[right] = tally.n_nodes
    tally.n_nodes += 1
    union.left, union.right, union.cost, union.size = left, right, cost, a.size + b.size
    union.spread = spread_of_union(cost, a.size, a.spread, b.size, b.spread)
    # This rises with the third cluster's size, so the smallest size gives a bound for all.
    union.bound = cost_to_union(a.bound, b.bound, cost, a.size, b.size, forest.least_size)
    forest.nodes[a.last_leaf].next_leaf = b.first_leaf
    union.first_leaf, union.last_leaf = a.first_leaf, b.last_leaf
    union.n_leaves = a.n_leaves + b.n_leaves
    union.start = tally.n_entries
    stamp = _mark_entries(forest, right)
    # First the left list, which claims the partners that both have; then the rest of the right.
    for step in range(a.length + b.length):
        from_left = step < a.length
        entry = a.start + step if from_left else b.start + step - a.length
        partner = forest.partners[entry]
        mark = forest.marks[partner]
        in_right = mark.stamp == stamp
        if forest.parents[partner] >= 0 or not (from_left or in_right):
            continue
        mark.stamp = 0
        to_left = max(forest.costs[entry] if from_left else a.bound, cost)
        to_right = max(mark.cost if in_right else b.bound, cost)
        size = forest.nodes[partner].size
        end = tally.n_entries
        forest.partners[end] = partner
        forest.costs[end] = cost_to_union(to_left, to_right, cost, a.size, b.size, size)
        forest.exact[end] = from_left and in_right and forest.exact[entry] and mark.exact
        tally.n_entries += forest.costs[end] <= union.bound
    union.length = tally.n_entries - union.start


@kernel
def merge_certain(forest: Forest, clusters: np.ndarray) -> None:
    """Merge each of `clusters` with its nearest partner, if that has none cheaper."""
    for cluster in clusters:
        if forest.parents[cluster] >= 0:
            continue
        node = forest.nodes[cluster]
        settle(forest, cluster)
        if node.status != CERTAIN:
            continue
        partner: Any = np.int64(node.nearest)
        other = forest.nodes[partner]
        settle(forest, partner)
        room = len(forest.partners) - forest.tally[0].n_entries
        if other.floor >= node.floor and node.length + other.length <= room:
            for side in (cluster, partner):
                _refresh(forest, side)
            _merge(forest, cluster, partner)


@kernel
def request_exact(forest: Forest, clusters: np.ndarray, most: int, requests: np.ndarray) -> int:
    """List as (cluster, entry) up to `most` of the lowest bounds that hide each nearest partner."""
    n_requests = 0
    for cluster in clusters:
        if forest.parents[cluster] >= 0:
            continue
        node = forest.nodes[cluster]
        settle(forest, cluster)
        if node.status != NEEDS_EXACT:
            continue
        node.status = UNKNOWN
        known = node.bound
        for entry in range(node.start, node.start + node.length):
            if forest.exact[entry]:
                known = min(known, forest.costs[entry])
        for _ in range(most):
            lowest, lowest_cost = -1, known
            for entry in range(node.start, node.start + node.length):
                cost = forest.costs[entry]
                if not forest.exact[entry] and (
                    cost < lowest_cost or (lowest < 0 and cost == known)
                ):
                    lowest, lowest_cost = entry, cost
            if lowest < 0:
                break
            forest.exact[lowest] = True
            requests[n_requests, 0], requests[n_requests, 1] = cluster, lowest
            n_requests += 1
    return n_requests


@kernel
def list_leaves(nodes: np.ndarray, clusters: np.ndarray, leaves: np.ndarray) -> None:
    """Fill `leaves` with those of each cluster in turn."""
    filled = 0
    for cluster in clusters:
        leaf = nodes[cluster].first_leaf
        for _ in range(nodes[cluster].n_leaves):
            leaves[filled] = leaf
            leaf = nodes[leaf].next_leaf
            filled += 1
