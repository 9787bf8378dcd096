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


class Fault(NamedTuple):
    tree: int | None  # None if it is about the whole model
    node: int
    verdict: Verdict
    rule: str
    kind: str = ""


@dataclass(frozen=True, eq=False)
class Clue:
    subject: "Subject"
    aspect: Aspect
    place: tuple[int, int]
    test: Callable[[Replay], float]  # as in `growth`
    faults: Sequence[Fault]  # those that it may be the reason for

    @cached_property
    def cells(self) -> int:
        """A measure of the work that a test takes."""
        node = self.subject.replay(RIGHT).node(*self.place)
        return len(node.rows) * (1 if self.aspect is Aspect.RESPONSE else node.D * (node.K + 2))

    def chance(self, learner: Learner) -> float:
        with np.errstate(all="ignore"):
            return self.test(self.subject.replay(learner))


class Subject:
    """A judged tree or forest. `wrong_answers` is the rule that its answers break, if any."""

    def __init__(
        self,
        problem: Problem,
        faults: Sequence[Fault],
        answers: Answers | None = None,
        wrong_answers: str | None = None,
    ) -> None:
        self.problem, self.answers, self._memory = problem, answers, Memory(problem)
        self._answer_faults = (
            [Fault(None, 0, "wrong value", wrong_answers)] if wrong_answers else []
        )
        self.faults = [*faults, *self._answer_faults]
        self._replays: dict[int, Replay] = {}
        self.clues = [*self._node_clues(), *self._model_clues()]

    def replay(self, learner: Learner) -> Replay:
        if id(learner) not in self._replays:
            self._replays[id(learner)] = Replay(self._memory, learner)
        return self._replays[id(learner)]

    def _node_clues(self) -> Iterator[Clue]:
        model, by_place = self.problem.model, dict[tuple[int, int], list[Fault]]()
        for fault in self.faults:
            if fault.tree is not None:
                by_place.setdefault((fault.tree, fault.node), []).append(fault)
        step = 1 + sum(len(tree.shape) for tree in model.trees) // MOST_SOUND_NODES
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

    def _model_clues(self) -> Iterator[Clue]:
        if self.answers is None:  # only a case has them; other tables may be too large for this
            return
        test = partial(responses.of_answers, said=self.answers)
        yield Clue(self, Aspect.RESPONSE, (0, 0), test, self._answer_faults)
        if self.problem.model.out_of_bag_accuracy is not None:
            faults = [fault for fault in self.faults if fault.rule == "forest.out_of_bag"]
            yield Clue(self, Aspect.RESPONSE, (0, 0), responses.of_accuracy, faults)
