"""One colour for each cluster, the same in every plot."""

from .._validation import check_integer

# Petroff's ten colours for readers with colour-vision deficiency; matplotlib's "petroff10".
PALETTE = (
    "#3f90da",
    "#ffa90e",
    "#bd1f01",
    "#94a4a2",
    "#832db6",
    "#a96b59",
    "#e76300",
    "#b9ac70",
    "#717581",
    "#92dadd",
)
#: For whatever belongs to no single cluster.
INK = "#222222"
PALE = "#dddddd"


def cluster_color(label: int) -> str:
    """Return the colour that a cluster or fold has in every plot.

    Parameters
    ----------
    label : int
        Its number, from 0. There are ten colours, which then repeat.

    Returns
    -------
    color : str
        In the form "#rrggbb".

    Examples
    --------
    >>> from skmvca.plot import cluster_color
    >>> cluster_color(0)
    '#3f90da'
    """
    return PALETTE[check_integer(label, "label", 0) % len(PALETTE)]
