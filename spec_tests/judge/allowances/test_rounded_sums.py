"""Verdicts where sums round: regression and real weights, and the conventions that go with them."""

import math
from dataclasses import replace

import numpy as np
import pytest

import treeoracle
from helpers import column, steps, stump, tree_file
from treeoracle import check
from treeoracle.formats.frames import read_frame
from treeoracle.formats.training import read_dataset
from treeoracle.formats.tree_reader import read_model
from treeoracle.judge.problem import prepare
from treeoracle.judge.result import judge
from treeoracle.model.claims import Answers, OutOfBag
from treeoracle.model.model import Resampling

pytestmark = pytest.mark.slow

REGRESSION = ["squared_error", "absolute_error", "poisson"]
SQUARED, ABSOLUTE, POISSON = ({"criterion": name} for name in REGRESSION)
CANCELS, NAN = {"cancellation": 2.0**-20}, math.nan


@pytest.fixture(autouse=True)
def without_the_diagnosis(monkeypatch):
    """It would take most of the time."""
    monkeypatch.setattr("treeoracle.api.checking.diagnose", lambda *_: ())


def faults(report):
    return [(finding.rule, finding.kind) for finding in report.findings]


def leaf(options, **stated):
    return tree_file([stated], max_depth=0, **options)


def forest(trees, **options):
    return {"format": "treeoracle-forest/1", "options": options, "trees": trees}


def judged(file, X, y, weights=None, strict=False, **more):
    """With what only a library's model or a reply can state."""
    model = replace(read_model(file), **more)
    dataset = read_dataset(read_frame(X), y, weights, model.options)
    return judge(prepare(model, dataset, strict=strict, exhaustive=False))


def asked(*queries, **answers):
    return Answers(
        np.array(column(*queries), float), **{k: np.array(v) for k, v in answers.items()}
    )


@pytest.mark.parametrize("criterion", [*REGRESSION, "gini", "entropy", "loo"])
@pytest.mark.parametrize(("scale", "unit"), [(1, 1), (1e300, 1e-300), (1e-320, 1e308)])
def test_our_own_trees_pass_strictly_at_any_magnitude(criterion, scale, unit):
    random = np.random.default_rng(0)
    X, weights = random.integers(0, 5, (12, 2)), (random.random(12) + 0.5) * unit
    if criterion == "loo":
        y, weights = None, weights / min(unit, 1)
        tree = treeoracle.grow_density_tree(X, weights=weights, min_samples_split=6)
    elif criterion in REGRESSION:
        y = random.integers(0, 9, 12) * 1.1 * scale
        tree = treeoracle.grow_regression_tree(X, y, criterion=criterion, weights=weights)
    else:
        y = random.integers(0, 3, 12)
        tree = treeoracle.grow_decision_tree(X, y, criterion=criterion, weights=weights)
    assert check(tree, X, y, strict=True, weights=weights).ok
    assert not check(tree, X, y, weights=weights * (1 + 1e-13)).ok


@pytest.mark.parametrize("criterion", REGRESSION)
@pytest.mark.parametrize("scale", [1, 1e-200, 1e200])
def test_a_near_tie_is_rounding_and_a_slightly_wider_one_is_wrong(criterion, scale):
    """Either cut sets one end apart, and the last target is a little further out than the first."""
    for extra, verdict in (2.0**-49, "rounding"), (1e-8, "wrong"):
        y = np.array([2, 1, 2 + extra]) * scale
        assert check(stump(0.5, criterion=criterion), steps(3), y).splits[verdict] == 1


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
def test_so_it_is_with_real_weights(criterion):
    for extra, verdict in (2.0**-50, "rounding"), (1e-10, "wrong"):
        file, weights = stump(0.5, criterion=criterion), [0.3, 0.3, 0.3 + extra]
        assert check(file, steps(3), [0, 1, 0], weights=weights).splits[verdict] == 1


@pytest.mark.parametrize("criterion", REGRESSION)
@pytest.mark.parametrize("offset", [1e9, 2.0**52])
@pytest.mark.parametrize("conventions", [{}, {"float32_scores": True}, CANCELS])
def test_no_offset_widens_the_bounds_enough_for_a_poor_split(criterion, offset, conventions):
    y, file = np.array([0, 0, 3, 4]) + offset, stump(0.5, criterion=criterion)
    report = check(file, steps(4), y, conventions=conventions)
    assert faults(report) == [("split.best", "sub-optimal split")]


def test_a_heavy_row_does_not_hide_the_light_ones():
    report = check(stump(0.5, **SQUARED), steps(3), [0, 1, 9], weights=[1e30, 1, 1])
    assert faults(report) == [("split.best", "sub-optimal split")]


