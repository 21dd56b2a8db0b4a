"""Check the matrices that users compute themselves."""

import math
from typing import Any

import numpy as np
from scipy import sparse

from .._threads import Workers, slices
from ._arrays import as_numeric, row_chunks
from ._points import Points
from ._stored import StoredPoints, condensed_offsets

_SYMMETRY_TILE = 256


def precomputed_points(X: Any, workers: Workers) -> Points:
    """Check a square or condensed matrix, up to the rounding that computing one leaves."""
    matrix = _as_dense(X)
    if matrix.ndim == 1:
        n_rows = _condensed_rows(matrix)
        if n_rows * (n_rows - 1) // 2 != len(matrix):
            raise ValueError(f"No condensed matrix has {len(matrix)} entries, n(n - 1)/2 for no n.")
    elif matrix.ndim == 2:
        n_rows = len(matrix)
    else:
        raise ValueError(f"A precomputed matrix has one or two axes; got shape {matrix.shape}.")
    largest = _check_values(matrix, workers)
    if matrix.ndim == 2:
        _check_square(matrix, _rounding(matrix) * largest, workers)
    points = StoredPoints(matrix, n_rows)
    points.bounded = largest <= 1 + _rounding(matrix)
    return points


class RectanglePoints(Points):
    """Training rows known only by their number, then new rows with a value for each of them."""

    stored = True

    def __init__(self, rectangle: np.ndarray) -> None:
        self._rectangle = rectangle

    def __len__(self) -> int:
        return sum(self._rectangle.shape)

    def extended(self, X: Any) -> Points:
        rectangle, n_train = _as_dense(X), self._rectangle.shape[1]
        if rectangle.ndim != 2 or rectangle.shape[1] != n_train:
            raise ValueError(
                f"With metric='precomputed', new rows need shape (n_new, {n_train}): one column "
                f"for each training row. Got {rectangle.shape}. Reshape your data."
            )
        _check_values(rectangle, Workers())
        return RectanglePoints(rectangle)

    def block(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        values = self._rectangle[np.ix_(rows - self._rectangle.shape[1], columns)]
        return np.maximum(values, 0.0, dtype=np.float64)


def _as_dense(X: Any) -> np.ndarray:
    if sparse.issparse(X):
        raise TypeError("A precomputed matrix must be dense: a sparse one leaves pairs unknown.")
    matrix = as_numeric(X, any_shape=True)
    # Only types that a kernel cannot read are converted.
    readable = matrix.dtype.isnative and matrix.dtype.char not in "?eg"
    return matrix if readable else matrix.astype(np.float32 if matrix.itemsize < 8 else np.float64)


def _condensed_rows(condensed: np.ndarray) -> int:
    return (1 + math.isqrt(1 + 8 * len(condensed))) // 2


def _rounding(matrix: np.ndarray) -> float:
    """The relative error to allow: a root of rounded squares keeps half of the digits."""
    return float(np.sqrt(np.finfo(matrix.dtype).eps)) if matrix.dtype.kind == "f" else 0.0


def _locate(matrix: np.ndarray, position: int) -> str:
    if matrix.ndim == 2:
        row, column = divmod(position, matrix.shape[1])
    else:
        offsets = condensed_offsets(_condensed_rows(matrix))
        row = int(np.searchsorted(offsets + np.arange(len(offsets)), position)) - 1
        column = position - offsets[row]
    return f"{matrix.flat[position]} at row {row}, column {column}"


def _check_values(matrix: np.ndarray, workers: Workers) -> float:
    """Refuse NaN, infinite and negative values, and return the largest."""
    cells = matrix.T if matrix.flags.f_contiguous else matrix
    extremes = workers.map(lambda rows: (cells[rows].min(), cells[rows].max()), row_chunks(cells))
    smallest, largest = float(np.min(extremes)), float(np.max(extremes))
    if np.isnan(largest):
        problem, position = "contains NaN", matrix.argmax()
    elif largest == np.inf:
        problem, position = "contains infinity", matrix.argmax()
    elif smallest < -_rounding(matrix) * max(largest, 0):
        problem, position = "is negative", matrix.argmin()
    else:
        return largest
    prefix = "Negative values in data. " if problem == "is negative" else ""
    raise ValueError(f"{prefix}The precomputed matrix {problem}: {_locate(matrix, int(position))}.")


def _check_square(matrix: np.ndarray, tolerance: float, workers: Workers) -> None:
    if matrix.shape[0] != matrix.shape[1]:
        raise ValueError(f"A precomputed matrix must be square; got shape {matrix.shape}.")
    row = int(matrix.diagonal().argmax())
    if matrix[row, row] > tolerance:
        raise ValueError(
            f"The precomputed matrix has {matrix[row, row]} on its diagonal at row {row}, where a "
            "dissimilarity is 0. If it holds similarities, pass 1 - similarity."
        )
    stripes = slices(len(matrix), _SYMMETRY_TILE)

    def worst_asymmetry(first: int) -> tuple[float, int, int]:
        down, worst = stripes[first], (0.0, 0, 0)
        for across in stripes[first:]:
            gaps = np.subtract(matrix[down, across], matrix[across, down].copy().T, dtype=float)
            row, column = divmod(int(np.abs(gaps, out=gaps).argmax()), gaps.shape[1])
            worst = max(worst, (gaps[row, column], down.start + row, across.start + column))
        return worst

    gap, row, column = max(workers.map(worst_asymmetry, range(len(stripes))))
    if gap > tolerance:
        raise ValueError(
            f"The precomputed matrix is not symmetric: {matrix[row, column]} at row {row}, "
            f"column {column}, but {matrix[column, row]} at row {column}, column {row}."
        )
