"""Each cluster's medoid and a few of its members, as structures."""

import io
from typing import Any, Self

import numpy as np
from rdkit.Chem import Mol

from .._columns import as_sequence
from .._fitted import final_clustering
from .._series import check_length, read_names
from .._validation import check_integer
from ..chemistry import Structure, depict, parse_or_none
from ._colors import PALE, cluster_color
from ._display import Display, add_note, matplotlib, plain
from ._subsets import spread_evenly
from ._tree import leaf_order

# A picture is one unit high, and has a caption beneath.
_ROW_HEIGHT = 1.24
_MOLECULE_WIDTH, _REACTION_WIDTH = 1.5, 3.6
_GAP = 0.06
_LEAST_POINTS_FOR_FULL_TEXT = 62
_INCHES_PER_UNIT, _PIXELS_PER_UNIT = 1.15, 300


class MoleculesDisplay(Display):
    """A row of molecules or reactions for each cluster, with its medoid first.

    Make one with :meth:`from_estimator`.

    Parameters
    ----------
    structures : list of lists of RDKit molecules or reactions
        What to draw for cluster 0, 1 and so on. None stands for one that cannot be read.
    captions : list of lists of str
        The text beneath each.
    sizes : ndarray of shape (n_clusters,)
        The size of every cluster, drawn or not.
    rows : list of lists of int, default=None
        Which rows of the data the structures are.

    Attributes
    ----------
    images_ : list of matplotlib AxesImage
        The pictures, in reading order.
    frames_ : list of matplotlib Rectangle
        The medoids' frames, in their clusters' colours.
    ax_ : matplotlib Axes
    figure_ : matplotlib Figure

    Examples
    --------
    >>> from skmvca import MinVarianceClustering
    >>> from skmvca.plot import MoleculesDisplay
    >>> smiles = ["CCO", "CCCO", "CCCCO", "c1ccccc1"]
    >>> model = MinVarianceClustering(2).fit(smiles)
    >>> MoleculesDisplay.from_estimator(model, smiles, n_members=0).rows
    [[1], [3]]
    """

    def __init__(
        self,
        structures: list[list[Structure | None]],
        captions: list[list[str]],
        sizes: np.ndarray,
        *,
        rows: list[list[int]] | None = None,
    ) -> None:
        self.structures = structures
        self.captions = captions
        self.sizes = sizes
        self.rows = rows

    @classmethod
    def from_estimator(
        cls,
        estimator: Any,
        X: Any,
        *,
        names: Any = None,
        n_members: int | None = None,
        max_clusters: int = 10,
        ax: Any = None,
    ) -> Self:
        """Draw the first clusters of a fitted clustering, which numbers them from the largest.

        Parameters
        ----------
        estimator : MinVarianceClustering or Pipeline
            Fitted.
        X : column of shape (n_samples,)
            The training rows as SMILES, reaction SMILES, InChI or RDKit objects.
        names : array-like of shape (n_samples,), default=None
            The captions. None shows the rows' positions.
        n_members : int, default=None
            How many to draw beside the medoid, taken at even steps along the dendrogram so that
            they show the cluster's range. None means four molecules, or one reaction.
        max_clusters : int, default=10
            Only this many clusters are drawn.
        ax : matplotlib Axes or Figure, default=None
            As in :meth:`plot`.

        Returns
        -------
        display : MoleculesDisplay
        """
        model = final_clustering(estimator)
        items = as_sequence(X)
        check_length(items, len(model.labels_), "X")
        names = read_names(names, len(items))
        medoids = model.medoid_indices_[: check_integer(max_clusters, "max_clusters")].tolist()
        if n_members is None:
            n_members = 1 if _has_reaction([[parse_or_none(items[row]) for row in medoids]]) else 4
        n_members = check_integer(n_members, "n_members", 0)
        order, rows = leaf_order(model.linkage_matrix_), []
        for label, medoid in enumerate(medoids):
            others = order[(model.labels_[order] == label) & (order != medoid)]
            rows.append([medoid, *spread_evenly(others, n_members).tolist()])
        structures = [[parse_or_none(items[row]) for row in line] for line in rows]
        if all(structure is None for line in structures for structure in line):
            raise ValueError(
                f"X must hold SMILES or RDKit objects, but none could be read, such as row "
                f"{medoids[0]}: {items[medoids[0]]!r:.60}."
            )
        captions = [[names[row] if names else f"row {row}" for row in line] for line in rows]
        return cls(structures, captions, np.bincount(model.labels_), rows=rows).plot(ax)

    def _cell_width(self) -> float:
        return _REACTION_WIDTH if _has_reaction(self.structures) else _MOLECULE_WIDTH

    def _extent(self) -> tuple[float, float]:
        n_columns = max(map(len, self.structures))
        return n_columns * (self._cell_width() + _GAP), len(self.structures) * _ROW_HEIGHT

    def _size(self) -> tuple[float, float]:
        width, height = self._extent()
        return _INCHES_PER_UNIT * width + 1, _INCHES_PER_UNIT * height + 0.6

    def _draw(self, ax: Any) -> None:
        width, (right, bottom) = self._cell_width(), self._extent()
        # Pictures shrink to fit the axes, so text must shrink with them.
        points_per_unit = 72 / ax.figure.dpi * min(ax.bbox.width / right, ax.bbox.height / bottom)
        scale = min(1, points_per_unit / _LEAST_POINTS_FOR_FULL_TEXT)
        n_characters = int(width * (17 if scale == 1 else 9))
        self.images_: list[Any] = []
        self.frames_: list[Any] = []
        for label, line in enumerate(zip(self.structures, self.captions, strict=True)):
            for column, (structure, caption) in enumerate(zip(*line, strict=True)):
                x, y = column * (width + _GAP), label * _ROW_HEIGHT
                self._draw_structure(ax, structure, x, y, width)
                caption = plain(caption, n_characters)
                ax.text(x + width / 2, y + 1.04, caption, ha="center", va="top", size=8 * scale)
                frame = matplotlib("patches").Rectangle((x, y), width, 1, fill=False, ec=PALE)
                ax.add_patch(frame)
                if column == 0:
                    frame.set(edgecolor=cluster_color(label), linewidth=2.5 * scale)
                    self.frames_.append(frame)
        n_shown = len(self.structures)
        texts = [f"Cluster {label}\nn = {self.sizes[label]:,}" for label in range(n_shown)]
        ax.set_yticks(0.5 + _ROW_HEIGHT * np.arange(n_shown), texts, size=min(10, 24 * scale))
        headings = {width / 2: "Medoid"}
        if max(map(len, self.structures)) > 1:
            headings[(width + right) / 2] = "Other members"
        ax.set_xticks(list(headings), headings.values(), size=min(10, 16 * scale))
        ax.tick_params(length=0, labeltop=True, labelbottom=False)
        ax.set(xlim=(-_GAP, right), ylim=(bottom, -_GAP), aspect="equal")
        ax.spines[:].set_visible(False)
        if n_shown < len(self.sizes):
            add_note(ax, f"The first {n_shown:,} of {len(self.sizes):,} clusters")

    def _draw_structure(
        self, ax: Any, structure: Structure | None, x: float, y: float, width: float
    ) -> None:
        if structure is None:
            ax.text(x + width / 2, y + 0.5, "cannot be read", ha="center", color="dimgray")
            return
        picture = depict(structure, round(width * _PIXELS_PER_UNIT), _PIXELS_PER_UNIT)
        pixels = matplotlib("image").imread(io.BytesIO(picture))
        self.images_.append(ax.imshow(pixels, extent=(x, x + width, y + 1, y)))


def _has_reaction(structures: list[list[Structure | None]]) -> bool:
    return any(not isinstance(each, Mol | None) for line in structures for each in line)
