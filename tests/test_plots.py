import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.text import Text
from rdkit import Chem
from scipy.cluster.hierarchy import dendrogram
from scipy.spatial.distance import cdist, pdist
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.exceptions import NotFittedError
from sklearn.manifold import TSNE
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from skmvca import (
    ClusterGroupSplitter,
    FingerprintTransformer,
    MinVarianceClustering,
    leakage_report,
)
from skmvca.datasets import load_solubility
from skmvca.plot import (
    DendrogramDisplay,
    DistanceMapDisplay,
    EmbeddingDisplay,
    FreeEnergyDisplay,
    LabelDistributionDisplay,
    LeakageDisplay,
    MoleculesDisplay,
    ScreeDisplay,
    cluster_color,
)

SMILES = ["CCO", "CCCO", "CCCCO", "CCCCCO", "c1ccccc1", "Cc1ccccc1", "CCc1ccccc1"]


@pytest.fixture(scope="module")
def X():
    rng = np.random.default_rng(0)
    centres = np.repeat([[0, 0, 0], [12, 0, 0], [0, 20, 0]], [12, 8, 4], axis=0)
    return rng.permutation(centres + rng.normal(size=centres.shape))


@pytest.fixture(scope="module")
def model(X):
    return MinVarianceClustering(3).fit(X)


def texts(labels):
    return [label.get_text() for label in labels]


def hexes(colors):
    return [to_hex(color) for color in colors]


def colors_of(labels):
    return [cluster_color(label) for label in labels]


def leaf_colors(display):
    lines = zip(display.lines_.get_segments(), display.lines_.get_colors(), strict=True)
    feet = {line[0, 0]: to_hex(color) for line, color in lines if line[0, 1] == 0}
    return [feet[x] for x in sorted(feet)]


def test_dendrogram_has_scipys_shape(model):
    names = [f"m{row}" for row in range(24)]
    display = DendrogramDisplay.from_estimator(model, names=names, ax=Figure())
    expected = dendrogram(model.linkage_matrix_, no_plot=True, labels=names)
    assert texts(display.ax_.get_xticklabels()) == expected["ivl"]
    corners = {
        (round((x - 5) / 10, 6), y)
        for xs, ys in zip(expected["icoord"], expected["dcoord"], strict=True)
        for x, y in zip(xs, ys, strict=True)
    }
    lines = display.lines_.get_segments()
    assert {(round(x, 6), y) for line in lines for x, y in line[:2].tolist()} == corners
    assert leaf_colors(display) == colors_of(model.labels_[display.leaves_])
    assert texts(display.ax_.get_legend().get_texts()) == ["0 (n = 12)", "1 (n = 8)", "2 (n = 4)"]
    cut = display.ax_.lines[0].get_ydata()[0]
    assert np.count_nonzero(model.distances_ > cut) == 2


def test_a_deep_tree_is_truncated_with_sizes():
    n = 100_000
    chain = np.column_stack(
        [np.arange(1, n), n - 1 + np.arange(n - 1), np.arange(1.0, n), np.arange(2, n + 1)]
    )
    chain[0, 1] = 0
    labels = (np.arange(n) == n - 1).astype(int)
    display = DendrogramDisplay(chain, labels, max_leaves=4).plot(Figure())
    assert texts(display.ax_.get_xticklabels()) == ["99999", "99998", "99997", "(99,997)"]
    assert leaf_colors(display) == colors_of([1, 0, 0, 0])


def test_branches_of_several_clusters_take_no_clusters_color(X):
    model = MinVarianceClustering(20).fit(X)
    display = DendrogramDisplay.from_estimator(model, max_leaves=3, ax=Figure())
    assert sorted(texts(display.ax_.get_xticklabels())) == ["(12)", "(4)", "(8)"]
    assert not set(leaf_colors(display)) & set(colors_of(range(10)))


