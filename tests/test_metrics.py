import threading
import time
from concurrent.futures import CancelledError

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rdkit import Chem, DataStructs
from scipy import sparse
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn.metrics import pairwise_distances

from skmvca import MinVarianceClustering, pairwise_dissimilarities
from skmvca._threads import Workers
from skmvca.metrics import nearest_among, nearest_between, prepare

RNG = np.random.default_rng(0)


def min_over_max(X, Y):
    return cdist(X, Y, lambda a, b: 1 - np.minimum(a, b).sum() / np.maximum(a, b).sum()
                 if a.any() or b.any() else 0.0)  # fmt: skip


@given(
    st.sampled_from([1, 7, 64, 167, 700, 17_000]),
    st.sampled_from([0.0, 0.02, 0.5, 1.0]),
    st.sampled_from([1, 300]),
    st.sampled_from([1, 300]),
    st.sampled_from([np.asarray, sparse.csr_matrix, sparse.coo_array]),
)
def test_tanimoto_of_any_width_and_density(width, density, x_count, y_count, form):
    rng = np.random.default_rng(width)
    X = (rng.random((5, width)) < density) * rng.integers(1, x_count + 1, (5, width))
    Y = (rng.random((4, width)) < density) * rng.integers(1, y_count + 1, (4, width))
    result = pairwise_dissimilarities(form(X), form(Y), metric="tanimoto")
    np.testing.assert_allclose(result, min_over_max(X, Y), atol=1e-15)


@given(
    st.sampled_from([3, 250, 2048, 16_384]),
    st.sampled_from([0.02, 0.5, 2.0]),
    st.sampled_from([2, 70, 600]),
    st.sampled_from([1, 5, 24]),
)
@settings(max_examples=25)
def test_nearest_bit_vectors_from_empty_to_full(width, density, n_rows, k):
    rng = np.random.default_rng(width)
    X = rng.random((n_rows, width), np.float32) < rng.uniform(0, density, (n_rows, 1))
    X[::9], k = False, min(k, n_rows - 1)
    shared = (X.astype(np.float32) @ X.T.astype(np.float32)).astype(float)
    union = X.sum(axis=1)[:, None] + X.sum(axis=1) - shared
    expected = (union - shared) / np.maximum(union, 1)
    np.testing.assert_array_equal(pairwise_dissimilarities(X, metric="tanimoto"), expected)
    np.fill_diagonal(expected, np.inf)
    points, _ = prepare(X, "tanimoto", None, Workers())
    found = nearest_among(points, np.arange(n_rows), k, Workers(2))
    np.testing.assert_array_equal(found.partners[:, ::-1], expected.argsort(stable=True)[:, :k])


@pytest.mark.parametrize("highest", [3, 40, 20_000])
@pytest.mark.parametrize("fraction", [0, 0.5])
def test_counts_predict_rows_with_higher_counts(highest, fraction):
    X = RNG.integers(4, size=(30, 40)) * (RNG.random((30, 40)) < 0.2)
    Y = (RNG.integers(highest, size=(5, 40)) + fraction) * (RNG.random((5, 40)) < 0.2)
    model = MinVarianceClustering(3, metric="tanimoto", linkage="average").fit(X)
    means = [min_over_max(Y, X[model.labels_ == label]).mean(axis=1) for label in range(3)]
    np.testing.assert_allclose(model.merge_costs(Y), np.transpose(means))


def test_tanimoto_is_rdkits():
    X = RNG.random((300, 1024)) < RNG.uniform(0.01, 0.6, (300, 1))
    vectors = [DataStructs.CreateFromBitString("".join(map(str, row * 1))) for row in X]
    expected = [DataStructs.BulkTanimotoSimilarity(v, vectors, True) for v in vectors]
    np.testing.assert_allclose(pairwise_dissimilarities(X), expected, atol=1e-15)


def test_unfolded_fingerprints_stay_sparse():
    X = sparse.csr_array(([1, 1, 1], [5, 2**32 - 1, 5], [0, 2, 3, 3]), shape=(3, 2**32))
    assert squareform(pairwise_dissimilarities(X)).tolist() == [0.5, 1, 1]


