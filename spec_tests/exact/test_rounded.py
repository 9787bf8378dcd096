"""From exact numbers back to floats."""

import math

import numpy as np

from treeoracle.exact.rounded import nearest_floats


def test_a_quotient_beyond_binary64_is_infinite_and_its_neighbours_keep_their_values():
    wholes = np.array([3 * 10**400, 1, -(10**400)], object)
    assert nearest_floats(wholes, 4).tolist() == [math.inf, 0.25, -math.inf]


def test_a_quotient_is_rounded_once():
    """2^53 + 1 is no float. Rounded first, it would give a third that is lower by 1/2."""
    assert nearest_floats(np.array([2**53 + 1]), 3).tolist() == [(2**53 + 1) // 3]
