"""Leak, balance, model error and time under each splitter."""

import warnings

import numpy as np
import pandas as pd
from harness import data_path, large_smiles, print_header, print_row, seconds, seconds_and_gigabytes
from rdkit import Chem, rdBase
from rdkit.Chem import rdFingerprintGenerator as generators
from rdkit.Chem.Scaffolds.MurckoScaffold import MurckoScaffoldSmiles
from rdkit.ML.Cluster import Butina
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.spatial.distance import squareform
from scipy.stats import gmean
from sklearn.cluster import KMeans
from sklearn.ensemble import RandomForestRegressor
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import GroupKFold, KFold, PredefinedSplit, cross_val_predict

from skmvca import ClusterGroupSplitter

SETS = {
    "ESOL": ("paper/delaney-processed.csv", "measured log solubility in mols per litre"),
    "BACE": ("labelled/bace.csv", "pIC50"),
    "BBBP": ("labelled/BBBP.csv", "p_np"),
    "Lipophilicity": ("labelled/Lipophilicity.csv", "exp"),
    "Tox21": ("labelled/tox21.csv", slice("NR-AR", "SR-p53")),
    "CHEMBL234": ("labelled/CHEMBL234_Ki.csv", "y"),
}
# No setting of the search was chosen on these.
OTHER_SETS = ["CHEMBL208", "CHEMBL2321810"]
MORGAN = generators.GetMorganGenerator(radius=2, fpSize=2048)
ATOM_PAIR = generators.GetAtomPairGenerator(fpSize=2048)
BASELINE = "Ward 25 (baseline)"


def plain_bits(smiles, generator=MORGAN):
    return np.array([generator.GetFingerprintAsNumPy(Chem.MolFromSmiles(s)) for s in smiles])


def similarity(bits):
    shared = (bits.astype(np.float32) @ bits.T.astype(np.float32)).astype(float)
    return shared / np.maximum(np.add.outer(shared.diagonal(), shared.diagonal()) - shared, 1)


def readable(smiles):
    return np.array([isinstance(s, str) and bool(Chem.MolFromSmiles(s)) for s in smiles])


def load(path, target):
    table = pd.read_csv(data_path(path))
    table = table[readable(table["smiles"])]
    return table["smiles"].tolist(), table.loc[:, target].to_numpy()


class Splits:
    """Five folds of one data set by each method; `seed=None` is each method's usual form."""

    def __init__(self, smiles, y):
        self.smiles, self.y, self.bits = smiles, y, plain_bits(smiles)
        self.morgan = similarity(self.bits)
        distances = 1 - self.morgan
        butina = np.empty(len(smiles), int)
        for label, rows in enumerate(Butina.ClusterData(distances, len(smiles), 0.6, True)):
            butina[list(rows)] = label
        self.groups = {
            "Scaffold": [MurckoScaffoldSmiles(s) for s in smiles],
            "Butina": butina,
            "k-means 25": KMeans(25, random_state=0).fit_predict(self.bits.astype(np.float32)),
            BASELINE: cut_tree(linkage(squareform(distances, checks=False), "ward"), 25).ravel(),
        }
        self.methods = ["Random", *self.groups, "skmvca"]

    def folds(self, method, seed=None):
        if method == "Random":
            splits = KFold(shuffle=True, random_state=seed or 0).split(self.smiles)
        elif method == "skmvca":
            splits = ClusterGroupSplitter(random_state=seed or 0).split(self.smiles, self.y)
        else:
            splitter = GroupKFold(shuffle=seed is not None, random_state=seed)
            splits = splitter.split(self.smiles, groups=self.groups[method])
        folds = np.empty(len(self.smiles), int)
        for fold, (_, test) in enumerate(splits):
            folds[test] = fold
        return folds


def leak_percent(similarities, folds, threshold):
    return 100 * ((similarities >= threshold) & (folds[:, None] != folds)).any(axis=1).mean()


