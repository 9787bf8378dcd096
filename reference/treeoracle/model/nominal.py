"""The edge that a nominal value takes from its split."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ..exact.arrays import Floats, Ints

if TYPE_CHECKING:
    from .shape import Shape


class NominalEdges:
    """A sorted list with a key for each pair of a nominal split and a value that it knows."""

    def __init__(self, shape: Shape) -> None:
        edges = np.flatnonzero(shape.value >= 0)
        values = shape.value[edges]
        if shape.subsets is not None and (nodes := np.flatnonzero(shape.subsets)).size:
            sides = [side for test in shape.subsets[nodes] for side in (test.left, test.right)]
            edges_of_sides = shape.first[nodes, None] + [0, 1]
            edges = np.append(edges, edges_of_sides.repeat([len(side) for side in sides]))
            values = np.append(values, [int(value) for side in sides for value in side])
        self._n_nodes = len(shape)
        keys = values * self._n_nodes + shape.owner[edges]
        order = keys.argsort()
        # A last key that matches nothing gives every search a place to end.
        self._keys = np.append(keys[order], np.iinfo(np.int64).max)
        self._edges = np.append(edges[order], -1)

    def taken(self, nodes: Ints, x: Floats) -> Ints:
        """The edge of each value at its node, or -1 if the split does not know the value."""
        wanted = x.astype(np.int64) * self._n_nodes + nodes
        found = self._keys.searchsorted(wanted)
        return np.where(self._keys[found] == wanted, self._edges[found], -1)
