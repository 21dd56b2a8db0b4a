"""Give systems equally many transitions, so that sampling noise does not tell them apart."""

import warnings

import numpy as np

from .._validation import name_rows
from ._systems import System

#: Lengths that differ by no more than this factor make no clusters, and are left alone.
LENGTH_TOLERANCE = 1.25
#: Rarely visited states come and go. Losing more than this share of the counts is flagged.
NOTABLE_SHARE = 0.01
_SHORTEST_OF_MEDIAN = 1 / 20


class SamplingWarning(UserWarning):
    """A system's trajectories are too short, or too new, to be taken at face value."""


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
    short = np.flatnonzero(lengths * LENGTH_TOLERANCE < n_kept)
    if len(short):
        warn_of_sampling(
            f"Too short: {_name(systems, short, lengths)} against {n_kept:,} transitions kept at "
            "fit. The extra noise inflates distances; extend the runs, or fit on all systems."
        )


def flag_cut_off(systems: list[System], shares: np.ndarray, n_kept: int) -> None:
    """Warn of systems that thinning has broken into pieces."""
    broken = np.flatnonzero(shares > NOTABLE_SHARE)
    if len(broken):
        warn_of_sampling(
            f"Thinning to {n_kept:,} transitions changed the connectivity of "
            f"{_name(systems, broken)}: rare crossings were lost, which cuts off up to "
            f"{shares.max():.0%} of the frames. Extend the shortest system, or use a longer lag."
        )


def warn_of_sampling(message: str) -> None:
    """Issue a `SamplingWarning`."""
    warnings.warn(message, SamplingWarning, stacklevel=3)


def _name(systems: list[System], chosen: np.ndarray, lengths: np.ndarray | None = None) -> str:
    names = (systems[i].name + ("" if lengths is None else f" ({lengths[i]:,})") for i in chosen)
    return name_rows(names, "system")
