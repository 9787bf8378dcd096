"""`fast` is held to `spec` under regression, real weights, missing values and boosting."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from helpers import column, grow_by_spec, grow_case
from shared.held_to_spec import (
    as_tests,
    assert_same,
    assert_search_is_right,
    assert_within_bound,
    descend,
    every_candidate,
    is_quick,
    roots_of,
)
from shared.random_tables import CRITERIA, DENSITIES, TARGETS, WEIGHTS, random_booster, random_case
from treeoracle import check, grow_booster, grow_regression_forest
from treeoracle.conformance.protocol import options_of
from treeoracle.fast.cuts import groups
from treeoracle.fast.grow import grow_model
from treeoracle.fast.rows import arrays
from treeoracle.fast.rows.levels import Level
from treeoracle.fast.rows.table import Table
from treeoracle.fast.samples import find_stand_ins
from treeoracle.fast.screens import sums
from treeoracle.fast.search.scan import Scan
from treeoracle.formats.training import read_training
from treeoracle.model.assembly import splits_of
from treeoracle.model.dataset import Dataset, Schema
from treeoracle.model.samples import Sample
from treeoracle.spec.answers import answer, vote
from treeoracle.spec.boosting.growth import boost
from treeoracle.spec.choice import legal_splits
from treeoracle.spec.criteria.second_order import SecondOrder
from treeoracle.spec.criteria.squared_error import SquaredError
from treeoracle.spec.forests.ensemble import ONE_TREE
from treeoracle.spec.forests.forest import mean
from treeoracle.spec.forests.growth import grow_trees
from treeoracle.spec.options import Options


def assert_searches_agree(dataset, options, tree, rng):
    """At the top two depths. Every legal cut is listed, and none that is illegal has a merit."""
    root = roots_of(dataset, options)
    assert_search_is_right(root, rng)
    if not tree.shape.is_leaf[0]:
        assert_search_is_right(descend(root, splits_of(tree.shape, np.array([0]))), rng)
    node, N = root.spec_node(0), root.N.item(0)
    features = [
        j for j in range(node.data.shape[1]) if options.is_multiway or j not in options.nominal
    ]
    legal = [split.test for j in features for split in legal_splits(node, N, j, options)]
    found = every_candidate(Scan(root, None))
    assert [
        test for test in as_tests(found[found.merit != -np.inf], node) if test in legal
    ] == legal
    assert {*as_tests(found[np.isfinite(found.merit)], node)} <= {*legal}


def assert_right(seed, monkeypatch, most_rows=10):
    case, rng = random_case(seed, most_rows=most_rows), np.random.RandomState(seed)
    monkeypatch.setattr(arrays, "BLOCK", rng.choice([24, 1 << 16]))
    monkeypatch.setattr(sums, "ROW_BY_ROW", rng.choice([0, 99]))
    monkeypatch.setattr(groups, "PIECE", (3, 400)[seed // 2 % 2])
    roots, dataset, options = grow_by_spec(case)
    assert_same(roots, model := grow_model(dataset, options))
    assert_searches_agree(dataset, options, model.trees[0], rng)


@pytest.mark.slow
@pytest.mark.parametrize("seed", [s for s in range(90) if is_quick(random_case(s, most_rows=10))])
def test_trees_and_searches_are_those_of_spec(seed, monkeypatch):
    assert_right(seed, monkeypatch)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(20))
def test_boosters_and_their_searches_are_those_of_spec(seed):
    case = random_booster(seed, most_rows=9)
    y = case.get("targets", case.get("labels"))
    dataset, options = read_training(case["data"], y, case["weights"], options_of(case))
    model = grow_model(dataset, options)
    weights = dataset.true_weights(np.arange(len(y)), dataset.weights)
    with np.errstate(over="ignore"):
        assert_same(roots := boost(dataset.data, y, weights, options), model)
    last_round = replace(dataset, targets=roots[-1].labels), replace(options, ensemble=ONE_TREE)
    assert_searches_agree(*last_round, model.trees[-1], np.random.RandomState(seed))


@pytest.mark.parametrize("criterion", CRITERIA)
def test_copies_that_are_merged_still_count_for_the_side_of_missing_values(criterion):
    x, y, times = [0, 0, 0, 1, 2, 2, np.nan], [1, 1, 1, 2, 3, 3, 4], [1, 1, 1, 5, 2, 2, 1]
    data = np.c_[x, [0, 1, 2, 0, 0, 1, 0]].repeat(times, axis=0)
    case = {"options": {"criterion": criterion, "missing": True, "n_trees": 2}, "data": data}
    case["labels"], case["weights"] = np.repeat(y, times), np.repeat(np.arange(7) + 0.5, times)
    roots, dataset, options = grow_by_spec(case)
    assert find_stand_ins(Table(dataset), replace(options, missing=False)) is not None
    assert_same(roots, grow_model(dataset, options))


@pytest.mark.parametrize("differing", ["targets", "factors"])
def test_rows_that_differ_in_a_target_or_a_real_weight_are_no_copies(differing):
    same, alike = np.ones(8), 1 + np.arange(8) % 2 * 999_983 * 2.0**-52  # by their fingerprints
    dataset = Dataset(np.zeros((8, 1)), np.zeros(8, int), np.ones(8, int), Schema(), same, same)
    assert find_stand_ins(Table(dataset), Options()) is not None
    assert find_stand_ins(Table(replace(dataset, **{differing: alike})), Options()) is None


@pytest.mark.parametrize("seed", range(4))
def test_the_absolute_error_drops_only_cuts_that_lose(seed):
    rng = np.random.RandomState(seed)
    data = np.where(rng.random_sample((30, 2)) < 0.1, np.nan, rng.normal(size=(30, 2)))
    options = {"criterion": "absolute_error", "missing": True, "max_depth": 1}
    y = (np.nan_to_num(data[:, 1]) > 0) + rng.randint(0, 2 + seed, 30) / 10
    roots, *training = grow_by_spec({"options": options, "data": data, "targets": y})
    assert_same(roots, grow_model(*training))


@pytest.mark.parametrize("weights", ["none", "whole", "last bits"])
@pytest.mark.parametrize("seed", range(3))
def test_of_the_cuts_that_gain_nothing_the_first_is_taken(weights, seed):
    rng = np.random.RandomState(seed)
    data = np.where(rng.random_sample((10, 2)) < 0.2, np.nan, rng.randint(0, 5, (10, 2)))
    case = {"options": {"criterion": "absolute_error", "missing": True}, "data": data}
    case |= {"targets": (rng.random_sample(10) < 0.3) / 10, "weights": WEIGHTS[weights](rng, 10)}
    roots, *training = grow_by_spec(case)
    assert_same(roots, grow_model(*training))


def test_a_regression_criterion_without_a_screen_keeps_to_its_own_rules():
    class Picky(SquaredError):
        name = "picky"

        def allows(self, node, rows):
            return node.labels[rows].sum() != 3

    _, dataset, options = grow_by_spec(random_case(3, "squared_error", "whole", "tenths"))
    options = replace(options, criterion=Picky())
    rows, real = (dataset.data, dataset.labels, dataset.weights), (dataset.targets, dataset.factors)
    assert_same(grow_trees(*rows, options, *real), grow_model(dataset, options))


@pytest.mark.slow
@pytest.mark.parametrize("criterion", CRITERIA + DENSITIES)
def test_the_bounds_hold_at_every_magnitude(criterion):
    kinds, n_ranked = [(y, "whole") for y in TARGETS] if criterion in CRITERIA[2:] else [], 0
    for seed, (targets, weights) in enumerate(kinds + [("any", w) for w in WEIGHTS]):
        case = random_case(seed, criterion, targets, weights, most_rows=8, plain=True)
        case["options"] |= {"max_depth": 0, "nominal_splits": "multiway"}
        n_ranked += assert_within_bound(*grow_by_spec(case)[1:])
    assert n_ranked > 20


@pytest.mark.parametrize("size", [1e-310, 1e-80, 1, 1e80, 1e300])
def test_the_bound_for_boosting_holds_at_every_magnitude(size):
    rng, ones, n_ranked = np.random.RandomState(0), np.ones(6, np.int64), 0
    for l1, l2, least, spread in (0, 0, 0, 0), (0, 0, 0, 6), (1, 0, 1, 1), (0.1, 1e-9, 0, 20):
        g, h = rng.normal(size=6) * size, 10 ** rng.uniform(-spread, 0, 6)
        data, factors = rng.normal(size=(6, 2)), rng.uniform(0.1, 3, 6)
        dataset = Dataset(data, 0 * ones, ones, Schema(), np.c_[g, h], factors)
        options = Options(SecondOrder(1, l1 * size, l2, least))
        n_ranked += assert_within_bound(dataset, options)
    assert n_ranked > 20 or size == 1e300


def test_the_bounds_hold_for_a_child_that_weighs_next_to_nothing():
    case = {"options": {"criterion": "loo", "max_depth": 0}, "data": column(0, 1e-30, 1.999, 2)}
    assert assert_within_bound(*grow_by_spec(case | {"weights": [1e-60, 1.5, 1, 0.5]})[1:])
    ones, g, h = np.ones(4, np.int64), [1, 2, -1, 3], [1e-14, 0.25, 0.25, 0.1]
    dataset = Dataset(np.array(case["data"]), 0 * ones, ones, Schema(), np.c_[g, h])
    assert assert_within_bound(dataset, Options(SecondOrder(l2=0)))


@pytest.mark.parametrize("weight", [1, 0.1])
@pytest.mark.parametrize(("ulps", "threshold"), [(0, 1.5), (1, 2.5)])
def test_a_childs_hessian_may_equal_the_limit_but_not_fall_short(weight, ulps, threshold):
    least = 2 * weight + ulps * np.spacing(2.0 * weight)
    options = {"n_rounds": 1, "max_depth": 1, "min_child_hessian": least, "weights": [weight] * 6}
    booster = grow_booster(column(*range(6)), [9, 9, 0, 0, 0, 0], **options)
    assert booster.model.trees[0].shape.threshold[0] == threshold


def exact_errors(criterion, y, w):
    """Those of the first row, the first two and so on, from whole numbers and one running sum."""
    W, S = w.cumsum(), (w * y).cumsum()
    if criterion == "squared_error":
        return [Fraction(-s * s, n) for s, n in zip(S, W, strict=True)]
    # The error about each of the few targets in turn; the least is that about a median.
    return np.min([(w * abs(y - m)).cumsum() for m in {*y}], axis=0).tolist()


@pytest.mark.parametrize("criterion", ["squared_error", "absolute_error"])
@pytest.mark.parametrize(("offset", "real"), [(0, False), (2**30, True)])
def test_the_root_of_many_rows_has_the_best_cut_of_a_brute_force(criterion, offset, real):
    rng, n = np.random.RandomState(0), 5000
    x = rng.permutation(n)
    steps, weights = rng.binomial(6, 0.2 + x / n / 2), rng.randint(1, 2**20 if real else 4, n)
    options = {"criterion": criterion, "max_depth": 1}
    case = {"options": options, "data": x[:, None], "targets": offset + steps / 2**20}
    tree = grow_case(case | {"weights": weights / 2**9 if real else weights}).model.trees[0]
    y, w = (own[x.argsort()].astype(object) for own in (steps, weights))
    left, right = exact_errors(criterion, y, w), exact_errors(criterion, y[::-1], w[::-1])
    assert tree.shape.threshold[0] == min(range(n - 1), key=lambda i: left[i] + right[-i - 2]) + 0.5


@pytest.mark.parametrize("criterion", CRITERIA[2:])
@pytest.mark.parametrize(("offset", "scale"), [(1e9, 1), (1e14, 1), (0, 1e-300), (0, 1e300)])
def test_neither_an_offset_nor_a_scale_blunts_a_screen(criterion, offset, scale):
    rng, ones = np.random.RandomState(0), np.ones(2000, np.int64)
    data = rng.random_sample((2000, 2))
    y = (data[:, 0] + rng.random_sample(2000)) * scale + offset
    dataset = Dataset(data, 0 * ones, ones, Schema(), y, rng.uniform(0.5, 2, 2000) * scale)
    level = roots_of(dataset, Options(criterion))
    found = Scan(level, None).contenders()
    assert len(found) <= 2


def test_a_trees_real_weight_is_exact():
    factors, wholes = np.array([5e-324, 0.1, 0.7, 1e308, 1e308]), np.array([3, 1, 2**30, 2, 1])
    expected = sum(Fraction(factor) * int(n) for factor, n in zip(factors, wholes, strict=True))
    dataset = Dataset(np.zeros((5, 1)), 0 * wholes, wholes, Schema(), factors=factors)
    root = Level.roots(Table(dataset), Options(), [Sample(np.arange(5), wholes, None, 0)])
    assert root.N.tolist() == [expected]


@pytest.mark.parametrize("weights", ["tenths", "all sizes"])
def test_a_forest_with_real_weights_answers_as_spec_does(weights):
    case = random_case(4, "gini", weights=weights, most_rows=20, plain=True)
    case["options"] |= {"n_trees": 3, "max_depth": 2, "missing": True}
    (roots, dataset, options), forest = grow_by_spec(case), grow_case(case)
    K, queries = dataset.schema.n_classes, np.r_[dataset.data, dataset.data[:1] * np.nan]
    exact = [mean([answer(root, x, options.criterion, K) for root in roots]) for x in queries]
    assert forest.predict_proba(queries) == pytest.approx(np.array(exact, float), abs=1e-15)
    assert forest.predict(queries).tolist() == [dataset.schema.classes[vote(p)] for p in exact]


@pytest.mark.parametrize("targets", TARGETS)
def test_a_regression_forest_answers_with_the_mean_rounded_once(targets):
    y, X = TARGETS[targets](np.random.RandomState(0), 12), column(*range(12))
    forest = grow_regression_forest(X, y, n_trees=7)
    leaves = [tree.fits.values[tree.find(tree.shape, np.array(X))] for tree in forest.model.trees]
    means = [float(sum(map(Fraction, own)) / 7) for own in zip(*leaves, strict=True)]
    assert forest.predict(X).tolist() == means


@pytest.mark.parametrize("criterion", ["gini", "entropy", "squared_error"])
def test_min_gain_holds_where_one_real_weight_times_the_rows_is_beyond_64_bits(criterion):
    """Rounded, the heavy row weighs nearly 2^51, and the node has over 2^12 rows."""
    x = np.arange(9000)
    y, weights = (x >= 6000).astype(int), np.where(x == 0, 1e5, 0.1)
    case = {"data": x[:, None], "weights": weights}
    case["targets" if criterion == "squared_error" else "labels"] = y
    for min_gain, thresholds in (1e-4, [5999.5]), (0.5, []):
        tree = grow_case(case | {"options": {"criterion": criterion, "min_gain": min_gain}})
        nodes = tree.to_dict()["nodes"]
        assert [node["threshold"] for node in nodes if "threshold" in node] == thresholds
        assert check(tree, x[:, None], y, weights=weights)
