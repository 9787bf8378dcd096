"""With `missing`, a null of pandas, polars or pyarrow is a missing value."""

import pytest

from treeoracle import InputError, check, grow_decision_tree

pd, pl, pa = map(pytest.importorskip, ["pandas", "polars", "pyarrow"])


def frames(values):
    yield pd.DataFrame({"v": pd.array(values)})
    yield pd.DataFrame({"v": pd.Categorical(values)})
    yield pd.DataFrame({"v": pd.array(values)}).convert_dtypes(dtype_backend="pyarrow")
    yield pl.DataFrame({"v": values})
    yield pa.table({"v": values})
    yield pa.table({"v": pa.array(values).dictionary_encode()})


@pytest.mark.parametrize(
    "values", [[1, None, 2], [0.5, None, 1.5], [False, None, True], ["a", None, "b"]]
)
def test_a_null_is_missing_in_training_and_in_queries(values):
    for X in frames(values):
        tree = grow_decision_tree(X, [0, 1, 0], missing=True)
        assert "v is missing -> 1" in str(tree) and check(tree, X, [0, 1, 0]).ok
        for queries in frames(values[::-1][:2]):
            assert tree.predict(queries).tolist() == [0, 1]
        for queries in frames([None, None]):
            assert tree.predict(queries).tolist() == [1, 1]


def test_a_null_does_not_turn_integers_into_floats():
    for X in frames([2**53 + 1, None, 2**53]):
        tree = grow_decision_tree(X, [0, 1, 2], nominal=["v"], missing=True)
        assert tree.to_dict()["nodes"][0]["values"] == [2**53, 2**53 + 1, None]
    with pytest.raises(InputError, match="row 0, column 'v': binary64 cannot hold"):
        grow_decision_tree(pl.DataFrame({"v": [2**53 + 1, None]}), [0, 1], missing=True)


def test_the_marks_of_pandas_are_missing_in_a_list():
    for nothing in pd.NA, pd.NaT:
        for X in [[1], [nothing], [2]], [["a"], [nothing], ["b"]]:
            assert "is missing -> 1" in str(grow_decision_tree(X, [0, 1, 0], missing=True))
