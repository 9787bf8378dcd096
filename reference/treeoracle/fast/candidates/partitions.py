"""The ways to part one nominal feature's values in two, in many nodes at once.

A *cell* holds the rows of one value in one node. A line's cells are in the order of their values.
Both kinds of partitions have the `cells`, the `children` of their candidates, and `sides`.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations, pairwise

import numpy as np

from ...exact.arrays import Ints, Mask
from ...model.counts import Counts
from ...model.ranges import offsets, spans, widened
from ..rows.arrays import owners
from ..rows.levels import Level
from .children import Children, both_children


class Ordered:
    """The cuts between unequal means or, if there is none, the least value alone."""

    def __init__(self, cells: Children, weights: Ints, amounts: Ints) -> None:
        """Each cell's mean is its amount over its weight [subset.ordering]."""
        order, rises = _by_mean(cells.line, weights, amounts)
        firsts = cells.first[:-1]
        rises[firsts] = False
        rises[firsts + 1] |= ~np.logical_or.reduceat(rises, firsts)
        self.cells = cells
        self._turn = order.argsort()  # per cell: its place, once each line's are sorted by mean
        self._cut = np.flatnonzero(rises)  # per candidate: the turn that starts its second child
        sizes = cells.sizes[order]
        entries = cells.entries[spans(cells.start[order], sizes)]
        lines = cells.line[self._cut]
        middle = offsets(sizes)[self._cut]
        self.children = Children.around(entries, cells.line_start, cells.line_size, lines, middle)

    def sides(self, chosen: Ints) -> Mask:
        """For each of these candidates in turn, which of its line's cells go right.

        The side of the least value is the left one.
        """
        line = self.children.line[2 * chosen]
        fan = np.diff(self.cells.first)[line]
        is_high = self._turn[spans(self.cells.first[line], fan)] >= self._cut[chosen].repeat(fan)
        return is_high ^ is_high[offsets(fan)[:-1]].repeat(fan)

    def first_of(self, tied: Ints) -> int:
        """Which of some candidates of one line comes first in [subset.candidates]."""
        sides = self.sides(tied).reshape(len(tied), -1)
        lefts = [np.flatnonzero(~goes_right).tolist() for goes_right in sides]
        return lefts.index(min(lefts))


def _by_mean(line: Ints, weights: Ints, amounts: Ints) -> tuple[Ints, Mask]:
    """The stable order of the cells by line and exact mean, and where in it a new mean starts.

    Unequal quotients differ by at least 1 / W^2, so with that many binary digits they stay apart.
    """
    digits = 2 * int(weights.max()).bit_length()
    means = (widened(amounts, 1 << digits) << digits) // weights
    rank = np.unique(means, return_inverse=True)[1]
    order = np.lexsort((rank, line))
    return order, np.diff(rank[order], prepend=0) != 0


class Enumerated:
    """Every partition, in the order of [subset.candidates], for lines of k cells each."""

    def __init__(self, cells: Children, k: int) -> None:
        lefts = _left_sets(k)
        n_lines = len(cells.line_start)
        members = np.tile(np.column_stack([lefts, 2**k - 1 - lefts]).ravel(), n_lines)
        line = np.arange(n_lines).repeat(2 * len(lefts))
        lines = cells.entries, cells.line_start, cells.line_size
        first = np.arange(0, len(line) + 1, 2)
        self.cells = cells
        self.children = Unions(*lines, line, line, line, first, cells, k, members)

    def sides(self, chosen: Ints) -> Mask:
        return self.children.has_cell(2 * chosen + 1).ravel() > 0

    def first_of(self, tied: Ints) -> int:
        return 0


@cache
def _left_sets(k: int) -> Ints:
    """The left side of each partition of k values, with a bit for each value."""
    sets = sorted((0, *more) for n in range(k - 1) for more in combinations(range(1, k), n))
    return np.array([sum(1 << value for value in values) for values in sets])


