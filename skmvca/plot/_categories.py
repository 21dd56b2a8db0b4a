"""Number the classes or groups of a column, to give each its place and colour."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._label_kinds import are_classes


class Categories(NamedTuple):
    """Distinct values in sorted order."""

    #: Each row's position in `names`, or -1 where its value is missing.
    codes: np.ndarray
    names: list[str]
    #: What picks each one's colour: a cluster's own number, or else the position.
    numbers: list[int]

    @classmethod
    def of(cls, values: Any) -> "Categories":
        column = pd.Series(list(values)).convert_dtypes()
        if column.dtype == object:
            column = column.map(str, na_action="ignore")
        codes, distinct = pd.factorize(column, sort=True)
        is_numbered = pd.api.types.is_integer_dtype(column) and bool((distinct >= 0).all())
        numbers = distinct if is_numbered else range(len(distinct))
        return cls(codes, [str(value) for value in distinct], [int(each) for each in numbers])


def is_continuous(column: pd.Series) -> bool:
    """Tell measurements from classes, as the splitter does."""
    return column.dtype.kind in "iuf" and not are_classes(column.dropna().to_numpy(dtype=float))
