"""Turn one string or RDKit object into a sanitised molecule or reaction."""

import re
import threading
from collections.abc import Iterable
from typing import Any, TypeAlias

from rdkit import Chem, rdBase
from rdkit.Chem import rdinchi
from rdkit.Chem.rdChemReactions import ChemicalReaction, ReactionFromSmiles

from .._columns import as_sequence, is_column_of_objects
from ._limits import MAX_CHARACTERS, SAFE_LENGTH, check_size, check_smiles

Structure: TypeAlias = Chem.Mol | ChemicalReaction

# RDKit drops other characters, and reads whatever follows a space as a name, without complaint.
_NOTATION = re.compile(r"[!-~]+(?:[ \t]+\|.*\|)?")
# A ">" in the first word that is not the head of a dative bond, "->".
_REACTION_ARROW = re.compile(r"\s*\S*?(?<!-)>")
_LOG_PREFIX = re.compile(r"^\[[\d:]+\] (?:SMILES Parse Error: )?")
# RDKit has one error log for the whole process.
_LOG_LOCK = threading.Lock()


def holds_structures(X: Any) -> bool:
    """Tell whether `X` is one column of strings or RDKit objects, without parsing any.

    Parameters
    ----------
    X : object
        Any input. Missing values among the structures are allowed.

    Returns
    -------
    holds : bool
        False for numeric data, and for anything that is not a single column.

    Examples
    --------
    >>> from skmvca.chemistry import holds_structures
    >>> holds_structures([None, "CCO"]), holds_structures([[0, 1], [1, 1]])
    (True, False)
    """
    if not is_column_of_objects(X):
        return False
    try:
        items = as_sequence(X)
    except ValueError:
        return False
    return any(isinstance(item, (str, Chem.Mol, ChemicalReaction)) for item in items)


def parse_structure(item: Any) -> Structure:
    """Read one molecule or reaction.

    Parameters
    ----------
    item : str, rdkit.Chem.Mol or rdkit.Chem.rdChemReactions.ChemicalReaction
        SMILES, CXSMILES, InChI, reaction SMILES or an RDKit object, which is left as it is.

    Returns
    -------
    structure : rdkit.Chem.Mol or rdkit.Chem.rdChemReactions.ChemicalReaction
        A new, sanitised object with implicit hydrogens.

    Raises
    ------
    ValueError
        With the reason, if the item is missing, unreadable or beyond the limits on size.

    Examples
    --------
    >>> from skmvca.chemistry import parse_structure
    >>> parse_structure(" CCO ").GetNumAtoms()
    3
    """
    with rdBase.BlockLogs():
        return parse(item, stereo=True)


def parse_or_none(item: Any) -> Structure | None:
    """Read a structure, or return None if it cannot be read."""
    try:
        return parse_structure(item)
    except ValueError:
        return None


def parse(item: Any, stereo: bool = False) -> Structure:
    """Do the work of `parse_structure`, for callers that have silenced RDKit already.

    Perceiving stereochemistry is a quarter of the cost, so it is skipped unless asked for.
    """
    try:
        if isinstance(item, str):
            return _parse_text(item.strip(), stereo)
        if isinstance(item, Chem.Mol):
            return _checked_molecule(item, stereo)
        if isinstance(item, ChemicalReaction):
            return _sanitized_reaction(item, stereo)
    except RuntimeError as error:  # How RDKit reports a broken invariant.
        raise ValueError(" ".join(str(error).split()[:20])) from None
    if item is None or str(item) in ("nan", "<NA>"):
        raise ValueError("the value is missing")
    raise ValueError(f"expected a string or an RDKit object, not {type(item).__name__}")


def is_reaction(item: Any) -> bool:
    """Tell whether `item` would be read as a reaction."""
    if isinstance(item, str):
        return ">" in item and _REACTION_ARROW.match(item) is not None
    return isinstance(item, ChemicalReaction)


def make_reaction(
    reactants: Iterable[Chem.Mol], products: Iterable[Chem.Mol], agents: Iterable[Chem.Mol] = ()
) -> ChemicalReaction:
    """Put molecules together as a reaction."""
    reaction = ChemicalReaction()
    for mol in reactants:
        reaction.AddReactantTemplate(mol)
    for mol in products:
        reaction.AddProductTemplate(mol)
    for mol in agents:
        reaction.AddAgentTemplate(mol)
    return reaction


def _parse_text(text: str, stereo: bool) -> Structure:
    if not text:
        raise ValueError("the string is empty")
    if len(text) > MAX_CHARACTERS:
        raise ValueError(f"it has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}")
    if not _NOTATION.fullmatch(text):
        raise ValueError("it holds white space or a character that is not printable ASCII")
    if text.startswith("InChI="):
        return _checked_molecule(_parse_inchi(text), stereo)
    is_long = len(text) > SAFE_LENGTH
    if is_long:
        check_smiles(text)
    if is_reaction(text):
        return _sanitized_reaction(ReactionFromSmiles(text), stereo)
    mol = _parse_smiles(text, sanitize=False)
    if is_long:
        check_size([mol])
    if stereo or "|" in text or mol.GetNumHeavyAtoms() < mol.GetNumAtoms():
        return _parse_smiles(text, sanitize=True)
    Chem.SanitizeMol(mol)
    return mol


def _parse_smiles(text: str, sanitize: bool) -> Chem.Mol:
    mol = Chem.MolFromSmiles(text, sanitize=sanitize)
    if mol is not None:
        return mol
    with _LOG_LOCK, rdBase.CaptureErrorLog() as log:
        Chem.MolFromSmiles(text, sanitize=sanitize)
    lines = [_LOG_PREFIX.sub("", line).strip("* ") for line in log.messages.splitlines()]
    lines = [line for line in lines if line and not line.endswith("Violation")]
    if not lines:
        raise ValueError("RDKit cannot read it as SMILES or CXSMILES")
    reason = re.split(r" while parsing| for input", lines[0])[0]
    position = re.search(r"around position \d+", log.messages)
    raise ValueError(f"{reason} {position[0]}" if position else reason)


def _parse_inchi(text: str) -> Chem.Mol:
    mol, _, message, log = rdinchi.InchiToMol(text, False, False)
    if mol is None:
        reason = message or log.strip().rpartition("\n")[2]
        raise ValueError(f"RDKit cannot read this InChI. {reason}".strip())
    return mol


def _checked_molecule(mol: Chem.Mol, stereo: bool) -> Chem.Mol:
    check_size([mol])
    return _sanitized_molecule(mol, stereo)


def _sanitized_molecule(mol: Chem.Mol, stereo: bool) -> Chem.Mol:
    if mol.GetNumAtoms() == 0:
        raise ValueError("the molecule has no atoms")
    # This sanitises a copy. Drawn hydrogens would give other bits than the molecule's SMILES.
    mol = Chem.RemoveHs(mol)
    if stereo:
        Chem.AssignStereochemistry(mol, cleanIt=True, force=True)
    return mol


def _sanitized_reaction(reaction: ChemicalReaction, stereo: bool) -> ChemicalReaction:
    roles = (reaction.GetReactants(), reaction.GetProducts(), reaction.GetAgents())
    if not (len(roles[0]) and len(roles[1])):
        raise ValueError("a reaction needs both reactants and products")
    check_size([mol for role in roles for mol in role])
    return make_reaction(*([_sanitized_molecule(mol, stereo) for mol in role] for role in roles))
