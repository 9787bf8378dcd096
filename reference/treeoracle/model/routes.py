"""Sending many rows down a tree at once."""

import numpy as np

from ..exact.arrays import Floats, Ints, Mask
from .shape import Kind, Shape
from .traversal import once_per_shape

CHUNK = 1 << 14  # rows that stay in the cache all the way down
STRIDE = 4  # steps between the times that finished rows are set aside


@once_per_shape
def _slots(shape: Shape) -> tuple[Ints, Ints, Floats, Mask]:
    """Two for each node: where each leads, its feature, its threshold, and if it is of a split.

    They lead to the first slots of the right and the left child, or without a threshold back to
    the node itself.
    """
    at_most = (shape.kind == Kind.AT_MOST.value).nonzero()[0]
    onward = np.arange(0, 2 * len(shape), 2).repeat(2)
    first = shape.first.take(at_most)
    for side in 0, 1:
        onward[2 * at_most + 1 - side] = 2 * shape.child.take(first + side)
    return onward, shape.feature.repeat(2), shape.threshold.repeat(2), (shape.fan > 0).repeat(2)


def find_nodes(
    shape: Shape, data: Floats, chosen: Ints | None = None, roots: Ints | None = None
) -> Ints:
    """`spec.answers.find_node` for each row, or for the chosen ones.

    In a shape of several trees, `roots` says where each of those rows starts.
    """
    if not data.flags.f_contiguous:
        data = np.ascontiguousarray(data)
    row_step, column_step = (data.shape[1], 1) if data.flags.c_contiguous else (1, len(data))
    cells = data.ravel(order="K")
    found = np.empty(len(data if chosen is None else chosen), np.int64)
    has_missing = shape.missing_left is not None and np.isnan(cells.min(initial=0))
    onward, feature, threshold, goes_on = _slots(shape)
    column = feature if column_step == 1 else feature * column_step
    for start in range(0, len(found), CHUNK):
        places = np.arange(start, min(start + CHUNK, len(found)))
        rows = (places if chosen is None else chosen.take(places)) * row_step
        slots = np.zeros_like(places) if roots is None else 2 * roots.take(places)
        while len(places):
            for _ in range(STRIDE):
                before = slots
                x = cells.take(rows + column.take(slots))
                goes_left = x <= threshold.take(before)  # [threshold.left]
                if has_missing:
                    goes_left |= np.isnan(x) & shape.sends_missing_left.take(before >> 1)
                slots = onward.take(before + goes_left)
                if shape.has_nominal:
                    at = (shape.kind.take(before >> 1) >= Kind.BY_VALUE.value).nonzero()[0]
                    edges = shape.follow(before[at] >> 1, x[at])
                    slots[at[edges >= 0]] = 2 * shape.child[edges[edges >= 0]]  # [nominal.unseen]
            found[places] = slots >> 1
            moving = ((slots != before) & goes_on.take(slots)).nonzero()[0]
            places = places.take(moving)
            rows = rows.take(moving)
            slots = slots.take(moving)
    return found
