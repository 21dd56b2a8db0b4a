"""Tell the user where the folds fall short of what was asked, and why."""

import numpy as np

from .._validation import name_rows
from .._warn import warn_user
from ._nearness import describe_near
from ._partitioner import Division, Partitioner

_LEAK_WORTH_A_WARNING, _OVERLAP_WORTH_A_WARNING = 0.5, 0.85


class SplitWarning(UserWarning):
    """The folds could not be made as asked, still leak, or leave rows out."""


def warn(message: str) -> None:
    """Issue a `SplitWarning`."""
    warn_user(message, SplitWarning)


def warn_of_joined_clusters(partitioner: Partitioner) -> None:
    """Warn if there are fewer clusters than were asked for."""
    if (n_blocks := partitioner.blocks.max() + 1) < (partitioner.n_clusters or 0):
        warn(
            f"Only {n_blocks} of the {partitioner.n_clusters} clusters are apart, because "
            f"{partitioner.inseparable} stay together."
        )


def warn_of_shortfalls(division: Division, partitioner: Partitioner) -> None:
    """Warn of sizes and labels that are off, and of folds that leak even so."""
    cause = f"{partitioner.inseparable} stay together"
    if (sizes := division.lopsided_sizes()) is not None:
        blocks = np.bincount(division.clusters)
        warn(
            f"The folds hold {sizes.tolist()} rows, not within 5% of "
            f"{np.rint(division.targets).astype(int).tolist()}, because {cause}. The largest such "
            f"set has {blocks.max():,} of the {blocks.sum():,} rows."
        )
    if division.unmet:
        warn(
            f"Not every fold spans the labels, because some are rare or because {cause}. Folds "
            f"fall short on the {name_rows(division.unmet, 'quota')}."
        )
    if (overlap := division.largest_overlap()) > _OVERLAP_WORTH_A_WARNING:
        warn(f"Two repeats have a fold that is {overlap:.0%} the same, because {cause}.")
    if partitioner.threshold is None and division.leak > _LEAK_WORTH_A_WARNING:
        near = describe_near(division.threshold, partitioner.data.points.bounded)
        warn(
            f"The folds still leak: at least {int(100 * division.leak)}% of the rows have a "
            f"neighbour {near} in another fold. The rows are too alike for these folds to keep "
            "them apart."
        )
