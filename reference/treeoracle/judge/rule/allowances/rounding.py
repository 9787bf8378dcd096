"""The allowance of a tree: how far floating point may take a right build from the exact scores.

docs/validate/verdicts.md explains each bound, under [rounding.score]. `u` is the relative
error of one rounding. The bounds themselves are exact numbers.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cached_property

import numpy as np

from ....exact.arrays import Ints
from ....exact.bits import Exact, digits
from ....exact.rationals import Amount
from ....model.conventions import BINARY64, Conventions
from ....model.losses import impurity_of
from ....spec.criteria.absolute_error import AbsoluteError
from ....spec.criteria.entropy import Entropy
from ....spec.criteria.impurity import ImpurityCriterion
from ....spec.criteria.loo import LeaveOneOut
from ....spec.criteria.poisson import Poisson
from ....spec.criteria.regression import RegressionCriterion
from ....spec.splits import Fit, Split, weight_of
from ...rulings import Ruling, by_convention
from ...search.node import NodeCandidates
from ..forms import FLAT
from .allowance import Allowance
from .drift import Noise, drift, ln
from .harm import MOST_HARM

DRIFT_OF_N = Fraction(1, 2**32)  # of the sum of all real weights of a tree
ZERO_SUM = Ruling("wrong", "split.positive_sum", "child of zeros", "all targets of a child are 0")

Range = tuple[Exact, Exact | None]  # the lowest and the highest; None if it may be skipped


class TreeAllowance(Allowance):
    def __init__(
        self,
        node: NodeCandidates,
        conventions: Conventions,
        noise: Noise | None,
        root_impurity: Callable[[], float],
    ) -> None:
        super().__init__(node, conventions)
        self.root_impurity = root_impurity
        self.noise = noise or Noise()
        self.rows = node.rows
        self.criterion = self.options.criterion
        self.is_real = node.search.walk.entries.dataset.factors is not None  # are the weights?
        self._ranges: dict[tuple[int, Fraction, bool], Range] = {}

    def objection(self, rivals: Ints, own: int | None, allowed: Conventions) -> int | None:
        """Go from the best rival down, for as long as its exact score would be an objection."""
        for_gain = own is None
        least_gain = self.least_gain(allowed)
        if least_gain is None and allowed.cancellation and self.noise.inherited:
            least_gain = Fraction(0)

        def objects(score: Exact | None) -> bool:
            if score is None:
                return False
            if own is not None:
                return score < self.score_range(own, allowed)[0]
            return least_gain is None or self.rows.gain(score) > least_gain

        for tied in self.node.ranked(rivals):
            if not objects(self.node.split(tied[0]).score):
                return None
            for c in tied:
                if objects(self.score_range(c, allowed, for_gain)[1]):
                    return c
        return None

    def gain_range(self, c: int, allowed: Conventions) -> tuple[Exact, Exact]:
        lowest, highest = self.score_range(c, allowed, for_gain=True)
        most = self.rows.gain(lowest)
        if highest is None:  # a density's split that may look flat may be given any gain
            return min(2 * self.node.gain(c) - most, Fraction(0)), most
        return self.rows.gain(highest), most

    def looks_pure(self, allowed: Conventions) -> bool:
        """It may if the impurity is within `least_impurity` and the noise of its parent's sums."""
        noise = Fraction(self.noise.inherited if allowed.cancellation else 0)
        if not (allowed.least_impurity or noise) or not self.criterion.needs_labels:
            return False
        return not self.impurity > Fraction(allowed.least_impurity) + noise * self.rows.N / self._n

    def broken_rule(self) -> Ruling:
        return ZERO_SUM if self.criterion.needs_labels else FLAT

    def excuse_for_broken_rule(self) -> Ruling | None:
        """A sum that is got by subtraction need not come out as 0 [split.positive_sum]."""
        may_round = self.noise.sums_round and self.noise.own and isinstance(self.criterion, Poisson)
        return by_convention("cancellation", ZERO_SUM.rule) if may_round else None

    def score_range(self, c: int, allowed: Conventions, for_gain: bool = False) -> Range:
        """The scores that a build may compute for a candidate [rounding.score].

        `for_gain` widens them to cover the rest of the way to the gain [rounding.gain].
        """
        split = self.node.split(c)
        if (key := (c, allowed.u, for_gain)) not in self._ranges:
            self._ranges[key] = self._by_criterion(split, allowed.u, for_gain)
        low, high = self._ranges[key]
        if not isinstance(self.criterion, ImpurityCriterion):
            return low, high
        noise = self.noise.inherited if for_gain else self.noise.own
        more: Exact = Fraction(noise if allowed.cancellation else 0)  # per training row
        if for_gain and self.is_real:
            more += self.rows.gain(split.score) * DRIFT_OF_N
        if more == 0 or high is None:
            return low, high
        more *= self.rows.N * self.criterion.scale(self._n)
        return low - more, high + more

    def _by_criterion(self, split: Split, u: Fraction, for_gain: bool) -> Range:
        if isinstance(self.criterion, LeaveOneOut):
            return self._of_density(split, u, for_gain)
        if isinstance(self.criterion, RegressionCriterion):
            width = self._of_regression(split, u)
        elif for_gain and self._cannot_round(split):
            width = Fraction(0)
        else:
            width = self._of_classes(split, BINARY64)
            if u > BINARY64:
                width = max(width, min(self._of_classes(split, u), self._most_for_classes()))
        if for_gain:  # the node's own error rounds as much again
            width *= 2
        return split.score - width, split.score + width

    def _of_classes(self, split: Split, u: Fraction) -> Fraction:
        """(c (K + 1) + 12) u S, and with real weights 8 e S more."""
        size: Amount = self._n
        if isinstance(self.criterion, Entropy) and self.is_real:
            size = u.denominator.bit_length() - 1 + Fraction(abs(ln(self._n)) / math.log(2))
        elif isinstance(self.criterion, Entropy):
            size = int(self._n).bit_length()
        n_classes = sum(map(bool, self.rows.summary))
        roundings = len(split.children) * (n_classes + 1) + 12
        of_weights = 8 * self._drift(u) if self.is_real else 0
        return (roundings * u + of_weights) * size

    def _most_for_classes(self) -> Fraction:
        """[rounding.harm]. Counts cannot be centred, so the root's impurity counts too."""
        assert isinstance(self.criterion, ImpurityCriterion)
        impurity = max(digits(self.impurity), Fraction(min(self.root_impurity(), 2**10)))
        return MOST_HARM * self._n * impurity * self.criterion.scale(self._n)

    def _cannot_round(self, split: Split) -> bool:
        """Is every step to the gain exact, in any order? Then all divisors are powers of two."""
        divisors = [self.rows.N, self._n, *split.sizes]
        if isinstance(self.criterion, Entropy):
            divisors += [count for child in split.children for count in child if count]
        is_small = self.rows.N <= 2**10 and not self.is_real
        return is_small and all(int(divisor).bit_count() == 1 for divisor in divisors)

    def _of_regression(self, split: Split, u: Fraction) -> Fraction:
        """8 e (E + how far the children lie apart), but never much of E, the node's own error."""
        e = self._drift(u)
        value = Fit(*self.rows.summary).value
        children = [Fit(*child) for child in split.children]
        apart: Amount = 0
        off_centre: Amount = 0  # an error may be taken about a mean that has drifted
        for child in children:
            reach = self._reach(child.weight)
            if isinstance(self.criterion, AbsoluteError):
                apart += reach * abs(Fraction(child.value - value))
            elif isinstance(self.criterion, Poisson):
                apart += reach * (child.value + value)
            else:
                apart += reach * (child.value - value) ** 2
                off_centre += child.weight * (2 * e * child.value) ** 2
        if isinstance(self.criterion, Poisson):
            apart *= Fraction(1 + max(abs(ln(x)) for child in children for x in child if x))
        error = self._n * self.impurity
        assert isinstance(error, Fraction)
        return min(8 * e * (error + apart) + off_centre, MOST_HARM * error)

    def _of_density(self, split: Split, u: Fraction, for_gain: bool) -> Range:
        """Here vr = 1 - vl can lose all of its digits."""
        steps = u * (6 * self.rows.node.data.shape[1] + 48 if for_gain else 12)
        vl, vr = split.volumes
        doubt = 4 * u * abs(vl)
        # The narrowest and the widest that each volume may come out; a nonzero 1 - vl is u or more.
        narrowest = max(abs(vr) - doubt, min(abs(vr), u))
        widths = (abs(vl), abs(vl)), (narrowest, abs(vr) + doubt)
        low: Exact = Fraction(0)
        high: Exact = Fraction(0)
        for k, v, error, ends in zip(split.sizes, split.volumes, split.errors, widths, strict=True):
            # The error is (a - b) / v with a = (k / N)^2. Before they cancel, its size is a + b.
            slack = (2 * Fraction(k, self.rows.N) ** 2 - error * v) * steps
            if self.is_real:
                slack = self._of_real_density(k, steps, self._drift(u))
            terms = [error * (abs(v) / end) for end in ends]
            low += min(terms) - slack * (1 / ends[0])
            high += max(terms) + slack * (1 / ends[0])
        may_look_like_one_row = self.is_real and abs(Fraction(self._n) - 1) <= self._drift(u)
        is_uncorrected = self.criterion.name == "loo-uncorrected"
        may_be_skipped = abs(vr) <= doubt or (is_uncorrected and may_look_like_one_row)
        return low, None if may_be_skipped else high

    def _of_real_density(self, k: Amount, steps: Fraction, e: Fraction) -> Fraction:
        """For one child at v = 1. With real weights k and N drift, and k - 1 and N - 1 cancel."""
        N = self.rows.N
        others = Fraction((self._n if self.criterion.name == "loo-uncorrected" else N) - 1)
        size = Fraction(k, N) ** 2 + 2 * k * (k + 1) / (N * abs(others))
        lost = min(abs(1 + 1 / others), Fraction(2**16))
        return size * (steps + 2 * e * self._reach(k) / k + (2 + lost) * DRIFT_OF_N)

    @cached_property
    def _n(self) -> Amount:
        return weight_of(self.rows.summary)

    def _drift(self, u: Fraction) -> Fraction:
        return drift(len(self.rows.row), u)

    def _reach(self, k: Amount) -> Amount:
        """The weight whose drift a child of weight k may carry, if its sums are differences."""
        return min(self._n, len(self.rows.row) * k)

    @cached_property
    def impurity(self) -> Exact:
        """The node's. It is exact, but for Poisson's, which is right to about twelve digits."""
        assert isinstance(self.criterion, ImpurityCriterion)
        if not isinstance(self.criterion, Poisson):
            return self.criterion.impurity(self.rows.summary)
        y = np.asarray(self.rows.node.labels)
        scale = math.frexp(y.max())[1]  # so that nothing overflows
        scaled = impurity_of(self.criterion, np.ldexp(y, -scale), self.rows.node.row_weights)
        return Fraction(scaled) * Fraction(2) ** scale
