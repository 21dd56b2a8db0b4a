"""
Three sets from 59 small molecules
==================================

The paper's figures 3 and 5: Delaney's molecules under 75 g/mol, compared by their SMILES strings.
"""

# %%
# These distances tie often, so Ward's tree is not unique. A precomputed matrix breaks ties in row
# order, which gives the paper's groups of 25, 22, 11 and 1.
import matplotlib.pyplot as plt
import numpy as np

from skmvca import MinVarianceClustering, pairwise_dissimilarities
from skmvca.datasets import fetch_delaney
from skmvca.plot import DendrogramDisplay, LabelDistributionDisplay

molecules = fetch_delaney(paper_subset=True)
distances = pairwise_dissimilarities(molecules.smiles, metric="levenshtein")
ward = MinVarianceClustering(4, metric="precomputed").fit(distances)
print("Sizes:", np.bincount(ward.labels_), "Alone:", *molecules.names[ward.labels_ == 3])

figure, (top, bottom) = plt.subplots(2, figsize=(11, 7), layout="constrained")
DendrogramDisplay.from_estimator(ward, names=molecules.smiles, ax=top)
LabelDistributionDisplay.from_estimator(
    ward, molecules.target, y_label="Solubility (log mol/L)", ax=bottom
)

# %%
# Given the strings themselves, the estimator breaks ties the same way for any order of the rows.
# That is another of the valid Ward trees.
print("Sizes:", np.bincount(MinVarianceClustering(4).fit_predict(molecules.smiles)))

# %%
# The other linkages leave most molecules in one group.
figure, axes = plt.subplots(3, figsize=(11, 10), layout="constrained")
for ax, linkage in zip(axes, ["single", "average", "complete"], strict=True):
    model = MinVarianceClustering(4, metric="precomputed", linkage=linkage).fit(distances)
    DendrogramDisplay.from_estimator(model, names=molecules.smiles, ax=ax)
    ax.set_title(f"{linkage.capitalize()} linkage: sizes {np.bincount(model.labels_).tolist()}")
plt.show()
