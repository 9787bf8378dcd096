"""All that a model states besides its splits: statistics, importances, answers and pruning."""

import itertools
import math
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from helpers import steps, tree_file
from treeoracle import check, grow_decision_tree
from treeoracle.conformance import Case, judge_reply
from treeoracle.formats.frames import read_frame
from treeoracle.formats.training import read_dataset
from treeoracle.formats.tree_reader import read_model
from treeoracle.judge import pruning
from treeoracle.judge.problem import prepare
from treeoracle.judge.result import judge
from treeoracle.model.claims import Pruning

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


def judged(nodes, data, labels, exhaustive=False, **claim):
    model = replace(read_model(tree_file(nodes)), pruning=Pruning(**claim))
    dataset = read_dataset(read_frame(data), labels, None, model.options)
    problem = prepare(model, dataset, strict=False, exhaustive=exhaustive, grants={"pruned": True})
    return judge(problem, explain=False)


def nodes_of(tree):
    """A tree is None, or a feature, a threshold and two trees."""
    nodes, queue = [], [tree]
    for own in queue:
        nodes.append({})
        if own is not None:
            children = [len(queue), len(queue) + 1]
            nodes[-1] = {"feature": own[0], "threshold": own[1], "children": children}
            queue += own[2:]
    return nodes


def error(labels):
    return len(labels) - Fraction(sum(int(c) ** 2 for c in np.bincount(labels)), len(labels))


def best_splits(data, labels):
    """Each of a node's optima, as its gain, feature, threshold and two children. A witness."""
    splits = []
    for j in range(data.shape[1]) if error(labels) else ():
        for a, b in itertools.pairwise(np.unique(data[:, j]).tolist()):
            sides = [(data[rows], labels[rows]) for rows in (data[:, j] <= a, data[:, j] > a)]
            gain = error(labels) - sum(error(own) for _, own in sides)
            splits.append((gain, j, (a + b) / 2, *sides))
    return [split for split in splits if split[0] == max(s[0] for s in splits)]


def cut_back(data, labels):
    """Every tree whose splits are optima, wherever it stops."""
    yield None
    for _, j, t, left, right in best_splits(data, labels):
        yield from ((j, t, *pair) for pair in itertools.product(cut_back(*left), cut_back(*right)))


def pruned(data, labels, cost):
    """Every tree that pruning can leave, with what it gains beyond the cost of its leaves."""
    found = set()
    for gain, j, t, left, right in best_splits(data, labels):
        for (a, x), (b, y) in itertools.product(pruned(*left, cost), pruned(*right, cost)):
            worth = gain - cost + x + y
            found.add(((j, t, a, b), worth) if worth > 0 else (None, 0))
    return found or {(None, 0)}


def best_first(data, labels, most):
    """Every tree that best-first growth can give."""

    def grow(splits, leaves):
        offers = [(path, split) for path, rows in leaves.items() for split in best_splits(*rows)]
        if len(leaves) == most or not offers:
            yield nested(splits, "")
            return
        for path, (gain, j, t, left, right) in offers:
            if gain == max(split[0] for _, split in offers):
                rest = {other: rows for other, rows in leaves.items() if other != path}
                children = {f"{path}l": left, f"{path}r": right}
                yield from grow(splits | {path: (j, t)}, rest | children)

    def nested(splits, path):
        if path not in splits:
            return None
        return (*splits[path], nested(splits, f"{path}l"), nested(splits, f"{path}r"))

    return set(grow({}, {"": (data, labels)}))


def small_table(seed):
    random = np.random.default_rng(seed)
    return random.integers(0, 4, (8, 2)).astype(float), random.integers(0, 3, 8)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("cost", [0.55, 0.93])
def test_exactly_the_trees_that_pruning_can_leave_pass(seed, cost):
    data, labels = small_table(seed)
    right = {tree for tree, _ in pruned(data, labels, Fraction(cost))}
    assert right == {
        tree
        for tree in set(cut_back(data, labels))
        if not judged(nodes_of(tree), data, labels, seed % 2, ccp_alpha=cost / 8).findings
    }


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("most", [3, 4])
def test_exactly_the_trees_of_best_first_growth_pass(seed, most):
    data, labels = small_table(seed)
    assert best_first(data, labels, most) == {
        tree
        for tree in set(cut_back(data, labels))
        if not judged(nodes_of(tree), data, labels, seed % 2, max_leaf_nodes=most).findings
    }


def test_a_leaf_limit_does_not_excuse_a_stump_that_was_pruned_too():
    data, labels, stump = steps(8), [0, 0, 1, 1, 2, 2, 2, 3], nodes_of((0, 3.5, None, None))
    # The left leaf forgoes a gain of 2/8, and the right one of 1.5/8.
    assert not judged(stump, data, labels, max_leaf_nodes=2, ccp_alpha=0.01).findings
    result = judged(stump, data, labels, max_leaf_nodes=9, ccp_alpha=0.2)
    assert [(f.node, f.rule) for f in result.findings] == [(1, "growth.ccp_alpha")]


@pytest.mark.parametrize(("alpha", "passes"), [(0.16, False), (1 / 6, True), (0.17, True)])
def test_a_branch_is_worth_its_later_splits(alpha, passes):
    """XOR's first split gains nothing, but its three splits gain 1/2 together."""
    xor = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    assert (not judged([{}], *xor, ccp_alpha=alpha).findings) == passes


def test_a_branch_that_is_too_large_to_grow_again_is_listed_as_unchecked(monkeypatch):
    monkeypatch.setattr(pruning, "MOST_REGROWN", 0)
    result = judged([{}], [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0], ccp_alpha=0.16)
    assert not result.findings
    assert any("too large to grow again" in gap for gap in result.unchecked)
