"""The screens of `fast`, and its search, are held to scoring every candidate exactly."""

import math
import sys
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers import column, grow_by_spec, grow_case, read_case
from shared.held_to_spec import assert_search_is_right, descend, every_candidate, roots_of
from treeoracle.conformance import golden_cases, strategies
from treeoracle.fast.draws import bootstrap
from treeoracle.fast.rows import arrays
from treeoracle.fast.rows.levels import Level
from treeoracle.fast.rows.table import Table
from treeoracle.fast.screens import entropy
from treeoracle.fast.search.scan import Scan
from treeoracle.fast.search.usable import usable_features
from treeoracle.model.samples import draw_sample
from treeoracle.model.shape import Shape
from treeoracle.model.traversal import generations
from treeoracle.spec.choice import legal_splits
from treeoracle.spec.criteria.loo import LeaveOneOut
from treeoracle.spec.splits import AtMost


def root_level(case, criterion=None):
    _, dataset, options = grow_by_spec(case | {"options": case["options"] | {"max_depth": 0}})
    options = replace(options, criterion=criterion or options.criterion)
    return Level.roots(Table(dataset), options, [draw_sample(dataset, options, 0, [], bootstrap)])


class Scored:
    """Every legal candidate of a node, by its feature and the value below it."""

    def __init__(self, level, i):
        self.node, self.N, self.options = level.spec_node(i), int(level.N[i]), level.options
        self.scores = {}
        for j, x in enumerate(self.node.data.T):
            for split in legal_splits(self.node, self.N, j, self.options):
                below = 0.0 if split.threshold is None else x[x <= split.threshold].max()
                self.scores[j, below] = split.score

    def gain(self, key):
        criterion, node = self.options.criterion, self.node
        return criterion.gain(criterion.summary(node), self.scores[key], self.N, node.box)


def assert_ranks(level, i):
    """The ranking lists every legal candidate, and its merits and gains keep within the slack."""
    scan, node = Scan(level, None), Scored(level, i)
    ranking = every_candidate(scan)
    ranking, screen = ranking[ranking.node == i], scan.screen
    keys = list(zip(ranking.feature.tolist(), ranking.below.tolist(), strict=True))
    assert [key for key in keys if key in node.scores] == list(node.scores)
    merits = {key: m for key, m in zip(keys, ranking.merit, strict=True) if not math.isnan(m)}
    assert merits.keys() <= node.scores.keys()
    for key, merit in merits.items():
        slack = screen.slack(np.array([i]), np.array([merit]))
        worse = [other for other in merits if merits[other] < float(merit) - slack.item()]
        assert all(node.scores[key] < node.scores[other] for other in worse)
        if level.boxes is not None:  # the gain's own rounding would hide a fault in this bound
            mistaken = level.options.criterion.name == "loo-uncorrected"
            d = (node.node.weight() if mistaken else node.N) - 1
            assert abs(Fraction(merit) + node.scores[key] * node.N**2 * d) <= slack[0] / 4
        with np.errstate(all="ignore"):
            least, most = screen.gain(np.array([i, i]), merit + slack * [-1, 1])
        if math.isfinite(least) and math.isfinite(most):
            margin = Fraction(max(abs(least), abs(most))) / 2**48
            assert not node.gain(key) < Fraction(least) - margin
            assert not node.gain(key) > Fraction(most) + margin


def awkward_cases(criteria=("gini", "entropy", "loo", "loo-uncorrected")):
    """With weights that nearly tie, or of all magnitudes at once, or as they come."""

    def weigh(case):
        choices = [st.integers(base, base + 2) for base in (40, 10**6, 2**48)]
        choices.append(st.integers(0, 48).map(lambda bits: 2**bits))
        size = {"min_size": len(case["data"]), "max_size": len(case["data"])}
        weighed = (st.lists(each, **size).map(lambda w: case | {"weights": w}) for each in choices)
        return st.one_of(st.just(case), *weighed)

    return strategies.cases(criteria, ["limits", "weights", "nominal"], max_rows=9).flatmap(weigh)


