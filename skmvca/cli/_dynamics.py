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
  skmvca dynamics mutants.npz --unpack --min-distance 0.6 --period 2pi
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
@click.option(
    "--unpack",
    is_flag=True,
    help="Take each array of a .npz file, or each slice of one 3-D array, as a system.",
)
@click.option(
    "--shuffles",
    metavar="N",
    type=click.IntRange(min=0),
    default=5,
    show_default=True,
    help="Group the systems again in N other orders, and name those that change group.",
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
    unpack: bool,
    shuffles: int,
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

    With --min-distance, states are placed as the frames are read, so another order of the files
    can give other groups.
    """
    if not unpack:
        _check_enough(len(files), clusters, files)
    if period is not None and min_distance is None:
        raise click.UsageError("--period needs --min-distance.")

    import numpy as np
    import pandas as pd

    from .. import TransitionMatrixTransformer
    from ..tables import STANDARD_STREAM, write_frame
    from . import _system_groups
    from ._states import choose_discretizer, free_energy_options
    from ._trajectories import read_trajectories
    from ._trajectory_text import count

    _check_outputs([output] if distances is None else [output, distances], files)
    wanted = [name.strip() for name in columns.split(",") if name.strip()]
    data = read_trajectories(list(files), wanted, unpack)
    _check_enough(len(data.systems), clusters, ())
    transformer = TransitionMatrixTransformer(
        lagtime,
        discretizer=choose_discretizer(data, min_distance, period),
        reversible=reversible,
        equalize=equalize,
    )
    systems = pd.Series(data.systems).rename_axis("system")
    names = systems.index
    table, model = _system_groups.group_systems(systems, transformer, clusters)
    lag = f"{lagtime:,}" + (f" (time {lagtime * data.time_step:g})" if data.time_step else "")
    say(f"Comparing {len(names):,} systems on {len(transformer.states_):,} states at lag {lag}.")
    sizes = ", ".join(f"{size:,}" for size in np.bincount(model.labels_))
    say(f"Found {count(clusters, 'group')}. Systems in each: {sizes}.")
    if shuffles and min_distance is not None and 1 < clusters < len(names):
        _system_groups.check_orders(systems, transformer, model.labels_, shuffles)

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
    for frame, path in ((table, distances), (summary, output)):
        if path is not None:
            write_frame(frame, path)
            if path != STANDARD_STREAM:
                say(f"Wrote {path}.")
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


def _check_enough(n_systems: int, clusters: int, packed: tuple[Path, ...]) -> None:
    """Refuse too few systems, with advice if any of the paths in `packed` may hold several."""
    if n_systems < max(clusters, 2):
        message = f"Give at least {max(clusters, 2)} systems; got {n_systems}."
        if any(path.is_dir() for path in packed):
            message += " A folder is one system: use FOLDER/* if each file in it is a system."
        if any(path.suffix.lower() in (".npy", ".npz") for path in packed):
            message += " A file is one system: add --unpack if each array in it is a system."
        raise click.UsageError(message)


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
