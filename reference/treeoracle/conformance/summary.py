"""A run or a hunt as text, and a run as JSON."""

import textwrap
from collections import Counter
from collections.abc import Callable, Iterator

from ..formats.files import json_lines
from ..model.wording import count_of, plain
from .capabilities import statuses_by_capability
from .cases import golden_ids
from .causes import Diagnosis
from .expected import covering
from .fuzz import MOST_KEPT, Hunt
from .replies import Outcome
from .runner import Run, Shortfall

RUN_FORMAT = "treeoracle-run/1"
COLUMNS = ("passed", "failed", "unsupported", "expected")
FAILURES_PER_RULE = 2

Replay = Callable[[Outcome], str]  # the command that runs one case again


def by_topic(run: Run) -> dict[str, dict[str, int]]:
    table: dict[str, dict[str, int]] = {}
    for outcome in run.outcomes:
        table.setdefault(outcome.case.topic, dict.fromkeys(COLUMNS, 0))[run.column(outcome)] += 1
    return table


def conventions_used(run: Run) -> dict[str, int]:
    """For each convention, the passed cases that needed it."""
    return dict(run.caveats.conventions.most_common())


def capabilities(run: Run) -> list[str]:
    """Those of which every case was run, and passed."""
    statuses = statuses_by_capability(run.outcomes)
    return [name for name in statuses if set(statuses[name]) == {"passed"}]


def as_text(run: Run, replay: Replay, verbose: bool) -> str:
    lines = [*_table(run), *_failures(run, replay, verbose), ""]
    return "\n".join([*lines, *closing_lines(run, verbose)])


def closing_lines(run: Run, verbose: bool) -> Iterator[str]:
    """All that is said of the run as a whole, ending with the verdict."""
    yield from _explanations(run.diagnosis)
    yield from run.caveats.lines(verbose=verbose)
    yield from _capabilities(run)
    for outcome in run.outcomes:
        if (known := covering(run.expected, outcome)) and known.rule is None:
            yield f"expected failure {plain(known)} names no rule: add [{outcome.rule}] to it"
            break
    yield from (f"stale expected failure {plain(i)}: {fate}" for i, fate in run.stale.items())
    totals = Counter(map(run.column, run.outcomes))
    counts = ", ".join(f"{totals[name]} {name}" for name in _columns(run))
    yield from _verdict(run.exit_status == 1, run.shortfall, run.strict, counts)


def _verdict(failed: bool, shortfall: Shortfall | None, strict: bool, counts: str) -> Iterator[str]:
    word = "FAIL" if failed else "PASS"
    if shortfall is not None and not failed:
        yield f"no pass: {shortfall}"
        word = "NOTHING JUDGED" if shortfall is Shortfall.NOTHING else "INCOMPLETE"
    yield f"{word}{' (strict)' * strict}: {counts}"


def _explanations(diagnosis: Diagnosis) -> Iterator[str]:
    for cause, n in diagnosis.causes.items():
        yield f"{count_of(n, 'failure')} explained by {cause}"
    yield from diagnosis.remarks


def _capabilities(run: Run) -> Iterator[str]:
    shown = capabilities(run)
    if shown or {outcome.case.id for outcome in run.outcomes} >= set(golden_ids()):
        yield _listed("capabilities shown", shown or ["none"])
    statuses = statuses_by_capability(run.outcomes)
    if partly := [name for name, own in statuses.items() if set(own) == {"passed", "unsupported"}]:
        yield _listed("answered only in part", partly)


def _listed(title: str, names: list[str]) -> str:
    text = f"{title}: {', '.join(names)}"
    return textwrap.fill(text, 100, subsequent_indent="  ", break_on_hyphens=False)


def _columns(run: Run) -> tuple[str, ...]:
    return COLUMNS if run.expected else COLUMNS[:-1]


def _table(run: Run) -> Iterator[str]:
    yield f"{'topic':<16}" + "".join(f"{name:>12}" for name in _columns(run))
    for topic, counts in by_topic(run).items():
        yield f"{plain(topic):<16}" + "".join(f"{counts[name]:>12}" for name in _columns(run))


def _failures(run: Run, replay: Replay, verbose: bool) -> Iterator[str]:
    groups: dict[str, list[Outcome]] = {}
    for outcome in run.failures:
        groups.setdefault(outcome.rule, []).append(outcome)
    for rule, group in sorted(groups.items(), key=lambda item: -len(item[1])):
        yield f"\n[{rule}] {count_of(len(group), 'case')}"
        # The smallest case is the easiest to work through by hand.
        group.sort(
            key=lambda o: (o.reason.startswith("not run"), len(str(o.case.input.get("data"))))
        )
        for outcome in group if verbose else group[:FAILURES_PER_RULE]:
            text = str(outcome) if verbose else f"{plain(outcome.case.id)}: {outcome.reason}"
            yield from (f"  {line}".rstrip() for line in text.splitlines())
        yield f"  replay: {replay(group[0])}"


def found_as_text(failure: Outcome, n_tables: int, replay: str) -> str:
    table, report = failure.case.input, failure.report
    rows = count_of(len(table["data"]), "row")
    lines = [f"[{failure.rule}] at table {n_tables:,}, shrunk to {rows}:", json_lines(table)]
    lines.append(failure.reason if report is None or report.ok else str(report))
    return "\n".join([*lines, f"replay: {replay}", ""])


def hunt_as_text(hunt: Hunt, seed: int) -> str:
    tally = hunt.tally
    found = count_of(len(hunt.found), "distinct failure") if hunt.found else "no fault"
    counts = f"{found} in {count_of(tally.total(), 'table')} from seed {seed}"
    counts += f", {tally['unsupported']:,} of them unsupported"
    counts += "".join(f", {tally[name]:,} {name}" for name in ("failed", "expected") if tally[name])
    lines = [f"  {line}" for line in _explanations(hunt.diagnosis)]
    if lines:
        lines.insert(
            0, f"among the first {min(MOST_KEPT, tally.total())} tables and the shrunk ones:"
        )
    lines += hunt.caveats.lines(verbose=False, noun="table")
    if hunt.lacking:
        lines.append(f"not fuzzed, since the build refuses them: {', '.join(hunt.lacking)}")
    return "\n".join([*lines, *_verdict(bool(hunt.found), hunt.shortfall, hunt.strict, counts)])


def as_json(run: Run, replay: Replay) -> dict[str, object]:
    totals = Counter(map(run.column, run.outcomes))
    return {
        "format": RUN_FORMAT,
        "ok": run.exit_status == 0,
        "strict": run.strict,
        **{name: totals[name] for name in COLUMNS},
        "topics": by_topic(run),
        "capabilities": capabilities(run),
        "shortfall": run.shortfall,
        **run.caveats.to_dict(),
        "diagnoses": run.diagnosis.causes,
        "remarks": list(run.diagnosis.remarks),
        "stale": run.stale,
        "cases": [_case_json(run, outcome, replay) for outcome in run.outcomes],
    }


def _case_json(run: Run, outcome: Outcome, replay: Replay) -> dict[str, object]:
    entry: dict[str, object] = {"id": outcome.case.id, "status": run.column(outcome)}
    if outcome.status != "passed":
        entry["reason"] = outcome.reason
    if outcome.conventions:
        entry["conventions"] = list(outcome.conventions)
    if outcome.status == "failed":
        entry |= {"rule": outcome.rule, "replay": replay(outcome)}
        entry["report"] = None if outcome.report is None else outcome.report.to_dict()
    return entry
