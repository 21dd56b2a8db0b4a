"""Weighted groups of points, and sums of squared dissimilarities between groups."""

from typing import NamedTuple

import numpy as np

from .._jit import allocating_kernel, helper

# Neighbouring columns share a group, so adding them in turn would wait for each sum.
_FLUSH_STRIDE = 16


class Groups(NamedTuple):
    """Group g holds the points `members[starts[g]:starts[g + 1]]`. No group is empty."""

    members: np.ndarray
    weights: np.ndarray
    starts: np.ndarray

    @classmethod
    def from_labels(cls, labels: np.ndarray, rows: np.ndarray, weights: np.ndarray) -> "Groups":
        """Group `rows` by `labels`, which number the groups from 0, keeping their order."""
        order = np.argsort(labels, kind="stable")
        return cls(rows[order], weights[order], starts_of(np.bincount(labels)))

    @classmethod
    def singletons(cls, rows: np.ndarray, weights: np.ndarray) -> "Groups":
        """Make each row a group."""
        return cls(rows, weights, np.arange(len(rows) + 1))

    @property
    def n_groups(self) -> int:
        return len(self.starts) - 1

    def lengths(self) -> np.ndarray:
        """Return each group's number of members."""
        return np.diff(self.starts)

    def sizes(self) -> np.ndarray:
        """Return each group's total weight."""
        return np.add.reduceat(self.weights, self.starts[:-1])

    def owners(self) -> np.ndarray:
        """Return each member's group."""
        return np.repeat(np.arange(self.n_groups), self.lengths())

    def part(self, groups: slice) -> "Groups":
        """Return a view of consecutive groups."""
        starts = self.starts[groups.start : groups.stop + 1]
        span = slice(starts[0], starts[-1])
        return Groups(self.members[span], self.weights[span], starts - starts[0])

    def take(self, groups: np.ndarray) -> "Groups":
        """Return a copy of the given groups."""
        lengths = self.starts[groups + 1] - self.starts[groups]
        starts = starts_of(lengths)
        positions = np.arange(starts[-1]) + np.repeat(self.starts[groups] - starts[:-1], lengths)
        return Groups(self.members[positions], self.weights[positions], starts)


def starts_of(lengths: np.ndarray) -> np.ndarray:
    """Return where runs of the given lengths start, followed by where the last one ends."""
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=starts[1:])
    return starts


def runs_within(starts: np.ndarray, budget: int) -> list[slice]:
    """Cut runs into consecutive batches of at most `budget` items; a longer run stands alone."""
    batches, first = [], 0
    while first < len(starts) - 1:
        stop = max(first + 1, int(np.searchsorted(starts, starts[first] + budget, "right")) - 1)
        batches.append(slice(first, stop))
        first = stop
    return batches


@helper
def flush_sums(
    sums: np.ndarray, group: int, by_column: np.ndarray, owners: np.ndarray, weights: np.ndarray
) -> None:
    """Move one group's totals by column into its totals by the columns' groups."""
    for first in range(_FLUSH_STRIDE):
        # An unsigned index spares Numba's test for wrap-around.
        column = np.uint64(first)
        while column < np.uint64(len(owners)):
            sums[group, np.uint64(owners[column])] += weights[column] * by_column[column]
            column += np.uint64(_FLUSH_STRIDE)
    for lane in range(len(by_column)):
        by_column[lane] = 0.0


@allocating_kernel
def add_squares(
    sums: np.ndarray,
    block: np.ndarray,
    row_owners: np.ndarray,
    row_weights: np.ndarray,
    column_owners: np.ndarray,
    column_weights: np.ndarray,
) -> None:
    """Add the weighted squares of `block` to the sums of the groups that own its two sides."""
    n_rows, n_columns = block.shape
    by_column = np.zeros(n_columns)
    for row in range(n_rows):
        weight = row_weights[row]
        for column in range(n_columns):
            by_column[column] += weight * (block[row, column] * block[row, column])
        if row + 1 == n_rows or row_owners[row + 1] != row_owners[row]:
            flush_sums(sums, row_owners[row], by_column, column_owners, column_weights)


@allocating_kernel
def list_pairs(left: Groups, right: Groups, n_pairs: int) -> tuple[np.ndarray, ...]:
    """List the ends and the weight of every pair across left group g and right group g."""
    rows, columns = np.empty(n_pairs, np.int64), np.empty(n_pairs, np.int64)
    weights = np.empty(n_pairs)
    pair = 0
    for group in range(len(left.starts) - 1):
        for one in range(left.starts[group], left.starts[group + 1]):
            for other in range(right.starts[group], right.starts[group + 1]):
                rows[pair], columns[pair] = left.members[one], right.members[other]
                weights[pair] = left.weights[one] * right.weights[other]
                pair += 1
    return rows, columns, weights
