"""Tabulate known classes against clusters."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics.cluster import contingency_matrix

from ._labels import check_labels, check_same_length, number_labels


@dataclass(frozen=True, eq=False, repr=False)
class ClassTable:
    """How the rows of each class are spread over the clusters.

    Attributes
    ----------
    counts : DataFrame of shape (n_classes, n_clusters)
        The number of rows of each class in each cluster.

    Examples
    --------
    >>> from skmvca import class_table
    >>> class_table(["acid", "acid", "base"], [0, 1, 1]).counts.to_numpy()
    array([[1, 1],
           [0, 1]])
    """

    counts: pd.DataFrame

    def to_frame(self) -> pd.DataFrame:
        """Return each class's number of "rows" and its percentage in each cluster, then "Total"."""
        counts = np.vstack([self.counts, self.counts.sum()])
        sizes = counts.sum(axis=1)
        frame = pd.DataFrame(
            100 * counts / sizes[:, None],
            pd.Index([*self.counts.index, "Total"], name="class"),
            [f"% in {cluster}" for cluster in self.counts.columns],
        )
        frame.insert(0, "rows", sizes)
        return frame

    def __repr__(self) -> str:
        return str(self.to_frame().round(1))


def class_table(classes: Any, labels: Any) -> ClassTable:
    """Show whether clusters follow known classes, such as the types of reactions.

    Parameters
    ----------
    classes : array-like of shape (n_rows,)
        Each row's class, as numbers or text.
    labels : array-like of shape (n_rows,)
        Each row's cluster, in the same order.

    Returns
    -------
    table : ClassTable

    Examples
    --------
    >>> from skmvca import class_table
    >>> class_table(["acid", "acid", "base", "base"], [0, 1, 1, 1]).to_frame()["% in 1"].tolist()
    [50.0, 100.0, 75.0]
    """
    both = {"classes": check_labels(classes, "classes"), "labels": check_labels(labels, "labels")}
    check_same_length(both)
    (class_of, class_names), (cluster_of, cluster_names) = map(number_labels, both.values())
    counts = pd.DataFrame(contingency_matrix(class_of, cluster_of), class_names, cluster_names)
    return ClassTable(counts.rename_axis(index="class", columns="cluster"))
