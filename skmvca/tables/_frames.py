"""Write a table of computed results, which has no input file to preserve."""

import pandas as pd

from ._atomic import check_writable, open_output
from ._paths import format_suffix

_SEPARATORS = {"": ",", ".csv": ",", ".tsv": "\t", ".txt": "\t"}


def check_frame_output(path: str) -> None:
    """Refuse, before any long work, a file that `write_frame` could not write."""
    check_writable(path)
    if format_suffix(path) not in _SEPARATORS:
        raise ValueError(f"Cannot write {path}: its name must end in .csv, .tsv or .txt.")


def write_frame(frame: pd.DataFrame, path: str) -> None:
    """Write `frame` with its index as CSV or TSV, or to standard output for ``-``."""
    separator = _SEPARATORS[format_suffix(path)]
    text = frame.to_csv(sep=separator, lineterminator="\n", float_format="%.10g")
    with open_output(path) as file:
        file.write(text.encode())
