"""Take some rows of any input that an estimator accepts."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import get_tags

from .._columns import take_rows
from .._threads import Workers
from ..metrics import condensed_matrix, prepare
from ._labels import first_step


def row_taker(estimator: Any, X: Any) -> Callable[[np.ndarray], Any]:
    """Return a function from positions to those rows of X, in the form that X has."""
    if _takes_all_pairs(first_step(estimator)):
        matrix = X.tocsr() if sparse.issparse(X) else np.asarray(X)
        if matrix.ndim == 2:
            return lambda rows: matrix[np.ix_(rows, rows)]
        points, _ = prepare(matrix, "precomputed", None, Workers())
        return lambda rows: condensed_matrix(points, rows, Workers())
    return lambda rows: take_rows(X, rows)


def _takes_all_pairs(estimator: Any) -> bool:
    # AgglomerativeClustering takes a precomputed matrix without saying so in its tags.
    if getattr(estimator, "metric", None) == "precomputed":
        return True
    return hasattr(estimator, "__sklearn_tags__") and get_tags(estimator).input_tags.pairwise
