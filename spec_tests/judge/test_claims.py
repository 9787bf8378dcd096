"""All that a model states besides its splits: statistics, importances and answers."""

import math

import numpy as np
import pytest

from helpers import tree_file
from treeoracle import check, grow_decision_tree
from treeoracle.adapters import probes
from treeoracle.conformance import Case, judge_reply

pytestmark = pytest.mark.usefixtures("no_diagnosis")

# The root parts the first two rows from the rest, which feature 1 then sorts out.
X, Y, WEIGHTS = [[0, 1], [0, 1], [1, 0], [1, 1], [1, 1]], [0, 0, 0, 1, 1], [2, 2, 1, 1, 2]
ROWS = [5, 2, 3, 1, 2]
IMPURITIES = {
    "gini": [15 / 32, 0, 3 / 8, 0, 0],
    "entropy": [3 - (5 * math.log2(5) + 3 * math.log2(3)) / 8, 0, 2 - math.log2(27) / 4, 0, 0],
}
IMPORTANCES = [3 / 5, 2 / 5]  # of the root's 15/4, the second split removes the last 3/2


def stating(criterion="gini", **keys):
    nodes = [{"feature": 0, "threshold": 0.5, "children": [1, 2]}, {}]
    nodes += [{"feature": 1, "threshold": 0.5, "children": [3, 4]}, {}, {}]
    for node, impurity, n_rows in zip(nodes, IMPURITIES[criterion], ROWS, strict=True):
        node |= {"impurity": impurity, "n_rows": n_rows}
    return tree_file(nodes, criterion=criterion) | keys


def faults(report):
    return [(finding.node, finding.kind) for finding in report.findings]


@pytest.mark.parametrize("exhaustive", [False, True])
@pytest.mark.parametrize("criterion", IMPURITIES)
def test_right_statistics_pass_and_are_not_unknown_keys(criterion, exhaustive):
    report = check(stating(criterion), X, Y, True, weights=WEIGHTS, exhaustive=exhaustive)
    assert report.ok
    assert not any("key" in gap for gap in report.unchecked)


@pytest.mark.parametrize("criterion", IMPURITIES)
@pytest.mark.parametrize(
    ("node", "key", "spoil", "kind"),
    [
        (0, "impurity", lambda value: value + 1e-12, "wrong impurity"),
        (4, "impurity", lambda value: -1e-12, "wrong impurity"),
        (2, "impurity", lambda value: "NaN", "wrong impurity"),
        (0, "n_rows", lambda value: sum(WEIGHTS), "wrong number of rows"),
        (3, "n_rows", lambda value: value + 1, "wrong number of rows"),
    ],
)
def test_a_wrong_statistic_is_found_at_its_node(criterion, node, key, spoil, kind):
    document = stating(criterion)
    document["nodes"][node][key] = spoil(document["nodes"][node][key])
    assert faults(check(document, X, Y, weights=WEIGHTS)) == [(node, kind)]


@pytest.mark.parametrize("K", [2, 7, 300])
def test_the_usual_arrangements_of_an_impurity_stay_within_its_bound(K):
    counts = np.random.default_rng(K).integers(1, 2**40, K).tolist()
    n = sum(counts)
    for criterion, value in [
        ("gini", 1 - sum((c / n) ** 2 for c in counts)),
        ("gini", (float(n) * n - sum(float(c) * c for c in counts)) / n / n),
        ("entropy", -sum(c / n * math.log(c / n) / math.log(2) for c in counts)),
        ("entropy", math.log2(n) - sum(c * math.log2(c) for c in counts) / n),
    ]:
        document = tree_file([{"impurity": value}], criterion=criterion)
        assert check(document, [[0]] * K, range(K), weights=counts).ok


def test_a_files_importances_are_checked():
    report = check(stating(importances=IMPORTANCES), X, Y, weights=WEIGHTS)
    assert report.ok
    assert not any("importances" in gap for gap in report.unchecked)
    for wrong in [0.4, 0.6], [0.6 + 1e-8, 0.4], [0.6], [0.6, "NaN"], "none":
        report = check(stating(importances=wrong), X, Y, weights=WEIGHTS)
        assert [finding.rule for finding in report.findings] == ["importance.share"]


def test_rounding_may_decide_importances_only_among_splits_that_gain_nothing():
    xor = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    document = grow_decision_tree(*xor, max_depth=1).to_dict()
    assert "importances, since rounding" in str(check(document | {"importances": [1, 0]}, *xor))
    assert not check(document | {"importances": [0, 1]}, *xor).ok


def test_a_reply_may_state_them_too():
    table = {"options": {"criterion": "gini"}, "data": X, "labels": Y, "weights": WEIGHTS}
    case = Case("claims", (), "", table, {})
    reply = {"id": "claims", "nodes": stating()["nodes"], "importances": IMPORTANCES}
    assert judge_reply(case, reply).status == "passed"
    assert judge_reply(case, reply | {"importances": [0.5, 0.5]}).rule == "importance.share"
    reply["nodes"][2]["impurity"] = 0.75
    assert judge_reply(case, reply).status == "failed"


def test_a_library_is_asked_about_two_points_that_each_threshold_alone_parts():
    rng = np.random.RandomState(0)
    data = rng.rand(60, 3)
    model = grow_decision_tree(data, rng.randint(0, 3, 60)).model
    shape = model.trees[0].shape
    nodes = (~shape.is_leaf).nonzero()[0]
    lefts, rights = np.split(probes._beside_thresholds(model, nodes, data), 2)

    def path(x):
        found = [0]
        while not shape.is_leaf[i := found[-1]]:
            found.append(shape.child[shape.first[i] + (x[shape.feature[i]] > shape.threshold[i])])
        return found

    for node, left, right in zip(nodes, lefts, rights, strict=True):
        assert max({*path(left)} & {*path(right)}) == node
        assert np.array_equal(np.nextafter(left, right), right)
