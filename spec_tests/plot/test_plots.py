"""The pictures show what the model says."""

import json
from functools import partial
from itertools import combinations
from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree

import numpy as np
import pytest

import treeoracle
from helpers import column, example_table, steps, stump, tree_file
from treeoracle import InputError, spec

pytest.importorskip("matplotlib")

from matplotlib import pyplot
from matplotlib.collections import PathCollection

from treeoracle import plot

pytestmark = pytest.mark.slow
TIED = steps(8), [0, 0, 1, 0, 0, 0, 1, 0]
IRIS, GAUSSIANS = example_table("iris.csv"), example_table("two_gaussians.csv")


@pytest.fixture(autouse=True)
def figures_without_a_display():
    pyplot.switch_backend("agg")
    yield
    pyplot.close("all")


def cells_of(ax):
    """The borders along each axis, and the value that each cell is shaded by."""
    mesh = ax.collections[0]
    corners = np.asarray(mesh.get_coordinates())
    return corners[0, :, 0], corners[:, 0, 1], mesh.get_array().filled(0)


def shades_at(ax, points):
    xs, ys, values = cells_of(ax)
    return values[ys.searchsorted(points[:, 1]) - 1, xs.searchsorted(points[:, 0]) - 1]


def random_points(ax):
    return np.random.default_rng(0).uniform(*np.array([ax.get_xlim(), ax.get_ylim()]).T, (500, 2))


def title_of(ax):
    return " ".join(ax.get_title().split())


def texts_of(path):
    return " ".join(" ".join(ElementTree.parse(path).getroot().itertext()).split())


@pytest.mark.parametrize(
    "model",
    [
        lambda: treeoracle.grow_decision_tree(*GAUSSIANS),
        lambda: treeoracle.grow_decision_forest(*GAUSSIANS, n_trees=3),
        lambda: treeoracle.grow_generative_classifier(*GAUSSIANS, n_trees=1),
    ],
    ids=["tree", "forest", "generative"],
)
def test_every_point_is_shaded_by_its_prediction(model):
    model = model()
    ax = plot.regions(model, *GAUSSIANS)
    points = random_points(ax)
    assert (model.classes[shades_at(ax, points)] == model.predict(points)).all()
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["Negative", "Positive"]


def test_a_wide_table_is_sliced_at_the_medians_and_says_so():
    tree = treeoracle.grow_decision_tree(*IRIS)
    ax = plot.regions(tree, *IRIS, features=[3, 0])
    points = random_points(ax)
    rows = [[x0, 3.0, 4.3, x3] for x3, x0 in points]
    assert (tree.classes[shades_at(ax, points)] == tree.predict(rows)).all()
    assert "a slice at x1 = 3.0, x2 = 4.3" in title_of(ax)
    ax = plot.regions(treeoracle.grow_decision_tree(*IRIS, max_depth=2), *IRIS)
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("x2", "x3")
    assert "the other features are never cut" in title_of(ax)


def test_nominal_axes_have_a_cell_for_each_value():
    X, y = example_table("weather.csv")
    ax = plot.regions(treeoracle.grow_decision_tree(X, y), X, y, features=[0, 2])
    assert [tick.get_text() for tick in ax.get_xticklabels()] == ["overcast", "rain", "sunny"]
    assert cells_of(ax)[2].tolist() == [[1, 1, 0], [1, 1, 1]]  # without wind: N if sunny and humid


def test_boxes_are_shaded_by_their_density():
    forest = treeoracle.grow_density_forest(GAUSSIANS[0], n_trees=2)
    for model in forest, forest.trees[0]:
        ax = plot.density(model, GAUSSIANS[0])
        points = random_points(ax)
        assert shades_at(ax, points) == pytest.approx(model.density(points))


def test_a_marginal_density_has_a_mass_of_one():
    ax = plot.density(treeoracle.grow_density_tree(IRIS[0]), IRIS[0], features=[2, 1])
    xs, ys, values = cells_of(ax)
    assert np.diff(ys) @ values @ np.diff(xs) == pytest.approx(1)
    assert "2 other features integrated out" in title_of(ax)


