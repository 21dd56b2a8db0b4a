"""Sort isomers into sets of tautomers.

RDKit's tautomer hashes miss common keto-enol pairs (warfarin, pyrazolones), and its enumerator is
slow and joins stable isomers such as conjugated and unconjugated enones. Here a molecule is its
skeleton with the number of hydrogens on each carbon, so hydrogens on other atoms move freely.
"""

from collections.abc import Iterable

from rdkit import Chem

# The carbon that takes the hydrogen when an enol, enamine or phenol turns to its keto form.
_KETO_CARBON = Chem.MolFromSmarts(
    "[#6;$(*=,:[#6]-,:[#7,#8,#16;!H0]),$(c:c:c:c-[O;H1]),$(C=N-[O;H1])]"
)
# Each form costs one canonical SMILES. Beyond this many, hydrogens on carbon stay where they are.
_MAX_KETO_FORMS = 64


def name_tautomers(isomers: Iterable[str]) -> dict[str, str]:
    """Map each SMILES, all of one skeleton key, to the first of those that are its tautomers."""
    families: list[tuple[set[str], set[str]]] = []
    for smiles in isomers:
        members, forms = {smiles}, _forms(Chem.MolFromSmiles(smiles, sanitize=False))
        apart = []
        for family in families:
            if forms.isdisjoint(family[1]):
                apart.append(family)
            else:
                members |= family[0]
                forms |= family[1]
        families = [*apart, (members, forms)]
    return {smiles: min(members) for members, _ in families for smiles in members}


def _forms(mol: Chem.Mol) -> set[str]:
    """Spell the molecule, and each form with one more hydrogen on carbon, without bond orders."""
    mol.UpdatePropertyCache(strict=False)
    bare = Chem.RWMol()
    for atom in mol.GetAtoms():
        copy = Chem.Atom(atom.GetAtomicNum())
        copy.SetNoImplicit(True)
        copy.SetNumExplicitHs(atom.GetTotalNumHs() if atom.GetAtomicNum() == 6 else 0)
        bare.AddAtom(copy)
    for bond in mol.GetBonds():
        bare.AddBond(bond.GetBeginAtomIdx(), bond.GetEndAtomIdx(), Chem.BondType.SINGLE)
    forms = {_spell(bare)}
    carbons = mol.GetSubstructMatches(_KETO_CARBON)
    for (index,) in carbons if len(carbons) <= _MAX_KETO_FORMS else ():
        keto = Chem.Mol(bare)
        carbon = keto.GetAtomWithIdx(index)
        carbon.SetNumExplicitHs(carbon.GetNumExplicitHs() + 1)
        forms.add(_spell(keto))
    return forms


def _spell(mol: Chem.Mol) -> str:
    mol.UpdatePropertyCache(strict=False)
    Chem.FastFindRings(mol)
    return Chem.MolToSmiles(mol, isomericSmiles=False, allHsExplicit=True)