def test_tanimoto_counts_and_signs():
    assert pairwise_dissimilarities([[1, 1, 0]], [[5, 1, 0]], metric="tanimoto") == 2 / 3
    with pytest.raises(ValueError, match=r"signed.*row 1"):
        pairwise_dissimilarities([[1, 0], [-0.5, 1]], metric="tanimoto")


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(
    ("metric", "params"),
    [
        *[(name, {}) for name in ("euclidean", "sqeuclidean", "cityblock", "chebyshev", "cosine")],
        *[(name, {}) for name in ("correlation", "canberra", "seuclidean", "mahalanobis")],
        ("minkowski", {"p": 1}),
        ("minkowski", {"p": 3}),
        ("euclidean", {"w": np.arange(70.0)}),
    ],
)
def test_named_metrics_are_scipys(metric, params, form):
    X = RNG.normal(size=(90, 70)) * (RNG.random((90, 70)) < 0.5)
    X[-1] = X[0]
    result = pairwise_dissimilarities(form(X), metric=metric, metric_params=params)
    np.testing.assert_allclose(squareform(result), pdist(X, metric, **params), atol=1e-10)
    assert result[0, -1] == 0


@pytest.mark.parametrize("metric", ["haversine", "nan_euclidean", "manhattan", "l2"])
def test_named_metrics_are_scikit_learns(metric):
    X = RNG.random((20, 2))
    expected = pairwise_distances(X, metric=metric)
    np.testing.assert_allclose(pairwise_dissimilarities(X, metric=metric), expected, atol=1e-7)


@pytest.mark.parametrize("metric", ["euclidean", "cityblock"])
def test_sparse_rows_keep_small_differences(metric):
    X = np.array([[1.7e9, 1, 0], [1.7e9, 2, 0], [1.7e9, -9, 1e-3]])
    result = pairwise_dissimilarities(sparse.csr_array(X), metric=metric)
    np.testing.assert_allclose(squareform(result), pdist(X, metric), rtol=1e-12)


@pytest.mark.parametrize("params", [{}, {"squared": True}])
def test_missing_values_keep_their_digits_in_any_block(params):
    X = np.where(RNG.random((700, 37)) < 0.05, np.nan, RNG.integers(9, size=(700, 37)) / 8)
    options = {"metric": "nan_euclidean", "metric_params": params}
    result = pairwise_dissimilarities(X, n_jobs=1, **options)
    np.testing.assert_allclose(result, pairwise_distances(X, metric="nan_euclidean", **params))
    np.testing.assert_array_equal(result, pairwise_dissimilarities(X + 2**30, n_jobs=3, **options))


def test_a_callable_is_never_entered_twice_at_once():
    def metric(a, b):
        assert busy.acquire(blocking=False)
        time.sleep(0.001)
        busy.release()
        return abs(a - b)

    busy, (points, _) = threading.Lock(), prepare(range(5), metric, None, Workers())
    blocks = Workers(3).map(lambda _: points.block(np.arange(2), np.arange(5)), range(6))
    assert all(block[1].tolist() == [1, 0, 1, 2, 3] for block in blocks)


def test_a_callables_own_cancellation_is_an_error():
    def metric(a, b):
        raise CancelledError

    with pytest.raises(CancelledError):
        pairwise_dissimilarities([1, 2], metric=metric)


def test_weights_that_underflow_are_named():
    with pytest.raises(ValueError, match="underflow"):
        MinVarianceClustering().fit(np.eye(3), sample_weight=1e-170)


def test_jaccard_counts_presence():
    X, Y = RNG.integers(3, size=(2, 9, 20))
    result = pairwise_dissimilarities(X, sparse.csr_array(Y), metric="jaccard")
    np.testing.assert_allclose(result, cdist(X > 0, Y > 0, "jaccard"))


def test_columns_of_vectors():
    X = RNG.random((6, 32)) < 0.3
    vectors = [DataStructs.CreateFromBitString("".join(map(str, row * 1))) for row in X]
    expected = MinVarianceClustering().fit(X)
    for column in (pd.Series(list(X)), vectors, pd.Series(vectors), pd.DataFrame({"fp": list(X)})):
        model = MinVarianceClustering().fit(column)
        np.testing.assert_array_equal(model.distances_, expected.distances_)
        np.testing.assert_array_equal(model.predict(column), expected.labels_)


@pytest.mark.parametrize("dtype", [">f8", ">i4", "f2", "u1", np.longdouble])
def test_precomputed_of_any_type(dtype):
    result = pairwise_dissimilarities(np.array([1, 5, 4], dtype), metric="precomputed")
    assert squareform(result).tolist() == [1, 5, 4]


@pytest.mark.parametrize("metric", ["tanimoto", "euclidean", "canberra", "sqrt_js"])
def test_unknown_metric_params_are_named(metric):
    with pytest.raises(ValueError, match=r"metric_params.*'power'"):
        pairwise_dissimilarities(np.eye(2), metric=metric, metric_params={"power": 2})


def test_weights_are_refused_where_the_metric_would_ignore_them():
    with pytest.raises(ValueError, match="V or VI"):
        MinVarianceClustering(metric="seuclidean").fit(np.eye(3), sample_weight=[1, 1, 0])


