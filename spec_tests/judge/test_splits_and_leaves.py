"""The judge's verdicts on splits and leaves, and both sides of each rounding bound."""

import json
import math
from fractions import Fraction
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import treeoracle
from catalogue.drafts import two_rival_cuts
from helpers import E, column, example_table, grow_case, steps, stump, tree_file
from shared import witness
from treeoracle import check
from treeoracle.conformance import strategies

pytestmark = pytest.mark.slow

TIED = steps(8), [0, 0, 1, 0, 0, 0, 1, 0]
U = Fraction(1, 2**53)


def faults(report):
    return [(finding.node, finding.rule) for finding in report.findings]


@given(strategies.cases())
def test_the_reference_passes_strictly_with_nothing_unchecked(case):
    report = check(
        grow_case(case), case["data"], case.get("labels"), True, weights=case.get("weights")
    )
    assert report.ok, report
    assert report.splits["canonical"] == sum(report.splits.values())
    assert not report.unchecked or "loo" in case["options"]["criterion"]


@settings(max_examples=2 * settings().max_examples)
@given(st.sampled_from(["gini", "entropy", "loo"]), st.integers(1, 2), st.data())
def test_any_tree_gets_the_verdicts_of_a_brute_force(criterion, least, data):
    X = np.round(np.array(data.draw(strategies.tables(max_rows=10, awkward=False))) * 10) + 0.0
    X[0] = X.min(axis=0) - 1
    y = np.array(data.draw(strategies.labels(len(X))))
    nodes, wrong, uncanonical = [{}], set(), set()
    stack = [(0, np.arange(len(X)), [X.min(axis=0), X.max(axis=0)])]
    while stack:
        i, rows, box = stack.pop()
        table = X[rows].tolist(), y[rows].tolist(), criterion
        legal = witness.costs(*table, least, box=box, N=len(X))
        if criterion != "loo" and len(set(y[rows])) == 1:
            legal = {}
        optima = [cut for cut, cost in legal.items() if cost == min(legal.values())]
        cuts = witness.costs(*table, box=box, N=len(X))
        cut = data.draw(st.sampled_from([*optima, *optima, *cuts, None]))
        wrong |= {i} if cut not in (optima or [None]) else set()
        uncanonical |= {i} if cut != (optima or [None])[0] else set()
        if cut is not None:
            j, t = cut
            nodes[i] = {"feature": j, "threshold": t, "children": [len(nodes), len(nodes) + 1]}
            for side, part in enumerate([X[rows, j] <= t, X[rows, j] > t]):
                corners = [corner.copy() for corner in box]
                corners[1 - side][j] = t
                stack.append((len(nodes), rows[part], corners))
                nodes.append({})
    tree = tree_file(nodes, criterion=criterion, min_samples_leaf=least, min_samples_split=2)
    for strict, expected in (False, wrong), (True, uncanonical):
        with mock.patch("treeoracle.api.checking.diagnose", return_value=()):  # to save time
            assert {finding.node for finding in check(tree, X, y, strict).findings} == expected


def test_a_tied_split_passes_unless_strict():
    assert check(stump(1.5), *TIED, strict=True).splits["canonical"] == 1
    report = check(stump(5.5), *TIED)
    assert (report.ok, report.splits["tied"]) == (True, 1)
    assert faults(check(stump(5.5), *TIED, strict=True)) == [(0, "ties.first")]


def test_a_finding_names_the_node_its_path_its_rows_and_both_splits():
    X, y = column(-9, *range(8)), [2, *TIED[1]]
    nodes = [{"feature": 0, "threshold": -4.5, "children": [4, 1]}]
    nodes += [{"feature": 0, "threshold": 3.5, "children": [2, 3]}, {}, {}, {}]
    report = check(tree_file(nodes, max_depth=2) | {"feature_names": ["age"]}, X, y)
    [finding] = json.loads(json.dumps(report.to_dict()))["findings"]
    assert (
        finding.items()
        >= {"node": 1, "rule": "split.best", "path": ["age > -4.5"], "rows": [*range(1, 9)]}.items()
    )
    assert finding["chosen"].items() >= {"threshold": 3.5, "score": "3", "score_decimal": 3}.items()
    assert (
        finding["best"].items()
        >= {"threshold": 1.5, "score": "8/3", "score_decimal": 8 / 3}.items()
    )
    assert "age <= 1.5   score 8/3 = 2.66" in str(report)
    assert not report


