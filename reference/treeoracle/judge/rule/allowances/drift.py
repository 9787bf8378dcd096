"""How far sums of real numbers may stray in a build that adds them in floating point."""

import math
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ....exact.arrays import Floats, Mask
from ....exact.rationals import Amount, Rationals, exactly
from ....exact.rounded import nearest_floats
from ....model.conventions import SMALLEST
from ....model.losses import impurity_of
from ....model.model import Model
from ....model.ranges import offsets
from ....spec.criteria.entropy import Entropy
from ....spec.criteria.poisson import Poisson
from ....spec.criteria.squared_error import SquaredError
from ...walk import Walk
from .harm import most_off, roundoff_of, spread_of

MOST_DRIFT = Fraction(1, 2**16)  # of a sum, which binary32 would reach within 256 rows


def drift(n_rows: int, u: Fraction) -> Fraction:
    """e: the error of a sum over so many rows, as a share of its terms' sizes."""
    return min((n_rows + 4) * u, MOST_DRIFT)


def ln(x: Amount) -> float:
    """Of a positive fraction, which may be beyond the range of floats."""
    return math.log(x.numerator) - math.log(x.denominator)


def trees_of(walk: Walk) -> list[slice]:
    """The entries of each tree of a batch."""
    return [slice(*ends) for ends in pairwise(offsets(walk.roots.n_rows).tolist())]


def root_impurities(walk: Walk) -> Floats:
    """That of each tree of a batch, or infinity if its labels are all alike."""
    entries = walk.entries
    impurities = []
    for tree in trees_of(walk):
        y = entries.y[tree]
        weight: Rationals = entries.weight[tree]
        weighted = y[weight.wholes != 0]
        varies = weighted.min() < weighted.max()
        impurities.append(impurity_of(entries.options.criterion, y, weight) if varies else np.inf)
    return np.array(impurities)


class Noise(NamedTuple):
    """What the convention `cancellation` allows in one node, per training row."""

    own: float = 0.0  # in its candidates' scores
    inherited: float = 0.0  # in its own error and its gains, which may come from its parent's sums
    sums_round: bool = False  # if they do not, a sum of 0 or an error of 0 comes out as such


class Drift:
    """Arrays here have an item for each node of a batch's walk."""

    def __init__(self, model: Model, walk: Walk) -> None:
        self.model = model
        self.walk = walk
        self.conventions = model.conventions
        self.criterion = model.options.criterion
        self.u = float(model.conventions.u)
        self.digits = -math.log2(self.u)
        self._trees = trees_of(walk)
        # Weights that the judge replays have been rounded more often [rounding.reweighting].
        roundings = np.array(model.resampling.roundings or [0] * len(model.trees))[walk.tree]
        self.of_sums: Floats = np.minimum((walk.n_rows + 4 + roundings) * self.u, float(MOST_DRIFT))
        self.weights_round: Mask = np.zeros(len(walk.shape), bool)
        if walk.entries.dataset.factors is not None:
            self.weights_round = (roundings > 0) | self._can_round(0)
        self.of_weights: Floats = self.of_sums * self.weights_round

    def _can_round(self, power: int) -> Mask:
        """Can a sum of w y^power round in the node's tree?

        Not if its terms are whole multiples of one power of two, and total less than 1 / u of it.
        """
        entries = self.walk.entries
        rounds = []
        for tree in self._trees:
            weight = entries.weight.wholes[tree]
            if entries.dataset.factors is not None:  # in this tree's own unit
                bits = np.bitwise_or.reduce(weight)
                weight = weight // (bits & -bits)  # the lowest bit that any weight has
            terms = nearest_floats(weight, 1) if weight.dtype == object else weight.astype(float)
            if power:
                # A few rows are enough to show that most real numbers have too many digits.
                y = entries.y[tree]
                is_long = abs(exactly(y[:16]).wholes).max() > 2**53
                terms *= np.inf if is_long else nearest_floats(abs(exactly(y).wholes), 1) ** power
            rounds.append(not terms.sum() < 1 / self.u)
        return np.array(rounds)[self.walk.root]

    @cached_property
    def share(self) -> Floats:
        """n / N."""
        weight = self.walk.weight.wholes
        return nearest_floats(weight, weight[self.walk.roots.node][self.walk.root].astype(object))

    @cached_property
    def largest(self) -> Floats:
        """M: the greatest |y|."""
        return self.walk.gathered(np.maximum, abs(self.walk.entries.y).astype(np.float64), 0)

    @cached_property
    def entropy_size(self) -> Floats:
        """S of [rounding.score] under real weights."""
        log_N = np.array([ln(self.walk.entries.N[t]) for t in self.walk.roots.tree.tolist()])
        log_n = np.log(self.share.clip(1e-300)) + log_N[self.walk.root]
        return np.asarray(self.digits + abs(log_n) / math.log(2))

    @cached_property
    def sums_round(self) -> Mask:
        """Can any of the sums that the criterion needs round?"""
        if self.walk.entries.dataset.targets is None or self.weights_round.all():
            return self.weights_round
        power = 2 if isinstance(self.criterion, SquaredError) else 1
        return self.weights_round | self._can_round(power)

    @cached_property
    def noise(self) -> Floats:
        """C of the convention `cancellation`, per training row, so far as it is granted."""
        granted = self.conventions.cancellation
        if not granted or not self.criterion.needs_labels:
            return np.zeros(len(self.walk.shape))
        e = np.where(self.sums_round, self.of_sums, 4 * self.u)
        noise = 8 * e * self.share * self._uncentred_size()
        if self.criterion.has_classes:
            noise *= self.weights_round
        noise = np.minimum(noise, granted * self.root_impurity)
        return np.where(np.isfinite(noise), noise, 0)  # overflow is not cancellation

    @cached_property
    def root_impurity(self) -> Floats:
        """That of each node's tree. If its labels are all alike no tree can do harm: infinity."""
        return root_impurities(self.walk)[self.walk.root]

    def most_off(self, values: Floats) -> Floats:
        """The cap on the error of each node's value [rounding.harm]."""
        entries = self.walk.entries
        y = np.asarray(entries.y, np.float64)
        caps = []
        for t, tree in zip(self.walk.roots.tree.tolist(), self._trees, strict=True):
            u = roundoff_of(self.model, t)
            most = most_off(spread_of(y[tree], entries.weight[tree]), self.conventions.cancellation)
            caps.append([most + 2 * SMALLEST[u], 2 * float(u)])
        absolute, relative = np.array(caps)[self.walk.root].T
        return np.asarray(absolute + relative * abs(values))

    def _uncentred_size(self) -> Floats | float:
        """The size, for each unit of weight, of the terms that cancel in a one-pass formula."""
        if self.criterion.has_classes:
            return self.entropy_size if isinstance(self.criterion, Entropy) else 1.0
        if isinstance(self.criterion, Poisson):
            return np.asarray(self.largest * (self.digits + abs(np.log(self.largest))))
        return self.largest**2 if isinstance(self.criterion, SquaredError) else self.largest

    @cached_property
    def inherited_noise(self) -> Floats:
        """P: the parent's C."""
        return self.noise[self.walk.parent]

    def noise_at(self, node: int) -> Noise | None:
        if not self.conventions.cancellation:
            return None
        inherited = self.inherited_noise.item(node)
        return Noise(self.noise.item(node), inherited, self.sums_round.item(node))

    def may_look_mixed(self, min_gain: float | None) -> Mask:
        """If the node is pure, may a split of it still have seemed to gain enough?"""
        is_noisy = self.inherited_noise > (min_gain or 0)
        return is_noisy & self.sums_round if is_noisy.any() else is_noisy
