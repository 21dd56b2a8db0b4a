"""Lump the states of one Markov model into macrostates."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ._clustering import MinVarianceClustering
from ._validation import check_integer
from ._warn import warn_user
from .dynamics import stationary_distribution
from .metrics import TransitionPoints, check_state_weights, pairwise_dissimilarities

_ROUNDING = 1e-12
# Not zero, so that a state without population can still be a macrostate if there is no other.
_LEAST_SHARE = 1e-9
_RARE_SHARE = 0.05


def coarse_grain(
    T: Any, n_macrostates: int, *, populations: Any = None, refine: bool = True
) -> tuple[np.ndarray, np.ndarray]:
    """Group states that lead to the same places, and return the model on those groups.

    The rows of `T` are clustered by Ward's method on the square root of their Jensen-Shannon
    divergence. Estimate `T` from the full counts (``equalize=False``). There is a warning if a
    macrostate holds under 5% of the population and is more often left than kept.

    Parameters
    ----------
    T : array-like or sparse matrix of shape (n_states, n_states)
        A transition matrix, whose rows sum to 1.
    n_macrostates : int
        The number of groups.
    populations : array-like of shape (n_states,), default=None
        The weight of each state, in the clustering and in the coarse matrix. This keeps the noisy
        rows of rare states from becoming macrostates. With None, states count alike in the
        clustering, and by the stationary distribution of `T` in the coarse matrix.
    refine : bool, default=True
        Afterwards move states to the macrostate whose centre is nearest, which lowers the same
        variance. Greedy merging alone leaves a boundary wherever its early merges happened to end.

    Returns
    -------
    labels : ndarray of shape (n_states,)
        The macrostate of each state, numbered in order of first appearance.
    coarse : ndarray of shape (n_macrostates, n_macrostates)
        The probability of going from one macrostate to another. Within a macrostate, states count
        by their population, or equally if none has any.

    Examples
    --------
    >>> from skmvca import coarse_grain
    >>> T = [[0.5, 0.4, 0.1], [0.4, 0.5, 0.1], [0.1, 0.1, 0.8]]
    >>> labels, coarse = coarse_grain(T, 2)
    >>> labels
    array([0, 0, 1])
    >>> coarse
    array([[0.9, 0.1],
           [0.2, 0.8]])
    """
    check_integer(n_macrostates, "n_macrostates")
    matrix = np.asarray(T.toarray() if sparse.issparse(T) else T, dtype=np.float64)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise ValueError(f"T must be one square transition matrix; got shape {matrix.shape}.")
    TransitionPoints(matrix[None])  # Refuses rows that are not probabilities.
    matrix = matrix / matrix.sum(axis=1, keepdims=True)
    if populations is None:
        weights, masses = stationary_distribution(matrix), np.ones(len(matrix))
    else:
        weights = check_state_weights(populations, len(matrix), "populations")
        masses = np.maximum(weights / (weights.sum() or 1), _LEAST_SHARE)

    distances = pairwise_dissimilarities(matrix, metric="jensenshannon")
    model = MinVarianceClustering(n_macrostates, metric="precomputed")
    clusters = model.fit(distances, sample_weight=masses).labels_
    labels = pd.factorize(_settle(clusters, distances**2, masses) if refine else clusters)[0]
    members = np.eye(n_macrostates)[labels]
    totals = weights @ members
    flux = (members.T * np.where(totals[labels] > 0, weights, 1)) @ matrix @ members
    coarse = flux / flux.sum(axis=1, keepdims=True)
    _warn_of_fleeting(totals / (totals.sum() or 1), coarse.diagonal(), populations is not None)
    return labels, coarse


def _warn_of_fleeting(shares: np.ndarray, stays: np.ndarray, is_weighted: bool) -> None:
    for macrostate in np.flatnonzero((shares < _RARE_SHARE) & (stays < 0.5)):
        warn_user(
            f"Macrostate {macrostate} is not metastable: its population is "
            f"{shares[macrostate]:.2g} and its self-transition probability {stays[macrostate]:.2f}."
            f" Try {'' if is_weighted else 'populations=, '}fewer macrostates or a shorter lag.",
        )


def _settle(labels: np.ndarray, squared: np.ndarray, masses: np.ndarray) -> np.ndarray:
    """Run Lloyd's iteration on squared distances, short of emptying a cluster.

    It ends because the square root of Jensen-Shannon embeds in a Euclidean space.
    """
    n_clusters, states = labels.max() + 1, np.arange(len(labels))
    while True:
        shares = np.eye(n_clusters)[labels] * masses[:, None] / np.bincount(labels, masses)
        to_members = squared @ shares
        to_centers = to_members - (shares * to_members).sum(axis=0) / 2
        gains = to_centers[states, labels] - to_centers.min(axis=1)
        moved = np.where(gains > _ROUNDING, to_centers.argmin(axis=1), labels)
        if (moved == labels).all() or len(np.unique(moved)) < n_clusters:
            return labels
        labels = moved
