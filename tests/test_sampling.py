import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rdkit import Chem
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn.cluster import KMeans

from skmvca import FingerprintTransformer, cluster_sample
from skmvca.datasets import load_solubility

STRATEGIES = ["stratified", "medoid", "random"]


@pytest.fixture(scope="module")
def groups():
    random = np.random.default_rng(0)
    labels = np.repeat([0, 1, 2], [61, 31, 9])
    return random.normal(size=(101, 3)) + 50 * labels[:, None], labels


@pytest.fixture(scope="module")
def smiles():
    return list(load_solubility(return_X_y=True)[0])


def from_the_centre(X, members):
    return members[np.argsort(np.linalg.norm(X[members] - X[members].mean(axis=0), axis=1))]


@given(
    st.lists(st.tuples(st.integers(0, 4), st.integers(0, 3)), min_size=2, max_size=25),
    st.sampled_from(STRATEGIES),
    st.booleans(),
    st.data(),
)
def test_exactly_n_rows_with_copies_last(rows, strategy, precomputed, data):
    n = data.draw(st.integers(1, len(rows)))
    n_clusters = data.draw(st.none() | st.integers(1, n))
    X, metric = (cdist(rows, rows), "precomputed") if precomputed else (rows, "euclidean")
    picks = cluster_sample(X, n, strategy=strategy, n_clusters=n_clusters, metric=metric).tolist()
    assert picks == sorted(set(picks) & set(range(len(rows))))
    assert len(picks) == n
    assert len({rows[pick] for pick in picks}) == min(n, len(set(rows)))


@pytest.mark.parametrize(
    ("strategy", "ranks"),
    [("medoid", [range(6), range(3), [0]]), ("stratified", [range(0, 61, 12), [0, 15, 30], [0]])],
)
def test_ranks_from_the_centroid(groups, strategy, ranks):
    X, labels = groups
    expected = [from_the_centre(X, np.flatnonzero(labels == k))[list(ranks[k])] for k in range(3)]
    picks = cluster_sample(X, 10, strategy=strategy, n_clusters=3)
    assert picks.tolist() == sorted(np.concatenate(expected))


def test_random_picks_follow_the_sizes_and_the_seed(groups):
    X, labels = groups
    first, again, other = (
        cluster_sample(X, 20, strategy="random", n_clusters=3, random_state=seed)
        for seed in (1, 1, 2)
    )
    assert np.bincount(labels[first]).tolist() == [12, 6, 2]
    assert first.tolist() == again.tolist() != other.tolist()


def test_settling_improves_on_the_medoids_of_the_tree():
    X = np.random.default_rng(0).random((400, 2))
    labels = fcluster(linkage(X, "ward"), 20, "maxclust")
    medoids = [from_the_centre(X, np.flatnonzero(labels == k))[0] for k in range(1, 21)]
    ours, plain = (cdist(X, X[p], "sqeuclidean").min(1) for p in (cluster_sample(X, 20), medoids))
    assert ours.mean() < plain.mean()


def test_covers_molecules_better_than_chance_and_k_means(smiles):
    bits = FingerprintTransformer(n_bits=512).fit_transform(smiles)

    def coverage(picks):
        return cdist(bits > 0, bits[picks] > 0, "jaccard").min(axis=1).mean()

    centres = KMeans(30, random_state=0).fit(bits).cluster_centers_
    ours = coverage(cluster_sample(bits, 30))
    assert ours < coverage(cdist(bits, centres).argmin(axis=0))
    assert ours < coverage(np.random.default_rng(0).choice(len(bits), 30, replace=False))


def test_every_form_of_the_same_distances_gives_the_same_picks(groups):
    X, _ = groups
    forms = [
        (pd.DataFrame(X, np.arange(101)[::-1]), "auto"),
        (sparse.csr_array(X), "euclidean"),
        (pdist(X), "precomputed"),
        (squareform(pdist(X)), "precomputed"),
        (list(X), lambda a, b: np.linalg.norm(a - b)),
    ]
    expected = cluster_sample(X, 5).tolist()
    for form, metric in forms:
        assert cluster_sample(form, 5, metric=metric).tolist() == expected


def test_structures_become_standardised_fingerprints(smiles):
    few = smiles[::10]
    expected = cluster_sample(FingerprintTransformer(standardize=True).fit_transform(few), 9)
    assert cluster_sample(few, 9).tolist() == expected.tolist()
    assert cluster_sample([Chem.MolFromSmiles(s) for s in few], 9).tolist() == expected.tolist()
    assert cluster_sample(few, 9, metric="levenshtein").tolist() != expected.tolist()


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("n_clusters", [None, 7])
def test_row_order_and_threads_do_not_matter(strategy, n_clusters):
    random = np.random.default_rng(0)
    bits = random.random((300, 24)) < 0.2
    options = {"strategy": strategy, "n_clusters": n_clusters}
    picked = [
        sorted(X[cluster_sample(X, 25, n_jobs=n_jobs, **options)].tolist())
        for X, n_jobs in [(bits, 1), (random.permutation(bits), 2)]
    ]
    assert picked[0] == picked[1]


@pytest.mark.parametrize(
    ("X", "options", "message"),
    [
        ([[0.0], [2.0]], {"n_samples": 3}, "n_samples=3 of only 2 rows"),
        ([[0.0], [2.0]], {"n_samples": 0.5}, "n_samples must be an integer"),
        ([[0.0], [2.0]], {"n_samples": 1, "n_clusters": 2}, "exceeds n_samples"),
        ([[0.0], [2.0]], {"n_samples": 1, "strategy": "centre"}, "strategy must be one of"),
        (["CCO", "CCN", "C1CC"], {"n_samples": 1}, "row 2"),
    ],
)
def test_bad_input(X, options, message):
    with pytest.raises(ValueError, match=message):
        cluster_sample(X, **options)
