"""Feature importances of flat trees."""

from fractions import Fraction

import numpy as np

from ..exact.bits import Exact, total
from ..model.model import Model
from ..model.tree import Tree
from ..spec.criteria import Criterion
from ..spec.forests.importance import importances
from .nodes.errors import node_errors
from .pruning.gains import Gains

SURE = 1 << 80  # a sum that is so many times its doubt rounds as the exact one does


def feature_importances(model: Model, D: int) -> list[float]:
    """A split gains its node's error less its children's, per training row."""
    criterion = model.options.criterion
    gains: list[list[Exact]] = [[] for _ in range(D)]
    for tree in model.trees:
        shape = tree.shape
        sure = _sure_gains(tree, criterion, D)
        for j, gain in sure.items():
            gains[j].append(gain)
        exactly = Gains(tree, criterion)
        for node in np.flatnonzero(~shape.is_leaf & ~np.isin(shape.feature, [*sure])).tolist():
            errors_below = map(exactly.error, shape.children(node))
            gains[shape.feature[node]].append(exactly.error(node) - total(errors_below))
    return importances([*map(total, gains)])


def _sure_gains(tree: Tree, criterion: Criterion, D: int) -> dict[int, Fraction]:
    """By feature, where fixed point leaves no doubt."""
    errors = node_errors(tree, criterion)
    if errors is None:
        return {}
    shape = tree.shape
    sums = np.zeros(D, object)
    np.add.at(sums, shape.feature[~shape.is_leaf], errors.wholes[~shape.is_leaf])
    np.subtract.at(sums, shape.feature[shape.owner], errors.wholes[shape.child])
    least = 2 * len(shape) * errors.doubt * SURE
    unit = Fraction(errors.unit, tree.counts.weight(0))
    return {j: gain * unit for j, gain in enumerate(sums) if abs(gain) >= least}
