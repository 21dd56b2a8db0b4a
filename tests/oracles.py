"""Plain, slow versions of what the package computes, to test it against."""

import numpy as np
from rdkit import Chem, rdBase
from rdkit.Chem import rdFingerprintGenerator


def morgan_bits(smiles, generator=None):
    generator = generator or rdFingerprintGenerator.GetMorganGenerator(radius=2, fpSize=2048)
    with rdBase.BlockLogs():
        return np.array([generator.GetFingerprintAsNumPy(Chem.MolFromSmiles(s)) for s in smiles])


def tanimoto_similarity(bits, others=None):
    bits = np.asarray(bits, np.float32)
    others = bits if others is None else np.asarray(others, np.float32)
    shared = (bits @ others.T).astype(float)
    union = bits.sum(axis=1)[:, None] + others.sum(axis=1) - shared
    return np.divide(shared, union, out=np.ones_like(shared), where=union > 0)


def replay(linkage, matrix, weights=None, tolerance=1e-9):
    """Check with eq. 7 that each merge has its stated height and joins nearest neighbours."""
    n = len(matrix)
    assert len(linkage) == n - 1
    assert (np.diff(linkage[:, 2]) >= 0).all()
    sizes = np.ones(n) if weights is None else np.array(weights, float)
    costs = 2 * np.outer(sizes, sizes) / np.add.outer(sizes, sizes) * np.square(matrix)
    np.fill_diagonal(costs, np.inf)
    places = list(range(n))
    for left, right, height in linkage[:, :3]:
        s, t = places[int(left)], places[int(right)]
        cost = costs[s, t]
        np.testing.assert_allclose(height**2, cost, rtol=tolerance, atol=1e-25)
        assert cost <= min(costs[s].min(), costs[t].min()) * (1 + tolerance) + 1e-25
        joined = (sizes + sizes[s]) * costs[s] + (sizes + sizes[t]) * costs[t] - sizes * cost
        costs[s] = costs[:, s] = joined / (sizes + sizes[s] + sizes[t])
        costs[t] = costs[:, t] = costs[s, s] = np.inf
        sizes[s] += sizes[t]
        places.append(s)


def same_partition(one, other):
    return len(set(zip(one, other, strict=True))) == len(set(one)) == len(set(other))


def fold_labels(splits, n_rows):
    folds = np.full(n_rows, -1)
    for number, (_, test) in enumerate(splits):
        assert (folds[test] == -1).all()
        folds[test] = number
    return folds


def nearest_in_other_fold(similarity, folds):
    return np.where(folds[:, None] != folds, similarity, 0).max(axis=1)
