"""Forests."""

from collections.abc import Sequence
from fractions import Fraction

from ...exact.rationals import Amount
from .ensemble import Answer, Ensemble


class Forest(Ensemble):
    """Each tree is grown on its own sample of the training rows [forest.trees]."""

    name = "forest"

    def combine(self, answers: Sequence[Answer], class_counts: Sequence[Amount]) -> Answer:
        """Every tree counts the same."""
        return mean(answers)


def mean(answers: Sequence[Answer]) -> Answer:
    """The trees' mean probability of each class [forest.vote], density or value [forest.value]."""
    return [sum(column, start=Fraction(0)) / len(answers) for column in zip(*answers, strict=True)]


def out_of_bag_accuracy(right: Sequence[int], wrong: Sequence[int]) -> Fraction | None:
    """The share of weight that is classed rightly by the trees that never saw it.

    Each row is put to the forest of those trees that did not draw it. `right` and `wrong` are
    the weights of the rows with each outcome; a row that every tree drew is in neither
    [forest.out_of_bag].
    """
    total = sum(right) + sum(wrong)
    return Fraction(sum(right), total) if total else None
