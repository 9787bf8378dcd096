"""Growth and comparison are held to an independent witness, on many rows and on heavy ones."""

import numpy as np
import pytest

import witness
from treeoracle.fast.grow import grow_model
from treeoracle.fast.kinds import Kinds
from treeoracle.fast.levels import Level
from treeoracle.fast.search import Search
from treeoracle.fast.table import Table
from treeoracle.fast.usable import usable_features
from treeoracle.model.assembly import binary_shape
from treeoracle.model.dataset import Dataset, Schema
from treeoracle.model.proposals import Standing
from treeoracle.model.samples import Sample
from treeoracle.model.shape import Shape
from treeoracle.model.traversal import generations, path_to
from treeoracle.spec.options import Options
from treeoracle.spec.splits import AtMost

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


def by_witness(dataset, options, rows, box, j, below=None):
    """The cost of feature j's best candidate, or of the one above `below`, and its value below."""
    columns = dataset.data[rows, j], dataset.labels[rows], dataset.weights[rows]
    if j in options.nominal:
        return witness.nominal_cost(*columns, options.criterion.name)
    side, N = box and (box[0][j], box[1][j]), int(dataset.weights.sum())
    return witness.best_cut(*columns, options.criterion.name, side, N, below)


def assert_best_split(dataset, options, tree, node, rows):
    """Returns the witness's best candidate of each feature."""
    best = [by_witness(dataset, options, rows, tree.box_of(node), j) for j in range(3)]
    _, j = min((found[0], j) for j, found in enumerate(best) if found)
    assert not tree.shape.is_leaf[node] and tree.shape.feature[node] == j
    if j not in options.nominal:
        x, below = dataset.data[rows, j], best[j][1]
        assert tree.shape.threshold[node] == witness.midpoint(below, x[x > below].min())
    return best


def rows_of(dataset, tree, node):
    rows = np.arange(len(dataset.data))
    for edge in path_to(tree.shape, node):
        test = tree.shape.test(tree.shape.owner[edge])
        rows = rows[test.branch(dataset.data[rows, test.feature]) == tree.shape.branch[edge]]
    return rows


def assert_standing(comparison, i, best, own, j):
    """`best` and `own` are the witness's, for a node whose own split is on feature j."""
    standings = {-1: Standing.BETTER, 0: Standing.TIED, 1: Standing.WORSE}
    expected = [
        standings[(found[0] > own[0]) - (found[0] < own[0])] if found else Standing.ABSENT
        for found in best
    ]
    assert comparison.standing[i].tolist() == expected
    assert comparison.is_first[i] == (best[j] == own)


def assert_root_compares(dataset, options, best, rivals):
    sample = Sample.of(dataset, options, 0, dataset.weights)
    search = Search(Table(dataset), Level.roots(dataset, options, [sample]))
    for j, below in rivals:
        own = by_witness(dataset, options, sample.rows, sample.box, j, below)
        assert_standing(
            search.compare(Shape.of([AtMost(j, below or 0.0)], [1, 2])), 0, best, own, j
        )


def next_cut_down(dataset, j, below):
    x = dataset.data[:, j]
    return x[x < below].max(initial=x.min())


@pytest.mark.parametrize("screen", SCREENS)
@pytest.mark.parametrize("total", [ROWS, 2**31 - 1, 2**53])
def test_the_root_of_many_rows_agrees_with_the_witness(screen, total):
    criterion, K, nominal = SCREENS[screen]
    rng = np.random.RandomState(K)
    dataset = dataset_of(ROWS, K, weights_totalling(total, ROWS, rng), rng)
    options = Options(criterion, max_depth=1, nominal=nominal)
    [tree] = grow_model(dataset, options).trees
    best = assert_best_split(dataset, options, tree, 0, slice(None))
    rival = (2, None) if nominal else (0, next_cut_down(dataset, 0, best[0][1]))
    assert_root_compares(dataset, options, best, [rival])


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
def test_more_nodes_than_16_bits_can_count_compare_as_the_witness_says(screen):
    criterion, K, nominal = SCREENS[screen]
    rng, n_nodes = np.random.RandomState(K), ROWS // 3
    dataset = dataset_of(ROWS, K, rng.randint(1, 3, ROWS), rng)
    options, rows = Options(criterion, nominal=nominal), np.arange(ROWS)
    per_node = np.full(n_nodes, dataset.weights.sum()), np.zeros(n_nodes, np.uint64), None
    sizes, order = np.bincount(rows % n_nodes), (rows % n_nodes).argsort(kind="stable")
    kinds, kind = Kinds.of(dataset.labels[order], dataset.weights[order], K)
    level = Level(dataset, options, 0, *per_node, sizes, order, kind, kinds)
    table, below = Table(dataset), dataset.data[: 3 * n_nodes, 0].reshape(3, -1).min(axis=0)
    own_splits = binary_shape(np.ones(n_nodes, bool), 0, below, np.zeros((n_nodes, 2)))
    comparison = Search(table, level).compare(own_splits)
    usable = usable_features(table, level)
    for i in range(n_nodes - 1, 0, -1000):
        best = [by_witness(dataset, options, rows[i::n_nodes], None, j) for j in range(3)]
        own = by_witness(dataset, options, rows[i::n_nodes], None, 0, below[i])
        assert_standing(comparison, i, best, own, 0)
        assert usable[i].tolist() == [found is not None for found in best]


@pytest.mark.parametrize("screen", SCREENS)
def test_trees_agree_with_the_witness_at_every_magnitude_of_weight(screen):
    criterion, K, nominal = SCREENS[screen]
    rng, options = np.random.RandomState(K), Options(criterion, max_depth=2, nominal=nominal)
    for bits in range(5, 54):
        total = 2**bits - bits % 2 * (bits < 53)
        dataset = dataset_of(12, K, weights_totalling(total, 12, rng, evenly=bits % 3 > 0), rng)
        [tree] = grow_model(dataset, options).trees
        best = assert_best_split(dataset, options, tree, 0, slice(None))
        assert_root_compares(dataset, options, best, [(bits % 2, best[bits % 2][1])])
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
