import os
import pickle
import subprocess
import sys

import joblib
import numpy as np
import pandas as pd
import pytest
from oracles import replay, same_partition
from scipy.cluster import hierarchy
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn.cluster import AgglomerativeClustering
from sklearn.datasets import make_blobs
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.utils.estimator_checks import parametrize_with_checks

from skmvca import MinVarianceClustering, pairwise_dissimilarities
from skmvca.ward import WardEngine

RNG = np.random.default_rng(0)
X = RNG.normal(size=(120, 4))
NEW = RNG.normal(size=(30, 4))


def column(*values):
    return np.array(values, float)[:, None]


@parametrize_with_checks([MinVarianceClustering(), MinVarianceClustering(metric="manhattan")])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("matrix", [[[0, 1, 5], [1, 0, 4], [5, 4, 0]], [1, 5, 4]])
def test_heights_follow_equation_7(matrix):
    model = MinVarianceClustering(metric="precomputed").fit(matrix)
    np.testing.assert_allclose(model.distances_, [1, np.sqrt(27)])


def test_a_tie_still_gives_the_number_asked_for():
    model = MinVarianceClustering(3).fit(column(0, 1, 10, 11))
    assert len(set(model.labels_)) == 3
    assert [len(set(model.cut(k))) for k in (1, 2, 3, 4)] == [1, 2, 3, 4]
    assert model.n_clusters_ == 3


def test_row_order_does_not_break_ties():
    forward = MinVarianceClustering().fit_predict(column(0, 1, 2))
    assert forward.tolist() == MinVarianceClustering().fit_predict(column(2, 1, 0))[::-1].tolist()


def test_training_rows_keep_their_labels():
    points = column(0, 1, 4, 7, 12)
    model = MinVarianceClustering().fit(points)
    assert model.merge_costs(points)[3].argmin() != model.labels_[3]
    np.testing.assert_array_equal(model.predict(points), model.labels_)


def test_more_clusters_than_distinct_rows():
    with pytest.raises(ValueError, match=r"n_clusters=3 .* 2 distinct"):
        MinVarianceClustering(3).fit(["CC", "CC", "CO", "CO"])


def test_merge_costs_are_twice_the_rise_in_variance():
    model = MinVarianceClustering(4).fit(X)
    for label in range(4):
        members = X[model.labels_ == label]
        gaps = ((NEW - members.mean(axis=0)) ** 2).sum(axis=1)
        expected = 2 * len(members) / (len(members) + 1) * gaps
        np.testing.assert_allclose(model.merge_costs(NEW)[:, label], expected)
        gaps = np.where(model.labels_ == label, ((X - members.mean(axis=0)) ** 2).sum(axis=1), 99)
        assert model.medoid_indices_[label] == gaps.argmin()
    np.testing.assert_array_equal(model.merge_costs(NEW[:1]), model.merge_costs(NEW)[:1])
    assert (np.diff(np.bincount(model.labels_)) <= 0).all()


@pytest.mark.parametrize(
    ("linkage", "rule"), [("single", np.min), ("average", np.mean), ("complete", np.max)]
)
def test_other_linkages(linkage, rule):
    repeated = np.vstack([X, X[:20]])
    model = MinVarianceClustering(5, linkage=linkage).fit(repeated)
    np.testing.assert_allclose(model.distances_, hierarchy.linkage(repeated, linkage)[:, 2])
    costs = [rule(cdist(NEW, repeated[model.labels_ == label]), axis=1) for label in range(5)]
    np.testing.assert_array_equal(model.predict(NEW), np.argmin(costs, axis=0))
    with pytest.raises(ValueError, match="sample_weight"):
        model.fit(X, sample_weight=np.ones(len(X)))
    with pytest.raises(MemoryError, match=r"1,280\.0 GB"):
        model.fit(np.arange(4e5)[:, None])


def test_weights_count_as_repeats_and_zero_as_absence():
    weights = RNG.integers(0, 4, len(X))
    weighted = MinVarianceClustering(6).fit(X, sample_weight=weights)
    repeated = MinVarianceClustering(6).fit(X.repeat(weights, axis=0))
    np.testing.assert_array_equal(weighted.labels_, repeated.predict(X))
    np.testing.assert_array_equal(weighted.merge_costs(NEW), repeated.merge_costs(NEW))
    assert weights[weighted.medoid_indices_].all()
    assert hierarchy.is_valid_linkage(weighted.linkage_matrix_)
    replay(repeated.linkage_matrix_, squareform(pdist(X.repeat(weights, axis=0))))


def test_scipy_reads_the_linkage_matrix():
    model = MinVarianceClustering(7).fit(np.vstack([X, X[:9], X[:3]]))
    assert same_partition(hierarchy.fcluster(model.linkage_matrix_, 7, "maxclust"), model.labels_)
    assert hierarchy.to_tree(model.linkage_matrix_).count == 132


def test_distance_threshold_is_scikit_learns():
    model = MinVarianceClustering(None, distance_threshold=4.0).fit(X)
    expected = AgglomerativeClustering(None, distance_threshold=4.0).fit(X)
    assert model.n_clusters_ == expected.n_clusters_
    assert same_partition(model.labels_, expected.labels_)


