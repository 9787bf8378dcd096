"""The causes behind a whole run's failures. docs/diagnosis.md describes the method."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import cycle, islice
from random import Random

from ..fast.grow import grow_model
from ..judge.diagnosis.boosting import Booster, booster_causes
from ..judge.diagnosis.clues import BROKE_DOWN, WRONG_ANSWER, Fault, Subject
from ..judge.diagnosis.inquiry import Inquiry, known_mistakes
from ..judge.diagnosis.search import Search
from ..judge.problem import prepare
from ..model.errors import InputError
from ..model.wording import count_of, plain
from .capabilities import is_booster
from .cases import Case
from .protocol import PER_ROW, read_request
from .replies import REQUIRED, Outcome

MOST_TOGETHER, EFFORT = 3, 20_000_000
FURTHER_CASES, SMALL_CASE_CELLS = 48, 2000
MOST_NAMED = 3


@dataclass(frozen=True)
class Diagnosis:
    causes: dict[str, int]  # each named cause, with the failed cases that it explains
    remarks: tuple[str, ...] = ()  # further lines for the summary
    by_case: Mapping[str, str] = field(default_factory=dict)  # the cause of each, by its id


def diagnose_run(outcomes: Sequence[Outcome], ask: Callable[[Case], Outcome]) -> Diagnosis:
    """`outcomes` has every case of the run, passes too. `ask` puts a further case to the build."""
    failures = [outcome for outcome in outcomes if outcome.status == "failed"]
    explained, remarks = _accepted_input(failures) + _of_boosters(outcomes), list[str]()
    wrong = [(o, subject) for o in failures if (subject := _subject(o)) and subject.faults]
    # Where every case breaks down, nothing sets those of one mistake apart.
    if wrong and any(o.problem is not None and not o.problem.model.is_booster for o in outcomes):
        others = [o for o in outcomes if o.status == "passed"]
        others += _further([o for o, _ in wrong if o.problem is not None], ask)
        subjects = [*(subject for _, subject in wrong), *filter(None, map(_subject, others))]
        mistakes = list(known_mistakes([subject.problem for subject in subjects]))
        inquiry = Inquiry(subjects, Search(mistakes, MOST_TOGETHER, EFFORT))
        for outcome, subject in wrong:
            if causes := inquiry.causes(subject):
                explained.append((outcome.case.id, _either(causes)))
        if not inquiry.rivals and (near := inquiry.near_miss()):
            remarks.append(f"most of the wrong trees, but not all, are what would come of {near}")
    if explained and (n := len(failures) - len(explained)):
        remarks.append(f"no cause was found for the other {count_of(n, 'failure')}")
    counts = Counter(cause for _, cause in explained)
    return Diagnosis(dict(counts.most_common()), tuple(remarks), dict(explained))


def _either(causes: Sequence[str]) -> str:
    return ", or by ".join(causes) + " (no case has told these apart)" * (len(causes) > 1)


def _of_boosters(outcomes: Sequence[Outcome]) -> list[tuple[str, str]]:
    boosters = {
        o.case.id: Booster(o.problem, [f.verdict for f in o.report.findings if f.is_fault])
        for o in outcomes
        if o.problem is not None and o.report is not None and o.problem.model.is_booster
    }
    causes = booster_causes(list(boosters.values()))
    return [(name, _either(causes)) for name, own in boosters.items() if causes and own.faults]


def _accepted_input(failures: Sequence[Outcome]) -> list[tuple[str, str]]:
    """Invalid input needs no search: the cases say what was let through."""
    ids = [
        o.case.id for o in failures if o.case.is_invalid and o.rule == o.case.expected["rejected"]
    ]
    names = sorted((plain(case_id.rpartition("/")[2]) for case_id in ids), key=len)
    listed = ", ".join(names[:MOST_NAMED] + ["..."] * (len(names) > MOST_NAMED))
    return [(case_id, f"accepting invalid input ({listed})") for case_id in ids]


def _subject(outcome: Outcome) -> Subject | None:
    problem, report = outcome.problem, outcome.report
    if is_booster(outcome.case.input):
        return None
    if problem is None or report is None:
        return _stand_in(outcome) if outcome.status == "failed" else None
    one_tree = problem.model.is_one_tree
    faults = [
        Fault(0 if one_tree else f.tree, f.node, f.verdict, f.rule, f.kind)
        for f in report.findings
        if f.is_fault
    ]
    if outcome.status == "failed" and report.ok:
        faults.append(Fault(None, 0, "wrong value", outcome.rule, WRONG_ANSWER))
    return Subject(problem, faults, outcome.answers)


def _stand_in(outcome: Outcome) -> Subject | None:
    """For a small, valid case on which the build broke down."""
    case = outcome.case
    if case.is_invalid or outcome.rule == REQUIRED or _cells(case) > SMALL_CASE_CELLS:
        return None
    request = read_request(case.shared_request)
    model = grow_model(request.dataset, request.options)
    return Subject(prepare(model, request.dataset, strict=False, exhaustive=False), [BROKE_DOWN])


def _cells(case: Case) -> int:
    data = case.shared_request["data"]
    return len(data) * len(data[0])


def _further(failures: Sequence[Outcome], ask: Callable[[Case], Outcome]) -> Iterator[Outcome]:
    """Variations of failed cases: the true cause shows again there, and its rivals part from it."""
    random, cases = Random(0), sorted((outcome.case for outcome in failures), key=_cells)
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