@dataclass(frozen=True)
class Unions(Children):
    """Children that are made of cells, and are no ranges: `start` and `stop` mean nothing.

    The work does not grow with rows times candidates here either.
    """

    cells: Children
    k: int  # cells in each line
    members: Ints  # per child: a bit for each of its cells

    def has_cell(self, children: Ints | slice | int) -> Ints:
        """For each of them, a row of k ones and zeros."""
        return self.members[children, None] >> np.arange(self.k) & 1

    def take(self, candidates: Ints) -> Unions:
        return replace(super().take(candidates), members=self.members[both_children(candidates)])

    def entries_of(self, child: int) -> Ints:
        cells = self.line[child] * self.k + np.flatnonzero(self.has_cell(child))
        return self.entries[spans(self.cells.start[cells], self.cells.sizes[cells])]

    @property
    def sizes(self) -> Ints:
        return self._joined(self.cells.sizes)

    def short_sums(self, amounts: Ints) -> Ints:
        return self._joined(self.cells.short_sums(amounts))

    def counts(self, level: Level, weights: Ints) -> Counts:
        """By way of a table, with a column for each class that a line's node has."""
        of_cells = self.cells.counts(level, weights)
        of_lines = level.counts.take(level.node[self.entries[self.line_start]])
        line = of_cells.node // self.k
        K = level.n_labels
        place = (of_lines.node * K + of_lines.label).searchsorted(line * K + of_cells.label)
        width = int(of_lines.n_classes.max())
        count = widened(of_cells.count, self.k * width)
        table = np.zeros((len(of_cells.n_classes), width), count.dtype)
        table[of_cells.node, place - of_lines.first[line]] = count
        table = self._joined(table)
        child, column = table.nonzero()
        label = of_lines.label[of_lines.first[self.line[child]] + column]
        return Counts(child.searchsorted(np.arange(len(table) + 1)), label, table[child, column])

    def _joined(self, per_cell: Ints) -> Ints:
        """Per child, the sum over its cells: one look-up for each half of the bits.

        Each cell in turn doubles a table of the sums of all subsets of its half.
        """
        rest = per_cell.shape[1:]
        per_line = per_cell.reshape(-1, self.k, *rest)
        parts: list[Ints] = []
        for low, high in pairwise([0, self.k // 2, self.k]):
            table = 0 * per_line[:, :1]
            for value in range(low, high):
                table = np.append(table, table + per_line[:, value, None], axis=1)
            n_subsets = table.shape[1]
            place = self.line * n_subsets + (self.members >> low & n_subsets - 1)
            parts.append(table.reshape(-1, *rest).take(place, axis=0))
        return parts[0] + parts[1]

    def first_past(self, limit: Ints, rank: Ints, weight: Ints, amount: Ints) -> list[Ints]:
        """As `medians.first_past`, by bisection in a table of each cell's running sums."""
        n_ranks = np.maximum.reduceat(rank, self.line_start) + 1
        first = offsets(n_ranks)
        line, column = np.divmod(owners(self.cells.sizes), self.k)
        has_cell = self.has_cell(slice(None))
        start = first[self.line]
        stop = first[self.line + 1]

        def running(numbers: Ints) -> Ints:
            table = np.zeros((first[-1] + 1, self.k), numbers.dtype)
            np.add.at(table, (first[line] + rank + 1, column), numbers)
            return table.cumsum(axis=0)

        def before(table: Ints, at: Ints) -> Ints:
            sums: Ints = np.einsum("ij,ij->i", table.take(at, axis=0), has_cell)
            return sums

        weights = running(weight)
        amounts = running(amount)
        base = before(weights, start)
        at = start
        for digit in reversed(range(int(n_ranks.max()).bit_length())):
            further = np.minimum(at + (1 << digit), stop)
            at = np.where(before(weights, further) - base <= limit, further, at)
        amount_below = before(amounts, at) - before(amounts, start)
        return [at - start, before(weights, at) - base, amount_below]
