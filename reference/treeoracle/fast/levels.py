"""Training rows on their way down some trees, one depth at a time."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy as np
from numpy.typing import NDArray

from ..exact.arrays import Box, Floats, Ints, Mask
from ..model.boxes import cut_boxes
from ..model.counts import Counts
from ..model.dataset import Dataset
from ..model.ranges import offsets, spans
from ..model.samples import Sample
from ..model.shape import Shape
from ..spec.draws import child_key
from ..spec.growth import reason_to_stop
from ..spec.node import Node
from ..spec.options import Options
from .counts import CountTable
from .kinds import Kinds, Words
from .samples import true_weight

Keys = NDArray[np.uint64]
FEW_CLASSES = 12  # up to so many, counts are quickest in a table


@dataclass(frozen=True)
class Level:
    """Some nodes of one depth. An entry is one row in one node, and they go node by node."""

    dataset: Dataset
    options: Options
    depth: int
    # Per node:
    N: Ints  # the weight of its whole tree; with real weights, an exact Fraction as an object
    keys: Keys  # of no meaning unless features are drawn
    boxes: Box | None
    sizes: Ints  # its number of entries
    # Per entry:
    row: Ints
    kind: Words
    kinds: Kinds

    @staticmethod
    def roots(dataset: Dataset, options: Options, samples: Sequence[Sample]) -> Level:
        N = np.array([sample.weights.sum() for sample in samples])
        if dataset.factors is not None:
            N = np.array([true_weight(sample, dataset.factors) for sample in samples], object)
        keys = np.array([sample.key for sample in samples], np.uint64)
        corners = np.array([sample.box for sample in samples if sample.box is not None])
        boxes = (corners[:, 0], corners[:, 1]) if len(corners) else None
        sizes = np.array([len(sample.rows) for sample in samples])
        row = np.concatenate([sample.rows for sample in samples])
        weight = np.concatenate([sample.weights for sample in samples])
        if options.criterion.has_classes:
            kinds, kind = Kinds.of(dataset.labels.take(row), weight, dataset.schema.n_classes)
        else:
            kinds, kind = Kinds.of(np.zeros_like(row), weight, 1)
        return Level(dataset, options, 0, N, keys, boxes, sizes, row, kind, kinds)

    def __len__(self) -> int:
        return len(self.N)

    @property
    def n_labels(self) -> int:
        """How many classes `label` can name."""
        return self.kinds.n_labels

    @cached_property
    def node(self) -> Ints:
        """Per entry."""
        return np.arange(len(self)).repeat(self.sizes)

    @cached_property
    def label(self) -> Ints:
        """Per entry. A criterion without classes sees one."""
        return self.kinds.label.take(self.kind)

    @cached_property
    def weight(self) -> Ints:
        """Per entry."""
        return self.kinds.weight.take(self.kind)

    @cached_property
    def counts(self) -> Counts:
        form = CountTable if self.n_labels <= FEW_CLASSES else Counts
        return form.tally(self.node, self.label, self.weight, len(self), self.n_labels)

    @cached_property
    def class_weights(self) -> Ints:
        """`counts` as (classes, nodes), for use where the classes are few."""
        if isinstance(self.counts, CountTable):
            return self.counts.table
        table = np.zeros((self.n_labels, len(self)), np.int64)
        table[self.counts.label, self.counts.node] = self.counts.count
        return table

    @cached_property
    def bounds(self) -> Ints:
        """Where each node's entries start, and last where they end."""
        return offsets(self.sizes)

    @cached_property
    def may_split(self) -> Mask:
        """Per node: has it no `reason_to_stop`? That is asked once for each case."""
        least = self.options.min_samples_split  # of a size, the rules ask only if it is below this
        case = 2 * self._n_distinct() + (self.sizes >= least)
        is_open = np.bincount(case) > 0
        for k in is_open.nonzero()[0].tolist():
            reason = reason_to_stop(least - 1 + k % 2, k // 2, self.depth, self.options)
            is_open[k] = reason is None
        return is_open.take(case)

    def _n_distinct(self) -> Ints:
        """Each node's number of labels. Of targets, it only matters whether there are two."""
        if self.dataset.targets is None or not self.options.criterion.is_pure(1):
            return self.counts.n_classes
        lowest, highest = self.extremes
        return np.asarray(1 + (lowest < highest))

    @cached_property
    def target(self) -> Floats:
        """Per entry."""
        assert self.dataset.targets is not None
        return self.dataset.targets.take(self.row, axis=0)

    @cached_property
    def extremes(self) -> Floats:
        """(2, nodes): the lowest and the highest target."""
        extremes = np.array([[np.inf], [-np.inf]]).repeat(len(self), axis=1)
        np.minimum.at(extremes[0], self.node, self.target)
        np.maximum.at(extremes[1], self.node, self.target)
        return extremes

    def values(self, features: Ints) -> Floats:
        """Per entry, its value of one feature per node."""
        data = self.dataset.data
        column = features.repeat(self.sizes)
        if not data.flags.c_contiguous:
            return np.asarray(data[self.row, column])
        column += self.row * data.shape[1]
        return np.asarray(data.take(column))

    def entries(self, i: int) -> Ints:
        """Those of one node."""
        return np.arange(self.bounds[i], self.bounds[i + 1])

    def box(self, i: int) -> Box | None:
        return None if self.boxes is None else (self.boxes[0][i], self.boxes[1][i])

    def spec_node(self, i: int) -> Node:
        """One node as `spec` has it before the search."""
        entries = self.entries(i)
        rows = self.row.take(entries)
        node = Node(
            self.dataset.data[rows], None, self.box(i), depth=self.depth, key=int(self.keys[i])
        )
        if self.options.criterion.has_classes:
            node.labels = self.label[entries]
        elif self.dataset.targets is not None:
            node.labels = self.dataset.targets[rows]
        node.weights = wholes = self.weight.take(entries)
        if self.dataset.factors is not None:
            node.weights = self.dataset.true_weights(rows, wholes)
        return node

    def only(self, wanted: Mask) -> Level:
        """The wanted nodes, numbered afresh."""
        return self.take(wanted.nonzero()[0])

    def take(self, nodes: Ints) -> Level:
        """The same, in a time that does not depend on the other nodes."""
        sizes = self.sizes.take(nodes)
        return self._part(nodes, sizes, self, spans(self.bounds.take(nodes), sizes))

    def _part(self, nodes: Ints, sizes: Ints, source: Level, entries: Ints) -> Level:
        """`entries` are those of the nodes, in `source`."""
        boxes = None if self.boxes is None else (self.boxes[0][nodes], self.boxes[1][nodes])
        per_node = self.N.take(nodes), self.keys.take(nodes), boxes, sizes
        per_entry = source.row.take(entries), source.kind.take(entries), self.kinds
        level = Level(self.dataset, self.options, self.depth, *per_node, *per_entry)
        known = vars(level)  # what is known need not be worked out again
        if "counts" in vars(self):
            known["counts"] = self.counts.take(nodes)
        if "extremes" in vars(self):
            known["extremes"] = self.extremes.take(nodes, axis=1)
        if "target" in vars(source):
            known["target"] = source.target.take(entries, axis=0)
        return level

    def reweighted(self, weight: Ints) -> Level:
        kinds = Kinds(self.n_labels, self.label, weight, weighted=True)
        level = replace(self, kind=np.arange(len(weight), dtype=np.uint32), kinds=kinds)
        vars(level).update(node=self.node, label=self.label, weight=weight)
        return level

    def descend(self, splits: Shape) -> Level:
        """The children: a node for each edge of `splits`, which has a split or a leaf per node."""
        edge = splits.follow(self.node, self.values(splits.feature))
        n_edges = len(splits.child)
        edge[splits.is_leaf.repeat(self.sizes)] = n_edges
        sizes = np.bincount(edge, minlength=n_edges)[:n_edges]
        entries = stable_order(edge, n_edges)[: sizes.sum()]
        per_node = *self.handed_on(splits), sizes
        per_entry = self.row.take(entries), self.kind.take(entries), self.kinds
        return Level(self.dataset, self.options, self.depth + 1, *per_node, *per_entry)

    def handed_on(self, splits: Shape) -> tuple[Ints, Keys, Box | None]:
        """`N`, `keys` and `boxes` of the children."""
        keys = self.keys[splits.owner]
        if self.options.max_features != "all":
            # The generator's arithmetic is that of 64-bit words, so it works on arrays of them.
            keys = cast(
                Keys, child_key(cast(int, keys), cast(int, splits.branch.astype(np.uint64)))
            )
        boxes = None if self.boxes is None else cut_boxes(splits, self.boxes)
        return self.N[splits.owner], keys, boxes


def stable_order(keys: NDArray[np.integer], greatest: int) -> Ints:
    """A stable argsort of each row of keys, from 0 to `greatest`."""
    shift = (keys.shape[-1] - 1).bit_length()
    if keys.size < 2**12 or greatest.bit_length() + shift > 32:  # narrow keys sort in linear time
        return keys.astype(np.min_scalar_type(greatest), copy=False).argsort(kind="stable")
    packed = keys.astype(np.uint32)  # quicker still are 32 bits that carry their own places
    packed <<= shift
    packed |= np.arange(keys.shape[-1], dtype=np.uint32)
    packed.sort()
    packed &= (1 << shift) - 1
    return packed.astype(np.int64)
