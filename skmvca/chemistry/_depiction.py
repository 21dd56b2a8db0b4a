"""Pictures of molecules and reactions, by RDKit."""

from rdkit import rdBase
from rdkit.Chem import Mol
from rdkit.Chem.Draw import rdMolDraw2D

from ._parsing import Structure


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
