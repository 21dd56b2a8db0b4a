"""Read what plots and reports need from a fitted clustering, or a Pipeline that ends in one."""

from typing import Any

from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from ._clustering import MinVarianceClustering, kept_points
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
