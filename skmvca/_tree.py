"""From users' rows to the leaves of a tree, and from a tree back to labels and SciPy's linkage."""

from typing import Any, NamedTuple

import numpy as np

from ._cache import stage_cache
from ._threads import Workers
from .metrics import Points
from .ward import Merges, WardEngine


class Leaves(NamedTuple):
    """The rows that a tree is built on, in canonical order, each with its duplicates' weight."""

    rows: np.ndarray
    weights: np.ndarray
    #: Each row's leaf, or -1 for one that takes no part and equals none that does.
    of_row: np.ndarray

    @classmethod
    def distinct(cls, points: Points, weights: np.ndarray | None = None) -> "Leaves":
        """Make one leaf of all equal rows. Without keys, rows stay apart and in their order."""
        weights = np.ones(len(points)) if weights is None else weights
        keys = points.sort_keys()
        if keys is None:
            keys = np.arange(len(points))
        # Equal rows are summed in order of weight, so that not even rounding follows row order.
        order = np.argsort(-weights, kind="stable")
        order = order[np.argsort(keys[order], kind="stable")]
        in_order = keys[order]
        first = np.concatenate([[True], in_order[1:] != in_order[:-1]])
        of_row = np.empty(len(points), np.int64)
        of_row[order] = np.cumsum(first) - 1
        totals = np.add.reduceat(weights[order], np.flatnonzero(first))
        return cls(order[first], totals, of_row).keeping(np.flatnonzero(totals))

    def keeping(self, leaves: np.ndarray) -> "Leaves":
        """Return only these leaves."""
        renumbered = np.full(len(self.rows) + 1, -1)
        renumbered[leaves] = np.arange(len(leaves))
        return Leaves(self.rows[leaves], self.weights[leaves], renumbered[self.of_row])

    def divided_by(self, kinds: np.ndarray) -> "Leaves":
        """Give the unweighted rows of a leaf one leaf for each of their `kinds`."""
        inside = np.flatnonzero(self.of_row >= 0)
        keys = self.of_row[inside] * (kinds.max() + 1) + kinds[inside]
        _, first, leaves = np.unique(keys, return_index=True, return_inverse=True)
        of_row = np.full(len(self.of_row), -1)
        of_row[inside] = leaves
        return Leaves(inside[first], np.bincount(leaves).astype(float), of_row)

    def engine(self, points: Points, workers: Workers, memory: Any) -> WardEngine:
        """Return an engine for these leaves that keeps its stages in `memory`."""
        remember = stage_cache(memory, lambda: (points.identity(), self.rows, self.weights))
        return WardEngine(points, self.rows, self.weights, workers, remember)


def count_distinct(merges: Merges) -> int:
    """Count the leaves that are not at dissimilarity zero from one another."""
    return 1 + int(np.count_nonzero(merges.costs))


def cut_leaves(
    merges: Merges, weights: np.ndarray, n_clusters: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return each leaf's cluster, numbered from the heaviest, and each cluster's spread."""
    if n_clusters > (n_distinct := count_distinct(merges)):
        raise ValueError(
            f"Cannot make n_clusters={n_clusters} clusters of only {n_distinct} distinct "
            f"{'row (1 sample)' if merges.n_leaves == 1 else 'rows'}."
        )
    labels, _, scatter = merges.until(n_clusters).partition()
    sizes = np.bincount(labels, weights)
    order = np.argsort(-sizes, kind="stable")
    return np.argsort(order)[labels], (scatter / sizes)[order]


def linkage_matrix(merges: Merges, leaves: Leaves) -> np.ndarray:
    """Return SciPy's Z over all rows, each of which has a leaf and joins it at height zero."""
    n_rows = len(leaves.of_row)
    others = np.flatnonzero(leaves.rows[leaves.of_row] != np.arange(n_rows))
    others = others[np.argsort(leaves.of_row[others], kind="stable")]
    nodes, pairs = leaves.rows.tolist(), []
    for row, leaf in zip(others.tolist(), leaves.of_row[others].tolist(), strict=True):
        pairs.append((nodes[leaf], row))
        nodes[leaf] = n_rows + len(pairs) - 1
    joined = Merges(n_rows, np.array(pairs, np.int64).reshape(-1, 2), np.zeros(len(pairs)))
    whole = joined.followed_by(merges, np.array(nodes))
    counts = whole.totals(np.ones(n_rows))
    return np.column_stack([np.sort(whole.children, axis=1), np.sqrt(whole.costs), counts])
