"""Hunting for a table on which a build is wrong, and shrinking it."""

import hashlib
import json
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import hypothesis

from ..model.progress import progress
from ..spec.criteria import CRITERIA
from . import strategies
from .cases import VECTOR_FORMAT, Case, CaseJson
from .process import BuildProcess
from .replies import PROTOCOL, Outcome

BATCH = 50  # tables drawn from one seed; the n-th table never depends on the clock


@dataclass
class Hunt:
    build: BuildProcess
    strict: bool
    tally: Counter[str] = field(default_factory=Counter)  # tables, by outcome

    def ask(self, table: CaseJson, *, explain: bool = False) -> Outcome:
        name = hashlib.sha256(json.dumps(table).encode()).hexdigest()[:8]
        case = Case(f"fuzz/{name}", (), "A fault that the fuzzer found.", table, {})
        return self.build.outcome(case, self.strict, explain=explain)

    def supported_criteria(self) -> list[str]:
        probe = {"data": [[0.0], [1.0]], "queries": []}
        return [
            criterion
            for criterion in CRITERIA
            for labels in [{} if not CRITERIA[criterion].needs_labels else {"labels": [0, 1]}]
            if self.ask({"options": {"criterion": criterion}} | probe | labels).status
            != "unsupported"
        ]

    def run(self, seed: int, seconds: float, most: int | None, awkward: bool) -> Outcome | None:
        """The smallest failure that follows from the first one found, if any is."""
        criteria, started = self.supported_criteria(), time.monotonic()
        with progress("fuzzing", seconds) as show:
            for table in _tables(seed, criteria, awkward) if criteria else ():
                outcome = self.ask(table)
                self.tally[outcome.status] += 1
                if outcome.status == "failed":
                    return self.shrink(outcome)
                show(elapsed := time.monotonic() - started)
                if elapsed >= seconds or self.tally.total() == most:
                    break
        return None

    def shrink(self, failure: Outcome) -> Outcome:
        """Take any simpler table that still fails, until there is none."""
        tries = 3 if self.build.timeouts else 3000
        breaks_down = failure.rule == PROTOCOL
        candidates = _simpler(dict(failure.case.input))
        while tries and self.build.has_replied and (table := next(candidates, None)):
            outcome = self.ask(table)
            tries -= min(tries, 30 if outcome.rule == PROTOCOL else 1)  # a restart is slow
            if outcome.status == "failed" and (outcome.rule == PROTOCOL) == breaks_down:
                failure, candidates = outcome, _simpler(table)
        if failure.report is not None:
            explained = self.ask(dict(failure.case.input), explain=True)
            failure = explained if explained.status == "failed" else failure
        rules = () if failure.rule == PROTOCOL else (failure.rule,)
        return replace(failure, case=replace(failure.case, rules=rules))


def _tables(seed: int, criteria: Sequence[str], awkward: bool) -> Iterator[CaseJson]:
    """Small plain tables come first, since they make the clearest failures."""
    for batch in range(2**32):
        if batch < 4:
            strategy = strategies.cases(criteria, (), max_rows=5, max_features=1, awkward=False)
        else:
            strategy = strategies.cases(criteria, max_rows=(8, 30)[batch % 2], awkward=awkward)
        yield from _draw(strategy, seed * 2**32 + batch)


def _draw(strategy: hypothesis.strategies.SearchStrategy[CaseJson], seed: int) -> list[CaseJson]:
    drawn: list[CaseJson] = []

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=BATCH,
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(strategy)
    def collect(table: CaseJson) -> None:
        drawn.append(table)

    collect()
    return drawn


def _simpler(table: CaseJson) -> Iterator[CaseJson]:
    """Valid tables with fewer options, rows, features or classes, or with plainer values."""
    options, data = table["options"], table["data"]
    n, D = len(data), len(data[0])
    for key in ("weights", "nominal"):
        if key in table:
            yield {name: value for name, value in table.items() if name != key}
    for key in options:
        if key != "criterion" and not (key == "max_features" and "n_trees" in options):
            yield table | {"options": {name: v for name, v in options.items() if name != key}}
    for i in range(len(table["queries"])):
        yield table | {"queries": table["queries"][:i] + table["queries"][i + 1 :]}
    for j in range(D) if D > options.get("max_features", 1) and "nominal" not in table else ():
        yield table | {k: [row[:j] + row[j + 1 :] for row in table[k]] for k in ("data", "queries")}
    spans = [range(0, n // 2), range(n // 2, n), *([i] for i in range(n))]
    pairs = [[i, j] for i in range(n) for j in range(i)] if n <= 10 else []
    for dropped in [*spans, *pairs]:
        kept = {k: [table[k][i] for i in range(n) if i not in dropped] for k in _per_row(table)}
        if 0 < len(kept["data"]) < n and any(kept.get("weights", [1])):
            yield _with_dense_labels(table | kept)
    for c in range(1, max(table.get("labels", [0])) + 1):
        yield _with_dense_labels(
            table | {"labels": [c - 1 if y == c else y for y in table["labels"]]}
        )
    ranked = [[sorted({r[j] for r in data}).index(x) for j, x in enumerate(row)] for row in data]
    if ranked != data:
        yield table | {"data": ranked, "queries": ranked[: len(table["queries"])]}


def _per_row(table: CaseJson) -> list[str]:
    return [key for key in ("data", "labels", "weights") if key in table]


def _with_dense_labels(table: CaseJson) -> CaseJson:
    if "labels" not in table:
        return table
    return table | {"labels": [sorted(set(table["labels"])).index(y) for y in table["labels"]]}


def as_vector(case: Case) -> CaseJson:
    """A found case as a file that `conform --case` replays."""
    about = {"id": case.id, "rules": list(case.rules), "catches": case.catches}
    return {"format": VECTOR_FORMAT, **about, "input": dict(case.input)}
