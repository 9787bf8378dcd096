"""A root Node, ours or anyone's, is judged as it stands."""

from collections import Counter, namedtuple
from itertools import pairwise, permutations
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings

from helpers import column, example_table, grow_by_spec, level_order, steps
from treeoracle import InputError, assert_conforms, check, explain, spec
from treeoracle.conformance import strategies
from treeoracle.conformance.protocol import options_of
from treeoracle.spec.pruning.trees import prune
from treeoracle.spec.splits import AtMost

pytestmark = pytest.mark.slow

HOURS = np.array(column(1, 2, 3, 4, 6, 8), float)
PASSED = np.array([0, 0, 1, 0, 1, 1])
WAITS = np.array(column(0, 1, 2, 3, 10), float)
STUMP = {"max_depth": 1}


class Bare:
    def __init__(self, **attributes):
        vars(self).update(attributes)


def stump(threshold, left=None, right=None, **root):
    """The leaves have these responses."""
    leaves = {"left": Bare(response=left), "right": Bare(response=right)}
    return Bare(feature=0, threshold=threshold, **leaves, **root)


def faults(report):
    return [(finding.node, finding.rule) for finding in report.findings]


@given(strategies.cases(extras=("limits", "weights", "nominal", "max_features"), max_rows=10))
def test_what_spec_grows_is_canonical_and_is_explained_as_it_grew(case):
    (root,), _, _ = grow_by_spec(case)
    X, y, weights = case["data"], case.get("labels"), case.get("weights")
    options = {"seed": 0, **options_of(case)}
    report = assert_conforms(root, X, y, strict=True, weights=weights, options=options)
    assert report.splits["canonical"] + report.leaves["justified"] == len(level_order(root))
    own, regrown = (explain(*first, X, y, weights=weights, **options) for first in ([root], []))
    for step, expected in zip(own, regrown, strict=True):
        assert (step.number, step.stop) == (expected.number, expected.stop)
        assert step.candidates == expected.candidates
        assert step.taken == (expected.best if step.children else None)


def test_a_root_brings_its_own_rows_labels_and_weights():
    options = spec.Options("entropy", max_depth=1)
    root = spec.grow(spec.Node(HOURS, PASSED, weights=np.array([1, 1, 1, 5, 1, 1])), options)
    assert root.threshold == 5 and check(root, options=options, strict=True)
    root.threshold = 2.5
    assert (0, "split.best") in faults(check(root, options=options))


def test_our_nominal_splits_may_hold_the_values_or_their_ranks():
    X, y = map(np.array, example_table("weather.csv"))
    ranks = np.array([np.unique(x, return_inverse=True)[1] for x in X.T]).T
    options = spec.Options(nominal=(0, 1, 2, 3))
    by_rank = spec.grow(spec.Node(ranks, np.unique(y, return_inverse=True)[1]), options)
    by_name = spec.grow(spec.Node(X, y), options)
    for root in by_name, by_rank:
        assert check(root, X, y, strict=True).splits["canonical"] == 3
    assert check(by_rank, strict=True)
    by_name.left, by_name.right = by_name.right, by_name.left
    assert not check(by_name)


def test_recorded_features_are_held_to_max_features():
    X, y = map(np.array, example_table("iris.csv"))
    root = spec.grow(spec.Node(X, y), spec.Options(max_features=1, max_depth=2))
    assert check(root, options={"max_features": 1, "max_depth": 2}, strict=True)
    assert (0, "draw.features") in faults(check(root, options={"max_depth": 2}))
    step = next(iter(explain(root, max_features=1, max_depth=2)))
    assert {split.feature for split in step.candidates} == {root.feature}


Linked = namedtuple("Linked", "feature threshold left right")


@pytest.mark.parametrize(
    "leaf",
    [
        Bare,
        lambda: SimpleNamespace(feature=None, threshold=None, left=None, right=None),
        lambda: Linked(-2, -2.0, None, None),
        lambda: Bare(data=HOURS, labels=PASSED, indices=[]),
        spec.Node,
    ],
)
@pytest.mark.parametrize("number", [float, np.float32, np.array])
def test_any_object_with_the_four_attributes_is_judged(leaf, number):
    for t, expected in (2.5, []), (3.5, [(0, "split.best")]):
        root = Bare(data=HOURS, labels=PASSED, feature=np.uint8(0), threshold=number(t))
        root.left, root.right = leaf(), leaf()
        assert faults(check(root, options=STUMP)) == expected


