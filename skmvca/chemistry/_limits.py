"""Limits on size, checked before RDKit starts work that could take minutes."""

import re
from collections.abc import Sequence

import numpy as np
from rdkit import Chem

MAX_CHARACTERS = 100_000
MAX_ATOMS = 1_000
MAX_RINGS = 200
MAX_SUBGRAPHS = 10_000_000
#: A shorter SMILES is within every limit, because each ring takes two digits.
SAFE_LENGTH = 2 * MAX_RINGS

# The longest path of RDKit's path fingerprint, in bonds.
_PATH_BONDS = 7
_RING_LABEL = re.compile(r"\[[^][]*\]|(%\(\d+\)|%\d\d|\d)")
_PLAIN_HYDROGEN = Chem.MolFromSmarts("[0#1;D1]-[!#0;!#1]")
_BRANCHED_ATOM = Chem.MolFromSmarts("[D{5-}]")


def check_smiles(text: str) -> None:
    """Refuse a SMILES with so many ring closures that even reading it is slow."""
    n_closures = sum(map(bool, _RING_LABEL.findall(text.split()[0]))) // 2
    # A closure may also spell a bond outside any ring, and an atom brings at most one such bond.
    if n_closures > MAX_RINGS + MAX_ATOMS:
        _check(n_closures, MAX_RINGS, "rings")


def check_size(molecules: Sequence[Chem.Mol]) -> None:
    """Refuse a molecule, or the parts of a reaction, beyond the limits. They may be unsanitised."""
    n_atoms = sum(mol.GetNumAtoms() for mol in molecules)
    if n_atoms > MAX_ATOMS:
        # No atom of a real molecule carries more than four hydrogens.
        options = {"uniquify": False, "maxMatches": 4 * MAX_ATOMS}
        matches = (mol.GetSubstructMatches(_PLAIN_HYDROGEN, **options) for mol in molecules)
        _check(n_atoms - sum(map(len, matches)), MAX_ATOMS, "atoms")
    _check(sum(map(_count_rings, molecules)), MAX_RINGS, "rings")


def check_branching(mol: Chem.Mol) -> None:
    """Refuse a molecule with too many subgraphs of up to seven bonds to list them all."""
    # With four neighbours an atom at most, few rings mean few subgraphs.
    if _count_rings(mol) <= _PATH_BONDS and not mol.HasSubstructMatch(_BRANCHED_ATOM):
        return
    if _count_subtrees(mol) > MAX_SUBGRAPHS:
        raise ValueError("its atoms are too densely connected for this kind of fingerprint")


def _check(count: int, limit: int, noun: str) -> None:
    if count > limit:
        raise ValueError(f"it has {count:,} {noun}; the limit is {limit:,}")


def _count_rings(mol: Chem.Mol) -> int:
    return mol.GetNumBonds() - mol.GetNumAtoms() + len(Chem.GetMolFrags(mol))


def _count_subtrees(mol: Chem.Mol) -> float:
    """Bound the number of connected subgraphs from above, by counting them with rings unrolled."""
    ends = [(bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()) for bond in mol.GetBonds()]
    tails, heads = np.array(ends + [pair[::-1] for pair in ends]).T
    follows = (heads[:, None] == tails) & (tails[:, None] != heads)
    # The bonds that can come after each directed bond, padded with an index that counts nothing.
    order = np.argsort(~follows, axis=1, kind="stable")[:, : follows.sum(axis=1).max()]
    successors = np.where(np.take_along_axis(follows, order, axis=1), order, len(heads))

    # trees[b, k] counts the trees of k bonds that start with directed bond b.
    trees = np.zeros((len(heads) + 1, _PATH_BONDS + 1))
    for _ in range(_PATH_BONDS):
        grown = np.zeros_like(trees[:-1])
        grown[:, 1] = 1
        for branch in trees[successors.T]:
            before = grown.copy()
            for size in range(1, _PATH_BONDS):
                grown[:, size:] += before[:, :-size] * branch[:, [size]]
        trees[:-1] = grown
    # Every tree has at least two leaves to start from.
    return trees.sum() / 2
