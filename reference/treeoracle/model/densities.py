"""k / (N V) for the nodes of a density tree [leaf.density]."""

import math
from fractions import Fraction

import numpy as np

from ..exact.arrays import Floats, Ints
from ..exact.rationals import exactly
from ..exact.rounded import nearest_floats
from .tree import Tree


def _exact_densities(tree: Tree, nodes: Ints) -> tuple[Ints, Ints]:
    """As numerators and divisors. Each side of a box is a whole number of its feature's unit."""
    above = tree.counts.total[nodes].astype(object)
    below = np.full(len(nodes), tree.N // tree.counts.unit, object)
    for lower, upper in zip(*(corner[nodes].T for corner in tree.boxes), strict=True):
        ends = exactly(np.array([lower, upper]))
        top, bottom = Fraction(ends.unit).as_integer_ratio()
        below *= (ends.wholes[1].astype(object) - ends.wholes[0]) * top
        above *= bottom
    return above, below


def densities(tree: Tree, nodes: Ints) -> Floats:
    """Rounded once. A wrong tree's flat box has an infinite density, if it has rows."""
    above, below = _exact_densities(tree, nodes)
    is_endless = (below == 0) & (above != 0)
    return np.where(is_endless, np.inf, nearest_floats(above, np.maximum(below, 1)))


def log_densities(tree: Tree, nodes: Ints) -> Floats:
    """Powers of two are taken out first, so that the two logarithms do not cancel."""

    def logarithm(above: int, below: int) -> float:
        if not above or not below:
            return math.inf if above else -math.inf
        shift = above.bit_length() - below.bit_length()
        return math.log((above << max(-shift, 0)) / (below << max(shift, 0))) + shift * math.log(2)

    return np.array([*map(logarithm, *_exact_densities(tree, nodes))], np.float64)


def leaf_densities(tree: Tree) -> Floats:
    """For each node: its density if it is a leaf, and otherwise 0."""
    found = np.zeros(len(tree.shape))
    found[tree.shape.is_leaf] = densities(tree, np.flatnonzero(tree.shape.is_leaf))
    return found
