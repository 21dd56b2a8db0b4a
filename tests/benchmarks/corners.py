"""Every other feature, on ChEMBL molecules and patent reactions, beside the plain way to it."""

import io
import subprocess
import sys
import tempfile
import warnings
from functools import partial

import numpy as np
import pandas as pd
from clustering import condensed_tanimoto, ward
from harness import data_path, large_smiles, print_header, print_row, seconds
from matplotlib import pyplot
from rapidfuzz import process
from rapidfuzz.distance import Indel
from rdkit import Chem, rdBase
from rdkit.Chem import rdFingerprintGenerator
from scipy.spatial.distance import pdist, squareform
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

import skmvca
from skmvca import ClusterGroupSplitter, FingerprintTransformer, MinVarianceClustering, plot, report
from skmvca.tables import ReadOptions, read_table

MOST_ROWS_FOR_A_MATRIX = 5000


def gap(a, b):
    return abs(a - b)


def by_loop(X):
    return np.array([gap(a, b) for i, a in enumerate(X) for b in X[i + 1 :]])


def count_tanimoto(counts):
    """Σmin and Σmax both follow from the Manhattan distance."""
    manhattan, totals = squareform(pdist(counts, "cityblock")), counts.sum(axis=1)
    return squareform(2 * manhattan / (np.add.outer(totals, totals) + manhattan))


def indel(strings):
    square = process.cdist(strings, strings, scorer=Indel.normalized_distance, workers=-1)
    return squareform(square, checks=False)


