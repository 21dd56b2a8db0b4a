"""``skmvca dynamics``."""

import math
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from . import _report
from ._messages import say

if TYPE_CHECKING:
    import pandas as pd

    from ._trajectories import Trajectories

_STANDARD_OUTPUT = "-"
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
    default=_STANDARD_OUTPUT,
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
    from ._trajectories import read_trajectories

    _check_outputs([output] if distances is None else [output, distances], files)
    wanted = [name.strip() for name in columns.split(",") if name.strip()]
    data = read_trajectories(list(files), wanted)
    transformer = TransitionMatrixTransformer(
        lagtime,
        discretizer=_discretizer(data, min_distance, period),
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
        _write(table, distances)
    _write(summary, output)
    if report:
        from ..report import dynamics_page

        surface = _surface(data, transformer.discretizer)
        page = dynamics_page(model, table.to_numpy(), names=names, **surface)
        page.settings |= {
            "Measure": "√JS dissimilarity between transition matrices",
            "Features": ", ".join(data.columns),
            "States": f"{len(transformer.states_):,}",
            "Lag in frames": lag,
        }
        report.write(page)


def _surface(data: "Trajectories", discretizer: Any) -> dict[str, Any]:
    """Return what a free energy plot needs, if the features are two angles."""
    periods = [] if discretizer is None else discretizer.period
    for turn in (math.tau, 360):
        if len(periods) == 2 and all(math.isclose(p or 0, turn, rel_tol=1e-2) for p in periods):
            angles = [[run % turn for run in runs] for runs in data.systems.values()]
            return {"angles": angles, "period": turn, "angle_names": tuple(data.columns)}
    return {}


def _discretizer(data: "Trajectories", min_distance: float | None, period: str | None) -> Any:
    """Return the discretizer that the options ask for, or None if frames are state labels."""
    from .. import RegularSpaceDiscretizer
    from .._validation import name_rows
    from ._trajectories import warn_of_undeclared_angles

    if min_distance is None:
        runs = (run for runs in data.systems.values() for run in runs)
        if len(data.columns) > 1 or any((run % 1 > 0).any() for run in runs):
            raise ValueError(
                f"The frames hold features ({name_rows(data.columns, 'column')}), not state "
                "labels. Give --min-distance, the spacing of states, such as 0.6 for radians."
            )
        say(f"Reading state labels from column {data.columns[0]}.")
        return None
    periods = data.periods if period is None else _parse_periods(period, len(data.columns))
    described = (
        name if each is None else f"{name} (period {each:.4g})"
        for name, each in zip(data.columns, periods, strict=True)
    )
    say(f"Making states from {name_rows(described, 'column')}.")
    if period is None:
        warn_of_undeclared_angles(data, periods)
    return RegularSpaceDiscretizer(min_distance, period=periods)


def _parse_periods(text: str, n_columns: int) -> list[float | None]:
    from ._trajectory_text import parse_angle

    words = text.lower().split(",")
    try:
        periods = [None if word.strip() == "none" else parse_angle(word) for word in words]
    except ValueError as error:
        raise ValueError(f"--period takes a number, 2pi or none; got {text!r}.") from error
    if len(periods) not in (1, n_columns):
        raise ValueError(f"--period has {len(periods)} values for {n_columns} columns.")
    return periods * (n_columns // len(periods))


def _check_outputs(outputs: list[str], inputs: tuple[Path, ...]) -> None:
    from ..tables import check_writable

    if len({Path(path).resolve() for path in outputs}) < len(outputs):
        raise ValueError("--distances and --output must name different files.")
    taken = {path.resolve() for path in inputs}
    for path in outputs:
        if path != _STANDARD_OUTPUT:
            check_writable(path)
            _separator(path)
            if taken & {Path(path).resolve(), Path(path).resolve().parent}:
                raise ValueError(f"Cannot write {path}: it would be among the trajectories.")


def _separator(path: str) -> str:
    suffix = Path(path.lower().removesuffix(".gz")).suffix
    if suffix not in ("", ".csv", ".tsv", ".txt"):
        raise ValueError(f"Cannot write {path}: its name must end in .csv, .tsv or .txt.")
    return "\t" if suffix in (".tsv", ".txt") else ","


def _write(table: "pd.DataFrame", path: str) -> None:
    from ..tables import write_atomically

    content = table.to_csv(sep=_separator(path), lineterminator="\n", float_format="%.10g").encode()
    if path == _STANDARD_OUTPUT:
        sys.stdout.buffer.write(content)
        sys.stdout.buffer.flush()
    else:
        with write_atomically(path) as file:
            file.write(content)
