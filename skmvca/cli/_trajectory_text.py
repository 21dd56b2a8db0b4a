"""Parse text trajectories: plain columns, PLUMED COLVAR and GROMACS .xvg."""

import math
import re
import warnings
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

_COMMENT_MARKS = ("#", "@", "%")
_PLUMED_RANGE = re.compile(r"^#!\s*SET\s+(min|max)_(\S+)\s+(\S+)", re.MULTILINE)
_XVG_LEGEND = re.compile(r'^@\s*s(\d+)\s+legend\s+"(.*)"', re.MULTILINE)
_XVG_X_LABEL = re.compile(r'^@\s*xaxis\s+label\s+"(.*)"', re.MULTILINE)
# These would otherwise pass for comments, and their frames would vanish.
_SPREADSHEET_ERROR = re.compile(r"#(N/A|DIV/0!|VALUE!|NUM!|REF!|NAME\?)")
_MULTIPLE_OF_PI = re.compile(r"([-+]?[\d.]*)\*?(?:pi|π)(?:/([\d.]+))?")
_MISSING = frozenset(("", "na", "n/a"))

_Line = tuple[int, str]  # Its number, counted from 1, and its text.


class Block(NamedTuple):
    """Consecutive frames of a file, with what its header says about their columns."""

    source: str
    values: np.ndarray
    names: list[str] | None = None
    periods: dict[str, float] | None = None


def count(number: int, noun: str) -> str:
    """Spell a number of things: '1 column', '2 columns'."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def parse_angle(text: str) -> float:
    """Read a number, or a multiple of pi such as ``-pi`` or ``2*pi``."""
    match = _MULTIPLE_OF_PI.fullmatch(text.strip().lower())
    if match is None:
        return float(text)
    factor = match[1] + "1" if match[1] in ("", "+", "-") else match[1]
    return float(factor) * math.pi / (float(match[2] or 1) or math.nan)


def parse_text(text: str, source: str) -> list[Block]:
    """Return a file's blocks. A repeated PLUMED header, or an ``&`` line, starts a new one."""
    blocks = []
    is_unfinished = not text.endswith(("\n", "\r"))
    sections = list(_sections(_SPREADSHEET_ERROR.sub("nan", text)))
    for header, lines in sections:
        by_simulator = any(line.startswith("@") or _is_plumed_header(line) for line in header)
        if by_simulator and is_unfinished and lines is sections[-1][1] and len(lines) > 1:
            _drop_cut_line(lines, source)
        if _x_label(header) == "Phi":
            blocks.append(_parse_ramachandran(lines, source))
        elif by_simulator:
            blocks.append(_parse_simulator_output(header, lines, source))
        else:
            blocks.append(_parse_columns(header, lines, source))
    if not blocks:
        raise ValueError(f"{source} holds no frames.")
    if len(blocks) > 1:
        warnings.warn(f"{source} has {len(blocks)} parts, each read as a run.", stacklevel=2)
    return blocks


def _is_plumed_header(line: str) -> bool:
    return line.startswith("#!") and "FIELDS" in line


def _x_label(header: list[str]) -> str:
    match = _XVG_X_LABEL.search("\n".join(header))
    return match[1] if match and match[1] else "time"


def _sections(text: str) -> Iterator[tuple[list[str], list[_Line]]]:
    """Yield the comments that precede each stretch of data, and that data."""
    header: list[str] = []
    lines: list[_Line] = []
    for number, raw in enumerate(text.splitlines(), 1):
        line = raw.strip()
        is_new_header = _is_plumed_header(line)
        if is_new_header or line == "&":
            if lines:
                yield header, lines
            header, lines = [line] if is_new_header else header, []
        elif line.startswith(_COMMENT_MARKS):
            if not lines:
                header = [*header, line]
        elif line:
            lines.append((number, raw))
    if lines:
        yield header, lines


def _drop_cut_line(lines: list[_Line], source: str) -> None:
    """Drop the last line if a running or killed simulation stopped in the middle of it."""
    last, before = lines[-1][1].split(), lines[-2][1].split()
    decimals = [len(words[-1].partition(".")[2]) for words in (last, before)]
    if len(last) < len(before) or decimals[0] < decimals[1]:
        warnings.warn(f"{source}: left out the unfinished line {lines.pop()[0]}.", stacklevel=2)


