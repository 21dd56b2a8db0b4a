"""Group systems by their dynamics, and say what makes the groups doubtful."""

import math
import warnings

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.cluster import contingency_matrix

from .. import MinVarianceClustering, TransitionMatrixTransformer, pairwise_dissimilarities
from .._validation import name_rows
from ._messages import say
from ._trajectory_text import count


def group_systems(
    systems: pd.Series, transformer: TransitionMatrixTransformer, n_groups: int
) -> tuple[pd.DataFrame, MinVarianceClustering]:
    """Fit `transformer`, and return the distances between systems and their clustering."""
    distances = pairwise_dissimilarities(transformer.fit_transform(systems), metric="sqrt_js")
    _check_systems_differ(distances, transformer, n_groups)
    table = pd.DataFrame(distances, systems.index, list(systems.index))
    _warn_of_saturation(table, len(transformer.states_))
    return table, MinVarianceClustering(n_groups, metric="precomputed").fit(distances)


def check_orders(
    systems: pd.Series, transformer: TransitionMatrixTransformer, groups: np.ndarray, n_orders: int
) -> None:
    """Say how the groups change when the states are placed from shuffled systems."""
    moved, agreements = np.zeros(len(systems), dtype=bool), []
    for seed in range(n_orders):
        order = np.random.default_rng(seed).permutation(len(systems))
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # They would repeat those of the given order.
                _, model = group_systems(systems.iloc[order], clone(transformer), groups.max() + 1)
        except (ValueError, MemoryError) as error:
            warnings.warn(f"Could not group the systems in another order: {error}", stacklevel=2)
            return
        others = model.labels_[order.argsort()]
        partner = linear_sum_assignment(contingency_matrix(groups, others), maximize=True)[1]
        moved |= partner[groups] != others
        agreements.append(adjusted_rand_score(groups, others))
    opening = f"The states depend on the order of the systems. In {count(n_orders, 'shuffle')},"
    if moved.any():
        warnings.warn(
            f"{opening} {name_rows(systems.index[moved], 'system')} changed group (lowest "
            f"adjusted Rand index {min(agreements):.2f}). Try other values of --min-distance and "
            "-k, and trust the groups that stay.",
            stacklevel=2,
        )
    else:
        say(f"{opening} the groups stayed the same.")


def _check_systems_differ(
    distances: np.ndarray, transformer: TransitionMatrixTransformer, n_groups: int
) -> None:
    spacing = transformer.discretizer and transformer.discretizer.min_distance
    n_states, n_distinct = len(transformer.states_), len(np.unique(distances, axis=0))
    if n_states == 1:
        cause = f": --min-distance {spacing:g} is too large for these features" if spacing else ""
        raise ValueError(f"All frames are in one state{cause}.")
    if n_distinct < n_groups:
        advice = f" --min-distance {spacing:g} may be too large." if spacing else ""
        raise ValueError(
            f"On {n_states:,} states, some systems have the same transition matrix, which leaves "
            f"{n_distinct:,} to put in {n_groups:,} groups.{advice}"
        )


def _warn_of_saturation(table: pd.DataFrame, n_states: int) -> None:
    largest = n_states * math.sqrt(math.log(2))
    pairs = np.argwhere(np.triu(np.isclose(table, largest, rtol=1e-6)))
    if len(pairs):
        first, second = table.index[pairs[0]]
        more = f" In all, {len(pairs):,} pairs are saturated." if len(pairs) > 1 else ""
        warnings.warn(
            f"{first} and {second} have no transition in common, as when they share no state. "
            f"Their distance is saturated at {largest:.4g}, whatever their rates.{more} Check "
            "the columns and units, or sample until the systems overlap.",
            stacklevel=3,
        )
