"""The clustering estimator."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from ._assignment import RULES, Assigner, find_medoids
from ._columns import holds_text
from ._natural_count import natural_cluster_count
from ._packed import PackedBits
from ._threads import Workers
from ._tree import Leaves, count_distinct, cut_leaves, linkage_matrix
from ._validation import check_integer, check_option, check_real, check_weights
from .metrics import Groups, Metric, Points, RectanglePoints, prepare


class MinVarianceClustering(ClusterMixin, BaseEstimator):
    """Ward's minimum variance clustering on any dissimilarity.

    The tree is exact, and is built without the matrix of all pairs. It is the same for any number
    of threads and, except for precomputed and callable metrics, for any order of the rows.

    Parameters
    ----------
    n_clusters : int, "auto" or None, default=2
        The number of clusters. "auto" counts the groups that gaps in Ward's tree set apart, and
        gives 1 if there are none. It must be None if `distance_threshold` is given.
    metric : str or callable, default="auto"
        - "tanimoto": bits or non-negative counts, dense or sparse.
        - "levenshtein": strings; one minus the Levenshtein ratio.
        - "sqrt_js": transition matrices, 3-D or flattened.
        - "precomputed": a square or condensed matrix. Other methods then take the
          dissimilarities from new rows to training rows, of shape (n_new, n_samples).
        - The name of a SciPy or scikit-learn metric, such as "euclidean" or "cosine".
        - A callable ``metric(a, b, **metric_params)`` on any objects.
        - "auto": "levenshtein" for strings, "sqrt_js" for transition matrices, "tanimoto" for
          bits or for counts of which three quarters are zero, and otherwise "euclidean".
    metric_params : dict, default=None
        Keyword arguments for the metric.
    linkage : {"ward", "single", "average", "complete"}, default="ward"
        The others are for comparison: they store the whole matrix and take no weights.
    distance_threshold : float, default=None
        Make only the merges below this height.
    n_landmarks : int, default=None
        Build the tree on this many distinct rows, drawn at random, and assign the rest as
        `predict` does. That takes linear time and is not exact.
    memory : str, path or joblib.Memory, default=None
        Where to cache the tree, so that a search over `n_clusters` builds it once and a run that
        is killed resumes from its last finished scan.
    n_jobs : int, default=None
        The number of threads. None means every available core.
    random_state : int or RandomState, default=None
        Draws the landmarks. Nothing else is random.
    verbose : bool, default=False
        Show progress on standard error.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
        Each row's cluster. Clusters are numbered from the largest, by weight in the tree.
    n_clusters_ : int
        The number of clusters.
    linkage_matrix_ : ndarray of shape (n_samples - 1, 4)
        The tree in SciPy's form. A row that took no part in it (one of weight zero, or one that
        is no landmark) hangs at height zero from the nearest row of its cluster that did.
    children_ : ndarray of shape (n_samples - 1, 2)
        The two nodes of each merge.
    distances_ : ndarray of shape (n_samples - 1,)
        The height of each merge.
    medoid_indices_ : ndarray of shape (n_clusters,)
        The row nearest each cluster's centre, which is the one with the least sum of squared
        dissimilarities to the others. It is computed on first use.
    metric_ : str or callable
        The metric that was used.
    n_features_in_ : int
        The number of columns, if X was a table of numbers.
    feature_names_in_ : ndarray of shape (n_features_in,)
        Their names, if they had any.

    Examples
    --------
    >>> from skmvca import MinVarianceClustering
    >>> model = MinVarianceClustering(2).fit(["CCO", "CCCO", "CCCCO", "c1ccccc1", "c1ccncc1"])
    >>> model.labels_
    array([0, 0, 0, 1, 1])
    >>> model.predict(["c1ccoc1"])
    array([1])
    """

    def __init__(
        self,
        n_clusters: int | str | None = 2,
        *,
        metric: Metric = "auto",
        metric_params: Mapping[str, Any] | None = None,
        linkage: str = "ward",
        distance_threshold: float | None = None,
        n_landmarks: int | None = None,
        memory: Any = None,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: bool = False,
    ) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.metric_params = metric_params
        self.linkage = linkage
        self.distance_threshold = distance_threshold
        self.n_landmarks = n_landmarks
        self.memory = memory
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Build the tree and cut it.

        Parameters
        ----------
        X : array-like, sparse matrix or sequence of length n_samples
            Rows in the form that `metric` takes.
        y : ignored
        sample_weight : array-like of shape (n_samples,), default=None
            A weight of 2 counts a row twice. Rows of weight zero have no influence, and are
            labelled as `predict` would label them.

        Returns
        -------
        self : MinVarianceClustering
        """
        self._check_parameters(sample_weight)
        workers = self._workers()
        points, metric = prepare(X, self.metric, self.metric_params, workers)
        if sample_weight is not None and points.estimated:
            raise ValueError(f"With sample_weight, give {metric!r} its V or VI in metric_params.")
        leaves = self._choose_leaves(points, check_weights(sample_weight, len(points)))
        engine = leaves.engine(points, workers, self.memory)
        merges = engine.ward() if self.linkage == "ward" else engine.other_linkage(self.linkage)
        if self.n_clusters is None:
            n_above = np.count_nonzero(np.sqrt(merges.costs) >= self.distance_threshold)
            n_clusters = min(1 + int(n_above), count_distinct(merges))
        elif self.n_clusters == "auto":
            n_clusters = natural_cluster_count(merges, leaves.weights)
        else:
            n_clusters = int(self.n_clusters)
        labels, spreads = cut_leaves(merges, leaves.weights, n_clusters)
        groups = Groups.from_labels(labels, leaves.rows, leaves.weights)
        assigner = Assigner(groups, spreads, self.linkage)
        if len(outside := np.flatnonzero(leaves.of_row < 0)):
            nearest = assigner.nearest_members(points, outside, workers)
            leaves.of_row[outside] = leaves.of_row[nearest]

        self.metric_ = metric
        self._check_features(X, reset=True)
        self._merges, self._leaves, self._assigner = merges, leaves, assigner
        self._points, self._medoids = points, None
        if metric == "precomputed":
            # The matrix stays the user's: it is neither copied nor kept.
            self._medoids = find_medoids(points, groups, workers)
            self._points = RectanglePoints(np.empty((0, len(points))))
        self.n_clusters_ = n_clusters
        self.labels_ = labels[leaves.of_row]
        self.linkage_matrix_ = linkage_matrix(merges, leaves)
        self.children_ = self.linkage_matrix_[:, :2].astype(np.intp)
        self.distances_ = self.linkage_matrix_[:, 2].copy()
        return self

    @property
    def medoid_indices_(self) -> np.ndarray:
        """The row nearest each cluster's centre."""
        check_is_fitted(self)
        if self._medoids is None:
            self._medoids = find_medoids(self._points, self._assigner.groups, self._workers())
        return self._medoids

    def predict(self, X: Any) -> np.ndarray:
        """Assign each row to the cluster that it would cost least to join.

        A row at dissimilarity zero from a training row gets that row's label.

        Parameters
        ----------
        X : array-like, sparse matrix or sequence of length n_new
            New rows.

        Returns
        -------
        labels : ndarray of shape (n_new,)
        """
        new = self._with_new_rows(X)
        return self._assigner.labels(*new, self._workers())

    def merge_costs(self, X: Any) -> np.ndarray:
        """Compute what it would cost each row to join each cluster.

        Parameters
        ----------
        X : array-like, sparse matrix or sequence of length n_new
            New rows.

        Returns
        -------
        costs : ndarray of shape (n_new, n_clusters)
            Ward's cost is the *square* of the merge's height, and can be negative where the
            dissimilarity is not Euclidean. The other linkages give the least, mean or greatest
            dissimilarity to the cluster's members.
        """
        new = self._with_new_rows(X)
        return self._assigner.costs(*new, self._workers())

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Compute the mean silhouette of held-out rows against the fitted clusters.

        A search over `n_clusters` can recover well-separated groups with it. It does not compare
        metrics or representations: it favours the crudest, and on fingerprints it keeps rising
        with the number of clusters.

        Parameters
        ----------
        X : array-like, sparse matrix or sequence of length n_new
            Held-out rows.
        y : ignored
        sample_weight : array-like of shape (n_new,), default=None
            Weights for the mean.

        Returns
        -------
        score : float
            The mean of (b - a) / max(a, b), where a is a row's mean dissimilarity to the cluster
            that `predict` gives it, and b the least to another. It is 0 for a single cluster.
        """
        points, rows = self._with_new_rows(X)
        silhouettes = self._assigner.silhouettes(points, rows, self._workers())
        return float(np.average(silhouettes, weights=check_weights(sample_weight, len(rows))))

    def cut(self, n_clusters: int) -> np.ndarray:
        """Cut the fitted tree into exactly `n_clusters` clusters. The estimator does not change.

        Parameters
        ----------
        n_clusters : int
            At most the number of distinct rows.

        Returns
        -------
        labels : ndarray of shape (n_samples,)
        """
        check_is_fitted(self)
        n_clusters = check_integer(n_clusters, "n_clusters")
        return cut_leaves(self._merges, self._leaves.weights, n_clusters)[0][self._leaves.of_row]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        precomputed = self.metric == "precomputed"
        tags.input_tags.pairwise = precomputed
        tags.input_tags.positive_only = self.metric in ("precomputed", "tanimoto", "jensenshannon")
        tags.input_tags.sparse = self.metric not in ("precomputed", "levenshtein")
        tags.input_tags.allow_nan = self.metric == "nan_euclidean"
        return tags

    def _workers(self) -> Workers:
        return Workers.from_n_jobs(self.n_jobs, self.verbose)

    def _check_parameters(self, sample_weight: Any) -> None:
        check_option(self.linkage, "linkage", RULES)
        if (self.n_clusters is None) == (self.distance_threshold is None):
            raise ValueError(
                "Exactly one of n_clusters and distance_threshold must be None; got "
                f"{self.n_clusters!r} and {self.distance_threshold!r}."
            )
        fewest_rows = 1
        if self.n_clusters is None:
            check_real(self.distance_threshold, "distance_threshold", closed=True)
        elif self.n_clusters != "auto":
            fewest_rows = check_integer(self.n_clusters, "n_clusters")
        elif self.linkage != "ward":
            raise ValueError(f"n_clusters='auto' needs linkage='ward'; got {self.linkage!r}.")
        if self.n_landmarks is not None:
            check_integer(self.n_landmarks, "n_landmarks", fewest_rows)
        if sample_weight is not None and self.linkage != "ward":
            raise ValueError(f"sample_weight needs linkage='ward'; got {self.linkage!r}.")

    def _choose_leaves(self, points: Points, weights: np.ndarray) -> Leaves:
        leaves = Leaves.distinct(points, weights)
        if self.n_landmarks is not None and self.n_landmarks < len(leaves.rows):
            drawn = check_random_state(self.random_state).permutation(len(leaves.rows))
            leaves = leaves.keeping(np.sort(drawn[: self.n_landmarks]))
        # The other linkages take no weights, so each duplicate needs its own leaf.
        return leaves if self.linkage == "ward" else leaves.divided_by(np.arange(len(points)))

    def _check_features(self, X: Any, *, reset: bool) -> None:
        """Record or compare the number and names of the columns, where X is a table of numbers."""
        if reset:
            for name in ("n_features_in_", "feature_names_in_"):
                self.__dict__.pop(name, None)
        elif not hasattr(self, "n_features_in_"):
            return
        if callable(self.metric_) or isinstance(X, PackedBits) or holds_text(X):
            return
        if len(X.shape if hasattr(X, "shape") else np.shape(np.asarray(X, dtype=object))) == 2:
            validate_data(self, X, reset=reset, skip_check_array=True)

    def _with_new_rows(self, X: Any) -> tuple[Points, np.ndarray]:
        check_is_fitted(self)
        self._check_features(X, reset=False)
        points = self._points.extended(X)
        return points, np.arange(len(self._points), len(points))


def kept_points(model: MinVarianceClustering) -> Points:
    """Return a fitted model's training rows, for the package's own plots."""
    return model._points
