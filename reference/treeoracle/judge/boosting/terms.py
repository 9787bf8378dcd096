"""The sums of one tree's nodes, and the ranges of what a subject computes from them.

A *term* is T^2 / (H + l2), and a candidate's *merit* the sum of its children's: minus its score.
All numbers here are in the units of `Gradients.terms`.
"""

import numpy as np

from ...exact.arrays import Floats, Ints
from ...model.model import Model
from .gradients import G_DOUBT, H_DOUBT, ROWS, SIZE, SQUARES, G, Gradients, H, Replay, U
from .nodes import Nodes

MOST_INHERITED = 2.0**-20  # of a parent's sums: what those higher up may leave in a node's
TINY = 2.0**-1000  # below this, the judge's own products may have lost digits

Range = tuple[Floats, Floats]


class Terms:
    def __init__(self, model: Model, replay: Replay, gradients: Gradients, nodes: Nodes) -> None:
        self.model, self.replay, self.gradients, self.nodes = model, replay, gradients, nodes
        criterion, scaled, self.u = replay.criterion, gradients.scaled, replay.precision.u
        self.l1, self.l2 = float(scaled(criterion.l1, 1)), float(scaled(criterion.l2, 0))
        self.least_h = float(scaled(criterion.min_child_hessian, 0))
        self.min_gain = float(scaled(model.options.min_gain or 0.0, 2))
        self.feature_l2 = np.full(len(nodes.bins.columns), self.l2)  # in the children of a split
        for j, extra in model.dialect.extra_l2.items():
            self.feature_l2[j] += scaled(extra, 0)
        self.sums = sums = nodes.sums(gradients.terms)

        # The subject's sums may be differences of those higher up [rounding.sums].
        self.noise = np.array([self.inherited(SIZE), self.inherited(H)])
        self.noise[1] *= not gradients.h_is_exact
        # The judge's own are not. `h_error` is relative, and `margin` that of any merit or gain.
        own_drift = (sums[ROWS] + 8) * U
        self.h_error = own_drift * (not gradients.h_is_exact)
        largest = np.fmin(sums[SQUARES], 2 * _squared_over(sums[SIZE], self.l2 + self.least_h))
        largest = np.fmax(largest, _squared_over(sums[SIZE], sums[H] + self.l2))
        self.margin = 16 * own_drift * largest + TINY

        # What a split's gain is counted from.
        self.own = np.where(sums[H] + self.l2 > 0, self.term(sums, self.l2), 0)
        self.own_low, self.own_high = self.term_range(sums, self.noise, self.l2)
        if model.dialect.root_counts_as_zero:
            self.own[0] = self.own_low[0] = self.own_high[0] = 0
        self.node_l2 = self.feature_l2[nodes.shape.feature[nodes.parent]]
        self.node_l2[0] = self.l2
        self._rate_splits()

    def inherited(self, term: int) -> Floats:
        """For each node, the drift of its sum of these terms, and of its candidates' children."""
        e, sums = self.replay.precision.drift, self.sums[term]
        return np.asarray(
            4 * np.minimum(e * sums[0], max(e, MOST_INHERITED) * sums[self.nodes.parent])
        )

    def _rate_splits(self) -> None:
        """The gain of each of the subject's splits, with its range."""
        parent, n = self.nodes.parent, len(self.own)
        ranges = self.term_range(self.sums, self.noise[:, parent], self.node_l2)
        merit, low, high = (
            np.bincount(parent[1:], own[1:], n)
            for own in (self.term(self.sums, self.node_l2), *ranges)
        )
        self.gain, self.low, self.high = merit - self.own, low - self.own_high, high - self.own_low

    def shrunk(self, G: Floats) -> Floats:
        """T."""
        return np.asarray(G - G.clip(-self.l1, self.l1)) if self.l1 else G

    def term(self, sums: Floats, l2: Floats | float) -> Floats:
        return _squared_over(self.shrunk(sums[G]), sums[H] + l2)

    def merits(self, features: Ints, left: Floats, right: Floats) -> Floats:
        """Of `Candidates`."""
        l2 = self.feature_l2[features, None] if self.model.dialect.extra_l2 else self.l2
        return self.term(left, l2) + self.term(right, l2)

    def g_range(self, sums: Floats, noise: Floats) -> Range:
        """That of T."""
        doubt = sums[G_DOUBT] + noise[0] + 2 * self.u * np.minimum(self.l1, 2 * abs(sums[G]))
        return self.shrunk(sums[G] - doubt), self.shrunk(sums[G] + doubt)

    def h_range(self, sums: Floats, noise: Floats) -> Range:
        doubt = sums[H_DOUBT] + noise[1]
        return sums[H] - doubt, sums[H] + doubt

    def term_range(self, sums: Floats, noise: Floats, l2: Floats | float) -> Range:
        """[rounding.sums]"""
        (lowest, highest), (lightest, heaviest) = (
            self.g_range(sums, noise),
            self.h_range(sums, noise),
        )
        least, most = np.maximum(lowest, -highest).clip(min=0), np.maximum(-lowest, highest)
        low = np.where(heaviest + l2 > 0, _squared_over(least, heaviest + l2), 0)
        high = np.where(
            (lightest + l2 > 0) | (most == 0), _squared_over(most, lightest + l2), np.inf
        )
        return low * (1 - 16 * self.u), high * (1 + 16 * self.u)


def _squared_over(T: Floats, divisor: Floats | float) -> Floats:
    """The square alone could underflow."""
    return np.asarray(T / np.maximum(divisor, 2.0**-1074) * T)
