"""Following some trees of the subject together, and judging each node on the rows that reach it."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from ..model.counts import Counts
from ..model.levels import STOPS, Level
from ..model.shape import Shape, offsets
from ..model.tree import Tree
from ..spec.arrays import Ints
from .feature_ranks import FeatureRanks
from .findings import Objection, Ruling
from .level import LevelRulings, Tally
from .problem import Problem


class Walk:
    """The trees' nodes are numbered through, one tree after another."""

    def __init__(self, problem: Problem, members: range, ranks: FeatureRanks | None = None) -> None:
        self.problem, self.members, self.ranks = problem, members, ranks
        self.trees = [problem.model.trees[t] for t in members]
        self.first = offsets(np.array([len(tree.shape) for tree in self.trees]))
        starts = zip(self.trees, self.first.tolist(), strict=False)
        self.shape = Shape.join([replace(t.shape, child=t.shape.child + n) for t, n in starts])
        self.tally: Tally = Counter()
        self.unknown_draws = 0  # nodes judged without knowing their features
        self._counts: list[tuple[Ints, Counts]] = []

    def objections(
        self, report: Callable[[float], None] = lambda done: None, only: int | None = None
    ) -> Iterator[Objection]:
        """Judge from the top, going on below wrong nodes; or judge `only` one node."""
        problem, model, shape = self.problem, self.problem.model, self.shape
        samples = [problem.samples[t] for t in self.members]
        level, numbers = Level.roots(problem.dataset, model.options, samples), self.first[:-1]
        way = None if only is None else [0, *shape.child[shape.path(only)]]
        n_rows = len(level.row)
        while len(numbers):
            self._counts.append((numbers, level.counts))
            stopped = shape.is_leaf[numbers] & (level.stops > 0) & (level.sizes > 0)
            for stop, n in zip(STOPS, np.bincount(level.stops[stopped]).tolist(), strict=False):
                self.tally[True, Ruling("justified", str(stop))] += n
            wanted = (level.sizes > 0) & ~stopped
            if level.boxes is not None:  # nothing can be scored in a wrong tree's flat box
                wanted &= (level.boxes[0] < level.boxes[1]).all(axis=1)
            if way is not None:
                wanted &= numbers == (way[level.depth] if level.depth < len(way) else -1)
            if not wanted.any():
                return
            stops, level, numbers = level.stops[wanted], level.only(wanted), numbers[wanted]
            splits = shape.take(numbers)
            route = replace(splits, threshold=model.conventions.last_left(splits.threshold))
            children = level.descend(route, cuts=splits)
            if only in (None, numbers[0]):
                member = self.first.searchsorted(numbers, "right") - 1
                places = member + self.members.start, numbers - self.first[member]
                sizes = children.sizes * (children.counts.total > 0)
                rulings = LevelRulings(problem, level, places, stops, splits, route, sizes)
                self.unknown_draws += int(rulings.draws.unknown.sum())
                if self.ranks is not None and rulings.draws.unseeded:
                    self.ranks.add(level, places[0], rulings.own, rulings.standing_of_all())
                yield from rulings.objections(self.tally)
            level, numbers = children, splits.child
            report(len(self.members) * (1 - len(level.row) / n_rows))

    def true_trees(self) -> Iterator[Tree]:
        """After the walk: the subject's splits, with the counts and the box that are true."""
        numbers = np.concatenate([numbers for numbers, _ in self._counts])
        empty = Counts(np.zeros(2, np.int64), *np.zeros((2, 0), np.int64))
        found = Counts.join([*(counts for _, counts in self._counts), empty])
        place = np.full(len(self.shape), len(numbers))  # a node that no row reaches is empty
        place[numbers] = np.arange(len(numbers))
        for t, tree, own in zip(
            self.members, self.trees, np.split(place, self.first[1:-1]), strict=True
        ):
            yield Tree(tree.shape, found.take(own), self.problem.samples[t].box)
