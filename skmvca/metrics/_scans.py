"""Passes over many pairs of points in linear memory."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import numpy as np

from .._heaps import Heaps
from .._threads import Workers, check_cancelled, slices
from ._groups import Groups, list_pairs, runs_within, starts_of
from ._points import Points

# Above this many pairs, two groups are summed by blocks rather than pair by pair.
_MOST_LISTED_PAIRS = 2**16


def tournament(n_stripes: int) -> list[tuple[int, int]]:
    """List each pair of stripes once, so that neighbours in the list seldom share a stripe.

    The diagonal comes first: near rows sort together, so it tightens the heaps' limits early.
    """
    tiles = [(stripe, stripe) for stripe in range(n_stripes)]
    for gap in range(1, n_stripes):
        firsts = sorted(range(n_stripes - gap), key=lambda first: first // gap % 2)
        tiles += [(first, first + gap) for first in firsts]
    return tiles


class StripeLocks:
    """Let one thread at a time change the heaps of a stripe."""

    def __init__(self, n_stripes: int) -> None:
        self._locks = [threading.Lock() for _ in range(n_stripes)]

    @contextmanager
    def holding(self, *stripes: int) -> Iterator[None]:
        with ExitStack() as held:
            for stripe in sorted(set(stripes)):
                held.enter_context(self._locks[stripe])
            yield


def nearest_among(
    points: Points, rows: np.ndarray, k: int, workers: Workers, within: float = np.inf
) -> Heaps:
    """Find each row's k nearest others, as positions in `rows`, in one pass over all pairs."""
    heaps = Heaps.empty(len(rows), k, within)
    stripes = slices(len(rows), min(points.tile_side, max(256, len(rows) // 16 // 256 * 256)))
    members = [rows[stripe] for stripe in stripes]
    locks = StripeLocks(len(stripes))

    def scan(tile: tuple[int, int]) -> None:
        down, across = tile
        with locks.holding(down, across):
            sides = heaps.part(stripes[down]), heaps.part(stripes[across])
            points.offer_nearest(members[down], members[across], *sides)

    workers.at_most(points.max_threads).map(scan, tournament(len(stripes)), "Nearest neighbours")
    return heaps.finished()


def nearest_between(
    points: Points, queries: np.ndarray, references: np.ndarray, workers: Workers
) -> tuple[np.ndarray, np.ndarray]:
    """Return each query's dissimilarity to its nearest reference, and that reference."""
    heaps = Heaps.empty(len(queries), 1)
    unwanted = Heaps.empty(len(references), 1, -np.inf)

    def scan(down: slice) -> None:
        for across in slices(len(references), points.tile_side):
            check_cancelled()
            sides = heaps.part(down), unwanted.part(across)
            points.offer_nearest(queries[down], references[across], *sides)

    workers.at_most(points.max_threads).map(scan, query_batches(points, len(queries), workers))
    return heaps.values[:, 0], references[heaps.partners[:, 0]]


def query_batches(
    points: Points, n_queries: int, workers: Workers, most: int = 2048
) -> list[slice]:
    """Cut queries into batches of at most a tile's side, enough for every thread."""
    return slices(
        n_queries, max(1, min(most, points.tile_side, -(-n_queries // workers.n_threads)))
    )


def paired_sums(points: Points, left: Groups, right: Groups, workers: Workers) -> np.ndarray:
    """Return the weighted sum of squared dissimilarities across left and right group g."""
    n_pairs = left.lengths() * right.lengths()

    def compute(batch: slice) -> np.ndarray:
        starts = starts_of(n_pairs[batch])
        if starts[-1] > _MOST_LISTED_PAIRS:
            return points.group_sums(left.part(batch), right.part(batch))[0]
        rows, columns, weights = list_pairs(left.part(batch), right.part(batch), starts[-1])
        return np.add.reduceat(weights * points.paired(rows, columns) ** 2, starts[:-1])

    batches = runs_within(starts_of(n_pairs), min(_MOST_LISTED_PAIRS, points.tile_side**2))
    return np.concatenate(workers.at_most(points.max_threads).map(compute, batches))
