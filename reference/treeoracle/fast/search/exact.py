"""What the screen leaves in doubt, decided exactly."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from fractions import Fraction
from functools import cache, cmp_to_key
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ...exact.arrays import Ints, Mask
from ...exact.bits import Exact
from ...spec.splits import AtMost, ByValue, Summary, Test
from ..candidates.candidates import Candidates
from ..candidates.children import Children, part_alike
from ..rows.arrays import batches, run_lengths, run_starts
from ..screens.screen import ILLEGAL, Screen

ChildrenOf = Callable[[Candidates], Iterator[Children]]  # of a few of them at a time
Place = tuple[int, int, float, bool]  # a node, a feature, a threshold and the side of NaN


def scores_for(screen: Screen, children_of: ChildrenOf) -> "Scores":
    return (RationalScores if screen.is_rational else Scores)(screen, children_of)


class Scores:
    """In `spec`'s arithmetic.

    Candidates fall into groups that surely share a score. It is worked out only if asked for.
    """

    def __init__(self, screen: Screen, children_of: ChildrenOf) -> None:
        self.screen = screen
        self.level = screen.true_level
        self._children = children_of
        self._group_of: dict[Hashable, int] = {}
        self._examples: list[tuple[Place, tuple[Summary, ...]]] = []  # one of each group
        self._scores: dict[int, Exact | None] = {}

    def legal(self, candidates: Candidates) -> Candidates:
        legal = candidates.merit > ILLEGAL
        if legal.all():
            return candidates
        unsure = np.isnan(candidates.merit)
        if unsure.any():
            legal[unsure] = self._are_legal(candidates[unsure])
        return candidates[legal]

    def best_among(self, found: Candidates, chosen: Ints) -> Ints:
        """Of some legal ones, by ascending index, those with the lowest score of their node."""
        node = found.node[chosen]
        is_contested = np.bincount(node)[node] > 1
        if not is_contested.any():
            return chosen
        keys = self._keys(found[chosen[is_contested]])
        starts = run_starts(node[is_contested])
        wins = ~is_contested
        with np.errstate(all="ignore"):  # numpy would report what floats do inside a comparison
            lowest = np.minimum.reduceat(keys, starts)
            wins[is_contested] = keys == lowest.repeat(run_lengths(starts, len(keys)))
        return chosen[wins]

    def surely_tied(self, found: Candidates, these: Ints, those: Ints) -> Mask:
        """For pairs of those found, by index: is a tie proven without scoring?

        Their merits must be within the slack, or NaN. A symmetric score ties wherever the children
        are the same, as they must be in a node of two rows.
        """
        screen = self.screen
        sizes = self.level.sizes[found.node[these]]
        tied: Mask = (sizes == 2) & screen.symmetric
        is_screened = ~(found.is_nominal | np.isnan(found.merit))
        unsure = (~tied & is_screened[these] & is_screened[those]).nonzero()[0]
        if len(unsure) == 0:
            return tied
        one = found[these[unsure]]
        other = found[those[unsure]]
        if self.level.factor is None:
            tied[unsure] = screen.surely_tied(one, other)
        if screen.symmetric and not tied.all():
            mirrored = one.nl + other.nl == screen.level.counts.total[one.node]
            similar = np.flatnonzero(~tied[unsure] & ((one.nl == other.nl) | mirrored))
            for part in batches(sizes[unsure[similar]]):
                pairs = similar[part]
                tied[unsure[pairs]] = part_alike(self.level, one[pairs], other[pairs])
        return tied

    def gaining_enough(self, best: Candidates) -> Candidates:
        """[stop.min_gain], for one legal candidate of each of some nodes."""
        options = self.level.options
        if options.min_gain is None or len(best) == 0:
            return best
        least, most = self.screen.gains(best.node, best.merit)
        enough = least > options.min_gain
        unsure = ~enough & ~(most < options.min_gain)  # as for NaN
        if unsure.any():
            enough[unsure] = [*map(options.enough_gain, self._gains(best[unsure]))]
        return best[enough]

    def _keys(self, candidates: Candidates) -> NDArray[np.object_]:
        """For the contenders of each node, objects that compare as their scores do."""
        key = cmp_to_key(cache(self._sign))
        return np.fromiter(map(key, self._groups(candidates)), object, len(candidates))

    def _are_legal(self, candidates: Candidates) -> Mask:
        return np.array([self._score(group) is not None for group in self._groups(candidates)])

    def _gains(self, best: Candidates) -> Iterator[Exact]:
        level = self.level
        wholes = map(self.screen.in_full, self.screen.summaries(Children.whole(level, best.node)))
        for node, whole, group in zip(best.node.tolist(), wholes, self._groups(best), strict=True):
            score = self._score(group)
            assert score is not None
            yield level.options.criterion.gain(whole, score, level.N.item(node), level.box(node))

    def _groups(self, candidates: Candidates) -> list[int]:
        fields = candidates.node, candidates.feature, candidates.threshold, candidates.missing_left
        places = zip(*(field.tolist() for field in fields), strict=True)
        groups = []
        for children in self._children(candidates):
            all_summaries = self.screen.summaries(children)
            for (start, stop), place in zip(
                pairwise(children.first.tolist()), places, strict=False
            ):
                summaries = tuple(all_summaries[start:stop])
                key = tuple(sorted(summaries)) if self.screen.symmetric else place
                group = self._group_of.setdefault(key, len(self._examples))
                if group == len(self._examples):
                    self._examples.append((place, summaries))
                groups.append(group)
        return groups

    def _score(self, group: int) -> Exact | None:
        """None if it is not legal."""
        if group not in self._scores:
            level = self.level
            place, children = self._examples[group]
            split = None
            if all(children):
                summaries = [*map(self.screen.in_full, children)]
                N = level.N.item(place[0])
                box = level.box(place[0])
                split = level.options.criterion.split(self._test(*place), summaries, N, box)
            self._scores[group] = None if split is None else split.score
        return self._scores[group]

    def _test(self, node: int, feature: int, threshold: float, missing_left: bool) -> Test:
        if feature not in self.level.options.nominal:
            return AtMost(feature, threshold, missing_left)
        rows = self.level.row[slice(*self.level.bounds[node : node + 2])]
        return ByValue(feature, tuple(np.unique(self.level.table.dataset.data[rows, feature])))

    def _sign(self, group: int, other: int) -> int:
        if group == other:
            return 0
        score = self._score(group)
        rival = self._score(other)
        assert score is not None and rival is not None
        return 0 if score == rival else -1 if score < rival else 1


class RationalScores(Scores):
    """In bulk, for a screen that has each child's merit as a quotient of Python's integers."""

    def _keys(self, candidates: Candidates) -> NDArray[np.object_]:
        """Unequal quotients differ by at least 1 over the product of their denominators."""
        above, below = self._merits(self._children(candidates))
        return np.asarray((above << 2 * (int(below.max()) - 1).bit_length()) // -below, object)

    def _are_legal(self, candidates: Candidates) -> Mask:
        return np.concatenate(
            [
                np.logical_and.reduceat(self.screen.allows(children), children.first[:-1])
                for children in self._children(candidates)
            ]
        )

    def _gains(self, best: Candidates) -> Iterator[Exact]:
        """The merit a / b of a split, less the merit c / d of its node."""
        a, b = self._merits(self._children(best))
        c, d = self.screen.quotients(Children.whole(self.level, best.node))
        falls = zip(a * d - c * b, b * d, self.screen.N[best.node].tolist(), strict=True)
        unit = self.screen.exact_unit
        return (Fraction(above, below) * unit / N for above, below, N in falls)

    def _merits(self, parts: Iterable[Children]) -> Ints:
        """(2, candidates): the numerator and the denominator of the sum over the children."""
        sums = []
        for children in parts:
            above, below = self.screen.quotients(children)
            fan = np.diff(children.first)
            if (fan == 2).all():
                common = below[::2] * below[1::2]
                total = above[::2] * below[1::2] + above[1::2] * below[::2]
            else:
                factor = np.gcd(above, below)  # keeps the numbers short, however many children
                common = np.lcm.reduceat(below // factor, children.first[:-1])
                total = children.totals(above * common.repeat(fan) // below)
            sums.append((total, common))
        return np.concatenate(sums, axis=1)
