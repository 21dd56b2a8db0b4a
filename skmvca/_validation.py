"""Checks of parameters and sizes that every layer shares."""

import math
from collections.abc import Collection, Iterable
from numbers import Integral, Real
from typing import Any

import numpy as np
import psutil

_LEAST_WEIGHT = 1e-100
_NOT_WORTH_ASKING = 2**20
_ROWS_SHOWN = 10


def check_integer(value: Any, name: str, minimum: int = 1) -> int:
    """Return `value` as an int. Unlike `sklearn.utils.check_scalar`, refuse booleans."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < minimum:
        raise ValueError(f"{name} must be an integer of at least {minimum}; got {value!r}.")
    return int(value)


def check_real(
    value: Any, name: str, low: float = 0, high: float = math.inf, *, closed: bool = False
) -> float:
    """Return `value` as a float between `low` and `high`, which count only if `closed`."""
    if isinstance(value, Real) and not isinstance(value, bool):
        number = float(value)
        if low < number < high or (closed and number in (low, high)):
            return number
    interval = f"[{low}, {high}]" if closed else f"({low}, {high})"
    raise ValueError(f"{name} must be a number in {interval}; got {value!r}.")


def check_option(value: Any, name: str, options: Collection[Any]) -> None:
    """Refuse a `value` that is not one of `options`."""
    if not np.isscalar(value) or value not in options:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, options))}; got {value!r}.")


def name_rows(rows: Iterable[Any], noun: str = "row") -> str:
    """Spell positions for a message: 'row 3', 'rows 1, 2 and 3', 'rows 0, ... and 90 more'."""
    names = [str(row) for row in rows]
    if len(names) == 1:
        return f"{noun} {names[0]}"
    if len(names) > _ROWS_SHOWN:
        names[_ROWS_SHOWN:] = [f"{len(names) - _ROWS_SHOWN:,} more"]
    return f"{noun}s {', '.join(names[:-1])} and {names[-1]}"


def check_fits_in_memory(n_bytes: float, what: str, advice: str) -> None:
    """Refuse at once, with the size needed, an allocation that this machine cannot hold."""
    if n_bytes > _NOT_WORTH_ASKING and n_bytes > (available := psutil.virtual_memory().available):
        raise MemoryError(
            f"{what} needs {n_bytes / 1e9:,.1f} GB, but {available / 1e9:,.1f} GB of memory "
            f"is available. {advice}"
        )


def check_weights(sample_weight: Any, n_rows: int) -> np.ndarray:
    """Return one finite, non-negative float64 weight a row, not all of them zero."""
    if sample_weight is None:
        return np.ones(n_rows)
    weights = np.array(np.asarray(sample_weight), dtype=np.float64)
    if weights.ndim == 0:
        weights = np.full(n_rows, weights)
    if weights.shape != (n_rows,):
        raise ValueError(f"sample_weight must have shape ({n_rows},); got {weights.shape}.")
    if len(bad := np.flatnonzero(~(np.isfinite(weights) & (weights >= 0)))):
        raise ValueError(f"sample_weight is negative, NaN or infinite in {name_rows(bad)}.")
    if not weights.any():
        raise ValueError("Every sample weight is zero; at least one must be positive.")
    if weights.max() < _LEAST_WEIGHT:
        raise ValueError("The products of these sample weights underflow. Scale them up.")
    return weights