def test_cancellation_excuses_the_uncentred_error_up_to_its_limit():
    y, file = np.array([2, 1, 2.001]) + 1e8, stump(0.5, conventions={"cancellation": 1}, **SQUARED)
    assert [*check(file, steps(3), y).ungranted] == ["cancellation"]
    assert check(file, steps(3), y, conventions={"cancellation": 0.01}).conventions == {
        "cancellation": 1
    }
    assert not check(file, steps(3), y, conventions={"cancellation": 1e-4}).ok  # it loses 1.5e-3
    assert not check(file, steps(3), y - 1e8, conventions={"cancellation": 1}).ok
    assert not check(file, steps(3), y, strict=True, conventions={"cancellation": 1}).ok


def test_cancellation_lets_a_pure_node_be_split_only_if_sums_round():
    def passes(y, file, conventions=CANCELS, **keywords):
        return check(file, steps(3), [y] * 3, conventions=conventions, **keywords).ok

    split = stump(0.5, **SQUARED)
    assert passes(3.3, split) and not passes(3.25, split) and not passes(3.3, split, {})
    assert passes("a", stump(0.5), weights=[0.1, 0.2, 0.3])
    assert not passes("a", stump(0.5), weights=[0.5, 0.25, 1]) and not passes("a", stump(0.5))
    assert not passes(3.3, stump(0.25, **SQUARED))
    assert not passes(0, stump(0.5, **POISSON), weights=[0.1, 0.2, 0.3])
    limits = {"max_depth": 0, "min_samples_split": 4, "min_samples_leaf": 2, "min_gain": 1e-9}
    assert not any(passes(3.3, stump(0.5, **SQUARED, **{k: v})) for k, v in limits.items())


def test_cancellation_lets_a_child_of_zeros_win_only_on_its_score():
    def rules(t, *y):
        report = check(stump(t, **POISSON), steps(len(y)), y, conventions=CANCELS)
        return [rule for rule, _ in faults(report)]

    assert rules(2.5, 10.1, 30.3, 20.2, 0) == []
    assert rules(2.5, 10, 30, 20, 0) == rules(2.5, 900.1, 0.1, 0.2, 0) == ["split.positive_sum"]


def test_a_child_may_look_pure_in_its_parents_sums():
    X, file = steps(4), stump(1.5, max_depth=2, **SQUARED)
    for gap, ok in (1e-6, True), (1e-3, False):  # 8 e n M^2 is 3e-8 in the parent
        assert check(file, X, [0, gap, 1000.1, 1000.1], conventions=CANCELS).ok == ok
    assert not check(file, X, [0, 1e-6, 1000.1, 1000.1]).ok


@pytest.mark.parametrize(
    ("criterion", "y", "impurity"),
    [
        ("squared_error", [1, 3], 1),
        ("absolute_error", [1, 5], 2),
        ("poisson", [1, 3], 1.5 * math.log(3) - 2 * math.log(2)),
        ("gini", [0, 1], 0.5),
    ],
)
def test_least_impurity_and_stated_impurities(criterion, y, impurity):
    file = tree_file([{}], {"least_impurity": 9}, criterion=criterion)
    assert [*check(file, steps(2), y).ungranted] == ["least_impurity"]
    for factor in 1 + 1e-11, 1 - 1e-11:
        report = check(file, steps(2), y, conventions={"least_impurity": impurity * factor})
        assert report.conventions == ({"least_impurity": 1} if factor > 1 else {})
    for stated in impurity, impurity * (1 + 1e-11), 2 * impurity, "Infinity", "none":
        report = check(leaf({"criterion": criterion}, impurity=stated), steps(2), y)
        assert report.ok == (stated == impurity)


def test_an_uncentred_impurity_needs_cancellation():
    y = np.array([1, 2, 4]) / 10 + 1000
    file = leaf(SQUARED, impurity=float(np.mean(y * y) - y.mean() ** 2))
    assert faults(check(file, steps(3), y)) == [("leaf.value", "wrong impurity")]
    assert check(file, steps(3), y, conventions=CANCELS).conventions == {"cancellation": 1}
    assert not check(file, steps(3), y, strict=True, conventions=CANCELS).ok
    assert not check(leaf(SQUARED, prediction=y.mean() + 1e-9), steps(3), y, conventions=CANCELS).ok


