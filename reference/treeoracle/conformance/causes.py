"""The causes behind a whole run's failures. docs/diagnosis.md describes the method."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import cycle, islice
from random import Random

from ..judge.diagnosis.clues import Fault, Subject
from ..judge.diagnosis.inquiry import Inquiry, known_mistakes
from ..judge.diagnosis.search import Search
from ..model.wording import count_of, plain
from .cases import Case
from .replies import Outcome

MOST_TOGETHER, EFFORT = 3, 30_000_000
FURTHER_CASES, MOST_CELLS_VARIED = 48, 2000
MOST_NAMED = 3


@dataclass(frozen=True)
class Diagnosis:
    causes: dict[str, int]  # each named cause, with the failed cases that it explains
    remarks: tuple[str, ...] = ()  # further lines for the summary
    by_case: Mapping[str, str] = field(default_factory=dict)  # the cause of each, by its id


def diagnose_run(outcomes: Sequence[Outcome], ask: Callable[[Case], Outcome]) -> Diagnosis:
    """`outcomes` has every case of the run, passes too. `ask` puts a further case to the build."""
    failures = [outcome for outcome in outcomes if outcome.status == "failed"]
    by_case, remarks = _accepted_input(failures), list[str]()
    wrong = [o for o in failures if o.problem is not None and _faults(o) is not None]
    if wrong:
        judged = [o for o in (*outcomes, *_further(wrong, ask)) if o.problem is not None]
        subjects = {o.case.id: _subject(o) for o in judged}
        mistakes = list(known_mistakes([subject.problem for subject in subjects.values()]))
        inquiry = Inquiry(list(subjects.values()), Search(mistakes, MOST_TOGETHER, EFFORT))
        for outcome in wrong:
            if causes := inquiry.causes(subjects[outcome.case.id]):
                doubt = " (no case has told these apart)" if len(causes) > 1 else ""
                by_case[outcome.case.id] = ", or by ".join(causes) + doubt
        if not inquiry.rivals and (near := inquiry.near_miss()):
            remarks.append(
                f"no cause accounts for the whole run; most wrong replies, but not all, are those "
                f"of {near[0]}"
            )
    if by_case and (n := len(failures) - len(by_case)):
        remarks.append(f"no cause was found for the other {count_of(n, 'failure')}")
    return Diagnosis(dict(Counter(by_case.values()).most_common()), tuple(remarks), by_case)


def _accepted_input(failures: Sequence[Outcome]) -> dict[str, str]:
    """Invalid input needs no search: the cases say what was let through."""
    ids = [
        o.case.id for o in failures if o.case.is_invalid and o.rule == o.case.expected["rejected"]
    ]
    names = [plain(case_id.rpartition("/")[2]) for case_id in ids]
    listed = ", ".join(names[:MOST_NAMED] + ["..."] * (len(names) > MOST_NAMED))
    return dict.fromkeys(ids, f"accepting invalid input ({listed})")


def _faults(outcome: Outcome) -> list[Fault] | None:
    """Those of its trees. None if it fails, but only under strict."""
    assert outcome.report is not None
    findings, one_tree = outcome.report.findings, outcome.report.subject.is_one_tree
    faults = [
        Fault(0 if one_tree else f.tree, f.node, f.verdict, f.rule, f.kind)
        for f in findings
        if f.is_fault
    ]
    return None if findings and not faults else faults


def _subject(outcome: Outcome) -> Subject:
    assert outcome.problem is not None and outcome.report is not None
    wrong_answers = outcome.rule if outcome.status == "failed" and outcome.report.ok else None
    return Subject(outcome.problem, _faults(outcome) or [], outcome.answers, wrong_answers)


def _further(failures: Sequence[Outcome], ask: Callable[[Case], Outcome]) -> Iterator[Outcome]:
    """Variations of failed cases, on which the true cause shows again and its rivals part from it."""
    random = Random(0)
    small = [
        o.case for o in failures if o.problem and o.problem.dataset.data.size <= MOST_CELLS_VARIED
    ]
    n = min(FURTHER_CASES, 12 * len(small))
    for number, case in enumerate(islice(cycle(random.sample(small, len(small))), n)):
        outcome = ask(_varied(case, f"diagnosis/{number}", random))
        if outcome.status == "failed" and outcome.problem is None:
            return  # a crash or a time-out is slow, and shows nothing
        yield outcome


def _varied(case: Case, name: str, random: Random) -> Case:
    """The same options and columns, with rows repeated and reordered, and some values exchanged."""
    request = {key: value for key, value in case.request.items() if key not in ("format", "id")}
    n = len(request["data"])
    rows = [*range(n), *random.choices(range(n), k=random.randint(0, min(n, 8)))]
    for key in {"data", "labels", "weights"} & request.keys():
        request[key] = [request[key][i] for i in rows]
    data = request["data"] = [list(row) for row in request["data"]]
    for row in data[n:]:
        j = random.randrange(len(row))
        row[j] = random.choice(data)[j]
    return Case(name, (), "", request, {})
