"""The subset splits of a level [subset.candidates].

Each feature's best partition is settled here, exactly, and then competes like any other candidate.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ..exact.arrays import Floats, Ints, Mask
from ..model.ranges import spans
from ..spec.splits import OneOf
from .candidates import Candidates, run_lengths, run_starts
from .children import Children
from .exact import scores_for
from .partitions import Enumerated, Ordered
from .screens.screen import ILLEGAL, Screen
from .table import batches, slices

Partitions = Ordered | Enumerated


class Subsets:
    """A candidate's `place` is its row of `sides`, which says of each entry whether it goes right.

    Each feature has one such row, for its best partition in every node. Row 0 is not used, since
    a place of 0 stands for a child for each value.
    """

    def __init__(self, screen: Screen, competing: Mask) -> None:
        self.screen = screen
        self.table = screen.table
        self.level = screen.true_level
        options = self.level.options
        self.competing = competing
        self.features = () if options.is_multiway else options.nominal
        self.sides: Mask = np.zeros((1 + len(self.features), len(self.level.row)), bool)

    def best(self) -> list[Candidates]:
        """The first of each feature's best legal partitions in each node."""
        best = []
        for place, j in enumerate(self.features, 1):
            for partitions in self._partitions(j):
                found = self._first_best(self._screened(j, partitions), partitions)
                if len(found):
                    self._record(place, partitions, found.place)
                    best.append(_placed(found, np.full(len(found), place)))
        return best

    def tests(self, chosen: Candidates) -> list[OneOf]:
        level = self.level
        sizes = self.level.sizes.take(chosen.node)
        room = self.table.greatest + 1
        entries = spans(level.bounds.take(chosen.node), sizes)
        owner = np.arange(len(chosen))
        child = 2 * owner.repeat(sizes) + self.sides[chosen.place.repeat(sizes), entries]
        keys = np.unique(child * room + self.table.cells(level.row[entries], chosen.feature, sizes))
        child, rank = np.divmod(keys, room)
        values = self.table.values[chosen.feature.take(child // 2), rank].astype(np.int64).tolist()
        ends = child.searchsorted(np.arange(2 * len(chosen) + 1)).tolist()
        sides = [tuple(values[a:b]) for a, b in pairwise(ends)]
        return list(map(OneOf, chosen.feature.tolist(), sides[::2], sides[1::2]))

    def _partitions(self, j: int) -> Iterator[Partitions]:
        """Of the nodes where feature j competes and varies, some at a time."""
        level = self.level
        x = self.table.ranks[j].take(self.level.row)
        room = self.table.greatest + 1
        k = np.bincount(np.unique(level.node * room + x) // room, minlength=len(level))
        k *= self.competing[:, j]
        is_ordered = self._order_suffices()
        if len(nodes := (is_ordered & (k > 1)).nonzero()[0]):
            yield self._ordered(self._cells(nodes, j))
        for size in np.unique(k[~is_ordered & (k > 1)]).tolist():
            nodes = (~is_ordered & (k == size)).nonzero()[0]
            for part in batches(level.sizes.take(nodes) + 2**size):
                yield Enumerated.of(self._cells(nodes[part], j), size)

    def _cells(self, nodes: Ints, j: int) -> Children:
        return Children.of(self.table, self.level, Candidates.by_value(nodes, j))

    def _order_suffices(self) -> Mask:
        """`spec.subsets.order_suffices`, which is asked once for each kind of node."""
        level = self.level
        criterion = self.level.options.criterion
        if criterion.has_classes:
            kind = level.counts.n_classes > 2
            examples = [0, 1], [0, 1, 2]
        elif level.target.ndim > 1:  # boosting
            return np.zeros(len(level), bool)
        else:
            kind = level.extremes[0] > 0
            examples = [0, 1], [1, 2]
        follows = np.array([criterion.follows_the_mean(np.array(own)) for own in examples])
        return np.asarray(follows.take(kind) & (level.options.min_samples_leaf == 1))

    def _ordered(self, cells: Children) -> Ordered:
        level = self.level
        weights = self.screen.exact_weights(cells)
        if level.options.criterion.has_classes:
            first = level.counts.label.take(level.counts.first[:-1]).take(level.node)
            amounts = weights.wholes * (level.label == first).take(cells.entries)
        else:
            amounts = (weights * self.table.targets[level.row.take(cells.entries)]).wholes
        return Ordered.of(cells, cells.sums(weights.wholes), cells.sums(amounts))

    def _screened(self, j: int, partitions: Partitions) -> Candidates:
        """All of them. The place of each is its number among these."""
        children = partitions.children
        node = self.level.node.take(children.entries.take(children.start[::2]))
        found = _placed(Candidates.by_value(node, j), np.arange(len(node)))
        merit: Floats = np.concatenate([*map(self.screen.merits_of, self._parts(children, found))])
        if (least := self.level.options.min_samples_leaf) > 1:
            merit[children.sizes.reshape(-1, 2).min(axis=1) < least] = ILLEGAL
        return replace(found, merit=merit)

    def _parts(self, children: Children, some: Candidates) -> Iterator[Children]:
        """A few at a time, where many classes would make their counts too many."""
        width = int(self.level.counts.n_classes.take(some.node).max(initial=0)) // 16
        parts = slices(len(some), width) if width else [slice(None)]
        return (children.take(some.place[part]) for part in parts)

    def _first_best(self, found: Candidates, partitions: Partitions) -> Candidates:
        scores = scores_for(self.screen, lambda some: self._parts(partitions.children, some))
        starts = run_starts(found.node)
        top = np.fmax.reduceat(found.merit, starts)
        with np.errstate(invalid="ignore"):
            floor = top - self.screen.slack(found.node.take(starts), top)
        found = scores.legal(found[~(found.merit < floor.repeat(run_lengths(starts, len(found))))])
        if len(contested := found[_shares_its_node(found)]):
            keys = scores.keys(contested)
            starts = run_starts(contested.node)
            with np.errstate(all="ignore"):  # numpy would report what floats do in a comparison
                lowest = np.minimum.reduceat(keys, starts).repeat(run_lengths(starts, len(keys)))
                beaten = contested.place[keys != lowest]
            found = found[~np.isin(found.place, beaten)]
        winners = run_starts(found.node)
        n_tied = run_lengths(winners, len(found))
        for i in (n_tied > 1).nonzero()[0].tolist():
            tied = found.place[winners[i] : winners[i] + n_tied[i]]
            winners[i] += tied.searchsorted(partitions.in_tie_order(tied)[0])
        return found[winners]

    def _record(self, place: int, partitions: Partitions, chosen: Ints) -> None:
        cells = partitions.cells
        line = partitions.children.line.take(2 * chosen)
        own = spans(cells.first.take(line), np.diff(cells.first).take(line))
        sizes = cells.sizes.take(own)
        entries = cells.entries.take(spans(cells.start.take(own), sizes))
        self.sides[place, entries] = partitions.sides(chosen).repeat(sizes)


def _placed(found: Candidates, place: Ints) -> Candidates:
    """Their thresholds mean nothing, but tell them apart."""
    mark = place.astype(np.float64)
    return replace(found, place=place, below=mark, above=mark)


def _shares_its_node(found: Candidates) -> Mask:
    lengths = run_lengths(run_starts(found.node), len(found))
    return np.asarray((lengths > 1).repeat(lengths))
