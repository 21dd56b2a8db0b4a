import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import pdist, squareform
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.cluster import DBSCAN, AgglomerativeClustering
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline

from skmvca import (
    FingerprintTransformer,
    MinVarianceClustering,
    class_table,
    cluster_stability,
    compare_clusterings,
)

SMILES = ["C" * n + "O" for n in range(4, 12)] + [
    "c1ccccc1" + s for s in ["C", "N", "O", "F", "Cl", "Br", "I"]
]
NOISE = np.random.default_rng(0).random((60, 3))


@pytest.mark.parametrize("n_features", [2, 10])
def test_stability_tells_planted_clusters_from_noise(n_features):
    noise = np.random.default_rng(0).random((150, n_features))
    planted = noise + np.repeat([0, 3, 7], [90, 40, 20])[:, None]
    real, chance = (cluster_stability(MinVarianceClustering(3), X) for X in (planted, noise))
    assert real.to_frame().to_dict("list") == {
        "size": [90, 40, 20],
        "jaccard": [1, 1, 1],
        "recovered": [1, 1, 1],
        "stable": [True] * 3,
    }
    assert real.score == 1
    assert chance.score < 0.75
    assert str(chance).startswith("0 of 3 clusters are stable")


def test_stability_matches_sets_and_singles_out_the_real_cluster():
    X = np.vstack([NOISE, NOISE[:20] / 10 + 9])
    fits = []

    class Recording(ClusterMixin, BaseEstimator):
        def fit(self, rows):
            self.labels_ = AgglomerativeClustering(4).fit_predict(X[rows])
            fits.append([set(rows[self.labels_ == k]) for k in range(4)])
            return self

    result = cluster_stability(Recording(), np.arange(80), n_resamples=6, subsample=0.5)
    for overlaps, refit in zip(result.jaccard, fits[1:], strict=True):
        drawn = set().union(*refit)
        assert len(drawn) == 40
        expected = [max(len(a & b) / len(a & drawn | b) for b in refit) for a in fits[0]]
        assert overlaps == pytest.approx(expected)
    assert result.to_frame().query("stable").index.tolist() == [result.labels[-1]]


@pytest.mark.parametrize(
    ("estimator", "X"),
    [
        (MinVarianceClustering(3), NOISE.tolist()),
        (MinVarianceClustering(3), pd.DataFrame(NOISE, np.arange(60)[::-1])),
        (MinVarianceClustering(3), pl.DataFrame(NOISE)),
        (MinVarianceClustering(3), sparse.coo_matrix(NOISE)),
        (MinVarianceClustering(3, metric="precomputed"), pdist(NOISE)),
        (MinVarianceClustering(3, metric="precomputed"), pd.DataFrame(squareform(pdist(NOISE)))),
        (
            make_pipeline("passthrough", MinVarianceClustering(3, metric="precomputed")),
            squareform(pdist(NOISE)),
        ),
    ],
)
def test_stability_is_the_same_for_every_form_of_input(estimator, X):
    expected = cluster_stability(MinVarianceClustering(3), NOISE, n_resamples=4)
    assert cluster_stability(estimator, X, n_resamples=4).jaccard == pytest.approx(expected.jaccard)


def test_stability_of_another_library_on_a_precomputed_matrix():
    direct, stored = (
        cluster_stability(AgglomerativeClustering(3, metric=metric, linkage="average"), X)
        for metric, X in [("euclidean", NOISE), ("precomputed", squareform(pdist(NOISE)))]
    )
    assert direct.score == stored.score < 1


def test_stability_of_a_pipeline_on_smiles():
    pipeline = make_pipeline(FingerprintTransformer(), MinVarianceClustering(2))
    assert cluster_stability(pipeline, pd.Series(SMILES), n_resamples=3).score == 1
    assert not hasattr(pipeline[-1], "labels_")


