"""Feature subsets, forests, the generative classifier and importances."""

import itertools
import math

import numpy as np
import pytest

import treeoracle
from helpers import column, example_table, splits_of, steps
from treeoracle.spec.draws import draw_bootstrap, tree_key

X, y = example_table("iris.csv")


def test_the_seed_decides_the_tree():
    trees = [
        splits_of(treeoracle.grow_decision_tree(X, y, max_features=1, seed=s)) for s in (1, 1, 2)
    ]
    assert trees[0] == trees[1] != trees[2]


def test_an_unlucky_draw_never_makes_a_leaf():
    wide = np.c_[np.zeros((8, 30)), np.arange(8)]
    for seed in range(5):
        tree = treeoracle.grow_decision_tree(wide, [0, 1] * 4, max_features=1, seed=seed)
        assert tree.predict(wide).tolist() == [0, 1] * 4


def test_a_forest_is_the_mean_of_its_trees_and_a_larger_one_extends_it():
    small, large = (treeoracle.grow_decision_forest(X, y, n, max_depth=2) for n in (3, 5))
    assert splits_of(large)[:3] == splits_of(small)
    mean = np.mean([tree.predict_proba(X) for tree in small.trees], axis=0)
    assert small.predict_proba(X) == pytest.approx(mean)


def test_out_of_bag_accuracy_counts_only_trees_that_did_not_draw_the_row():
    forest = treeoracle.grow_decision_forest(X, y, n_trees=3, seed=4)
    unseen = np.array([draw_bootstrap(150, tree_key(4, t)) for t in range(3)]) == 0
    votes = sum(
        tree.predict_proba(X) * mask[:, None]
        for tree, mask in zip(forest.trees, unseen, strict=True)
    )
    right = forest.classes[votes.argmax(axis=1)] == y
    assert forest.out_of_bag_accuracy == right[unseen.any(axis=0)].mean()
    assert treeoracle.grow_decision_forest(X, y, 2, bootstrap=False).out_of_bag_accuracy is None


def test_a_density_forest_integrates_to_one():
    forest = treeoracle.grow_density_forest(np.array(X)[:, :2], n_trees=4)
    document = forest.to_dict()
    corners = [corner for tree in document["trees"] for corner in tree["box"]]
    edges = [set(side) for side in zip(*corners, strict=True)]
    for node in (node for tree in document["trees"] for node in tree["nodes"] if "feature" in node):
        edges[node["feature"]].add(node["threshold"])
    cells = np.array(list(itertools.product(*(itertools.pairwise(sorted(e)) for e in edges))))
    mass = forest.density(cells.mean(axis=2)) @ np.diff(cells).prod(axis=1)
    assert mass == pytest.approx(1, abs=1e-12)


def test_one_tree_per_class_is_prior_times_a_plain_density_tree():
    rows, labels = np.array(X)[20:], np.array(y)[20:]
    model = treeoracle.grow_generative_classifier(rows, labels, n_trees=1)
    joint = [
        (labels == c).sum() * treeoracle.grow_density_tree(rows[labels == c]).density(rows)
        for c in model.classes
    ]
    assert model.predict_proba(rows) == pytest.approx((joint / np.sum(joint, axis=0)).T)


def test_a_row_outside_every_class_gets_the_priors_and_says_so():
    model = treeoracle.grow_generative_classifier(column(0, 1, 5, 6, 7), list("aabbb"))
    assert model.used_priors(column(0.5, 3)).tolist() == [False, True]
    assert model.predict(column(0.5, 3)).tolist() == ["a", "b"]
    assert model.predict_proba(column(3)).tolist() == [[0.4, 0.6]]


def test_the_generative_vote_survives_volumes_that_underflow():
    rows = np.array([[0], [3], [0], [1]]) * np.full(500, 1e-3)
    model = treeoracle.grow_generative_classifier(rows, list("aabb"), n_trees=1)
    assert model.predict(rows).tolist() == list("babb")
    assert model.predict_proba(rows[:1])[0, 0] == pytest.approx(3.0**-500, rel=1e-9)


@pytest.mark.parametrize(("criterion", "first"), [("gini", 3 / 5), ("entropy", 2 / 3)])
def test_importances_are_shares_of_the_gain(criterion, first):
    # Gini falls 5/8 -> 1/4 -> 0, and entropy 3/2 -> 1/2 -> 0.
    rows = [[0, 0, 7], [0, 1, 7], [1, 0, 7], [1, 1, 7]]
    tree = treeoracle.grow_decision_tree(rows, [0, 0, 1, 2], criterion)
    assert tree.feature_importances() == pytest.approx([first, 1 - first, 0])
    assert treeoracle.grow_decision_tree(steps(2), [0, 0]).feature_importances().tolist() == [0]
    forest = treeoracle.grow_decision_forest(X, y, 3, criterion=criterion)
    assert math.fsum(forest.feature_importances()) == pytest.approx(1)


def test_a_member_is_not_judged_or_saved_without_its_forest(tmp_path):
    member = treeoracle.grow_decision_forest(X, y, 2).trees[1]
    for act in (lambda: treeoracle.check(member, X, y), lambda: member.save(tmp_path / "t.json")):
        with pytest.raises(treeoracle.InputError, match="whole forest"):
            act()
