"""Limits on size, checked before RDKit starts work that could take minutes."""

from rdkit import Chem

MAX_CHARACTERS = 100_000
MAX_ATOMS = 1_000
MAX_RINGS = 100


def is_plainly_small(smiles: str) -> bool:
    """Tell from the text alone that a SMILES is within every limit, as nearly all are."""
    return len(smiles) <= 300 and sum(map(smiles.count, "0123456789")) <= 20


def check_size(mol: Chem.Mol) -> None:
    """Refuse a molecule, sanitised or not, that is beyond the limits."""
    if mol.GetNumHeavyAtoms() > MAX_ATOMS:
        raise ValueError(f"it has more than {MAX_ATOMS:,} heavy atoms")


def check_branching(mol: Chem.Mol) -> None:
    """Refuse a molecule with too many subgraphs to list."""
