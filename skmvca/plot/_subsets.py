"""Choose the rows to draw where there are too many."""

from typing import Any

import numpy as np
from sklearn.utils import check_random_state


def spread_evenly(rows: np.ndarray, most: int) -> np.ndarray:
    """Return at most `most` of `rows`, at even steps."""
    count = min(most, len(rows))
    return rows[(2 * np.arange(count) + 1) * len(rows) // max(2 * count, 1)]


def sample_rows(groups: np.ndarray, most: int, random_state: Any) -> np.ndarray:
    """Draw at most `most` rows, in order, with one from every group if there is room to spare."""
    drawn = check_random_state(random_state).permutation(len(groups))
    firsts = np.unique(groups[drawn], return_index=True)[1]
    if 2 * len(firsts) <= most:
        drawn = np.concatenate([drawn[firsts], np.delete(drawn, firsts)])
    return np.sort(drawn[:most])
