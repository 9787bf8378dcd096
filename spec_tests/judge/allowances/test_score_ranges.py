"""The judge's ranges of scores are those of the specification, to the last digit."""

from fractions import Fraction

import pytest

from helpers import column, steps, stump
from shared.judge_parts import Scores, problem_of

pytestmark = pytest.mark.usefixtures("no_diagnosis")
U = Fraction(1, 2**53)
E = (3 + 4) * U  # the drift of three rows


def left_child(criterion, threshold, *table):
    """That of a stump, so that its weight is not the tree's."""
    return Scores(problem_of(stump(threshold, criterion=criterion), *table), 1)


@pytest.mark.parametrize(("criterion", "S"), [("gini", 5), ("entropy", 3)])
@pytest.mark.parametrize("for_gain", [False, True])
def test_the_range_of_an_impurity(criterion, S, for_gain):
    node = left_child(criterion, 4.5, steps(9), [0, 1, 2, 0, 0, 0, 0, 0, 0])
    width = (2 * (3 + 1) + 12) * U * S * (2 if for_gain else 1)
    assert node.allowed(1, for_gain) == (node.exact(1) - width, node.exact(1) + width)


@pytest.mark.parametrize(("criterion", "others"), [("loo", 8), ("loo-uncorrected", 4)])
@pytest.mark.parametrize(("for_gain", "roundings"), [(False, 12), (True, 6 + 48)])
def test_the_range_of_a_leave_one_out_score(criterion, others, for_gain, roundings):
    def term(k, v, sign):
        return k / (9 * v) * (Fraction(k, 9) + sign * 2 * Fraction(k - 1, others))

    node = left_child(criterion, 10, column(0, 1, 2, 3, 10, 11, 12, 13, 14))
    vl, vr = Fraction(1, 4), Fraction(3, 4)  # of the cut at 2.5
    narrow, wide = vr - 4 * U * vl, vr + 4 * U * vl
    slack = roundings * U * (term(3, vl, 1) + term(2, narrow, 1))
    scores = [term(3, vl, -1) + term(2, v, -1) for v in (narrow, wide)]
    assert node.allowed(2, for_gain) == (min(scores) - slack, max(scores) + slack)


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
    node = left_child(criterion, 2.5, steps(4), [1, 9, 13, 0], [1, 10, 10, 9])
    width *= 2 if for_gain else 1
    assert node.allowed(0, for_gain) == (node.exact(0) - width, node.exact(0) + width)


@pytest.mark.parametrize(("criterion", "S"), [("gini", Fraction(1, 4)), ("entropy", 53 + 2)])
def test_the_range_of_an_impurity_under_real_weights(criterion, S):
    node = left_child(criterion, 2.5, steps(4), [0, 1, 0, 0], [1 / 16, 2 / 16, 1 / 16, 12 / 16])
    width = ((2 * (2 + 1) + 12) * U + 8 * E) * S
    assert node.allowed(0) == (node.exact(0) - width, node.exact(0) + width)
