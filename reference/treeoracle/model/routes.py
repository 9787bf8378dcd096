"""Sending many rows down a tree at once."""

import numpy as np

from ..spec.arrays import Floats, Ints
from .shape import Kind, Shape

CHUNK = 1 << 14  # rows that stay in the cache all the way down
STRIDE = 4  # steps between the times that finished rows are set aside


def find_nodes(shape: Shape, data: Floats, chosen: Ints | None = None) -> Ints:
    """`spec.answers.find_node` for each row, or for the chosen ones."""
    found, D = np.empty(len(data if chosen is None else chosen), np.int64), data.shape[1]
    has_nominal = (shape.kind >= Kind.BY_VALUE.value).any()
    # Each node has two slots, which hold the first slots of its right and left child. A node
    # without a threshold leads back to itself.
    at_most = (shape.kind == Kind.AT_MOST.value).nonzero()[0]
    onward = np.arange(0, 2 * len(shape), 2).repeat(2)
    for side in 0, 1:
        onward[2 * at_most + 1 - side] = 2 * shape.child.take(shape.first.take(at_most) + side)
    per_node = shape.feature, shape.threshold, ~shape.is_leaf, shape.sends_missing_left
    feature, threshold, goes_on, missing_left = (own.repeat(2) for own in per_node)
    for start in range(0, len(found), CHUNK):
        part = slice(start, start + CHUNK)
        chunk = np.ascontiguousarray(data[part]) if chosen is None else _rows(data, chosen[part])
        has_missing = shape.missing_left is not None and np.isnan(chunk.min())
        rows, slots = np.arange(len(chunk)), np.zeros(len(chunk), np.int64)
        while len(rows):
            row_starts = rows * D
            for _ in range(STRIDE):
                before, x = slots, chunk.take(row_starts + feature.take(slots))
                goes_left = x <= threshold.take(before)  # [threshold.left]
                if has_missing:
                    goes_left |= np.isnan(x) & missing_left.take(before)
                slots = onward.take(before + goes_left)
                if has_nominal:
                    at = (shape.kind.take(before >> 1) >= Kind.BY_VALUE.value).nonzero()[0]
                    edges = shape.follow(before[at] >> 1, x[at])
                    slots[at[edges >= 0]] = 2 * shape.child[edges[edges >= 0]]  # [nominal.unseen]
            found[start + rows] = slots >> 1
            moving = ((slots != before) & goes_on.take(slots)).nonzero()[0]
            rows, slots = rows.take(moving), slots.take(moving)
    return found


def _rows(data: Floats, rows: Ints) -> Floats:
    """`take` is the quicker, but first copies a whole array that is not contiguous."""
    return data.take(rows, axis=0) if data.flags.c_contiguous else np.ascontiguousarray(data[rows])
