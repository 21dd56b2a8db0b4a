"""``skmvca sample``."""

import click

from . import _options
from ._messages import say, shows_progress

_EXAMPLES = """\b
Examples:
  skmvca sample library.smi -n 1000 -o picked.csv
  skmvca sample hits.sdf -n 96 --clusters 24 -o picked.sdf
"""


@click.command(epilog=_EXAMPLES)
@_options.input_file
@_options.output
@click.option(
    "-n",
    "--number",
    metavar="N",
    type=click.IntRange(min=1),
    required=True,
    help="The number of structures to pick.",
)
@click.option(
    "--strategy",
    type=click.Choice(["stratified", "medoid", "random"]),
    default="stratified",
    show_default=True,
    help="Pick evenly from a cluster's centre to its edge, nearest its centre, or at random.",
)
@click.option(
    "-k",
    "--clusters",
    metavar="N",
    type=click.IntRange(min=1),
    help="The number of clusters to pick from.  [default: one for each pick]",
)
@_options.seed("For --strategy random.")
@_options.cache
@_options.scheduler
def sample(
    file: _options.InputFile,
    output: str,
    number: int,
    strategy: str,
    clusters: int | None,
    seed: int,
    cache: str | None,
) -> None:
    """Pick a representative subset of the structures.

    Keeps every row and adds the column 'picked', which is 1 for exactly N of them. FILE may be -
    for standard input.
    """
    if clusters is not None and clusters > number:
        raise click.UsageError("--clusters cannot exceed --number, as each cluster gets a pick.")

    import numpy as np

    from .. import cluster_sample
    from ._dataset import open_table, parse_table

    dataset = parse_table(open_table(file, output), identify=False)
    n_structures = len(dataset.structures)
    if number > n_structures:
        raise ValueError(f"Cannot pick {number:,} of only {n_structures:,} readable structures.")
    rows = cluster_sample(
        dataset.structures,
        number,
        strategy=strategy,
        n_clusters=clusters,
        random_state=seed,
        memory=cache,
        verbose=shows_progress(),
    )
    say(f"Picked {number:,} of {n_structures:,} structures.")
    dataset.add("picked", np.bincount(rows, minlength=n_structures))
    dataset.write(output)
