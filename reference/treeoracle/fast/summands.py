"""What a row adds to a histogram. It is the same in every node, since sums are handed down."""

from collections.abc import Iterator

import numpy as np

from ..exact.arrays import Floats, Ints, Mask
from .kinds import Words
from .levels import Level
from .packing import Packing

NODE_WEIGHT = 2.0**51  # about what the real weights of a node add up to at most, once rounded
MOST_UNEVEN = 2.0**20  # of two real weights, or of the spans of two nodes' targets
WIDEST = 2.0**300  # sums and regularisers up to this can be squared and divided safely

Summand = tuple[Ints | int, Ints]  # for some entries: the word that each adds to, and how much


def rounded_weights(weight: Floats, unit: Floats | float) -> Ints:
    return (weight / unit).astype(np.int64) + 1


class Summands:
    """Real weights are rounded as in `Screen`, but to one unit for all nodes."""

    n_words: int
    cost: float  # of scoring a cut, in units of that of handing one word down

    def __init__(self, roots: Level) -> None:
        self.greatest_factor = self.weight_unit = 1.0  # their product is the unit
        self.weight_bits = int(roots.counts.total.max()).bit_length()
        self.are_precise = True  # enough to tell most cuts apart
        if roots.dataset.factors is not None:
            factor = roots.dataset.factors.take(roots.row)
            self.greatest_factor = factor.max()
            self.weight_bits = 52
            with np.errstate(under="ignore"):
                factor /= self.greatest_factor
                heaviest = np.add.reduceat(factor * roots.weight, roots.bounds[:-1]).max()
            self.weight_unit = heaviest / NODE_WEIGHT
            self.are_precise = factor.min() > 1 / MOST_UNEVEN

    def of(self, level: Level, rows: Ints, kind: Words) -> Iterator[Summand]:
        raise NotImplementedError

    def suit(self, level: Level) -> Mask:
        """The nodes in which they are still precise enough."""
        return np.ones(len(level), bool)

    def _weights(self, level: Level, rows: Ints, kind: Words) -> Ints:
        weight = level.kinds.weight.take(kind)
        factors = level.dataset.factors
        if factors is None:
            return weight
        return rounded_weights(factors.take(rows) / self.greatest_factor * weight, self.weight_unit)


class ClassSummands(Summands):
    """The weight of each class, as in a `Packing`."""

    def __init__(self, roots: Level) -> None:
        super().__init__(roots)
        packing = Packing(roots.n_labels, self.weight_bits)
        self.n_words = packing.n_words
        self.cost = roots.n_labels / 4
        self._word, self._amount = packing.place(roots.kinds)

    def of(self, level: Level, rows: Ints, kind: Words) -> Iterator[Summand]:
        word = self._word.take(kind) if self.n_words > 1 else 0
        if level.dataset.factors is None:
            yield word, self._amount.take(kind)
        else:  # a class fills a word
            yield word, self._weights(level, rows, kind)


class TargetSummands(Summands):
    """The weight, and the amount of `RegressionScreen` as if all rows were in one node."""

    n_words = 2
    cost = 0.5

    def __init__(self, roots: Level) -> None:
        super().__init__(roots)
        self.highest = float(roots.extremes.max())
        self.H = 2.0 ** (62 - self.weight_bits)
        self.span = self.highest - float(roots.extremes.min())
        self.are_precise &= self.span < np.inf and bool(self.suit(roots).all())

    def of(self, level: Level, rows: Ints, kind: Words) -> Iterator[Summand]:
        assert level.dataset.targets is not None
        weight = self._weights(level, rows, kind)
        y = level.dataset.targets.take(rows)
        with np.errstate(under="ignore"):
            amount = (self.highest - y) / self.span * self.H * weight
        yield from enumerate((weight, amount.astype(np.int64)))

    def suit(self, level: Level) -> Mask:
        lowest, highest = level.extremes
        return np.asarray(highest - lowest > self.span / MOST_UNEVEN)


class GradientSummands(Summands):
    """The weight, and the amounts of `SecondOrderScreen` with the greatest A of any root."""

    n_words = 3
    cost = 4

    def __init__(self, roots: Level) -> None:
        super().__init__(roots)
        with np.errstate(all="ignore"):
            products = weighted_derivatives(roots, roots.row, roots.weight)
            A = np.add.reduceat(abs(products), roots.bounds[:-1], axis=1)
        self.A = A.max(axis=1, keepdims=True).clip(1 / WIDEST)
        self.are_precise &= bool((self.A < WIDEST).all())

    def of(self, level: Level, rows: Ints, kind: Words) -> Iterator[Summand]:
        with np.errstate(under="ignore"):
            products = weighted_derivatives(level, rows, level.kinds.weight.take(kind))
            amounts = (products / (self.A * 2.0**-61)).astype(np.int64)
        yield from enumerate((self._weights(level, rows, kind), *amounts))


def weighted_derivatives(level: Level, rows: Ints, wholes: Ints) -> Floats:
    """(2, entries): w g and w h."""
    targets = level.dataset.targets
    factors = level.dataset.factors
    assert targets is not None
    weight = wholes * (1.0 if factors is None else factors.take(rows))
    return np.asarray(np.multiply(targets.take(rows, axis=0).T, weight, order="C"))
