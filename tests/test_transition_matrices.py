import pickle

import numpy as np
import pandas as pd
import pytest
from deeptime.markov import TransitionCountEstimator
from deeptime.markov.msm import MarkovStateModel, MaximumLikelihoodMSM
from hypothesis import assume, given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from sklearn.cluster import DBSCAN, KMeans
from sklearn.decomposition import PCA
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from skmvca import RegularSpaceDiscretizer, SamplingWarning, TransitionMatrixTransformer
from skmvca.dynamics._estimation import estimate_transition_matrix

pytestmark = pytest.mark.filterwarnings("error", "ignore:Using eigenvalues")
runs = st.lists(st.lists(st.integers(-1, 5), max_size=30), min_size=1, max_size=3)


def simulate(n_frames, n_states=8, seed=0, stay=3):
    matrix = np.random.default_rng(0).random((n_states, n_states)) + stay * np.eye(n_states)
    model = MarkovStateModel(matrix / matrix.sum(axis=1, keepdims=True))
    return model.simulate(n_frames, start=0, seed=seed + 1)


def pairs_of(system, lagtime):
    pairs = [pair for run in system for pair in zip(run, run[lagtime:], strict=False)]
    return [pair for pair in pairs if min(pair) >= 0]


@pytest.mark.parametrize("reversible", [False, True])
@pytest.mark.parametrize(("n_states", "lagtime", "stay"), [(8, 1, 3), (30, 7, 300)])
def test_agrees_with_deeptime(reversible, n_states, lagtime, stay):
    systems = [simulate(20_000, n_states, seed, stay) for seed in range(2)]
    model = TransitionMatrixTransformer(lagtime, reversible=reversible)
    matrices = model.fit_transform(systems)
    assert_array_equal(model.transform(systems), matrices)
    for index, system in enumerate(systems):
        counts = TransitionCountEstimator(lagtime, "sliding").fit_fetch(system)
        peer = MaximumLikelihoodMSM(reversible=reversible, maxerr=1e-13).fit_fetch(counts)
        assert_array_equal(model.counts_[index].toarray(), counts.count_matrix)
        assert_allclose(matrices[index], peer.transition_matrix, atol=1e-10)
        assert_allclose(model.stationary_distributions()[index], peer.stationary_distribution)
        assert_allclose(model.implied_timescales()[index], peer.timescales(3))


def test_reversible_estimate_far_from_equilibrium():
    downhill = [[i, i + 1] for i in range(40)] * 200 + [[i + 1, i] for i in range(40)]
    # Any matrix on a chain is reversible, so both estimates are the same.
    plain = TransitionMatrixTransformer().fit_transform([downhill])
    reversible = TransitionMatrixTransformer(reversible=True).fit_transform([downhill])
    assert_allclose(reversible, plain, atol=1e-9)


@given(st.integers(2, 40), st.integers(1, 7), st.integers(0, 999))
def test_reversible_estimate_converges_on_lopsided_counts(n_states, decades, seed):
    rng = np.random.default_rng(seed)
    shape = (n_states, n_states)
    counts = (10 ** rng.uniform(0, decades, shape) * (rng.random(shape) < 0.1)).astype(int)
    counts[0, 1] += 1
    matrix = estimate_transition_matrix(csr_array(counts), reversible=True)
    assert (matrix[counts > 0] > 0).all()
    # At the maximum, the model expects as many crossings between two states as were seen.
    expected = counts.sum(axis=1, keepdims=True) * matrix
    assert_allclose(expected + expected.T, counts + counts.T, rtol=1e-9)


@given(runs, st.integers(1, 4), st.booleans(), st.sampled_from([1, 10**12]))
def test_any_runs_give_the_right_counts_and_stochastic_rows(system, lagtime, reversible, scale):
    system = [[label * scale for label in run] for run in system]
    pairs = pairs_of(system, lagtime)
    assume(pairs)
    model = TransitionMatrixTransformer(lagtime, reversible=reversible)
    [matrix] = model.fit_transform([system])
    states = sorted({label for run in system for label in run if label >= 0})
    expected = np.array([[pairs.count((start, end)) for end in states] for start in states])
    assert model.states_.tolist() == states
    assert_array_equal(model.counts_[0].toarray(), expected)
    assert_allclose(matrix.sum(axis=1), 1)
    assert (matrix[expected > 0] > 0).all()
    [populations] = model.stationary_distributions()
    assert populations.sum() == pytest.approx(1)
    if connected_components(expected, connection="strong")[0] == 1:
        assert_allclose(populations @ matrix, populations)
        if reversible:
            flux = populations[:, None] * matrix
            assert_allclose(flux, flux.T, atol=1e-12)


def test_states_are_shared_and_empty_rows_hold_the_systems_frequencies():
    matrices = TransitionMatrixTransformer().fit_transform([[0, 1, 0, 1], [1, 2, 1, 2]])
    assert_array_equal(matrices[0], [[0, 1, 0], [1, 0, 0], [0.5, 0.5, 0]])
    assert_array_equal(matrices[1], [[0, 0.5, 0.5], [0, 0, 1], [0, 1, 0]])


