"""Whole matrices of dissimilarities."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from .._threads import Workers, slices
from .._validation import check_fits_in_memory
from ._points import Points
from ._precomputed import RectanglePoints
from ._stored import condensed_offsets
from ._table import Metric, choose_metric, prepare

# Strips per thread, so that small inputs still share out evenly.
_LEAST_STRIPS = 8
# Less work than this is not worth a call of its own, let alone a thread.
_SMALLEST_PART_OF_TILE = 16


def pairwise_dissimilarities(
    X: Any,
    Y: Any = None,
    *,
    metric: Metric = "auto",
    metric_params: Mapping[str, Any] | None = None,
    n_jobs: int | None = None,
) -> np.ndarray:
    """Compute the dissimilarity between each row of X and each row of Y.

    Parameters
    ----------
    X : array-like, sparse matrix or sequence of length n_X
        Rows in the form that `metric` takes.
    Y : the same kind as X, of length n_Y, default=None
        If None, X is compared with itself.
    metric : str or callable, default="auto"
        Any metric of :class:`MinVarianceClustering`.
    metric_params : dict, default=None
        Keyword arguments for the metric.
    n_jobs : int, default=None
        The number of threads. None means every available core.

    Returns
    -------
    dissimilarities : ndarray of shape (n_X, n_Y)
        In float64. Without Y it is exactly symmetric, with zeros on the diagonal.

    Examples
    --------
    >>> from skmvca import pairwise_dissimilarities
    >>> pairwise_dissimilarities(["CC"], ["CCO", "CC"])
    array([[0.2, 0. ]])
    """
    workers = Workers.from_n_jobs(n_jobs)
    if Y is None:
        points, _ = prepare(X, metric, metric_params, workers)
        return square_matrix(points, np.arange(len(points)), workers)
    if metric == "precomputed":
        n_columns = np.shape(Y)[0]
        points = RectanglePoints(np.empty((0, n_columns))).extended(X)
        return _rectangle(points, np.arange(n_columns, len(points)), np.arange(n_columns), workers)
    if metric == "auto":
        choices = {choose_metric(X)[0], choose_metric(Y)[0]}
        metric = "euclidean" if "euclidean" in choices else min(choices)
    first, _ = prepare(X, metric, metric_params, workers)
    points = first.extended(Y)
    return _rectangle(points, np.arange(len(first)), np.arange(len(first), len(points)), workers)


def _allocate(*shape: int) -> np.ndarray:
    size = " × ".join(f"{length:,}" for length in shape)
    advice = "Ward's clustering and the splitter need no matrix: pass them the rows themselves."
    check_fits_in_memory(8.0 * np.prod(shape, dtype=float), f"A matrix of {size} values", advice)
    return np.empty(shape)


def _strips(points: Points, n_rows: int, n_columns: int, workers: Workers) -> list[slice]:
    even_share = -(-n_rows // (_LEAST_STRIPS * workers.n_threads))
    most = points.tile_side**2 // n_columns
    return slices(n_rows, max(1, min(even_share, most), most // _SMALLEST_PART_OF_TILE))


def _rectangle(
    points: Points, rows: np.ndarray, columns: np.ndarray, workers: Workers
) -> np.ndarray:
    out = _allocate(len(rows), len(columns))

    def fill(strip: slice) -> None:
        out[strip] = points.block(rows[strip], columns)

    workers.at_most(points.max_threads).map(fill, _strips(points, len(rows), len(columns), workers))
    return out


def _visit_upper_triangle(
    points: Points,
    rows: np.ndarray,
    visit: Callable[[slice, np.ndarray, np.ndarray], None],
    workers: Workers,
) -> None:
    """Give `visit` each strip of rows, its square on the diagonal and the block to the right."""

    def compute(strip: slice) -> None:
        own, rest = rows[strip], rows[strip.stop :]
        right = points.block(own, rest) if len(rest) else np.empty((len(own), 0))
        visit(strip, points.block(own, own), right)

    strips = _strips(points, len(rows), len(rows), workers)
    workers.at_most(points.max_threads).map(compute, strips, "Dissimilarities")


def square_matrix(points: Points, rows: np.ndarray, workers: Workers) -> np.ndarray:
    """Return the symmetric matrix among `rows`."""
    out = _allocate(len(rows), len(rows))

    def fill(strip: slice, square: np.ndarray, right: np.ndarray) -> None:
        upper = np.triu(square, 1)
        out[strip, strip] = upper + upper.T
        out[strip, strip.stop :] = right
        out[strip.stop :, strip] = right.T

    _visit_upper_triangle(points, rows, fill, workers)
    return out


def condensed_matrix(points: Points, rows: np.ndarray, workers: Workers) -> np.ndarray:
    """Return the upper triangle among `rows`, in SciPy's condensed form."""
    n_rows = len(rows)
    out = _allocate(n_rows * (n_rows - 1) // 2)
    offsets = condensed_offsets(n_rows).tolist()

    def fill(strip: slice, square: np.ndarray, right: np.ndarray) -> None:
        for local, row in enumerate(range(strip.start, strip.stop)):
            offset = offsets[row]
            out[offset + row + 1 : offset + strip.stop] = square[local, local + 1 :]
            out[offset + strip.stop : offset + n_rows] = right[local]

    _visit_upper_triangle(points, rows, fill, workers)
    return out
