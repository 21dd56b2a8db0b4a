"""A cheap key that every way of writing one molecule shares."""

from hashlib import blake2b

from rdkit import Chem
from rdkit.Chem import rdFingerprintGenerator

KEY_BYTES = 8

_NOT_CARBON = Chem.MolFromSmarts("[!#6]")
_EVERY_MATCH = Chem.SubstructMatchParameters()
_EVERY_MATCH.uniquify = False
_NEIGHBOURHOODS = rdFingerprintGenerator.GetMorganGenerator(
    radius=2, useBondTypes=False, includeRedundantEnvironments=True
)


def digest(data: bytes) -> bytes:
    """Hash `data` to a key that is the same in every process."""
    return blake2b(data, digest_size=KEY_BYTES).digest()


def without_hydrogens(mol: Chem.Mol) -> Chem.Mol:
    """Make implicit the hydrogens that parsing keeps, such as deuterium."""
    if 0 < mol.GetNumHeavyAtoms() < mol.GetNumAtoms():
        # Sanitising would fail where a hydride bridged two atoms.
        mol = Chem.RemoveAllHs(mol, sanitize=False)
        mol.UpdatePropertyCache(strict=False)
        Chem.FastFindRings(mol)
    return mol


def skeleton_key(mol: Chem.Mol) -> bytes:
    """Hash the elements, their connections and the size of the neutral form.

    Tautomers, protonation states, stereoisomers and labelled forms share a key. So do a few
    distinct isomers, such as 1-butene and 2-butene.
    """
    mol = without_hydrogens(mol)
    # Each visit to an atom from Python is slow, so the carbons are skipped.
    elements = [6] * mol.GetNumAtoms()
    for (index,) in mol.GetSubstructMatches(_NOT_CARBON, _EVERY_MATCH):
        elements[index] = mol.GetAtomWithIdx(index).GetAtomicNum()
    counts = _NEIGHBOURHOODS.GetSparseCountFingerprint(mol, customAtomInvariants=elements)
    neutral_size = mol.GetNumAtoms(onlyExplicit=False) - Chem.GetFormalCharge(mol)
    return digest(b"%d %b" % (neutral_size, counts.ToBinary()))