def jobs(n):
    """Yield a title, our way, and the plain way or None."""
    smiles = large_smiles("chembl-60k", n)
    table = pd.read_csv(data_path("large/uspto50k.csv.gz"), nrows=n)
    reactions = (table["reactants"] + ">>" + table["product"]).tolist()
    vectors = np.random.default_rng(0).normal(size=(n, 8)) @ np.random.default_rng(1).random(
        (8, 64)
    )

    def featurize(X, **params):
        return FingerprintTransformer(n_jobs=-1, on_error="ignore", **params).fit_transform(X)

    def fit(title, X, condense, **params):
        return title, lambda: MinVarianceClustering(25, **params).fit(X), lambda: ward(condense(X))

    bits = featurize(smiles)
    yield fit("Morgan bits", bits, condensed_tanimoto)
    stored = featurize(smiles, sparse_output=True)
    yield fit("Morgan bits, sparse", stored, lambda X: condensed_tanimoto(X.toarray()))
    yield fit("Morgan counts", featurize(smiles, counts=True), count_tanimoto)
    yield fit("Path fingerprints", featurize(smiles, kind="rdkit"), condensed_tanimoto)
    yield fit("Reactions, 4,096 bits", featurize(reactions, n_bits=4096), condensed_tanimoto)
    for metric in ("cityblock", "cosine", "correlation"):
        yield fit(f"64 features, {metric}", vectors, lambda X, m=metric: pdist(X, m), metric=metric)
    yield fit("SMILES, `levenshtein`", smiles, indel)
    yield fit("Reaction SMILES, `levenshtein`", reactions, indel)
    yield fit("A callable", vectors[:, 0].tolist(), by_loop, metric=gap)

    model, new = MinVarianceClustering(25).fit(bits), bits[: n // 5, ::-1].copy()

    def plain_costs(queries, power):
        shared = queries @ bits.T
        distances = 1 - shared / (queries.sum(axis=1)[:, None] + bits.sum(axis=1) - shared)
        return distances**power @ np.eye(25, dtype=np.float32)[model.labels_]

    def medoids():
        model._medoids = None
        return model.medoid_indices_

    yield "`predict`, a fifth as many", lambda: model.predict(new), lambda: plain_costs(new, 2)
    yield "`score`, a fifth as many", lambda: model.score(new), lambda: plain_costs(new, 1)
    yield "Medoids", medoids, lambda: plain_costs(bits, 2)

    def search():
        with tempfile.TemporaryDirectory() as cache:
            GridSearchCV(MinVarianceClustering(memory=cache), {"n_clusters": [2, 4, 8]}).fit(bits)

    def split(**params):
        return lambda: list(ClusterGroupSplitter(**params).split(bits))

    yield "Grid search, 3 × 5 fits", search, None
    yield "Five folds", split(), None
    yield "5 × 5 folds", split(n_repeats=5), None
    yield "`max_similarity=0.4`", split(max_similarity=0.4), None
    yield "`leakage_report`", lambda: skmvca.leakage_report(bits, np.arange(n) % 5), None
    yield "`cluster_sample`, 2%", lambda: skmvca.cluster_sample(bits, n // 50), None
    yield "`cluster_stability`", lambda: skmvca.cluster_stability(model, bits), None
    yield from pictures_and_files(model, smiles)
    yield from from_smiles(smiles)


def from_smiles(smiles):
    pipeline = make_pipeline(FingerprintTransformer(on_error="ignore"), MinVarianceClustering(25))

    def by_rdkit():
        generator = rdFingerprintGenerator.GetMorganGenerator(radius=2)
        molecules = filter(None, map(Chem.MolFromSmiles, smiles))
        bits = np.array([generator.GetFingerprintAsNumPy(m) for m in molecules], np.float32)
        return ward(condensed_tanimoto(bits))

    yield "Pipeline from SMILES", lambda: pipeline.fit(smiles), by_rdkit
    with tempfile.TemporaryDirectory() as folder:
        path, output = f"{folder}/a.csv", ["-o", f"{folder}/out.csv"]
        pd.DataFrame({"smiles": smiles, "set": np.arange(len(smiles)) % 5}).to_csv(path)
        commands = {"cluster": output, "split": output, "audit": ["-c", "set"]}
        for name, options in (commands | {"sample": [*output, "-n", "50"]}).items():
            command = [sys.executable, "-m", "skmvca", name, path, *options]
            run = partial(subprocess.run, command, check=True, capture_output=True)
            yield f"`skmvca {name}`", run, None


def pictures_and_files(model, smiles):
    def draw(display):
        def work():
            display.from_estimator(model).figure_.savefig(io.BytesIO())
            pyplot.close("all")

        return work

    yield "Dendrogram", draw(plot.DendrogramDisplay), None
    yield "Embedding", draw(plot.EmbeddingDisplay), None
    yield "Distance map", draw(plot.DistanceMapDisplay), None
    yield "Report page", lambda: report.cluster_page(model, smiles).to_html(), None
    with tempfile.TemporaryDirectory() as folder:
        frame = pd.DataFrame({"smiles": smiles, "id": range(len(smiles))})
        options = ReadOptions(n_jobs=-1)  # As the command reads.
        frame.to_csv(f"{folder}/a.csv", index=False)
        frame.to_excel(f"{folder}/a.xlsx", index=False)
        frame.to_parquet(f"{folder}/a.parquet")
        with Chem.SDWriter(f"{folder}/a.sdf") as writer:
            for molecule in filter(None, map(Chem.MolFromSmiles, smiles)):
                # Any coordinates spare RDKit the layout, which takes far longer than reading.
                molecule.AddConformer(Chem.Conformer(molecule.GetNumAtoms()))
                writer.write(molecule)
        readers = {
            "csv": pd.read_csv,
            "xlsx": pd.read_excel,
            "parquet": pd.read_parquet,
            "sdf": lambda path: [Chem.MolToSmiles(m) for m in Chem.SDMolSupplier(path) if m],
        }
        for extension, plain in readers.items():
            path = f"{folder}/a.{extension}"
            yield f"Reading .{extension}", partial(read_table, path, options), partial(plain, path)


def main(sizes=(100, 5000, 50_000)):
    cells = {}
    for n in sizes:
        for title, ours, plain in jobs(n):
            cells[title, n] = f"{seconds(ours):.3g}"
            if n <= MOST_ROWS_FOR_A_MATRIX:
                cells[title, n] += f" / {seconds(ours, 2):.2g}"
                cells[title, n] += f" ({seconds(plain, 2):.2g})" if plain else ""
            print(title, n, cells[title, n], file=sys.stderr)
    print_header("First / warm seconds (the plain way)", *[f"{n:,} rows" for n in sizes])
    for title in dict.fromkeys(title for title, _ in cells):
        print_row(title, *[cells[title, n] for n in sizes])


if __name__ == "__main__":
    with warnings.catch_warnings(action="ignore"), rdBase.BlockLogs():
        main()
