"""Judging a build's reply to one case."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from ..errors import InputError, brief
from ..formats.tree_reader import read_record
from ..formats.tree_writer import FOREST_FORMAT, TREE_FORMAT
from ..judge.report import Report, judge
from ..judge.trial import prepare
from ..show.text import plain
from .answers import QUERY_KEYS, wrong_answer
from .cases import Case, options_of

Status = Literal["passed", "failed", "unsupported"]
PROTOCOL = "protocol"  # what a failure is filed under when there is no tree to judge
ANSWERING_CONVENTIONS = {"less_than", "float32_inputs", "float32_thresholds", "any_tied_vote"}
BODIES = ("nodes", "trees", "rejected", "unsupported")


@dataclass(frozen=True)
class Outcome:
    case: Case
    status: Status
    rule: str = ""  # the one that a failure breaks
    reason: str = ""
    report: Report | None = field(default=None, repr=False)
    unanswered: bool = False  # the case has queries, and the reply no answers

    def __str__(self) -> str:
        lines = [f"{self.case.id}: {self.status}" + (f": {self.reason}" if self.reason else "")]
        if self.status == "failed":
            lines += [f"What this case catches: {self.case.catches}"] if self.case.catches else []
            lines += [str(self.report)] if self.report is not None and not self.report.ok else []
        return "\n".join(lines)


def judge_reply(case: Case, reply: Any, strict: bool = False, *, explain: bool = True) -> Outcome:
    """Is this a right reply to the case? Any tied optimum is, unless `strict`."""
    if problem := garbled(case, reply):
        return Outcome(case, "failed", PROTOCOL, problem)
    invalid = case.expected.get("rejected")
    if reply.get("unsupported") is not None:
        return Outcome(case, "unsupported", reason=_quoted(reply["unsupported"]))
    if reply.get("rejected") is not None:
        if invalid:
            return Outcome(case, "passed")
        reason = f"valid input was rejected: {_quoted(reply['rejected'])}"
        return Outcome(case, "failed", "rejected", reason)
    if invalid:
        return Outcome(case, "failed", str(invalid), "invalid input was accepted")

    request = case.request
    try:
        record = read_record(_document(request, reply))
        trial = prepare(
            record, request["data"], request.get("labels"), request.get("weights"), strict
        )
        report = judge(trial, explain=explain)
    except InputError as error:
        return Outcome(case, "failed", "file.tree", str(error))
    if not report.ok:
        first = next((f for f in report.findings if f.is_fault), report.findings[0])
        reason = f"node {first.node}: {first.kind}: {first.detail}"
        return Outcome(case, "failed", first.rule, reason, report)
    truth = report.subject
    if wrong := wrong_answer(truth, request, reply, strict):
        return Outcome(case, "failed", *wrong, report)
    for name in truth.conventions.declared().keys() & ANSWERING_CONVENTIONS:
        without: dict[str, Any] = {name: False}
        plainer = replace(truth, conventions=replace(truth.conventions, **without))
        if wrong := wrong_answer(plainer, request, reply, strict):
            if strict:
                return Outcome(case, "failed", *wrong, report)
            report = replace(
                report, conventions=dict(sorted({name: 1, **report.conventions}.items()))
            )
    silent = bool(request.get("queries")) and all(reply.get(key) is None for key in QUERY_KEYS)
    return Outcome(case, "passed", report=report, unanswered=silent)


def garbled(case: Case, reply: Any) -> str | None:
    """Why this is no reply to the case at all, if it is not."""
    if not isinstance(reply, Mapping):
        return f"the reply is not a JSON object: {brief(reply)}"
    if reply.get("id") != case.id:
        return f"the reply's id is {brief(reply.get('id'))}, not that of the case"
    if sum(reply.get(key) is not None for key in BODIES) != 1:
        return f"a reply has exactly one of the keys {', '.join(BODIES)}"
    return None


def _quoted(text: Any) -> str:
    return plain(text[:200]) if isinstance(text, str) else brief(text)


def _document(request: Mapping[str, Any], reply: Mapping[str, Any]) -> dict[str, Any]:
    """The reply as a tree file. Its options are the case's: a build cannot choose easier ones."""
    options, conventions = options_of(request), reply.get("conventions")
    own_draws = isinstance(conventions, dict) and conventions.get("features_unknown")
    trees = reply.get("trees")
    own_samples = isinstance(trees, list) and any(
        isinstance(t, dict) and "weights" in t for t in trees
    )
    options["seed"] = None if own_draws and own_samples else options.get("seed", 0)
    forest = "n_trees" in options
    keys = ("trees", "out_of_bag_accuracy") if forest else ("nodes", "box")
    stated = {key: reply[key] for key in (*keys, "conventions") if reply.get(key) is not None}
    return {"format": FOREST_FORMAT if forest else TREE_FORMAT, "options": options, **stated}
