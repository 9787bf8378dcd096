"""The rows that candidates give their children, as ranges of sorted rows."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ...exact.arrays import Ints, Mask
from ...model.counts import Counts
from ...model.ranges import offsets, spans, widened
from ..rows.arrays import (
    Number,
    owners,
    places_within,
    run_lengths,
    run_starts,
    stable_order,
    sums_between,
)
from ..rows.counts import within
from ..rows.levels import Level
from .candidates import Candidates


@dataclass(frozen=True)
class Children:
    """A *line* is one node's entries in some order, and a child is a range of a line.

    Candidates of one feature share a line, so the work does not grow with rows times candidates.
    """

    entries: Ints  # of the level
    line_start: Ints  # per line, in `entries`
    line_size: Ints
    line: Ints  # per child
    start: Ints  # per child, in `entries`
    stop: Ints
    first: Ints  # per candidate, and one more: its first child

    @staticmethod
    def of(level: Level, candidates: Candidates, sides: Mask | None = None) -> Children:
        """Candidates that share a line must be neighbours. `sides` are those of `Subsets`."""
        table = level.table
        is_nominal = candidates.is_nominal
        lines = (candidates.node * table.D + candidates.feature) * 2 + candidates.missing_left
        leading = run_starts(lines)  # the first candidate of each line
        line = owners(run_lengths(leading, len(candidates)))
        leaders = candidates[leading]
        sizes = level.sizes[leaders.node]
        bounds = offsets(sizes)
        entries = level.entries_of(leaders.node)

        keys = order_keys(level, entries, leaders.feature, leaders.missing_left, sizes)
        subset = leaders.place * leaders.is_nominal
        if sides is not None and subset.any():
            place = subset.repeat(sizes)
            keys = np.where(place > 0, sides[place, entries], keys)
        room = table.greatest + 2
        keys += owners(sizes) * room
        order = stable_order(keys, len(sizes) * room)
        keys = keys.take(order)

        # A child starts with a run of equal keys: the one after a cut, or any of a nominal feature.
        runs = run_starts(keys)
        run_bounds = runs.searchsorted(bounds)
        first_run = run_bounds[line]
        after_cut = keys[runs].searchsorted(line * room + candidates.rank + 1, "right")
        fan = np.where(is_nominal, run_bounds[line + 1] - first_run, 2)
        step = np.where(is_nominal, 1, after_cut - first_run)
        first = offsets(fan)
        start = runs[first_run.repeat(fan) + places_within(fan) * step.repeat(fan)]
        stop = np.roll(start, -1)
        stop[first[1:] - 1] = bounds[line + 1]
        return Children(entries[order], bounds[:-1], sizes, line.repeat(fan), start, stop, first)

    @staticmethod
    def around(entries: Ints, start: Ints, sizes: Ints, lines: Ints, middle: Ints) -> Children:
        """Two for each cut, given its line and where its right child starts."""
        line = lines.repeat(2)
        starts = start[line]
        stops = (start + sizes)[line]
        starts[1::2] = stops[::2] = middle
        return Children(entries, start, sizes, line, starts, stops, np.arange(0, len(line) + 1, 2))

    @staticmethod
    def whole(level: Level, nodes: Ints) -> Children:
        """Each of these nodes as the only child of a candidate."""
        sizes = level.sizes[nodes]
        start = offsets(sizes)[:-1]
        first = np.arange(len(nodes) + 1)
        entries = level.entries_of(nodes)
        return Children(entries, start, sizes, first[:-1], start, start + sizes, first)

    def take(self, candidates: Ints) -> Self:
        """Those of some candidates, of two children each."""
        both = both_children(candidates)
        first = self.first[: len(candidates) + 1]
        return replace(
            self, line=self.line[both], start=self.start[both], stop=self.stop[both], first=first
        )

    def entries_of(self, child: int) -> Ints:
        return self.entries[self.start[child] : self.stop[child]]

    def nodes(self, level: Level) -> Ints:
        """Per child, the node that it comes from."""
        return level.node[self.entries[self.line_start]][self.line]

    @property
    def sizes(self) -> Ints:
        return self.stop - self.start

    def sums(self, amounts: Ints) -> Ints:
        """Per child, of an amount for each of `entries`."""
        return self.short_sums(widened(amounts, int(self.line_size.max(initial=0))))

    def short_sums(self, amounts: Ints) -> Ints:
        """The same, where no sum overflows."""
        return sums_between(amounts, self.start, self.stop)

    def counts(self, level: Level, weights: Ints) -> Counts:
        """Per child, of a weight for each of `entries`."""
        label = level.label[self.entries]
        sizes = self.sizes
        if sizes.sum() > 4 * len(label):  # then the children overlap too much to count each
            parents = level.counts.take(self.nodes(level))
            return within(parents, label, weights, self.start, self.stop)
        rows = spans(self.start, sizes)
        weights = widened(weights, int(sizes.max()))
        return Counts.tally(owners(sizes), label[rows], weights[rows], len(sizes), level.n_labels)

    def totals(self, terms: NDArray[Number]) -> NDArray[Number]:
        """Per candidate, the sum of a term per child."""
        return np.add.reduceat(terms, self.first[:-1])


def both_children(candidates: Ints) -> Ints:
    """The left and the right one of each in turn, where all candidates have two."""
    return np.column_stack([2 * candidates, 2 * candidates + 1]).ravel()


def order_keys(level: Level, entries: Ints, feature: Ints, missing_left: Mask, sizes: Ints) -> Ints:
    """For runs of entries: each one's rank plus 1, or 0 for a missing value that goes left."""
    keys = level.table.cells(level.row.take(entries), feature, sizes).astype(np.int64) + 1
    if missing_left.any():
        keys *= keys != ((level.table.missing[feature] + 1) * missing_left).repeat(sizes)
    return keys


def part_alike(level: Level, these: Candidates, those: Candidates) -> Mask:
    """For pairs of cuts in one node each: are their children the same, in either order?

    They are if the two cuts send no row different ways, or every row.
    """
    sizes = level.sizes[these.node]
    entries = level.entries_of(these.node)
    differs = np.zeros(len(entries), bool)
    for cuts in these, those:
        keys = order_keys(level, entries, cuts.feature, cuts.missing_left, sizes)
        differs ^= keys > (cuts.rank + 1).repeat(sizes)
    n_differing = np.add.reduceat(differs, offsets(sizes)[:-1], dtype=np.int64)
    alike: Mask = n_differing % sizes == 0
    return alike
