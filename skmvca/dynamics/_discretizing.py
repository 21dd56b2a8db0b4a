"""Turn systems of features into systems of state labels, with one discretizer for all."""

from typing import Any

import numpy as np
from sklearn.base import clone

from ._systems import System


def fit_discretizer(discretizer: Any, systems: list[System]) -> Any:
    """Return a copy of `discretizer`, fitted on all the frames that are not gaps."""
    if not (hasattr(discretizer, "fit") and hasattr(discretizer, "predict")):
        raise ValueError(
            "discretizer must have fit and predict, as RegularSpaceDiscretizer and KMeans do; "
            f"got {discretizer!r}."
        )
    return clone(discretizer).fit(_pool(systems)[0])


def discretize(discretizer: Any, systems: list[System]) -> list[System]:
    """Replace each frame by its state, or by -1 if any of its features is NaN."""
    frames, present = _pool(systems)
    predicted = np.asarray(discretizer.predict(frames))
    if predicted.dtype.kind not in "biu" or predicted.shape != (len(frames),):
        raise ValueError(
            "The discretizer must predict one integer for each frame; got shape "
            f"{predicted.shape} and type {predicted.dtype}."
        )
    labels = np.full(len(present), -1, dtype=np.int64)
    labels[present] = predicted
    parts = np.split(labels, np.cumsum([len(system.frames) for system in systems])[:-1])
    return [system._replace(frames=part) for part, system in zip(parts, systems, strict=True)]


def _pool(systems: list[System]) -> tuple[np.ndarray, np.ndarray]:
    """Return the frames without NaN, and a mask of where they were."""
    # One precision for all: KMeans refuses to predict in another than it was fitted in.
    frames = np.concatenate([system.frames for system in systems], dtype=np.float64)
    present = np.ones(len(frames), dtype=bool)
    present[np.flatnonzero(np.isnan(frames)) // max(frames.shape[1], 1)] = False
    if not present.any():
        raise ValueError("X has no frame that is free of NaN.")
    return (frames if present.all() else frames[present]), present
