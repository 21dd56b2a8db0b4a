import pickle
import warnings
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
import sklearn
from hypothesis import given
from hypothesis import strategies as st
from oracles import (
    fold_labels,
    morgan_bits,
    nearest_in_other_fold,
    same_partition,
    tanimoto_similarity,
)
from rdkit import Chem
from scipy import sparse
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform
from sklearn import model_selection as selection
from sklearn.calibration import CalibratedClassifierCV
from sklearn.cluster import DBSCAN, KMeans
from sklearn.ensemble import StackingRegressor
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.linear_model import LassoCV, LogisticRegression, Ridge
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline

from skmvca import (
    ClusterGroupSplitter,
    FingerprintTransformer,
    SplitWarning,
    cluster_split,
    pairwise_dissimilarities,
)
from skmvca.datasets import load_solubility

SMILES, LOG_S = load_solubility(return_X_y=True)
FEW, FEW_LOG_S = SMILES[::8], LOG_S[::8]
quiet = pytest.mark.filterwarnings("ignore::skmvca.SplitWarning")


def folds_of(X, y=None, groups=None, **params):
    n_rows = X.shape[0] if hasattr(X, "shape") else len(X)
    return fold_labels(ClusterGroupSplitter(**params).split(X, y, groups), n_rows)


def planted(*sizes):
    """Tight clusters far from one another, and each row's cluster."""
    clusters = np.repeat(np.arange(len(sizes)), sizes)
    noise = np.random.default_rng(0).normal(size=(len(clusters), len(sizes)))
    return 100 * np.eye(len(sizes))[clusters] + noise, clusters


def stay_together(labels, folds):
    return len(set(zip(labels, folds, strict=True))) == len(set(labels))


def assert_balanced(folds, n_folds):
    share = len(folds) / n_folds
    assert folds.min() == 0
    assert np.abs(np.bincount(folds, minlength=n_folds) - share).max() <= max(0.05 * share, 1)


def assert_spanned(strata, folds):
    counts = pd.crosstab(strata, folds)
    assert (counts.min(axis=1) >= counts.mean(axis=1) / 3).all()


@pytest.fixture(scope="module")
def similarity():
    return tanimoto_similarity(morgan_bits(SMILES))


@pytest.fixture(scope="module")
def default_folds():
    with warnings.catch_warnings(action="error"):
        return folds_of(SMILES, LOG_S)


def test_default_folds_are_balanced_span_the_labels_and_leak_little(default_folds, similarity):
    assert_balanced(default_folds, 5)
    assert_spanned(pd.qcut(LOG_S, 4), default_folds)
    tree = hierarchy.linkage(squareform(1 - similarity), "ward")
    splits = selection.GroupKFold().split(SMILES, groups=hierarchy.fcluster(tree, 25, "maxclust"))
    ours, baseline = (
        np.mean(nearest_in_other_fold(similarity, folds) >= 0.4)
        for folds in (default_folds, fold_labels(splits, len(SMILES)))
    )
    assert ours < 0.6 * baseline


def test_folds_depend_on_the_seed_but_not_on_order_or_threads(default_folds):
    order = np.random.default_rng(0).permutation(len(SMILES))
    shuffled = folds_of(SMILES[order], LOG_S[order], n_jobs=1)
    np.testing.assert_array_equal(shuffled, default_folds[order])
    assert not same_partition(folds_of(SMILES, LOG_S, random_state=1), default_folds)


def test_no_fold_divides_the_groups(default_folds):
    groups = ClusterGroupSplitter().get_groups(SMILES)
    assert stay_together(groups, default_folds)
    assert len(set(groups)) < len(SMILES) / 2


