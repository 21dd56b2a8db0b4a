"""Fill lists from every pair of stripes, on threads or on a Dask cluster, with the same result."""

import threading
from collections.abc import Callable
from functools import partial
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from ._remote import RemoteTask
from ._shortlists import NO_PARTNER, Candidates, Shortlists, offer_entries, take_entries
from ._threads import Workers, slices

#: Offers a tile's values to the lists of its rows and of its columns.
Offer = Callable[[Candidates, Candidates], None]
# Longer bands send less back, but a lost task costs more and progress is seen less often.
_MOST_STRIPES_IN_BAND = 32


def tournament(n_stripes: int) -> list[tuple[int, int]]:
    """List each pair of stripes once, so that neighbours in the list seldom share a stripe.

    The diagonal comes first: near rows sort together, so it tightens the lists' limits early.
    """
    tiles = [(stripe, stripe) for stripe in range(n_stripes)]
    for gap in range(1, n_stripes):
        firsts = sorted(range(n_stripes - gap), key=lambda first: first // gap % 2)
        tiles += [(first, first + gap) for first in firsts]
    return tiles


def fill_lists(
    lists: Candidates,
    stripes: list[slice],
    compute: Callable[[slice, slice], Offer],
    client: Any,
    workers: Workers,
    title: str,
) -> Shortlists:
    """Offer every tile to `lists`, and return the best of each."""
    if client is not None:
        _fill_remotely(lists, stripes, compute, client, workers, title)
        return lists.best(workers)
    locks = [threading.RLock() for _ in stripes]

    def scan(tile: tuple[int, int]) -> None:
        down, across = stripes[tile[0]], stripes[tile[1]]
        offer = compute(down, across)
        with locks[tile[0]], locks[tile[1]]:
            offer(lists.part(down), lists.part(across))

    workers.map(scan, tournament(len(stripes)), title)
    return lists.best(workers)


class _Band(NamedTuple):
    """Consecutive stripes, and the values beyond which their rows have no use for an entry."""

    stripes: list[slice]
    limits: np.ndarray

    @classmethod
    def of(cls, stripes: list[slice], lists: Candidates) -> "_Band":
        return cls(stripes, lists.limits[stripes[0].start : stripes[-1].stop].copy())


class _Found(NamedTuple):
    """Entries for the rows of a band, and values that k entries of each row do not exceed."""

    rows: slice
    limits: np.ndarray
    counts: np.ndarray
    values: np.ndarray
    partners: np.ndarray


def _fill_remotely(
    lists: Candidates,
    stripes: list[slice],
    compute: Callable[[slice, slice], Offer],
    client: Any,
    workers: Workers,
    title: str,
) -> None:
    task = RemoteTask(client, partial(_scan_bands, compute, lists.k))
    n_bands = task.n_threads * -(-len(stripes) // (task.n_threads * _MOST_STRIPES_IN_BAND))
    bands = [stripes[band] for band in slices(len(stripes), -(-len(stripes) // n_bands))]
    # Each round is twice the last and starts from its limits, so ever less is sent back.
    rounds = [[(band, band) for band in bands]]
    rounds += [[] for _ in range((len(bands) - 1).bit_length())]
    for first, second in combinations(range(len(bands)), 2):
        # Half of a pair of bands is as much work as one band with itself.
        halves = slices(len(bands[first]), -(-len(bands[first]) // 2))
        pairs = [(bands[first][half], bands[second]) for half in halves]
        rounds[(second - first).bit_length()] += pairs
    with workers.progress(title, sum(map(len, rounds))) as advance:
        for pairs in rounds:
            items = [(_Band.of(down, lists), _Band.of(across, lists)) for down, across in pairs]
            for _, results in task.run(items):
                for found in results:
                    own = lists.part(found.rows)
                    offer_entries(own, found.counts, found.values, found.partners)
                    own.last_partners[found.limits < own.limits] = NO_PARTNER
                    np.minimum(own.limits, found.limits, out=own.limits)
                advance()


def _scan_bands(
    compute: Callable[[slice, slice], Offer], k: int, bands: tuple[_Band, _Band]
) -> list[_Found]:
    """Return the entries that two bands, or one with itself, add to each other's lists."""
    firsts = [band.stripes[0].start for band in bands]
    lists = {
        first: Candidates.empty(len(band.limits), k, band.limits, first)
        for first, band in zip(firsts, bands, strict=True)
    }
    for across in bands[1].stripes:
        for down in reversed(bands[0].stripes):
            if down.start <= across.start:
                compute(down, across)(lists[firsts[0]].part(down), lists[firsts[1]].part(across))
    return [_pack(own) for own in lists.values()]


def _pack(lists: Candidates) -> _Found:
    values, partners = (np.empty(lists.lengths.sum(), kind) for kind in (np.float64, np.int32))
    n_entries = take_entries(lists, values, partners)
    rows = slice(lists.first, lists.first + len(lists.limits))
    return _Found(rows, lists.limits, lists.lengths, values[:n_entries], partners[:n_entries])
