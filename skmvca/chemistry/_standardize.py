"""Reduce a molecule or reaction to its neutral parent."""

from collections.abc import Iterable, Sequence
from functools import cache, reduce

from rdkit import Chem
from rdkit.Chem.MolStandardize import rdMolStandardize

from ._limits import MAX_ATOMS
from ._parsing import Structure, make_reaction
from ._salts import Role, role_of
from ._skeleton import skeleton_key

_SALT_METALS = "#3,#11,#19,#37,#55,#12,#20,#38,#56,#30,#47"
_CHARGE_OR_METAL = Chem.MolFromSmarts(f"[!+0,{_SALT_METALS}]")
_COVALENT_SALT = Chem.MolFromSmarts(f"[{_SALT_METALS}]-[#7,#8,#16,F,Cl,Br,I]")
_CHARGE = Chem.MolFromSmarts("[!+0]")
# Nitro groups, N-oxides and azides have no uncharged form.
_NEUTRAL_PAIR = Chem.MolFromSmarts("[#7+;H0]~[$([OX1-]),$([NX1-]=[N+]=N)]")

# Each rule gives one spelling to a group that is also written with its charges apart.
_SPELLING_RULES = """\
oxide\t[S,Se,P,As;+1:1]-[O,S;-1;X1:2]>>[*+0:1]=[*+0:2]
dioxide\t[S,Se;+2:1](-[O-:2])-[O-:3]>>[*+0:1](=[O+0:2])=[O+0:3]
ylide\t[P+;X4:1]-[C,N;-1:2]>>[*+0:1]=[*+0:2]
azide and diazo\t[C,N;-1:1]-[N+:2]#[N+0:3]>>[*+0:1]=[N+:2]=[N-:3]
amide\t[N,O,S;-1:1]-[C:2]=[N+;!$(N-[O-]):3]>>[*+0:1]=[C:2]-[N+0:3]
"""


def standardize(structure: Structure) -> Structure:
    """Return the neutral parent, which is `structure` itself where no fingerprint could change."""
    if isinstance(structure, Chem.Mol):
        return _parent(structure)
    written = [list(structure.GetReactants()), list(structure.GetProducts())]
    sides = [_reaction_side(side) for side in written]
    return structure if sides == written else make_reaction(*sides)


def without_atom_maps(mol: Chem.Mol) -> Chem.Mol:
    """Return a copy without atom maps, or the stereocentres that only the maps made."""
    mol = Chem.Mol(mol)
    for index in range(mol.GetNumAtoms()):
        mol.GetAtomWithIdx(index).SetAtomMapNum(0)
    Chem.AssignStereochemistry(mol, cleanIt=True, force=True)
    return mol


def _parent(mol: Chem.Mol) -> Chem.Mol:
    if len(Chem.GetMolFrags(mol)) == 1 and not mol.HasSubstructMatch(_CHARGE_OR_METAL):
        return mol
    fragments = _fragments(mol)
    if len(fragments) == 1:
        return _neutralized(fragments[0])
    roles = [role_of(fragment) for fragment in fragments]
    best = max(roles)
    candidates = [fragment for fragment, role in zip(fragments, roles, strict=True) if role == best]
    size = max(fragment.GetNumHeavyAtoms() for fragment in candidates)
    if best == Role.MINERAL and size == 1:
        # No ion of a salt such as NaCl stands for the whole, so each kind stays.
        return reduce(_combined, _distinct(map(_neutralized, candidates)))
    largest = [_neutralized(part) for part in candidates if part.GetNumHeavyAtoms() == size]
    # The skeleton settles ties, so that tautomers of one mixture have the same parent.
    return largest[0] if len(largest) == 1 else min(_distinct(largest), key=skeleton_key)


def _reaction_side(molecules: Sequence[Chem.Mol]) -> list[Chem.Mol]:
    """Neutralise every component. Organic acids and solvents stay, because they may react."""
    fragments = [fragment for mol in molecules for fragment in _fragments(mol)]
    kept = [fragment for fragment in fragments if role_of(fragment) > Role.MINERAL]
    return [_neutralized(fragment) for fragment in kept or fragments]


def _fragments(mol: Chem.Mol) -> Sequence[Chem.Mol]:
    if mol.HasSubstructMatch(_COVALENT_SALT):
        mol = _disconnector().Disconnect(mol)
        Chem.SanitizeMol(mol)
    return [mol] if len(Chem.GetMolFrags(mol)) == 1 else Chem.GetMolFrags(mol, asMols=True)


def _neutralized(mol: Chem.Mol) -> Chem.Mol:
    n_charges = len(mol.GetSubstructMatches(_CHARGE))
    if n_charges == 0:
        return mol
    if Chem.GetFormalCharge(mol) == 0:
        pairs = mol.GetSubstructMatches(_NEUTRAL_PAIR)
        if n_charges == 2 * len(pairs):
            return mol
    # Maps would sway the choice among equal acids, of which a betaine keeps one charged.
    neutral = without_atom_maps(mol)
    rdMolStandardize.Uncharger(protonationOnly=True).unchargeInPlace(neutral)
    neutral.UpdatePropertyCache(strict=False)
    if neutral.HasSubstructMatch(_CHARGE):
        _normalizer().normalizeInPlace(neutral)
    # A few ions, such as bridged hydrides, have no valid neutral form.
    return mol if Chem.SanitizeMol(neutral, catchErrors=True) else neutral


def _distinct(molecules: Iterable[Chem.Mol]) -> list[Chem.Mol]:
    """Return one of each molecule, in an order that does not depend on spelling."""
    by_smiles = {Chem.MolToSmiles(without_atom_maps(mol)): mol for mol in molecules}
    return [by_smiles[smiles] for smiles in sorted(by_smiles)]


def _combined(first: Chem.Mol, second: Chem.Mol) -> Chem.Mol:
    mol = Chem.CombineMols(first, second)
    Chem.SanitizeMol(mol)
    return mol


@cache
def _normalizer() -> rdMolStandardize.Normalizer:
    params = rdMolStandardize.CleanupParameters()
    params.maxRestarts = MAX_ATOMS
    return rdMolStandardize.NormalizerFromData(_SPELLING_RULES, params)


@cache
def _disconnector() -> rdMolStandardize.MetalDisconnector:
    # RDKit's own patterns also take transition metals off, which would merge distinct complexes.
    disconnector = rdMolStandardize.MetalDisconnector()
    disconnector.SetMetalNof(_COVALENT_SALT)
    disconnector.SetMetalNon(_COVALENT_SALT)
    return disconnector
