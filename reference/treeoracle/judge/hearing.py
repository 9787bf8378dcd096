"""The rulings on the open nodes of one level."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..fast.levels import Generation
from ..fast.search import ILLEGAL, Search
from ..flat import LEAF, Shape
from ..spec.node import Ints, Mask
from ..spec.splits import Split
from .contest import Contest, Place
from .draws import Draws
from .examine import examine_choice, examine_gain, examine_leaf
from .findings import FAULTS, UNCANONICAL, Ruling
from .thresholds import EXACT, GRADES, grade
from .trial import Skipped, Trial

CANONICAL = Ruling("canonical", "split.best")
TIED = Ruling("tied", "ties.first", "tied split", "an earlier candidate has the same score")
UNSORTED = Ruling("tied", "nominal.children", "unsorted children", "the values are not in order")
NO_CANDIDATE = Ruling("justified", "stop.no_candidate")
TOO_LITTLE_GAIN = Ruling("justified", "stop.min_gain")
SEVERITY = ("canonical", "justified", *UNCANONICAL, *FAULTS)

Tally = Counter[tuple[bool, Ruling]]  # by whether the node is a leaf, and its ruling


@dataclass(frozen=True)
class Objection:
    segment: int
    ruling: Ruling
    chosen: Split | None = None
    best: Split | None = None


class Hearing:
    """Arrays here have an entry per segment of the level."""

    def __init__(
        self, trial: Trial, search: Search, draws: Draws, splits: Shape, children: Generation
    ) -> None:
        self.trial, self.search, self.draws = trial, search, draws
        self.conventions, self.options = trial.record.conventions, search.sample.options
        self.level = level = search.level
        self.splits = splits.take(level.nodes)
        self.is_leaf = self.splits.feature == LEAF
        self.stopped = ~level.generation.may_split()[level.nodes]
        if not draws.allowed.all():
            search.merit[~level.spread(draws.allowed)] = ILLEGAL
        if trial.skipped is not None:
            search.merit[self._untried(trial.skipped)] = ILLEGAL
        self._trace_splits(splits, children)
        self._find_optima()

    def _trace_splits(self, splits: Shape, children: Generation) -> None:
        """What each split did with its rows, and so which candidate it is."""
        level = self.level
        parent = np.full(len(splits), -1)
        parent[level.nodes] = np.arange(len(level.nodes))
        heard = parent[splits.owner] >= 0
        segment, sizes = parent[splits.owner][heard], children.sizes[heard]
        self.smallest = level.sizes.copy()
        np.minimum.at(self.smallest, segment, sizes)
        self.handed_on = np.bincount(segment, sizes, len(level.sizes))
        self.is_cut = ~np.isnan(self.splits.threshold) & (self.smallest > 0)
        nl = np.append(children.sizes, 0)[splits.first[level.nodes]]
        self.position = level.starts + np.where(self.is_cut, nl - 1, 0)

        cut = self.is_cut.nonzero()[0]
        self.grade = np.full(len(level.sizes), EXACT)
        a, b = level.gap(self.splits.feature[cut], self.position[cut])
        self.grade[cut] = grade(self.splits.threshold[cut], a, b, self.conventions)

    def _find_optima(self) -> None:
        """A candidate is known here by its flat index in the merits."""
        level, search = self.level, self.search
        optima, length = search.optima(), search.merit.shape[1]
        indices = optima.lane * length + optima.position
        firsts = optima.firsts()
        self.best = np.full(len(level.sizes), search.merit.size)
        self.best[firsts.segment] = firsts.lane * length + firsts.position
        self.best_gains_enough = np.zeros(len(level.sizes), bool)
        self.best_gains_enough[firsts.segment] = search.gain_enough(firsts)
        self.chosen = self.splits.feature * length + self.position
        self.is_optimal = np.zeros(len(level.sizes), bool)
        self.is_optimal[optima.segment[indices == self.chosen[optima.segment]]] = True

    def _untried(self, skipped: Skipped) -> Mask:
        level, legal, first = self.level, self.search.merit != ILLEGAL, skipped.end == "first"
        if skipped.by_row:
            rows = level.rows_left if first else level.rows_right
            return np.asarray(legal & (rows == self.options.min_samples_leaf))
        count = legal.cumsum(axis=1)
        lowest, highest = (count - legal)[:, level.starts] + 1, count[:, level.ends - 1]
        spared = (lowest == highest) & skipped.unless_alone
        return np.asarray(
            (count == level.spread(lowest if first else highest)) & ~level.spread(spared)
        )

    def hear(self, tally: Tally, wanted: Mask) -> Iterator[Objection]:
        """Count every wanted node, and yield those that fail."""
        for segment in self._pass_the_plain(tally, wanted).nonzero()[0].tolist():
            contest = Contest(self.search, segment, self._slack[segment])
            leaf = bool(self.is_leaf[segment])
            if leaf:
                ruling, better = examine_leaf(
                    contest, self.conventions, self.draws.unknown[segment]
                )
            else:
                ruling, better = self._rule_split(contest)
            tally[leaf, ruling] += 1
            if self._fails(ruling):
                yield self._objection(contest, ruling, better)

    def _pass_the_plain(self, tally: Tally, wanted: Mask) -> Mask:
        """Count the nodes that pass without a contest, and return the others."""
        plain = wanted & self.is_cut & self.is_optimal & ~self.stopped & self.best_gains_enough
        if self.options.is_density:  # off the midpoint, a child may have lost its width
            plain &= self.grade == EXACT
        ended = wanted & self.is_leaf & ~self.best_gains_enough
        has_candidate = self.best < self.search.merit.size
        tally[True, NO_CANDIDATE] += int((ended & ~has_candidate).sum())
        tally[True, TOO_LITTLE_GAIN] += int((ended & has_candidate).sum())
        doubtful: Mask = wanted & ~ended
        for first in (True, False):
            for g, placing in enumerate(GRADES):
                ruling = _worst(CANONICAL if first else TIED, placing)
                if not self._fails(ruling):
                    alike = plain & ((self.chosen == self.best) == first) & (self.grade == g)
                    tally[False, ruling] += int(alike.sum())
                    doubtful &= ~alike
        return doubtful

    def _objection(self, contest: Contest, ruling: Ruling, better: Place | None) -> Objection:
        segment, chosen, best = contest.segment, None, None
        if not self.is_leaf[segment] and self.smallest[segment] > 0:
            place = self._place(self.chosen[segment])
            chosen = None if self.search.merit[place] == ILLEGAL else contest.split(place)
        if self.best[segment] < self.search.merit.size and not self.stopped[segment]:
            best = contest.split(better or self._place(self.best[segment]))
        return Objection(segment, ruling, chosen, best)

    def _fails(self, ruling: Ruling) -> bool:
        return ruling.verdict in FAULTS or (self.trial.strict and ruling.verdict in UNCANONICAL)

    @cached_property
    def _slack(self) -> list[float]:
        """The screen's slack at the largest merit of each node, which holds for all of them."""
        merit = self.search.merit
        sizes = np.where(np.isfinite(merit), abs(merit), 0).max(axis=0)
        largest = np.maximum.reduceat(sizes, self.level.starts)
        return list(self.search.screen.slack(largest).tolist())

    def _place(self, index: Ints) -> Place:
        return divmod(int(index), len(self.level.segment))

    def _rule_split(self, contest: Contest) -> tuple[Ruling, Place | None]:
        segment, better = contest.segment, None
        chosen = self._place(self.chosen[segment])
        if illegal := self._illegal(contest, chosen):
            return illegal, None
        if self.is_optimal[segment]:
            choice = CANONICAL if self.chosen[segment] == self.best[segment] else TIED
        else:
            unknown = self.draws.unknown[segment]
            choice, better = examine_choice(contest, chosen, self.conventions, unknown)
        rulings = [choice, GRADES[self.grade[segment]]]
        values = self.splits.value[self.splits.first[segment] : self.splits.first[segment + 1]]
        if (values[1:] < values[:-1]).any():
            rulings.append(UNSORTED)
        if self.options.min_gain is not None:
            rulings.append(examine_gain(contest, chosen, self.conventions) or CANONICAL)
        return _worst(*rulings), better

    def _illegal(self, contest: Contest, chosen: Place) -> Ruling | None:
        """Why the split could not be right, whatever it scores."""
        segment, level, least = contest.segment, self.level, self.options.min_samples_leaf
        node, j, smallest = level.nodes[segment], chosen[0], int(self.smallest[segment])
        if smallest == 0:
            return Ruling("wrong", "split.nonempty", "empty child", "a child gets no rows")
        for rule, holds in level.generation.stops.items() if self.stopped[segment] else ():
            if np.broadcast_to(holds, level.generation.sizes.shape)[node]:
                return Ruling("wrong", rule, "should have been a leaf", f"{rule} ends growth here")
        if self.handed_on[segment] < level.sizes[segment] or self.splits.fan[segment] < 2:
            detail = "a nominal split has one child for each value present, and at least two"
            return Ruling("wrong", "nominal.children", "wrong children", detail)
        if smallest < least:
            detail = f"a child has {smallest} of the {least} rows that min_samples_leaf asks for"
            return Ruling("wrong", "split.min_samples_leaf", "child too small", detail)
        if not self.draws.allowed[j, segment]:
            drawn = self.draws.allowed[:, segment].nonzero()[0].tolist()
            return Ruling("wrong", "draw.features", "feature not drawn", f"the draw is {drawn}")
        if self.search.merit[chosen] == ILLEGAL:
            return Ruling("wrong", "split.best", "cut not tried", "this cut is supposed untried")
        if self.options.is_density:
            m, M = (corner[j] for corner in level.box(segment))
            if contest.split(chosen) is None or not m < self.splits.threshold[segment] < M:
                return Ruling("wrong", "box.zero_width", "flat child", "a child has no width")
        return None


def _worst(*rulings: Ruling) -> Ruling:
    return max(rulings, key=lambda ruling: SEVERITY.index(ruling.verdict))
