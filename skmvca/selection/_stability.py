"""Refit on subsamples, and see which clusters keep coming back."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.cluster import contingency_matrix
from sklearn.utils import check_random_state
from sklearn.utils.parallel import Parallel, delayed

from .._validation import check_integer, check_real
from ._labels import fit_labels, is_clusterer
from ._rows import row_taker

_NOISE = -1


@dataclass(frozen=True, eq=False, repr=False)
class ClusterStability:
    """How well each cluster of a fit to all rows came back in fits to subsamples.

    Attributes
    ----------
    labels : ndarray of shape (n_rows,)
        The clusters of all rows.
    jaccard : ndarray of shape (n_resamples, n_clusters)
        Each cluster's overlap with its best match in each refit: the rows in both over the rows in
        either, among the rows drawn. NaN where none of its rows was drawn.
    adjusted_rand : ndarray of shape (n_resamples,)
        The adjusted Rand index of each refit against `labels`.
    threshold : float
        The overlap from which a cluster counts as having come back.

    Examples
    --------
    >>> from skmvca import MinVarianceClustering, cluster_stability
    >>> X = [[x] for x in [*range(10), *range(100, 110)]]
    >>> cluster_stability(MinVarianceClustering(2), X).to_frame()["jaccard"].tolist()
    [1.0, 1.0]
    """

    labels: np.ndarray
    jaccard: np.ndarray
    adjusted_rand: np.ndarray
    threshold: float

    @property
    def score(self) -> float:
        """The mean adjusted Rand index: 1 if every refit agrees, and near 0 by chance."""
        return float(self.adjusted_rand.mean())

    def to_frame(self) -> pd.DataFrame:
        """Return one row for each cluster.

        The columns are its "size", its mean "jaccard" overlap, the share of refits that "recovered"
        it, and whether it is "stable", which is whether the mean overlap reaches `threshold`.
        """
        clusters, sizes = np.unique(self.labels[self.labels != _NOISE], return_counts=True)
        overlaps = pd.DataFrame(self.jaccard, columns=pd.Index(clusters, name="cluster"))
        return pd.DataFrame(
            {
                "size": sizes,
                "jaccard": overlaps.mean(),
                "recovered": (overlaps >= self.threshold).sum() / overlaps.count(),
                "stable": overlaps.mean() >= self.threshold,
            }
        )

    def __repr__(self) -> str:
        frame = self.to_frame()
        verdict = f"{frame['stable'].sum():,} of {len(frame):,} clusters are stable"
        if (self.labels == self.labels[0]).all():
            verdict = "The rows are not divided at all, so there is no structure to test"
        return (
            f"{verdict}.\nThe mean adjusted Rand index of {len(self.adjusted_rand):,} refits is "
            f"{self.score:.2f}.\n{frame.round(2)}"
        )


def cluster_stability(
    estimator: Any,
    X: Any,
    *,
    n_resamples: int = 20,
    subsample: float = 0.8,
    threshold: float = 0.9,
    random_state: Any = 0,
    n_jobs: int | None = None,
) -> ClusterStability:
    """Refit a clusterer on subsamples, and report which of its clusters keep coming back.

    Parameters
    ----------
    estimator : clusterer or pipeline
        Anything with `fit_predict`. Copies are fitted, and it does not change. The label -1 marks
        noise, which is no cluster.
    X : array-like, sparse matrix or sequence of length n_rows
        Whatever `estimator` takes, including a square or condensed precomputed matrix.
    n_resamples : int, default=20
        The number of refits.
    subsample : float, default=0.8
        The share of the rows in each refit, drawn without replacement.
    threshold : float, default=0.9
        The Jaccard overlap from which a cluster counts as having come back.
    random_state : int, RandomState or None, default=0
        Draws the subsamples.
    n_jobs : int, default=None
        The number of refits to run at once, as in joblib.

    Returns
    -------
    stability : ClusterStability

    Examples
    --------
    >>> from skmvca import MinVarianceClustering, cluster_stability
    >>> X = [[x] for x in [*range(10), *range(100, 110)]]
    >>> cluster_stability(MinVarianceClustering(2), X).score
    1.0
    """
    if not is_clusterer(estimator):
        raise ValueError(f"estimator must be a clusterer with fit_predict; got {estimator!r:.60}.")
    n_resamples = check_integer(n_resamples, "n_resamples")
    subsample = check_real(subsample, "subsample", 0, 1)
    threshold = check_real(threshold, "threshold", 0, 1, closed=True)
    random = check_random_state(random_state)
    labels = fit_labels(estimator, X)
    n_drawn = int(subsample * len(labels))
    if n_drawn < 2:
        raise ValueError(f"subsample={subsample} of {len(labels)} rows leaves fewer than two.")
    take = row_taker(estimator, X)
    draws = (np.sort(random.permutation(len(labels))[:n_drawn]) for _ in range(n_resamples))
    refits = Parallel(n_jobs)(
        delayed(_refit)(estimator, take(rows), rows, labels) for rows in draws
    )
    jaccard, adjusted_rand = map(np.array, zip(*refits, strict=True))
    return ClusterStability(labels, jaccard, adjusted_rand, threshold)


def _refit(
    estimator: Any, subset: Any, rows: np.ndarray, labels: np.ndarray
) -> tuple[np.ndarray, float]:
    """Return each cluster's best overlap with one of a fit to `subset`, and the overall index."""
    try:
        found = fit_labels(estimator, subset)
    except ValueError as error:
        error.add_note(f"This was a refit on a subsample: {len(rows):,} of {len(labels):,} rows.")
        raise
    expected = labels[rows]
    drawn, drawn_sizes = np.unique(expected, return_counts=True)
    matches, match_sizes = np.unique(found, return_counts=True)
    shared = contingency_matrix(expected, found, sparse=True).tocoo()
    overlaps = shared.data / (drawn_sizes[shared.row] + match_sizes[shared.col] - shared.data)
    best = np.zeros(len(drawn))
    np.maximum.at(best, shared.row, overlaps * (matches[shared.col] != _NOISE))
    by_cluster = pd.Series(best, drawn).reindex(np.setdiff1d(labels, _NOISE))
    return by_cluster.to_numpy(), adjusted_rand_score(expected, found)
