"""The rows that reach each node of a finished tree."""

import numpy as np

from ..exact.arrays import Floats, Ints, Mask
from .routes import find_nodes
from .shape import Shape
from .traversal import generations


def subtree_counts(shape: Shape, marked: Mask) -> Ints:
    """For each node, how many marked nodes its subtree has, itself included."""
    counts = marked.astype(np.int64)
    for nodes, splits in reversed(list(generations(shape))):
        np.add.at(counts, nodes[splits.owner], counts[splits.child])
    return counts


class NodeRows:
    """A stack pops each subtree in one run. So, sorted by their leaves' turns, are its rows."""

    def __init__(self, route: Shape, data: Floats, rows: Ints) -> None:
        popped = []
        stack = [0]
        while stack:
            popped.append(stack.pop())
            stack += route.children(popped[-1])
        turn = np.argsort(popped)
        turns = turn[find_nodes(route, data[rows])]
        self._rows = rows[turns.argsort()]
        ends = turn + subtree_counts(route, np.ones(len(route), bool))
        self._start, self._end = np.sort(turns).searchsorted([turn, ends])

    def of(self, node: int) -> Ints:
        return np.sort(self._rows[self._start[node] : self._end[node]])
