import gzip
import io
from importlib.resources import files
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import adjusted_rand_score

from skmvca import RegularSpaceDiscretizer, TransitionMatrixTransformer, pairwise_dissimilarities
from skmvca.cli import main
from skmvca.cli._states import free_energy_options
from skmvca.cli._trajectories import read_trajectories
from skmvca.datasets import load_tripeptides

FRAMES = [[1.5, -2], [0.25, 3], [-1, 0.5], [2, 2], [0, 1]]
PLUMED = "#! FIELDS time phi d\n#! SET min_phi -pi\n#! SET max_phi pi\n"
XVG = '# gmx\n@ xaxis label "Time (ps)"\n@ s0 legend "phi"\n@ s1 legend "d"\n'


def rows(form):
    return "".join(form.format(*frame, t=2 * t) + "\n" for t, frame in enumerate(FRAMES))


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read(*texts, columns=()):
    paths = [Path(f"{index}.dat") for index in range(len(texts))]
    for path, text in zip(paths, texts, strict=True):
        path.write_bytes(text.encode())
    return read_trajectories(paths, list(columns))


def run(*arguments):
    return CliRunner().invoke(main, ["dynamics", *map(str, arguments)])


@pytest.mark.parametrize(
    "text",
    [
        rows("{} {}"),
        rows("{t}  {}\t{}"),
        rows("{},{},"),
        "\ufeffphi,d\r\n" + rows("{}, {}\r"),
        "Run 3\n\ntime (ps);phi;d\n" + rows('{t};"{}";{}'),
        ",phi,d\n" + rows("{t},{},{}"),
        "# step phi d\n" + rows("{t} {} {} # fine"),
        "Time [ns]\tphi angle\td\n" + rows("{t}\t{}\t{}"),
        PLUMED + rows(" {t} {} {}"),
        "t_1 step_size\n" + rows("{} {}"),
        '@ xaxis label "projection 1"\n' + rows("{} {}"),
        XVG + rows("{t} {} {}") + "&\n",
    ],
)
def test_text_formats(text):
    assert_array_equal(read(text).systems["0"], [FRAMES])


def test_columns_are_matched_by_name_and_periods_come_from_the_header():
    texts = PLUMED + rows("{t} {} {}"), "#! FIELDS time d phi\n" + rows("{t} {1} {0}")
    data = read(*texts)
    assert_array_equal(data.systems["1"], [FRAMES])
    assert (data.columns, data.periods, data.time_step) == (["phi", "d"], [2 * np.pi, None], 2)
    assert read(*texts, columns=["d", "phi"]).periods == [None, 2 * np.pi]


def test_restarts_and_jumps_in_time_start_new_runs():
    with pytest.warns(UserWarning, match="2 parts"), pytest.warns(UserWarning, match="after 8"):
        data = read(2 * (PLUMED + rows("{t} {} {}")) + "50 1 1\n52 1 1\n")
    assert [len(run) for run in data.systems["0"]] == [5, 5, 2]


def test_a_cut_last_line_is_left_out():
    with pytest.warns(UserWarning, match="unfinished line 9"):
        assert_array_equal(read(PLUMED + rows("{t} {} {}") + "10 0.").systems["0"], [FRAMES])


def test_empty_cells_are_gaps():
    assert_array_equal(
        read("a,b\n1,2\n#N/A,\n3,\n").systems["0"], [[[1, 2], [np.nan] * 2, [3, np.nan]]]
    )


def test_gmx_rama():
    data = read('@ xaxis label "Phi"\n-60 140 ALA-2\n-70 10 PRO-3\n-65 150 ALA-2\n-75 20 PRO-3\n')
    assert (data.columns, data.periods) == (["phi2", "psi2", "phi3", "psi3"], [360] * 4)
    assert_array_equal(data.systems["0"], [[[-60, 140, -70, 10], [-65, 150, -75, 20]]])


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["1 2\n3 x\n"], "'x' on line 2"),
        (["1 x\n3 4\n"], "'x' on line 1"),
        (["1 2\n\n3\n"], "line 3 has 1 column,"),
        (["a;b\n1,5;2,5\n"], "decimal points"),
        ([PLUMED], "no frames"),
        ([PLUMED + "1 2\n"], "header above it names 3"),
        (["a b\n1 2\n", "a c\n1 2\n"], "--columns"),
        ([PLUMED + "0 1 1\n1 1 1\n", PLUMED + "0 1 1\n2 1 1\n"], "same interval"),
    ],
)
def test_bad_text(texts, message):
    with pytest.raises(ValueError, match=message):
        read(*texts)


