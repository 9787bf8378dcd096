"""Whatever is array-like is taken; bad input is refused with its cause and place."""

import datetime
import math
from decimal import Decimal

import numpy as np
import pytest

import treeoracle
from helpers import column, steps, stump
from treeoracle import InputError, grow_decision_tree, grow_density_tree


class DataFrame:
    """As much of a data frame as the product relies on."""

    def __init__(self, **columns):
        self.columns, self._columns = list(columns), columns

    def __getitem__(self, name):
        return np.array(self._columns[name])


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ([[0, 1], [2, math.nan]], "row 1, column 1: nan is not a finite"),
        (np.array([[0, -np.inf], [1, 1]], np.float32), "row 0, column 1: -inf"),
        ([[0.5], [2**53 + 1]], "row 1, column 0: binary64 cannot hold 9007199254740993"),
        (np.array([[0], [2**53 + 1]]), "row 1, column 0: binary64 cannot hold"),
        (np.array([[2**64 - 1], [0]], np.uint64), "row 0, column 0: binary64 cannot hold"),
        ([[0], [10**400]], "row 1, column 0: the number is too large"),
        ([[0], [Decimal("0.1")]], "row 1, column 0: binary64 cannot hold"),
        ([[0], [None]], "row 1, column 0: None is not a number"),
        ([[0], ["n/a"]], "row 1, column 0: 'n/a' is not a number"),
        ([["1"], ["2"]], "row 0, column 0: '1' is not a number"),
        ([["a"], [None]], "row 1, column 0: None is a missing"),
        ([[1j], [2j]], "row 0, column 0: 1j is not a number"),
        (np.array([[1], [2]], "datetime64[ns]"), "row 0, column 0: .* is not a number"),
        (np.ma.masked_equal([[0], [9]], 9), "row 1, column 0: None is not a number; .* --missing"),
        (DataFrame(age=[1, math.nan]), "row 1, column 'age'"),
        ([[0, 1], [2]], "ragged: row 1 has 1 values"),
        ([], "no rows"),
        (np.empty((0, 3)), "no rows"),
        ([[], []], "no columns"),
        ([0, 1], "not 1-D"),
        (np.zeros((2, 1, 1)), "not 3-D"),
        (None, "not 0-D"),
        (np.broadcast_to(0.0, (10**9, 1)), "1,000,000,000 rows, and the limit"),
        (np.broadcast_to(0.0, (2, 10**7)), "10,000,000 columns, and the limit"),
        (np.broadcast_to(0.0, (10**6, 10**3)), "1,000,000,000 cells, and the limit"),
        (np.array([[0], [0x7F800001]], np.uint32).view(np.float32), "row 1, column 0: nan"),
        ([[0], [Decimal("sNaN")]], "row 1, column 0: nan"),
        ({1: [0, 1], "1": [0, 1]}, "two columns named '1'"),
        (steps(3), "X has 3 rows, but y has 2"),
    ],
)
def test_bad_features(X, message):
    with pytest.raises(InputError, match=message):
        grow_decision_tree(X, [0, 1])


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"y": None}, "labels y are missing"),
        ({"y": [0, math.nan]}, "y, row 1"),
        ({"y": np.array([math.nan, 0])}, "y, row 0"),
        ({"y": [1, "1"]}, "y, row 1: '1' cannot be sorted"),
        ({"y": np.eye(2)}, "one value per row"),
        ({"weights": [1, np.inf]}, "weights, row 1: inf is not a finite"),
        ({"weights": [-1, 1]}, "weights, row 0"),
        ({"weights": [0, 0]}, "all weights are 0"),
        ({"criterion": "loo"}, "criterion must be gini or entropy"),
        ({"max_depth": -1}, "max_depth must be a whole number, 0 or more"),
        ({"max_depth": True}, "max_depth"),
        ({"min_samples_split": 1}, "min_samples_split"),
        ({"min_samples_leaf": 0.5}, "min_samples_leaf"),
        ({"min_gain": math.nan}, "min_gain"),
        ({"min_gain": -1}, "min_gain"),
        ({"max_features": 2}, "max_features is 2, but X has 1"),
        ({"max_features": "log2"}, "max_features"),
        ({"seed": 2**64}, "seed must be at most"),
        ({"nominal": [1]}, "no column 1"),
        ({"nominal": "a"}, "nominal must be a list"),
    ],
)
def test_bad_labels_weights_and_options(keywords, message):
    with pytest.raises(InputError, match=message):
        grow_decision_tree(steps(2), **{"y": [0, 1]} | keywords)


