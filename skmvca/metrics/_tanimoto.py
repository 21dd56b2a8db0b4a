"""Tanimoto dissimilarity, 1 − Σmin / Σmax, of bits and of non-negative counts."""

from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from .._packed import PackedBits
from .._shortlists import Offer
from .._threads import PAIRS_PER_CALL, check_cancelled, slices
from . import _bit_kernels as kernels
from ._arrays import (
    as_canonical_csr,
    as_numeric,
    byte_keys,
    check_finite,
    check_width,
    refuse_cells,
    row_chunks,
    stack_rows,
)
from ._bit_floors import BitFloors
from ._bit_lanes import LANES
from ._groups import Groups
from ._library import LibraryPoints
from ._overlaps import OverlapPoints
from ._points import Points
from ._unary import in_unary

# Wider bit vectors would not keep a tile in cache, and go the way of counts.
_MOST_BITS = 16_384
# Sparse or packed rows are made dense this many at a time.
_ROWS_PER_CHUNK = 512
# Floors pay once groups have this many members on average.
_LEAST_MEMBERS_FOR_FLOORS = 2
_SUMS_OVER_FIRST_SCAN = 1.6


def tanimoto_points(X: Any) -> Points:
    """Prepare bits or counts, dense or sparse, in the form that suits their content."""
    if not isinstance(X, PackedBits):
        X = as_numeric(X)
        X = pack_bits(X) or X
    if isinstance(X, PackedBits) and X.n_bits <= _MOST_BITS:
        return BitPoints(X)
    return _count_points(_as_counts(X))


def _count_points(counts: sparse.csr_array) -> Points:
    packed = in_unary(counts, _MOST_BITS)
    return CountPoints(counts) if packed is None else UnaryPoints(packed, counts)


def jaccard_points(X: Any, **params: Any) -> Points:
    """Prepare vectors for the Tanimoto dissimilarity of which entries are not zero."""
    X = as_numeric(X)
    if params or X.shape[1] > _MOST_BITS:
        return LibraryPoints(X, "jaccard", **params)
    return JaccardPoints(_pack_presence(X))


def _pack_presence(X: Any) -> PackedBits:
    check_finite(X)
    packed = pack_bits(X != 0)
    assert packed is not None
    return packed


