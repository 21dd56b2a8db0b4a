"""Which states make systems differ."""

from typing import Any

import numpy as np

from .metrics import TransitionPoints


def state_differences(
    first: Any, second: Any, *, row_weights: Any = None, subtract_within: bool = False
) -> np.ndarray:
    """Split the ``sqrt_js`` distance between two systems, or two groups, into its states.

    Parameters
    ----------
    first, second : array-like of shape (n_states, n_states) or (n_systems, n_states, n_states)
        A transition matrix, or a group of them, on shared states.
    row_weights : array-like of shape (n_states,), default=None
        The weight of each state, as in the metric. To rank states, pass the mean populations of
        the two groups: with None, a state that neither visits can come out on top.
    subtract_within : bool, default=False
        Subtract half of each group's own mean difference. A state that is merely noisy then
        scores about 0, possibly a little below.

    Returns
    -------
    differences : ndarray of shape (n_states,)
        Each state's square-root Jensen-Shannon divergence, averaged over the pairs across the
        two groups. Without `subtract_within`, the sum is the mean distance between the groups.

    Examples
    --------
    >>> from skmvca import state_differences
    >>> state_differences([[1, 0], [0.5, 0.5]], [[0, 1], [0.5, 0.5]]).round(4)
    array([0.8326, 0.    ])
    """
    points = TransitionPoints(_as_stack(first), row_weights=row_weights)
    left = np.arange(len(points))
    points = points.extended(_as_stack(second))
    right = np.arange(len(left), len(points))
    differences = np.zeros(points.n_states)
    for state in range(points.n_states):
        only_state = np.where(np.arange(points.n_states) == state, points.row_weights, 0)
        differences[state] = points.weighted_block(left, right, only_state).mean()
        for group in (left, right):
            if subtract_within and len(group) > 1:
                total = points.weighted_block(group, group, only_state).sum()
                differences[state] -= total / (2 * len(group) * (len(group) - 1))
    return differences


def _as_stack(matrices: Any) -> np.ndarray:
    array = np.asarray(matrices)
    is_one_matrix = array.ndim == 1 or (
        # A square could also be flattened matrices, whose rows sum to n_states and not to 1.
        array.ndim == 2 and 0 < len(array) == array.shape[1] and array[0].sum() < 1.5
    )
    return array[None] if is_one_matrix else array
