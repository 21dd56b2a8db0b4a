"""Write counts in unary, so that Σmin of two rows becomes the number of bits that they share."""

import numpy as np
from scipy import sparse

from .._jit import kernel
from .._packed import PackedBits
from ._groups import starts_of


def in_unary(counts: sparse.csr_array, most_bits: int) -> PackedBits | None:
    """Give each column as many bits as its highest count; None for fractions or too many bits."""
    if counts.data.max(initial=0) > most_bits or (counts.data % 1).any():
        return None
    columns, lengths = counts.indices, counts.data.astype(np.int64)
    if counts.shape[1] > most_bits:
        columns = np.unique(columns, return_inverse=True)[1]
    highest = np.zeros(columns.max(initial=0) + 1, np.int64)
    np.maximum.at(highest, columns, lengths)
    if (n_bits := max(int(highest.sum()), 1)) > most_bits:
        return None
    data = np.zeros((counts.shape[0], -(-n_bits // 8)), np.uint8)
    _set_runs(data, counts.indptr.astype(np.int64), starts_of(highest)[columns], lengths)
    return PackedBits(data, n_bits)


@kernel
def _set_runs(
    data: np.ndarray, starts: np.ndarray, firsts: np.ndarray, lengths: np.ndarray
) -> None:
    for row in range(len(data)):
        for run in range(starts[row], starts[row + 1]):
            for bit in range(firsts[run], firsts[run] + lengths[run]):
                data[row, bit >> 3] |= 1 << (bit & 7)
