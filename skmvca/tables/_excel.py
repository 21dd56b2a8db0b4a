"""Excel workbooks."""

import datetime
import io
import re
from contextlib import suppress
from typing import IO, Any

import openpyxl
import pandas as pd
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, Cell, WriteOnlyCell
from python_calamine import CalamineError, CalamineWorkbook

from .._validation import name_rows
from ._layout import HEAD_ROWS, find_layout, table_from_grid
from ._names import plain_name
from ._structure_column import are_only_codes
from ._table import ReadOptions, SheetPlace, Table, cell_text
from ._values import with_exact_numbers

_MOST_ROWS = 1_048_575
_LONGEST_TEXT = 32_767
_MOST_DIGITS = 15
# What XML cannot hold, and text that Excel would take for the escape of such a character.
_NEEDS_ESCAPE = re.compile(f"{ILLEGAL_CHARACTERS_RE.pattern}|_(?=x[0-9A-Fa-f]{{4}}_)")


def read_excel(content: bytes, source: str, options: ReadOptions) -> Table:
    """Read the sheet that the user names, or else the first one that holds structures."""
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        table, place = _read_best_sheet(book, source, options)
    except CalamineError as error:
        raise ValueError(f"{source} is not a workbook that can be read: {error}.") from error
    table.is_whole_file = False  # Formulas, for one, are read as their results.
    if b"xl/workbook.xml" in content:  # The only kind of workbook that can be edited.
        table.workbook, table.sheet_place = content, place
    others = [repr(name) for name in book.sheet_names if name != place.sheet]
    if others and options.sheet is None:
        table.notes.append(f"Did not use {name_rows(others, 'sheet')}; see --sheet.")
    return table


def _read_best_sheet(
    book: CalamineWorkbook, source: str, options: ReadOptions
) -> tuple[Table, SheetPlace]:
    """If no sheet clearly holds structures, the longest one gives the result or the error."""
    sheets = _sheets_to_try(book.sheet_names, options.sheet, source)
    for sheet in sheets:
        with suppress(ValueError):
            table, place = _read_sheet(book, sheet, source, options)
            if not are_only_codes(table.text(table.structure_column)):
                return table, place
    longest = max(sheets, key=lambda name: len(_rows(book, name)))
    return _read_sheet(book, longest, source, options)


def _sheets_to_try(sheets: list[str], wanted: str | None, source: str) -> list[str]:
    found = [name for name in sheets if wanted is None or plain_name(name) == plain_name(wanted)]
    if not found:
        raise ValueError(
            f"{source} has no sheet {wanted!r}. It has {name_rows(map(repr, sheets), 'sheet')}."
        )
    return [wanted] if wanted in found else found


def _rows(book: CalamineWorkbook, name: str) -> list[list[Any]]:
    """The cells of a sheet from A1 on. A cell merged downwards belongs to each of its rows."""
    sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    rows = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or []:
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    return rows


def _read_sheet(
    book: CalamineWorkbook, sheet: str, source: str, options: ReadOptions
) -> tuple[Table, SheetPlace]:
    source = f"sheet {sheet!r} of {source}"
    rows = _rows(book, sheet)
    filled = {n: row for n, row in enumerate(rows, 1) if any(str(cell).strip() for cell in row)}
    if not filled:
        raise ValueError(f"Found nothing in {source}.")
    grid = pd.DataFrame(list(filled.values()), index=list(filled), dtype=object)
    layout = find_layout(grid.head(HEAD_ROWS).to_numpy().tolist())
    header_row = None if layout.header is None else int(grid.index[layout.header])
    place = SheetPlace(sheet, header_row, width=grid.shape[1])
    return table_from_grid(grid, layout, source, options, "row"), place


def write_excel(table: Table, file: IO[bytes]) -> None:
    """Write a workbook: the one that was read with columns added, or else a new one."""
    place = table.sheet_place
    book = _new_workbook(table) if place is None else _extended_workbook(table, place)
    saved = io.BytesIO()  # Saving goes back over what it wrote, which gzip does not allow.
    book.save(saved)
    file.write(saved.getvalue())


def check_fits_excel(table: Table) -> None:
    """Refuse a table that Excel would cut short."""
    if len(table.cells) > _MOST_ROWS:
        raise ValueError(
            f"An Excel sheet holds {_MOST_ROWS:,} rows, but {table.source} has "
            f"{len(table.cells):,}. Write CSV or Parquet."
        )
    for text in map(table.text, range(len(table.names))):
        too_long = text.index[text.str.len() > _LONGEST_TEXT]
        if len(too_long):
            raise ValueError(
                f"An Excel cell holds {_LONGEST_TEXT:,} characters, but column {text.name!r} has "
                f"more on {table.locate(too_long)}. Write CSV or Parquet."
            )


def _new_workbook(table: Table) -> openpyxl.Workbook:
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("Sheet1")
    columns = [with_exact_numbers(cells, _spellings).tolist() for _, cells in table.cells.items()]
    for row in (table.names, *zip(*columns, strict=True)):
        sheet.append([_fill(WriteOnlyCell(sheet), value) for value in row])
    return book


def _spellings(number: float) -> list[str]:
    return [f"{number:.{_MOST_DIGITS}g}"]


def _extended_workbook(table: Table, place: SheetPlace) -> openpyxl.Workbook:
    # openpyxl saves a formula without its result, which most programs would read as empty.
    book = openpyxl.load_workbook(io.BytesIO(table.workbook), data_only=True)
    sheet = book[place.sheet]
    last_column = max([place.width, *(merged.max_col for merged in sheet.merged_cells.ranges)])
    for column, (name, values) in enumerate(table.added.items(), last_column + 1):
        if place.header_row is not None:
            _fill(sheet.cell(place.header_row, column), name)
        for row, value in zip(values.index.tolist(), values.tolist(), strict=True):
            _fill(sheet.cell(row, column), value)
    return book


def _fill(cell: Cell, value: Any) -> Cell:
    text = cell_text(value)
    if text and _is_native(value):
        cell.value = value
    elif text:
        cell.value = _NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)
        cell.data_type = "s"  # Or text that starts with "=" would become a formula.
    return cell


def _is_native(value: Any) -> bool:
    """Whether Excel has a type that holds `value` without loss."""
    if isinstance(value, int | float):
        return abs(value) < 10**_MOST_DIGITS
    return isinstance(value, datetime.date | datetime.time) and not getattr(value, "tzinfo", None)