def pack_bits(X: Any) -> PackedBits | None:
    """Pack a table of zeros and ones; return None for any other table, or one that is too wide."""
    n_rows, n_bits = X.shape
    if n_bits > _MOST_BITS:
        return None
    data = np.empty((n_rows, -(-n_bits // 8)), np.uint8)
    for rows in slices(n_rows, _ROWS_PER_CHUNK) if sparse.issparse(X) else row_chunks(X):
        chunk = X[rows].toarray() if sparse.issparse(X) else X[rows]
        ones = chunk == 1
        if np.count_nonzero(ones) + np.count_nonzero(chunk == 0) != chunk.size:
            return None
        data[rows] = np.packbits(ones, axis=1, bitorder="little")
    return PackedBits(data, n_bits)


def _as_counts(X: Any) -> sparse.csr_array:
    if isinstance(X, PackedBits):
        chunks = [sparse.csr_array(X[rows].unpack()) for rows in slices(len(X), _ROWS_PER_CHUNK)]
        X = sparse.vstack(chunks, format="csr")
    counts = as_canonical_csr(as_numeric(X))
    check_finite(counts)
    refuse_cells(
        counts,
        counts.data < 0,
        "Negative values in data. metric='tanimoto' takes bits or counts, not scaled or signed "
        "features; use 'euclidean' or 'cosine' for those. They are",
    )
    return counts


class CountPoints(OverlapPoints):
    """Non-negative values, of any width and size."""

    bounded = True

    def __init__(self, counts: sparse.csr_array) -> None:
        super().__init__(counts, _clipped_tanimoto, products=False)
        self._counts = counts

    def extended(self, X: Any) -> Points:
        return _with_counts(self._counts, X)


def _with_counts(counts: sparse.csr_array, X: Any) -> Points:
    return _count_points(stack_rows(counts, _as_counts(X)))


def _clipped_tanimoto(shared: np.ndarray, both: np.ndarray) -> np.ndarray:
    # Fractional counts round, which can leave a nearly equal pair just below zero.
    return np.maximum(kernels.tanimoto(shared, both), 0.0)


class BitPoints(Points):
    """Bit vectors, which stay packed."""

    bounded = True
    tile_side = 2048
    # Neither method makes a block, and more rows spread the cost of transposing the columns.
    tiles_per_stripe = tiles_per_offer = 4

    def __init__(self, packed: PackedBits) -> None:
        n_rows, n_bytes = packed.data.shape
        self._words = np.zeros((n_rows, -(-n_bytes // 8)), np.uint64)
        self._words.view(np.uint8)[:, :n_bytes] = packed.data
        self._bits = kernels.Bits.of(self._words, packed.n_bits)

    def __len__(self) -> int:
        return len(self._words)

    def _packed(self) -> PackedBits:
        n_bits = self._bits.n_bits
        return PackedBits(self._words.view(np.uint8)[:, : -(-n_bits // 8)], n_bits)

    def _tile(self) -> kernels.Tile:
        return kernels.Tile.for_bits(self._bits.n_bits)

    def extended(self, X: Any) -> Points:
        packed = X if isinstance(X, PackedBits) else pack_bits(as_numeric(X))
        if packed is None:
            return _with_counts(_as_counts(self._packed()), X)
        check_width(packed.n_bits, self._bits.n_bits)
        return BitPoints(PackedBits(np.vstack([self._packed().data, packed.data]), packed.n_bits))

    def sort_keys(self) -> np.ndarray:
        return byte_keys(self._words)

    def identity(self) -> Any:
        return "tanimoto", self._words

    def block(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        out = np.empty((len(rows), len(columns)))
        kernels.fill_block(out, self._tile(), self._bits.take(rows), self._bits.take(columns))
        return out

    def paired(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        out = np.empty(len(rows))
        kernels.fill_paired(out, self._words, self._bits.totals, rows, columns)
        return out

    def offer(self, rows: np.ndarray, columns: np.ndarray) -> Offer:
        sides = self._bits.take(rows), self._bits.take(columns)
        return partial(kernels.offer_near_pairs, self._tile(), *sides, rows is columns)

    def group_sums(self, left: Groups, right: Groups) -> np.ndarray:
        sums = np.zeros((left.n_groups, right.n_groups))
        tile, rows, owners = self._tile(), self._bits.take(left.members), right.owners()
        n_tiles = max(1, PAIRS_PER_CALL // (len(left.members) * LANES))
        for piece in slices(len(owners), n_tiles * LANES):
            check_cancelled()
            columns = self._bits.take(right.members[piece]), owners[piece], right.weights[piece]
            kernels.add_group_sums(sums, tile, left, rows, *columns)
        return sums

    def mean_square_floors(self, groups: Groups) -> BitFloors | None:
        if len(groups.members) < _LEAST_MEMBERS_FOR_FLOORS * groups.n_groups:
            return None
        return BitFloors(self._bits, groups)

    def scan_work(self, share: float, *, exact: bool) -> float:
        # The first scan divides for few pairs only. Floors get fewer, but each gets longer.
        return _SUMS_OVER_FIRST_SCAN * (1.0 if exact else share)


class UnaryPoints(BitPoints):
    """Small whole counts, compared as bits."""

    def __init__(self, packed: PackedBits, counts: sparse.csr_array) -> None:
        super().__init__(packed)
        self._counts = counts

    def extended(self, X: Any) -> Points:
        return _with_counts(self._counts, X)


class JaccardPoints(BitPoints):
    """Vectors of which only the presence of each entry counts."""

    def extended(self, X: Any) -> Points:
        X = X.unpack() if isinstance(X, PackedBits) else as_numeric(X)
        check_width(X.shape[1], self._bits.n_bits)
        return super().extended(_pack_presence(X))
