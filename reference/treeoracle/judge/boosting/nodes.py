"""The rows of each node of one tree, which candidate each split is, and the rulings on its form."""

import numpy as np

from ...exact.arrays import Floats, Ints
from ...model.shape import Kind
from ...spec.boosting.bins import edge_at
from ...spec.growth import reason_to_stop
from ...spec.node import Stop
from ...spec.splits import PRESENT, AtMost, OneOf, Test
from ..findings import Ruling, by_convention
from ..forms import ANY_SIDE, EMPTY, NOT_A_SUBSET, UNSORTED, WRONG_SIDE
from ..listing import partition
from ..problem import Problem
from ..thresholds import ANYWHERE, GRADES, grade
from .bins import Bins

BINS = "boosting.bins"
OTHER_EDGE = Ruling("tied", BINS, "tied edge", "another edge in the same gap is the middle one")
NO_EDGE = Ruling("wrong", BINS, "misplaced threshold", "the threshold is none of the bins' edges")


class Nodes:
    """A candidate is named by a test on the bins: a threshold is the last bin that goes left."""

    def __init__(self, problem: Problem, bins: Bins, t: int) -> None:
        self.model, self.bins = problem.model, bins
        self.shape, self.route = self.model.trees[t].shape, self.model.routes[t]
        n, options = len(self.shape), self.model.options
        self.rows: dict[int, Ints] = {0: np.arange(bins.columns.shape[1])}  # of those with any
        self.ends = np.zeros(len(self.rows[0]), np.int64)  # the node that answers for each row
        self.parent, self.depth = np.zeros((2, n), np.int64)
        self.order: list[int] = []  # depth first
        self.stops: dict[int, Stop] = {}
        self.own: dict[int, Test] = {}  # for the splits that are not `illegal`
        self.illegal: dict[int, Ruling] = {}
        self.forms: dict[int, list[Ruling]] = {}
        self._gaps: list[tuple[int, float, float]] = []
        stack = [0]
        while stack:
            self.order.append(node := stack.pop())
            rows, depth = self.rows[node], self.depth.item(node)
            if stop := reason_to_stop(len(rows), 2, depth, options):
                self.stops[node] = stop
            if (test := self.route.test(node)) is None:
                self.ends[rows] = node
                continue
            children, self.forms[node] = self.route.children(node), []
            x = bins.columns[test.feature].take(rows)
            parts = self._cut(node, test, x) if isinstance(test, AtMost) else self._part(node, x)
            for child, part in zip(children, parts, strict=True):
                self.parent[child], self.depth[child] = node, depth + 1
                if len(part):
                    self.rows[child] = rows.take(part)
                    stack.append(child)
                else:
                    self.illegal[node] = EMPTY
            if stop and node not in self.illegal:
                detail = f"{stop.value} ends growth here"
                self.illegal[node] = Ruling("wrong", stop.value, "should have been a leaf", detail)
            if node in self.illegal:
                self.own.pop(node, None)
        self._grade_thresholds()

    def sums(self, terms: Floats) -> Floats:
        """(terms, nodes)"""
        sums = np.array([np.bincount(self.ends, own, len(self.shape)) for own in terms], float)
        for depth in range(int(self.depth.max()), 0, -1):
            nodes = (self.depth == depth).nonzero()[0]
            np.add.at(sums.T, self.parent[nodes], sums.T[nodes])
        return sums

    def _cut(self, node: int, test: AtMost, x: Floats) -> list[Ints]:
        goes_right = x > test.threshold if test.missing_left else ~(x <= test.threshold)
        parts = [(~goes_right).nonzero()[0], goes_right.nonzero()[0]]
        if not len(parts[0]) or not len(parts[1]):
            return parts
        j, forms = test.feature, self.forms[node]
        a, b = np.fmax.reduce(x.take(parts[0])), np.fmin.reduce(x.take(parts[1]))
        saw_missing = self.model.options.missing and bool(np.isnan(x.min()))
        is_larger = len(parts[0]) > len(parts[1])
        if self.model.options.missing and not saw_missing and test.missing_left != is_larger:
            forms.append(ANY_SIDE if self.model.conventions.any_missing_side else WRONG_SIDE)
        if a != a or b != b:  # one side has only NaN
            self.own[node] = AtMost(j, PRESENT)
            forms += [UNSORTED[Kind.AT_MOST]] * test.missing_left
            if not np.isinf(self.shape.threshold[node]):
                is_free = self.model.conventions.threshold_anywhere or bool(self.model.dialect.name)
                forms.append(self._of_edge(node) or (ANYWHERE if is_free else GRADES[-1]))
            return parts
        below, above = self.bins.bounds[j].searchsorted([a, b]).tolist()
        self.own[node] = AtMost(j, below, saw_missing and test.missing_left)
        if j not in self.bins.edges:
            self._gaps.append((node, a, b))
        elif below == above:
            self.illegal[node] = NO_EDGE
        elif test.threshold != edge_at(j, (below + above) / 2, self.bins.edges):
            is_free = self.model.conventions.threshold_anywhere
            forms.append(self._of_edge(node) or (ANYWHERE if is_free else NO_EDGE))
        return parts

    def _of_edge(self, node: int) -> Ruling | None:
        """The ruling on a threshold that is not the canonical one, if it is an edge at all."""
        edges = self.bins.edges.get(self.shape.feature.item(node), np.zeros(0))
        if self.route.threshold[node] in edges:
            return OTHER_EDGE
        stated, conventions = self.shape.threshold[node], self.model.conventions
        if stated in edges or self.route.threshold[node] in conventions.last_left(edges):
            names = ("float32_thresholds", "float32_inputs", "less_than")
            return by_convention(next(n for n in names if getattr(conventions, n)), BINS)
        return None

    def _part(self, node: int, x: Floats) -> list[Ints]:
        test, branch = self.route.test(node), self.route.follow(np.full(len(x), node), x)
        branch = branch - self.route.first[node]
        self.ends[self.rows[node][branch < 0]] = node
        if not isinstance(test, OneOf) or (branch < 0).any():
            self.illegal[node] = NOT_A_SUBSET
        else:
            sides = ({*np.unique(x[branch == i]).astype(np.int64).tolist()} for i in (0, 1))
            self.own[node] = partition(test.feature, *sides)
            is_unsorted = self.own[node] != test and not self.model.dialect.partitions
            self.forms[node] += [UNSORTED[Kind.ONE_OF]] * is_unsorted
        return [(branch == i).nonzero()[0] for i in range(self.route.fan[node])]

    def _grade_thresholds(self) -> None:
        if self._gaps:
            nodes, a, b = map(np.array, zip(*self._gaps, strict=True))
            grades = grade(self.shape.threshold[nodes], a, b, self.model.conventions)
            for node, own in zip(nodes.tolist(), grades.tolist(), strict=True):
                self.forms[node].append(GRADES[own])
