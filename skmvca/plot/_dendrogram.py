"""The tree, coloured by its cut."""

from typing import Any, Self

import numpy as np

from .._fitted import final_clustering
from .._series import read_names
from .._validation import check_integer
from ._colors import INK, cluster_color
from ._display import (
    Display,
    add_cluster_legend,
    add_note,
    fitting_font_size,
    matplotlib,
    open_frame,
    plain,
)
from ._tree import cut_height, fitted_tree, leaf_order, name_height

_MIXED = -1
_MOST_NAMED_LEAVES = 150
_NAME_LENGTH = 28


class DendrogramDisplay(Display):
    """The tree, with each cluster in its colour. Make one with :meth:`from_estimator`.

    Parameters
    ----------
    linkage_matrix : ndarray of shape (n_samples - 1, 4)
        The tree in SciPy's form.
    labels : ndarray of shape (n_samples,)
        Each row's cluster.
    names : list of str of length n_samples, default=None
        The rows' names. None shows their positions.
    max_leaves : int, default=60
        A larger tree is drawn down to this many branches, each labelled with its size.
    cut_height : float, default=None
        Where to draw the cut.
    height_label : str, default="Merge height"
        The title of the y axis.

    Attributes
    ----------
    leaves_ : ndarray of shape (n_leaves,)
        The nodes at the bottom, from left to right. Those below n_samples are rows.
    lines_ : matplotlib LineCollection
        Two lines a merge, one down to each of its parts.
    ax_ : matplotlib Axes
    figure_ : matplotlib Figure

    Examples
    --------
    >>> from skmvca import MinVarianceClustering
    >>> from skmvca.plot import DendrogramDisplay
    >>> smiles = ["CCO", "CCCO", "CCCCO", "c1ccccc1", "c1ccncc1"]
    >>> model = MinVarianceClustering(2).fit(smiles)
    >>> len(DendrogramDisplay.from_estimator(model, names=smiles).leaves_)
    5
    """

    def __init__(
        self,
        linkage_matrix: np.ndarray,
        labels: np.ndarray,
        *,
        names: list[str] | None = None,
        max_leaves: int = 60,
        cut_height: float | None = None,
        height_label: str = "Merge height",
    ) -> None:
        self.linkage_matrix = linkage_matrix
        self.labels = labels
        self.names = names
        self.max_leaves = max_leaves
        self.cut_height = cut_height
        self.height_label = height_label

    @classmethod
    def from_estimator(
        cls, estimator: Any, *, names: Any = None, max_leaves: int = 60, ax: Any = None
    ) -> Self:
        """Draw a fitted tree.

        Parameters
        ----------
        estimator : MinVarianceClustering or Pipeline
            Fitted.
        names : array-like of shape (n_samples,), default=None
            The rows' names. None shows their positions.
        max_leaves : int, default=60
            A larger tree is drawn down to this many branches, each labelled with its size.
            More than 150 leaves get no labels.
        ax : matplotlib Axes or Figure, default=None
            As in :meth:`plot`.

        Returns
        -------
        display : DendrogramDisplay
        """
        model = final_clustering(estimator)
        return cls(
            fitted_tree(model),
            model.labels_,
            names=read_names(names, len(model.labels_)),
            max_leaves=check_integer(max_leaves, "max_leaves", 2),
            cut_height=cut_height(model),
            height_label=name_height(model),
        ).plot(ax)

    def _size(self) -> tuple[float, float]:
        n_leaves = min(self.max_leaves, len(self.labels))
        if n_leaves > _MOST_NAMED_LEAVES:
            return 10, 4.4
        return max(6.4, 2.2 + 0.13 * n_leaves), 5.2 if self.names else 4.4

    def _draw(self, ax: Any) -> None:
        n_rows = len(self.labels)
        first_shown = 2 * n_rows - min(self.max_leaves, n_rows)
        self.leaves_ = self._leaves_below(first_shown)
        sizes = np.concatenate([np.ones(n_rows, int), self.linkage_matrix[:, 3].astype(int)])
        runs = np.split(
            self.labels[leaf_order(self.linkage_matrix)], np.cumsum(sizes[self.leaves_])[:-1]
        )
        clusters = [int(run[0]) if (run == run[0]).all() else _MIXED for run in runs]
        self._draw_branches(ax, first_shown, clusters)

        if self.cut_height is not None:
            ax.axhline(self.cut_height, color="gray", linestyle="--", linewidth=0.8)
        top = 1.04 * self.linkage_matrix[:, 2].max() or 1
        ax.set(xlim=(-1, len(self.leaves_)), ylim=(0, top), ylabel=self.height_label)
        open_frame(ax)
        has_legend = add_cluster_legend(ax, self.labels)
        self._label_leaves(ax, sizes, None if has_legend else clusters)

    def _leaves_below(self, first_shown: int) -> np.ndarray:
        # A loop, because SciPy's recursive dendrogram overflows the stack on deep trees.
        n_rows = len(self.labels)
        leaves, waiting = [], [2 * n_rows - 2]
        while waiting:
            node = waiting.pop()
            if node < first_shown:
                leaves.append(node)
            else:
                waiting.extend(self.linkage_matrix[node - n_rows, 1::-1].astype(int).tolist())
        return np.array(leaves)

    def _draw_branches(self, ax: Any, first_shown: int, clusters: list[int]) -> None:
        """Draw the merges from node `first_shown` up, given the cluster of each leaf."""
        ends = {
            leaf: (float(x), 0.0, cluster)
            for x, (leaf, cluster) in enumerate(zip(self.leaves_.tolist(), clusters, strict=True))
        }
        lines, colors = [], []
        merges = self.linkage_matrix[first_shown - len(self.labels) :, :3].tolist()
        for node, (left, right, height) in enumerate(merges, first_shown):
            parts = ends.pop(int(left)), ends.pop(int(right))
            middle = (parts[0][0] + parts[1][0]) / 2
            for x, y, cluster in parts:
                lines.append([(x, y), (x, height), (middle, height)])
                colors.append(INK if cluster == _MIXED else cluster_color(cluster))
            ends[node] = middle, height, parts[0][2] if parts[0][2] == parts[1][2] else _MIXED
        width = 1.5 if len(self.leaves_) <= _MOST_NAMED_LEAVES else 0.6
        self.lines_ = matplotlib("collections").LineCollection(lines, colors=colors, lw=width)
        ax.add_collection(self.lines_)

    def _label_leaves(self, ax: Any, sizes: np.ndarray, clusters: list[int] | None) -> None:
        """Name the leaves, after their `clusters` if colour alone cannot tell those apart."""
        n_rows, n_leaves = len(self.labels), len(self.leaves_)
        if n_leaves < n_rows:
            add_note(ax, f"The top {n_leaves:,} branches of {n_rows:,} rows")
        if n_leaves > _MOST_NAMED_LEAVES:
            ax.set(xticks=[], xlabel="Rows" if n_leaves == n_rows else "Branches")
            return
        names = self.names or range(n_rows)
        texts = [
            plain(names[leaf], _NAME_LENGTH) if leaf < n_rows else f"({sizes[leaf]:,})"
            for leaf in self.leaves_
        ]
        title = "row" if n_leaves == n_rows else "branch (number of rows)"
        if clusters is not None:
            title = f"cluster: {title}"
            texts = [
                text if cluster == _MIXED else f"{cluster}: {text}"
                for cluster, text in zip(clusters, texts, strict=True)
            ]
        ax.set_xticks(range(n_leaves), texts, rotation=90, size=fitting_font_size(ax, n_leaves))
        ax.tick_params(axis="x", length=0)
        if self.names is None or title != "row":
            ax.set_xlabel(title.capitalize())
