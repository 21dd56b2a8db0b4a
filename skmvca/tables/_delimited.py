"""CSV, TSV and .smi files, whose separator is found from their content."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, zip_longest
from typing import IO

import numpy as np
import pandas as pd

from ._input import decode
from ._layout import HEAD_ROWS, find_layout, table_from_grid
from ._structure_column import are_only_codes, is_structure
from ._table import ReadOptions, Table, as_text

_SPACES = " "
_CODE_FENCE = "```"
_ROWS_AT_ONCE = 20_000
_LONGEST_CELL = 2**31 - 1
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[ ,;\t]*(?=[\r\n])', re.IGNORECASE)
# A word, a quoted text, or CXSMILES with its extension, which follows a space.
_WORD = re.compile(r'"([^"]*)"(?!\S)|(\S+(?: \|[^|]*\|(?!\S))?)')

_Row = tuple[int, list[str]]  # The line on which it starts, and its cells.


def read_delimited(content: bytes, source: str, options: ReadOptions) -> Table:
    """Read a text table, keeping the text of every cell."""
    text = decode(content, source, options.encoding)
    csv.field_size_limit(_LONGEST_CELL)
    stated = _SEPARATOR_LINE.match(text)
    # As UTF-8 the text takes a quarter of the memory that StringIO would.
    utf8 = text[stated.end() if stated else 0 :].encode()
    separator = stated[1] if stated else _find_separator(utf8)

    head = _head(utf8, separator)
    rows = _rows(utf8, separator)
    if separator == _SPACES and head:
        rows = _with_names_rejoined(rows, head)
    try:
        grid = _as_grid(rows, source)
    except csv.Error as error:
        raise ValueError(f"{source}: {error}") from error

    head = [list(row.dropna()) for _, row in grid.head(HEAD_ROWS).iterrows()]
    layout = find_layout(head)
    if layout.header is not None:
        _check_widths(grid.iloc[layout.header :], len(head[layout.header]), separator, source)
    table = table_from_grid(grid.fillna(""), layout, source, options)
    table.separator = separator
    return table


def _lines(utf8: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(utf8), "utf-8", newline="")


def _rows(utf8: bytes, separator: str) -> Iterator[_Row]:
    """Yield the rows that are not empty."""
    if separator == _SPACES:
        rows: Iterator[_Row] = enumerate(map(_words, _lines(utf8)), 1)
    else:
        rows = _separated_rows(utf8, separator)
    return (row for row in rows if "".join(row[1]).strip() not in ("", _CODE_FENCE))


def _words(line: str) -> list[str]:
    if '"' not in line and "|" not in line:
        return line.split()
    return [quoted or bare for quoted, bare in _WORD.findall(line)]


def _separated_rows(utf8: bytes, separator: str) -> Iterator[_Row]:
    top = "".join(islice(_lines(utf8), HEAD_ROWS))
    # Typed as "a, b, c". Otherwise a cell's leading space is part of its text.
    is_padded = top.count(f"{separator} ") > 0.8 * top.count(separator)
    # Most programs write tab-separated text with no quoting, so a lone quote there is text.
    has_bare_quote = separator == "\t" and re.search(rb'(?<![^\t\r\n])"', _unquoted(utf8))
    reader = csv.reader(
        _lines(utf8),
        delimiter=separator,
        skipinitialspace=is_padded,
        quoting=csv.QUOTE_NONE if has_bare_quote else csv.QUOTE_MINIMAL,
        strict=True,
    )
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise csv.Error(
            f"a cell on line {line} opens a quote that does not close at the cell's end."
        ) from error


def _unquoted(utf8: bytes) -> bytes:
    """Tab-separated text without its properly quoted cells."""
    if b'"' not in utf8:
        return b""
    return re.sub(rb'(?<![^\t\r\n])"(?:[^"]|"")*+"(?![^\t\r\n])', b"", utf8)


def _head(utf8: bytes, separator: str) -> list[list[str]]:
    head = []
    with suppress(csv.Error):
        for _, cells in islice(_rows(utf8, separator), HEAD_ROWS):
            head.append(cells)
    return head


def _find_separator(utf8: bytes) -> str:
    """The separator that sets most structures apart, and then gives the most even rows."""

    def merit(separator: str) -> tuple[bool, int, int, bool]:
        head = _head(utf8, separator)
        n_found = sum(any(map(is_structure, row)) for row in head)
        width, n_even = (Counter(map(len, head)).most_common(1) or [(0, 0)])[0]
        # Spaces also part the words of a cell, so a true separator that works comes first.
        is_true = separator != _SPACES and width > 1
        works = is_true and 2 * n_found >= len(head) and not any(map(_is_undivided, head))
        return works, n_found, n_even if n_found else 0, is_true

    bar = [] if b" |" in utf8 else ["|"]  # After a space, it starts the extension of CXSMILES.
    return max(["\t", ";", ",", *bar, _SPACES], key=merit)


def _is_undivided(row: list[str]) -> bool:
    """Whether a row is a structure and its name in one cell, as where tabs and spaces mix."""
    first, *others = _words(row[0]) if len(row) == 1 else [""]
    return bool(others) and is_structure(first) and not are_only_codes([first])


def _with_names_rejoined(rows: Iterator[_Row], head: list[list[str]]) -> Iterator[_Row]:
    """Keep a name of several words in one cell, whether it follows or precedes the structure."""
    data = [row for row in head if any(map(is_structure, row))] or head
    header, widths = find_layout(head).header, set(map(len, data))
    if header is not None and not is_structure(head[header][-1]):
        width = max(len(head[header]), min(*widths, 2))
    else:
        width = max(*widths, 2) if len(widths) == 1 else 2
    n_first, n_last = (sum(is_structure(row[end]) for row in data) for end in (0, -1))
    for line, words in rows:
        n_extra = len(words) - width
        if n_extra > 0:
            start = 0 if n_last > n_first else width - 1
            words[start : start + n_extra + 1] = [" ".join(words[start : start + n_extra + 1])]
        yield line, words


def _as_grid(rows: Iterator[_Row], source: str) -> pd.DataFrame:
    """Gather rows by line. A short row ends in missing values."""
    parts = []
    while batch := list(islice(rows, _ROWS_AT_ONCE)):
        lines, cells = zip(*batch, strict=True)
        parts.append(
            pd.DataFrame(dict(enumerate(zip_longest(*cells))), np.array(lines), dtype="string")
        )
    if not parts:
        raise ValueError(f"{source} is empty.")
    return pd.concat(parts)


def _check_widths(grid: pd.DataFrame, width: int, separator: str, source: str) -> None:
    """Refuse cells beyond the header: they mean that the others may have shifted."""
    for column in grid.columns[width:]:
        beyond = grid[column].fillna("").str.strip().ne("")
        if beyond.any():
            line = beyond.idxmax()
            raise ValueError(
                f"{source}: line {line} has {grid.loc[line].count()} cells, but the header on line "
                f"{grid.index[0]} has {width}. Name every column, and put quotes around a cell "
                f"that holds {separator!r}."
            )


def write_delimited(table: Table, file: IO[bytes], separator: str) -> None:
    """Write a table as UTF-8 text."""
    _write_columns(table.cells, file, separator)


def write_csv(table: Table, file: IO[bytes]) -> None:
    """Write CSV. Semicolons stay, since they go with the decimal commas in the cells."""
    _write_columns(table.cells, file, ";" if table.separator == ";" else ",")


def write_smi(table: Table, file: IO[bytes]) -> None:
    """Write the structures first, as programs that read .smi files expect."""
    order = sorted(range(len(table.names)), key=lambda i: i != table.structure_column)
    _write_columns(table.cells.iloc[:, order], file, "\t")


def _write_columns(cells: pd.DataFrame, file: IO[bytes], separator: str) -> None:
    file.write(_as_lines([[name] for name in cells.columns], separator))
    for start in range(0, len(cells), _ROWS_AT_ONCE):
        batch = cells.iloc[start : start + _ROWS_AT_ONCE]
        file.write(_as_lines([as_text(column).tolist() for _, column in batch.items()], separator))


def _as_lines(columns: list[list[str]], separator: str) -> bytes:
    # csv quotes only the line ends it writes, which would leave a lone carriage return bare.
    has_return = any("\r" in "".join(column) for column in columns)
    lines = io.StringIO()
    writer = csv.writer(
        lines,
        delimiter=separator,
        lineterminator="\n",
        quoting=csv.QUOTE_ALL if has_return else csv.QUOTE_MINIMAL,
    )
    writer.writerows(zip(*columns, strict=True))
    return lines.getvalue().encode()
