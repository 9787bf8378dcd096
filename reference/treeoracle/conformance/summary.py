"""A run as text, as JSON and as JUnit XML."""

from collections import Counter
from collections.abc import Callable, Iterator
from xml.etree import ElementTree

from ..model.wording import count_of, plain
from .cases import Case
from .replies import Outcome
from .runner import Run

RUN_FORMAT = "treeoracle-run/1"
COLUMNS = ("passed", "failed", "unsupported", "expected")
FAILURES_PER_RULE = 2

Replay = Callable[[Case], str]  # the command that runs one case again


def by_topic(run: Run) -> dict[str, dict[str, int]]:
    table: dict[str, dict[str, int]] = {}
    for outcome in run.outcomes:
        table.setdefault(outcome.case.topic, dict.fromkeys(COLUMNS, 0))[run.column(outcome)] += 1
    return table


def conventions_used(run: Run) -> dict[str, int]:
    """For each convention, the passed cases that needed it."""
    reports = (o.report for o in run.outcomes if o.status == "passed" and o.report is not None)
    return dict(Counter(name for report in reports for name in report.conventions).most_common())


def diagnoses(run: Run) -> dict[str, int]:
    """A few confirmed causes, with how many failed cases each explains that no earlier one does."""
    left = [o.report.causes for o in run.failures if o.report is not None and o.report.causes]
    found = {}
    while left:
        [(cause, n)] = Counter(cause for causes in left for cause in causes).most_common(1)
        found[cause], left = n, [causes for causes in left if cause not in causes]
    return found


def as_text(run: Run, replay: Replay, verbose: bool) -> str:
    lines = [*_table(run), *_failures(run, replay, verbose), ""]
    for cause, n in list(diagnoses(run).items())[:3]:
        lines.append(f"{count_of(n, 'failure')} explained by {cause}")
    for name, n in conventions_used(run).items():
        lines.append(f"convention {name}: needed by {count_of(n, 'passed case')}")
    lacks = Counter(o.reason for o in run.outcomes if o.status == "unsupported")
    lines += [
        f"unsupported ({n}): {reason}" for reason, n in lacks.most_common(None if verbose else 5)
    ]
    if silent := sum(outcome.unanswered for outcome in run.outcomes):
        lines.append(f"not checked: the queries of {count_of(silent, 'case')}, left unanswered")
    lines += [f"stale expected failure {plain(i)}: {fate}" for i, fate in run.stale.items()]
    totals = Counter(map(run.column, run.outcomes))
    counts = ", ".join(f"{totals[name]} {name}" for name in _columns(run))
    verdict = ("PASS", "FAIL", "NOTHING JUDGED")[run.exit_status]
    return "\n".join([*lines, f"{verdict}{' (strict)' * run.strict}: {counts}"])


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
        yield f"  replay: {replay(group[0].case)}"


def as_json(run: Run, replay: Replay) -> dict[str, object]:
    totals = Counter(map(run.column, run.outcomes))
    return {
        "format": RUN_FORMAT,
        "ok": run.exit_status == 0,
        "strict": run.strict,
        **{name: totals[name] for name in COLUMNS},
        "topics": by_topic(run),
        "conventions": conventions_used(run),
        "diagnoses": diagnoses(run),
        "stale": run.stale,
        "cases": [_case_json(run, outcome, replay) for outcome in run.outcomes],
    }


def _case_json(run: Run, outcome: Outcome, replay: Replay) -> dict[str, object]:
    entry: dict[str, object] = {"id": outcome.case.id, "status": run.column(outcome)}
    if outcome.status != "passed":
        entry["reason"] = outcome.reason
    if outcome.status == "failed":
        entry |= {"rule": outcome.rule, "replay": replay(outcome.case)}
        entry["report"] = None if outcome.report is None else outcome.report.to_dict()
    return entry


def as_junit(run: Run, replay: Replay) -> bytes:
    suite = ElementTree.Element("testsuite", name="treeoracle")

    def add(case_id: str, tag: str | None, message: str, text: str = "") -> None:
        topic, _, name = plain(case_id).partition("/")
        test = ElementTree.SubElement(suite, "testcase", classname=topic, name=name or topic)
        if tag is not None:
            lines = (line and plain(line) for line in text.splitlines())  # XML bars control codes
            ElementTree.SubElement(test, tag, message=plain(message)).text = "\n".join(lines)

    for outcome in run.outcomes:
        column, case = run.column(outcome), outcome.case
        if column == "failed":
            add(
                case.id,
                "failure",
                f"[{outcome.rule}] {outcome.reason}",
                f"{outcome}\n{replay(case)}",
            )
        elif case.id not in run.stale:
            reason = run.expected[case.id] if column == "expected" else outcome.reason
            add(case.id, None if column == "passed" else "skipped", f"{column}: {reason}")
    for case_id, fate in run.stale.items():
        add(case_id, "failure", f"stale expected failure: {fate}")
    suite.set("tests", str(len(suite)))
    for attribute, tag in ("failures", "failure"), ("errors", "error"), ("skipped", "skipped"):
        suite.set(attribute, str(len(suite.findall(f"testcase/{tag}"))))
    root = ElementTree.Element("testsuites")
    root.append(suite)
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, encoding="utf-8", xml_declaration=True))