def test_folders_and_archives():
    Path("wild").mkdir()
    np.save("wild/run10.npy", [FRAMES, FRAMES])
    Path("wild/run2.txt.gz").write_bytes(gzip.compress(b"7 8\n9 9\n"))
    Path("wild/md.log").write_text("Started")
    np.savez("runs.npz", run1=FRAMES, run2=FRAMES[:3], dt=2.0)
    np.savez("table.npz", phi=[1, 2], psi=[3, 4])
    with pytest.warns(UserWarning, match="skipped the item md.log"):
        systems = read_trajectories([Path("wild"), Path("runs.npz")], []).systems
    assert {name: list(map(len, runs)) for name, runs in systems.items()} == {
        "wild": [2, 5, 5],
        "runs": [5, 3],
    }
    with pytest.raises(ValueError, match="could be runs or features"):
        read_trajectories([Path("table.npz")], [])
    table = read_trajectories([Path("table.npz")], ["psi", "phi"])
    assert_array_equal(table.systems["table"], [[[3, 1], [4, 2]]])


def test_real_colvar_files(data_dir):
    paths = sorted((data_dir / "dynamics").glob("COLVAR_*"))
    data = read_trajectories(paths, ["phi", "psi", "ene"])
    assert data.periods == [2 * np.pi, 2 * np.pi, None]
    assert_array_equal(data.systems["COLVAR_B"], [np.loadtxt(paths[1])[:, [1, 2, 5]]])


def test_command_finds_the_tripeptide_groups():
    peptides = load_tripeptides()
    paths = [f"{name}.npy" for name in peptides.sequences]
    for file, angles in zip(paths, peptides.data, strict=True):
        np.save(file, angles)
    options = ["--min-distance", 0.6, "--period", "2pi", "--lagtime", 10, "-k", 4]
    result = run(*paths, *options, "-o", "groups.csv", "--distances", "distances.tsv")
    assert result.exit_code == 0, result.output
    for said in ("14, 13, 13, 2.", "changed group", "Wrote groups.csv", "Wrote distances.tsv"):
        assert said in result.stderr
    groups = pd.read_csv("groups.csv")
    assert groups["system"].tolist() == peptides.sequences.tolist()
    assert adjusted_rand_score(groups["group"], peptides.target) == 1
    model = TransitionMatrixTransformer(
        10, discretizer=RegularSpaceDiscretizer(0.6, period=2 * np.pi)
    )
    expected = pairwise_dissimilarities(model.fit_transform(peptides.data))
    assert_allclose(pd.read_csv("distances.tsv", sep="\t", index_col=0), expected)
    assert "changed group" in run(*sorted(paths), *options).stderr


def test_command_on_labels_prints_one_table():
    for name, labels in {"stay": [[0, 0], [1, 1]], "swap": [[0, 1], [1, 0]]}.items():
        np.savez(name, *labels)
    table = pd.read_csv(io.StringIO(run("stay.npz", "swap.npz").stdout), index_col="system")
    assert table["transitions"].tolist() == [2, 2]
    assert table.loc["stay", "distance_to_swap"] == pytest.approx(1.6651, abs=5e-5)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("a.txt", "at least 2 systems"),
        ("broken.npy", "add --unpack"),
        (".", "use FOLDER/*"),
        ("a.txt --unpack", "at least 2 systems"),
        ("a.txt b.txt --min-distance 30", "--min-distance 30 is too large"),
        ("a.txt b.txt --min-distance 4", "--min-distance 4 may be too large"),
        ("a.txt b.txt", "Give --min-distance"),
        ("a.txt ./a.txt", "given twice"),
        ("a.txt broken.npy", "broken.npy is not a readable array"),
        ("a.txt b.txt --min-distance 1 --lagtime 5", "system a at lagtime 5"),
        ("a.txt b.txt --min-distance 1 --period 1,2,3", "3 values for 2 columns"),
        ("a.txt b.txt --min-distance 1 --columns phi", "no column 'phi'"),
        ("a.txt b.txt --min-distance 1 -o b.txt", "among the trajectories"),
    ],
)
def test_command_refuses(arguments, message):
    for name in ("a.txt", "b.txt", "broken.npy"):
        Path(name).write_text(rows("{} {}"))
    result = run(*arguments.split())
    assert result.exit_code != 0
    assert message in result.stderr


