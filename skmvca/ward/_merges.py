"""A list of merges, and the partition that it leaves."""

from typing import NamedTuple

import numpy as np


class Merges(NamedTuple):
    """Merge t joins `children[t]` into node `n_leaves + t`; `costs[t]` is its squared height."""

    n_leaves: int
    children: np.ndarray
    costs: np.ndarray

    @classmethod
    def none(cls, n_leaves: int) -> "Merges":
        return cls(n_leaves, np.empty((0, 2), np.int64), np.empty(0))

    def until(self, n_clusters: int) -> "Merges":
        """Return the first merges, which leave `n_clusters` clusters."""
        count = self.n_leaves - n_clusters
        return Merges(self.n_leaves, self.children[:count], self.costs[:count])

    def only(self, kept: np.ndarray) -> "Merges":
        """Return the merges in the mask `kept`, which must include all those below them."""
        renumbered = np.cumsum(np.concatenate([np.ones(self.n_leaves, bool), kept])) - 1
        return Merges(self.n_leaves, renumbered[self.children[kept]], self.costs[kept])

    def totals(self, by_leaf: np.ndarray) -> np.ndarray:
        """Return, for each merge, the sum of `by_leaf` over the leaves below it."""
        totals = by_leaf.tolist()
        for left, right in zip(*self.children.T.tolist(), strict=True):
            totals.append(totals[left] + totals[right])
        return np.array(totals[self.n_leaves :])

    def followed_by(self, later: "Merges", nodes: np.ndarray) -> "Merges":
        """Append merges whose leaves are these `nodes`."""
        first_new = self.n_leaves + len(self.costs)
        renumbered = np.concatenate([nodes, first_new + np.arange(len(later.costs))])
        children = np.vstack([self.children, renumbered[later.children]])
        return Merges(self.n_leaves, children, np.concatenate([self.costs, later.costs]))

    def partition(self) -> "Partition":
        """Return the clusters that these merges leave, numbered by their first leaves."""
        n_nodes = self.n_leaves + len(self.costs)
        roots = np.arange(n_nodes)
        roots[self.children] = np.arange(self.n_leaves, n_nodes)[:, None]
        while not np.array_equal(higher := roots[roots], roots):
            roots = higher
        leaves, leaf_roots = np.arange(self.n_leaves), roots[: self.n_leaves]
        first_leaf = np.full(n_nodes, self.n_leaves)
        np.minimum.at(first_leaf, leaf_roots, leaves)
        nodes = leaf_roots[first_leaf[leaf_roots] == leaves]
        label_of = np.empty(n_nodes, np.int64)
        label_of[nodes] = np.arange(len(nodes))
        scatter = np.bincount(label_of[roots[self.n_leaves :]], self.costs / 2, len(nodes))
        return Partition(label_of[leaf_roots], nodes, scatter)

    def by_height(self) -> "Merges":
        """Return the same tree with its merges in rising order."""
        # Rounding can leave a merge a hair below its children, which must still come first.
        floors = [0.0] * self.n_leaves
        for left, right, cost in zip(*self.children.T.tolist(), self.costs.tolist(), strict=True):
            floors.append(max(cost, floors[left], floors[right]))
        costs = np.array(floors[self.n_leaves :])
        order = np.argsort(costs, kind="stable")
        renumbered = np.arange(len(floors))
        renumbered[self.n_leaves + order] = renumbered[self.n_leaves :].copy()
        return Merges(self.n_leaves, renumbered[self.children[order]], costs[order])


class Partition(NamedTuple):
    """Each leaf's cluster; each cluster's node, and its size times its spread."""

    labels: np.ndarray
    nodes: np.ndarray
    scatter: np.ndarray
