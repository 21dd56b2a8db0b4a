from unittest.mock import create_autospec

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from oracles import morgan_bits, replay, tanimoto_similarity
from scipy import sparse
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import pdist, squareform

from skmvca import MinVarianceClustering, pairwise_dissimilarities
from skmvca._threads import Workers
from skmvca.datasets import load_solubility
from skmvca.metrics import Groups, prepare
from skmvca.ward import Plan, WardEngine
from skmvca.ward._clusters import Clusters

STORE = Clusters.as_stored_points
plans = st.builds(
    Plan,
    most_in_matrix=st.integers(1, 6),
    n_partners=st.integers(1, 6),
    least_merged=st.sampled_from([0.0, 0.15, 1.0]),
    most_stored=st.sampled_from([0, 12, 1000]),
)


def scanned(X, metric, plan, weights=None, n_threads=1):
    """The tree of X as (left, right, height), forced through the stages of `plan`."""
    workers = Workers(n_threads)
    points, _ = prepare(X, metric, None, workers)
    weights = np.ones(len(points)) if weights is None else weights
    merges = WardEngine(points, np.arange(len(points)), weights, workers, plan=plan).ward()
    return np.column_stack([merges.children, np.sqrt(merges.costs)])


@given(
    arrays(np.uint8, st.tuples(st.integers(2, 60), st.integers(1, 7)), elements=st.integers(0, 2)),
    st.sampled_from(["bits", "tanimoto", "euclidean", "manhattan", "chebyshev", "hamming"]),
    plans,
    st.sampled_from([[1.0], [1.0, 2.0], [0.01, 1.0, 50.0]]),
    st.integers(0, 99),
)
def test_tied_rows_replay_through_the_scans(X, metric, plan, choices, seed):
    rng = np.random.default_rng(seed)
    X = (X + rng.integers(0, 3, X.shape) * (rng.random((len(X), 1)) < 0.8)) % 3
    if metric == "bits":
        X, metric = X % 2, "tanimoto"
    weights = rng.choice(choices, len(X))
    replay(scanned(X, metric, plan, weights), pairwise_dissimilarities(X, metric=metric), weights)


