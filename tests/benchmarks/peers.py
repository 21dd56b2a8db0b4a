"""From 50,000 SMILES, beside chalcedon and bblean. chalcedon needs Python 3.14."""

import warnings

import bblean
import chalcedon
from harness import large_smiles, print_header, print_row, seconds

from skmvca import FingerprintTransformer, MinVarianceClustering, cluster_split


def compare(title, smiles):
    def butina():
        return chalcedon.butina_split(smiles, {"train": 0.8, "validation": 0.1, "test": 0.1})

    def birch():
        return bblean.BitBirch(threshold=0.3).fit(bblean.fps_from_smiles(smiles)).get_assignments()

    def ward(n_jobs):
        bits = FingerprintTransformer(n_jobs=n_jobs).fit_transform(smiles)
        return MinVarianceClustering(1000).fit_predict(bits)

    cluster_split(smiles[:5000], n_jobs=-1)
    for job, peer, theirs, ours in [
        ("split", "chalcedon", butina, lambda n_jobs: cluster_split(smiles, n_jobs=n_jobs)),
        ("clusters", "bblean", birch, ward),
    ]:
        times = [seconds(lambda ours=ours, n_jobs=n_jobs: ours(n_jobs), 2) for n_jobs in (None, -1)]
        print_row(f"{title}, {job}", peer, seconds(theirs, 2), *times)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print_header("50,000 SMILES", "Peer", "Peer (s)", "skmvca (s)", "With `n_jobs=-1` (s)")
    compare("MOSES", large_smiles("moses-1m", 50_000))
