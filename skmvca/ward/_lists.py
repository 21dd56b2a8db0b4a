"""Make every merge that one scan's lists of partners can prove."""

import numpy as np

from .._shortlists import Shortlists
from .._threads import Workers, slices
from ..metrics import Groups, paired_sums, starts_of
from . import _list_kernels as kernels
from ._clusters import Clusters
from ._formulas import cost_from_sum
from ._merges import Merges

# Room for the lists of merged clusters, as a multiple of the scan's entries.
_POOL_GROWTH = 3
_CLUSTERS_PER_CALL = 20_000
_REQUESTS_PER_CLUSTER = 3
# A round that moves fewer than one cluster in this many is not worth its pass over the rest.
_LEAST_PROGRESS = 1000


def merge_on_lists(clusters: Clusters, lists: Shortlists, exact: bool, workers: Workers) -> Merges:
    """Merge until the lists prove no more, or until proving costs more than a new scan would.

    Every partner that a cluster does not list costs at least `lists.limits`.
    """
    n_leaves = len(clusters)
    forest = _plant(clusters, lists, exact)
    nodes, tally = forest.nodes, forest.tally[0]
    pair_budget = len(clusters.groups.members) ** 2 // 8 + 1000 * n_leaves
    active = np.arange(n_leaves)
    while pair_budget > 0:
        n_before = int(tally["n_nodes"])
        for batch in slices(len(active), _CLUSTERS_PER_CALL):
            kernels.merge_certain(forest, active[batch])
        active = np.concatenate([active, np.arange(n_before, tally["n_nodes"])])
        active = active[(forest.parents[active] < 0) & (nodes["status"][active] != kernels.STUCK)]
        progress = tally["n_nodes"] - n_before
        for batch in slices(len(active), _CLUSTERS_PER_CALL):
            n_requests, n_pairs = _make_exact(forest, clusters, active[batch], workers)
            progress += n_requests
            pair_budget -= n_pairs
        if progress * _LEAST_PROGRESS < len(active) or not progress:
            break
    made = nodes[n_leaves : tally["n_nodes"]]
    children = np.column_stack([made["left"], made["right"]]).astype(np.int64)
    return Merges(n_leaves, children, made["cost"].copy())


def _plant(clusters: Clusters, lists: Shortlists, exact: bool) -> kernels.Forest:
    n_leaves, k = lists.values.shape
    n_nodes, n_entries = 2 * n_leaves, n_leaves * k
    nodes = np.zeros(n_nodes, kernels.NODE)
    leaves = nodes[:n_leaves]
    leaves["size"], leaves["spread"] = clusters.sizes, clusters.spreads
    leaves["bound"], leaves["start"], leaves["length"] = lists.limits, np.arange(n_leaves) * k, k
    leaves["first_leaf"] = leaves["last_leaf"] = np.arange(n_leaves)
    leaves["n_leaves"] = 1
    pool = _POOL_GROWTH * n_entries
    partners, costs, flags = np.empty(pool, np.int32), np.empty(pool), np.empty(pool, bool)
    partners[:n_entries], costs[:n_entries] = lists.partners.ravel(), lists.values.ravel()
    flags[:n_entries] = exact
    return kernels.Forest(
        nodes=nodes,
        parents=np.full(n_nodes, -1, np.int32),
        partners=partners,
        costs=costs,
        exact=flags,
        marks=np.zeros(n_nodes, kernels.MARK),
        ancestors=np.empty(n_nodes, np.int32),
        tally=np.array([(n_leaves, n_entries, 0)], kernels.TALLY),
        least_size=float(clusters.sizes.min()),
    )


def _make_exact(
    forest: kernels.Forest, clusters: Clusters, waiting: np.ndarray, workers: Workers
) -> tuple[int, int]:
    """Compute the costs that `waiting` clusters need; return their number, and that of pairs."""
    requests = np.empty((len(waiting) * _REQUESTS_PER_CLUSTER, 2), np.int64)
    n_requests = kernels.request_exact(forest, waiting, _REQUESTS_PER_CLUSTER, requests)
    if not n_requests:
        return 0, 0
    askers, entries = requests[:n_requests].T.copy()
    partners = forest.partners[entries].astype(np.int64)
    left, right = _members(forest, clusters, askers), _members(forest, clusters, partners)
    sums = paired_sums(clusters.points, left, right, workers)
    sizes, spreads = forest.nodes["size"], forest.nodes["spread"]
    forest.costs[entries] = cost_from_sum(
        sums, sizes[askers], spreads[askers], sizes[partners], spreads[partners]
    )
    return n_requests, int((left.lengths() * right.lengths()).sum())


def _members(forest: kernels.Forest, clusters: Clusters, nodes: np.ndarray) -> Groups:
    starts = starts_of(forest.nodes["n_leaves"][nodes])
    leaves = np.empty(starts[-1], np.int64)
    kernels.list_leaves(forest.nodes, nodes, leaves)
    by_leaf = clusters.groups.take(leaves)
    return by_leaf._replace(starts=by_leaf.starts[starts])
