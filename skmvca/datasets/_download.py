"""Find a public file that cannot be shipped."""

import os
from pathlib import Path
from typing import NamedTuple

from sklearn.datasets import fetch_file


class PublicFile(NamedTuple):
    """Where a file comes from, and where a local copy sits under SKMVCA_DATA."""

    url: str
    sha256: str
    local_path: str

    def fetch(self) -> Path:
        """Return the local copy if SKMVCA_DATA is set, or else a checked and cached download."""
        if folder := os.environ.get("SKMVCA_DATA"):
            return Path(folder) / self.local_path
        return fetch_file(self.url, sha256=self.sha256)
