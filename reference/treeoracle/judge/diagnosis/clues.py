"""Each thing that the subject did, which a supposed learner must have done too."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from ...model.claims import Answers
from ...model.shape import Kind
from ..findings import Verdict
from ..problem import Problem
from . import growth, responses
from .learner import Answering, Choosing, Counting, Learner, Placing, Routing, Scoring
from .replay import Memory, Replay

RIGHT = Learner()
STATED_RULES = {"leaf.counts", "leaf.vote", "leaf.probabilities", "leaf.density", "box.root"}
STATISTICS = {"wrong impurity", "wrong number of rows"}  # which are left to the judge
MOST_SOUND_NODES = 1000  # of one subject; beyond that, so many are taken at even steps


class Aspect(Enum):
    """What a clue is about. Its value has the groups of steps that bear on it."""

    THRESHOLD = Routing, Placing
    CHOICE = Routing, Placing, Scoring, Counting, Choosing
    RESPONSE = Routing, Counting, Answering
    IMPORTANCE = Routing, Scoring, Counting, Answering
    BREAKDOWN = Routing, Placing, Choosing


class Fault(NamedTuple):
    tree: int | None  # None if it is about the whole model
    node: int
    verdict: Verdict
    rule: str
    kind: str


WRONG_ANSWER = "wrong reply"  # the kind of a fault in a build's answers to a case's queries
BROKE_DOWN = Fault(None, 0, "wrong", "protocol", "no tree")


@dataclass(frozen=True, eq=False)
class Clue:
    subject: "Subject"
    aspect: Aspect
    place: tuple[int, int]
    test: Callable[[Replay], float]  # as in `growth`
    faults: Sequence[Fault]  # those that it may be the reason for
    n_nodes: int = 1  # that its test visits

    @cached_property
    def cells(self) -> int:
        """A measure of the work that a test takes."""
        node = self.subject.replay(RIGHT).node(*self.place)
        return len(node.rows) * (node.K + 2) * (node.D if Choosing in self.aspect.value else 1)

    def chance(self, learner: Learner) -> float:
        with np.errstate(all="ignore"):
            chance = self.test(self.subject.replay(learner))
        # A right cut is no evidence for a mistake in stopping, nor a wrong gain for one in scores.
        if chance and any(fault.rule.startswith("stop.") for fault in self.faults):
            return 1 if learner.departs_in(Scoring) else max(chance, growth.SAME_STOP)
        return chance


class Subject:
    """A judged tree or forest.

    Where a build broke down, the right tree stands in for its own, with the one fault BROKE_DOWN.
    """

    def __init__(
        self, problem: Problem, faults: Sequence[Fault], answers: Answers | None = None
    ) -> None:
        self.problem, self.faults, self._memory = problem, faults, Memory(problem)
        self._replays: dict[int, Replay] = {}
        self._size = sum(len(tree.shape) for tree in problem.model.trees)
        if BROKE_DOWN in faults:
            self.clues = [
                Clue(self, Aspect.BREAKDOWN, (0, 0), growth.of_breaking, faults, self._size)
            ]
        else:
            self.clues = [*self._node_clues(), *(self._model_clues(answers) if answers else ())]

    def replay(self, learner: Learner) -> Replay:
        # A replay holds its learner, so no other can come by the same id.
        if id(learner) not in self._replays:
            self._replays[id(learner)] = Replay(self._memory, learner)
        return self._replays[id(learner)]

    def _node_clues(self) -> Iterator[Clue]:
        model, by_place = self.problem.model, dict[tuple[int, int], list[Fault]]()
        for fault in self.faults:
            if fault.tree is not None:
                by_place.setdefault((fault.tree, fault.node), []).append(fault)
        step = 1 + self._size // MOST_SOUND_NODES
        sound = (
            (t, i) for t, tree in enumerate(model.trees) for i in range(0, len(tree.shape), step)
        )
        for t, i in dict.fromkeys([*by_place, *sound]):
            faults, clue = by_place.get((t, i), []), partial(Clue, self)
            grown = [fault for fault in faults if fault.verdict != "wrong value"]
            stated = [f for f in faults if f.rule in STATED_RULES and f.kind not in STATISTICS]
            yield clue(Aspect.CHOICE, (t, i), partial(growth.of_choice, t=t, i=i), grown)
            yield clue(Aspect.RESPONSE, (t, i), partial(responses.of_statements, t=t, i=i), stated)
            is_cut = model.trees[t].shape.kind[i] == Kind.AT_MOST
            if is_cut and not model.conventions.threshold_anywhere:
                yield clue(Aspect.THRESHOLD, (t, i), partial(growth.of_threshold, t=t, i=i), grown)

    def _model_clues(self, answers: Answers) -> Iterator[Clue]:
        """These go row by row, so they are for the small tables of cases."""

        def clue(aspect: Aspect, test: Callable[[Replay], float], rule: str | None) -> Clue:
            own = [f for f in self.faults if f.tree is None and f.rule == rule]
            return Clue(self, aspect, (0, 0), test, own, self._size)

        rules = {fault.rule for fault in self.faults if fault.kind == WRONG_ANSWER}
        rule = min(rules - {"importance.share"}, default=None)
        yield clue(Aspect.RESPONSE, partial(responses.of_answers, said=answers), rule)
        if answers.importances is not None and self.problem.model.options.criterion.needs_labels:
            test = partial(responses.of_importances, stated=answers.importances)
            yield clue(Aspect.IMPORTANCE, test, "importance.share")
        if self.problem.model.out_of_bag_accuracy is not None:
            yield clue(Aspect.RESPONSE, responses.of_accuracy, "forest.out_of_bag")
