"""Is there a candidate in this node that a right build would surely have preferred?"""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, partial

import numpy as np

from ..fast.search import ILLEGAL, LOWEST, Search
from ..inputs.conventions import to_float32
from ..spec.draws import features_to_try
from ..spec.node import Ints, Mask
from ..spec.splits import Exact, Split
from . import rounding

Place = tuple[int, int]  # a candidate's feature, and its position in the level
Test = Callable[[Exact], bool]  # would a rival with this score have been preferred?


@dataclass(frozen=True)
class Lens:
    """What the build is allowed not to see."""

    u: Fraction = rounding.BINARY64
    float32_inputs: bool = False
    min_gap: float = 0.0
    least_gain: Fraction | None = None  # a leaf may forgo a gain up to this
    draws_unknown: bool = False
    draws_any_feature: bool = False  # even one that has no legal cut

    @property
    def hides_cuts(self) -> bool:
        return self.float32_inputs or self.min_gap > 0 or self.draws_unknown


class Contest:
    """The candidates of one node."""

    def __init__(self, search: Search, segment: int, slack: float) -> None:
        self.search, self.segment, self.slack = search, segment, slack
        level = search.level
        self.start, self.end = int(level.starts[segment]), int(level.ends[segment])
        self.merit = search.merit[:, self.start : self.end]
        self.options, self.N = search.sample.options, search.sample.N
        self._splits: dict[Place, Split | None] = {}

    def split(self, place: Place) -> Split | None:
        if place not in self._splits:
            self._splits[place] = self.search.split(*place)
        return self._splits[place]

    def gain(self, score: Exact) -> Exact:
        return self.search.gain(self.segment, score)

    def score_range(self, place: Place, u: Fraction, *, for_gain: bool = False) -> rounding.Range:
        split, level = self.split(place), self.search.level
        assert split is not None
        if for_gain and rounding.cannot_round(
            self.search.child_counts(*place), self.N, self.options
        ):
            return split.score, split.score
        if self.options.is_density:
            steps = 6 * len(self.merit) + 48 if for_gain else 12
            return rounding.density_range(split, self.N, self.options, u, steps)
        n_classes = int(level.generation.counts.n_classes[level.nodes[self.segment]])
        return rounding.decision_range(split, n_classes, self.options, u * (1 + for_gain))

    def against_split(self, chosen: Place, lens: Lens) -> Place | None:
        """A candidate that beats the chosen one by more than rounding [rounding.score]."""
        lowest = cache(lambda: self.score_range(chosen, lens.u)[0])
        merit = self.search.merit[chosen]
        floor = LOWEST if np.isnan(merit) else merit - self.slack
        return self._objection(lambda score: score < lowest(), floor, lens, chosen)

    def against_leaf(self, lens: Lens) -> Place | None:
        """A candidate that gains enough, by more than rounding [rounding.gain]."""
        least = lens.least_gain
        return self._objection(lambda e: least is None or self.gain(e) > least, LOWEST, lens, None)

    def _objection(
        self, beats: Test, floor: float, lens: Lens, chosen: Place | None
    ) -> Place | None:
        visible = (self.merit != ILLEGAL) & ~self._merged(lens)
        rivals = visible & ~(self.merit < floor)
        own = None
        if chosen is not None:
            own = chosen[0]
            rivals[own, chosen[1] - self.start] = False
        first = partial(self._first, beats, rivals, lens.u, chosen is None)
        D = len(self.merit)
        if not lens.draws_unknown:
            return first(np.arange(D))

        # Some draw must explain the node: its own feature, and enough that do no better.
        if own is not None and (better := first(np.array([own]))):
            return better
        drawable = np.ones(D, bool) if lens.draws_any_feature else visible.any(axis=1)
        needed = min(features_to_try(D, self.options), int(drawable.sum()))
        harmless = drawable & ~rivals.any(axis=1)
        if own is not None:
            harmless[own] = True
        # A draw from all features goes on until it has one that varies, if there is one.
        varies = self._varies(lens) if own is None and lens.draws_any_feature else drawable
        objection = None
        for j in np.argsort(np.fmax.reduce(self.merit, axis=1)):
            if harmless.sum() >= needed and (harmless & varies).any():
                return None
            if drawable[j] and not harmless[j]:
                better = first(np.array([j]))
                harmless[j], objection = better is None, better or objection
        return None if harmless.sum() >= needed and (harmless & varies).any() else objection

    def _first(
        self, beats: Test, rivals: Mask, u: Fraction, for_gain: bool, features: Ints
    ) -> Place | None:
        """Try the rivals on these features from the highest merit down."""
        lane, position = rivals[features].nonzero()
        lane = features[lane]
        merits = self.merit[lane, position]
        floor = LOWEST
        for i in np.argsort(-np.where(np.isnan(merits), np.inf, merits), kind="stable"):
            if merits[i] < floor:
                break
            rival = int(lane[i]), self.start + int(position[i])
            split = self.split(rival)
            if split is None:
                continue
            highest = self.score_range(rival, u, for_gain=for_gain)[1]
            if highest is not None and beats(highest):
                return rival
            if not beats(split.score):  # then neither does anything worse
                floor = max(floor, merits[i] - self.slack)
        return None

    def _merged(self, lens: Lens) -> Mask:
        """The cuts between values that the build takes for equal."""
        merged = np.zeros(self.merit.shape, bool)
        if lens.float32_inputs or lens.min_gap:
            features = np.arange(len(self.merit))[:, None]
            rows = self.search.level.order[:, self.start : self.end]
            x = self.search.sample.table.values(features, rows)
            reach = x + lens.min_gap
            if lens.float32_inputs:  # such a build may also add the gap in float32
                x = to_float32(x)
                reach = np.maximum(x + lens.min_gap, to_float32(x + np.float32(lens.min_gap)))
            merged[:, :-1] = x[:, 1:] <= reach[:, :-1]
            merged[self.search.sample.is_nominal] = False
        return merged

    def _varies(self, lens: Lens) -> Mask:
        rows = self.search.level.order[:, [self.start, self.end - 1]]
        x = self.search.sample.table.values(np.arange(len(rows))[:, None], rows)
        x = to_float32(x) if lens.float32_inputs else x
        return np.asarray(x[:, 1] > x[:, 0] + lens.min_gap / 2)