@pytest.mark.parametrize("scale", [1, 1e-300, 1e300])
def test_a_stated_mean(scale):
    y, weights = np.array([1, 2, 6]) * scale, [1, 1, 2]
    for stated, ok in (3.75, True), (3.75 + 1e-15, True), (3.75 + 1e-12, False), (3, False):
        file = leaf(SQUARED, prediction=stated * scale)
        assert check(file, steps(3), y, strict=True, weights=weights).ok == ok


@pytest.mark.parametrize(
    ("weights", "verdicts"),
    [
        ([1, 2, 3], {3: None, 2: "tied", 4: "tied", 2.5: "tied", 1.9: "wrong value"}),
        ([0.1, 0.2, 0.3], {2: None, 3: "rounding", 4: "rounding", 1: "wrong value"}),
        ([0.25, 0.5, 0.75 + 2.0**-50], {4: None, 3: "wrong value"}),  # these add up exactly
    ],
)
def test_a_stated_median_and_the_answer_of_one_that_is_not_stated(weights, verdicts):
    y = [1, 2, 4]
    for value, verdict in verdicts.items():
        report = check(leaf(ABSOLUTE, prediction=value), steps(3), y, True, weights=weights)
        assert [finding.verdict for finding in report.findings] == [verdict] * bool(verdict)
        for strict in False, True:
            answers = asked(0, predictions=[value])
            result = judged(leaf(ABSOLUTE), steps(3), y, weights, strict, answers=answers)
            assert bool(result.findings) == (verdict == "wrong value" or (strict and bool(verdict)))


def test_a_node_answers_with_the_median_that_it_states():
    file, answers = leaf(ABSOLUTE, prediction=1), asked(0, predictions=[2.0])
    assert faults(judged(file, steps(2), [1, 3], answers=answers)) == [
        ("leaf.value", "wrong answer")
    ]


def test_counts_probabilities_and_votes_under_real_weights():
    def verdicts(weights, **stated):
        report = check(leaf({}, **stated), steps(3), ["b", "b", "a"], True, weights=weights)
        return [finding.verdict for finding in report.findings]

    tenths, quarters = [0.1, 0.2, 0.3], [0.25, 0.5, 0.75]
    assert not verdicts(tenths, counts=[0.3, 0.1 + 0.2], count=0.6, probabilities=[0.5, 0.5])
    assert verdicts(tenths, prediction="a") == ["rounding"]
    for weights, stated in [
        (tenths, {"counts": [0.3, 0.3 + 1e-14]}),
        (tenths, {"counts": [1, 2]}),
        (tenths, {"counts": [0, 0.3]}),
        (tenths, {"count": 3}),
        (tenths, {"count": "many", "counts": [0.3, 0.3]}),
        (tenths, {"probabilities": [0.5 + 1e-14, 0.5]}),
        ([0.1, 0.2, 0.3 - 1e-14], {"prediction": "a"}),
        (quarters, {"prediction": "b"}),
        (quarters, {"count": 1.5 + 2.0**-52}),
        ([1, 1, 1], {"counts": [1, 2.5]}),
    ]:
        assert verdicts(weights, **stated) == ["wrong value"]


def test_answers_of_a_regression_forest_to_missing_values():
    split = {"feature": 0, "threshold": 0.5, "missing": "left", "children": [1, 2]}
    trees = [{"nodes": [split, {}, {}]}] * 2
    file = forest(trees, bootstrap=False, max_features="all", missing=True, **SQUARED)
    for said, rules in [
        ([1, 5, 1], []),
        ([1, 5, 5], ["missing.side"]),
        ([1, 5 + 1e-13, 1], ["forest.value"]),
        ([2, 10, 2], ["forest.value"]),
        ([NAN, 5, 1], ["forest.value"]),
    ]:
        result = judged(
            file, column(0, 1, NAN), [1, 5, 1], answers=asked(0, 1, NAN, predictions=said)
        )
        assert [rule for rule, _ in faults(result)] == rules


@pytest.mark.parametrize("criterion", REGRESSION)
def test_the_importances_of_regression(criterion):
    X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [1, 3, 8, 8]
    low, whole = {  # the errors of the first two rows, and of all
        "squared_error": (2, 38),
        "absolute_error": (2, 12),
        "poisson": (math.log(27 / 16), math.log(27 * 8**16 / 5**20)),
    }[criterion]
    file = treeoracle.grow_regression_tree(X, y, criterion=criterion).to_dict()
    for shift in 0, 1e-7:
        shares = [1 - low / whole + shift, low / whole - shift]
        assert check(file | {"importances": shares}, X, y).ok == (not shift)


def stumpless(*samples, **options):
    trees = [{"nodes": [{}], "weights": list(sample)} for sample in samples]
    return forest(trees, max_depth=0, **options)


