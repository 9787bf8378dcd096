"""Running cases against a build."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import zip_longest

from ..model.progress import progress
from .capabilities import PlainCases, has_basic_capability
from .cases import Case
from .causes import Diagnosis, diagnose_run
from .caveats import Caveats
from .contrast import in_common
from .expected import ExpectedFailure, covering
from .process import BuildProcess
from .replies import PROTOCOL, Outcome

# A build that has never replied is given up on after this many cases, or time-outs.
MOST_SILENT_CASES = 25
MOST_SILENT_TIMEOUTS = 3


@dataclass(frozen=True)
class Run:
    outcomes: Sequence[Outcome]
    expected: Collection[ExpectedFailure]
    strict: bool
    diagnosis: Diagnosis = field(default_factory=Diagnosis)
    lacks_basics: bool = False  # it refused cases, and has no basic capability

    @property
    def failures(self) -> list[Outcome]:
        """Those that were not expected."""
        return [o for o in self.outcomes if self.column(o) == "failed"]

    def column(self, outcome: Outcome) -> str:
        return "expected" if covering(self.expected, outcome) else outcome.column

    @cached_property
    def tally(self) -> Counter[str]:
        return Counter(map(self.column, self.outcomes))

    @cached_property
    def remarks(self) -> list[str]:
        return list(in_common(self.failures, self.outcomes))

    @cached_property
    def stale(self) -> dict[str, str]:
        """The expected failures that are none, and what became of each."""
        fates = {str(entry): entry.why_stale(self.outcomes) for entry in self.expected}
        return {entry: fate for entry, fate in fates.items() if fate is not None}

    @cached_property
    def caveats(self) -> Caveats:
        return Caveats(self.outcomes)

    @property
    def shortfall(self) -> str | None:
        # Refusing invalid input shows nothing, unless that is all that was asked.
        valid = [o for o in self.outcomes if not o.case.is_invalid] or self.outcomes
        judged = any(outcome.status != "unsupported" for outcome in valid)
        return self.caveats.shortfall(judged=judged, lacks_basics=self.lacks_basics)

    @property
    def exit_status(self) -> int:
        return 1 if self.failures or self.stale else 2 if self.shortfall else 0


def run_cases(
    cases: Sequence[Case], build: BuildProcess, strict: bool, required: Collection[str] = ()
) -> list[Outcome]:
    """`required` has the ids of the cases that may not be unsupported."""
    outcomes: list[Outcome] = []
    plain = PlainCases()
    with progress("cases", len(cases), patience=0.3) as show:
        for case, upcoming in zip_longest(cases, cases[1:]):
            hopeless = len(outcomes) >= MOST_SILENT_CASES or build.timeouts >= MOST_SILENT_TIMEOUTS
            if build.has_replied or not hopeless:
                outcome = build.outcome(case, strict, explain=False, upcoming=upcoming)
            else:
                outcome = Outcome(case, "failed", PROTOCOL, "not run: the build never replied")
            if outcome.status == "unsupported" and case.id in required:
                outcome = outcome.as_required("an answer is required")
            plain.note(outcome)
            outcomes.append(outcome)
            show(len(outcomes))
    return [plain.enforce(outcome) for outcome in outcomes]


def run_suite(
    cases: Sequence[Case],
    build: BuildProcess,
    strict: bool,
    required: Collection[str] = (),
    expected: Collection[ExpectedFailure] = (),
) -> Run:
    """Run the cases, and ask the build whatever else the verdict and the diagnosis need."""
    outcomes = run_cases(cases, build, strict, required)
    ask = partial(build.outcome, strict=strict, explain=False)
    known = {outcome.case.id: outcome for outcome in outcomes if outcome.case.file is None}
    refused = any(outcome.status == "unsupported" for outcome in outcomes)
    lacks_basics = refused and not has_basic_capability(lambda c: known.get(c.id) or ask(c))
    diagnosis = diagnose_run(outcomes, ask)
    outcomes = [diagnosis.applied_to(outcome) for outcome in outcomes]
    return Run(outcomes, expected, strict, diagnosis, lacks_basics)
