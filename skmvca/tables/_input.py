"""Get the bytes or the text of a file, gzipped or not, or of standard input."""

import gzip
import sys
import warnings
import zlib
from pathlib import Path

from bs4 import UnicodeDammit

from ._paths import STANDARD_STREAM, source_name

_USUAL_ENCODINGS = ("utf-8", "cp1252")


def read_bytes(path: str | Path) -> bytes:
    """Return the unzipped content of `path`, where ``-`` is standard input."""
    content = sys.stdin.buffer.read() if str(path) == STANDARD_STREAM else Path(path).read_bytes()
    if content.startswith(b"\x1f\x8b"):
        try:
            content = gzip.decompress(content)
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise ValueError(f"{source_name(path)} is a damaged gzip file: {error}.") from error
    if not content or content.isspace():
        raise ValueError(f"{source_name(path)} is empty.")
    return content


def decode(content: bytes, source: str, encoding: str | None) -> str:
    """Return `content` as text, from Unicode or Windows-1252 unless `encoding` names another."""
    # This tries encodings in a fixed order. Statistical detectors take SMILES for noise, and
    # then mistake valid UTF-8 for a code page.
    decoded = UnicodeDammit(
        content, [encoding] if encoding else [], user_encodings=_USUAL_ENCODINGS
    )
    found = decoded.original_encoding or ""
    is_expected = found == encoding if encoding else found.startswith(("utf", "cp1252"))
    if decoded.contains_replacement_characters or not is_expected:
        raise ValueError(
            f"{source} is not text in {encoding or 'UTF-8, UTF-16 or Windows-1252'}. "
            "Save it as UTF-8, or for a table of structures name its encoding."
        )
    if found == "cp1252" and not encoding:
        warnings.warn(f"{source} is not Unicode, and was read as Windows-1252.", stacklevel=2)
    return decoded.unicode_markup or ""


def read_text(path: str | Path) -> str:
    """Return the unzipped and decoded content of `path`, with its own line ends."""
    return decode(read_bytes(path), source_name(path), encoding=None)
