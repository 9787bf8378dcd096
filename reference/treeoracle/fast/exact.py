"""What the screen leaves in doubt, decided exactly."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from fractions import Fraction
from functools import cache, cmp_to_key
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ..exact.arrays import Ints, Mask
from ..exact.bits import Exact
from ..spec.splits import AtMost, ByValue, Summary, Test
from .candidates import Candidates
from .children import Children, part_alike
from .levels import Level
from .screens.screen import ILLEGAL, Screen
from .table import batches

ChildrenOf = Callable[[Candidates], Iterator[Children]]  # of a few of them at a time


def scores_for(screen: Screen, children_of: ChildrenOf) -> "Scores":
    return (RationalScores if screen.is_rational else Scores)(screen, children_of)


class Scores:
    """In `spec`'s arithmetic.

    Candidates fall into groups that surely share a score. It is worked out only if asked for.
    """

    def __init__(self, screen: Screen, children_of: ChildrenOf) -> None:
        self._children = children_of
        self.screen = screen
        self.table = screen.table
        self.level = screen.true_level
        self._group_of: dict[Hashable, int] = {}
        self._examples: list[tuple[tuple[int, int, float, bool], tuple[Summary, ...]]] = []
        self._scores: dict[int, Exact | None] = {}

    def keys(self, candidates: Candidates) -> NDArray[np.object_]:
        """For the contenders of each node, objects that compare as their scores do."""
        key = cmp_to_key(cache(self._sign))
        return np.fromiter(map(key, self._groups(candidates)), object, len(candidates))

    def legal(self, candidates: Candidates) -> Candidates:
        legal = candidates.merit > ILLEGAL
        if legal.all():
            return candidates
        if len(unsure := np.isnan(candidates.merit).nonzero()[0]):
            legal[unsure] = self._are_legal(candidates[unsure])
        return candidates[legal]

    def _are_legal(self, candidates: Candidates) -> Mask:
        return np.array([self._score(group) is not None for group in self._groups(candidates)])

    def surely_tied(self, found: Candidates, these: Ints, those: Ints) -> Mask:
        """For pairs of those found, by index: is a tie proven without scoring?

        Their merits must be within the slack, or NaN.
        """
        screen = self.screen
        sizes = self.level.sizes.take(found.node.take(these))
        tied: Mask = (sizes == 2) & screen.symmetric
        is_screened = ~(found.is_nominal | np.isnan(found.merit))
        unsure = (~tied & is_screened.take(these) & is_screened.take(those)).nonzero()[0]
        if len(unsure) == 0:
            return tied
        one = found[these.take(unsure)]
        other = found[those.take(unsure)]
        if self.level.dataset.factors is None:
            tied[unsure] = screen.surely_tied(one, other)
        if screen.symmetric and not tied.all():
            mirrored = one.nl + other.nl == screen.level.counts.total.take(one.node)
            similar = (~tied.take(unsure) & ((one.nl == other.nl) | mirrored)).nonzero()[0]
            for part in batches(sizes.take(unsure.take(similar))):
                pairs = one[similar[part]], other[similar[part]]
                tied[unsure.take(similar[part])] = part_alike(self.table, self.level, *pairs)
        return tied

    def gain_enough(self, candidates: Candidates) -> Mask:
        """[stop.min_gain], for legal candidates."""
        options = self.level.options
        if options.min_gain is None or len(candidates) == 0:
            return np.ones(len(candidates), bool)
        least, most = self.screen.gains(candidates.node, candidates.merit)
        enough: Mask = least > options.min_gain
        too_little = most < options.min_gain
        if len(unsure := (~enough & ~too_little).nonzero()[0]):
            enough[unsure] = [*map(options.enough_gain, self._gains(candidates[unsure]))]
        return enough

    def _gains(self, candidates: Candidates) -> Iterator[Exact]:
        level = self.level
        screen = self.screen
        nodes, place = np.unique(candidates.node, return_inverse=True)
        summaries = screen.summaries(Children.whole(level, nodes))
        for i, group in zip(place.tolist(), self._groups(candidates), strict=True):
            score = self._score(group)
            node = nodes.item(i)
            assert score is not None
            whole = screen.in_full(summaries[i])
            yield level.options.criterion.gain(whole, score, level.N.item(node), level.box(node))

    def _groups(self, candidates: Candidates) -> list[int]:
        fields = candidates.node, candidates.feature, candidates.threshold, candidates.missing_left
        places = zip(*(field.tolist() for field in fields), strict=True)
        groups = []
        for children in self._children(candidates):
            summaries = self.screen.summaries(children)
            for (a, b), place in zip(pairwise(children.first.tolist()), places, strict=False):
                own = tuple(summaries[a:b])
                key = tuple(sorted(own)) if self.screen.symmetric else place
                groups.append(self._group_of.setdefault(key, len(self._examples)))
                if groups[-1] == len(self._examples):
                    self._examples.append((place, own))
        return groups

    def _score(self, group: int) -> Exact | None:
        """None if it is not legal."""
        if group not in self._scores:
            level = self.level
            place, children = self._examples[group]
            node = place[0]
            split = None
            if all(children):
                test = _test(level, *place)
                tree = level.N.item(node), level.box(node)
                summaries = [*map(self.screen.in_full, children)]
                split = level.options.criterion.split(test, summaries, *tree)
            self._scores[group] = None if split is None else split.score
        return self._scores[group]

    def _sign(self, group: int, other: int) -> int:
        if group == other:
            return 0
        score = self._score(group)
        rival = self._score(other)
        assert score is not None and rival is not None
        return 0 if score == rival else -1 if score < rival else 1


class RationalScores(Scores):
    """In bulk, for a screen that has each child's merit as a quotient of Python's integers."""

    def keys(self, candidates: Candidates) -> NDArray[np.object_]:
        """Unequal quotients differ by at least 1 over the product of their denominators."""
        above, below = self._merits(self._children(candidates))
        return np.asarray((above << 2 * (int(below.max()) - 1).bit_length()) // -below, object)

    def _are_legal(self, candidates: Candidates) -> Mask:
        allowed = ((self.screen.allows(own), own.first[:-1]) for own in self._children(candidates))
        return np.concatenate([np.logical_and.reduceat(*own) for own in allowed])

    def _gains(self, candidates: Candidates) -> Iterator[Exact]:
        nodes, place = np.unique(candidates.node, return_inverse=True)
        a, b = self._merits(self._children(candidates))
        c, d = (own.take(place) for own in self._merits([Children.whole(self.level, nodes)]))
        falls = zip(a * d - c * b, b * d, self.screen.N.take(candidates.node).tolist(), strict=True)
        unit = self.screen.exact_unit
        return (Fraction(above, below) * unit / N for above, below, N in falls)

    def _merits(self, parts: Iterable[Children]) -> tuple[Ints, Ints]:
        """The numerator and the denominator of each candidate's sum over its children."""
        sums = []
        for children in parts:
            above, below = self.screen.quotients(children)
            fan = np.diff(children.first)
            first = children.first[:-1]
            if (fan == 2).all():
                common = below[::2] * below[1::2]
                above = above[::2] * below[1::2] + above[1::2] * below[::2]
            else:
                factor = np.gcd(above, below)  # keeps the numbers short, however many children
                common = np.lcm.reduceat(below // factor, first)
                above = np.add.reduceat(above * common.repeat(fan) // below, first)
            sums.append((above, common))
        above, below = np.concatenate(sums, axis=1)
        return above, below


def _test(level: Level, node: int, feature: int, threshold: float, missing_left: bool) -> Test:
    if feature not in level.options.nominal:
        return AtMost(feature, threshold, missing_left)
    values = level.dataset.data[level.row[level.entries(node)], feature]
    return ByValue(feature, tuple(sorted({*values.tolist()})))
