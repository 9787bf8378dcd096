"""Regression, real weights, missing values, subsets and pruning, against brute force and laws."""

from random import Random

import pytest

from helpers import grow_by_spec, grow_case, level_order
from shared.witness_trees import Tree
from treeoracle.conformance import golden_cases
from treeoracle.conformance.tables import Tables
from treeoracle.spec.splits import OneOf

pytestmark = pytest.mark.slow

REGRESSIONS = ["squared_error", "absolute_error", "poisson"]
SUPERVISED = ["gini", "entropy", *REGRESSIONS]
EXTRAS = ["missing", "real_weights", "subsets", "max_leaf_nodes", "ccp_alpha"]
TEST_KEYS = ("feature", "threshold", "missing", "values", "children")


def drawn(criterion, n, *always, extras=(*EXTRAS, "nominal", "min_samples_leaf"), **shape):
    """Each case has two of the extras, so that every pair of them soon meets."""
    random = Random(f"{criterion} {always}")
    tables = Tables(random.randint, **{"max_rows": 8, "max_features": 2, "awkward": False} | shape)
    for _ in range(n):
        chosen = [*always, *random.sample(extras, 2)]
        yield tables.case_with(criterion, chosen, all_nominal=False)


def stated(nodes, with_values=False):
    keys = (*TEST_KEYS, "prediction") if with_values else TEST_KEYS
    return [{key: node[key] for key in keys if key in node} for node in nodes]


def grown(case, with_values=False):
    return stated(grow_case(case).to_dict()["nodes"], with_values)


def assert_is_the_witness(case):
    assert grown(case, "targets" in case) == Tree(case).nodes(), case


@pytest.mark.parametrize("criterion", [*SUPERVISED, "loo"])
def test_the_tree_is_that_of_brute_force(criterion):
    for case in drawn(criterion, 25, awkward=criterion != "loo"):
        assert_is_the_witness(case)


def test_the_small_golden_trees_are_those_of_brute_force():
    cases = golden_cases("regression", "cancellation", "real-weights", "missing", "subsets")
    cases = [
        case
        for case in cases + golden_cases("pruning")
        if not case.is_invalid and len(case.input["data"]) <= 10
        if "max_features" not in case.input["options"]
        if case.input["options"]["criterion"] != "loo-uncorrected"
    ]
    assert len(cases) > 150
    for case in cases:
        assert stated(case.expected["nodes"], "targets" in case.input) == Tree(case.input).nodes()


@pytest.mark.parametrize("criterion", ["gini", "entropy", "squared_error", "poisson"])
def test_the_ordering_finds_the_first_best_of_all_partitions(criterion):
    random = Random(criterion)
    for _ in range(6):
        data = [[v] for v in [*range(6), *random.choices(range(6), k=4)]]
        options = {"criterion": criterion, "nominal_splits": "subset", "max_depth": 1}
        case = {"data": data, "nominal": [0], "weights": random.choices([1, 2, 5], k=10)}
        if criterion in REGRESSIONS:
            options["regression"], case["targets"] = True, random.choices([1, 2, 3, 7], k=10)
        else:
            case["labels"] = [0, 1, *random.choices([0, 1], k=8)]
        assert_is_the_witness(case := case | {"options": options})
        [root], _, _ = grow_by_spec(case)
        assert isinstance(root.test, OneOf)
        assert list(root.test.left) == Tree(case).nodes()[0]["values"][0]


def in_quarters(case):
    """With targets that shifts and powers of two leave exact."""
    return case | {"targets": [round(4 * y) / 4 for y in case["targets"]]}


@pytest.mark.parametrize("criterion", REGRESSIONS)
def test_scaling_and_shifting_the_targets_changes_no_split(criterion):
    for case in map(in_quarters, drawn(criterion, 8, extras=EXTRAS[:-1])):
        changes = [(2.0**-1060, 0), (3 * 2.0**1010, 0)]
        changes += [(1, 2.0**48), (-1, -1e9)] * (criterion != "poisson")
        tree = grown(case)
        for scale, shift in changes:
            assert grown(case | {"targets": [y * scale + shift for y in case["targets"]]}) == tree


@pytest.mark.parametrize("criterion", SUPERVISED)
def test_scaling_the_weights_changes_no_split_and_no_value(criterion):
    for case in drawn(criterion, 6, "weights", extras=["missing", "subsets", *EXTRAS[3:]]):
        case["options"]["real_weights"] = True
        tree = grown(case, with_values=True)
        for scale in 2.0**-1074, 0.75, 2.0**1010:
            scaled = case | {"weights": [w * scale for w in case["weights"]]}
            assert grown(scaled, with_values=True) == tree


@pytest.mark.parametrize("criterion", SUPERVISED)
def test_a_weight_is_as_good_as_copies_of_a_row_or_as_its_parts(criterion):
    """But for the side of an unseen missing value, which goes by rows."""

    def sideless(case):
        return [node | {"missing": None} for node in grown(case, with_values=True)]

    random, key = Random(criterion), "targets" if criterion in REGRESSIONS else "labels"
    for case in drawn(criterion, 6, extras=["missing", "subsets", "nominal", *EXTRAS[3:]]):
        case["options"]["real_weights"] = True
        weights = [random.randint(1, 3) for _ in case["data"]]
        rows = [i for i, w in enumerate(weights) for _ in range(w)]
        copies = case | {name: [case[name][i] for i in rows] for name in ("data", key)}
        parts = case | {name: case[name] * 2 for name in ("data", key)}
        parts["weights"] = [0.25] * len(weights) + [w - 0.25 for w in weights]
        assert sideless(case | {"weights": weights}) == sideless(copies) == sideless(parts)


@pytest.mark.parametrize("criterion", ["gini", "squared_error", "absolute_error"])
def test_targets_and_weights_of_all_magnitudes_at_once(criterion):
    random, sizes = Random(criterion), [5e-324, 1e-300, 1e-17, 1.0, 1 + 2**-52, 1e17, 1.7e308]
    for case in drawn(criterion, 8, "real_weights", max_rows=6):
        case["weights"] = random.choices(sizes, k=len(case["data"]))
        if "targets" in case:
            case["targets"] = [random.choice(sizes) * random.choice([1, -1]) for _ in case["data"]]
        assert_is_the_witness(case)


@pytest.mark.parametrize("criterion", SUPERVISED)
def test_spec_parts_each_nodes_rows_as_brute_force_does(criterion):
    for case in drawn(criterion, 6, "missing"):
        [root], _, _ = grow_by_spec(case)
        nodes = Tree(case).nodes()
        assert [n.feature for n in level_order(root)] == [n.get("feature") for n in nodes]
        for node in (node for node in level_order(root) if node.children):
            assert sum(child.weight() for child in node.children) == node.weight()