def test_leaves_name_their_cluster_once_colors_repeat(X):
    model = MinVarianceClustering(12).fit(X)
    display = DendrogramDisplay.from_estimator(model, ax=Figure())
    expected = [f"{model.labels_[row]}: {row}" for row in display.leaves_]
    assert texts(display.ax_.get_xticklabels()) == expected


def test_scree_shows_the_last_merges_and_the_cut(model):
    display = ScreeDisplay.from_estimator(model, max_clusters=5, ax=Figure())
    np.testing.assert_array_equal(display.line_.get_xdata(), [1, 2, 3, 4, 5])
    np.testing.assert_array_equal(display.line_.get_ydata(), model.distances_[:-6:-1])
    assert display.ax_.lines[1].get_xdata()[0] == 3


@pytest.mark.parametrize("pass_X", [False, True])
def test_a_euclidean_map_is_pca_of_what_the_pipeline_clustered(X, pass_X):
    pipeline = make_pipeline(StandardScaler(), MinVarianceClustering(3)).fit(X)
    display = EmbeddingDisplay.from_estimator(pipeline, X if pass_X else None, ax=Figure())
    pca = PCA(2)
    expected = pca.fit_transform(StandardScaler().fit_transform(X))
    np.testing.assert_allclose(np.abs(display.embedding), np.abs(expected), atol=1e-8)
    assert f"{pca.explained_variance_ratio_[1]:.1%}" in display.ax_.get_ylabel()
    (points,) = display.scatters_
    rows = cdist(points.get_offsets(), display.embedding).argmin(axis=1)
    assert sorted(rows) == list(range(24))
    assert hexes(points.get_facecolors()) == colors_of(pipeline[-1].labels_[rows])


@pytest.mark.filterwarnings("ignore:The number of connected components", "ignore:Changing the spa")
@pytest.mark.parametrize("method", ["tsne", "isomap", PCA(2), TSNE(perplexity=5, random_state=0)])
def test_every_embedder_keeps_planted_groups_together(model, method):
    display = EmbeddingDisplay.from_estimator(model, method=method, ax=Figure())
    distances = cdist(display.embedding, display.embedding) + np.diag(np.full(24, np.inf))
    assert (model.labels_[distances.argmin(axis=1)] == model.labels_).mean() > 0.9
    assert not hasattr(method, "n_features_in_")


def test_a_sampled_map_keeps_every_cluster_and_says_so():
    X = np.vstack([np.random.default_rng(0).normal(size=(299, 2)), [[90, 90]]])
    model = MinVarianceClustering(2).fit(X)
    display = EmbeddingDisplay.from_estimator(model, max_samples=20, ax=Figure())
    assert len(display.scatters_[0].get_offsets()) == 20
    assert 299 in display.rows
    assert "20 of 300 rows" in display.ax_.get_title("right")


def test_a_map_is_colored_by_measurements_or_named_folds(X):
    y = pd.Series(X[:, 0].copy(), index=np.arange(24)[::-1], name="logS")
    y.iloc[0] = np.nan
    known, missing = EmbeddingDisplay.from_data(X, color_by=y, ax=Figure()).scatters_
    np.testing.assert_array_equal(known.get_array(), X[1:, 0])
    assert known.colorbar.ax.get_ylabel() == "logS"
    assert len(missing.get_offsets()) == 1
    display = EmbeddingDisplay.from_data(X, color_by=["train", "test"] * 12, ax=Figure())
    assert texts(display.ax_.get_legend().get_texts()) == ["test", "train"]


def test_points_on_a_line_have_no_second_axis():
    display = EmbeddingDisplay.from_data([[0.5], [1.5], [4.5]], ax=Figure())
    np.testing.assert_allclose(pdist(display.embedding), [1, 4, 3])
    np.testing.assert_allclose(display.explained_variance_ratio, [1, 0], atol=1e-12)