def test_one_feature_gives_steps():
    X = column(0, 1, 2, 5, 9)
    ax = plot.density(treeoracle.grow_density_tree(X, min_samples_split=5), X)
    heights, edges, _ = ax.patches[0].get_data()
    assert edges[1:-1].tolist() == [0, 3.5, 9]
    assert heights == pytest.approx([0, 3 / (5 * 3.5), 2 / (5 * 5.5), 0])


def test_a_crowded_picture_says_what_it_simplifies():
    X = np.random.default_rng(0).normal(size=(6000, 1))
    tree = treeoracle.grow_density_tree(X)
    ax = plot.density(tree, X)
    heights, edges, _ = ax.patches[0].get_data()
    assert heights @ np.diff(edges) == pytest.approx(1)
    assert "share 400 cells" in title_of(ax) and "5,000 of the 6,000 rows" in title_of(ax)
    assert "of the 5,999 candidates are drawn" in title_of(plot.scores(tree, X))


def test_the_score_curve_marks_every_optimum_and_the_trees_own_cut(tmp_path):
    (tmp_path / "tree.json").write_text(json.dumps(stump(3.5)))
    curve, optima, cut = plot.scores(treeoracle.load(tmp_path / "tree.json"), *TIED).lines
    assert curve.get_ydata().tolist() == [20 / 7, 8 / 3, 44 / 15, 3, 44 / 15, 8 / 3, 20 / 7]
    assert optima.get_xdata().tolist() == [1.5, 5.5]
    assert cut.get_xdata()[0] == 3.5


def test_the_best_of_a_losing_feature_is_no_optimum():
    ax = plot.scores(treeoracle.grow_decision_tree(*IRIS), *IRIS, feature=1)
    curve, level = ax.lines
    assert level.get_ydata()[0] == 50 < curve.get_ydata().min()


def words_in(ax):
    """The text of each box of a diagram, parents first and from left to right."""
    return [text for text in ax.texts if text.get_text().startswith("#")]


def frames_in(ax):
    """The boxes, in the same order. A piece of a bar is one line high."""
    return [patch for patch in ax.patches if patch.get_height() > 1]


def lit_in(ax):
    pairs = zip(words_in(ax), frames_in(ax), strict=True)
    return [text.get_text().split()[0] for text, box in pairs if box.get_facecolor()[2] < 1]


@pytest.mark.parametrize("own_axes", [False, True])
def test_the_boxes_of_a_diagram_lie_apart_and_hold_their_text(own_axes):
    ax = pyplot.figure(figsize=(9, 4)).add_subplot() if own_axes else None
    ax = plot.diagram(treeoracle.grow_decision_tree(*IRIS), ax=ax)
    ax.figure.draw_without_rendering()
    frames = [frame.get_window_extent() for frame in frames_in(ax)]
    assert len(frames) == 17
    assert not any(a.overlaps(b) for a, b in combinations(frames, 2))
    for frame, text in zip(frames, words_in(ax), strict=True):
        assert ax.figure.bbox.count_contains(frame.corners()) == 4
        assert frame.count_contains(text.get_window_extent().corners()) == 4


def test_a_bar_shows_the_shares_of_the_classes_in_the_colours_of_the_regions():
    tree = treeoracle.grow_decision_tree(*TIED, max_depth=0)
    box, *bar = plot.diagram(tree).patches
    assert [piece.get_width() / box.get_width() for piece in bar] == pytest.approx([6 / 8, 2 / 8])
    marks = plot.regions(tree, *TIED).collections[-2:]
    assert [piece.get_facecolor() for piece in bar] == [tuple(*m.get_edgecolor()) for m in marks]


