"""Every split is the first optimum of an independent brute force, and children partition."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import treeoracle
from helpers import grow_by_spec, level_order
from shared import witness
from treeoracle.conformance import strategies
from treeoracle.exact.thresholds import midpoints
from treeoracle.spec.boxes import volume
from treeoracle.spec.criteria import LOO
from treeoracle.spec.splits import AtMost

pytestmark = pytest.mark.slow

finite = st.floats(allow_nan=False, allow_infinity=False)


@pytest.mark.parametrize("criterion", ["gini", "entropy", "loo"])
@given(data=st.data())
def test_each_node_takes_the_first_optimum_or_has_a_reason_not_to(criterion, data):
    case = data.draw(strategies.cases([criterion], ["limits", "nominal"], max_rows=12))
    case["options"].pop("min_gain", None)
    [root], _, options = grow_by_spec(case)
    for node in level_order(root):
        labels = None if node.labels is None else node.labels.tolist()
        box = node.box and [corner.tolist() for corner in node.box]
        least, N = options.min_samples_leaf, len(root.data)
        costs = witness.costs(node.data.tolist(), labels, criterion, least, options.nominal, box, N)
        must_stop = (
            not costs
            or (labels is not None and len(set(labels)) == 1)
            or len(node.data) < options.min_samples_split
            or node.depth == options.max_depth
        )
        assert must_stop == (node.stop is not None) == (not node.children)
        if node.children:
            assert (node.feature, node.threshold) == min(costs, key=costs.get)


@given(st.lists(st.integers(1, 30), min_size=2, max_size=12), st.integers(1, 30), st.integers(0, 9))
def test_the_loo_formula_equals_leaving_each_point_out(points, cut, others):
    left, right = [x for x in points if x <= cut], [x for x in points if x > cut]
    box = np.array([-2.0]), np.array([31.0])
    split = LOO.split(AtMost(0, cut), [(len(left),), (len(right),)], len(points) + others, box)
    assert split.score == witness.loo_cost([left, right], [(-2, cut), (cut, 31)], others)


@given(finite, finite, st.integers(0, 3))
def test_a_threshold_is_the_exact_midpoint_rounded_once(a, b, steps_apart):
    a, b = sorted([a, b])
    if steps_apart or a == b:
        a = b = float(np.clip(b, -1.7e308, 1.7e308))
        for _ in range(steps_apart or 1):
            b = float(np.nextafter(b, np.inf))
    [t] = midpoints(np.array([a]), np.array([b]))
    assert t == witness.midpoint(a, b)
    assert a <= t < b


@given(strategies.cases(max_rows=12))
def test_children_partition_their_parent(case):
    for root in grow_by_spec(case)[0]:
        for node in (node for node in level_order(root) if node.children):
            rows = [row for child in node.children for row in child.data.tolist()]
            assert sorted(rows) == sorted(node.data.tolist())
            assert all(len(child.data) for child in node.children)
            assert sum(child.weight() for child in node.children) == node.weight()
            if node.box is not None:
                assert volume(node.left.box) + volume(node.right.box) == volume(node.box)


@given(strategies.cases(["loo", "loo-uncorrected"], max_rows=12))
def test_the_leaves_of_a_density_hold_a_mass_of_exactly_one(case):
    for root in grow_by_spec(case)[0]:
        mass = Fraction(0)
        for leaf in (node for node in level_order(root) if not node.children):
            [leaf_mass] = LOO.leaf((leaf.weight(),), root.weight(), leaf.box)
            for low, high in zip(*leaf.box, strict=True):
                leaf_mass *= Fraction(high) - Fraction(low)
            mass += leaf_mass
        assert mass == 1


@given(strategies.labelled_tables(), st.sampled_from(["gini", "entropy"]))
def test_a_full_tree_fits_data_without_conflicting_duplicates(table, criterion):
    consistent = dict(zip(map(tuple, table[0]), table[1], strict=True))
    X, y = list(consistent), list(consistent.values())
    assert treeoracle.grow_decision_tree(X, y, criterion).predict(X).tolist() == y
