"""A run as JUnit XML."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ..model.wording import plain
from .caveats import Caveats
from .expected import covering
from .runner import Run
from .summary import Replay, closing_lines


def as_junit(run: Run, replay: Replay) -> bytes:
    root = Element("testsuites")
    suite = SubElement(root, "testsuite", name="treeoracle")
    for outcome in run.outcomes:
        test = _add_test(suite, outcome.case.id)
        if known := covering(run.expected, outcome):
            _add(test, "skipped", message=f"expected: {known.reason}")
        elif outcome.status == "failed":
            text = f"{outcome}\n{replay(outcome)}"
            _add(test, "failure", text, message=f"[{outcome.rule}] {outcome.reason}")
        elif outcome.undecided:
            _add(test, "error", replay(outcome), message=outcome.reason)
        elif outcome.status == "unsupported":
            _add(test, "skipped", message=f"unsupported: {outcome.reason}")
        if outcome.status != "unsupported" and (lines := list(Caveats([outcome]).lines())):
            _add(test, "system-out", "\n".join(lines))
    for entry, fate in run.stale.items():
        test = _add_test(suite, f"expected-failures/{entry}")
        _add(test, "failure", message=f"stale expected failure: {fate}")
    if run.exit_status == 2:  # or a reader of this file alone would take the run for a pass
        _add(_add_test(suite, "run/verdict"), "error", message=str(run.shortfall))
    suite.set("tests", str(len(suite)))
    for attribute, tag in ("failures", "failure"), ("errors", "error"), ("skipped", "skipped"):
        suite.set(attribute, str(len(suite.findall(f"testcase/{tag}"))))
    _add(suite, "system-out", "\n".join(closing_lines(run, verbose=True)))
    indent(root)
    return bytes(tostring(root, encoding="utf-8", xml_declaration=True))


def _add_test(suite: Element, case_id: str) -> Element:
    topic, _, name = case_id.partition("/")
    return _add(suite, "testcase", classname=topic, name=name or topic)


def _add(parent: Element, tag: str, text: str = "", **attributes: str) -> Element:
    """XML bars control codes, even escaped ones."""
    element = SubElement(parent, tag, {key: plain(value) for key, value in attributes.items()})
    element.text = "\n".join(line and plain(line) for line in text.splitlines())
    return element
