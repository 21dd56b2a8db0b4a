"""
Reaction classes against clusters
=================================

The paper's Table 1, on 2,000 patent reactions, and its comparison of representations.
"""

# %%
# Two clusters of the reaction SMILES cut across all ten classes. Folds made from the classes would
# therefore put similar reactions on both sides.
import matplotlib.pyplot as plt
from sklearn.pipeline import make_pipeline

from skmvca import FingerprintTransformer, MinVarianceClustering, class_table, compare_clusterings
from skmvca.datasets import fetch_reactions
from skmvca.plot import cluster_color

reactions = fetch_reactions(paper_subset=True)
clusters = MinVarianceClustering(2, metric="levenshtein").fit_predict(reactions.smiles)
table = class_table(reactions.target_names[reactions.target], clusters)
print(table)

shares = table.to_frame().loc[[*reactions.target_names, "Total"], ["% in 0", "% in 1"]]
figure, ax = plt.subplots(figsize=(8, 4), layout="constrained")
shares.plot.barh(stacked=True, color=[cluster_color(0), cluster_color(1)], width=0.8, ax=ax)
ax.set(xlabel="Reactions in each cluster (%)", ylabel="", xlim=(0, 100))
ax.invert_yaxis()
ax.legend(["0", "1"], title="Cluster", loc="upper left", bbox_to_anchor=(1, 1))

# %%
# Structural fingerprints of six sizes give much the same two groups as the strings do.
choices = {"SMILES": clusters}
for n_bits in [128, 256, 512, 1024, 2048, 4096]:
    choices[f"{n_bits} bits"] = make_pipeline(
        FingerprintTransformer("structural", n_bits=n_bits), MinVarianceClustering(2)
    )
comparison = compare_clusterings(choices, reactions.smiles)
print((100 * comparison.agreement).round(1).to_string())
plt.show()