def test_noise_is_no_cluster_and_undrawn_clusters_are_skipped():
    X = np.vstack([NOISE, [[50, 50, 50]]])
    assert cluster_stability(DBSCAN(1), X).to_frame()["size"].tolist() == [60]
    assert cluster_stability(DBSCAN(1e-9), X).to_frame().empty
    result = cluster_stability(MinVarianceClustering(2), X, subsample=0.5)
    assert np.isnan(result.jaccard[:, 1]).any()
    assert result.to_frame().loc[1, "recovered"] == 1
    assert "not divided" in str(cluster_stability(MinVarianceClustering(1), X, n_resamples=2))


@given(st.lists(st.tuples(st.integers(0, 5), st.sampled_from("abcd")), min_size=1, max_size=40))
def test_agreement_is_that_of_the_best_matching(rows):
    first, second = map(list, zip(*rows, strict=True))
    shared = np.zeros((6, 4))
    np.add.at(shared, (first, ["abcd".index(letter) for letter in second]), 1)
    best = shared[linear_sum_assignment(shared, maximize=True)].sum() / len(rows)
    result = compare_clusterings({"one": first, "two": second})
    assert result.agreement.to_numpy() == pytest.approx(np.array([[1, best], [best, 1]]))
    assert result.adjusted_rand.loc["two", "one"] == adjusted_rand_score(first, second)


def test_comparison_of_labels_estimators_and_pairs():
    result = compare_clusterings(
        {
            "ward": MinVarianceClustering(3),
            "stored": (MinVarianceClustering(3, metric="precomputed"), pdist(NOISE)),
            "labels": pd.Series(AgglomerativeClustering(3).fit_predict(NOISE), range(60, 0, -1)),
            "single": make_pipeline(MinVarianceClustering(3, linkage="single")),
        },
        NOISE,
    )
    pairs = result.to_frame()
    assert len(pairs) == 6
    assert ((pairs["agreement"] == 1) == (pairs["second"] != "single")).all()
    assert "Adjusted Rand index" in str(result)


def test_class_table_matches_pandas():
    random = np.random.default_rng(0)
    classes, labels = random.choice(["b", "a", "c"], 50), random.integers(0, 2, 50)
    table = class_table(classes.tolist(), labels)
    frame = table.to_frame()
    shares = pd.crosstab(classes, labels, normalize="index", margins=True)
    assert table.counts.to_numpy().tolist() == pd.crosstab(classes, labels).to_numpy().tolist()
    assert frame.index.tolist() == ["a", "b", "c", "Total"]
    assert frame[["% in 0", "% in 1"]].to_numpy() == pytest.approx(100 * shares.to_numpy())
    assert "Total" in str(table)


def test_table_1_of_the_paper(data_dir):
    table = pd.read_csv(data_dir / "paper/uspto2000.csv")
    labels = MinVarianceClustering(2).fit_predict(table["reactants"] + ">>" + table["product"])
    frame = class_table(table["class"], labels).to_frame()
    assert frame["rows"].tolist() == [569, 208, 133, 31, 27, 244, 487, 86, 208, 7, 2000]
    assert frame["% in 0"].round().tolist() == [79, 62, 75, 74, 93, 70, 83, 78, 85, 71, 78]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: cluster_stability(NOISE, MinVarianceClustering()), "must be a clusterer"),
        (lambda: cluster_stability(MinVarianceClustering(), NOISE, subsample=1), "subsample must"),
        (lambda: cluster_stability(MinVarianceClustering(), NOISE[:2]), "fewer than two"),
        (lambda: cluster_stability(MinVarianceClustering(55), NOISE), "48 of 60 rows"),
        (lambda: compare_clusterings([[0, 1], [0, 1]]), "must be a dict"),
        (lambda: compare_clusterings({"a": [0, 1], "b": [0]}), "'a' has 2, 'b' has 1"),
        (lambda: compare_clusterings({"a": [0], "b": MinVarianceClustering()}), "'b'.* needs X"),
        (lambda: class_table(["x", np.nan], [0, 1]), "classes has no label in row 1"),
        (lambda: class_table([0, 1], NOISE), "one label a row"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
