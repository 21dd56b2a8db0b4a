"""From a matrix of dissimilarities to two coordinates a row, by scikit-learn."""

from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.manifold import TSNE, ClassicalMDS, Isomap

from .._validation import check_option

_METHODS = ("pca", "mds", "tsne", "isomap")
_ROUNDING = 1e-10


class Embedding(NamedTuple):
    """Two coordinates a row, and what to call them."""

    coordinates: np.ndarray
    axis_name: str
    explained_variance_ratio: np.ndarray | None = None


def check_method(method: Any) -> None:
    """Refuse what is neither a known name nor an embedder."""
    if not hasattr(method, "fit_transform"):
        check_option(method, "method", _METHODS)


def embed(matrix: np.ndarray, metric: Any, method: Any, random_state: Any) -> Embedding:
    """Map the rows of a square matrix of dissimilarities to the plane."""
    n_rows = len(matrix)
    if not matrix.any():
        return Embedding(np.zeros((n_rows, 2)), "Dimension")
    if method in ("pca", "mds"):
        coordinates, shares = _principal_coordinates(matrix)
        name = "Principal component" if metric in ("euclidean", "l2") else "Principal coordinate"
        return Embedding(coordinates[:, :2], name, shares[:2])
    if method == "tsne":
        perplexity = min(30, (n_rows - 1) / 3)
        embedder, name = TSNE(perplexity=perplexity, random_state=random_state), "t-SNE"
    elif method == "isomap":
        embedder, name = Isomap(n_neighbors=min(10, n_rows - 1), eigen_solver="dense"), "Isomap"
    else:
        embedder, name = clone(method), type(method).__name__
    coordinates = np.asarray(_fit_embedder(embedder, matrix))
    if coordinates.ndim != 2 or coordinates.shape[1] < 2:
        raise ValueError(f"{name} must give two coordinates a row; got shape {coordinates.shape}.")
    return Embedding(coordinates[:, :2], name)


def _fit_embedder(embedder: Any, matrix: np.ndarray) -> Any:
    parameters = embedder.get_params()
    if "metric" not in parameters:
        return embedder.fit_transform(_principal_coordinates(matrix)[0])
    embedder.set_params(metric="precomputed")
    if isinstance(embedder, TSNE) and isinstance(embedder.init, str) and embedder.init == "pca":
        # t-SNE refuses its own PCA start on a matrix. This is the same start, at the same scale.
        start = _principal_coordinates(matrix)[0][:, : embedder.n_components]
        embedder.set_params(init=1e-4 * start / start[:, 0].std())
    return embedder.fit_transform(matrix)


def _principal_coordinates(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return every real axis of classical scaling, at least two, and their shares of variance."""
    scaling = ClassicalMDS(len(matrix), metric="precomputed")
    # A dissimilarity that is not Euclidean has negative eigenvalues, whose axes are dropped.
    with np.errstate(invalid="ignore"):
        coordinates = np.nan_to_num(scaling.fit_transform(matrix))
    variances = np.maximum(scaling.eigenvalues_, 0)
    is_real = variances > _ROUNDING * variances[0]
    n_axes = max(2, np.count_nonzero(is_real))
    return (coordinates * is_real)[:, :n_axes], variances[:n_axes] / variances.sum()
