import numpy as np
import pandas as pd
import pytest
import rdkit
from matplotlib import pyplot
from pages import entries, parse, picture, plot_texts, texts
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs
from sklearn.metrics import silhouette_score

from skmvca import MinVarianceClustering, leakage_report
from skmvca.report import cluster_page, split_page

SMILES = ["CCCCO", "c1ccccc1N", "C1CCOC1", "CCCCCO", "Cc1ccccc1N", "ClC(Cl)Cl"]
FOLDS = ["train"] * 3 + ["test"] * 3
NAME = '<img src="x">$a_{$ & 溶解度'


@pytest.fixture(scope="module")
def leakage():
    return leakage_report(SMILES, FOLDS, row_names=[f"{NAME} {row}" for row in range(6)])


@pytest.fixture(scope="module")
def split(leakage):
    y = pd.DataFrame({NAME: np.linspace(0, 1, 6), "empty": np.nan})
    return parse(split_page(SMILES, FOLDS, y, leakage=leakage).to_html())


def test_the_verdict_comes_first_and_the_versions_last(split, leakage):
    assert split.find("p").get_text() == leakage.verdict()
    assert texts(split, ".figures strong")[:2] == ["33.3%", f"{leakage.random_leak:.1%}"]
    assert "33.3% near" in plot_texts(split, "How near is the training set?")
    assert texts(split, "td")[:4] == ["test", "3", "3", "33.3%"]
    assert texts(split, "h2")[-3:] == ["Closest pairs", "Settings", "Versions"]
    assert entries(split)["rdkit"].split(".")[0] == rdkit.__version__.split(".")[0]


def test_the_closest_pairs_are_drawn_side_by_side(split):
    closest = split.select_one(".pair")
    assert texts(closest, "code") == ["CCCCCO", "CCCCO"]
    held_out, training = map(picture, closest.select("img"))
    assert held_out[:4] == training[:4] == b"\x89PNG"
    assert held_out != training


def test_names_stay_text_and_nothing_is_loaded(split):
    assert texts(split, "figcaption")[0].startswith(f"Held out: {NAME} 3")
    assert NAME in plot_texts(split, f"Sets and {NAME}")
    assert all(element["src"].startswith("data:image/") for element in split.select("[src]"))
    assert not split.select("script, link, [href]")


def test_a_label_that_cannot_be_drawn_costs_only_its_plot(split):
    section = split.find("h2", string="Sets and empty").parent
    assert section.p.get_text().startswith("Not drawn")


def test_a_split_of_features_names_its_pairs_and_admits_to_being_no_better_than_chance():
    X = np.repeat(np.arange(8.5, 80, 10), 2)[:, None]
    page = parse(split_page(X, [0, 1] * 8).to_html())
    assert "no better than chance" in texts(page, ".verdict p")[1]
    assert texts(page, "figcaption")[:2] == ["Held out: row 0", "Training: row 1"]
    assert not page.select(".pair img")


@pytest.mark.parametrize(("spread", "words"), [(0.2, "well separated"), (50, "overlap")])
def test_the_verdict_on_clusters_follows_their_silhouette(spread, words, tmp_path):
    X, _ = make_blobs(30, 8, cluster_std=spread, random_state=0)
    matrix = cdist(X, X)
    model = MinVarianceClustering(3, metric="precomputed").fit(matrix)
    open_figures = pyplot.get_fignums()
    cluster_page(model, matrix).write(tmp_path / "page.html")
    page = parse((tmp_path / "page.html").read_bytes())
    verdict = texts(page, ".verdict p")[1]
    assert words in verdict
    assert f"is {silhouette_score(X, model.labels_):.2f}," in verdict
    assert texts(page, "td:nth-child(3)") == [f"row {row}" for row in model.medoid_indices_]
    assert pyplot.get_fignums() == open_figures


def test_one_row_of_text_that_is_no_structure_gives_the_same_page_twice():
    model = MinVarianceClustering(1).fit(["two words"])
    first, second = (cluster_page(model, ["two words"]).to_html() for _ in range(2))
    assert first == second
    assert texts(parse(first), "h2") == ["Clusters", "Map", "All pairs", "Settings", "Versions"]


def test_labels_have_a_table_with_the_training_set():
    smiles = ["CCCCO", "c1ccccc1N", "CCCCCO", "Cc1ccccc1N", "CCN"]
    y = pd.DataFrame({f"<{task}>": [0.5, np.nan, 1.5, 2.5, 3.5] for task in range(4)})
    page = split_page(smiles, [False, False, False, True, True], y)
    rows = next(section.rows for section in page.sections if section.title == "Labels")
    assert len(rows) == 8
    assert rows[-2:] == [
        ["<3>", "train", "2", "mean 1, SD 0.5"],
        ["<3>", "True", "2", "mean 3, SD 0.5"],
    ]


def test_a_silhouette_near_zero_has_no_sign(monkeypatch):
    monkeypatch.setattr("skmvca.report._clusters._silhouette", lambda *_: -0.001)
    page = cluster_page(MinVarianceClustering(2).fit([[0.0], [1.0], [5.0]]))
    assert page.key_figures["mean silhouette"] == "0.00"
    assert " is 0.00," in page.verdict[1]
