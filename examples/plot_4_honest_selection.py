"""
Honest model selection
======================

Nested validation of a solubility model, from SMILES, under random, scaffold and cluster folds.
The inner folds choose the penalty, and the outer folds score that choice on molecules that it never
saw.
"""

# %%
# The splitter reads the SMILES itself. Scaffold folds need a group for each row. Fingerprints
# learn nothing from the data, so it is safe to make them once.
import matplotlib.pyplot as plt
import numpy as np
from rdkit.Chem.Scaffolds.MurckoScaffold import MurckoScaffoldSmiles
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold

from skmvca import ClusterGroupSplitter, FingerprintTransformer, leakage_report
from skmvca.datasets import load_solubility
from skmvca.plot import LeakageDisplay

smiles, y = load_solubility(return_X_y=True)
scaffolds = np.array([MurckoScaffoldSmiles(text) for text in smiles])
X = FingerprintTransformer(counts=True, sparse_output=True).fit_transform(smiles)
grid = {"alpha": [1, 10, 100]}
schemes = {
    "Random": KFold(5, shuffle=True, random_state=0),
    "Scaffold": GroupKFold(5),
    "Cluster": ClusterGroupSplitter(5),
}

errors, reports = {}, {}
for name, cv in schemes.items():
    groups = scaffolds if name == "Scaffold" else None
    folds = list(cv.split(smiles, y, groups))
    reports[name] = leakage_report(smiles, folds)
    errors[name] = []
    for train, test in folds:
        inner = cv.split(smiles[train], y[train], None if groups is None else groups[train])
        search = GridSearchCV(Ridge(), grid, cv=inner, scoring="neg_root_mean_squared_error")
        errors[name].append(-search.fit(X[train], y[train]).score(X[test], y[test]))
    print(f"{name:8} leak {reports[name].leak:4.0%}, mean RMSE {np.mean(errors[name]):.2f}")

# %%
# Under random folds most held-out molecules have a near neighbour in training, and the error is
# least. The other folds are a stress test on novel chemistry, not a forecast.
figure, (left, right) = plt.subplots(
    1, 2, figsize=(9, 3.6), width_ratios=[2, 1], layout="constrained"
)
LeakageDisplay.from_reports(reports, show_random=False, ax=left)
for name, values in errors.items():
    right.plot([name] * len(values), values, "o", color="0.3", alpha=0.7)
left.set_title("How near test molecules are to training")
right.set(title="Model error", ylabel="RMSE of each fold (log mol/L)", xlim=(-0.5, 2.5))
right.set_ylim(bottom=0)
right.spines[["top", "right"]].set_visible(False)
plt.show()
