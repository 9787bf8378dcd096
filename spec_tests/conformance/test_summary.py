"""What a run says: short when it is green, and leading to the bug when it is not."""

import re
from dataclasses import replace
from random import Random

import pytest

from builds.mistakes import build
from treeoracle.conformance import Case, Outcome, golden_cases, judge_reply, reference_reply
from treeoracle.conformance.contrast import in_common
from treeoracle.conformance.runner import Run
from treeoracle.conformance.summary import as_json, as_text

pytestmark = pytest.mark.slow


def judged(cases, reply_to=reference_reply):
    return [judge_reply(case, reply_to(case.request), explain=False) for case in cases]


def text(outcomes, verbose=False):
    return as_text(Run(outcomes, (), strict=False), lambda _: "again", verbose)


def remarks(outcomes, fails):
    """Of a build that is right, but for crashing where `fails` holds."""
    crashed = [Outcome(own.case, "failed", "protocol") for own in outcomes if fails(own.case)]
    return list(in_common(crashed, [own for own in outcomes if not fails(own.case)]))


def zigzag(n_rows, name="own/zigzag"):
    """Alternating labels need a leaf for each row."""
    table = {"data": [[i] for i in range(n_rows)], "labels": [i % 2 for i in range(n_rows)]}
    return Case(name, (), "", {"options": {"criterion": "gini"}, **table}, {})


@pytest.fixture(scope="module")
def right():
    return judged(golden_cases("gini", "entropy", "weights", "nominal", "boosting/squared-*"))


def test_a_zero_taken_for_the_default_is_pointed_out_with_true_counts(right):
    def reply(request):
        request["options"]["l2"] = request["options"].get("l2") or 1
        return build()(request)

    boosters = judged([own.case for own in right if own.case.topic == "boosting"], reply)
    outcomes = [own for own in right if own.case.topic != "boosting"] + boosters
    valid = [own for own in outcomes if not own.case.is_invalid]
    failed = sum(own.status == "failed" for own in valid)
    spared = sum(own.case.input["options"].get("l2") == 0 for own in valid) - failed
    assert (
        f"all {failed} valid cases that failed have l2 = 0; "
        f"only {spared} of the {len(valid) - failed} that passed do"
    ) in text(outcomes)


@pytest.mark.parametrize(
    ("fails", "words"),
    [
        (lambda case: case.input["options"]["criterion"] == "entropy", 'criterion = "entropy"'),
        (lambda case: 0 in case.input.get("weights", ()), "weights of 0"),
        (lambda case: len(set(case.input.get("labels", ()))) > 2, "at least 3 classes"),
        (
            lambda case: "nominal" in case.input and case.input["options"]["criterion"] == "gini",
            'and criterion = "gini"',
        ),
    ],
)
def test_what_makes_a_build_crash_is_named(right, fails, words):
    [remark] = remarks(right, fails)
    assert f"{words}; none of the " in remark


def test_a_size_is_bracketed_by_the_cases_on_either_side(right):
    outcomes = right + judged([zigzag(256), zigzag(300), zigzag(310)])
    [remark] = remarks(outcomes, lambda case: case.input["data"][256:] and case.topic == "own")
    assert remark.startswith(
        "all 2 valid cases that failed have more than 256 leaves (a limit may lie from 256 to 299)"
    )


@pytest.mark.parametrize(
    ("failing", "others", "words"),
    [
        ("large-regression/*-codes", "large-regression/*-weights", "a nominal value of more than"),
        ("boosting-extremes/softmax-*-scores", "boosting/*-base-scores", "a base score whose size"),
    ],
)
def test_a_size_is_named_before_an_option_that_the_cases_share(right, failing, others, words):
    crashing = golden_cases(failing)
    [remark] = remarks(right + judged(golden_cases(failing, others)), crashing.__contains__)
    assert words in remark


def test_two_bugs_that_share_nothing_are_told_by_their_rules(right):
    def outcome(own):
        if 0 in own.case.input.get("weights", ()):
            return Outcome(own.case, "failed", "protocol")
        return Outcome(own.case, "failed", "rejected") if "nominal" in own.case.input else own

    outcomes = list(map(outcome, right))
    said = "\n".join(in_common([own for own in outcomes if own.status == "failed"], outcomes))
    assert re.search(r"broke \[rejected\] have nominal features", said)
    assert "that failed" not in said


def test_failures_that_strike_at_random_seldom_get_a_remark(right):
    samples = [Random(seed).sample(right, 5) for seed in range(10)]
    said = [remarks(right, [own.case for own in sample].__contains__) for sample in samples]
    assert sum(map(len, said)) <= 1


def test_nothing_is_said_without_passed_cases_to_compare(right):
    assert remarks(right[:5], lambda case: True) == []


def test_a_green_run_is_short_and_says_how_much_it_left_out(right):
    refused = golden_cases("regression", "missing", "pruning")
    reasons = [Outcome(case, "unsupported", reason=f"no {i % 9}") for i, case in enumerate(refused)]
    short = text(right + reasons).splitlines()
    assert len(short) <= 10
    assert short[-1].startswith(f"PASS: {len(right)} passed")
    assert any(line.endswith("; and 7 more") for line in short)
    whole = text(right + reasons, verbose=True)
    assert all(words in whole for words in ("no 8", "\npruning  ", "capabilities shown: "))


@pytest.mark.parametrize("topic", ["large-regression", "fuzz"])
def test_declined_large_cases_are_counted(right, topic):
    [answered] = judged([zigzag(40, f"{topic}/a")])
    small = Outcome(right[0].case, "unsupported")
    declined = Outcome(replace(answered.case, id=f"{topic}/b"), "unsupported")
    assert "large" not in text([answered, small])
    assert "declined 1 of 2 large cases" in text([answered, small, declined])
    features = as_json(Run([answered, small, declined], (), strict=False), str)["features"]
    assert features["large"] == {"judged": 1, "unsupported": 1}


def test_a_boosters_finding_names_its_tree():
    [case] = golden_cases("boosting/squared-three-rounds")
    reply = reference_reply(case.request)
    reply["trees"][2]["nodes"][-1]["prediction"] += 1
    assert f"{case.id}: tree 2 node " in text([judge_reply(case, reply)])
