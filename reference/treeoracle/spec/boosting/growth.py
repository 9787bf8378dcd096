"""Growing a booster by the plain loops."""

import numpy as np

from ...exact.arrays import Floats, Ints
from ...exact.rationals import Rationals
from ..answers import answer, find_node
from ..growth import grow
from ..node import Node
from ..options import Options
from ..splits import AtMost
from .bins import binned, edge_at
from .ensemble import Boosting


def boost(data: Floats, y: Ints | Floats, w: Rationals, options: Options) -> list[Node]:
    """The root of each tree, round after round. All weights are positive."""
    boosting = options.ensemble
    assert isinstance(boosting, Boosting)
    bins = binned(data, boosting.bin_edges)

    def one_tree(t: int, g: Floats, h: Floats) -> tuple[Node, Floats]:
        """A tree on these gradients, and its value for each training row, rounded once."""
        root = grow(Node(bins, np.column_stack([g, h]), weights=w), options)
        leaves = [find_node(root, x) for x in bins]
        values = {leaf: answer(leaf, leaf.data[0], options.criterion, 1) for leaf in set(leaves)}
        return root, np.array([float(values[leaf][0]) for leaf in leaves])

    roots = boosting.rounds(boosting.start(y, w), y, one_tree)
    nodes = list(roots)
    for node in nodes:
        nodes += node.children
        if isinstance(test := node.test, AtMost):
            node.threshold = edge_at(test.feature, test.threshold, boosting.bin_edges)
    return roots
