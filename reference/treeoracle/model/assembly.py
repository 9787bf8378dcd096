"""Making a shape out of a library's arrays, or out of other shapes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..exact.arrays import Floats, Ints, Mask
from .ranges import offsets, spans
from .shape import Kind, Shape


def binary_shape(is_split: Mask, feature: Ints, threshold: Floats, children: Ints) -> Shape:
    """From a row per node, with its left and right child. Those of leaves are not read."""
    child = children[is_split].ravel().astype(np.int64)
    return Shape(
        kind=is_split * Kind.AT_MOST.value,
        feature=np.where(is_split, feature, 0).astype(np.int64),
        threshold=np.where(is_split, threshold, 0.0),
        first=offsets(2 * is_split),
        child=child,
        value=np.full(len(child), -1),
    )


def splits_of(shape: Shape, nodes: Ints) -> Shape:
    """The splits of these nodes alone. `child` keeps the tree's numbers."""
    fan = shape.fan[nodes]
    edges = spans(shape.first[nodes], fan)
    return Shape(
        shape.kind[nodes],
        shape.feature[nodes],
        shape.threshold[nodes],
        offsets(fan),
        shape.child[edges],
        shape.value[edges],
        None if shape.missing_left is None else shape.missing_left[nodes],
        None if shape.subsets is None else shape.subsets[nodes],
    )


def join_shapes(shapes: Sequence[Shape]) -> Shape:
    """The nodes of each in turn. `child` keeps the numbers that it has."""
    parts = [(s.kind, s.feature, s.threshold, s.fan, s.child, s.value) for s in shapes]
    kind, feature, threshold, fan, child, value = map(np.concatenate, zip(*parts, strict=True))
    missing_left = None
    if any(s.missing_left is not None for s in shapes):
        missing_left = np.concatenate([s.sends_missing_left for s in shapes])
    subsets = None
    if any(s.subsets is not None for s in shapes):
        each = [np.full(len(s), None) if s.subsets is None else s.subsets for s in shapes]
        subsets = np.concatenate(each)
    return Shape(kind, feature, threshold, offsets(fan), child, value, missing_left, subsets)


def numbered_through(trees: Sequence[Shape]) -> tuple[Shape, Ints]:
    """Several trees as one shape, and the number of each root in it, and one more."""
    roots = offsets(np.array([len(tree) for tree in trees]))
    pairs = zip(trees, roots.tolist(), strict=False)
    return join_shapes([replace(tree, child=tree.child + root) for tree, root in pairs]), roots
