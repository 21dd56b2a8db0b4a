"""
Grouping peptides by their dynamics
===================================

The paper's figures 2 and 4, on the bundled simulations of 42 tripeptides. Each peptide becomes a
transition matrix on shared states, and Ward's method groups the matrices.
"""

# %%
# Ward's four groups follow the position of proline, and set the two central glycines apart.
import matplotlib.pyplot as plt
import numpy as np
from sklearn.metrics import adjusted_rand_score

from skmvca import MinVarianceClustering, RegularSpaceDiscretizer, TransitionMatrixTransformer
from skmvca.datasets import load_tripeptides
from skmvca.plot import DendrogramDisplay, FreeEnergyDisplay

peptides = load_tripeptides()
states = RegularSpaceDiscretizer(0.6, period=2 * np.pi)
matrices = TransitionMatrixTransformer(lagtime=10, discretizer=states).fit_transform(peptides.data)
ward = MinVarianceClustering(4).fit(matrices)

DendrogramDisplay.from_estimator(ward, names=peptides.sequences)
FreeEnergyDisplay.from_estimator(ward, peptides.data, names=peptides.sequences)

# %%
# Cut into four, the other trees miss those groups. An adjusted Rand index of 1 is a full match.
figure, axes = plt.subplots(3, figsize=(9, 8), layout="constrained")
for ax, linkage in zip(axes, ["single", "average", "complete"], strict=True):
    model = MinVarianceClustering(4, linkage=linkage).fit(matrices)
    DendrogramDisplay.from_estimator(model, names=peptides.sequences, ax=ax)
    match = adjusted_rand_score(peptides.target, model.labels_)
    ax.set_title(f"{linkage.capitalize()} linkage: adjusted Rand index {match:.2f}")
plt.show()
