"""Checking the class counts of a generative classifier, from which its priors come."""

from collections.abc import Iterator
from fractions import Fraction

from ...model.model import Model
from ..problem import Problem
from ..rulings import Ruling
from . import faults
from .votes import drift_of_all


def wrong_class_counts(problem: Problem, truth: Model) -> Iterator[Ruling]:
    """Each is a sum of weights, and may drift as those do."""
    stated = problem.model.class_counts or ()
    true = truth.class_counts or ()
    drift = Fraction(drift_of_all(problem, truth))
    pairs = zip(stated, true, strict=False)
    if len(stated) != len(true) or any(abs(Fraction(a) - b) > drift * b for a, b in pairs):
        yield faults.of_class_counts(stated, true)
