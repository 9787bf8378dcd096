"""The judge finds which candidate a split is, with missing values, subsets and zeros."""

import copy
import math
from fractions import Fraction
from itertools import combinations
from random import Random

import pytest

from helpers import column, grow_case, tree_file
from treeoracle import check

NAN, INF = math.nan, math.inf
NAMES = "gini", "entropy", "squared_error", "absolute_error", "poisson"


pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("no_diagnosis")]


def ruled(split, x, y, weights=None, conventions=None, **options):
    """The verdict on a stump's split, and its rule unless it is canonical. Both ways agree."""
    nodes = [{"feature": 0, **split, "children": [1, 2]}, {}, {}]
    file = tree_file(nodes, conventions, max_depth=1, **options)
    exhaustive, quick = (
        check(file, column(*x), y, True, weights=weights, exhaustive=e) for e in (True, False)
    )
    assert exhaustive.to_dict() == quick.to_dict()
    return next((f"{f.verdict} {f.rule}" for f in quick.findings), "canonical")


@pytest.mark.parametrize(
    ("x", "y", "threshold", "side", "expected"),
    [
        ([1, 2, NAN], [0, 1, 0], 1.5, "left", "canonical"),
        ([1, 2, NAN], [0, 1, 0], 1.5, "right", "wrong split.best"),
        ([1, 2, NAN], [0, 1, 1], 1.5, None, "canonical"),
        ([1, 2, NAN], [0, 1, 1], 1.5, "left", "wrong split.best"),
        ([1, 2, NAN, NAN], [0, 1, 0, 1], 1.5, "left", "tied ties.first"),
        # The present against the missing, from either end.
        ([1, 2, NAN], [0, 0, 1], INF, "right", "canonical"),
        ([1, NAN], [0, 1], INF, "right", "canonical"),
        ([1, 2, NAN], [0, 0, 1], -INF, "left", "tied missing.candidates"),
        ([1, 2, NAN], [0, 1, 1], -INF, "left", "wrong split.best"),
        ([1, 2, NAN], [0, 0, 1], 2, "right", "wrong threshold.midpoint"),
        ([1, 2, NAN], [0, 0, 1], 0, "left", "wrong threshold.midpoint"),
        ([1, 2, NAN], [0, 0, 1], INF, "left", "wrong split.nonempty"),
        ([1, 2, NAN], [0, 0, 1], -INF, "right", "wrong split.nonempty"),
        ([1, 2], [0, 1], INF, "right", "wrong split.nonempty"),
        ([NAN, NAN], [0, 1], INF, "right", "wrong split.nonempty"),
        ([NAN, NAN], [0, 1], 0, "left", "wrong split.nonempty"),
        # A node that saw none. Copies count as rows, however the walk merges them.
        ([1, 2], [0, 1], 1.5, "right", "canonical"),
        ([1, 2], [0, 1], 1.5, "left", "wrong missing.unseen"),
        ([1] * 9 + [2, 3], [0] * 9 + [1, 1], 1.5, "left", "canonical"),
        ([1] * 9 + [2, 3], [0] * 9 + [1, 1], 1.5, None, "wrong missing.unseen"),
    ],
)
def test_a_cut_with_missing_values(x, y, threshold, side, expected):
    assert ruled({"threshold": threshold, "missing": side}, x, y, missing=True) == expected


def test_weights_do_not_choose_the_side_and_without_the_option_nothing_does():
    split, table = {"threshold": 1.5, "missing": "left"}, ([1] * 3 + [2] * 3, [0] * 3 + [1] * 3)
    assert ruled(split, *table, [9] * 3 + [1] * 3, missing=True) == "wrong missing.unseen"
    assert ruled(split, *table) == "canonical"


def test_missing_rows_count_towards_min_samples_leaf():
    table, options = ([1, 2, 3, NAN], [0, 1, 1, 0]), {"missing": True, "min_samples_leaf": 2}
    left, right = ({"threshold": 1.5, "missing": side} for side in ("left", "right"))
    assert ruled(left, *table, **options) == "canonical"
    assert ruled(right, *table, **options) == "wrong split.min_samples_leaf"


