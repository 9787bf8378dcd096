"""The libraries at the build's end of the protocol."""

import json
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from helpers import ROOT
from treeoracle import InputError, check
from treeoracle.adapters import library_build
from treeoracle.conformance import Case, golden_cases, judge_reply
from treeoracle.conformance.runner import run_suite
from treeoracle.model.errors import InternalError

SCOREBOARD = runpy.run_path(str(ROOT / "examples" / "scoreboard.py"))
PACKAGES = {
    "scikit-learn": "sklearn",
    "mlpack": "mlpack",
    "XGBoost": "xgboost",
    "LightGBM": "lightgbm",
    "YDF": "ydf",
}
# The fewest golden cases that each must pass, lest its adapter call too many unsupported.
LEAST_PASSED = {
    "scikit-learn": 1100,
    "mlpack": 90,
    "XGBoost": 350,
    "LightGBM": 300,
    "YDF": 340,
    "rpart": 450,
    "ranger": 400,
    "ml-cart": 110,
}


def installed(name):
    library = SCOREBOARD["LIBRARIES"][name]
    if name in PACKAGES:
        pytest.importorskip(PACKAGES[name])
        return library
    try:
        library.version()
    except (OSError, subprocess.CalledProcessError):
        pytest.skip(f"needs {name}")
    return library


@pytest.mark.parametrize("name", SCOREBOARD["LIBRARIES"])
def test_a_library_fails_just_the_golden_cases_that_its_known_faults_explain(name):
    installed(name)
    run = SCOREBOARD["golden_run"](name, golden_cases())
    assert [str(outcome) for outcome in run.failures] == []
    assert run.stale == {}
    assert run.tally["passed"] >= LEAST_PASSED[name]
    assert not any(o.unanswered for o in run.outcomes if o.status == "passed")


@pytest.mark.parametrize(
    ("name", "data", "labels", "more", "verdict"),
    [
        ("scikit-learn", [1e-8, 2e-8, 6e-8, 7e-8], "0011", {}, "min_gap"),
        ("scikit-learn", [2**24, 2**24 + 6], "01", {"queries": [[2**24 + 3]]}, "float32_inputs"),
        ("XGBoost", [0, 1, 2], "011", {"weights": [1, 11587, 1]}, "stop.pure"),
        ("rpart", [0, 1], "00", {}, "needs_two_classes"),
        ("rpart", [0, 1, 2, 3], "0120", {"weights": [10**11, 10**11, 1, 1]}, "least_gain"),
        # It stops where a gain equals the parent's.
        ("ml-cart", range(8), "01001101", {}, "growth.continue"),
    ],
)
def test_a_departure_breaks_its_rule_or_needs_its_convention(name, data, labels, more, verdict):
    request = {
        "options": {"criterion": "gini"},
        "data": [[x] for x in data],
        "labels": [int(digit) for digit in labels],
        "queries": [],
    }
    with installed(name).process() as build:
        outcome = build.outcome(Case("departure", (), "", request | more, {}), strict=False)
    assert (outcome.rule or " ".join(outcome.conventions)) == verdict


def test_the_last_cut_explains_every_wrong_tree_of_mlpack():
    with installed("mlpack").process() as build:
        run = run_suite(golden_cases(), build, strict=False)
    wrong_trees = sum(outcome.report is not None for outcome in run.failures)
    assert run.diagnosis.causes["never trying the last legal cut"] == wrong_trees


@pytest.mark.parametrize("name", ["mlpack", "ml-cart"])
def test_fuzzing_finds_a_wrong_tree_in_five_rows_or_fewer(cli, name):
    status, output, _ = cli(
        "fuzz", "--seed", 0, "--failures", 1, "-o", "found.json", "--", *installed(name).build
    )
    found = json.loads(Path("found.json").read_text())
    assert status == 1, output
    assert len(found["input"]["data"]) <= 5
    assert found["rules"][0] in ("split.best", "growth.continue", "threshold.midpoint")


@pytest.mark.parametrize("package", [p for p in PACKAGES.values() if p != "ydf"])  # it lacks Gini
def test_invalid_input_reaches_the_library_unless_it_is_accepted_on_purpose(package):
    pytest.importorskip(package)
    build = library_build(package)
    short, nan = (golden_cases(f"invalid/{name}")[0] for name in ("too-few-labels", "nan"))
    assert judge_reply(short, build(short.request)).status == "passed"
    assert ("rejected" if package == "mlpack" else "unsupported") in build(nan.request)


def test_the_scoreboard_has_versions_scores_and_live_verdicts():
    installed("mlpack")
    cases = golden_cases("thresholds/gini-last-cut", "thresholds/gini-first-cut")
    text = SCOREBOARD["scoreboard"]({"mlpack": SCOREBOARD["golden_run"]("mlpack", cases)})
    assert f"| mlpack {sys.modules['mlpack'].__version__} | 1 | 1 | 0 |" in text
    assert "| mlpack never tries the last legal cut | 1 | `thresholds/gini-last-cut` |" in text


def test_a_missing_library_is_an_unusable_call(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "mlpack", None)
    status, _, errors = cli("conform", "--library", "mlpack")
    assert status == 2
    assert "mlpack is not installed" in errors


@pytest.mark.parametrize(
    ("package", "version"),
    [
        ("sklearn", "1.0.2"),
        ("sklearn", "2.0rc1"),
        ("lightgbm", "3.3.5"),
        ("mlpack", "3.4.2"),
        ("xgboost", "1.6.2"),
    ],
)
def test_a_version_outside_the_adapters_range_is_unusable(cli, monkeypatch, package, version):
    monkeypatch.setattr(pytest.importorskip(package), "__version__", version)
    status, _, errors = cli("conform", "--library", package)
    assert status == 2
    assert f"{version} is installed, but its adapter supports the versions from" in errors
    with pytest.raises(InputError, match="supports the versions from"):
        check(type("Model", (), {"__module__": package})(), [[0]], [0])


def test_an_adapters_crash_is_no_verdict(monkeypatch):
    model = pytest.importorskip("sklearn.tree").DecisionTreeClassifier().fit([[0], [1]], [0, 1])
    assert check(model, [[0], [1]], [0, 1]).ok  # so that no module imports the broken function
    monkeypatch.setattr("treeoracle.adapters.scikit_learn.trees.read_tree", lambda *_: 1 / 0)
    with pytest.raises(InternalError, match="ZeroDivisionError"):
        check(model, [[0], [1]], [0, 1])
    reply = library_build("sklearn")(golden_cases("thresholds/gini-last-cut")[0].request)
    assert reply["adapter_error"] is True
    assert reply["unsupported"].startswith("adapter error: ZeroDivisionError")


def test_an_unknown_model_or_library_is_refused():
    with pytest.raises(InputError, match="cannot judge a set"):
        check(set(), [[0]], [0])
    with pytest.raises(InputError, match="has no adapter"):
        library_build("rpart")


def test_no_library_is_imported_before_it_is_used():
    script = "import sys, treeoracle.cli.main; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not set(loaded) & set(PACKAGES.values())
