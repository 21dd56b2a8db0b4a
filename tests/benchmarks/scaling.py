"""AVX2 alone, Dask, and what landmarks lose."""

import os
import subprocess
import sys
import warnings
from pathlib import Path

import joblib
import numpy as np
from clustering import N, fingerprints, fit_seconds, reference_seconds
from distributed import Client
from harness import print_header, print_row, seconds

from skmvca import ClusterGroupSplitter, MinVarianceClustering, leakage_report
from skmvca._assignment import sums_within
from skmvca._threads import Workers
from skmvca.metrics import Groups, prepare

HASWELL = {
    "NUMBA_CPU_NAME": "haswell",
    "NUMBA_CPU_FEATURES": "+avx,+avx2,+bmi,+bmi2,+fma,+lzcnt,+popcnt,+sse4.1,+sse4.2",
}


def tree_and_seconds(bits):
    return joblib.hash(MinVarianceClustering().fit(bits).linkage_matrix_), fit_seconds(bits)


def compare_with_avx2():
    code = "from scaling import *; print(*tree_and_seconds(fingerprints('moses-1m', N)))"
    options = {"env": os.environ | HASWELL, "cwd": Path(__file__).parent, "text": True}
    tree, elapsed = subprocess.check_output([sys.executable, "-c", code], **options).split()
    bits = fingerprints("moses-1m", N)
    reference, same = reference_seconds(bits), tree == tree_and_seconds(bits)[0]
    print_header("20,000 molecules", "R (s)", "skmvca (s)", "Times faster", "Same tree")
    print_row("AVX2 alone", reference, float(elapsed), reference / float(elapsed), same)


def compare_with_dask(bits):
    local, remote = MinVarianceClustering(n_jobs=2), MinVarianceClustering()
    on_threads = seconds(lambda: local.fit(bits), 3)
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with Client(**options), joblib.parallel_config(backend="dask"):
        remote.fit(bits[:10_000])
        on_dask = seconds(lambda: remote.fit(bits), 3)
    same = np.array_equal(local.linkage_matrix_, remote.linkage_matrix_)
    print_header("100,000 molecules", "Two threads (s)", "Two workers (s)", "Speed", "Same tree")
    print_row("Dask", on_threads, on_dask, f"{on_threads / on_dask:.0%}", same)


def compare_landmarks(bits, n_clusters=100):
    workers, rows = Workers.from_n_jobs(None), np.arange(len(bits))
    points, _ = prepare(bits, "tanimoto", None, workers)

    def scatter(labels):
        groups = Groups.from_labels(labels, rows, np.ones(len(rows)))
        return (sums_within(points, groups, workers) / groups.sizes()[groups.owners()]).sum() / 2

    total = scatter(np.zeros(len(rows), int))
    print_header(
        "50,000 ChEMBL, 100 clusters", "Seconds", "Scatter explained", "Leak of five folds"
    )
    for n_landmarks in (None, 10_000, 2000):
        model = MinVarianceClustering(n_clusters, n_landmarks=n_landmarks, random_state=0)
        elapsed = seconds(lambda model=model: model.fit(bits))
        leak = leakage_report(bits, ClusterGroupSplitter(clusterer=model)).leak
        title = f"{n_landmarks:,} landmarks" if n_landmarks else "Exact"
        print_row(title, elapsed, f"{1 - scatter(model.labels_) / total:.1%}", f"{leak:.1%}")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    compare_with_dask(fingerprints("moses-1m", 100_000))
    compare_with_avx2()
    compare_landmarks(fingerprints("chembl-60k", 50_000))
