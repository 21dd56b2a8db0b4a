"""Fill lists from every pair of stripes, on threads or on a Dask cluster, with the same result."""

import threading
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ._remote import RemoteTask
from ._shortlists import NO_PARTNER, Shortlists, offer_entries
from ._threads import Workers, slices

#: Offers a tile's values to the lists of its rows and of its columns.
Offer = Callable[[Shortlists, Shortlists], None]
_FEWEST_BANDS = 8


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
    lists: Shortlists,
    stripes: list[slice],
    compute: Callable[[slice, slice], Offer],
    client: Any,
    workers: Workers,
    title: str,
) -> Shortlists:
    """Offer every tile to `lists`, and return them."""
    if client is not None:
        _fill_remotely(lists, stripes, compute, client, workers, title)
        return lists
    locks = [threading.RLock() for _ in stripes]

    def scan(tile: tuple[int, int]) -> None:
        down, across = stripes[tile[0]], stripes[tile[1]]
        offer = compute(down, across)
        with locks[tile[0]], locks[tile[1]]:
            offer(lists.part(down), lists.part(across))

    workers.map(scan, tournament(len(stripes)), title)
    return lists


class _Band(NamedTuple):
    """Consecutive stripes, and the values beyond which their rows have no use for an entry."""

    stripes: list[slice]
    limits: np.ndarray


def _fill_remotely(
    lists: Shortlists,
    stripes: list[slice],
    compute: Callable[[slice, slice], Offer],
    client: Any,
    workers: Workers,
    title: str,
) -> None:
    task = RemoteTask(client, partial(_scan_bands, compute, lists.values.shape[1]))
    per_band = -(-len(stripes) // max(_FEWEST_BANDS, 2 * task.n_threads))
    grouped = [stripes[band] for band in slices(len(stripes), per_band)]
    tiles = tournament(len(grouped))
    with workers.progress(title, len(tiles)) as advance:
        # Each round is twice the last and starts from its limits, so ever less is sent back.
        for doubling in range(len(grouped).bit_length() + 1):
            bands = [
                _Band(own, lists.limits[own[0].start : own[-1].stop].copy()) for own in grouped
            ]
            pairs = [(bands[i], bands[j]) for i, j in tiles if (j - i).bit_length() == doubling]
            for _, found in task.run(pairs):
                for entries in found:
                    offer_entries(lists, *entries)
                advance()


def _scan_bands(
    compute: Callable[[slice, slice], Offer], k: int, bands: tuple[_Band, _Band]
) -> list[tuple[np.ndarray, ...]]:
    """Return the entries that two bands, or one with itself, add to each other's lists."""
    firsts = [band.stripes[0].start for band in bands]
    lists = {
        first: Shortlists.empty(len(band.limits), k, band.limits, first)
        for first, band in zip(firsts, bands, strict=True)
    }
    for across in bands[1].stripes:
        for down in reversed(bands[0].stripes):
            if down.start <= across.start:
                compute(down, across)(lists[firsts[0]].part(down), lists[firsts[1]].part(across))
    found: list[tuple[np.ndarray, ...]] = []
    for own in lists.values():
        filled = own.partners != NO_PARTNER
        rows = own.first + filled.nonzero()[0].astype(np.int32)
        found.append((rows, own.values[filled], own.partners[filled]))
    return found
