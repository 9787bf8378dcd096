"""Mistakes that real solutions of the exercise make, and causes that must not say too much."""

import numpy as np
import pytest

from builds.mistakes import MISTAKES, build
from helpers import tree_file
from shared.diagnosed_runs import checked as drawn_checks
from shared.diagnosed_runs import run, small_cases
from treeoracle import check, grow_decision_tree, grow_density_tree, grow_regression_tree
from treeoracle.conformance import golden_cases
from treeoracle.conformance.causes import diagnose_run

pytestmark = pytest.mark.slow
RANDOM = np.random.RandomState(0)
X = RANDOM.rand(60, 4)
CLASSES = RANDOM.randint(0, 3, 60)
TARGETS = RANDOM.rand(60)
DRAW = "return sorted(pool[:tried])"
FEATURES = "for j in self.features(rows, box, key):"
# The text of the plain build to replace, and its replacement.
EDITS = {
    "while-feature": ('while "children" in node:', 'while node.get("feature"):'),
    "by-position": (DRAW, "return range(min(tried, D))"),
    "with-replacement": (
        FEATURES,
        'node["features"] = [Stream(key + i).below(4) for i in range(options["max_features"])]\n'
        '        for j in node["features"]:',
    ),
}


@pytest.fixture(autouse=True)
def more_builds(monkeypatch):
    for name, (old, new) in EDITS.items():
        monkeypatch.setitem(MISTAKES, name, ("", old, new, ""))


def checked(mistake, **options):
    """The report on the decision tree that a wrong build grows."""
    case = {"id": "", "options": {"criterion": "gini"} | options, "queries": []}
    reply = build(mistake)(case | {"data": X.tolist(), "labels": CLASSES.tolist()})
    return check(tree_file(reply["nodes"], **options), X, CLASSES)


def rows_of_leaves(nodes):
    """Each leaf, with the rows of X that reach it."""
    waiting = [(nodes[0], np.arange(len(X)))]
    for node, rows in waiting:
        if "children" in node:
            left, right = node["children"]
            goes_left = X[rows, node["feature"]] <= node["threshold"]
            waiting += [(nodes[left], rows[goes_left]), (nodes[right], rows[~goes_left])]
        else:
            yield node, rows


def bare_nodes(tree):
    """The splits, and nothing that the nodes state beside them."""
    keys = "feature", "threshold", "children"
    return [{key: node[key] for key in keys if key in node} for node in tree.to_dict()["nodes"]]


@pytest.mark.parametrize(
    ("grow", "labels", "criterion", "noun"),
    [
        (grow_regression_tree, TARGETS, "squared_error", "target"),
        (grow_decision_tree, CLASSES, "gini", "class"),
    ],
)
@pytest.mark.parametrize("place", [0, -1])
def test_leaves_that_take_their_first_row_are_told_from_those_that_take_another(
    grow, labels, criterion, noun, place
):
    nodes = bare_nodes(grow(X, labels, min_samples_leaf=5))
    for leaf, rows in rows_of_leaves(nodes):
        leaf["prediction"] = labels[rows[place]].item()
    report = check(tree_file(nodes, criterion=criterion, min_samples_leaf=5), X, labels)
    causes = (f"leaves that take the {noun} of their first row",) if place == 0 else ()
    assert (report.ok, report.causes) == (False, causes)


def test_densities_in_shrunk_boxes_are_named():
    document = grow_density_tree(X, max_depth=1, min_samples_leaf=5).to_dict()
    for leaf, rows in rows_of_leaves(document["nodes"]):
        leaf["density"] = len(rows) / (len(X) * np.ptp(X[rows], axis=0).prod())
    assert check(document, X).causes == ("child boxes shrunk to their rows",)


def test_feature_0_taken_for_a_leaf_is_named():
    cases = [case for case in golden_cases("gini") if len(case.shared_request["data"]) <= 12]
    [cause] = diagnose_run(*run(build("while-feature"), cases)).causes
    assert cause == "taking a split on feature 0 for a leaf, as `while node.feature` does"


def test_positions_taken_for_the_drawn_features_are_named():
    [cause] = checked("by-position", max_features=2, seed=1).causes
    assert cause.startswith("trying only the first max_features features")


def test_features_drawn_with_replacement_are_named():
    report = checked("with-replacement", max_features=3, seed=1)
    assert report.causes == ("drawing features with replacement",)


@pytest.mark.parametrize("mistake", ["leaf-limit-left-only", "leaf-limit-right-only"])
def test_a_limit_that_holds_on_one_side_is_not_said_to_be_simply_ignored(mistake):
    """The one best cut takes off a single row, on the side that the build does not look at."""
    values = [[float(i)] for i in range(40)]
    labels = [0] * 39 + [1] if mistake == "leaf-limit-left-only" else [1] + [0] * 39
    case = {"id": "", "options": {"criterion": "gini", "min_samples_leaf": 5}, "queries": []}
    nodes = build(mistake)(case | {"data": values, "labels": labels})["nodes"]
    assert check(tree_file(nodes, min_samples_leaf=5), values, labels).causes == (
        "ignoring min_samples_leaf or misapplying it (the trees pass without it)",
    )


@pytest.mark.parametrize(
    ("mistake", "topics", "option"),
    [
        ("gap-without-an-edge-cut", ["boosting*"], "bin_edges"),
        ("leaf-limit-left-only", [], "min_samples_leaf"),
    ],
)
def test_an_option_that_is_ignored_in_part_is_blamed_for_no_more(mistake, topics, option):
    outcomes, ask = run(build(mistake), small_cases(*topics))
    causes = {cause for _, causes in drawn_checks(outcomes, ask) for cause in causes}
    ignored = {cause for cause in causes if cause.startswith("ignoring")}
    assert ignored == {f"ignoring {option} or misapplying it (the trees pass without it)"}
