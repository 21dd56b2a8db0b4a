"""``skmvca split``."""

import math
import re

import click

from . import _options, _report
from ._messages import say, shows_progress

_EXAMPLES = """\b
Examples:
  skmvca split assay.csv --target pIC50 -o folds.csv
  skmvca split assay.xlsx --sizes 80,10,10 -o sets.xlsx
  skmvca split library.sdf.gz --folds 10 --groups series > folds.csv
"""
_DEFAULT_FOLDS = 5
_SET_NAMES = {2: ("train", "test"), 3: ("train", "validation", "test")}


def _read_sizes(
    _context: click.Context, _option: click.Parameter, text: str | None
) -> tuple[float, ...] | None:
    if text is None:
        return None
    try:
        sizes = [float(size.rstrip("%")) for size in re.split(r"[,/:\s]+", text.strip())]
    except ValueError:
        sizes = []
    if len(sizes) not in _SET_NAMES or not all(0 < size < math.inf for size in sizes):
        raise click.BadParameter("give two or three shares above zero, such as 80,20 or 80,10,10.")
    total = sum(sizes)
    if not any(math.isclose(total, whole, rel_tol=0.011) for whole in (1, 10, 100)):
        raise click.BadParameter(f"the shares add up to {total:g}, not to 1 or 100.")
    return tuple(size / total for size in sizes)


@click.command(epilog=_EXAMPLES)
@_options.input_file
@_options.output
@click.option(
    "--folds",
    metavar="N",
    type=click.IntRange(min=2),
    help=f"The number of folds.  [default: {_DEFAULT_FOLDS}]",
)
@click.option(
    "--sizes",
    metavar="SHARES",
    callback=_read_sizes,
    help="Make train and test sets (80,20), or train, validation and test sets (80,10,10).",
)
@_options.targets("Make every fold span this column's classes or range.")
@click.option("--stratify", is_flag=True, help="Also even out the folds' mean target.")
@click.option("--groups", metavar="COLUMN", help="Keep rows with the same value here together.")
@click.option(
    "-k",
    "--clusters",
    metavar="N",
    type=click.IntRange(min=2),
    help="Cut the tree into N clusters and keep them whole.  [default: search for the least leak]",
)
@_options.similarity(
    "--max-similarity",
    "With --sizes, keep out of training the rows that are at least this similar to a held-out row.",
)
@_options.seed("Another seed gives another split.")
@click.option("--no-audit", is_flag=True, help="Skip the leakage summary.")
@_options.row_id
@_options.cache
@_options.scheduler
@_report.option
def split(
    file: _options.InputFile,
    output: str,
    folds: int | None,
    sizes: tuple[float, ...] | None,
    targets: tuple[str, ...],
    stratify: bool,
    groups: str | None,
    clusters: int | None,
    max_similarity: float | None,
    seed: int,
    no_audit: bool,
    row_id: str | None,
    cache: str | None,
    report: _report.ReportFile | None,
) -> None:
    """Split structures so that similar ones stay together.

    Adds the column 'fold', counted from 0, or with --sizes the column 'split', and prints how
    much still leaks. Rows that --max-similarity leaves out get no set, and 1 in the column
    'too_similar'. FILE may be - for standard input.
    """
    if folds is not None and sizes is not None:
        raise click.UsageError("Give --folds or --sizes, not both.")
    if max_similarity is not None and sizes is None:
        raise click.UsageError(
            "--max-similarity needs --sizes: each fold would leave other rows out of its training "
            "set, which one column cannot show. For folds, use ClusterGroupSplitter in Python."
        )
    if stratify and not targets:
        raise click.UsageError("--stratify needs a --target.")
    if no_audit and report:
        raise click.UsageError("Give --no-audit or --report, not both: the report is an audit.")

    import numpy as np

    from .. import ClusterGroupSplitter, cluster_split
    from ..tables import read_groups
    from ._dataset import open_table, parse_table

    table = open_table(file, output)
    target_columns = [table.find(name) for name in targets]
    group_column = None if groups is None else table.find(groups)
    dataset = parse_table(table, row_id=row_id)
    if report:
        report.describe_input(dataset, file.path)
    structures, y = dataset.structures, dataset.labels(target_columns)
    together = None if group_column is None else read_groups(table, group_column, dataset.lines)

    search: dict = {
        "n_clusters": clusters,
        "stratify": stratify or "auto",
        "max_similarity": max_similarity,
        "random_state": seed,
        "memory": cache,
        "verbose": shows_progress(),
    }
    if sizes is None:
        splitter = ClusterGroupSplitter(folds or _DEFAULT_FOLDS, **search)
        members = [test for _, test in splitter.split(structures, y, together)]
        names = np.arange(len(members))
    else:
        members = list(cluster_split(structures, y, sizes=sizes, groups=together, **search))
        names = np.array(_SET_NAMES[len(sizes)])
    parts = np.zeros(len(structures), dtype=names.dtype)
    for name, rows in zip(names, members, strict=True):
        parts[rows] = name

    kept = np.sort(np.concatenate(members))
    placed, parts = dataset.subset(dataset.lines[kept]), parts[kept]
    placed.add("fold" if sizes is None else "split", parts)
    if max_similarity is not None:
        dataset.add("too_similar", 1 - np.bincount(kept, minlength=len(structures)))
    dataset.write(output)
    if no_audit:
        return
    y = None if y is None else y.iloc[kept].reset_index(drop=True)
    leakage = placed.leakage(parts, y)
    say(f"\n{leakage}")
    if report:
        report.write_split(placed, parts, y, leakage)