def test_a_rows_path_is_lit_and_each_line_has_its_answer():
    tree = treeoracle.grow_decision_tree(column(1, 2, 3, 4, 6, 8), [0, 0, 1, 0, 1, 1])
    assert lit_in(plot.diagram(tree, row=[[4.5]])) == ["#0", "#2", "#3", "#6"]
    assert lit_in(plot.diagram(tree)) == []
    ax = plot.diagram(treeoracle.grow_decision_tree(column(*"abc"), [0, 1, 2]), row=[["z"]])
    assert lit_in(ax) == ["#0"]  # which answers for a value that it never saw
    assert [text.get_text() for text in ax.texts][1::2] == ["a", "b", "c"]


def test_a_path_is_opened_before_the_rest_of_a_large_tree():
    tree = treeoracle.grow_regression_tree(steps(64), range(64))
    assert lit_in(plot.diagram(tree, row=[[63]]))[-1] == "#126"


def test_with_one_feature_all_rows_lie_on_one_line():
    ax = plot.regions(treeoracle.grow_decision_tree(*TIED), *TIED)
    dots = np.concatenate([marks.get_offsets() for marks in ax.collections[-2:]])
    assert sorted(dots[:, 0]) == list(range(8)) and len(set(dots[:, 1])) == 1
    assert len(ax.get_yticks()) == 0


def test_a_step_of_growth_shows_the_tree_so_far_its_regions_and_the_popped_nodes_scores():
    X, y = column(1, 2, 3, 4, 6, 8), [0, 0, 1, 0, 1, 1]
    figure = plot.growth(treeoracle.grow_decision_tree(X, y), X, y, steps=[2, 3]).figure.figure
    tree, regions, scores, later, _, none = figure.axes
    names = ["#0 x0 <= 2.5?", "#1 is waiting", "#2 x0 <= 5.0?", "#3 is waiting", "#4 is waiting"]
    assert [box[0] for box in boxes_of(tree)] == names
    assert (title_of(tree), lit_in(tree)) == ("the stack is now #1 #3 #4", ["#0", "#2"])
    assert cells_of(regions)[0][1:-1].tolist() == [2.5, 5]
    veil = regions.collections[-1]
    faded = veil.get_coordinates()[0, 1:, 0][veil.get_array()[0, :, 3] > 0]
    assert faded.tolist() == [2.5]  # the one cell that ends there
    assert scores.lines[0].get_xydata().tolist() == [[3.5, 4 / 3], [5, 1], [7, 4 / 3]]
    assert (boxes_of(later)[-1][0], len(none.lines)) == ("#4 -> 1", 0)


def test_growth_numbers_the_nodes_as_the_trace_does():
    X, y = steps(8), [0, 1, 2, 3, 10, 11, 12, 13]
    assert "pop #4 (#6 in the tree)" in str(treeoracle.explain(X, y, criterion="squared_error"))
    ax = plot.growth(treeoracle.grow_regression_tree(X, y), X, y, steps=[3])
    assert ["#4 x0 <= 6.5?", "2 rows, mean 12.5", "squared_error 0.25"] in boxes_of(ax)
    assert lit_in(ax) == ["#0", "#2", "#4"]


@pytest.mark.parametrize("y", [TIED[1], None])
def test_the_growth_of_a_wrong_root_is_drawn_even_into_an_empty_child(y):
    ax = plot.growth(bare_stump(7.0), TIED[0], y, steps=[2])
    assert boxes_of(ax)[2] == ["#2", "no rows"]


def test_a_diagram_marks_the_nodes_that_fail_even_out_of_sight():
    X, y = steps(40), [i % 2 for i in range(40)]
    nodes = treeoracle.grow_decision_tree(X, y, max_depth=20).to_dict()["nodes"]
    report = treeoracle.check(tree_file(nodes), X, y)
    assert [finding.node for finding in report.findings] == [40]
    for top, words in (0, "1 failing"), (38, "PREMATURE"):
        ax = plot.diagram(report, node=top)
        pairs = zip(words_in(ax), frames_in(ax), strict=True)
        (marked,) = (text for text, frame in pairs if frame.get_linewidth() > 2)
        assert words in marked.get_text()


