"""What each part must hold: its share of the rows, and enough of every stratum."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from ._labels import Task

#: Amounts and weights are whole multiples of one part in this many, so that sums are exact.
UNIT = 1000
#: The kinds of quota, most binding first. A wish is weighed against leaked rows.
SIZE, LABEL, WISH = range(3)

# Just inside the promised 5% and 0.2 SD, so that they hold however a user rounds.
_SIZE_TOLERANCE, _MOST_MEAN_SHIFT = 0.05 - 1e-9, 0.195
# A third of the fair share of a part that is as large as it may be.
_LEAST_OF_FAIR_SHARE = (1 + _SIZE_TOLERANCE) / 3
# Where a part overlaps an earlier repeat's by more than so much of the way from chance to identity,
# each further row counts as so many leaked ones.
_OVERLAP_WEIGHTS = {0.35: 0.3, 0.7: 3.0}
# Each labelled row by which a part misses its share by more than so much counts as so many leaked.
_LABELLED_TOLERANCE, _LABELLED_WEIGHT = 0.15, 3.0
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Quotas:
    """Each part's total of each column of `amounts` must reach `least`; column 0 counts rows."""

    targets: np.ndarray
    most_rows: np.ndarray
    #: Of shape (n_leaves, n_columns).
    amounts: sparse.csr_array
    #: Of shape (n_parts, n_columns).
    least: np.ndarray
    kinds: np.ndarray
    #: Of the first columns, which include all that are no wishes.
    names: tuple[str, ...]

    def unmet(self, parts: np.ndarray) -> list[str]:
        """Name the label quotas that some part misses, given the part of each leaf."""
        totals = (membership(parts, len(self.least)).T @ self.amounts).toarray()
        missed = (totals < self.least).any(axis=0) & (self.kinds == LABEL)
        return [self.names[column] for column in np.flatnonzero(missed)]

    def unlike(self, parts: np.ndarray) -> "Quotas":
        """Add the wish that no part repeats much of one of these `parts` of the leaves."""
        rows = membership(parts, len(self.targets)).multiply(self.amounts[:, [0]].toarray())
        by_chance = np.outer(self.targets, self.targets) / self.targets.sum()
        identical = np.minimum.outer(self.targets, self.targets)
        amounts, least = [self.amounts], [self.least]
        for share, weight in _OVERLAP_WEIGHTS.items():
            free = np.ceil(by_chance + share * (identical - by_chance)).astype(np.int64)
            amounts.append(-round(weight * UNIT) * rows)
            least.append(-round(weight * UNIT) * free)
        n_wishes = len(_OVERLAP_WEIGHTS) * len(self.targets)
        return replace(
            self,
            amounts=sparse.hstack(amounts, format="csr"),
            least=np.hstack(least),
            kinds=np.append(self.kinds, [WISH] * n_wishes),
        )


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
    left_over = block_sizes.sum() - targets.sum()
    targets, order = targets.copy(), np.argsort(-targets, kind="stable")
    for rank, size in enumerate(np.sort(block_sizes)[::-1][: len(targets) - 1]):
        part, rest = order[rank], order[rank + 1 :]
        if size <= max(size_limits(targets[[part]], 1)[1][0], left_over):
            break
        targets[rest] *= 1 - max(size - targets[part] - left_over, 0) / targets[rest].sum()
        left_over = max(left_over - (size - targets[part]), 0)
        targets[part] = size
    return targets


def make_quotas(
    leaf_of_row: np.ndarray,
    targets: np.ndarray,
    spare_rows: int,
    tasks: list[Task],
    even_means: bool,
) -> Quotas:
    """Set quotas for parts of `targets` rows. Rows that those leave over form a part with none."""
    n_rows = len(leaf_of_row)
    fewest, most = size_limits(targets, spare_rows)
    columns = [("rows", np.arange(n_rows), np.ones(n_rows), fewest)]
    for task in tasks:
        for name, rows in task.strata().items():
            least = np.ceil(_LEAST_OF_FAIR_SHARE * targets / n_rows * len(rows) - _ROUNDING) * UNIT
            columns.append((name, rows, np.full(len(rows), UNIT), least))
        for name, scores in task.standard_scores().items() if even_means else ():
            rows = np.flatnonzero(~np.isnan(scores))
            # A mean of at least -t is a sum of (score + t) of at least zero.
            for sign in (1, -1):
                amounts = np.rint((_MOST_MEAN_SHIFT + sign * scores[rows]) * UNIT)
                columns.append((name, rows, amounts, np.zeros(len(targets))))
    kinds = [SIZE] + [LABEL] * (len(columns) - 1)
    for task in tasks:
        if len(rows := task.labelled_rows()) < n_rows:
            # The rows that a model of this task sees should follow the sizes too.
            fair, price = targets / n_rows * len(rows), round(_LABELLED_WEIGHT * UNIT)
            for sign in (1, -1):
                least = price * np.floor(sign * fair - _LABELLED_TOLERANCE * fair)
                columns.append((task.name, rows, np.full(len(rows), sign * price), least))
                kinds.append(WISH)
    names, all_rows, all_amounts, minima = zip(*columns, strict=True)
    cells = (
        leaf_of_row[np.concatenate(all_rows)],
        np.repeat(np.arange(len(columns)), list(map(len, all_rows))),
    )
    matrix = sparse.csr_array((np.concatenate(all_amounts).astype(np.int64), cells))
    least = np.column_stack(minima).astype(np.int64)
    if (left_over := n_rows - targets.sum()) > 0.5:
        least = np.vstack([least, -abs(matrix).sum(axis=0)])
        targets, most = np.append(targets, left_over), np.append(most, n_rows)
    return Quotas(targets, most, matrix, least, np.array(kinds), names)
