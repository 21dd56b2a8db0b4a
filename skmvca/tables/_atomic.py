"""Replace a file all at once or not at all."""

import gzip
import os
import secrets
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

from ._paths import STANDARD_STREAM


def check_writable(path: str | Path) -> None:
    """Refuse, before any long work, a `path` that cannot be written."""
    path = Path(path)
    if path.is_dir():
        raise ValueError(f"Cannot write {path}: it is a folder.")
    if not path.parent.is_dir():
        raise ValueError(f"Cannot write {path}: there is no folder {path.parent}.")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise ValueError(f"Cannot write {path}: permission denied.")


@contextmanager
def open_output(path: str | Path) -> Iterator[IO[bytes]]:
    """Open standard output for ``-``, and any other `path` as `write_atomically` does."""
    if str(path) == STANDARD_STREAM:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    else:
        with write_atomically(path) as file:
            yield file


@contextmanager
def write_atomically(path: str | Path) -> Iterator[IO[bytes]]:
    """Open a binary file that takes the place of `path` only if the block ends without error.

    A name that ends in ``.gz`` is gzipped.
    """
    check_writable(path)
    with _replacing(Path(path)) as file:
        if Path(path).suffix.lower() == ".gz":
            # With no name or time inside, the same table always gives the same bytes.
            with gzip.GzipFile("", "wb", compresslevel=4, fileobj=file, mtime=0) as zipped:
                yield cast(IO[bytes], zipped)
        else:
            yield file


@contextmanager
def _replacing(path: Path) -> Iterator[IO[bytes]]:
    if path.exists() and not path.is_file():  # A pipe or a device must stay what it is.
        with path.open("wb") as file:
            yield file
        return
    path = path.resolve()
    draft = path.with_name(f".skmvca-{secrets.token_hex(6)}.part")
    try:
        with draft.open("xb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