@pytest.mark.slow
@settings(max_examples=3 * settings().max_examples)
@given(awkward_cases(), st.integers(0, 99))
def test_splits_and_rankings_are_right_at_every_level(case, seed):
    level, rng = root_level(case), np.random.RandomState(seed)
    for _, splits in generations(grow_case(case).model.trees[0].shape):
        assert_search_is_right(level, rng)
        assert_ranks(level, len(level) - 1)
        level = descend(level, splits)


def assert_root_is_right(case, criterion=None):
    """Its ranking, and its best split."""
    level = root_level(case, criterion)
    assert_ranks(level, 0)
    assert_search_is_right(level, np.random.RandomState(0))


def two_cuts(criterion, totals, first, second):
    """Two features of one cut each, given the class counts on their left."""
    rows = []
    for label, (n, a, b) in enumerate(zip(totals, first, second, strict=True)):
        both = min(a, b)
        weights = both, a - both, b - both, n - a - b + both
        rows += zip(product([0, 1], repeat=2), [label] * 4, weights, strict=True)
    data, labels, weights = zip(*rows, strict=True)
    return {"options": {"criterion": criterion}, "data": data, "labels": labels, "weights": weights}


BIG = 10**12
CLOSER_THAN_THE_SLACK = [
    ("gini", (12998, 11003), (5637, 4306), (5147, 4823)),  # found by search; 9e-13 apart
    ("entropy", (4998, 4003), (1750, 1401), (2212, 1771)),  # likewise; 9e-15 apart
    ("gini", (BIG, BIG + 1), (1000, 1000), (999, 1001)),  # children of the same sizes
    ("entropy", (BIG, BIG + 1), (1, 0), (0, 1)),  # each parts off a weight of 1
]


@pytest.mark.parametrize(("criterion", "totals", "one", "other"), CLOSER_THAN_THE_SLACK)
@pytest.mark.parametrize("nominal", [[], [0], [0, 1]])
def test_a_near_tie_is_not_taken_for_a_tie(criterion, totals, one, other, nominal):
    for pair in (one, other), (other, one):
        assert_root_is_right(two_cuts(criterion, totals, *pair) | {"nominal": nominal})


def test_ties_stay_ties_however_their_merits_round():
    for case in golden_cases("ties"):
        assert_root_is_right(case.request)


@pytest.mark.parametrize("ulps", [-2, 2])
def test_cuts_of_a_box_that_differ_in_one_detail_do_not_tie(ulps):
    x = np.array([1.0, 2.0, 4.0, 9.0])
    for nudged in np.eye(4):
        data = np.c_[x, x + nudged * ulps * np.spacing(x)]
        assert_root_is_right({"options": {"criterion": "loo"}, "data": data})
    case = {"options": {"criterion": "loo"}, "data": list(product([0, 1], repeat=2))}
    assert_root_is_right(case | {"weights": [BIG, 5, 5 + ulps, BIG + 7]})


@pytest.mark.parametrize(
    ("criterion", "values"),
    [
        ("loo", (0, 2 / 3, 1)),  # the two terms of a merit cancel
        ("loo", (0, 1e-9, 3e-9, 0.7)),  # one term dwarfs the counts
        ("loo-uncorrected", (-1.2e308, -1e308, 3e307)),  # M - m - t overflows
        ("loo", (5e-324, 2, sys.float_info.max)),  # a merit less its slack overflows
        ("loo-uncorrected", (-sys.float_info.max, 1, 2, 2)),  # so does the sum of two
    ],
)
def test_the_bound_for_boxes_holds_at_its_extremes(criterion, values):
    assert_root_is_right({"options": {"criterion": criterion}, "data": column(*values)})


def test_a_mistaken_count_is_screened_in_a_light_node_of_the_heaviest_tree():
    level = root_level({"options": {"criterion": "loo-uncorrected"}, "data": column(0, 1e-9, 3, 7)})
    assert_ranks(replace(level, tree_weights=lambda: np.array([2**53])), 0)