def test_score_is_the_held_out_silhouette():
    model = MinVarianceClustering(3).fit(X)
    means = np.array([cdist(NEW, X[model.labels_ == k]).mean(axis=1) for k in range(3)]).T
    own = np.eye(3, dtype=bool)[model.predict(NEW)]
    a, b = means[own], np.where(own, np.inf, means).min(axis=1)
    assert model.score(NEW) == pytest.approx(((b - a) / np.maximum(a, b)).mean())
    assert MinVarianceClustering(1).fit(X).score(NEW) == 0


@pytest.mark.parametrize("metric", ["euclidean", "precomputed"])
def test_a_search_finds_planted_groups_from_one_tree_a_fold(metric, tmp_path, monkeypatch):
    built, build = [], WardEngine._ward
    monkeypatch.setattr(WardEngine, "_ward", lambda engine: built.append(1) or build(engine))
    blobs, _ = make_blobs(120, n_features=8, centers=4, random_state=0)
    model = MinVarianceClustering(metric=metric, memory=tmp_path)
    search = GridSearchCV(model, {"n_clusters": range(1, 8)}, cv=KFold(3), error_score="raise")
    search.fit(squareform(pdist(blobs)) if metric == "precomputed" else blobs)
    assert search.best_params_ == {"n_clusters": 4}
    assert len(built) == 4


@pytest.mark.parametrize("form", [np.array, np.asfortranarray, squareform, np.float32])
def test_a_precomputed_matrix_is_neither_changed_nor_kept(form):
    matrix = form(squareform(pdist(X)))
    matrix.flags.writeable = False
    model = MinVarianceClustering(4, metric="precomputed").fit(matrix)
    direct = MinVarianceClustering(4).fit(X)
    assert same_partition(model.predict(cdist(NEW, X)), direct.predict(NEW))
    assert set(model.medoid_indices_) == set(direct.medoid_indices_)
    assert len(pickle.dumps(model)) < matrix.nbytes


def test_landmarks_assign_the_rest_by_predict():
    blobs, planted = make_blobs(900, n_features=8, centers=4, random_state=0)
    model = MinVarianceClustering(4, n_landmarks=60, random_state=0).fit(blobs)
    assert same_partition(model.labels_, planted)
    assert np.count_nonzero(model.distances_) == 59
    labels = model.set_params(n_clusters=9).fit_predict(blobs)
    np.testing.assert_array_equal(labels, model.predict(blobs))
    np.testing.assert_array_equal(labels[::-1], model.fit_predict(blobs[::-1]))


@pytest.mark.parametrize("backend", ["threading", "loky"])
def test_joblib_workers_give_the_same_model(backend):
    bits = RNG.random((2500, 64)) < 0.2
    expected = MinVarianceClustering(5).fit(bits)
    jobs = [joblib.delayed(MinVarianceClustering(5).fit)(bits) for _ in range(2)]
    for model in joblib.Parallel(2, backend=backend)(jobs):
        np.testing.assert_array_equal(model.linkage_matrix_, expected.linkage_matrix_)
        np.testing.assert_array_equal(model.predict(~bits[:9]), expected.predict(~bits[:9]))


def test_works_where_no_cache_folder_is_writable():
    # With only the locator for zip files, Numba finds no folder, as in a read-only install.
    environment = {**os.environ, "NUMBA_CACHE_LOCATOR_CLASSES": "ZipCacheLocator"}
    code = "import skmvca; print(skmvca.MinVarianceClustering().fit_predict([[2], [3], [9]]))"
    output = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
    assert output.strip() == "[0 0 1]"


@pytest.mark.parametrize(
    "params",
    [
        {"n_clusters": 0},
        {"n_clusters": True},
        {"n_clusters": None},
        {"distance_threshold": 1.0},
        {"distance_threshold": np.nan, "n_clusters": None},
        {"linkage": "median"},
        {"n_landmarks": 1},
        {"metric_params": 3},
    ],
)
def test_bad_parameters_are_named(params):
    with pytest.raises(ValueError, match=next(iter(params))):
        MinVarianceClustering(**params).fit(X)


def test_the_papers_solubility_groups(data_dir):
    table = pd.read_csv(data_dir / "paper/delaney-processed.csv")
    small = table[table["Molecular Weight"] < 75]
    matrix = pairwise_dissimilarities(small["smiles"])
    labels = MinVarianceClustering(4, metric="precomputed").fit_predict(matrix)
    assert np.bincount(labels).tolist() == [25, 22, 11, 1]
    assert small["Compound ID"][labels == 3].item().strip() == "Furane"


def test_the_papers_table_1(data_dir):
    table = pd.read_csv(data_dir / "paper/uspto2000.csv")
    matrix = pairwise_dissimilarities(table["reactants"] + ">>" + table["product"])
    labels = MinVarianceClustering(2, metric="precomputed").fit_predict(matrix)
    assert np.bincount(labels).tolist() == [1550, 450]
    percent = 100 * pd.Series(labels == 0).groupby(table["class"]).mean()
    assert percent.round().tolist() == [79, 62, 75, 74, 93, 70, 83, 78, 85, 71]
