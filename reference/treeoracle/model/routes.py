"""Sending many rows down a tree at once."""

import numpy as np

from ..spec.arrays import Floats, Ints
from .shape import Kind, Shape

CHUNK = 1 << 14  # rows that stay in the cache all the way down
STRIDE = 4  # steps between the times that finished rows are set aside


def find_nodes(shape: Shape, data: Floats) -> Ints:
    """`spec.answers.find_node` for each row."""
    found, D = np.empty(len(data), np.int64), data.shape[1]
    has_nominal = (shape.kind >= Kind.BY_VALUE.value).any()
    # Each node has two slots, which hold the first slots of its left and right child. A node
    # without a threshold leads back to itself.
    at_most = (shape.kind == Kind.AT_MOST.value).nonzero()[0]
    onward = np.arange(0, 2 * len(shape), 2).repeat(2)
    for side in 0, 1:
        onward[2 * at_most + side] = 2 * shape.child.take(shape.first.take(at_most) + side)
    feature, threshold, goes_on = (
        a.repeat(2) for a in (shape.feature, shape.threshold, ~shape.is_leaf)
    )
    for start in range(0, len(data), CHUNK):
        chunk = np.ascontiguousarray(data[start : start + CHUNK])
        rows = np.arange(len(chunk))
        slots = np.zeros(len(rows), np.int64)
        while len(rows):
            row_starts = rows * D
            for _ in range(STRIDE):
                before, x = slots, chunk.take(row_starts + feature.take(slots))
                goes_left = x <= threshold.take(before)  # [threshold.left]
                if shape.missing_left is not None:
                    goes_left |= np.isnan(x) & shape.missing_left.take(before >> 1)
                slots = onward.take(before + ~goes_left)
                if has_nominal:
                    at = (shape.kind.take(before >> 1) >= Kind.BY_VALUE.value).nonzero()[0]
                    edges = shape.follow(before[at] >> 1, x[at])
                    slots[at[edges >= 0]] = 2 * shape.child[edges[edges >= 0]]  # [nominal.unseen]
            found[start + rows] = slots >> 1
            moving = ((slots != before) & goes_on.take(slots)).nonzero()[0]
            rows, slots = rows.take(moving), slots.take(moving)
    return found