@pytest.mark.parametrize(
    ("tree", "y", "expected"),
    [
        (stump(0.5), [0, 0, 1, 1], [(0, "split.best")]),
        (stump(1.25), [0, 0, 1, 1], [(0, "threshold.midpoint")]),
        (stump(1), [0, 0, 1, 1], [(0, "threshold.midpoint")]),
        (stump(3), [0, 0, 1, 1], [(0, "split.nonempty")]),
        (stump(-math.inf), [0, 0, 1, 1], [(0, "split.nonempty")]),
        (stump(1.5), [1, 1, 1, 1], [(0, "stop.pure")]),
        (stump(1.5, max_depth=0), [0, 0, 1, 1], [(0, "stop.max_depth")]),
        (stump(1.5, min_samples_split=5), [0, 0, 1, 1], [(0, "stop.min_samples_split")]),
        (stump(0.5, min_samples_leaf=2), [0, 1, 1, 1], [(0, "split.min_samples_leaf")]),
        (stump(1.5, min_gain=0.5), [0, 0, 1, 1], [(0, "stop.min_gain")]),
        (tree_file([{}]), [0, 0, 1, 1], [(0, "growth.continue")]),
        (tree_file([{}], min_gain=0.49), [0, 0, 1, 1], [(0, "stop.min_gain")]),
        (stump(0.5, max_depth=None), [0, 0, 1, 1], [(0, "split.best"), (2, "growth.continue")]),
    ],
)
def test_each_fault_is_named_at_its_node(tree, y, expected):
    report = check(tree, steps(4), y)
    assert faults(report) == expected
    json.dumps(report.to_dict(), allow_nan=False)


@pytest.mark.parametrize(
    ("options", "y", "rule"),
    [
        ({}, [1, 1, 1], "stop.pure"),
        ({"min_samples_split": 4}, [0, 1, 1], "stop.min_samples_split"),
        ({"max_depth": 0}, [0, 1, 1], "stop.max_depth"),
        ({"min_samples_leaf": 2}, [0, 1, 1], "stop.no_candidate"),
        ({"min_gain": 0.5}, [0, 1, 1], "stop.min_gain"),
    ],
)
def test_a_leaf_is_justified_by_a_named_rule(options, y, rule):
    assert check(tree_file([{}], **options), steps(3), y, True).stop_rules == {rule: 1}


@pytest.mark.parametrize(
    ("leaf", "rule"),
    [
        ({"counts": [1, 2, 1]}, "leaf.counts"),
        ({"counts": [0, 0, 0]}, "leaf.counts"),
        ({"counts": {"0": 1, "1": 2}}, "leaf.counts"),
        ({"count": 4}, "leaf.counts"),
        ({"prediction": "a"}, "leaf.vote"),
        ({"prediction": "c"}, "leaf.vote"),
        ({"prediction": 1}, "leaf.vote"),
        ({"probabilities": [0.2, 0.4, 0.4 + 1e-14]}, "leaf.probabilities"),
        ({"probabilities": [0.2, 0.4]}, "leaf.probabilities"),
        ({"probabilities": [0.2, 0.4, math.nan]}, "leaf.probabilities"),
        (
            {
                "counts": [1, 2, 2],
                "count": 5,
                "prediction": "b",
                "probabilities": [0.2, 0.4, 1 - 0.2 - 0.4],
            },
            None,
        ),
    ],
)
def test_whatever_a_leaf_states_is_checked(leaf, rule):
    report = check(tree_file([leaf]), column(*[0] * 5), list("abbcc"))
    assert [(f.verdict, f.rule, f.rows) for f in report.findings] == [
        ("wrong value", rule, (0, 1, 2, 3, 4))
    ] * bool(rule)


def test_counts_follow_the_order_of_the_files_classes():
    tree = tree_file([{"counts": [2, 0, 1], "prediction": "z"}]) | {"classes": ["z", "m", "a"]}
    assert check(tree, column(0, 0, 0), list("azz")).ok
    assert not check(tree, column(0, 0, 0), list("aaz")).ok


@pytest.mark.parametrize(
    ("factor", "ok"), [(1, True), (1 + 4 * E, True), (1 + 1e-13, False), (0, False)]
)
def test_a_density_may_be_off_by_rounding_only(factor, ok):
    tree = tree_file([{"density": factor / 3}], criterion="loo")
    assert check(tree, column(0, 1, 3), strict=True).ok == ok


def test_a_stated_root_box_is_checked():
    tree = tree_file([{}], criterion="loo") | {"box": [[0], [4]]}
    assert faults(check(tree, column(0, 1, 3))) == [(0, "box.root")]


@pytest.mark.parametrize("exhaustive", [False, True])
@pytest.mark.parametrize("threshold", [-math.inf, -1e308, 0, 3, math.inf])
def test_a_cut_that_misses_the_inside_of_its_box_is_a_finding(threshold, exhaustive):
    tree = stump(threshold, criterion="loo", min_samples_split=2, max_depth=None, min_gain=0)
    tree["nodes"][1:] = {"density": 1}, {"density": 1}
    report = check(tree, [[0, 0], [0, 1], [3, 5]], exhaustive=exhaustive)
    assert faults(report)[0] == (0, "split.nonempty" if threshold else "box.zero_width")


def test_a_child_without_width_is_wrong():
    tree = stump(1.0, criterion="loo", min_samples_split=2)
    assert faults(check(tree, column(1.0, 1 + E))) == [(0, "box.zero_width")]


