"""The golden suite passes a right binary64 build, and fails every wrong one."""

import functools

import pytest
from hypothesis import given, settings

from builds.mistakes import MISTAKES, build
from treeoracle.conformance import Case, golden_cases, judge_reply, strategies
from treeoracle.conformance.protocol import REGRESSION_CRITERIA

pytestmark = pytest.mark.slow
CASES = sorted(golden_cases(), key=lambda case: len(case.shared_request["data"]))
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


@pytest.mark.parametrize("name", MISTAKES)
def test_a_wrong_build_fails_a_case_that_cites_the_rule_it_breaks(name):
    wrong, rule = build(name), MISTAKES[name][0]

    def fails(i, case):
        try:
            reply = wrong(case.request)
        except (ArithmeticError, AssertionError, LookupError, ValueError):
            return True  # as a process it would crash, which fails the case
        differs = reply != right_reply(i)
        return differs and judge_reply(case, reply, explain=False).status == "failed"

    assert any(fails(i, case) for i, case in enumerate(CASES) if rule in case.rules)