@pytest.mark.parametrize(
    ("left", "right", "y", "expected"),
    [
        ("ac", "b", [0, 1, 0], "canonical"),
        ("b", "ac", [0, 1, 0], "tied subset.candidates"),
        ("acz", "b", [0, 1, 0], "tied subset.candidates"),
        ("ab", "c", [0, 1, 0], "wrong split.best"),  # which no ordering lists
        ("a", "b", [0, 1, 0], "wrong subset.candidates"),
        ("abc", "z", [0, 1, 0], "wrong split.nonempty"),
        ("abc", "", [0, 1, 0], "wrong split.nonempty"),
        ("a", "bc", [0, 1, 2], "canonical"),
        ("ac", "b", [0, 1, 2], "tied ties.first"),
    ],
)
def test_a_subset(left, right, y, expected):
    split = {"values": [list(left), list(right)]}
    assert ruled(split, "abc", y, nominal=[0], nominal_splits="subset") == expected


def test_a_subset_that_is_not_listed_may_still_tie():
    split, table = {"values": [["a", "c"], ["b"]]}, ("aabbcc", [0, 1] * 3)
    assert ruled(split, *table, nominal=[0], nominal_splits="subset") == "tied ties.first"


def test_a_nominal_split_is_of_the_kind_that_the_options_ask_for():
    by_value, subset = {"values": ["a", "b"]}, {"values": [["a"], ["b"]]}
    assert ruled(subset, "ab", [0, 1], nominal=[0]) == "wrong nominal.children"
    options = {"nominal": [0], "nominal_splits": "subset"}
    assert ruled(by_value, "ab", [0, 1], **options) == "wrong subset.candidates"


def test_a_cut_at_the_upper_side_of_the_box_is_flat_even_if_rows_go_right():
    split, options = {"threshold": 2}, {"criterion": "loo", "min_samples_split": 2}
    found = ruled(split, [0, 1, 2], None, conventions={"less_than": True}, **options)
    assert found == "wrong box.zero_width"


def test_a_poisson_child_of_zeros():
    options, y = {"criterion": "poisson"}, [0, 1, 5]
    assert ruled({"threshold": 1.5}, [1, 2, 3], y, **options) == "wrong split.positive_sum"
    assert ruled({"threshold": 2.5}, [1, 2, 3], y, **options) == "canonical"
    options |= {"nominal": [0], "nominal_splits": "subset"}
    assert ruled({"values": [["a"], ["b", "c"]]}, "abc", y, **options) == "wrong split.positive_sum"


@pytest.mark.parametrize("criterion", NAMES)
def test_a_value_whose_rows_have_no_weight_has_no_mean(criterion):
    nodes = [{"feature": 0, "values": [["a"], ["b", "c"]], "children": [1, 2]}, {}, {}]
    options = {"nominal": [0], "nominal_splits": "subset", "max_depth": 1, "criterion": criterion}
    file = tree_file(nodes, {"weightless_rows_count": True}, **options)
    assert check(file, column(*"abc"), [1, 2, 2], weights=[1, 0, 1]).ok
    assert not check(file, column(*"abc"), [1, 2, 2], weights=[0, 1, 1]).ok


def squared_error(rows):
    mean = sum(w * y for _, y, w in rows) / sum(w for _, _, w in rows)
    return sum(w * (y - mean) ** 2 for _, y, w in rows)


def goes_left(split, x):
    if "values" in split:
        return x[1] in split["values"][0]
    return split["missing"] == "left" if math.isnan(x[0]) else x[0] <= split["threshold"]


