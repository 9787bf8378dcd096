"""Regression, real weights, missing values and subsets in `spec`, against values worked by hand."""

import math
from decimal import Context, Decimal
from fractions import Fraction
from random import Random

import numpy as np
import pytest

from treeoracle.exact.bits import log2
from treeoracle.exact.nats import ln
from treeoracle.exact.rationals import exactly
from treeoracle.spec import Node, Options, grow, make_decision_split_node
from treeoracle.spec.answers import answer, find_node
from treeoracle.spec.choice import legal_splits, rows_of_children
from treeoracle.spec.criteria import CRITERIA
from treeoracle.spec.forests.growth import grow_trees
from treeoracle.spec.forests.importance import importances
from treeoracle.spec.splits import AtMost, OneOf
from treeoracle.spec.subsets import order_suffices

NAN = math.nan


def node_of(x, y, w=None):
    return Node(np.array(x, float)[:, None], np.array(y), weights=w and np.array(w))


def scores(node, criterion, **options):
    return [s.score for s in legal_splits(node, node.weight(), 0, Options(criterion, **options))]


def test_sums_of_products_are_those_of_fractions_at_every_magnitude():
    random = Random(0)
    pool = [0.0, 1.0, -3.0, 0.1, 5e-324, -1.7e308, 2.0**62, 2.0**63, 2.0**31, 1 + 2**-52, 1e-9]
    for _ in range(400):
        a, b = ([random.choice(pool) for _ in range(3)] for _ in range(2))
        due = sum(Fraction(p) * Fraction(q) for p, q in zip(a, b, strict=True))
        product = exactly(np.array(a)) * exactly(np.array(b))
        assert (product.sum(), len(product)) == (due, 3)


def test_weighted_absolute_error_of_each_cut():
    node = node_of([1, 2, 3, 4], [4, 5, 4, 4], [1, 4, 1, 3])
    assert scores(node, "absolute_error") == [4, 1, 2]


@pytest.mark.parametrize("shift", [0, 1e9, 2.0**52])
def test_squared_error_does_not_depend_on_a_shift(shift):
    node = node_of(range(5), np.array([2, 4, 9, 11, 19]) + shift)
    assert scores(node, "squared_error") == [Fraction(467, 4), 58, 58, 53]


@pytest.mark.parametrize(
    ("weights", "median"), [([1, 1, 1], 5), ([2, 1, 1], 3), ([2.5, 1, 1], 1), ([0.5, 0.5, 1], 6.5)]
)
def test_the_median_is_midway_only_on_an_exact_half(weights, median):
    leaf = node_of([0, 0, 0], [1, 5, 8], weights)
    assert answer(leaf, np.zeros(1), CRITERIA["absolute_error"], 1) == [median]


def test_poisson_gains_the_fall_in_half_the_deviance():
    node, poisson = node_of([0, 1, 2], [1.0, 3.0, 8.0]), CRITERIA["poisson"]
    gains = [poisson.gain(poisson.summary(node), s, 3, None) for s in scores(node, "poisson")]

    def deviance(*y):
        return sum(v * math.log(v * len(y) / sum(y)) for v in y)

    whole = deviance(1, 3, 8)
    due = [(whole - deviance(3, 8)) / 3, (whole - deviance(1, 3)) / 3]
    assert [*map(float, gains)] == pytest.approx(due, rel=1e-14)


def test_poisson_makes_no_child_of_zeros():
    assert not grow(node_of([0, 1, 2], [0, 0, 5]), Options("poisson")).children
    assert grow(node_of([0, 1, 2], [0, 1, 5]), Options("poisson")).threshold == 1.5


def test_a_natural_logarithm_is_told_from_a_fraction_that_shares_sixty_digits():
    near = Fraction(Context(prec=60).ln(2))
    above = Context(prec=90).ln(2) > Decimal(Context(prec=60).ln(2))
    assert (ln(Fraction(2)) > near) == above != (ln(Fraction(2)) < near)
    assert ln(Fraction(6)) - ln(Fraction(2)) == ln(Fraction(3))


def test_logarithms_with_factors_beyond_binary64_are_still_ordered():
    huge = Fraction(10**400)
    assert log2(Fraction(3)) * huge > log2(Fraction(2)) * huge
    with pytest.raises(OverflowError):
        float(log2(Fraction(3)) * huge)
    assert importances([ln(Fraction(2)) * huge, ln(Fraction(8)) * huge]) == [0.25, 0.75]


def test_a_weight_too_small_to_change_a_float_sum_still_decides():
    node = node_of([0, 1, 2, 2], [0, 1, 0, 0], [1, 1, 1, 2.0**-70])
    assert grow(node, Options(max_depth=1)).threshold == 1.5