@pytest.mark.parametrize("gap", [-1, -7, np.nan, None])
def test_gaps(gap):
    model = TransitionMatrixTransformer().fit([[0, 1, 1, gap, 4, 1, 2, 0]])
    assert model.n_transitions_.tolist() == [5]


@pytest.mark.parametrize("reversible", [False, True])
def test_disconnected_runs_lose_nothing(reversible):
    model = TransitionMatrixTransformer(reversible=reversible)
    [matrix] = model.fit_transform([[[0, 1] * 500, [2, 3, 4, 2]]])
    assert matrix.shape == (5, 5)
    assert not matrix[:2, 2:].any()
    assert not matrix[2:, :2].any()
    assert_allclose(model.stationary_distributions()[0] * 1002, [499.5, 499.5, 1, 1, 1])


def test_a_last_new_state_does_not_absorb_the_population():
    model = TransitionMatrixTransformer().fit([[*simulate(5000), 99, 99]])
    assert model.stationary_distributions()[0, -1] == pytest.approx(1 / 5000)
    assert np.isfinite(model.implied_timescales()).all()


def test_timescales_over_lags():
    systems = [simulate(50_000, 2, stay=20)]
    model = TransitionMatrixTransformer().fit(systems)
    scan = model.implied_timescales(systems, lagtimes=[1, 5], n_timescales=2)
    assert scan.shape == (2, 1, 2)
    assert scan[1, 0, 0] == pytest.approx(scan[0, 0, 0], rel=0.05)
    assert np.isnan(scan[..., 1]).all()
    with pytest.warns(SamplingWarning, match="leave out up to 50%"):
        model.implied_timescales([[0] * 100 + [1] * 100])


@pytest.mark.parametrize("largest", [70_000, 2**40])
def test_state_names_and_new_states(largest):
    model = TransitionMatrixTransformer(equalize=False).fit([[10, 500, largest, 10]])
    assert model.states_.tolist() == [10, 500, largest]
    with pytest.warns(SamplingWarning, match=r"system 0 \(2 of 6 frames\)"):
        [matrix] = model.transform([[10, 10, 7, largest + 5, 500, 10]])
    assert_array_equal(matrix, [[1, 0, 0], [1, 0, 0], [0.75, 0.25, 0]])
    with pytest.raises(ValueError, match="not seen in fit"):
        model.transform([[1, 2, 3]])


def test_lag_longer_than_a_system():
    with pytest.raises(ValueError, match=r"system 1 at lagtime 3: its longest run has 3 frames"):
        TransitionMatrixTransformer(3).fit([[0, 1, 0, 1], [0, 1, 0]])


def test_only_long_systems_are_thinned_and_the_number_is_fixed_at_fit():
    systems = [simulate(length + 1, seed=length) for length in (1000, 1250, 9000)]
    model = TransitionMatrixTransformer()
    matrices = model.fit_transform(systems)
    full = TransitionMatrixTransformer(equalize=False).fit(systems)
    assert model.n_transitions_.tolist() == [1000, 1250, 9000]
    assert model.n_transitions_used_.tolist() == [1000, 1250, 1000]
    assert_array_equal(matrices[:2], full.transform(systems[:2]))
    assert_array_equal(model.transform(systems[2:]), matrices[2:])
    assert_array_equal(model.stationary_distributions(), full.stationary_distributions())
    assert_array_equal(model.implied_timescales(), full.implied_timescales())
    with pytest.warns(SamplingWarning, match=r"Too short: system 1 \(499\)"):
        model.transform([systems[0], systems[0][:500]])


def test_thinning_samples_the_whole_run():
    phases = np.repeat(np.arange(5), 2000)
    model = TransitionMatrixTransformer().fit([np.arange(1001) % 5, phases])
    assert_array_equal(model.transform([phases])[0], np.eye(5))


def test_thinning_does_not_lock_onto_a_period():
    matrices = TransitionMatrixTransformer().fit_transform([[0, 1] * 50 + [0], [0, 1] * 500 + [0]])
    assert_array_equal(matrices[0], matrices[1])


def test_a_very_short_system_is_named():
    systems = pd.Series({"wild": simulate(5000), "A12G": simulate(5000), "crashed": simulate(99)})
    with pytest.raises(ValueError, match=r"system crashed \(98\): under a twentieth"):
        TransitionMatrixTransformer().fit(systems)
    assert len(TransitionMatrixTransformer(equalize=False).fit_transform(systems)) == 3


def test_losing_a_barrier_crossing_is_flagged():
    basin = simulate(3000, 3)
    there_and_back = np.concatenate([basin, basin + 3, basin])
    with pytest.warns(SamplingWarning, match="connectivity of system 1"):
        model = TransitionMatrixTransformer().fit([basin[:900], there_and_back])
    assert_allclose(model.cut_off_share_, [0, 1 / 3], atol=0.01)


