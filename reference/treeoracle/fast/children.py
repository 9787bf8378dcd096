"""The rows that candidates give their children, as ranges of sorted rows."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..exact.arrays import Ints, Mask
from ..model.counts import Counts
from ..model.ranges import offsets, spans, widened
from .candidates import Candidates, run_lengths, run_starts
from .counts import within
from .levels import Level, stable_order
from .table import Table

Number = TypeVar("Number", np.int64, np.float64)


@dataclass(frozen=True)
class Children:
    """A line is one node's entries in some order, and a child is a range of a line.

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
    def of(
        table: Table, level: Level, candidates: Candidates, sides: Mask | None = None
    ) -> Children:
        """Candidates that share a line must be neighbours. `sides` are those of `Subsets`."""
        node = candidates.node
        feature = candidates.feature
        left = candidates.missing_left
        subset = candidates.place * candidates.is_nominal
        leading = run_starts((node * table.D + feature) * 2 + left)
        line = np.arange(len(leading)).repeat(run_lengths(leading, len(node)))
        node = node.take(leading)
        feature = feature.take(leading)
        left = left.take(leading)
        sizes = level.sizes.take(node)
        room = table.greatest + 2
        entries = spans(level.bounds.take(node), sizes)
        bounds = offsets(sizes)
        keys = order_keys(table, level.row.take(entries), feature, left, sizes)
        if sides is not None and subset.any():
            place = subset.take(leading).repeat(sizes)
            keys = np.where(place > 0, sides[place, entries], keys)
        keys += np.arange(0, len(node) * room, room).repeat(sizes)
        order = stable_order(keys, len(node) * room)
        # A child starts with a run of equal keys: the one after a cut, or any of a nominal feature.
        runs = run_starts(keys := keys.take(order))
        run_bounds = runs.searchsorted(bounds)
        nominal = candidates.is_nominal
        first_run = run_bounds.take(line)
        n_runs = np.diff(run_bounds).take(line)
        after_cut = keys.take(runs).searchsorted(line * room + candidates.rank + 1, "right")
        fan = np.where(nominal, n_runs, 2)
        step = np.where(nominal, 1, after_cut - first_run)
        first = offsets(fan)
        start = runs.take(first_run.repeat(fan) + spans(0 * fan, fan) * step.repeat(fan))
        stop = np.roll(start, -1)
        stop[first[1:] - 1] = bounds.take(line + 1)
        return Children(
            entries.take(order), bounds[:-1], sizes, line.repeat(fan), start, stop, first
        )

    @staticmethod
    def whole(level: Level, nodes: Ints) -> Children:
        """Each of these nodes as the only child of a candidate."""
        sizes = level.sizes.take(nodes)
        first = np.arange(len(nodes) + 1)
        entries = spans(level.bounds.take(nodes), sizes)
        bounds = offsets(sizes)
        return Children(entries, bounds[:-1], sizes, first[:-1], bounds[:-1], bounds[1:], first)

    def take(self, candidates: Ints) -> Self:
        """Those of some candidates, of two children each."""
        both = spans(2 * candidates, 0 * candidates + 2)
        line, start, stop = (own.take(both) for own in (self.line, self.start, self.stop))
        return replace(
            self, line=line, start=start, stop=stop, first=self.first[: len(candidates) + 1]
        )

    def entries_of(self, child: int) -> Ints:
        return self.entries[self.start[child] : self.stop[child]]

    @property
    def sizes(self) -> Ints:
        return self.stop - self.start

    def sums(self, amounts: Ints) -> Ints:
        """Per child, of an amount for each of `entries`."""
        return self.short_sums(widened(amounts, int(self.line_size.max(initial=0))))

    def short_sums(self, amounts: Ints) -> Ints:
        """The same, where no sum overflows. A running one may, but its differences stay right."""
        running = offsets(amounts)
        return running.take(self.stop) - running.take(self.start)

    def counts(self, level: Level, weights: Ints) -> Counts:
        """Per child, of a weight for each of `entries`."""
        label = level.label.take(self.entries)
        sizes = self.sizes
        if sizes.sum() > 4 * len(label):  # then the children overlap too much to count each
            node = level.node.take(self.entries.take(self.start))
            return within(level.counts.take(node), label, weights, self.start, self.stop)
        child = np.arange(len(sizes)).repeat(sizes)
        rows = spans(self.start, sizes)
        weights = widened(weights, int(sizes.max())).take(rows)
        return Counts.tally(child, label.take(rows), weights, len(sizes), level.n_labels)

    def totals(self, terms: NDArray[Number]) -> NDArray[Number]:
        """Per candidate, the sum of a term per child."""
        if len(terms) == 2 * (len(self.first) - 1) and (np.diff(self.first) == 2).all():
            return terms[::2] + terms[1::2]
        return np.add.reduceat(terms, self.first[:-1])


def order_keys(table: Table, rows: Ints, feature: Ints, missing_left: Mask, sizes: Ints) -> Ints:
    """For runs of rows: each one's rank plus 1, or 0 for a missing value that goes left."""
    keys = table.cells(rows, feature, sizes).astype(np.int64) + 1
    if missing_left.any():
        keys *= keys != ((table.missing.take(feature) + 1) * missing_left).repeat(sizes)
    return keys


def part_alike(table: Table, level: Level, these: Candidates, those: Candidates) -> Mask:
    """For pairs of cuts in one node each: are their children the same, in either order?"""
    sizes = level.sizes.take(these.node)
    rows = level.row.take(spans(level.bounds.take(these.node), sizes))
    differs = np.zeros(len(rows), bool)
    for cuts in these, those:
        keys = order_keys(table, rows, cuts.feature, cuts.missing_left, sizes)
        differs ^= keys > (cuts.rank + 1).repeat(sizes)
    n_differing = np.diff(offsets(differs.astype(np.int64)).take(offsets(sizes)))
    return np.asarray((n_differing == 0) | (n_differing == sizes))
