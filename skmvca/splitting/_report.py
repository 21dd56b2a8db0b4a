"""Measure how near the held-out rows of any split are to its training rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_random_state

from .._representation import Representation, represent
from .._threads import Workers
from .._tree import Leaves
from .._validation import check_integer, check_real
from ..metrics import Metric, nearest_among, nearest_between, nearest_elsewhere
from ._balance import label_columns, label_lines
from ._folds import Fold, Reading, read_folds
from ._labels import read_tasks
from ._nearness import describe_near, near_thresholds, within

_STYLE: dict[str, Any] = {"index": False, "float_format": "{:.3g}".format}
# Each pair of folds is a tile of its own, so very many small folds are better taken in turn.
_MOST_FOLDS_AT_ONCE = 50


@dataclass(frozen=True, eq=False, repr=False)
class LeakageReport:
    """How near each held-out row is to training, beside a random split of the same sizes.

    Print it, or call `to_frame`. :func:`leakage_report` makes it.

    Attributes
    ----------
    leak, random_leak : float
        The share of held-out rows whose nearest training row is within `threshold`.
    threshold : float
        The dissimilarity at or below which two rows are near.
    metric : str or callable
        The metric that was used.
    bounded : bool
        Whether the metric is bounded by 1, so that tables show similarities.
    neighbors, random_neighbors : DataFrame
        For each held-out ``row`` of each ``fold``: its nearest training row, ``neighbor``, and
        their ``dissimilarity``.
    worst_pairs : DataFrame
        The closest of those pairs, closest first.
    row_names : sequence or None
        What the printed report calls the rows.

    Examples
    --------
    >>> from skmvca import leakage_report
    >>> smiles = ["CCCCO", "c1ccccc1CCCN", "CCCCCO", "c1ccccc1CCCCN"]
    >>> leakage_report(smiles, [0, 0, 1, 1]).to_frame()["leak"].tolist()
    [1.0, 1.0]
    """

    threshold: float
    metric: Metric
    bounded: bool
    neighbors: pd.DataFrame
    random_neighbors: pd.DataFrame
    worst_pairs: pd.DataFrame
    row_names: Sequence[Any] | None
    _sizes: pd.DataFrame
    _labels: pd.DataFrame
    _label_lines: pd.DataFrame
    _assumption: str

    @property
    def leak(self) -> float:
        return float(within(self.neighbors["dissimilarity"], self.threshold).mean())

    @property
    def random_leak(self) -> float:
        return float(within(self.random_neighbors["dissimilarity"], self.threshold).mean())

    def verdict(self) -> str:
        """Return the result in words."""
        n_same = np.sum(self._sizes.get("n_same_compound", 0))
        same = f" Training also has the very compound of {n_same:,} held-out rows." * bool(n_same)
        return (
            f"{self.leak:.1%} of held-out rows have a training row "
            f"{describe_near(self.threshold, self.bounded)}, against {self.random_leak:.1%} "
            f"under a random split.{same}{self._assumption}"
        )

    def to_frame(self) -> pd.DataFrame:
        """Return a line for each fold: its sizes, leak, nearest neighbours and labels.

        For structures, ``n_same_compound`` counts the held-out rows that training has too, if
        only as another salt, tautomer or stereoisomer.
        """
        columns = [self._sizes, self._summary(self.neighbors)]
        columns += [self._summary(self.random_neighbors).iloc[:, :2].add_prefix("random_")]
        return pd.concat([*columns, self._labels], axis=1)

    def to_readable_frame(self) -> pd.DataFrame:
        """Return the table of folds as it is printed: no labels, and leaks as percentages."""
        folds = self.to_frame().drop(columns=self._labels.columns)
        for name in ("leak", "random_leak"):
            folds[name] = folds[name].map("{:.1%}".format)
        folds = folds.drop(columns=folds.columns[folds.columns.get_loc("random_leak") + 1])
        return folds.drop(columns=self._sizes.columns[~self._sizes.any()]).reset_index()

    def to_label_frame(self) -> pd.DataFrame:
        """Return the table of labels: a line for each target and fold or set.

        ``n_labelled`` counts the rows that have a label. Rows that are never held out have a line
        of their own.
        """
        return self._label_lines.copy()

    def _summary(self, neighbors: pd.DataFrame) -> pd.DataFrame:
        values, folds = neighbors["dissimilarity"], neighbors["fold"]
        measure, extreme = ("similarity", "max") if self.bounded else ("dissimilarity", "min")
        shown = (1 - values if self.bounded else values).groupby(folds, sort=False)
        return pd.DataFrame(
            {
                "leak": within(values, self.threshold).groupby(folds, sort=False).mean(),
                f"median_{measure}": shown.median(),
                f"{extreme}_{measure}": shown.agg(extreme),
            }
        )

    def _readable_pairs(self) -> pd.DataFrame:
        pairs = self.worst_pairs.rename(columns={"row": "test row", "neighbor": "training row"})
        if self.row_names is not None:
            for name in ("test row", "training row"):
                pairs[name] = [self.row_names[row] for row in pairs[name]]
        if self.bounded:
            pairs["similarity"] = 1 - pairs.pop("dissimilarity")
        return pairs

    def _titled_tables(self) -> list[tuple[str, pd.DataFrame]]:
        tables = [
            (f"Labels of {target}:", lines.drop(columns="target"))
            for target, lines in self._label_lines.groupby("target", sort=False)
        ]
        pairs = self._readable_pairs()
        return [*tables, ("Closest pairs:", pairs)] if len(pairs) else tables

    def __repr__(self) -> str:
        parts = [self.verdict(), self.to_readable_frame().to_string(**_STYLE)]
        parts += [f"{title}\n{table.to_string(**_STYLE)}" for title, table in self._titled_tables()]
        return "\n\n".join(parts)

    def _repr_html_(self) -> str:
        tables = [(self.verdict(), self.to_readable_frame()), *self._titled_tables()]
        return "".join(
            f"<p>{escape(title)}</p>{table.to_html(border=0, **_STYLE)}" for title, table in tables
        )


def leakage_report(
    X: Any,
    cv: Any,
    y: Any = None,
    *,
    groups: Any = None,
    metric: Metric | None = None,
    metric_params: Mapping[str, Any] | None = None,
    featurizer: Any = "auto",
    similarity: float | None = None,
    n_worst: int = 10,
    row_names: Sequence[Any] | None = None,
    random_state: Any = 0,
    n_jobs: int | None = None,
    verbose: bool = False,
) -> LeakageReport:
    """Audit any split for near neighbours across training and test, exactly and in linear memory.

    Parameters
    ----------
    X : array-like, sparse matrix or sequence of length n_samples
        Structures, or rows in the form that `featurizer` or `metric` takes.
    cv : splitter, int, array-like of shape (n_samples,), (train, test) pairs or sets of rows
        The split. Each label of an array is held out in turn, except that rows labelled "train"
        or -1 only ever train and rows without a label take no part. Where there are "train" rows,
        the other sets are compared with those alone. Of booleans, or words such as "yes" and "no",
        a value with at least 1.4 times the other's rows means "train". Of sets of rows, such as
        `cluster_split` returns, the first is for training.
    y : array-like of shape (n_samples,) or (n_samples, n_tasks), default=None
        Labels, for the splitter and to show their balance.
    groups : array-like of shape (n_samples,), default=None
        Passed to the splitter.
    metric : str or callable, default=None
        Any metric of :class:`MinVarianceClustering`. None means that of `cv`, or else "auto".
    metric_params : dict, default=None
        Keyword arguments for the metric.
    featurizer : "auto", None or transformer, default="auto"
        As for :class:`ClusterGroupSplitter`.
    similarity : float, default=None
        The least similarity that counts as a leak, for a metric bounded by 1. The default is the
        splitter's rule: 0.4 for Tanimoto, and otherwise taken from the data.
    n_worst : int, default=10
        The number of closest pairs to list.
    row_names : sequence of length n_samples, default=None
        What to call the rows when printing, in place of their positions.
    random_state : int, RandomState or None, default=0
        Seeds the random split.
    n_jobs, verbose
        As for :class:`ClusterGroupSplitter`.

    Returns
    -------
    report : LeakageReport

    Examples
    --------
    >>> from skmvca import leakage_report
    >>> smiles = ["CCCCO", "c1ccccc1CCCN", "CCCCCO", "c1ccccc1CCCCN"]
    >>> leakage_report(smiles, [0, 0, 1, 1]).leak, leakage_report(smiles, [0, 1, 0, 1]).leak
    (1.0, 0.0)
    """
    check_integer(n_worst, "n_worst", 0)
    if metric is None:
        metric = getattr(cv, "metric", "auto")
        metric_params = metric_params or getattr(cv, "metric_params", None)
        featurizer = getattr(cv, "featurizer", "auto") if featurizer == "auto" else featurizer
    workers = Workers.from_n_jobs(n_jobs, verbose)
    data = represent(X, featurizer, metric, metric_params, workers, n_jobs, identify=True)
    n_rows = len(data.points)
    if row_names is not None and len(row_names := list(row_names)) != n_rows:
        raise ValueError(f"row_names has {len(row_names)} names for {n_rows} rows.")
    threshold = _threshold(data, similarity, workers)
    tasks, reading = read_tasks(y, n_rows), read_folds(cv, X, y, groups, n_rows)
    folds = reading.folds
    used = np.unique(np.concatenate([rows for fold in folds for rows in (fold.train, fold.test)]))
    shuffled = np.arange(n_rows)
    shuffled[used] = check_random_state(random_state).permutation(used)
    at_random = [Fold(fold.name, shuffled[fold.train], shuffled[fold.test]) for fold in folds]
    neighbors = _nearest_in_training(data, folds, workers)
    index = pd.Index([fold.name for fold in folds], name="fold")
    sizes = [(len(f.train), len(f.test), n_rows - len(f.train) - len(f.test)) for f in folds]
    counts = pd.DataFrame(sizes, index, ["n_train", "n_test", "n_left_out"])
    if (compounds := data.compounds) is not None:
        seen = [np.isin(compounds[fold.test], compounds[fold.train]).sum() for fold in folds]
        counts["n_same_compound"] = seen
    return LeakageReport(
        threshold=threshold,
        metric=data.metric,
        bounded=data.points.bounded,
        neighbors=neighbors,
        random_neighbors=_nearest_in_training(data, at_random, workers),
        worst_pairs=_worst_pairs(neighbors, n_worst),
        row_names=row_names,
        _sizes=counts,
        _labels=pd.DataFrame([label_columns(tasks, fold.test) for fold in folds], index),
        _label_lines=label_lines(tasks, folds),
        _assumption=_describe_assumption(reading, neighbors, threshold),
    )


def _describe_assumption(reading: Reading, neighbors: pd.DataFrame, threshold: float) -> str:
    """Return what the verdict must add where the labels name no training set."""
    if (training := reading.assumed_training) is not None:
        n_rows = len(reading.folds[0].train)
        return f" The {n_rows:,} rows labelled {training!r} are taken as the training set."
    if reading.lopsided is None:
        return ""
    smaller, larger = reading.lopsided
    values = neighbors.loc[neighbors["fold"] == smaller, "dissimilarity"]
    return (
        f" That pools two very unequal folds, each held out in turn: fold {smaller!r} alone leaks "
        f"{within(values, threshold).mean():.1%}. If fold {larger!r} is the training set, label "
        f"it 'train', or give `skmvca audit` the option --train {larger!r}."
    )


def _threshold(data: Representation, similarity: float | None, workers: Workers) -> float:
    if similarity is not None:
        if not data.points.bounded:
            raise ValueError(f"similarity needs a metric bounded by 1; got {data.metric!r}.")
        return 1 - check_real(similarity, "similarity", 0, 1, closed=True)

    def nearest() -> np.ndarray:
        return nearest_among(data.points, Leaves.distinct(data.points).rows, 1, workers).values

    return near_thresholds(data.metric, nearest)[0]


def _nearest_in_training(data: Representation, folds: list[Fold], workers: Workers) -> pd.DataFrame:
    if _are_k_folds(folds):
        found = nearest_elsewhere(data.points, [fold.test for fold in folds], workers)
    else:
        found = [nearest_between(data.points, fold.test, fold.train, workers) for fold in folds]
    tables = []
    for fold, (values, nearest) in zip(folds, found, strict=True):
        columns = {"fold": fold.name, "row": fold.test, "neighbor": nearest}
        tables.append(pd.DataFrame({**columns, "dissimilarity": values}))
    return pd.concat(tables, ignore_index=True)


def _are_k_folds(folds: list[Fold]) -> bool:
    """Tell whether there are a few folds, each of which trains on exactly the others' test rows."""
    held_out = np.sort(np.concatenate([fold.test for fold in folds]))
    return len(folds) <= _MOST_FOLDS_AT_ONCE and all(
        np.array_equal(np.sort(np.concatenate([fold.train, fold.test])), held_out) for fold in folds
    )


def _worst_pairs(neighbors: pd.DataFrame, n_worst: int) -> pd.DataFrame:
    """Return the closest pairs, each once although it may be found from both of its ends."""
    closest = neighbors.sort_values("dissimilarity", kind="stable")
    repeated = pd.DataFrame(np.sort(closest[["row", "neighbor"]].to_numpy())).duplicated()
    return closest[~repeated.to_numpy()].head(n_worst).reset_index(drop=True)
