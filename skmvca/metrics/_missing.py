"""The Euclidean distance over the features that both rows have, scaled up to all features."""

import numpy as np

from .._jit import kernel


def nan_euclidean(
    left: np.ndarray, right: np.ndarray, *, squared: bool = False, missing_values: float = np.nan
) -> np.ndarray:
    """Do as scikit-learn does, but by differences: its BLAS loses digits, and by block shape."""
    left, right = (np.where(side == missing_values, np.nan, side) for side in (left, right))
    squares = np.empty((len(left), len(right)))
    _fill_squares(squares, left, right)
    return squares if squared else np.sqrt(squares)


@kernel
def _fill_squares(out: np.ndarray, left: np.ndarray, right: np.ndarray) -> None:
    for row in range(len(left)):
        for column in range(len(right)):
            total, n_known = 0.0, 0
            for feature in range(left.shape[1]):
                gap = left[row, feature] - right[column, feature]
                total += 0.0 if np.isnan(gap) else gap * gap
                n_known += not np.isnan(gap)
            out[row, column] = total * left.shape[1] / n_known