def test_the_bound_for_entropy_holds_in_a_light_node_beside_a_heavy_one():
    case = {"options": {"criterion": "entropy"}, "data": column(*range(12))}
    case |= {"labels": [0, 1, 1, 0, 0, 1, 0, 1, 1, 1, 0, 1], "weights": [2**50] * 2 + [3] * 10}
    level = root_level(case)
    two = descend(level, Shape.of([AtMost(0, 1.5)], [1, 2]))
    assert_ranks(two, 1)


def test_a_criterion_without_a_screen_is_compared_exactly():
    class Unscreened(LeaveOneOut):
        name = "unscreened"

    data = np.random.RandomState(0).randint(0, 9, (8, 3))
    assert_root_is_right({"options": {"criterion": "loo"}, "data": data}, Unscreened())


def test_a_nominal_feature_without_repeats_is_of_no_use_under_a_limit_on_leaves():
    case = {"options": {"min_samples_leaf": 2}, "data": [[i, i] for i in range(4)]}
    level = root_level(case | {"labels": [0, 1, 0, 1], "nominal": [0]})
    assert usable_features(level).tolist() == [[False, True]]


@pytest.mark.parametrize(("n", "least"), [(40, 2), (60, 5), (900, 5), (2000, 300), (90_000, 3)])
def test_a_feature_is_usable_if_some_cut_leaves_enough_rows(n, least, monkeypatch):
    """One node has most of the rows, and about `least` of a column's values are not 0."""
    monkeypatch.setattr(arrays, "BLOCK", 200 + n // 4)
    rng, values = np.random.RandomState(n), np.array([-2, -1, 1, 2, np.nan, np.nan])
    data = rng.choice(values, (n, 11)) * (rng.rand(n, 11) < least / n * np.geomspace(0.5, 20, 11))
    data[np.isnan(data) & (rng.rand(n, 11) > least / n * 3)], data[:, 0] = 0, np.arange(n)
    case = {"options": {"min_samples_leaf": least, "missing": True}, "data": data}
    dataset, options = read_case(case | {"labels": np.arange(n) % 2})

    def has_cut(x):
        n_missing = np.isnan(x).sum()
        counts = np.unique(x[~np.isnan(x)], return_counts=True)[1].cumsum()
        on_left = np.r_[counts, counts + n_missing]
        return ((on_left >= least) & (len(x) - on_left >= least)).any()

    for t in -1, *rng.randint(0, n // 3, 4):
        level = roots_of(dataset, options)
        level = level if t < 0 else descend(level, Shape.of([AtMost(0, t)], [1, 2]))
        due = [[*map(has_cut, data[level.row[level.node == i]].T)] for i in range(len(level))]
        assert usable_features(level).tolist() == due


def test_which_columns_of_six_rows_and_three_values_are_usable():
    data = np.transpose([*product(range(3), repeat=6)])
    dataset, options = read_case(
        {"options": {"min_samples_leaf": 2}, "data": data, "labels": [0] * 6}
    )
    due = [any(2 <= (x <= t).sum() <= 4 for t in (0, 1)) for x in data.T]
    assert usable_features(roots_of(dataset, options)).tolist() == [due]


@pytest.mark.slow
def test_the_entropy_scores_of_small_nodes_are_equal_or_far_apart():
    # 2^(n * score) is nl^nl nr^nr over the product of c^c, so big integers can list them all.
    products = [{1}]
    for n in range(1, entropy.SMALL + 1):
        products.append({p * c**c for c in range(1, n + 1) for p in products[n - c]})
        sizes = {nl: nl**nl * (n - nl) ** (n - nl) for nl in range(1, n // 2 + 1)}
        common = math.lcm(*sizes.values())
        values = {
            left * right * (common // size)
            for nl, size in sizes.items()
            for left in products[nl]
            for right in products[n - nl]
        }
        assert all(math.log2(b / a) > entropy.SMALL_GAP for a, b in pairwise(sorted(values)))
