"""Pick a representative subset of rows."""

import heapq
from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from ._assignment import find_medoids, sums_within
from ._representation import represent
from ._threads import Workers
from ._tree import Leaves, count_distinct, cut_leaves
from ._validation import check_integer, check_option
from .metrics import Groups, Metric, Points, nearest_between
from .ward import Merges

STRATEGIES = ("stratified", "medoid", "random")
# Nearly all of the gain comes in the first few rounds.
_MOST_ROUNDS = 8


def cluster_sample(
    X: Any,
    n_samples: int,
    *,
    strategy: str = "stratified",
    n_clusters: int | None = None,
    metric: Metric = "auto",
    metric_params: Mapping[str, Any] | None = None,
    featurizer: Any = "auto",
    random_state: Any = 0,
    memory: Any = None,
    n_jobs: int | None = None,
    verbose: bool = False,
) -> np.ndarray:
    """Pick exactly `n_samples` rows that stand for the rest, from the clusters of a Ward tree.

    Parameters
    ----------
    X : array-like, sparse matrix or sequence of length n_rows
        SMILES, RDKit molecules, or rows in the form that `metric` takes.
    n_samples : int
        The number of rows to pick. Copies of a row are picked only once no distinct row is left.
    strategy : {"stratified", "medoid", "random"}, default="stratified"
        Which members of a cluster to pick.

        - "stratified": evenly spaced in order of distance from the centre, from the most central
          to the most remote. A single pick is the most central.
        - "medoid": those nearest the centre.
        - "random": any, with equal chances.
    n_clusters : int, default=None
        The number of clusters, at most `n_samples`. Each gets one pick, and the others are shared
        by size. None makes one cluster for each pick, which covers the data best: "stratified"
        and "medoid" then agree, and move the picks as k-medoids does while that brings them closer
        to the rows.
    metric : str or callable, default="auto"
        As for `MinVarianceClustering`.
    metric_params : dict, default=None
        Keyword arguments for the metric.
    featurizer : "auto", transformer or None, default="auto"
        Turns X into what is compared. "auto" makes standardised fingerprints of molecules and
        reactions, unless `metric` works on strings.
    random_state : int, RandomState or None, default=0
        Draws the picks of "random". Nothing else is random.
    memory : str, path or joblib.Memory, default=None
        Where to cache the tree, so that samples of several sizes build it once.
    n_jobs : int, default=None
        The number of threads, and of processes for reading molecules. None means every available
        core for the former and one for the latter.
    verbose : bool, default=False
        Show progress on standard error.

    Returns
    -------
    rows : ndarray of shape (n_samples,)
        Distinct positions in X, in rising order.

    Examples
    --------
    >>> from skmvca import cluster_sample
    >>> cluster_sample([[0.0], [1.0], [2.0], [10.0], [11.0], [12.0]], 2)
    array([1, 4])
    """
    n_samples = check_integer(n_samples, "n_samples")
    check_option(strategy, "strategy", STRATEGIES)
    n_clusters = n_samples if n_clusters is None else check_integer(n_clusters, "n_clusters")
    if n_clusters > n_samples:
        raise ValueError(
            f"n_clusters={n_clusters} exceeds n_samples={n_samples}, but each cluster gets a pick."
        )
    random = check_random_state(random_state)
    workers = Workers.from_n_jobs(n_jobs, verbose)
    points = represent(X, featurizer, metric, metric_params, workers, n_jobs).points
    if n_samples > len(points):
        raise ValueError(f"Cannot pick n_samples={n_samples} of only {len(points)} rows.")

    leaves = Leaves.distinct(points)
    if n_samples >= len(leaves.rows):
        return _with_copies(leaves.rows, n_samples, len(points))
    merges = leaves.engine(points, workers, memory).ward()
    clusters = _distinct_members(merges, leaves, min(n_clusters, count_distinct(merges)))
    if n_samples >= len(clusters.members):
        return _with_copies(clusters.members, n_samples, len(points))
    if n_clusters == n_samples and strategy != "random":
        return np.sort(_settled_medoids(points, clusters, workers))

    if strategy == "random":
        remoteness = random.random_sample(len(clusters.members))
    else:
        remoteness = sums_within(points, clusters, workers)
    in_order = clusters.members[np.lexsort((remoteness, clusters.owners()))]
    shares = _share_picks(clusters, n_samples)
    spans = clusters.lengths() if strategy == "stratified" else shares
    positions = [
        start + np.arange(share) * (span - 1) // max(share - 1, 1)
        for start, share, span in zip(clusters.starts[:-1], shares, spans, strict=True)
    ]
    return np.sort(in_order[np.concatenate(positions)])


def _distinct_members(merges: Merges, leaves: Leaves, n_clusters: int) -> Groups:
    """Cut the tree, and let one leaf stand for all that are at dissimilarity zero from it."""
    labels, _ = cut_leaves(merges, leaves.weights, n_clusters)
    same = merges.until(count_distinct(merges)).partition().labels
    _, firsts = np.unique(same, return_index=True)
    weights = np.bincount(same, leaves.weights)
    return Groups.from_labels(labels[firsts], leaves.rows[firsts], weights)


def _with_copies(distinct: np.ndarray, n_samples: int, n_rows: int) -> np.ndarray:
    """Make up the number with the first of the other rows."""
    copies = np.delete(np.arange(n_rows), distinct)
    return np.union1d(distinct, copies[: n_samples - len(distinct)])


def _share_picks(clusters: Groups, n_samples: int) -> np.ndarray:
    """Give each cluster a pick, then each further one where a pick stands for the most rows."""
    sizes, lengths = clusters.sizes().tolist(), clusters.lengths().tolist()
    shares = [1] * clusters.n_groups
    # Dividing by the share plus a half (Sainte-Laguë) favours neither large nor small clusters.
    claims = [(-size / 1.5, label) for label, size in enumerate(sizes) if lengths[label] > 1]
    heapq.heapify(claims)
    for _ in range(n_samples - clusters.n_groups):
        _, label = heapq.heappop(claims)
        shares[label] += 1
        if shares[label] < lengths[label]:
            heapq.heappush(claims, (-sizes[label] / (shares[label] + 0.5), label))
    return np.array(shares)


def _settled_medoids(points: Points, clusters: Groups, workers: Workers) -> np.ndarray:
    """Alternately hand each row to its nearest medoid and find the medoids again.

    Ward never revisits a merge, so many rows end up nearer another cluster's medoid than their own.
    """
    medoids = find_medoids(points, clusters, workers)
    labels, label_of = np.arange(len(medoids)), np.empty(len(points), np.int64)
    for _ in range(_MOST_ROUNDS if len(medoids) > 1 else 0):
        _, nearest = nearest_between(points, clusters.members, medoids, workers)
        label_of[medoids] = labels
        label_of[clusters.members] = label_of[nearest]
        # A medoid keeps itself even if another is at dissimilarity zero, so no cluster empties.
        label_of[medoids] = labels
        cells = Groups.from_labels(label_of[clusters.members], clusters.members, clusters.weights)
        previous, medoids = medoids, find_medoids(points, cells, workers)
        if np.array_equal(previous, medoids):
            break
    return medoids
