"""What the name of a file says."""

from pathlib import Path

STANDARD_STREAM = "-"


def source_name(path: str | Path) -> str:
    """What messages call `path`."""
    return "standard input" if str(path) == STANDARD_STREAM else str(path)


def format_suffix(path: str | Path) -> str:
    """Return the suffix that names the format, in lower case: ".csv" for "data.CSV.gz"."""
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix
