"""Folds that leak least, and a report on how much any folds leak."""

from ._nearness import within
from ._report import LeakageReport, leakage_report
from ._shortfalls import SplitWarning
from ._splitter import ClusterGroupSplitter, cluster_split

__all__ = [
    "ClusterGroupSplitter",
    "LeakageReport",
    "SplitWarning",
    "cluster_split",
    "leakage_report",
    "within",
]
