"""The ways to part one nominal feature's values in two, in many nodes at once.

A *cell* holds the rows of one value in one node. A line's cells are in the order of their values.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations

import numpy as np

from ..exact.arrays import Ints, Mask
from ..model.counts import Counts
from ..model.ranges import offsets, spans, widened
from ..model.shares import ratios
from .children import Children
from .levels import Level


@dataclass(frozen=True)
class Ordered:
    """The cuts between unequal means or, if there is none, the least value alone."""

    cells: Children
    children: Children
    turn: Ints  # per cell: its place, once each line's are sorted by their means
    cut: Ints  # per candidate: the turn that starts its second child

    @staticmethod
    def of(cells: Children, weights: Ints, amounts: Ints) -> Ordered:
        """Each cell's mean is its amount over its weight [subset.ordering]."""
        order, rises = _by_mean(cells.line, weights, amounts)
        rises[cells.first[:-1]] = False
        rises[cells.first[:-1] + 1] |= ~np.logical_or.reduceat(rises, cells.first[:-1])
        cut = rises.nonzero()[0]
        sizes = cells.sizes.take(order)
        line = cells.line.take(cut)
        middle = offsets(sizes).take(cut)
        low = cells.line_start.take(line)
        ranges = [[low, middle], [middle, low + cells.line_size.take(line)]]
        start, stop = np.array(ranges).transpose(0, 2, 1).reshape(2, -1)
        entries = cells.entries.take(spans(cells.start.take(order), sizes))
        children = replace(cells, entries=entries, line=line.repeat(2), start=start, stop=stop)
        children = replace(children, first=2 * np.arange(len(cut) + 1))
        return Ordered(cells, children, order.argsort(), cut)

    def sides(self, chosen: Ints) -> Mask:
        """For each of these candidates in turn, which of its line's cells go right."""
        line = self.children.line.take(2 * chosen)
        first = self.cells.first.take(line)
        fan = np.diff(self.cells.first).take(line)
        is_high = self.turn.take(spans(first, fan)) >= self.cut.take(chosen).repeat(fan)
        return np.asarray(is_high != is_high.take(offsets(fan)[:-1]).repeat(fan))

    def in_tie_order(self, chosen: Ints) -> list[int]:
        """Some candidates of one line, as in [subset.candidates]."""
        lefts = [
            (~row).nonzero()[0].tolist() for row in self.sides(chosen).reshape(len(chosen), -1)
        ]
        return [c for _, c in sorted(zip(lefts, chosen.tolist(), strict=True))]


