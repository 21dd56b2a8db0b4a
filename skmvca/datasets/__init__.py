"""Data sets for examples and tests. Loaders read bundled files, and fetchers download once."""

from ._delaney import fetch_delaney
from ._elements import load_elements
from ._reactions import fetch_reactions
from ._solubility import load_solubility
from ._tripeptides import load_tripeptides

__all__ = [
    "fetch_delaney",
    "fetch_reactions",
    "load_elements",
    "load_solubility",
    "load_tripeptides",
]
