"""Test a clustering: what survives subsampling, what other choices give, and how classes fall."""

from ._classes import ClassTable, class_table
from ._comparison import ClusteringComparison, compare_clusterings
from ._stability import ClusterStability, cluster_stability

__all__ = [
    "ClassTable",
    "ClusterStability",
    "ClusteringComparison",
    "class_table",
    "cluster_stability",
    "compare_clusterings",
]