def compare_leaks(sets):
    leaks, cells = {}, {}
    for name, splits in sets.items():
        atom_pair = similarity(plain_bits(splits.smiles, ATOM_PAIR))
        measures = {
            "Morgan ≥ 0.4": (splits.morgan, 0.4),
            "Morgan ≥ 0.6": (splits.morgan, 0.6),
            "Atom pair ≥ 0.4": (atom_pair, 0.4),
            "Atom pair ≥ 0.6": (atom_pair, 0.6),
        }
        for method in splits.methods:
            folds = splits.folds(method)
            for measure, (matrix, threshold) in measures.items():
                leaks[measure, method, name] = leak_percent(matrix, folds, threshold)
            size_error = 100 * np.abs(5 * np.bincount(folds) / len(folds) - 1).max()
            cells[method, name] = f"{leaks['Morgan ≥ 0.4', method, name]:.1f} / {size_error:.0f}"
    print_header("Leak % / size error %", *sets)
    for method in splits.methods:
        print_row(method, *[cells[method, name] for name in sets])
    print_header("Leak %, skmvca / baseline", *sets)
    for measure in measures:
        pairs = [(leaks[measure, "skmvca", name], leaks[measure, BASELINE, name]) for name in sets]
        print_row(measure, *[f"{ours:.1f} / {baseline:.1f}" for ours, baseline in pairs])
    ratios = [leaks["Morgan ≥ 0.4", "skmvca", n] / leaks["Morgan ≥ 0.4", BASELINE, n] for n in sets]
    print(f"\nGeometric mean of skmvca's leak over the baseline's: {gmean(ratios):.2f}")


def compare_errors(sets, seeds=(0, 1, 2)):
    forest = RandomForestRegressor(50, max_features="sqrt", n_jobs=-1, random_state=0)
    models = {"kernel ridge": KernelRidge(alpha=0.3, kernel="precomputed"), "forest": forest}
    print_header("RMSE ± SD over seeds", *next(iter(sets.values())).methods)
    for name, splits in sets.items():
        y = splits.y - splits.y.mean()
        cvs = [[PredefinedSplit(splits.folds(m, seed)) for seed in seeds] for m in splits.methods]
        for title, model in models.items():
            X = splits.bits if model is forest else splits.morgan
            errors = [
                [np.sqrt(np.mean((cross_val_predict(model, X, y, cv=cv) - y) ** 2)) for cv in row]
                for row in cvs
            ]
            print_row(f"{name}, {title}", *[f"{np.mean(e):.2f} ± {np.std(e):.2f}" for e in errors])


def compare_times():
    print_header("Five folds from SMILES", "RDKit loop (s)", "skmvca (s)", "Ratio", "Extra GB")
    inputs = {
        "4,200 (Lipophilicity)": load(*SETS["Lipophilicity"]),
        "3,657 (CHEMBL234)": load(*SETS["CHEMBL234"]),
        "41,000 (HIV)": load("labelled/HIV.csv.gz", "HIV_active"),
        "100,000 (MOSES)": (large_smiles("moses-1m", 100_000), None),
    }
    for title, (smiles, y) in inputs.items():

        def plain(smiles=smiles):
            return [MORGAN.GetFingerprint(Chem.MolFromSmiles(s)) for s in smiles]

        def split(smiles=smiles, y=y):
            return list(ClusterGroupSplitter().split(smiles, y))

        split(smiles[:3000], None)
        peer, (elapsed, gigabytes) = seconds(plain), seconds_and_gigabytes(split)
        print_row(title, peer, elapsed, elapsed / peer, round(gigabytes, 2))


def other_smiles(name):
    words = data_path(f"files/{name}.smi").read_text().replace(",", " ").splitlines()
    smiles = [max(line.split(), key=len) for line in words if line.strip()]
    return [s for s, good in zip(smiles, readable(smiles), strict=True) if good]


if __name__ == "__main__":
    with rdBase.BlockLogs(), warnings.catch_warnings(action="ignore"):
        compare_times()
        sets = {name: Splits(*load(*source)) for name, source in SETS.items()}
        compare_leaks(sets)
        biogen = pd.read_csv(data_path("labelled/biogen_adme.csv"))
        others = {name: Splits(other_smiles(name), None) for name in OTHER_SETS}
        others["Biogen ADME"] = Splits(biogen["SMILES"].tolist(), biogen.iloc[:, 4:].to_numpy())
        compare_leaks(others)
        compare_errors({name: sets[name] for name in ["ESOL", "BACE", "Lipophilicity"]})
