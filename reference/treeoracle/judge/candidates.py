"""The candidates of one node, scored from its rows in `spec`'s arithmetic."""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np

from ..exact.arrays import Ints, Mask
from ..exact.bits import Exact
from ..exact.rationals import Amount
from ..exact.thresholds import midpoints
from ..model.errors import InternalError
from ..model.proposals import Ranking, Standing
from ..spec.missing import with_missing_side
from ..spec.node import Node
from ..spec.options import Options
from ..spec.splits import PRESENT, AtMost, ByValue, OneOf, Split, Summary, Test
from .scoring import ANY_TEST, Scorer


class NodeCandidates:
    """A candidate is known by its index in the ranking, which only says where to look first."""

    def __init__(self, node: Node, N: Amount, options: Options, ranking: Ranking) -> None:
        self.node, self.N, self.options, self.ranking = node, N, options, ranking
        self.copies: Ints | None = None  # per row, where one may stand for several
        self.scored: dict[int, Split | None] = {}  # their tests may be ANY_TEST
        self.ranges: dict[object, tuple[Split, tuple[Exact, Exact | None]]] = {}  # for `rounding`
        self._optima: list[int] = []

    def __len__(self) -> int:
        return len(self.ranking.feature)

    @cached_property
    def n_rows(self) -> int:
        return len(self.node.data) if self.copies is None else int(self.copies.sum())

    @property
    def is_numeric(self) -> Mask:
        numeric = np.ones(self.node.data.shape[1], bool)
        for j in self.options.nominal:
            numeric[j] = False
        return numeric.take(self.ranking.feature)

    def of_feature(self, j: int) -> Ints:
        return np.arange(*self.ranking.feature.searchsorted((j, j + 1)).tolist())

    def find(self, test: Test | None) -> int | None:
        """The legal candidate that parts the rows as a test does, if any.

        The test is as `Search.compare` takes it. Of the partitions that a ranking leaves out,
        because they cannot win, this one is added.
        """
        if test is None:
            return None
        ranking, own = self.ranking, self.of_feature(test.feature)
        same = own.tolist() if isinstance(test, ByValue) else []
        if isinstance(test, AtMost):
            there = own[ranking.below.take(own) == test.threshold].tolist()
            same = [c for c in there if self._sends_missing_left(c) == test.missing_left]
        elif isinstance(test, OneOf) and len(own):
            same = [c for c in own.tolist() if ranking.subsets[c] == test]
            same = same or [self._add(test, own.item(-1) + 1)]
        return next(filter(self.is_legal, same), None)

    def _add(self, test: OneOf, c: int) -> int:
        """Put it in the ranking at c, unranked."""
        old = self.ranking
        self.ranking = Ranking(
            np.insert(old.feature, c, test.feature),
            np.insert(old.below, c, 0),
            np.insert(old.above, c, 0),
            np.insert(old.merit, c, np.nan),
            old.slack,
            None if old.missing_left is None else np.insert(old.missing_left, c, False),
            {i + (i >= c): other for i, other in old.subsets.items()} | {c: test},
        )
        self.scored = {i + (i >= c): split for i, split in self.scored.items()}
        self._optima = []
        return c

    def _sends_missing_left(self, c: int) -> bool:
        return self.ranking.missing_left is not None and self.ranking.missing_left.item(c)

    def test(self, c: int) -> Test:
        ranking, j, gap = self.ranking, self.ranking.feature.item(c), slice(c, c + 1)
        x = self.node.data[:, j]
        if j in self.options.nominal:
            return ranking.subsets.get(c) or ByValue(j, tuple(np.unique(x).tolist()))
        if ranking.above.item(c) == PRESENT:
            return AtMost(j, PRESENT)
        t = midpoints(ranking.below[gap], ranking.above[gap]).item()
        cut = AtMost(j, t, self._sends_missing_left(c))
        if not self.options.missing:
            return cut
        return with_missing_side(cut, x if self.copies is None else x.repeat(self.copies))

    def split(self, c: int) -> Split | None:
        """None if it is not legal."""
        scored = self._scored(c)
        if scored is not None and scored.test is ANY_TEST:
            scored = self.scored[c] = replace(scored, test=self.test(c))
        return scored

    def splits(self, own: int | None, best: int | None) -> tuple[Split | None, Split | None]:
        """For an objection."""
        return None if own is None else self.split(own), None if best is None else self.split(best)

    def parts(self, c: int) -> Split:
        """The split of a legal candidate, for a caller that will not look at its test."""
        scored = self._scored(c)
        assert scored is not None
        return scored

    def is_legal(self, c: int) -> bool:
        return self._scored(c) is not None

    def score(self, c: int) -> Exact:
        """Of a legal candidate."""
        return self.parts(c).score

    def _scored(self, c: int) -> Split | None:
        if c not in self.scored:
            j = self.ranking.feature.item(c)
            if j in self.options.nominal or self.node.box is not None:
                self.scored[c] = self.scorer.of_test(self.test(c))
            else:
                cut = j, self.ranking.below.item(c), self._sends_missing_left(c)
                self.scored[c] = self.scorer.of_cut(*cut)
        return self.scored[c]

    @cached_property
    def scorer(self) -> Scorer:
        return Scorer(self.node, self.N, self.options)

    @property
    def summary(self) -> Summary:
        return self.scorer.summaries.whole

    def gain(self, score: Exact) -> Exact:
        return self.options.criterion.gain(self.summary, score, self.N, self.node.box)

    def gains_enough(self, c: int) -> bool:
        return self.options.min_gain is None or self.options.enough_gain(self.gain(self.score(c)))

    def is_usable(self, j: int) -> bool:
        return any(map(self.is_legal, self.of_feature(j).tolist()))

    def contenders(self, among: Ints) -> Ints:
        """Those that the ranking does not rule out as the best of these."""
        merit = self.ranking.merit[among]
        floor = np.fmax.reduce(merit, initial=-np.inf) - self.ranking.slack
        return among.compress(~(merit < floor))

    def optima(self, among: Ints | None = None) -> list[int]:
        """The legal candidates with the lowest score, in the order of [ties.first]."""
        if among is None:
            self._optima = self._optima or self.optima(np.arange(len(self)))
            return self._optima
        legal = list(filter(self.is_legal, self.contenders(among).tolist()))
        if len(legal) < 2:
            return legal
        scores = list(map(self.score, legal))
        distinct = {id(score): score for score in scores}  # exact comparisons are dear
        lowest = min(distinct.values())
        is_lowest = {key: score is lowest or score == lowest for key, score in distinct.items()}
        return [c for c, score in zip(legal, scores, strict=True) if is_lowest[id(score)]]

    def standing(self, j: int, own: int | None) -> tuple[Standing, bool]:
        """How feature j stands to the candidate `own`, and whether that is j's first optimum."""
        best = next(iter(self.optima(self.of_feature(j))), None)
        if best is None:
            return Standing.ABSENT, False
        if own is None:
            return Standing.BETTER if self.gains_enough(best) else Standing.WORSE, False
        if best == own or self.score(best) == self.score(own):
            return Standing.TIED, best == own
        return Standing.BETTER if self.score(best) < self.score(own) else Standing.WORSE, False

    def check_ranking(self) -> None:
        """No candidate that has been scored may rank far below one that is no better."""
        merits = ((self.ranking.merit.item(c), c) for c in self.scored)
        ranked = sorted(pair for pair in merits if not math.isnan(pair[0]))
        if not all(self.is_legal(c) for _, c in ranked):
            raise disagreement("an illegal candidate is ranked")
        n_below, lowest = 0, None  # those that rank far below this one, and their best score
        for merit, c in ranked:
            while ranked[n_below][0] < merit - self.ranking.slack:
                score = self.score(ranked[n_below][1])
                n_below, lowest = n_below + 1, score if lowest is None else min(lowest, score)
            if lowest is not None and not self.score(c) < lowest:
                raise disagreement("a candidate is ranked below a worse one")


def disagreement(what: str) -> InternalError:
    return InternalError(
        f"the fast search and exact arithmetic disagree: {what}. This is a fault of treeoracle's, "
        "so there is no verdict; judge with --exhaustive (in Python, exhaustive=True)"
    )
