"""SD files. Records are kept as text, so that coordinates and unreadable records survive."""

import re
from typing import IO

import pandas as pd
from rdkit import Chem

from ..chemistry import is_reaction, molblocks_to_smiles, parse_or_none
from ._input import decode
from ._names import find_column, free_name
from ._structure_column import is_structure
from ._table import ReadOptions, Table, as_text

_RECORD_END = re.compile(r"^\$\$\$\$[ \t]*(?:\n|\Z)", re.MULTILINE)
_BLOCK_END = re.compile(r"^M  END.*\n?", re.MULTILINE)
_COUNTS_LINE = re.compile(r"^[ \d]{6}.*V[23]000[ \t]*$", re.MULTILINE)
_FIELD = re.compile(r"^>[^<\n]*<(.*)>.*\n((?:.*\S.*\n)*)", re.MULTILINE)
_ENDS_A_FIELD = r"\n\s*\n|(?:^|\n)\$\$\$\$"
_HEADER_LINES = 3


def read_sdf(content: bytes, source: str, options: ReadOptions) -> Table:
    """Read each record as a row: its structure as SMILES, its title and its fields."""
    text = re.sub(r"\r\n?", "\n", decode(content, source, options.encoding))
    if not _BLOCK_END.search(text):
        raise ValueError(f"{source} is not an SD file: it has no line 'M  END'.")
    records = [_with_whole_header(part) for part in _RECORD_END.split(text) if part.strip()]
    cells = pd.DataFrame([_fields(record) for record in records], dtype="string").fillna("")
    cells.index = pd.RangeIndex(1, len(records) + 1)
    for number, record in enumerate(records, 1):
        if len(_COUNTS_LINE.findall(record)) > 1:
            raise ValueError(f"{source}: record {number} holds two molecules; '$$$$' is missing.")

    smiles, errors = molblocks_to_smiles(records, options.n_jobs, options.verbose)
    titles = [record.partition("\n")[0].strip() for record in records]
    fields = list(cells.columns)
    if any(titles):
        cells.insert(0, free_name("title", fields), pd.array(titles, "string"))
    cells.insert(0, free_name("smiles", fields), pd.array(smiles, "string"))
    wanted = options.structure_column
    column = 0 if wanted is None else find_column(list(cells.columns), wanted, source)
    unreadable = {row + 1: reason for row, reason in errors.items()} if column == 0 else {}
    return Table(source, cells, column, "record", sdf_records=records, unreadable=unreadable)


def _with_whole_header(record: str) -> str:
    """Undo blank lines that an editor added before a record, or an empty title that it took."""
    record = record.removesuffix("\n") + "\n"
    counts = _COUNTS_LINE.search(record)
    if counts is None:
        return record
    n_extra = record.count("\n", 0, counts.start()) - _HEADER_LINES
    if n_extra < 0:
        return "\n" * -n_extra + record
    *extra, rest = record.split("\n", n_extra)
    return record if "".join(extra).strip() else rest


def _fields(record: str) -> dict[str, str]:
    fields: dict[str, str] = {}
    for name, value in _FIELD.findall(_BLOCK_END.split(record, maxsplit=1)[-1]):
        fields[free_name(name, fields) if name in fields else name] = value.removesuffix("\n")
    return fields


def check_fits_sdf(table: Table) -> None:
    """Refuse a table that an SD file cannot hold."""
    if table.sdf_records is not None:
        return
    if any(map(is_structure, filter(is_reaction, table.text(table.structure_column)))):
        raise ValueError("An SD file cannot hold reactions. Write another format.")
    for text in map(table.text, range(len(table.names))):
        broken = text.index[text.str.contains(_ENDS_A_FIELD)]
        if len(broken):
            raise ValueError(
                f"A field of an SD file cannot hold an empty line or '$$$$', as column "
                f"{text.name!r} does on {table.locate(broken)}. Write another format."
            )


def write_sdf(table: Table, file: IO[bytes]) -> None:
    """Write the records that were read with fields added, or else draw new ones."""
    if table.sdf_records is None:
        records, fields = map(_drawn, table.text(table.structure_column)), table.cells
    else:
        records, fields = map(_ready_for_fields, table.sdf_records), table.added
    names = [" ".join(name.split()) for name in fields.columns]
    columns = [as_text(column).str.strip("\r\n").tolist() for _, column in fields.items()]
    for record, *values in zip(records, *columns, strict=True):
        written = (
            f">  <{name}>\n{value}\n\n" if value.strip() else f">  <{name}>\n\n"
            for name, value in zip(names, values, strict=True)
        )
        file.write(f"{record}{''.join(written)}$$$$\n".encode())


def _ready_for_fields(record: str) -> str:
    record = record.rstrip("\n")
    return record + ("\n" if _BLOCK_END.match(record.rpartition("\n")[2]) else "\n\n")


def _drawn(structure: str) -> str:
    # An unreadable row stays, as an empty molecule with its text among the fields.
    return Chem.MolToMolBlock(parse_or_none(structure) or Chem.Mol())
