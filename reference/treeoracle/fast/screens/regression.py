"""What the screens for regression share: the targets in fixed point."""

import numpy as np

from ...exact.arrays import Floats, Ints
from ..candidates.children import Children
from ..cuts.runs import Runs
from ..rows.levels import Level
from .screen import Screen, U


class RegressionScreen(Screen):
    """A row's depth is how far its target lies below the node's highest, from 0 to H for the
    node's whole span. So neither an offset nor a scale of the targets costs any precision. Its
    amount is its weight times its depth, cut to a whole number, and sums of those are exact.

    An amount takes three roundings and loses less than 1. So the amounts of a node of n rows and
    weight W are off by at most n + 3 U W H in all. With the blur, and over H, that is its `noise`.
    Each bound below is doubled for comparing two merits, and again for second-order terms.
    """

    symmetric = by_entry = True

    def __init__(self, level: Level, runs: Runs | None) -> None:
        super().__init__(level, runs)
        self.W = self.level.counts.total
        self.H = 2.0 ** (62 - int(self.W.max(initial=1)).bit_length())
        lowest, self.highest = level.extremes
        with np.errstate(all="ignore"):
            self.span = np.where(lowest < self.highest, self.highest - lowest, 1.0)
            self.depth = self.highest.repeat(level.sizes) - level.target
            self.depth /= self.span.repeat(level.sizes)
            self.depth *= self.H
            self.amount = self._amounts()
        self.noise = level.sizes / self.H + 3 * U * self.W + self.blur
        self.noise[np.isinf(self.span)] = np.nan  # and so is the slack, which drops nothing
        # The most children of a candidate, each of which adds a rounding to the sum of terms.
        self.fan = level.sizes if level.options.nominal else 2
        self._slack = 4 * self._bound()

    def _amounts(self) -> Ints:
        return np.asarray(self.depth * self.level.weight, np.int64)

    def _bound(self) -> Floats:
        """Per node, on the error of a merit."""
        raise NotImplementedError

    def slack(self, node: Ints, merit: Floats) -> Floats:
        return self._slack.take(node)

    def sums(self, children: Children) -> tuple[Ints, Ints]:
        """Each one's weight and amount."""
        W, S = (own.take(children.entries) for own in (self.level.weight, self.amount))
        return children.short_sums(W), children.short_sums(S)

    def exact_sums(self, children: Children) -> tuple[Ints, Ints]:
        """Each one's sums of w and of w y, in the table's units."""
        w = self.exact_weights(children)
        [y] = self.exact_targets(children)
        return children.sums(w.wholes), children.sums((w * y).wholes)

    @property
    def _depth_unit(self) -> list[Floats]:
        """Per node, as a product that might underflow."""
        return [self.span, np.full(len(self.span), 1 / self.H)]

    def steps(self, node: Ints) -> Floats:
        """A depth of 1 as a multiple of the power of two that divides every target."""
        return self.span[node] / float(self.table.targets[0].unit) / self.H
