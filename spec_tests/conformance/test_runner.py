"""`conform` and `serve`, against builds that are right, wrong and unruly."""

import json
import shlex
import signal
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest

from builds.commands import PLAIN, REFERENCE, needs_node, unruly, wrong
from helpers import ROOT
from treeoracle.conformance import golden_cases, judge_reply, reference_reply

pytestmark = pytest.mark.slow
THREE = ["--id", "thresholds/midpoint-of-two-rows,thresholds/midpoint-is-zero,gini/xor"]
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def statuses(output):
    return [case["status"] for case in json.loads(output)["cases"]]


def test_serve_passes_strictly(cli):
    """`test_golden.py` judges the same replies to every case, without a process."""
    ids = [case.id for case in golden_cases()[::10]]
    status, output, _ = cli("conform", "--strict", "--json", "--id", ",".join(ids), *REFERENCE)
    assert (status, statuses(output)) == (0, ["passed"] * len(ids))


@needs_node
def test_the_javascript_example_passes_and_reproduces_the_draws(cli):
    required = (
        "thresholds,extremes,ties,near-ties,gini,entropy,stops,density,boxes,prediction,forests"
    )
    status, output, _ = cli(
        "conform",
        "--require",
        required,
        "--json",
        "--",
        "node",
        ROOT / "examples/javascript/build.js",
    )
    run = json.loads(output)
    assert (status, run["conventions"]) == (0, {})
    assert run["topics"]["draws"]["passed"] > 10


@pytest.mark.parametrize(
    ("behaviour", "reason"),
    [
        ("crash", "out of cheese"),
        ("hang", "timed out"),
        ("flood", "more than 16 MB"),
        ("nonsense", "garbled"),
        ("nesting", "garbled"),
        ("other-id", "id is 'other'"),
        ("reject", "valid input was rejected"),
    ],
)
def test_one_bad_reply_fails_one_case_and_the_run_goes_on(cli, behaviour, reason):
    limit = "2" if behaviour == "hang" else "30"
    status, output, _ = cli(
        "conform", *THREE, "--json", "--timeout", limit, *unruly(behaviour, "zero")
    )
    assert (status, statuses(output)) == (1, ["passed", "failed", "passed"])
    assert reason in json.loads(output)["cases"][1]["reason"]


def test_a_crash_is_never_a_rejection(cli):
    assert cli("conform", "--id", "invalid/nan", *unruly("crash", ""))[0] == 1


def test_a_flood_of_standard_error_does_no_harm(cli):
    assert cli("conform", *THREE, *unruly("chatter", ""))[0] == 0


def test_a_build_that_never_reads_is_given_up_on(cli):
    status, output, _ = cli(
        "conform", "--id", "*16-bits,ties/*", "--timeout", "0.2", "--json", *unruly("deaf", "")
    )
    assert (status, set(statuses(output))) == (1, {"failed"})
    assert "not run" in json.loads(output)["cases"][-1]["reason"]
    assert cli("conform", "--id", "gini/*16-bits", "--timeout", "0.2", *unruly("deaf", ""))[0] == 1


def all_ended(pids):
    def running(pid):
        try:
            return Path(f"/proc/{pid}/stat").read_text().split()[2] != "Z"
        except OSError:
            return False

    for _ in range(100):
        if not any(map(running, pids)):
            return len(pids) > 0
        time.sleep(0.05)
    return False


@on_linux
def test_no_process_is_left_behind(cli):
    cli("conform", *THREE, *unruly("nonsense", "zero", "pids"))
    assert all_ended(Path("pids").read_text().split())


@on_linux
@pytest.mark.parametrize("ending", ["SIGINT", "SIGTERM"])
def test_no_process_is_left_behind_when_the_run_is_stopped(workspace, ending):
    command = [sys.executable, "-m", "treeoracle", "conform", *unruly("hang", "", "pids")]
    with subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as runner:
        while runner.poll() is None and not (Path("pids").exists() and Path("pids").read_text()):
            time.sleep(0.05)
        runner.send_signal(getattr(signal, ending))
        assert runner.communicate()[1] == b""
    assert all_ended(Path("pids").read_text().split())


def test_failures_are_grouped_by_rule_with_a_command_that_replays_one(cli):
    status, output, _ = cli("conform", "--topic", "thresholds", *wrong("last-cut-never-tried"))
    assert status == 1
    assert "[split.best]" in output
    assert "explained by never trying the last legal cut" in output
    replay = shlex.split(output.partition("replay: ")[2].splitlines()[0])
    status, output, _ = cli(*replay[1:])
    assert (status, output.splitlines()[-1]) == (1, "FAIL: 0 passed, 1 failed, 0 unsupported")
    assert "best:" in output


def test_unsupported_is_no_failure_unless_required_and_no_pass_either(cli):
    build, two = unruly("unsupported", "entropy/"), ["--id", "*/xor"]
    assert cli("conform", *two, *build)[0] == 0
    assert cli("conform", *two, "--require", "entropy", *build)[0] == 1
    assert cli("conform", "--id", "entropy/xor,invalid/nan", *build)[0] == 2


