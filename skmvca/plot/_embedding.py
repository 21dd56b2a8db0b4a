"""A map of the rows in two dimensions."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import pandas as pd

from .._fitted import final_clustering, training_points
from .._metric_names import name_measure
from .._series import read_column
from .._threads import Workers
from .._validation import check_integer
from ..metrics import Metric, Points, prepare, square_matrix
from ._categories import Categories, is_continuous
from ._colors import INK, PALE, PALETTE, cluster_color
from ._display import Display, add_legend, add_note, matplotlib, open_frame, plain
from ._embedders import check_method, embed
from ._subsets import sample_rows

# Each round of the palette takes another marker, so that thirty groups can be told apart.
_MARKERS = "o^s"
_LEGEND_ROWS = 16


class EmbeddingDisplay(Display):
    """A two-dimensional map, coloured by cluster, fold or label.

    Make one with :meth:`from_estimator` or :meth:`from_data`.

    Parameters
    ----------
    embedding : ndarray of shape (n_shown, 2)
        The coordinates.
    values : Series of length n_shown, default=None
        What colours each point. Its name is the legend's title. A categorical Series gets
        separate colours however many values it has.
    rows : ndarray of shape (n_shown,), default=None
        Which rows of the data these are.
    axis_name : str, default="Dimension"
        What to call the coordinates.
    explained_variance_ratio : ndarray of shape (2,), default=None
        Each axis's share of the variance.
    note : str, default=""
        A remark to put above the map.

    Attributes
    ----------
    scatters_ : list of matplotlib PathCollection
        The points: one collection for each marker, then one for missing values if there are any.
    ax_ : matplotlib Axes
    figure_ : matplotlib Figure

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from skmvca import MinVarianceClustering
    >>> from skmvca.plot import EmbeddingDisplay
    >>> model = MinVarianceClustering(3).fit(load_iris().data)
    >>> EmbeddingDisplay.from_estimator(model).explained_variance_ratio.round(2)
    array([0.92, 0.05])
    """

    def __init__(
        self,
        embedding: np.ndarray,
        values: pd.Series | None = None,
        *,
        rows: np.ndarray | None = None,
        axis_name: str = "Dimension",
        explained_variance_ratio: np.ndarray | None = None,
        note: str = "",
    ) -> None:
        self.embedding = embedding
        self.values = values
        self.rows = rows
        self.axis_name = axis_name
        self.explained_variance_ratio = explained_variance_ratio
        self.note = note

    @classmethod
    def from_estimator(
        cls,
        estimator: Any,
        X: Any = None,
        *,
        method: Any = "pca",
        color_by: Any = None,
        color_label: str | None = None,
        max_samples: int = 2000,
        random_state: Any = 0,
        ax: Any = None,
    ) -> Self:
        """Map the training rows under the fitted metric.

        Parameters
        ----------
        estimator : MinVarianceClustering or Pipeline
            Fitted.
        X : array-like of length n_samples, default=None
            What it was fitted on. Needed only for ``metric="precomputed"``.
        method : {"pca", "mds", "tsne", "isomap"} or estimator, default="pca"
            "pca" and "mds" both mean classical scaling, which is PCA where the metric is
            Euclidean. An estimator such as UMAP is cloned. If it has a `metric`, that is set to
            "precomputed" and it gets the dissimilarities; if not, it gets all the coordinates of
            classical scaling.
        color_by : array-like of shape (n_samples,), default=None
            Folds, classes or measurements. None means the clusters.
        color_label : str, default=None
            The legend's title. None takes the name of `color_by`, if it has one.
        max_samples : int, default=2000
            Larger data is sampled at random. Memory grows with the square of this number.
        random_state : int or RandomState, default=0
            Draws the sample and seeds t-SNE.
        ax : matplotlib Axes or Figure, default=None
            As in :meth:`plot`.

        Returns
        -------
        display : EmbeddingDisplay
        """
        model = final_clustering(estimator)
        if color_by is None:
            values = pd.Series(model.labels_, dtype="category", name=color_label or "Cluster")
        else:
            values = _read_colors(color_by, color_label, len(model.labels_))
        points, workers = training_points(estimator, X), Workers.from_n_jobs(model.n_jobs)
        return cls._from_points(
            points, model.metric_, workers, values, method, max_samples, random_state
        ).plot(ax)

    @classmethod
    def from_data(
        cls,
        X: Any,
        *,
        metric: Metric = "auto",
        metric_params: Mapping[str, Any] | None = None,
        method: Any = "pca",
        color_by: Any = None,
        color_label: str | None = None,
        max_samples: int = 2000,
        random_state: Any = 0,
        ax: Any = None,
    ) -> Self:
        """Map rows without clustering them.

        Parameters
        ----------
        X : array-like, sparse matrix or sequence of length n_samples
            Rows in the form that `metric` takes.
        metric, metric_params
            As in :class:`~skmvca.MinVarianceClustering`.
        method, color_by, color_label, max_samples, random_state, ax
            As in :meth:`from_estimator`. Without `color_by` all points have one colour.

        Returns
        -------
        display : EmbeddingDisplay
        """
        workers = Workers.from_n_jobs(None)
        points, metric = prepare(X, metric, metric_params, workers)
        values = None if color_by is None else _read_colors(color_by, color_label, len(points))
        return cls._from_points(
            points, metric, workers, values, method, max_samples, random_state
        ).plot(ax)

    @classmethod
    def _from_points(
        cls,
        points: Points,
        metric: Metric,
        workers: Workers,
        values: pd.Series | None,
        method: Any,
        max_samples: int,
        random_state: Any,
    ) -> Self:
        check_method(method)
        groups = np.zeros(len(points))
        if values is not None and not is_continuous(values):
            groups = Categories.of(values).codes
        rows = sample_rows(groups, check_integer(max_samples, "max_samples", 2), random_state)
        embedding = embed(square_matrix(points, rows, workers), metric, method, random_state)
        shown = f"{len(rows):,} of " if len(rows) < len(points) else ""
        return cls(
            embedding.coordinates,
            None if values is None else values.iloc[rows],
            rows=rows,
            axis_name=embedding.axis_name,
            explained_variance_ratio=embedding.explained_variance_ratio,
            note=f"{name_measure(metric)}, {shown}{len(points):,} rows",
        )

    def _size(self) -> tuple[float, float]:
        return 6.8, 5.2

    def _draw(self, ax: Any) -> None:
        self.scatters_: list[Any] = []
        if self.values is None:
            self._scatter(np.arange(len(self.embedding)), color=INK)
        elif is_continuous(self.values):
            self._draw_measurements(ax, self.values)
        else:
            self._draw_groups(ax, self.values)
        if self.values is not None and len(missing := np.flatnonzero(self.values.isna())):
            self._scatter(missing, color=PALE, zorder=0.9)
            add_note(ax, f"{self.note}; grey: no value")
        else:
            add_note(ax, self.note)
        for index, axis in enumerate((ax.xaxis, ax.yaxis)):
            title = f"{self.axis_name} {index + 1}"
            if self.explained_variance_ratio is not None:
                title += f" ({self.explained_variance_ratio[index]:.1%} of variance)"
            axis.set_label_text(title)
        ax.set_aspect("equal", adjustable="datalim")
        open_frame(ax)

    def _scatter(self, shown: np.ndarray, **style: Any) -> None:
        area = np.clip(12_000 / len(self.embedding), 9, 40)
        self.scatters_.append(self.ax_.scatter(*self.embedding[shown].T, s=area, lw=0, **style))

    def _draw_measurements(self, ax: Any, values: pd.Series) -> None:
        known = np.flatnonzero(values.notna())
        self._scatter(known, c=values.to_numpy()[known], cmap="viridis")
        ax.figure.colorbar(self.scatters_[0], ax=ax, label=plain(values.name or "Value"))

    def _draw_groups(self, ax: Any, values: pd.Series) -> None:
        codes, names, numbers = Categories.of(values)
        colors = np.array([cluster_color(number) for number in numbers])
        markers = np.array([_MARKERS[number // len(PALETTE) % len(_MARKERS)] for number in numbers])
        # Shuffled, so that in sorted data no group is drawn over all the others.
        known = np.random.default_rng(0).permutation(np.flatnonzero(codes >= 0))
        for marker in dict.fromkeys(markers):
            shown = known[markers[codes[known]] == marker]
            self._scatter(shown, color=colors[codes[shown]], marker=marker)
        n_listed = len(PALETTE) * len(_MARKERS)
        title = plain(values.name or "", 24)
        if len(names) > n_listed:
            title += f"\n(first {n_listed}; symbols repeat)"
        handles = [
            matplotlib("lines").Line2D([], [], color=color, marker=marker, linestyle="")
            for color, marker in zip(colors[:n_listed], markers, strict=False)
        ]
        texts = [plain(name, 24) for name in names[:n_listed]]
        add_legend(ax, handles, texts, title=title, ncols=1 + len(texts) // _LEGEND_ROWS)


def _read_colors(color_by: Any, label: str | None, n_rows: int) -> pd.Series:
    values = read_column(color_by, n_rows, "color_by")
    if values.isna().all():
        raise ValueError("Every value of color_by is missing.")
    if isinstance(getattr(color_by, "dtype", None), pd.CategoricalDtype):
        values = values.convert_dtypes().astype("category")
    return values.rename(label or values.name)
