"""Merge heights against the number of clusters."""

from typing import Any, Self

import numpy as np

from .._fitted import final_clustering
from .._validation import check_integer
from ._colors import INK
from ._display import Display, matplotlib, open_frame
from ._tree import fitted_tree, name_height

_MOST_MARKERS = 60


class ScreeDisplay(Display):
    """The height of the merge that leaves each number of clusters.

    Natural groups show as a fall to a plateau that starts at their number. Make one with
    :meth:`from_estimator`.

    Parameters
    ----------
    heights : ndarray of shape (max_clusters,)
        ``heights[k - 1]`` is the height of the merge that leaves k clusters.
    n_clusters : int, default=None
        The chosen number.
    height_label : str, default="Merge height"
        The title of the y axis.

    Attributes
    ----------
    line_ : matplotlib Line2D
    ax_ : matplotlib Axes
    figure_ : matplotlib Figure

    Examples
    --------
    >>> from skmvca import MinVarianceClustering
    >>> from skmvca.plot import ScreeDisplay
    >>> model = MinVarianceClustering(2).fit([[0.5], [1.5], [8.5], [10.5]])
    >>> ScreeDisplay.from_estimator(model).heights.round(1)
    array([12.,  2.,  1.,  0.])
    """

    def __init__(
        self,
        heights: np.ndarray,
        *,
        n_clusters: int | None = None,
        height_label: str = "Merge height",
    ) -> None:
        self.heights = heights
        self.n_clusters = n_clusters
        self.height_label = height_label

    @classmethod
    def from_estimator(
        cls, estimator: Any, *, max_clusters: int | None = None, ax: Any = None
    ) -> Self:
        """Draw the last merges of a fitted tree.

        Parameters
        ----------
        estimator : MinVarianceClustering or Pipeline
            Fitted.
        max_clusters : int, default=None
            The end of the x axis. None means twice the chosen number, and at least 20.
        ax : matplotlib Axes or Figure, default=None
            As in :meth:`plot`.

        Returns
        -------
        display : ScreeDisplay
        """
        model = final_clustering(estimator)
        if max_clusters is None:
            max_clusters = max(20, 2 * model.n_clusters_)
        heights = np.append(fitted_tree(model)[::-1, 2], 0)
        return cls(
            heights[: check_integer(max_clusters, "max_clusters", 2)],
            n_clusters=model.n_clusters_,
            height_label=name_height(model),
        ).plot(ax)

    def _draw(self, ax: Any) -> None:
        counts = np.arange(1, len(self.heights) + 1)
        marker = "o" if len(counts) <= _MOST_MARKERS else ""
        (self.line_,) = ax.plot(counts, self.heights, color=INK, marker=marker, ms=4, lw=1)
        if self.n_clusters is not None and self.n_clusters <= len(counts):
            label = f"Cut at {self.n_clusters:,} cluster{'s' * (self.n_clusters > 1)}"
            ax.axvline(self.n_clusters, color="gray", linestyle="--", linewidth=1, label=label)
            ax.legend(frameon=False, loc="best")
        ticks = matplotlib("ticker").MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10])
        ax.xaxis.set_major_locator(ticks)
        ax.set(xlabel="Number of clusters after the merge", ylabel=self.height_label)
        ax.set_ylim(bottom=0)
        open_frame(ax)
