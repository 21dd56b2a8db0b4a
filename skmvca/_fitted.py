"""Read what plots and reports need from a fitted clustering, or a Pipeline that ends in one."""

from typing import Any

import numpy as np
from scipy.cluster.hierarchy import leaves_list
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from ._clustering import MinVarianceClustering, kept_points
from ._metric_names import name_measure
from ._series import check_length
from ._threads import Workers
from .metrics import Points, prepare


def final_clustering(estimator: Any) -> MinVarianceClustering:
    """Return the fitted clustering that `estimator` is, or ends in."""
    while isinstance(estimator, Pipeline):
        estimator = estimator[-1]
    if not isinstance(estimator, MinVarianceClustering):
        raise TypeError(
            "Expected a MinVarianceClustering, or a Pipeline that ends in one; got "
            f"{type(estimator).__name__}."
        )
    check_is_fitted(estimator)
    return estimator


def fitted_tree(model: MinVarianceClustering) -> np.ndarray:
    """Return the linkage matrix, which must hold a merge."""
    if len(model.linkage_matrix_) == 0:
        raise ValueError("There is no tree to draw: the clustering was fitted on one row.")
    return model.linkage_matrix_


def training_points(estimator: Any, X: Any) -> Points:
    """Return the training rows under the fitted metric: those of X, or else the model's own."""
    model = final_clustering(estimator)
    if X is None:
        if model.metric_ == "precomputed":
            raise ValueError("With metric='precomputed' the matrix is not kept: pass it as X.")
        return kept_points(model)
    while isinstance(estimator, Pipeline):
        X = estimator[:-1].transform(X) if len(estimator) > 1 else X
        estimator = estimator[-1]
    points, _ = prepare(X, model.metric_, model.metric_params, Workers.from_n_jobs(model.n_jobs))
    check_length(points, len(model.labels_), "X")
    return points


def leaf_order(linkage_matrix: np.ndarray) -> np.ndarray:
    """Return the rows as the dendrogram has them from left to right."""
    return leaves_list(linkage_matrix) if len(linkage_matrix) else np.zeros(1, dtype=np.intp)


def cut_height(model: MinVarianceClustering) -> float | None:
    """Return a height between the last merge made and the first not made, if there is one."""
    if model.n_clusters_ == 1:
        return None
    heights = np.concatenate([[0], model.distances_])
    return float(heights[-model.n_clusters_ :][:2].mean())


def name_height(model: MinVarianceClustering) -> str:
    """Spell what a merge's height measures."""
    linkage = "Ward" if model.linkage == "ward" else f"{model.linkage.capitalize()}-linkage"
    is_named = isinstance(model.metric_, str) and model.metric_ != "precomputed"
    return f"{linkage} merge height" + (f"\n({name_measure(model.metric_)})" if is_named else "")
