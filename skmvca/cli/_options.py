"""Options that several commands share."""

import codecs
import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import click

from .._extras import import_extra

Command = Callable[..., None]
_SECONDS_TO_CONNECT = 10


class InputFile(NamedTuple):
    """A file of structures, and what the user said about it."""

    path: str
    smiles_column: str | None
    sheet: str | None
    encoding: str | None


def _check_encoding(_context: click.Context, _option: click.Parameter, name: str | None) -> Any:
    try:
        return name and codecs.lookup(name).name
    except LookupError as error:
        raise click.BadParameter(f"{name!r} is not a known encoding.") from error


def input_file(command: Command) -> Command:
    """Give a command the argument FILE and the options for reading it, all as `file`."""

    @click.argument("path", metavar="FILE")
    @click.option(
        "--smiles-column",
        metavar="COLUMN",
        help="The column of structures, by name or number.  [default: found in the file]",
    )
    @click.option(
        "--sheet", metavar="NAME", help="The Excel sheet.  [default: the first with structures]"
    )
    @click.option(
        "--encoding",
        metavar="NAME",
        callback=_check_encoding,
        help="For text that is not Unicode or Windows-1252, such as cp1251 or gbk.",
    )
    @functools.wraps(command)
    def with_file(**options: Any) -> None:
        file = InputFile(*(options.pop(name) for name in InputFile._fields))
        command(file=file, **options)

    return with_file


output = click.option(
    "-o",
    "--output",
    metavar="FILE",
    default="-",
    help="Write a .csv, .tsv, .smi, .sdf, .xlsx or .parquet file; add .gz to compress it.  "
    "[default: CSV on standard output]",
)
cache = click.option(
    "--cache",
    metavar="DIR",
    type=click.Path(file_okay=False),
    help="Keep the tree in this folder, so that a run resumes if killed and is quick to repeat.",
)
row_id = click.option(
    "--id",
    "row_id",
    metavar="COLUMN",
    help="Name rows by this column in reports.  [default: by their line in the file]",
)


def similarity(name: str, purpose: str) -> Callable[[Command], Command]:
    """An option that takes a Tanimoto similarity."""
    return click.option(name, metavar="S", type=click.FloatRange(0, 1), help=purpose)


def seed(purpose: str) -> Callable[[Command], Command]:
    """The option that seeds what is random."""
    kind = click.IntRange(0, 2**32 - 1)
    return click.option(
        "--seed", metavar="N", type=kind, default=0, help=f"{purpose}  [default: 0]"
    )


def _use_dask(context: click.Context, _option: click.Parameter, address: str | None) -> None:
    if address is not None:
        import joblib

        client = import_extra("distributed", "dask").Client(address, timeout=_SECONDS_TO_CONNECT)
        context.with_resource(client)
        context.with_resource(joblib.parallel_config(backend="dask"))


scheduler = click.option(
    "--scheduler",
    metavar="ADDRESS",
    callback=_use_dask,
    expose_value=False,
    help="Run on the Dask cluster whose scheduler is at this address.",
)


def targets(purpose: str) -> Callable[[Command], Command]:
    """The repeatable option that names columns of labels."""
    return click.option(
        "-t", "--target", "targets", metavar="COLUMN", multiple=True, help=f"{purpose} Repeatable."
    )