@pytest.mark.parametrize(
    ("entries", "status"),
    [
        ("# known\n\ngini/xor  we need a gain\nties/gini-first-wins  not selected\n", 0),
        ("gini/xor: fine\nthresholds/midpoint-is-zero  this passes\n", 1),
        ("gini/xor  fine\ngini/no-such-case  gone\n", 1),
        ("* [growth.continue] we need a gain\n", 0),
        ("gini/xor [split.best] another rule\n", 1),
        ("* [growth.continue] fine\n*/midpoint-is-zer? [split.best] all of these pass\n", 1),
        ("", 1),
        ("gini/xor [growth.continue]\n", 2),
        ("gini/xor\n", 2),
    ],
)
def test_expected_failures_need_reasons_and_must_not_be_stale(cli, entries, status):
    Path("known.txt").write_text(entries)
    assert (
        cli("conform", *THREE, "--expected-failures", "known.txt", *wrong("zero-gain-refused"))[0]
        == status
    )


@pytest.mark.parametrize(("rule", "status"), [("", 1), ("[growth.continue]", 1), ("[protocol]", 0)])
def test_a_crash_is_expected_only_by_name(cli, rule, status):
    Path("known.txt").write_text(f"gini/xor {rule} known")
    call = ["--id", "gini/xor", "--expected-failures", "known.txt"]
    assert cli("conform", *call, *unruly("crash", "xor"))[0] == status


def test_the_junit_report_keeps_a_builds_words_as_text(cli):
    cli("conform", *THREE, "--junit", "run.xml", *unruly("crash", "zero"))
    suite = ElementTree.parse("run.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("3", "1")
    assert "<out of cheese>" in suite.find("testcase[@name='midpoint-is-zero']/failure").get(
        "message"
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "name one build"),
        (["--", "./absent"], "cannot start"),
        (["--topic", "x", *PLAIN], "the topics are"),
        (["--allow", "prune", *PLAIN], "did you mean pruned"),
        (["--topic", "gini", "--require", "loo-box", *PLAIN], "none of the required"),
        (["--case", "columns.json", *PLAIN], "data must be a list of rows"),
    ],
)
def test_a_bad_call_exits_2(cli, arguments, message):
    case = {"format": "treeoracle-case/1", "id": "a", "data": {"x": [0, 1]}, "labels": [0, 1]}
    Path("columns.json").write_text(json.dumps(case))
    status, _, error = cli("conform", *arguments)
    assert status == 2
    assert message in error


@pytest.mark.parametrize(
    "change",
    [
        {"predictions": []},
        {"predictions": "no"},
        {"nodes": [{}, {}]},
        {"rejected": "too"},
        {"conventions": {"x": 1}},
    ],
)
def test_a_malformed_reply_fails(change):
    [case] = golden_cases("gini/xor")
    assert judge_reply(case, reference_reply(case.request) | change).status == "failed"


@pytest.mark.parametrize(
    ("case_id", "change"),
    [
        ("regression/poisson-xor", {"regression": None}),
        ("gini/xor", {"regression": True}),
        ("real-weights/gini-vote", {"real_weights": False}),
        ("missing/gini-belong-left", {"missing": None}),
        ("missing/gini-belong-left", {"missing": "yes"}),
    ],
)
def test_a_case_that_does_not_say_what_it_needs_is_invalid(case_id, change):
    request = golden_cases(case_id)[0].request
    request["options"] |= change
    assert min(change) in reference_reply(request)["rejected"]


@pytest.mark.parametrize(
    ("leaves", "rule"),
    [([1, 2], ""), ([2, 2], "missing.side"), ([1], "protocol"), ([1, "x"], "protocol")],
)
def test_the_leaves_that_queries_end_in_are_checked(leaves, rule):
    [case] = golden_cases("missing/gini-path-goes-left")
    case = replace(case, input=case.input | {"queries": [[None], [9]]})
    assert judge_reply(case, reference_reply(case.request) | {"leaves": leaves}).rule == rule


def test_a_build_cannot_choose_easier_options():
    [case] = golden_cases("gini/xor")
    assert (
        judge_reply(case, {"id": case.id, "nodes": [{}], "options": {"max_depth": 0}}).status
        == "failed"
    )


def test_unanswered_queries_are_reported():
    [case] = golden_cases("gini/xor")
    reply = reference_reply(case.request)
    assert not judge_reply(case, reply).unanswered
    assert judge_reply(case, {"id": case.id, "nodes": reply["nodes"]}).unanswered


def test_serve_outlives_lines_that_are_no_case():
    lines = (
        b'nonsense\n[]\n\n{"id": "a"}\n{"format": "treeoracle-case/1", "id": "b", "options": 3}\n'
    )
    done = subprocess.run(REFERENCE[1:], input=lines, capture_output=True, check=True)
    kinds = [list(json.loads(line))[1] for line in done.stdout.splitlines()]
    assert kinds == ["rejected", "rejected", "unsupported", "rejected"]
