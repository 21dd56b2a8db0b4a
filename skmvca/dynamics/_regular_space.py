"""Regular spatial clustering, with periodic features."""

import math
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from .._threads import Workers, slices
from .._validation import check_integer, check_real
from .._warn import warn_user
from ._center_search import CenterSearch

_LARGEST_BATCH = 2**20
_CANDIDATES_AT_ONCE = 1024
# Angles in degrees span up to 57 periods of 2 pi.
_SUSPICIOUS_PERIODS = 10


class RegularSpaceDiscretizer(ClusterMixin, BaseEstimator):
    """Divide feature space into states whose centres are a set distance apart.

    Frames are visited in order, and one that is farther than `min_distance` from every centre so
    far becomes a centre. Each frame then belongs to its nearest centre. Unlike k-means, this gives
    rarely visited regions states of their own.

    Parameters
    ----------
    min_distance : float
        The Euclidean distance that any two centres exceed, in the units of the features.
    period : float or sequence of length n_features, default=None
        The period of every feature, such as ``2 * np.pi`` or 360 for angles, or one period for
        each, with None for a feature that does not wrap around.
    max_states : int, default=5000
        Refuse to make more states. One transition matrix on 5,000 states takes 0.2 GB.
    n_jobs : int, default=None
        The number of threads. None uses every core.

    Attributes
    ----------
    cluster_centers_ : ndarray of shape (n_states, n_features)
        The frames that became centres.
    labels_ : ndarray of shape (n_frames,)
        The state of each frame, or -1 where a feature is NaN.
    n_features_in_ : int
        The number of features seen in `fit`.

    Examples
    --------
    >>> from skmvca import RegularSpaceDiscretizer
    >>> RegularSpaceDiscretizer(20, period=360).fit_predict([[-179], [179], [60]])
    array([0, 0, 1])
    """

    def __init__(
        self,
        min_distance: float,
        *,
        period: Any = None,
        max_states: int = 5000,
        n_jobs: int | None = None,
    ) -> None:
        self.min_distance = min_distance
        self.period = period
        self.max_states = max_states
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        """Choose the centres.

        Parameters
        ----------
        X : array-like of shape (n_frames, n_features)
            The frames. Those with a NaN are skipped.
        y : None
            Ignored.

        Returns
        -------
        self : RegularSpaceDiscretizer
            The fitted discretizer.
        """
        check_real(self.min_distance, "min_distance")
        check_integer(self.max_states, "max_states")
        frames = self._validate(X, reset=True)
        self._periods = _check_periods(self.period, frames.shape[1])
        _warn_of_wrong_units(frames, self._periods)
        workers = Workers.from_n_jobs(self.n_jobs)
        search = CenterSearch.start(frames, self._periods)
        centers = np.empty((0, frames.shape[1]))
        # A batch meets the centres so far in parallel, and the later ones at the end. Only the
        # few frames that are still uncovered must be looked at one after another.
        batches = []
        start = 0
        while start < len(frames):
            stop = start + min(max(start, _CANDIDATES_AT_ONCE), _LARGEST_BATCH)
            batch = search.part(slice(start, stop))
            batch.compare_in_parallel(centers, 0, workers)
            batches.append((batch, len(centers)))
            centers = self._cover(batch, centers)
            start = stop
        if len(centers) == 0:
            raise ValueError("X has no frame that is free of NaN.")
        for batch, n_met in batches:
            batch.compare_in_parallel(centers, n_met, workers)
        self.cluster_centers_ = centers
        self.labels_ = search.labels
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Assign each frame to its nearest centre, however far that is.

        Parameters
        ----------
        X : array-like of shape (n_frames, n_features)
            The frames.

        Returns
        -------
        labels : ndarray of shape (n_frames,)
            The state of each frame, or -1 where a feature is NaN.
        """
        check_is_fitted(self, "cluster_centers_")
        search = CenterSearch.start(self._validate(X, reset=False), self._periods)
        search.compare_in_parallel(self.cluster_centers_, 0, Workers.from_n_jobs(self.n_jobs))
        return search.labels

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _validate(self, X: Any, reset: bool) -> np.ndarray:
        return validate_data(
            self,
            X,
            reset=reset,
            dtype=[np.float64, np.float32],
            order="C",
            ensure_all_finite="allow-nan",
        )

    def _cover(self, batch: CenterSearch, centers: np.ndarray) -> np.ndarray:
        """Add centres, in the order of the frames, until none of `batch` is too far from all."""
        limit = float(self.min_distance) ** 2
        n_met = len(centers)
        uncovered = np.flatnonzero(batch.squared > limit)
        for piece in slices(len(uncovered), _CANDIDATES_AT_ONCE):
            candidates = batch.part(uncovered[piece])
            candidates = candidates.part(~np.isnan(candidates.frames).any(axis=1))
            candidates.compare(centers, n_met)
            while len((candidates := candidates.part(candidates.squared > limit)).frames):
                if len(centers) == self.max_states:
                    raise ValueError(
                        f"min_distance={self.min_distance} makes more than {self.max_states:,} "
                        "states (max_states), and each transition matrix holds the square of "
                        "that number. Use a larger min_distance or fewer features, and check "
                        "the units."
                    )
                centers = np.concatenate([centers, candidates.frames[:1]])
                candidates.compare(centers, len(centers) - 1)
        return centers


def _check_periods(period: Any, n_features: int) -> np.ndarray:
    """Return one period for each feature, infinite where there is none."""
    periods = list(period) if np.ndim(period) else [period] * n_features
    if len(periods) != n_features:
        raise ValueError(f"period has {len(periods)} entries, but X has {n_features} features.")
    return np.array(
        [math.inf if each in (None, math.inf) else check_real(each, "period") for each in periods]
    )


def looks_like_radians(frames: np.ndarray, periods: Any) -> bool:
    """Whether there are features with the period 360, and none of them goes beyond 2π."""
    angles = _sample(frames)[:, [period == 360 for period in periods]]
    return bool(0 < np.fmax.reduce(np.abs(angles), axis=None, initial=0) < 1.001 * math.tau)


def _sample(frames: np.ndarray) -> np.ndarray:
    return frames[:: max(len(frames) // 1000, 1)]


def _warn_of_wrong_units(frames: np.ndarray, periods: np.ndarray) -> None:
    if looks_like_radians(frames, periods):
        warn_user(
            "The features with period 360 stay within ±2π. Are the angles in radians and the "
            "period in degrees?",
        )
    sample = _sample(frames)
    spans = np.fmax.reduce(sample) - np.fmin.reduce(sample)
    if (suspicious := spans > _SUSPICIOUS_PERIODS * periods).any():
        feature = suspicious.argmax()
        warn_user(
            f"Feature {feature} spans {spans[feature]:.4g}, many times its period of "
            f"{periods[feature]:.4g}. Are the angles in degrees and the period in radians?",
        )
