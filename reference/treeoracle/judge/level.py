"""The rulings on the open nodes of a grouped level. Those that are plainly right pass in bulk."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from ..model.levels import STOPS, Level
from ..model.proposals import Standing
from ..model.shape import Kind, Shape
from ..spec.arrays import Ints, Mask
from ..spec.growth import reason_to_stop
from ..spec.node import Stop
from .candidates import NodeCandidates, disagreement
from .draws import settle_draws
from .examine import CANONICAL, TIED, UNLUCKY, ZERO_SUM, Examination
from .findings import Objection, Ruling, by_convention, worst
from .merging import may_be_merged
from .problem import Problem
from .sums import Noise
from .thresholds import GRADES
from .tracing import Traces

UNSORTED = {
    Kind.AT_MOST: Ruling(
        "tied", "missing.candidates", "mirrored split", "the present values go right"
    ),
    Kind.BY_VALUE: Ruling(
        "tied", "nominal.children", "unsorted children", "the values are not in order"
    ),
    Kind.ONE_OF: Ruling(
        "tied",
        "subset.candidates",
        "unsorted children",
        "the least value goes right, or it lists values that the node lacks",
    ),
}
NOT_BY_VALUE = Ruling(
    "wrong",
    "nominal.children",
    "wrong children",
    "a nominal split has one child for each value present, and at least two",
)
NOT_A_SUBSET = Ruling(
    "wrong",
    "subset.candidates",
    "wrong children",
    "a subset split has two children, and lists each value present for one of them",
)
PURE_SPLIT = by_convention("cancellation", Stop.PURE.value)
WRONG_SIDE = Ruling(
    "wrong",
    "missing.unseen",
    "wrong side for missing values",
    "the node saw no missing value, so one goes to the child with more rows; right, if equal",
)
ANY_SIDE = by_convention("any_missing_side", "missing.unseen")
FLAT = Ruling("wrong", "box.zero_width", "flat child", "a child has no width")
CHOICES = CANONICAL, TIED, UNLUCKY

Tally = Counter[tuple[bool, Ruling]]  # by whether the node is a leaf, and its ruling


class LevelRulings:
    """Arrays here have an entry per node. `places` has each one's tree, and its number there."""

    def __init__(
        self,
        problem: Problem,
        level: Level,
        places: tuple[Ints, Ints],
        stops: Ints,
        splits: Shape,
        route: Shape,
        child_sizes: Ints,
    ) -> None:
        self.problem, self.level, self.places = problem, level, places
        self.splits, self.stops = splits, stops
        self.conventions = problem.model.conventions
        self.search = problem.method.search(level)
        self.draws = settle_draws(problem.model, level, places, self.search.usable)
        self.traces = Traces(level, splits, route, child_sizes, self.conventions)
        self.illegal = self._illegal()
        own_splits = self.traces.own_splits
        self.own = np.where(own_splits.is_leaf, -1, splits.feature)
        self.comparison = self.search.compare(self.draws.competing, own_splits)

    def _illegal(self) -> dict[int, Ruling]:
        """The splits that could not be right, whatever they score. The last reason counts."""
        level, splits, nodes = self.level, self.splits, np.arange(len(self.level))
        smallest = self.traces.smallest
        least, found = level.options.min_samples_leaf, dict[int, Ruling]()

        def where(holds: Mask) -> list[int]:
            return list(nodes[holds & ~splits.is_leaf].tolist())

        if level.boxes is not None:
            m, M = (corner[nodes, splits.feature] for corner in level.boxes)
            found |= dict.fromkeys(where((splits.threshold <= m) | (splits.threshold >= M)), FLAT)
        for i in where(~self.draws.competing[nodes, splits.feature]):
            detail = f"the draw is {self.draws.competing[i].nonzero()[0].tolist()}"
            found[i] = Ruling("wrong", "draw.features", "feature not drawn", detail)
        for i in where(smallest < least):
            detail = f"a child has {smallest[i]} of the {least} rows that min_samples_leaf asks for"
            found[i] = Ruling("wrong", "split.min_samples_leaf", "child too small", detail)
        misfit = NOT_BY_VALUE if level.options.is_multiway else NOT_A_SUBSET
        found |= dict.fromkeys(where(self.traces.misfit | (splits.fan < 2)), misfit)
        for i in where(self.stops > 0):
            if stop := self._stop(i):
                found[i] = Ruling(
                    "wrong", stop, "should have been a leaf", f"{stop} ends growth here"
                )
        for i in where(smallest == 0):
            found[i] = Ruling("wrong", "split.nonempty", "empty child", "a child gets no rows")
        return found

    def _noise(self, i: int) -> Noise:
        return self.problem.noise(self.places[0].item(i), self.places[1].item(i))

    def _stop(self, i: int) -> str | None:
        """The rule that ends growth there. Under `cancellation` a pure node may look mixed."""
        level, stop = self.level, STOPS[self.stops[i]]
        if stop is Stop.PURE and self._noise(i).splits_pure(level.options.min_gain):
            stop = reason_to_stop(level.sizes.item(i), 2, level.depth_of(i), level.options)
        return None if stop is None else str(stop)

    def standing_of_all(self) -> Ints:
        """As in the comparison, but of every feature, whichever the node records."""
        everything = np.ones_like(self.draws.competing)
        if self.draws.competing.all():
            return self.comparison.standing
        search = self.problem.method.search(self.level)
        return search.compare(everything, self.traces.own_splits).standing

    def objections(self, tally: Tally) -> Iterator[Objection]:
        """Count every node, and yield those that fail."""
        trees, numbers = (place.tolist() for place in self.places)
        doubtful = self._pass_the_plain(tally)
        for depth in self.level.depths:
            for i, ruling in self.draws.faults.items():
                if depth.start <= i < depth.stop:
                    yield Objection(trees[i], numbers[i], ruling)
            for i in (doubtful[depth].nonzero()[0] + depth.start).tolist():
                yield from self._examine(i, trees[i], numbers[i], tally)

    def _examine(self, i: int, tree: int, number: int, tally: Tally) -> Iterator[Objection]:
        candidates = self.search.candidates(i)
        own = candidates.find(self.traces.own_splits.test(i))
        ruling, best = self._rule(i, candidates, own)
        candidates.check_ranking()
        tally[bool(self.splits.is_leaf[i]), ruling] += 1
        if ruling.fails(self.problem.strict):
            splits = [None if c is None else candidates.split(c) for c in (own, best)]
            yield Objection(tree, number, ruling, *splits)

    def _pass_the_plain(self, tally: Tally) -> Mask:
        """Count the nodes that pass as they stand, and return the others."""
        said, is_leaf, feature = self.comparison, self.splits.is_leaf, self.splits.feature
        n_better = (said.standing == Standing.BETTER.value).sum(axis=1)
        n_usable = (said.standing > 0).sum(axis=1)
        ended = is_leaf & (n_better == 0)
        for stop, holds in (Stop.NO_CANDIDATE, n_usable == 0), (Stop.MIN_GAIN, n_usable > 0):
            tally[True, Ruling("justified", stop.value)] += int((ended & holds).sum())

        # Unless its draw is known, a split needs only enough features that are no better.
        D = said.standing.shape[1]
        drawable = D if self.conventions.own_draws else n_usable
        needed = np.minimum(self.level.options.features_to_try(D), drawable)
        excused = self.draws.unknown & (drawable - n_better >= needed)
        is_tied = said.standing == Standing.TIED.value
        plain = is_tied[np.arange(len(feature)), feature] & ~is_leaf & said.gains_enough
        plain &= ((n_better == 0) | excused) & ~self.traces.unsorted & ~self.traces.wrong_side
        plain[list(self.illegal)] = False
        plain &= self.stops == 0
        is_first = said.is_first & (is_tied.argmax(axis=1) == feature)
        kinds = np.where(n_better > 0, 2, 1 - is_first) * len(GRADES) + self.traces.grade
        for kind in np.unique(kinds[plain]).tolist():
            ruling = worst(CHOICES[kind // len(GRADES)], GRADES[kind % len(GRADES)])
            if ruling.fails(self.problem.strict):
                plain &= kinds != kind
            else:
                tally[False, ruling] += int((plain & (kinds == kind)).sum())
        return np.asarray(~plain & ~ended)

    def _rule(
        self, i: int, candidates: NodeCandidates, own: int | None
    ) -> tuple[Ruling, int | None]:
        """The ruling on one node, and the candidate that it should have taken, if any."""
        if self.stops[i]:
            ruling = self.illegal.get(i) or (ZERO_SUM if own is None else PURE_SPLIT)
            return worst(ruling, *self._of_form(i)), None
        unknown = bool(self.draws.unknown[i])
        examination = Examination(candidates, self.conventions, unknown, self._noise(i))
        proposed = (self.comparison.standing[i] == Standing.BETTER.value).any()
        if proposed != examination.has_better(own):
            raise disagreement("whether a node has a better split")
        if self.splits.is_leaf[i]:
            ruling, best = examination.of_leaf()
            merges = self.conventions.merged_leaves and self.level.options.criterion.has_classes
            if merges and ruling.verdict == "premature":
                node = self.level.only(np.arange(len(self.level)) == i)
                if may_be_merged(self.problem, node):
                    return by_convention("merged_leaves", ruling.rule), best
            return ruling, best
        if i in self.illegal or (own is None and candidates.node.box is not None):
            return self.illegal.get(i, FLAT), examination.best
        if own is None:
            ruling, better = examination.of_zero_child(self.traces.own_splits.test(i))
            return worst(ruling, *self._of_form(i)), better
        choice, better = examination.of_split(own)
        grade, *others = self._of_form(i)
        return worst(choice, grade, examination.of_gain(own), *others), better

    def _of_form(self, i: int) -> list[Ruling]:
        """On a split's threshold, the order of its children and its side for missing values."""
        rulings = [GRADES[self.traces.grade[i]]]
        if self.traces.unsorted[i]:
            rulings.append(UNSORTED[Kind(self.splits.kind[i])])
        if self.traces.wrong_side[i]:
            rulings.append(ANY_SIDE if self.conventions.any_missing_side else WRONG_SIDE)
        return rulings
