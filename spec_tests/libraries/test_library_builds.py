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
from treeoracle.conformance import golden_cases, judge_reply
from treeoracle.conformance.runner import run_cases, run_suite
from treeoracle.model.errors import InternalError

SCOREBOARD = runpy.run_path(str(ROOT / "examples" / "scoreboard.py"))
PACKAGES = {
    "scikit-learn": "sklearn",
    "mlpack": "mlpack",
    "XGBoost": "xgboost",
    "LightGBM": "lightgbm",
    "YDF": "ydf",
}
# For each library's small inputs, in the scoreboard's order: the rule broken, or the convention.
VERDICTS = {
    "scikit-learn": ["min_gap", "float32_inputs"],
    "mlpack": ["split.best", "protocol"],
    "XGBoost": ["split.nonempty", "stop.pure"],
    "LightGBM": ["stop.pure", "growth.continue", "split.best"],
    "rpart": [*["split.nonempty"] * 2, "needs_two_classes", "least_gain", "leaf.probabilities"],
    "YDF": ["growth.continue"],
    "ranger": ["split.nonempty", "split.best"],
    "ml-cart": ["split.best", *["growth.continue"] * 3],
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


def run(name, *patterns):
    with installed(name).process() as build:
        return run_suite(golden_cases(*patterns), build, strict=False)


def passed(run):
    return [outcome for outcome in run.outcomes if outcome.status == "passed"]


@pytest.mark.parametrize("name", VERDICTS)
def test_each_known_departure_is_found_or_counted_under_its_convention(name):
    cases = [d.case for d in SCOREBOARD["DEPARTURES"] if d.library == name]
    with installed(name).process() as build:
        outcomes = run_cases(cases, build, strict=False)
    assert [o.rule or " ".join(o.conventions) for o in outcomes] == VERDICTS[name]


def test_scikit_learn_fails_no_golden_case_and_answers_every_query():
    result = run("scikit-learn")
    assert not result.failures
    assert len(passed(result)) > 500
    assert not any(outcome.unanswered for outcome in result.outcomes)


@pytest.mark.parametrize(
    ("name", "topics"),
    [
        ("XGBoost", ["thresholds", "ties", "gini", "weights", "prediction", "real-data", "stops"]),
        ("LightGBM", ["ties", "near-ties", "weights", "prediction"]),
        ("rpart", ["ties", "gini", "entropy", "weights", "prediction", "real-data"]),
        ("ranger", ["prediction", "forests"]),
        ("ml-cart", ["prediction", "near-ties"]),
    ],
)
def test_a_build_passes_the_topics_that_its_faults_do_not_touch(name, topics):
    result = run(name, *topics)
    assert [str(outcome) for outcome in result.failures] == []
    assert {outcome.case.topic for outcome in passed(result)} == set(topics)
    assert not any(outcome.unanswered for outcome in result.outcomes)


def test_the_last_cut_explains_every_wrong_tree_of_mlpack():
    result = run("mlpack")
    wrong_trees = sum(outcome.report is not None for outcome in result.failures)
    assert result.diagnosis.causes["never trying the last legal cut"] == wrong_trees


@pytest.mark.parametrize("seed", [0, 1, 2])
@pytest.mark.parametrize("name", ["mlpack", "ml-cart"])
def test_fuzzing_finds_a_wrong_tree_in_five_rows_or_fewer(cli, name, seed):
    status, output, _ = cli(
        "fuzz", "--seed", seed, "--failures", 1, "-o", "found.json", "--", *installed(name).build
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
    text = SCOREBOARD["scoreboard"](golden_cases("thresholds/gini-last-cut"), ["mlpack"])
    assert f"mlpack {sys.modules['mlpack'].__version__}" in text
    assert "| thresholds | 1 | 0 / 1 |" in text
    assert "x = 0, 1, 2; y = 0 0 1 | sub-optimal split" in text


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
    monkeypatch.setattr("treeoracle.adapters.scikit_learn.cart.read_tree", lambda *_: 1 / 0)
    monkeypatch.setattr("treeoracle.adapters.scikit_learn.build.read_tree", lambda *_: 1 / 0)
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
