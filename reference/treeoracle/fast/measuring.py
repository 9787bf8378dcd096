"""What the rows give each node of a grown tree, where whole counts cannot say it."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from ..exact.arrays import Floats, Ints
from ..model.counts import Counts
from ..model.dataset import Dataset
from ..model.ranges import widened
from ..model.samples import Sample
from ..model.shares import class_shares
from ..model.tree import Tree
from ..spec.options import Options
from .counts import within
from .fits import FITS, FitsOneByOne, Rows


def measured(tree: Tree, dataset: Dataset, options: Options, sample: Sample, leaves: Ints) -> Tree:
    """The tree with its real weights and its fits. Its counts so far are of the whole weights.

    `leaves` says where each of the sample's rows ends.
    """
    rows = Rows(tree.shape, leaves, sample.weights, dataset.factors, sample.rows)
    if dataset.factors is not None:
        labels = dataset.labels.take(sample.rows) * options.criterion.has_classes
        tree = replace(tree, counts=RealCounts(tree.counts, rows, labels))
    if dataset.targets is None:
        return tree
    targets = dataset.targets.take(sample.rows, axis=0)
    fits = FITS.get(options.criterion.name, FitsOneByOne)
    return replace(tree, fits=fits(rows, targets, options.criterion))


class RealCounts(Counts):
    """Those of real weights, given the counts of the whole ones."""

    def __init__(self, wholes: Counts, rows: Rows, labels: Ints) -> None:
        self._wholes = wholes
        self._rows = rows
        self._labels = labels

    def shares(self, nodes: Ints) -> tuple[Ints, Ints, Floats]:
        """Most leaves have one class, and then no weight needs adding up."""
        rows = self._rows
        wholes = self._wholes
        is_mixed = np.zeros(len(rows.shape), bool)
        is_mixed[nodes] = wholes.n_classes.take(nodes) > 1
        if "count" in vars(self) or (is_mixed & ~rows.shape.is_leaf).any():
            return class_shares(self, nodes)
        place, label, share = class_shares(wholes, nodes)
        if len(chosen := is_mixed.take(rows.leaf).nonzero()[0]):
            weights = widened(rows.weights_of(chosen).wholes, len(chosen))
            labels = self._labels[chosen]
            mixed = Counts.tally(
                rows.leaf[chosen], labels, weights, len(is_mixed), labels.max() + 1
            )
            mixed = replace(mixed, count=mixed.count.astype(object))
            share[is_mixed[nodes[place]]] = class_shares(mixed, nodes)[2]
        return place, label, share

    @cached_property
    def count(self) -> Ints:
        nodes = self._rows.nodes
        labels = self._labels.take(nodes.order)
        weights = self._rows.weights.wholes
        return within(self._wholes, labels, weights, nodes.start, nodes.stop).count.astype(object)

    unit = cached_property(lambda self: self._rows.weights.unit)
    first = cached_property(lambda self: self._wholes.first)
    label = cached_property(lambda self: self._wholes.label)
    n_classes = cached_property(lambda self: self._wholes.n_classes)