def test_the_out_of_bag_answers_of_a_regression_forest():
    """The trees predict 4 / 3 and 10 / 3, and both drew the middle row."""
    file, y = stumpless([2, 1, 0], [0, 1, 2], **SQUARED), [1, 2, 4]
    right = np.array(column(10 / 3, 0, 4 / 3))
    errors = (7 / 3) ** 2 + (8 / 3) ** 2
    for values, score, kinds in [
        (right, 1 - errors / 4.5, []),
        (right, 1 - (errors + 4) / (14 / 3), []),
        (right, 1 - errors / 4.5 + 1e-9, ["wrong R^2"]),
        (np.full((3, 1), 7 / 3), None, ["wrong out-of-bag prediction of row 0"]),
    ]:
        result = judged(file, steps(3), y, out_of_bag=OutOfBag(values, score))
        assert [kind for _, kind in faults(result)] == kinds


@pytest.mark.parametrize(
    ("weights", "sample", "ok"),
    [
        ([0.1, 0.7, 0.5], [3 * 0.1, 0, 0], True),
        ([0.5, 0.7, 1], [1, 0, 1], True),
        ([0.1, 0.7, 0.5], [0.3 + 1e-13, 0, 0], False),
        ([0.1, 0.7, 0.5], [0.2, 0, 0], False),
        ([0.1, 0.7, 0.5], [2, 1, 0], False),
        ([1e-300, 0.7, 0.5], [1e300, 0, 0], False),
        ([1, 1, 1], [1.5, 0.5, 1], False),
    ],
)
def test_a_stated_sample_of_real_weights(weights, sample, ok):
    report = check(stumpless(sample), steps(3), [0, 1, 1], weights=weights)
    assert faults(report) == ([] if ok else [("draw.bootstrap", "wrong sample")])


def test_each_tree_may_weigh_the_rows_in_its_own_way():
    X, y, factors = steps(3), [0, 1, 0], np.array([[0.3, 0.2, 0.1], [0.1, 0.2, 0.3]])
    trees = [
        {"nodes": stump(t)["nodes"], "weights": own.tolist()}
        for t, own in zip((0.5, 1.5), factors, strict=True)
    ]
    trees[1]["nodes"][2]["counts"] = [0.3, 0]
    file = forest(trees, max_depth=1)
    assert not judged(file, X, y, resampling=Resampling(factors=factors)).findings
    trees[0]["nodes"] = stump(1.5)["nodes"]
    result = judged(file, X, y, resampling=Resampling(factors=factors))
    assert [(finding.tree, finding.rule) for finding in result.findings] == [(0, "split.best")]


def test_near_ties_do_not_look_like_too_few_features_but_real_gaps_do():
    """Each tree takes its own one of twelve features that lose to another twelve by a hair."""
    X = np.array([[0, 1], [1, 0], [1, 0]]).repeat(12, axis=1)
    X[1, 12:] = 1
    trees = [{"nodes": stump(0.5, feature=t % 12)["nodes"]} for t in range(24)]
    file = forest(trees, max_depth=1, max_features=6, bootstrap=False, **SQUARED)
    for extra, few in (2.0**-50, False), (1e-6, True):
        details = [finding.detail for finding in judged(file, X, [2, 1, 2 + extra]).findings]
        assert any("too few" in detail for detail in details) == few


def test_a_draw_goes_on_until_a_feature_varies_as_one_with_gaps_does():
    file = tree_file([{}], {"features_unknown": True}, max_features=1, missing=True)
    assert not check(file, [[1, 5], [NAN, 5]], [0, 1]).ok
    assert not check(file, [[NAN, 5], [NAN, 6]], [0, 1]).ok
    assert check(file, [[NAN, 5], [NAN, 5]], [0, 1]).ok


def test_merged_leaves_vote_by_real_weight():
    file, granted = tree_file([{}], max_depth=1), {"merged_leaves": True}
    X, y = column(0, 1, 1, 1), [0, 0, 1, 1]
    assert check(file, X, y, weights=[0.1, 0.7, 0.1, 0.2], conventions=granted).ok
    assert not check(file, X, [0, 0, 0, 1], weights=[0.9, 0.1, 0.1, 0.3], conventions=granted).ok
    assert not check(tree_file([{}], **SQUARED), X, y, conventions=granted).ok


