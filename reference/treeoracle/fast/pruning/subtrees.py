"""The top of a tree: some of its splits, each with all those above it."""

from dataclasses import replace

import numpy as np

from ...exact.arrays import Ints, Mask
from ...model.assembly import splits_of
from ...model.fits import Fits
from ...model.ranges import offsets
from ...model.shape import Shape
from ...model.traversal import generations
from ...model.tree import Tree
from ...spec.splits import Fit


def with_leaves(shape: Shape, kept: Mask) -> Shape:
    """With a leaf in place of every other split. The nodes keep their numbers."""
    edges = kept.take(shape.owner)
    return Shape(
        shape.kind * kept,
        shape.feature * kept,
        np.where(kept, shape.threshold, 0),
        offsets(shape.fan * kept),
        shape.child[edges],
        shape.value[edges],
        None if shape.missing_left is None else shape.missing_left & kept,
        None if shape.subsets is None else np.where(kept, shape.subsets, np.array(None)),
    )


def reached(shape: Shape, kept: Mask) -> Ints:
    """The nodes that are left if only these splits are, from the top down."""
    return np.concatenate([nodes for nodes, _ in generations(with_leaves(shape, kept))])


def subtree(tree: Tree, kept: Mask) -> Tree:
    """Of a tree that we grew. The nodes that are left are numbered afresh, in level order."""
    nodes = reached(tree.shape, kept)
    shape = replace(splits_of(with_leaves(tree.shape, kept), nodes), child=np.arange(1, len(nodes)))
    draws = map(tree.drawn.get, nodes.tolist()) if tree.drawn else ()
    drawn = {i: features for i, features in enumerate(draws) if features is not None}
    fits = None if tree.fits is None else ChosenFits(tree.fits, nodes)
    return replace(tree, shape=shape, counts=tree.counts.take(nodes), drawn=drawn, fits=fits)


class ChosenFits(Fits):
    """Those of some nodes of a larger tree."""

    def __init__(self, fits: Fits, nodes: Ints) -> None:
        self._all = fits
        self._nodes = nodes
        self.values = fits.values[nodes]
        self.deviations = fits.deviations[nodes]
        self.sums = fits.sums and fits.sums[nodes]

    def of(self, node: int) -> Fit:
        return self._all.of(self._nodes.item(node))
