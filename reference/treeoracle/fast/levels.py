"""Training rows on their way down a tree, one depth at a time.

Each column is sorted once. Handing rows to children keeps their order, so every node always
has its rows sorted by every feature.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..flat import Counts, Shape, offsets
from ..spec.draws import child_key
from ..spec.growth import stop_rules
from ..spec.node import Box, Floats, Ints, Mask, Options

BLOCK = 1 << 16  # elements handled in one step, so that temporaries stay in the cache


def blocks(n_lanes: int, length: int) -> Iterator[slice]:
    step = max(1, BLOCK // max(1, length))
    return (slice(start, start + step) for start in range(0, n_lanes, step))


class Table:
    """A training set with its columns sorted. The trees of a forest share one."""

    def __init__(self, data: Floats, labels: Ints) -> None:
        self.columns = np.ascontiguousarray(data.T)  # (D, n)
        self.D, self.n = self.columns.shape
        self.K = int(labels.max()) + 1
        # numpy sorts integers of up to 16 bits in linear time.
        self.labels: NDArray[Any] = labels.astype(np.min_scalar_type(self.K - 1))
        self.order = np.empty(self.columns.shape, np.int32 if self.n < 2**31 else np.int64)
        self.has_repeats = np.empty(self.D, bool)
        for block in blocks(self.D, self.n):
            self.order[block] = order = self.columns[block].argsort()
            x = self.values(np.arange(self.D)[block, None], order)
            self.has_repeats[block] = (x[:, 1:] == x[:, :-1]).any(axis=1)

    def values(self, features: Ints, rows: Ints) -> Floats:
        values: Floats = self.columns.take(features * self.n + rows)
        return values


class Sample:
    """What one tree is grown on."""

    def __init__(self, table: Table, weights: Ints, options: Options) -> None:
        self.table, self.options = table, options
        self.rows = weights.nonzero()[0]
        self.N = int(weights.sum())
        self.weights = None if len(self.rows) == self.N else weights
        self.is_nominal = np.zeros(table.D, bool)
        self.is_nominal[list(options.nominal)] = True

    def tally(self, node: Ints, rows: Ints, n_nodes: int) -> Counts:
        weights = None if self.weights is None else self.weights.take(rows)
        return Counts.tally(node, self.table.labels.take(rows), weights, n_nodes, self.table.K)

    def root(self, box: Box | None, key: int) -> Generation:
        boxes = None if box is None else (box[0][None], box[1][None])
        keys = None if self.options.max_features == "all" else [key]
        node, branch = np.zeros(len(self.rows), np.int64), np.zeros(1, np.int64)
        return Generation(self, 0, self.rows, node, branch, branch, boxes, keys, self.table.order)


@dataclass
class Generation:
    """All nodes of one depth, from left to right."""

    sample: Sample
    depth: int
    rows: Ints  # the rows that got this far
    node: Ints  # the node of each of those
    branch: Ints  # per node: which child of its parent it is
    parent: Ints  # per node: its parent's segment in `order`
    boxes: Box | None  # per node
    keys: list[int] | None  # per node, if features are drawn
    order: NDArray[Any]  # the parents' rows, as in Level

    def __post_init__(self) -> None:
        self.sizes = np.bincount(self.node, minlength=len(self.branch))
        self.counts = self.sample.tally(self.node, self.rows, len(self.branch))
        self.stops = stop_rules(self.sizes, self.counts.n_classes, self.depth, self.sample.options)

    def may_split(self) -> Mask:
        stopped = np.zeros(len(self.sizes), bool)
        for holds in self.stops.values():
            stopped |= holds
        return ~stopped

    def open(self, wanted: Mask) -> Level:
        """Sort out the rows of the wanted nodes, none of which may be empty."""
        # All first children, then all second children: a stable partition of the whole lane.
        nodes = wanted.nonzero()[0]
        nodes = nodes[np.lexsort((self.parent[nodes], self.branch[nodes]))]
        sizes = self.sizes[nodes]
        dropped = int(self.branch[nodes[-1]]) + 1
        side = np.full(self.sample.table.n, dropped, np.min_scalar_type(dropped))
        side[self.rows] = np.where(wanted, self.branch, dropped).take(self.node)

        n_left = int(sizes @ (self.branch[nodes] == 0))
        order = np.empty((len(self.order), int(sizes.sum())), np.int64)
        for block in blocks(*self.order.shape):
            rows = self.order[block].astype(np.int64, copy=False)
            sides = side.take(rows)
            if dropped > 2:
                kept = sides.argsort(kind="stable")[:, : order.shape[1]]
                order[block] = np.take_along_axis(rows, kept, axis=1)
                continue
            for branch, part in enumerate([order[block, :n_left], order[block, n_left:]][:dropped]):
                places = (sides == branch).ravel().nonzero()[0].reshape(part.shape)
                rows.take(places, out=part, mode="clip")  # "clip" spares numpy a buffer
        del self.order  # as large as the data, and a generation is opened only once
        return Level(self, nodes, sizes, order)


@dataclass
class Level:
    """The nodes of a generation that are open to splitting, as segments of each lane.

    A lane is a row of `order`: the rows of every open node, sorted by one feature. The cut at
    a position sends the rows of that segment up to and including the position to the left.
    """

    generation: Generation
    nodes: Ints  # per segment: its node in the generation
    sizes: Ints  # per segment: its number of rows
    order: Ints  # (lanes, positions)
    drawn: Ints | None = None  # (lanes, segments): the feature of each; None if lane j is j

    def __post_init__(self) -> None:
        self.sample = self.generation.sample
        bounds = offsets(self.sizes)
        self.starts, self.ends = bounds[:-1], bounds[1:]
        self.totals = self.generation.counts.total[self.nodes]  # per segment: its weight
        self.segment = self.spread(np.arange(len(self.sizes)))  # per position
        self.rows_left = np.arange(1, bounds[-1] + 1) - self.spread(self.starts)
        self.rows_right = self.spread(self.sizes) - self.rows_left

    def spread(self, per_segment: NDArray[Any]) -> NDArray[Any]:
        """Repeat a value per segment over that segment's positions."""
        return per_segment.repeat(self.sizes, axis=-1)

    def feature(self, lane: Ints, segment: Ints) -> Ints:
        return lane if self.drawn is None else self.drawn[lane, segment]

    def features(self, lanes: slice) -> Ints:
        """The feature at each position of these lanes, in a shape that broadcasts."""
        if self.drawn is None:
            return np.arange(len(self.order))[lanes, None]
        return self.spread(self.drawn[lanes])

    def values(self, lanes: slice) -> Floats:
        return self.sample.table.values(self.features(lanes), self.order[lanes])

    def rows(self, segment: int, lane: int = 0) -> Ints:
        """A node's rows, in the order of one lane."""
        return self.order[lane, self.starts[segment] : self.ends[segment]]

    def gap(self, lane: Ints, position: Ints) -> tuple[Floats, Floats]:
        """The values on either side of each cut."""
        feature = self.feature(lane, self.segment[position])
        a, b = (self.order[lane, position + step] for step in (0, 1))
        return self.sample.table.values(feature, a), self.sample.table.values(feature, b)

    def child_weights(self, lanes: slice) -> tuple[Ints, Ints]:
        """nl and nr at each position, in a shape that broadcasts."""
        if self.sample.weights is None:
            return self.rows_left, self.rows_right
        nl = self.sample.weights.take(self.order[lanes]).cumsum(axis=1)
        nl -= self._weight_before
        return nl, self.spread(self.totals) - nl

    @cached_property
    def _weight_before(self) -> Ints:
        return self.spread(offsets(self.totals)[:-1])

    def box(self, segment: int) -> Box:
        assert self.generation.boxes is not None
        lower, upper = self.generation.boxes
        return lower[self.nodes[segment]], upper[self.nodes[segment]]

    def only(self, drawn: Ints) -> Level:
        """This level with fewer lanes: in each segment, those of the features drawn for it."""
        length = self.order.shape[1]
        order = self.order.take(self.spread(drawn * length) + np.arange(length))
        return Level(self.generation, self.nodes, self.sizes, order, drawn)

    def descend(self, splits: Shape, cuts: Shape | None = None) -> Generation:
        """Hand the rows to the children. `splits` covers every node of the generation.

        `cuts` divides the boxes, for a foreign tree whose rows do not follow x <= t.
        """
        parents = self.generation
        rows, node = self.order[0], self.spread(self.nodes)
        feature = splits.feature.take(node)
        child = splits.follow(node, self.sample.table.values(feature, rows))
        goes_on = (feature >= 0) & (child >= 0)
        boxes = None if parents.boxes is None else (cuts or splits).cut_boxes(parents.boxes)
        keys = None
        if parents.keys is not None:
            edges = zip(splits.owner.tolist(), splits.branch.tolist(), strict=True)
            keys = [child_key(parents.keys[owner], i) for owner, i in edges]
        rows, child = rows.compress(goes_on), child.compress(goes_on)
        segment = np.zeros(len(splits), np.int64)
        segment[self.nodes] = np.arange(len(self.nodes))
        family = splits.branch, segment[splits.owner]
        return Generation(
            self.sample, parents.depth + 1, rows, child, *family, boxes, keys, self.order
        )
