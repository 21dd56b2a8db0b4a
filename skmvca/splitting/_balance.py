"""Describe how the labels fall in each fold or set."""

import numpy as np
import pandas as pd

from ._folds import Fold
from ._labels import Task

_MOST_CLASSES_SHOWN = 4


def label_columns(tasks: list[Task], rows: np.ndarray) -> dict[str, float]:
    """Return each task's mean and SD, or its classes' shares, among `rows`."""
    columns: dict[str, float] = {}
    for task in tasks:
        if task.codes is None:
            mean, spread = _moments(task, rows)
            columns |= {f"mean {task.name}": mean, f"SD {task.name}": spread}
        else:
            for code, share in _shares(task, rows).items():
                columns[f"share {task.name}={task.classes[code]}"] = share
    return columns


def label_lines(tasks: list[Task], folds: list[Fold]) -> pd.DataFrame:
    """Return a line for each task and fold, so that more tasks make the table no wider."""
    sets = [*_never_held_out(folds), *((fold.name, fold.test) for fold in folds)] if tasks else []
    lines = []
    for task in tasks:
        labelled = task.labelled_rows()
        for name, rows in sets:
            known = rows[np.isin(rows, labelled)]
            lines.append((task.name, name, len(known), _in_words(task, known)))
    return pd.DataFrame(lines, columns=["target", "fold", "n_labelled", "labels"])


def _never_held_out(folds: list[Fold]) -> list[tuple[str, np.ndarray]]:
    trained = np.unique(np.concatenate([fold.train for fold in folds]))
    rows = np.setdiff1d(trained, np.concatenate([fold.test for fold in folds]))
    return [("train" if len(rows) == len(trained) else "train only", rows)] if len(rows) else []


def _moments(task: Task, rows: np.ndarray) -> tuple[float, float]:
    assert task.values is not None
    values = pd.Series(task.values[rows])
    return values.mean(), values.std(ddof=0)


def _shares(task: Task, rows: np.ndarray) -> dict[int, float]:
    assert task.codes is not None
    codes, n_classes = pd.Series(task.codes[rows]).loc[lambda codes: codes >= 0], len(task.classes)
    # Of two classes, the second says it all.
    return {code: (codes == code).mean() for code in range(n_classes == 2, n_classes)}


def _in_words(task: Task, rows: np.ndarray) -> str:
    if not len(rows):
        return "none"
    if task.codes is None:
        return "mean {:z.3g}, SD {:.3g}".format(*_moments(task, rows))
    shares, counts = _shares(task, rows), np.bincount(task.codes[task.labelled_rows()])
    # The commonest over all rows, so that every line lists the same classes.
    shown = sorted(sorted(shares, key=lambda code: -counts[code])[:_MOST_CLASSES_SHOWN])
    words = ", ".join(f"{task.classes[code]}: {shares[code]:.1%}" for code in shown)
    return f"{words} and {n_more:,} more" if (n_more := len(shares) - len(shown)) else words
