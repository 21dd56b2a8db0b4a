"""How near held-out rows are to their training rows, for several splitters."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np

from .._metric_names import name_measure
from ..splitting import leakage_report, within
from ._colors import INK
from ._display import Display, add_legend, open_frame, plain

_BINS = 40
_HALF_WIDTH = 0.45
_RANDOM = "Random"
_NEAR_COLOR, _FAR_COLOR = "#7a1f3d", "#b8c4d0"


class LeakageDisplay(Display):
    """For each splitter, a histogram of how near a held-out row's nearest training row is.

    Make one with :meth:`from_splitters` or :meth:`from_reports`.

    Parameters
    ----------
    dissimilarities : dict of str to ndarray of shape (n_held_out,)
        For each splitter, the dissimilarity from each held-out row to its nearest training row.
    leaks : dict of str to float
        For each splitter, the share of held-out rows that are near one.
    threshold : float
        The dissimilarity at or below which a pair is near.
    bounded : bool, default=False
        Whether to show similarity, which is one minus dissimilarity.
    metric : str or callable, default=None
        Names the y axis.

    Attributes
    ----------
    bars_ : dict of str to matplotlib BarContainer
        Each splitter's histogram. All share one scale.
    ax_ : matplotlib Axes
    figure_ : matplotlib Figure

    Examples
    --------
    >>> from sklearn.model_selection import KFold
    >>> from skmvca.datasets import load_solubility
    >>> from skmvca.plot import LeakageDisplay
    >>> smiles = load_solubility().data[:200]
    >>> list(LeakageDisplay.from_splitters(smiles, {"In order": KFold(5)}).bars_)
    ['Random', 'In order']
    """

    def __init__(
        self,
        dissimilarities: Mapping[str, np.ndarray],
        leaks: Mapping[str, float],
        threshold: float,
        *,
        bounded: bool = False,
        metric: Any = None,
    ) -> None:
        self.dissimilarities = dissimilarities
        self.leaks = leaks
        self.threshold = threshold
        self.bounded = bounded
        self.metric = metric

    @classmethod
    def from_splitters(
        cls,
        X: Any,
        splitters: Mapping[str, Any],
        y: Any = None,
        *,
        show_random: bool = True,
        ax: Any = None,
        **options: Any,
    ) -> Self:
        """Measure and draw the leak of several splitters on the same data.

        Parameters
        ----------
        X : array-like or sequence of length n_samples
            As in :func:`~skmvca.leakage_report`.
        splitters : dict of str to splitter or array of fold labels
            By the name to show.
        y : array-like of shape (n_samples,), default=None
            Passed to the splitters.
        show_random, ax
            As in :meth:`from_reports`.
        **options
            Passed to :func:`~skmvca.leakage_report`.

        Returns
        -------
        display : LeakageDisplay
        """
        _check_named(splitters, "splitters")
        reports = {name: leakage_report(X, cv, y, **options) for name, cv in splitters.items()}
        return cls.from_reports(reports, show_random=show_random, ax=ax)

    @classmethod
    def from_reports(
        cls, reports: Mapping[str, Any], *, show_random: bool = True, ax: Any = None
    ) -> Self:
        """Draw leakage reports side by side.

        Parameters
        ----------
        reports : dict of str to LeakageReport
            By the name to show. They must share their metric and threshold.
        show_random : bool, default=True
            Start with the first report's random split of the same sizes, unless one of the
            reports is itself named "Random".
        ax : matplotlib Axes or Figure, default=None
            As in :meth:`plot`.

        Returns
        -------
        display : LeakageDisplay
        """
        _check_named(reports, "reports")
        first = next(iter(reports.values()))
        tables, leaks = {}, {}
        if show_random and _RANDOM not in reports:
            tables[_RANDOM], leaks[_RANDOM] = first.random_neighbors, first.random_leak
        for name, report in reports.items():
            if report.metric != first.metric or not np.isclose(report.threshold, first.threshold):
                raise ValueError(
                    f"Reports must share a metric and a threshold, but {name!r} has "
                    f"{report.metric!r} and {report.threshold:.3g}, and the first has "
                    f"{first.metric!r} and {first.threshold:.3g}."
                )
            tables[name], leaks[name] = report.neighbors, report.leak
        values = {name: table["dissimilarity"].to_numpy() for name, table in tables.items()}
        display = cls(values, leaks, first.threshold, bounded=first.bounded, metric=first.metric)
        return display.plot(ax)

    def _size(self) -> tuple[float, float]:
        return max(6.4, 2.8 + 1.4 * len(self.leaks)), 4.4

    def _edges(self) -> np.ndarray:
        """Return bins of dissimilarity with an edge at the threshold, so that none straddles it."""
        largest = max(self.threshold, *(each.max() for each in self.dissimilarities.values()))
        end = 1.0 if self.bounded else largest or 1.0
        n_near = max(1, round(_BINS * self.threshold / end))
        near = np.linspace(0, self.threshold, n_near + 1)
        if self.threshold == 0:
            near[0] = -end / _BINS
        if self.threshold >= end:
            return near
        return np.append(near, np.linspace(self.threshold, end, max(_BINS - n_near, 1) + 1)[1:])

    def _draw(self, ax: Any) -> None:
        edges = self._edges()
        colors = np.where(edges[1:] <= self.threshold, _NEAR_COLOR, _FAR_COLOR)
        shares = {name: _bin_shares(each, edges) for name, each in self.dissimilarities.items()}
        scale = 2 * _HALF_WIDTH / max(each.max() for each in shares.values())
        heights = self._on_axis(edges)
        self.bars_ = {}
        for position, (name, share) in enumerate(shares.items()):
            left = position - scale * share / 2
            self.bars_[name] = ax.barh(
                heights[:-1], scale * share, np.diff(heights), left, align="edge", color=colors
            )
        medians = [self._on_axis(np.median(each)) for each in self.dissimilarities.values()]
        (dots,) = ax.plot(medians, "o", color="white", markeredgecolor=INK)
        limit = self._on_axis(self.threshold)
        line = ax.axhline(limit, color=INK, linestyle="--", linewidth=0.8)
        bars = next(iter(self.bars_.values()))
        near = f"Near: {'≥' if self.bounded else '≤'} {limit:.3g}"
        add_legend(ax, [bars[0], line, dots], [near, "Threshold", "Median"])
        texts = [f"{plain(name, 18)}\n{leak:.1%} near" for name, leak in self.leaks.items()]
        ax.set_xticks(range(len(texts)), texts)
        measure = name_measure(self.metric, "similarity" if self.bounded else "dissimilarity")
        ax.set_ylabel(f"{measure} of a held-out row\nto its nearest training row")
        ax.set(xlim=(-0.6, len(texts) - 0.4), ylim=(heights.min(), heights.max()))
        open_frame(ax)

    def _on_axis(self, dissimilarity: Any) -> Any:
        return 1 - dissimilarity if self.bounded else dissimilarity


def _bin_shares(values: np.ndarray, edges: np.ndarray) -> np.ndarray:
    # A value at an edge goes to the nearer side, as one at the threshold does.
    n_within = [np.count_nonzero(within(values, edge)) for edge in edges[1:-1]]
    return np.diff([0, *n_within, len(values)]) / len(values)


def _check_named(items: Any, name: str) -> None:
    if not isinstance(items, Mapping) or not items:
        raise ValueError(f"{name} must be a dict with at least one entry, by the name to show.")
