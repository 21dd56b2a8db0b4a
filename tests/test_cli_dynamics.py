import gzip
import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import adjusted_rand_score

from skmvca import RegularSpaceDiscretizer, TransitionMatrixTransformer, pairwise_dissimilarities
from skmvca.cli import main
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
    files = PLUMED + rows("{t} {} {}"), "#! FIELDS time d phi\n" + rows("{t} {1} {0}")
    data = read(*files)
    assert_array_equal(data.systems["1"], [FRAMES])
    assert (data.columns, data.periods, data.time_step) == (["phi", "d"], [2 * np.pi, None], 2)
    assert read(*files, columns=["d", "phi"]).periods == [None, 2 * np.pi]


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
        (["1 2\n\n3\n"], "line 3 has 1 columns"),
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
    files = [f"{name}.npy" for name in peptides.sequences]
    for file, angles in zip(files, peptides.data, strict=True):
        np.save(file, angles)
    options = ["--min-distance", 0.6, "--period", "2pi", "--lagtime", 10, "-k", 4]
    result = run(*files, *options, "-o", "groups.csv", "--distances", "distances.tsv")
    assert result.exit_code == 0, result.output
    groups = pd.read_csv("groups.csv")
    assert groups["system"].tolist() == peptides.sequences.tolist()
    assert adjusted_rand_score(groups["group"], peptides.target) == 1
    model = TransitionMatrixTransformer(
        10, discretizer=RegularSpaceDiscretizer(0.6, period=2 * np.pi)
    )
    expected = pairwise_dissimilarities(model.fit_transform(peptides.data))
    assert_allclose(pd.read_csv("distances.tsv", sep="\t", index_col=0), expected)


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