def test_command_warns_of_angles_without_a_period():
    Path("a.txt").write_text("179\n-179\n60\n")
    Path("b.txt").write_text("60\n60\n179\n")
    assert "--period 360" in run("a.txt", "b.txt", "--min-distance", 30).stderr


def test_a_column_number_may_not_mean_the_time_or_different_features():
    colvar = PLUMED + rows("{t} {} {}")
    with pytest.raises(ValueError, match=r"Column 1 of 1\.dat is 'time'"):
        read(rows("{} {}"), colvar, columns=["1", "2"])
    with pytest.raises(ValueError, match=r"Column 2 is 'd' in 1\.dat, but 'phi'"):
        read(colvar, "time d phi\n" + rows("{t} {1} {0}"), columns=["2", "3"])


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        (PLUMED + rows("{t} {} {}"), ["time", "phi"]),
        (rows("{t} {} {}"), ["1", "2"]),
        (rows("{t} {t}00 {} {}"), []),
    ],
)
def test_time_is_never_a_feature_silently(text, columns):
    with pytest.warns(UserWarning, match="looks like a time or step"):
        read(text, columns=columns)


@pytest.mark.parametrize("columns", [["phi", "d"], []])
def test_files_with_and_without_names_mix(columns):
    named = PLUMED + rows("{t} {} {}"), "time d phi\n" + rows("{t} {1} {0}")
    data = read(rows("{} {}"), rows("{t} {} {}"), *named, columns=columns)
    assert_array_equal(list(data.systems.values()), [[FRAMES]] * 4)
    assert (data.columns, data.periods) == (["phi", "d"], [2 * np.pi, None])


def test_a_name_is_not_lent_to_the_time():
    with pytest.raises(ValueError, match="it has no names"):
        read(rows("{t} {}"), columns=["phi", "psi"])


def test_unpacking():
    np.savez("each.npz", wild=[FRAMES, FRAMES], mutant=FRAMES, dt=2.0)
    np.save("stack.npy", [FRAMES, FRAMES])
    np.save("one.npy", FRAMES)
    systems = read_trajectories(list(map(Path, ["each.npz", "stack.npy", "one.npy"])), [], True)[0]
    assert list(systems) == ["each/wild", "each/mutant", "stack/1", "stack/2", "one"]
    assert list(map(len, systems.values())) == [2, 1, 1, 1, 1]


def test_command_unpacks_the_bundled_tripeptides():
    path = files("skmvca.datasets") / "data" / "tripeptides.npz"
    options = "--unpack --min-distance 0.6 --period 2pi --lagtime 10 -k 4 --shuffles 0"
    result, peptides = run(path, *options.split()), load_tripeptides()
    groups = pd.read_csv(io.StringIO(result.stdout))
    assert groups["system"].tolist() == peptides.sequences.tolist()
    assert adjusted_rand_score(groups["group"], peptides.target) == 1
    assert "shuffle" not in result.stderr


def test_command_warns_of_saturation_and_of_mixed_units():
    for name, frames in {"a": [1, 2, 1], "b": [90, 170, 90], "c": [90, 170, 170]}.items():
        np.save(name, frames)
    said = run("a.npy", "b.npy", "c.npy", "--min-distance", 30, "--period", 360).stderr
    assert "a and b have no transition in common" in said
    assert "saturated at 2.498" in said
    assert "system a stay within ±2π" in said
    assert "In 5 shuffles, the groups stayed the same" in said
    assert "Warning" not in run("b.npy", "c.npy", "--min-distance", 30, "--period", 360).stderr


def test_numbered_columns_label_the_axes_in_words():
    options = free_energy_options(read(rows("{} {}")), RegularSpaceDiscretizer(1, period=[360] * 2))
    assert options["angle_names"] == ("Column 1", "Column 2")


def test_undecodable_text_is_given_advice_that_can_be_followed():
    Path("a.txt").write_bytes(b"# \x81\x8d\x90\n1 2\n")
    with pytest.raises(ValueError, match="Save it as UTF-8"):
        read_trajectories([Path("a.txt")], [])
