"""The one table of sums: those of each whole node."""

import numpy as np

from ...exact.arrays import Ints
from ...model.counts import Counts, room_for_counts
from ...model.ranges import offsets
from ..walk import Walk
from .formulas import Formula
from .runs import Runs, bounds_of, nested_layers, runs_of


class Totals:
    """A column with just one value gives each node one segment, with a run for each label.

    `sums` is (places, nodes), as a child's. A node without rows has zeros.
    """

    def __init__(self, walk: Walk, formula: Formula) -> None:
        self.walk = walk
        self.formula = formula
        entries = walk.entries
        constant = np.zeros((1, len(entries.dataset.data)), np.int64)
        layers = nested_layers(walk, np.flatnonzero(walk.n_rows))
        room = room_for_counts(len(entries.row)) * entries.options.criterion.has_classes
        self._runs: list[Runs] = []  # unless they take too much room
        nodes = []
        sums = []
        for runs in runs_of(
            layers, [constant], entries.row, formula.label, formula.digits.of_entries
        ):
            bounds = bounds_of(runs.node)
            nodes.append(runs.node[bounds[:-1]])
            sums.append(whole_segments(formula, runs, bounds))
            room -= len(runs.node)
            self._runs = [*self._runs, runs] if room >= 0 else []
        self.sums = np.zeros((len(sums[0]), len(walk.shape)), np.int64)
        self.sums[:, np.hstack(nodes)] = np.hstack(sums)

    def counts(self) -> Counts | None:
        """The weight of each class in each node, or None if that would take too much memory."""
        walk = self.walk
        weight = walk.entries.weight
        if not walk.entries.options.criterion.has_classes:
            node = np.arange(len(walk.shape))
            label = np.zeros_like(node)
            count = walk.weight.wholes
        elif self._runs:
            runs = Runs.join(self._runs)
            node, _, label, sums = runs.take(runs.node.argsort(kind="stable"))
            highest, *others = self.formula.digits.places[0]
            count = self.formula.digits.wholes(sums, 0) if others else sums[highest]
        else:
            return None
        present = np.flatnonzero(count)
        count = count[present].astype(np.int64 if walk.entries.dataset.factors is None else object)
        first = offsets(np.bincount(node[present], minlength=len(walk.shape)))
        return Counts(first, label[present], count, weight.unit)


def whole_segments(formula: Formula, runs: Runs, bounds: Ints) -> Ints:
    """The sums of each segment: those on the left of a cut at its very end."""
    return formula.sides(runs, bounds, np.arange(len(bounds) - 1), bounds[1:])[0]
