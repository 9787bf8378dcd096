"""Growth is held to independent witnesses, on many rows and on heavy ones."""

import numpy as np
import pytest

import treeoracle
from shared import witness
from shared.held_to_spec import roots_of
from treeoracle.fast.grow import grow_model
from treeoracle.fast.search.search import Search
from treeoracle.fast.search.usable import usable_features
from treeoracle.model.dataset import Dataset, Schema
from treeoracle.model.ranges import offsets
from treeoracle.model.shape import Shape
from treeoracle.model.traversal import generations, path_to
from treeoracle.spec.options import Options
from treeoracle.spec.splits import ByValue

pytestmark = pytest.mark.slow
ROWS = 200_000
# The criterion, the number of classes, and the nominal features.
SCREENS = {
    "gini-2": ("gini", 2, ()),
    "gini-9": ("gini", 9, ()),
    "gini-nominal": ("gini", 2, (2,)),
    "entropy-2": ("entropy", 2, ()),
    "entropy-9": ("entropy", 9, ()),
    "entropy-nominal": ("entropy", 3, (2,)),
    "loo": ("loo", 1, ()),
}


def dataset_of(n, K, weights, rng):
    """The features have no repeats, some, and many. Each says a little about the label."""
    data = np.c_[rng.normal(size=n), rng.normal(size=n).round(2), rng.binomial(5, 0.5, n)]
    signal = data @ [1, 1, 0.9] + rng.normal(size=n)
    labels = signal.argsort().argsort() * K // n
    return Dataset(data, labels, weights, Schema(tuple(range(K))))


def weights_totalling(total, n, rng, evenly=True):
    shares = 1 + rng.random_sample(n) if evenly else float(total) ** rng.random_sample(n)
    weights = 1 + (shares / shares.sum() * (total - n) * (1 - 1e-9)).astype(np.int64)
    weights[weights.argmax()] += total - weights.sum()
    return weights


def by_witness(dataset, options, rows, box, j):
    """The cost of feature j's best candidate, and its value below."""
    columns = dataset.data[rows, j], dataset.labels[rows], dataset.weights[rows]
    if j in options.nominal:
        return witness.nominal_cost(*columns, options.criterion.name)
    side, N = box and (box[0][j], box[1][j]), int(dataset.weights.sum())
    return witness.best_cut(*columns, options.criterion.name, side, N)


def assert_best_split(dataset, options, tree, node, rows):
    best = [by_witness(dataset, options, rows, tree.box_of(node), j) for j in range(3)]
    _, j = min((found[0], j) for j, found in enumerate(best) if found)
    assert not tree.shape.is_leaf[node] and tree.shape.feature[node] == j
    if j not in options.nominal:
        x, below = dataset.data[rows, j], best[j][1]
        assert tree.shape.threshold[node] == witness.midpoint(below, x[x > below].min())


def rows_of(dataset, tree, node):
    rows = np.arange(len(dataset.data))
    for edge in path_to(tree.shape, node):
        test = tree.shape.test(tree.shape.owner[edge])
        rows = rows[test.branch(dataset.data[rows, test.feature]) == tree.shape.branch[edge]]
    return rows


@pytest.mark.parametrize("screen", SCREENS)
@pytest.mark.parametrize("total", [ROWS, 2**31 - 1, 2**53])
def test_the_root_of_many_rows_agrees_with_the_witness(screen, total):
    criterion, K, nominal = SCREENS[screen]
    rng = np.random.RandomState(K)
    dataset = dataset_of(ROWS, K, weights_totalling(total, ROWS, rng), rng)
    options = Options(criterion, max_depth=1, nominal=nominal)
    [tree] = grow_model(dataset, options).trees
    assert_best_split(dataset, options, tree, 0, slice(None))


@pytest.mark.parametrize("screen", ["gini-2", "gini-9", "entropy-nominal", "loo"])
def test_nodes_at_every_depth_of_a_tree_on_many_rows_agree_with_the_witness(screen):
    criterion, K, nominal = SCREENS[screen]
    rng = np.random.RandomState(K)
    dataset = dataset_of(ROWS, K, np.ones(ROWS, np.int64), rng)
    options = Options(criterion, max_depth=24, nominal=nominal)
    [tree] = grow_model(dataset, options).trees
    for nodes, splits in list(generations(tree.shape))[1:-1]:
        node = nodes[~splits.is_leaf][-1]
        assert_best_split(dataset, options, tree, node, rows_of(dataset, tree, node))


