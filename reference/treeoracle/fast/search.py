"""The exact optima of every open node: screen in floating point, then ask `spec`."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import cast

import numpy as np

from ..flat import offsets
from ..spec.decision import decision_gain, decision_split
from ..spec.density import density_gain, density_split
from ..spec.node import Floats, Ints, Mask
from ..spec.splits import Exact, Split, gains_enough
from ..spec.thresholds import midpoints
from .entropy import EntropyScreen, FixedPoint
from .gini import SQUARES_FIT, GiniScreen, TwoClassGiniScreen
from .levels import Level, Sample, blocks
from .loo import LooScreen
from .screens import Cuts, NominalScreen, Screen, U

ILLEGAL = -np.inf
LOWEST = np.finfo(np.float64).min


def screen_maker(sample: Sample) -> Callable[[Level], Screen]:
    if sample.options.is_density:
        return LooScreen
    if sample.options.criterion == "entropy":
        return partial(EntropyScreen, numbers=FixedPoint(sample))
    if sample.table.K == 2 and not sample.options.nominal and sample.N < SQUARES_FIT:
        return TwoClassGiniScreen
    return GiniScreen


def value_runs(level: Level, lane: int) -> tuple[Ints, Ints, Mask]:
    """The children that a nominal split would have in this lane.

    Returns each position's child, each segment's first child, and whether its split is legal.
    """
    x = level.values(slice(lane, lane + 1))[0]
    begins = np.append(True, x[1:] != x[:-1])
    begins[level.starts] = True
    child = begins.cumsum() - 1
    first_child = child[level.starts]
    smallest = np.minimum.reduceat(np.bincount(child), first_child)
    legal = (smallest < level.sizes) & (smallest >= level.sample.options.min_samples_leaf)
    return child, first_child, legal


class Search:
    """Every candidate of a level with its merit, and its exact score on demand."""

    def __init__(self, level: Level, screen: Screen) -> None:
        self.level, self.screen, self.sample = level, screen, level.sample
        self.merit: Floats = np.empty(level.order.shape)
        for lanes in blocks(*level.order.shape):
            self.merit[lanes] = screen.merits(lanes)
            if self.sample.table.has_repeats[level.features(lanes)].any():
                x = level.values(lanes).ravel()
                np.putmask(self.merit[lanes].ravel()[:-1], x[:-1] == x[1:], ILLEGAL)
        smaller_child = np.minimum(level.rows_left, level.rows_right)
        too_small = smaller_child < self.sample.options.min_samples_leaf
        self.merit[:, too_small.nonzero()[0]] = ILLEGAL
        if self.sample.options.nominal:
            self._screen_nominal(cast(NominalScreen, screen))

    def _screen_nominal(self, screen: NominalScreen) -> None:
        level, segments = self.level, np.arange(len(self.level.sizes))
        for lane, merit in enumerate(self.merit):
            nominal = self.sample.is_nominal[level.feature(np.full_like(segments, lane), segments)]
            if nominal.any():
                child, first_child, legal = value_runs(level, lane)
                children = self.sample.tally(child, level.order[lane], int(child[-1]) + 1)
                merit[level.spread(nominal)] = ILLEGAL
                legal &= nominal
                merit[level.starts[legal]] = screen.nominal_merits(children, first_child)[legal]

    def floor(self, merit: Floats) -> Floats:
        """Per segment: a candidate below this is illegal, or worse than one of `merit`."""
        return np.maximum(merit - self.screen.slack(np.where(merit > LOWEST, merit, 0)), LOWEST)

    def optima(self) -> Cuts:
        """All candidates with their node's best exact score, in the order of [ties.first]."""
        level = self.level
        top = np.fmax.reduceat(np.fmax.reduce(self.merit, axis=0), level.starts)
        floor = self.floor(top)
        # Written so that NaN survives.
        survivors = (~(self.merit < level.spread(floor))).ravel().nonzero()[0]
        lane, position = np.divmod(survivors, self.merit.shape[1])
        segment = level.segment[position]
        by_segment = segment.argsort(kind="stable")
        cuts = Cuts(segment, lane, position)[by_segment]
        bounds = offsets(np.bincount(segment, minlength=len(top)))

        # A node is settled if it has one survivor, or if all provably tie with its first.
        first = bounds[cuts.segment]
        settled = first == np.arange(len(cuts))
        if not settled.all():
            slack = self.screen.slack(top.clip(min=0))[cuts.segment]
            tied = self.screen.surely_tied(cuts, cuts[first], slack)
            if self.sample.options.nominal:
                numeric = ~self.sample.is_nominal[level.feature(cuts.lane, cuts.segment)]
                tied &= numeric & numeric[first]
            settled |= tied
        settled &= ~np.isnan(self.merit.take(survivors[by_segment]))
        if settled.all():
            return cuts
        keep = np.ones(len(cuts), bool)
        for contested in np.unique(cuts.segment[~settled]):
            entries = slice(bounds[contested], bounds[contested + 1])
            keep[entries] = self._exactly_best(cuts[entries])
        return cuts[keep]

    def _exactly_best(self, cuts: Cuts) -> list[bool]:
        places = list(zip(cuts.lane.tolist(), cuts.position.tolist(), strict=True))
        tables: list[Hashable] = list(places)
        if not self.sample.options.is_density:
            # Up to the order of children and of classes, equal counts mean equal scores.
            tables = [tuple(sorted(self.child_counts(*place))) for place in places]
            if len(set(tables)) == 1:
                return [True] * len(places)
        splits = {
            key: self.split(*place) for key, place in dict(zip(tables, places, strict=True)).items()
        }
        scores = {key: split.score for key, split in splits.items() if split is not None}
        best = min(scores.values(), default=None)
        return [key in scores and scores[key] == best for key in tables]

    def thresholds(self, cuts: Cuts) -> Floats:
        """The canonical threshold of each cut; NaN for a nominal split."""
        t = midpoints(*self.level.gap(cuts.lane, cuts.position))
        if self.sample.options.nominal:
            t[self.sample.is_nominal[self.level.feature(cuts.lane, cuts.segment)]] = np.nan
        return t

    def _feature(self, lane: int, segment: int) -> int:
        return lane if self.level.drawn is None else int(self.level.drawn[lane, segment])

    def child_counts(self, lane: int, position: int) -> list[tuple[int, ...]]:
        """For each child of a candidate, the counts of the classes present, in rising order."""
        level, table, weights = self.level, self.sample.table, self.sample.weights
        segment = level.segment[position]
        rows = level.rows(segment, lane)
        j, nl = self._feature(lane, segment), level.rows_left[position]
        parts = [rows[:nl], rows[nl:]]
        if self.sample.is_nominal[j]:
            parts = np.split(rows, np.diff(table.columns[j].take(rows)).nonzero()[0] + 1)
        children = []
        for part in parts:
            counts = np.bincount(
                table.labels.take(part), None if weights is None else weights[part]
            )
            counts = counts[counts.nonzero()].astype(np.int64, copy=False)
            counts.sort()
            children.append(tuple(counts.tolist()))
        return children

    def split(self, lane: int, position: int) -> Split | None:
        """A candidate as `spec` scores it; None if `spec` skips it."""
        segment, options = self.level.segment[position], self.sample.options
        j = self._feature(lane, segment)
        t = float(self.thresholds(Cuts(*np.array([[segment], [lane], [position]])))[0])
        counts = self.child_counts(lane, position)
        if not options.is_density:
            return decision_split(j, None if np.isnan(t) else t, counts, options)
        nl, nr = map(sum, counts)
        return density_split(j, t, nl, nr, self.level.box(segment), self.sample.N, options)

    def gain_enough(self, cuts: Cuts) -> Mask:
        """`spec.splits.gains_enough` for legal cuts, at most one in each segment."""
        options = self.sample.options
        if options.min_gain is None:
            return np.ones(len(cuts), bool)
        merit = np.full(len(self.level.sizes), np.nan)
        merit[cuts.segment] = self.merit[cuts.lane, cuts.position]
        slack, margin = self.screen.slack(merit), 2 * (2 * self.sample.table.D + 16) * U
        least, most = (self.screen.gain(merit + s)[cuts.segment] for s in (-slack, slack))
        enough: Mask = least * (1 - margin) > options.min_gain
        for i in (~enough & ~(most * (1 + margin) < options.min_gain)).nonzero()[0]:
            split = self.split(int(cuts.lane[i]), int(cuts.position[i]))
            assert split is not None
            enough[i] = gains_enough(self.gain(cuts.segment[i], split.score), options)
        return enough

    def gain(self, segment: int, score: Exact) -> Exact:
        level, N, options = self.level, self.sample.N, self.sample.options
        counts = list(level.generation.counts.of(level.nodes[segment]).values())
        if options.is_density:
            return density_gain(sum(counts), level.box(segment), score, N, options)
        return decision_gain(counts, score, N, options)