@quiet
@given(st.integers(2, 7), st.integers(0, 90), st.integers(0, 999), st.booleans())
def test_partition_size_and_togetherness(n_splits, extra, seed, with_labels):
    rng = np.random.default_rng(seed)
    n_rows = 6 * n_splits + extra
    X = rng.normal(size=(n_rows, 2)) + 20 * rng.integers(3, size=(n_rows, 1))
    X[1], groups = X[0], np.arange(n_rows)
    groups[2 : n_rows // 2] //= 2
    groups[:2] = -1, -2
    y = rng.integers(3, size=n_rows) if with_labels else None
    folds = folds_of(X, y, groups, n_splits=n_splits, random_state=seed)
    assert_balanced(folds, n_splits)
    assert folds[0] == folds[1]
    assert stay_together(groups, folds)


@pytest.mark.parametrize("seed", range(8))
def test_fixed_clusters_are_dealt_evenly(seed):
    X, clusters = planted(*[10] * 5, *[1] * 5)
    folds = folds_of(X, n_clusters=10, random_state=seed)
    assert np.bincount(folds).tolist() == [11] * 5
    assert stay_together(clusters, folds)


def test_natural_groups_that_fit_stay_whole():
    X, clusters = planted(40, 40, 25, 15, 20, 20, 40)
    assert stay_together(clusters, folds_of(X))


@quiet
def test_a_giant_cluster_is_divided():
    assert_balanced(folds_of(planted(97, 1, 1, 1)[0], n_splits=4), 4)


def test_a_giant_that_must_stay_whole_is_explained():
    X, clusters = planted(97, 1, 1, 1)
    with pytest.warns(SplitWarning, match="one cluster stay together.* 97 of the 100"):
        assert same_partition(folds_of(X, n_splits=4, n_clusters=4), clusters)
    groups = np.maximum(np.arange(100), 59)
    with pytest.warns(SplitWarning, match="one group stay together"):
        folds = folds_of(planted(*[5] * 20)[0], groups=groups)
    assert sorted(np.bincount(folds)) == [10, 10, 10, 10, 60]


@pytest.mark.parametrize(
    "series",
    [
        [
            f"{a}c1ccc(cc1)C(=O)Nc1ccc({b})cn1"
            for a, b in product(["F", "Cl", "Br", "C", "N", "O"], repeat=2)
        ],
        ["C" * length + "c1ccccc1" for length in range(1, 41)],
    ],
)
def test_one_series_is_balanced_and_said_to_leak(series):
    with pytest.warns(SplitWarning, match=r"still leak: at least \d+%"):
        assert_balanced(folds_of(series), 5)


@pytest.mark.parametrize("n_clusters", [None, 6])
def test_positive_clusters_are_spread(n_clusters):
    X, clusters = planted(*[10] * 6)
    folds = folds_of(X, clusters < 3, n_splits=3, n_clusters=n_clusters)
    assert np.bincount(folds[clusters < 3]).tolist() == [10, 10, 10]
    assert stay_together(clusters, folds)


def test_a_rare_class_reaches_every_fold():
    X, _ = planted(5, *[39] * 5)
    y = ["rare"] * 5 + ["common"] * 194 + [None]
    folds = folds_of(X, y)
    assert sorted(folds[:5]) == [0, 1, 2, 3, 4]
    assert_balanced(folds, 5)
    assert stay_together(ClusterGroupSplitter().get_groups(X, y), folds)
    with pytest.warns(SplitWarning, match="class 'rare' of y"):
        assert len(set(folds_of(X[2:], y[2:])[:3])) == 3


def test_many_tasks_with_missing_labels():
    rng = np.random.default_rng(0)
    halogen = [float("Cl" in smiles) for smiles in SMILES]
    y = pd.DataFrame({"logS": LOG_S, "chloro": halogen, "rare": LOG_S < -8, "none": np.nan})
    y = y.astype(float).mask(rng.random(y.shape) < 0.3)
    folds = folds_of(SMILES, y)
    for strata in (pd.qcut(y["logS"], 4), y["chloro"], y["rare"]):
        assert_spanned(strata, folds)


@quiet
def test_the_labelled_rows_of_a_sparse_target_follow_the_sizes():
    y = np.where([smiles.count("Cl") > 1 for smiles in SMILES], LOG_S, np.nan)
    labelled = [np.isfinite(y[rows]).sum() for rows in cluster_split(SMILES, y)]
    np.testing.assert_allclose(labelled, np.multiply([0.8, 0.1, 0.1], sum(labelled)), 0.15, 1)


def test_warnings_point_at_the_callers_line():
    series = [f"c1ccccc1CCCCCCCC{'C' * n}N" for n in range(5)] + ["CCO"] * 40
    with pytest.warns(SplitWarning) as caught:
        selection.cross_val_score(
            make_pipeline(FingerprintTransformer(), Ridge()),
            series,
            np.arange(45.0),
            cv=ClusterGroupSplitter(2),
        )
    assert {w.filename for w in caught if w.category is SplitWarning} == {__file__}


def test_stratify():
    folds = folds_of(SMILES, LOG_S, stratify=True)
    assert (pd.Series(LOG_S).groupby(folds).mean() - LOG_S.mean()).abs().max() <= 0.2 * LOG_S.std()
    np.testing.assert_array_equal(folds_of(FEW, FEW_LOG_S, stratify=False), folds_of(FEW))


@quiet
@pytest.mark.parametrize(
    "params",
    [{}, {"metric": "levenshtein"}, {"featurizer": FingerprintTransformer("rdkit")}],
)
def test_one_compound_is_never_on_both_sides(params):
    pairs = [
        ("OCC", "CCO"),
        ("CC(=O)O", "CC(=O)[O-].[Na+]"),
        ("Oc1ccccn1", "O=c1cccc[nH]1"),
        ("C[C@H](N)C(=O)O", "C[C@@H](N)C(=O)O"),
        ("[CH3:1][Cl:2]", "CCl"),
    ]
    folds = folds_of([smiles for pair in pairs for smiles in pair], **params)
    assert same_partition(folds, np.arange(10) // 2)


@quiet
@pytest.mark.parametrize(
    "params", [{"metric": "levenshtein"}, {"featurizer": FingerprintTransformer()}]
)
def test_compounds_do_not_fuse_fixed_clusters(params):
    salts = [f"OS(=O)(=O)c1ccc(C)cc1.{smiles}" for smiles in FEW[::4]]
    sets = cluster_split([*FEW, *salts], n_clusters=8, sizes=None, **params)
    assert len(sets) >= 7


def test_groups_that_join_fixed_clusters_are_reported():
    with pytest.warns(SplitWarning, match="Only 2 of the 3 clusters"):
        cluster_split(planted(2, 2, 2)[0], n_clusters=3, sizes=None, groups=[0, 1, 1, 2, 3, 4])


def test_a_survival_target_is_two_tasks():
    y = np.rec.fromarrays([FEW_LOG_S < -5, FEW_LOG_S], names="event,time")
    assert_spanned(y["event"], folds_of(FEW, y))


@quiet
def test_a_series_that_fills_a_fold_is_not_simply_repeated(data_dir):
    bace = pd.read_csv(data_dir / "labelled/bace.csv")
    splits = ClusterGroupSplitter(n_repeats=3).split(bace["smiles"], bace["pIC50"])
    tests = [set(test) for _, test in splits]
    assert max(len(a & b) / len(a | b) for a, b in combinations(tests, 2)) < 0.7


def test_repeats_that_cannot_differ_are_reported():
    with pytest.warns(SplitWarning, match="100% the same"):
        list(ClusterGroupSplitter(n_clusters=5, n_repeats=2).split(planted(*[9] * 5)[0]))


def test_fewer_distinct_molecules_than_folds():
    with pytest.raises(ValueError, match="5 folds of only 2 distinct"):
        folds_of(["CCO", "OCC", "C(C)O", "CCN", "NCC", "CCO"])


def test_repeats_differ(default_folds):
    splitter = ClusterGroupSplitter(n_repeats=5)
    splits = list(splitter.split(SMILES, LOG_S))
    assert len(splits) == splitter.get_n_splits() == 25
    repeats = [fold_labels(splits[first : first + 5], len(SMILES)) for first in range(0, 25, 5)]
    np.testing.assert_array_equal(repeats[0], default_folds)
    assert max(adjusted_rand_score(*pair) for pair in combinations(repeats, 2)) < 0.5
    for folds in repeats:
        assert_balanced(folds, 5)


@pytest.mark.parametrize(("n_splits", "test_size"), [(1, 0.25), (5, 0.1), (5, 0.3), (3, 120)])
def test_hold_out_splits(n_splits, test_size):
    splits = list(ClusterGroupSplitter(n_splits, test_size=test_size).split(FEW, FEW_LOG_S))
    assert len({tuple(test) for _, test in splits}) == n_splits
    wanted = test_size * len(FEW) if test_size < 1 else test_size
    for train, test in splits:
        assert abs(len(test) - wanted) <= max(0.05 * wanted, 1)
        assert sorted([*train, *test]) == list(range(len(FEW)))


def test_max_similarity_is_a_guarantee():
    smiles = [*SMILES[:600], "CCCCCCO.[Na+].[Cl-]", "CCCCCC[O-].[K+]"]
    plain = tanimoto_similarity(morgan_bits(smiles))
    standard = tanimoto_similarity(FingerprintTransformer(standardize=True).fit_transform(smiles))
    with pytest.warns(SplitWarning, match="left .* rows out") as caught:
        splits = list(ClusterGroupSplitter(max_similarity=0.4).split(smiles))
    assert_balanced(fold_labels(splits, len(smiles)), 5)
    for train, test in splits:
        assert max(plain[np.ix_(train, test)].max(), standard[np.ix_(train, test)].max()) < 0.4
    left_out = [len(smiles) - len(train) - len(test) for train, test in splits]
    assert str(left_out) in str(caught[0].message)


@quiet
def test_max_similarity_refusals():
    with pytest.raises(ValueError, match="bounded by 1"):
        folds_of(planted(9, 9)[0], max_similarity=0.4)
    alkanols = ["C" * length + "O" for length in range(2, 6)]
    with pytest.raises(ValueError, match="be empty"):
        folds_of(alkanols, n_splits=2, max_similarity=0.1)
    others = ["c1ccccc1", "ClCl", "N#N", "BrBr"]
    with pytest.raises(ValueError, match="lose class 1"):
        folds_of(alkanols + others, [1] * 4 + [0] * 4, n_splits=2, max_similarity=0.2)


@quiet
@pytest.mark.parametrize(
    ("make", "params"),
    [
        (lambda: [Chem.MolFromSmiles(s) for s in FEW], {}),
        (lambda: pd.DataFrame({"smiles": FEW}, index=FEW_LOG_S), {}),
        (lambda: pd.Series(list(morgan_bits(FEW))), {"metric": "jaccard", "max_similarity": 0.6}),
        (lambda: sparse.csr_array(morgan_bits(FEW)), {}),
        (lambda: [f"{s}>>{s}.O" for s in FEW], {}),
        (lambda: [f"{s}>>C" for s in FEW], {"featurizer": FingerprintTransformer("difference")}),
        (lambda: ["MKV" + s[::-1] for s in FEW], {"metric": "levenshtein"}),
        (lambda: pairwise_dissimilarities(FEW), {"metric": "precomputed"}),
        (lambda: np.random.default_rng(0).dirichlet([1] * 3, (40, 3)), {}),
        (lambda: list(range(40)), {"metric": lambda a, b: abs(a - b)}),
    ],
)
def test_kinds_of_input(make, params):
    assert_balanced(folds_of(make(), **params), 5)


def test_equal_rows_of_a_precomputed_matrix_stay_together():
    points = np.arange(10.0).repeat(3)[:, None]
    folds = folds_of(squareform(pdist(points)), metric="precomputed")
    assert stay_together(points.ravel(), folds)


@quiet
@pytest.mark.parametrize("clusterer", [KMeans(12), DBSCAN(0.6, min_samples=2, metric="cosine")])
def test_any_clusterer_keeps_its_clusters_whole(clusterer):
    groups = ClusterGroupSplitter(clusterer=clusterer).get_groups(FEW)
    folds = folds_of(FEW, clusterer=clusterer)
    assert stay_together(groups, folds)
    np.testing.assert_array_equal(folds_of(FEW[::-1], clusterer=clusterer)[::-1], folds)
    assert not hasattr(clusterer, "labels_")


@quiet
@pytest.mark.parametrize("routing", [False, True])
def test_inside_scikit_learn(routing):
    cv = pickle.loads(pickle.dumps(ClusterGroupSplitter(3)))
    model = make_pipeline(FingerprintTransformer(n_bits=256), Ridge())
    grid, y = {"ridge__alpha": [1, 10]}, FEW_LOG_S
    bits = FingerprintTransformer(n_bits=64).fit_transform(FEW)
    with sklearn.config_context(enable_metadata_routing=routing):
        search = selection.GridSearchCV(model, grid, cv=cv, error_score="raise")
        assert np.isfinite(selection.cross_val_score(search, FEW, y, cv=cv)).all()
        assert selection.HalvingGridSearchCV(model, grid, cv=cv).fit(FEW, y).n_splits_ == 3
        assert selection.cross_val_predict(model, FEW, y, cv=cv).shape == y.shape
        assert StackingRegressor([("ridge", model)], cv=cv).fit(FEW, y).score(FEW, y) > 0
        assert LassoCV(cv=cv, alphas=3).fit(bits, y).mse_path_.shape == (3, 3)
        assert np.isfinite(selection.learning_curve(model, FEW, y, cv=cv)[2]).all()
        classifier = make_pipeline(FingerprintTransformer(), LogisticRegression())
        assert CalibratedClassifierCV(classifier, cv=cv).fit(FEW, y > -3).score(FEW, y > -3) > 0.6
        groups = np.arange(len(y)) % 9
        passed = {"params": {"groups": groups}} if routing else {"groups": groups}
        result = selection.cross_validate(model, FEW, y, cv=cv, return_indices=True, **passed)
        assert [len(set(groups[test])) for test in result["indices"]["test"]] == [3, 3, 3]


@pytest.mark.parametrize("sizes", [(0.8, 0.1, 0.1), (0.5, 0.5), (70, 20, 5, 5)])
def test_cluster_split_sizes(sizes):
    sets = cluster_split(SMILES, LOG_S, sizes=sizes)
    assert sorted(np.concatenate(sets)) == list(range(len(SMILES)))
    wanted = len(SMILES) * np.divide(sizes, sum(sizes))
    np.testing.assert_allclose([len(rows) for rows in sets], wanted, rtol=0.05)


def test_cluster_split_as_the_clusters_fall():
    X, clusters = planted(3, 9, 1, 5)
    sets = cluster_split(X, n_clusters=4, sizes=None)
    assert [set(clusters[rows]) for rows in sets] == [{1}, {3}, {0}, {2}]
    with pytest.raises(ValueError, match="needs n_clusters"):
        cluster_split(X, sizes=None)
    with pytest.raises(ValueError, match="sum to 1"):
        cluster_split(X, sizes=(0.8, 0.1))


@pytest.mark.parametrize(
    "params",
    [
        {"n_splits": 1},
        {"n_repeats": 0},
        {"test_size": 1.0},
        {"test_size": 99},
        {"stratify": "yes"},
        {"max_similarity": 40},
        {"featurizer": "morgan"},
        {"clusterer": "kmeans"},
        {"n_clusters": 5, "clusterer": KMeans()},
        {"groups": [1, 2]},
        {"groups": [None, *range(17)]},
        {"y": [1, 2]},
    ],
)
def test_bad_arguments_are_named(params):
    with pytest.raises(ValueError, match=next(iter(params))):
        folds_of(planted(9, 9)[0], **params)
