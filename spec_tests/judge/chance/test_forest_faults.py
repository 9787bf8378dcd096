"""In a large forest with unknown draws, every node of every tree is searched."""

from random import Random

import numpy as np
import pytest

import treeoracle
from helpers import stump
from shared.judge_parts import set_constant
from treeoracle import check

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("no_diagnosis")]
RANDOM = np.random.RandomState(0)
X = RANDOM.normal(size=(300, 12)).round(1)
y = (X[:, :4].sum(axis=1) + RANDOM.normal(size=300) > 0).astype(int)


def forest(draws, rows=300, conventions=None):
    """It claims to draw 3 features, and each tree in turn really draws so many."""
    trees = []
    for seed, k in enumerate(draws):
        tree = treeoracle.grow_decision_tree(X[:rows], y[:rows], max_features=k, seed=seed)
        nodes = tree.to_dict()["nodes"]
        trees.append({"nodes": [{k: v for k, v in n.items() if k != "features"} for n in nodes]})
    options = {"max_features": 3, "bootstrap": False}
    file = {"format": "treeoracle-forest/1", "options": options, "trees": trees}
    return file | {"conventions": conventions or {}}


def each_alone(file, *table):
    return [check(file | {"trees": [tree]}, *table) for tree in file["trees"]]


def test_only_the_splits_that_need_it_count_as_the_weaker_pass():
    file = forest([3] * 6)
    report = check(file, X, y)
    n_splits = sum(len(tree["nodes"]) // 2 for tree in file["trees"])
    assert report.ok and sum(report.splits.values()) == n_splits
    n_unlucky = sum(own.conventions["features_unknown"] for own in each_alone(file, X, y))
    assert report.conventions["features_unknown"] == n_unlucky < n_splits


@pytest.mark.parametrize("conventions", [{}, {"features_unknown": True}])
@pytest.mark.parametrize("seed", range(4))
def test_a_tree_has_the_same_faults_in_a_forest_as_alone(conventions, seed, monkeypatch):
    if seed % 2:
        set_constant(monkeypatch, "MOST_ENTRIES", 120 * (1 + seed // 2))  # trees judged together
    file, random = forest([3, 1, 3], 120, conventions), Random(seed)
    for node in random.sample([n for n in file["trees"][2]["nodes"] if "feature" in n], 2):
        node["threshold"] += random.choice([0.01, 0.2])
    table = X[:120], y[:120]
    found = [(f.tree, f.node, f.rule) for f in check(file, *table).findings if f.tree is not None]
    alone = enumerate(each_alone(file, *table))
    assert found == [(t, f.node, f.rule) for t, own in alone for f in own.findings if f.tree == 0]
    assert {t for t, _, _ in found} == {1, 2}


def test_a_wrong_split_is_found_in_each_of_hundreds_of_trees():
    """The second best cut of 0 0 1 1 1 is at 2.5. Both features are the same."""
    nodes = [stump(2.5 if t % 7 == 3 else 1.5, t % 2)["nodes"] for t in range(300)]
    options = {"max_features": 1, "bootstrap": False, "max_depth": 1}
    file = {"format": "treeoracle-forest/1", "options": options}
    file["trees"] = [{"nodes": own} for own in nodes]
    report = check(file, np.c_[:5, :5], [0, 0, 1, 1, 1])
    assert [f.tree for f in report.findings if f.rule == "split.best"] == [*range(3, 300, 7)]


@pytest.mark.parametrize(
    ("draws", "words"), [([2] * 18, "too few"), ([6] * 9, "too many"), ([3] * 3 + [9] * 9, "many")]
)
def test_a_cheat_is_judged_on_all_of_its_trees(draws, words):
    assert any(words in finding.detail for finding in check(forest(draws), X, y).findings)


def test_one_copy_among_many_trees_is_found():
    file = forest([3] * 18)
    file["trees"][2] = file["trees"][1]
    [finding] = check(file, X, y).findings
    assert "tree 1 again" in finding.detail


@pytest.mark.parametrize("strict", [False, True])
def test_an_exhaustive_check_gives_the_same_report(strict):
    arguments = forest([3, 1, 3], 20), X[:20], y[:20], strict
    assert check(*arguments).to_dict() == check(*arguments, exhaustive=True).to_dict()
