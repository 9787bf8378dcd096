"""The boxes of all nodes of some density trees."""

import numpy as np

from ..exact.arrays import Box, Ints
from .assembly import splits_of
from .shape import Shape


def cut_boxes(splits: Shape, boxes: Box) -> Box:
    """From a row of corners per node to one per edge [box.children]."""
    corners = np.stack(boxes)[:, splits.owner]
    # A left child gets a new upper corner, and a right child a new lower one.
    side = np.arange(len(splits.child)), splits.feature[splits.owner]
    inside = splits.threshold[splits.owner].clip(*corners[:, *side])  # a wrong cut may miss the box
    corners[1 - splits.branch, *side] = inside
    return corners[0], corners[1]


def boxes_of(shape: Shape, roots: Ints, boxes: Box) -> Box:
    """The lower and the upper corner of every node's box, given those of the roots."""
    lower, upper = np.empty((2, len(shape), boxes[0].shape[-1]))
    nodes = roots
    while len(nodes):
        lower[nodes], upper[nodes] = boxes
        splits = splits_of(shape, nodes)
        boxes = cut_boxes(splits, (lower[nodes], upper[nodes]))
        nodes = splits.child
    return lower, upper
