"""Sets of states that can all reach one another."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components


def connected_sets(matrix: sparse.csr_array) -> np.ndarray:
    """Label each state with its strongly connected set, from 0 up."""
    return connected_components(matrix, directed=True, connection="strong")[1]


def entry_rows(matrix: sparse.csr_array) -> np.ndarray:
    """Return the row of each stored entry, to go with `matrix.indices`."""
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))


def within_sets(matrix: sparse.csr_array, sets: np.ndarray) -> sparse.csr_array:
    """Return `matrix` without the entries that lead from one set to another."""
    if not sets.any():
        return matrix
    inside = matrix.copy()
    inside.data[sets[entry_rows(matrix)] != sets[matrix.indices]] = 0
    inside.eliminate_zeros()
    return inside


def cut_off_share(full: sparse.csr_array, thinned: sparse.csr_array) -> float:
    """Return the share of the full counts in states that thinning parts from their set.

    Where a connected set falls into pieces, all but its most visited piece count as cut off.
    """
    sets, pieces = connected_sets(full), connected_sets(thinned)
    visits = full.sum(axis=1)
    largest_piece = np.zeros(sets.max() + 1)
    np.maximum.at(largest_piece, sets, np.bincount(pieces, weights=visits)[pieces])
    return float(1 - largest_piece.sum() / visits.sum())
