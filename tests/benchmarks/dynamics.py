"""Time the dynamics pipeline beside deeptime and SciPy.

python tests/benchmarks/dynamics.py [--quick] [estimation] [discretizing] [dense] [sparse]
"""

import argparse
from functools import partial
from itertools import combinations

import joblib
import numpy as np
from deeptime.clustering import RegularSpace
from deeptime.markov import TransitionCountEstimator
from deeptime.markov.msm import MaximumLikelihoodMSM
from harness import print_header, print_row, seconds, seconds_and_gigabytes
from scipy.spatial.distance import jensenshannon, squareform

from skmvca import RegularSpaceDiscretizer, TransitionMatrixTransformer, pairwise_dissimilarities
from skmvca.datasets import load_tripeptides

LAGTIME = 10


def race(ours, peer):
    """Both times, their ratio and the largest difference. Only we get a call to compile in."""
    found, expected = ours(), []
    peer_time = seconds(lambda: expected.append(peer()))
    difference = float(np.abs(found - np.asarray(expected[0])).max())
    our_time = seconds(ours, repeats=2)
    return our_time, peer_time, peer_time / our_time, difference


def walks(n_systems, n_frames, n_states, reach):
    """Random walks on a ring of states, in steps of up to `reach`."""
    rng = np.random.default_rng(0)
    steps = (rng.integers(-reach, reach + 1, n_frames) for _ in range(n_systems))
    return [(each.cumsum() % n_states).astype(np.int32) for each in steps]


def deeptime_matrices(systems, reversible):
    counter = TransitionCountEstimator(LAGTIME, "sliding")
    estimator = MaximumLikelihoodMSM(reversible=reversible)
    return [estimator.fit_fetch(counter.fit_fetch(each)).transition_matrix for each in systems]


def estimation(quick):
    n_systems, n_frames = (2, 20_000) if quick else (42, 1_000_000)
    print_header(
        f"{n_systems} × {n_frames:,} frames", "skmvca, s", "deeptime, s", "Speed-up", "Difference"
    )
    for n_states in (10, 30) if quick else (100, 1000):
        for motion, reach in (("local moves", n_states // 100 + 1), ("any move", n_states // 2)):
            systems = walks(n_systems, n_frames, n_states, reach)
            for reversible in (False, True):
                ours = TransitionMatrixTransformer(LAGTIME, reversible=reversible).fit_transform
                print_row(
                    f"{n_states:,} states, {motion}, {'reversible' if reversible else 'plain'}",
                    *race(partial(ours, systems), partial(deeptime_matrices, systems, reversible)),
                )


def discretizing(quick):
    n_frames = 20_000 if quick else 10_000_000
    angles = np.resize(load_tripeptides().data, (n_frames, 2))
    angles += np.random.default_rng(0).normal(0, 0.02, angles.shape)

    def ours(period):
        return RegularSpaceDiscretizer(0.6, period=period).fit(angles).predict(angles)

    def peer():
        estimator = RegularSpace(dmin=0.6, max_centers=5000, n_jobs=joblib.cpu_count())
        return estimator.fit_fetch(angles).transform(angles)

    print_header(f"{n_frames:,} frames", "skmvca, s", "deeptime, s", "Speed-up", "Difference")
    our_time, peer_time, *rest = race(partial(ours, None), peer)
    print_row("Fit and assign", our_time, peer_time, *rest)
    periodic_time = seconds(partial(ours, 2 * np.pi), repeats=2)
    print_row("Periodic (deeptime is not)", periodic_time, peer_time, peer_time / periodic_time, "")


def dense(quick):
    n_systems, n_states = (8, 10) if quick else (200, 100)
    X = np.random.default_rng(0).dirichlet(np.ones(n_states), (n_systems, n_states))

    def row_by_row():
        return squareform([sum(map(jensenshannon, p, q)) for p, q in combinations(X, 2)])

    def pair_by_pair():
        return squareform([jensenshannon(p, q, axis=1).sum() for p, q in combinations(X, 2)])

    ours = partial(pairwise_dissimilarities, X, metric="sqrt_js")
    print_header(
        f"{n_systems} × {n_states} states, no zeros",
        "skmvca, s",
        "SciPy, s",
        "Speed-up",
        "Difference",
    )
    print_row("One SciPy call for each row", *race(ours, row_by_row))
    print_row("One SciPy call for each pair of systems", *race(ours, pair_by_pair))


def sparse(quick):
    n_systems, n_states = (8, 100) if quick else (500, 1000)
    rng = np.random.default_rng(0)
    X = np.empty((n_systems, n_states, n_states))
    states = np.arange(n_states)[:, None]
    print_header(f"{n_systems} × {n_states:,} states", "skmvca, s", "GB beyond the input")
    for per_row in (5, 10, 20, 40):
        X[:] = 0
        for matrix in X:
            nearby = rng.random((n_states, 2 * per_row)).argsort(axis=1)[:, :per_row] - per_row
            matrix[states, (states + nearby) % n_states] = rng.dirichlet([1] * per_row, n_states)
        pairwise_dissimilarities(X[:2], metric="sqrt_js")
        work = partial(pairwise_dissimilarities, X, metric="sqrt_js")
        print_row(f"{per_row} non-zeros a row", *seconds_and_gigabytes(work))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (estimation, discretizing, dense, sparse)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; default: all")
    parser.add_argument("--quick", action="store_true", help="tiny sizes, to see that it runs")
    arguments = parser.parse_args()
    for name in arguments.parts or parts:
        parts[name](arguments.quick)
