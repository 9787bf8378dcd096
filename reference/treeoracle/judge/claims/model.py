"""Checking what is stated of a model as a whole."""

from collections.abc import Iterator

from ...model.model import Model
from ..problem import Problem
from ..rulings import Objection, Ruling
from . import faults, out_of_bag
from .answers import wrong_answers
from .priors import wrong_class_counts


def of_model(problem: Problem, truth: Model, unchecked: set[str]) -> Iterator[Objection]:
    """`truth` is the subject with its true trees. What cannot be checked joins `unchecked`."""
    model = problem.model
    for fact in model.restated:
        if not fact.agrees:
            yield Objection(fact.tree, fact.node, faults.of_contradiction(fact))
    rulings: list[Ruling] = []
    if model.class_counts is not None:
        rulings += wrong_class_counts(problem, truth)
    if model.out_of_bag_accuracy is not None or model.out_of_bag is not None:
        rulings += out_of_bag.rulings(problem, truth)
        unchecked.update(out_of_bag.unchecked(problem))
    if model.answers is not None:
        rulings += wrong_answers(problem, truth, model.answers, unchecked)
    if model.conventions.pruned or model.dialect.prunes_upwards:
        unchecked.add("whether the pruning was right")
    yield from (Objection(None, 0, ruling) for ruling in rulings)
