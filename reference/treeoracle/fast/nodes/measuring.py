"""What the rows give each node of a grown tree, where whole counts cannot say it."""

from functools import cached_property

import numpy as np

from ...exact.arrays import Ints
from ...exact.rationals import Rationals
from ...model.counts import Counts
from ...model.dataset import Dataset
from ...model.routes import find_nodes
from ...model.samples import Sample
from ...model.shape import Shape
from ...model.summed_counts import SummedCounts
from ...model.tree import Tree
from ...spec.criteria import Criterion
from ..rows.counts import within
from .fits import FITS, FitsOneByOne, Rows


def measured(
    shape: Shape,
    counts: Counts | None,
    leaf: Ints | None,
    dataset: Dataset,
    criterion: Criterion,
    sample: Sample,
) -> Tree:
    """The tree with its true weights and its fits.

    `counts` are of the whole weights, if they were kept. `leaf` has that of each of the sample's
    rows, if there are real weights or targets.
    """
    if leaf is None:
        if counts is not None:
            return Tree(shape, counts, sample.box)
        leaf = find_nodes(shape, dataset.data, sample.rows)
    rows = Rows(shape, leaf, dataset, sample)
    labels = dataset.labels[sample.rows] * criterion.has_classes
    if counts is None:
        nodes = rows.nodes
        wholes = Rationals(sample.weights[nodes.order])
        counts = SummedCounts(nodes.start, nodes.sizes, labels[nodes.order], wholes)
    if dataset.factors is not None:
        counts = RealCounts(counts, rows, labels)
    fits = None
    if dataset.targets is not None:
        targets = dataset.targets.take(sample.rows, axis=0)
        fits = FITS.get(criterion.name, FitsOneByOne)(rows, targets, criterion)
    return Tree(shape, counts, sample.box, fits=fits)


class RealCounts(Counts):
    """Those of real weights, given the counts of the whole ones. They are added up on demand."""

    def __init__(self, wholes: Counts, rows: Rows, labels: Ints) -> None:
        self._wholes = wholes
        self._rows = rows
        self._labels = labels

    @cached_property
    def count(self) -> Ints:
        nodes = self._rows.nodes
        labels = self._labels[nodes.order]
        counts = within(self._wholes, labels, self._rows.weights.wholes, nodes.start, nodes.stop)
        return counts.count.astype(object)

    @cached_property
    def proportions(self) -> Counts:
        """In each leaf, counts with the true shares. Most have one class, so any count will do."""
        wholes = self._wholes
        is_mixed = self._rows.shape.is_leaf & (wholes.n_classes > 1)
        if not is_mixed.any():
            return wholes
        chosen = np.flatnonzero(is_mixed[self._rows.leaf])
        labels = self._labels[chosen]
        weights = self._rows.weights_of(chosen).wholes.astype(object)
        mixed = Counts.tally(
            self._rows.leaf[chosen], labels, weights, len(is_mixed), labels.max() + 1
        )
        count = wholes.count.astype(object)
        count[is_mixed[wholes.node]] = mixed.count
        return Counts(wholes.first, wholes.label, count)

    unit = cached_property(lambda self: self._rows.weights.unit)
    first = cached_property(lambda self: self._wholes.first)
    label = cached_property(lambda self: self._wholes.label)
    n_classes = cached_property(lambda self: self._wholes.n_classes)
