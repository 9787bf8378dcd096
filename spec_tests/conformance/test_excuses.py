"""A build cannot excuse itself: grants, capabilities, stated samples and expected failures."""

import io
import json
import shlex
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from builds.commands import PLAIN, evasive, wrong
from treeoracle import InputError
from treeoracle.conformance import expected_failure, golden_cases, judge_reply, reference_reply
from treeoracle.conformance.capabilities import basic_capabilities, capability, required_ids
from treeoracle.conformance.serve import serve
from treeoracle.judge.result import judge
from treeoracle.model.errors import InternalError

pytestmark = pytest.mark.slow
[XOR] = golden_cases("gini/xor")
LEAF = {"id": XOR.id, "nodes": [{}]}


@pytest.mark.parametrize(
    ("build", "enough", "too_little"),
    [("pruned", "pruned", "least_gain"), ("least-gain", "least_gain=0.5", "least_gain=0.25")],
)
def test_a_convention_counts_only_as_far_as_it_is_granted(cli, build, enough, too_little):
    # The one split of this case gains 1/2.
    call = ["conform", "--id", "gini/pure-children", "--junit", "run.xml"]
    status, output, _ = cli(*call, "--allow", too_little, *evasive(build))
    assert status == 1
    assert f"not granted; if it is meant, pass --allow {enough}" in output
    assert f"--allow {enough}" in ElementTree.parse("run.xml").findtext("testsuite/system-out")
    assert f"--allow {too_little}" in output.partition("replay: ")[2].splitlines()[0]

    status, output, _ = cli(*call, "--json", "--allow", enough, *evasive(build))
    run, name = json.loads(output), enough.partition("=")[0]
    assert (status, run["conventions"], run["ungranted"]) == (0, {name: 1}, {})
    assert run["unanswered"] == 1
    assert name in ElementTree.parse("run.xml").findtext(".//testcase/system-out")


def test_judge_reply_takes_grants():
    reply = LEAF | {"conventions": {"pruned": True}}
    assert judge_reply(XOR, reply).ungranted == {"pruned": True}
    assert judge_reply(XOR, reply).status == "failed"
    assert judge_reply(XOR, reply, conventions={"pruned": True}).conventions == ("pruned",)
    with pytest.raises(InputError, match="did you mean pruned"):
        judge_reply(XOR, reply, conventions={"prune": True})


def test_needs_two_classes_excuses_only_a_decision_model_of_one_class():
    def status(case, conventions, strict=False):
        reply = {"id": case.id, "rejected": "one class", "conventions": conventions}
        return judge_reply(case, reply, strict).status

    declared = {"needs_two_classes": True}
    [pure], [density] = golden_cases("stops/pure-root"), golden_cases("density/two-rows")
    weightless = replace(XOR, input=XOR.input | {"weights": XOR.input["labels"]})
    assert [status(case, declared) for case in (pure, weightless)] == ["passed"] * 2
    assert [status(case, declared) for case in (XOR, density)] == ["failed"] * 2
    assert [status(pure, {}), status(pure, declared, strict=True)] == ["failed"] * 2


@pytest.mark.parametrize(
    ("case_id", "name"),
    [
        ("gini/xor", "gini-numeric"),
        ("gini/mixed-9-rows-1-features-3-classes", "gini-numeric-multiclass"),
        ("real-data/weather-entropy", "entropy-nominal"),
        ("nominal/gini-beats-numeric", "gini-mixed"),
        ("density/two-rows", "loo-numeric"),
        ("weights/gini-move-the-cut", "gini-weights"),
        ("forests/out-of-bag-entropy", "entropy-n_trees"),
        ("regression/poisson-xor", "poisson-numeric"),
        ("missing/gini-belong-left", "gini+missing"),
        ("subsets/entropy-mixed", "entropy+nominal_splits"),
        ("real-weights/loo-mixed-6-rows", "loo+real_weights"),
        ("missing/gini-too-few-for-a-leaf", None),
        ("cancellation/squared-error-outlier", None),
        ("stops/pure-root", None),
        ("extremes/beyond-float32", None),
        ("real-data/iris-gini", None),
        ("invalid/no-rows", None),
    ],
)
def test_a_case_asks_for_at_most_one_capability(case_id, name):
    assert capability(*golden_cases(case_id)) == name