@pytest.mark.parametrize(
    ("box", "message"),
    [
        ([[0], [0.5]], "box misses row 1: in column 0"),
        ([[1], [0]], "no width on feature 0"),
        ([[0, 0], [1, 1]], "box has 2 features"),
        ([[0], [math.inf]], "upper corner, feature 0"),
        ([0, 1], "box must be"),
    ],
)
def test_bad_boxes(box, message):
    with pytest.raises(InputError, match=message):
        grow_density_tree(steps(2), box=box)


@pytest.mark.parametrize(
    ("subject", "X", "y", "message"),
    [
        (stump(0.5, feature=1), steps(2), [0, 1], "splits on feature 1"),
        (stump(0.5), column("a", "b"), [0, 1], "holds text"),
        (stump(0.5) | {"classes": ["a", "b"]}, steps(2), ["a", "c"], "label 'c'"),
        (stump(0.5) | {"n_features": 2}, steps(2), [0, 1], "has 2 features"),
        (object(), steps(2), [0, 1], "cannot judge"),
    ],
)
def test_a_tree_and_data_that_do_not_belong_together(subject, X, y, message):
    with pytest.raises(InputError, match=message):
        treeoracle.check(subject, X, y)


def test_queries_are_checked_too():
    tree = grow_decision_tree(steps(2), [0, 1])
    for X, message in ([[0, 1]], "has 2 columns"), ([[math.nan]], "row 0, column 0"):
        with pytest.raises(InputError, match=message):
            tree.predict(X)
    assert tree.predict(np.empty((0, 1))).tolist() == []


def test_a_data_frame_gives_names_and_nominal_columns():
    tree = grow_decision_tree(
        DataFrame(size=[1, 1, 1, 9], colour=["red", "blue", "green", "red"]), list("abcb")
    )
    assert "colour = blue -> b" in str(tree)
    queries = DataFrame(colour=["red", "red", "pink"], other=[0] * 3, size=[2, 8, 0])
    assert tree.predict(queries).tolist() == ["a", "b", "b"]
    with pytest.raises(InputError, match="no column 'size'"):
        tree.predict(DataFrame(colour=["red"], area=[1]))


@pytest.mark.parametrize(
    "labels", [[(1, "b"), (1, "a")], [datetime.date(2020, 1, 2), datetime.date(2020, 1, 1)]]
)
def test_labels_are_any_sortable_values(labels):
    tree = grow_decision_tree(steps(2), labels)
    assert (tree.classes.tolist(), tree.predict(steps(2)).tolist()) == (labels[::-1], labels)
    assert treeoracle.check(tree, steps(2), labels).ok


@pytest.mark.parametrize("order", ["C", "F"])
def test_the_callers_arrays_are_never_changed(order):
    X = np.array([[3.0, -0.0], [1, 1], [2, 0], [0, 1]], order=order)
    y, weights, box = np.array([1, 0, 1, 1]), np.array([1, 2, 0, 1]), np.array([[0.0, 0], [4, 4]])
    for array in (X, y, weights, box):
        array.flags.writeable = False  # so any write raises
    trees = [grow_decision_tree(X, y, weights=weights, nominal=nominal) for nominal in ([], [1])]
    for tree in trees:
        assert len(tree.predict(X)) == 4
    density = grow_density_tree(X, box=box, min_samples_split=2, weights=weights)
    assert density.density(X).all()
    assert all(treeoracle.check(model, X, y, weights=weights).ok for model in [*trees, density])


def test_too_many_classes_or_trees_are_refused_before_growth():
    X = np.arange(30_000)[:, None]
    with pytest.raises(InputError, match=r"30,000 classes.*is it an id"):
        grow_decision_tree(X, X)
    with pytest.raises(InputError, match="3,000,000,000 rows in all its trees"):
        treeoracle.grow_decision_forest(X, X % 2, n_trees=100_000)


def test_the_fields_of_a_structured_array_go_by_name():
    X = np.array([(1, 10, "p"), (2, 40, "p"), (3, 20, "q")], "i4,f8,U1")
    tree = grow_decision_tree(X, [0, 1, 0])
    assert "f1 <= 30.0" in str(tree)
    assert tree.predict(X[["f2", "f1", "f0"]]).tolist() == [0, 1, 0]


