"""Judging a build's reply to one case."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Literal

import numpy as np

from ..diagnosis.inquiry import diagnose
from ..formats.options import capped, read_grants
from ..judge.claims.answers import wrong_answer
from ..judge.problem import Problem, prepare
from ..judge.result import judge
from ..model.claims import Answers
from ..model.conventions import Grants
from ..model.errors import InputError
from ..show.report import Report
from .cases import Case
from .protocol import Garbled, Reply, Request, read_reply, read_request

Status = Literal["passed", "failed", "unsupported"]
# What a failure is filed under when there is no tree to judge.
PROTOCOL = "protocol"
REJECTED = "rejected"
REQUIRED = "required"
ANSWERING_CONVENTIONS = {"less_than", "float32_inputs", "float32_thresholds", "any_tied_vote"}
FALSE_ALARM = 1e-14  # for each case, so that 100,000 cases stay below 1e-9 together
NO_SAMPLE = (
    "the bootstrap sample is not stated, and the seed's does not fit: "
    "with features_unknown, give each tree its weights"
)


@dataclass(frozen=True)
class Outcome:
    case: Case
    status: Status
    rule: str = ""  # the one that a failure breaks
    reason: str = ""
    report: Report | None = field(default=None, repr=False)
    unanswered: bool = False  # the case has queries, and the reply no answers
    # It counts as unsupported, though it has trees: the reply says too little, or is `undecided`.
    unjudged: bool = False
    conventions: tuple[str, ...] = ()  # those without which it would not have passed
    # Each with the key that it was taken for, or None.
    unknown_keys: Mapping[str, str | None] = field(default_factory=dict)
    # What was judged, if the reply had readable trees, so that a diagnosis can judge it again.
    problem: Problem | None = field(default=None, repr=False, compare=False)
    answers: Answers | None = field(default=None, repr=False, compare=False)

    @property
    def ungranted(self) -> Grants:
        """The conventions of which the reply asks more than it is granted."""
        if self.problem is None:
            return {}
        granted = vars(self.problem.model.conventions)
        asked = self.problem.asked.declared()
        return {name: value for name, value in asked.items() if value > granted[name]}

    @property
    def undecided(self) -> bool:
        """Was the reply judged, and found neither right nor wrong?"""
        return self.unjudged and self.report is not None

    @property
    def column(self) -> str:
        """What a run counts it as."""
        return "undecided" if self.undecided else self.status

    def as_required(self, why: str) -> "Outcome":
        """The failure that `unsupported` is where the case must be answered.

        An undecided case was answered, and the judge's limit is no fault of the build.
        """
        if self.undecided:
            return self
        reason = f"{why}, but this one is unsupported: {self.reason}"
        return replace(self, status="failed", rule=REQUIRED, reason=reason)

    def __str__(self) -> str:
        lines = [f"{self.case.id}: {self.status}" + (f": {self.reason}" if self.reason else "")]
        if self.status == "failed" and self.case.catches:
            lines.append(f"What this case catches: {self.case.catches}")
        if self.report is not None and not self.report.ok:
            lines.append(str(self.report))
        if self.unknown_keys:
            lines.append(f"unknown keys in the reply: {', '.join(map(repr, self.unknown_keys))}")
        return "\n".join(lines)


def judge_reply(
    case: Case,
    reply: object,
    strict: bool = False,
    *,
    conventions: Grants | None = None,
    explain: bool = True,
) -> Outcome:
    """Is this a right reply to the case? Any tied optimum is, unless `strict`.

    `conventions` are those that the caller grants, as with `--allow`.
    """
    grants = read_grants(conventions)
    try:
        return judge_body(case, read_reply(reply, case.id), strict, grants, explain)
    except Garbled as problem:
        return Outcome(case, "failed", PROTOCOL, str(problem))


def judge_body(case: Case, reply: Reply, strict: bool, allowed: Grants, explain: bool) -> Outcome:
    if reply.kind == "unsupported":
        return Outcome(case, "unsupported", reason=reply.reason)
    if case.is_invalid:
        if reply.kind == "rejected":
            return Outcome(case, "passed")
        return Outcome(case, "failed", str(case.expected["rejected"]), "invalid input was accepted")
    request = read_request(case.shared_request)
    reply, unknown_keys = reply.with_known_keys(request)
    try:
        if reply.kind == "rejected":
            outcome = _judge_rejection(case, request, reply, strict, allowed)
        else:
            outcome = _judge_model(case, request, reply, strict, allowed, explain)
    except (InputError, Garbled) as error:
        rule = PROTOCOL if isinstance(error, Garbled) else "file.tree"
        outcome = Outcome(case, "failed", rule, str(error))
    return replace(outcome, unknown_keys=unknown_keys)


def _judge_rejection(
    case: Case, request: Request, reply: Reply, strict: bool, allowed: Grants
) -> Outcome:
    dataset = request.dataset
    labelled = request.options.criterion.has_classes
    one_class = labelled and np.ptp(dataset.labels[dataset.weights > 0]) == 0
    if one_class and reply.conventions(allowed).needs_two_classes and not strict:
        return Outcome(case, "passed", conventions=("needs_two_classes",))
    return Outcome(case, "failed", REJECTED, f"valid input was rejected: {reply.reason}")


def _judge_model(
    case: Case, request: Request, reply: Reply, strict: bool, allowed: Grants, explain: bool
) -> Outcome:
    options = request.options
    own_way = reply.conventions(allowed).features_unknown
    model = reply.model(replace(options, seed=None) if own_way and reply.has_samples else options)
    problem = prepare(
        model,
        request.dataset,
        strict=strict,
        exhaustive=False,
        grants=capped(model.conventions, allowed),
    )
    problem = replace(problem, false_alarm=FALSE_ALARM)
    outcome = _judge_problem(case, problem, reply.answers(request.queries), explain)
    seed_is_a_guess = own_way and options.ensemble.bootstrap and not reply.has_samples
    if outcome.status == "failed" and seed_is_a_guess:
        return Outcome(case, "unsupported", reason=NO_SAMPLE, unjudged=True)
    return replace(outcome, unanswered=len(request.queries) > 0 and not reply.has_answers)


def _judge_problem(case: Case, problem: Problem, answers: Answers, explain: bool) -> Outcome:
    result = judge(problem)
    report = Report.of(result, diagnose(problem, result) if explain else ())
    outcome = partial(Outcome, case, problem=problem, answers=answers)
    if report.findings:
        first = next((f for f in report.findings if f.is_fault), report.findings[0])
        tree = "" if first.tree is None else f"tree {first.tree} "
        reason = f"{tree}node {first.node}: {first.kind}: {first.detail}"
        return outcome("failed", first.rule, reason, report)
    truth = report.subject
    if wrong := wrong_answer(problem, truth, answers):
        return outcome("failed", wrong.rule, wrong.detail, report)
    for name in sorted(truth.conventions.declared().keys() & ANSWERING_CONVENTIONS):
        plainer = replace(truth, conventions=truth.conventions.changed({name: False}))
        if wrong := wrong_answer(problem, plainer, answers):
            if problem.strict:
                return outcome("failed", wrong.rule, wrong.detail, report)
            report = replace(report, conventions={name: 1, **report.conventions})
    if report.undecided:
        reason = f"not decided: {report.undecided[0]}"
        return outcome("unsupported", reason=reason, report=report, unjudged=True)
    return outcome("passed", report=report, conventions=tuple(report.conventions))
