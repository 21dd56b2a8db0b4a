"""The leakage report for a column of folds, or of training and held-out sets."""

import numpy as np

from .. import leakage_report
from ._dataset import Dataset


def describe_leakage(
    dataset: Dataset, parts: np.ndarray, y: np.ndarray | None, training: str | None
) -> str:
    """Hold out each of `parts` against the one named `training`, or else against the rest."""
    row_names = [f"{dataset.table.row_noun} {line}" for line in dataset.lines.tolist()]
    if training is None:
        return str(leakage_report(dataset.structures, parts, y, row_names=row_names))
    train = np.flatnonzero(parts == training)
    held_out = sorted(set(parts.tolist()) - {training})
    pairs = [(train, np.flatnonzero(parts == name)) for name in held_out]
    return str(leakage_report(dataset.structures, pairs, y, row_names=row_names))
