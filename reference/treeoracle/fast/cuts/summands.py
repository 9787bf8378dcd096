"""What a row adds to a histogram. It is the same in every node, since sums are handed down."""

import numpy as np

from ...exact.arrays import Floats, Ints, Mask
from ..rows.levels import Level
from .packing import Packing

NODE_WEIGHT = 2.0**51  # about what the real weights of a node add up to at most, once rounded
MOST_UNEVEN = 2.0**20  # the ratio of two real weights, or of the spans of two nodes' targets
WIDEST = 2.0**300  # sums and regularisers up to this can be squared and divided safely

Summand = tuple[Ints | int, Ints]  # for some entries: the word that each adds to, and how much


def weighted_derivatives(level: Level) -> Floats:
    """(2, entries): w g and w h."""
    weight = level.weight * (1.0 if level.factor is None else level.factor)
    products: Floats = np.multiply(level.target.T, weight, order="C")
    return products


def rounded_weights(weight: Floats, unit: Floats | float) -> Ints:
    """Whole numbers of the unit. No row weighs nothing."""
    return (weight / unit).astype(np.int64) + 1


class Summands:
    """Real weights are rounded as in `Screen`, but to one unit for all nodes."""

    n_words: int
    cost: float  # of scoring a cut, in units of that of handing one word down

    def __init__(self, roots: Level) -> None:
        self.weight_bits = int(roots.counts.total.max()).bit_length()
        self.are_precise = True  # enough to tell most cuts apart
        if roots.factor is not None:
            self.weight_bits = 52
            self.greatest_factor = roots.factor.max()
            with np.errstate(under="ignore"):
                factor = roots.factor / self.greatest_factor
                heaviest = np.add.reduceat(factor * roots.weight, roots.bounds[:-1]).max()
            self.weight_unit = heaviest / NODE_WEIGHT
            self.are_precise = factor.min() > 1 / MOST_UNEVEN

    def of(self, level: Level) -> list[Summand]:
        raise NotImplementedError

    def suit(self, level: Level) -> Mask | bool:
        """The nodes in which they are still precise enough."""
        return True

    def _weights(self, level: Level) -> Ints:
        if level.factor is None:
            return level.weight
        return rounded_weights(level.factor / self.greatest_factor * level.weight, self.weight_unit)


class ClassSummands(Summands):
    """The weight of each class, as in a `Packing`."""

    def __init__(self, roots: Level) -> None:
        super().__init__(roots)
        packing = Packing(roots.n_labels, self.weight_bits)
        self.n_words = packing.n_words
        self.cost = roots.n_labels / 4
        self._word, self._amount = packing.place(roots.kinds)

    def of(self, level: Level) -> list[Summand]:
        word = self._word.take(level.kind) if self.n_words > 1 else 0
        if level.factor is not None:  # then a class fills a word
            return [(word, self._weights(level))]
        return [(word, self._amount.take(level.kind))]


class TargetSummands(Summands):
    """The weight, and the amount of `RegressionScreen` as if all rows were in one node."""

    n_words = 2
    cost = 0.5

    def __init__(self, roots: Level) -> None:
        super().__init__(roots)
        self.highest = float(roots.extremes.max())
        self.span = self.highest - float(roots.extremes.min())
        self.H = 2.0 ** (62 - self.weight_bits)
        self.are_precise &= self.span < np.inf and bool(self.suit(roots).all())

    def of(self, level: Level) -> list[Summand]:
        weight = self._weights(level)
        with np.errstate(under="ignore"):
            amount = (self.highest - level.target) / self.span * self.H * weight
        return [(0, weight), (1, amount.astype(np.int64))]

    def suit(self, level: Level) -> Mask:
        spans: Floats = np.ptp(level.extremes, axis=0)
        return spans > self.span / MOST_UNEVEN


class GradientSummands(Summands):
    """The weight, and the amounts of `SecondOrderScreen` with the greatest A of any root."""

    n_words = 3
    cost = 4

    def __init__(self, roots: Level) -> None:
        super().__init__(roots)
        with np.errstate(all="ignore"):
            A = np.add.reduceat(abs(weighted_derivatives(roots)), roots.bounds[:-1], axis=1)
        self.A = A.max(axis=1, keepdims=True).clip(1 / WIDEST)
        self.are_precise = bool((self.A < WIDEST).all())  # any real weight is in the amounts

    def of(self, level: Level) -> list[Summand]:
        with np.errstate(under="ignore"):
            amounts = (weighted_derivatives(level) / (self.A * 2.0**-61)).astype(np.int64)
        return [*enumerate((level.weight, *amounts))]
