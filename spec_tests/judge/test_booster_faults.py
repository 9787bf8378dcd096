"""The judge of boosters: right ones pass, and each fault is found where it is."""

import copy
from random import Random

import numpy as np
import pytest

from treeoracle import InputError, check, grow_booster

STEPS, TARGETS = [[0], [1], [2], [3]], [0, 1, 5, 10]


pytestmark = pytest.mark.usefixtures("no_diagnosis")


def drawn(seed):
    """A small awkward table, and its booster."""
    rng, choose = np.random.default_rng(seed), Random(seed).choice
    n, loss = choose([6, 12]), ["squared", "logistic", "softmax"][seed % 3]
    X = rng.normal(size=(n, 2)).round(choose([0, 1]))
    options = {"l1": choose([0, 0.25]), "l2": choose([0, 1]), "min_samples_leaf": choose([1, 2])}
    options |= choose([{}, {"max_leaf_nodes": 3}, {"min_child_hessian": 0.5}])
    options |= choose([{}, {"nominal": [0]}, {"bin_edges": [[-1, -0.2, -0.1, 0.5]]}])
    if "nominal" in options:
        X[:, 0] = rng.integers(0, 4, n)
    X[rng.random(X.shape) < choose([0, 0.2])] = np.nan
    y = np.arange(n) % (2 + (loss == "softmax"))
    if loss == "squared":
        y = rng.normal(size=n) * choose([1, 1e200, 1e-200]) + choose([0, 0, 1e9])
    weights = choose([None, np.append([1, 1, 1], rng.integers(0, 3, n - 3)), rng.random(n)])
    return grow_booster(X, y, loss, 2, weights=weights, missing=True, **options), X, y, weights


def booster(nodes, start=0.0, conventions=None, **options):
    """One round of squared loss, unregularised, with a full step."""
    plain = {"loss": "squared", "n_rounds": 1, "learning_rate": 1, "l2": 0, "max_depth": 1}
    return {
        "format": "treeoracle-forest/1",
        "options": plain | options,
        "conventions": conventions,
        "initial_scores": [start],
        "trees": [{"nodes": nodes}],
    }


def stump(threshold, left, right, start=4.0, conventions=None, missing_side=None, **options):
    split = {"feature": 0, "threshold": threshold, "children": [1, 2], "missing": missing_side}
    nodes = [split, {"prediction": left}, {"prediction": right}]
    return booster(nodes, start, conventions, **options)


def faults(*arguments, **keywords):
    return [(f.tree, f.node, f.rule) for f in check(*arguments, **keywords).findings]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(15))
def test_both_ways_pass_the_reference_strictly_and_agree_on_other_targets(seed):
    model, X, y, weights = drawn(seed)
    assert check(model, X, y, True, weights=weights).ok
    reports = [check(model, X[::-1], y, weights=weights, exhaustive=e) for e in (True, False)]
    assert reports[0].to_dict() == reports[1].to_dict()


def test_a_split_is_scored_by_the_formula():
    # The gradients are 4, 3, -1, -6. The cuts score -(16 + 16/3), -(49/2 + 49/2), -(36/3 + 36).
    assert check(stump(1.5, -3.5, 3.5), STEPS, TARGETS, True).ok
    [finding] = check(stump(2.5, -2, 6), STEPS, TARGETS).findings
    assert (finding.rule, finding.chosen.score, finding.best.score) == ("split.best", -48, -49)


@pytest.mark.parametrize(
    ("subject", "found"),
    [
        (stump(1.5, -3.5, 3.5001), [(0, 2, "leaf.step")]),
        (stump(1.5, -3.5, float("nan")), [(0, 2, "leaf.step")]),
        (stump(1.25, -3.5, 3.5), [(0, 0, "threshold.midpoint")]),
        (stump(1.5, -4.5, 2.5, start=5), [(None, 0, "boosting.start")]),
        (stump(1.5, -3.5, 3.5, min_gain=49.001), [(0, 0, "stop.min_gain")]),
        (stump(1.5, -3.5, 3.5, min_child_hessian=2.001), [(0, 0, "split.min_child_hessian")]),
        (stump(1.5, -3.5, 3.5, min_samples_leaf=3), [(0, 0, "split.min_samples_leaf")]),
        (stump(1.5, -3.5, 3.5, max_depth=0), [(0, 0, "stop.max_depth")]),
        (stump(1.5, -3.5, 3.5, max_leaf_nodes=1), [(0, 0, "growth.best_first")]),
        (stump(1.5, -3.5, 3.5, bin_edges=[[1.2]]), [(0, 0, "boosting.bins")]),
        (stump(1.5, -3.5, 3.5, bin_edges=[[]]), [(0, 0, "boosting.bins")]),
        (stump(1.5, -3.5, 3.5, missing=True, missing_side="left"), [(0, 0, "missing.unseen")]),
        (stump(9, 0, 0), [(0, 0, "split.nonempty")]),
        (booster([{"prediction": 0}], 4), [(0, 0, "stop.min_gain")]),
        (booster([{"prediction": 0}], 4, min_child_hessian=2), [(0, 0, "stop.min_gain")]),
        (booster([{"prediction": 0}], 4, bin_edges=[[]]), []),
    ],
)
def test_each_fault_has_its_node_and_its_rule(subject, found):
    assert faults(subject, STEPS, TARGETS) == found


