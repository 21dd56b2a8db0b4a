"""Measure how far several clusterings of the same rows agree."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import min_weight_full_bipartite_matching
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.cluster import contingency_matrix
from sklearn.utils.parallel import Parallel, delayed

from ._labels import check_labels, check_same_length, fit_labels, is_clusterer, number_labels


@dataclass(frozen=True, eq=False, repr=False)
class ClusteringComparison:
    """The agreement of each pair of clusterings.

    Attributes
    ----------
    labels : DataFrame of shape (n_rows, n_clusterings)
        The labels that were compared.
    agreement : DataFrame of shape (n_clusterings, n_clusterings)
        The share of rows in the same cluster, once clusters are matched one to one in the best way.
    adjusted_rand : DataFrame of shape (n_clusterings, n_clusterings)
        The adjusted Rand index: 1 for the same partition, and near 0 by chance.

    Examples
    --------
    >>> from skmvca import compare_clusterings
    >>> compare_clusterings({"a": [0, 0, 1, 1], "b": [1, 1, 0, 0]}).to_frame()
      first second  agreement  adjusted_rand
    0     a      b        1.0            1.0
    """

    labels: pd.DataFrame
    agreement: pd.DataFrame
    adjusted_rand: pd.DataFrame

    def to_frame(self) -> pd.DataFrame:
        """Return one row for each pair: "first", "second", "agreement" and "adjusted_rand"."""
        firsts, seconds = np.triu_indices(len(self.agreement), 1)
        return pd.DataFrame(
            {
                "first": self.agreement.index[firsts],
                "second": self.agreement.index[seconds],
                "agreement": self.agreement.to_numpy()[firsts, seconds],
                "adjusted_rand": self.adjusted_rand.to_numpy()[firsts, seconds],
            }
        )

    def __repr__(self) -> str:
        return (
            f"Share of {len(self.labels):,} rows in matching clusters\n"
            f"{self.agreement.round(3)}\n\nAdjusted Rand index\n{self.adjusted_rand.round(3)}"
        )


def compare_clusterings(
    clusterings: Mapping[Any, Any], X: Any = None, *, n_jobs: int | None = None
) -> ClusteringComparison:
    """Compare clusterings of the same rows across representations, metrics or linkages.

    Parameters
    ----------
    clusterings : dict
        Two or more, by name. Each is one of:

        - labels, of shape (n_rows,), which are compared by position;
        - a clusterer or pipeline, a copy of which is fitted to `X`;
        - a pair ``(clusterer, data)``, for one that needs its own form of the rows.
    X : array-like, sparse matrix or sequence of length n_rows, default=None
        The rows, for the clusterers that come without data.
    n_jobs : int, default=None
        The number of fits to run at once, as in joblib.

    Returns
    -------
    comparison : ClusteringComparison

    Examples
    --------
    >>> from skmvca import MinVarianceClustering, compare_clusterings
    >>> smiles = ["CCO", "CCCO", "CCCCO", "c1ccccc1", "c1ccncc1"]
    >>> both = {"strings": MinVarianceClustering(2), "has oxygen": [1, 1, 1, 0, 0]}
    >>> print(compare_clusterings(both, smiles).agreement.loc["strings", "has oxygen"])
    1.0
    """
    if not isinstance(clusterings, Mapping) or len(clusterings) < 2:
        raise ValueError(
            "clusterings must be a dict of two or more names, each with labels, a clusterer or a "
            f"pair (clusterer, data); got {clusterings!r:.60}."
        )
    fits = {name: fit for name, item in clusterings.items() if (fit := _as_fit(name, item, X))}
    given = {
        name: check_labels(item, repr(name))
        for name, item in clusterings.items()
        if name not in fits
    }
    fitted = Parallel(n_jobs)(delayed(fit_labels)(*fit) for fit in fits.values())
    found = given | dict(zip(fits, fitted, strict=True))
    labels = {name: found[name] for name in clusterings}
    check_same_length({repr(name): values for name, values in labels.items()})

    numbered = [number_labels(values)[0] for values in labels.values()]
    scores = np.ones((2, len(labels), len(labels)))
    for first, second in combinations(range(len(labels)), 2):
        pair = numbered[first], numbered[second]
        both = _matched_agreement(*pair), adjusted_rand_score(*pair)
        scores[:, first, second] = scores[:, second, first] = both
    table = pd.DataFrame(labels)
    agreement, adjusted_rand = (pd.DataFrame(s, table.columns, table.columns) for s in scores)
    return ClusteringComparison(table, agreement, adjusted_rand)


def _as_fit(name: Hashable, item: Any, X: Any) -> tuple[Any, Any] | None:
    """Return the clusterer and the data that `item` stands for, or None if it is labels."""
    if isinstance(item, tuple | list) and len(item) == 2 and is_clusterer(item[0]):
        return item[0], item[1]
    if not is_clusterer(item):
        return None
    if X is None:
        raise ValueError(
            f"{name!r} is a clusterer, so it needs X. If it is fitted, pass its labels_ instead."
        )
    return item, X


def _matched_agreement(first: np.ndarray, second: np.ndarray) -> float:
    """Return the greatest share of rows on which a one-to-one matching of clusters agrees."""
    shared = contingency_matrix(first, second, sparse=True)
    # The table stays sparse for many clusters. A spare column lets each cluster go unmatched, and
    # adding 1 to every entry tells the spare's gain of nothing from a missing edge.
    shared.data += 1
    gains = sparse.hstack([shared, sparse.identity(shared.shape[0])], format="csr")
    matching = min_weight_full_bipartite_matching(gains, maximize=True)
    return float(gains[matching].sum() - shared.shape[0]) / len(first)
