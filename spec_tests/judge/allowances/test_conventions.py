"""Conventions excuse what they name and no more; and unknown draws."""

import numpy as np
import pytest

import treeoracle
from helpers import column, example_table, steps, stump, tree_file
from treeoracle import check

pytestmark = pytest.mark.usefixtures("no_diagnosis")
X, y = example_table("iris.csv")
LEAF = tree_file([{}])
XOR = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
PAIR = [0, 1]


def single(x):
    return float(np.float32(x))


@pytest.mark.parametrize(
    ("convention", "excused", "not_excused"),
    [
        (
            {"less_than": True},
            (stump(1 + 2**-52), column(1, 1 + 2**-52), PAIR),
            (stump(1), steps(2), PAIR),
        ),
        (
            {"float32_inputs": True},
            (stump(single(0.1) / 2), column(0, 0.1), PAIR),
            (stump(0.0500001), column(0, 0.1), PAIR),
        ),
        (
            {"float32_inputs": True},
            (LEAF, column(2**24, 2**24 + 1), PAIR),
            (LEAF, column(2**24, 2**24 + 2), PAIR),
        ),
        (
            {"float32_thresholds": True},
            (stump(single(0.05)), column(0, 0.1), PAIR),
            (stump(0.050001), column(0, 0.1), PAIR),
        ),
        (
            {"float32_scores": True},
            (stump(0.5, min_gain=0.4444445), steps(3), [0, 1, 1]),
            (stump(0.5, min_gain=0.445), steps(3), [0, 1, 1]),
        ),
        ({"min_gap": 1e-7}, (LEAF, column(0, 1e-7), PAIR), (LEAF, column(0, 1.1e-7), PAIR)),
        (
            {"min_gap": 1e-7},
            (stump(0.5), column(-1e-7, 0, 1), [0, 1, 1]),
            (stump(0.5), column(-1, 0, 1), [0, 1, 1]),
        ),
        (
            {"threshold_anywhere": True},
            (stump(1), steps(3), [0, 0, 1]),
            (stump(0.9), steps(3), [0, 0, 1]),
        ),
        ({"zero_gain_optional": True}, (LEAF, *XOR), (LEAF, steps(2), PAIR)),
        ({"least_gain": 0.45}, (LEAF, steps(3), [0, 1, 1]), (LEAF, steps(2), PAIR)),
        (
            {"min_gain_inclusive": True},
            (stump(0.5, min_gain=0.5), steps(2), PAIR),
            (stump(0.5, min_gain=0.51), steps(2), PAIR),
        ),
        ({"pruned": True}, (LEAF, steps(2), PAIR), (stump(0.5), steps(3), [0, 0, 1])),
        (
            {"any_tied_vote": True},
            (tree_file([{"prediction": 1}]), column(0, 0), PAIR),
            (tree_file([{"prediction": 1}]), column(0, 0, 0), [0, 0, 1]),
        ),
    ],
)
def test_a_convention_excuses_its_own_departure_and_is_counted(convention, excused, not_excused):
    assert not check(*excused).ok
    report = check(*excused, conventions=convention)
    assert (report.ok, report.conventions) == (True, dict.fromkeys(convention, 1))
    assert not check(*excused, strict=True, conventions=convention).ok
    assert not check(*not_excused, conventions=convention).ok


def test_a_convention_that_no_node_needs_is_not_counted():
    report = check(
        stump(0.5), steps(2), PAIR, True, conventions={"less_than": True, "pruned": True}
    )
    assert (report.ok, report.conventions) == (True, {})


def subset_tree(seed=True, features=True, **options):
    document = treeoracle.grow_decision_tree(X, y, max_features=2, seed=5).to_dict()
    document["options"] |= options | ({} if seed else {"seed": None})
    for node in document["nodes"] if not features else ():
        node.pop("features", None)
    return document