@pytest.mark.parametrize("screen", ["gini-9", "entropy-nominal"])
def test_more_nodes_than_16_bits_can_count_are_split_as_the_witness_says(screen):
    criterion, K, nominal = SCREENS[screen]
    rng, n_nodes = np.random.RandomState(K), ROWS // 3
    dataset = dataset_of(ROWS, K, rng.randint(1, 3, ROWS), rng)
    options, rows = Options(criterion, nominal=nominal), np.arange(ROWS)
    sizes, order = np.bincount(rows % n_nodes), (rows % n_nodes).argsort(kind="stable")
    by_value = Shape.of([ByValue(0, tuple(range(n_nodes)))], range(1, n_nodes + 1))
    level = roots_of(dataset, options).descend(by_value, order, offsets(sizes)[:-1], sizes)
    found = Search(level).best
    usable = usable_features(level)
    assert found.node.tolist() == list(range(n_nodes))
    for i in range(n_nodes - 1, 0, -1000):
        best = [by_witness(dataset, options, rows[i::n_nodes], None, j) for j in range(3)]
        _, j = min((own[0], j) for j, own in enumerate(best) if own)
        assert found.feature[i] == j
        assert j in nominal or found.below[i] == best[j][1]
        assert usable[i].tolist() == [found is not None for found in best]


@pytest.mark.parametrize("screen", SCREENS)
def test_trees_agree_with_the_witness_at_every_magnitude_of_weight(screen):
    criterion, K, nominal = SCREENS[screen]
    rng, options = np.random.RandomState(K), Options(criterion, max_depth=2, nominal=nominal)
    for bits in range(5, 54):
        total = 2**bits - bits % 2 * (bits < 53)
        dataset = dataset_of(12, K, weights_totalling(total, 12, rng, evenly=bits % 3 > 0), rng)
        [tree] = grow_model(dataset, options).trees
        assert_best_split(dataset, options, tree, 0, slice(None))
        for node in tree.shape.children(0):
            rows = rows_of(dataset, tree, node)
            if len(set(rows if criterion == "loo" else dataset.labels[rows])) > 1:
                assert_best_split(dataset, options, tree, node, rows)


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
@pytest.mark.parametrize("bits", [7, 8, 9, 16, 21, 31, 32, 33, 53])
def test_any_one_class_may_hold_nearly_all_the_weight(criterion, bits):
    rng, options = np.random.RandomState(bits), Options(criterion, max_depth=1)
    for heavy in range(8):
        dataset = dataset_of(24, 8, np.ones(24, np.int64), rng)
        dataset.weights[dataset.labels == heavy] = (2**bits - 22) // 3
        [tree] = grow_model(dataset, options).trees
        assert_best_split(dataset, options, tree, 0, slice(None))


def test_five_rows_whose_squared_weights_overflow_end_in_pure_leaves():
    weights = np.array([5, 12, 17, 16, 10]) * 10**8
    dataset = Dataset(np.arange(5.0)[:, None], np.array([1, 0, 0, 1, 0]), weights, Schema((0, 1)))
    [tree] = grow_model(dataset, Options()).trees
    assert tree.counts.n_classes[tree.shape.is_leaf].tolist() == [1, 1, 1, 1]


GROWERS = {
    "gini": (treeoracle.grow_decision_tree, treeoracle.grow_decision_forest),
    "entropy": (treeoracle.grow_decision_tree, treeoracle.grow_decision_forest),
    "squared_error": (treeoracle.grow_regression_tree, treeoracle.grow_regression_forest),
    "absolute_error": (treeoracle.grow_regression_tree, treeoracle.grow_regression_forest),
    "poisson": (treeoracle.grow_regression_tree, treeoracle.grow_regression_forest),
    "loo": (treeoracle.grow_density_tree, treeoracle.grow_density_forest),
    "loo-uncorrected": (treeoracle.grow_density_tree, treeoracle.grow_density_forest),
}


def table_with_ties(n=20_000):
    """The columns repeat their values, and each cut of the first ties with one of the last."""
    rng = np.random.RandomState(0)
    X = np.c_[rng.normal(size=(n, 2)).round(1), rng.normal(size=n).round(3), rng.poisson(2, n)]
    y = np.digitize(X[:, 0] * X[:, 1] + X[:, 3] / 2 + rng.normal(size=n), [-1, 0, 1, 2])
    return np.c_[X, -X[:, 0]], y


@pytest.mark.parametrize("criterion", GROWERS)
def test_the_judge_passes_a_tree_and_a_forest_on_many_rows(criterion):
    """The judge shares no code with `fast`, and searches every node."""
    X, y = table_with_ties()
    table = (X,) if criterion.startswith("loo") else (X, y)
    grow_tree, grow_forest = GROWERS[criterion]
    tree = grow_tree(*table, criterion=criterion, max_depth=14)
    forest = grow_forest(*table, criterion=criterion, max_depth=9, n_trees=2, max_features=2)
    for grown in tree, forest:
        assert grown.model.trees[0].shape.is_leaf.sum() > 30
        report = treeoracle.check(grown.to_dict(), *table, strict=True)
        assert report.ok, report.text()


def test_the_judge_passes_a_booster_on_many_rows():
    X, y = table_with_ties()
    booster = treeoracle.grow_booster(X, y / 10, n_rounds=3, max_depth=6)
    report = treeoracle.check(booster.to_dict(), X, y / 10, strict=True)
    assert report.ok, report.text()
