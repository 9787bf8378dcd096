"""Each round's gradients, and how far the subject's own may be from them [rounding.gradients]."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from ...exact.arrays import Floats
from ...model.conventions import to_float32
from ...spec.boosting.ensemble import Boosting
from ...spec.criteria.second_order import SecondOrder
from ..problem import Problem
from ..rounding import BINARY32, BINARY64, MOST_OF_ERROR, drift, roundoff

# What is summed over a node's rows. The search needs the first three, and its bounds five.
G, H, ROWS, G_DOUBT, H_DOUBT, SIZE, SQUARES, WEIGHT, LEAF_H, LEAF_H_DOUBT = range(10)
U = float(BINARY64)


class Precision:
    """The relative error of one rounding, at each stage of the subject's work."""

    def __init__(self, problem: Problem) -> None:
        conventions, dialect = problem.model.conventions, problem.model.dialect
        self.u = float(roundoff(conventions))  # of scores, gains and values
        self.stored = float(BINARY32) if conventions.float32_gradients else self.u
        summed = BINARY64 if dialect.adds_in_float32 else roundoff(conventions)
        self.drift = float(drift(len(problem.samples[0].rows), summed))  # of a sum
        names = ("float32_scores", "float32_gradients")
        self.convention = next((name for name in names if getattr(conventions, name)), None)


@dataclass(frozen=True)
class Gradients:
    """Those of one tree. `terms` are scaled by powers of two, lest their squares leave binary64."""

    g: Floats
    h: Floats  # by which splits are chosen
    terms: Floats  # (10, rows), with the weights in them
    g_power: int
    w_power: int
    h_is_exact: bool  # no sum of hessians can round

    def scaled(self, number: Floats | float, g: int, w: int = 1) -> Floats:
        """A number that is proportional to these powers of g and of w, in the unit of `terms`."""
        return np.asarray(np.ldexp(number, -g * self.g_power - w * self.w_power))

    def unscaled(self, number: Floats | float, g: int, w: int = 1) -> Floats:
        return self.scaled(number, -g, -w)


class Replay:
    """The training rows' scores, as the subject's trees move them."""

    def __init__(self, problem: Problem) -> None:
        model, dataset, sample = problem.model, problem.dataset, problem.samples[0]
        boosting, criterion = model.options.ensemble, model.options.criterion
        assert isinstance(boosting, Boosting) and isinstance(criterion, SecondOrder)
        self.boosting, self.criterion, self.loss = boosting, criterion, boosting.loss
        self.dialect, self.precision = model.dialect, Precision(problem)
        self.y = (dataset.labels if dataset.targets is None else dataset.targets)[sample.rows]
        self.weights = dataset.true_weights(sample.rows, sample.weights)
        w = (dataset.weights if dataset.factors is None else dataset.factors)[sample.rows]
        self.w_power = _power(w.max())
        self.w = np.ldexp(w.astype(np.float64), -self.w_power)
        total = Fraction(sum(self.weights.wholes.tolist()))
        self.weights_round = total * Fraction(self.precision.stored) > 1

        self.start = np.array(model.initial_scores, np.float64)
        self.scores = np.tile(self.start, (len(w), 1))
        self.sizes = abs(self.scores)  # of all that was added up
        self._most_doubt = float(MOST_OF_ERROR) * self._spread()
        doubts = 2 * self.precision.u * abs(self.start)
        doubts += self.start_doubt() if self.dialect.start_in_leaves else 0
        self.first_doubts = np.minimum(doubts, self._most_doubt)
        self.doubts = np.tile(self.first_doubts, (len(w), 1))

    def _mean(self, values: Floats) -> float:
        return float((self.w / self.w.sum()) @ values)

    def _spread(self) -> float:
        """The scale on which a score matters."""
        if self.loss.has_classes:
            return 1.0
        y = self.y.astype(np.float64)
        return self._mean(abs(y - self._mean(y))) if np.ptp(y[self.w > 0]) else math.inf

    def start_doubt(self) -> float:
        """That of initial scores which are computed from the rows [rounding.start]."""
        u, e = self.precision.u, self.precision.drift
        if not self.loss.has_classes:
            return 2 * (e + u) * self._mean(abs(self.y.astype(np.float64))) + 2.0**-1073
        counts = np.bincount(self.y.astype(np.int64), self.w)
        rarest = counts[counts > 0].min() / counts.sum()
        doubt = 4 * (len(self.y) + 4) * u + (2 * e + 32 * u) / rarest
        return float(min(doubt, 2.0**-8) + 4 * u * abs(self.start).max())

    def add(self, k: int, values: Floats) -> None:
        """Move each row's k-th score by its value in a tree."""
        self.scores[:, k] += values
        self.sizes[:, k] += abs(values)
        if self.dialect.adds_in_float32:
            self.scores[:, k] = to_float32(self.scores[:, k])
        else:
            self.doubts[:, k] += 2 * self.precision.u * self.sizes[:, k]

    def gradients(self) -> list[Gradients]:
        """For each tree of the next round."""
        g, h = self.loss.gradients(self.scores, self.y)
        g_doubt, dialect = self._doubts(h), self.dialect
        g, g_doubt = (np.where(self.w[:, None] > 0, own, 0) for own in (g, g_doubt))
        h_doubt = g_doubt * dialect.hessian_factor * self.loss.has_classes
        h = h * dialect.hessian_factor
        return [self._of_tree(*own) for own in zip(g.T, h.T, g_doubt.T, h_doubt.T, strict=True)]

    def _doubts(self, h: Floats) -> Floats:
        """Those of the answers, which are the scores or else the probabilities."""
        u, K = self.precision.u, self.scores.shape[1]
        if not self.loss.has_classes:
            is_replayed = self.dialect.adds_in_float32
            return self.doubts.clip(max=0 if is_replayed else self._most_doubt)
        size = self.sizes.max(axis=1, keepdims=True)
        doubt = np.minimum(self.doubts.max(axis=1, keepdims=True) + 4 * u * size, self._most_doubt)
        p = self.loss.answers(self.scores)
        return np.asarray(3 * h * doubt + (K + 4) * u * p + 4 * U * (2 + np.minimum(size, 750)))

    def _of_tree(self, g: Floats, h: Floats, g_doubt: Floats, h_doubt: Floats) -> Gradients:
        w, stored, power = self.w, 4 * self.precision.stored, _power(abs(g).max())
        small, terms = np.ldexp(g, -power), np.empty((10, len(g)))
        terms[G], terms[ROWS], terms[WEIGHT] = w * small, 1, w
        terms[SIZE] = abs(terms[G])
        terms[G_DOUBT] = w * np.ldexp(g_doubt, -power) + stored * terms[SIZE]
        terms[LEAF_H] = w * h
        terms[LEAF_H_DOUBT] = w * h_doubt + stored * terms[LEAF_H] + self.dialect.least_hessian
        is_one = self.dialect.first_order or not self.loss.has_classes
        h_is_exact = is_one and not self.weights_round and not self.dialect.least_hessian
        if is_one:
            h = np.ones(len(g))
            terms[H], terms[H_DOUBT] = w, stored * w * (not h_is_exact)
        else:
            terms[H], terms[H_DOUBT] = terms[LEAF_H], terms[LEAF_H_DOUBT]
        terms[SQUARES] = np.where(small == 0, 0, terms[G] * small / h)
        return Gradients(g, h, terms, power, self.w_power, h_is_exact)


def _power(largest: float) -> int:
    """The power of two to divide by, which is none for ordinary numbers."""
    power = math.frexp(largest)[1]
    return power if abs(power) > 128 else 0