def test_a_seed_is_enough_to_judge_the_draws():
    report = check(subset_tree(features=False), X, y, strict=True)
    assert (report.ok, report.unchecked) == (True, ())
    for features in (True, False):
        wrong_seed = subset_tree(features=features)
        wrong_seed["options"]["seed"] = 6
        assert "draw.features" in {finding.rule for finding in check(wrong_seed, X, y).findings}


def test_recorded_features_are_judged_against_and_counted():
    report = check(subset_tree(seed=False), X, y, strict=True)
    assert report.ok
    assert "no seed is stated" in str(report)
    for claimed in (1, 3, "all"):
        assert (
            check(subset_tree(seed=False, max_features=claimed), X, y).findings[0].rule
            == "draw.features"
        )


def test_without_the_draws_the_pass_is_weaker_and_says_so():
    report = check(subset_tree(seed=False, features=False), X, y)
    assert report.ok
    assert report.conventions["features_unknown"] > 0
    assert "weaker pass" in str(report)


@pytest.mark.parametrize(
    ("feature", "threshold", "most_tried"), [(0, 2.5, 4), (1, 1.5, 2), (2, 0.5, 1), (1, 0.5, 0)]
)
def test_the_weaker_test_needs_enough_features_that_are_no_better(feature, threshold, most_tried):
    # Feature 0 is best, then 1, then 2. Feature 3 has no cut, so it is never drawn.
    rows = np.c_[[0, 1, 2, 3, 4, 5], [0, 1, 3, 2, 4, 5], [0, 2, 4, 1, 3, 5], [0] * 6]
    for tried in range(1, 5):
        tree = stump(threshold, feature, max_features=tried)
        assert check(tree, rows, [0, 0, 0, 1, 1, 1]).ok == (tried <= most_tried)


def test_a_foreign_draw_may_be_unlucky_but_not_all_constant():
    rows, own = np.c_[[0, 1, 2, 3], [0, 0, 0, 1], [0] * 4], {"features_unknown": True}
    leaf = tree_file([{}], max_features=1, min_samples_leaf=2)
    assert not check(leaf, rows, [0, 0, 1, 1]).ok
    assert check(leaf, rows, [0, 0, 1, 1], conventions=own).ok
    assert not check(leaf, rows[:, [0, 2]], [0, 0, 1, 1], conventions=own).ok


def test_a_fault_in_a_forest_is_placed_in_its_tree():
    document = treeoracle.grow_decision_forest(X, y, 3).to_dict()
    document["trees"][2]["nodes"][0]["threshold"] += 1e-3
    document["out_of_bag_accuracy"] = 0.5
    found = [(f.tree, f.node, f.rule) for f in check(document, X, y).findings]
    assert found == [(2, 0, "threshold.midpoint"), (None, 0, "forest.out_of_bag")]


def test_a_generative_classifier_has_its_priors_checked():
    document = treeoracle.grow_generative_classifier(X, y, 2).to_dict()
    assert check(document, X, y, strict=True).ok
    document["class_counts"][0] += 1
    assert [finding.rule for finding in check(document, X, y).findings] == ["generative.vote"]


@pytest.mark.parametrize("exhaustive", [False, True])
def test_ordered_subsets_excuses_only_the_partitions_that_no_order_gives(exhaustive):
    def report(values, y, declared):
        options = {"criterion": "squared_error", "nominal_splits": "subset", "min_samples_leaf": 2}
        leaf = {"format": "treeoracle-tree/1", "options": options, "nodes": [{}]}
        leaf["conventions"] = {"ordered_subsets": declared}
        return check(leaf, [[value] for value in values], y, exhaustive=exhaustive)

    # By their means the values run a, b, c, and only a and c together have the two rows needed.
    assert not report("abbc", [0, 4, 4, 10], False).ok
    assert report("abbc", [0, 4, 4, 10], True).conventions == {"ordered_subsets": 1}
    assert not report("abbc", [0, 14, 14, 10], True).ok
