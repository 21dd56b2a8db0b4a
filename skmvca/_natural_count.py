"""Read the number of natural groups off a Ward tree.

Heights alone cannot tell: they grow with a cluster's size, and halving a featureless line already
drops the cost eightfold. So each merge is judged by the geometry that the heights imply. Its cost
gives the distance between the centres of its two sides, and each side's own last merge gives that
side's reach, half its length along its longest axis. Two pieces of one continuous cloud touch, so
their centres are no further apart than their two reaches, in any dimension and at any scale.
Centres further apart leave a gap, which counts if so many rows would seldom leave it by chance.
"""

from typing import NamedTuple

import numpy as np

from ._tree import count_distinct
from .ward import Merges

# Only the last merges are judged, so this is the most groups that can be found.
_MOST_GROUPS = 4096
# Ward's cuts are uneven and ragged, which understates a reach by up to this factor.
_SLACK = 1.2
# How often chance may leave a gap that counts.
_FALSE_ALARMS = 1e-3
# The share of a uniform line's scatter that halving it removes.
_LINE_SHARE = 0.75


class _Nodes(NamedTuple):
    """One value for each node of a tree. Scatter is the weighted sum of squares about a centre."""

    weights: np.ndarray
    #: The number of distinct rows.
    counts: np.ndarray
    scatter: np.ndarray
    #: The scatter that the node's own merge added, and the most that either child's did.
    split: np.ndarray
    next_split: np.ndarray


def natural_cluster_count(merges: Merges, weights: np.ndarray) -> int:
    """Count the groups that gaps set apart, given merges in rising order and the leaves' weights.

    The cut is the one that undoes the most merges across gaps, less the merges that it undoes for
    nothing. Without a gap it is one cluster.
    """
    n_judged = min(count_distinct(merges), _MOST_GROUPS) - 1
    if n_judged == 0:
        return 1
    first = len(merges.costs) - n_judged
    gaps = _cross_gaps(_describe(merges, weights, first), merges.children[first:])

    # Merges are undone from the last. One is needed once it, or a gap below it, has been undone.
    needed_from = np.full(merges.n_leaves + len(merges.costs), n_judged)
    for merge in range(n_judged):
        below = needed_from[merges.children[first + merge]].min()
        needed_from[merges.n_leaves + first + merge] = (
            n_judged - 1 - merge if gaps[merge] else below
        )
    n_needed = np.bincount(needed_from[-n_judged:], minlength=n_judged + 1)[:-1].cumsum()
    merits = gaps[::-1].cumsum() - (np.arange(1, n_judged + 1) - n_needed)
    return 1 + int(np.argmax([0, *merits]))


def _describe(merges: Merges, weights: np.ndarray, first: int) -> _Nodes:
    """Describe the nodes that merge `first` and the later ones join or make."""
    n_leaves = merges.n_leaves
    labels, nodes, scatter = merges.until(n_leaves - first).partition()
    # Copies of a row are no evidence for a gap, even where each has a leaf of its own.
    same = merges.until(count_distinct(merges)).partition().labels
    _, one_each = np.unique(same, return_index=True)
    split = np.concatenate([np.zeros(n_leaves), merges.costs / 2])
    totals = np.zeros((len(split), 3))
    totals[nodes] = np.column_stack(
        [np.bincount(labels, weights), np.bincount(labels[one_each]), scatter]
    )
    for node, sides in enumerate(merges.children[first:], n_leaves + first):
        totals[node] = totals[sides].sum(axis=0)
        totals[node, 2] += split[node]
    next_split = np.concatenate([np.zeros(n_leaves), split[merges.children].max(axis=1)])
    return _Nodes(totals[:, 0], totals[:, 1], totals[:, 2], split, next_split)


def _cross_gaps(nodes: _Nodes, sides: np.ndarray) -> np.ndarray:
    """Tell which of the tree's last merges, those that join these `sides`, cross a gap."""
    weights, counts, scatter, split, next_split = (values[sides] for values in nodes)
    off_axis, freedom = np.maximum(scatter - split, 0), np.maximum(counts - 1, 1)
    joint = _less_chance(
        nodes.split[-len(sides) :], split.max(axis=1), off_axis.sum(axis=1) / freedom.sum(axis=1)
    )
    distance = np.sqrt(joint * (1 / weights).sum(axis=1))
    reaches = 2 * np.sqrt(_less_chance(split, next_split, off_axis / freedom) / weights)
    reach = _SLACK * reaches.sum(axis=1)
    # The smaller side limits the evidence.
    n_rows = 4 / (1 / counts).sum(axis=1)
    with np.errstate(divide="ignore", invalid="ignore"):
        n_axes = _LINE_SHARE * scatter.sum(axis=1) / split.sum(axis=1)
        n_axes = np.clip(n_axes, 1, counts.min(axis=1))
        filled = 2 * reach / (reach + distance)
        # n rows on a line leave all but the share `filled` empty with a chance of about
        # n * filled ** (n - 2). Lengths that span several axes vary less, as a mean does.
        log_chance = np.log(n_rows) + (n_rows - 2) * np.sqrt(n_axes) * np.log(filled)
    return log_chance < np.log(_FALSE_ALARMS)


def _less_chance(split: np.ndarray, next_split: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """Take from a split's scatter what it owes to `noise`, one row's scatter on the other axes.

    In many dimensions any rows can be split, along axes that happen to suit them. As with the top
    eigenvalue of a random matrix, that adds the root of the noise to the root of a split which is
    no better than the next one, and less to a split that stands out.
    """
    return np.maximum(split + noise - 2 * np.sqrt(noise) * np.sqrt(next_split), 0)
