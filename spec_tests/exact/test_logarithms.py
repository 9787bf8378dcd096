"""A sum of logarithms compares with any other number as the real number that it is."""

import math
import operator
from decimal import Context
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from treeoracle.exact.bits import log2
from treeoracle.exact.nats import ln

COMPARISONS = [operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge]
DIGITS = Context(prec=60)


@np.errstate(invalid="ignore")  # numpy 1 warns when its NaN meets any object, a Fraction too
def assert_compares_as(number, stand_in, other):
    """`stand_in` is a Fraction on the same side of `other`, and Python compares those exactly."""
    plain = other.item() if isinstance(other, np.generic) else other
    for compare in COMPARISONS:
        assert compare(number, other) == compare(stand_in, plain)
        assert compare(other, number) == compare(plain, stand_in)


@pytest.mark.parametrize(
    "other",
    [
        *(1.0, 0.5, 2.0, -0.0, math.nextafter(1, 0), math.nextafter(1, 2), 5e-324, 1.7e308),
        *(math.inf, -math.inf, math.nan, 1, 10**400, Fraction(1, 3)),
        *(np.float64(1), np.float32(1), np.float32(0.9), np.float32("nan"), np.int8(1)),
    ],
    ids=lambda other: repr(other)[:24],
)
def test_logarithms_that_add_up_to_one_compare_as_one(other):
    assert_compares_as(log2(Fraction(6)) - log2(Fraction(3)), Fraction(1), other)


@given(st.integers(2, 10**6), st.floats())
def test_a_logarithm_lies_between_the_floats_around_it(n, anything):
    stand_in = Fraction(DIGITS.ln(n))
    near = float(stand_in)
    for other in math.nextafter(near, 0), near, math.nextafter(near, math.inf), anything:
        assert_compares_as(ln(Fraction(n)), stand_in, other)


def test_a_number_beyond_the_floats_is_still_less_than_infinity():
    for other in 1.7e308, math.inf, -math.inf:
        assert_compares_as(log2(Fraction(2)) * 10**400, Fraction(10**400), other)


def test_a_logarithm_equals_nothing_but_a_number():
    assert log2(Fraction(2)) != "1"