def test_a_feature_may_go_by_its_name():
    root = Linked("hours", 2.5, Bare(), Bare())
    assert check(root, {"age": [20] * 6, "hours": HOURS[:, 0]}, PASSED, options=STUMP)


def test_a_root_that_is_a_leaf_needs_a_reason():
    assert faults(check(Bare(data=HOURS, labels=PASSED))) == [(0, "growth.continue")]
    assert check(Bare(response=1), HOURS, [1] * 6)


def test_a_table_with_columns_named_like_a_nodes_attributes_is_no_root():
    table = Bare(columns=["left", "right"], left=[0, 1], right=[1, 0])
    with pytest.raises(InputError, match="cannot judge a Bare"):
        check(table, HOURS, PASSED)


def test_a_tree_may_be_deeper_than_the_call_stack():
    n = 1100
    nodes = [Bare() for _ in range(n)]
    for i, (node, below) in enumerate(pairwise(nodes)):
        vars(node).update(feature=0, threshold=i + 0.5, left=Bare(), right=below)
    trace = explain(nodes[0], steps(n), [i % 2 for i in range(n)], node=2 * n - 2)
    assert f"depth {n - 1}:" in str(trace)


@pytest.mark.parametrize(
    ("classes", "left", "right", "wrong"),
    [
        ([0, 1], np.int64(0), 1.0, 0),
        (["a", "b"], np.str_("a"), "b", "a"),
        (["a", "b"], np.array([1.0, 0.0]), (0.25, 0.75), [0.75, 0.25]),
        (["a", "b"], {"a": 1}, {"b": 0.75, "a": 0.25, "c": 0}, Counter("abbb")),
        (["a", "b"], {"a": 1}, {"b": 0.75, "a": 0.25}, {"b": 0.75, "a": 0.25, "c": 0.5}),
        ([0, 1], [1.0], [0.25, 0.75], [1.0]),
        ([1, 2], [0, 1], [0, 0.25, 0.75], [0.25, 0.75, 0]),
        ([1, 2], [1, 0], [0.25, 0.75], [0, 1]),
        ([3, 7], np.eye(10)[3], np.bincount([3, 7, 7, 7], minlength=10) / 4, np.eye(10)[7]),
    ],
)
def test_a_response_is_checked_in_each_of_its_forms(classes, left, right, wrong):
    y = np.array(classes)[PASSED]
    report = assert_conforms(stump(2.5, left, right), HOURS, y, options=STUMP)
    assert not any("predictions" in what for what in report.unchecked)
    ((node, rule),) = faults(check(stump(2.5, left, wrong), HOURS, y, options=STUMP))
    assert node == 2 and rule in ("leaf.vote", "leaf.probabilities")


def test_without_labels_it_is_a_density_tree_with_densities_and_a_box():
    def report(right=2 / (5 * 7.5), top=10):
        root = stump(2.5, 3 / (5 * 2.5), right, box=(np.zeros(1), np.full(1, top)))
        return check(root, WAITS, options={"min_samples_split": 5})

    assert report().headline.startswith("PASS (loo)")
    assert report(right=2 / (5 * np.array([7.5])))
    assert faults(report(right=2 / 5)) == [(2, "leaf.density")]
    assert faults(report(top=11)) == [(0, "box.root")]


def test_the_rows_that_a_node_holds_are_counted():
    root = spec.grow(spec.Node(HOURS, PASSED), spec.Options(max_depth=1))
    root.right.labels = 1 - root.right.labels
    assert faults(check(root, options=STUMP)) == [(2, "leaf.counts")]
    root.left.labels, root.left.weights, root.left.data = None, None, HOURS[:3]
    assert (1, "leaf.counts") in faults(check(root, options=STUMP))


def test_rows_without_weights_say_nothing_of_weighted_counts():
    root = stump(2.5, data=HOURS, labels=PASSED)
    assert check(root, weights=[2] * 6, options=STUMP)