def test_each_basic_capability_has_cases_that_need_several_splits():
    assert len(basic_capabilities()) == 18
    for name, cases in basic_capabilities().items():
        trees = [case.expected.get("trees", [case.expected]) for case in cases]
        assert sum(sum(len(tree["nodes"]) for tree in own) > 5 for own in trees) >= 4, name


@pytest.mark.parametrize("topic", ["stops", "weights"])
def test_a_build_without_a_basic_capability_passes_no_part_of_the_suite(cli, topic):
    call = ["--topic", topic, "--id", "stops/pure-root", "--junit", "run.xml"]
    status, output, _ = cli("conform", *call, *evasive("one-class-only"))
    assert (status, output.splitlines()[-1][:11]) == (2, "INCOMPLETE:")
    assert "every plain, small" in ElementTree.parse("run.xml").find(".//error").get("message")


def test_a_build_may_not_refuse_some_plain_cases_of_a_kind_that_it_answers(cli):
    call = ["--id", "gini/xor,thresholds/gini-last-cut"]
    status, output, _ = cli("conform", *call, *evasive("shy-of-three-rows"))
    assert status == 1
    assert "it answers other plain cases of gini-numeric" in output
    assert cli(*shlex.split(output.partition("replay: ")[2].splitlines()[0])[1:])[0] == 1


@pytest.mark.parametrize(
    ("mistake", "cases"),
    [
        ("no-present-against-missing", "missing/gini-*"),
        ("missing-left-out-of-the-leaf-limit", "gini/xor,missing/gini-*leaf*,*/gini-limit-is-met"),
        ("median-unweighted", "*/absolute-error-*weight*,real-weights/absolute-*"),
        ("one-against-the-rest", "subsets/gini-*"),
        ("alpha-as-min-gain", "pruning/gini-*"),
    ],
)
def test_a_build_that_has_a_feature_cannot_refuse_just_its_hard_cases(cli, mistake, cases):
    status, output, _ = cli("conform", "--id", cases, *evasive(mistake))
    assert (status, "[required]" in output) == (1, True)


def test_what_a_build_lacks_is_no_failure_and_is_said(cli):
    call = ["conform", "--id", "gini/xor,missing/gini-*leaf*,missing/gini-belong-*,*/poisson-xor"]
    status, output, _ = cli(*call, "--require", "gini-*", *evasive("suite-1.0"))
    assert status == 0
    assert "not judged, since the build refuses them: regression, missing\n" in output
    status, output, _ = cli(*call, "--json", *evasive("no-leaf-limit-beside-missing"))
    assert (status, json.loads(output)["features"]["missing"]) == (
        0,
        {"judged": 2, "unsupported": 4},
    )


def test_honest_limits_pass_and_only_what_was_shown_can_be_required(cli):
    status, output, _ = cli("conform", "--json", *evasive("nominal-only"))
    shown = json.loads(output)["capabilities"]
    kinds = [f"{c}-nominal{k}" for c in ("entropy", "gini") for k in ("", "-multiclass")]
    assert (status, shown) == (0, kinds)
    call = ["conform", "--id", "nominal/gini-*", "--require"]
    assert cli(*call, "gini-nominal", *evasive("two-classes-only"))[0] == 0
    assert cli(*call, "gini-nominal-multiclass", *evasive("two-classes-only"))[0] == 1


def test_require_takes_topics_and_globs_and_names_what_it_knows():
    cases = golden_cases()
    assert required_ids(["*"], cases) == {case.id for case in cases}
    assert required_ids(["gini"], cases) == {case.id for case in golden_cases("gini")}
    gini = {c.id for c in golden_cases("prediction") if c.input["options"]["criterion"] == "gini"}
    assert required_ids(["prediction"], cases) == gini < required_ids(["prediction/*"], cases)
    assert required_ids(["loo-*"], cases) > required_ids(["loo-box"], cases)
    with pytest.raises(InputError, match=r"the capabilities are .*gini-numeric"):
        required_ids(["gini-numerical"], cases)