def test_a_bootstrap_multiplies_real_weights_exactly():
    data, zeros = np.zeros((3, 1)), np.zeros(3, int)
    real = np.array([1.0, 2.0, 3.0]), np.full(3, 0.1)
    [root] = grow_trees(data, zeros, np.array([3, 0, 0]), Options("squared_error"), *real)
    assert root.weight() == 3 * Fraction(0.1) != Fraction(3 * 0.1)


def test_the_uncorrected_error_has_no_candidate_where_it_would_divide_by_zero():
    node = Node(np.array([[1.0], [2.0]]), None, (np.ones(1), np.full(1, 2.0)), np.full(2, 0.5))
    assert not any(legal_splits(node, 5, 0, Options("loo-uncorrected")))
    assert any(legal_splits(node, 5, 0, Options("loo")))


@pytest.mark.parametrize(
    ("x", "y", "test"),
    [
        ([4, 4, NAN, NAN], [0, 0, 1, 1], AtMost(0, math.inf)),
        ([1, 2, 8, 9, NAN], [0, 0, 1, 1, 0], AtMost(0, 5, missing_left=True)),
        ([1, 2, 8, 9, NAN], [0, 0, 1, 1, 1], AtMost(0, 5)),
        ([1, 2, 8], [0, 0, 1], AtMost(0, 5, missing_left=True)),
        ([1, 2, 8, 9], [0, 0, 1, 1], AtMost(0, 5)),
        ([NAN, NAN], [0, 1], None),
    ],
)
def test_the_side_of_missing_values(x, y, test):
    root = grow(node_of(x, y), Options(missing=True))
    assert root.test == test
    if test is not None:
        assert find_node(root, np.array([NAN])) is (root.left if test.missing_left else root.right)


def test_three_classes_can_need_a_partition_that_no_order_of_one_share_gives():
    # By its share of class 0 each value ranks a, b, c. But a and c share their other class.
    x, y = [0, 0, 1, 1, 2, 2], [0, 1, 0, 2, 0, 1]
    node = node_of(x, y, [1, 9, 2, 8, 3, 7])
    make_decision_split_node(node, [0], Options(nominal=(0,), nominal_splits="subset"))
    assert node.test == OneOf(0, (0, 2), (1,))
    assert find_node(node, np.array([7.0])) is node


@pytest.mark.parametrize("criterion", ["gini", "entropy", "squared_error", "poisson"])
def test_the_ordering_finds_the_first_of_the_best_partitions(criterion, monkeypatch):
    random, options = Random(1), Options(criterion, nominal=(0,), nominal_splits="subset")
    tables = [
        ([random.randrange(4) for _ in range(7)], [random.randint(1, 2) for _ in range(7)])
        for _ in range(25)
    ]
    by_order = [grow(node_of(*table), options).test for table in tables]
    monkeypatch.setattr(type(options.criterion), "follows_the_mean", lambda *_: False)
    assert by_order == [grow(node_of(*table), options).test for table in tables]


def test_the_ordering_is_not_trusted_where_a_partition_may_be_illegal():
    # The means are 1, 2 and 9. Only the middle value has the three rows that a child needs.
    x, y = [0, 1, 1, 1, 2, 2], [1, 2, 2, 2, 9, 9]
    for criterion in "squared_error", "absolute_error":
        options = Options(criterion, min_samples_leaf=3, nominal=(0,), nominal_splits="subset")
        assert grow(node_of(x, y), options).test == OneOf(0, (0, 2), (1,))
    # The zeros must join another value, and the small one costs the least.
    node = node_of([0, 1, 2], [0, 1, 2], [100, 100, 0.01])
    options = Options("poisson", nominal=(0,), nominal_splits="subset")
    assert grow(node, options).test == OneOf(0, (0, 2), (1,))
    options = Options("absolute_error", nominal=(0,), nominal_splits="subset")
    assert len([*legal_splits(node_of(range(4), range(4)), 4, 0, options)]) == 7


def test_no_ordering_is_claimed_for_a_criterion_that_does_not_prove_one():
    y = np.array([1.0, 2.0])
    proven = [name for name in CRITERIA if order_suffices(y, Options(name))]
    assert proven == ["gini", "entropy", "squared_error", "poisson"]


def test_a_row_whose_value_has_no_child_goes_to_none():
    node = Node(np.array([[2.0], [7.0], [0.0], [2.0], [1.0]]))
    children = rows_of_children(node, OneOf(0, (0.0, 2.0), (1.0,)))
    assert [rows.tolist() for rows in children] == [[0, 2, 3], [4]]
