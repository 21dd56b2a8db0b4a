"""Fingerprint throughput beside scikit-fingerprints, and `read_structures` beside plain RDKit.

Run `python tests/benchmarks/fingerprints.py [ROWS]` with SKMVCA_DATA set. The peer needs
`pip install scikit-fingerprints`; `--no-peer` leaves it out.
"""

import argparse
from functools import partial

import pandas as pd
from harness import data_path, large_smiles, print_header, print_row, seconds
from rdkit import Chem, rdBase
from rdkit.Chem import rdFingerprintGenerator

from skmvca import FingerprintTransformer
from skmvca.chemistry import read_structures

REPEATS = 3


def plain_loop(smiles):
    generator = rdFingerprintGenerator.GetMorganGenerator(radius=2, fpSize=2048)
    with rdBase.BlockLogs():
        return [generator.GetFingerprint(mol) for mol in map(Chem.MolFromSmiles, smiles) if mol]


def rate(transformer, smiles):
    """Molecules a second. The best of several runs leaves out the start of the processes."""
    return round(len(smiles) / seconds(partial(transformer.fit_transform, smiles), REPEATS))


def time_few_rows(smiles):
    """This comes first, while no worker process is running."""
    FingerprintTransformer().fit_transform(smiles)
    print_header("n_jobs", f"Milliseconds for {len(smiles)} molecules")
    for n_jobs in (1, -1):
        work = partial(FingerprintTransformer(n_jobs=n_jobs).fit_transform, smiles)
        print_row(n_jobs, 1000 * seconds(work))


def time_throughput(smiles, with_peer):
    columns = ["n_jobs", "Molecules/s", "Over one process (target 1.7)"]
    if with_peer:
        from skfp.fingerprints import ECFPFingerprint

        columns += ["scikit-fingerprints", "Over it (target 1.2)"]
    print_header(*columns)
    rates = {}
    for n_jobs in (1, 2):
        rates[n_jobs] = rate(FingerprintTransformer(n_jobs=n_jobs), smiles)
        cells = [n_jobs, rates[n_jobs], rates[n_jobs] / rates[1]]
        if with_peer:
            peer = rate(ECFPFingerprint(fp_size=2048, radius=2, n_jobs=n_jobs), smiles)
            cells += [peer, rates[n_jobs] / peer]
        print_row(*cells)


def time_reading(data_sets):
    print_header("Data", "Rows", "Plain RDKit (s)", "read_structures (s)", "Ratio (target 1.8)")
    for name, smiles in data_sets.items():
        plain = seconds(partial(plain_loop, smiles), REPEATS)
        ours = seconds(partial(read_structures, smiles, on_error="ignore"), REPEATS)
        print_row(name, len(smiles), plain, ours, ours / plain)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="?", type=int, default=50_000)
    parser.add_argument("--no-peer", action="store_true")
    options = parser.parse_args()
    moses = large_smiles("moses-1m", options.rows)
    time_few_rows(moses[:100])
    time_throughput(moses, not options.no_peer)
    labelled = {
        name.partition(".")[0]: pd.read_csv(data_path(f"labelled/{name}"), nrows=options.rows)
        for name in ("Lipophilicity.csv", "CHEMBL234_Ki.csv", "tox21.csv", "HIV.csv.gz")
    }
    time_reading({name: table["smiles"].tolist() for name, table in labelled.items()})


if __name__ == "__main__":
    main()
