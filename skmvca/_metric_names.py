"""What plots and reports call each metric."""

from typing import Any

_METRIC_NAMES = {
    "tanimoto": "Tanimoto",
    "levenshtein": "Levenshtein",
    "sqrt_js": "√JS",
    "euclidean": "Euclidean",
    "manhattan": "Manhattan",
    "chebyshev": "Chebyshev",
    "minkowski": "Minkowski",
}


def name_measure(metric: Any, noun: str = "dissimilarity") -> str:
    """Spell a quantity for an axis, such as 'Tanimoto similarity'."""
    if not isinstance(metric, str) or metric == "precomputed":
        return noun.capitalize()
    return f"{_METRIC_NAMES.get(metric, metric.capitalize())} {noun}"
