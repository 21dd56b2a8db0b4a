"""Data sets for examples and tests."""

from ._solubility import load_solubility
from ._tripeptides import load_tripeptides

__all__ = ["load_solubility", "load_tripeptides"]