@pytest.mark.parametrize("criterion", REGRESSION)
def test_a_row_without_weight_that_counts_does_not_make_a_node_mixed(criterion):
    counts, y, weights = {"weightless_rows_count": True}, [2, 9, 2], [0.3, 0, 0.7]
    file = tree_file([{"prediction": 2, "impurity": 0, "n_rows": 3}], counts, criterion=criterion)
    assert check(file, steps(3), y, weights=weights).ok
    report = check(stump(0.5, 0, counts, criterion=criterion), steps(3), y, weights=weights)
    assert faults(report) == [("stop.pure", "should have been a leaf")]


def test_a_target_without_weight_does_not_keep_a_child_from_being_zeros():
    file = stump(1.5, 0, {"weightless_rows_count": True}, **POISSON)
    report = check(file, steps(4), [0, 5, 3, 4], weights=[1, 0, 1, 1])
    assert faults(report) == [("split.positive_sum", "child of zeros")]


@pytest.mark.parametrize("criterion", ["absolute_error", "gini"])
def test_duplicates_of_a_real_weight_count_as_rows(criterion):
    nodes = stump(1)["nodes"]
    nodes[1] |= {"count": 0.2, "prediction": 1, "n_rows": 2}
    trees, y = [{"nodes": nodes, "weights": [0.2, 0, 1.4, 0]}], [1, 1, 2, 2]
    file, weights = forest(trees, criterion=criterion, min_samples_leaf=2), [0.1, 0.3, 0.7, 0.9]
    assert not check(file, steps(4), y, weights=weights).ok
    file["conventions"] = {"duplicates_count": True}
    assert check(file, steps(4), y, weights=weights).ok


@pytest.mark.parametrize(
    ("threshold", "conventions", "ok"),
    [
        ("Infinity", {"less_than": True, "float32_inputs": True, "float32_thresholds": True}, True),
        (7, {}, False),
        (7, {"threshold_anywhere": True}, True),
        (2, {"threshold_anywhere": True}, True),
        (2, {"threshold_anywhere": True, "less_than": True}, False),
        (1e300, {"float32_thresholds": True}, False),
    ],
)
def test_the_cut_between_present_and_missing_under_conventions(threshold, conventions, ok):
    file, X = stump(threshold, 0, conventions, missing=True), column(1, 2, NAN)
    assert check(file, X, [0, 0, 1]).ok == ok


def test_no_gap_is_wide_enough_to_merge_a_missing_value():
    file = tree_file([{}], {"float32_inputs": True}, missing=True)
    assert not check(file, column(1, NAN), [0, 1], conventions={"min_gap": 1e308}).ok


def test_what_an_ensemble_states_of_sums_of_real_weights():
    X, y, weights = steps(8), [0, 0, 1, 0, 1, 1, 0, 1], np.arange(3, 11) / 7
    grown = treeoracle.grow_decision_forest(X, y, 3, weights=weights).to_dict()
    generative = treeoracle.grow_generative_classifier(X, y, weights=weights).to_dict()
    for factor, ok in (1 + 2.0**-50, True), (1 + 1e-12, False):
        for file, key in (grown, "out_of_bag_accuracy"), (generative, "class_counts"):
            changed = file | {key: (np.array(file[key]) * factor).tolist()}
            assert check(changed, X, y, weights=weights).ok == ok
        node = generative["trees"][0]["nodes"][0]
        trees = [generative["trees"][0] | {"nodes": [node | {"density": node["density"] * factor}]}]
        changed = generative | {"trees": trees + generative["trees"][1:]}
        assert check(changed, X, y, weights=weights).ok == ok


def test_a_root_whose_error_underflows_is_not_taken_for_pure():
    weights, granted = [1e300, 1e-300], {"cancellation": 0.5}
    assert not check(tree_file([{}]), steps(2), [0, 1], weights=weights, conventions=granted).ok


@pytest.mark.parametrize("exhaustive", [False, True])
def test_copies_of_a_row_each_add_to_the_drift(exhaustive):
    """Three rows could not hide this much, but three thousand can."""
    X, y = np.repeat(steps(3), 1000, axis=0), np.repeat([2, 1, 2 + 1e-12], 1000)
    assert check(stump(0.5, **SQUARED), X, y, exhaustive=exhaustive).splits["rounding"] == 1
    assert not check(stump(0.5, **SQUARED), X[::1000], y[::1000], exhaustive=exhaustive).ok


def test_a_convention_whose_grant_is_enough_is_not_named_as_the_cause():
    y, asks = np.array([1, 2, 4]) / 10 + 1000, {"cancellation": 1, "least_impurity": 1}
    stated = {"impurity": float(np.mean(y * y) - y.mean() ** 2)}
    report = check(tree_file([stated], asks, **SQUARED), steps(3), y, conventions=CANCELS)
    assert [*report.ungranted] == ["least_impurity"]
