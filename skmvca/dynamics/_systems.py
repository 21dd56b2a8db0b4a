"""Read the nesting of systems, runs and frames, and refuse to guess where it is ambiguous."""

from collections.abc import Mapping, Set
from itertools import count
from typing import Any, NamedTuple, NoReturn

import numpy as np
import pandas as pd

_FORMS = """X holds one entry for each system: [system_0, system_1, ...]. A system is
  - without a discretizer: state labels of shape (n_frames,), or a list of such runs;
  - with a discretizer: an array of shape (n_frames, n_features), or a list of such runs.
    For one feature, pass run[:, None]."""


class System(NamedTuple):
    """Runs laid end to end: run r is `frames[bounds[r] : bounds[r + 1]]`."""

    frames: np.ndarray
    bounds: np.ndarray
    name: str


def read_systems(X: Any, *, features: bool) -> list[System]:
    """Return systems of 2-D float frames if `features`, else of 1-D integer labels."""
    if isinstance(X, Mapping | Set | str | bytes) or not hasattr(X, "__iter__"):
        _refuse(f"X must be a sequence of systems; got {type(X).__name__}.")
    names = X.index if isinstance(X, pd.Series) else count()
    if hasattr(X, "shape"):
        X = np.asarray(X)
        if X.ndim == 2 and features and X.dtype != object:
            _refuse(f"X of shape {X.shape} could be one trajectory, or many with one feature.")
    systems = [
        _read_system(entry, str(name), features) for entry, name in zip(X, names, strict=False)
    ]
    if not systems:
        _refuse("X holds no system.")
    for system in systems:
        if system.frames.shape[1:] != systems[0].frames.shape[1:]:
            raise ValueError(
                f"System {system.name} has {system.frames.shape[1]} features, but system "
                f"{systems[0].name} has {systems[0].frames.shape[1]}."
            )
    return systems


def _refuse(problem: str) -> NoReturn:
    raise ValueError(f"{problem}\n{_FORMS}")


def _is_sequence(item: Any) -> bool:
    return isinstance(item, list | tuple | range) or len(getattr(item, "shape", ())) > 0


def _read_system(entry: Any, name: str, features: bool) -> System:
    if not _is_sequence(entry):
        _refuse(f"System {name} is the single value {entry!r:.40}, not a trajectory.")
    runs = [_read_run(run, name, features) for run in _split_runs(entry, name, features)]
    if len({run.shape[1:] for run in runs}) > 1:
        widths = sorted({run.shape[1] for run in runs})
        raise ValueError(f"The runs of system {name} differ in their features: {widths} columns.")
    frames = runs[0] if len(runs) == 1 else np.concatenate(runs)
    return System(frames, np.cumsum([0, *map(len, runs)]), name)


def _split_runs(entry: Any, name: str, features: bool) -> list[Any]:
    if hasattr(entry, "shape"):
        entry = np.asarray(entry)
        if entry.dtype != object:
            return list(entry) if features and entry.ndim == 3 and len(entry) else [entry]
    if len(entry) == 0 or not _is_sequence(entry[0]):
        return [entry]
    if not all(map(_is_sequence, entry)):
        _refuse(f"System {name} mixes runs with single values.")
    if features and np.ndim(entry[0]) == 1 and len({len(item) for item in entry}) == 1:
        _refuse(
            f"System {name} could be {len(entry)} frames of {len(entry[0])} features, or "
            f"{len(entry)} runs of one feature."
        )
    return list(entry)


def _read_run(run: Any, name: str, features: bool) -> np.ndarray:
    try:
        frames = np.asarray(run)
        if frames.dtype == object:
            frames = frames.astype(np.float64)
    except (TypeError, ValueError):
        _refuse(f"System {name} holds a run that is not a regular array of numbers.")
    if frames.dtype.kind not in "biuf":
        _refuse(f"System {name} must hold numbers; got values of type {frames.dtype}.")
    if frames.ndim == 1:
        frames = frames[:, None]
    if frames.ndim != 2 or (frames.shape[1] != 1 and not features):
        kind = "features" if features else "state labels. Features need a discretizer"
        _refuse(f"System {name} holds an array of shape {frames.shape}, not a run of {kind}.")
    if frames.dtype.kind == "f" and np.isinf(frames).any():
        frame = np.isinf(frames).any(axis=1).argmax()
        raise ValueError(f"System {name} is infinite at frame {frame}. Mark gaps with NaN.")
    if features:
        return frames.astype(np.result_type(frames.dtype, np.float32), copy=False)
    return _as_labels(frames[:, 0], name)


def _as_labels(values: np.ndarray, name: str) -> np.ndarray:
    if values.dtype.kind == "f":
        values = np.where(np.isnan(values), -1, values)
        if (wrong := values != np.rint(values)).any():
            raise ValueError(
                f"State labels are whole numbers, but system {name} has {values[wrong][0]:g} at "
                f"frame {wrong.argmax()}. Features need a discretizer."
            )
    if not np.can_cast(values.dtype, np.int64) and float(values.max(initial=0)) >= 2.0**63:
        raise ValueError(f"State labels must be below 2**63; system {name} has {values.max()}.")
    return np.ascontiguousarray(values, dtype=np.int32 if values.dtype == np.int32 else np.int64)
