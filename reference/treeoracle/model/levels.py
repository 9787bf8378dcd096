"""Training rows on their way down some trees, one depth at a time."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import cast

import numpy as np
from numpy.typing import NDArray

from ..spec.arrays import Box, Floats, Ints, Mask
from ..spec.draws import child_key
from ..spec.growth import reason_to_stop
from ..spec.node import Node, Stop
from ..spec.options import Options
from .counts import Counts
from .dataset import Dataset
from .samples import Sample
from .shape import Kind, Shape, offsets, spans

Keys = NDArray[np.uint64]
STOPS: list[Stop | None] = [None, *Stop]


@dataclass(frozen=True)
class Level:
    """Some nodes, from one depth on. An entry is one row in one node; entries are in no order."""

    dataset: Dataset
    options: Options
    depth: int
    # Per node:
    N: Ints  # the weight of its whole tree; with real weights, an exact Fraction as an object
    keys: Keys  # of no meaning unless features are drawn
    boxes: Box | None
    # Per entry:
    node: Ints
    row: Ints
    weight: Ints
    deeper: tuple[int, ...] = ()  # in a joined level, the first node of each further depth

    @staticmethod
    def roots(dataset: Dataset, options: Options, samples: Sequence[Sample]) -> Level:
        N = np.array([sample.weights.sum() for sample in samples])
        if dataset.factors is not None:
            N = np.array([sample.true_weight(dataset) for sample in samples], object)
        keys = np.array([sample.key for sample in samples], np.uint64)
        corners = np.array([sample.box for sample in samples if sample.box is not None])
        boxes = (corners[:, 0], corners[:, 1]) if len(corners) else None
        node = np.arange(len(samples)).repeat([len(sample.rows) for sample in samples])
        row = np.concatenate([sample.rows for sample in samples])
        weight = np.concatenate([sample.weights for sample in samples])
        return Level(dataset, options, 0, N, keys, boxes, node, row, weight)

    @staticmethod
    def join(levels: Sequence[Level]) -> Level:
        """Those of successive depths as one, so that they can be searched together."""
        if len(levels) == 1:
            return levels[0]
        top, first = levels[0], offsets(np.array([len(level) for level in levels])).tolist()
        numbered = zip(levels, first, strict=False)
        parts = [(own.N, own.keys, own.node + n, own.row, own.weight) for own, n in numbered]
        N, keys, node, row, weight = map(np.concatenate, zip(*parts, strict=True))
        boxes = None
        if top.boxes is not None:
            lower, upper = np.concatenate([own.boxes for own in levels if own.boxes], axis=1)
            boxes = lower, upper
        deeper = tuple(first[1:-1])
        level = Level(
            top.dataset, top.options, top.depth, N, keys, boxes, node, row, weight, deeper
        )
        for name in {"sizes", "extremes"}.intersection(*map(vars, levels)):
            vars(level)[name] = np.concatenate([vars(own)[name] for own in levels], axis=-1)
        if all({"counts", "_is_grouped"} <= vars(own).keys() and own._is_grouped for own in levels):
            vars(level).update(counts=Counts.join([own.counts for own in levels]), _is_grouped=True)
        return level

    def depth_of(self, i: int) -> int:
        return self.depth + bisect(self.deeper, i)

    @property
    def depths(self) -> list[slice]:
        """The nodes of each depth."""
        return [slice(*ends) for ends in pairwise((0, *self.deeper, len(self)))]

    def __len__(self) -> int:
        return len(self.N)

    @property
    def n_labels(self) -> int:
        """How many classes `label` can name."""
        return self.dataset.schema.n_classes if self.options.criterion.has_classes else 1

    @cached_property
    def label(self) -> Ints:
        """Per entry. A criterion without classes sees one."""
        labelled = self.options.criterion.has_classes
        return self.dataset.labels.take(self.row) if labelled else np.zeros_like(self.row)

    @cached_property
    def sizes(self) -> Ints:
        """Each node's number of rows."""
        sizes = np.zeros(len(self), np.int64)
        np.add.at(sizes, self.node, 1)
        return sizes

    @cached_property
    def counts(self) -> Counts:
        return Counts.tally(self.node, self.label, self.weight, len(self), self.n_labels)

    @cached_property
    def class_weights(self) -> Ints:
        """`counts` as (classes, nodes), for use where the classes are few."""
        table = np.zeros((self.n_labels, len(self)), np.int64)
        table[self.counts.label, self.counts.node] = self.counts.count
        return table

    @cached_property
    def bounds(self) -> Ints:
        """Where each node's entries start once they are grouped, and last where they end."""
        return offsets(self.sizes)

    @cached_property
    def stops(self) -> Ints:
        """Per node, the place in STOPS of `reason_to_stop`, which is asked once for each kind."""
        least = self.options.min_samples_split  # of a size, the rules ask only if it is below this
        kind = 2 * self._n_distinct() + (self.sizes >= least)
        places = np.bincount(kind)
        for k in places.nonzero()[0].tolist():
            reason = reason_to_stop(least - 1 + k % 2, k // 2, self.depth, self.options)
            places[k] = STOPS.index(reason)
        return places.take(kind)

    def _n_distinct(self) -> Ints:
        """Each node's number of labels. Of targets, it only matters whether there are two."""
        if self.dataset.targets is None or not self.options.criterion.is_pure(1):
            return self.counts.n_classes
        lowest, highest = self.extremes
        return np.asarray((self.sizes > 0).astype(np.int64) + (lowest < highest))

    @cached_property
    def target(self) -> Floats:
        """Per entry."""
        assert self.dataset.targets is not None
        return self.dataset.targets.take(self.row, axis=0)

    @cached_property
    def extremes(self) -> Floats:
        """(2, nodes): the lowest and the highest target."""
        extremes = np.array([[np.inf], [-np.inf]]).repeat(len(self), axis=1)
        # Entries have weight, but for the convention `weightless_rows_count`.
        counted = slice(None) if self.weight.min(initial=1) else self.weight > 0
        np.minimum.at(extremes[0], self.node[counted], self.target[counted])
        np.maximum.at(extremes[1], self.node[counted], self.target[counted])
        return extremes

    def values(self, features: Ints) -> Floats:
        """Per entry, its value of one feature per node."""
        data, column = self.dataset.data, features.take(self.node)
        if not data.flags.c_contiguous:
            return np.asarray(data[self.row, column])
        column += self.row * data.shape[1]
        return np.asarray(data.take(column))

    def entries(self, i: int) -> Ints:
        """Those of one node."""
        if self._is_grouped:
            return np.arange(self.bounds[i], self.bounds[i + 1])
        return self._by_node[self.bounds[i] : self.bounds[i + 1]]

    @cached_property
    def _by_node(self) -> Ints:
        return stable_order(self.node, len(self))

    def box(self, i: int) -> Box | None:
        return None if self.boxes is None else (self.boxes[0][i], self.boxes[1][i])

    def spec_node(self, i: int) -> Node:
        """One node as `spec` has it before the search."""
        entries = self.entries(i)
        rows, depth, key = self.row.take(entries), self.depth_of(i), int(self.keys[i])
        node = Node(self.dataset.data[rows], None, self.box(i), depth=depth, key=key)
        if self.options.criterion.has_classes:
            node.labels = self.label[entries]
        elif self.dataset.targets is not None:
            node.labels = self.dataset.targets[rows]
        node.weights = wholes = self.weight.take(entries)
        if self.dataset.factors is not None:
            node.weights = self.dataset.true_weights(rows, wholes)
        return node

    def grouped(self) -> Level:
        """The same nodes, with their entries in the order of the nodes."""
        return self if self._is_grouped else self.only(np.ones(len(self), bool))

    @cached_property
    def _is_grouped(self) -> bool:
        return bool((self.node[:-1] <= self.node[1:]).all())

    def only(self, wanted: Mask) -> Level:
        """The wanted nodes, numbered afresh and grouped."""
        nodes = wanted.nonzero()[0]
        place = np.full(len(self), len(nodes), np.min_scalar_type(len(nodes)))
        place[nodes] = np.arange(len(nodes))
        return self._part(nodes, stable_order(place.take(self.node), len(nodes)))

    def take(self, nodes: Ints) -> Level:
        """As `only`, for a grouped level, in a time that does not depend on the other nodes."""
        return self._part(nodes, spans(self.bounds.take(nodes), self.sizes.take(nodes)))

    def _part(self, nodes: Ints, entries: Ints) -> Level:
        """`entries` starts with those of the nodes."""
        sizes = self.sizes.take(nodes)
        node = np.arange(len(nodes)).repeat(sizes)
        boxes = None if self.boxes is None else (self.boxes[0][nodes], self.boxes[1][nodes])
        per_node, kept = (self.N.take(nodes), self.keys.take(nodes), boxes), entries[: len(node)]
        per_entry = node, self.row.take(kept), self.weight.take(kept)
        depth = self.depth_of(nodes.item(0) if len(nodes) else 0)
        deeper = tuple(i for i in nodes.searchsorted(self.deeper).tolist() if 0 < i < len(nodes))
        level = Level(self.dataset, self.options, depth, *per_node, *per_entry, deeper)
        known = vars(level)  # what is known need not be worked out again
        known.update(sizes=sizes, _is_grouped=True)
        if "counts" in vars(self):
            known["counts"] = self.counts.take(nodes)
        if "extremes" in vars(self):
            known["extremes"] = self.extremes.take(nodes, axis=1)
        return level

    def reweighted(self, weight: Ints) -> Level:
        level = replace(self, weight=weight)
        vars(level).update(sizes=self.sizes, label=self.label)
        return level

    def descend(self, splits: Shape, cuts: Shape | None = None, edge: Ints | None = None) -> Level:
        """The children: a node for each edge of `splits`, which has a split or a leaf per node.

        `cuts` divides the boxes, for a foreign tree whose rows do not follow x <= t. `edge` is
        the one that each entry takes, if that is known.
        """
        if edge is None:
            edge = splits.follow(self.node, self.values(splits.feature))
        entries = edge, self.row, self.weight
        if (splits.kind != Kind.AT_MOST.value).any():
            kept = (~splits.is_leaf.take(self.node) & (edge >= 0)).nonzero()[0]
            entries = edge.take(kept), self.row.take(kept), self.weight.take(kept)
        keys = self.keys[splits.owner]
        if self.options.max_features != "all":
            # The generator's arithmetic is that of 64-bit words, so it works on arrays of them.
            keys = cast(
                Keys, child_key(cast(int, keys), cast(int, splits.branch.astype(np.uint64)))
            )
        boxes = None if self.boxes is None else (cuts or splits).cut_boxes(self.boxes)
        N = self.N[splits.owner]
        level = Level(self.dataset, self.options, self.depth + 1, N, keys, boxes, *entries)
        if level.row is self.row:
            shared = vars(self).keys() & {"label", "target"}
            vars(level).update({name: vars(self)[name] for name in shared})
        return level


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