def test_what_is_not_checked_is_said():
    root = stump(2.5, data=WAITS, response=1.0, impurity=0.5)
    vars(root.left).update(data=WAITS[:3], box=([0], [2]), left=Bare())
    said = " ".join(check(root, options={"min_samples_split": 5}).unchecked)
    for words in "'impurity'", "boxes below", "which rows", "responses", "densities", "no feature":
        assert words in said


def looped():
    root = stump(2.5)
    root.right = root
    return root


@pytest.mark.parametrize(
    ("root", "message"),
    [
        (looped(), "node 0 has node 0 as a child.*cycle"),
        (Linked(0, 2.5, *[Bare()] * 2), "node 0 has node 1 as a child.*shared"),
        (Linked(0, 2.5, Bare(), None), "node 0: its right child must be a node, not None"),
        (Linked(0, 2.5, 0, 1), "its left child must be a node, not 0"),
        (stump(None), "node 0: threshold must be a number"),
        (stump(np.nan), "node 0: threshold must be a number"),
        (Linked(-1, 2.5, Bare(), Bare()), "node 0: feature must be a whole number"),
        (Linked(1, 2.5, Bare(), Bare()), "splits on feature 1"),
        (Bare(response=None, feature=0, low=Bare()), "must be called left and right"),
        (stump(2.5, box=([0, 0], [9, 9])), "box has 2 features"),
        (stump(2.5, box=7), "box must be"),
    ],
)
@pytest.mark.parametrize("use", [check, explain])
def test_what_is_no_tree_is_refused(use, root, message):
    with pytest.raises(InputError, match=message):
        use(root, HOURS)


def test_rows_are_needed_from_somewhere():
    with pytest.raises(InputError, match="pass X"):
        check(stump(2.5))
    with pytest.raises(InputError, match="X is missing"):
        check({"format": "treeoracle-tree/1", "nodes": [{}]})
    with pytest.raises(InputError, match="a single tree"):
        check(stump(2.5), HOURS, PASSED, options={"n_trees": 1})


def test_explain_marks_a_wrong_split_and_goes_on_below_it():
    trace = explain(stump(3.5), HOURS, PASSED)
    root, right, left = trace
    assert (root.best.threshold, root.taken.threshold) == (2.5, 3.5)
    assert right.node.data.tolist() == column(4, 6, 8) and right.best.threshold == 5
    assert left.taken is None and left.stop is None
    (marked,) = (line for line in trace.lines() if line.endswith("<- taken"))
    assert marked.startswith("  x0 <= 3.5 ")
    assert str(trace).count("WRONG [split.best]") == 1 and str(trace).count("PREMATURE") == 2


def test_explain_accepts_a_tie_and_scores_a_threshold_that_is_no_candidate():
    tied = str(explain(stump(5.0), HOURS, PASSED, max_depth=1, top=1))
    assert "<- tied, taken" in tied and "WRONG" not in tied
    trace = explain(stump(2.0), X=HOURS, y=PASSED, options=STUMP)
    assert next(iter(trace)).taken.score == 1.5
    assert "WRONG [threshold.midpoint]" in str(trace)


@pytest.mark.parametrize("y", [PASSED, None, [0] * 6])
@pytest.mark.parametrize("t", [0.0, 1.0, 8.0, 99.0])
def test_explain_survives_children_without_rows_or_volume(t, y):
    root = Linked(0, t, stump(1.5), stump(7.0))
    trace = explain(root, HOURS, y, min_samples_split=2)
    assert str(trace).count("pop #") == 7 and "WRONG" in str(trace)


def test_an_infinite_threshold_is_wrong():
    assert "WRONG [split.nonempty]" in str(explain(stump(np.inf), HOURS, PASSED))


def test_explain_scores_a_density_in_the_roots_own_box():
    (step,) = explain(stump(2.5, box=([0], [20])), WAITS, min_samples_split=5, node=0)
    assert step.taken.volumes == (1 / 8, 7 / 8)


SINGLE_TREES = [extra for extra in strategies.ALL_EXTRAS if extra not in ("forest", "generative")]


