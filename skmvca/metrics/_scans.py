"""Passes over many pairs of points in linear memory."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise

import numpy as np

from .._remote import for_each
from .._shortlists import Candidates, Offer, Shortlists
from .._threads import Workers, check_cancelled, slices
from .._tiles import fill_lists
from ._groups import Groups, list_pairs, runs_within, starts_of
from ._points import Points

# Above this many pairs, two groups are summed by blocks rather than pair by pair.
_MOST_LISTED_PAIRS = 2**16


def nearest_among(
    points: Points, rows: np.ndarray, k: int, workers: Workers, within: float = np.inf
) -> Shortlists:
    """Find each row's k nearest others, as positions in `rows`, in one pass over all pairs."""
    return _fill_nearest(Candidates.empty(len(rows), k, within), points, rows, None, workers)


def nearest_elsewhere(
    points: Points, sets: list[np.ndarray], workers: Workers
) -> list[tuple[np.ndarray, np.ndarray]]:
    """Do `nearest_between` for each set and the rest, comparing each pair only once."""
    rows, starts = np.concatenate(sets), starts_of(np.array([len(rows) for rows in sets]))
    lists = _fill_nearest(Candidates.empty(len(rows), 1), points, rows, starts, workers)
    nearest = rows[lists.partners[:, 0]]
    return [(lists.limits[start:stop], nearest[start:stop]) for start, stop in pairwise(starts)]


def _fill_nearest(
    lists: Candidates,
    points: Points,
    rows: np.ndarray,
    set_starts: np.ndarray | None,
    workers: Workers,
) -> Shortlists:
    """Offer all pairs of `rows`, except those within one of the sets, if there are sets."""
    side = min(points.tile_side * points.tiles_per_offer, max(512, len(rows) // 16 // 512 * 512))
    stripes = [
        slice(first, min(first + side, stop))
        for start, stop in pairwise([0, len(rows)] if set_starts is None else set_starts.tolist())
        for first in range(start, stop, side)
    ]
    compute = partial(_offer_tile, points, rows, set_starts)
    client, workers = points.client_for(len(rows) ** 2 / 2), workers.at_most(points.max_threads)
    return fill_lists(lists, stripes, compute, client, workers, "Scan for neighbours")


def _offer_tile(
    points: Points, rows: np.ndarray, set_starts: np.ndarray | None, down: slice, across: slice
) -> Offer:
    if (
        set_starts is not None
        and not ((down.start < set_starts) & (set_starts <= across.start)).any()
    ):
        return lambda row_lists, column_lists: None
    own = rows[down]
    return points.offer(own, own if down == across else rows[across])


def nearest_between(
    points: Points, queries: np.ndarray, references: np.ndarray, workers: Workers
) -> tuple[np.ndarray, np.ndarray]:
    """Return each query's dissimilarity to its nearest reference, and that reference."""
    task = partial(_nearest_in, points, references)
    found = map_queries(task, points, queries, len(references), workers, "Nearest neighbours")
    return found[:, 0], references[found[:, 1].astype(np.int64)]


def _nearest_in(points: Points, references: np.ndarray, queries: np.ndarray) -> np.ndarray:
    lists = Candidates.empty(len(queries), 1)
    for across in slices(len(references), points.tile_side):
        check_cancelled()
        unwanted = Candidates.empty(across.stop - across.start, 1, -np.inf, across.start)
        points.offer(queries, references[across])(lists, unwanted)
    nearest = lists.best(Workers())
    return np.column_stack([nearest.limits, nearest.partners[:, 0]])


def map_queries(
    task: Callable[[np.ndarray], np.ndarray],
    points: Points,
    queries: np.ndarray,
    n_references: int,
    workers: Workers,
    title: str,
) -> np.ndarray:
    """Join the results of `task` on batches of at most a tile's side of `queries`."""
    workers = workers.at_most(points.max_threads)
    step = min(points.tile_side, -(-len(queries) // workers.n_threads))
    batches, results = [queries[batch] for batch in slices(len(queries), step)], {}

    def keep(batch: np.ndarray, result: np.ndarray) -> None:
        results[id(batch)] = result

    for_each(task, batches, keep, points.client_for(len(queries) * n_references), workers, title)
    return np.concatenate([results[id(batch)] for batch in batches])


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
