"""Leave out of training sets the rows that are too similar to their test sets."""

from typing import Any

import numpy as np

from ..metrics import nearest_between
from ._labels import Task, read_tasks
from ._nearness import within
from ._partitioner import Partitioner
from ._shortfalls import warn

Split = tuple[np.ndarray, np.ndarray]


def leave_out_near_rows(partitioner: Partitioner, splits: list[Split], y: Any) -> list[Split]:
    """Return splits in which no training row is within the threshold, if any, of a test row."""
    data, threshold, workers = partitioner.data, partitioner.threshold, partitioner.workers
    if threshold is None:
        return splits
    points, rows = data.with_spellings()
    tasks = read_tasks(y, len(data.points))
    limit, purged, counts = f"max_similarity={1 - threshold:.6g}", [], []
    for number, (train, test) in enumerate(splits):
        queries, references = (np.flatnonzero(np.isin(rows, side)) for side in (train, test))
        nearest, _ = nearest_between(points, queries, references, workers)
        kept = np.setdiff1d(train, rows[queries[within(nearest, threshold)]])
        if problem := _what_is_lost(train, kept, tasks):
            raise ValueError(
                f"With {limit}, the training set of split {number} would {problem}. "
                "Raise max_similarity."
            )
        purged.append((kept, test))
        counts.append(len(train) - len(kept))
    if any(counts):
        warn(f"{limit} left {sum(counts):,} rows out of the training sets; by split, {counts}.")
    return purged


def _what_is_lost(train: np.ndarray, kept: np.ndarray, tasks: list[Task]) -> str | None:
    if not len(kept):
        return "be empty"
    for task in tasks:
        if task.codes is not None:
            lost = np.setdiff1d(task.codes[train], np.append(task.codes[kept], -1))
            if len(lost):
                return f"lose class {task.classes[lost[0]]!r} of {task.name}"
    return None
