"""Running cases against a build."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from ..formats.files import FilePath, read_text
from ..model.errors import InputError
from ..model.progress import progress
from .cases import Case, golden_ids
from .process import BuildProcess
from .replies import PROTOCOL, Outcome

# A build that has never replied is given up on after this many cases, or time-outs.
MOST_SILENT_CASES, MOST_SILENT_TIMEOUTS = 25, 3


@dataclass(frozen=True)
class Run:
    outcomes: Sequence[Outcome]
    expected: Mapping[str, str]  # the ids of known failures, with their reasons
    strict: bool

    @property
    def failures(self) -> list[Outcome]:
        """Those that were not expected."""
        return [o for o in self.outcomes if self.column(o) == "failed"]

    def column(self, outcome: Outcome) -> str:
        known = outcome.status == "failed" and outcome.case.id in self.expected
        return "expected" if known else outcome.status

    @property
    def stale(self) -> dict[str, str]:
        """The expected failures that are none, and what became of each."""
        ran = {outcome.case.id: outcome.status for outcome in self.outcomes}
        exists = {*ran, *golden_ids()} if self.expected else set()
        fates = {i: ran.get(i, "failed") if i in exists else "no such case" for i in self.expected}
        return {case_id: fate for case_id, fate in fates.items() if fate != "failed"}

    @property
    def exit_status(self) -> int:
        if self.failures or self.stale:
            return 1
        # Refusing invalid input shows nothing, unless that is all that was asked.
        valid = [o for o in self.outcomes if "rejected" not in o.case.expected] or self.outcomes
        return 0 if any(outcome.status != "unsupported" for outcome in valid) else 2


def run_cases(
    cases: Sequence[Case], build: BuildProcess, strict: bool, required: Collection[str] = ()
) -> list[Outcome]:
    """`required` has the ids of the cases that may not be unsupported."""
    outcomes: list[Outcome] = []
    with progress("cases", len(cases), patience=0.3) as show:
        for case in cases:
            hopeless = len(outcomes) >= MOST_SILENT_CASES or build.timeouts >= MOST_SILENT_TIMEOUTS
            if build.has_replied or not hopeless:
                outcome = build.outcome(case, strict)
            else:
                outcome = Outcome(case, "failed", PROTOCOL, "not run: the build never replied")
            if outcome.status == "unsupported" and case.id in required:
                reason = f"required, but unsupported: {outcome.reason}"
                outcome = replace(outcome, status="failed", rule="required", reason=reason)
            outcomes.append(outcome)
            show(len(outcomes))
    return outcomes


def read_expected_failures(path: FilePath) -> dict[str, str]:
    """Each line is a case's id and then a reason. Blank lines and # comments are skipped."""
    expected = {}
    for number, line in enumerate(read_text(path).splitlines(), start=1):
        if line.strip() and not line.lstrip().startswith("#"):
            case_id, *rest = line.split(maxsplit=1)
            reason = "".join(rest).strip("#: \t")
            if not reason:
                raise InputError(f"{path}, line {number}: give a reason after the case's id")
            expected[case_id.removesuffix(":")] = reason
    return expected
