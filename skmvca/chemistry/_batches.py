"""Work through a column of structures in chunks, and report the rows that fail."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

from joblib import Parallel, delayed
from rdkit import rdBase
from tqdm import tqdm

from .._threads import slices
from .._validation import name_rows
from ._parsing import Structure, is_reaction, parse

Result = TypeVar("Result")

_CHUNK_ROWS = 500
# Fewer rows than this are done before a new process has imported RDKit.
_MIN_PARALLEL_ROWS = 2_000
_REASONS_SHOWN = 10
_CHARACTERS_SHOWN = 60


class MixedStructuresError(ValueError):
    """A column holds both kinds. The arguments are the rows of a molecule and of a reaction."""

    def describe(self, column: str, name_row: Callable[[int], str]) -> str:
        """Return the message, with the caller's names for the column and its rows."""
        molecule, reaction = map(name_row, self.args)
        return (
            f"{column} mixes molecules and reactions: {molecule} is a molecule and {reaction} "
            "is a reaction. Their fingerprints cannot be compared."
        )

    def __str__(self) -> str:
        return self.describe("X", "row {}".format)


def map_chunks(
    task: Callable[[Sequence[Any]], Result],
    items: Sequence[Any],
    title: str,
    n_jobs: int | None,
    verbose: bool,
) -> Iterator[tuple[slice, Result]]:
    """Yield the rows of each chunk with `task(items[rows])`, in order."""
    chunks = slices(len(items), _CHUNK_ROWS)
    if len(items) < _MIN_PARALLEL_ROWS:
        results = (_quietly(task, items[rows]) for rows in chunks)
    else:
        parallel = Parallel(n_jobs=n_jobs, return_as="generator")
        results = parallel(delayed(_quietly)(task, items[rows]) for rows in chunks)
    with tqdm(desc=title, total=len(items), unit="row", leave=False, disable=not verbose) as bar:
        for rows, result in zip(chunks, results, strict=True):
            bar.update(rows.stop - rows.start)
            yield rows, result


def map_structures(
    task: Callable[[Structure], Result],
    items: Sequence[Any],
    fallback: Result,
    stereo: bool = False,
) -> tuple[list[Result], dict[int, str]]:
    """Return `task(structure)` for each item, or `fallback` and a reason where that fails."""
    results, errors = [], {}
    for row, item in enumerate(items):
        try:
            results.append(task(parse(item, stereo)))
        except (ValueError, RuntimeError) as error:
            results.append(fallback)
            errors[row] = " ".join(str(error).split())
    return results, errors


def holds_reactions(items: Sequence[Any]) -> bool | None:
    """Tell reactions (True) from molecules (False), and refuse a mix. None if no row is read."""
    if not items:
        raise ValueError("X has no rows; at least one structure is needed.")
    arrows = [is_reaction(item) for item in items]
    molecule, reaction = (
        next(
            (row for row, arrow in enumerate(arrows) if arrow == kind and _reads(items[row])), None
        )
        for kind in (False, True)
    )
    if molecule is None:
        return None if reaction is None else True
    if reaction is not None:
        raise MixedStructuresError(molecule, reaction)
    return False


def describe_errors(errors: Mapping[int, str], items: Sequence[Any]) -> str:
    """Name the bad rows, and give the reason for the first few."""
    lines = [f"Cannot use {len(errors):,} of {len(items):,} structures, in {name_rows(errors)}:"]
    for row in list(errors)[:_REASONS_SHOWN]:
        item = items[row]
        text = ""
        if isinstance(item, str):
            text = f" ({item[:_CHARACTERS_SHOWN]!r}{'...' * (len(item) > _CHARACTERS_SHOWN)})"
        lines.append(f"  row {row}{text}: {errors[row]}")
    return "\n".join(lines)


def _quietly(task: Callable[[Sequence[Any]], Result], items: Sequence[Any]) -> Result:
    with rdBase.BlockLogs():
        return task(items)


def _reads(item: Any) -> bool:
    try:
        with rdBase.BlockLogs():
            parse(item)
    except ValueError:
        return False
    return True
