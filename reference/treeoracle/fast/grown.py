"""What is kept of each level as some trees grow together, and how it becomes those trees."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..exact.arrays import Ints, Mask
from ..model.assembly import join_shapes, splits_of
from ..model.counts import Counts, room_for_counts
from ..model.ranges import offsets
from ..model.samples import Sample
from ..model.shape import Shape
from ..model.tree import Tree
from .nodes.measuring import measured
from .rows.arrays import as_tuples, stable_order
from .rows.counts import CountTable, all_counts
from .rows.levels import Level

LEAF = Shape.of([None], [])


class Grown:
    """Nodes are numbered through, level after level. That keeps each tree's in level order."""

    def __init__(self, roots: Level, samples: Sequence[Sample]) -> None:
        self._dataset = roots.table.dataset
        self._criterion = roots.options.criterion
        self._samples = samples
        self._room = room_for_counts(roots.sizes.sum())
        self._levels: list[tuple[Ints, Mask]] = []
        self._counts: list[Counts] = []
        self._splits: list[Shape] = []
        self._draws: list[NDArray[np.uint8]] = []
        self._n_nodes = 0
        # Real weights and targets are added up later, which needs each row's leaf in each tree.
        self._has_reals = self._dataset.factors is not None or self._dataset.targets is not None
        self._leaf = np.empty((len(samples), roots.table.n * self._has_reals), np.int64)

    def add(self, level: Level, searched: Mask, splits: Shape, drawn: Mask | None) -> None:
        """`searched` has an item per node, and the others one per searched node, or are a LEAF."""
        self._levels.append((level.tree, searched))
        counts = level.counts
        self._room -= len(level) if isinstance(counts, CountTable) else len(counts.label)
        if self._room >= 0:
            self._counts.append(counts)
        self._splits.append(splits)
        if self._has_reals:
            is_leaf = ~searched
            is_leaf[searched] = splits.is_leaf
            nodes = is_leaf.nonzero()[0]
            sizes = level.sizes[nodes]
            tree = level.tree[nodes].repeat(sizes)
            self._leaf[tree, level.rows_of(nodes)] = (self._n_nodes + nodes).repeat(sizes)
        self._n_nodes += len(level)
        if drawn is not None:
            self._draws.append(np.packbits(drawn, axis=1))

    def trees(self) -> Iterator[Tree]:
        tree, searched = map(np.concatenate, zip(*self._levels, strict=True))
        counts = all_counts(self._counts) if self._room >= 0 else None
        splits = join_shapes(self._splits)
        place = np.where(searched, searched.cumsum() - 1, len(splits) - 1)  # the last is a LEAF
        draws = np.concatenate(self._draws) if self._draws else None
        members = np.split(stable_order(tree, len(self._samples)), np.bincount(tree).cumsum()[:-1])
        number = np.empty_like(tree)  # of each node in its own tree
        for sample, nodes, leaves in zip(self._samples, members, self._leaf, strict=True):
            number[nodes] = np.arange(len(nodes))
            places = place[nodes]
            shape = replace(splits_of(splits, places), child=np.arange(1, len(nodes)))
            kept = counts and counts.take(nodes)
            leaf = number.take(leaves.take(sample.rows)) if self._has_reals else None
            grown = measured(shape, kept, leaf, self._dataset, self._criterion, sample)
            if draws is not None:
                drawing = np.flatnonzero(searched[nodes])
                grown = replace(grown, drawn=Drawn(drawing, draws.take(places[drawing], axis=0)))
            yield grown


@dataclass(frozen=True, eq=False)
class Drawn(Mapping[int, Sequence[int]]):
    """The features drawn at each node. A dict of them would take longer to fill than to draw."""

    nodes: Ints  # ascending
    bits: NDArray[np.uint8]  # a row for each, with a bit for each feature

    @cached_property
    def _listed(self) -> dict[int, tuple[int, ...]]:
        is_drawn = np.unpackbits(self.bits, axis=1)
        features = as_tuples(is_drawn.nonzero()[1], offsets(np.count_nonzero(is_drawn, axis=1)))
        return dict(zip(self, features, strict=True))

    def __getitem__(self, node: int) -> tuple[int, ...]:
        return self._listed[node]

    def __iter__(self) -> Iterator[int]:
        yield from self.nodes.tolist()

    def __len__(self) -> int:
        return len(self.nodes)