@given(st.integers(2, 80), st.integers(1, 5), plans, st.integers(0, 99))
def test_any_dissimilarity_replays_through_the_scans(n, n_values, plan, seed):
    condensed = np.random.default_rng(seed).integers(1, n_values + 1, n * (n - 1) // 2) ** 2
    tree = scanned(condensed, "precomputed", plan)
    replay(tree, squareform(condensed))
    np.testing.assert_array_equal(tree, scanned(squareform(condensed), "precomputed", plan))


@given(st.lists(st.text("CNO", max_size=6), min_size=2, max_size=40), plans)
def test_strings_replay_through_the_scans(strings, plan):
    replay(scanned(strings, "levenshtein", plan), pairwise_dissimilarities(strings))


def awkward(name, n):
    rng = np.random.default_rng(0)
    if name == "tied":
        return np.eye(n), "tanimoto"
    if name == "duplicates":
        return rng.random((n // 20, 4))[rng.integers(n // 20, size=n)], "manhattan"
    if name == "chain":
        return 1.05 ** np.arange(n)[:, None], "euclidean"
    if name == "star":
        return np.diag(1.01 ** np.arange(n)), "manhattan"
    if name == "hubs":
        return rng.normal(size=(n, 200)) * rng.uniform(0.5, 1.5, (n, 1)), "euclidean"
    X = rng.normal(size=(n, 30))
    X[: n // 10] *= 1e3 * rng.random((n // 10, 1))
    return X, "chebyshev"


@pytest.mark.parametrize("name", ["tied", "duplicates", "chain", "star", "hubs", "outliers"])
def test_awkward_data_replays(name):
    X, metric = awkward(name, 600)
    replay(scanned(X, metric, Plan(80)), pairwise_dissimilarities(X, metric=metric))


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("metric", ["euclidean", "cityblock", "cosine", "canberra"])
def test_untied_data_gives_scipys_tree(metric, form):
    X = np.random.default_rng(1).normal(size=(700, 9))
    tree, expected = scanned(form(X), metric, Plan(50)), linkage(pdist(X, metric), "ward")
    np.testing.assert_array_equal(np.sort(tree[:, :2]), expected[:, :2])
    np.testing.assert_allclose(tree[:, 2], expected[:, 2], rtol=1e-9)


@pytest.fixture(scope="module")
def bits():
    return morgan_bits(load_solubility().data)


def test_fingerprints_replay_and_ignore_the_thread_count(bits):
    tree = scanned(bits, "tanimoto", Plan(40))
    replay(tree, 1 - tanimoto_similarity(bits))
    np.testing.assert_array_equal(tree, scanned(bits, "tanimoto", Plan(40), n_threads=3))


@pytest.mark.parametrize("noise", [0, 0.4])
def test_floors_never_exceed_the_mean_squares(bits, noise):
    rng = np.random.default_rng(0)
    noisy = np.maximum(bits[:595], rng.random((595, 2048)) < noise)
    X = np.vstack([np.zeros((3, 2048)), np.ones((2, 2048)), noisy])
    points, _ = prepare(X, "tanimoto", None, Workers())
    labels = np.concatenate([np.arange(150), rng.integers(10, 150, 450)])
    groups = Groups.from_labels(labels, np.arange(600), rng.uniform(0.1, 5, 600))
    everything = slice(0, 150)
    means = points.group_sums(groups, groups) / np.outer(groups.sizes(), groups.sizes())
    floors = points.mean_square_floors(groups)(everything, everything)
    assert (floors <= means).all()
    assert np.median(floors[10:]) > 0.9 * np.median(means[10:])


def test_floors_hold_where_they_are_tight():
    # Rows of equal length that share two thirds of their bits lie on the bound.
    for length in (3, 45, 300, 3000):
        X = np.zeros((4, 4096))
        X[:2, :length] = X[2:, length // 3 : length // 3 + length] = 1
        points, _ = prepare(X, "tanimoto", None, Workers())
        groups = Groups.from_labels(np.array([0, 0, 1, 1]), np.arange(4), np.ones(4))
        floor = points.mean_square_floors(groups)(slice(0, 1), slice(1, 2)).item()
        assert 0.15 < floor <= 0.25


@pytest.mark.parametrize("weighted", [False, True])
def test_a_costly_metric_is_stored_once_the_clusters_are_few(weighted, monkeypatch):
    smiles = np.unique(load_solubility().data)[::2]
    weights = np.arange(len(smiles)) % 3 + 1.0 if weighted else np.ones(len(smiles))
    monkeypatch.setattr(
        Clusters, "as_stored_points", spy := create_autospec(STORE, side_effect=STORE)
    )
    tree = scanned(smiles, "levenshtein", Plan(20, most_stored=400), weights)
    assert spy.call_count == 1
    replay(tree, pairwise_dissimilarities(smiles), weights)


def test_drug_like_molecules_replay_in_any_row_order(data_dir):
    bits = morgan_bits(pd.read_csv(data_dir / "labelled/Lipophilicity.csv")["smiles"])
    model = MinVarianceClustering(20).fit(bits)
    replay(model.linkage_matrix_, 1 - tanimoto_similarity(bits))
    order = np.random.default_rng(0).permutation(len(bits))
    shuffled = MinVarianceClustering(20, n_jobs=1).fit(sparse.csr_array(bits[order]))
    np.testing.assert_array_equal(shuffled.distances_, model.distances_)
    np.testing.assert_array_equal(shuffled.labels_, model.labels_[order])


@pytest.mark.parametrize("most_in_matrix", [2, 100])
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_overflow_is_an_error(most_in_matrix):
    with pytest.raises(ValueError, match="overflow"):
        scanned(np.arange(20.0)[:, None] * 1e200, "manhattan", Plan(most_in_matrix))
