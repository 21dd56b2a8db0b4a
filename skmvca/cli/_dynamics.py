"""``skmvca dynamics``."""

from pathlib import Path

import click

from . import _report
from ._messages import say

_EXAMPLES = """\b
Examples:
  skmvca dynamics */COLVAR --columns phi,psi --min-distance 0.6 --lagtime 10 -k 4
  skmvca dynamics wild/ A12G/ L7P/ --min-distance 35 --period 360 -o groups.csv
  skmvca dynamics labels/*.npy --lagtime 50 --distances distances.csv
"""


@click.command(epilog=_EXAMPLES)
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option(
    "-k",
    "--clusters",
    metavar="N",
    type=click.IntRange(min=1),
    default=2,
    show_default=True,
    help="The number of groups.",
)
@click.option(
    "--lagtime",
    metavar="FRAMES",
    type=click.IntRange(min=1),
    default=1,
    show_default=True,
    help="The length of a transition.",
)
@click.option(
    "--columns",
    metavar="A,B",
    default="",
    help="The features, by name or by number from 1.  [default: all but the time]",
)
@click.option(
    "--min-distance",
    metavar="D",
    type=click.FloatRange(min=0, min_open=True),
    help="The spacing of states, in the units of the features. Leave out if frames are labels.",
)
@click.option(
    "--period",
    metavar="P",
    help="Such as 360 or 2pi, or one for each column: 360,none.  [default: from the header]",
)
@click.option("--reversible", is_flag=True, help="Impose detailed balance.")
@click.option(
    "--equalize/--no-equalize",
    default=True,
    show_default=True,
    help="Thin long systems to the shortest, so that length alone makes no groups.",
)
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    default="-",
    help="Write a .csv or .tsv file.  [default: CSV on standard output]",
)
@click.option(
    "--distances",
    metavar="FILE",
    help="Write the distance table to its own file.  [default: as the last columns of the output]",
)
@_report.option
def dynamics(
    files: tuple[Path, ...],
    clusters: int,
    lagtime: int,
    columns: str,
    min_distance: float | None,
    period: str | None,
    reversible: bool,
    equalize: bool,
    output: str,
    distances: str | None,
    report: _report.ReportFile | None,
) -> None:
    """Group simulated systems by their dynamics.

    Give one file, or one folder of runs, for each system: .npy, .npz, text columns, PLUMED COLVAR
    or GROMACS .xvg. Writes each system's group, counted from 0, its transitions, and its distance
    to every system.
    """
    if len(files) < max(clusters, 2):
        raise click.UsageError(
            f"Give a file or folder for each of at least {max(clusters, 2)} systems; got "
            f"{len(files)}. A folder is one system: use FOLDER/* if each file in it is a system."
        )
    if period is not None and min_distance is None:
        raise click.UsageError("--period needs --min-distance.")

    import pandas as pd

    from .. import MinVarianceClustering, TransitionMatrixTransformer, pairwise_dissimilarities
    from ..tables import write_frame
    from ._states import choose_discretizer, free_energy_options
    from ._trajectories import read_trajectories

    _check_outputs([output] if distances is None else [output, distances], files)
    wanted = [name.strip() for name in columns.split(",") if name.strip()]
    data = read_trajectories(list(files), wanted)
    transformer = TransitionMatrixTransformer(
        lagtime,
        discretizer=choose_discretizer(data, min_distance, period),
        reversible=reversible,
        equalize=equalize,
    )
    matrices = transformer.fit_transform(pd.Series(data.systems))
    lag = f"{lagtime:,}" + (f" (time {lagtime * data.time_step:g})" if data.time_step else "")
    say(f"Comparing {len(files):,} systems on {len(transformer.states_):,} states at lag {lag}.")

    names = pd.Index(list(data.systems), name="system")
    table = pd.DataFrame(pairwise_dissimilarities(matrices, metric="sqrt_js"), names, list(names))
    model = MinVarianceClustering(clusters, metric="precomputed").fit(table.to_numpy())
    summary = pd.DataFrame(
        {
            "group": model.labels_,
            "runs": [len(runs) for runs in data.systems.values()],
            "transitions": transformer.n_transitions_,
            "transitions_used": transformer.n_transitions_used_,
        },
        names,
    )
    if distances is None:
        summary = pd.concat([summary, table.add_prefix("distance_to_")], axis=1)
    else:
        write_frame(table, distances)
    write_frame(summary, output)
    if report:
        from ..report import dynamics_page

        surface = free_energy_options(data, transformer.discretizer)
        page = dynamics_page(model, table.to_numpy(), names=names, **surface)
        page.settings |= {
            "Measure": "√JS dissimilarity between transition matrices",
            "Features": ", ".join(data.columns),
            "States": f"{len(transformer.states_):,}",
            "Lag in frames": lag,
        }
        report.write(page)


def _check_outputs(outputs: list[str], inputs: tuple[Path, ...]) -> None:
    from ..tables import STANDARD_STREAM, check_frame_output

    if len({Path(path).resolve() for path in outputs}) < len(outputs):
        raise ValueError("--distances and --output must name different files.")
    taken = {path.resolve() for path in inputs}
    for path in outputs:
        if path != STANDARD_STREAM:
            check_frame_output(path)
            if taken & {Path(path).resolve(), Path(path).resolve().parent}:
                raise ValueError(f"Cannot write {path}: it would be among the trajectories.")
