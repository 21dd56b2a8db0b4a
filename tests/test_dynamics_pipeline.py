import numpy as np
import pytest
from deeptime.data import double_well_discrete
from deeptime.markov.msm import MarkovStateModel, MaximumLikelihoodMSM
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.spatial.distance import jensenshannon, pdist
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline

from skmvca import (
    MinVarianceClustering,
    RegularSpaceDiscretizer,
    TransitionMatrixTransformer,
    coarse_grain,
    state_differences,
)
from skmvca.datasets import load_tripeptides


@pytest.fixture(scope="module")
def peptides():
    return load_tripeptides()


def pipeline(spacing=0.6, lagtime=10, **params):
    discretizer = RegularSpaceDiscretizer(spacing, period=2 * np.pi)
    return make_pipeline(
        TransitionMatrixTransformer(lagtime, discretizer=discretizer, **params),
        MinVarianceClustering(4),
    )


@pytest.mark.parametrize(
    "params", [{}, {"spacing": 0.4}, {"lagtime": 1}, {"flatten": True}, {"reversible": True}]
)
def test_tripeptides_group_by_the_position_of_proline(peptides, params):
    model = pipeline(**params)
    assert adjusted_rand_score(peptides.target, model.fit_predict(peptides.data)) == 1
    assert model[-1].metric_ == "sqrt_js"
    assert np.bincount(peptides.target).tolist() == [13, 14, 13, 2]


@pytest.mark.parametrize("method", ["single", "average", "complete"])
def test_other_linkages_miss_the_groups(peptides, method):
    matrices = pipeline()[0].fit_transform(peptides.data)
    assert matrices.shape == (42, 55, 55)
    labels = MinVarianceClustering(4, linkage=method).fit_predict(matrices)
    condensed = pdist(
        np.arange(42)[:, None],
        lambda i, j: jensenshannon(matrices[int(i[0])], matrices[int(j[0])], axis=1).sum(),
    )
    assert adjusted_rand_score(labels, cut_tree(linkage(condensed, method), 4)[:, 0]) == 1
    assert 0.48 < adjusted_rand_score(peptides.target, labels) < 0.58


def test_a_fitted_pipeline_places_new_mutants(peptides):
    model = pipeline().fit(peptides.data[:-6])
    assert_array_equal(model.predict(peptides.data[-6:]), np.tile(model[-1].labels_[:3], 2))


def test_grid_search_over_lag_and_spacing(peptides):
    systems = [run[: 1000 + 5 * index] for index, run in enumerate(peptides.data)]
    grid = {
        "transitionmatrixtransformer__lagtime": [1, 10],
        "transitionmatrixtransformer__discretizer__min_distance": [0.6, 1.2],
    }
    search = GridSearchCV(pipeline(), grid, cv=KFold(2), error_score="raise").fit(systems)
    scores = search.cv_results_["mean_test_score"]
    assert np.isfinite(scores).all()
    assert len(set(scores)) == 4


@pytest.mark.parametrize(("n_states", "stay", "lagtime"), [(30, 100, 1), (100, 100, 10)])
def test_length_alone_makes_no_clusters(n_states, stay, lagtime):
    weights = np.random.default_rng(0).random((n_states, n_states)) + stay * np.eye(n_states)
    chain = MarkovStateModel(weights / weights.sum(axis=1, keepdims=True))
    lengths = [10_000, 100_000] * 20
    systems = [chain.simulate(n, start=0, seed=seed) for seed, n in enumerate(lengths, 1)]

    def agreement_with_length(equalize):
        matrices = TransitionMatrixTransformer(lagtime, equalize=equalize).fit_transform(systems)
        return adjusted_rand_score(lengths, MinVarianceClustering(2).fit_predict(matrices))

    assert agreement_with_length(equalize=True) <= 0.1
    assert agreement_with_length(equalize=False) > 0.9


