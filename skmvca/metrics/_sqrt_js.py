"""The distance between transition matrices: the sum over rows of sqrt(Jensen-Shannon)."""

import copy
import hashlib
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse

from .._threads import slices
from .._validation import check_fits_in_memory
from ._points import Points
from ._sqrt_js_kernels import LANES, ROW_SUM_TOLERANCE, SparseRows, add_divergences, store_matrix

_ENTRIES_PER_BLOCK = 4e8
_BYTES_PER_ENTRY = 20
_ACCEPTED = (
    "sqrt_js needs transition matrices on shared states, of shape (n_systems, n_states, n_states) "
    "or flattened to (n_systems, n_states ** 2)"
)


class TransitionPoints(Points):
    """Row-stochastic matrices on shared states, of which only the non-zeros are kept."""

    costly = True

    def __init__(self, X: Any, *, row_weights: Any = None) -> None:
        self._stack = _sparse_rows(X)
        self.n_states = self._stack.starts.shape[1] - 1
        if row_weights is None:
            row_weights = np.ones(self.n_states)
        self.row_weights = check_state_weights(row_weights, self.n_states, "row_weights")
        pair_cost = len(self._stack.probabilities) / len(self) + 8 * self.n_states
        n_strips = round(math.sqrt(_ENTRIES_PER_BLOCK / pair_cost) / LANES)
        self.tile_side = min(max(n_strips, 1) * LANES, Points.tile_side)

    def __len__(self) -> int:
        return len(self._stack.starts)

    def block(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return self.weighted_block(rows, columns, self.row_weights)

    def weighted_block(
        self, rows: np.ndarray, columns: np.ndarray, weights: np.ndarray
    ) -> np.ndarray:
        """Return `block` under other row weights. States of weight zero cost nothing."""
        symmetric = rows is columns
        # Fresh copies have one type, so the kernel is compiled only once.
        rows, columns = np.array(rows, dtype=np.int64), np.array(columns, dtype=np.int64)
        panel = np.zeros((self.n_states, 2, LANES))
        out = np.zeros((len(rows), len(columns)))
        for strip in slices(len(columns), LANES):
            needed = rows[: strip.stop] if symmetric else rows
            part = np.zeros((len(needed), strip.stop - strip.start))
            add_divergences(self._stack, weights, needed, columns[strip], panel, part)
            out[: len(needed), strip] = part
        return np.maximum(out, out.T) if symmetric else out

    def extended(self, X: Any) -> "TransitionPoints":
        new = _sparse_rows(X)
        if (n_states := new.starts.shape[1] - 1) != self.n_states:
            raise ValueError(
                f"The new transition matrices have {n_states} states, but the others have "
                f"{self.n_states}. Make them all with one fitted TransitionMatrixTransformer."
            )
        new = new._replace(starts=new.starts + len(self._stack.probabilities))
        joined = copy.copy(self)
        joined._stack = SparseRows(*map(np.concatenate, zip(self._stack, new, strict=True)))
        return joined

    def sort_keys(self) -> np.ndarray:
        keys = []
        for starts in self._stack.starts:
            digest = hashlib.sha256(np.diff(starts).data)
            digest.update(self._stack.destinations[starts[0] : starts[-1]].data)
            digest.update(self._stack.probabilities[starts[0] : starts[-1]].data)
            keys.append(digest.hexdigest())
        return np.array(keys)


def looks_like_transition_matrices(X: np.ndarray) -> bool:
    """Whether `X` is a stack of square matrices, or flattened ones whose rows all sum to 1."""
    n_states = _count_states(X.shape)
    if X.dtype.kind not in "biuf" or n_states == 0:
        return False
    if X.ndim == 3:
        return True
    return n_states > 1 and all(
        matrix.min() >= 0 and np.abs(matrix.sum(axis=1) - 1).max() <= ROW_SUM_TOLERANCE
        for matrix in _matrices(X, n_states)
    )


def _count_states(shape: tuple[int, ...]) -> int:
    """Return the side of the matrices in a stack of this shape, or 0 if it is no such stack."""
    side = math.isqrt(math.prod(shape[1:]))
    return side if shape[1:] in ((side, side), (side * side,)) and shape[0] > 0 else 0


def _matrices(X: Any, n_states: int) -> Iterator[np.ndarray]:
    """Yield the matrices one at a time, so that a conversion never copies the whole stack."""
    for system in range(X.shape[0]):
        matrix = X[[system]].toarray() if sparse.issparse(X) else X[system]
        yield np.ascontiguousarray(matrix, dtype=np.float64).reshape(n_states, n_states)


def _sparse_rows(X: Any) -> SparseRows:
    try:
        X = X.tocsr() if sparse.issparse(X) else np.asarray(X)
    except ValueError as error:
        raise ValueError(f"{_ACCEPTED}; got matrices of different shapes.") from error
    n_states = _count_states(X.shape)
    if n_states == 0 or X.dtype.kind not in "biufO":
        raise ValueError(f"{_ACCEPTED}; got shape {X.shape} and type {X.dtype}.")
    sizes = [np.count_nonzero(matrix != 0) for matrix in _matrices(X, n_states)]
    n_entries = int(sum(sizes))
    check_fits_in_memory(
        n_entries * _BYTES_PER_ENTRY,
        f"Comparing transition matrices with {n_entries:,} non-zeros",
        "Use fewer states.",
    )
    stack = SparseRows(
        starts=np.empty((len(sizes), n_states + 1), dtype=np.int64),
        destinations=np.empty(n_entries, dtype=np.uint32),
        probabilities=np.empty(n_entries),
        p_log_p=np.empty(n_entries),
    )
    stack.starts[:, 0] = np.cumsum(sizes) - sizes
    for system, matrix in enumerate(_matrices(X, n_states)):
        if (row := store_matrix(matrix, stack, system)) >= 0:
            raise ValueError(
                f"A transition matrix holds probabilities, but row {row} of system {system} "
                f"{_describe_fault(matrix[row])}"
            )
    return stack


def _describe_fault(row: np.ndarray) -> str:
    if not np.isfinite(row).all():
        return "holds NaN or infinity."
    if row.min() < 0:
        return f"holds the negative value {row.min():g}."
    if not row.any():
        return (
            "is empty. Fill it with the system's state frequencies, as "
            "TransitionMatrixTransformer does."
        )
    return f"sums to {row.sum():g}, not 1. Divide counts by their row sums."


def check_state_weights(values: Any, n_states: int, name: str) -> np.ndarray:
    """Return one non-negative float for each state."""
    weights = np.asarray(values)
    if weights.shape != (n_states,) or weights.dtype.kind not in "biuf":
        raise ValueError(
            f"{name} must hold one number for each of the {n_states} states; got shape "
            f"{weights.shape} and type {weights.dtype}."
        )
    if not (np.isfinite(weights).all() and weights.min() >= 0 and weights.any()):
        raise ValueError(f"{name} must be finite and non-negative, and not all zero.")
    return weights.astype(np.float64)
