"""Fingerprint a chunk of rows compactly, and join the chunks into one matrix."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from .._packed import PackedBits
from .._validation import check_fits_in_memory
from ._batches import map_structures
from ._fingerprints import Fingerprint
from ._parsing import Structure
from ._standardize import standardize, without_atom_maps

Block: TypeAlias = PackedBits | sparse.csr_array


def make_block(
    fingerprint: Fingerprint, use_parent: bool, dtype: np.dtype, items: Sequence[Any]
) -> tuple[Block, dict[int, str]]:
    """Return the fingerprints of `items`, empty for bad rows, and the reason for each of those."""
    stereo = fingerprint.include_chirality

    def prepare(structure: Structure) -> Structure:
        if not use_parent:
            return structure
        # Atom maps reach a fingerprint only by way of stereochemistry.
        parent = standardize(structure)
        return without_atom_maps(parent) if stereo else parent

    if not fingerprint.counts:
        make_bits, no_bits = fingerprint.bit_maker(), bytes(fingerprint.n_bytes)
        bits, errors = map_structures(lambda s: make_bits(prepare(s)), items, no_bits, stereo)
        return fingerprint.pack(bits), errors

    make_counts = fingerprint.count_maker()
    limit = 2 ** (np.finfo(dtype).nmant + 1) if dtype.kind == "f" else np.iinfo(dtype).max

    def count(structure: Structure) -> dict[int, int]:
        counts = make_counts(prepare(structure))
        largest = max(map(abs, counts.values()), default=0)
        if largest > limit:
            raise ValueError(f"a count of {largest:,} does not fit {dtype}; use a wider dtype")
        return counts

    no_counts: dict[int, int] = {}
    rows, errors = map_structures(count, items, no_counts, stereo)
    values = np.fromiter(chain.from_iterable(row.values() for row in rows), dtype=np.int32)
    columns = np.fromiter(chain.from_iterable(rows), dtype=np.int32)
    starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    block = sparse.csr_array((values, columns, starts), shape=(len(rows), fingerprint.n_bits))
    block.eliminate_zeros()
    return block, errors


def join_dense(
    blocks: Iterable[tuple[slice, Block]], shape: tuple[int, int], dtype: np.dtype
) -> np.ndarray:
    """Write each block to its rows of a new array."""
    check_fits_in_memory(
        shape[0] * shape[1] * dtype.itemsize,
        f"A dense matrix of {shape[0]:,} fingerprints",
        "Use sparse_output=True or a smaller dtype.",
    )
    matrix = np.empty(shape, dtype=dtype)
    for rows, block in blocks:
        matrix[rows] = block.unpack() if isinstance(block, PackedBits) else block.toarray()
    return matrix


def join_sparse(blocks: Iterable[tuple[slice, Block]], dtype: np.dtype) -> sparse.csr_array:
    """Stack the blocks, none of which is ever made dense."""
    parts = [_as_sparse(block).astype(dtype) for _, block in blocks]
    return sparse.vstack(parts, format="csr")


def fill_with_nan(matrix: Any, rows: list[int]) -> Any:
    """Return `matrix`, dense or sparse, with NaN throughout the given empty rows."""
    if not sparse.issparse(matrix):
        matrix[rows] = np.nan
        return matrix
    marks = np.zeros((matrix.shape[0], 1), dtype=matrix.dtype)
    marks[rows] = np.nan
    ones = np.ones((1, matrix.shape[1]), dtype=matrix.dtype)
    return matrix + sparse.csr_array(marks) @ sparse.csr_array(ones)


def _as_sparse(block: Block) -> sparse.csr_array:
    if not isinstance(block, PackedBits):
        return block
    rows, byte_columns = np.nonzero(block.data)
    bits = np.unpackbits(block.data[rows, byte_columns][:, None], axis=1, bitorder="little")
    entries, offsets = np.nonzero(bits)
    columns = (8 * byte_columns[entries] + offsets).astype(np.int32)
    starts = np.searchsorted(rows[entries], np.arange(len(block) + 1)).astype(np.int32)
    values = np.ones(len(columns), dtype=np.uint8)
    return sparse.csr_array((values, columns, starts), shape=(len(block), block.n_bits))