@pytest.mark.parametrize(
    ("subject", "y", "rule"),
    [
        (stump(2.5, 1 / 3 - 0.5, 0.5, 0.5), [0, 1, 0, 1], "ties.first"),
        (stump(1.2, -3.5, 3.5, bin_edges=[[1.2, 1.4, 1.6]]), TARGETS, "boosting.bins"),
        (stump(1.5, -3.5, 3.5 + 2**-51), TARGETS, "rounding.step"),
        (stump(1.5, -3.5, 3.5, 4 + 2**-50), TARGETS, "rounding.start"),
        (stump(1.5, -3.5, 3.5, min_gain=49), TARGETS, "rounding.gain"),
    ],
)
def test_what_is_not_canonical_passes_but_not_strictly(subject, y, rule):
    assert check(subject, STEPS, y).ok
    assert rule in {found[2] for found in faults(subject, STEPS, y, True)}


def test_a_near_tie_passes_only_within_the_precision_declared():
    for gap, passes in (2.0**-50, [True, True]), (2.0**-25, [False, True]), (1e-4, [False, False]):
        y = [-gap, 1, 0, 1]  # which makes the first cut the best
        left, start = sum(y[:3]) / 3, sum(y) / 4
        conventions = None, {"float32_gradients": True}
        subjects = (stump(2.5, left - start, 1 - start, start, own) for own in conventions)
        assert [check(subject, STEPS, y).ok for subject in subjects] == passes


@pytest.mark.parametrize("y", [np.add(TARGETS, 1e12), np.multiply(TARGETS, 1e-300)])
def test_no_scale_lets_float32_excuse_a_booster_that_does_nothing(y):
    lazy = booster([{"prediction": 0}], y.mean(), {"float32_scores": True})
    assert faults(lazy, STEPS, y) == [(0, 0, "stop.min_gain")]


def test_the_side_of_missing_values_is_part_of_the_split():
    X, options = [[0], [1], [2], [np.nan]], {"missing": True}
    assert check(stump(1.5, -3.5, 3.5, missing_side="right", **options), X, TARGETS, True).ok
    wrong = stump(1.5, -1 / 3, 1, missing_side="left", **options)
    assert faults(wrong, X, TARGETS) == [(0, 0, "split.best")]


def test_a_subset_is_held_to_every_partition():
    split = {"feature": 0, "values": [[0, 1, 2], [3]], "children": [1, 2], "prediction": 0}
    wrong = booster([split, {"prediction": -2}, {"prediction": 6}], 4, nominal=[0])
    [finding] = check(wrong, STEPS, TARGETS).findings
    assert finding.best.condition == "x0 in {0, 1}"


@pytest.mark.parametrize(("last", "verdicts"), [(21, ["tied"]), (22, ["premature"]), (20.5, [])])
def test_leaves_go_to_the_greater_gain(last, verdicts):
    # It splits the right child, whose two targets are 1 apart, and the left one's are last - 20.
    y, cut = [20, last, 0, 1], {"feature": 0, "threshold": 1.5, "children": [1, 2]}
    nodes = [cut, {"prediction": (20 + last) / 2}, cut | {"threshold": 2.5, "children": [3, 4]}]
    options = {"base_scores": [0], "max_depth": 2, "max_leaf_nodes": 3}
    subject = booster([*nodes, {"prediction": 0}, {"prediction": 1}], **options)
    assert [f.verdict for f in check(subject, STEPS, y, True).findings] == verdicts


def test_a_later_round_is_judged_on_the_subjects_own_earlier_trees():
    X, y = np.arange(12.0)[:, None], np.arange(12) // 2 % 3
    right = grow_booster(X, y, "softmax", 3, max_depth=1).to_dict()
    wrong = copy.deepcopy(right)
    wrong["trees"][4]["nodes"][1]["prediction"] *= 1.01
    found = faults(wrong, X, y)
    assert [fault for fault in found if fault[0] < 6] == [(4, 1, "leaf.step")]
    assert {fault[0] for fault in found} == {4, 6, 7, 8}
    right["initial_scores"] = [score + 1 for score in right["initial_scores"]]
    assert check(right, X, y).ok
    assert not check(right, X, y, True).ok


def test_saturated_scores_pass():
    X, y = [[0], [0], [1], [2], [1]], [0, 1, 2, 1, 2]
    model = grow_booster(X, y, "softmax", 3, learning_rate=1, l2=0, base_scores=[-1, 2, 0])
    assert check(model, X, y, True).ok


def test_missing_rounds_and_missing_values_of_leaves_are_refused():
    with pytest.raises(InputError, match="n_rounds is 2"):
        check(stump(1.5, -3.5, 3.5, n_rounds=2), STEPS, TARGETS)
    with pytest.raises(InputError, match="leaf 2 states no prediction"):
        check(stump(1.5, -3.5, None), STEPS, TARGETS)
