"""The table of metrics, and the rule behind metric="auto"."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from .._columns import holds_text
from .._packed import PackedBits
from .._threads import Workers
from ._arrays import as_numeric, row_chunks
from ._callable import CallablePoints
from ._levenshtein import StringPoints
from ._library import LIBRARY_METRICS, LibraryPoints
from ._minkowski import NORMS, minkowski_points, norm_points
from ._points import Points
from ._precomputed import precomputed_points
from ._sqrt_js import TransitionPoints, looks_like_transition_matrices
from ._tanimoto import jaccard_points, pack_bits, tanimoto_points

Metric = str | Callable[..., float]

_SYNONYMS = {"l2": "euclidean", "l1": "manhattan", "cityblock": "manhattan"}
#: The metrics whose dissimilarity is one minus the Tanimoto similarity.
TANIMOTO_METRICS = ("tanimoto", "jaccard")
# The other metrics hand their parameters to a library.
_OWN_PARAMS = {"precomputed": [], "tanimoto": [], "levenshtein": [], "sqrt_js": ["row_weights"]}
_BUILDERS: dict[str, Callable[..., Points]] = {
    "tanimoto": tanimoto_points,
    "jaccard": jaccard_points,
    "levenshtein": StringPoints,
    "sqrt_js": TransitionPoints,
    "minkowski": minkowski_points,
    **{name: partial(norm_points, name=name) for name in NORMS},
    **{synonym: partial(norm_points, name=name) for synonym, name in _SYNONYMS.items()},
    **{name: partial(LibraryPoints, name=name) for name in LIBRARY_METRICS},
}


def prepare(
    X: Any, metric: Metric, metric_params: Mapping[str, Any] | None, workers: Workers
) -> tuple[Points, Metric]:
    """Validate X for `metric`, and return its points with the metric that "auto" stood for."""
    if metric_params is not None and not isinstance(metric_params, Mapping):
        raise ValueError(f"metric_params must be a dict or None; got {metric_params!r}.")
    params = dict(metric_params or {})
    if callable(metric):
        return CallablePoints(X, metric, params), metric
    if not isinstance(metric, str) or metric not in {"auto", "precomputed", *_BUILDERS}:
        names = ", ".join(["auto", "precomputed", *_BUILDERS])
        raise ValueError(f"metric must be a callable or one of: {names}. Got {metric!r}.")
    if metric == "auto":
        metric, X = choose_metric(X)
    if metric in _OWN_PARAMS and (unknown := [p for p in params if p not in _OWN_PARAMS[metric]]):
        raise ValueError(f"metric={metric!r} does not take the metric_params {unknown}.")
    if metric == "precomputed":
        return precomputed_points(X, workers), metric
    if isinstance(X, PackedBits) and metric != "tanimoto":
        X = X.unpack()
    if metric != "levenshtein" and holds_text(X):
        raise ValueError(
            f"metric={metric!r} takes numbers, but X holds text. Put a FingerprintTransformer "
            "first for SMILES, or use metric='levenshtein'."
        )
    return _BUILDERS[metric](X, **params), metric


def choose_metric(X: Any) -> tuple[str, Any]:
    """Return the metric that suits X, and X in the form that was made to find out."""
    if isinstance(X, PackedBits):
        return "tanimoto", X
    if holds_text(X):
        return "levenshtein", X
    X = as_numeric(X, any_shape=True)
    if X.ndim > 2 or (X.ndim == 2 and not sparse.issparse(X) and looks_like_transition_matrices(X)):
        return "sqrt_js", X
    if X.ndim != 2:
        X = as_numeric(X)  # Raises scikit-learn's own advice on reshaping.
    if packed := pack_bits(X):
        return "tanimoto", packed
    return "tanimoto" if _holds_bits_or_sparse_counts(X) else "euclidean", X


def _holds_bits_or_sparse_counts(X: Any) -> bool:
    n_nonzero, largest = 0, 0
    for values in [X.data] if sparse.issparse(X) else (X[rows] for rows in row_chunks(X)):
        if not ((values >= 0) & (values == np.floor(values))).all():
            return False
        n_nonzero += int(np.count_nonzero(values))
        largest = max(largest, values.max(initial=0))
    return largest <= 1 or 4 * n_nonzero <= X.shape[0] * X.shape[1]