def boxes_of(ax):
    return [text.get_text().split("\n") for text in words_in(ax)]


def bare_stump(threshold, **root):
    leaves = {"left": SimpleNamespace(), "right": SimpleNamespace()}
    return SimpleNamespace(feature=0, threshold=threshold, **leaves, **root)


def test_a_root_node_is_drawn_with_its_own_splits():
    X, y = TIED
    for given in [bare_stump(3.5), X, y], [bare_stump(3.5, data=np.array(X), labels=y)]:
        assert boxes_of(plot.diagram(*given))[:2] == [
            ["#0 x0 <= 3.5?", "0: 6, 1: 2", "gini 0.375"],
            ["#1 -> 0", "0: 3, 1: 1", "gini 0.375"],
        ]
        assert cells_of(plot.regions(*given))[0][1] == 3.5
        _, optima, cut = plot.scores(*given).lines
        assert (optima.get_xdata().tolist(), cut.get_xdata()[0]) == ([1.5, 5.5], 3.5)
    ax = plot.diagram(bare_stump(3.5), X, y, options={"criterion": "entropy"})
    assert boxes_of(ax)[1][-1] == "entropy 0.8113"
    assert boxes_of(plot.diagram(bare_stump(3.5)))[2] == ["#2 -> leaf"]


def test_a_root_nodes_density_lies_in_its_own_box():
    X = column(0, 1, 2, 5, 9)
    heights, edges, _ = plot.density(bare_stump(1.5, box=([0], [10])), X).patches[0].get_data()
    assert edges[1:-1].tolist() == [0, 1.5, 10]
    assert heights == pytest.approx([0, 2 / (5 * 1.5), 3 / (5 * 8.5), 0])


def test_other_rows_do_not_change_the_regions_of_a_root_that_holds_its_own():
    root = spec.grow(spec.Node(np.array(steps(4)), np.array([0, 0, 1, 1])), spec.Options())
    ax = plot.regions(root, column(0, 1, 2, 3.5), [1, 1, 0, 0])
    assert cells_of(ax)[2].tolist() == [[0, 1]]


def test_a_leaf_that_no_row_reaches_stays_blank():
    mesh = plot.regions(bare_stump(7.0), *TIED).collections[0]
    assert mesh.get_array().mask.tolist() == [[False, True]]
    assert plot.density(bare_stump(7.0), TIED[0]).patches[0].get_data()[0][1] == 1 / 7


def test_names_stay_text(tmp_path):
    X, y = {r"$\bad$": [0, 1], "<a>&": ["$1$", "$2$"]}, [r"_$\no$", "\x1b[2J"]
    tree = treeoracle.grow_decision_tree(X, y)
    for ax in plot.regions(tree, X, y), plot.diagram(tree), plot.scores(tree, X, y):
        plot.save(ax, tmp_path / "names.svg")
        text = texts_of(tmp_path / "names.svg")
        assert r"$\bad$" in text
        assert "threshold" in text or (r"_$\no$" in text and r"'\x1b[2J'" in text)


