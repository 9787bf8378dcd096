"""Sending many rows down a tree at once."""

import numpy as np

from ..spec.arrays import Floats, Ints
from .shape import Shape, offsets

CHUNK = 1 << 14  # rows that stay in the cache all the way down
STRIDE = 4  # steps between the times that finished rows are set aside


def find_nodes(shape: Shape, data: Floats) -> Ints:
    """`spec.answers.find_node` for each row."""
    found, D = np.empty(len(data), np.int64), data.shape[1]
    looped, has_nominal = _with_loops(shape), (shape.value >= 0).any()
    for start in range(0, len(data), CHUNK):
        chunk = np.ascontiguousarray(data[start : start + CHUNK])
        rows = np.arange(len(chunk))
        nodes = np.zeros(len(rows), np.int64)
        while len(rows):
            row_starts = rows * D
            for _ in range(STRIDE):
                before = nodes
                edges = looped.follow(before, chunk.take(row_starts + looped.feature.take(before)))
                nodes = looped.child.take(edges)
                if has_nominal:  # an unseen value stays where it is
                    nodes = np.where(edges < 0, before, nodes)
            found[start + rows] = nodes
            moving = ((nodes != before) & ~shape.is_leaf.take(nodes)).nonzero()[0]
            rows, nodes = rows.take(moving), nodes.take(moving)
    return found


def _with_loops(shape: Shape) -> Shape:
    """The shape with one edge from each leaf to itself, which every value takes."""
    is_leaf = shape.is_leaf
    leaves = is_leaf.nonzero()[0]
    child, value = (
        np.insert(a, shape.first[leaves], b) for a, b in ((shape.child, leaves), (shape.value, -1))
    )
    threshold = np.where(is_leaf, np.inf, shape.threshold)
    return Shape(shape.kind, shape.feature, threshold, offsets(shape.fan + is_leaf), child, value)
