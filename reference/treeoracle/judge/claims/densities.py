"""How far a stated density may be from the true one [leaf.density]."""

from fractions import Fraction

import numpy as np

from ...exact.arrays import Floats
from ...model.conventions import BINARY64, SMALLEST
from ...model.densities import leaf_densities
from ...model.tree import Tree
from ..rule.allowances.drift import ln
from ..rule.allowances.harm import MOST_HARM
from .truth import LARGEST, Due, Range, TrueTree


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
    true = leaf_densities(tree)
    low, high, _ = around(true, tolerances(tree, u) + 2 * tree.weight_drift[0])
    allowed = Range(np.where(is_leaf, low, -np.inf), np.where(is_leaf, high, np.inf))
    return Due(true, [allowed], "leaf.density", "wrong density")
