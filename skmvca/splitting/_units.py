"""Find the rows that must stay together, and the nested clusters that should."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.base import clone

from .._columns import take_rows
from .._packed import PackedBits
from .._tree import Leaves
from .._validation import name_rows
from ..ward import Merges

# The finest clusters have this many leaves on average, and each coarser level this many times more.
_FINEST, _COARSENING = 2.5, 2.5


def read_groups(groups: Any, n_rows: int) -> np.ndarray:
    """Number the user's groups from 0."""
    column = np.asarray(groups) if hasattr(groups, "shape") else pd.Series(groups).to_numpy()
    if column.shape not in ((n_rows,), (n_rows, 1)):
        raise ValueError(f"groups must have shape ({n_rows},), as X does; got {column.shape}.")
    codes, _ = pd.factorize(column.ravel())
    if (codes < 0).any():
        raise ValueError(f"groups has no value in {name_rows(np.flatnonzero(codes < 0))}.")
    return codes


def clusters_from(clusterer: Any, features: Any, leaves: Leaves, random_state: Any) -> np.ndarray:
    """Return each row's cluster by a clone of the user's clusterer, seeded unless it already is."""
    if not hasattr(clusterer, "fit_predict"):
        raise ValueError(f"clusterer must be an estimator with fit_predict; got {clusterer!r}.")
    clusterer = clone(clusterer)
    for name, value in clusterer.get_params().items():
        if name.rpartition("__")[2] == "random_state" and value is None:
            clusterer.set_params(**{name: random_state})
    # In canonical order, so that the clusters do not depend on the order of the rows.
    order = np.argsort(leaves.of_row, kind="stable")
    if (np.diff(order) < 0).any():
        features = take_rows(features, order)
    if isinstance(features, PackedBits):
        features = features.unpack().astype(np.float32)
    labels = np.empty(len(order), np.int64)
    labels[order] = clusterer.fit_predict(features)
    return np.where(labels < 0, labels.max() + 1 + leaves.of_row, labels)


def join_leaves(leaf_of_row: np.ndarray, ties: Iterable[np.ndarray]) -> np.ndarray:
    """Number the blocks of leaves that rows with an equal label in any of `ties` hold together."""
    n_leaves = leaf_of_row.max() + 1
    graph = sparse.csr_array((n_leaves, n_leaves), dtype=bool)
    for labels in ties:
        anchors = np.empty(labels.max() + 1, np.int64)
        anchors[labels] = leaf_of_row
        edges = np.ones(len(labels), bool), (leaf_of_row, anchors[labels])
        graph += sparse.csr_array(edges, shape=graph.shape)
    return pd.factorize(connected_components(graph, directed=False)[1])[0]


def first_leaves(blocks: np.ndarray) -> np.ndarray:
    """Return, for each leaf, the first leaf of its block."""
    return np.unique(blocks, return_index=True)[1][blocks]


def nested_clusters(
    merges: Merges, weights: np.ndarray, blocks: np.ndarray, n_parts: int, most_rows: int
) -> list[np.ndarray]:
    """Cut the tree at ever more clusters, ending with the blocks themselves.

    A cluster too large for any part is divided along the tree. A block that spans clusters goes
    whole with its first leaf, since joining those clusters could chain them all into one.
    """
    n_leaves = merges.n_leaves
    firsts = first_leaves(blocks)
    fits = merges.totals(weights) <= most_rows
    counts = [max(int(n_leaves / _FINEST), n_parts)]
    while counts[-1] > n_parts:
        counts.append(max(int(counts[-1] / _COARSENING), n_parts))
    levels = [blocks]
    for count in counts:
        kept = fits & (np.arange(n_leaves - 1) < n_leaves - count)
        labels = pd.factorize(merges.only(kept).partition().labels[firsts])[0]
        if labels.max() + 1 >= n_parts and (len(levels) == 1 or labels.max() < levels[-1].max()):
            levels.append(labels)
    return levels[::-1]
