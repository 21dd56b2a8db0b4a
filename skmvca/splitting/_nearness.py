"""What counts as a near neighbour, and who has one."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from .._representation import Representation
from .._shortlists import NO_PARTNER, Shortlists
from .._threads import Workers
from .._tree import Leaves
from ..metrics import TANIMOTO_METRICS, Metric, nearest_among
from ..ward import WardEngine

#: Lets a similarity of exactly 2/5 count as 0.4, however either was rounded.
SLACK = 1e-9
_TANIMOTO_NEAR, _TANIMOTO_CLOSE = 0.6, 0.4
# In typical sets of molecules, about these shares of rows have a neighbour within those two.
_NEAR_QUANTILE, _CLOSE_QUANTILE = 0.8, 0.5
_MOST_EDGES, _MOST_NEIGHBOURS = 6_000_000, 400
# Light ties to its nearest few keep a row with its kind even if none of them is near. That is
# what carries the separation over to representations that the search does not see.
_MOST_TIES, _TIE_WEIGHT = 10, 0.05


class Nets(NamedTuple):
    """Sets of items, each of which costs its weight if it is divided among folds."""

    members: sparse.csr_array
    weights: np.ndarray


class Nearness(NamedTuple):
    """Nets of leaves. The first ones hold each leaf in turn with its near neighbours."""

    nets: Nets
    threshold: float

    def leaking(self, parts: np.ndarray) -> np.ndarray:
        """Tell which leaves are known to have a near neighbour in another part."""
        near = self.nets.members[: len(parts)]
        found, starts = parts[near.indices], near.indptr[:-1]
        return np.minimum.reduceat(found, starts) != np.maximum.reduceat(found, starts)


def near_thresholds(metric: Metric, find_nearest: Callable[[], np.ndarray]) -> tuple[float, float]:
    """Return the limits of "near" and "close", from each distinct row's least dissimilarity."""
    if metric in TANIMOTO_METRICS:
        return _TANIMOTO_NEAR, _TANIMOTO_CLOSE
    nearest = find_nearest()
    nearest = nearest[(nearest > 0) & (nearest < np.inf)]
    if not len(nearest):
        return 0.0, 0.0
    quantiles = [_NEAR_QUANTILE, _CLOSE_QUANTILE]
    near, close = np.quantile(nearest, quantiles, method="lower")
    return float(near), float(close)


def within(dissimilarities: Any, threshold: float) -> Any:
    """Tell which dissimilarities are at most `threshold`, up to rounding."""
    return dissimilarities <= threshold * (1 + SLACK)


def find_nearness(
    data: Representation,
    leaves: Leaves,
    engine: WardEngine,
    threshold: float | None,
    workers: Workers,
) -> Nearness:
    """Build the nets whose division is a leak, within `threshold` or the metric's own."""
    lists = engine.neighbours
    near, close = near_thresholds(data.metric, lambda: lists.values[:, -1])
    near = near if threshold is None else threshold
    ties, owners = _ties(lists), np.arange(len(leaves.rows))
    # Where memory allows no longer lists than the tree's, those serve.
    if data.metric in TANIMOTO_METRICS and _MOST_EDGES // len(owners) > lists.values.shape[1]:
        lists, owners = _all_within(data, leaves, near, workers)
    rings = [_neighbourhoods(lists, within(lists.values, t), owners) for t in (near, close)]
    members = sparse.vstack([*rings, ties], format="csr")
    weights = [leaves.weights, leaves.weights, np.full(ties.shape[0], _TIE_WEIGHT)]
    return Nearness(Nets(members, np.concatenate(weights)), near)


def _ties(lists: Shortlists) -> sparse.csr_array:
    """Return a net of two for each leaf and each of its nearest few."""
    n_leaves = len(lists.values)
    n_tied = min(_MOST_TIES, max(_MOST_EDGES // 4 // n_leaves, 1), max(n_leaves // 20, 1))
    partners = lists.partners[:, -n_tied:].ravel()
    ends = np.column_stack([np.arange(n_leaves, dtype=np.int32).repeat(n_tied), partners]).ravel()
    arrays = np.ones(len(ends), bool), ends, np.arange(0, len(ends) + 1, 2, dtype=np.int32)
    return sparse.csr_array(arrays, shape=(len(partners), n_leaves))


def _all_within(
    data: Representation, leaves: Leaves, threshold: float, workers: Workers
) -> tuple[Shortlists, np.ndarray]:
    """List near neighbours in either spelling, as many as linear memory allows, with their leaves.

    The tree's short lists would miss the few pairs that link one dense series to another.
    """
    points, rows = data.with_spellings()
    extra = np.arange(len(data.points), len(points))
    if len(extra):
        ranks = Leaves.distinct(points).of_row[extra]
        keys = leaves.of_row[rows[extra]] * len(points) + ranks
        extra = extra[np.unique(keys, return_index=True)[1]]
    chosen = np.concatenate([leaves.rows, extra])
    k = min(_MOST_EDGES // len(leaves.rows), _MOST_NEIGHBOURS, len(chosen))
    lists = nearest_among(points, chosen, k, workers, within=threshold * (1 + SLACK))
    return lists, leaves.of_row[rows[chosen]]


def _neighbourhoods(lists: Shortlists, counted: np.ndarray, owners: np.ndarray) -> sparse.csr_array:
    """Return a matrix that joins each leaf to itself and, both ways, to its `counted` partners."""
    counted = counted & (lists.partners != NO_PARTNER)
    n_leaves, owners = owners.max() + 1, owners.astype(np.int32)
    ends = np.repeat(owners, counted.sum(axis=1)), owners[lists.partners[counted]]
    edges = sparse.csr_array((np.ones(len(ends[0]), bool), ends), shape=(n_leaves, n_leaves))
    return edges + edges.T + sparse.eye_array(n_leaves, dtype=bool, format="csr")


def describe_near(threshold: float, bounded: bool) -> str:
    """Spell a threshold as users think of it."""
    if bounded:
        return f"at similarity {1 - threshold:.3g} or more"
    return f"at dissimilarity {threshold:.3g} or less"
