"""Fill lists from every pair of stripes, on threads or on a Dask cluster, with the same result."""

import threading
from collections.abc import Callable
from typing import Any

from ._bands import fill_remotely
from ._shortlists import Candidates, Offer, Shortlists
from ._threads import Workers


def _tournament(n_stripes: int) -> list[tuple[int, int]]:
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
        fill_remotely(lists, stripes, compute, client, workers, title)
        return lists.best(workers)
    locks = [threading.RLock() for _ in stripes]

    def scan(tile: tuple[int, int]) -> None:
        down, across = stripes[tile[0]], stripes[tile[1]]
        offer = compute(down, across)
        with locks[tile[0]], locks[tile[1]]:
            offer(lists.part(down), lists.part(across))

    workers.map(scan, _tournament(len(stripes)), title)
    return lists.best(workers)
