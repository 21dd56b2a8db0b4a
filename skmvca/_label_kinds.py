"""The one rule for whether numeric labels are classes or measurements."""

import math

import numpy as np

_ALWAYS_CLASSES = 10


def are_classes(labels: np.ndarray) -> bool:
    """Tell whether numbers, none of them NaN, take two values or a few whole ones that repeat."""
    levels = np.unique(labels)
    most_classes = min(max(_ALWAYS_CLASSES, math.isqrt(len(labels))), len(labels) // 2)
    return len(levels) <= 2 or (len(levels) <= most_classes and not (levels % 1).any())