def test_every_possible_stump_passes_just_if_it_scores_the_least():
    cuts = [
        {"threshold": t, "missing": side} for t in (0.5, INF, -INF) for side in ("left", "right")
    ]
    lefts = [list(left) for k in (1, 2) for left in combinations("abc", k)]
    subsets = [{"feature": 1, "values": [own, sorted({*"abc"} - {*own})]} for own in lefts]
    options = {"criterion": "squared_error", "missing": True, "nominal_splits": "subset"}
    random = Random(0)
    for _ in range(4):
        X = [*zip(random.sample([0, 1, NAN] * 2, 6), "aabbcc", strict=True)]
        y, w = random.sample(range(8), 6), random.choices([0.5, 1, 3], k=6)
        rows, scores = [*zip(X, y, map(Fraction, w), strict=True)], []
        for split in cuts + subsets:
            sides = [[row for row in rows if goes_left(split, row[0]) == b] for b in (True, False)]
            scores.append(sum(map(squared_error, sides)) if all(sides) else INF)
        for split, score in zip(cuts + subsets, scores, strict=True):
            nodes = [{"feature": 0, **split, "children": [1, 2]}, {}, {}]
            file = tree_file(nodes, max_depth=1, nominal=[1], **options)
            assert check(file, X, y, weights=w).ok == (score == min(scores))


def random_case(random, most_rows):
    n, criterion = random.randint(2, most_rows), random.choice(NAMES)
    values = [0.0, 1.0, 2.0, 3.5] + [NAN] * random.randint(0, 2)
    data = [random.choices(values, k=3) for _ in range(n)]
    options = {
        "criterion": criterion,
        "missing": True,
        "nominal_splits": random.choice(["multiway", "subset", "subset"]),
        "min_samples_leaf": random.choice([1, 1, 2]),
        "max_features": random.choice(["all", "all", 2]),
        "min_gain": random.choice([None, None, 0, 0.01]),
    }
    y = random.choices([0, 1, 2] if criterion in NAMES[:2] else [0, 0.1, 0.2, 0.3, 7], k=n)
    weights = random.choice([None, random.choices([0.1, 0.2, 1, 3], k=n)])
    nominal = random.choice([[], [1]])
    return {"options": options, "data": data, "labels": y, "weights": weights, "nominal": nominal}


def spoilt(file, random):
    """With some splits changed into their near relations."""
    file = copy.deepcopy(file)
    for node in file["nodes"]:
        if "children" not in node or random.random() < 0.7:
            continue
        if "values" not in node:
            node["threshold"] = random.choice([node["threshold"], -INF, INF, 0.5, 9])
            node["missing"] = random.choice(["left", "right", None])
        elif isinstance(node["values"][0], list):
            left, right = random.sample(node["values"], 2)
            node["values"] = [left[1:], right + random.choice([[], left[:1], [99]])]
        else:
            random.shuffle(node["values"])
    return file


def compare_both_ways(seed, most_rows):
    random = Random(seed)
    case = random_case(random, most_rows)
    file, data, y = grow_case(case).to_dict(), case["data"], case["labels"]
    assert check(file, data, y, True, weights=case["weights"]).ok
    if random.random() < 0.5:
        file, data = spoilt(file, random), data
    else:
        data = random.sample(data, len(data))
    if random.random() < 0.3:
        file["options"]["seed"] = None
        file["nodes"] = [node | {"features": None} for node in file["nodes"]]
    arguments = file, data, y, random.random() < 0.5
    exhaustive, quick = (check(*arguments, weights=case["weights"], exhaustive=e) for e in (1, 0))
    assert exhaustive.to_dict() == quick.to_dict()


@pytest.mark.parametrize("seed", range(12))
def test_both_ways_give_one_report_on_spoilt_trees_of_every_kind(seed):
    compare_both_ways(seed, 12)


@pytest.mark.parametrize("heavy", [1000, 2**40])
def test_means_that_nearly_tie_are_told_apart(heavy):
    """The shares of class 1 are 1/(heavy + 1), 1/heavy and 1/(heavy + 2). The least value has the
    one in the middle, so to put it on a side of its own is the worst of the three partitions.
    """
    x, y = [0, 0, 1, 1, 2, 2], [0, 1] * 3
    weights = [heavy, 1, heavy - 1, 1, heavy + 1, 1]
    options = {"weights": weights, "nominal": [0], "nominal_splits": "subset"}
    assert ruled({"values": [[0, 2], [1]]}, x, y, **options) == "canonical"
    assert ruled({"values": [[0], [1, 2]]}, x, y, **options) != "canonical"
