"""A table as it was read, with where each row came from."""

import datetime
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from .._validation import name_rows
from ._names import find_column, free_name


@dataclass(frozen=True)
class ReadOptions:
    """What the user said about a file. Whatever is None is found from its content."""

    structure_column: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    n_jobs: int | None = None  # As in joblib. Only SD files take long enough to need it.
    verbose: bool = False


@dataclass(frozen=True)
class SheetPlace:
    """Where in a workbook a table lies."""

    sheet: str
    header_row: int | None
    width: int


@dataclass
class Table:
    """The rows of a file. Columns are addressed by position, since their names may repeat."""

    source: str
    cells: pd.DataFrame  # Indexed by the number of each row's line, counted from 1.
    structure_column: int
    row_noun: str = "line"
    separator: str | None = None
    notes: list[str] = field(default_factory=list)  # What the reader decided, for the user.
    is_whole_file: bool = True
    workbook: bytes = b""
    sheet_place: SheetPlace | None = None
    sdf_records: list[str] | None = None
    unreadable: dict[int, str] = field(default_factory=dict)  # Why a record gave no SMILES.
    n_added: int = 0

    @property
    def names(self) -> list[str]:
        """The header, as it was written."""
        return list(self.cells.columns)

    @property
    def added(self) -> pd.DataFrame:
        """The columns that the file did not have."""
        return self.cells.iloc[:, self.cells.shape[1] - self.n_added :]

    def find(self, name: str) -> int:
        """Return the position of the column that the user calls `name`."""
        return find_column(self.names, name, self.source)

    def text(self, column: int) -> pd.Series:
        """Return a column as text without outer spaces, named after its header."""
        return as_text(self.cells.iloc[:, column]).str.strip().rename(self.names[column].strip())

    def add(self, name: str, values: pd.Series) -> str:
        """Add `values`, indexed by line, as a last column, and return the free name it got."""
        name = free_name(name, self.names)
        self.cells.insert(self.cells.shape[1], name, values.convert_dtypes())
        self.n_added += 1
        return name

    def locate(self, lines: Iterable[int]) -> str:
        """Spell places in the file for a message: 'line 3', 'records 4 and 9'."""
        return name_rows(lines, self.row_noun)


def cell_text(value: Any) -> str:
    """Spell a cell as a spreadsheet shows it by default."""
    if isinstance(value, str):
        return value
    if pd.isna(value) is True:
        return ""
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return str(value).removesuffix(".0")


def as_text(column: pd.Series) -> pd.Series:
    """Return a column as text, with missing values empty."""
    if isinstance(column.dtype, pd.StringDtype):
        return column.fillna("")
    if column.dtype.kind == "f":  # In its own precision, a float32 0.1 is still "0.1".
        numbers = column.to_numpy(getattr(column.dtype, "numpy_dtype", None), na_value=np.nan)
        text = pd.Series(numbers.astype(str), column.index, "string")
        return text.mask(np.isnan(numbers), "").str.removesuffix(".0")
    return pd.Series([cell_text(value) for value in column.tolist()], column.index, "string")
