"""Dissimilarities behind one interface, `Points`, and passes over their pairs."""

from ._groups import Groups, runs_within, starts_of
from ._pairwise import condensed_matrix, pairwise_dissimilarities, square_matrix
from ._points import Points
from ._precomputed import RectanglePoints
from ._scans import (
    map_queries,
    nearest_among,
    nearest_between,
    nearest_elsewhere,
    paired_sums,
)
from ._sqrt_js import TransitionPoints, check_state_weights
from ._stored import StoredPoints, condensed_offsets
from ._table import TANIMOTO_METRICS, Metric, prepare

__all__ = [
    "TANIMOTO_METRICS",
    "Groups",
    "Metric",
    "Points",
    "RectanglePoints",
    "StoredPoints",
    "TransitionPoints",
    "check_state_weights",
    "condensed_matrix",
    "condensed_offsets",
    "map_queries",
    "nearest_among",
    "nearest_between",
    "nearest_elsewhere",
    "paired_sums",
    "pairwise_dissimilarities",
    "prepare",
    "runs_within",
    "square_matrix",
    "starts_of",
]
