"""The candidates of one node, scored from its rows in `spec`'s arithmetic."""

from functools import cached_property, lru_cache

import numpy as np

from ..model.errors import InternalError
from ..model.proposals import Ranking, Standing
from ..spec.arrays import Floats, Ints, Mask
from ..spec.bits import Exact
from ..spec.criteria import Criterion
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
        self._n_classes = int(self._labels.max()) + 1

    def __len__(self) -> int:
        return len(self.ranking.feature)

    def of_feature(self, j: int) -> Ints:
        return np.arange(*self.ranking.feature.searchsorted([j, j + 1]))

    def find(self, j: int, below: float) -> int | None:
        """The legal candidate of feature j that sends the values up to `below` left, if any."""
        own = self.of_feature(j)
        same = own if j in self.options.nominal else own[self.ranking.below[own] == below]
        return next((c for c in same.tolist() if self.split(c) is not None), None)

    def split(self, c: int) -> Split | None:
        """None if the criterion cannot score it, which makes it illegal."""
        if c not in self.scored:
            j, gap = self.ranking.feature.item(c), slice(c, c + 1)
            x = self.node.data[:, j]
            test: Test
            if j in self.options.nominal:
                test = ByValue(j, tuple(np.unique(x).tolist()))
            else:
                test = AtMost(j, midpoints(self.ranking.below[gap], self.ranking.above[gap]).item())
            children, box = self._summaries(test.branch(x), test.n_children), self.node.box
            if not all(children):  # under `weightless_rows_count`, rows need not have weight
                self.scored[c] = None
            elif box is None:
                self.scored[c] = Split(test, children, _errors(self.options.criterion, children))
            else:
                self.scored[c] = self.options.criterion.split(test, children, self.N, box)
        return self.scored[c]

    def score(self, c: int) -> Exact:
        """Of a legal candidate."""
        split = self.split(c)
        assert split is not None
        return split.score

    @cached_property
    def summary(self) -> Summary:
        return self._summaries(np.zeros_like(self._labels), 1)[0]

    def _summaries(self, child: Ints, n_children: int) -> tuple[Summary, ...]:
        """For each child, the weights of the classes that it holds."""
        K, weights = self._n_classes, self.node.row_weights
        if n_children == 2:
            table = np.bincount(child * K + self._labels, weights, 2 * K).reshape(2, K).tolist()
        else:  # whose table could be far larger than the node
            rows = (np.bincount(self._labels, weights * (child == i)) for i in range(n_children))
            table = [counts[counts > 0].tolist() for counts in rows]
        return tuple(tuple(map(int, filter(None, counts))) for counts in table)

    def gain(self, score: Exact) -> Exact:
        return self.options.criterion.gain(self.summary, score, self.N, self.node.box)

    def gains_enough(self, c: int) -> bool:
        return self.options.min_gain is None or self.options.enough_gain(self.gain(self.score(c)))

    def is_usable(self, j: int) -> bool:
        return any(map(self.split, self.of_feature(j).tolist()))

    def contenders(self, among: Ints) -> Ints:
        """Those that the ranking does not rule out as the best of these."""
        merit = self.ranking.merit[among]
        floor = np.fmax.reduce(merit, initial=-np.inf) - self.ranking.slack
        return among.compress(~(merit < floor))

    def optima(self, among: Ints | None = None) -> list[int]:
        """The legal candidates with the lowest score, in the order of [ties.first]."""
        among = np.arange(len(self)) if among is None else among
        scores = {c: self.score(c) for c in self.contenders(among).tolist() if self.split(c)}
        lowest = min(scores.values(), default=None)
        return [c for c, score in scores.items() if score is lowest or score == lowest]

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
        merit = self.ranking.merit
        ranked = [c for c in self.scored if not np.isnan(merit[c])]
        if not all(map(self.split, ranked)):
            raise disagreement("an illegal candidate is ranked")
        lowest = np.inf  # the least merit among those that score no worse
        for c in sorted(ranked, key=lambda c: (self.score(c), merit[c])):
            lowest = min(lowest, merit[c])
            if lowest < merit[c] - self.ranking.slack:
                raise disagreement("a candidate is ranked below a worse one")


@lru_cache(maxsize=1 << 12)
def _errors(criterion: Criterion, children: tuple[Summary, ...]) -> tuple[Exact, ...]:
    """Without a box they follow from the counts alone, which small nodes keep repeating."""
    split = criterion.split(AtMost(0, 0), children, sum(map(sum, children)), None)
    assert split is not None
    return split.errors


def disagreement(what: str) -> InternalError:
    return InternalError(
        f"the fast search and exact arithmetic disagree: {what}. This is a fault of treeoracle's, "
        "so there is no verdict; judge with --exhaustive (in Python, exhaustive=True)"
    )
