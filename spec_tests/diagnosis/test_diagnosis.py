"""A cause is named only if it is true."""

import numpy as np
import pytest

import treeoracle
from builds.mistakes import MISTAKES, build
from helpers import column, example_table, steps, stump, tree_file
from shared.diagnosed_runs import CART_TOPICS, grade, run
from treeoracle import check
from treeoracle.conformance import golden_cases
from treeoracle.conformance.causes import diagnose_run
from treeoracle.conformance.replies import Outcome
from treeoracle.diagnosis import trial

pytestmark = pytest.mark.slow
X, y = example_table("iris.csv")
POINTS = example_table("two_gaussians.csv")[0][:120]
NOISE = np.random.RandomState(0).randint(0, 3, len(POINTS)).tolist()
LEAF = tree_file([{}])


def checked(*mistakes, **options):
    """The report on the tree that a wrong build grows for POINTS."""
    case = {"id": "", "options": {"criterion": "gini"} | options, "data": POINTS, "queries": []}
    reply = build(*mistakes)(
        case | ({} if options.get("criterion") == "loo" else {"labels": NOISE})
    )
    return check(tree_file(reply["nodes"], **options), POINTS, NOISE)


@pytest.mark.parametrize(
    ("mistake", "options"),
    [
        ("gini-for-entropy", {"criterion": "entropy"}),
        ("children-unweighted", {}),
        ("last-feature-never-tried", {}),
        ("volume-lacks-the-lower-corner", {"criterion": "loo"}),
        ("leave-one-out-within-the-node", {"criterion": "loo", "min_samples_split": 4}),
        ("boxes-shrink", {"criterion": "loo"}),
        ("inputs-in-float32", {}),
        ("threshold-in-float32", {}),
        ("threshold-on-the-lower-value", {}),
    ],
)
def test_check_names_the_mistake(mistake, options):
    report = checked(mistake, **options)
    assert any(MISTAKES[mistake][3] in cause for cause in report.causes)


@pytest.mark.parametrize(
    ("mistake", "limit", "acts_as"),
    [
        ("depth-one-too-deep", {"max_depth": 2}, "3, not 2"),
        ("split-limit-one-too-high", {"min_samples_split": 6}, "7, not 6"),
        ("leaf-limit-one-too-high", {"min_samples_leaf": 3}, "4, not 3"),
    ],
)
def test_a_limit_that_is_off_by_one_is_given_with_its_value(mistake, limit, acts_as):
    assert checked(mistake, **limit).causes == (
        f"{min(limit)} acting as {acts_as}, as if it were off by one",
    )


@pytest.mark.parametrize(
    ("mistake", "options"),
    [
        ("right-box-not-cut", {"criterion": "loo"}),
        ("children-weights-swapped", {}),
    ],
)
def test_a_mistake_that_is_not_listed_gets_no_cause(mistake, options):
    report = checked(mistake, **options)
    assert (report.ok, report.causes) == (False, ())


def test_two_mistakes_are_named_together():
    mistakes = "children-unweighted", "threshold-on-the-lower-value"
    assert grade(checked(*mistakes).causes, [MISTAKES[name][3] for name in mistakes]) == "true"


def test_where_several_causes_fit_the_report_says_so():
    report = checked("last-feature-never-tried")
    assert report.causes == ("never trying the last feature", "scoring only the first feature")
    assert f"or, on these rows, by {report.causes[1]}" in str(report)


def test_a_tiny_tree_gets_no_cause_since_too_many_would_fit():
    reports = [check(stump(0.5), steps(3), [0, 0, 1]), check(stump(1), column(0, 1), [0, 1])]
    assert [(report.ok, report.causes) for report in reports] == [(False, ())] * 2


def test_one_root_that_is_a_leaf_does_not_show_that_the_learner_never_splits():
    assert check(LEAF, X, y).causes == ("a learner that stops at the root on these rows",)


def test_no_single_change_to_a_right_tree_is_given_a_cause():
    nodes = treeoracle.grow_decision_tree(X, y).to_dict()["nodes"]

    def pruned(at, i=0, kept=None):
        kept = [] if kept is None else kept
        kept.append(node := {})
        if i != at and "children" in nodes[i]:
            node |= {key: nodes[i][key] for key in ("feature", "threshold")} | {"children": []}
            for child in nodes[i]["children"]:
                node["children"].append(len(kept))
                pruned(at, child, kept)
        return kept

    for i in (i for i, node in enumerate(nodes) if i and "children" in node):
        report = check(tree_file(pruned(i)), X, y)
        assert (report.ok, report.causes) == (False, ())
    assert check(tree_file([{"prediction": 1}]), column(0, 0, 0), [0, 0, 1]).causes == ()


def test_float32_is_not_blamed_for_a_threshold_that_is_merely_close():
    report = check(stump(0.05 + 1e-10), column(0, 0.1), [0, 1])
    assert (report.ok, report.causes) == (False, ())


def test_densities_that_follow_from_the_mistake_do_not_hide_it_but_a_second_mistake_does():
    document = treeoracle.grow_density_tree(POINTS, "loo-uncorrected").to_dict()
    document["options"]["criterion"] = "loo"
    assert "both mistakes" in check(document, POINTS).diagnosis
    for node in document["nodes"]:
        if "density" in node:
            node["density"] *= len(POINTS)
    assert check(document, POINTS).causes == ()  # neither mistake explains all


