"""Fill lists on a Dask cluster, whose tasks send back only what may enter the lists."""

from collections.abc import Callable
from functools import partial
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from ._remote import RemoteTask
from ._shortlists import Candidates, Entries, Offer
from ._threads import Workers, slices

# Longer bands send less back, but a lost task costs more and progress is seen less often.
_MOST_STRIPES_IN_BAND = 32


class _Band(NamedTuple):
    """Consecutive stripes, and the values beyond which their rows have no use for an entry."""

    stripes: list[slice]
    limits: np.ndarray

    @classmethod
    def of(cls, stripes: list[slice], lists: Candidates) -> "_Band":
        return cls(stripes, lists.limits[stripes[0].start : stripes[-1].stop].copy())


def fill_remotely(
    lists: Candidates,
    stripes: list[slice],
    compute: Callable[[slice, slice], Offer],
    client: Any,
    workers: Workers,
    title: str,
) -> None:
    """Offer every tile to `lists`, as tasks that each compare two bands."""
    task = RemoteTask(client, partial(_scan_bands, compute, lists.k))
    n_bands = task.n_threads * -(-len(stripes) // (task.n_threads * _MOST_STRIPES_IN_BAND))
    bands = [stripes[band] for band in slices(len(stripes), -(-len(stripes) // n_bands))]
    # Each round reaches twice as far and starts from the limits of the last,
    # so ever less is sent back.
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
                    lists.absorb(found)
                advance()


def _scan_bands(
    compute: Callable[[slice, slice], Offer], k: int, bands: tuple[_Band, _Band]
) -> list[Entries]:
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
    return [own.entries() for own in lists.values()]