def test_equal_rows_map_to_one_point():
    display = EmbeddingDisplay.from_data(["CC", "CC"], method="tsne", ax=Figure())
    assert display.scatters_[0].get_offsets().tolist() == [[0, 0], [0, 0]]


def test_leakage_bars_beyond_the_threshold_add_up_to_the_leak():
    smiles = load_solubility().data[:150]
    splitters = {"$In order$": KFold(3), "Clusters": ClusterGroupSplitter(3)}
    display = LeakageDisplay.from_splitters(smiles, splitters, ax=Figure())
    first, second = (leakage_report(smiles, cv) for cv in splitters.values())
    leaks = [first.random_leak, first.leak, second.leak]
    for bars, leak in zip(display.bars_.values(), leaks, strict=True):
        near = sum(bar.get_width() for bar in bars if bar.get_center()[1] > 0.4)
        assert near / sum(bar.get_width() for bar in bars) == pytest.approx(leak)
    names = ["Random", r"\$In order\$", "Clusters"]
    expected = [f"{name}\n{leak:.1%} near" for name, leak in zip(names, leaks, strict=True)]
    assert texts(display.ax_.get_xticklabels()) == expected
    assert display.ax_.get_ylabel().startswith("Tanimoto similarity")


def test_an_unbounded_metric_is_drawn_as_dissimilarity(X):
    report = leakage_report(X, KFold(3))
    display = LeakageDisplay.from_reports({"Folds": report}, show_random=False, ax=Figure())
    medians, threshold = display.ax_.lines
    assert medians.get_ydata().tolist() == [report.neighbors["dissimilarity"].median()]
    assert threshold.get_ydata()[0] == report.threshold
    assert display.ax_.get_ylabel().startswith("Euclidean dissimilarity")
    with pytest.raises(ValueError, match="must share a metric"):
        LeakageDisplay.from_reports({"a": report, "b": leakage_report(X, 3, metric="manhattan")})


def test_boxes_span_each_clusters_quartiles(X, model):
    y = np.where(np.arange(24) == 0, np.nan, X[:, 2])
    display = LabelDistributionDisplay.from_estimator(model, y, y_label="pKi", ax=Figure())
    assert hexes(box.get_facecolor() for box in display.patches_) == colors_of(range(3))
    for label, box in enumerate(display.patches_):
        quartiles = np.nanpercentile(y[model.labels_ == label], [25, 75])
        np.testing.assert_allclose(box.get_path().get_extents().intervaly, quartiles)
    sizes = np.bincount(model.labels_[1:])
    assert texts(display.ax_.get_xticklabels()) == [f"{k}\nn = {n}" for k, n in enumerate(sizes)]
    assert display.ax_.get_ylabel() == "pKi"


def test_classes_are_drawn_as_shares():
    folds, y = ["a"] * 4 + ["b"] * 3 + ["c"], [0, 1, 1, 1, 0, 0, None, None]
    display = LabelDistributionDisplay.from_groups(folds, y, ax=Figure())
    assert [bar.get_height() for bar in display.patches_] == [25, 100, 0, 75, 0, 0]
    assert texts(display.ax_.get_legend().get_texts()) == ["1", "0"]


@pytest.mark.parametrize(
    ("y", "are_classes"),
    [
        ([0.5, 1.5] * 2, True),
        ([1, 2, 3, 4], False),
        (list(range(12)) * 12, True),
        (list(range(12)) * 4, False),
    ],
)
def test_plots_and_reports_agree_on_what_classes_are(y, are_classes):
    rows = np.arange(len(y))
    display = LabelDistributionDisplay.from_groups(rows % 2, y, ax=Figure())
    columns = leakage_report(rows[:, None] + 0.5, rows % 2, y).to_frame().columns
    assert (display.ax_.get_legend() is not None) == ("mean y" not in columns) == are_classes


def test_numbered_classes_that_are_too_many_to_stack_get_boxes():
    y = np.arange(900) % 25
    assert len(LabelDistributionDisplay.from_groups(y % 2, y, ax=Figure()).patches_) == 2


