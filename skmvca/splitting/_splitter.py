"""The cross-validation splitter, and the function for train, validation and test sets."""

import math
from collections.abc import Iterator, Mapping, Sequence
from numbers import Integral
from typing import Any, ClassVar

import numpy as np
from sklearn.model_selection import BaseCrossValidator
from sklearn.utils import check_random_state

from .._representation import represent
from .._threads import Workers
from .._tree import Leaves
from .._validation import check_integer, check_option, check_real
from ..metrics import Metric
from ._guarantee import leave_out_near_rows
from ._labels import read_tasks
from ._partitioner import Division, Partitioner
from ._shortfalls import warn_of_joined_clusters, warn_of_shortfalls
from ._units import clusters_from, read_groups

_ROUNDING = 1e-9


class ClusterGroupSplitter(BaseCrossValidator):
    """Balanced folds in which as few held-out rows as possible have a near neighbour in training.

    Whole Ward clusters are assigned to folds, from coarse to fine. Each test fold is within 5%, or
    one row, of its share. Equal rows stay together, and so do all spellings, salts, charge states,
    stereoisomers and tautomers of a compound. The folds depend on the data and the seed, but not
    on the number of threads or, except for precomputed and callable metrics, on the row order.

    Such folds are a stress test on novel chemistry, not an unbiased forecast.

    Parameters
    ----------
    n_splits : int, default=5
        The number of folds, or of hold-out splits if `test_size` is given.
    n_clusters : int, default=None
        Keep this many Ward clusters whole, as the paper does, even if the folds are then uneven.
        A compound whose forms fall in several clusters goes whole to one of them.
    metric : str or callable, default="auto"
        Any metric of :class:`MinVarianceClustering`. Rows are near at a Tanimoto similarity of
        0.4 or more. Under other metrics they are near within the dissimilarity at which four in
        five rows have a neighbour.
    metric_params : dict, default=None
        Keyword arguments for the metric.
    featurizer : "auto", None or transformer, default="auto"
        "auto" turns SMILES, reaction SMILES and RDKit objects into standardised fingerprints,
        unless the metric is "levenshtein" or a callable. A transformer, such as the model's own,
        is cloned and fitted on X. None takes X as it is.
    clusterer : estimator with ``fit_predict``, default=None
        Keep its clusters whole in place of Ward's. Rows that it labels -1 are placed singly.
    test_size : float or int, default=None
        Make hold-out splits with this share, or number, of test rows. Their test sets overlap
        only if they cannot all be disjoint.
    n_repeats : int, default=1
        The number of partitions, all from one tree. Each is steered away from the earlier ones.
    stratify : "auto" or bool, default="auto"
        "auto" gives each fold at least a third of its fair share of every class of y, or of every
        quartile of a continuous y. True also holds each fold's mean within 0.2 standard
        deviations of the whole. False ignores y.
    max_similarity : float, default=None
        Leave out of each training set the rows that are at least this similar to one of its test
        rows, checked exactly. A warning gives their number. The metric must be bounded by 1.
    random_state : int, RandomState or None, default=0
        Seeds the search.
    memory : str, path or joblib.Memory, default=None
        Where to cache the tree.
    n_jobs : int, default=None
        The number of threads, and of processes that read structures. None means every available
        core for threads, and no extra process.
    verbose : bool, default=False
        Show progress on standard error.

    Examples
    --------
    >>> from skmvca import ClusterGroupSplitter
    >>> smiles = ["CCCCO", "c1ccccc1N", "CCCCCO", "Cc1ccccc1N"]
    >>> sorted(test.tolist() for _, test in ClusterGroupSplitter(2).split(smiles))
    [[0, 2], [1, 3]]
    """

    __metadata_request__split: ClassVar = {"groups": True}

    def __init__(
        self,
        n_splits: int = 5,
        *,
        n_clusters: int | None = None,
        metric: Metric = "auto",
        metric_params: Mapping[str, Any] | None = None,
        featurizer: Any = "auto",
        clusterer: Any = None,
        test_size: float | None = None,
        n_repeats: int = 1,
        stratify: str | bool = "auto",
        max_similarity: float | None = None,
        random_state: Any = 0,
        memory: Any = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_splits = n_splits
        self.n_clusters = n_clusters
        self.metric = metric
        self.metric_params = metric_params
        self.featurizer = featurizer
        self.clusterer = clusterer
        self.test_size = test_size
        self.n_repeats = n_repeats
        self.stratify = stratify
        self.max_similarity = max_similarity
        self.random_state = random_state
        self.memory = memory
        self.n_jobs = n_jobs
        self.verbose = verbose

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """Return the number of splits, ``n_splits * n_repeats``. The arguments are ignored."""
        n_splits = check_integer(self.n_splits, "n_splits", 2 if self.test_size is None else 1)
        return n_splits * check_integer(self.n_repeats, "n_repeats")

    def split(
        self, X: Any, y: Any = None, groups: Any = None
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Generate the training and test rows of each split.

        Parameters
        ----------
        X : array-like, sparse matrix or sequence of length n_samples
            Structures, or rows in the form that `featurizer` or `metric` takes.
        y : array-like of shape (n_samples,) or (n_samples, n_tasks), default=None
            Labels, which may be missing.
        groups : array-like of shape (n_samples,), default=None
            Rows of one group stay together.

        Yields
        ------
        train, test : ndarray
            Row indices in rising order.
        """
        partitioner = self._partitioner(X, groups)
        division, masks = self._test_masks(partitioner, y)
        warn_of_shortfalls(division, partitioner)
        splits = [(np.flatnonzero(~mask), np.flatnonzero(mask)) for mask in masks]
        yield from leave_out_near_rows(partitioner, splits, y)

    def get_groups(self, X: Any, y: Any = None, groups: Any = None) -> np.ndarray:
        """Return each row's cluster, such that no fold divides a cluster.

        Parameters
        ----------
        X, y, groups
            As for `split`. Pass y too if it has a class so rare that clusters must be divided to
            bring it to every fold.

        Returns
        -------
        clusters : ndarray of shape (n_samples,)
        """
        partitioner = self._partitioner(X, groups)
        if partitioner.fixed:
            return partitioner.blocks[partitioner.leaves.of_row]
        return self._test_masks(partitioner, y)[0].clusters

    def _partitioner(self, X: Any, groups: Any) -> Partitioner:
        self.get_n_splits()
        check_option(self.stratify, "stratify", ("auto", True, False))
        if self.n_clusters is not None:
            check_integer(self.n_clusters, "n_clusters")
            if self.clusterer is not None:
                raise ValueError("Give n_clusters or a clusterer, not both.")
        threshold = None
        if self.max_similarity is not None:
            threshold = 1 - check_real(self.max_similarity, "max_similarity", 0, 1, closed=True)
        workers = Workers.from_n_jobs(self.n_jobs, self.verbose)
        data = represent(
            X, self.featurizer, self.metric, self.metric_params, workers, self.n_jobs, identify=True
        )
        if threshold is not None and not data.points.bounded:
            raise ValueError(
                "max_similarity needs a metric that is bounded by 1, such as 'tanimoto' or "
                f"'levenshtein'; got {data.metric!r}."
            )
        leaves = Leaves.distinct(data.points)
        ties = {} if data.compounds is None else {"compound": data.compounds}
        if groups is not None:
            ties["group"] = read_groups(groups, len(data.points))
        if self.clusterer is not None:
            ties["cluster"] = clusters_from(
                self.clusterer, data.features, leaves, self.random_state
            )
        return Partitioner(data, leaves, ties, self.n_clusters, threshold, self.memory, workers)

    def _held_out_sizes(self, partitioner: Partitioner) -> tuple[np.ndarray, int]:
        """Return the sizes of the parts to make, and how many of the first are test sets."""
        n_rows = len(partitioner.data.points)
        if self.test_size is None:
            return np.full(self.n_splits, n_rows / self.n_splits), self.n_splits
        if isinstance(self.test_size, Integral):
            n_test = check_real(self.test_size, "test_size", 0, n_rows)
        else:
            n_test = check_real(self.test_size, "test_size", 0, 1) * n_rows
        n_blocks = int(partitioner.blocks.max()) + 1
        n_disjoint = min(self.n_splits, int(n_rows / n_test + _ROUNDING), n_blocks)
        if n_disjoint > 1:
            return np.full(n_disjoint, n_test), n_disjoint
        return np.array([n_test, n_rows - n_test]), 1

    def _divide(
        self, partitioner: Partitioner, y: Any, targets: np.ndarray, n_divisions: int
    ) -> Division:
        tasks = read_tasks(y if self.stratify else None, len(partitioner.data.points))
        seeds = check_random_state(self.random_state).randint(2**31, size=n_divisions)
        return partitioner.divide(targets, tasks, self.stratify != "auto", seeds)

    def _test_masks(self, partitioner: Partitioner, y: Any) -> tuple[Division, list[np.ndarray]]:
        n_splits = self.get_n_splits()
        targets, n_held_out = self._held_out_sizes(partitioner)
        division = self._divide(partitioner, y, targets, math.ceil(n_splits / n_held_out))
        masks = [parts == part for parts in division.parts for part in range(n_held_out)]
        return division, masks[:n_splits]


def cluster_split(
    X: Any,
    y: Any = None,
    *,
    sizes: Sequence[float] | None = (0.8, 0.1, 0.1),
    groups: Any = None,
    n_clusters: int | None = None,
    metric: Metric = "auto",
    metric_params: Mapping[str, Any] | None = None,
    featurizer: Any = "auto",
    clusterer: Any = None,
    stratify: str | bool = "auto",
    max_similarity: float | None = None,
    random_state: Any = 0,
    memory: Any = None,
    n_jobs: int | None = None,
    verbose: bool = False,
) -> list[np.ndarray]:
    """Divide rows into sets, such as training, validation and test, that leak least.

    Parameters
    ----------
    X : array-like, sparse matrix or sequence of length n_samples
        Structures, or rows in the form that `featurizer` or `metric` takes.
    y : array-like of shape (n_samples,) or (n_samples, n_tasks), default=None
        Labels for each set to span.
    sizes : sequence of float or of int, or None, default=(0.8, 0.1, 0.1)
        Fractions that sum to 1, or whole numbers in the proportions wanted. None, with
        `n_clusters` or a `clusterer`, gives the clusters as they fall, largest first.
    groups : array-like of shape (n_samples,), default=None
        Rows of one group stay together.
    n_clusters, metric, metric_params, featurizer, clusterer, stratify
        As for :class:`ClusterGroupSplitter`.
    max_similarity : float, default=None
        Leave out of the first set the rows that are at least this similar to a row of another.
    random_state, memory, n_jobs, verbose
        As for :class:`ClusterGroupSplitter`.

    Returns
    -------
    sets : list of ndarray
        The row indices of each set, in rising order.

    Examples
    --------
    >>> from skmvca import cluster_split
    >>> cluster_split([[0.0], [0.1], [0.3], [5.0], [5.2], [9.0]], n_clusters=3, sizes=None)
    [array([0, 1, 2]), array([3, 4]), array([5])]
    """
    splitter = ClusterGroupSplitter(
        n_clusters=n_clusters,
        metric=metric,
        metric_params=metric_params,
        featurizer=featurizer,
        clusterer=clusterer,
        stratify=stratify,
        max_similarity=max_similarity,
        random_state=random_state,
        memory=memory,
        n_jobs=n_jobs,
        verbose=verbose,
    )
    if sizes is None and n_clusters is None and clusterer is None:
        raise ValueError("sizes=None gives clusters as they fall, so it needs n_clusters.")
    shares = None if sizes is None else _read_sizes(sizes)
    partitioner = splitter._partitioner(X, groups)
    if shares is None:
        warn_of_joined_clusters(partitioner)
        parts = partitioner.blocks[partitioner.leaves.of_row]
        order = np.argsort(-np.bincount(parts), kind="stable")
    else:
        targets = shares * len(partitioner.data.points)
        division = splitter._divide(partitioner, y, targets, 1)
        warn_of_shortfalls(division, partitioner)
        parts, order = division.parts[0], np.arange(len(shares))
    first, *others = (np.flatnonzero(parts == part) for part in order)
    if others:
        [(first, _)] = leave_out_near_rows(partitioner, [(first, np.concatenate(others))], y)
    return [first, *others]


def _read_sizes(sizes: Sequence[float]) -> np.ndarray:
    if np.ndim(sizes) != 1 or len(sizes) < 2:
        raise ValueError(f"sizes must list at least two sets; got {sizes!r}.")
    shares = np.array([check_real(size, "Each of sizes") for size in sizes])
    if abs(shares.sum() - 1) > 0.011 and (shares != np.floor(shares)).any():
        raise ValueError(f"sizes must sum to 1, or be whole numbers; got {sizes!r}.")
    return shares / shares.sum()
