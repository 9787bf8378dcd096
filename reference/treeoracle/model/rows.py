"""The rows that reach each node of a finished tree."""

import numpy as np

from ..exact.arrays import Floats, Ints, Mask
from .ranges import offsets, spans
from .routes import find_nodes
from .shape import Shape


class Subtrees:
    """An `order` of some rows in which each node's lie together, from its `start` to its `stop`.

    Within a node's stretch come the rows that end in it, and then each child's in turn.
    """

    def __init__(self, shape: Shape, ends: Ints) -> None:
        """`ends` has the node where each row ends."""
        generations = []
        children = np.zeros(1, np.int64)
        while len(edges := spans(shape.first[children], shape.fan[children])):
            children = shape.child[edges]
            generations.append((shape.owner[edges], children))
        self.sizes = np.bincount(ends, minlength=len(shape))
        for parents, children in reversed(generations):
            np.add.at(self.sizes, parents, self.sizes[children])
        # First each child's start within its parent: before its own rows and its later siblings'.
        running = offsets(self.sizes[shape.child])
        from_the_end = running[shape.first[shape.owner + 1]] - running[:-1]
        self.start = np.zeros(len(shape), np.int64)
        self.start[shape.child] = self.sizes[shape.owner] - from_the_end
        for parents, children in generations:
            self.start[children] += self.start[parents]
        self.stop = self.start + self.sizes
        self.order = self.start[ends].argsort()


def subtree_counts(shape: Shape, marked: Mask) -> Ints:
    """For each node, how many marked nodes its subtree has, itself included."""
    return Subtrees(shape, np.flatnonzero(marked)).sizes


class NodeRows:
    """Which of some rows of a table reach each node."""

    def __init__(self, route: Shape, data: Floats, rows: Ints) -> None:
        self._nodes = Subtrees(route, find_nodes(route, data, rows))
        self._rows = rows[self._nodes.order]

    def of(self, node: int) -> Ints:
        return np.sort(self._rows[self._nodes.start[node] : self._nodes.stop[node]])
