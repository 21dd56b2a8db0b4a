"""From whatever users split or sample to points under a metric."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone

from ._packed import PackedBits
from ._threads import Workers
from .chemistry import Structures, holds_structures, read_structures
from .metrics import TANIMOTO_METRICS, Metric, Points, prepare


@dataclass(frozen=True)
class Representation:
    """The rows of X as a metric sees them."""

    points: Points
    metric: Metric
    #: What the points were made from.
    features: Any
    #: Equal for rows that are one compound, where X holds structures and that was asked for.
    compounds: np.ndarray | None = None
    #: The fingerprints without standardising, where `features` are the standardised ones.
    as_written: PackedBits | None = None

    def with_spellings(self) -> tuple[Points, np.ndarray]:
        """Return the points followed by the fingerprints that standardising changed.

        The second result gives each point's row of X. A leak shows in either form.
        """
        rows = np.arange(len(self.points))
        if self.as_written is None or self.as_written is self.features:
            return self.points, rows
        changed = np.flatnonzero((self.as_written.data != self.features.data).any(axis=1))
        return self.points.extended(self.as_written[changed]), np.concatenate([rows, changed])


def represent(
    X: Any,
    featurizer: Any,
    metric: Metric,
    metric_params: Mapping[str, Any] | None,
    workers: Workers,
    n_jobs: int | None,
    *,
    identify: bool = False,
) -> Representation:
    """Featurize X and prepare it for `metric`; with `identify`, also tell compounds apart."""
    automatic = isinstance(featurizer, str) and featurizer == "auto"
    if not (automatic or featurizer is None or hasattr(featurizer, "fit_transform")):
        raise ValueError(f"featurizer must be 'auto', None or a transformer; got {featurizer!r}.")
    if automatic and metric != "levenshtein" and not callable(metric) and holds_structures(X):
        X = read_structures(X, identify=identify, n_jobs=n_jobs, verbose=workers.verbose)
    if isinstance(X, Structures):
        if X.errors or not (automatic or featurizer is None):
            raise ValueError("Structures must all be readable, and take no other featurizer.")
        points, metric = prepare(X.fingerprints, metric, metric_params, workers)
        as_written = X.as_written if metric in TANIMOTO_METRICS else None
        return Representation(points, metric, X.fingerprints, X.compounds, as_written)
    features = X if automatic or featurizer is None else clone(featurizer).fit_transform(X)
    points, metric = prepare(features, metric, metric_params, workers)
    compounds = None
    if identify and holds_structures(X):
        structures = read_structures(X, on_error="ignore", n_jobs=n_jobs, verbose=workers.verbose)
        # Other text, such as protein sequences, parses as SMILES only by chance.
        if 2 * len(structures.errors) < len(structures):
            compounds = structures.compounds
    return Representation(points, metric, features, compounds)
