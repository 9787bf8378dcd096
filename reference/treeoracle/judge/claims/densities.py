"""The densities of a true tree's nodes [leaf.density]."""

import math
from fractions import Fraction

import numpy as np

from ...exact.arrays import Floats, Ints
from ...exact.rationals import exactly
from ...exact.rounded import nearest_floats
from ...model.conventions import BINARY64, SMALLEST
from ...model.tree import Tree
from ..rule.allowances.drift import ln
from ..rule.allowances.harm import MOST_HARM
from .truth import LARGEST, Due, Range, TrueTree


def _exact_densities(tree: Tree, nodes: Ints) -> tuple[Ints, Ints]:
    """k / (N V), as numerators and divisors. The volume is a product of whole numbers."""
    above = tree.counts.total[nodes].astype(object)
    below = np.full(len(nodes), int(tree.counts.total[0]), object)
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


def tolerances(tree: Tree, u: Fraction) -> Floats:
    """The relative error that is allowed in each node's density [rounding.value]."""
    lower, upper = tree.boxes
    logs = abs(np.log(upper - lower)).clip(max=745).sum(axis=-1)
    size = float(u) * (1 + abs(ln(tree.N)) + logs)
    return np.asarray(np.minimum((2 * lower.shape[-1] + 8) * size, float(MOST_HARM) + 2 * size))


def around(true: Floats, tolerance: Floats | float) -> Range:
    """Only an infinite density may be stated as such."""
    room = np.where(true < np.inf, tolerance * true + 2 * SMALLEST[BINARY64], 0)
    return Range(true - room, np.where(true < np.inf, (true + room).clip(max=LARGEST), true))


def due_densities(tree: TrueTree, u: Fraction) -> Due:
    """Those of the leaves. A split may state anything."""
    is_leaf = tree.shape.is_leaf
    true = np.zeros(len(is_leaf))
    true[is_leaf] = densities(tree, np.flatnonzero(is_leaf))
    low, high, _ = around(true, tolerances(tree, u) + 2 * tree.weight_drift[0])
    allowed = Range(np.where(is_leaf, low, -np.inf), np.where(is_leaf, high, np.inf))
    return Due(true, [allowed], "leaf.density", "wrong density")
