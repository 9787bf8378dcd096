"""Judging a build's reply to one case."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Literal

from ..formats.values import Json
from ..judge.answers import wrong_answer
from ..judge.problem import Problem, prepare
from ..judge.result import judge
from ..model.claims import Answers
from ..model.errors import InputError
from ..show.report import Report
from .cases import Case
from .protocol import (
    QUERY_KEYS,
    Garbled,
    Refusal,
    read_answers,
    read_envelope,
    read_reply_trees,
    read_request,
)

Status = Literal["passed", "failed", "unsupported"]
PROTOCOL = "protocol"  # what a failure is filed under when there is no tree to judge
ANSWERING_CONVENTIONS = {"less_than", "float32_inputs", "float32_thresholds", "any_tied_vote"}
MOST_CELLS_EXHAUSTED = 100  # in all trees together; a larger case is judged with the audit


@dataclass(frozen=True)
class Outcome:
    case: Case
    status: Status
    rule: str = ""  # the one that a failure breaks
    reason: str = ""
    report: Report | None = field(default=None, repr=False)
    unanswered: bool = False  # the case has queries, and the reply no answers
    # What was judged, if the reply had readable trees, so that a diagnosis can judge it again.
    problem: Problem | None = field(default=None, repr=False, compare=False)
    answers: Answers | None = field(default=None, repr=False, compare=False)

    def __str__(self) -> str:
        lines = [f"{self.case.id}: {self.status}" + (f": {self.reason}" if self.reason else "")]
        if self.status == "failed":
            lines += [f"What this case catches: {self.case.catches}"] if self.case.catches else []
            lines += [str(self.report)] if self.report is not None and not self.report.ok else []
        return "\n".join(lines)


def judge_reply(
    case: Case, reply: object, strict: bool = False, *, explain: bool = True
) -> Outcome:
    """Is this a right reply to the case? Any tied optimum is, unless `strict`."""
    try:
        return judge_body(case, read_envelope(reply, case.id), strict, explain)
    except Garbled as problem:
        return Outcome(case, "failed", PROTOCOL, str(problem))


def judge_body(case: Case, reply: Json | Refusal, strict: bool, explain: bool) -> Outcome:
    invalid = case.expected.get("rejected")
    if isinstance(reply, Refusal):
        if reply.kind == "unsupported":
            return Outcome(case, "unsupported", reason=reply.reason)
        reason = f"valid input was rejected: {reply.reason}"
        return Outcome(case, "passed") if invalid else Outcome(case, "failed", "rejected", reason)
    if invalid:
        return Outcome(case, "failed", str(invalid), "invalid input was accepted")

    request = read_request(case.request)
    try:
        model = read_reply_trees(reply, request.options)
        is_small = request.dataset.data.size * len(model.trees) <= MOST_CELLS_EXHAUSTED
        problem = prepare(model, request.dataset, strict=strict, exhaustive=is_small)
        report = Report.of(judge(problem, explain=explain))
        answers = read_answers(reply, request.queries)
    except (InputError, Garbled) as error:
        rule = PROTOCOL if isinstance(error, Garbled) else "file.tree"
        return Outcome(case, "failed", rule, str(error))
    outcome = partial(Outcome, case, problem=problem, answers=answers)
    if not report.ok:
        first = next((f for f in report.findings if f.is_fault), report.findings[0])
        return outcome(
            "failed", first.rule, f"node {first.node}: {first.kind}: {first.detail}", report
        )
    truth = report.subject
    if wrong := wrong_answer(problem, truth, answers):
        return outcome("failed", wrong.rule, wrong.detail, report)
    for name in sorted(truth.conventions.declared().keys() & ANSWERING_CONVENTIONS):
        plainer = replace(truth, conventions=truth.conventions.changed({name: False}))
        if wrong := wrong_answer(problem, plainer, answers):
            if strict:
                return outcome("failed", wrong.rule, wrong.detail, report)
            report = replace(report, conventions={name: 1, **report.conventions})
    silent = len(request.queries) > 0 and not reply.keys() & QUERY_KEYS
    return outcome("passed", report=report, unanswered=silent)