def test_part_of_a_capability_shows_none(cli):
    _, output, _ = cli("conform", "--json", "--topic", "ties", *evasive("two-classes-only"))
    assert (json.loads(output)["ok"], json.loads(output)["capabilities"]) == (True, [])


def own_draws(case, samples=None, **options):
    """The reference's forest under other options, or on these samples, as its own draws."""
    request = case.request
    request["options"] |= options
    if samples is None:
        reply = reference_reply(request)
    else:
        del request["options"]["n_trees"]
        grown = [reference_reply(request | {"weights": w})["nodes"] for w in samples]
        reply = {"trees": [{"nodes": n, "weights": w} for n, w in zip(grown, samples, strict=True)]}
    for tree in reply.get("trees", [reply]):
        tree["nodes"] = [node | {"features": None} for node in tree["nodes"]]
    return judge_reply(case, reply | {"id": case.id, "conventions": {"features_unknown": True}})


@pytest.mark.parametrize("case", golden_cases("forests/many-samples-*"), ids=str)
def test_the_large_forests_tell_a_bootstrap_from_none(case):
    honest = np.random.default_rng(0).multinomial(50, [1 / 50] * 50, 12).tolist()
    assert own_draws(case, honest).status == "passed"
    for samples in [[1] * 50] * 12, honest[:1] * 12, [[1] + [0] * 49] * 12:
        assert own_draws(case, samples).rule == "draw.bootstrap"


@pytest.mark.parametrize("case", golden_cases("draws/many-splits-*"), ids=str)
def test_the_large_trees_tell_how_many_features_were_drawn(case):
    assert own_draws(case).status == "passed"
    if "n_trees" not in case.input["options"]:
        reports = [own_draws(case, seed=1, max_features=k).report for k in (2, 4, 12)]
        found = [any(f.kind == "implausible draws" for f in r.findings) for r in reports]
        assert found == [True, False, True]


def test_a_sample_that_is_not_stated_is_not_made_up():
    [case] = golden_cases("forests/many-samples-gini")
    assert own_draws(case).status == "passed"
    outcome = own_draws(case, seed=1)
    assert (outcome.status, outcome.unjudged, outcome.report) == ("unsupported", True, None)


def test_a_run_with_a_forest_that_cannot_be_judged_is_no_pass(cli):
    call = ["--id", "gini/xor,forests/many-samples-gini"]
    status, output, _ = cli("conform", *call, *evasive("keeps-its-samples"))
    assert status == 2
    assert "bootstrap samples are not stated" in output


@pytest.fixture
def undecided_splits(monkeypatch):
    """The judge leaves each model of more than three nodes undecided."""

    def hesitant(problem):
        is_hard = len(problem.model.trees[0].shape) > 3
        return replace(judge(problem), undecided=("too many ties",) * is_hard)

    monkeypatch.setattr("treeoracle.conformance.replies.judge", hesitant)


def test_an_undecided_case_makes_a_run_incomplete_and_never_wrong(cli, undecided_splits):
    """The case is plain, required and listed as a failure: each could make a refusal a FAIL."""
    Path("known.txt").write_text("gini/xor [split.best] it may be wrong")
    call = ["conform", "--id", "gini/xor,gini/pure-children", "--require", "gini"]
    call += ["--expected-failures", "known.txt", "--junit", "run.xml"]
    status, output, _ = cli(*call, *PLAIN)
    assert (status, output.splitlines()[-1]) == (
        2,
        "INCOMPLETE: 1 passed, 0 failed, 0 unsupported, 1 undecided",
    )
    assert "gini/xor: not decided: too many ties" in output
    assert "bootstrap" not in output
    error = ElementTree.parse("run.xml").find(".//testcase[@name='xor']/error")
    assert "too many ties" in error.get("message")
    run = json.loads(cli(*call, "--json", *PLAIN)[1])
    assert (run["ok"], run["undecided"]) == (False, 1)


