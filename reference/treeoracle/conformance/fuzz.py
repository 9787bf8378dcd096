"""Hunting for tables on which a build is wrong, and shrinking one for each fault."""

import math
import random
import time
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from ..model.progress import progress
from ..spec.boosting.losses import LOSSES
from .booster_tables import NOT_FOR_BOOSTERS, OF_BOOSTERS
from .capabilities import PlainCases, basic_capabilities, has_basic_capability
from .cases import Case, CaseJson
from .causes import Diagnosis, diagnose_run
from .caveats import Caveats
from .contrast import in_common
from .drawing import Extras, as_case, drawn, refuses_beyond_float32, supported_extras
from .faults import Fault, distinct, needs
from .process import BuildProcess
from .protocol import REGRESSION_CRITERIA
from .replies import PROTOCOL, REJECTED, REQUIRED, Outcome
from .shrinking import simpler
from .tables import ODDS, Tables

MOST_KEPT = 2000  # outcomes, to see what the failures have in common
MOST_DIAGNOSED = 500  # of those


@dataclass(frozen=True)
class Budget:
    seconds: float
    tables: float = math.inf
    failures: float = math.inf  # distinct ones
    patience: float = math.inf  # tables since the last new failure


class Hunt:
    """Failures under the `known` rules are counted as expected, and passed over."""

    def __init__(self, build: BuildProcess, strict: bool, known: Collection[str] = ()) -> None:
        self.build = build
        self.strict = strict
        self.known = known
        self.tally: Counter[str] = Counter()  # tables, by outcome
        self.faults: list[Fault] = []
        self.caveats = Caveats()
        self.diagnosis = Diagnosis()
        self.remarks: list[str] = []
        self.shortfall: str | None = None
        self.lacking: list[str] = []  # what the build refuses under every criterion
        self._plain = PlainCases()

    @property
    def exit_status(self) -> int:
        return 1 if self.faults else 2 if self.shortfall else 0

    def ask(self, case: Case, upcoming: Case | None = None) -> Outcome:
        outcome = self.build.outcome(case, self.strict, explain=False, upcoming=upcoming)
        self._plain.note(outcome)
        return self._plain.enforce(outcome)

    def run(self, seed: int, budget: Budget, *, awkward: bool, float32: bool) -> None:
        kinds = [
            name
            for name, cases in basic_capabilities().items()
            if any(self.ask(case).status != "unsupported" for case in cases)
        ]
        answered = supported_extras(self.build, kinds)
        self.lacking = _lacking(answered)
        if awkward and not float32 and (float32 := refuses_beyond_float32(self.build, kinds)):
            self.lacking.append("values beyond float32")
        tables = Tables(random.Random(str(seed)).randint, awkward=awkward, float32=float32)
        kept = self._search(drawn(tables, answered), budget) if kinds else []
        if self.faults:
            self._explain(kept)
        else:
            lacks_basics = self.tally["unsupported"] > 0 and not has_basic_capability(self.ask)
            judged = self.tally["passed"] > 0
            self.shortfall = self.caveats.shortfall(judged=judged, lacks_basics=lacks_basics)

    def _explain(self, kept: list[Outcome]) -> None:
        shown = (*kept[:MOST_DIAGNOSED], *(fault.smallest for fault in self.faults))
        self.diagnosis = diagnose_run(list({o.case.id: o for o in shown}.values()), self.ask)
        self.faults = distinct(self.faults, self.diagnosis.by_case)
        failed = [outcome for outcome in kept if self._column(outcome) == "failed"]
        scope = f"in the first {MOST_KEPT:,} tables, " * (self.tally.total() > MOST_KEPT)
        self.remarks = [scope + remark for remark in in_common(failed, kept)]

    def _column(self, outcome: Outcome) -> str:
        return "expected" if outcome.rule and outcome.rule in self.known else outcome.column

    def _search(self, tables: Iterator[CaseJson], budget: Budget) -> list[Outcome]:
        """Returns the first outcomes."""
        kept: list[Outcome] = []
        started = time.monotonic()
        with progress("fuzzing", budget.seconds) as show:
            for n, (case, upcoming) in enumerate(pairwise(map(as_case, tables)), start=1):
                outcome = self.ask(case, upcoming)
                self.tally[column := self._column(outcome)] += 1
                self.caveats.add(outcome)
                if n <= MOST_KEPT:
                    kept.append(outcome)
                if column == "failed":
                    self._fault_of(outcome, n).rules[outcome.rule] += 1
                show(elapsed := time.monotonic() - started)
                spent = elapsed >= budget.seconds or n >= budget.tables
                stalled = self.faults and n - self.faults[-1].table >= budget.patience
                enough = len(distinct(self.faults, {})) >= budget.failures
                if spent or stalled or enough or not self.build.has_replied:
                    break
        return kept

    def _fault_of(self, failure: Outcome, n: int) -> Fault:
        """A fault that is known, or else a new one. Only that is worth shrinking."""
        for fault in self.faults:
            if fault.accounts_for(failure):
                return fault
        smallest = self._shrunk(failure)
        rules = () if smallest.rule in (PROTOCOL, REJECTED, REQUIRED) else (smallest.rule,)
        smallest = replace(smallest, case=replace(smallest.case, rules=rules))
        self.faults.append(Fault(smallest, n, needs(smallest) & needs(failure), Counter()))
        return self.faults[-1]

    def _shrunk(self, failure: Outcome) -> Outcome:
        """The simplest table that is found to fail under the same rule."""
        tries = 3000
        candidates = simpler(failure.case.input)
        while tries > 0 and self.build.has_replied and (table := next(candidates, None)):
            timeouts = self.build.timeouts
            outcome = self.ask(as_case(table))
            # A large table counts for many tries. So does a restart, and a time-out most of all.
            tries -= len(table["data"]) * len(table["data"][0]) // 200
            timed_out = self.build.timeouts > timeouts
            tries -= 1000 if timed_out else 30 if outcome.rule == PROTOCOL else 1
            if outcome.rule == failure.rule:
                failure = outcome
                candidates = simpler(table)
        return failure


def _lacking(answered: Extras) -> list[str]:
    criteria = {kind.rpartition("-")[0] for kind in answered}
    offered = {name for names in answered.values() for name in names}
    lacking = [name for name in ODDS if name not in offered]
    lacking += ["regression"] if criteria.isdisjoint(REGRESSION_CRITERIA) else []
    if criteria.isdisjoint(LOSSES):
        return [*(name for name in lacking if name not in OF_BOOSTERS), "boosting"]
    if criteria <= LOSSES.keys():
        lacking = [name for name in lacking if name not in (*NOT_FOR_BOOSTERS, "regression")]
        lacking.append("all but boosters")
    return lacking + [f"the {loss} loss" for loss in LOSSES if loss not in criteria]
