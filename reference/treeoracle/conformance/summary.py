"""A run or a hunt as text, and a run as JSON."""

import textwrap
from collections.abc import Callable, Iterator

from ..formats.files import json_lines
from ..model.wording import count_of, plain
from .capabilities import statuses_by_capability
from .caveats import NOTHING
from .expected import covering
from .faults import Fault
from .fuzz import Hunt
from .replies import Outcome
from .runner import Run

RUN_FORMAT = "treeoracle-run/1"
COLUMNS = ("passed", "failed", "unsupported", "expected", "undecided")
FAILURES_PER_RULE = 2
LONGEST_TABLE = 4000  # characters; a longer one is only saved

Replay = Callable[[Outcome], str]  # the command that runs one case again


def by_topic(run: Run) -> dict[str, dict[str, int]]:
    table: dict[str, dict[str, int]] = {}
    for outcome in run.outcomes:
        table.setdefault(outcome.case.topic, dict.fromkeys(COLUMNS, 0))[run.column(outcome)] += 1
    return table


def conventions_used(run: Run) -> dict[str, int]:
    """For each convention, the passed cases that needed it."""
    return dict(run.caveats.conventions.most_common())


def capabilities(run: Run, *statuses: str) -> list[str]:
    """Those of which every case was run, with just these statuses among them."""
    groups = statuses_by_capability(run.outcomes)
    return [name for name, own in groups.items() if set(own) == set(statuses)]


def as_text(run: Run, replay: Replay, verbose: bool) -> str:
    """Its parts are the topics, the cases that need a look, and the run as a whole."""
    parts = [_table(run, verbose), *_failures(run, replay, verbose), closing_lines(run, verbose)]
    return "\n\n".join(filter(None, map("\n".join, parts)))


def _columns(run: Run) -> list[str]:
    return [name for name in COLUMNS if name in COLUMNS[:3] or run.tally[name]]


def _table(run: Run, verbose: bool) -> list[str]:
    columns = _columns(run)
    rows = [
        f"{plain(topic):<20}" + "".join(f"{counts[name]:>12}" for name in columns)
        for topic, counts in by_topic(run).items()
        if verbose or counts["failed"]
    ]
    return rows and [f"{'topic':<20}" + "".join(f"{name:>12}" for name in columns), *rows]


def _failures(run: Run, replay: Replay, verbose: bool) -> Iterator[list[str]]:
    """The lines for each rule that is broken, and for the undecided cases."""
    groups: dict[str, list[Outcome]] = {}
    for outcome in run.outcomes:
        if run.column(outcome) in ("failed", "undecided"):
            groups.setdefault(outcome.rule or "undecided", []).append(outcome)
    for rule, group in sorted(groups.items(), key=lambda item: -len(item[1])):
        # The smallest case is the easiest to work through by hand.
        group.sort(
            key=lambda o: (
                o.reason.startswith("not run"),
                len(str(o.case.shared_request.get("data"))),
            )
        )
        lines = [f"[{rule}] {count_of(len(group), 'case')}"]
        for outcome in group if verbose else group[:FAILURES_PER_RULE]:
            text = str(outcome) if verbose else f"{plain(outcome.case.id)}: {outcome.reason}"
            lines += [f"  {line}".rstrip() for line in text.splitlines()]
        yield [*lines, f"  replay: {replay(group[0])}"]


def closing_lines(run: Run, verbose: bool) -> Iterator[str]:
    """All that is said of the run as a whole. What leads to a bug comes last, where it is seen."""
    yield from run.caveats.lines(verbose=verbose)
    shown = capabilities(run, "passed")
    partly = capabilities(run, "passed", "unsupported")
    if verbose:
        for title, names in ("capabilities shown", shown), ("answered only in part", partly):
            text = f"{title}: {', '.join(names)}" if names else ""
            yield from textwrap.wrap(text, 100, subsequent_indent="  ", break_on_hyphens=False)
    elif shown or partly:
        yield f"capabilities: {len(shown)} shown, {len(partly)} answered in part; --all lists them"
    for outcome in run.outcomes:
        if (known := covering(run.expected, outcome)) and known.rule is None:
            yield f"expected failure {plain(known)} names no rule: add [{outcome.rule}] to it"
            break
    for entry, fate in run.stale.items():
        yield f"stale expected failure {plain(entry)}: {fate}"
    for cause, n in run.diagnosis.causes.items():
        yield f"{count_of(n, 'failure')} explained by {cause}"
    yield from run.remarks
    yield from _verdict(run, ", ".join(f"{run.tally[name]} {name}" for name in _columns(run)))


def _verdict(run: Run | Hunt, counts: str) -> Iterator[str]:
    word = "FAIL" if run.exit_status == 1 else "PASS"
    if run.exit_status == 2:
        yield f"no pass: {run.shortfall}"
        word = "NOTHING JUDGED" if run.shortfall == NOTHING else "INCOMPLETE"
    yield f"{word}{' (strict)' * run.strict}: {counts}"


def fault_as_text(fault: Fault, hunt: Hunt, replay: str) -> Iterator[str]:
    failure = fault.smallest
    rows = count_of(len(failure.case.input["data"]), "row")
    yield f"[{failure.rule}] at table {fault.table:,}, shrunk to {rows}:"
    if len(table := json_lines(failure.case.input)) <= LONGEST_TABLE:
        yield table
    yield failure.reason if failure.report is None or failure.report.ok else str(failure.report)
    if cause := hunt.diagnosis.by_case.get(failure.case.id):
        yield f"explained by {cause}"
    rules = ", ".join(f"{n:,} under [{rule}]" for rule, n in fault.rules.most_common())
    yield f"tables that seem to fail for the same reason: {rules}"
    yield f"replay: {replay}"


def hunt_as_text(hunt: Hunt, seed: int) -> str:
    lines = list(hunt.caveats.lines(verbose=False, noun="table"))
    if hunt.lacking:
        lines.append(f"not fuzzed, since the build refuses them: {', '.join(hunt.lacking)}")
    lines += hunt.remarks
    found = count_of(len(hunt.faults), "distinct failure") if hunt.faults else "no fault"
    counts = f"{found} in {count_of(hunt.tally.total(), 'table')} from seed {seed}"
    counts += f", {hunt.tally['unsupported']:,} of them unsupported"
    for name in "failed", "expected", "undecided":
        counts += f", {hunt.tally[name]:,} {name}" if hunt.tally[name] else ""
    return "\n".join([*lines, *_verdict(hunt, counts)])


def as_json(run: Run, replay: Replay) -> dict[str, object]:
    return {
        "format": RUN_FORMAT,
        "ok": run.exit_status == 0,
        "strict": run.strict,
        **{name: run.tally[name] for name in COLUMNS},
        "topics": by_topic(run),
        "capabilities": capabilities(run, "passed"),
        "shortfall": run.shortfall,
        **run.caveats.to_dict(),
        "diagnoses": run.diagnosis.causes,
        "remarks": run.remarks,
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
