"""The candidates of one node, scored from its rows in `spec`'s arithmetic."""

from functools import cached_property, lru_cache

import numpy as np

from ..model.errors import InternalError
from ..model.proposals import Ranking, Standing
from ..spec.arrays import Floats, Ints, Mask
from ..spec.bits import Exact
from ..spec.choice import score
from ..spec.criteria import Criterion
from ..spec.missing import with_missing_side
from ..spec.node import Node
from ..spec.options import Options
from ..spec.rationals import Rationals
from ..spec.splits import PRESENT, Amount, AtMost, ByValue, OneOf, Split, Summary, Test
from ..spec.subsets import subsets_of
from ..spec.thresholds import midpoints


def list_candidates(node: Node, options: Options, features: Mask) -> Ranking:
    """Those of these features, none of them ranked."""
    feature: list[int] = []
    gaps: list[Floats] = [np.zeros((3, 0))]
    subsets: dict[int, OneOf] = {}
    for j in features.nonzero()[0].tolist():
        if j not in options.nominal:
            own = _cuts(node.data[:, j], options.min_samples_leaf)
        elif options.is_multiway:
            _, n_rows = np.unique(node.data[:, j], return_counts=True)
            own = np.zeros((3, int(len(n_rows) > 1 and options.enough_rows(n_rows))))
        else:
            tests = subsets_of(node, j, options)
            subsets |= dict(enumerate(tests, len(feature)))
            own = np.zeros((3, len(tests)))
        feature += [j] * own.shape[1]
        gaps.append(own)
    below, above, side = np.concatenate(gaps, axis=1)
    merit = np.full(len(feature), np.nan)
    return Ranking(np.array(feature, np.int64), below, above, merit, 0, side > 0, subsets)


def _cuts(x: Floats, least: int) -> Floats:
    """A column for each that leaves enough rows: below, above, and 1 if NaN goes left."""
    dj, n_rows = np.unique(np.where(np.isnan(x), PRESENT, x), return_counts=True)
    cuts, left = np.array([dj[:-1], dj[1:], np.zeros(len(dj) - 1)]), n_rows.cumsum()[:-1]
    if dj[-1] == PRESENT:  # [missing.candidates]
        cuts = np.append(cuts, cuts[:, :-1] + [[0], [0], [1]], axis=1)
        left = np.append(left, left[:-1] + n_rows[-1])
    return cuts.compress(np.minimum(left, len(x) - left) >= least, axis=1)


class NodeCandidates:
    """A candidate is known by its index in the ranking, which only says where to look first."""

    def __init__(self, node: Node, N: Amount, options: Options, ranking: Ranking) -> None:
        self.node, self.N, self.options, self.ranking = node, N, options, ranking
        self.scored: dict[int, Split | None] = {}
        self.is_numeric: Mask = np.ones(len(ranking.feature), bool)
        for j in options.nominal:
            self.is_numeric[ranking.feature == j] = False
        is_regression = options.criterion.kind == "regression"
        self._are_counts = not is_regression and not isinstance(node.weights, Rationals)

    def __len__(self) -> int:
        return len(self.ranking.feature)

    def of_feature(self, j: int) -> Ints:
        return np.arange(*self.ranking.feature.searchsorted([j, j + 1]))

    def find(self, test: Test | None) -> int | None:
        """The legal candidate that parts the rows as a test does, if any.

        The test is as `Search.compare` takes it. Of the partitions that a ranking leaves out,
        because they cannot win, this one is added.
        """
        if test is None:
            return None
        ranking, own = self.ranking, self.of_feature(test.feature)
        if isinstance(test, AtMost):
            sides = False if ranking.missing_left is None else ranking.missing_left[own]
            own = own[(ranking.below[own] == test.threshold) & (sides == test.missing_left)]
        elif isinstance(test, OneOf) and len(own):
            same = [c for c in own.tolist() if ranking.subsets[c] == test]
            own = np.array(same or [self._add(test, own.item(-1) + 1)])
        return next((c for c in own.tolist() if self.split(c) is not None), None)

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
        self.is_numeric = np.insert(self.is_numeric, c, False)
        return c

    def test(self, c: int) -> Test:
        ranking, j, gap = self.ranking, self.ranking.feature.item(c), slice(c, c + 1)
        if j in self.options.nominal:
            return ranking.subsets.get(c) or ByValue(
                j, tuple(np.unique(self.node.data[:, j]).tolist())
            )
        if ranking.above[c] == PRESENT:
            return AtMost(j, PRESENT)
        t = midpoints(ranking.below[gap], ranking.above[gap]).item()
        cut = AtMost(j, t, ranking.missing_left is not None and ranking.missing_left.item(c))
        return with_missing_side(cut, self.node.data[:, j]) if self.options.missing else cut

    def split(self, c: int) -> Split | None:
        """None if it is not legal."""
        if c not in self.scored:
            test, box = self.test(c), self.node.box
            if not self._are_counts or isinstance(test, OneOf):
                self.scored[c] = score(self.node, test, self.N, self.options)
                return self.scored[c]
            branch = test.branch(self.node.data[:, test.feature])
            children = self._counts(branch, test.n_children)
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
        if not self._are_counts:
            return self.options.criterion.summary(self.node)
        return self._counts(np.zeros_like(self._labels), 1)[0]

    @cached_property
    def _labels(self) -> Ints:
        labels = self.node.labels
        return (
            np.zeros(len(self.node.data), np.int64)
            if labels is None
            else np.asarray(labels, np.int64)
        )

    @cached_property
    def _n_classes(self) -> int:
        return int(self._labels.max()) + 1

    def _counts(self, child: Ints, n_children: int) -> tuple[Summary, ...]:
        """For each child, the weights of the classes that it holds."""
        K, weights = self._n_classes, np.asarray(self.node.row_weights)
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
