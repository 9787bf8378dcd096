"""One node's rows as `spec` has them, and `spec`'s exact word on any test."""

from fractions import Fraction
from functools import cached_property

import numpy as np

from ...exact.arrays import Floats, Mask
from ...exact.bits import Exact
from ...exact.thresholds import midpoints
from ...spec.node import Node
from ...spec.splits import PRESENT, AtMost, ByValue, OneOf, Split, Summary, Test
from ..walk import Walk
from .formulas import Formula


class ExactNode:
    def __init__(self, formula: Formula, walk: Walk, number: int) -> None:
        self.formula = formula
        self.walk = walk
        self.number = number
        self.options = formula.options_of(None)
        self.N = walk.entries.N[walk.tree.item(number)]
        self.entries = walk.order[walk.start[number] : walk.stop[number]]
        self.row = walk.entries.row[self.entries]
        self._splits: dict[Test, Split | None] = {}

    @cached_property
    def node(self) -> Node:
        walk = self.walk
        labels = self.formula.y[self.entries] if self.options.criterion.needs_labels else None
        box = walk.boxes and (walk.boxes[0][self.number], walk.boxes[1][self.number])
        data = walk.entries.dataset.data.take(self.row, axis=0)
        return Node(data, labels, box, walk.entries.weight[self.entries])

    @cached_property
    def has_weight(self) -> Mask:
        """All rows have, but for the convention `weightless_rows_count`."""
        return np.asarray(self.walk.entries.weight.wholes[self.entries] != 0)

    @cached_property
    def summary(self) -> Summary:
        return self.options.criterion.summary(self.node, self.has_weight)

    def cut(self, below: int, above: int) -> Test:
        """The candidate between two neighbouring values, given their numbers."""
        columns = self.formula.columns
        j = columns.feature.item(below)
        a = columns.value.item(below)
        b = columns.value.item(above)
        if j in self.options.nominal:  # of which the node has just these two values
            return ByValue(j, (a, b)) if self.options.is_multiway else OneOf(j, (a,), (b,))
        if b == PRESENT:
            return AtMost(j, PRESENT)
        t = midpoints(np.array(a), np.array(b)).item()
        return self.formula.stated(AtMost(j, t, columns.missing_left.item(columns.column[below])))

    def values(self, feature: int) -> Floats:
        """Those of the node's rows."""
        return np.asarray(self.walk.entries.dataset.data[self.row, feature])

    def children(self, test: Test) -> list[Mask]:
        """The rows of each."""
        branch = test.branch(self.values(test.feature))
        return [branch == i for i in range(test.n_children)]

    def split(self, test: Test) -> Split | None:
        """The test with its score, legal or not. None if there can be no score."""
        if test not in self._splits:
            criterion = self.formula.options_of(test.feature).criterion
            children = [rows & self.has_weight for rows in self.children(test)]
            self._splits[test] = None
            if all(rows.any() for rows in children):
                summaries = [criterion.summary(self.node, rows) for rows in children]
                self._splits[test] = criterion.split(test, summaries, self.N, self.node.box)
        return self._splits[test]

    def is_legal(self, test: Test) -> bool:
        """As in `spec.choice.score`, where rows without weight count for the limits alone."""
        children = self.children(test)
        if len(children) < 2 or not self.options.enough_rows(map(np.count_nonzero, children)):
            return False
        criterion = self.options.criterion
        is_allowed = all(criterion.allows(self.node, rows & self.has_weight) for rows in children)
        return is_allowed and self.split(test) is not None

    def gain(self, score: Exact) -> Exact:
        """That of a split with this score [stop.min_gain]."""
        if self.formula.root_counts_as_zero and self.walk.depth[self.number] == 0:
            return Fraction(0) - score
        return self.options.criterion.gain(self.summary, score, self.N, self.node.box)
