"""Whole scans beside bare kernels, which only count shared bits, on data that stays in cache."""

import numba
import numpy as np
from harness import large_smiles, print_header, print_row, seconds
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from skmvca import _simd
from skmvca._threads import Workers
from skmvca._tree import Leaves
from skmvca.chemistry import read_structures
from skmvca.metrics import Groups, nearest_among, prepare
from skmvca.metrics import _bit_kernels as kernels
from skmvca.ward._clusters import Clusters

BYTE_LANES, N_ROWS, N_PASSES, N_TILES = 256, 2000, 50, 50


@intrinsic
def sum_byte_rows(typing_context, tile, picks, start, stop, out):
    """The simple kernel: columns are transposed to a byte a bit, and rows of bytes are added."""

    def generate(context, builder, signature, args):
        tile, picks, start, stop, out = _simd.addresses(context, builder, signature, args)
        vector, index = ir.VectorType(ir.IntType(8), BYTE_LANES), start.type
        total = cgutils.alloca_once_value(builder, vector(None))
        with cgutils.for_range(builder, stop, start=start) as loop:
            pick = builder.zext(builder.load(builder.gep(picks, [loop.index])), index)
            row = _simd.load(builder, tile, builder.mul(pick, index(BYTE_LANES)), vector)
            builder.store(builder.add(builder.load(total), row), total)
        _simd.store(builder, out, index(0), builder.load(total))

    return types.void(tile, picks, types.int64, types.int64, out), generate


@numba.njit(nogil=True)
def count_by_bytes(tile, rows, out):
    for _ in range(N_PASSES):
        for row in range(N_ROWS):
            start = rows.starts[row]
            sum_byte_rows(tile, rows.on, start, start + rows.totals[row], out[row % 2])


@numba.njit(nogil=True, _nrt=False)
def count_by_adders(tile, rows, columns):
    kernels._load(tile, columns, 0)
    for _ in range(N_PASSES):
        for row in range(N_ROWS):
            kernels._count_shared(tile, rows, row)


def bare_rates(packed, points, workers):
    rows = points._bits.take(np.arange(N_ROWS))

    def by_bytes(_):
        tile = _simd.aligned_empty(np.uint8, packed.n_bits, BYTE_LANES)
        tile[:] = packed[:BYTE_LANES].unpack().T
        count_by_bytes(tile, rows, _simd.aligned_empty(np.uint8, 2, BYTE_LANES))

    def by_adders(_):
        count_by_adders(points._tile(), rows, rows)

    def rate(task, n_lanes):
        elapsed = seconds(lambda: workers.map(task, range(N_TILES)), 3)
        return N_TILES * N_PASSES * N_ROWS * n_lanes / elapsed

    return rate(by_bytes, BYTE_LANES), rate(by_adders, kernels.LANES)


def scan_rates(points, rows, workers, n_clusters=3000):
    n_pairs, ones = len(rows) ** 2 / 2, np.ones(len(rows))
    groups = Groups.from_labels(np.arange(len(rows)) * n_clusters // len(rows), rows, ones)
    clusters = Clusters(points, groups, groups.sizes(), np.zeros(n_clusters), np.arange(n_clusters))
    yield "First scan", n_pairs / seconds(lambda: nearest_among(points, rows, 24, workers), 2)
    yield "Last scan", n_pairs / seconds(lambda: clusters.cost_matrix(workers), 2)


if __name__ == "__main__":
    workers = Workers.from_n_jobs(None)
    smiles = large_smiles("moses-1m", 400_000)
    packed = read_structures(smiles, identify=False, n_jobs=-1).fingerprints
    bare = bare_rates(packed, prepare(packed, "tanimoto", None, workers)[0], workers)
    rates = {"Bare: adding bytes": bare[0], "Bare: carry-save adders": bare[1]}
    for n in (100_000, 400_000):
        points, _ = prepare(packed[:n], "tanimoto", None, workers)
        for title, rate in scan_rates(points, Leaves.distinct(points).rows, workers):
            rates[f"{title} of {n:,}"] = rate
    print_header("MOSES molecules", "Billion pairs/s", "Of adding bytes", "Of the adders")
    for title, rate in rates.items():
        print_row(title, rate / 1e9, *[f"{rate / own:.0%}" for own in bare])
