"""Changes to the data that must change nothing, or only the thresholds."""

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from helpers import grow_case, splits_of
from treeoracle.conformance import strategies

pytestmark = pytest.mark.slow

single_trees = strategies.cases(extras=["limits", "weights", "nominal", "max_features"])
whole_numbers = strategies.cases(["gini", "entropy", "loo"], [], awkward=False).map(
    lambda case: case | {"data": np.round(np.array(case["data"]) * 10)}
)


@given(single_trees, st.randoms())
def test_the_order_of_the_rows_changes_nothing(case, random):
    order = random.sample(range(len(case["data"])), len(case["data"]))
    per_row = {"data", "labels", "weights"} & case.keys()
    shuffled = case | {key: [case[key][i] for i in order] for key in per_row}
    assert grow_case(shuffled).to_dict() == grow_case(case).to_dict()


@given(strategies.cases(["gini", "entropy"]), st.permutations(["ant", "Bee", "cat", "dog"]))
def test_renaming_the_classes_changes_no_split(case, names):
    renamed = case | {"labels": [names[label] for label in case["labels"]]}
    assert splits_of(grow_case(renamed)) == splits_of(grow_case(case))


@given(whole_numbers, st.integers(-900, 900), st.integers(-(2**40), 2**40))
def test_exact_shifts_and_powers_of_two_move_only_the_thresholds(case, power, shift):
    [original] = splits_of(grow_case(case))
    [moved] = splits_of(grow_case(case | {"data": (case["data"] + shift) * 2.0**power}))
    assert moved == [(j, t if t is None else (t + shift) * 2.0**power, c) for j, t, c in original]


@given(strategies.cases(extras=["nominal", "max_features"]), st.data())
def test_weights_equal_repeated_rows(case, data):
    n = len(case["data"])
    weights = data.draw(st.lists(st.integers(0, 4), min_size=n, max_size=n))
    assume(any(weights))
    per_row = {"data", "labels"} & case.keys()
    repeated = grow_case(case | {key: np.repeat(case[key], weights, axis=0) for key in per_row})
    weighted = grow_case(case | {"weights": weights})
    assert splits_of(weighted) == splits_of(repeated)
    ask = "predict" if "labels" in case else "log_density"
    assert np.array_equal(
        getattr(weighted, ask)(case["data"]), getattr(repeated, ask)(case["data"])
    )
