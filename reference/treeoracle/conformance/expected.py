"""Failures that the caller knows of, and accepts for now."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from ..formats.files import FilePath, read_text
from ..model.errors import InputError
from .cases import golden_ids
from .replies import PROTOCOL, REJECTED, REQUIRED, Outcome

# Other words in square brackets are the start of the reason.
RULE = re.compile(rf"\[(\w+\.\w+|{PROTOCOL}|{REJECTED}|{REQUIRED})\]")


@dataclass(frozen=True)
class ExpectedFailure:
    pattern: str  # a case's id, in which * matches anything
    rule: str | None  # None stands for any, short of a breakdown
    reason: str

    def __str__(self) -> str:
        return self.pattern if self.rule is None else f"{self.pattern} [{self.rule}]"

    def lists(self, case_id: str) -> bool:
        return case_id == self.pattern or fnmatchcase(case_id, self.pattern)

    def covers(self, outcome: Outcome) -> bool:
        same_rule = outcome.rule != PROTOCOL if self.rule is None else outcome.rule == self.rule
        return outcome.status == "failed" and same_rule and self.lists(outcome.case.id)

    def why_stale(self, outcomes: Sequence[Outcome]) -> str | None:
        """What became of its cases, if they have all been decided and none fails as expected."""
        ran = [outcome for outcome in outcomes if self.lists(outcome.case.id)]
        left_out = set(filter(self.lists, golden_ids())) - {outcome.case.id for outcome in ran}
        if left_out or any(self.covers(outcome) or outcome.undecided for outcome in ran):
            return None
        fates = {f"failed under [{o.rule}]" if o.status == "failed" else o.status for o in ran}
        return ", ".join(sorted(fates)) or "no such case"


def covering(entries: Collection[ExpectedFailure], outcome: Outcome) -> ExpectedFailure | None:
    return next((entry for entry in entries if entry.covers(outcome)), None)


def read_expected_failures(path: FilePath) -> list[ExpectedFailure]:
    """Each line is `ID [RULE] REASON`. Blank lines and # comments are skipped."""
    entries = []
    for number, line in enumerate(read_text(path).splitlines(), start=1):
        if line.strip() and not line.lstrip().startswith("#"):
            pattern, *words = line.split()
            rule = RULE.fullmatch(words[0].removesuffix(":")) if words else None
            reason = " ".join(words[1:] if rule else words).strip("#: ")
            if not reason:
                raise InputError(f"{path}, line {number}: write an id, a [rule] and then a reason")
            entries.append(
                ExpectedFailure(pattern.removesuffix(":"), rule[1] if rule else None, reason)
            )
    return entries


def expected_failure(outcome: Outcome, path: FilePath) -> str | None:
    """The reason that a file of expected failures gives for this outcome, if it is one of them.

    An entry that this outcome shows to be stale raises AssertionError, and so fails a test.
    """
    entries = [entry for entry in read_expected_failures(path) if entry.lists(outcome.case.id)]
    for entry in entries:
        if fate := entry.why_stale([outcome]):
            raise AssertionError(f"stale expected failure {entry}: {fate}\n{outcome}")
    known = covering(entries, outcome)
    return None if known is None else known.reason
