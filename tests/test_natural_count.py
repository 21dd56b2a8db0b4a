import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import linkage

from skmvca import MinVarianceClustering, pairwise_dissimilarities
from skmvca._natural_count import natural_cluster_count
from skmvca.ward import Merges


def count(X, metric=None):
    """The count on SciPy's tree, so that the rule is tested apart from the engine."""
    if metric is not None:
        X = pairwise_dissimilarities(X, metric=metric)[np.triu_indices(len(X), 1)]
    Z = linkage(X, "ward")
    merges = Merges(len(Z) + 1, Z[:, :2].astype(np.int64), Z[:, 2] ** 2)
    return natural_cluster_count(merges, np.ones(len(Z) + 1))


def planted(random, n_features, sizes=(200, 20, 70, 35), places=(0, 10, 25, 150)):
    direction = np.ones(n_features) / np.sqrt(n_features)
    groups = zip(sizes, places, strict=True)
    return np.vstack([random.normal(size=(n, n_features)) + x * direction for n, x in groups])


@pytest.mark.parametrize("n_features", [1, 2, 10, 100])
def test_finds_groups_of_unequal_size_and_spacing_where_the_largest_gap_fails(n_features):
    for seed in range(5):
        X = planted(np.random.default_rng(seed), n_features)
        heights = linkage(X, "ward")[:, 2]
        assert len(heights) - np.diff(heights).argmax() == 2
        assert count(X) == 4


@pytest.mark.parametrize("n_features", [1, 2, 3, 20, 300])
@pytest.mark.parametrize("noise", ["random", "standard_normal"])
def test_noise_is_one_group(noise, n_features):
    draw = getattr(np.random.default_rng(0), noise)
    assert {count(draw((n, n_features))) for n in [2, 3, 5, 10, 30, 100] * 5 + [800]} == {1}


def test_a_long_box_is_one_group():
    random = np.random.default_rng(0)
    assert {count(random.random((300, 3)) * [length, 1, 1]) for length in range(2, 20)} == {1}


@pytest.mark.parametrize("sizes", [(150,), (120, 15), (15, 90, 40, 20, 60)])
def test_families_of_fingerprints(sizes):
    random = np.random.default_rng(0)
    bits = [(random.random(1024) < 0.05) ^ (random.random((n, 1024)) < 0.02) for n in sizes]
    assert count(np.vstack(bits), "tanimoto") == len(sizes)


def test_many_groups_on_a_grid():
    centres = 12.0 * np.indices((8, 8)).reshape(2, -1).T
    X = np.repeat(centres, 20, axis=0) + np.random.default_rng(0).normal(size=(1280, 2))
    assert count(X) == 64


@given(st.integers(0, 1000), st.integers(-20, 20))
def test_units_do_not_matter(seed, power):
    X = planted(np.random.default_rng(seed), 2, (30, 12, 20), (0, 5, 14))
    assert count(X * 10.0**power) == count(X)


def test_copies_of_rows_are_not_groups():
    random = np.random.default_rng(0)
    assert count(np.repeat(random.random((30, 2)), 20, axis=0)) == 1
    assert count(np.repeat(planted(random, 2), 3, axis=0)) == 4
    assert count(np.zeros((5, 2))) == 1
    assert natural_cluster_count(Merges.none(1), np.ones(1)) == 1


def test_weights_count_as_copies_in_any_unit():
    random = np.random.default_rng(0)
    X = planted(random, 3)
    for unit in (1e-6, 1, 1e6):
        weights = unit * random.integers(1, 5, len(X))
        model = MinVarianceClustering().fit(X, sample_weight=weights)
        assert natural_cluster_count(model._merges, model._leaves.weights) == 4


def test_the_reaction_strings_of_the_paper_form_two_groups(data_dir):
    table = pd.read_csv(data_dir / "paper/uspto2000.csv")
    assert count(table["reactants"] + ">>" + table["product"], "levenshtein") == 2
