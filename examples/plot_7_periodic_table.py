"""
Exploring the periodic table
============================

A tour of unsupervised learning on 22 properties of 97 elements: principal components, k-means
beside Ward's method, three Minkowski distances, and a representative sample. It follows Alex
Ganose's lecture "Unsupervised Learning" at the Chemistry and Materials Machine Learning School.
"""

# %%
# The properties have different units, so scale them first. The two scree plots help to choose a
# number of components and a number of clusters.
import matplotlib.pyplot as plt
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

from skmvca import MinVarianceClustering, cluster_sample, compare_clusterings
from skmvca.datasets import load_elements
from skmvca.plot import ScreeDisplay, cluster_color

elements = load_elements()
X = scale(elements.data)
pca = PCA().fit(X)
ward = MinVarianceClustering(5).fit(X)

figure, (left, right) = plt.subplots(1, 2, figsize=(10, 3.2), layout="constrained")
left.bar(range(1, pca.n_components_ + 1), 100 * pca.explained_variance_ratio_)
left.set(xlabel="Principal component", ylabel="Variance explained (%)")
ScreeDisplay.from_estimator(ward, ax=right)

# %%
# The method and the distance both change the clusters. Trust the groups that keep coming back.
# Each panel assigns its own colours.
comparison = compare_clusterings(
    {
        "k-means": KMeans(5, n_init=10, random_state=0),
        "Ward, Euclidean": ward.labels_,
        "Ward, Manhattan": MinVarianceClustering(5, metric="manhattan"),
        "Ward, Chebyshev": MinVarianceClustering(5, metric="chebyshev"),
    },
    X,
)
print(comparison.adjusted_rand.round(2).to_string())

# The usual layout, with the lanthanides and actinides below the rest.
cells = elements.frame[["Column", "Row"]].to_numpy(copy=True)
for cell, number in zip(cells, elements.frame["Number"], strict=True):
    for first, row in (57, 8.5), (89, 9.5):
        if first <= number < first + 15:
            cell[:] = number - first + 3, row


def draw_elements(ax, places, colors, marker):
    ax.scatter(*places.T, c=colors, marker=marker, s=300, alpha=0.6, linewidths=0)
    for symbol, place in zip(elements.symbols, places, strict=True):
        ax.text(*place, symbol, ha="center", va="center", size=8)


figure, axes = plt.subplots(2, 2, figsize=(11, 6.2), layout="constrained")
for ax, (name, labels) in zip(axes.flat, comparison.labels.items(), strict=True):
    draw_elements(ax, cells, [cluster_color(label) for label in labels], "s")
    ax.set(title=name, ylim=(10.2, 0.3))
    ax.set_axis_off()

# %%
# Twelve elements that stand for the rest, on the first two principal components.
picks = cluster_sample(X, 12)
print(*elements.symbols[picks])
figure, ax = plt.subplots(figsize=(10, 7), layout="constrained")
colors = ["orange" if row in picks else "0.9" for row in range(len(X))]
draw_elements(ax, pca.transform(X)[:, :2], colors, "o")
ax.set(title="A sample of 12", xlabel="Component 1", ylabel="Component 2")
plt.show()