def test_only_the_largest_groups_are_drawn_and_keep_their_colors():
    groups = [0, 3, 3, 7, 7, 7]
    y = np.linspace(0, 1, 6)
    display = LabelDistributionDisplay.from_groups(groups, y, max_groups=2, ax=Figure())
    assert hexes(box.get_facecolor() for box in display.patches_) == colors_of([3, 7])
    assert display.ax_.get_title("right") == "The 2 largest of 3"


@pytest.mark.parametrize("max_samples", [12, 1000])
def test_the_distance_map_follows_the_dendrogram(X, max_samples):
    matrix = cdist(X, X)
    model = MinVarianceClustering(3, metric="precomputed").fit(matrix)
    display = DistanceMapDisplay.from_estimator(model, matrix, max_samples=max_samples, ax=Figure())
    order = dendrogram(model.linkage_matrix_, no_plot=True)["leaves"]
    order = order[1::2] if max_samples == 12 else order
    np.testing.assert_allclose(display.image_.get_array(), matrix[np.ix_(order, order)])
    strip = [to_hex(each.get_facecolor()) for each in display.strips_]
    strip = np.repeat(strip, [each.get_width() for each in display.strips_])
    assert strip.tolist() == colors_of(model.labels_[order])


@pytest.mark.parametrize("period", [360, 2 * np.pi])
def test_free_energy_is_minus_the_log_of_the_population(period):
    first = np.array([[-90, 90]] * 8 + [[270, -90]] * 2 + [[np.nan, 0]]) * period / 360
    systems = pd.Series({"lone": -first, "wild": [first[:5], first[5:]], "twin": first})
    model = MinVarianceClustering(2).fit([[9.5], [0.5], [1.5]])
    display = FreeEnergyDisplay.from_estimator(model, systems, period=period, bins=2, ax=Figure())
    assert texts(display.ax_.texts)[:3] == ["wild", "twin", "lone"]
    assert hexes(frame.get_edgecolor() for frame in display.frames_) == colors_of([0, 0, 1])
    image = display.images_[0]
    assert image.origin == "lower"
    np.testing.assert_allclose(image.get_array().filled(-1), [[np.log(4), -1], [0, -1]])


def test_free_energy_refuses_degrees_taken_for_radians():
    model = MinVarianceClustering(2).fit([[0.5], [1.5]])
    with pytest.raises(ValueError, match="period=360"):
        FreeEnergyDisplay.from_estimator(model, np.full((2, 5, 2), -70.0), ax=Figure())


def test_molecules_start_with_each_medoid():
    pipeline = make_pipeline(FingerprintTransformer(), MinVarianceClustering(2)).fit(SMILES)
    model = pipeline[-1]
    display = MoleculesDisplay.from_estimator(pipeline, SMILES, names=SMILES, ax=Figure())
    assert [line[0] for line in display.rows] == model.medoid_indices_.tolist()
    assert [sorted(line) for line in display.rows] == [[0, 1, 2, 3], [4, 5, 6]]
    drawn = [Chem.MolToSmiles(mol) for line in display.structures for mol in line]
    assert texts(display.ax_.texts) == drawn
    assert hexes(frame.get_edgecolor() for frame in display.frames_) == colors_of([0, 1])
    assert len({image.get_array().tobytes() for image in display.images_}) == 7


def test_reactions_are_drawn_wide_and_a_bad_row_keeps_its_place():
    rows = ["CCO>>CC=O", "CCCO>>CCC=O", "not smiles"]
    display = MoleculesDisplay.from_estimator(MinVarianceClustering(2).fit(rows), rows, ax=Figure())
    assert [image.get_size()[1] > 3 * image.get_size()[0] for image in display.images_] == [1, 1]
    assert "cannot be read" in texts(display.ax_.texts)


