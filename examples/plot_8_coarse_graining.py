"""
Coarse-graining a Markov model
==============================

States whose rows of the transition matrix are alike lead to the same places. Clustering the rows
reduces one peptide's model to a few macrostates.
"""

# %%
import matplotlib.pyplot as plt
import numpy as np

from skmvca import RegularSpaceDiscretizer, TransitionMatrixTransformer, coarse_grain
from skmvca.datasets import load_tripeptides
from skmvca.plot import cluster_color

peptides = load_tripeptides()
[angles] = peptides.data[peptides.sequences == "PAA"]
states = RegularSpaceDiscretizer(0.6, period=2 * np.pi)
transformer = TransitionMatrixTransformer(lagtime=2, discretizer=states)
[T] = transformer.fit_transform([angles])
macrostates, coarse = coarse_grain(T, 2)
print(f"{len(T)} states become:\n{coarse.round(3)}")

# %%
# The macrostates are the extended and the helical basin, although the clustering saw no angles.
# Ordered by macrostate, the matrix falls into blocks.
figure, (left, right) = plt.subplots(1, 2, figsize=(9.5, 4), layout="constrained")
of_frame = macrostates[
    np.searchsorted(transformer.states_, transformer.discretizer_.predict(angles))
]
left.scatter(*np.degrees(angles).T, c=[cluster_color(label) for label in of_frame], s=3)
left.set(xlabel="φ (°)", ylabel="ψ (°)", xlim=(-180, 180), ylim=(-180, 180), aspect="equal")
left.set_title("Frames of PAA, by macrostate")

order = np.argsort(macrostates, kind="stable")
image = right.imshow(T[np.ix_(order, order)], cmap="Greys")
right.set(xlabel="To state", ylabel="From state", title="Transition matrix")
figure.colorbar(image, label="Probability")
plt.show()
