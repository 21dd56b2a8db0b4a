"""The cross-validation splitter, and the function for train, validation and test sets."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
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
from ._shortfalls import lopsided_sizes, warn_of_leak, warn_of_quotas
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
        The number of different partitions, all from one tree.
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
        partitioner, division, n_held_out = self._hold_out(X, y, groups)
        tests = [parts == part for parts in division.parts for part in range(n_held_out)]
        splits = [(np.flatnonzero(~t), np.flatnonzero(t)) for t in tests[: self.get_n_splits()]]
        yield from self._guaranteed(partitioner, splits, y)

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
        if self.n_clusters is None and self.clusterer is None:
            return self._hold_out(X, y, groups, quiet=True)[1].clusters
        partitioner = self._partitioner(X, groups)
        return partitioner.blocks[partitioner.leaves.of_row]

    def _partitioner(self, X: Any, groups: Any) -> Partitioner:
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
        ties = [] if data.compounds is None else [data.compounds]
        if groups is not None:
            ties.append(read_groups(groups, len(data.points)))
        if self.clusterer is not None:
            ties.append(clusters_from(self.clusterer, data.features, leaves, self.random_state))
        fixed = self.n_clusters is not None or self.clusterer is not None
        return Partitioner(
            data, leaves, ties, self.n_clusters, fixed, threshold, self.memory, workers
        )

    def _hold_out(
        self, X: Any, y: Any, groups: Any, quiet: bool = False
    ) -> tuple[Partitioner, Division, int]:
        """Divide the rows often enough for all splits; the first parts of each are held out."""
        n_splits = self.get_n_splits()
        partitioner = self._partitioner(X, groups)
        n_rows = len(partitioner.data.points)
        if self.test_size is None:
            n_held_out, targets = self.n_splits, [n_rows / self.n_splits] * self.n_splits
        else:
            if isinstance(self.test_size, Integral):
                n_test = check_real(self.test_size, "test_size", 0, n_rows)
            else:
                n_test = check_real(self.test_size, "test_size", 0, 1) * n_rows
            n_held_out = min(self.n_splits, int(n_rows / n_test + _ROUNDING))
            n_held_out = max(1, min(n_held_out, int(partitioner.blocks.max()) + 1))
            targets, rest = [n_test] * n_held_out, n_rows - n_test * n_held_out
            if n_held_out == 1:
                targets.append(rest)
        n_divisions = math.ceil(n_splits / n_held_out)
        return *self._divide(partitioner, np.array(targets), y, n_divisions, quiet), n_held_out

    def _divide(
        self, partitioner: Partitioner, targets: np.ndarray, y: Any, n_divisions: int, quiet: bool
    ) -> tuple[Partitioner, Division]:
        data = partitioner.data
        tasks = read_tasks(y if self.stratify else None, len(data.points))
        seeds = check_random_state(self.random_state).randint(2**31, size=n_divisions)
        candidates = [partitioner]
        if data.compounds is not None and not partitioner.fixed:
            # Distinct compounds with one fingerprint, such as long homologues, part only if they must.
            finer = partitioner.leaves.divided_by(data.compounds)
            if len(finer.rows) > len(partitioner.leaves.rows):
                candidates.append(replace(partitioner, leaves=finer))
        division = None
        for partitioner in candidates:
            if partitioner.blocks.max() + 1 >= len(targets):
                division = partitioner.divide(targets, tasks, self.stratify != "auto", seeds)
                if lopsided_sizes(division, targets) is None:
                    break
        together = "the rows of a cluster" if partitioner.fixed else "equal rows"
        together += "" if data.compounds is None else " or of one compound"
        together += (
            " or of one group"
            if len(partitioner.ties) > (data.compounds is not None) + (self.clusterer is not None)
            else ""
        )
        if division is None:
            raise ValueError(
                f"Cannot make {len(targets)} folds of only {partitioner.blocks.max() + 1} distinct "
                f"sets of rows, as {together} stay together (n_samples={len(data.points)})."
            )
        if not quiet:
            warn_of_quotas(division, targets, together)
            if self.max_similarity is None:
                warn_of_leak(division, data.points.bounded)
        return partitioner, division

    def _guaranteed(
        self, partitioner: Partitioner, splits: list[tuple[np.ndarray, np.ndarray]], y: Any
    ) -> list[tuple[np.ndarray, np.ndarray]]:
        if partitioner.threshold is None:
            return splits
        return leave_out_near_rows(
            partitioner.data, splits, partitioner.threshold, y, partitioner.workers
        )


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
        parts = partitioner.blocks[partitioner.leaves.of_row]
        order = np.argsort(-np.bincount(parts), kind="stable")
    else:
        targets = shares * len(partitioner.data.points)
        parts = splitter._divide(partitioner, targets, y, 1, quiet=False)[1].parts[0]
        order = np.arange(len(shares))
    first, *others = (np.flatnonzero(parts == part) for part in order)
    if others:
        [(first, _)] = splitter._guaranteed(partitioner, [(first, np.concatenate(others))], y)
    return [first, *others]


def _read_sizes(sizes: Sequence[float]) -> np.ndarray:
    if np.ndim(sizes) != 1 or len(sizes) < 2:
        raise ValueError(f"sizes must list at least two sets; got {sizes!r}.")
    shares = np.array([check_real(size, "Each of sizes") for size in sizes])
    if abs(shares.sum() - 1) > 0.011 and (shares != np.floor(shares)).any():
        raise ValueError(f"sizes must sum to 1, or be whole numbers; got {sizes!r}.")
    return shares / shares.sum()
