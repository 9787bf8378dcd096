"""Checking what is stated of a model as a whole."""

from collections.abc import Iterator

from ..model.model import Model
from ..model.samples import accuracy
from .claims import wrong
from .findings import Objection
from .problem import Problem


class ModelChecks:
    """`truth` is the subject's own splits, with the counts that the data gives them."""

    def __init__(self, problem: Problem, truth: Model) -> None:
        self.problem, self.model, self.truth = problem, problem.model, truth

    def objections(self) -> Iterator[Objection]:
        model, truth, dataset = self.model, self.truth, self.problem.dataset
        if model.class_counts not in (None, truth.class_counts):
            counts = model.class_counts, truth.class_counts
            yield Objection(None, 0, wrong("generative.vote", "wrong class counts", *counts))
        if (stated := model.out_of_bag_accuracy) is not None:
            unseen = [sample.unseen(dataset) for sample in self.problem.samples]
            votes = self.problem.method.predictor(truth).votes(dataset.data, unseen)
            if (true := accuracy(dataset, votes)) is None or abs(stated - true) > 2.0**-50:
                yield Objection(None, 0, wrong("forest.out_of_bag", "wrong accuracy", stated, true))

    def unchecked(self) -> Iterator[str]:
        if self.model.conventions.pruned:
            yield "whether the pruning was right"
