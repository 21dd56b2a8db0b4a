import numpy as np
import pandas as pd
import pytest
from oracles import fold_labels, nearest_in_other_fold, tanimoto_similarity
from scipy.spatial.distance import cdist
from sklearn.model_selection import GroupKFold, KFold

from skmvca import ClusterGroupSplitter, FingerprintTransformer, leakage_report
from skmvca.datasets import load_solubility

SMILES, LOG_S = (column[::3] for column in load_solubility(return_X_y=True))
FOLDS = fold_labels(KFold(4).split(SMILES), len(SMILES))


@pytest.mark.parametrize(
    "cv", [4, KFold(4), FOLDS, pd.Series(FOLDS * 1.0, index=LOG_S), list(KFold(4).split(SMILES))]
)
def test_figures_match_brute_force(cv):
    similarity = tanimoto_similarity(FingerprintTransformer(standardize=True).fit_transform(SMILES))
    nearest = pd.Series(nearest_in_other_fold(similarity, FOLDS))
    report = leakage_report(SMILES, cv, LOG_S)
    table = report.to_frame()
    assert report.leak == (nearest >= 0.4).mean() < report.random_leak
    np.testing.assert_allclose(table["leak"], (nearest >= 0.4).groupby(FOLDS).mean())
    np.testing.assert_allclose(table["median_similarity"], nearest.groupby(FOLDS).median())
    np.testing.assert_allclose(table["mean y"], pd.Series(LOG_S).groupby(FOLDS).mean())
    assert table["n_test"].tolist() == np.bincount(FOLDS).tolist()
    worst = report.worst_pairs
    np.testing.assert_allclose(similarity[worst.row, worst.neighbor], 1 - worst.dissimilarity)
    assert 1 - worst.dissimilarity[0] == pytest.approx(nearest.max())


def test_named_sets_are_compared_with_training_alone():
    X = np.random.default_rng(0).normal(size=(12, 3))
    report = leakage_report(X, ["Train"] * 6 + ["valid"] * 2 + ["test"] * 3 + [None])
    assert report.to_frame()["n_train"].to_dict() == {"test": 6, "valid": 6}
    expected = cdist(X[report.neighbors["row"]], X[:6]).min(axis=1)
    np.testing.assert_allclose(report.neighbors["dissimilarity"], expected)
    assert "median_dissimilarity" in str(report)


def test_a_splitter_gets_its_groups_and_lends_its_metric():
    report = leakage_report(SMILES, GroupKFold(4), LOG_S > -3, groups=FOLDS)
    assert report.leak == leakage_report(SMILES, FOLDS).leak
    assert "share y=1" in report.to_frame()
    assert (
        leakage_report(SMILES, ClusterGroupSplitter(metric="levenshtein")).metric == "levenshtein"
    )


@pytest.mark.parametrize(
    "cv",
    [
        ([0, 1], [2]),
        [np.array([0, 1]), np.array([2])],
        ["Train ", "train", "test", ""],
        ["-1", "-1", "0", " "],
    ],
)
def test_other_forms_of_one_hold_out(cv):
    report = leakage_report(["Oc1ccccn1", "CCO", "O=c1cccc[nH]1", "CCN"], cv)
    counts = report.to_frame()[["n_train", "n_test", "n_left_out", "n_same_compound"]]
    assert counts.to_numpy().tolist() == [[2, 1, 1, 1]]
    assert "very compound of 1 " in report.verdict()


def test_it_prints_and_names_stay_text():
    report = leakage_report(["CCO", "OCC", "N#N"], [0, 1, 1], row_names=["<b>", "ethanol", "N2"])
    assert str(report).startswith("66.7% of held-out rows")
    assert "<b>" in str(report)
    assert "&lt;b&gt;" in report._repr_html_()
    assert len(report.worst_pairs) == 2


@pytest.mark.parametrize(
    ("cv", "message"),
    [([0, 1], "2 fold labels"), ([0, 0, 0], "no training"), ([([0], [7])], "3 rows")],
)
def test_bad_splits_are_named(cv, message):
    with pytest.raises(ValueError, match=message):
        leakage_report(["CCO", "CCN", "CCC"], cv)
