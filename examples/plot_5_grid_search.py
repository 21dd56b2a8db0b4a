"""
Grid searches
=============

Choose a fingerprint and a model together under cluster folds, then a number of clusters without
any labels.
"""

# %%
# The splitter sees the SMILES, so every candidate is scored on the same folds.
import matplotlib.pyplot as plt
import pandas as pd
from sklearn.datasets import make_blobs
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import Pipeline

from skmvca import ClusterGroupSplitter, FingerprintTransformer, MinVarianceClustering
from skmvca.datasets import load_solubility

smiles, y = load_solubility(return_X_y=True)
pipeline = Pipeline([("fingerprint", FingerprintTransformer(counts=True)), ("model", Ridge())])
grid = {
    "fingerprint__kind": ["morgan", "feature_morgan", "atom_pair"],
    "model": [Ridge(alpha=10), KNeighborsRegressor()],
}
search = GridSearchCV(
    pipeline, grid, cv=ClusterGroupSplitter(3), scoring="neg_root_mean_squared_error"
).fit(smiles, y)
print(search.best_params_)

results = pd.DataFrame(search.cv_results_).astype({"param_model": str})
errors = -results.pivot(
    index="param_fingerprint__kind", columns="param_model", values="mean_test_score"
)
figure, ax = plt.subplots(figsize=(8, 3), layout="constrained")
errors.plot.barh(ax=ax, xlabel="RMSE under cluster folds (log mol/L)", ylabel="")
ax.legend(loc="upper left", bbox_to_anchor=(1, 1))

# %%
# The clusterer's own score, a held-out silhouette, peaks at the number of well-separated groups.
# On fingerprints, whose groups touch, it keeps rising instead.
points, _ = make_blobs(400, n_features=8, centers=5, random_state=0)
sizes = range(2, 11)
search = GridSearchCV(
    MinVarianceClustering(), {"n_clusters": sizes}, cv=KFold(5, shuffle=True, random_state=0)
).fit(points)
print(search.best_params_)

figure, ax = plt.subplots(figsize=(6, 3), layout="constrained")
ax.plot(sizes, search.cv_results_["mean_test_score"], "o-")
ax.set(xlabel="Number of clusters", ylabel="Held-out silhouette", title="Five blobs")
plt.show()
