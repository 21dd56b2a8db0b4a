"""The bundled molecular dynamics of proline tripeptides."""

from importlib.resources import files

import numpy as np
from sklearn.utils import Bunch

_GROUPS = ("proline first", "proline second", "proline third", "central glycine")
_DESCRIPTION = """\
Backbone angles phi and psi of the central residue of 42 capped tripeptides: PXA, AXP and XPA for X
in AGSCVTLINDMQEF. Simulated for this project with OpenMM: ff99SB-ILDN, OBC implicit solvent,
300 K, 4 ns each, one frame a picosecond. The experiment follows section 3.1 of the MVCA paper by
Husic and Pande, whose own runs were 1 microsecond each and are not these."""


def load_tripeptides(*, return_X_y: bool = False) -> Bunch | tuple:
    """Load molecular dynamics of 42 tripeptides that contain proline.

    Parameters
    ----------
    return_X_y : bool, default=False
        Return ``(data, target)`` in place of a Bunch.

    Returns
    -------
    dataset : Bunch or tuple
        ``data`` (also named ``phi_psi``), of shape (42, 4000, 2), holds the angles of the central
        residue in radians, ``dt_ps`` picoseconds apart. ``sequences`` names the peptides.
        ``target`` indexes ``target_names`` and is read from the sequence alone: the position of
        proline, or a central glycine. ``DESCR`` gives the origin.

    Examples
    --------
    >>> from skmvca.datasets import load_tripeptides
    >>> load_tripeptides().data.shape
    (42, 4000, 2)
    """
    path = files(__package__) / "data" / "tripeptides.npz"
    with path.open("rb") as file, np.load(file) as archive:
        angles = archive["phi_psi"].astype(np.float64)
        sequences, dt_ps = archive["sequences"], float(archive["dt_ps"])
    target = np.array([3 if name[1] == "G" else name.index("P") for name in sequences])
    if return_X_y:
        return angles, target
    return Bunch(
        data=angles,
        phi_psi=angles,
        sequences=sequences,
        target=target,
        target_names=np.array(_GROUPS),
        dt_ps=dt_ps,
        DESCR=_DESCRIPTION,
    )
