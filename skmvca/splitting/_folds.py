"""Read a split in any of the forms in which users hold one."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like
from sklearn.model_selection import check_cv

from .._columns import as_sequence

_TRAINING_NAMES = ("train", "training")
_TRUTHS = dict.fromkeys(("true", "t", "yes", "y"), 1) | dict.fromkeys(("false", "f", "no", "n"), 0)
# Two folds that were meant to be equal are never as uneven as 60 to 40, less some rounding.
_CLEARLY_MORE = 1.4


class Fold(NamedTuple):
    name: Any
    train: np.ndarray
    test: np.ndarray


class Reading(NamedTuple):
    """The folds, and what had to be assumed about labels that name no training set."""

    folds: list[Fold]
    #: The truth value that was taken to mean training.
    assumed_training: Any = None
    #: The labels, smaller first, of just two folds that look like a test and a training set.
    lopsided: tuple[Any, Any] | None = None


def read_folds(cv: Any, X: Any, y: Any, groups: Any, n_rows: int) -> Reading:
    """Read a splitter, a number of folds, labels, index pairs or sets of rows."""
    if isinstance(cv, Integral) or (hasattr(cv, "split") and not isinstance(cv, str)):
        extra = {} if groups is None else {"groups": groups}
        reading = _from_pairs(check_cv(cv).split(X, y, **extra), n_rows)
    elif isinstance(cv, str) or not isinstance(cv, Iterable):
        raise ValueError(f"cv must be a splitter, fold labels or sets of rows; got {cv!r}.")
    elif not (items := as_sequence(cv)) or not is_list_like(items[0]):
        reading = _from_labels(items, n_rows)
    elif any(map(is_list_like, items[0][:1])):
        reading = _from_pairs(items, n_rows)
    else:
        reading = _from_pairs([(items[0], rows) for rows in items[1:]], n_rows, first=1)
    if not reading.folds:
        raise ValueError("cv holds out no rows.")
    for fold in reading.folds:
        if not len(fold.train) or not len(fold.test):
            raise ValueError(
                f"Fold {fold.name!r} has no {'test' if len(fold.train) else 'training'} rows."
            )
    return reading


def _from_pairs(pairs: Iterable[Any], n_rows: int, first: int = 0) -> Reading:
    rows = np.arange(n_rows)
    try:
        folds = [Fold(i, rows[train], rows[test]) for i, (train, test) in enumerate(pairs, first)]
    except IndexError as error:
        raise ValueError(f"cv must give indices of the {n_rows} rows of X: {error}") from error
    return Reading(folds)


def _from_labels(labels: list[Any], n_rows: int) -> Reading:
    if len(labels) != n_rows:
        raise ValueError(f"cv has {len(labels)} fold labels for the {n_rows} rows of X.")
    labels = [label.strip() or None if isinstance(label, str) else label for label in labels]
    codes, index = pd.factorize(pd.Series(labels).convert_dtypes(), sort=True)
    names = index.tolist()
    truths = [_TRUTHS.get(str(name).lower()) for name in names]
    if is_flag := set(truths) == {0, 1}:  # "Yes" and "YES" are one set.
        codes = np.array([*truths, -1])[codes]
        names = [names[truths.index(truth)] for truth in (0, 1)]
    training = [code for code, name in enumerate(names) if str(name).lower() in _TRAINING_NAMES]
    folds = []
    for code, name in enumerate(names):
        if code not in training and str(name) != "-1":
            train = np.isin(codes, training) if training else (codes >= 0) & (codes != code)
            folds.append(Fold(name, np.flatnonzero(train), np.flatnonzero(codes == code)))
    if len(folds) == len(names) == 2:
        smaller, larger = sorted(folds, key=lambda fold: len(fold.test))
        if len(larger.test) >= _CLEARLY_MORE * len(smaller.test):
            if is_flag:
                return Reading([smaller], assumed_training=larger.name)
            return Reading(folds, lopsided=(smaller.name, larger.name))
    return Reading(folds)
