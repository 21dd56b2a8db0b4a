"""Data sets for examples and tests."""

from ._solubility import load_solubility

__all__ = ["load_solubility"]