def test_counts_that_follow_from_the_mistake_do_not_hide_it():
    weights = np.arange(len(X)) % 3 + 1
    report = check(treeoracle.grow_decision_tree(X, y).to_dict(), X, y, weights=weights)
    assert "leaf.counts" in {finding.rule for finding in report.findings}
    assert report.causes == ("ignoring the row weights",)


def test_a_cause_must_explain_every_finding():
    document = treeoracle.grow_decision_tree(POINTS, NOISE, "entropy").to_dict()
    document["options"]["criterion"] = "gini"
    document["nodes"][-1]["counts"][0] += 1
    assert check(document, POINTS, NOISE).causes == ()


def test_a_large_wrong_tree_is_judged_again_only_a_few_times(monkeypatch):
    sizes = []
    objections = trial.objections

    def counted(problem):
        sizes.append(problem.dataset.data.size)
        return objections(problem)

    monkeypatch.setattr(trial, "objections", counted)
    random = np.random.RandomState(0)
    rows = random.randn(50_000, 2)
    assert check(stump(0.123), rows, random.randint(0, 2, 50_000)).causes == ()
    assert 0 < sum(sizes) < 20 * rows.size


def test_no_change_of_a_limit_sets_the_judge_to_list_all_subsets_of_many_values():
    rows = [[i % 40] for i in range(80)]
    leaf = tree_file([{}], nominal=[0], nominal_splits="subset", min_gain=1e-9)
    report = check(leaf, rows, [i % 2 for i in range(80)])
    assert not report.ok
    assert not any("min_samples_leaf" in cause for cause in report.causes)


def diagnosed(reply_to, *topics):
    cases = [case for case in golden_cases(*topics) if len(case.shared_request["data"]) <= 12]
    cases = [case for case in cases if not case.id.startswith(CART_TOPICS)]
    outcomes, ask = run(reply_to, cases)
    return diagnose_run(outcomes, ask), sum(outcome.status == "failed" for outcome in outcomes)


@pytest.mark.parametrize(
    ("mistakes", "topic"),
    [
        (["children-unweighted"], "gini"),
        (["last-feature-never-tried"], "gini"),
        (["less-than-in-prediction"], "gini"),
        (["negative-depth-accepted"], "invalid"),
    ],
)
def test_a_run_names_the_true_causes_of_all_its_failures(mistakes, topic):
    diagnosis, n_failed = diagnosed(build(*mistakes), topic)
    assert grade(diagnosis.causes, [MISTAKES[name][3] for name in mistakes]) == "true"
    assert sum(diagnosis.causes.values()) == len(diagnosis.by_case) == n_failed


@pytest.mark.parametrize(
    ("mistake", "topic"),
    [
        ("right-box-not-cut", "boxes"),
        ("midpoint-rounds-up", "thresholds"),
        ("priors-left-out", "generative"),
    ],
)
def test_a_run_names_nothing_for_a_mistake_that_is_not_listed(mistake, topic):
    diagnosis, n_failed = diagnosed(build(mistake), topic)
    assert n_failed > 0
    assert diagnosis.causes == {}


def test_a_zero_that_is_taken_for_the_default_is_named():
    def reply(case):
        return build()(case | {"options": case["options"] | {"l2": case["options"].get("l2") or 1}})

    diagnosis, _ = diagnosed(reply, "boosting/squared-*")
    assert list(diagnosis.causes) == ["taking l2 = 0 for 1"]


def test_a_build_that_never_splits_is_told_so():
    diagnosis, n_failed = diagnosed(lambda case: {"id": case["id"], "nodes": [{}]}, "gini")
    assert diagnosis.causes == {"a learner that stops at the root: it never splits": n_failed}


def test_a_cause_is_not_named_if_the_build_passes_cases_that_it_would_fail():
    right, wrong = build(), build("last-cut-never-tried")
    diagnosis, n_failed = diagnosed(
        lambda case: (wrong if len(case["data"]) % 2 else right)(case), "gini"
    )
    assert n_failed > 0
    assert diagnosis.causes == {}


def test_further_cases_tell_what_one_case_cannot():
    outcomes, ask = run(build("depth-counted-from-one"), golden_cases("stops/gini-*depth*"))
    failure = [outcome for outcome in outcomes if outcome.status == "failed"][-1]
    unasked = diagnose_run([failure], lambda further: Outcome(further, "unsupported"))
    assert unasked.causes == {}
    [cause] = diagnose_run([failure], ask).causes
    assert cause.startswith("max_depth being off by one: it acts as one less")


def test_a_large_sound_node_refutes_a_cause_too():
    random = np.random.RandomState(0)
    rows, labels = random.normal(size=(3000, 30)), random.randint(0, 10, 3000)
    stump = treeoracle.grow_decision_tree(rows, labels, max_depth=1, min_samples_leaf=500)
    report = check(stump, rows, labels, options={"max_depth": None})
    assert not report.ok
    assert not any("stops at the root" in cause for cause in report.causes)
