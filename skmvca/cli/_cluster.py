"""``skmvca cluster``."""

import click

from . import _options, _report
from ._messages import say, shows_progress

_EXAMPLES = """\b
Examples:
  skmvca cluster library.smi --clusters 100 -o clustered.csv
  skmvca cluster hits.sdf --threshold 1.2 -o clustered.sdf
"""
_DEFAULT_CLUSTERS = 10


def _read_count(
    _context: click.Context, _option: click.Parameter, text: str | None
) -> int | str | None:
    if text is None:
        return None
    if text.lower() == "auto":
        return "auto"
    if not text.strip().isdecimal() or int(text) < 1:
        raise click.BadParameter("give a whole number above zero, or auto.")
    return int(text)


@click.command(epilog=_EXAMPLES)
@_options.input_file
@_options.output
@click.option(
    "-k",
    "--clusters",
    metavar="N|auto",
    callback=_read_count,
    help="The number of clusters; auto counts the groups that gaps set apart.  "
    f"[default: {_DEFAULT_CLUSTERS}]",
)
@click.option(
    "--threshold",
    metavar="HEIGHT",
    type=click.FloatRange(min=0),
    help="Cut the tree at this height, in place of --clusters.",
)
@_options.row_id
@_options.cache
@_options.scheduler
@_report.option
def cluster(
    file: _options.InputFile,
    output: str,
    clusters: int | str | None,
    threshold: float | None,
    row_id: str | None,
    cache: str | None,
    report: _report.ReportFile | None,
) -> None:
    """Group similar structures by Ward's method.

    Adds the columns 'cluster', counted from 0, and 'medoid', which is 1 for the most central
    member of each cluster. FILE may be - for standard input.
    """
    if clusters is not None and threshold is not None:
        raise click.UsageError("Give --clusters or --threshold, not both.")

    import numpy as np

    from .. import MinVarianceClustering
    from ._dataset import open_table, parse_table

    dataset = parse_table(open_table(file, output), identify=False, row_id=row_id)
    if report:
        report.describe_input(dataset, file.path)
    model = MinVarianceClustering(
        (clusters or _DEFAULT_CLUSTERS) if threshold is None else None,
        distance_threshold=threshold,
        memory=cache,
        verbose=shows_progress(),
    ).fit(dataset.structures.fingerprints)

    is_medoid = np.zeros(len(model.labels_), dtype=int)
    is_medoid[model.medoid_indices_] = 1
    sizes = np.bincount(model.labels_)
    if len(sizes) > 1:
        say(f"Found {len(sizes):,} clusters, of {sizes.min():,} to {sizes.max():,} rows.")
    elif clusters == "auto":
        say("No gap sets groups apart, so there is one cluster. Give -k a number to divide it.")
    else:
        say("Every row is in the same cluster.")
    dataset.add("cluster", model.labels_)
    dataset.add("medoid", is_medoid)
    dataset.write(output)
    if report:
        from ..report import cluster_page

        report.write(cluster_page(model, dataset.structure_text(), names=dataset.row_names()))
