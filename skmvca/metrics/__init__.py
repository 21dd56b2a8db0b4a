"""Dissimilarities behind one interface, `Points`, and passes over their pairs."""

from ._groups import Groups, runs_within, starts_of
from ._pairwise import condensed_matrix, pairwise_dissimilarities, square_matrix
from ._points import Points
from ._precomputed import RectanglePoints
from ._scans import (
    StripeLocks,
    nearest_among,
    nearest_between,
    paired_sums,
    query_batches,
    tournament,
)
from ._stored import StoredPoints
from ._table import Metric, prepare

__all__ = [
    "Groups",
    "Metric",
    "Points",
    "RectanglePoints",
    "StoredPoints",
    "StripeLocks",
    "condensed_matrix",
    "nearest_among",
    "nearest_between",
    "paired_sums",
    "pairwise_dissimilarities",
    "prepare",
    "query_batches",
    "runs_within",
    "square_matrix",
    "starts_of",
    "tournament",
]
