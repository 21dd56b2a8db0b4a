"""Exact Ward clustering of any `Points`, in linear memory."""

from ._engine import Plan, WardEngine
from ._formulas import cost_from_sum
from ._merges import Merges

__all__ = ["Merges", "Plan", "WardEngine", "cost_from_sum"]