def test_what_cannot_be_drawn_is_refused():
    tree, huge = treeoracle.grow_decision_tree(*TIED), column(0, 1e308)
    for draw, message in [
        (lambda: plot.regions(tree, huge, [0, 1]), "too large to draw"),
        (lambda: plot.regions(tree, *IRIS), "X has 4 columns, but the model needs 1"),
        (lambda: plot.regions(tree, TIED[0], [0]), "y has 1 values"),
        (lambda: plot.regions(tree, steps(99), range(99)), "99 classes"),
        (lambda: plot.regions(tree, *TIED, features="x0"), "a list of one or two"),
        (lambda: plot.density(tree, TIED[0]), "needs a density tree"),
        (lambda: plot.regions(tree), "X is missing"),
        (lambda: plot.regions(bare_stump(1.5)), "pass X"),
        (lambda: plot.diagram(tree, *TIED), "X goes with a root Node"),
        (lambda: plot.scores(tree, *TIED, options={"seed": 1}), "and no options"),
        (lambda: plot.diagram(tree, row=TIED[0]), "a table of one row"),
        (lambda: plot.growth(tree, *TIED, steps=2), "steps must list"),
        (lambda: plot.growth(tree, *TIED, steps=[0]), "a step must be a whole number"),
        (lambda: plot.diagram("tree.json"), "needs a model or a report"),
    ]:
        with pytest.raises(InputError, match=message):
            draw()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("iris.csv", "a slice at"),
        ("weather.csv", "#0 outlook?"),
        ("weather.csv --kind scores", "humidity, by value"),
        ("iris.csv --max-depth 1 --row 149", "the row ends in #2"),
        ("weather.csv --step 2", "Step 2: pop #3, split, and push #4 #5"),
        ("two_gaussians.csv --ignore x2 --max-depth 2", "Positive"),
        ("iris.csv --criterion loo --ignore species --feature 0", "3 other features"),
        ("iris.csv --node 2 --feature petal_width", "threshold on petal_width"),
        ("weather.csv --n-trees 2 --member 1", "tree 1"),
    ],
)
def test_the_command_picks_a_picture_that_suits(cli, arguments, words):
    assert cli("plot", *f"examples/{arguments} -o out.svg".split()) == (0, "", "")
    assert words in texts_of("out.svg")
    assert not pyplot.get_fignums()


def test_the_command_judges_a_file_and_draws_it(cli):
    Path("tree.json").write_text(json.dumps(stump(99.0)))
    status, out, _ = cli("plot", "examples/iris.csv", "--tree", "tree.json", "-o", "out.svg")
    assert status == 1 and out.startswith("FAIL")
    assert "WRONG [split.nonempty]" in texts_of("out.svg") and "no rows" in texts_of("out.svg")


def test_letters_that_the_font_lacks_get_one_line_of_advice(cli):
    Path("names.csv").write_text("x,y\n0,\U00020000\n1,\U00020001\n", "utf-8")
    status, _, err = cli("plot", "names.csv", "-o", "out.PNG")
    assert (status, err.count("\n")) == (0, 1) and ".svg" in err
    assert Path("out.PNG").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("iris.csv -o out.jpg", "must end in .png or .svg"),
        ("weather.csv -o nowhere/out.svg", "cannot write"),
        ("iris.csv --feature petals", "no column 'petals'"),
        ("iris.csv --feature 0 --feature sepal_length", "both features are sepal_length"),
        ("iris.csv --kind density", "`density` the criterion loo"),
        ("iris.csv --kind regions --node 1", "--node has no meaning"),
        ("iris.csv --kind diagram --n-trees 2", "choose a member from 0 to 1"),
        ("iris.csv --kind scores --n-trees 2", "not for a forest"),
        ("iris.csv --kind scores --node 99", "there is no node 99"),
        ("iris.csv --tree tree.json --nominal 1", "--nominal is for growing"),
        ("iris.csv --strict", "name one with --tree"),
        ("weather.csv --row 14", "the table has no row 14"),
        ("weather.csv --step 9", "numbers from 1 to 8"),
        ("weather.csv --step 1 --n-trees 2", "not for a forest"),
        ("weather.csv --kind pruning --step 1", "--step has no meaning"),
    ],
)
def test_the_command_refuses_in_one_line(cli, arguments, message):
    status, _, err = cli("plot", "-o", "out.png", *f"examples/{arguments}".split())
    assert (status, err.count("\n")) == (2, 1)
    assert message in err
    assert not Path("out.png").exists()


GAPPY = column(1, 2, 3, 4, None, None), [1, 1, 5, 5, 9, 9]


