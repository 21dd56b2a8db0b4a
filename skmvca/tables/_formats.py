"""Choose the reader by a file's content, and the writer by its name."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from . import _delimited, _excel, _parquet, _sdf
from ._atomic import check_writable, open_output
from ._input import read_bytes
from ._paths import STANDARD_STREAM, format_suffix, source_name
from ._table import ReadOptions, Table

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_END_OF_MOLECULE = re.compile(rb"[\r\n]M  END\s*[\r\n](>|\$\$\$\$)")


class _Writer(NamedTuple):
    write: Callable[[Table, IO[bytes]], None]
    check: Callable[[Table], None] | None = None


_COMMAS = _Writer(partial(_delimited.write_delimited, separator=","))
_TSV = _Writer(partial(_delimited.write_delimited, separator="\t"))
_SDF = _Writer(_sdf.write_sdf, _sdf.check_fits_sdf)
_WRITERS = {
    ".csv": _Writer(_delimited.write_csv),
    ".tsv": _TSV,
    ".txt": _TSV,
    ".smi": _Writer(_delimited.write_smi),
    ".sdf": _SDF,
    ".sd": _SDF,
    ".xlsx": _Writer(_excel.write_excel, _excel.check_fits_excel),
    ".parquet": _Writer(_parquet.write_parquet, _parquet.check_parquet_is_installed),
}


def read_table(path: str | Path, options: ReadOptions | None = None) -> Table:
    """Read a file of structures, or standard input for ``-``."""
    content, suffix = read_bytes(path), format_suffix(path)
    if content.startswith(_WORKBOOK_STARTS):
        read = _excel.read_excel
    elif content.startswith(b"PAR1") and (suffix == ".parquet" or content.endswith(b"PAR1")):
        read = _parquet.read_parquet
    elif _WRITERS.get(suffix) is _SDF or (
        suffix not in _WRITERS and _END_OF_MOLECULE.search(content)
    ):
        read = _sdf.read_sdf
    else:
        read = _delimited.read_delimited
    return read(content, source_name(path), options or ReadOptions())


def check_output(table: Table, path: str | Path, read_from: str | Path) -> None:
    """Refuse, before any long work, an output that would fail or lose something."""
    if str(path) == STANDARD_STREAM:
        return
    check_writable(path)
    check = _writer(path).check
    if check is not None:
        check(table)
    both_exist = Path(path).exists() and Path(read_from).exists()
    if not table.is_whole_file and both_exist and Path(path).samefile(read_from):
        raise ValueError(
            f"Writing over {path} could lose what it has besides the table, such as titles or "
            "formulas. Give -o another name."
        )


def write_table(table: Table, path: str | Path) -> None:
    """Write the format that `path` names, or CSV to standard output for ``-``."""
    write = _writer(path).write
    with open_output(path) as file:
        write(table, file)


def _writer(path: str | Path) -> _Writer:
    if str(path) == STANDARD_STREAM:
        return _COMMAS
    writer = _WRITERS.get(format_suffix(path) or ".csv")
    if writer is None:
        raise ValueError(f"Cannot write {path}: its name must end in {', '.join(_WRITERS)}.")
    return writer