def test_jensen_shannon_of_nearly_equal_rows():
    x = np.nextafter(0.5, 0)
    assert pairwise_dissimilarities([[x, 1 - x]], [[1 - x, x]], metric="jensenshannon") < 1e-7


@pytest.mark.parametrize(
    ("X", "metric", "message"),
    [
        ([[1, 2], [0, 0]], "cosine", "all-zero.*row 1"),
        ([[1, 2], [0, 0]], "jensenshannon", "only zeros in row 1"),
        ([[1, 2], [3, 3]], "correlation", "constant.*row 1"),
        ([[1, 2], [np.nan, 0]], "auto", "NaN in row 1"),
        ([[1, 0], [np.inf, 0]], "tanimoto", "infinity in row 1"),
        (["CC", None], "auto", "row 1"),
        ([Chem.MolFromSmiles("C")], "auto", "FingerprintTransformer"),
        ("CCO", "auto", "one string"),
        (pd.DataFrame({"id": ["a"], "smiles": ["C"], "y": [1]}), "auto", "'id' and 'smiles'"),
        (["CC", "CO"], "tanimoto", "FingerprintTransformer"),
        ([1, 2], lambda a, b: a - b, "returned -1.0 for rows 0 and 1"),
        ([[1.0]], "euclid", "one of"),
        ([[1, 0.2], [0.2, 1]], "precomputed", "similarities"),
        ([[0, 1], [2, 0]], "precomputed", "not symmetric"),
        ([[0, -1], [-1, 0]], "precomputed", "negative.*row 0, column 1"),
        ([1, 2, 3, np.nan, 4, 5], "precomputed", "NaN.*row 1, column 2"),
        ([[0, 1, 2], [1, 0, 3]], "precomputed", "square"),
        ([1, 2], "precomputed", "condensed"),
    ],
)
def test_bad_input_is_named(X, metric, message):
    with pytest.raises(ValueError, match=message):
        pairwise_dissimilarities(X, metric=metric)


@pytest.mark.parametrize(
    ("X", "metric"),
    [
        (["CC", "CCO"], "levenshtein"),
        (pd.DataFrame({"smiles": ["CC", "CCO"]}), "levenshtein"),
        (np.array([np.eye(2), np.full((2, 2), 0.5)]), "sqrt_js"),
        ([[1, 0, 0, 1], [0.5, 0.5, 0.5, 0.5]], "sqrt_js"),
        ([[1, 1, 0], [1, 1, 1]], "tanimoto"),
        ([[3, 0, 0, 0], [0, 2, 0, 0]], "tanimoto"),
        ([[3, 1, 0, 0], [0, 2, 0, 0]], "euclidean"),
        ([[3, 0, 0, 0], [0, -2, 0, 0]], "euclidean"),
    ],
)
def test_auto(X, metric):
    assert MinVarianceClustering().fit(X).metric_ == metric


def test_levenshtein_is_one_minus_the_ratio():
    result = pairwise_dissimilarities(pd.Series(["CC", "CCO", "", ""], index=[3, 2, 1, 0]))
    np.testing.assert_allclose(squareform(result), [0.2, 1, 1, 1, 1, 0])


def test_a_callable_sees_each_pair_once():
    calls = []

    def gap(a, b, scale):
        calls.append((a["x"], b["x"]))
        return scale * abs(a["x"] - b["x"])

    MinVarianceClustering(metric=gap, metric_params={"scale": 2}).fit([{"x": x} for x in range(99)])
    assert len(calls) == len(set(calls)) == 99 * 98 // 2


@pytest.mark.parametrize("metric", ["tanimoto", "manhattan"])
def test_nearest_neighbours_match_brute_force(metric):
    X = RNG.random((700, 40)) < 0.1
    points, _ = prepare(X, metric, None, Workers())
    matrix = pairwise_dissimilarities(X, metric=metric)
    np.fill_diagonal(matrix, np.inf)
    lists = nearest_among(points, np.arange(700), 5, Workers(2))
    expected = np.argsort(matrix, kind="stable")[:, :5]
    np.testing.assert_array_equal(np.sort(lists.partners), np.sort(expected))
    values, nearest = nearest_between(points, np.arange(300), np.arange(300, 700), Workers(2))
    np.testing.assert_array_equal(values, matrix[:300, 300:].min(axis=1))
    np.testing.assert_array_equal(nearest, 300 + matrix[:300, 300:].argmin(axis=1))


def test_a_matrix_that_cannot_fit_is_refused():
    with pytest.raises(MemoryError, match=r"8,000\.0 GB"):
        pairwise_dissimilarities(np.arange(1e6)[:, None])
