"""Boosters against brute force and laws, and what `conform` and `fuzz` make of a boosting build."""

import json
import math
from pathlib import Path
from random import Random

import pytest

import treeoracle
from builds.commands import BOOSTER, evasive
from builds.mistakes import MISTAKES, build
from helpers import ROOT, grow_case
from shared import witness_boosters as witness
from shared.diagnosed_runs import grade, run
from treeoracle.conformance import Case, golden_cases, judge_reply, reference_reply
from treeoracle.conformance.capabilities import extras
from treeoracle.conformance.causes import diagnose_run
from treeoracle.conformance.tables import ODDS, Tables, applicable

pytestmark = pytest.mark.slow
LOSSES = ["squared", "logistic", "softmax"]
KEYS = ("feature", "threshold", "missing", "values", "children", "prediction")


def drawn(loss, n, *always, among=None, **shape):
    random = Random(f"{loss} {always}")
    tables = Tables(random.randint, **{"max_rows": 8, "max_features": 2} | shape)
    for _ in range(n):
        chosen = [*always, *random.sample(among or applicable(loss, ODDS), 3)]
        yield tables.case_with(loss, chosen, all_nominal=False)


def stated(document, keys=KEYS):
    trees = document.get("trees", [document])
    return [[{key: n[key] for key in keys if key in n} for n in tree["nodes"]] for tree in trees]


def assert_is_the_witness(case):
    model, (first, trees, scores) = grow_case(case), witness.booster(case)
    assert (model.to_dict()["initial_scores"], stated(model.to_dict())) == (first, trees), case
    rows = [x for i, x in enumerate(case["data"]) if "weights" not in case or case["weights"][i]]
    assert model.scores(rows).tolist() == scores, case


@pytest.mark.parametrize("always", [(), ("bin_edges",)])
@pytest.mark.parametrize("loss", LOSSES)
def test_the_booster_is_that_of_brute_force_to_the_bit(loss, always):
    for case in drawn(loss, 6, *always):
        assert_is_the_witness(case)


def test_the_small_golden_boosters_are_those_of_brute_force():
    cases = [c for c in golden_cases("boosting*") if len(c.input["data"]) < 9 and not c.is_invalid]
    assert len(cases) > 70
    for case in cases:
        first, trees, _ = witness.booster(case.input)
        assert (case.expected["initial_scores"], stated(case.expected)) == (first, trees), case
        if "labels" in case.input:
            shares = [witness.probabilities(F) for F in case.expected["scores"]]
            assert case.expected["probabilities"] == shares, case


def test_the_formula_vectors_are_those_of_the_witness():
    def vectors(name):
        return json.loads((ROOT / "golden/formulas" / f"{name}.json").read_text())["vectors"]

    for v in vectors("exp"):
        assert (
            v["exp"] == witness.exp(v["x"]) == pytest.approx(math.exp(max(v["x"], -700)), 1e-15, 0)
        )
    for v in vectors("gradients"):
        pairs = witness.gradients(v["loss"], v["scores"], v["y"])
        assert list(zip(v["g"], v["h"], strict=True)) == pairs
    for v in vectors("start"):
        assert v["initial_scores"] == witness.start(v["loss"], v["y"], v["weights"])
    for v in vectors("second-order"):
        tree = witness.BoostedTree([([0], (v["G"], v["H"]), 1)], v, ())
        assert (v["value"], v["exact"]) == (tree.value(tree.root), str(tree.root.cost))


def test_without_regularisers_the_first_tree_of_the_squared_loss_is_the_regression_tree():
    among = ["missing", "nominal", "real_weights", "min_samples_leaf", "max_leaf_nodes"]
    for case in drawn("squared", 10, among=among):
        shared = {k: v for k, v in case["options"].items() if k in (*among, "max_depth")}
        options = {"criterion": "squared_error", "min_gain": 0, "nominal_splits": "subset"}
        tree = grow_case(case | {"options": options | shared})
        case["options"] |= {"n_rounds": 1, "learning_rate": 1, "base_scores": [0]}
        assert stated(grow_case(case).to_dict()) == stated(tree.to_dict())


@pytest.mark.parametrize("loss", LOSSES)
def test_a_weight_is_as_good_as_copies_of_a_row(loss):
    random, key = Random(loss), "targets" if loss == "squared" else "labels"
    for case in drawn(loss, 3, among=["l1", "l2", "min_child_hessian", "bin_edges", "nominal"]):
        weights = [random.randint(1, 3) for _ in case["data"]]
        rows = [i for i, w in enumerate(weights) for _ in range(w)]
        copies = case | {name: [case[name][i] for i in rows] for name in ("data", key)}
        assert grow_case(case | {"weights": weights}).to_dict() == grow_case(copies).to_dict()