def _parse_simulator_output(header: list[str], lines: list[_Line], source: str) -> Block:
    comments = "\n".join(header)
    values = _parse_numbers([(n, line.partition("#")[0]) for n, line in lines], None, source)
    if not _is_plumed_header(header[0]):
        legends = {int(series) + 2: name for series, name in _XVG_LEGEND.findall(comments)}
        names = [legends.get(column, str(column)) for column in range(2, values.shape[1] + 1)]
        return Block(source, values, [_x_label(header), *names])
    names = header[0].partition("FIELDS")[2].split()
    _check_header(names, values, lines[0][0], source)
    try:
        ends = {(end, name): parse_angle(at) for end, name, at in _PLUMED_RANGE.findall(comments)}
    except ValueError as error:
        raise ValueError(f"{source}: cannot read a '#! SET' range: {error}.") from error
    periodic = [name for name in names if ("min", name) in ends and ("max", name) in ends]
    periods = {name: ends["max", name] - ends["min", name] for name in periodic}
    return Block(source, values, names, periods)


def _parse_ramachandran(lines: list[_Line], source: str) -> Block:
    """Read the output of ``gmx rama``: a line of phi, psi and residue for each residue in turn."""
    numbers, residues = [], []
    for number, line in lines:
        *angles, residue = line.split()
        numbers.append((number, " ".join(angles)))
        residues.append(residue)
    cycle = list(dict.fromkeys(residues))
    values = _parse_numbers(numbers, None, source)
    if values.shape[1] != 2 or residues != cycle * (len(residues) // len(cycle)):
        raise ValueError(f"{source}: every frame must list each residue once, with phi and psi.")
    # Mutants differ in their residues' names, so only the number goes into a column's name.
    names = [f"{angle}{name.partition('-')[2]}" for name in cycle for angle in ("phi", "psi")]
    return Block(source, values.reshape(-1, len(names)), names, dict.fromkeys(names, 360.0))


def _parse_columns(header: list[str], lines: list[_Line], source: str) -> Block:
    """Read plain columns. Their names are the last line of words, or a comment that fits."""
    typical = lines[len(lines) // 2][1].partition("#")[0]
    separator = next((mark for mark in "\t;," if mark in typical), None)
    if separator == "\t" and not _is_tsv(lines, typical):
        separator = None
    start = next((i for i, (_, line) in enumerate(lines) if _is_frame(line, separator)), None)
    if start is None:
        raise ValueError(
            f"{source} has no line of only numbers, separated by spaces, tabs, commas or "
            f"semicolons and with decimal points; line {lines[-1][0]} is {lines[-1][1][:60]!r}."
        )
    values = _parse_numbers(lines[start:], separator, source)
    if start:
        names = _cells(lines[start - 1][1], separator)
        if any(map(_is_number, filter(None, names))):
            _parse_numbers(lines[start - 1 :], separator, source)  # Names the damaged frame.
        _check_header(names, values, lines[start][0], source)
        return Block(source, values, names)
    comment = header[-1].lstrip("".join(_COMMENT_MARKS)) if header else ""
    fitting = (_cells(comment, mark) for mark in (separator, None))
    return Block(source, values, next((c for c in fitting if len(c) == values.shape[1]), None))


def _is_tsv(lines: list[_Line], typical: str) -> bool:
    """Whether single tabs part the cells, so that a cell may be empty and a name hold spaces."""
    is_even = len({line.count("\t") for _, line in lines}) == 1
    return is_even and _is_frame(typical, "\t")


def _cells(line: str, separator: str | None) -> list[str]:
    return [cell.strip().strip("\"'") for cell in line.split(separator)] if line else []


def _is_number(cell: str) -> bool:
    try:
        float(cell)
    except ValueError:
        return cell.lower() in _MISSING
    return True


def _is_frame(line: str, separator: str | None) -> bool:
    cells = _cells(line.partition("#")[0], separator)
    return any(cells) and all(map(_is_number, cells))


def _parse_numbers(lines: list[_Line], separator: str | None, source: str) -> np.ndarray:
    try:
        return np.loadtxt([line for _, line in lines], delimiter=separator, ndmin=2)
    except ValueError:
        pass  # Go through the lines slowly, to allow empty cells and to name a bad one.
    rows: list[list[float]] = []
    for number, line in lines:
        cells = _cells(line.partition("#")[0], separator)
        if wrong := [cell for cell in cells if not _is_number(cell)]:
            hint = " Use decimal points." if "," in wrong[0] else ""
            raise ValueError(f"{source}: {wrong[0][:40]!r} on line {number} is not a number.{hint}")
        if rows and len(cells) != len(rows[0]):
            raise ValueError(
                f"{source}: line {number} has {count(len(cells), 'column')}, but line "
                f"{lines[0][0]} has {len(rows[0])}."
            )
        rows.append([math.nan if cell.lower() in _MISSING else float(cell) for cell in cells])
    return np.array(rows)


def _check_header(names: list[str], values: np.ndarray, line: int, source: str) -> None:
    if len(names) != values.shape[1]:
        raise ValueError(
            f"{source}: line {line} has {count(values.shape[1], 'column')}, but the header above "
            f"it names {len(names)}. Start comments with #, and use decimal points."
        )
