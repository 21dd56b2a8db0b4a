"""Find each frame's nearest centre, where features may be periodic."""

from typing import NamedTuple

import numpy as np

from .._jit import helper, kernel
from .._threads import Workers, slices

_TILE = 256
_FRAMES_PER_TASK = 2**15


class CenterSearch(NamedTuple):
    """Frames with the nearest centre that each has met so far, and its squared distance."""

    frames: np.ndarray
    labels: np.ndarray
    squared: np.ndarray
    periods: np.ndarray

    @classmethod
    def start(cls, frames: np.ndarray, periods: np.ndarray) -> "CenterSearch":
        return cls(frames, np.full(len(frames), -1), np.full(len(frames), np.inf), periods)

    def part(self, rows: slice | np.ndarray) -> "CenterSearch":
        return CenterSearch(self.frames[rows], self.labels[rows], self.squared[rows], self.periods)

    def compare(self, centers: np.ndarray, first: int) -> None:
        tile = np.empty((len(self.periods), _TILE))
        _update_nearest(*self, centers, first, tile, np.empty(_TILE))

    def compare_in_parallel(self, centers: np.ndarray, first: int, workers: Workers) -> None:
        if first < len(centers):
            tasks = slices(len(self.frames), _FRAMES_PER_TASK)
            workers.map(lambda rows: self.part(rows).compare(centers, first), tasks)


@kernel
def _update_nearest(
    frames: np.ndarray,
    labels: np.ndarray,
    squared: np.ndarray,
    periods: np.ndarray,
    centers: np.ndarray,
    first: int,
    tile: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Let the frames meet `centers[first:]`. Ties go to the earlier centre; NaN meets none.

    `tile` holds a few frames transposed and wrapped into one period, so inner loops vectorise.
    """
    for start in range(0, len(frames), len(sums)):
        nearest, least = labels[start : start + len(sums)], squared[start : start + len(sums)]
        for feature in range(len(periods)):
            for frame in range(len(least)):
                tile[feature, frame] = _wrap(frames[start + frame, feature], periods[feature])
        for center in range(first, len(centers)):
            for feature in range(len(periods)):
                period = periods[feature]
                position = _wrap(centers[center, feature], period)
                for frame in range(len(least)):
                    gap = abs(tile[feature, frame] - position)
                    gap = period - gap if period - gap < gap else gap
                    sums[frame] = gap * gap + (sums[frame] if feature else 0.0)
            for frame in range(len(least)):
                if sums[frame] < least[frame]:
                    least[frame] = sums[frame]
                    nearest[frame] = center


@helper
def _wrap(value: float, period: float) -> float:
    return value - period * np.floor(value / period) if period < np.inf else value
