"""From files to systems: the same columns in each, cut into runs where the time breaks."""

import math
import re
import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .._validation import name_rows
from ..tables import find_column
from ._messages import say
from ._trajectory_files import read_named_blocks
from ._trajectory_text import Block

_TIME_NAME = re.compile(r"time([\W_].*)?|(t|step|frame)\s*([(\[].*)?", re.IGNORECASE)
_FRAMES_TO_RECOGNISE_TIME = 5


class Trajectories(NamedTuple):
    """Each system's runs by name, and what their columns are."""

    systems: dict[str, list[np.ndarray]]
    columns: list[str]
    periods: list[float | None]
    time_step: float | None


def read_trajectories(paths: list[Path], columns: list[str], unpack: bool = False) -> Trajectories:
    """Read the systems in `paths`. Without `columns`, take all but the time."""
    blocks = read_named_blocks(paths, columns, unpack)
    _lend_names(blocks, columns)
    # Only a block with names can say which order the others' columns must be put in.
    first = min((block for each in blocks.values() for block in each), key=lambda b: not b.names)
    names = [_names(first)[column] for column in _choose(first, columns, first)]
    periods = [(first.periods or {}).get(name) for name in names]
    steps: dict[str, float] = {}
    systems: dict[str, list[np.ndarray]] = {name: [] for name in blocks}
    for name, runs in systems.items():
        for block in blocks.pop(name):
            chosen = _choose(block, columns, first)
            _check_choice(block, chosen, columns, names)
            _merge_periods(periods, block, chosen)
            step, breaks = _read_time(block)
            if step is not None:
                steps[block.source] = step
            runs += np.split(block.values[:, chosen], breaks)
    return Trajectories(systems, names, periods, _common_step(steps))


def _names(block: Block) -> list[str]:
    return block.names or [str(column + 1) for column in range(block.values.shape[1])]


def _lend_names(blocks: dict[str, list[Block]], columns: list[str]) -> None:
    """Give the names in `columns` to each nameless block that has just as many features."""
    if not columns or any(column.isdecimal() for column in columns):
        return
    borrowers: dict[str, None] = {}
    for system, runs in blocks.items():
        for index, block in enumerate(runs):
            if block.names:
                continue
            features = _features(block)
            if len(features) != len(columns):
                raise ValueError(
                    f"{block.source} has no column {columns[0]!r}: it has no names, and names can "
                    f"stand for its features only if there are as many ({len(features)}). Choose "
                    "columns by number."
                )
            lent = dict(zip(features, columns, strict=True))
            names = [lent.get(column, name) for column, name in enumerate(_names(block))]
            runs[index] = block._replace(names=names)
            borrowers[system] = None
    if borrowers:
        whose = name_rows(borrowers, "system")
        say(f"Taking the unnamed columns of {whose} as {', '.join(columns)}, in that order.")


def _rises_evenly(block: Block, column: int) -> bool:
    steps = np.diff(block.values[:1000, column].astype(np.float64))
    if block.values.shape[1] == 1 or len(steps) + 1 < _FRAMES_TO_RECOGNISE_TIME:
        return False
    step = np.median(steps)
    return bool(step > 0 and np.mean(np.abs(steps - step) < 0.05 * step) > 0.75)


def _time_columns(block: Block) -> list[int]:
    """Return the columns that are named as time, and then a first one that rises evenly."""
    if block.values.shape[1] == 1:
        return []
    named = [i for i, name in enumerate(block.names or []) if _TIME_NAME.fullmatch(name)]
    return [*named, 0] if 0 not in named and _rises_evenly(block, 0) else named


def _choose(block: Block, columns: list[str], first: Block) -> list[int]:
    """Return the positions of the features, in the order that the `first` block has them."""
    if columns:
        return [find_column(_names(block), column, block.source) for column in columns]
    own, wanted = _features(block), _features(first)
    own_names, wanted_names = [_names(block)[i] for i in own], [_names(first)[i] for i in wanted]
    if (
        not own
        or len(own) != len(wanted)
        or (block.names and first.names and set(own_names) != set(wanted_names))
    ):
        raise ValueError(
            f"{block.source} has the features {own_names}, and {first.source} has "
            f"{wanted_names}. Choose those to compare with --columns."
        )
    if block.names and first.names and own_names != wanted_names:
        return [own[own_names.index(name)] for name in wanted_names]
    return own


def _check_choice(block: Block, chosen: list[int], columns: list[str], names: list[str]) -> None:
    """Object to a feature that is the time, or that other files have in another place."""
    own, times = _names(block), _time_columns(block)
    for feature, column in enumerate(chosen):
        name, wanted = own[column], names[feature]
        is_by_number = bool(columns) and columns[feature].isdecimal()
        if is_by_number and column in times and _TIME_NAME.fullmatch(name):
            raise ValueError(
                f"Column {column + 1} of {block.source} is {name!r}, not a feature. Numbers count "
                "the time too, so give --columns by name."
            )
        if is_by_number and block.names and name != wanted and wanted in own:
            raise ValueError(
                f"Column {column + 1} is {name!r} in {block.source}, but {wanted!r} in another "
                "file. Give --columns by name."
            )
        if column in times or _rises_evenly(block, column):
            warnings.warn(
                f"{block.source}: column {name} looks like a time or step, but is used as a "
                "feature. Choose the features with --columns.",
                stacklevel=2,
            )


def _features(block: Block) -> list[int]:
    times = _time_columns(block)
    return [
        column
        for column in range(block.values.shape[1])
        # A separator at the end of each line makes an empty column.
        if column not in times and not np.isnan(block.values[:, column]).all()
    ]


def _merge_periods(periods: list[float | None], block: Block, chosen: list[int]) -> None:
    for feature, column in enumerate(chosen):
        name = _names(block)[column]
        known, stated = periods[feature], (block.periods or {}).get(name)
        if known and stated and not math.isclose(known, stated, rel_tol=1e-3):
            raise ValueError(
                f"{name} has the period {stated:g} in {block.source}, but {known:g} in an earlier "
                "file. Convert them to the same units."
            )
        periods[feature] = known or stated


def _read_time(block: Block) -> tuple[float | None, np.ndarray]:
    """Return the time between frames, and the frames at which time jumps or starts again."""
    times = _time_columns(block)
    if not times or len(block.values) < 2:
        return None, np.array([], dtype=int)
    steps = np.diff(block.values[:, times[0]].astype(np.float64))
    if not (steps > 0).any():
        raise ValueError(f"{block.source}: the time never advances. Are the frames in order?")
    step = float(np.median(steps[steps > 0]))
    breaks = np.flatnonzero(~(np.abs(steps - step) < step / 2)) + 1
    if len(breaks):
        warnings.warn(
            f"{block.source}: the time jumps or restarts in {len(breaks):,} of {len(steps):,} "
            f"steps, first after {block.values[breaks[0] - 1, times[0]]:g}. No transition is "
            "counted across those.",
            stacklevel=2,
        )
    return step, breaks


def _common_step(steps: dict[str, float]) -> float | None:
    if not steps:
        return None
    finest, coarsest = min(steps, key=steps.__getitem__), max(steps, key=steps.__getitem__)
    if steps[coarsest] > 1.05 * steps[finest]:
        raise ValueError(
            f"Frames are {steps[finest]:g} apart in {finest}, but {steps[coarsest]:g} apart in "
            f"{coarsest}, so one lag would mean different times. Save them at the same interval."
        )
    return steps[finest]
