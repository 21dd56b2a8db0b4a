"""The interface that every metric implements."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np


class Points(ABC):
    """Validated rows, together with the dissimilarity between them.

    Rows are named by int64 index arrays. A value must not depend on what else is asked for in the
    same call, and equal rows must give exactly 0. Methods are called from several threads at once.
    """

    #: Whether a pair costs so much that a matrix of modest size should be computed only once.
    costly = False
    #: Rows on each side of a block that takes well under a second.
    tile_side = 512

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def block(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Return the float64 dissimilarities, of shape (len(rows), len(columns))."""

    @abstractmethod
    def extended(self, X: Any) -> "Points":
        """Validate new rows, and return points that hold these rows followed by the new ones."""

    def sort_keys(self) -> np.ndarray | None:
        """Return one sortable key a row, equal only for equal rows, or None if there is none."""
        return None
