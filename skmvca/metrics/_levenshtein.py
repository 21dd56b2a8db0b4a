"""One minus the Levenshtein ratio of two strings, which is their normalised Indel distance."""

from typing import Any

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist, cpdist

from .._columns import as_sequence
from .._validation import name_rows
from ._points import Points

_WORD_STEPS_PER_TILE = 5e7


def _as_strings(X: Any) -> np.ndarray:
    items = as_sequence(X)
    if not items:
        raise ValueError("X has no rows.")
    bad = [row for row, item in enumerate(items) if not isinstance(item, str)]
    if bad:
        raise ValueError(
            f"metric='levenshtein' takes strings, but found something else in {name_rows(bad)}, "
            f"such as {items[bad[0]]!r:.60}."
        )
    return np.array([str(item) for item in items], dtype=object)


class StringPoints(Points):
    """Strings, compared by rapidfuzz."""

    costly = True
    bounded = True

    def __init__(self, X: Any) -> None:
        self._strings = _as_strings(X)
        length = max(sum(map(len, self._strings)) / len(self), 1)
        steps = length * np.ceil(length / 64)
        self.tile_side = int(np.clip(np.sqrt(_WORD_STEPS_PER_TILE / steps), 4, 1024))

    def __len__(self) -> int:
        return len(self._strings)

    def extended(self, X: Any) -> Points:
        return StringPoints(np.concatenate([self._strings, _as_strings(X)]))

    def sort_keys(self) -> np.ndarray:
        return self._strings

    def identity(self) -> Any:
        return "levenshtein", repr(self._strings.tolist())

    def _compare(self, method: Any, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        left, right = self._strings[rows].tolist(), self._strings[columns].tolist()
        return method(left, right, scorer=Indel.normalized_distance, dtype=np.float64)

    def block(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return self._compare(cdist, rows, columns)

    def paired(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return self._compare(cpdist, rows, columns)
