"""Liu's patent reactions."""

import numpy as np
import pandas as pd
from sklearn.utils import Bunch

from ._download import PublicFile

_ORIGIN = (
    "https://raw.githubusercontent.com/pandegroup/reaction_prediction_seq2seq/"
    "9a6f040198ce990cbdeea812e7e99df7becd142c/processed_data"
)
# The data was made for retrosynthesis, so its "sources" are the products.
_PRODUCTS = PublicFile(
    f"{_ORIGIN}/train_sources",
    "a09a5700f1fe3f91aea33d122eda870bd1d99ad2ec0fd81fa37f43b0e2871747",
    "paper/liu/train_sources.gz",
)
_REACTANTS = PublicFile(
    f"{_ORIGIN}/train_targets",
    "af8fb61d23357618d45a2009020e5354d0325e96d6d3f5b1d9ffd781b6a147ca",
    "paper/liu/train_targets.gz",
)
_PAPER_SIZE = 2000
_CLASSES = (
    "Heteroatom alkylation and arylation",
    "Acylation and related processes",
    "Carbon-carbon bond formation",
    "Heterocycle formation",
    "Protections",
    "Deprotections",
    "Reductions",
    "Oxidations",
    "Functional group interconversion",
    "Functional group addition",
)
_DESCRIPTION = """\
40,029 reactions from United States patents: the training split of Liu et al., ACS Cent. Sci. 2017,
3, 1103, in the ten classes of Schneider et al. 2016. The MVCA paper uses the 2,000 shortest."""


def fetch_reactions(*, paper_subset: bool = False, return_X_y: bool = False) -> Bunch | tuple:
    """Fetch Liu's 40,029 patent reactions with their classes.

    Two files are downloaded once, into scikit-learn's data home. If the environment variable
    ``SKMVCA_DATA`` names a folder, ``paper/liu/train_sources.gz`` and ``train_targets.gz`` are
    read from there instead.

    Parameters
    ----------
    paper_subset : bool, default=False
        Keep only the MVCA paper's 2,000 reactions, those with the shortest SMILES, shortest first.
    return_X_y : bool, default=False
        Return ``(data, target)`` in place of a Bunch.

    Returns
    -------
    dataset : Bunch or tuple
        ``data`` (also named ``smiles``) holds ``reactants>>product``. ``target`` indexes
        ``target_names``, so it is one less than the paper's class number. ``DESCR`` gives the
        origin.

    Examples
    --------
    >>> from skmvca.datasets import fetch_reactions
    >>> reactions = fetch_reactions(paper_subset=True)
    >>> print(reactions.smiles[0], reactions.target_names[reactions.target[0]])
    CI.CO>>COC Heteroatom alkylation and arylation
    """
    products = _read_lines(_PRODUCTS).str.extract(r"<RX_(?P<number>\d+)>(?P<smiles>.+)")
    reactions = _read_lines(_REACTANTS) + ">>" + products["smiles"]
    if paper_subset:
        reactions = reactions.sort_values(key=lambda text: text.str.len(), kind="stable")
        reactions = reactions.head(_PAPER_SIZE)
    smiles = reactions.to_numpy(dtype=object, copy=True)
    target = products["number"].loc[reactions.index].to_numpy(dtype=int) - 1
    if return_X_y:
        return smiles, target
    return Bunch(
        data=smiles,
        smiles=smiles,
        target=target,
        target_names=np.array(_CLASSES),
        DESCR=_DESCRIPTION,
    )


def _read_lines(file: PublicFile) -> pd.Series:
    """Return the lines without the spaces that divide them into tokens."""
    return pd.read_table(file.fetch(), header=None, na_filter=False)[0].str.replace(" ", "")
