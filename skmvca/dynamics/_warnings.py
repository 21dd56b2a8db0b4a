"""The warning on systems that are sampled too little."""

from .._warn import warn_user

#: Rarely visited states come and go. Losing more than this share of the counts is flagged.
NOTABLE_SHARE = 0.01


class SamplingWarning(UserWarning):
    """A system's trajectories are too short, or too new, to be taken at face value."""


def warn_of_sampling(message: str) -> None:
    """Issue a `SamplingWarning`."""
    warn_user(message, SamplingWarning)
