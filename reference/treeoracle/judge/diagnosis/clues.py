"""Each thing that the subject did, which a supposed learner must have done too."""

from collections import defaultdict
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
from . import growth, pruning, responses
from .learner import (
    Answering,
    Choosing,
    Counting,
    Learner,
    Placing,
    Pruning,
    Routing,
    Scoring,
    Siding,
    Stopping,
)
from .replay import Memory, Replay

RIGHT = Learner()
STATED_RULES = {
    "leaf.counts",
    "leaf.vote",
    "leaf.probabilities",
    "leaf.density",
    "leaf.value",
    "box.root",
}
PRUNING_RULES = {"growth.best_first", "growth.ccp_alpha"}
# These are left to the judge.
STATISTICS = {("leaf.counts", "wrong impurity"), ("leaf.counts", "wrong number of rows")}
MOST_NODES = 1000  # sound ones, or with one kind of fault; of more, so many are taken at even steps


class Aspect(Enum):
    """What a clue is about. Its value has the groups of steps that bear on it."""

    THRESHOLD = Routing, Placing
    SIDE = Routing, Siding
    CHOICE = Routing, Placing, Scoring, Counting, Stopping, Choosing, Pruning
    PRUNING = Pruning, Routing, Scoring, Counting, Stopping, Choosing
    RESPONSE = Routing, Counting, Answering
    IMPORTANCE = Routing, Scoring, Counting, Answering
    BREAKDOWN = Routing, Placing, Stopping, Choosing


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
        return self.cells_for(RIGHT)

    @np.errstate(all="ignore")
    def cells_for(self, learner: Learner) -> int:
        """A measure of the work that a test takes."""
        node = self.subject.replay(RIGHT).node(*self.place)
        if self.aspect in (Aspect.CHOICE, Aspect.BREAKDOWN) and not self._needs_no_search(learner):
            return self.subject.replay(learner).cells(node)
        return len(node.rows) * (node.K + 2)

    @np.errstate(all="ignore")
    def chance(self, learner: Learner) -> float:
        replay = self.subject.replay(learner)
        if self._needs_no_search(learner):
            return not growth.stops(replay, replay.node(*self.place))
        chance = self.test(replay)
        # A right cut is no evidence for a mistake in stopping, nor a wrong gain for one in scores.
        if chance and any(fault.rule.startswith("stop.") for fault in self.faults):
            return 1 if learner.departs_in(Scoring) else max(chance, growth.SAME_STOP)
        return chance

    def _needs_no_search(self, learner: Learner) -> bool:
        """A learner that errs only in where it ends repeats a sound split, if it splits at all."""
        if self.aspect is not Aspect.CHOICE or self.faults or learner is RIGHT:
            return False
        t, i = self.place
        searches_rightly = not learner.departs_in(Routing, Placing, Scoring, Counting, Choosing)
        return searches_rightly and not self.subject.problem.model.trees[t].shape.is_leaf[i]


class Subject:
    """A judged tree or forest.

    Where a build broke down, the right tree stands in for its own, with the one fault BROKE_DOWN.
    """

    def __init__(
        self, problem: Problem, faults: Sequence[Fault], answers: Answers | None = None
    ) -> None:
        self.problem, self.memory = problem, Memory(problem)
        self._replays: dict[int, Replay] = {}
        self._size = sum(len(tree.shape) for tree in problem.model.trees)
        self._faulty = {(f.tree, f.node) for f in faults if not self._is_of_pruning(f)}
        self.faults = _thinned(faults)
        if BROKE_DOWN in self.faults:
            self.clues = [
                Clue(self, Aspect.BREAKDOWN, (0, 0), growth.of_breaking, faults, self._size)
            ]
        else:
            self.clues = [*self._node_clues(), *self._pruning_clues()]
            self.clues += self._model_clues(answers) if answers else ()

    @cached_property
    def traits(self) -> frozenset[str]:
        """What may lead a build into one part of its code or another."""
        options = self.problem.model.options
        pruned = (name for name in ("max_leaf_nodes", "ccp_alpha") if getattr(options, name))
        return frozenset([options.criterion.name, options.criterion.kind, *pruned])

    def replay(self, learner: Learner) -> Replay:
        # A replay holds its learner, so no other can come by the same id.
        if id(learner) not in self._replays:
            self._replays[id(learner)] = Replay(self.memory, learner)
        return self._replays[id(learner)]

    def _node_clues(self) -> Iterator[Clue]:
        model, by_place = self.problem.model, dict[tuple[int, int], list[Fault]]()
        for fault in self.faults:
            if fault.tree is not None and not self._is_of_pruning(fault):
                by_place.setdefault((fault.tree, fault.node), []).append(fault)
        has_sides = model.options.missing and not model.conventions.any_missing_side
        step = 1 + self._size // MOST_NODES
        sound = (
            (t, i) for t, tree in enumerate(model.trees) for i in range(0, len(tree.shape), step)
        )
        for t, i in [*by_place, *(place for place in sound if place not in self._faulty)]:
            faults, clue = by_place.get((t, i), []), partial(Clue, self)
            grown = [fault for fault in faults if fault.verdict != "wrong value"]
            stated = [
                f for f in faults if f.rule in STATED_RULES and (f.rule, f.kind) not in STATISTICS
            ]
            yield clue(Aspect.CHOICE, (t, i), partial(growth.of_choice, t=t, i=i), grown)
            yield clue(Aspect.RESPONSE, (t, i), partial(responses.of_statements, t=t, i=i), stated)
            is_cut = model.trees[t].shape.kind[i] == Kind.AT_MOST
            if is_cut and not model.conventions.threshold_anywhere:
                yield clue(Aspect.THRESHOLD, (t, i), partial(growth.of_threshold, t=t, i=i), grown)
            if is_cut and has_sides:
                yield clue(Aspect.SIDE, (t, i), partial(growth.of_side, t=t, i=i), grown)

    def _is_of_pruning(self, fault: Fault) -> bool:
        is_cut_short = fault.verdict == "premature" and self.problem.model.options.prunes
        return is_cut_short or fault.rule in PRUNING_RULES

    def _pruning_clues(self) -> Iterator[Clue]:
        faults = [*filter(self._is_of_pruning, self.faults)]
        for t, tree in enumerate(self.problem.model.trees):
            own, test = [f for f in faults if f.tree == t], partial(pruning.of_pruning, t=t)
            yield Clue(self, Aspect.PRUNING, (t, 0), test, own, 1 + len(tree.shape) // 8)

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


def _thinned(faults: Sequence[Fault]) -> list[Fault]:
    """All those at some nodes of each kind of fault."""
    places = defaultdict[str, list[tuple[int | None, int]]](list)
    for fault in faults:
        places[fault.kind].append(fault[:2])
    taken = {place for own in places.values() for place in own[:: 1 + len(own) // MOST_NODES]}
    return [fault for fault in faults if fault[:2] in taken]