@pytest.mark.parametrize(
    ("values", "strict", "expected"),
    [
        ("abc", True, []),
        ("cab", False, []),
        ("cab", True, [(0, "nominal.children")]),
        ("ab", False, [(0, "nominal.children")]),
        ("abcd", False, [(0, "split.nonempty")]),
    ],
)
def test_a_nominal_split_has_one_child_per_value_present(values, strict, expected):
    root = {"feature": 0, "values": list(values), "children": [*range(1, len(values) + 1)]}
    tree = tree_file([root, *({} for _ in values)], nominal=[0])
    assert faults(check(tree, column(*"abc"), [0, 1, 0], strict)) == expected


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(
    ("ulps", "verdict"), [(0, "canonical"), (1, "rounding"), (4, "rounding"), (5, "wrong")]
)
def test_both_sides_of_the_threshold_bound(sign, ulps, verdict):
    # For the gap (1, 2) the bound is 4 u * 2, which is four steps of a number near 1.5.
    tree, data = stump(1.5 + sign * ulps * E), (column(1, 2), [0, 1])
    assert check(tree, *data).splits[verdict] == 1
    assert check(tree, *data, strict=True).ok == (ulps == 0)


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
def test_both_sides_of_the_score_bound(criterion):
    """Two cuts that would tie but for one row. The heavier the others, the closer they are."""
    verdicts = []
    for power in range(40, 50):
        w = 2**power  # which keeps the counts quick to factor, or nearly so
        weights, n = [w, 2 * w, w + 1], 4 * w + 1
        if criterion == "gini":
            gap = Fraction(4 * w * (w + 1), 3 * w + 1) - Fraction(4 * w, 3)
            bound = 2 * 18 * U * n
        else:
            gap, bound = math.log2(3) / n, 2 * 18 * U * n.bit_length()
        if criterion == "entropy" and power > 44:
            break
        report = check(stump(0.5, criterion=criterion), steps(3), [0, 1, 0], weights=weights)
        assert report.splits["rounding" if gap <= bound else "wrong"] == 1
        verdicts.append(report.ok)
    assert set(verdicts) == {True, False}


@pytest.mark.parametrize(
    ("nudge", "verdict"), [(0, "tied"), (2**-50, "rounding"), (2**-40, "wrong")]
)
def test_both_sides_of_the_loo_bound(nudge, verdict):
    X = column(0, 7 + nudge, 10, 12)
    costs = witness.costs(X, None, "loo", box=[[0], [12]], N=4)
    worse = max([cut for cut in costs if cut[1] < 9][::-1], key=costs.get)
    assert check(stump(worse[1], criterion="loo", min_samples_split=2), X).splits[verdict] == 1


def test_a_cut_that_binary64_cannot_see_excuses_only_itself():
    """Next to the top of a wide box, 1 - vl rounds to 0, so the best cut may be skipped."""
    X = column(-1e20, -0.9e20, -0.5e20, 0, 1, 2, 3)
    costs = witness.costs(X, None, "loo", box=[[-1e20], [3]], N=7)
    visible = sorted((cut for cut in costs if cut[1] < 0), key=costs.get)
    for (_, t), ok in zip(visible, [True, False, False], strict=True):
        assert check(stump(t, criterion="loo", min_samples_split=2), X).ok == ok


def test_an_order_that_rounding_reverses_passes_unless_strict():
    table = two_rival_cuts((2502, 2506), (625, 626), (626, 627))
    data = stump(0.5, feature=1), table["data"], table["labels"]
    assert check(*data, weights=table["repeat"]).splits["rounding"] == 1
    assert faults(check(*data, True, weights=table["repeat"])) == [(0, "rounding.score")]


@pytest.mark.parametrize(("offset", "ok"), [(1e-16, True), (1e-13, False)])
def test_both_sides_of_the_gain_bound(offset, ok):
    data = steps(3), [0, 1, 1]  # the gain is 4/9
    assert check(stump(0.5, min_gain=4 / 9 + offset), *data).ok == ok
    assert check(tree_file([{}], min_gain=4 / 9 - offset), *data).ok == ok


def test_a_pass_says_what_it_did_not_check():
    tree = stump(0.5) | {"optoins": {}}
    tree["nodes"][1]["value"] = 7
    text = str(check(tree, steps(2), [0, 1]))
    assert text.startswith("PASS")
    for what in ("counts of the leaves", "predictions of the leaves", "'value'", "'optoins'"):
        assert what in text


def test_the_text_of_many_findings_fits_one_screen():
    X, y = example_table("two_gaussians.csv")
    report = check(treeoracle.grow_decision_tree(X, y), X[::-1], y)
    assert len(report.findings) > 30
    assert len(str(report).splitlines()) <= 40 < len(report.text(None).splitlines())


def test_assert_conforms_raises_the_report():
    assert treeoracle.assert_conforms(stump(5.5), *TIED).ok
    with pytest.raises(AssertionError, match=r"sub-optimal split \[split.best\]"):
        treeoracle.assert_conforms(stump(2.5), *TIED)


def test_a_leaf_that_no_row_reaches_is_not_counted_as_justified():
    assert check(stump(9), steps(2), [0, 1]).leaves["justified"] == 1


def test_neighbouring_nominal_splits_are_each_in_order():
    X, y = example_table("weather.csv")
    assert check(treeoracle.grow_decision_tree(X, y), X, y, strict=True).splits["canonical"] == 3
