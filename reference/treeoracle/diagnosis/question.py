"""What the judge is asked again, and what a mistake does to it."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from ..judge.claims.answers import wrong_answer
from ..judge.problem import Problem, prepare
from ..judge.result import Result
from ..model.claims import Answers
from ..model.dataset import Dataset
from ..model.errors import InputError
from ..model.model import Model

WRONG_ANSWER = "wrong answer"  # the verdict on an answer to a query; the others are the judge's
IN_SPLITS = ("wrong", "premature")
IN_VALUES = ("wrong value",)
IN_TREES = (*IN_SPLITS, *IN_VALUES)
ANYWHERE = (*IN_TREES, WRONG_ANSWER)
LEAST_ROWS = 30  # on fewer, a subject fits too many mistakes by chance
MOST_VALUES = 10  # of a nominal feature whose subsets may all have to be scored


class Fault(NamedTuple):
    """A finding that fails even without `strict`."""

    node: int
    verdict: str
    rule: str


@dataclass(frozen=True)
class Question:
    """A subject and what it was asked. Its `truth` and `faults` are from the first judgement."""

    problem: Problem
    truth: Model  # the subject's splits, with the counts that the data gives
    faults: tuple[Fault, ...]  # none if it passed
    name: str = ""  # in a run, the id of its case
    answers: Answers | None = None  # if given, these are what is in question
    overlooked: Collection[str] = ()  # verdicts on which a changed question has no bearing

    @staticmethod
    def about_trees(problem: Problem, result: Result, name: str = "") -> Question:
        """Are the trees right? Ties and rounding are no mistakes, so it is never strict."""
        faults = (Fault(f.node, f.verdict, f.rule) for f in result.findings if f.is_fault)
        return Question(replace(problem, strict=False), result.subject, tuple(faults), name)

    def about_answers(self, answers: Answers) -> Question:
        """Do these answers follow from the trees?"""
        ruling = wrong_answer(self.problem, self.truth, answers)
        faults = (Fault(0, WRONG_ANSWER, ruling.rule),) if ruling else ()
        return replace(self, faults=faults, answers=answers)

    @property
    def model(self) -> Model:
        """The subject, with the options and the conventions that it is judged under."""
        return self.problem.model

    def option(self, name: str) -> Any:
        """The value of an option, wherever it is kept, or None if this subject has no such one."""
        options = self.model.options
        return (vars(options) | vars(options.criterion) | vars(options.ensemble)).get(name)

    def with_options(self, **changes: object) -> Question:
        """The same with other options, each put where it is kept."""

        def changed(part: Any) -> Any:
            own = {name: value for name, value in changes.items() if name in vars(part)}
            return replace(part, **own) if own else part

        options = changed(self.model.options)
        parts = {"criterion": changed(options.criterion), "ensemble": changed(options.ensemble)}
        return self.with_model(options=replace(options, **parts))

    def with_conventions(self, **changes: bool) -> Question:
        """The same, as if the subject had declared these and the caller had granted them."""
        return self.with_model(conventions=self.model.conventions.changed(changes))

    def with_model(self, **changes: Any) -> Question:
        """The same with other fields of the model."""
        return self.asking(replace(self.model, **changes), self.problem.dataset)

    def with_dataset(self, **changes: Any) -> Question:
        """The same with other fields of the training set."""
        return self.asking(self.model, replace(self.problem.dataset, **changes))

    def asking(self, model: Model, dataset: Dataset, exhaustive: bool = False) -> Question:
        """Prepare the problem anew, since each tree's rows follow from the options and the data."""
        first = self.problem
        if _may_list_many_subsets(first, model, dataset):
            raise InputError("the changed question may have too many candidates")
        problem = prepare(
            model,
            dataset,
            strict=False,
            exhaustive=exhaustive or first.is_exhaustive,
            grants=model.conventions.declared(),
        )
        problem = replace(problem, class_order=first.class_order, false_alarm=first.false_alarm)
        return replace(self, problem=problem)


def _may_list_many_subsets(first: Problem, model: Model, dataset: Dataset) -> bool:
    """Often one ordering of a feature's k values holds its best subset. Under another criterion,
    leaf limit or targets it may not, and then there are 2^(k - 1) subsets to score.
    """
    asked = first.model.options
    is_alike = (
        model.options.criterion == asked.criterion
        and model.options.min_samples_leaf == asked.min_samples_leaf
        and dataset.targets is first.dataset.targets
    )
    n_values = max(map(len, dataset.schema.categories.values()), default=0)
    return n_values > MOST_VALUES and not (is_alike or asked.is_multiway)


@dataclass(frozen=True)
class Mistake:
    """An entry of the catalogue."""

    words: str  # they follow "explained by"
    # Gives the question that a learner with the mistake gets right. Where the mistake makes no
    # difference, that is the very same object.
    change: Callable[[Question], Question]
    signs: Collection[str] = IN_TREES  # the only verdicts or rules that it can lead to
    # What it leaves in every subject, right or wrong, and the judge does not look for.
    mark: Callable[[Question], bool] = lambda _: True
    is_predictable: Callable[[Question], bool] = lambda _: True  # is it clear what it would do?
    is_evident: bool = False  # the finding itself points at it, so one is enough
    is_vague: bool = False  # it only loosens the question, so the words describe and do not blame
    is_slow: bool = False  # its criterion is not the rules', so every candidate must be scored

    def may_cause(self, fault: Fault) -> bool:
        """A fault of another kind rules the mistake out, at no cost."""
        return fault.verdict in self.signs or fault.rule in self.signs
