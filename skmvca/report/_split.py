"""The page on a split: how much leaks, and where."""

from typing import Any

import pandas as pd
from rdkit.Chem import Mol

from .._metric_names import name_measure
from .._representation import represent
from .._series import read_column
from .._threads import Workers
from ..chemistry import depict, holds_structures, parse_or_none
from ..plot import EmbeddingDisplay, LabelDistributionDisplay, LeakageDisplay
from ..splitting import LeakageReport, leakage_report
from ._page import Page
from ._sections import Member, Pair, Section, data_url, new_figure, plot_section, table_section

_MOST_TARGETS = 12
_NEARLY_RANDOM = 0.9
_MOLECULE_PIXELS, _REACTION_PIXELS = (840, 400), (1200, 400)
_HEADINGS = {
    "fold": "Held out",
    "n_train": "Training rows",
    "n_test": "Test rows",
    "n_left_out": "Other rows",
    "n_same_compound": "Same compound",
    "leak": "Leak",
    "random_leak": "Leak at random",
    "median_similarity": "Median similarity",
    "max_similarity": "Highest similarity",
    "median_dissimilarity": "Median dissimilarity",
    "min_dissimilarity": "Lowest dissimilarity",
}


def split_page(
    X: Any,
    folds: Any,
    y: Any = None,
    *,
    leakage: LeakageReport | None = None,
    structures: Any = None,
) -> Page:
    """Report on a split: the leak, the folds' labels and the closest pairs across it.

    Parameters
    ----------
    X : array-like, sparse matrix or sequence of length n_samples
        Structures or features.
    folds : array-like of shape (n_samples,)
        Each row's fold or set, as :func:`~skmvca.leakage_report` reads them.
    y : array-like of shape (n_samples,) or (n_samples, n_tasks), default=None
        Labels. All columns are listed, and the first twelve are drawn.
    leakage : LeakageReport, default=None
        The report on this X and these folds, if it is at hand or needs other than the defaults.
    structures : column of shape (n_samples,), default=None
        SMILES or RDKit objects to draw, if X holds only their features.

    Returns
    -------
    page : Page

    Examples
    --------
    >>> from skmvca.report import split_page
    >>> page = split_page(["CCCCO", "c1ccccc1N", "CCCCCO", "Cc1ccccc1N"], [0, 1, 0, 1])
    >>> page.key_figures["of held-out rows are near a training row"]
    '0.0%'
    """
    folds = read_column(folds, None, "folds")
    if leakage is None:
        leakage = leakage_report(X, folds, y)
    if structures is None and holds_structures(X):
        structures = X
    if structures is not None:
        structures = read_column(structures, len(folds), "structures").tolist()
    features = represent(X, "auto", leakage.metric, None, Workers.from_n_jobs(None), None).features
    noun = "Fold" if folds.dtype.kind in "iuf" else "Set"
    measure = name_measure(leakage.metric, "similarity" if leakage.bounded else "dissimilarity")
    nearest = leakage.neighbors["dissimilarity"]
    sections = [
        plot_section(
            "How near is the training set?",
            "Each held-out row is compared with every training row, and its nearest one is kept. "
            "Width shows the share of rows at each value. The random split has the same sizes.",
            LeakageDisplay.from_reports({"This split": leakage}, ax=new_figure()),
        ),
        table_section(
            f"{noun} by {noun.lower()}",
            "The leak is the share of held-out rows that are near a training row.",
            leakage.to_readable_frame().astype({"fold": str}).rename(columns=_HEADINGS),
        ),
        *_label_table(leakage, noun),
        *_label_sections(folds, y, noun),
        plot_section(
            "Map",
            "Classical scaling. Two axes hold only the share of the variance that they state, so "
            "points that overlap here need not be alike.",
            EmbeddingDisplay.from_data(
                features,
                metric=leakage.metric,
                color_by=folds.convert_dtypes().astype("category"),
                color_label=noun,
                ax=new_figure(),
            ),
        ),
        Section(
            "Closest pairs",
            "The held-out rows that are most like a training row, closest first.",
            pairs=_pairs(leakage, structures, measure),
        ),
    ]
    key_figures = {
        "of held-out rows are near a training row": f"{leakage.leak:.1%}",
        "would be under a random split": f"{leakage.random_leak:.1%}",
        f"median {measure} to the nearest training row": _spell(leakage, nearest.median()),
        "rows in all": f"{len(folds):,}",
    }
    settings = {"Measure": measure, "Near": _spell(leakage, leakage.threshold)}
    settings["Near"] += " or more" if leakage.bounded else " or less"
    verdict = [leakage.verdict(), _meaning(leakage)]
    return Page("Leakage report", verdict, key_figures, sections, settings=settings)


def _meaning(leakage: LeakageReport) -> str:
    if leakage.leak > 0 and leakage.leak >= _NEARLY_RANDOM * leakage.random_leak:
        return (
            "This split keeps relatives apart little or no better than chance. A score on it says "
            "how a model does on data like its training set, not on unfamiliar data."
        )
    return (
        "Read a score on this split as a stress test on less familiar data, not as an unbiased "
        "forecast."
    )


def _spell(leakage: LeakageReport, dissimilarity: float) -> str:
    return f"{1 - dissimilarity:z.2f}" if leakage.bounded else f"{dissimilarity:.3g}"


def _label_table(leakage: LeakageReport, noun: str) -> list[Section]:
    table = leakage.to_label_frame().astype({"fold": str})
    text = "Only rows that have the label are counted."
    if table["target"].nunique() > _MOST_TARGETS:
        text += f" The first {_MOST_TARGETS} targets are also drawn."
    table.columns = ["Target", noun, "Labelled rows", "Labels"]
    return [table_section("Labels", text, table)] if len(table) else []


def _label_sections(folds: pd.Series, y: Any, noun: str) -> list[Section]:
    sections = []
    for name, values in list(pd.DataFrame(y).items())[:_MOST_TARGETS]:
        name = f"label {name}" if isinstance(name, int) else str(name)
        title = f"{noun}s and {name}"
        try:
            display = LabelDistributionDisplay.from_groups(
                folds, values, group_label=noun, y_label=name, ax=new_figure()
            )
        except ValueError as error:  # Such as hundreds of classes, which can still be split.
            sections.append(Section(title, f"Not drawn: {error}"))
        else:
            text = "Where held-out labels differ from the rest, a model must also extrapolate."
            sections.append(plot_section(title, text, display))
    return sections


def _pairs(leakage: LeakageReport, structures: list[Any] | None, measure: str) -> list[Pair]:
    def member(row: int) -> Member:
        name = f"row {row}" if leakage.row_names is None else str(leakage.row_names[row])
        if structures is None:
            return Member(name)
        text = structures[row] if isinstance(structures[row], str) else ""
        if (structure := parse_or_none(structures[row])) is None:
            return Member(name, text)
        pixels = _MOLECULE_PIXELS if isinstance(structure, Mol) else _REACTION_PIXELS
        return Member(name, text, data_url(depict(structure, *pixels), "image/png"))

    return [
        Pair(
            f"{measure} {_spell(leakage, pair.dissimilarity)}, holding out {_name_fold(pair.fold)}",
            member(pair.row),
            member(pair.neighbor),
        )
        for pair in leakage.worst_pairs.itertuples()
    ]


def _name_fold(fold: Any) -> str:
    return f"{fold!r}" if isinstance(fold, str | bool) else f"fold {fold}"
