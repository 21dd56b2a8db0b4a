import numpy as np
import pytest
from deeptime.clustering import RegularSpace
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from sklearn.utils.estimator_checks import parametrize_with_checks

from skmvca import RegularSpaceDiscretizer


def distances(frames, centers, periods):
    gaps = frames[:, None] - centers[None]
    for feature, period in enumerate(periods):
        if period is not None:
            turn = np.angle(np.exp(2j * np.pi * gaps[..., feature] / period))
            gaps[..., feature] = turn * period / (2 * np.pi)
    return np.linalg.norm(gaps, axis=2)


@given(
    st.lists(st.sampled_from([None, 3.0, 7.5]), min_size=1, max_size=3),
    st.integers(1, 300),
    st.floats(0.5, 3),
    st.integers(0, 999),
)
def test_equals_the_definition(periods, n_frames, spacing, seed):
    frames = np.random.default_rng(seed).normal(0, 2, (n_frames, len(periods)))
    centers = frames[:1]
    for frame in frames:
        if distances(frame[None], centers, periods).min() > spacing:
            centers = np.vstack([centers, frame])
    model = RegularSpaceDiscretizer(spacing, period=periods).fit(frames)
    assert_array_equal(model.cluster_centers_, centers)
    assert_array_equal(model.labels_, distances(frames, centers, periods).argmin(axis=1))
    assert_array_equal(model.predict(frames), model.labels_)


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_equals_deeptime_on_a_walk_that_keeps_finding_new_ground(n_jobs):
    frames = np.random.default_rng(0).normal(0, 0.05, (150_000, 2)).cumsum(axis=0)
    peer = RegularSpace(dmin=1.5, max_centers=5000, n_jobs=1).fit_fetch(frames)
    model = RegularSpaceDiscretizer(1.5, n_jobs=n_jobs).fit(frames)
    assert_array_equal(model.cluster_centers_, peer.cluster_centers)
    assert_array_equal(model.labels_, peer.transform(frames))


def test_angles_wrap_around():
    angles = [[-179], [179]]
    assert RegularSpaceDiscretizer(20, period=360).fit_predict(angles).tolist() == [0, 0]
    assert RegularSpaceDiscretizer(20).fit_predict(angles).tolist() == [0, 1]


def test_nan_frames_have_no_state():
    frames = [[np.nan, 0], [0, 0], [5, np.nan], [5, 5]]
    assert RegularSpaceDiscretizer(1, period=[None, 9]).fit_predict(frames).tolist() == [
        -1,
        0,
        -1,
        1,
    ]
    with pytest.raises(ValueError, match="no frame that is free of NaN"):
        RegularSpaceDiscretizer(1).fit([[np.nan]])


def test_refuses_too_many_states():
    frames = np.random.default_rng(0).random((100_000, 2))
    with pytest.raises(ValueError, match=r"min_distance=1e-06 makes more than 5,000 states"):
        RegularSpaceDiscretizer(1e-6).fit(frames)


def test_warns_of_radians_with_a_period_in_degrees():
    with pytest.warns(UserWarning, match="angles in radians"):
        RegularSpaceDiscretizer(0.6, period=[360, None]).fit([[-3, 50], [np.nan, 60], [3, 70]])


def test_warns_of_degrees_with_a_period_in_radians():
    with pytest.warns(UserWarning, match="degrees"):
        RegularSpaceDiscretizer(0.6, period=2 * np.pi).fit([[-170], [60], [175]])


@pytest.mark.parametrize(
    "params",
    [{"min_distance": 0}, {"min_distance": np.nan}, {"period": -1}, {"period": [1, 2, 3]}],
)
def test_bad_parameters(params):
    with pytest.raises(ValueError, match=next(iter(params))):
        RegularSpaceDiscretizer(1).set_params(**params).fit(np.eye(2))


@parametrize_with_checks([RegularSpaceDiscretizer(1.5)])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)
