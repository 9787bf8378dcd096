"""The subject's tree with the branches that were cut from it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...exact.arrays import Ints, Mask
from ...fast.grow import best_splits
from ...model.counts import SummedCounts
from ...model.gains import Gains
from ...model.levels import Keys, Level
from ...model.pruning import Bounds
from ...model.routes import find_nodes
from ...model.rows import NodeRows
from ...model.shape import Shape
from ...model.tree import Tree
from ...spec.splits import Test
from ..audited import Audited
from ..candidates import disagreement
from ..draws import count_standings, may_miss_the_better, settle_draws
from ..problem import Problem

LEAF = Shape.of([None], [])


@dataclass(frozen=True)
class Unpruned:
    """Tree t of the problem, perhaps grown on below its leaves. Its nodes keep their numbers."""

    problem: Problem
    t: int
    tree: Tree  # with the counts that the data gives
    route: Shape
    # Per node:
    top: Ints  # itself if the problem's tree has it, and else the leaf that it was grown from
    depth: Ints
    keys: Keys
    draws_unknown: bool = False  # then each leaf was split just once, by the best of all features

    @staticmethod
    def as_stated(problem: Problem, t: int, truth: Tree) -> "Unpruned":
        """Nothing is searched in it, so depths and keys play no part."""
        nodes = np.arange(len(truth.shape))
        unused = 0 * nodes, np.zeros(len(nodes), np.uint64)
        return Unpruned(problem, t, truth, problem.model.routes[t], nodes, *unused)

    @cached_property
    def gains(self) -> Gains:
        return Gains(self.tree, self.problem.model.options.criterion)

    @cached_property
    def bounds(self) -> Bounds:
        """The exhaustive judge leaves nothing to floating point."""
        anything = np.full(len(self.route), np.inf)
        return (
            self.gains.bounds if isinstance(self.problem.method, Audited) else (-anything, anything)
        )

    def level(self, node: int) -> Level:
        """That node alone."""
        return replace(self._level(np.array([node])), depth=self.depth.item(node))

    def _level(self, nodes: Ints) -> Level:
        """Their depths are left out."""
        root, parts = self._root, [*map(self._entries.of, nodes.tolist())]
        own, sizes = np.concatenate(parts), np.array([*map(len, parts)])
        boxes = root.boxes and (self.tree.boxes[0][nodes], self.tree.boxes[1][nodes])
        level = replace(root, N=root.N.repeat(len(nodes)), keys=self.keys[nodes], boxes=boxes)
        return replace(level, sizes=sizes, row=root.row[own], kind=root.kind[own])

    def may_gain_at_most(self, leaves: Ints, gain: float) -> Mask:
        """Of these leaves, those that some draw offers no split which gains more."""
        level, model = self._level(leaves), self.problem.model
        level = replace(level, options=replace(level.options, min_gain=gain))
        search = self.problem.method.search(level)
        draws = settle_draws(model, level, (np.full(len(level), self.t), leaves), search)
        standing = search.compare(draws.competing, Shape.of([None] * len(level), [])).standing
        n_usable, _, n_better = count_standings(standing)
        is_enough = may_miss_the_better(model, standing.shape[1], n_usable, n_better)
        return np.asarray((n_better == 0) | draws.unknown & is_enough & (n_usable > n_better))

    @cached_property
    def _root(self) -> Level:
        return _root(self.problem, self.t)

    @cached_property
    def _entries(self) -> NodeRows:
        rows = self._root.row
        return NodeRows(self.route, self.problem.dataset.data[rows], np.arange(len(rows)))


def _root(problem: Problem, t: int) -> Level:
    return Level.roots(problem.dataset, problem.model.options, [problem.samples[t]])


def regrow(problem: Problem, t: int, most_steps: float) -> Unpruned:
    """Grow on from all leaves together, canonically, for up to so many depths below each."""
    own, own_route = problem.model.trees[t].shape, problem.model.routes[t]
    level, nodes = _root(problem, t), np.zeros(1, np.int64)
    top, steps, n_nodes, draws_unknown = nodes, nodes, len(own), False
    found: list[tuple[Ints, Ints, Ints, Keys]] = []
    shapes, routes = [], []
    while len(nodes):
        is_own = (nodes == top) & ~own.is_leaf[top]
        is_open = ~is_own & (level.stops == 0) & (steps < (1 if draws_unknown else most_steps))
        new = LEAF
        if is_open.any():
            numbers = np.where(nodes == top, nodes, -1)[is_open]
            new, is_unseeded = _best_splits(problem, t, level.only(is_open), numbers)
            new = replace(new, child=n_nodes + np.arange(len(new.child)))
            n_nodes, draws_unknown = n_nodes + len(new.child), draws_unknown or is_unseeded
        place = np.where(is_open, is_open.cumsum() - 1, len(new))
        place[is_own] = len(new) + 1 + np.arange(is_own.sum())
        shape, route = (
            Shape.join([new, LEAF, stated.take(nodes[is_own])]).take(place)
            for stated in (own, own_route)
        )
        found.append((nodes, top, np.full(len(nodes), level.depth), level.keys))
        shapes.append(shape)
        routes.append(route)
        level, nodes = level.descend(route, shape), route.child
        top = np.where(is_own[route.owner], nodes, top[route.owner])
        steps = (steps + ~is_own)[route.owner]

    nodes, top, depth, keys = map(np.concatenate, zip(*found, strict=True))
    order = nodes.argsort()
    shape, route = Shape.join(shapes).take(order), Shape.join(routes).take(order)
    tree = _counted(problem, t, shape, route)
    return Unpruned(problem, t, tree, route, top[order], depth[order], keys[order], draws_unknown)


def _best_splits(problem: Problem, t: int, level: Level, numbers: Ints) -> tuple[Shape, bool]:
    """Also says whether the draws are unknown. A node that the subject lacks has the number -1."""
    search = problem.method.search(level)
    draws = settle_draws(problem.model, level, (np.full(len(level), t), numbers), search)
    if not isinstance(problem.method, Audited):
        tests = _exact_tests(problem, level, draws.competing)
        edges = range(sum(test.n_children for test in tests if test))
        return Shape.of(tests, edges), draws.unseeded
    proposed = best_splits(problem.method.table, level, draws.competing)
    i = problem.method.random.randrange(len(level))  # one node of each depth is audited
    alone = level.only(np.arange(len(level)) == i)
    if _exact_tests(problem, alone, draws.competing[[i]]) != [proposed.test(i)]:
        raise disagreement("which split a cut branch had")
    return proposed, draws.unseeded


def _exact_tests(problem: Problem, level: Level, competing: Mask) -> list[Test | None]:
    search, tests = problem.method.search(level), list[Test | None]()
    search.compare(competing, Shape.of([None] * len(level), []))
    for candidates in map(search.candidates, range(len(level))):
        best = filter(candidates.gains_enough, candidates.optima()[:1])
        tests.append(next(map(candidates.test, best), None))
    return tests


def _counted(problem: Problem, t: int, shape: Shape, route: Shape) -> Tree:
    dataset, options, sample = problem.dataset, problem.model.options, problem.samples[t]
    labels = dataset.labels[sample.rows] * options.criterion.has_classes
    ends = find_nodes(route, dataset.data[sample.rows])
    counts = SummedCounts(route, ends, labels, sample.weights).take(np.arange(len(route)))
    return problem.method.measured(Tree(shape, counts, sample.box), route, dataset, options, sample)