@pytest.mark.parametrize(("known", "asked"), [([1, 2], ["1", "2"]), (["1", "2"], [1, 2])])
def test_a_value_of_another_type_is_not_merely_unseen(known, asked):
    tree = grow_decision_tree({"c": known}, [0, 1], nominal=["c"])
    for ask in tree.predict, lambda X: treeoracle.check(tree, X, [0, 1]):
        with pytest.raises(InputError, match=f"column 'c' holds {asked[0]!r}, but"):
            ask({"c": asked})
    assert tree.apply({"c": [known[1] * 2]}).tolist() == [0]


def test_judging_needs_every_column_of_x_but_the_label_and_the_weights():
    X = {"a": [0, 1, 2], "y": [0, 1, 1], "w": [1, 1, 1]}
    tree = stump(0.5) | {"feature_names": ["a"], "label_name": "y", "weight_name": "w"}
    assert treeoracle.check(tree, X, X["y"]).ok
    with pytest.raises(InputError, match=r"leave out 'b'\."):
        treeoracle.check(tree, X | {"b": [0, 0, 0]}, X["y"])


def test_apply_finds_the_leaves_of_a_density_tree():
    tree = grow_density_tree(column(0, 1, 4), min_samples_split=3)
    t = tree.to_dict()["nodes"][0]["threshold"]
    assert tree.apply(column(0, t, t + 0.1, 4, 4.1)).tolist() == [1, 1, 2, 2, -1]


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.longdouble, bool, np.uint8, object])
@pytest.mark.parametrize("form", [np.asarray, list])
def test_any_type_of_number_gives_the_tree_of_its_values(dtype, form):
    X = np.array([[0, 1], [6e-8, 0], [255, 1], [1, 0]], np.float16).astype(dtype)
    tree = grow_decision_tree(form(X), [0, 1, 1, 0], weights=np.ones(4, dtype))
    assert tree.to_dict() == grow_decision_tree(X.astype(float), [0, 1, 1, 0]).to_dict()


MASKED = np.ma.masked_equal([[1], [7], [9]], 7)
NOTHINGS = (
    None,
    math.nan,
    np.float32("nan"),
    Decimal("sNaN"),
    np.datetime64("NaT", "s"),
    np.ma.masked,
)


def in_a_column(*cells):
    return np.fromiter(cells, object)[:, None]


@pytest.mark.parametrize(
    "X",
    [
        MASKED,
        MASKED.astype(float),
        list(MASKED),
        {"v": MASKED[:, 0]},
        np.ma.masked_equal([["a"], ["?"], ["b"]], "?"),
        [[1], [None], [9]],
        [["a"], [math.nan], ["b"]],
        *(in_a_column(1, nothing, 9) for nothing in NOTHINGS),
        *(in_a_column("a", nothing, "b") for nothing in NOTHINGS),
    ],
)
def test_every_kind_of_nothing_is_a_missing_value_if_that_is_allowed(X):
    tree = grow_decision_tree(X, [0, 1, 0], missing=True)
    assert "is missing -> 1" in str(tree)
    assert tree.predict(X).tolist() == [0, 1, 0] and treeoracle.check(tree, X, [0, 1, 0]).ok
    assert tree.predict([[None]]).tolist() == [1]
    with pytest.raises(InputError, match=r"row 1, .*missing=True"):
        grow_decision_tree(X, [0, 1, 0])


@pytest.mark.parametrize("infinity", [math.inf, np.longdouble("inf"), Decimal("inf")])
def test_an_infinity_is_no_missing_value(infinity):
    with pytest.raises(InputError, match=r"row 2, column 0: inf is not a finite number$"):
        grow_decision_tree(in_a_column(None, 1, infinity), [0, 1, 0], missing=True)


@pytest.mark.parametrize("gappy", [[1, None, 2], [1, math.nan, 2], MASKED[:, 0]])
def test_labels_targets_and_weights_are_never_missing(gappy):
    for grow in grow_decision_tree, treeoracle.grow_regression_tree:
        for y, weights in (gappy, None), ([0, 1, 0], gappy):
            with pytest.raises(InputError, match=r"row 1: .*never missing"):
                grow(steps(3), y, weights=weights, missing=True)


def test_the_advice_on_a_missing_value_can_be_followed():
    with pytest.raises(InputError, match="grow the model with"):
        grow_decision_tree(steps(2), [0, 1]).predict([[math.nan]])
    with pytest.raises(InputError, match="density trees take no missing values"):
        grow_density_tree([[0], [math.nan]])
