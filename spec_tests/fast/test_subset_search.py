"""The quick search over subset splits gives the trees of `spec`, and the judge's own verdicts."""

import itertools
from fractions import Fraction

import numpy as np
import pytest

from helpers import column, grow_by_spec, grow_case, level_order, tree_file
from shared.random_tables import CRITERIA, random_case
from treeoracle import InputError, check, grow_decision_tree, grow_regression_tree

pytestmark = pytest.mark.usefixtures("no_diagnosis")
STUMP = {"nominal": [0], "nominal_splits": "subset", "max_depth": 1}


def subset_case(seed, criterion=None, most_rows=12):
    """An awkward table, most of whose columns are nominal, with up to six values each."""
    case = random_case(seed, criterion or CRITERIA[seed % 5], most_rows=most_rows)
    nominal = [j for j in range(case["data"].shape[1]) if j == 0 or (seed >> j) % 3]
    case["data"][:, nominal] %= 6
    case.pop("nominal", None)
    case["options"] |= {"nominal": nominal, "nominal_splits": "subset"}
    return case


def assert_same_trees(case):
    roots, _, _ = grow_by_spec(case)
    for root, tree in zip(roots, grow_case(case).model.trees, strict=True):
        found = [*map(tree.shape.test, range(len(tree.shape)))]
        assert found == [node.test for node in level_order(root)]


def assert_same_verdicts(case, seed):
    """On the right tree, and on one that was grown with the rows' labels in another order."""
    key = "labels" if "labels" in case else "targets"
    other = case | {key: np.roll(case[key], 1 + seed % 2)}
    for subject in case, other:
        model = grow_case(subject).to_dict()
        arguments = model, case["data"], case[key], True
        quick, full = (
            check(*arguments, weights=case["weights"], exhaustive=e) for e in (False, True)
        )
        assert (quick.splits, quick.leaves) == (full.splits, full.leaves)
        assert quick.ok or subject is other


@pytest.mark.parametrize("seed", range(40))
def test_growth_gives_the_trees_of_spec(seed):
    assert_same_trees(subset_case(seed))


@pytest.mark.parametrize("seed", range(5))
def test_the_audited_judge_rules_as_the_exhaustive_one(seed):
    assert_same_verdicts(subset_case(seed, most_rows=9), seed)


def error(criterion, y):
    if criterion == "gini":
        return len(y) - Fraction(int((np.bincount(y) ** 2).sum()), len(y))
    if criterion == "absolute_error":
        return min(abs(y - centre).sum() for centre in y)
    return int((y * y).sum()) - Fraction(int(y.sum()) ** 2, len(y))


@pytest.mark.parametrize("least", [1, 11])
@pytest.mark.parametrize("criterion", ["gini", "squared_error", "absolute_error"])
def test_the_split_is_the_first_best_of_all_partitions(criterion, least):
    random = np.random.default_rng(least)
    x, y = np.arange(27) % 9, random.integers(0, 4, 27)
    sets = [(0, *more) for n in range(8) for more in itertools.combinations(range(1, 9), n)]
    _, best = min(
        (error(criterion, y[left]) + error(criterion, y[~left]), own)
        for own in sets
        if least <= (left := np.isin(x, own)).sum() <= 27 - least
    )
    grow = grow_decision_tree if criterion == "gini" else grow_regression_tree
    tree = grow(x[:, None], y, criterion, min_samples_leaf=least, **STUMP)
    assert tree.to_dict()["nodes"][0]["values"][0] == list(best)


@pytest.mark.parametrize("criterion", ["entropy", "absolute_error"])
def test_sixteen_values_are_parted_in_every_way(criterion):
    x, odd = np.arange(48) % 16, [1, 6, 7, 12, 15]
    y = np.where(np.isin(x, odd), 9, np.arange(48) // 16 % 2)
    grow = grow_decision_tree if criterion == "entropy" else grow_regression_tree
    assert grow(x[:, None], y, criterion, **STUMP).to_dict()["nodes"][0]["values"][1] == odd


def test_thousands_of_values_are_ordered_by_their_means():
    x = np.arange(6000) % 3000
    y = (x % 7 == 3) * 100 + x / 3000
    tree = grow_regression_tree(x[:, None], y, **STUMP)
    assert tree.to_dict()["nodes"][0]["values"][1] == list(range(3, 3000, 7))
    assert check(tree, x[:, None], y, True).ok


def test_means_that_round_alike_are_still_told_apart():
    """Value 1's mean is 1 + 2^-54, which binary64 cannot tell from the others' 1."""
    x, y = [0, 0, 1, 1, 1, 1, 2, 2], [0, 2, 1, 1, 1, 1 + 2.0**-52, 0, 2]
    tree = grow_regression_tree(column(*x), y, **STUMP)
    assert tree.to_dict()["nodes"][0]["values"] == [[0, 2], [1]]


def test_where_all_means_are_equal_the_least_value_goes_alone_and_others_tie():
    X, y = column(*"aabbcc"), [0, 1] * 3
    assert grow_decision_tree(X, y, **STUMP).to_dict()["nodes"][0]["values"] == [["a"], ["b", "c"]]
    other = [{"feature": 0, "values": [["a", "c"], ["b"]], "children": [1, 2]}, {}, {}]
    assert check(tree_file(other, **STUMP), X, y).splits["tied"] == 1


def test_a_split_that_names_no_value_is_refused():
    nodes = [{"feature": 0, "values": [[], []], "children": [1, 2]}, {}, {}]
    with pytest.raises(InputError, match="node 0: values names no value"):
        check(tree_file(nodes, **STUMP), column("a", "b"), [0, 1])
