"""How frames become states, from the options and the periods of their features."""

import math
import warnings
from typing import Any

import numpy as np

from .._validation import name_rows
from ..dynamics import RegularSpaceDiscretizer, looks_like_radians
from ._messages import say
from ._trajectories import Trajectories
from ._trajectory_text import count, parse_angle


def free_energy_options(
    data: Trajectories, discretizer: RegularSpaceDiscretizer | None
) -> dict[str, Any]:
    """Return what a free energy plot needs, if the features are two angles."""
    periods = [] if discretizer is None else discretizer.period
    for turn in (math.tau, 360):
        if len(periods) == 2 and all(math.isclose(p or 0, turn, rel_tol=1e-2) for p in periods):
            angles = [[run % turn for run in runs] for runs in data.systems.values()]
            names = tuple(f"Column {name}" if name.isdecimal() else name for name in data.columns)
            return {"angles": angles, "period": turn, "angle_names": names}
    return {}


def choose_discretizer(
    data: Trajectories, min_distance: float | None, period: str | None
) -> RegularSpaceDiscretizer | None:
    """Return the discretizer that the options ask for, or None if frames are state labels."""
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
        _warn_of_undeclared_angles(data, periods)
    _warn_of_mixed_units(data, periods)
    return RegularSpaceDiscretizer(min_distance, period=periods)


def _parse_periods(text: str, n_columns: int) -> list[float | None]:
    words = text.lower().split(",")
    try:
        periods = [None if word.strip() == "none" else parse_angle(word) for word in words]
    except ValueError as error:
        raise ValueError(f"--period takes a number, 2pi or none; got {text!r}.") from error
    if len(periods) not in (1, n_columns):
        raise ValueError(f"--period has {len(periods)} values for {count(n_columns, 'column')}.")
    return periods * (n_columns // len(periods))


def _warn_of_mixed_units(data: Trajectories, periods: list[float | None]) -> None:
    """The discretizer sees the systems pooled, so it notices radians only if all have them."""
    odd = [
        name
        for name, runs in data.systems.items()
        if all(looks_like_radians(run, periods) for run in runs)
    ]
    if 0 < len(odd) < len(data.systems):
        warnings.warn(
            f"The angles of {name_rows(odd, 'system')} stay within ±2π, though the period is 360. "
            "If they are in radians, convert them.",
            stacklevel=2,
        )


def _warn_of_undeclared_angles(data: Trajectories, periods: list[float | None]) -> None:
    """Warn of a feature without a period that leaps by a full turn between frames."""
    runs = [run for runs in data.systems.values() for run in runs if len(run) > 1]
    for feature, name in enumerate(data.columns):
        if periods[feature] is None:
            leaps = [np.fmax.reduce(np.abs(np.diff(run[:, feature]))) for run in runs]
            for turn, spelled in ((2 * math.pi, "2pi"), (360, "360")):
                if 0.97 * turn < np.fmax.reduce(leaps, initial=0) < 1.001 * turn:
                    warnings.warn(
                        f"Column {name} looks like an angle. If it is, give --period {spelled}.",
                        stacklevel=2,
                    )
