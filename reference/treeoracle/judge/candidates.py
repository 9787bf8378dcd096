"""The candidates of one node, scored from its rows in `spec`'s arithmetic."""

from functools import cached_property

import numpy as np

from ..model.errors import InternalError
from ..model.proposals import Ranking, Standing
from ..spec.arrays import Floats, Ints, Mask
from ..spec.bits import Exact
from ..spec.node import Node
from ..spec.options import Options
from ..spec.splits import AtMost, ByValue, Split, Summary, Test
from ..spec.thresholds import midpoints


def list_candidates(node: Node, options: Options, features: Mask) -> Ranking:
    """Those of these features, none of them ranked."""
    feature: list[int] = []
    gaps: list[Floats] = [np.zeros((2, 0))]
    for j in features.nonzero()[0].tolist():
        dj, n_rows = np.unique(node.data[:, j], return_counts=True)
        if j in options.nominal:
            cuts = np.flatnonzero(len(dj) > 1 and options.enough_rows(n_rows))
        else:
            left = n_rows.cumsum()[:-1]
            smaller = np.minimum(left, len(node.data) - left)
            cuts = np.flatnonzero(smaller >= options.min_samples_leaf)
        feature += [j] * len(cuts)
        gaps.append(dj[np.array([cuts, cuts + 1])])
    below, above = np.concatenate(gaps, axis=1)
    return Ranking(np.array(feature, np.int64), below, above, np.full(len(feature), np.nan), 0)


class NodeCandidates:
    """A candidate is known by its index in the ranking, which only says where to look first."""

    def __init__(self, node: Node, N: int, options: Options, ranking: Ranking) -> None:
        self.node, self.N, self.options, self.ranking = node, N, options, ranking
        self.scored: dict[int, Split | None] = {}
        self.is_numeric: Mask = np.ones(len(ranking.feature), bool)
        for j in options.nominal:
            self.is_numeric[ranking.feature == j] = False
        self._labels = np.zeros(len(node.data), np.int64) if node.labels is None else node.labels

    def __len__(self) -> int:
        return len(self.ranking.feature)

    @cached_property
    def thresholds(self) -> Floats:
        return midpoints(self.ranking.below, self.ranking.above)

    def find(self, j: int, below: float) -> int | None:
        """The legal candidate of feature j that sends the values up to `below` left, if any."""
        same = (self.ranking.feature == j) & (~self.is_numeric | (self.ranking.below == below))
        return next((c for c in same.nonzero()[0].tolist() if self.split(c) is not None), None)

    def split(self, c: int) -> Split | None:
        """None if the criterion cannot score it, which makes it illegal."""
        if c not in self.scored:
            j = self.ranking.feature.item(c)
            x = self.node.data[:, j]
            test: Test = AtMost(j, self.thresholds.item(c))
            if not self.is_numeric[c]:
                test = ByValue(j, tuple(np.unique(x).tolist()))
            branch = test.branch(x)
            children = [self._summary(branch == i) for i in range(test.n_children)]
            criterion, box = self.options.criterion, self.node.box
            # Under `weightless_rows_count` a child may have rows, and yet no weight.
            self.scored[c] = criterion.split(test, children, self.N, box) if all(children) else None
        return self.scored[c]

    def score(self, c: int) -> Exact:
        """Of a legal candidate."""
        split = self.split(c)
        assert split is not None
        return split.score

    @cached_property
    def summary(self) -> Summary:
        return self._summary(np.ones(len(self._labels), bool))

    def _summary(self, rows: Mask) -> Summary:
        counts = np.bincount(self._labels, self.node.row_weights * rows)
        return tuple(map(int, counts[counts > 0].tolist()))

    def gain(self, score: Exact) -> Exact:
        return self.options.criterion.gain(self.summary, score, self.N, self.node.box)

    def gains_enough(self, c: int) -> bool:
        return self.options.min_gain is None or self.options.enough_gain(self.gain(self.score(c)))

    def is_usable(self, j: int) -> bool:
        return any(map(self.split, np.flatnonzero(self.ranking.feature == j).tolist()))

    def optima(self, among: Ints | None = None) -> list[int]:
        """The legal candidates with the lowest score, in the order of [ties.first]."""
        among = np.arange(len(self)) if among is None else among
        merit = self.ranking.merit[among]
        floor = np.fmax.reduce(merit, initial=-np.inf) - self.ranking.slack
        scores = {c: self.score(c) for c in among[~(merit < floor)].tolist() if self.split(c)}
        lowest = min(scores.values(), default=None)
        return [c for c, score in scores.items() if score is lowest or score == lowest]

    def standing(self, j: int, own: int | None) -> tuple[Standing, bool]:
        """How feature j stands to the candidate `own`, and whether that is j's first optimum."""
        best = next(iter(self.optima(np.flatnonzero(self.ranking.feature == j))), None)
        if best is None:
            return Standing.ABSENT, False
        if own is None:
            return Standing.BETTER if self.gains_enough(best) else Standing.WORSE, False
        if best == own or self.score(best) == self.score(own):
            return Standing.TIED, best == own
        return Standing.BETTER if self.score(best) < self.score(own) else Standing.WORSE, False

    def check_ranking(self) -> None:
        """No candidate that has been scored may rank far below one that is no better."""
        merit = self.ranking.merit
        ranked = [c for c in self.scored if not np.isnan(merit[c])]
        if not all(map(self.split, ranked)):
            raise disagreement("an illegal candidate is ranked")
        lowest = np.inf  # the least merit among those that score no worse
        for c in sorted(ranked, key=lambda c: (self.score(c), merit[c])):
            lowest = min(lowest, merit[c])
            if lowest < merit[c] - self.ranking.slack:
                raise disagreement("a candidate is ranked below a worse one")


def disagreement(what: str) -> InternalError:
    return InternalError(
        f"the fast search and exact arithmetic disagree: {what}. This is a fault of treeoracle's, "
        "so there is no verdict; judge with --exhaustive (in Python, exhaustive=True)"
    )
