"""``skmvca audit``."""

import click

from . import _options, _report
from ._messages import say

_EXAMPLES = """\b
Examples:
  skmvca audit folds.csv --column fold --target pIC50
  skmvca audit benchmark.sdf --column is_test --train 0
"""
_MOST_PARTS = 100


@click.command(epilog=_EXAMPLES)
@_options.input_file
@click.option(
    "-c", "--column", metavar="COLUMN", required=True, help="The column of folds or sets."
)
@click.option(
    "--train",
    metavar="VALUE",
    help="The value that marks the training set.  [default: 'train' or 'training', or the "
    "clearly commoner of true and false]",
)
@_options.targets("Show how this column's labels fall in each fold.")
@_options.similarity("--similarity", "The least similarity that counts as a leak.  [default: 0.4]")
@_options.row_id
@_options.scheduler
@_report.option
def audit(
    file: _options.InputFile,
    column: str,
    train: str | None,
    targets: tuple[str, ...],
    similarity: float | None,
    row_id: str | None,
    report: _report.ReportFile | None,
) -> None:
    """Measure the leak in a split made by any tool.

    Each fold is held out in turn against the rest. If there is a training set, each other set
    is held out against it. FILE may be - for standard input.
    """
    from .._validation import name_rows
    from ..tables import plain_label, read_parts
    from ._dataset import open_table, parse_table

    table = open_table(file)
    part_column, target_columns = table.find(column), [table.find(name) for name in targets]
    dataset = parse_table(table, row_id=row_id)
    parts = read_parts(table, part_column, dataset.lines)
    names = sorted(parts.unique())
    if not 2 <= len(names) <= _MOST_PARTS:
        raise ValueError(
            f"Column {column!r} must name from 2 to {_MOST_PARTS} folds or sets, but it names "
            f"{len(names):,}."
        )
    if train is not None:
        if plain_label(train) not in names:
            raise ValueError(
                f"--train must name one of the {name_rows(map(repr, names), 'value')}."
            )
        # The report knows the training set by its name.
        parts = (f"{table.names[part_column].strip()} " + parts).mask(
            parts == plain_label(train), "train"
        )
    unassigned = dataset.lines.difference(parts.index)
    if len(unassigned):
        say(f"Left out {table.locate(unassigned)}, with no value in column {column!r}.")
        dataset = dataset.subset(parts.index)

    values = parts.to_numpy(dtype=int if parts.str.fullmatch("-?[0-9]{1,18}").all() else str)
    y = dataset.labels(target_columns)
    leakage = dataset.leakage(values, y, similarity)
    click.echo(leakage)
    if report:
        report.describe_input(dataset, file.path, "readable structure or no fold")
        report.write_split(dataset, values, y, leakage)
