"""What explains the faults of some subjects, in words."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice, product

from ...model.errors import InputError
from ..judgement import Judgement
from ..problem import Problem
from . import answer_mistakes, cut_mistakes, sample_mistakes, score_mistakes, stop_mistakes
from .clues import WRONG_ANSWER, Aspect, Fault, Subject
from .learner import Mistake
from .search import Search, Supposition

# If nothing explains everything, a fault of unknown cause need not hide the cause of another.
PARTS = (
    set(Aspect) - {Aspect.BREAKDOWN},
    {Aspect.THRESHOLD, Aspect.CHOICE},
    {Aspect.CHOICE},
    {Aspect.THRESHOLD},
    {Aspect.RESPONSE},
    {Aspect.IMPORTANCE},
    {Aspect.BREAKDOWN},
)


def known_mistakes(problems: Sequence[Problem]) -> Iterator[Mistake]:
    """Those that could show in these problems, the likeliest first."""
    options = [problem.model.options for problem in problems]
    less_than = problems[0].model.conventions.less_than
    if any(p.other_weights or (p.dataset.weights != 1).any() for p in problems):
        yield from sample_mistakes.of_weights(problems[0].other_weights)
    yield from cut_mistakes.of_numbers(less_than)
    if any(o.criterion.needs_labels for o in options):
        yield from score_mistakes.of_impurities()
    if not all(o.criterion.needs_labels for o in options):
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
        open_, tried = {a for a in Aspect if any(map(search.is_wrong, suspects[a]))}, []
        innocent = [clue for a in Aspect if a not in open_ for clue in suspects[a]]
        for part in PARTS:
            if (part := part & open_) and part not in tried:
                tried.append(part)
                # Whatever breaks a build must also fit the thresholds of the trees that it grew.
                judged = part | {Aspect.THRESHOLD} if Aspect.BREAKDOWN in part else part
                own = [clue for a in Aspect if a in judged for clue in suspects[a]]
                if found := search.explain(own, [*innocent, *self.sound]):
                    self.rivals.append((part, found))
                    open_ -= part

    def causes(self, subject: Subject) -> list[str]:
        """Each of the ways to explain a subject's faults; the likeliest is first."""
        parts = [
            (aspects, found) for aspects, found in self.rivals if self._wrong(subject, aspects)
        ]
        needed = [[self._needed(subject, aspects, s) for s in found] for aspects, found in parts]
        aspects = {aspect for own, _ in parts for aspect in own}
        sentences = []
        for choice in product(*needed) if parts else ():
            terms = sum(choice, ())
            words = [*dict.fromkeys(map(str, terms))]
            if rules := self._unexplained(subject, aspects, terms):
                words.append(f"a fault of unknown cause [{', '.join(rules)}]")
            sentences.append(", together with ".join(words))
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

    def _unexplained(self, subject: Subject, aspects: set[Aspect], terms: Supposition) -> list[str]:
        """The rules that are still broken."""
        explained: dict[Fault, bool] = {}
        for clue in filter(self.search.is_wrong, subject.clues):
            for fault in clue.faults:
                explained[fault] = explained.get(fault, True) and clue.aspect in aspects
        unjudged = set() if subject.problem.model.answers else {WRONG_ANSWER}
        left = [fault for fault in subject.faults if not explained.get(fault)]
        if stated := {f.kind for f in left if f.verdict == "wrong value"} - unjudged:
            stated -= self._still_stated(subject, terms)
        return sorted({fault.rule for fault in left if fault.kind not in stated})

    def _still_stated(self, subject: Subject, terms: Supposition) -> set[str]:
        """The judge knows more kinds of stated value than the clues do, so it is asked again."""
        learner = self.search.learner(tuple(term.mistake for term in terms))
        try:
            objections = Judgement(subject.replay(learner).supposed_problem()).objections()
            return {objection.ruling.kind for objection in objections}
        except InputError:
            return {fault.kind for fault in subject.faults}

    def near_miss(self) -> str | None:
        """Mistakes that give four in five of many wrong trees, and that no sound node refutes."""
        wrong = [s for s in self.subjects if self._wrong(s, PARTS[0])]
        for supposition in dict.fromkeys(self.search.nearest) if len(wrong) >= 20 else ():
            agrees = partial(self.search.agrees, supposition=supposition)
            misses = (subject for subject in wrong if not all(map(agrees, subject.clues)))
            if next(islice(misses, len(wrong) // 5, None), None) is None and all(
                map(agrees, self.sound)
            ):
                return ", together with ".join(map(str, supposition))
        return None
