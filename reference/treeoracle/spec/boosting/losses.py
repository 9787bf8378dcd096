"""The three losses. Each operation here rounds to binary64, in the order written.

`scores` has a row for each row of data. It has one column or, under softmax, one for each class.
"""

from abc import ABC, abstractmethod
from fractions import Fraction

import numpy as np

from ...exact.arrays import Floats, Ints
from ...exact.nats import ln
from ...exact.rationals import Rationals, exactly
from ..criteria.regression import mean
from .exponential import exp


class Loss(ABC):
    """How wrong a row's scores are. Boosting needs only its start and its two derivatives."""

    name: str
    has_classes = True

    def n_scores(self, n_classes: int) -> int:
        """How many scores a row has."""
        return 1

    @abstractmethod
    def start(self, y: Ints | Floats, w: Rationals) -> list[float]:
        """The scores that fit best before any tree [boosting.start]."""

    @abstractmethod
    def answers(self, scores: Floats) -> Floats:
        """What each score stands for: a value, or the probability of a class."""

    @abstractmethod
    def gradients(self, scores: Floats, y: Ints | Floats) -> tuple[Floats, Floats]:
        """The loss's first and second derivative by each score, g and h [boosting.gradients]."""


class Squared(Loss):
    """(score - y)^2 / 2"""

    name = "squared"
    has_classes = False

    def start(self, y: Ints | Floats, w: Rationals) -> list[float]:
        """The mean, which has the least squared error."""
        return [float(mean(exactly(y), w))]

    def answers(self, scores: Floats) -> Floats:
        """The score is the predicted value itself."""
        return scores

    def gradients(self, scores: Floats, y: Ints | Floats) -> tuple[Floats, Floats]:
        """g = score - y and h = 1."""
        return scores - y.astype(np.float64)[:, None], np.ones_like(scores)


class Logistic(Loss):
    """Minus the logarithm of the true class's probability. The score is the second's log-odds."""

    name = "logistic"

    def start(self, y: Ints | Floats, w: Rationals) -> list[float]:
        """The log-odds of the second class in the training set."""
        return [float(ln(Fraction(w[y == 1].sum(), w[y == 0].sum())))]

    def answers(self, scores: Floats) -> Floats:
        """1 / (1 + e^-score), with an exponent that is never positive.

        >>> Logistic().answers(np.log([[3.0], [0.25]])).round(9).tolist()
        [[0.75], [0.2]]
        """
        e = exp(-abs(scores))
        return np.where(scores >= 0, 1.0, e) / (1 + e)

    def gradients(self, scores: Floats, y: Ints | Floats) -> tuple[Floats, Floats]:
        """g = p - y and h = p (1 - p), where p is the probability of the second class."""
        p = self.answers(scores)
        return p - (y == 1)[:, None], p * (1 - p)


class Softmax(Loss):
    """The same loss, with a score for each class."""

    name = "softmax"

    def n_scores(self, n_classes: int) -> int:
        """One for each class."""
        return n_classes

    def start(self, y: Ints | Floats, w: Rationals) -> list[float]:
        """The logarithm of each class's share, which `answers` turns back into that share."""
        return [float(ln(Fraction(w[y == c].sum(), w.sum()))) for c in range(int(y.max()) + 1)]

    def answers(self, scores: Floats) -> Floats:
        """Each class's share of e^score. The shares are added up from the first class on."""
        e = exp(scores - scores.max(axis=1, keepdims=True))
        return np.asarray(e / e.cumsum(axis=1)[:, -1:])

    def gradients(self, scores: Floats, y: Ints | Floats) -> tuple[Floats, Floats]:
        """As for the logistic loss, with each class against the rest."""
        p = self.answers(scores)
        return p - (y[:, None] == np.arange(p.shape[1])), p * (1 - p)


LOSSES: dict[str, Loss] = {loss.name: loss for loss in (Squared(), Logistic(), Softmax())}
