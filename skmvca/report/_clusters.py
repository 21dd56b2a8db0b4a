"""The pages on a clustering, of structures or of simulated systems."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import silhouette_score

from .._clustering import MinVarianceClustering
from .._fitted import final_clustering
from .._metric_names import name_measure
from .._series import read_names
from ..chemistry import holds_structures
from ..plot import (
    DendrogramDisplay,
    DistanceMapDisplay,
    EmbeddingDisplay,
    FreeEnergyDisplay,
    MoleculesDisplay,
    ScreeDisplay,
)
from ._page import Page
from ._sections import Section, new_figure, plot_section, table_section

_MOST_CLUSTERS_LISTED = 30
_MOST_MEMBERS_LISTED = 20
_LEAST_SAMPLED_PER_CLUSTER = 10
# The customary reading of a mean silhouette, by the least value that earns each.
_SEPARATIONS = (
    (0.5, "The clusters are well separated"),
    (0.25, "The clusters are only weakly separated"),
    (-1, "The clusters overlap, so read them as a way to divide the data, not as natural groups"),
)


def cluster_page(estimator: Any, X: Any = None, *, names: Any = None) -> Page:
    """Report on a clustering: its sizes, separation, tree, map and typical members.

    Parameters
    ----------
    estimator : MinVarianceClustering or Pipeline
        Fitted.
    X : array-like of length n_samples, default=None
        The training rows as SMILES or RDKit objects, to draw them. With
        ``metric="precomputed"``, the matrix.
    names : array-like of shape (n_samples,), default=None
        What to call the rows, in place of their positions.

    Returns
    -------
    page : Page

    Examples
    --------
    >>> from skmvca import MinVarianceClustering
    >>> from skmvca.report import cluster_page
    >>> smiles = ["CCO", "CCCO", "CCCCO", "c1ccccc1", "c1ccncc1"]
    >>> cluster_page(MinVarianceClustering(2).fit(smiles), smiles).verdict[0]
    'The 5 rows fall into 2 clusters of 2 to 3 rows.'
    """
    page = _overview(estimator, X, names, "row")
    if holds_structures(X):
        text = "The medoid is the most central member. The others are spread over the cluster."
        try:
            display = MoleculesDisplay.from_estimator(estimator, X, names=names, ax=new_figure())
        except ValueError:  # Text need not be SMILES to be clustered.
            return page
        page.sections.insert(0, plot_section("What the clusters hold", text, display))
    return page


def dynamics_page(
    estimator: Any, X: Any = None, *, names: Any = None, angles: Any = None, **surface: Any
) -> Page:
    """Report on a clustering of simulated systems.

    Parameters
    ----------
    estimator, X, names
        As in :func:`cluster_page`. X is needed only for ``metric="precomputed"``.
    angles : sequence of length n_systems, default=None
        Each system's two dihedral angles, to draw its free energy.
    **surface
        Passed to :meth:`~skmvca.plot.FreeEnergyDisplay.from_estimator`, such as `period`.

    Returns
    -------
    page : Page

    Examples
    --------
    >>> from skmvca import MinVarianceClustering, TransitionMatrixTransformer
    >>> from skmvca.report import dynamics_page
    >>> systems = [[0, 1] * 60, [1, 0] * 60, [0, 0, 0, 1, 1, 1] * 20]
    >>> model = MinVarianceClustering(2).fit(TransitionMatrixTransformer().fit_transform(systems))
    >>> dynamics_page(model).verdict[0]
    'The 3 systems fall into 2 clusters of 1 to 2 systems.'
    """
    page = _overview(estimator, X, names, "system")
    page.title = "Dynamics report"
    if angles is not None:
        display = FreeEnergyDisplay.from_estimator(
            estimator, angles, names=names, ax=new_figure(), **surface
        )
        text = (
            "From each system's histogram of frames, which assumes unbiased sampling. Darker is "
            "more stable, and white was never visited."
        )
        page.sections.insert(2, plot_section("Free energy", text, display))
    return page


def _overview(estimator: Any, X: Any, names: Any, noun: str) -> Page:
    model = final_clustering(estimator)
    matrix = X if model.metric_ == "precomputed" else None
    names, sizes = read_names(names, len(model.labels_)), np.bincount(model.labels_)
    distances = DistanceMapDisplay.from_estimator(model, matrix, names=names, ax=new_figure())
    sections = [
        _list_clusters(model, names, noun),
        *_tree_sections(model, names),
        plot_section(
            "Map",
            "Classical scaling. Two axes hold only the share of the variance that they state.",
            EmbeddingDisplay.from_estimator(model, matrix, ax=new_figure()),
        ),
        plot_section("All pairs", "A tight cluster is a dark square on the diagonal.", distances),
    ]
    verdict = [_describe_sizes(sizes, noun)]
    key_figures = {
        f"{noun}s": f"{sizes.sum():,}",
        "clusters": f"{len(sizes):,}",
        f"of {noun}s are in the largest": f"{sizes.max() / sizes.sum():.0%}",
    }
    if (silhouette := _silhouette(distances, len(sizes))) is not None:
        reading = next(words for least, words in _SEPARATIONS if silhouette >= least)
        n_used = len(distances.labels)
        sample = f" over {n_used:,} {noun}s" if n_used < sizes.sum() else ""
        verdict.append(
            f"{reading}: the mean silhouette{sample} is {silhouette:z.2f}, where 1 is perfect "
            "separation and 0 is none."
        )
        key_figures["mean silhouette"] = f"{silhouette:z.2f}"
    settings = {"Measure": name_measure(model.metric_), "Linkage": model.linkage.capitalize()}
    return Page("Cluster report", verdict, key_figures, sections, settings=settings)


def _describe_sizes(sizes: np.ndarray, noun: str) -> str:
    if len(sizes) == 1:
        return f"Every {noun} is in the same cluster."
    least, most = sizes.min(), sizes.max()
    span = f"{least:,} to {most:,}" if least < most else f"{most:,}"
    unit = noun if most == 1 else f"{noun}s"
    return f"The {sizes.sum():,} {noun}s fall into {len(sizes):,} clusters of {span} {unit}."


def _silhouette(distances: DistanceMapDisplay, n_clusters: int) -> float | None:
    """Return the mean silhouette of the rows on the map, unless they are too few to tell."""
    n_used = len(distances.labels)
    is_thin = n_used != distances.n_samples and n_used < _LEAST_SAMPLED_PER_CLUSTER * n_clusters
    if is_thin or not 1 < len(np.unique(distances.labels)) < n_used:
        return None
    return float(silhouette_score(distances.matrix, distances.labels, metric="precomputed"))


def _list_clusters(model: MinVarianceClustering, names: list[str] | None, noun: str) -> Section:
    def name(row: int) -> str:
        return names[row] if names else f"{noun} {row}"

    medoids = model.medoid_indices_[:_MOST_CLUSTERS_LISTED]
    members = [np.flatnonzero(model.labels_ == label) for label in range(len(medoids))]
    table = pd.DataFrame(
        {
            "Cluster": range(len(medoids)),
            f"{noun.capitalize()}s": map(len, members),
            "Medoid": map(name, medoids),
        }
    )
    if max(map(len, members)) <= _MOST_MEMBERS_LISTED:
        table["Members"] = [", ".join(map(name, rows.tolist())) for rows in members]
    text = "Clusters are numbered from the largest. The medoid is the most central member."
    if len(medoids) < model.n_clusters_:
        text += f" These are the first {len(medoids)} of {model.n_clusters_:,}."
    return table_section("Clusters", text, table)


def _tree_sections(model: MinVarianceClustering, names: list[str] | None) -> list[Section]:
    if len(model.labels_) < 2:
        return []
    return [
        plot_section(
            "Tree",
            "The higher two branches join, the more they differ. A dashed line marks the cut.",
            DendrogramDisplay.from_estimator(model, names=names, ax=new_figure()),
        ),
        plot_section(
            "How many clusters?",
            "Natural groups show as a steep fall that levels off at their number. A smooth curve "
            "favours no number.",
            ScreeDisplay.from_estimator(model, ax=new_figure()),
        ),
    ]
