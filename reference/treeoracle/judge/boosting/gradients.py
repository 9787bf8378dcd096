"""Each round's gradients, and how far the subject's own may be from them [rounding.gradients]."""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from ...exact.arrays import Floats
from ...model.comparisons import to_float32
from ...model.conventions import BINARY32, BINARY64
from ...spec.boosting.ensemble import Boosting
from ..problem import Problem
from ..rule.allowances.drift import drift
from ..rule.allowances.harm import most_off, spread_of


class Terms(NamedTuple):
    """What is summed over a node's rows, each times the row's weight; or else those sums."""

    G: Floats
    H: Floats  # by which splits are chosen
    G_doubt: Floats
    H_doubt: Floats
    size: Floats  # |g|
    squares: Floats  # g^2 / h
    weight: Floats
    leaf_H: Floats  # by which values are set
    leaf_H_doubt: Floats


class Gradients(NamedTuple):
    """Those of one tree. In `terms`, g is divided by 2^power, lest its square leave binary64."""

    g: Floats
    h: Floats
    terms: Terms
    power: int


class Replay:
    """The training rows' scores, as the subject's trees move them."""

    def __init__(self, problem: Problem) -> None:
        model = problem.model
        dataset = problem.dataset
        sample = problem.samples[0]
        assert isinstance(model.options.ensemble, Boosting)
        self.boosting = model.options.ensemble
        self.loss = self.boosting.loss
        self.dialect = model.dialect
        self.y = dataset.y[sample.rows]
        self.weights = dataset.true_weights(sample.rows, sample.weights)
        w = dataset.row_weights[sample.rows]
        self.has_weight = w > 0
        self.weight_power = _power(w.max())
        self.w = np.ldexp(w.astype(np.float64), -self.weight_power)
        may_underflow = self.has_weight & (self.w < 2.0**-900)  # in the judge's scaling
        self._lost: Floats = np.where(may_underflow, 2.0**-1070, 0)

        # The relative error of one rounding, at each stage of the subject's work.
        conventions = model.conventions
        self.u = float(conventions.u)  # of scores, gains and values
        self.stored = float(BINARY32) if conventions.float32_gradients else self.u
        self.stored += self.dialect.blur
        of_sums = BINARY64 if self.dialect.adds_in_float32 else conventions.u
        self.drift = float(drift(len(w), of_sums))
        self.precision = ""  # the convention under which its rounding counts
        if conventions.float32_scores:
            self.precision = "float32_scores"
        elif conventions.float32_gradients:
            self.precision = "float32_gradients"
        self.weights_round = sum(self.weights.wholes.tolist()) * Fraction(self.stored) > 1
        self.h_is_one = self.dialect.first_order or not self.loss.has_classes
        may_stray = self.weights_round or self.dialect.least_hessian
        self.h_is_exact = self.h_is_one and not may_stray

        self.start = np.array(model.initial_scores, np.float64)
        self.scores = np.tile(self.start, (len(w), 1))
        self.sizes = abs(self.scores)  # Z: of all that was added up
        # The scale on which a score matters.
        self.spread = 1.0 if self.loss.has_classes else spread_of(self.y, self.weights)
        self.most_doubt = most_off(self.spread, conventions.cancellation)
        doubts = 2 * self.u * abs(self.start)
        doubts += self.start_doubt() if self.dialect.start_in_leaves else 0
        self.first_doubts = np.minimum(doubts, self.most_doubt)
        self.doubts = np.tile(self.first_doubts, (len(w), 1))
        self._round: list[Gradients] = []

    def start_doubt(self) -> float:
        """That of initial scores which are computed from the rows [rounding.start]."""
        if not self.loss.has_classes:
            size = float((self.w / self.w.sum()) @ abs(self.y))
            most = self.most_doubt + 4 * self.u * size
            return min(2 * (self.drift + self.u) * size, most) + 2.0**-1073
        counts = np.bincount(self.y.astype(np.int64), self.w)
        rarest = counts[counts > 0].min() / counts.sum()
        doubt = 4 * (len(self.y) + 4) * self.u + (2 * self.drift + 32 * self.u) / rarest
        return float(min(doubt, 2.0**-8) + 4 * self.u * abs(self.start).max())

    def step(self, t: int, values: Floats) -> Gradients | None:
        """Return tree t's gradients, or None if they are not finite, and add its values.

        All trees of a round get the gradients from before it [boosting.rounds].
        """
        k = t % len(self.start)
        if k == 0:
            self._round = self._next_round()
        self.scores[:, k] += values
        self.sizes[:, k] += abs(values)
        if self.dialect.adds_in_float32:
            self.scores[:, k] = to_float32(self.scores[:, k])
        else:
            self.doubts[:, k] += 2 * self.u * self.sizes[:, k]
        return self._round[k] if self._round else None

    def _next_round(self) -> list[Gradients]:
        """The gradients of each tree of the round, or none at all if some are not finite."""
        g, h = self.loss.gradients(self.scores, self.y)
        g = np.where(self.has_weight[:, None], g, 0)
        g_doubt = np.where(self.has_weight[:, None], self._answer_doubts(h), 0)
        if not np.isfinite(g).all():
            return []
        h = np.nan_to_num(h) * self.dialect.hessian_factor
        h_doubt = g_doubt * self.dialect.hessian_factor * self.loss.has_classes
        return list(map(self._of_tree, g.T, h.T, g_doubt.T, h_doubt.T))

    def _answer_doubts(self, h: Floats) -> Floats:
        """a: those of the answers, which are the scores or else the probabilities."""
        if not self.loss.has_classes:
            return self.doubts.clip(max=0 if self.dialect.adds_in_float32 else self.most_doubt)
        size = self.sizes.max(axis=1, keepdims=True)
        of_scores = self.doubts.max(axis=1, keepdims=True) + 4 * self.u * size
        doubt = np.minimum(of_scores, self.most_doubt)
        of_the_quotient = (len(self.start) + 4) * self.u * self.loss.answers(self.scores)
        return np.asarray(3 * h * doubt + of_the_quotient + 2.0**-51 * (2 + np.minimum(size, 750)))

    def _of_tree(self, g: Floats, h: Floats, g_doubt: Floats, h_doubt: Floats) -> Gradients:
        w = self.w
        stored = 4 * self.stored
        power = _power(abs(g).max())
        small = np.ldexp(g, -power)
        G = w * small
        leaf_H = w * h
        leaf_H_doubt = w * h_doubt + stored * leaf_H + self.dialect.least_hessian + self._lost
        if self.h_is_one:
            h = np.ones(len(g))
            H = w
            H_doubt: Floats = self._lost if self.h_is_exact else stored * w + self._lost
        else:
            H = leaf_H
            H_doubt = leaf_H_doubt
        G_doubt = w * np.ldexp(g_doubt, -power) + stored * abs(G) + self._lost * (1 + abs(small))
        squares = np.where(small == 0, 0, G * small / h)
        terms = Terms(G, H, G_doubt, H_doubt, abs(G), squares, w, leaf_H, leaf_H_doubt)
        return Gradients(g, h, terms, power)


def _power(largest: float) -> int:
    """The power of two to divide by, which is none for ordinary numbers."""
    power = math.frexp(largest)[1]
    return power if abs(power) > 128 else 0
