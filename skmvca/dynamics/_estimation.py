"""Maximum-likelihood transition matrices from counts."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg
from sklearn.exceptions import ConvergenceWarning

from .._threads import Workers
from .._validation import check_fits_in_memory
from .._warn import warn_user
from ._connectivity import connected_sets, entry_rows, within_sets
from ._counting import Counts

_MAX_NEWTON_STEPS = 200
_TOLERANCE = 1e-12
_LARGEST_EXPONENT = 600


def check_stack_fits(n_systems: int, n_states: int) -> None:
    """Refuse more dense matrices than memory holds."""
    check_fits_in_memory(
        8 * n_systems * n_states**2,
        f"A stack of {n_systems:,} transition matrices on {n_states:,} states",
        "Use fewer states, for instance with a larger min_distance.",
    )


def estimate_stack(counts: Counts, reversible: bool, workers: Workers) -> np.ndarray:
    """Return every system's transition matrix, in shape (n_systems, n_states, n_states)."""
    n_systems, n_states = len(counts), counts[0].shape[0]
    check_stack_fits(n_systems, n_states)
    matrices = np.empty((n_systems, n_states, n_states))
    workers.map(
        lambda index: estimate_transition_matrix(counts[index], reversible, out=matrices[index]),
        range(n_systems),
    )
    return matrices


def state_frequencies(counts: sparse.csr_array) -> np.ndarray:
    """Return how often each state starts or ends a transition, as shares that sum to 1."""
    visits = counts.sum(axis=0) + counts.sum(axis=1)
    return visits / visits.sum()


def estimate_transition_matrix(
    counts: sparse.csr_array, reversible: bool, out: np.ndarray | None = None
) -> np.ndarray:
    """Return the dense row-stochastic estimate. Empty rows take the state frequencies."""
    weights = _balance(counts) if reversible else counts
    totals = weights.sum(axis=1)
    probabilities = weights.data / np.repeat(totals, np.diff(weights.indptr))
    matrix = sparse.csr_array((probabilities, weights.indices, weights.indptr), shape=counts.shape)
    dense = matrix.toarray(out=out)
    if not totals.all():
        dense[totals == 0] = state_frequencies(counts)
    return dense


def _balance(counts: sparse.csr_array) -> sparse.csr_array:
    """Return the counts that the reversible maximum-likelihood model expects.

    That model keeps each row's total, and deals the c_ij + c_ji crossings between two states out
    in the odds exp(v_i - v_j). Between connected sets the likelihood peaks at infinite odds, so
    those one-way counts stay as they are.
    """
    sets = connected_sets(counts)
    inside = within_sets(counts, sets)
    crossings = (inside + inside.T).tocsr().astype(np.float64)
    crossings.data *= _forward_shares(crossings, inside.sum(axis=1), sets)
    return crossings if inside is counts else crossings + (counts - inside)


def _forward_shares(
    crossings: sparse.csr_array, totals: np.ndarray, sets: np.ndarray
) -> np.ndarray:
    """Find the v that keeps the row totals, and return 1 / (1 + exp(v_j - v_i)) for each entry.

    The problem is convex. Newton's method needs a few steps where the usual fixed-point iteration
    needs about as many as the slowest process lasts.
    """
    rows, columns = entry_rows(crossings), crossings.indices.astype(np.intp)
    # An anchor collects its set's rounding errors, which only the busiest state can absorb.
    busiest_first = np.argsort(-totals, kind="stable")
    anchors = busiest_first[np.unique(sets[busiest_first], return_index=True)[1]]
    pattern = (crossings.indices, crossings.indptr)
    loops = np.flatnonzero(rows == columns)
    log_odds = np.zeros(crossings.nnz)
    for _ in range(_MAX_NEWTON_STEPS):
        odds_against = np.exp(-log_odds.clip(min=-_LARGEST_EXPONENT))
        shares = 1 / (1 + odds_against)
        expected = sparse.csr_array((crossings.data * shares, *pattern), shape=crossings.shape)
        shortfall = totals - expected.sum(axis=1)
        if (np.abs(shortfall) <= _TOLERANCE * totals).all():
            return shares
        expected.data *= odds_against * shares
        expected.data[loops] = 0
        step = _solve_laplacian(expected, shortfall, anchors)
        change = step[rows] - step[columns]
        # With this damping every step raises the likelihood, so no line search is needed.
        largest = np.abs(change).max()
        log_odds += change * (np.log1p(largest) / largest if largest > 0.1 else 1)
    warn_user("The reversible estimate did not converge.", ConvergenceWarning)
    return shares


def _solve_laplacian(edges: sparse.csr_array, right: np.ndarray, anchors: np.ndarray) -> np.ndarray:
    """Solve with the Laplacian of `edges`, made regular by tying down one anchor in each set."""
    degrees = edges.sum(axis=1)
    degrees[anchors] += 1
    laplacian = LinearOperator(edges.shape, lambda x: degrees * x - edges @ x, dtype=np.float64)
    jacobi = LinearOperator(edges.shape, lambda x: x / degrees, dtype=np.float64)
    return cg(laplacian, right, rtol=1e-5, M=jacobi)[0]
