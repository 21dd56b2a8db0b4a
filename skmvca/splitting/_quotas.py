"""What each part must hold: its share of the rows, and enough of every stratum."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ._labels import Task

# Just inside 5%, so that the limit holds however a user rounds in checking it.
_SIZE_TOLERANCE = 0.05 - 1e-9
_LEAST_OF_FAIR_SHARE = 1 / 3
# Just inside the promised 0.2 SD, which leaves room for rounding the scores.
_MOST_MEAN_SHIFT = 0.195
#: Label amounts are whole multiples of one part in this many, so that their sums are exact.
LABEL_UNIT = 1000
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Quotas:
    """Each part's total of each column of `amounts` must reach `least`; column 0 counts rows."""

    amounts: sparse.csr_array
    least: np.ndarray
    most_rows: np.ndarray
    names: list[str]

    def unmet(self, parts: np.ndarray) -> list[str]:
        """Name the label quotas that some part misses, given the part of each row."""
        totals = (membership(parts, len(self.least)).T @ self.amounts).toarray()
        missed = np.flatnonzero((totals < self.least).any(axis=0))
        return list(dict.fromkeys(self.names[column] for column in missed if column))


def membership(labels: np.ndarray, n_labels: int) -> sparse.csr_array:
    """Return the matrix that has a one in each row, at its label."""
    ones, starts = np.ones(len(labels), bool), np.arange(len(labels) + 1, dtype=np.int32)
    return sparse.csr_array((ones, labels.astype(np.int32), starts), shape=(len(labels), n_labels))


def size_limits(targets: np.ndarray, spare_rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the fewest and most rows that are within 5%, or `spare_rows`, of `targets`."""
    slack = np.maximum(_SIZE_TOLERANCE * targets, spare_rows)
    fewest = np.minimum(np.ceil(targets - slack), np.floor(targets + _ROUNDING))
    most = np.maximum(np.floor(targets + slack), np.ceil(targets - _ROUNDING))
    return np.maximum(fewest, 1).astype(np.int64), most.astype(np.int64)


def reachable_targets(targets: np.ndarray, block_sizes: np.ndarray) -> np.ndarray:
    """Give each block that no part can hold a part to itself, and share out the rest."""
    targets, order = targets.copy(), np.argsort(-targets, kind="stable")
    for rank, size in enumerate(np.sort(block_sizes)[::-1][: len(targets) - 1]):
        part, rest = order[rank], order[rank + 1 :]
        if size <= size_limits(targets[[part]], 1)[1][0]:
            break
        targets[rest] *= 1 - (size - targets[part]) / targets[rest].sum()
        targets[part] = size
    return targets


def make_quotas(
    n_rows: int, targets: np.ndarray, spare_rows: int, tasks: list[Task], even_means: bool
) -> Quotas:
    """Set quotas for parts of `targets` rows. Rows that those leave over form one more part."""
    fewest, most = size_limits(targets, spare_rows)
    shares = targets / n_rows
    columns = [("rows", np.arange(n_rows), np.ones(n_rows), fewest)]
    for task in tasks:
        for name, rows in task.strata().items():
            least = np.ceil(_LEAST_OF_FAIR_SHARE * shares * len(rows) - _ROUNDING) * LABEL_UNIT
            columns.append((name, rows, np.full(len(rows), LABEL_UNIT), least))
        for name, scores in task.standard_scores().items() if even_means else ():
            rows = np.flatnonzero(~np.isnan(scores))
            # A mean of at least -t is a sum of (score + t) of at least zero.
            for sign in (1, -1):
                amounts = np.rint((_MOST_MEAN_SHIFT + sign * scores[rows]) * LABEL_UNIT)
                columns.append((name, rows, amounts, np.zeros(len(targets))))
    names, all_rows, all_amounts, minima = zip(*columns, strict=True)
    starts = np.cumsum([0, *map(len, all_rows)])
    arrays = np.concatenate(all_amounts).astype(np.int64), np.concatenate(all_rows), starts
    matrix = sparse.csc_array(arrays, shape=(n_rows, len(columns))).tocsr()
    least = np.column_stack(minima).astype(np.int64)
    if n_rows - targets.sum() > 0.5:
        least = np.vstack([least, np.full(len(columns), -LABEL_UNIT * n_rows * 1000)])
        most = np.append(most, n_rows)
    return Quotas(matrix, least, most, list(names))