def test_targets_and_weights_of_all_magnitudes_at_once():
    random, sizes = Random(0), [5e-324, 1e-300, 1e-17, 1.0, 1 + 2**-52, 1e17, 1e300]
    for case in drawn("squared", 8, "real_weights", max_rows=6):
        case["weights"] = random.choices(sizes, k=len(case["data"]))
        case["targets"] = [random.choice(sizes) * random.choice([1, -1]) for _ in case["data"]]
        assert_is_the_witness(case)


@pytest.mark.parametrize("loss", LOSSES[1:])
def test_saturated_probabilities(loss):
    random = Random(loss)
    for case in drawn(loss, 5, "base_scores", "l2"):
        options = case["options"]
        options["base_scores"] = [
            random.choice([-750, -37, 36, 700]) for _ in options["base_scores"]
        ]
        options["learning_rate"] = random.choice([1, 50])
        assert_is_the_witness(case)


@pytest.mark.parametrize(
    ("change", "rule"),
    [
        ({"initial_scores": None}, "file.tree"),
        ({"initial_scores": [0, 0]}, "file.tree"),
        ({"trees": [{"nodes": [{}]}]}, "file.tree"),
        ({"scores": [[3.0]]}, ""),
        ({"scores": [[3.001]]}, "boosting.answers"),
        ({"scores": [[3.0, 3.0]]}, "boosting.answers"),
        ({"scores": []}, "protocol"),
    ],
)
def test_all_that_a_boosters_reply_states_is_checked(change, rule):
    options = {"criterion": "second_order", "loss": "squared", "n_rounds": 1, "learning_rate": 0.5}
    table = {"options": options, "data": [[0], [1]], "targets": [0, 8], "queries": [[0]]}
    case = Case("a", (), "", table, {})
    assert judge_reply(case, reference_reply(case.request) | change).rule == rule


def test_a_build_that_only_boosts_passes_and_may_not_dodge(cli):
    status, output, _ = cli("conform", "--id", "gini/xor,boosting/*-stump", *BOOSTER)
    assert (status, output.splitlines()[-1]) == (0, "PASS: 3 passed, 0 failed, 1 unsupported")
    status, output, _ = cli("conform", "--id", "boosting/squared-*min", *evasive("gain-halved"))
    assert (status, "[required]" in output) == (1, True)


def test_a_build_that_does_not_boost_lacks_only_that(cli):
    status, output, _ = cli("conform", "--id", "gini/xor,boosting/*-missing", *evasive("suite-1.0"))
    assert (status, "since the build refuses them: boosting\n" in output) == (0, True)


def test_fuzz_shrinks_a_boosters_fault_and_names_it(cli):
    call = ["--seconds", "600", "--tables", "500", "--failures", "1", "-o", "found.json"]
    status, output, _ = cli("fuzz", *call, *evasive("boosts-without-edges"))
    table = json.loads(Path("found.json").read_text())["input"]
    assert (status, extras(table), table["options"]["n_rounds"]) == (1, {"bin_edges"}, 1)
    assert (len(table["data"]) <= 3, len(table["data"][0])) == (True, 1)
    assert "ignoring bin_edges" in output


@pytest.mark.parametrize(
    ("mistake", "expected"),
    [
        ("gain-halved", "true"),
        ("l2-not-in-the-leaf", "true"),
        ("values-stated-without-the-rate", "true"),
        ("l2-for-each-row", "none"),
        ("default-depth-beside-leaves", "none"),
    ],
)
def test_a_run_names_a_boosters_mistake_or_nothing(mistake, expected):
    cases = golden_cases("boosting/squared-*gain*", "boosting/squared-l2*", "*/*-lift-the-depth")
    assert (
        grade(diagnose_run(*run(build(mistake), cases)).causes, [MISTAKES[mistake][3]]) == expected
    )


def test_check_names_a_mistake_that_shows_only_in_a_later_round():
    [case] = golden_cases("boosting/logistic-three-rounds")
    table = {"data": [[i] for i in range(40)], "labels": [int(i % 7 < 3) for i in range(40)]}
    reply = build("rate-not-in-the-scores")(case.request | table | {"queries": []})
    document = {key: reply[key] for key in ("initial_scores", "trees")}
    document |= {"format": "treeoracle-forest/1", "options": case.input["options"]}
    report = treeoracle.check(document, table["data"], table["labels"])
    assert report.causes == ("leaving the rate out in the scores that the rounds build on",)
