"""Training rows on their way down some trees, one depth at a time."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from typing import NamedTuple, cast

import numpy as np

from ...exact.arrays import Box, Floats, Ints, Mask
from ...model.boxes import cut_boxes
from ...model.counts import Counts
from ...model.ranges import offsets, spans
from ...model.samples import Sample
from ...model.shape import Shape
from ...model.shares import dense_counts
from ...spec.draws import child_key
from ...spec.growth import reason_to_stop
from ...spec.node import Node
from ...spec.options import Options
from .arrays import Keys, Words, owners
from .counts import CountTable
from .kinds import Kinds
from .table import Table

FEW_CLASSES = 12  # up to so many, counts are quickest in a table


class Pool(NamedTuple):
    """The entries of the level above, and an order in which each child's lie together."""

    row: Ints
    kind: Words
    order: Ints


@dataclass
class Level:
    """Some nodes of one depth. An *entry* is one row in one node, and they go node by node.

    Entries are copied out of the pool only when they are asked for. So choosing some nodes costs
    nothing for each row, and the rows of a node that is not searched are never moved.
    """

    table: Table
    options: Options
    kinds: Kinds
    tree_weights: Callable[[], Ints]  # N, per tree. It is seldom needed, and real ones add slowly
    depth: int
    pool: Pool
    # Per node:
    tree: Ints
    keys: Keys  # [draw.keys]; of no meaning unless features are drawn
    boxes: Box | None
    start: Ints  # in the pool's order
    sizes: Ints  # its number of entries

    @staticmethod
    def roots(table: Table, options: Options, samples: Sequence[Sample]) -> Level:
        dataset = table.dataset
        row = np.concatenate([sample.rows for sample in samples])
        weight = np.concatenate([sample.weights for sample in samples])
        sizes = np.array([len(sample.rows) for sample in samples])
        start = offsets(sizes)[:-1]
        if options.criterion.has_classes:
            kinds, kind = Kinds.of(dataset.labels.take(row), weight, dataset.schema.n_classes)
        else:
            kinds, kind = Kinds.of(np.zeros_like(row), weight, 1)
        keys = np.array([sample.key for sample in samples], np.uint64)
        corners = np.array([sample.box for sample in samples if sample.box is not None])
        boxes = (corners[:, 0], corners[:, 1]) if len(corners) else None
        N = cache(partial(table.total_weights, samples))
        pool = Pool(row, kind, np.arange(len(row)))
        tree = np.arange(len(samples))
        return Level(table, options, kinds, N, 0, pool, tree, keys, boxes, start, sizes)

    def __len__(self) -> int:
        return len(self.sizes)

    # Other levels

    @property
    def _of_all_depths(self) -> tuple[Table, Options, Kinds, Callable[[], Ints]]:
        return self.table, self.options, self.kinds, self.tree_weights

    def only(self, wanted: Mask) -> Level:
        """The wanted nodes, numbered afresh."""
        return self if wanted.all() else self.take(wanted.nonzero()[0])

    def take(self, nodes: Ints) -> Level:
        """These nodes. What is known of them need not be worked out again."""
        level = Level(
            *self._of_all_depths,
            depth=self.depth,
            pool=self.pool,
            tree=self.tree[nodes],
            keys=self.keys[nodes],
            boxes=self.box(nodes),
            start=self.start[nodes],
            sizes=self.sizes[nodes],
        )
        if "counts" in vars(self):
            vars(level)["counts"] = self.counts.take(nodes)
        if "extremes" in vars(self):
            vars(level)["extremes"] = self.extremes.take(nodes, axis=1)
        return level

    def descend(self, splits: Shape, order: Ints, start: Ints, sizes: Ints) -> Level:
        """A child for each edge of `splits`, given its range in some order of the entries."""
        keys = self.keys[splits.owner]
        if self.options.max_features != "all":
            # The generator's arithmetic is that of 64-bit words, so it works on arrays of them.
            branch = splits.branch.astype(np.uint64)
            keys = cast(Keys, child_key(cast(int, keys), cast(int, branch)))
        return Level(
            *self._of_all_depths,
            depth=self.depth + 1,
            pool=Pool(self.row, self.kind, order),
            tree=self.tree[splits.owner],
            keys=keys,
            boxes=self.boxes and cut_boxes(splits, self.boxes),
            start=start,
            sizes=sizes,
        )

    def reweighted(self, weight: Ints) -> Level:
        """With another weight for each entry. It can be searched, but not taken apart."""
        level = replace(self, kinds=Kinds(self.n_labels, self.label, weight, weighted=True))
        kind = np.arange(len(weight), dtype=np.uint32)
        vars(level).update(row=self.row, kind=kind, node=self.node, label=self.label, weight=weight)
        return level

    # Per entry

    @cached_property
    def _in_pool(self) -> Ints:
        return self.pool.order.take(spans(self.start, self.sizes))

    @cached_property
    def row(self) -> Ints:
        return self.pool.row.take(self._in_pool)

    @cached_property
    def kind(self) -> Words:
        return self.pool.kind.take(self._in_pool)

    @cached_property
    def node(self) -> Ints:
        return owners(self.sizes)

    @cached_property
    def label(self) -> Ints:
        """A criterion without classes sees one."""
        return self.kinds.label.take(self.kind)

    @cached_property
    def weight(self) -> Ints:
        """The whole one, without any real factor."""
        return self.kinds.weight.take(self.kind)

    @cached_property
    def target(self) -> Floats:
        assert self.table.dataset.targets is not None
        return self.table.dataset.targets.take(self.row, axis=0)

    @cached_property
    def factor(self) -> Floats | None:
        """The real weight, if there is one, by which `weight` is multiplied."""
        factors = self.table.dataset.factors
        return None if factors is None else factors.take(self.row)

    # Per node

    @cached_property
    def N(self) -> Ints:
        """The weight of its whole tree."""
        return self.tree_weights()[self.tree]

    @cached_property
    def bounds(self) -> Ints:
        """Where each node's entries start, and last where they end."""
        return offsets(self.sizes)

    @property
    def n_labels(self) -> int:
        """How many classes `label` can name."""
        return self.kinds.n_labels

    @cached_property
    def counts(self) -> Counts:
        if self.n_labels == 1:
            weighted = self.kinds.weighted
            total = np.add.reduceat(self.weight, self.bounds[:-1]) if weighted else self.sizes
            return CountTable(total[None])
        form = CountTable if self.n_labels <= FEW_CLASSES else Counts
        weight = self.weight if self.kinds.weighted else None
        return form.tally(self.node, self.label, weight, len(self), self.n_labels)

    @cached_property
    def class_weights(self) -> Ints:
        """`counts` as (classes, nodes), for use where the classes are few."""
        if isinstance(self.counts, CountTable):
            return self.counts.table
        return dense_counts(self.counts, np.arange(len(self)), self.n_labels).T

    @cached_property
    def extremes(self) -> Floats:
        """(2, nodes): the lowest and the highest target."""
        lowest = np.minimum.reduceat(self.target, self.bounds[:-1])
        return np.array([lowest, np.maximum.reduceat(self.target, self.bounds[:-1])])

    @property
    def may_split(self) -> Mask:
        """Has it no `reason_to_stop`? That is asked once for each case that occurs.

        Of a size, the rules ask only if it is below the least. Of targets, only if two differ.
        """
        n_distinct = self.counts.n_classes
        if self.table.dataset.targets is not None and self.options.criterion.is_pure(1):
            n_distinct = 1 + np.less(*self.extremes)
        least = self.options.min_samples_split
        case = 2 * n_distinct + (self.sizes >= least)
        is_open = np.bincount(case) > 0
        for k in is_open.nonzero()[0].tolist():
            is_open[k] = reason_to_stop(least - 1 + k % 2, k // 2, self.depth, self.options) is None
        return is_open.take(case)

    def entries_of(self, nodes: Ints) -> Ints:
        """Those of each of these nodes in turn."""
        return spans(self.bounds[nodes], self.sizes[nodes])

    def rows_of(self, nodes: Ints) -> Ints:
        """Likewise, without moving those of the other nodes."""
        return self.pool.row.take(self.pool.order.take(spans(self.start[nodes], self.sizes[nodes])))

    def box(self, nodes: Ints | int) -> Box | None:
        return self.boxes and (self.boxes[0][nodes], self.boxes[1][nodes])

    def spec_node(self, i: int) -> Node:
        """One node as `spec` has it before the search."""
        dataset = self.table.dataset
        entries = slice(*self.bounds[i : i + 2])
        rows = self.row[entries]
        node = Node(dataset.data[rows], None, self.box(i), depth=self.depth, key=self.keys.item(i))
        if self.options.criterion.has_classes:
            node.labels = self.label[entries]
        elif dataset.targets is not None:
            node.labels = self.target[entries]
        wholes = self.weight[entries]
        node.weights = wholes if dataset.factors is None else dataset.true_weights(rows, wholes)
        return node
