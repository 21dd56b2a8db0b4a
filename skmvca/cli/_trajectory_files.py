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

_ARRAY_SUFFIXES = (".npy", ".npz")
_SUFFIXES = (*_ARRAY_SUFFIXES, ".xvg", ".txt", ".dat", ".csv", ".tsv")
_BINARY_TRAJECTORIES = (".xtc", ".trr", ".dcd", ".nc", ".h5", ".pdb", ".gro")


def read_named_blocks(
    paths: list[Path], columns: list[str], unpack: bool
) -> dict[str, list[Block]]:
    """Read one system from each path, or with `unpack` one from each array of a NumPy file."""
    systems = {}
    for name, path in zip(_name_systems(paths), paths, strict=True):
        if unpack and path.is_file() and path.suffix.lower() in _ARRAY_SUFFIXES:
            for key, blocks in _unpack(path, columns).items():
                prefix = f"{name}/" if len(paths) > 1 else ""
                systems[prefix + key if key else name] = blocks
        else:
            systems[name] = _read_blocks(path, columns)
    return systems


def _name_systems(paths: list[Path]) -> list[str]:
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


def _read_blocks(path: Path, columns: list[str]) -> list[Block]:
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
    if suffix in _ARRAY_SUFFIXES:
        return _archive_blocks(_load(path), path, columns)
    return parse_text(read_text(path), str(path))


def _load(path: Path) -> dict[str, np.ndarray]:
    """Return the arrays by name; that of a .npy file has none. Single values are notes."""
    try:
        loaded = np.load(path, allow_pickle=False)
        if isinstance(loaded, np.ndarray):
            return {"": loaded}
        with loaded:
            arrays = {key: array for key, array in loaded.items() if np.size(array) > 1}
    except (ValueError, EOFError, zipfile.BadZipFile) as error:
        raise ValueError(f"{path} is not a readable array of frames: {error}") from error
    if not arrays:
        raise ValueError(f"{path} holds no frames.")
    return arrays


def _unpack(path: Path, columns: list[str]) -> dict[str, list[Block]]:
    """Take each array as a system, or each slice of a lone 3-D array, named by an array of text."""
    arrays = _load(path)
    texts = [array for array in arrays.values() if array.dtype.kind in "SU"]
    arrays = {key: array for key, array in arrays.items() if array.dtype.kind not in "SU"}
    if not arrays:
        raise ValueError(f"{path} holds no frames.")
    first, *others = arrays.values()
    if not others and first.ndim == 3 and len(first):
        fitting = (
            text.astype(str).tolist()
            for text in texts
            if text.shape == np.unique(text).shape == first.shape[:1]
        )
        names = next(fitting, map(str, range(1, len(first) + 1)))
        arrays = dict(zip(names, first, strict=True))
    elif not others or set(columns) & set(arrays):
        return {"": _archive_blocks(arrays, path, columns)}
    return {key: _array_blocks(array, f"{path}[{key}]") for key, array in arrays.items()}


def _array_blocks(array: np.ndarray, source: str) -> list[Block]:
    if array.dtype.kind not in "biuf" or array.ndim not in (1, 2, 3) or array.size == 0:
        raise ValueError(
            f"{source} has shape {array.shape} and type {array.dtype}, not numbers of shape "
            "(frames,), (frames, features) or (runs, frames, features)."
        )
    runs = array if array.ndim == 3 else [array]
    return [Block(source, run.reshape(len(run), -1)) for run in runs]


def _archive_blocks(series: dict[str, np.ndarray], path: Path, columns: list[str]) -> list[Block]:
    """Take each array as a run, or as a column if `columns` names it."""
    if "" in series:
        return _array_blocks(series[""], str(path))
    if any(array.dtype.kind in "SU" for array in series.values()):
        raise ValueError(f"{path} holds text. If that names the systems in it, give --unpack.")
    is_table = len({array.shape for array in series.values()}) == 1 and all(
        array.ndim == 1 for array in series.values()
    )
    if is_table and set(columns) & set(series):
        [block] = _array_blocks(np.column_stack(list(series.values())), str(path))
        return [block._replace(names=list(series))]
    if is_table and len({re.sub(r"\d+", "", key) for key in series}) > 1:
        raise ValueError(
            f"In {path}, the {name_rows(series, 'array')} could be runs or features. Name "
            "features with --columns; number runs, as in run1 and run2; or give --unpack if they "
            "are systems."
        )
    return [block for key in series for block in _array_blocks(series[key], f"{path}[{key}]")]
