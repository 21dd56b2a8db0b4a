"""Ward's cost, the square of a merge's height, for any dissimilarity d.

A cluster's size is its total weight. Its spread is the sum of d² over its ordered pairs, divided
by twice its squared size; for Euclidean distances that is its variance. These functions serve
kernels and NumPy arrays alike.
"""

from typing import Any

from .._jit import helper


@helper
def cost_from_sum(total: Any, size: Any, spread: Any, other_size: Any, other_spread: Any) -> Any:
    """The cost of merging two clusters, from the sum of d² over the pairs across them."""
    return 2 * (total - size * other_size * (spread + other_spread)) / (size + other_size)


@helper
def cost_to_union(
    to_a: float, to_b: float, between: float, a: float, b: float, size: float
) -> float:
    """Equation 7 of the paper: the cost from a cluster of `size` to the union of sizes a and b."""
    return ((a + size) * to_a + (b + size) * to_b - size * between) / (a + b + size)


@helper
def spread_of_union(cost: float, a: float, spread_a: float, b: float, spread_b: float) -> float:
    """The spread of two clusters of sizes a and b, once merged at `cost`."""
    return (a * spread_a + b * spread_b + cost / 2) / (a + b)
