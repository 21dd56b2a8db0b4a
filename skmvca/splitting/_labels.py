"""Read y as tasks, and each task as the strata that every fold should span."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from .._label_kinds import are_classes
from .._validation import name_rows


@dataclass(frozen=True)
class Task:
    """One column of y."""

    name: str
    #: The labels as numbers, NaN where missing; None for classes that have only names.
    values: np.ndarray | None
    #: Each row's class, or -1 where missing; None for a continuous label.
    codes: np.ndarray | None = None
    classes: tuple[Any, ...] = ()

    def labelled_rows(self) -> np.ndarray:
        """Return the rows whose label is known."""
        if self.codes is not None:
            return np.flatnonzero(self.codes >= 0)
        assert self.values is not None
        return np.flatnonzero(~np.isnan(self.values))

    def strata(self) -> dict[str, np.ndarray]:
        """Return the rows of each class, or of each quartile, by name."""
        if self.codes is not None:
            names = [f"class {label!r} of {self.name}" for label in self.classes]
            return {name: np.flatnonzero(self.codes == code) for code, name in enumerate(names)}
        assert self.values is not None
        known = self.labelled_rows()
        edges = np.quantile(self.values[known], [0.25, 0.5, 0.75])
        # Labels that lie on an edge may be counted either way, so both readings are spanned.
        lower = np.searchsorted(edges, self.values[known], "left")
        upper = np.searchsorted(edges, self.values[known], "right")
        strata = {}
        for quartile in range(4):
            name = f"quartile {quartile + 1} of {self.name}"
            strata[name] = known[lower == quartile]
            if not np.array_equal(other := known[upper == quartile], strata[name]):
                strata[f"{name} (edges counted upwards)"] = other
        return {name: rows for name, rows in strata.items() if len(rows)}

    def standard_scores(self) -> dict[str, np.ndarray]:
        """Return, by name, each quantity whose mean should be even, in SDs; NaN where missing."""
        quantities = {} if self.values is None else {f"the mean of {self.name}": self.values}
        if self.codes is not None and (self.values is None or len(self.classes) > 2):
            for code, label in enumerate(self.classes):
                indicator = np.where(self.codes < 0, np.nan, self.codes == code)
                quantities[f"the share of class {label!r} of {self.name}"] = indicator
        scores = {}
        for name, values in quantities.items():
            # Sorted, so that not even rounding follows the row order.
            known = np.sort(values[~np.isnan(values)])
            if known[0] < known[-1]:
                scores[name] = (values - known.mean()) / known.std()
        return scores


def read_tasks(y: Any, n_rows: int) -> list[Task]:
    """Return a task for each column of y that has any label."""
    if y is None:
        return []
    if sparse.issparse(y):
        y = y.toarray()
    if isinstance(y, np.ndarray) and y.dtype.names:  # Such as (event, time) for survival.
        y = pd.DataFrame(y)
    # As objects, the NaN in a list of class names does not become the class 'nan'.
    table = np.asarray(y) if hasattr(y, "shape") else np.array(y, dtype=object)
    if table.ndim not in (1, 2) or len(table) != n_rows:
        raise ValueError(f"y must have one row for each of the {n_rows} of X; got {table.shape}.")
    columns = table.reshape(n_rows, -1).T
    numbered = ["y"] if len(columns) == 1 else [f"y[:, {i}]" for i in range(len(columns))]
    names = map(str, getattr(y, "columns", numbered))
    pairs = zip(names, columns, strict=True)
    return [_read_task(name, column) for name, column in pairs if not pd.isna(column).all()]


def _read_task(name: str, column: np.ndarray) -> Task:
    missing = pd.isna(column)
    if column.dtype.kind in "OUS" and any(isinstance(v, str | bytes) for v in column[~missing]):
        codes, classes = pd.factorize(pd.Series(column.astype(str)).mask(missing), sort=True)
        return Task(name, None, codes, tuple(map(str, classes)))
    values = np.full(len(column), np.nan)
    values[~missing] = column[~missing]
    if np.isinf(values).any():
        raise ValueError(f"{name} is infinite in {name_rows(np.flatnonzero(np.isinf(values)))}.")
    if not are_classes(values[~np.isnan(values)]):
        return Task(name, values)
    codes, levels = pd.factorize(values, sort=True)
    classes = levels if (levels % 1).any() else levels.astype(int)
    return Task(name, values, codes, tuple(classes.tolist()))
