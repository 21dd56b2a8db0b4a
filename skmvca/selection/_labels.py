"""Get labels from users or from their estimators, and check them."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from .._validation import name_rows


def is_clusterer(candidate: Any) -> bool:
    """Tell an estimator or pipeline that can label its own training rows."""
    return hasattr(candidate, "fit_predict") and not isinstance(candidate, type)


def fit_labels(estimator: Any, X: Any) -> np.ndarray:
    """Return the labels that a fresh copy of `estimator` gives to X."""
    return np.asarray(clone(estimator).fit_predict(X))


def first_step(estimator: Any) -> Any:
    """Return the estimator that is handed X itself."""
    while isinstance(estimator, Pipeline):
        estimator = next(step for _, step in estimator.steps if step not in (None, "passthrough"))
    return estimator


def check_labels(labels: Any, name: str) -> np.ndarray:
    """Return one label a row, by position, none of them missing."""
    # A list goes through pandas, as NumPy would turn a NaN among strings into the text "nan".
    values = np.asarray(pd.Series(labels) if isinstance(labels, list | tuple) else labels)
    if values.ndim == 2 and values.shape[1] == 1:
        values = values[:, 0]
    if values.ndim != 1 or len(values) == 0 or np.ndim(values[0]):
        raise ValueError(f"{name} must hold one label a row; got {labels!r:.60}.")
    if len(missing := np.flatnonzero(pd.isna(values))):
        raise ValueError(f"{name} has no label in {name_rows(missing)}.")
    return values


def check_same_length(labelings: dict[str, np.ndarray]) -> None:
    """Refuse sets of labels that cannot describe the same rows."""
    if len({len(labels) for labels in labelings.values()}) > 1:
        lengths = ", ".join(f"{name} has {len(labels):,}" for name, labels in labelings.items())
        raise ValueError(f"The labels must describe the same rows, but {lengths}.")


def number_labels(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's number from 0, and the sorted labels that the numbers stand for."""
    return pd.factorize(labels, sort=True)
