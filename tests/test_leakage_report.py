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


IS_TEST = np.arange(len(SMILES)) % 10 == 0


@pytest.mark.parametrize(
    "flags",
    [
        IS_TEST,
        ~IS_TEST,
        pd.Series(IS_TEST, dtype="boolean"),
        np.where(IS_TEST, "TRUE", "FALSE"),
        np.where(IS_TEST, "n", "y"),
        [
            ("Yes" if flag else "No") if row % 3 else ("yes " if flag else "NO")
            for row, flag in enumerate(IS_TEST)
        ],
    ],
)
def test_the_commoner_truth_value_is_the_training_set(flags):
    report = leakage_report(SMILES, flags)
    named = leakage_report(SMILES, np.where(IS_TEST, "test", "train"))
    assert report.verdict().startswith(f"{named.verdict()} The {sum(~IS_TEST)} rows labelled")
    assert report.neighbors["row"].tolist() == np.flatnonzero(IS_TEST).tolist()


@pytest.mark.parametrize("halves", [FOLDS < 2, FOLDS % 2])
def test_even_halves_are_held_out_in_turn(halves):
    report = leakage_report(SMILES, halves)
    assert len(report.neighbors) == len(SMILES)
    assert "training set" not in report.verdict()


def test_of_two_unequal_folds_the_smaller_gets_its_own_verdict():
    report = leakage_report(SMILES, IS_TEST.astype(int))
    assert len(report.neighbors) == len(SMILES)
    assert f"fold 1 alone leaks {leakage_report(SMILES, IS_TEST).leak:.1%}" in report.verdict()
    assert "--train 0" in report.verdict()


def test_every_target_is_listed_for_every_set_in_narrow_lines():
    y = pd.DataFrame({f"{'long name ' * 4}{step}": LOG_S for step in range(2, 8)})
    y = y.mask(np.arange(len(y))[:, None] % np.arange(2, 8) == 1)
    y["kind"] = np.array(list("abcdefg"))[np.arange(len(y)) % 7]
    sets = np.array(["train", "train", "validation", "test"])[FOLDS]
    report = leakage_report(SMILES, sets, y)
    counts = report.to_label_frame().set_index(["target", "fold"])["n_labelled"]
    assert counts.to_dict() == y.groupby(sets).count().unstack().to_dict()
    assert all(f"Labels of {name}:" in str(report) for name in y)
    assert f"mean {y.iloc[sets == 'train', 5].mean():.3g}" in str(report)
    assert max(map(len, str(report).splitlines()[1:])) <= 120
    assert {f"mean {name}" for name in y.columns[:6]} <= set(report.to_frame())
