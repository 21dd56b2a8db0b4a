"""Parquet files, whose columns keep their types."""

import io
from typing import IO

import pandas as pd

from .._extras import import_extra
from ._names import free_name
from ._structure_column import choose_structure_column
from ._table import ReadOptions, Table, as_text
from ._values import with_exact_numbers


def read_parquet(content: bytes, source: str, options: ReadOptions) -> Table:
    """Read every stored column, a pandas index included."""
    arrow, parquet = import_extra("pyarrow", "parquet"), import_extra("pyarrow.parquet", "parquet")
    try:
        stored = parquet.ParquetFile(io.BytesIO(content)).read()
    except (arrow.ArrowException, OSError) as error:
        raise ValueError(f"{source} is not a Parquet file that can be read: {error}") from error
    if not stored.num_rows:
        raise ValueError(f"{source} has no rows.")
    cells = stored.to_pandas(types_mapper=pd.ArrowDtype, ignore_metadata=True)
    cells.index += 1
    column = choose_structure_column(cells, options.structure_column, source)
    return Table(source, cells, column, "row")


def check_parquet_is_installed(table: Table) -> None:
    """Say before the work, not after it, that the extra is missing."""
    import_extra("pyarrow", "parquet")


def write_parquet(table: Table, file: IO[bytes]) -> None:
    """Write a table. Parquet needs one type a column, and names that differ."""
    columns: dict[str, pd.Series] = {}
    for name, column in table.cells.items():
        typed = column.mask(column.eq("")).convert_dtypes() if column.dtype == object else column
        typed = as_text(column) if typed.dtype == object else with_exact_numbers(typed, _spellings)
        columns[free_name(name, columns) if name in columns else name] = typed
    pd.DataFrame(columns).to_parquet(file, index=False)


def _spellings(number: float) -> list[str]:
    return [repr(number), repr(number).removesuffix(".0")]
