"""The generative classifier: a density forest for each class, and Bayes' rule."""

from collections.abc import Sequence

from ...exact.arrays import Floats, Ints
from ...exact.rationals import Amount
from ..criteria.impurity import shares
from .ensemble import Answer, Ensemble, Oracle
from .forest import mean


class Generative(Ensemble):
    """It learns where each class lies, and not the borders between them."""

    name = "generative"
    by_class = True

    def weights(
        self, t: int, data: Floats, labels: Ints, weights: Ints, earlier: Sequence[Oracle]
    ) -> Ints:
        """The first `n_trees` trees see only the first class, and so on [generative.classes]."""
        class_weights: Ints = weights * (labels == t // self.n_trees)
        return class_weights

    def combine(self, answers: Sequence[Answer], class_counts: Sequence[Amount]) -> Answer:
        """Bayes' rule: each class's share of prior times density [generative.vote].

        A row that has zero density under every class gets the priors [generative.priors].

        >>> from fractions import Fraction
        >>> print(*Generative().combine([[Fraction(1, 2)], [Fraction(1, 3)]], class_counts=[1, 3]))
        1/3 2/3
        """
        T = self.n_trees
        priors = shares(class_counts)
        joint = [prior * mean(answers[c * T : (c + 1) * T])[0] for c, prior in enumerate(priors)]
        return shares(joint) if any(joint) else priors
