"""The matrix of dissimilarities in the tree's order."""

from typing import Any, Self

import numpy as np

from .._fitted import final_clustering, training_points
from .._metric_names import name_measure
from .._series import read_names
from .._threads import Workers
from .._validation import check_integer
from ..metrics import square_matrix
from ._colors import cluster_color
from ._display import Display, fitting_font_size, matplotlib, plain
from ._subsets import spread_evenly
from ._tree import leaf_order

_MOST_NAMES = 60
_STRIP_WIDTH = 0.03
_LEAST_NUMBER_GAP = 0.03


class DistanceMapDisplay(Display):
    """The dissimilarity of every pair, in dendrogram order, with the clusters along two edges.

    Make one with :meth:`from_estimator`.

    Parameters
    ----------
    matrix : ndarray of shape (n_shown, n_shown)
        The dissimilarities, in the order to draw.
    labels : ndarray of shape (n_shown,)
        Each row's cluster.
    rows : ndarray of shape (n_shown,), default=None
        Which rows of the data these are.
    names : list of str of length n_shown, default=None
        The rows' names, drawn if there are at most 60.
    n_samples : int, default=None
        The number of rows that these were taken from.
    value_label : str, default="Dissimilarity"
        The title of the colour bar.

    Attributes
    ----------
    image_ : matplotlib AxesImage
    strips_ : list of matplotlib Rectangle
        The clusters along the top edge, from left to right.
    ax_ : matplotlib Axes
    figure_ : matplotlib Figure

    Examples
    --------
    >>> from skmvca import MinVarianceClustering
    >>> from skmvca.plot import DistanceMapDisplay
    >>> model = MinVarianceClustering(2).fit(["CCO", "c1ccccc1", "CCCO"])
    >>> DistanceMapDisplay.from_estimator(model).labels
    array([1, 0, 0])
    """

    def __init__(
        self,
        matrix: np.ndarray,
        labels: np.ndarray,
        *,
        rows: np.ndarray | None = None,
        names: list[str] | None = None,
        n_samples: int | None = None,
        value_label: str = "Dissimilarity",
    ) -> None:
        self.matrix = matrix
        self.labels = labels
        self.rows = rows
        self.names = names
        self.n_samples = n_samples
        self.value_label = value_label

    @classmethod
    def from_estimator(
        cls,
        estimator: Any,
        X: Any = None,
        *,
        names: Any = None,
        max_samples: int = 1000,
        ax: Any = None,
    ) -> Self:
        """Draw the dissimilarities among the training rows.

        Parameters
        ----------
        estimator : MinVarianceClustering or Pipeline
            Fitted.
        X : array-like of length n_samples, default=None
            What it was fitted on. Needed only for ``metric="precomputed"``.
        names : array-like of shape (n_samples,), default=None
            The rows' names, drawn if there are at most 60.
        max_samples : int, default=1000
            Of more rows, this many are taken at even steps along the dendrogram.
        ax : matplotlib Axes or Figure, default=None
            As in :meth:`plot`.

        Returns
        -------
        display : DistanceMapDisplay
        """
        model = final_clustering(estimator)
        names = read_names(names, len(model.labels_))
        max_samples = check_integer(max_samples, "max_samples", 2)
        rows = spread_evenly(leaf_order(model.linkage_matrix_), max_samples)
        return cls(
            square_matrix(training_points(estimator, X), rows, Workers.from_n_jobs(model.n_jobs)),
            model.labels_[rows],
            rows=rows,
            names=names and [names[row] for row in rows],
            n_samples=len(model.labels_),
            value_label=name_measure(model.metric_),
        ).plot(ax)

    def _size(self) -> tuple[float, float]:
        return (8.6, 7.6) if self.names and len(self.names) <= _MOST_NAMES else (6.4, 5.6)

    def _draw(self, ax: Any) -> None:
        n_rows = len(self.matrix)
        extent = (0, n_rows, n_rows, 0)
        # Among many rows nearly all pairs are far apart, and a scale from zero shows only haze.
        darkest = np.quantile(self.matrix, 0.02) if n_rows > _MOST_NAMES else 0
        darkest = darkest if darkest < self.matrix.max() else 0
        self.image_ = ax.imshow(self.matrix, cmap="gray", vmin=darkest, extent=extent)
        ax.figure.colorbar(
            self.image_,
            cax=ax.inset_axes((1.03, 0, 0.035, 1 / (1 + _STRIP_WIDTH))),
            label=self.value_label,
            extend="min" if darkest > 0 else "neither",
        )
        self._draw_strips(ax)
        ax.spines[:].set_visible(False)
        ax.tick_params(length=0)
        if self.names and n_rows <= _MOST_NAMES:
            texts = [plain(name, 22) for name in self.names]
            size = 0.85 * fitting_font_size(ax, n_rows)
            ax.set_xticks(np.arange(n_rows) + 0.5, texts, size=size, rotation=90)
            ax.set_yticks(np.arange(n_rows) + 0.5, texts, size=size)
        else:
            ax.set(xticks=[], yticks=[])
        of_all = f" of {self.n_samples:,}" if (self.n_samples or 0) > n_rows else ""
        ax.set_xlabel(f"{n_rows:,}{of_all} rows in dendrogram order")

    def _draw_strips(self, ax: Any) -> None:
        n_rows, rectangle = len(self.matrix), matplotlib("patches").Rectangle
        width = _STRIP_WIDTH * n_rows
        starts = np.flatnonzero(np.diff(self.labels, prepend=-1))
        lengths = np.diff(starts, append=n_rows)
        self.strips_ = []
        for start, length in zip(starts, lengths, strict=True):
            style = {"facecolor": cluster_color(self.labels[start]), "linewidth": 0}
            self.strips_.append(ax.add_patch(rectangle((start, -width), length, width, **style)))
            ax.add_patch(rectangle((-width, start), width, length, **style))
        ax.set(xlim=(-width, n_rows), ylim=(n_rows, -width))
        middles = starts + lengths / 2
        numbered: list[int] = []
        for run in np.argsort(-lengths, kind="stable").tolist():
            if (np.abs(middles[numbered] - middles[run]) >= _LEAST_NUMBER_GAP * n_rows).all():
                numbered.append(run)
        top = ax.secondary_xaxis("top")
        top.set_xticks(middles[numbered], self.labels[starts[numbered]], size="small")
        top.tick_params(length=0, labelrotation=90 * int(self.labels.max() > 9))
        top.spines[:].set_visible(False)
        top.set_xlabel("Cluster")