def _by_mean(line: Ints, weights: Ints, amounts: Ints) -> tuple[Ints, Mask]:
    """The stable order of the cells by line and exact mean, and where in it a new mean starts."""
    W = weights.astype(object)
    S = amounts.astype(object)
    # Python rounds a quotient of integers correctly, so it may merge two means but not swap them.
    mean = ratios(S, W << max(0, int(abs(S).max()).bit_length() - 1000))
    order = np.lexsort((mean, line))
    is_new = np.diff(line, prepend=-1) > 0
    is_new[1:] |= mean.take(order[1:]) != mean.take(order[:-1])
    a = order[1:][~is_new[1:]]
    b = order[:-1][~is_new[1:]]
    if (S[a] * W[b] != S[b] * W[a]).any():  # unequal quotients differ by at least 1 / W^2
        rank = np.unique((S << 2 * int(W.max()).bit_length()) // W, return_inverse=True)[1]
        order = np.lexsort((rank, line))
        is_new[1:] = rank.take(order[1:]) != rank.take(order[:-1])
    return order, is_new


@cache
def left_sets(k: int) -> Ints:
    """The partitions of k values in the order of [subset.candidates], with a bit for each value."""
    sets = sorted((0, *more) for n in range(k - 1) for more in combinations(range(1, k), n))
    return np.array([sum(1 << value for value in own) for own in sets])


@dataclass(frozen=True)
class Unions(Children):
    """Children that are made of cells, in lines of k cells each. `start` and `stop` span the line.

    The work does not grow with rows times candidates here either.
    """

    cells: Children
    k: int
    members: Ints  # per child: a bit for each of its cells

    def take(self, candidates: Ints) -> Unions:
        both = spans(2 * candidates, 0 * candidates + 2)
        return replace(super().take(candidates), members=self.members.take(both))

    def entries_of(self, child: int) -> Ints:
        cells = (
            self.line[child] * self.k + (self.members[child] >> np.arange(self.k) & 1).nonzero()[0]
        )
        return self.entries.take(spans(self.cells.start[cells], self.cells.sizes[cells]))

    @property
    def sizes(self) -> Ints:
        return self._joined(self.cells.sizes)

    def short_sums(self, amounts: Ints) -> Ints:
        return self._joined(self.cells.short_sums(amounts))

    def counts(self, level: Level, weights: Ints) -> Counts:
        own = self.cells.counts(level, weights)
        present = level.counts.take(level.node.take(self.entries.take(self.line_start)))
        line = own.node // self.k
        K = level.n_labels
        place = (present.node * K + present.label).searchsorted(line * K + own.label)
        count = widened(own.count, self.k * int(present.n_classes.max()))
        table = np.zeros((len(own.n_classes), present.n_classes.max()), count.dtype)
        table[own.node, place - present.first.take(line)] = count
        table = self._joined(table)
        child, column = table.nonzero()
        label = present.label.take(present.first.take(self.line.take(child)) + column)
        return Counts(child.searchsorted(np.arange(len(table) + 1)), label, table[child, column])

    def _joined(self, per_cell: Ints) -> Ints:
        """Per child, the sum over its cells: one look-up for each half of the bits."""
        per_line = per_cell.reshape(-1, self.k, *per_cell.shape[1:])
        half = self.k // 2
        parts = []
        for values, members in (
            (range(half), self.members & (1 << half) - 1),
            (range(half, self.k), self.members >> half),
        ):
            table = 0 * per_line[:, :1]
            for value in values:
                table = np.append(table, table + per_line[:, value : value + 1], axis=1)
            flat = table.reshape(-1, *per_cell.shape[1:])
            parts.append(flat.take(self.line * table.shape[1] + members, axis=0))
        return np.asarray(parts[0] + parts[1])

    def first_past(self, limit: Ints, rank: Ints, weight: Ints, amount: Ints) -> list[Ints]:
        """As `medians.first_past`, by bisection in a table of each cell's running sums."""
        n_ranks = np.maximum.reduceat(rank, self.line_start) + 1
        cell = np.arange(len(self.cells.line)).repeat(self.cells.sizes)
        first = offsets(n_ranks)
        place = first.take(cell // self.k) + rank + 1, cell % self.k
        is_member = self.members[:, None] >> np.arange(self.k) & 1
        start = first.take(self.line)

        def running(numbers: Ints) -> Ints:
            table = np.zeros((first[-1] + 1, self.k), numbers.dtype)
            np.add.at(table, place, numbers)
            return table.cumsum(axis=0)

        def before(table: Ints, at: Ints) -> Ints:
            return np.asarray(np.einsum("ij,ij->i", table.take(at, axis=0), is_member))

        weights = running(weight)
        amounts = running(amount)
        at = start
        last = first.take(self.line + 1)
        base = before(weights, start)
        for digit in reversed(range(int(n_ranks.max()).bit_length())):
            further = np.minimum(at + (1 << digit), last)
            at = np.where(before(weights, further) - base <= limit, further, at)
        return [
            at - start,
            before(weights, at) - base,
            before(amounts, at) - before(amounts, start),
        ]


@dataclass(frozen=True)
class Enumerated:
    """Every partition, for lines that have equally many cells."""

    cells: Children
    children: Unions

    @staticmethod
    def of(cells: Children, k: int) -> Enumerated:
        members = np.stack([left_sets(k), (1 << k) - 1 - left_sets(k)], axis=1).ravel()
        line = np.arange(len(cells.line_start)).repeat(len(members))
        start = cells.line_start.take(line)
        lines = cells.entries, cells.line_start, cells.line_size, line
        ranges = start, start + cells.line_size.take(line), np.arange(0, len(line) + 1, 2)
        members = np.tile(members, len(cells.line_start))
        return Enumerated(cells, Unions(*lines, *ranges, cells, k, members))

    def sides(self, chosen: Ints) -> Mask:
        right = self.children.members.take(2 * chosen + 1)
        return np.asarray((right[:, None] >> np.arange(self.children.k) & 1 > 0).ravel())

    def in_tie_order(self, chosen: Ints) -> list[int]:
        return sorted(chosen.tolist())