def test_a_fit_has_its_steps_and_a_band_of_its_own_for_missing_values():
    ax = plot.fit(treeoracle.grow_regression_tree(*GAPPY, missing=True), *GAPPY)
    lines, dots = ax.collections
    low, high, band = lines.get_segments()
    assert (low[1].tolist(), high[0].tolist(), band[:, 1].tolist()) == ([2.5, 1], [2.5, 5], [9, 9])
    x, y = np.asarray(dots.get_offsets()).T
    assert y.tolist() == GAPPY[1] and 4 < band[0, 0] < min(x[4:]) <= max(x[4:]) < band[1, 0]
    assert max(ax.get_xticks()) < band[0, 0] and ax.get_xlim()[1] == band[1, 0]
    assert [label.get_text() for label in ax.get_xticklabels(minor=True)] == ["missing"]


@pytest.mark.parametrize("kind", ["tree", "forest", "classes"])
def test_every_row_lies_on_its_own_answer_even_if_it_lacks_values(kind):
    rng = np.random.default_rng(0)
    X = np.where(rng.random((40, 2)) < 0.3, np.nan, rng.integers(0, 9, (40, 2)))
    y = np.sort(rng.integers(0, 3, 40))
    if kind == "classes":
        ax = plot.regions(model := treeoracle.grow_decision_tree(X, y, missing=True), X, y)
    else:
        grow = partial(getattr(treeoracle, f"grow_regression_{kind}"), missing=True, max_depth=2)
        ax = plot.fit(model := grow(X, y), X, y)
    dots = [own.get_offsets() for own in ax.collections if isinstance(own, PathCollection)]
    assert np.array_equal(shades_at(ax, np.concatenate(dots)), model.predict(X))


def test_scores_have_a_curve_for_each_side_of_the_missing_values():
    ax = plot.scores(treeoracle.grow_regression_tree(*GAPPY, missing=True), *GAPPY)
    right, left, parting, *_ = ax.lines
    assert right.get_ydata().tolist() == [44.8, 16, 64 / 3]
    assert left.get_ydata().tolist() == [160 / 3, 64, 64] and parting.get_ydata() == [16, 16]
    assert ax.get_legend().get_texts()[2].get_text() == "present against missing: optimum"


def test_the_scores_of_subsets_are_listed_from_the_best_down():
    X, y = column(*"aabc"), [0, 0, 1, 2]
    ax = plot.scores(treeoracle.grow_decision_tree(X, y, nominal_splits="subset"), X, y)
    assert ax.lines[0].get_xdata().tolist() == [1, 4 / 3, 4 / 3]
    assert [t.get_text() for t in ax.get_yticklabels()] == [
        f"x0 in {{{values}}}" for values in ("a", "a, b", "a, c")
    ]


def test_the_pruning_path_is_drawn_as_steps():
    ax = plot.pruning(treeoracle.grow_regression_tree(steps(4), [0, 4, 98, 106]))
    assert ax.lines[0].get_xydata().tolist() == [[0, 0], [2, 2], [8, 10], [2500, 2510]]
    assert ax.figure.axes[1].lines[0].get_ydata().tolist() == [4, 3, 2, 1]


@pytest.mark.parametrize("kind", ["fit", "scores", "diagram", "pruning"])
def test_the_command_draws_a_judged_regression_tree(cli, kind):
    flags = "--criterion", "poisson", "--missing", "--nominal-splits", "subset", "--max-depth", 2
    cli("grow", "examples/rents.csv", *flags, "-o", "t.json")
    status, out, _ = cli(
        "plot", "examples/rents.csv", "--tree", "t.json", "--kind", kind, "-o", "p.svg"
    )
    assert (status, "options: max_depth 2" in out) == (0, True)
    assert "poisson" in Path("p.svg").read_text()


def test_scores_count_real_weights_in_full():
    X, y, weights = steps(3), [0, 1, 0], [0.25, 0.25, 0.75]
    ax = plot.scores(treeoracle.grow_decision_tree(X, y, weights=weights), X, y, weights=weights)
    assert ax.lines[0].get_ydata().tolist() == [0.375, 0.25]
