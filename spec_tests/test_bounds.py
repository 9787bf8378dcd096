"""The judge's ranges of scores are those of the specification, to the last digit."""

from fractions import Fraction

import numpy as np
import pytest
from treeoracle.judge.candidates import NodeCandidates
from treeoracle.judge.listing import list_candidates
from treeoracle.judge.rounding import score_range

from helpers import density_node, steps
from treeoracle.exact.rationals import exactly
from treeoracle.spec import Node, Options

pytestmark = pytest.mark.usefixtures("no_diagnosis")
U = Fraction(1, 2**53)
E = (3 + 4) * U  # the drift of three rows


def candidates(node, N, criterion):
    options = Options(criterion)
    return NodeCandidates(node, N, options, list_candidates(node, options, np.ones(1, bool)))


@pytest.mark.parametrize(("criterion", "S"), [("gini", 5), ("entropy", 3)])
@pytest.mark.parametrize("for_gain", [False, True])
def test_the_range_of_an_impurity(criterion, S, for_gain):
    node = candidates(Node(np.array(steps(5), float), np.array([0, 1, 2, 0, 0])), 9, criterion)
    width = (2 * (3 + 1) + 12) * U * S * (2 if for_gain else 1)
    assert score_range(node, 1, U, for_gain) == (node.score(1) - width, node.score(1) + width)


@pytest.mark.parametrize(("criterion", "others"), [("loo", 8), ("loo-uncorrected", 4)])
@pytest.mark.parametrize(("for_gain", "roundings"), [(False, 12), (True, 6 + 48)])
def test_the_range_of_a_leave_one_out_score(criterion, others, for_gain, roundings):
    def term(k, v, sign):
        return k / (9 * v) * (Fraction(k, 9) + sign * 2 * Fraction(k - 1, others))

    node = candidates(density_node(0, 1, 2, 3, 10), 9, criterion)
    vl, vr = Fraction(1, 4), Fraction(3, 4)  # of the cut at 2.5
    narrow, wide = vr - 4 * U * vl, vr + 4 * U * vl
    slack = roundings * U * (term(3, vl, 1) + term(2, narrow, 1))
    scores = [term(3, vl, -1) + term(2, v, -1) for v in (narrow, wide)]
    assert score_range(node, 2, U, for_gain) == (min(scores) - slack, max(scores) + slack)


@pytest.mark.parametrize("for_gain", [False, True])
@pytest.mark.parametrize(
    ("criterion", "width"),
    [  # The children have the weights 1 and 20, and so the reaches 3 and 21.
        (
            "squared_error",
            8 * E * (Fraction(3680, 21) + 3 * Fraction(200, 21) ** 2 + 21 * Fraction(10, 21) ** 2)
            + (2 * E) ** 2 * (1 + 20 * 11**2),
        ),
        ("absolute_error", 8 * E * (48 + 3 * 8 + 21 * 2)),
    ],
)
def test_the_range_in_regression(criterion, width, for_gain):
    rows = Node(np.array(steps(3), float), np.array([1.0, 9, 13]), weights=np.array([1, 10, 10]))
    node, width = candidates(rows, 30, criterion), width * (2 if for_gain else 1)
    assert score_range(node, 0, U, for_gain) == (node.score(0) - width, node.score(0) + width)


@pytest.mark.parametrize(("criterion", "S"), [("gini", Fraction(1, 4)), ("entropy", 53 + 2)])
def test_the_range_of_an_impurity_under_real_weights(criterion, S):
    weights = exactly(np.array([1, 2, 1]) / 16)
    rows = Node(np.array(steps(3), float), np.array([0, 1, 0]), weights=weights)
    node, width = candidates(rows, 1, criterion), ((2 * (2 + 1) + 12) * U + 8 * E) * S
    assert score_range(node, 0, U) == (node.score(0) - width, node.score(0) + width)
