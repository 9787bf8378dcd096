"""What explains the faults of some subjects, in words."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice, product

from ...model.errors import InputError
from ..judgement import Judgement
from ..problem import Problem
from . import (
    answer_mistakes,
    cut_mistakes,
    pruning_mistakes,
    regression_mistakes,
    sample_mistakes,
    score_mistakes,
    side_mistakes,
    stop_mistakes,
)
from .clues import WRONG_ANSWER, Aspect, Fault, Subject
from .learner import Mistake, Placing
from .search import Search, Supposition

TOGETHER = ", together with "
# If nothing explains everything, a fault of unknown cause need not hide the cause of another.
PARTS = (
    set(Aspect) - {Aspect.BREAKDOWN},
    {Aspect.THRESHOLD, Aspect.SIDE, Aspect.CHOICE, Aspect.PRUNING},
    {Aspect.THRESHOLD, Aspect.CHOICE},
    {Aspect.CHOICE},
    {Aspect.THRESHOLD},
    {Aspect.SIDE},
    {Aspect.PRUNING},
    {Aspect.RESPONSE},
    {Aspect.IMPORTANCE},
    {Aspect.BREAKDOWN},
)


def known_mistakes(problems: Sequence[Problem]) -> Iterator[Mistake]:
    """Those that could show in these problems, the likeliest first."""
    options = [problem.model.options for problem in problems]
    less_than = problems[0].model.conventions.less_than
    kinds = {o.criterion.kind for o in options}
    are_real = any(p.dataset.factors is not None for p in problems)
    if "regression" in kinds or are_real:
        yield from regression_mistakes.PURE_TOO_SOON
    yield from stop_mistakes.NEVER_SPLITS  # which takes no work to try
    yield from pruning_mistakes.of_pruning(problems)
    if are_real or any(p.other_weights or (p.dataset.weights != 1).any() for p in problems):
        yield from sample_mistakes.of_weights(problems[0].other_weights, are_real)
    if any(o.missing for o in options):
        yield from side_mistakes.of_missing_values()
    if any(o.nominal for o in options):
        yield from side_mistakes.of_subsets()
    if "regression" in kinds:
        yield from regression_mistakes.of_regression()
    yield from cut_mistakes.of_numbers(less_than)
    if "decision" in kinds:
        yield from score_mistakes.of_classes()
    if kinds != {"density"}:
        yield from score_mistakes.of_children()
    if "density" in kinds:
        yield from score_mistakes.of_densities()
    yield from stop_mistakes.of_stops(problems)
    yield from cut_mistakes.of_the_search()
    yield from score_mistakes.of_counts()
    if any(p.model.options.max_features != "all" or not p.model.is_one_tree for p in problems):
        yield from sample_mistakes.of_draws()
    yield from answer_mistakes.of_answers(less_than)


class Inquiry:
    """`rivals` has, for each part that is explained, the suppositions that explain it."""

    def __init__(self, subjects: Sequence[Subject], search: Search) -> None:
        self.subjects, self.search = subjects, search
        self.rivals: list[tuple[set[Aspect], list[Supposition]]] = []
        clues = [clue for subject in subjects for clue in subject.clues]
        self.sound = [clue for clue in clues if not clue.faults]
        suspects = {a: [c for c in clues if c.faults and c.aspect is a] for a in Aspect}
        # The last nodes are the smallest, and so the quickest to test.
        unexplained = {a for a in Aspect if any(map(search.is_wrong, reversed(suspects[a])))}
        tried: list[set[Aspect]] = []
        innocent = [clue for a in Aspect if a not in unexplained for clue in suspects[a]]
        for aspects in PARTS:
            part = aspects & unexplained
            if not part or part in tried:
                continue
            tried.append(part)
            # What breaks a build, or moves its thresholds, must fit the thresholds that it states.
            judged = part | {Aspect.THRESHOLD} if Aspect.BREAKDOWN in part else part
            own = [clue for a in Aspect if a in judged for clue in suspects[a]]
            found = search.explain(own, [*innocent, *self.sound])
            if Aspect.THRESHOLD in unexplained - judged:
                found = [
                    s for s in found if not any(t.mistake.learner.departs_in(Placing) for t in s)
                ]
            if Aspect.CHOICE in unexplained - judged:  # then no gap can be called the right one
                found = [s for s in found if not any(t.mistake.is_loose for t in s)]
            if found:
                self.rivals.append((part, found))
                unexplained -= part

    def causes(self, subject: Subject) -> list[str]:
        """Each of the ways to explain a subject's faults; the likeliest is first."""
        parts = [(part, found) for part, found in self.rivals if self._wrong(subject, part)]
        needed = [[self._needed(subject, part, s) for s in found] for part, found in parts]
        aspects = {aspect for part, _ in parts for aspect in part}
        sentences = []
        for choice in product(*needed) if parts else ():
            terms = sum(choice, ())
            words = [*dict.fromkeys(map(str, terms))]
            if self._leaves_a_fault(subject, aspects, terms):
                words.append("a fault of unknown cause")
            sentences.append(TOGETHER.join(words))
        return list(dict.fromkeys(sentences))

    def _wrong(self, subject: Subject, aspects: set[Aspect]) -> bool:
        return any(self.search.is_wrong(clue) for clue in subject.clues if clue.aspect in aspects)

    def _needed(
        self, subject: Subject, aspects: set[Aspect], supposition: Supposition
    ) -> Supposition:
        """The fewest of these mistakes that this subject shows."""
        suspects = [clue for clue in subject.clues if clue.faults and clue.aspect in aspects]
        for term in reversed(supposition):
            rest = tuple(other for other in supposition if other != term)
            if all(self.search.agrees(clue, rest) for clue in suspects):
                supposition = rest
        return supposition

    def _leaves_a_fault(self, subject: Subject, aspects: set[Aspect], terms: Supposition) -> bool:
        explained: dict[Fault, bool] = {}
        for clue in filter(self.search.is_wrong, subject.clues):
            for fault in clue.faults:
                explained[fault] = explained.get(fault, True) and clue.aspect in aspects
        left = [fault for fault in subject.faults if not explained.get(fault)]
        if not left or any(f.verdict != "wrong value" or f.kind == WRONG_ANSWER for f in left):
            return bool(left)
        # The judge knows more kinds of stated value than the clues do, so it is asked again.
        learner = self.search.learner(tuple(term.mistake for term in terms))
        kinds = {fault.kind for fault in left}
        try:
            objections = Judgement(subject.replay(learner).supposed_problem()).objections()
            return any(objection.ruling.kind in kinds for objection in objections)
        except InputError:
            return True

    def near_miss(self) -> str | None:
        """Mistakes that give four in five of many wrong trees, and that no sound node refutes."""
        wrong = [subject for subject in self.subjects if self._wrong(subject, PARTS[0])]
        for supposition in dict.fromkeys(self.search.nearest) if len(wrong) >= 20 else ():
            agrees = partial(self.search.agrees, supposition=supposition)
            misses = (subject for subject in wrong if not all(map(agrees, subject.clues)))
            misses_too_many = any(islice(misses, len(wrong) // 5, None))
            if not misses_too_many and all(map(agrees, self.sound)):
                return TOGETHER.join(map(str, supposition))
        return None
