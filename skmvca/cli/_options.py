"""Options that several commands share."""

import codecs
import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import click

Command = Callable[..., None]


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
    help="Keep the tree in this folder, so that another run on the same structures is quick.",
)


def targets(purpose: str) -> Callable[[Command], Command]:
    """The repeatable option that names columns of labels."""
    return click.option(
        "-t", "--target", "targets", metavar="COLUMN", multiple=True, help=f"{purpose} Repeatable."
    )
