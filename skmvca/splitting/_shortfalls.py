"""Tell the user where the folds fall short of what was asked, and why."""

import warnings

import numpy as np

from .._validation import name_rows
from ._nearness import describe_near
from ._partitioner import Division
from ._quotas import size_limits

_LEAK_WORTH_A_WARNING = 0.5


class SplitWarning(UserWarning):
    """The folds could not be made as asked, still leak, or leave rows out."""


def warn(message: str) -> None:
    warnings.warn(message, SplitWarning, stacklevel=4)


def lopsided_sizes(division: Division, targets: np.ndarray) -> np.ndarray | None:
    """Return the sizes of the first repeat that breaks the size limit, if any does."""
    fewest, most = size_limits(targets, 1)
    for parts in division.parts:
        sizes = np.bincount(parts, minlength=len(targets))[: len(targets)]
        if ((sizes < fewest) | (sizes > most)).any():
            return sizes
    return None


def warn_of_quotas(division: Division, targets: np.ndarray, together: str) -> None:
    """Warn of sizes and labels that are off, since the rows named by `together` cannot part."""
    if (sizes := lopsided_sizes(division, targets)) is not None:
        blocks = np.bincount(division.clusters)
        warn(
            f"The parts hold {sizes.tolist()} rows, not within 5% of "
            f"{np.rint(targets).astype(int).tolist()}, because {together} stay together, and the "
            f"largest such set has {blocks.max():,} of the {blocks.sum():,} rows."
        )
    unmet = dict.fromkeys(name for parts in division.parts for name in division.quotas.unmet(parts))
    if unmet:
        warn(
            f"Not every part spans the labels, because some are rare or because {together} stay "
            f"together. The parts miss their {name_rows(unmet, 'quota')}."
        )


def warn_of_leak(division: Division, bounded: bool) -> None:
    """Warn if most rows have a near neighbour in another part even so."""
    if division.leak > _LEAK_WORTH_A_WARNING:
        warn(
            f"The folds still leak: at least {division.leak:.0%} of the rows have a neighbour "
            f"{describe_near(division.threshold, bounded)} in another fold. The rows are too "
            "alike, or the clusters too few, for balanced folds to keep them apart."
        )
