"""One turn of the stack loop as text."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from ..judge.findings import Finding
from ..model.shape import Shape
from ..model.wording import count_of, feature_name, path
from ..spec.node import Stop
from ..spec.splits import AtMost
from .candidates import candidate_name, candidate_table, score_and_gain
from .pruning import Pruned
from .shortlist import ORDERING, skips_subsets
from .text import Wording, all_of
from .trace import Step

MOST_LISTED = 8  # of a stack, a path, a box's sides or a nominal split's children

# Of a tree that someone else grew: the nodes whose split, or lack of one, fails.
Faults = Mapping[int, Finding]


def push_numbers(shape: Shape) -> list[int]:
    """For each node, how many go on the stack before it [growth.stack]."""
    pushed = [0]
    stack = [0]
    while stack:
        children = shape.children(stack.pop())
        pushed += children
        stack += children
    return list(np.argsort(pushed).tolist())


def _first(items: Iterable[str], joint: str) -> str:
    listed = list(items)
    return joint.join([*listed[:MOST_LISTED], "..."] if len(listed) > MOST_LISTED else listed)


class StepWriter:
    """It calls nodes by the order in which they are pushed. `faults` is None if we grew them."""

    def __init__(
        self, words: Wording, faults: Faults | None, pruned: Pruned | None, *, whole_path: bool
    ) -> None:
        self.words = words
        self.model = words.model
        self.faults = faults
        self.pruned = pruned
        self.whole_path = whole_path
        self.pushed = push_numbers(words.shape)

    def lines(self, step: Step) -> Iterator[str]:
        words = self.words
        number = step.number
        stack = " ".join(f"#{self.pushed[node]}" for node in step.stack[-MOST_LISTED:])
        yield f"stack: {'... ' * (len(step.stack) > MOST_LISTED)}{stack}"
        name = f"#{self.pushed[number]}"
        way = words.condition(number)
        if self.pushed[number] != number:
            name += f" (#{number} in the tree)"
        heading = f"pop {name}, depth {step.node.depth}: {way}"
        yield f"{heading}  [{words.contents(number) or 'no rows'}]"
        for part in self._setting, self._search, self._own_split, self._missing, self.outcome:
            yield from (f"  {line}" for line in part(step))

    def _setting(self, step: Step) -> Iterator[str]:
        if self.whole_path and step.node.depth > 1:
            yield f"path: {all_of(path(self.model, self.words.shape, step.number, MOST_LISTED))}"
        if step.node.box is not None:
            sides = zip(*(corner.tolist() for corner in step.node.box), strict=True)
            yield "box: " + _first((f"[{m!r}, {M!r}]" for m, M in sides), " x ")
        if step.stop != Stop.PURE and (impurity := self.words.impurity(step.number)):
            yield f"impurity: {impurity}"
        if 0 < len(drawn := step.node.feature_indices) < step.node.data.shape[1]:
            names = (feature_name(self.model.schema, j) for j in drawn)
            yield f"drawn: {_first(names, ', ')} [draw.features]"

    def _search(self, step: Step) -> Iterator[str]:
        if len(step.candidates) < step.n_candidates:
            yield f"the best {len(step.candidates):,} of {step.n_candidates:,} candidates:"
        yield from candidate_table(step, self.words)
        if step.best is not None:
            if skips_subsets(step.node, step.node.feature_indices, self.model.options):
                yield ORDERING
            best = candidate_name(step.best.test, step.node, self.model.schema)
            ties = f", the first of {step.n_optima:,} that tie [ties.first]"
            yield f"best: {best}{ties if step.n_optima > 1 else ' [split.best]'}"
            yield from score_and_gain(step, self.model.options.criterion, self.words.tree.N)

    def _own_split(self, step: Step) -> Iterator[str]:
        if self.faults is None:
            return
        if test := self.words.shape.test(step.number):
            yield f"taken: {candidate_name(test, step.node, self.model.schema)}"
        if fault := self.faults.get(step.number):
            yield f"{fault.verdict.upper()} [{fault.rule}]: {fault.detail}"

    def _missing(self, step: Step) -> Iterator[str]:
        test = self.words.shape.test(step.number)
        if not self.model.options.missing or not isinstance(test, AtMost):
            return
        x = step.node.data[:, test.feature]
        if not np.isnan(x).any() and step.number not in (self.faults or ()):
            n_left, n_right = np.bincount(test.branch(x), minlength=2)
            side = "left" if test.missing_left else "right"
            yield (
                f"no row here lacks it; with {n_left:,} rows against {n_right:,}, "
                f"a missing value goes {side} [missing.unseen]"
            )

    def outcome(self, step: Step) -> Iterator[str]:
        """What becomes of the node, and why."""
        if step.children:
            yield from self.pruned.why_kept(step.number) if self.pruned else ()
            pushed = _first((f"#{self.pushed[child]}" for child in step.children), " ")
            yield f"split, and push {pushed}{self._remark_on_gain(step)}"
        elif len(step.node.data) == 0:
            yield "leaf"
        elif step.stop is None:
            is_cut = self.model.options.prunes and step.number not in (self.faults or ())
            yield f"leaf -> {self.words.answer(step.number)}" + ": its branch was pruned" * is_cut
        elif self.pruned and step.best and step.stop in (Stop.BEST_FIRST, Stop.CCP_ALPHA):
            yield self.pruned.why_cut(step.number, step.best.test.n_children)
            yield f"leaf -> {self.words.answer(step.number)} [{step.stop}]"
        else:
            reason = self._reason(step.stop, len(step.node.data))
            yield f"leaf -> {self.words.answer(step.number)}: {reason} [{step.stop}]"

    def _remark_on_gain(self, step: Step) -> str:
        if step.gain is None or step.gain > 0 or step.number in (self.faults or ()):
            return ""
        outcome = "nothing is gained" if step.gain == 0 else "that raises the risk"
        return f", although {outcome} [growth.continue]"

    def _reason(self, stop: Stop, n_rows: int) -> str:
        options = self.model.options
        return {
            Stop.PURE: f"all its rows have one {'class' if options.has_classes else 'target'}",
            Stop.MIN_SAMPLES_SPLIT: f"{count_of(n_rows, 'row')}, and a split needs "
            f"{options.min_samples_split:,}",
            Stop.MAX_DEPTH: "it is at the greatest depth allowed",
            Stop.NO_CANDIDATE: "it has no legal candidate",
            Stop.MIN_GAIN: f"the gain is not above {options.min_gain}",
        }[stop]
