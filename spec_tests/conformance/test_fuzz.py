"""`fuzz`, against builds that are right, wrong and evasive."""

import json
from pathlib import Path

import pytest

from builds.commands import PLAIN, REFERENCE, evasive, needs_node, wrong
from treeoracle.conformance.capabilities import extras

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    "mistake", ["last-cut-never-tried", "only-where-labels-change", "midpoint-rounds-up"]
)
def test_fuzz_finds_shrinks_and_saves_a_case_that_conform_replays(cli, mistake):
    call = ["--seconds", "600", "--tables", "3000", "--failures", "1", "-o", "found.json"]
    assert cli("fuzz", *call, *wrong(mistake))[0] == 1
    assert len(json.loads(Path("found.json").read_text())["input"]["data"]) <= 5
    assert cli("conform", "--case", "found.json", *wrong(mistake))[0] == 1
    assert cli("conform", "--case", "found.json", *PLAIN)[0] == 0


@pytest.mark.parametrize(
    ("mistake", "option"),
    [
        ("one-value-beside-missing-is-constant", "missing"),
        ("weights-truncated", "real_weights"),
    ],
)
def test_fuzz_shrinks_a_fault_to_the_one_feature_that_it_needs(cli, mistake, option):
    call = ["--seconds", "600", "--tables", "400", "--failures", "1", "-o", "found.json"]
    assert cli("fuzz", *call, *wrong(mistake))[0] == 1
    table = json.loads(Path("found.json").read_text())["input"]
    assert (extras(table), len(table["data"]) <= 4, len(table["data"][0])) == ({option}, True, 1)


def test_fuzz_is_repeatable_from_its_seed(cli):
    call = ["--tables", "20", *wrong("last-cut-never-tried")]
    runs = [cli("fuzz", "--seed", seed, *call) for seed in (3, 3, 4)]
    assert runs[0] == runs[1] != runs[2]


@pytest.mark.parametrize(
    "build",
    [REFERENCE, pytest.param(["--", "node", "examples/javascript/build.js"], marks=needs_node)],
)
def test_fuzz_finds_nothing_in_a_right_build(cli, build):
    status, output, _ = cli("fuzz", "--seconds", "600", "--tables", "200", *build)
    last = "PASS: no fault in 200 tables from seed 0, 0 of them unsupported"
    assert (status, output.splitlines()[-1]) == (0, last)


def test_fuzz_goes_on_to_different_failures_and_reports_each_once(cli):
    call = ["--seconds", "600", "--tables", "500", "-o", "found.json"]
    assert cli("fuzz", *call, *evasive("three-faults"))[0] == 1
    found = [json.loads(path.read_text()) for path in Path().glob("found*.json")]
    tables = [vector["input"] for vector in found]
    assert sum(vector["rules"] == ["stop.max_depth"] for vector in found) == 1
    assert any("weights" in table for table in tables)
    assert any(abs(table["data"][0][0]) > 3.5e38 for table in tables)


def test_one_bug_that_breaks_many_rules_in_many_kinds_of_model_is_one_failure(cli):
    """The diagnosis does not know this mistake, so no cause can join its failures."""
    call = ["--seconds", "600", "--tables", "150", *wrong("worst-split-wins")]
    status, output, _ = cli("fuzz", *call)
    [tables] = [line for line in output.splitlines() if line.startswith("tables that seem")]
    assert (status, len([*Path().glob("fuzz-*.json")])) == (1, 1)
    assert tables.count(" under [") > 1
    assert "FAIL: 1 distinct failure in 150 tables" in output


def test_fuzz_passes_over_known_rules_and_can_keep_to_float32(cli):
    known = "stop.max_depth,split.best,stop.min_gain,growth.continue"
    call = ["--seconds", "600", "--tables", "200", "--known", known, "--float32"]
    status, output, _ = cli("fuzz", *call, *evasive("three-faults"))
    assert status == 0
    assert output.endswith(" expected\n")


@pytest.mark.parametrize(
    ("build", "status", "words"),
    [
        ("nominal-only", 0, "no fault in 40 tables from seed 0, 0 of them unsupported"),
        ("suite-1.0", 0, "refuses them: missing, real_weights, subsets, max_leaf_nodes, ccp_alpha"),
        ("float32-range", 0, "refuses them: values beyond float32"),
        ("nominal-only-leaves", 1, '"nominal": [0]'),
        ("one-class-only", 2, "NOTHING JUDGED"),
        ("shy-of-three-rows", 1, "[required]"),
        ("pruned", 1, "pass --allow pruned"),
    ],
)
def test_fuzz_passes_only_a_build_that_it_has_judged(cli, build, status, words):
    result = cli("fuzz", "--seconds", "600", "--tables", "40", *evasive(build))
    assert result[0] == status
    assert words in result[1]
