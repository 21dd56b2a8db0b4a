"""The steps that commands on structures share: read a file, parse it once, add columns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from .. import tables
from .._validation import name_rows
from ..chemistry import MixedStructuresError, Structures, read_structures
from ..splitting import LeakageReport, leakage_report
from ._messages import say, shows_progress
from ._options import InputFile

_ERRORS_SHOWN = 25
_TEXT_SHOWN = 60


@dataclass(frozen=True)
class Dataset:
    """A table, and the structures of those of its rows that can be read."""

    table: tables.Table
    structures: Structures
    lines: pd.Index
    id_column: int | None = None

    def subset(self, lines: pd.Index) -> "Dataset":
        """Keep only `lines`. Keeping all copies no fingerprints."""
        if lines.equals(self.lines):
            return self
        return replace(self, structures=self.structures[self.lines.get_indexer(lines)], lines=lines)

    def labels(self, columns: Sequence[int]) -> pd.DataFrame | None:
        """Return y, with a named column for each target, or None if there is none."""
        labels = []
        for column in columns:
            name = self.table.names[column].strip()
            values = tables.read_labels(self.table, column, self.lines)
            say(f"Target {name!r}: {_describe(values)}.")
            labels.append(pd.Series(values, dtype=values.dtype, name=name))
        return pd.concat(labels, axis="columns") if labels else None

    def row_names(self) -> list[str]:
        """Name each structure by its ID, and by its place in the file if that does not tell."""
        places = [f"{self.table.row_noun} {line}" for line in self.lines.tolist()]
        if self.id_column is None:
            return places
        ids = self.table.text(self.id_column).str.replace(r"\s+", " ", regex=True)
        repeats = ids.duplicated(keep=False).loc[self.lines]
        return [
            (f"{name} ({place})" if is_repeated else name) if name else place
            for name, is_repeated, place in zip(ids.loc[self.lines], repeats, places, strict=True)
        ]

    def structure_text(self) -> pd.Series:
        """Return each structure as the file spells it."""
        return self.table.text(self.table.structure_column).loc[self.lines]

    def leakage(
        self, parts: np.ndarray, y: pd.DataFrame | None, similarity: float | None = None
    ) -> LeakageReport:
        """Audit each structure's fold or set."""
        options: dict = {"row_names": self.row_names(), "verbose": shows_progress()}
        return leakage_report(self.structures, parts, y, similarity=similarity, **options)

    def add(self, name: str, values: Any) -> None:
        """Add a column with one value for each structure. It stays empty in other rows."""
        given = self.table.add(name, pd.Series(values, self.lines))
        if given != name:
            say(f"There is a column {name!r} already, so the new one is {given!r}.")

    def write(self, output: str) -> None:
        """Write every row of the table, with the added columns."""
        tables.write_table(self.table, output)
        if output != tables.STANDARD_STREAM:
            added = name_rows(map(repr, self.table.added.columns), "column")
            say(f"Wrote {output}, with the new {added}.")


def open_table(file: InputFile, output: str = tables.STANDARD_STREAM) -> tables.Table:
    """Read a file, say how it was understood, and make sure that `output` can hold it."""
    options = tables.ReadOptions(
        file.smiles_column, file.sheet, file.encoding, n_jobs=-1, verbose=shows_progress()
    )
    table = tables.read_table(file.path, options)
    tables.check_output(table, output, file.path)
    place = f"column {table.names[table.structure_column].strip()!r}"
    if table.sdf_records is not None and table.structure_column == 0:
        place = "their connection tables"
    say(f"Read {len(table.cells):,} rows from {table.source}, with structures in {place}.")
    for note in table.notes:
        say(note)
    return table


def parse_table(
    table: tables.Table, *, identify: bool = True, row_id: str | None = None
) -> Dataset:
    """Parse the structures, and list those that cannot be read."""
    id_column = None if row_id is None else table.find(row_id)
    text = table.text(table.structure_column)
    try:
        structures = read_structures(
            text.tolist(), identify=identify, on_error="ignore", n_jobs=-1, verbose=shows_progress()
        )
    except MixedStructuresError as error:
        message = error.describe(
            f"Column {text.name!r}", lambda row: table.locate([text.index[row]])
        )
        raise ValueError(message) from error
    dataset = Dataset(table, structures, text.index, id_column)
    if not structures.errors:
        return dataset
    bad_rows = sorted(structures.errors)
    reasons = _list_reasons(table, text, {row: structures.errors[row] for row in bad_rows})
    if len(bad_rows) == len(text):
        raise ValueError(f"No structure in column {text.name!r} can be read:\n{reasons}")
    say(
        f"Warning: {len(bad_rows):,} of {len(text):,} structures cannot be read. Their rows are "
        f"kept, but get no result:\n{reasons}"
    )
    return dataset.subset(text.index.delete(bad_rows))


def _list_reasons(table: tables.Table, text: pd.Series, errors: dict[int, str]) -> str:
    rows = list(errors)
    listed = []
    for row in rows[:_ERRORS_SHOWN]:
        line, cell = text.index[row], text.iloc[row]
        shown = cell if len(cell) <= _TEXT_SHOWN else f"{cell[:_TEXT_SHOWN]}..."
        shown = shown if shown.isprintable() else repr(shown)  # repr doubles backslashes.
        reason = f"{errors[row]}: {shown}" if cell else table.unreadable.get(line, "it is empty")
        listed.append(f"  {table.locate([line])}: {reason}")
    if len(rows) > _ERRORS_SHOWN:
        listed.append(f"  and {table.locate(text.index[rows[_ERRORS_SHOWN:]])}")
    return "\n".join(listed)


def _describe(labels: np.ndarray) -> str:
    known = labels[pd.notna(labels)]
    if labels.dtype == object:
        kind = name_rows(map(repr, sorted(set(known))), "label")
    else:
        kind = f"numbers from {known.min():g} to {known.max():g}"
    n_missing = len(labels) - len(known)
    return f"{kind}; {n_missing:,} missing" if n_missing else kind
