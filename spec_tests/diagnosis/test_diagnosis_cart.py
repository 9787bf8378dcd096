"""Causes in regression, and with real weights, missing values, subsets and pruning."""

import numpy as np
import pytest

from builds.mistakes import MISTAKES, build
from helpers import tree_file
from shared.diagnosed_runs import grade, run
from treeoracle import check, grow_regression_tree
from treeoracle.conformance import golden_cases
from treeoracle.conformance.causes import diagnose_run

pytestmark = pytest.mark.slow
RANDOM = np.random.RandomState(0)
X = RANDOM.randint(1, 7, (40, 3)).astype(float)
y = RANDOM.randint(1, 9, 40) ** 2 + 4 * X[:, 0]
GAPS = np.where(RANDOM.rand(*X.shape) < 0.2, np.nan, X)
WEIGHTS = RANDOM.uniform(0.2, 4, 40)
SUBSETS = {"nominal": [0, 1, 2], "nominal_splits": "subset"}


def checked(mistake, data=X, targets=y, weights=None, nominal=(), **options):
    """The report on the regression tree that a wrong build grows."""
    options = {"criterion": "squared_error"} | options
    case = {"id": "", "options": options | {"real_weights": True}, "queries": []}
    case |= {"data": np.where(np.isnan(data), None, data).tolist(), "targets": targets.tolist()}
    case |= {"nominal": nominal} | ({} if weights is None else {"weights": weights.tolist()})
    tree = tree_file(build(mistake)(case)["nodes"], nominal=list(nominal), **options)
    return check(tree, data, targets, weights=weights)


@pytest.mark.parametrize(
    ("mistake", "task"),
    [
        ("poisson-children-unweighted", {"criterion": "poisson"}),
        ("absolute-error-about-the-mean", {"criterion": "absolute_error"}),
        ("variance-uncentred", {"targets": y + 1e9}),
        ("small-error-is-pure", {"targets": y * 1e-12}),
        ("subsets-in-the-order-of-values", SUBSETS),
        ("depth-first-under-a-leaf-limit", {"max_leaf_nodes": 9}),
    ],
)
def test_a_mistake_that_is_not_listed_gets_no_false_cause(mistake, task):
    report = checked(mistake, **task)
    assert (report.ok, report.causes) == (False, ())


@pytest.mark.parametrize(
    ("mistake", "task"),
    [
        ("squared-for-absolute", {"criterion": "absolute_error"}),
        ("sample-variance", {}),
        ("weights-truncated", {"weights": WEIGHTS}),
        ("missing-never-left", {"data": GAPS, "missing": True}),
        ("alpha-not-scaled-by-n", {"ccp_alpha": 20, "data": GAPS, "missing": True}),
        ("threshold-on-the-lower-value", {"data": GAPS, "missing": True, "max_leaf_nodes": 7}),
    ],
)
def test_check_names_the_mistake(mistake, task):
    assert grade(checked(mistake, **task).causes[:1], [MISTAKES[mistake][3]]) == "true"


def test_a_skipped_cut_under_absolute_error_gets_its_verdict_and_no_other_cause():
    report = checked("last-cut-never-tried", criterion="absolute_error")
    assert not report.ok
    assert all("never trying the last legal cut" in cause for cause in report.causes)


def restated(tree, **options):
    document = tree.to_dict()
    stated = document["options"] | options
    return document | {"options": {key: v for key, v in stated.items() if v is not None}}


def test_an_option_that_is_not_stated_is_named():
    tree = restated(grow_regression_tree(X, y, max_leaf_nodes=9), max_leaf_nodes=None)
    assert "as if max_leaf_nodes were 9" in check(tree, X, y).diagnosis


def test_other_targets_get_no_cause():
    report = check(grow_regression_tree(X, -1 / y, max_depth=3), X, y)
    assert (report.ok, report.causes) == (False, ())


def test_a_leaf_limit_that_is_stated_wrongly_is_read_off_the_tree():
    tree = restated(grow_regression_tree(X, y, max_leaf_nodes=9), max_leaf_nodes=12)
    assert all("max_leaf_nodes were 9" in cause for cause in check(tree, X, y).causes)
    assert not check(tree, X, y).ok


@pytest.mark.parametrize(
    ("mistake", "cases"),
    [
        ("missing-queries-go-left", "missing/gini-*"),
        ("leaf-median-for-mean", "regression/squared-error-*"),
    ],
)
def test_a_run_names_a_mistake_in_the_answers(mistake, cases):
    outcomes, _ = run(build(mistake), golden_cases(cases))
    diagnosis = diagnose_run(outcomes, lambda further: outcomes[0])
    assert grade(diagnosis.causes, [MISTAKES[mistake][3]]) == "true"
