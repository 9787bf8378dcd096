"""Hunting for tables on which a build is wrong, each in its own way."""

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
from .capabilities import (
    PlainCases,
    basic_capabilities,
    extras,
    has_basic_capability,
    is_booster,
    is_ordinary,
)
from .cases import Case, CaseJson
from .causes import Diagnosis, diagnose_run
from .caveats import Caveats
from .drawing import Extras, as_case, drawn, refuses_beyond_float32, supported_extras
from .process import BuildProcess
from .protocol import REGRESSION_CRITERIA
from .replies import PROTOCOL, REJECTED, REQUIRED, Outcome
from .runner import Shortfall, with_cause
from .shrinking import simpler
from .tables import ODDS, Tables

MOST_SHRINKS = 3  # for each rule and trait; after that, such failures are only counted
MOST_KEPT = 500  # outcomes, for the diagnosis


@dataclass(frozen=True)
class Budget:
    seconds: float
    tables: float = math.inf
    failures: float = math.inf  # distinct ones
    patience: float = math.inf  # tables since the last new failure


class Hunt:
    """Failures under the `known` rules are counted as expected, and passed over."""

    def __init__(self, build: BuildProcess, strict: bool, known: Collection[str] = ()) -> None:
        self.build, self.strict, self.known = build, strict, known
        self.tally: Counter[str] = Counter()  # tables, by outcome
        self.found: dict[int, Outcome] = {}  # shrunk, by the number of the table that led to it
        self.caveats, self.diagnosis = Caveats(), Diagnosis({})
        self.shortfall: Shortfall | None = None
        self.lacking: list[str] = []  # what the build refuses under every criterion
        self._plain = PlainCases()
        self._shrinks: Counter[tuple[str, str]] = Counter()

    @property
    def exit_status(self) -> int:
        return 1 if self.found else 2 if self.shortfall else 0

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
        if self.found:
            self._diagnose(kept)
        else:
            lacks_basics = self.tally["unsupported"] > 0 and not has_basic_capability(self.ask)
            judged = self.tally["passed"] > 0
            self.shortfall = Shortfall.of(self.caveats, judged=judged, lacks_basics=lacks_basics)

    def _diagnose(self, kept: list[Outcome]) -> None:
        """Failures under one rule that turn out to have one cause are one failure."""
        outcomes = {outcome.case.id: outcome for outcome in (*kept, *self.found.values())}
        self.diagnosis = diagnose_run(list(outcomes.values()), self.ask)
        first: dict[tuple[str, str], int] = {}
        for n, failure in self.found.items():
            cause = self.diagnosis.by_case.get(failure.case.id, failure.case.id)
            first.setdefault((failure.rule, cause), n)
        self.found = {n: with_cause(self.found[n], self.diagnosis) for n in first.values()}

    def _search(self, tables: Iterator[CaseJson], budget: Budget) -> list[Outcome]:
        """Returns the first outcomes."""
        kept: list[Outcome] = []
        started = time.monotonic()
        with progress("fuzzing", budget.seconds) as show:
            for n, (case, upcoming) in enumerate(pairwise(map(as_case, tables)), start=1):
                outcome = self.ask(case, upcoming)
                is_known = outcome.status == "failed" and outcome.rule in self.known
                self.tally["expected" if is_known else outcome.status] += 1
                self.caveats.add(outcome)
                if n <= MOST_KEPT:
                    kept.append(outcome)
                if outcome.status == "failed" and not is_known and (new := self._if_new(outcome)):
                    self.found[n] = new
                show(elapsed := time.monotonic() - started)
                spent = elapsed >= budget.seconds or n >= budget.tables
                stalled = n - max(self.found, default=n) >= budget.patience
                broken = len(self.found) >= budget.failures or not self.build.has_replied
                if spent or stalled or broken:
                    break
        return kept

    def _if_new(self, failure: Outcome) -> Outcome | None:
        """The failure at its smallest, unless that is like one that has been found."""
        trials = [(failure.rule, trait) for trait in ("", *_traits(failure))]
        if min(self._shrinks[trial] for trial in trials) >= MOST_SHRINKS:
            return None
        self._shrinks.update(trials)
        seen = [_traits(old) for old in self.found.values() if old.rule == failure.rule]
        for smallest in self._shrunk(failure):
            if _traits(smallest) in seen:
                return None
        rules = () if smallest.rule in (PROTOCOL, REJECTED, REQUIRED) else (smallest.rule,)
        return replace(smallest, case=replace(smallest.case, rules=rules))

    def _shrunk(self, failure: Outcome) -> Iterator[Outcome]:
        """The failure, and then any simpler one under the same rule, until there is none."""
        yield failure
        tries, timeouts = 3000, self.build.timeouts
        candidates = simpler(failure.case.input)
        while tries > 0 and self.build.has_replied and (table := next(candidates, None)):
            outcome = self.ask(as_case(table))
            # A restart is slow, and a time-out slower still.
            timed_out, timeouts = self.build.timeouts > timeouts, self.build.timeouts
            tries -= 1000 if timed_out else 30 if outcome.rule == PROTOCOL else 1
            if outcome.rule == failure.rule:
                candidates = simpler(table)
                yield outcome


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


def _traits(failure: Outcome) -> set[str]:
    """What a table has that the plainest lack. Two faults seldom need the same ones."""
    table = failure.case.input
    others = {
        "nominal": "nominal" in table,
        "regression": "targets" in table,
        "booster": is_booster(table),
        "density": table.keys().isdisjoint({"labels", "targets"}),
        "awkward": not is_ordinary(table),
    }
    return extras(table) | {name for name, holds in others.items() if holds}
