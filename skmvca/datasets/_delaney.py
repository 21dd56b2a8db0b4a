"""Delaney's aqueous solubilities."""

import pandas as pd
from sklearn.utils import Bunch

from ._download import PublicFile

_TABLE = PublicFile(
    "https://raw.githubusercontent.com/deepchem/deepchem/"
    "fbe3b911a94a6eb8c84c1a9e7ac67a472c49ea80/datasets/delaney-processed.csv",
    "8c06a76f0c6487d29ab0f903e6a7a7139f189ab3c1178f159c8be8964602f189",
    "paper/delaney-processed.csv",
)
_PAPER_WEIGHT_LIMIT = 75
_DESCRIPTION = """\
ESOL: 1,128 measured aqueous solubilities (log mol/L), from Delaney, J. Chem. Inf. Comput. Sci.
2004, 44, 1000, as distributed by DeepChem. The MVCA paper uses the 59 lighter than 75 g/mol."""


def fetch_delaney(*, paper_subset: bool = False, return_X_y: bool = False) -> Bunch | tuple:
    """Fetch Delaney's 1,128 molecules with their measured aqueous solubility.

    The file is downloaded once, into scikit-learn's data home. If the environment variable
    ``SKMVCA_DATA`` names a folder, ``paper/delaney-processed.csv`` is read from there instead.

    Parameters
    ----------
    paper_subset : bool, default=False
        Keep only the MVCA paper's 59 molecules, those lighter than 75 g/mol, in file order.
    return_X_y : bool, default=False
        Return ``(data, target)`` in place of a Bunch.

    Returns
    -------
    dataset : Bunch or tuple
        ``data`` (also named ``smiles``) holds the SMILES exactly as the file has them, ``target``
        the solubility in log mol/L and ``names`` the compounds' names. ``frame`` is the table,
        and ``DESCR`` gives its origin.

    Examples
    --------
    >>> from skmvca.datasets import fetch_delaney
    >>> len(fetch_delaney(paper_subset=True).smiles)
    59
    """
    frame = pd.read_csv(_TABLE.fetch())
    if paper_subset:
        frame = frame[frame["Molecular Weight"] < _PAPER_WEIGHT_LIMIT]
    smiles = frame["smiles"].to_numpy(dtype=object, copy=True)
    target = frame["measured log solubility in mols per litre"].to_numpy(copy=True)
    if return_X_y:
        return smiles, target
    names = frame["Compound ID"].str.strip().to_numpy(dtype=object)
    return Bunch(
        data=smiles, smiles=smiles, target=target, names=names, frame=frame, DESCR=_DESCRIPTION
    )
