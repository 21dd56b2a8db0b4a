"""Find the rows that are one compound or reaction, however each is written.

Every row gets a cheap key that all its forms share. Only rows with the same key and different
text are compared in full, and only those that still differ are searched for tautomers.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
from rdkit import Chem

from ._batches import map_chunks
from ._parsing import Structure, parse
from ._skeleton import digest, skeleton_key, without_hydrogens
from ._standardize import standardize
from ._tautomers import name_tautomers

#: For each side, the skeleton key and the SMILES of each component. A molecule has one side.
Spelling = tuple[tuple[tuple[bytes, str], ...], ...]


def rough_key(parent: Structure) -> bytes:
    """Return a key that is equal for all forms of a structure, and for few other structures."""
    if isinstance(parent, Chem.Mol):
        return skeleton_key(parent)
    return digest(b">".join(b"".join(sorted({*map(skeleton_key, s)})) for s in _sides(parent)))


def number_compounds(
    items: Sequence[Any], keys: np.ndarray, n_jobs: int | None, verbose: bool
) -> np.ndarray:
    """Number the distinct compounds from 0, in an order that does not depend on the rows'."""
    _, group_of, sizes = np.unique(keys, return_inverse=True, return_counts=True)
    groups = defaultdict(list)
    for row in np.flatnonzero(sizes[group_of] > 1).tolist():
        groups[group_of[row]].append(row)
    doubtful = [rows for rows in groups.values() if len({items[row] for row in rows}) > 1]

    variants = np.zeros(len(items), dtype=np.int64)
    candidates = [[items[row] for row in rows] for rows in doubtful]
    for chunk, numbers in map_chunks(_tell_apart, candidates, "Matching", n_jobs, verbose):
        variants[list(chain.from_iterable(doubtful[chunk]))] = numbers
    ranks = group_of * (variants.max(initial=0) + 1) + variants
    return np.unique(ranks, return_inverse=True)[1].astype(np.int64)


def _tell_apart(groups: Sequence[Sequence[Any]]) -> list[int]:
    return [number for items in groups for number in _number_variants(items)]


def _number_variants(items: Sequence[Any]) -> list[int]:
    """Number the distinct compounds among items with the same rough key."""
    spellings = {item: _spelling(item) for item in set(items)}
    isomers = defaultdict(set)
    for key, smiles in chain.from_iterable(chain.from_iterable(spellings.values())):
        isomers[key].add(smiles)
    names: dict[str, str] = {}
    for family in isomers.values():
        if len(family) > 1:
            names |= name_tautomers(family)
    identities = {
        item: tuple(tuple(sorted({names.get(s, s) for _, s in side})) for side in spelling)
        for item, spelling in spellings.items()
    }
    numbers = {identity: n for n, identity in enumerate(sorted(set(identities.values())))}
    return [numbers[identities[item]] for item in items]


def _spelling(item: Any) -> Spelling:
    sides = _sides(standardize(parse(item)))
    return tuple(tuple((skeleton_key(mol), _plain_smiles(mol)) for mol in side) for side in sides)


def _plain_smiles(mol: Chem.Mol) -> str:
    """Spell a molecule without stereochemistry, isotopes or atom maps."""
    plain = Chem.Mol(without_hydrogens(mol))
    for index in range(plain.GetNumAtoms()):
        atom = plain.GetAtomWithIdx(index)
        atom.SetAtomMapNum(0)
        atom.SetIsotope(0)
    return Chem.MolToSmiles(plain, isomericSmiles=False)


def _sides(structure: Structure) -> list[list[Chem.Mol]]:
    if isinstance(structure, Chem.Mol):
        return [[structure]]
    return [list(structure.GetReactants()), list(structure.GetProducts())]
