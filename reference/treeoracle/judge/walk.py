"""The one walk: the training rows go down the subject's own splits, a depth at a time.

Several trees go down together, with their nodes numbered through. Nothing is judged here. The
walk only finds which rows each node holds, so that it can be judged on them, right or wrong.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..exact.arrays import Box, Floats, Ints, Mask
from ..exact.rationals import Amount, Rationals
from ..model.boxes import boxes_of
from ..model.dataset import Dataset
from ..model.ranges import offsets, range_sums, spans
from ..model.shape import Shape
from ..spec.options import Options

Keys = NDArray[np.uint64]
Number = TypeVar("Number", bound=np.generic)


@dataclass(frozen=True)
class Entries:
    """The training sets of some trees. An *entry* is one row in one tree."""

    dataset: Dataset
    options: Options
    row: Ints  # of each entry
    weight: Rationals  # of each entry, in its tree
    N: Mapping[int, Amount]  # by the tree's number: the weight of all its entries

    @cached_property
    def y(self) -> Floats | Ints:
        """Each entry's class or target. To a density tree, all have class 0."""
        if self.dataset.targets is not None:
            return self.dataset.targets[self.row]
        return self.dataset.labels[self.row] * self.options.criterion.has_classes


class Roots(NamedTuple):
    """The nodes at which a walk starts."""

    node: Ints
    tree: Ints
    depth: Ints
    key: Keys  # [draw.keys]
    boxes: Box | None  # a row of corners for each, in a density tree
    n_rows: Ints
    entries: Ints  # those of each root in turn


class Walk:
    """Arrays here have an item for each node of `shape`.

    `route` is `shape` with the thresholds that make x <= t send each row where the subject does.
    """

    def __init__(self, entries: Entries, shape: Shape, route: Shape, roots: Roots) -> None:
        self.entries = entries
        self.shape = shape
        self.route = route
        self.roots = roots
        self._relate_the_nodes()
        self.ends = self._send_the_rows_down()
        self._line_up_the_rows()

    def _relate_the_nodes(self) -> None:
        """Find each node's parent, root, tree and depth. A root stands for its own parent."""
        shape = self.shape
        self.parent = np.arange(len(shape))
        self.parent[shape.child] = shape.owner
        children = np.append(shape.child, [0, 0])
        self.left = children[shape.first[:-1]]  # of a split in two; of no meaning otherwise
        self.right = children[shape.first[:-1] + 1]
        self.root = np.zeros(len(shape), np.int64)  # as a place in `roots`
        self.root[self.roots.node] = np.arange(len(self.roots.node))
        self.generations: list[Ints] = []  # the roots, their children, and so on
        steps = np.zeros(len(shape), np.int64)
        nodes = self.roots.node
        while len(nodes):
            self.root[nodes] = self.root[self.parent[nodes]]
            steps[nodes] = len(self.generations)
            self.generations.append(nodes)
            nodes = shape.child[spans(shape.first[nodes], shape.fan[nodes])]
        self.tree = self.roots.tree[self.root]
        self.depth = self.roots.depth[self.root] + steps

    def _send_the_rows_down(self) -> Ints:
        """Return the node where each of the roots' entries ends: a leaf, unless no child takes it.

        On the way, each node learns the `lowest` and the `highest` value that it got of its
        parent's feature. They are NaN if it got no value that is present.
        """
        route = self.route
        self.lowest = np.full(len(route), np.nan)
        self.highest = np.full(len(route), np.nan)
        self.saw_missing = np.zeros(len(route), bool)  # of its own split's feature
        data = self.entries.dataset.data.view(np.float64)  # an unpickled dtype makes `at` crawl
        ends = self.roots.node.repeat(self.roots.n_rows)
        moving = np.flatnonzero(~route.is_leaf[ends])
        row = self.entries.row[self.roots.entries[moving]]
        node = ends[moving]
        while len(moving):
            x = data[row, route.feature.take(node)]
            self.saw_missing[node[np.isnan(x)]] = True
            edge = route.follow(node, x)
            if edge.min() < 0:  # [nominal.unseen]
                x = x[edge >= 0]
                moving, row, edge = (own[edge >= 0] for own in (moving, row, edge))
            child = route.child.take(edge)
            np.fmin.at(self.lowest, child, x)
            np.fmax.at(self.highest, child, x)
            ends[moving] = child
            goes_on = np.flatnonzero(route.fan.take(child) > 0)
            moving, row, node = (own.take(goes_on) for own in (moving, row, child))
        return ends

    def _line_up_the_rows(self) -> None:
        """Put the entries in an `order` in which each node's lie together, from `start` to `stop`.

        Within a node's stretch come the entries that end in it, and then each child's in turn.
        """
        shape = self.shape
        self.n_rows = self.gathered(np.add, np.ones(len(self.ends), np.int64), 0)
        # First each child's start within its parent: before its own rows and its later siblings'.
        running = offsets(self.n_rows[shape.child])
        from_the_end = running[shape.first[shape.owner + 1]] - running[:-1]
        self.start = np.zeros(len(shape), np.int64)
        self.start[shape.child] = self.n_rows[shape.owner] - from_the_end
        self.start[self.roots.node] = offsets(self.roots.n_rows)[:-1]
        for nodes in self.generations[1:]:
            self.start[nodes] += self.start[self.parent[nodes]]
        self.stop = self.start + self.n_rows
        self.order = self.roots.entries[self.start[self.ends].argsort()]

    def gathered(self, how: np.ufunc, values: NDArray[Number], empty: float) -> NDArray[Number]:
        """Each node's sum, least or greatest of the values, of which `roots.entries` has each."""
        result = np.full(len(self.shape), empty, values.dtype)
        how.at(result, self.ends, values)
        for nodes in self.generations[:0:-1]:
            how.at(result, self.parent[nodes], result[nodes])
        return result

    def summed(self, numbers: Rationals) -> Rationals:
        """Each node's exact sum, given a number for each entry."""
        return Rationals(
            range_sums(numbers.wholes[self.order], self.start, self.stop), numbers.unit
        )

    def entries_of(self, nodes: Ints) -> Ints:
        """Those of each of these nodes in turn."""
        return self.order[spans(self.start[nodes], self.n_rows[nodes])]

    @cached_property
    def weight(self) -> Rationals:
        """n: the weight of each node's rows."""
        return self.summed(self.entries.weight)

    @cached_property
    def fewest_rows(self) -> Ints:
        """Those of each node's smallest child. A child without weight counts as having none."""
        fewest = self.n_rows.copy()
        n_rows = self.n_rows * (self.weight.wholes != 0)
        np.minimum.at(fewest, self.shape.owner, n_rows[self.shape.child])
        return fewest

    @cached_property
    def is_full(self) -> Mask:
        """Has the node's tree all the leaves that `max_leaf_nodes` allows?"""
        n_leaves = np.bincount(self.root, self.shape.is_leaf)[self.root]
        return np.asarray(n_leaves >= (self.entries.options.max_leaf_nodes or np.inf))

    @cached_property
    def boxes(self) -> Box | None:
        """A row of corners for each node of a density tree [box.children]."""
        return self.roots.boxes and boxes_of(self.shape, self.roots.node, self.roots.boxes)
