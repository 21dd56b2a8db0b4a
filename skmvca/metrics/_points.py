"""The interface that every metric implements."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from .._remote import dask_client
from .._shortlists import Offer, offer_block
from .._threads import check_cancelled, slices
from ._groups import Groups, add_squares


class Points(ABC):
    """Validated rows, together with the dissimilarity between them.

    Rows are named by int64 index arrays. A value must not depend on what else is asked for in the
    same call, and equal rows must give exactly 0. Methods are called from several threads at once.

    A metric needs the three abstract methods, and `sort_keys` for results that do not depend on
    row order. The others are derived from `block`, and are overridden only for speed.
    """

    #: Whether a pair costs so much that a matrix of modest size should be computed only once.
    costly = False
    #: Whether values are only looked up, which costs less than sending them to a cluster.
    stored = False
    #: Rows on each side of a block that takes well under a second.
    tile_side = 512
    #: How many such sides `group_sums` should be given at once.
    tiles_per_stripe = 1
    #: How many such sides `offer` should be given at once.
    tiles_per_offer = 1
    #: The most threads that may work on these points at once.
    max_threads = 1024
    #: Whether no dissimilarity can exceed 1, so that one minus it is a similarity.
    bounded = False
    #: Whether the metric has parameters that were estimated from all rows alike.
    estimated = False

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

    def client_for(self, n_pairs: float) -> Any:
        """Return the Dask client that should compare so many pairs, or None to do so here."""
        return None if self.stored else dask_client(n_pairs)

    def identity(self) -> Any:
        """Return something picklable that determines every dissimilarity, to key a cache."""
        return self

    def paired(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Return the dissimilarity of each row to the column at the same position."""
        values = np.empty(len(rows))
        order = np.argsort(rows, kind="stable")
        for run in np.split(order, np.flatnonzero(np.diff(rows[order])) + 1):
            check_cancelled()
            values[run] = self.block(rows[run[:1]], columns[run]).ravel()
        return values

    def offer(self, rows: np.ndarray, columns: np.ndarray) -> Offer:
        """Return a function that offers each pair to both ends' lists; once on the diagonal."""
        return partial(offer_block, self.block(rows, columns), rows is columns)

    def group_sums(self, left: Groups, right: Groups) -> np.ndarray:
        """Return the weighted sum of squared dissimilarities across each pair of groups."""
        sums = np.zeros((left.n_groups, right.n_groups))
        left_owners, right_owners = left.owners(), right.owners()
        for down in slices(len(left.members), self.tile_side):
            for across in slices(len(right.members), self.tile_side):
                check_cancelled()
                block = self.block(left.members[down], right.members[across])
                row_side = left_owners[down], left.weights[down]
                add_squares(sums, block, *row_side, right_owners[across], right.weights[across])
        return sums

    def mean_square_floors(self, groups: Groups) -> Callable[[slice, slice], np.ndarray] | None:
        """Return a cheap source of float32 lower bounds on `group_sums` over both groups' sizes.

        Its result is valid until the same thread calls it again.
        """
        return None

    def scan_work(self, share: float, *, exact: bool) -> float:
        """Estimate the time to scan `share` as many groups as rows, where the rows take 1."""
        return 1.0

    def centroids(self, groups: Groups) -> "Points | None":
        """Return the groups' centres of mass, if the dissimilarity is a Euclidean distance."""
        return None
