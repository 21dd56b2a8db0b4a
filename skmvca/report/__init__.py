"""Self-contained HTML pages on a split or a clustering, to hand to a colleague."""

from ._clusters import cluster_page, dynamics_page
from ._page import Page
from ._split import split_page

__all__ = ["Page", "cluster_page", "dynamics_page", "split_page"]
