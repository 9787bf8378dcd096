"""The subset splits of a level [subset.candidates].

Each feature's best partition is settled here, exactly, and then competes like any other candidate.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from ...exact.arrays import Ints, Mask
from ...model.ranges import spans
from ..candidates.candidates import Candidates
from ..candidates.children import Children
from ..candidates.partitions import Enumerated, Ordered
from ..rows.arrays import batches, run_lengths, run_starts, slices
from ..screens.screen import ILLEGAL, Screen
from .exact import scores_for

Partitions = Ordered | Enumerated


class Subsets:
    """A candidate's `place` is its row of `sides`, which says of each entry whether it goes right.

    Each feature has one such row, for its best partition in every node. Row 0 is not used, since
    a place of 0 stands for a child for each value.
    """

    def __init__(self, screen: Screen, competing: Mask) -> None:
        self.screen = screen
        self.level = screen.true_level
        self.competing = competing
        options = self.level.options
        self.features = () if options.is_multiway else options.nominal
        self.sides: Mask = np.zeros((1 + len(self.features), len(self.level.row)), bool)

    def best(self) -> list[Candidates]:
        """The first of each feature's best legal partitions in each node."""
        best = []
        for place, j in enumerate(self.features, 1):
            for partitions in self._partitions(j):
                found = self._first_best(self._screened(j, partitions.children), partitions)
                if len(found):
                    self._record(place, partitions, found.place)
                    best.append(_placed(found, np.full(len(found), place)))
        return best

    def _partitions(self, j: int) -> Iterator[Partitions]:
        """Of the nodes where feature j competes and varies, some at a time."""
        level = self.level
        room = level.table.greatest + 1
        pairs = np.unique(level.node * room + level.table.ranks[j].take(level.row))
        n_values = np.bincount(pairs // room) * self.competing[:, j]
        is_ordered = self._order_suffices()
        nodes = np.flatnonzero(is_ordered & (n_values > 1))
        if len(nodes):
            yield self._ordered(self._cells(nodes, j))
        n_values[is_ordered] = 0
        for k in np.unique(n_values[n_values > 1]).tolist():
            nodes = np.flatnonzero(n_values == k)
            for part in batches(level.sizes[nodes] + 2**k):
                yield Enumerated(self._cells(nodes[part], j), k)

    def _cells(self, nodes: Ints, j: int) -> Children:
        return Children.of(self.level, Candidates.by_value(nodes, j))

    def _order_suffices(self) -> Mask:
        """`spec.subsets.order_suffices`, which is asked about an example of each kind of node."""
        level = self.level
        criterion = level.options.criterion
        if criterion.has_classes:
            kind = level.counts.n_classes > 2
            examples = [0, 1], [0, 1, 2]
        elif level.target.ndim > 1:  # boosting
            return np.zeros(len(level), bool)
        else:
            kind = level.extremes[0] > 0
            examples = [0, 1], [1, 2]
        follows = np.array([criterion.follows_the_mean(np.array(labels)) for labels in examples])
        suffices: Mask = follows.take(kind) & (level.options.min_samples_leaf == 1)
        return suffices

    def _ordered(self, cells: Children) -> Ordered:
        """With classes, the mean is the share of the node's first."""
        level = self.level
        weights = self.screen.exact_weights(cells)
        if level.options.criterion.has_classes:
            first = level.counts.label[level.counts.first[:-1]][level.node]
            amounts = weights.wholes * (level.label == first)[cells.entries]
        else:
            amounts = (weights * self.screen.exact_targets(cells)[0]).wholes
        return Ordered(cells, cells.sums(weights.wholes), cells.sums(amounts))

    def _screened(self, j: int, children: Children) -> Candidates:
        """All of them. The place of each is its number among these."""
        node = children.nodes(self.level)[::2]
        found = _placed(Candidates.by_value(node, j), np.arange(len(node)))
        merit = np.concatenate([*map(self.screen.merits_of, self._parts(children, found))])
        least = self.level.options.min_samples_leaf
        if least > 1:
            merit[children.sizes.reshape(-1, 2).min(axis=1) < least] = ILLEGAL
        return replace(found, merit=merit)

    def _parts(self, children: Children, some: Candidates) -> Iterator[Children]:
        """A few at a time, where many classes would make their counts too many."""
        width = int(self.level.counts.n_classes[some.node].max(initial=0)) // 16
        return (children.take(some.place[part]) for part in slices(len(some), width))

    def _first_best(self, found: Candidates, partitions: Partitions) -> Candidates:
        scores = scores_for(self.screen, partial(self._parts, partitions.children))
        top = np.full(len(self.level), np.nan)
        np.fmax.at(top, found.node, found.merit)
        floor = self.screen.floor(np.arange(len(top)), top)
        found = scores.legal(found[~(found.merit < floor[found.node])])
        found = found[scores.best_among(found, np.arange(len(found)))]
        winners = run_starts(found.node)
        n_tied = run_lengths(winners, len(found))
        for i in np.flatnonzero(n_tied > 1):
            winners[i] += partitions.first_of(found.place[winners[i] :][: n_tied[i]])
        return found[winners]

    def _record(self, place: int, partitions: Partitions, chosen: Ints) -> None:
        cells = partitions.cells
        line = partitions.children.line[2 * chosen]
        cell = spans(cells.first[line], np.diff(cells.first)[line])
        sizes = cells.sizes[cell]
        entries = cells.entries[spans(cells.start[cell], sizes)]
        self.sides[place, entries] = partitions.sides(chosen).repeat(sizes)


def _placed(found: Candidates, place: Ints) -> Candidates:
    """Their thresholds mean nothing, but tell them apart."""
    mark = place.astype(np.float64)
    return replace(found, place=place, below=mark, above=mark)
