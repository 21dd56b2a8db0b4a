"""Populations and timescales of Markov models that need not be connected."""

import numpy as np
from scipy import sparse

from .._validation import name_rows
from ._connectivity import connected_sets, entry_rows, within_sets
from ._counting import Counts, totals
from ._estimation import estimate_transition_matrix, state_frequencies
from ._warnings import NOTABLE_SHARE, warn_of_sampling


def stationary_distribution(matrix: np.ndarray, mass: np.ndarray | None = None) -> np.ndarray:
    """Return populations that the row-stochastic `matrix` leaves unchanged.

    Where several sets of states are never left, the matrix cannot weigh them against each other.
    Each then gets its share of `mass`, which by default is the same for every state.
    """
    graph = sparse.csr_array(matrix)
    sets = connected_sets(graph)
    origins = sets[entry_rows(graph)]
    populations = np.zeros(len(matrix))
    for closed in np.setdiff1d(sets, origins[origins != sets[graph.indices]]):
        members = np.flatnonzero(sets == closed)
        share = len(members) if mass is None else mass[members].sum()
        populations[members] = share * _solve_connected(matrix[np.ix_(members, members)])
    return populations / populations.sum()


def _solve_connected(matrix: np.ndarray) -> np.ndarray:
    # Summing the ways out, in place of 1 - T_ii, keeps the digits of a long-lived state.
    rates = matrix - np.diag(matrix.diagonal())
    rates -= np.diag(rates.sum(axis=1))
    rates[:, 0] = 1
    return np.linalg.solve(rates.T, np.eye(1, len(matrix))[0]).clip(min=0)


def populations_from_counts(counts: sparse.csr_array, reversible: bool) -> np.ndarray:
    """Return each connected set's stationary distribution, weighted by the counts inside it.

    One-way transitions are left out, or a run's last new state would absorb all the population.
    """
    inside = within_sets(counts, connected_sets(counts))
    if inside.nnz == 0:
        return state_frequencies(counts)
    matrix = estimate_transition_matrix(inside, reversible)
    return stationary_distribution(matrix, inside.sum(axis=1))


def slowest_timescales(
    counts: Counts, lagtime: int, reversible: bool, n_timescales: int
) -> np.ndarray:
    """Return, in frames, the timescales of each system's most visited connected set."""
    cores = [_largest_connected_counts(each) for each in counts]
    left_out = 1 - totals(cores) / totals(counts)
    if (split := np.flatnonzero(left_out > NOTABLE_SHARE)).size:
        warn_of_sampling(
            f"At lag {lagtime}, not all states of {name_rows(split, 'system')} reach each "
            f"other. The timescales leave out up to {left_out.max():.0%} of the transitions, "
            "and a slower process has not been sampled in both directions."
        )
    return lagtime * np.array([_relaxation_times(core, reversible, n_timescales) for core in cores])


def _largest_connected_counts(counts: sparse.csr_array) -> sparse.csr_array:
    """Return the counts among the states of the connected set that holds most of them."""
    sets = connected_sets(counts)
    visits = np.bincount(sets, weights=within_sets(counts, sets).sum(axis=1))
    members = np.flatnonzero(sets == visits.argmax())
    return counts[members][:, members]


def _relaxation_times(counts: sparse.csr_array, reversible: bool, n_times: int) -> np.ndarray:
    """Return the slowest -1 / ln|eigenvalue| of connected counts, in lags, padded with NaN."""
    times = np.full(n_times, np.nan)
    if counts.shape[0] == 1:
        return times
    matrix = estimate_transition_matrix(counts, reversible)
    if reversible:
        eigenvalues = np.linalg.eigvalsh(np.sqrt(matrix * matrix.T))
    else:
        eigenvalues = np.linalg.eigvals(matrix)
    moduli = np.sort(np.abs(eigenvalues))[::-1][1 : n_times + 1]
    with np.errstate(divide="ignore"):
        times[: len(moduli)] = np.where(moduli < 1 - 1e-14, -1 / np.log(moduli), np.inf)
    return times
