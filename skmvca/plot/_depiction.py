"""Pictures of molecules and reactions, by RDKit."""

from typing import Any

from rdkit import rdBase
from rdkit.Chem import Mol
from rdkit.Chem.Draw import rdMolDraw2D

from ..chemistry._parsing import Structure, parse_structure


def parse_or_none(item: Any) -> Structure | None:
    """Read a structure. One that cannot be read need not spoil a picture of the others."""
    try:
        return parse_structure(item)
    except ValueError:
        return None


def depict(structure: Structure, width: int, height: int) -> bytes:
    """Return a PNG image of a parsed structure, `width` by `height` pixels."""
    drawer = rdMolDraw2D.MolDraw2DCairo(width, height)
    options = drawer.drawOptions()
    options.bondLineWidth = height / 120
    options.maxFontSize = height // 10
    options.fixedBondLength = height / 6
    options.includeMetadata = False
    # Yellow sulfur and pale halogens cannot be read on white.
    options.useAvalonAtomPalette()
    with rdBase.BlockLogs():
        if isinstance(structure, Mol):
            # Coordinates from a file may be three-dimensional.
            flat = Mol(structure)
            flat.RemoveAllConformers()
            rdMolDraw2D.PrepareAndDrawMolecule(drawer, flat)
        else:
            drawer.DrawReaction(structure)
    drawer.FinishDrawing()
    return drawer.GetDrawingText()
