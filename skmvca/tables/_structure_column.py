"""Tell which column holds the structures, by its name and its content."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import pandas as pd

from .._validation import name_rows
from ..chemistry import parse_or_none
from ._names import find_column, plain_name
from ._table import cell_text

_CELLS_TRIED = 100
_SMILES_SYNTAX = re.compile(
    r"(?=[\[*A-Za-z>])(?:\[[^\]]*\]|Br|Cl|[BCNOPSFIbcnops*\d=#$:/\\.()%<>~-])++(?:\s+\|.*\|)?"
)
_LONGEST_CODE = 3
# From the weakest sign to the strongest.
_NAME_PATTERNS = (
    r"(mol|molecule|structure|reaction|rxn|smi)s?$|.*inchi(?!-?key)",
    r".*smile",
    r"smiles$",
)


def has_structure_syntax(text: str) -> bool:
    """Whether `text` is spelled like a structure, be it a broken one."""
    return text.startswith("InChI=") or _SMILES_SYNTAX.fullmatch(text) is not None


def is_structure(cell: Any) -> bool:
    """Whether a cell holds a molecule or a reaction that can be read."""
    return isinstance(cell, str) and has_structure_syntax(cell.strip()) and _parses(cell.strip())


@lru_cache(maxsize=4096)
def _parses(text: str) -> bool:
    return parse_or_none(text) is not None


def name_rank(name: Any) -> int:
    """How clearly a column's name promises structures; 0 if it does not."""
    plain = plain_name(cell_text(name))
    ranks = (rank for rank, sign in enumerate(_NAME_PATTERNS, 1) if re.match(sign, plain))
    return max(ranks, default=0)


def are_only_codes(structures: Iterable[str]) -> bool:
    """Whether all are as short as "N", "CI" and "NO", which are valid SMILES by chance."""
    return all(len(structure) <= _LONGEST_CODE for structure in structures)


def choose_structure_column(cells: pd.DataFrame, wanted: str | None, source: str) -> int:
    """Return the position of the column `wanted`, or else of the one clear candidate."""
    names = list(cells.columns)
    if wanted is not None:
        return find_column(names, wanted, source)
    sample = cells.iloc[:: max(1, len(cells) // _CELLS_TRIED)]
    merits = [_merit(name, sample.iloc[:, i].tolist()) for i, name in enumerate(names)]
    best = max(filter(None, merits), default=None)
    promising = max(names, key=name_rank)
    if best is None and name_rank(promising):
        raise ValueError(
            f"Column {promising!r} of {source} is empty, or holds no SMILES or InChI that can be "
            "read. Name it with --smiles-column to see why."
        )
    if best is None:
        raise ValueError(
            f"Found no SMILES or InChI in {source}, which has "
            f"{name_rows(map(repr, names), 'column')}. Name the column with --smiles-column."
        )
    found = [i for i, merit in enumerate(merits) if merit == best]
    if len(found) > 1:
        raise ValueError(
            f"In {source}, {name_rows((repr(names[i]) for i in found), 'column')} could each hold "
            "the structures. Choose one with --smiles-column, by name or number."
        )
    return found[0]


def _merit(name: str, cells: list[Any]) -> tuple[int, bool] | None:
    """Rank a column by its name, then by holding more than codes; None if it is no candidate."""
    filled = [cell for cell in cells if cell_text(cell).strip()]
    structures = [cell.strip() for cell in filled if is_structure(cell)]
    rank = name_rank(name)
    if not structures or (not rank and 2 * len(structures) < len(filled)):
        return None
    only_codes = are_only_codes(structures)
    if only_codes and not rank and 2 * len(set(structures)) <= len(structures):
        return None
    return rank, not only_codes
