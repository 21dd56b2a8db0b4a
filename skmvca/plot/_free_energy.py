"""Free energy over two dihedral angles, a panel for each system."""

from typing import Any, Self

import numpy as np

from .._fitted import final_clustering
from .._series import check_length, read_names
from .._validation import check_integer, check_real
from ..dynamics import System, read_systems
from ._colors import cluster_color
from ._display import Display, add_note, matplotlib, plain
from ._subsets import sample_rows
from ._tree import leaf_order

_COLUMNS = 7
# From one panel to the next, in panel widths: across, and down with room for a name.
_STEP = np.array([1.14, 1.32])
_TICKS = np.array([-120, 0, 120])


class FreeEnergyDisplay(Display):
    """Each system's free energy over φ and ψ, framed in its cluster's colour.

    The energy is −ln(p / p_max), in units of kT, from a histogram p of the frames. That assumes
    unbiased sampling. Darker is more stable, and bins that were never visited are white. Make one
    with :meth:`from_estimator`.

    Parameters
    ----------
    energies : ndarray of shape (n_shown, bins, bins)
        Indexed by system, φ and ψ, each from −180° to 180°. NaN where there is no frame.
    labels : ndarray of shape (n_shown,)
        Each system's cluster.
    names : list of str of length n_shown
        The systems' names.
    angle_names : pair of str, default=("φ", "ψ")
        What to call the angles.
    n_systems : int, default=None
        The number of systems that these were taken from.

    Attributes
    ----------
    images_ : list of matplotlib AxesImage
        One for each system, in the order of `energies`.
    frames_ : list of matplotlib Rectangle
        Their frames.
    ax_ : matplotlib Axes
    figure_ : matplotlib Figure

    Examples
    --------
    >>> import numpy as np
    >>> from skmvca import MinVarianceClustering
    >>> from skmvca.datasets import load_tripeptides
    >>> from skmvca.plot import FreeEnergyDisplay
    >>> angles = load_tripeptides().data[:4]
    >>> model = MinVarianceClustering(2).fit(np.cos(angles).mean(axis=1))
    >>> FreeEnergyDisplay.from_estimator(model, angles).energies.shape
    (4, 36, 36)
    """

    def __init__(
        self,
        energies: np.ndarray,
        labels: np.ndarray,
        names: list[str],
        *,
        angle_names: tuple[str, str] = ("φ", "ψ"),
        n_systems: int | None = None,
    ) -> None:
        self.energies = energies
        self.labels = labels
        self.names = names
        self.angle_names = angle_names
        self.n_systems = n_systems

    @classmethod
    def from_estimator(
        cls,
        estimator: Any,
        X: Any,
        *,
        names: Any = None,
        period: float = 2 * np.pi,
        bins: int = 36,
        angle_names: tuple[str, str] = ("φ", "ψ"),
        max_systems: int = 70,
        ax: Any = None,
    ) -> Self:
        """Draw the systems of a fitted clustering, cluster by cluster.

        Parameters
        ----------
        estimator : MinVarianceClustering or Pipeline
            Fitted, with one row for each system.
        X : sequence of length n_systems
            Each system's angles, of shape (n_frames, 2), or a list of such runs. Frames with NaN
            are left out.
        names : array-like of shape (n_systems,), default=None
            The systems' names. None takes a Series's index, or else positions.
        period : float, default=2π
            A full turn in the units of X: 360 for degrees.
        bins : int, default=36
            The number of bins along each angle.
        angle_names : pair of str, default=("φ", "ψ")
            What to call the angles.
        max_systems : int, default=70
            Of more systems, this many are drawn at random.
        ax : matplotlib Axes or Figure, default=None
            As in :meth:`plot`.

        Returns
        -------
        display : FreeEnergyDisplay
        """
        model = final_clustering(estimator)
        period, bins = check_real(period, "period"), check_integer(bins, "bins", 2)
        systems = read_systems(X, features=True)
        check_length(systems, len(model.labels_), "X")
        names = read_names(names, len(systems)) or [system.name for system in systems]
        order = leaf_order(model.linkage_matrix_)
        max_systems = check_integer(max_systems, "max_systems")
        order = order[sample_rows(model.labels_[order], max_systems, random_state=0)]
        order = order[np.argsort(model.labels_[order], kind="stable")]
        return cls(
            np.array([_free_energy(systems[row], period, bins) for row in order]),
            model.labels_[order],
            [names[row] for row in order],
            angle_names=angle_names,
            n_systems=len(systems),
        ).plot(ax)

    def _cells(self) -> np.ndarray:
        """Return each panel's column and row. Each cluster starts a row."""
        cells, first_row = np.empty((len(self.labels), 2), int), 0
        for label in np.unique(self.labels):
            members = np.flatnonzero(self.labels == label)
            rows, columns = np.divmod(np.arange(len(members)), _COLUMNS)
            cells[members] = np.column_stack([columns, first_row + rows])
            first_row += rows[-1] + 1
        return cells

    def _size(self) -> tuple[float, float]:
        width, height = 0.95 * _STEP * (self._cells().max(axis=0) + 1)
        return width + 2.3, height + 0.9

    def _draw(self, ax: Any) -> None:
        cells = self._cells()
        corners = cells * _STEP * [1, -1]
        scale = matplotlib("colors").Normalize(0, max(np.nanmax(self.energies), 1))
        # The scale stops short of white, which is kept for bins without a frame.
        shades = matplotlib("colors").ListedColormap(
            matplotlib("cm").gray(np.linspace(0, 0.88, 256))
        )
        self.images_, self.frames_ = [], []
        for (x, y), energy, label, name in zip(
            corners, self.energies, self.labels, self.names, strict=True
        ):
            box = {"extent": (x, x + 1, y, y + 1), "origin": "lower", "interpolation": "nearest"}
            self.images_.append(ax.imshow(energy.T, cmap=shades, norm=scale, **box))
            frame = matplotlib("patches").Rectangle(
                (x, y), 1, 1, fill=False, edgecolor=cluster_color(label), linewidth=2.2
            )
            self.frames_.append(ax.add_patch(frame))
            ax.text(x + 0.5, y + 1.04, plain(name, 15), ha="center", va="bottom", size=8)
        self._draw_axes(ax, corners)
        right, bottom = corners[:, 0].max() + 1, max(corners[:, 1].min(), -_STEP[1])
        bar = ax.inset_axes((right + 0.5, bottom, 0.14, 1 - bottom), transform=ax.transData)
        ax.figure.colorbar(self.images_[0], cax=bar, label="Free energy (kT)")
        if (self.n_systems or 0) > len(self.labels):
            add_note(ax, f"{len(self.labels):,} of {self.n_systems:,} systems")

    def _draw_axes(self, ax: Any, corners: np.ndarray) -> None:
        right, bottom = corners[:, 0].max() + 1.04, corners[:, 1].min() - 0.04
        ax.set(xlim=(-0.04, right), ylim=(bottom, 1.25))
        texts = [str(tick).replace("-", "−") for tick in _TICKS]
        for axis, starts, name in zip(
            (ax.xaxis, ax.yaxis), map(np.unique, corners.T), self.angle_names, strict=True
        ):
            ticks = (starts[:, None] + (_TICKS + 180) / 360).ravel()
            axis.set_ticks(ticks, texts * len(starts), size=7)
            axis.set_label_text(f"{plain(name)} (degrees)")
        ax.spines[:].set_visible(False)
        for label in np.unique(self.labels):
            rows = corners[self.labels == label, 1]
            span = [rows.min(), rows.max() + 1]
            ax.plot([right + 0.06] * 2, span, color=cluster_color(label), lw=3, clip_on=False)
            ax.text(right + 0.14, np.mean(span), f"Cluster {label}", rotation=90, va="center")


def _free_energy(system: System, period: float, bins: int) -> np.ndarray:
    if system.frames.shape[1] != 2:
        raise ValueError(
            f"A surface takes two angles a frame, but system {system.name} has "
            f"{system.frames.shape[1]} features. Select two."
        )
    turns = system.frames[~np.isnan(system.frames).any(axis=1)] / period
    if not len(turns):
        raise ValueError(f"System {system.name} has no frame with both angles.")
    if (largest := np.abs(turns).max()) > 2:
        raise ValueError(
            f"System {system.name} has an angle of size {largest * period:.4g}, far beyond the "
            f"period of {period:.4g}. For degrees, pass period=360."
        )
    phi, psi = ((turns + 0.5) % 1).T
    counts = np.histogram2d(phi, psi, bins=bins, range=[(0, 1), (0, 1)])[0]
    return np.log(counts.max() / np.where(counts > 0, counts, np.nan))
