"""What is kept of each level as some trees grow together, and how it becomes those trees."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ..exact.arrays import Ints, Mask
from ..exact.rationals import Rationals
from ..model.assembly import join_shapes, splits_of
from ..model.counts import Counts, room_for_counts
from ..model.ranges import offsets
from ..model.routes import find_nodes
from ..model.samples import Sample
from ..model.shape import Shape
from ..model.summed_counts import SummedCounts
from ..model.tree import Tree
from .counts import CountTable, Subtrees, joined
from .levels import Level, stable_order
from .measuring import measured

LEAF = Shape.of([None], [])


class Grown:
    """Nodes are numbered through, level after level. That keeps each tree's in level order."""

    def __init__(self, roots: Level, samples: Sequence[Sample]) -> None:
        self.dataset = roots.dataset
        self.options = roots.options
        self.samples = samples
        self._room = room_for_counts(len(roots.row))
        self._n_nodes = 0
        self._levels: list[tuple[Ints, Mask]] = []
        self._counts: list[Counts] = []
        self._splits: list[Shape] = []
        self._draws: list[NDArray[np.uint8]] = []
        self._ends: list[tuple[Ints, Ints]] = []  # a key for a tree and a row, and its leaf

    def add(
        self, level: Level, tree: Ints, searched: Mask, splits: Shape | None, drawn: Mask | None
    ) -> None:
        """`tree` and `searched` have an entry per node, and the others per searched node."""
        self._levels.append((tree, searched))
        counts = level.counts
        self._room -= len(level) if isinstance(counts, CountTable) else len(counts.label)
        if self._room >= 0:
            self._counts.append(counts)
        if splits is not None:
            self._splits.append(splits)
        if drawn is not None:
            self._draws.append(np.packbits(drawn, axis=1))
        if self.dataset.targets is not None or self.dataset.factors is not None:
            is_leaf = ~searched
            is_leaf[searched] = True if splits is None else splits.is_leaf
            leaves = level.only(is_leaf)
            node = is_leaf.nonzero()[0].take(leaves.node)
            key = tree.take(node) * len(self.dataset.data) + leaves.row
            self._ends.append((key, node + self._n_nodes))
        self._n_nodes += len(level)

    def trees(self) -> Iterator[Tree]:
        dataset = self.dataset
        T = len(self.samples)
        tree, searched = map(np.concatenate, zip(*self._levels, strict=True))
        counts = joined(self._counts) if self._room >= 0 else None
        splits = join_shapes([*self._splits, LEAF])
        place = np.where(searched, searched.cumsum() - 1, len(splits) - 1)
        draws = np.concatenate(self._draws) if self._draws else None
        order = stable_order(tree, T)
        first = offsets(np.bincount(tree))
        members = np.split(order, first[1:-1])
        all_leaves = self._leaves(order, first.take(tree))
        for sample, nodes, leaves in zip(self.samples, members, all_leaves, strict=True):
            shape = replace(splits_of(splits, place.take(nodes)), child=np.arange(1, len(nodes)))
            own = searched.take(nodes).nonzero()[0]
            drawn = {} if draws is None else Drawn(own, draws.take(place[nodes[own]], axis=0))
            if counts is not None:
                own_counts = counts.take(nodes) if T > 1 else counts
            else:
                ends = find_nodes(shape, dataset.data, sample.rows)
                labels = dataset.labels[sample.rows] * self.options.criterion.has_classes
                rows = Subtrees(shape, ends)
                weights = Rationals(sample.weights[rows.order])
                own_counts = SummedCounts(rows.start, rows.sizes, labels[rows.order], weights)
            grown = Tree(shape, own_counts, sample.box, drawn)
            if leaves is not None:
                grown = measured(grown, dataset, self.options, sample, leaves)
            yield grown

    def _leaves(self, order: Ints, first: Ints) -> Sequence[Ints | None]:
        """For each tree, the leaf of each of its rows, if it has real weights or targets."""
        if not self._ends:
            return [None] * len(self.samples)
        key, leaf = map(np.concatenate, zip(*self._ends, strict=True))
        number = np.empty_like(order)
        number[order] = np.arange(len(order))
        leaves = (number - first).take(leaf.take(key.argsort()))
        return np.split(leaves, np.cumsum([len(sample.rows) for sample in self.samples[:-1]]))


@dataclass(frozen=True, eq=False)
class Drawn(Mapping[int, Sequence[int]]):
    """The features drawn at each node. A dict of them would take longer to fill than to draw."""

    nodes: Ints  # ascending
    bits: NDArray[np.uint8]  # a row for each, with a bit for each feature

    @cached_property
    def _listed(self) -> dict[int, tuple[int, ...]]:
        features = features_of(np.unpackbits(self.bits, axis=1).view(bool))
        return dict(zip(self.nodes.tolist(), map(tuple, features), strict=True))

    def __getitem__(self, node: int) -> tuple[int, ...]:
        return self._listed[node]

    def __iter__(self) -> Iterator[int]:
        yield from self.nodes.tolist()

    def __len__(self) -> int:
        return len(self.nodes)


def features_of(chosen: Mask) -> list[list[int]]:
    """Those of each node, given a mask of (nodes, D)."""
    node, feature = chosen.nonzero()
    listed = feature.tolist()
    ends = offsets(np.bincount(node, minlength=len(chosen))).tolist()
    return [listed[start:stop] for start, stop in pairwise(ends)]