@pytest.mark.parametrize("reversible", [False, True])
def test_double_well_splits_where_pcca_does(reversible):
    trajectory = double_well_discrete().dtraj
    model = TransitionMatrixTransformer(10, reversible=reversible)
    [matrix] = model.fit_transform([trajectory])
    labels, coarse = coarse_grain(matrix, 2)
    assert_array_equal(labels, model.states_ > 50)
    assert model.states_[[0, -1]].tolist() == [18, 84]
    peer = MaximumLikelihoodMSM(lagtime=10).fit_fetch(trajectory)
    assert adjusted_rand_score(labels, peer.pcca(2).assignments) == 1
    populations = np.bincount(labels, model.stationary_distributions()[0])
    assert_allclose(populations @ coarse, populations)
    weighted = coarse_grain(matrix, 2, populations=model.stationary_distributions()[0])[0]
    assert_array_equal(weighted, labels)


def test_without_refinement_macrostates_are_wards_clusters_of_the_rows():
    T = np.random.default_rng(0).dirichlet(np.ones(30), 30)
    expected = cut_tree(linkage(pdist(T, "jensenshannon"), "ward"), 4)[:, 0]
    assert_array_equal(coarse_grain(T, 4, refine=False)[0], expected)


def test_coarse_matrix_weighs_states_by_population():
    T = np.array([[0.7, 0.3, 0], [0.4, 0.4, 0.2], [0, 0.1, 0.9]])
    labels, coarse = coarse_grain(T, 2, populations=[3, 1, 5])
    assert labels.tolist() == [0, 0, 1]
    assert_allclose(coarse, [[0.95, 0.05], [0.1, 0.9]])
    assert_allclose(coarse_grain(T, 3)[1], T)


def test_coarse_graining_keeps_disconnected_and_unpopulated_states():
    T = [[0.6, 0.4, 0, 0], [0.5, 0.5, 0, 0], [0, 0, 1, 0], [0, 0, 0.1, 0.9]]
    assert_allclose(coarse_grain(T, 3)[1], [[1, 0, 0], [0, 1, 0], [0, 0.1, 0.9]])


@pytest.mark.parametrize(
    ("T", "n", "message"),
    [(np.ones((2, 3)) / 3, 2, "square"), ([[1, 0], [2, 3]], 2, "row 1"), (np.eye(2), 3, "3")],
)
def test_coarse_graining_refuses(T, n, message):
    with pytest.raises(ValueError, match=message):
        coarse_grain(T, n)


def test_populations_keep_a_rare_state_from_being_a_macrostate():
    counts = np.array([[600, 400, 0, 0], [400, 600, 10, 0], [0, 10, 900, 1], [1, 0, 0, 0]])
    counts = np.pad(counts, (0, 1))
    counts[2, 4] = counts[4, 3] = 1
    T = counts / counts.sum(axis=1, keepdims=True)
    with pytest.warns(UserWarning, match="not metastable.*populations="):
        coarse_grain(T, 3)
    labels = coarse_grain(T, 3, populations=counts.sum(axis=1))[0]
    assert labels[:3].tolist() == [0, 1, 2]
    assert coarse_grain(np.eye(3), 3, populations=[1, 0, 0])[0].tolist() == [0, 1, 2]


def test_alanine_dipeptide_has_no_third_macrostate_at_a_long_lag(data_dir):
    with np.load(data_dir / "dynamics" / "ala2_phi_psi.npz") as archive:
        runs = list(archive.values())
    states = RegularSpaceDiscretizer(0.6, period=2 * np.pi)
    model = TransitionMatrixTransformer(50, discretizer=states)
    [T], [populations] = model.fit_transform([runs]), model.stationary_distributions()
    with pytest.warns(UserWarning, match="not metastable"):
        labels = coarse_grain(T, 3, populations=populations)[0]
    assert np.bincount(labels, populations).min() > 0.01


def test_weighted_state_differences_rank_the_helical_state_first():
    systems, target = load_tripeptides(return_X_y=True)
    states = RegularSpaceDiscretizer(0.6, period=2 * np.pi)
    model = TransitionMatrixTransformer(10, discretizer=states)
    matrices, second, third = model.fit_transform(systems), target == 1, target == 2
    weights = model.stationary_distributions()[second | third].mean(axis=0)
    top = state_differences(
        matrices[second], matrices[third], row_weights=weights, subtract_within=True
    ).argsort()[::-1][:3]
    center = model.discretizer_.cluster_centers_[model.states_[top[0]]]
    assert np.degrees(center).round().tolist() == [-72, -7]
    assert weights[top].min() > 0.05
