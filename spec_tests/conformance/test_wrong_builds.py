"""The golden suite passes a right binary64 build, and fails every wrong one."""

import functools

import pytest
from hypothesis import given, settings

from builds.mistakes import BOOSTING, MISTAKES, build
from catalogue.general import LEARNERS, TOPICS
from treeoracle.conformance import Case, golden_cases, judge_reply, strategies
from treeoracle.conformance.protocol import REGRESSION_CRITERIA

pytestmark = pytest.mark.slow
# A wrong build stops at its first failure, so the restated and the large cases come last.
CASES = sorted(
    golden_cases(),
    key=lambda case: (case.id.startswith(("general-", "large-")), len(case.shared_request["data"])),
)
CRITERIA = ["gini", "entropy", "loo", *REGRESSION_CRITERIA, "squared", "logistic", "softmax"]
RIGHT = build()


@functools.cache
def right_reply(index):
    return RIGHT(CASES[index].request)


def test_the_right_build_passes_every_case():
    outcomes = [judge_reply(case, right_reply(i)) for i, case in enumerate(CASES)]
    assert [str(outcome) for outcome in outcomes if outcome.status != "passed"] == []


def test_only_strict_fails_the_right_build_where_rounding_breaks_a_tie():
    [case] = golden_cases("ties/gini-first-wins")
    assert judge_reply(case, RIGHT(case.request), strict=True).rule == "ties.first"


@settings(max_examples=5 * settings().max_examples)
@given(strategies.cases(CRITERIA, strategies.ALL_EXTRAS))
def test_the_right_build_raises_no_false_alarm_on_awkward_tables(table):
    case = Case("drawn", (), "", table, {})
    outcome = judge_reply(case, RIGHT(case.request))
    assert outcome.status == "passed", outcome


def fails(wrong, i):
    try:
        reply = wrong(CASES[i].request)
    except (ArithmeticError, AssertionError, LookupError, ValueError):
        return True  # as a process it would crash, which fails the case
    differs = reply != right_reply(i)
    return differs and judge_reply(CASES[i], reply, explain=False).status == "failed"


@pytest.mark.parametrize("name", MISTAKES)
def test_a_wrong_build_fails_a_case_that_cites_the_rule_it_breaks(name):
    wrong, rule = build(name), MISTAKES[name][0]
    assert any(fails(wrong, i) for i, case in enumerate(CASES) if rule in case.rules)


# Mistakes that any learner can make, and the same as a change to the text of the plain booster.
MIDPOINT = "t if (t := a / 2 + b / 2) < b else a"
GENERAL = {
    "midpoint-rounds-up": (MIDPOINT, "a / 2 + b / 2"),
    "midpoint-overflows": (MIDPOINT, "t if (t := (a + b) / 2) != b else a"),
    "threshold-in-float32": (MIDPOINT, f"single({MIDPOINT})"),
    "very-close-values-merged": (
        "in pairwise(values) if",
        "in pairwise(values) if b - a > 1e-30 and",
    ),
    "split-limit-one-too-high": ('len(rows) >= options["min_s', 'len(rows) > options["min_s'),
    "leaf-limit-one-too-high": ('len(part) >= options["min_s', 'len(part) > options["min_s'),
    "negative-depth-accepted": ('options["max_depth"] >= 0', "True"),
    "extra-labels-ignored": ("len(y) == len(weights)", "len(y) >= len(weights)"),
}


@pytest.mark.parametrize("learner", LEARNERS, ids=lambda own: f"{own.family}-{own.name}")
def test_a_build_with_one_learner_only_is_caught_in_the_general_mistakes(learner, monkeypatch):
    prefix = f"general-{learner.family}/{learner.name}-"
    own = [i for i, case in enumerate(CASES) if case.id.startswith(prefix)]
    if learner.options.keys() <= {"criterion", "min_samples_split"}:  # it has older cases too
        older = (case.input["options"]["criterion"] == learner.name for case in CASES)
        own += [i for i, is_own in enumerate(older) if is_own and CASES[i].topic in TOPICS]
    missed = []
    for name, (old, new) in GENERAL.items():
        if learner.family == "boosting":
            monkeypatch.setitem(MISTAKES, name, ("", old, new, ""))
            monkeypatch.setitem(BOOSTING, name, MISTAKES[name])
        wrong = build(name)
        if not any(fails(wrong, i) for i in own):
            missed.append(name)
    assert missed == ["extra-labels-ignored"] * (learner.learns == "nothing")


# By the case of `catalogue/combinations.py` that it needs, a change to the plain build's text.
COMBINED = {
    "general-density/loo-extremes-side-overflows": ("if M - m < math.inf else", "if True else"),
    "general-boosting/squared-bins-edge-on-the-least-value": ("if a <= e < b]", "if a < e <= b]"),
    "general-classification/gini-invalid-weightless-nan": (
        'for row in data + case["queries"] for x in row]',
        "for row, weight in zip(data, weights) if weight for x in row]",
    ),
    "general-regression/squared-error-invalid-weightless-nan-target": (
        "*(targets or ()),",
        "*(y for y, weight in zip(targets, weights) if weight),",
    ),
    "general-boosting/squared-invalid-weightless-nan-target": (
        "[*cells, *y,",
        "[*cells, *(own for own, weight in zip(y, weights) if weight),",
    ),
    "general-regression/poisson-invalid-weightless-negative-target": (
        "min(targets) >= 0",
        "min(y for y, weight in zip(targets, weights) if weight) >= 0",
    ),
}


@pytest.mark.parametrize("case_id", COMBINED)
def test_a_mistake_that_shows_only_where_two_things_meet_is_caught(case_id, monkeypatch):
    [case] = golden_cases(case_id)
    monkeypatch.setitem(MISTAKES, case_id, ("", *COMBINED[case_id], ""))
    if case.topic == "general-boosting":
        monkeypatch.setitem(BOOSTING, case_id, MISTAKES[case_id])
    assert judge_reply(case, RIGHT(case.request)).status == "passed"
    assert judge_reply(case, build(case_id)(case.request), explain=False).status == "failed"
