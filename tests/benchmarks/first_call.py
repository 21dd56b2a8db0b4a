"""The first call in a new install, when nothing has been compiled yet."""

import os
import subprocess
import sys
import tempfile

from harness import print_header, print_row

SETUP = """
import time, numpy as np, skmvca
from skmvca import *
smiles, y = (column[:{n}] for column in skmvca.datasets.load_solubility(return_X_y=True))
bits, vectors = FingerprintTransformer().fit_transform(smiles), np.random.rand({n}, 8)
matrix = np.abs(np.subtract.outer(y, y))
for _ in range(2):
    start = time.perf_counter()
    {call}
    print(time.perf_counter() - start)
"""
CALLS = {
    "Fingerprints": "MinVarianceClustering().fit(bits)",
    "Euclidean": "MinVarianceClustering().fit(vectors)",
    "Strings": "MinVarianceClustering().fit(smiles)",
    "Precomputed": "MinVarianceClustering(metric='precomputed').fit(matrix)",
    "Five folds from SMILES": "list(ClusterGroupSplitter().split(smiles, y))",
}


def first_and_second(call, n):
    with tempfile.TemporaryDirectory() as cache:
        command = [sys.executable, "-W", "ignore", "-c", SETUP.format(call=call, n=n)]
        output = subprocess.check_output(command, env={**os.environ, "NUMBA_CACHE_DIR": cache})
    return "{:.2f} / {:.3f}".format(*map(float, output.split()))


def main(sizes=(60, 1000)):
    print_header("First / second call (s)", *[f"{n:,} rows" for n in sizes])
    for title, call in CALLS.items():
        print_row(title, *[first_and_second(call, n) for n in sizes])


if __name__ == "__main__":
    main()
