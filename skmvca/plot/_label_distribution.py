"""How the labels fall in each cluster or fold."""

from typing import Any, Self

import numpy as np
import pandas as pd

from .._fitted import final_clustering
from .._series import read_column
from .._validation import check_integer
from ._categories import Categories, is_continuous
from ._colors import INK, cluster_color
from ._display import Display, add_legend, add_note, matplotlib, open_frame, plain

_MOST_CLASSES = 20
_MOST_DOTS = 30
_MOST_SHADES = 4
_LEAST_NAMED_PERCENT = 5
_MOST_LEVEL_LABELS = 10


class LabelDistributionDisplay(Display):
    """A box plot of measurements, or the shares of classes, in each cluster or fold.

    Boxes show the median and quartiles, and whiskers reach 1.5 times the box's height. A group
    of up to 30 shows every value. Labels are classes where :class:`~skmvca.ClusterGroupSplitter`
    takes them so, but numbers with more than 20 distinct values always get boxes. Make one with
    :meth:`from_estimator` or :meth:`from_groups`.

    Parameters
    ----------
    groups : Series of length n_samples
        Each row's group. Its name is the title of the x axis.
    y : Series of length n_samples
        The labels, and their name. Missing ones are left out.
    max_groups : int, default=30
        Only this many groups are drawn, the largest.

    Attributes
    ----------
    patches_ : list of matplotlib Patch
        The boxes from left to right, or the bars of one class after another.
    ax_ : matplotlib Axes
    figure_ : matplotlib Figure

    Examples
    --------
    >>> from skmvca.plot import LabelDistributionDisplay
    >>> display = LabelDistributionDisplay.from_groups([0, 0, 1, 1], [0.1, 0.4, 0.3, 0.9])
    >>> len(display.patches_)
    2
    """

    def __init__(self, groups: pd.Series, y: pd.Series, *, max_groups: int = 30) -> None:
        self.groups = groups
        self.y = y
        self.max_groups = max_groups

    @classmethod
    def from_estimator(
        cls,
        estimator: Any,
        y: Any,
        *,
        y_label: str | None = None,
        max_groups: int = 30,
        ax: Any = None,
    ) -> Self:
        """Draw the labels of each cluster.

        Parameters
        ----------
        estimator : MinVarianceClustering or Pipeline
            Fitted.
        y, y_label, max_groups, ax
            As in :meth:`from_groups`.

        Returns
        -------
        display : LabelDistributionDisplay
        """
        labels = final_clustering(estimator).labels_
        return cls.from_groups(
            labels, y, group_label="Cluster", y_label=y_label, max_groups=max_groups, ax=ax
        )

    @classmethod
    def from_groups(
        cls,
        groups: Any,
        y: Any,
        *,
        group_label: str = "Fold",
        y_label: str | None = None,
        max_groups: int = 30,
        ax: Any = None,
    ) -> Self:
        """Draw the labels of each fold, or of any other groups.

        Parameters
        ----------
        groups : array-like of shape (n_samples,)
            Each row's group, as a number or a name.
        y : array-like of shape (n_samples,)
            Measurements or classes. Missing ones are left out.
        group_label : str, default="Fold"
            What a group is called.
        y_label : str, default=None
            The name and unit of `y`. None takes its own name, if it has one.
        max_groups : int, default=30
            Only this many groups are drawn, the largest.
        ax : matplotlib Axes or Figure, default=None
            As in :meth:`plot`.

        Returns
        -------
        display : LabelDistributionDisplay
        """
        groups = read_column(groups, None, "groups").rename(group_label)
        y = read_column(y, len(groups), "y")
        if not (y.notna() & groups.notna()).any():
            raise ValueError("No row has both a group and a value of y.")
        if not _gets_boxes(y) and y.nunique() > _MOST_CLASSES:
            raise ValueError(
                f"y has {y.nunique():,} classes, and at most {_MOST_CLASSES} can be drawn. If it "
                "holds measurements as text, convert them to numbers."
            )
        max_groups = check_integer(max_groups, "max_groups")
        return cls(groups, y.rename(y_label or y.name), max_groups=max_groups).plot(ax)

    def _size(self) -> tuple[float, float]:
        n_groups = min(self.groups.nunique(), self.max_groups)
        return min(max(6.4, 2 + 0.7 * n_groups), 9.5), 4.4

    def _draw(self, ax: Any) -> None:
        codes, names, numbers = Categories.of(self.groups)
        sizes = np.bincount(codes[codes >= 0])
        shown = np.sort(np.argsort(-sizes, kind="stable")[: self.max_groups])
        is_known = self.y.notna().to_numpy()
        members = [np.flatnonzero((codes == code) & is_known) for code in shown]
        if _gets_boxes(self.y):
            self._draw_boxes(ax, members, [cluster_color(numbers[code]) for code in shown])
        else:
            self._draw_shares(ax, members)

        is_level = len(shown) <= _MOST_LEVEL_LABELS and max(map(len, names)) * len(shown) <= 60
        form = "{}\nn = {:,}" if is_level else "{} (n = {:,})"
        texts = [
            form.format(plain(names[code], 20), len(rows))
            for code, rows in zip(shown, members, strict=True)
        ]
        ax.set_xticks(range(len(shown)), texts, rotation=0 if is_level else 90, size="small")
        ax.set(xlabel=plain(self.groups.name or "Group"), xlim=(-0.6, len(shown) - 0.4))
        if len(shown) < len(names):
            add_note(ax, f"The {len(shown):,} largest of {len(names):,}")
        open_frame(ax)

    def _draw_boxes(self, ax: Any, members: list[np.ndarray], colors: list[str]) -> None:
        self.patches_ = []
        for position, (rows, color) in enumerate(zip(members, colors, strict=True)):
            values = self.y.to_numpy(dtype=float)[rows]
            shows_all = len(values) <= _MOST_DOTS
            self.patches_ += ax.boxplot(
                values,
                positions=[position],
                widths=0.6,
                patch_artist=True,
                manage_ticks=False,
                showfliers=not shows_all,
                boxprops={"facecolor": color, "edgecolor": INK},
                medianprops={"color": INK, "linewidth": 1.5},
                flierprops={"markersize": 3, "markeredgewidth": 0.5},
            )["boxes"]
            if shows_all:
                x = position + np.linspace(-0.22, 0.22, len(values) + 2)[1:-1]
                ax.scatter(x, values, s=16, color=color, edgecolors=INK, linewidths=0.6, zorder=3)
        ax.set_ylabel(plain(self.y.name or "Label"))

    def _draw_shares(self, ax: Any, members: list[np.ndarray]) -> None:
        codes, names, _ = Categories.of(self.y)
        counts = np.array([np.bincount(codes[rows], minlength=len(names)) for rows in members])
        shares = 100 * counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        # Classes take a scale of their own, so that none is mistaken for a cluster.
        colors = matplotlib("cm").cividis(np.linspace(0.05, 0.95, len(names)))
        bottoms = shares.cumsum(axis=1) - shares
        bars = [
            ax.bar(range(len(members)), share, bottom=bottom, color=color, ec="white", lw=0.6)
            for share, bottom, color in zip(shares.T, bottoms.T, colors, strict=True)
        ]
        self.patches_ = [patch for bar in bars for patch in bar]
        texts = [plain(name, 24) for name in names]
        if len(names) > _MOST_SHADES:
            for name, bar, share, color in zip(names, bars, shares.T, colors, strict=True):
                inside = np.where(
                    share >= _LEAST_NAMED_PERCENT, plain(name, max(3, 50 // len(members))), ""
                )
                ink = "white" if color[:3].mean() < 0.5 else INK
                ax.bar_label(bar, inside, label_type="center", color=ink, size="x-small")
        add_legend(ax, bars, texts, title=plain(self.y.name or "Class", 24), reverse=True)
        ax.set(ylabel="Share of labelled rows (%)", ylim=(0, 100))


def _gets_boxes(y: pd.Series) -> bool:
    """Tell measurements, and numbered classes that are too many to stack."""
    return is_continuous(y) or (y.dtype.kind in "iuf" and y.nunique() > _MOST_CLASSES)