def test_names_never_become_mathtext():
    name = r"$\oops{$"
    names, model = [name] * 7, MinVarianceClustering(2).fit(SMILES)
    y = pd.Series(np.linspace(0, 1, 7), name=name)
    for display in [
        DendrogramDisplay.from_estimator(model, names=names, ax=Figure()),
        DistanceMapDisplay.from_estimator(model, names=names, ax=Figure()),
        EmbeddingDisplay.from_estimator(model, color_by=names, color_label=name, ax=Figure()),
        EmbeddingDisplay.from_estimator(model, color_by=y, ax=Figure()),
        FreeEnergyDisplay.from_estimator(model, np.zeros((7, 3, 2)), names=names, ax=Figure()),
        LabelDistributionDisplay.from_groups(names, y, group_label=name, ax=Figure()),
        LabelDistributionDisplay.from_estimator(model, names, ax=Figure()),
        MoleculesDisplay.from_estimator(model, SMILES, names=names, n_members=0, ax=Figure()),
    ]:
        display.figure_.draw_without_rendering()
        assert r"\$\oops{\$" in texts(display.figure_.findobj(Text))


def test_a_display_draws_on_given_axes_or_makes_a_figure(model):
    figure = Figure(figsize=(3, 2))
    ax = figure.add_subplot()
    display = ScreeDisplay.from_estimator(model, ax=ax)
    assert (display.ax_, display.figure_) == (ax, figure)
    assert figure.get_size_inches().tolist() == [3, 2]
    pyplot.switch_backend("agg")
    assert display.plot().figure_ is pyplot.gcf()
    assert display.line_.axes is display.ax_ is not ax
    pyplot.close(display.figure_)


def test_bad_input_names_its_cause(X, model):
    with pytest.raises(NotFittedError):
        ScreeDisplay.from_estimator(MinVarianceClustering())
    with pytest.raises(TypeError, match="got KMeans"):
        ScreeDisplay.from_estimator(make_pipeline(KMeans()))
    with pytest.raises(ValueError, match="names must have one entry for each of 24 rows; got 2"):
        DendrogramDisplay.from_estimator(model, names=["a", "b"])
    with pytest.raises(ValueError, match="X must have one entry for each of 24 rows; got 5"):
        DistanceMapDisplay.from_estimator(model, X[:5])
    with pytest.raises(ValueError, match="pass it as X"):
        EmbeddingDisplay.from_estimator(MinVarianceClustering(metric="precomputed").fit(pdist(X)))
    with pytest.raises(ValueError, match="method must be one of"):
        EmbeddingDisplay.from_estimator(model, method="umap")
    with pytest.raises(ValueError, match="y must be a single column"):
        LabelDistributionDisplay.from_estimator(model, X)
    with pytest.raises(ValueError, match="none could be read"):
        MoleculesDisplay.from_estimator(model, X[:, 0])


def test_matplotlib_is_needed_only_to_draw():
    code = """if True:
        import sys
        sys.modules["matplotlib"] = None
        from skmvca.plot import ScreeDisplay
        ScreeDisplay([2, 1]).plot()"""
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "This needs matplotlib" in result.stderr.splitlines()[-1]


@pytest.mark.parametrize("layout", [None, "constrained"])
def test_captions_clear_the_next_row_in_a_small_subplot(layout):
    smiles = load_solubility(return_X_y=True)[0][::20]
    model = MinVarianceClustering(8).fit(FingerprintTransformer().fit_transform(smiles))
    figure = Figure(figsize=(10, 8), layout=layout)
    ax = figure.subplots(2, 2)[0, 0]
    display = MoleculesDisplay.from_estimator(model, smiles, names=smiles, n_members=2, ax=ax)
    figure.draw_without_rendering()
    boxes = [artist.get_window_extent() for artist in (*ax.texts, *display.images_)]
    assert all(box.count_overlaps(boxes) == 1 for box in boxes)
