"""Bit vectors at one bit each: the internal form between RDKit and the Tanimoto kernels."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class PackedBits:
    """Rows of `n_bits` bits, as `np.packbits(bits, axis=1, bitorder="little")` gives them.

    This is not an array on purpose: an estimator would misread the bytes as features.
    """

    data: np.ndarray
    n_bits: int

    def __len__(self) -> int:
        return len(self.data)

    def __getitem__(self, rows: np.ndarray | slice) -> "PackedBits":
        return PackedBits(self.data[rows], self.n_bits)

    def unpack(self) -> np.ndarray:
        """Return zeros and ones as uint8, of shape (n_rows, n_bits)."""
        return np.unpackbits(self.data, axis=1, count=self.n_bits, bitorder="little")