@pytest.mark.parametrize(
    "discretizer",
    [
        RegularSpaceDiscretizer(2),
        KMeans(3, random_state=0),
        make_pipeline(StandardScaler(), KMeans(3, random_state=0)),
    ],
)
def test_any_discretizer_gives_shared_states_and_skips_nan(discretizer):
    labels = [np.array([0, 0, 1, -1, 1, 0]), [np.array([1, 2, 2]), np.array([2, 1])]]
    places = np.array([[0, 0], [5, 5], [9, 0], [np.nan, 1]], dtype=np.float32)
    systems = [places[labels[0]], [places[run] for run in labels[1]]]
    model = TransitionMatrixTransformer(discretizer=discretizer).fit(systems)
    order = model.discretizer_.predict(places[:3].astype(float))
    expected = TransitionMatrixTransformer().fit_transform(labels)
    assert_array_equal(model.transform(systems)[:, order][:, :, order], expected)
    assert_array_equal(
        pickle.loads(pickle.dumps(model)).transform(systems), model.transform(systems)
    )


def test_containers():
    first, second = simulate(50, 3), simulate(50, 3, seed=1)
    expected = TransitionMatrixTransformer().fit_transform([first, second])
    for X in (
        np.array([first, second], dtype=np.uint8),
        pd.DataFrame([first, second]),
        pd.Series([first, second], index=[1, 0]),
        (pd.Series(first, index=range(50, 0, -1)), [second.astype(float)]),
        [first[:, None], [second, []]],
    ):
        assert_array_equal(TransitionMatrixTransformer().fit_transform(X), expected)


@pytest.mark.parametrize(
    ("X", "features"),
    [
        ([0, 1, 0, 1], False),
        ([np.zeros((9, 2), dtype=int)], False),
        ([[[0, 1], 0]], False),
        ([["helix", "coil"]], False),
        ({"a": [0, 1]}, False),
        ([], False),
        (np.zeros((9, 2)), True),
        ([[[0.1, 0.2], [0.3, 0.4]]], True),
    ],
)
def test_unclear_nesting_shows_the_accepted_forms(X, features):
    discretizer = RegularSpaceDiscretizer(1) if features else None
    with pytest.raises(ValueError, match=r"\(n_frames, n_features\), or a list of such runs"):
        TransitionMatrixTransformer(discretizer=discretizer).fit(X)


@pytest.mark.parametrize(
    ("params", "X", "message"),
    [
        ({}, [[0, 1], [0, 0.5]], "system 1 has 0.5 at frame 1"),
        ({}, [[0, np.inf]], "infinite at frame 1"),
        ({}, [[-1, -1]], "every frame is a gap"),
        ({"lagtime": 0}, [[0, 1]], "lagtime"),
        ({"equalize": "no"}, [[0, 1]], "equalize"),
        ({"discretizer": DBSCAN()}, [np.eye(2)], "must have fit and predict"),
        ({"discretizer": KMeans()}, [np.eye(2), np.eye(3)], "System 1 has 3 features"),
    ],
)
def test_bad_input(params, X, message):
    with pytest.raises(ValueError, match=message):
        TransitionMatrixTransformer(**params).fit(X)


def test_refuses_matrices_that_cannot_fit():
    with pytest.raises(MemoryError, match="1,000,000 states"):
        TransitionMatrixTransformer().fit_transform([np.arange(1_000_000)])


def test_unfitted():
    with pytest.raises(NotFittedError):
        TransitionMatrixTransformer().transform([[0, 1]])


def test_flattened_matrices_feed_pandas_and_pca():
    systems = pd.Series({f"m{seed}": 10 * simulate(200, 2, seed) for seed in range(4)})
    model = TransitionMatrixTransformer(flatten=True).set_output(transform="pandas")
    frame = model.fit_transform(systems)
    assert frame.columns.tolist() == ["0->0", "0->10", "10->0", "10->10"]
    assert frame.index.tolist() == ["m0", "m1", "m2", "m3"]
    assert make_pipeline(model, PCA(2)).fit_transform(list(systems)).shape == (4, 2)
    with pytest.raises(ValueError, match="needs flatten=True"):
        TransitionMatrixTransformer().set_output(transform="pandas")


def test_alanine_dipeptide_has_the_timescales_that_deeptime_finds(data_dir):
    with np.load(data_dir / "dynamics" / "ala2_phi_psi.npz") as archive:
        system = list(archive.values())
    discretizer = RegularSpaceDiscretizer(0.6, period=2 * np.pi)
    model = TransitionMatrixTransformer(10, discretizer=discretizer, reversible=True).fit([system])
    labels = [model.discretizer_.predict(run) for run in system]
    counts = TransitionCountEstimator(10, "sliding").fit_fetch(labels).submodel_largest()
    peer = MaximumLikelihoodMSM(maxerr=1e-13).fit_fetch(counts)
    assert_allclose(model.implied_timescales()[0], peer.timescales(3), rtol=1e-6)