def test_an_undecided_case_does_not_hide_a_failure(cli, undecided_splits):
    call = ["--id", "gini/pure-children,gini/xor,thresholds/midpoint-rounds-up"]
    status, output, _ = cli("conform", *call, *wrong("midpoint-rounds-up"))
    assert (status, output.splitlines()[-1]) == (
        1,
        "FAIL: 1 passed, 1 failed, 0 unsupported, 1 undecided",
    )


def test_an_undecided_table_makes_a_hunt_incomplete(cli, undecided_splits):
    status, output, _ = cli("fuzz", "--seconds", "600", "--tables", "30", *evasive("three-faults"))
    last = output.splitlines()[-1]
    assert (status, last[:11], last[-10:]) == (2, "INCOMPLETE:", " undecided")
    assert "too many ties" in output


def test_unknown_keys_are_named_and_misspelt_answers_are_checked(cli):
    status, output, _ = cli("conform", "--id", XOR.id, *evasive("misspells"))
    assert status == 1
    assert "unknown key 'prediction' in the replies to 1 case: checked as predictions" in output
    assert "unknown key 'took_ms' in the replies to 1 case: not checked" in output


def test_an_unknown_key_fails_no_right_reply_and_answers_no_query():
    right = reference_reply(XOR.request)
    nodes = [node | {"depth": 0} for node in right["nodes"]]
    extra = {"densities": right["predictions"], "log_probabilities": right["predictions"]}
    outcome = judge_reply(XOR, {"id": XOR.id, "nodes": nodes, **extra})
    assert (outcome.status, outcome.unanswered) == ("passed", True)
    assert outcome.unknown_keys == dict.fromkeys(extra)
    assert any("'depth'" in line for line in outcome.report.unchecked)


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("gini/xor [growth.continue] needs a gain", "needs a gain"),
        ("*/xor  [growth.continue]: any criterion", "any criterion"),
        ("gini/xor [wontfix] no rule", "[wontfix] no rule"),
        ("gini/* [split.best] another rule", None),
        ("ties/* [growth.continue] other cases", None),
    ],
)
def test_an_expected_failure_covers_its_cases_and_its_rule(tmp_path, line, reason):
    (path := tmp_path / "known.txt").write_text(line)
    assert expected_failure(judge_reply(XOR, LEAF), path) == reason


@pytest.mark.parametrize(
    ("line", "reply", "fate"),
    [
        ("gini/xor [split.best] why", LEAF, r"failed under \[growth.continue\]"),
        ("gini/xor why", "Segmentation fault", r"failed under \[protocol\]"),
        ("gini/xor why", {"id": XOR.id, **XOR.expected}, "passed"),
    ],
)
def test_a_stale_expected_failure_fails_a_test(tmp_path, line, reply, fate):
    (path := tmp_path / "known.txt").write_text(line)
    with pytest.raises(AssertionError, match=f"stale expected failure .*: {fate}"):
        expected_failure(judge_reply(XOR, reply), path)


@pytest.mark.parametrize("command", ["conform", "fuzz"])
def test_an_adapters_own_error_is_no_verdict(cli, command):
    status, output, error = cli(command, *evasive("adapter-error"))
    assert (status, output) == (2, "")
    assert "adapter error: KeyError: 'left'" in error


def test_an_error_inside_serve_is_ours():
    serve(lambda case: {}["left"], [json.dumps(XOR.request).encode()], replies := io.StringIO())
    with pytest.raises(InternalError, match="KeyError"):
        judge_reply(XOR, json.loads(replies.getvalue()))


@pytest.mark.parametrize("error", [InternalError, IndexError])
def test_an_error_of_the_judge_is_no_failed_case(cli, monkeypatch, error):
    def broken(*arguments, **keywords):
        raise error("ours")

    monkeypatch.setattr("treeoracle.conformance.replies.judge", broken)
    assert cli("conform", "--id", XOR.id, *evasive("pruned"))[:2] == (2, "")


@pytest.mark.parametrize("call", [["conform", "--junit"], ["fuzz", "-o"]])
def test_a_path_that_cannot_be_written_is_refused_before_the_build_starts(cli, call):
    status, output, error = cli(*call, "absent/out", "--", "./no-such-build")
    assert (status, output, error.count("\n")) == (2, "", 1)
    assert "cannot write absent/out" in error
