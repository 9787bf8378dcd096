"""A new criterion or ensemble is one object, which is then grown, asked and judged."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

import treeoracle
from helpers import example_table, level_order, steps, stump
from treeoracle import spec
from treeoracle.fast.grow import grow_model
from treeoracle.formats.training import read_training
from treeoracle.formats.tree_reader import read_trees
from treeoracle.formats.tree_writer import trees_of
from treeoracle.judge.problem import prepare
from treeoracle.judge.result import judge
from treeoracle.spec.answers import vote
from treeoracle.spec.criteria import CRITERIA
from treeoracle.spec.criteria.impurity import ImpurityCriterion
from treeoracle.spec.forests.forest import Forest
from treeoracle.spec.forests.growth import grow_trees


class Misclassification(ImpurityCriterion):
    name = "misclassification"

    @staticmethod
    def impurity(counts):
        return 1 - Fraction(max(counts), sum(counts))


@pytest.mark.parametrize("exhaustive", [False, True])
def test_a_criterion_without_a_formula_for_floats_is_grown_and_judged_as_itself(
    exhaustive, monkeypatch
):
    monkeypatch.setitem(CRITERIA, "misclassification", Misclassification())
    # Every cut leaves two rows wrong, so the first wins. Gini prefers the cut at 1.5.
    X, y = steps(8), [0, 0, 1, 0, 0, 0, 1, 0]
    tree = treeoracle.grow_decision_tree(X, y, "misclassification", max_depth=1)
    assert tree.to_dict()["nodes"][0]["threshold"] == 0.5
    assert treeoracle.check(tree, X, y, strict=True, exhaustive=exhaustive).ok
    y[7] = 1
    wrong = stump(1.5, criterion="misclassification")
    [finding] = treeoracle.check(wrong, X, y, exhaustive=exhaustive).findings
    assert (finding.chosen.score, finding.best.score, finding.best.threshold) == (3, 1, 5.5)


class Stubborn(Forest):
    """Each earlier tree that got a row wrong adds 3 to its weight."""

    looks_back = True

    def weights(self, t, data, labels, weights, earlier):
        rows = list(zip(data, labels, strict=True))
        return weights + [3 * sum(vote(tree(x)) != c for tree in earlier) for x, c in rows]


def test_an_ensemble_may_train_each_tree_on_what_the_earlier_ones_got_wrong():
    X, y = example_table("iris.csv")
    dataset, options = read_training(X[::3], y[::3], None, {"max_depth": 1})
    options = replace(options, ensemble=Stubborn(3))
    roots = grow_trees(dataset.data, dataset.labels, dataset.weights, options)
    model = grow_model(dataset, options)
    assert roots[1].weight() == 50 + 3 * 16  # a stump cannot name the third species
    for root, tree in zip(roots, model.trees, strict=True):
        assert tree.counts.total.tolist() == [node.weight() for node in level_order(root)]
        assert tree.shape.test(0) == root.test
    for ensemble, right in (Stubborn(3), True), (Forest(3), False):
        stated = read_trees(trees_of(model), replace(options, ensemble=ensemble), model.schema)
        result = judge(prepare(stated, dataset, strict=True, exhaustive=False))
        assert (not result.findings) == right


def test_code_that_fills_in_a_node_field_by_field_runs_on_ours():
    node, left, right = spec.Node(), spec.Node(), spec.Node()
    node.data, node.labels = np.array([[0.0], [1.0]]), np.array([0, 1])
    node.left, node.right, node.feature, node.threshold = left, right, 0, 0.5
    assert node.children == (left, right)
    assert spec.answers.find_node(node, np.array([0.7])) is right
