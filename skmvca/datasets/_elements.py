"""The bundled periodic table."""

from importlib.resources import files

import pandas as pd
from sklearn.utils import Bunch

_DESCRIPTION = """\
The 22 Magpie properties of 97 elements, from Ward et al., npj Comput. Mater. 2016, 2, 16028. Taken
from the ElementEmbeddings 0.8.0 package (MIT). They are features for learning, not reference
values: helium, for one, is given a melting point of 1,211 K and an electronegativity."""


def load_elements() -> Bunch:
    """Load 22 properties of 97 chemical elements.

    Returns
    -------
    dataset : Bunch
        ``data``, of shape (97, 22), holds the properties, each in its own unit: scale them before
        measuring distances. ``feature_names`` and ``symbols`` name the columns and rows.
        ``frame`` is the same table, and ``DESCR`` gives its origin.

    Examples
    --------
    >>> from skmvca.datasets import load_elements
    >>> print(load_elements().frame.loc["Fe", "Number"])
    26.0
    """
    with (files(__package__) / "data" / "elements_magpie.csv").open("rb") as file:
        frame = pd.read_csv(file, index_col="element")
    return Bunch(
        data=frame.to_numpy(copy=True),
        feature_names=frame.columns.to_numpy(dtype=object),
        symbols=frame.index.to_numpy(dtype=object),
        frame=frame,
        DESCR=_DESCRIPTION,
    )
