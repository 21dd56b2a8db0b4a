"""Coverage and time of `cluster_sample` beside random picks, k-means and RDKit's MaxMin.

Run `python tests/benchmarks/sampling.py [ROWS [PICKS]]` with SKMVCA_DATA set. Every method starts
from Morgan fingerprints in the form that it takes, and RDKit measures the Tanimoto distance from
each molecule to its nearest pick. The target is the least mean distance.
"""

import argparse
import time
from functools import partial

import numpy as np
from harness import large_smiles, print_header, print_row
from rdkit import DataStructs
from rdkit.SimDivFilters import MaxMinPicker
from sklearn.cluster import KMeans

from skmvca import FingerprintTransformer, cluster_sample


def as_bit_vector(row):
    vector = DataStructs.ExplicitBitVect(len(row))
    vector.SetBitsFromList(np.flatnonzero(row).tolist())
    return vector


def by_k_means(bits, n_picks):
    """The member of each cluster that is nearest its centre."""
    model = KMeans(n_picks, random_state=0).fit(bits)
    distances = model.transform(bits)
    distances[model.labels_[:, None] != np.arange(n_picks)] = np.inf
    return distances.argmin(axis=0)


def distances_to_nearest(vectors, picks):
    similarities = np.zeros(len(vectors))
    for pick in picks:
        row = DataStructs.BulkTanimotoSimilarity(vectors[pick], vectors)
        np.maximum(similarities, row, out=similarities)
    return 1 - similarities


def compare(name, n_rows, n_picks):
    transformer = FingerprintTransformer(sparse_output=True, on_error="ignore", n_jobs=-1)
    bits = transformer.fit_transform(large_smiles(name, n_rows))
    vectors = [as_bit_vector(row.toarray()[0]) for row in (bits[[i]] for i in range(bits.shape[0]))]
    n_rows = len(vectors)
    sample = partial(cluster_sample, bits, n_picks)
    methods = {
        "cluster_sample (default; the same as medoid)": sample,
        "cluster_sample, random": partial(sample, strategy="random"),
        "cluster_sample, stratified, 5 a cluster": partial(sample, n_clusters=max(n_picks // 5, 1)),
        "Random": lambda: np.random.default_rng(0).choice(n_rows, n_picks, replace=False),
        "k-means": partial(by_k_means, bits, n_picks),
        "MaxMin": lambda: list(MaxMinPicker().LazyBitVectorPick(vectors, n_rows, n_picks, seed=0)),
    }
    # Compiling the kernels is no part of the time.
    cluster_sample(bits[:5000], min(n_picks, 100))
    print_header(f"{n_picks:,} of {n_rows:,} from {name}", "Mean distance", "Worst", "Seconds")
    for method, pick in methods.items():
        start = time.perf_counter()
        picks = pick()
        elapsed = time.perf_counter() - start
        distances = distances_to_nearest(vectors, picks)
        print_row(method, f"{distances.mean():.4f}", f"{distances.max():.4f}", elapsed)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="?", type=int, default=50_000)
    parser.add_argument("picks", nargs="?", type=int, default=1000)
    options = parser.parse_args()
    for name in ("moses-1m", "chembl-60k"):
        compare(name, options.rows, options.picks)


if __name__ == "__main__":
    main()
