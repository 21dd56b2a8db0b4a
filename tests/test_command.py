import io
import re
import subprocess
import sys

import pandas as pd
import pytest
from click.testing import CliRunner

import skmvca
from skmvca.cli import main
from skmvca.datasets import load_solubility


def run(*arguments, stdin=None, exit_code=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), stdin, catch_exceptions=False)
    assert result.exit_code == exit_code, result.output
    return result


def read(text):
    return pd.read_csv(io.StringIO(text), dtype=str, keep_default_na=False)


@pytest.fixture(scope="module")
def frame():
    smiles, y = load_solubility(return_X_y=True)
    frame = pd.DataFrame({"smiles": smiles[::13], "log S": y[::13]})
    frame.insert(0, "id", [f"{row:03}" for row in frame.index])
    return frame.assign(series=frame.index // 2, kind=frame["log S"].gt(-3).map(str))


@pytest.fixture
def file(frame, tmp_path):
    frame.to_csv(tmp_path / "in.csv", index=False)
    return tmp_path / "in.csv"


def test_split_adds_the_folds_of_the_library(frame, file):
    result = run("split", file, "--folds", 3, "--target", "log_s", "--seed", 4)
    written = read(result.stdout)
    pd.testing.assert_frame_equal(written.drop(columns="fold"), read(file.read_text()))
    splitter = skmvca.ClusterGroupSplitter(3, random_state=4)
    for fold, (_, test) in enumerate(splitter.split(frame["smiles"], frame["log S"])):
        assert written.index[written["fold"] == str(fold)].tolist() == sorted(test)
    assert "structures in column 'smiles'" in result.stderr


def test_a_european_export_on_standard_input_gives_the_same_folds(frame, file):
    export = "Report;;;;\r\n" + frame.to_csv(index=False, sep=";", decimal=",")
    options = ["-t", "log S", "-t", "kind", "--no-audit"]
    expected = read(run("split", file, *options).stdout)
    found = read(run("split", "-", *options, stdin=export.encode("utf-16")).stdout)
    assert found["fold"].tolist() == expected["fold"].tolist()


def test_sizes_and_groups(file):
    written = read(run("split", file, "--sizes", "60/20/20", "--groups", "series").stdout)
    shares = written["split"].value_counts(normalize=True).to_dict()
    assert shares == pytest.approx({"train": 0.6, "validation": 0.2, "test": 0.2}, abs=0.035)
    assert written.groupby("series")["split"].nunique().max() == 1


def test_unreadable_structures_keep_their_rows(frame):
    damaged = frame.assign(fold="mine")
    damaged.loc[[0, 7], "smiles"] = ["C1CC", ""]
    result = run("split", "-", "--no-audit", stdin=damaged.to_csv(index=False))
    written = read(result.stdout)
    assert written.index[written["fold_2"] == ""].tolist() == [0, 7]
    assert set(written["fold"]) == {"mine"}
    assert re.findall(r"^  line (\d+):", result.stderr, re.MULTILINE) == ["2", "9"]


@pytest.mark.parametrize(
    ("options", "column"), [(["--folds", 4], "fold"), (["--sizes", "0.6,0.2,0.2"], "split")]
)
def test_audit_repeats_the_summary_of_split(file, tmp_path, options, column):
    split = run("split", file, *options, "-t", "log S", "-o", tmp_path / "out.tsv.gz")
    audit = run("audit", tmp_path / "out.tsv.gz", "--column", column, "-t", "log S")
    assert split.stdout == ""
    assert len(audit.stdout.splitlines()) > 4
    assert audit.stdout in split.stderr


def test_audit_names_a_leak_by_its_lines():
    rows = ["CCCCCCCCN,0", "c1ccccc1Cl,", "OC(=O)c1ccncc1,0", "FC(F)F,1", "", "c1cnccc1C(O)=O,1"]
    result = run("audit", "-", "-c", "held", "--train", 0, stdin="\n".join(["smiles,held", *rows]))
    assert re.search(r"line 7\b.*line 4\b", result.stdout)
    assert "Left out line 3" in result.stderr


def test_audit_holds_out_the_rarer_flag_at_the_similarity_given(frame):
    is_test = frame.index % 5 == 0
    text = frame.assign(is_test=is_test).to_csv(index=False)
    result = run("audit", "-", "-c", "is_test", "--similarity", 0.3, stdin=text)
    sets = [frame.index[~is_test], frame.index[is_test]]
    expected = skmvca.leakage_report(frame["smiles"], sets, similarity=0.3)
    assert result.stdout.startswith(expected.verdict())


def test_ids_name_rows_and_lines_settle_the_rest():
    text = "smiles,id,fold\nCCCCO,007,0\nCCCCCO,,1\nc1ccccc1N,twin,0\nCc1ccccc1N,twin,1\n"
    pairs = run("audit", "-", "-c", "fold", "--id", "ID", stdin=text).stdout
    assert re.search(r"007 +line 3", pairs)
    assert re.search(r"twin \(line 4\) +twin \(line 5\)", pairs)


def test_rows_too_similar_to_train_on_are_marked(frame, file, tmp_path):
    options = ["--sizes", "70,30", "--max-similarity", 0.2, "-t", "log S"]
    result = run("split", file, *options)
    written = read(result.stdout)
    with pytest.warns(skmvca.SplitWarning, match="left"):
        train, test = skmvca.cluster_split(
            frame["smiles"], frame["log S"], sizes=(0.7, 0.3), max_similarity=0.2
        )
    assert written.index[written["split"] == "train"].tolist() == train.tolist()
    assert written.index[written["split"] == "test"].tolist() == test.tolist()
    assert written["too_similar"].tolist() == ["0" if name else "1" for name in written["split"]]
    assert len(written) == len(frame) > len(train) + len(test)
    audit = run("audit", "-", "-c", "split", "-t", "log S", stdin=result.stdout)
    assert audit.stdout in result.stderr


def test_cluster_can_count_the_groups(frame, file):
    bits = skmvca.FingerprintTransformer(standardize=True).fit_transform(frame["smiles"])
    labels = skmvca.MinVarianceClustering("auto").fit_predict(bits)
    written = read(run("cluster", file, "-k", "auto").stdout)
    assert written["cluster"].astype(int).tolist() == labels.tolist()


def test_cluster_adds_the_clusters_of_the_library_and_a_medoid_each(frame, file, tmp_path):
    written = read(run("cluster", file, "-k", 4, "--cache", tmp_path / "cache").stdout)
    bits = skmvca.FingerprintTransformer(standardize=True).fit_transform(frame["smiles"])
    model = skmvca.MinVarianceClustering(4).fit(bits)
    assert written["cluster"].astype(int).tolist() == model.labels_.tolist()
    assert written.index[written["medoid"] == "1"].tolist() == sorted(model.medoid_indices_)
    assert any((tmp_path / "cache").iterdir())

    height = model.distances_[-4:-2].mean()
    assert read(run("cluster", file, "--threshold", height).stdout).equals(written)


@pytest.mark.parametrize(
    ("arguments", "exit_code", "message"),
    [
        (["split", "-t", "logs2"], 1, "no column 'logs2'"),
        (["split", "--smiles-column", "kind"], 1, "No structure in column 'kind'"),
        (["split", "--sizes", "80,10"], 2, "add up to 90"),
        (["split", "--sizes", "most"], 2, "two or three shares"),
        (["split", "--sizes", "80,20", "--folds", 3], 2, "not both"),
        (["split", "--stratify"], 2, "needs a --target"),
        (["split", "--encoding", "klingon"], 2, "not a known encoding"),
        (["split", "--max-similarity", 0.4], 2, "needs --sizes"),
        (["split", "--id", "name"], 1, "no column 'name'"),
        (["cluster", "-k", 0], 2, "above zero, or auto"),
        (["cluster", "-k", 3, "--threshold", 1], 2, "not both"),
        (["audit", "-c", "kind", "--train", "x"], 1, "'false' and 'true'"),
    ],
)
def test_mistakes_get_one_message(file, arguments, exit_code, message):
    result = run(*arguments, file, exit_code=exit_code)
    assert message in result.stderr
    assert result.stdout == ""


def test_a_molecule_among_reactions_is_named_by_its_line():
    result = run("cluster", "-", stdin="rxn\nCCO>>CC=O\n\nCCCN\n", exit_code=1)
    assert "Column 'rxn' mixes molecules and reactions: line 4 is a molecule" in result.stderr


def test_a_missing_file_is_named(tmp_path):
    assert "none.csv: No such file" in run("split", tmp_path / "none.csv", exit_code=1).stderr


@pytest.mark.parametrize(
    ("error", "exit_code", "message"),
    [(KeyboardInterrupt, 130, "Interrupted."), (MemoryError, 1, "Error: Out of memory.")],
)
def test_a_failure_leaves_the_earlier_output(file, monkeypatch, error, exit_code, message):
    def fail(*_):
        raise error

    monkeypatch.setattr("skmvca.tables._delimited._as_lines", fail)
    earlier = file.read_bytes()
    result = run("cluster", file, "-o", file, exit_code=exit_code)
    assert result.stderr.splitlines()[-1] == message
    assert file.read_bytes() == earlier
    assert list(file.parent.iterdir()) == [file]


def test_a_warning_is_one_plain_line():
    result = run("cluster", "-", "-k", 2, stdin="smiles,name\nCCCO,é\nCCCN,b\n".encode("cp1252"))
    assert result.stderr.startswith("Warning: standard input is not Unicode")
    assert read(result.stdout)["name"].tolist() == ["é", "b"]


def test_demo_prints_both_scores():
    scores = re.findall(r"^(Random|Cluster) folds +(\S+)  +\S+$", run("demo").stdout, re.MULTILINE)
    assert [name for name, _ in scores] == ["Random", "Cluster"]
    assert all(0.3 < float(score) < 1 for _, score in scores)


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "skmvca", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "Examples:" in result.stdout
    assert not re.search(r"\b(numpy|pandas|rdkit|sklearn)\b", result.stderr)


def test_bbbp_is_split_around_its_unreadable_rows(data_dir):
    result = run("split", data_dir / "labelled" / "BBBP.csv", "-t", "p_np", "--no-audit")
    folds = read(result.stdout)["fold"]
    assert (len(folds), folds.eq("").sum()) == (2050, 11)
