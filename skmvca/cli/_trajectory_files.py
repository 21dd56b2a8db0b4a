"""Find each system's files, and read them as blocks of frames."""

import os
import re
import warnings
import zipfile
from pathlib import Path

import numpy as np

from .._validation import name_rows
from ..tables import format_suffix, read_text
from ._trajectory_text import Block, parse_text

_SUFFIXES = (".npy", ".npz", ".xvg", ".txt", ".dat", ".csv", ".tsv")
_BINARY_TRAJECTORIES = (".xtc", ".trr", ".dcd", ".nc", ".h5", ".pdb", ".gro")


def name_systems(paths: list[Path]) -> list[str]:
    """Return the shortest kind of name that tells the systems apart."""
    whole = [Path(os.path.abspath(path)) for path in paths]
    for path, given in zip(whole, paths, strict=True):
        if whole.count(path) > 1:
            raise ValueError(f"{given} is given twice.")
    for names in (
        [path.name if path.is_dir() else _unzipped(path).stem for path in whole],
        [path.name for path in whole],
        [path.parent.name for path in whole],
    ):
        if len(set(names)) == len(names):
            return names
    return [str(path) for path in paths]


def read_blocks(path: Path, columns: list[str]) -> list[Block]:
    """Read a file, or the trajectory files of a folder in the order of their numbers."""
    if not path.is_dir():
        return _read_file(path, columns)
    entries = sorted((p for p in path.iterdir() if not p.name.startswith(".")), key=_natural_order)
    files = [entry for entry in entries if _is_trajectory(entry)]
    if not files:
        raise ValueError(f"{path} holds no COLVAR file and none ending in {', '.join(_SUFFIXES)}.")
    if skipped := [entry.name for entry in entries if entry not in files]:
        warnings.warn(f"In {path}, skipped the {name_rows(skipped, 'item')}.", stacklevel=2)
    return [block for file in files for block in _read_file(file, columns)]


def _unzipped(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def _natural_order(path: Path) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.name)


def _is_trajectory(path: Path) -> bool:
    is_backup = path.name.startswith(("bck.", "#"))
    is_known = format_suffix(path) in _SUFFIXES or "colvar" in path.name.lower()
    return path.is_file() and is_known and not is_backup and path.name != "plumed.dat"


def _read_file(path: Path, columns: list[str]) -> list[Block]:
    suffix = path.suffix.lower()
    if suffix in _BINARY_TRAJECTORIES:
        raise ValueError(
            f"{path} holds coordinates. Compute a few features from it first, for instance with "
            "`gmx rama`, PLUMED or MDTraj."
        )
    if suffix not in (".npy", ".npz"):
        return parse_text(read_text(path), str(path))
    try:
        loaded = np.load(path, allow_pickle=False)
        if isinstance(loaded, np.ndarray):
            return _array_blocks(loaded, str(path))
        with loaded:
            arrays = dict(loaded)
    except (ValueError, EOFError, zipfile.BadZipFile) as error:
        raise ValueError(f"{path} is not a readable array of frames: {error}") from error
    return _archive_blocks(arrays, path, columns)


def _array_blocks(array: np.ndarray, source: str) -> list[Block]:
    if array.dtype.kind not in "biuf" or array.ndim not in (1, 2, 3) or array.size == 0:
        raise ValueError(
            f"{source} has shape {array.shape} and type {array.dtype}, not numbers of shape "
            "(frames,), (frames, features) or (runs, frames, features)."
        )
    runs = array if array.ndim == 3 else [array]
    return [Block(source, run.reshape(len(run), -1)) for run in runs]


def _archive_blocks(arrays: dict[str, np.ndarray], path: Path, columns: list[str]) -> list[Block]:
    """Take each array as a run, or as a column if `columns` names it. Single values are notes."""
    series = {key: array for key, array in arrays.items() if array.size > 1}
    is_table = len({array.shape for array in series.values()}) == 1 and all(
        array.ndim == 1 for array in series.values()
    )
    if is_table and set(columns) & set(series):
        [block] = _array_blocks(np.column_stack(list(series.values())), str(path))
        return [block._replace(names=list(series))]
    if is_table and len({re.sub(r"\d+", "", key) for key in series}) > 1:
        raise ValueError(
            f"In {path}, the {name_rows(series, 'array')} could be runs or features. Name "
            "features with --columns; number runs, as in run1 and run2."
        )
    if not series:
        raise ValueError(f"{path} holds no frames.")
    return [block for key in series for block in _array_blocks(series[key], f"{path}[{key}]")]
