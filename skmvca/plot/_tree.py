"""A fitted tree as the plots draw it."""

import numpy as np
from scipy.cluster.hierarchy import leaves_list

from .._clustering import MinVarianceClustering
from .._metric_names import name_measure


def fitted_tree(model: MinVarianceClustering) -> np.ndarray:
    """Return the linkage matrix, which must hold a merge."""
    if len(model.linkage_matrix_) == 0:
        raise ValueError("There is no tree to draw: the clustering was fitted on one row.")
    return model.linkage_matrix_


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
