"""Exact Ward beside the fastest plain way to the same tree."""

import tracemalloc

import fastcluster
import numpy as np
from harness import large_smiles, print_header, print_row, seconds, seconds_and_gigabytes
from rapidfuzz import process
from rapidfuzz.distance import Indel
from scipy import sparse
from scipy.spatial.distance import squareform
from sklearn.cluster import AgglomerativeClustering
from sklearn.datasets import make_blobs

from skmvca import FingerprintTransformer, MinVarianceClustering

N = 20_000


def fingerprints(name, n):
    return FingerprintTransformer(n_jobs=-1).fit_transform(large_smiles(name, n))


def condensed_tanimoto(bits):
    """float32 BLAS in row blocks."""
    n, totals, filled = len(bits), bits.sum(axis=1), 0
    condensed = np.empty(n * (n - 1) // 2)
    for first in range(0, n, 1000):
        shared = bits[first : first + 1000] @ bits[first:].T
        block = 1 - shared / (totals[first : first + 1000, None] + totals[first:] - shared)
        for row, values in enumerate(block):
            condensed[filled : filled + len(values) - row - 1] = values[row + 1 :]
            filled += len(values) - row - 1
    return condensed


def ward(condensed):
    return fastcluster.linkage(condensed, "ward", preserve_input=False)


def reference_seconds(bits):
    """R, the reference pipeline."""
    return seconds(lambda: ward(condensed_tanimoto(bits)))


def fit_seconds(X, **params):
    return seconds(lambda: MinVarianceClustering(25, **params).fit(X), repeats=3)


def report(work, peer, peer_seconds, our_seconds):
    print_row(work, peer, peer_seconds, our_seconds, peer_seconds / our_seconds)


def compare_with_peers():
    print_header("Work", "Peer", "Peer (s)", "skmvca (s)", "Times faster")
    for name, title in [("chembl-60k", "ChEMBL"), ("moses-1m", "MOSES")]:
        bits = fingerprints(name, N)
        reference = reference_seconds(bits)
        report(f"20,000 Morgan fingerprints, {title}", "R", reference, fit_seconds(bits))

    many = fingerprints("moses-1m", 100_000)
    elapsed, gigabytes = seconds_and_gigabytes(lambda: MinVarianceClustering(25).fit(many))
    report(f"100,000, MOSES ({gigabytes:.2f} GB extra)", "R on 20,000", reference, elapsed)

    condensed = condensed_tanimoto(bits)
    peer = seconds(lambda: fastcluster.linkage(condensed, "ward"))
    for form, matrix in [("condensed", condensed), ("square", squareform(condensed))]:
        elapsed = fit_seconds(matrix, metric="precomputed")
        tracemalloc.start()
        MinVarianceClustering(25, metric="precomputed").fit(matrix)
        extra = tracemalloc.get_traced_memory()[1] / matrix.nbytes
        tracemalloc.stop()
        report(f"20,000 precomputed, {form} ({extra:.0%} extra)", "fastcluster", peer, elapsed)

    blobs = make_blobs(N, 64, centers=50, random_state=0)[0]
    for title, X in [("blobs", blobs), ("noise", np.random.default_rng(0).normal(size=(N, 64)))]:
        peer = min(
            (seconds(lambda X=X: AgglomerativeClustering(25).fit(X)), "scikit-learn"),
            (seconds(lambda X=X: fastcluster.linkage_vector(X, "ward")), "`linkage_vector`"),
        )
        report(f"20,000 × 64 Euclidean, {title}", peer[1], peer[0], fit_seconds(X))

    smiles = large_smiles("moses-1m", N)

    def by_rapidfuzz():
        square = process.cdist(smiles, smiles, scorer=Indel.normalized_distance, workers=-1)
        ward(squareform(square, checks=False))

    peer = seconds(by_rapidfuzz)
    report("20,000 SMILES, `levenshtein`", "rapidfuzz + fastcluster", peer, fit_seconds(smiles))


def awkward_inputs(n):
    rng = np.random.default_rng(0)
    # Every row has one bit of its own, so all pairs are at the same distance.
    yield "all distances tied", sparse.eye_array(n, format="csr"), "tanimoto"
    distinct = fingerprints("moses-1m", n // 5)
    yield "80% duplicates", distinct[rng.integers(len(distinct), size=n)], "tanimoto"
    yield "geometric chain", 1.005 ** np.arange(n)[:, None], "euclidean"
    yield (
        "hubs in 100 dimensions",
        rng.normal(size=(n, 100)) * rng.uniform(0.5, 1.5, (n, 1)),
        "euclidean",
    )
    giant = rng.normal(size=(n, 16))
    giant[: n // 10] *= np.geomspace(10, 1e6, n // 10)[:, None]
    yield "giant cluster with outliers", giant, "manhattan"


def time_awkward_inputs(sizes=(10_000, 20_000, 40_000)):
    print_header("Awkward input", *[f"{n:,} (s)" for n in sizes], "Exponent")
    for cases in zip(*map(awkward_inputs, sizes), strict=True):
        times = [
            seconds(lambda X=X, metric=metric: MinVarianceClustering(metric=metric).fit(X))
            for _, X, metric in cases
        ]
        print_row(cases[0][0], *times, float(np.polyfit(np.log(sizes), np.log(times), 1)[0]))


if __name__ == "__main__":
    compare_with_peers()
    time_awkward_inputs()
