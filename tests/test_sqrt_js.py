from decimal import Decimal, localcontext

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import jensenshannon

from skmvca import state_differences
from skmvca.metrics._sqrt_js import TransitionPoints, looks_like_transition_matrices


def random_matrices(n_systems, n_states, density=1.0, seed=0):
    rng = np.random.default_rng(seed)
    shape = (n_systems, n_states, n_states)
    stack = rng.random(shape) ** 4 * (rng.random(shape) < density) + 0.01 * np.eye(n_states)
    return stack / stack.sum(axis=2, keepdims=True)


def distances(X, **params):
    points = TransitionPoints(X, **params)
    everything = np.arange(len(points))
    return points.block(everything, everything)


def by_state(first, second):
    """SciPy's value for each pair and state. It is NaN where rounding makes JS negative."""
    with np.errstate(invalid="ignore"):
        return np.nan_to_num(jensenshannon(first[:, None], second[None], axis=3))


@given(st.integers(1, 40), st.integers(1, 20), st.floats(0, 1), st.integers(0, 999))
def test_equals_scipy_whatever_else_is_asked_for(n_systems, n_states, density, seed):
    X = random_matrices(n_systems, n_states, density, seed)
    found = distances(X)
    assert_allclose(found, by_state(X, X).sum(axis=2), rtol=0, atol=1e-7)
    rows, columns = np.random.default_rng(seed).integers(n_systems, size=(2, 19))
    assert_array_equal(TransitionPoints(X).block(rows, columns), found[np.ix_(rows, columns)])


def test_is_the_sum_of_roots_not_the_root_of_the_sum():
    assert distances([np.eye(2), [[0, 1], [1, 0]]])[0, 1] == pytest.approx(1.6651, abs=5e-5)


@pytest.mark.parametrize("gap", [2.0**-power for power in (3, 10, 12, 14, 20, 30, 50)])
def test_nearly_equal_rows_keep_their_digits(gap):
    p, q = [0.25, 0.75], [0.25 + gap, 0.75 - gap]
    with localcontext(prec=80):
        pairs = [(Decimal(a), Decimal(b)) for a, b in zip(p + q, q + p, strict=True)]
        exact = (sum(a * (2 * a / (a + b)).ln() for a, b in pairs) / 2).sqrt()
    assert distances([[p, p], [q, p]])[0, 1] == pytest.approx(float(exact), rel=1e-8, abs=0)


def test_never_nan():
    x = np.nextafter(0.5, 0)
    X = [[[x, 1 - x], [5e-324, 1]], [[1 - x, x], [1e-300, 1]], [[x, 1 - x], [0, 1]]]
    assert distances(X).max() < 1e-15


def test_equal_systems_are_exactly_zero_apart_and_share_a_key():
    X = random_matrices(3, 9, 0.5)[[0, 1, 0, 2]]
    keys = TransitionPoints(X).sort_keys()
    assert distances(X)[0, 2] == 0
    assert keys[0] == keys[2]
    assert len(set(keys)) == 3
    assert_array_equal(TransitionPoints(X[::-1]).sort_keys(), keys[::-1])


def test_every_container_gives_the_same_distances():
    X = random_matrices(5, 6, 0.5)
    flat = X.reshape(5, -1)
    for same in (flat, X.tolist(), np.asfortranarray(X), sparse.csr_array(flat)):
        assert_array_equal(distances(same), distances(X))
    assert_allclose(distances(X.astype(np.float32)), distances(X), atol=1e-6)


def test_row_weights_carry_over_to_new_systems():
    X, weights = random_matrices(7, 4, 0.6), [0.5, 0, 2, 1]
    points = TransitionPoints(X[:4], row_weights=weights).extended(X[4:])
    assert_allclose(points.block(np.arange(4, 7), np.arange(4)), by_state(X[4:], X[:4]) @ weights)
    with pytest.raises(ValueError, match="have 3 states, but the others have 4"):
        points.extended(random_matrices(1, 3))


@pytest.mark.parametrize("weights", [[1, 1], [1, -1, 1], [0, 0, 0], [1, np.nan, 1], "population"])
def test_bad_row_weights(weights):
    with pytest.raises(ValueError, match="row_weights must"):
        TransitionPoints(random_matrices(2, 3), row_weights=weights)


@pytest.mark.parametrize(
    ("row", "cause"),
    [([0, 0], "is empty"), ([3, 4], "sums to 7"), ([1.5, -0.5], "negative"), ([np.nan, 1], "NaN")],
)
def test_bad_rows_are_named(row, cause):
    X = random_matrices(3, 2)
    X[2, 1] = row
    with pytest.raises(ValueError, match=f"row 1 of system 2 .*{cause}"):
        TransitionPoints(X)


@pytest.mark.parametrize("X", [np.ones((2, 5)), np.ones((2, 2, 3)), [np.eye(2), np.eye(3)], []])
def test_bad_shapes(X):
    with pytest.raises(ValueError, match="transition matrices on shared states"):
        TransitionPoints(X)


def test_recognition():
    X = random_matrices(4, 3)
    assert looks_like_transition_matrices(X)
    assert looks_like_transition_matrices(X.reshape(4, 9))
    for other in (X.reshape(4, 9) / 3, X[0], np.ones((4, 1)), np.eye(16), np.ones(4)):
        assert not looks_like_transition_matrices(other)


def test_state_differences_add_up_to_the_distance():
    X = random_matrices(7, 5, 0.7)
    assert_allclose(state_differences(X[0], X[1]), by_state(X[:1], X[1:2])[0, 0])
    groups = state_differences(X[:3], X[3:].reshape(4, -1), row_weights=np.arange(5))
    assert_allclose(groups, by_state(X[:3], X[3:]).mean(axis=(0, 1)) * np.arange(5))


def test_subtracting_the_spread_within_groups_tells_a_real_difference_from_noise():
    X = np.tile(np.eye(3), (60, 1, 1))
    X[:, 0] = np.random.default_rng(0).dirichlet(np.ones(3), 60)
    X[30:, 2] = [0, 0.05, 0.95]
    assert state_differences(X[:30], X[30:]).argmax() == 0
    contrast = state_differences(X[:30], X[30:], subtract_within=True)
    assert contrast.argmax() == 2
    assert abs(contrast[0]) < 0.02