@settings(max_examples=40)
@given(strategies.cases(["gini", "squared_error", "poisson"], SINGLE_TREES, max_rows=8))
def test_what_spec_grows_with_the_other_tests_and_weights_passes_too(case):
    (root,), _, _ = grow_by_spec(case)
    X, y, weights = case["data"], case.get("labels", case.get("targets")), case.get("weights")
    options = {"seed": 0, **options_of(case)}
    assert_conforms(root, X, y, strict=True, weights=weights, options=options)
    own, regrown = (explain(*first, X, y, weights=weights, **options) for first in ([root], []))
    assert "WRONG" not in str(own) and str(regrown).endswith("the stack is empty")
    for step, expected in zip(own, regrown, strict=True):
        assert step.candidates == expected.candidates
        assert step.taken == (expected.best if step.children else None)


def test_our_own_root_brings_its_gaps_subsets_and_real_weights():
    X = np.array([[1, 0], [np.nan, 1], [2, 2], [3, 0], [np.nan, 2], [4, 1]])
    root = spec.Node(X, np.array([0.5, 9, 1.5, 3, 0.25, 7]), weights=np.linspace(0.1, 0.6, 6))
    options = spec.Options("squared_error", nominal=(1,), missing=True, nominal_splits="subset")
    report = assert_conforms(spec.grow(root, options), strict=True)
    assert report.options == {"missing": True, "nominal_splits": "subset", "nominal": [1]}
    root.left.weights = root.left.weights * 1.001
    assert faults(check(root)) == [(1, "leaf.counts")]


def test_a_numeric_response_makes_a_regression_tree_and_is_held_to_the_mean():
    y = np.array([1, 2, 4, 10, 11, 13])
    right = stump(3.5, 7 / 3, 34 / 3, data=HOURS, labels=y)
    assert check(right, options=STUMP).headline == "PASS (squared_error): 3 nodes judged"
    assert "leaf -> 2.33333" in str(explain(right, **STUMP))
    assert faults(check(stump(3.5, 7 / 3, 11.5), HOURS, y, options=STUMP)) == [(2, "leaf.value")]
    assert "WRONG [split.best]" in str(explain(stump(2.5, 1.5, 9.5), HOURS, y, **STUMP))
    medians = stump(3.5, 2, 11, data=HOURS, labels=y)
    assert check(medians, options={"criterion": "absolute_error", **STUMP}).ok
    assert "a regression tree needs its criterion stated" in str(check(medians, options=STUMP))


def test_a_share_of_class_one_does_not_make_a_regression_tree():
    assert check(stump(2.5, 0, 0.75), HOURS, PASSED, options=STUMP).headline.startswith(
        "FAIL (gini)"
    )


def test_a_node_may_send_missing_values_left():
    X, y, options = column(1, 2, None), [0, 1, 0], {"missing": True}
    assert check(stump(1.5, missing_left=True), X, y, options=options).ok
    assert not check(stump(1.5), X, y, options=options).ok


@pytest.mark.parametrize("order", list(permutations(["feature", "threshold", "left", "right"])))
def test_the_split_of_our_node_can_be_assigned_in_any_order(order):
    split = {"feature": 1, "threshold": 2.5, "left": spec.Node(), "right": spec.Node()}
    X = np.array([[0, 1], [1, 2], [np.nan, 3]])
    grown = spec.grow(spec.Node(X, np.array([0, 1, 1])), spec.Options(missing=True))
    for node in spec.Node(), grown:
        for name in order:
            setattr(node, name, split[name])
        assert node.test == AtMost(1, 2.5)
        assert node.children == (split["left"], split["right"])


@pytest.mark.parametrize(
    "limits", [{"max_leaf_nodes": 3}, {"ccp_alpha": 0.07}, {"max_leaf_nodes": 5, "ccp_alpha": 0.07}]
)
def test_spec_grows_the_pruned_tree_and_pruning_it_again_changes_nothing(limits):
    X = np.arange(12.0)[:, None]
    y = np.array([0, 0, 0, 1, 0, 0, 1, 1, 1, 1, 0, 1])
    options = spec.Options(**limits)
    root = spec.grow(spec.Node(X, y), options)
    assert_conforms(root, options=options, strict=True)
    before = [(node.test, node.stop) for node in level_order(root)]
    assert len(before) < len(level_order(spec.grow(spec.Node(X, y), spec.Options())))
    assert [(node.test, node.stop) for node in level_order(prune(root, options))] == before
