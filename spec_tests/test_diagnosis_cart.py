"""Causes in regression, and with real weights, missing values, subsets and pruning."""

import numpy as np
import pytest

from builds.mistakes import MISTAKES, build
from helpers import tree_file
from measure_diagnosis import grade, run
from treeoracle import check, grow_regression_tree
from treeoracle.conformance import golden_cases, judge_reply
from treeoracle.conformance.causes import diagnose_run
from treeoracle.judge.diagnosis.clues import RIGHT, Subject
from treeoracle.judge.diagnosis.learner import Learner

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
        ("weights-truncated", {"weights": WEIGHTS}),
        ("missing-never-left", {"data": GAPS, "missing": True}),
        ("unseen-missing-ties-left", {"missing": True}),
        ("subsets-in-the-order-of-values", SUBSETS),
        ("depth-first-under-a-leaf-limit", {"max_leaf_nodes": 9}),
        ("alpha-not-scaled-by-n", {"ccp_alpha": 20, "data": GAPS, "missing": True}),
        ("threshold-on-the-lower-value", {"data": GAPS, "missing": True, "max_leaf_nodes": 7}),
    ],
)
def test_check_names_the_mistake(mistake, task):
    assert grade(checked(mistake, **task).causes[:1], [MISTAKES[mistake][3]]) == "true"


def restated(tree, **options):
    document = tree.to_dict()
    stated = document["options"] | options
    return document | {"options": {key: v for key, v in stated.items() if v is not None}}


def test_an_option_that_is_not_stated_is_named():
    tree = restated(grow_regression_tree(X, y, max_leaf_nodes=9), max_leaf_nodes=None)
    assert "keeping the 9 leaves" in check(tree, X, y).diagnosis
    tree = restated(grow_regression_tree(X, y, ccp_alpha=10), ccp_alpha=None)
    assert "pruning by a ccp_alpha that the options do not state" in check(tree, X, y).causes


def test_a_mistake_that_is_not_listed_gets_no_cause():
    reports = [
        check(restated(grow_regression_tree(X, y, max_leaf_nodes=9), max_leaf_nodes=12), X, y),
        check(grow_regression_tree(X, -1 / y, max_depth=3), X, y),
    ]
    assert [(report.ok, report.causes) for report in reports] == [(False, ())] * 2


def test_leaves_without_gain_are_not_put_down_to_cancellation():
    xor = tree_file([{}], criterion="squared_error")
    report = check(xor, [[0, 0], [0, 1], [1, 0], [1, 1]], [0.0, 1.0, 1.0, 0.0])
    assert "refusing splits that gain nothing" in report.causes
    assert not any("cancel" in cause for cause in report.causes)


def test_cancellation_does_not_explain_a_leaf_of_a_density_tree():
    [case] = golden_cases("density/two-rows")
    outcome = judge_reply(case, {"id": case.id, "nodes": [{}]}, explain=False)
    choice = Subject(outcome.problem, []).clues[0]
    assert choice.chance(Learner(cancels=True)) == 0 < choice.chance(Learner(max_depth=lambda _: 0))


def test_a_learner_without_mistakes_repeats_the_right_build():
    cases = golden_cases("regression", "real-weights", "missing", "subsets", "pruning")[::4]
    for case in (c for c in cases if not c.is_invalid and len(c.shared_request["data"]) <= 16):
        outcome = judge_reply(case, build()(case.shared_request))
        subject = Subject(outcome.problem, [], outcome.answers)
        assert all(clue.chance(RIGHT) for clue in subject.clues), case.id


@pytest.mark.parametrize(
    ("mistake", "cases"),
    [("missing-queries-go-left", "missing/gini-*"), ("leaf-median-for-mean", "regression/poi*")],
)
def test_a_run_names_a_mistake_in_the_answers(mistake, cases):
    outcomes, _ = run(build(mistake), golden_cases(cases))
    diagnosis = diagnose_run(outcomes, lambda further: outcomes[0])
    assert grade(diagnosis.causes, [MISTAKES[mistake][3]]) == "true"
