"""Give systems equally many transitions, so that sampling noise does not tell them apart."""

import numpy as np

from .._threads import Workers
from .._validation import name_rows
from ._connectivity import cut_off_share
from ._counting import Counts, list_transitions, totals
from ._systems import System
from ._warnings import NOTABLE_SHARE, warn_of_sampling

# Lengths that differ by no more than this factor make no clusters, and are left alone.
_LENGTH_TOLERANCE = 1.25
_SHORTEST_OF_MEDIAN = 1 / 20


def choose_length(systems: list[System], lengths: np.ndarray) -> int:
    """Return the number of transitions to keep: that of the shortest system, within reason."""
    median = np.median(lengths)
    short = np.flatnonzero(lengths < _SHORTEST_OF_MEDIAN * median)
    if len(short):
        raise ValueError(
            f"Too few transitions in {_name(systems, short, lengths)}: under a twentieth of the "
            f"median, {median:,.0f}. Equalizing would discard nearly all the data of the others. "
            "Leave out or extend what is short, or turn equalize off and expect groups by length."
        )
    return int(lengths.min())


def flag_short(systems: list[System], lengths: np.ndarray, n_kept: int) -> None:
    """Warn of systems with notably fewer transitions than the fitted ones."""
    short = np.flatnonzero(lengths * _LENGTH_TOLERANCE < n_kept)
    if len(short):
        warn_of_sampling(
            f"Too short: {_name(systems, short, lengths)} against {n_kept:,} transitions kept at "
            "fit. The extra noise inflates distances; extend the runs, or fit on all systems."
        )


def thin(
    systems: list[System],
    counts: Counts,
    states: np.ndarray,
    lagtime: int,
    n_kept: int,
    workers: Workers,
) -> tuple[Counts, np.ndarray]:
    """Return the counts with long systems cut to `n_kept`, and the share that each has cut off."""
    used, shares = list(counts), np.zeros(len(counts))

    def thin_one(index: int) -> None:
        used[index] = list_transitions(systems[index], states, lagtime).thinned(n_kept).tally()
        shares[index] = cut_off_share(counts[index], used[index])

    workers.map(thin_one, np.flatnonzero(totals(counts) > _LENGTH_TOLERANCE * n_kept).tolist())
    _flag_cut_off(systems, shares, n_kept)
    return used, shares


def _flag_cut_off(systems: list[System], shares: np.ndarray, n_kept: int) -> None:
    """Warn of systems that thinning has broken into pieces."""
    broken = np.flatnonzero(shares > NOTABLE_SHARE)
    if len(broken):
        warn_of_sampling(
            f"Thinning to {n_kept:,} transitions changed the connectivity of "
            f"{_name(systems, broken)}: rare crossings were lost, which cuts off up to "
            f"{shares.max():.0%} of the frames. Extend the shortest system, or use a longer lag."
        )


def _name(systems: list[System], chosen: np.ndarray, lengths: np.ndarray | None = None) -> str:
    names = (systems[i].name + ("" if lengths is None else f" ({lengths[i]:,})") for i in chosen)
    return name_rows(names, "system")
