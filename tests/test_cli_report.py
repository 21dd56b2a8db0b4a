import hashlib
import shlex
import sys

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from pages import entries, parse, plot_texts, texts

from skmvca.cli import main
from skmvca.datasets import load_solubility, load_tripeptides


@pytest.fixture(autouse=True)
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    smiles, y = load_solubility(return_X_y=True)
    frame = pd.DataFrame({"smiles": ["C(", *smiles[::30]], "<b>$y$": [0, *y[::30]]})
    frame.assign(part=frame.index % 2).to_csv("my data.csv", index=False)
    return tmp_path / "my data.csv"


def run(*arguments, exit_code=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == exit_code, result.output
    return result


def report(*arguments):
    result = run(*arguments, "--report", "out.html")
    with open("out.html", "rb") as file:
        return result, parse(file)


def test_the_command_in_a_split_report_repeats_the_split(file):
    result, page = report("split", file.name, "--sizes", "75/25", "-t", "<b>$y$", "--stratify")
    assert page.h1.get_text() == "Leakage report: my data.csv"
    assert page.find("p").get_text() in result.stderr
    assert "1 of 44 rows" in texts(page, ".warning")[0]
    assert "<b>$y$" in plot_texts(page, "Sets and <b>$y$")
    settings = entries(page)
    assert settings["SHA-256 of input"] == hashlib.sha256(file.read_bytes()).hexdigest()
    assert run(*shlex.split(settings["Command"])[1:-2]).stdout == result.stdout


def test_an_audit_report_shows_the_structures_on_the_lines_it_names(file):
    _, page = report("audit", file, "--column", "part")
    lines = file.read_text().splitlines()
    assert len(page.select(".pair img")) == 20
    for caption in page.select("figcaption"):
        place, smiles = caption.strings
        assert lines[int(place.split()[-1]) - 1].startswith(f"{smiles},")


def test_a_cluster_report_names_the_medoids_of_the_output(file):
    _, page = report("cluster", file, "-k", 2, "-o", "out.csv")
    medoids = pd.read_csv("out.csv").query("medoid == 1").sort_values("cluster").index
    expected = [f"line {row + 2}" for row in medoids]
    assert texts(page, "td:nth-child(3)") == expected
    assert set(expected) <= set(plot_texts(page, "What the clusters hold"))


@pytest.mark.filterwarnings("default")
def test_a_dynamics_report_has_surfaces_and_the_warnings():
    angles = np.degrees(load_tripeptides().data)
    for name, frames in {"long": angles[0], "$short$": angles[1, :300], "other": angles[2]}.items():
        np.save(f"{name}.npy", frames)
    files = "long.npy", "$short$.npy", "other.npy"
    result, page = report("dynamics", *files, "--min-distance", 40, "--period", 360)
    assert {"long", "$short$", "other"} <= set(plot_texts(page, "Free energy"))
    warned = [line[9:] for line in result.stderr.splitlines() if line.startswith("Warning: ")]
    assert texts(page, ".warning") == warned != []


def test_the_demo_report_quotes_the_printed_scores():
    result, page = report("demo")
    rows = [line.split() for line in result.stdout.splitlines()[5:7]]
    for kind, _, r2, error in rows:
        assert f"R² {r2} (RMSE {error} log mol/L) on {kind.lower()} folds" in page.get_text()


@pytest.mark.parametrize(
    ("options", "exit_code", "message"),
    [
        (["--report", "my data.csv"], 2, "must end in .html"),
        (["--report", "nowhere/out.html"], 1, "there is no folder"),
        (["--report", "out.html", "--no-audit"], 2, "not both"),
    ],
)
def test_a_report_that_cannot_be_made_stops_the_command_at_once(file, options, exit_code, message):
    result = run("split", file, *options, exit_code=exit_code)
    assert message in result.stderr
    assert "Read 44 rows" not in result.stderr


def test_a_missing_matplotlib_stops_the_command_at_once(file, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    result = run("cluster", file, "--report", "out.html", exit_code=1)
    assert result.stderr.startswith("Error: This needs matplotlib")


@pytest.mark.parametrize("command", [["audit", "-c", "held"], ["cluster", "-k", "auto"]])
def test_ids_stay_text(file, command):
    frame = pd.read_csv(file)
    frame = frame.assign(name=frame.index.map("<i>${}$".format), held=frame.index % 4 == 0)
    frame.to_csv(file, index=False)
    _, page = report(*command, file, "--id", "name")
    assert any("<i>$" in text for text in texts(page, "figcaption, td"))
    assert not page.select("i")
