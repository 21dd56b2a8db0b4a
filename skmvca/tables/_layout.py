"""Find the table in a grid of cells: its header, if it has one, and its rows."""

import re
from dataclasses import dataclass
from typing import Any

import pandas as pd

from .._validation import name_rows
from ._structure_column import (
    choose_structure_column,
    has_structure_syntax,
    is_structure,
    name_rank,
)
from ._table import ReadOptions, Table, as_text, cell_text

HEAD_ROWS = 60
_NUMBER = re.compile(r"[-+]?\d*[.,]?\d+")


@dataclass(frozen=True)
class Layout:
    """Positions in a grid."""

    header: int | None
    first_row: int


def find_layout(head: list[list[Any]]) -> Layout:
    """Place the header among the first rows of a grid, which has no empty rows.

    The structures give it away: above the first of them there can only be titles, the header,
    and rows whose structure is missing or broken.
    """
    width = max(map(len, head))
    rows = [[cell_text(cell).strip() for cell in row] + [""] * (width - len(row)) for row in head]
    column = max(range(width), key=lambda i: _promise([row[i] for row in rows]))
    first = next((i for i, row in enumerate(rows) if is_structure(row[column])), None)
    if first is None:
        return Layout(header=0, first_row=1)

    n_filled = sum(map(bool, rows[first]))
    above = [i for i in range(first) if not _is_title(rows[i], rows[first])]
    named = [i for i in range(first) if _names_structures(rows[i][column])]
    wordy = [i for i in above if _could_be_header(rows[i], column)]
    if not named and not wordy:
        return Layout(None, min(above, default=first))
    # "#SMILES" can be a header, but "SMILES export" above one is a title.
    header = max(
        [*reversed(named), *wordy],
        key=lambda i: (i in above, i in named, min(sum(map(bool, rows[i])), n_filled)),
    )
    return Layout(header, header + 1)


def _names_structures(cell: str) -> bool:
    return name_rank(cell) > 0 and len(cell.split()) <= 3


def _promise(column: list[str]) -> tuple[bool, int]:
    spelled = sum(len(cell) for cell in column if is_structure(cell))
    return spelled > 0 and any(map(_names_structures, column)), spelled


def _is_title(row: list[str], data_row: list[str]) -> bool:
    """Whether `row` is a comment, or one cell at the left of a wider table."""
    filled, data = ([i for i, cell in enumerate(cells) if cell] for cells in (row, data_row))
    is_lone = len(filled) == 1 < len(data) and filled[0] <= data[0]
    return row[0].startswith(("#", "```")) or (is_lone and not has_structure_syntax(row[filled[0]]))


def _could_be_header(row: list[str], column: int) -> bool:
    is_word = bool(row[column]) and not has_structure_syntax(row[column])
    is_numbered = row[-1] == str(len(row) - 1 - (not row[0]))  # As pandas names columns.
    return is_word and (is_numbered or not any(map(_NUMBER.fullmatch, row)))


def table_from_grid(
    grid: pd.DataFrame, layout: Layout, source: str, options: ReadOptions, row_noun: str = "line"
) -> Table:
    """Cut the table out of `grid`, which is indexed by line."""
    cells = grid.iloc[layout.first_row :]
    if cells.empty:
        raise ValueError(f"{source} has no rows below its header.")
    notes = []
    titles = grid.index[: layout.first_row if layout.header is None else layout.header]
    if len(titles):
        notes.append(f"Left out {name_rows(titles, row_noun)}, above the table.")

    header = [""] * grid.shape[1]
    if layout.header is not None:
        header = [cell_text(cell) for cell in grid.iloc[layout.header]]
    used = [
        i
        for i, name in enumerate(header)
        if name.strip() or as_text(cells.iloc[:, i]).str.strip().ne("").any()
    ]
    if layout.header is None:
        header = [f"column_{used.index(i) + 1}" if i in used else "" for i in range(len(header))]
    cells = cells.iloc[:, used].set_axis([header[i] for i in used], axis="columns")

    column = choose_structure_column(cells, options.structure_column, source)
    if layout.header is None:
        cells = cells.rename(columns={cells.columns[column]: "smiles"})
        notes.append(f"Found no header, so named the {name_rows(cells.columns, 'column')}.")
    return Table(source, cells, column, row_noun, notes=notes, is_whole_file=titles.empty)
