"""Up to a million molecules: the library route, a brute-force check, and the commands."""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress

import numpy as np
import psutil
from clustering import N, fingerprints, reference_seconds
from harness import data_path, large_smiles, print_header, print_row, seconds_and_gigabytes

from skmvca import FingerprintTransformer, MinVarianceClustering
from skmvca.ward import Merges


def check_merges(model, bits, n_checked=30, most_rows=60):
    """Recompute some merges' costs to every cluster then alive, from the definition."""
    linkage, n = model.linkage_matrix_, bits.shape[0]
    merges = Merges(n, model.children_, model.distances_**2)
    bits = bits.astype(np.float32)
    totals = bits.sum(axis=1, dtype=float)

    def squares(rows, columns):
        shared = (bits[columns] @ bits[rows].toarray().T).astype(float)
        return (1 - shared / (totals[columns, None] + totals[rows] - shared)) ** 2

    # Late merges come from later scans, so the sample leans towards them.
    small = np.flatnonzero((linkage[:, 3] <= most_rows) & (linkage[:, 2] > 0))
    worst = 0.0
    for merge in small[-np.geomspace(1, len(small), n_checked).astype(int)]:
        labels, nodes, scatter = merges.until(n - merge).partition()
        pair = [np.flatnonzero(nodes == child)[0] for child in merges.children[merge]]
        sizes, rows = np.bincount(labels), [np.flatnonzero(labels == side) for side in pair]
        scatter[pair] = [squares(own, own).sum() / 2 / len(own) for own in rows]
        for side, own in zip(pair, rows, strict=True):
            sums = np.bincount(labels, squares(own, slice(None)).sum(axis=1))
            costs = 2 * (sums - sizes * scatter[side] - len(own) * scatter) / (sizes + len(own))
            costs[side] = np.inf
            for cost in (costs[sum(pair) - side], costs.min()):
                worst = max(worst, abs(cost / merges.costs[merge] - 1))
    return worst


def time_library(reference):
    print_header("MOSES molecules", "Tree (s)", "In R", "Extra GB", "Worst error of 30 merges")
    featurizer = FingerprintTransformer(sparse_output=True, dtype=np.uint8, n_jobs=-1)
    for n in (10_000, 100_000, 1_000_000):
        bits, model = featurizer.fit_transform(large_smiles("moses-1m", n)), MinVarianceClustering()
        model.fit(bits[:10_000])
        elapsed, gigabytes = seconds_and_gigabytes(lambda model=model, bits=bits: model.fit(bits))
        print_row(f"{n:,}", elapsed, elapsed / reference, gigabytes, check_merges(model, bits))


def time_command(*arguments):
    """Print the time, and the peak memory of the command together with its processes."""
    with tempfile.TemporaryDirectory() as folder:
        files = [data_path("large/moses-1m.smi.gz"), "-o", f"{folder}/out.csv"]
        start, peak = time.perf_counter(), 0
        process = psutil.Popen([sys.executable, "-m", "skmvca", *arguments, *files])
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(p.memory_info().rss for p in [process, *process.children()]))
            time.sleep(0.1)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, arguments)
    print_row(f"`skmvca {' '.join(arguments)}`", round(time.perf_counter() - start), peak / 1e9)


if __name__ == "__main__":
    reference = reference_seconds(fingerprints("moses-1m", N))
    print(f"\nR is {reference:.1f} s.")
    time_library(reference)
    print_header("A million molecules", "Seconds", "Peak GB")
    time_command("cluster", "--clusters", "1000")
    time_command("split")
