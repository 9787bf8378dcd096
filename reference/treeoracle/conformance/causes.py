"""The causes behind a whole run's failures. docs/validate/diagnosis.md describes the method."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import cycle, islice
from random import Random

from ..diagnosis.catalogue import catalogue
from ..diagnosis.inquiry import MOST_CAUSES, find_causes
from ..diagnosis.question import Question
from ..diagnosis.trial import Effort
from ..model.errors import InputError
from ..model.wording import plain
from .cases import Case
from .protocol import PER_ROW
from .replies import Outcome

EFFORT_FOR_A_RUN = 60_000_000
FURTHER_CASES = 48
SMALL_CASE_CELLS = 2000
MOST_NAMED = 3


@dataclass(frozen=True)
class Diagnosis:
    by_case: Mapping[str, str] = field(default_factory=dict)  # the cause of a failure, by its id

    @property
    def causes(self) -> dict[str, int]:
        """Each named cause, with the number of failed cases that it explains."""
        return dict(Counter(self.by_case.values()).most_common())

    def applied_to(self, outcome: Outcome) -> Outcome:
        """One small case fits many causes, so its report names only one that fits the whole run."""
        cause = self.by_case.get(outcome.case.id)
        if cause is None or outcome.report is None or outcome.report.ok:
            return outcome
        return replace(outcome, report=replace(outcome.report, causes=(cause,)))


def diagnose_run(outcomes: Sequence[Outcome], ask: Callable[[Case], Outcome]) -> Diagnosis:
    """`outcomes` has every case of the run, passes too. `ask` puts a further case to the build."""
    failures = [outcome for outcome in outcomes if outcome.status == "failed"]
    by_case: dict[str, str] = {}
    named: set[str] = set()
    for rivals, ids in (*_of_replies(outcomes, ask), *_accepted_input(failures)):
        explained = [failure.case.id for failure in failures if failure.case.id in ids]
        if explained and len(named.union(rivals)) <= MOST_CAUSES:
            named.update(rivals)
            words = ", or by ".join(rivals) + " (no case has told these apart)" * (len(rivals) > 1)
            by_case |= dict.fromkeys(explained, words)
    return Diagnosis(by_case)


def _of_replies(
    outcomes: Sequence[Outcome], ask: Callable[[Case], Outcome]
) -> Iterator[tuple[list[str], set[str]]]:
    """Rival causes, and the ids of the cases that they explain.

    Growing and answering queries are different code, and so are trees and boosters. Each of these
    four parts of a build is diagnosed apart.
    """
    wrong = [own for own in outcomes if own.status == "failed" and own.problem is not None]
    if not wrong:
        return
    parts: dict[tuple[str, bool], list[Question]] = defaultdict(list)
    for outcome in (*outcomes, *_further(wrong, ask)):
        if outcome.problem is None or outcome.report is None:
            continue
        question = Question.about_trees(outcome.problem, outcome.report, outcome.case.id)
        is_booster = question.model.is_booster
        parts["growing", is_booster].append(question)
        if not question.faults and outcome.answers is not None:
            parts["answering", is_booster].append(question.about_answers(outcome.answers))
    effort = Effort(EFFORT_FOR_A_RUN)
    for questions in parts.values():
        if causes := find_causes(questions, catalogue(), effort):
            yield [cause.words for cause in causes], {own.name for own in causes[0].explained}


def _accepted_input(failures: Sequence[Outcome]) -> Iterator[tuple[list[str], set[str]]]:
    """Invalid input needs no search: the cases say what was let through."""
    ids = [
        o.case.id for o in failures if o.case.is_invalid and o.rule == o.case.expected["rejected"]
    ]
    names = sorted((plain(case_id.rpartition("/")[2]) for case_id in ids), key=len)
    listed = ", ".join(names[:MOST_NAMED] + ["..."] * (len(names) > MOST_NAMED))
    yield [f"accepting invalid input ({listed})"], set(ids)


def _cells(case: Case) -> int:
    data = case.shared_request["data"]
    return len(data) * len(data[0])


def _further(failures: Sequence[Outcome], ask: Callable[[Case], Outcome]) -> Iterator[Outcome]:
    """Variations of failed cases: the true cause shows again there, and its rivals part from it."""
    random = Random(0)
    cases = sorted((outcome.case for outcome in failures), key=_cells)
    small = [case for case in cases[: 1 + len(cases) * 3 // 4] if _cells(case) <= SMALL_CASE_CELLS]
    n = min(FURTHER_CASES, 12 * len(small))
    for number, case in enumerate(islice(cycle(random.sample(small, len(small))), n)):
        try:
            outcome = ask(_varied(case, f"diagnosis/{number}", random))
        except InputError:  # its weights have grown past the limit
            continue
        if outcome.status == "failed" and outcome.problem is None:
            return  # a crash or a time-out is slow, and shows nothing
        yield outcome


def _varied(case: Case, name: str, random: Random) -> Case:
    """The same options and columns, with rows repeated and reordered, and some values exchanged."""
    request = {key: value for key, value in case.request.items() if key not in ("format", "id")}
    n = len(request["data"])
    rows = [*range(n), *random.choices(range(n), k=random.randint(0, min(n, 8)))]
    for key in request.keys() & PER_ROW:
        request[key] = [request[key][i] for i in rows]
    data = request["data"] = [list(row) for row in request["data"]]
    for row in data[n:]:
        j = random.randrange(len(row))
        row[j] = random.choice(data)[j]
    return Case(name, (), "", request, {})
