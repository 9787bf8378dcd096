"""Tables of pandas, polars and pyarrow: columns go by name, and types are heeded."""

import numpy as np
import pytest

import treeoracle
from treeoracle import InputError, grow_decision_tree

pd, pl, pa = map(pytest.importorskip, ["pandas", "polars", "pyarrow"])

TABLES = [pd.DataFrame, pl.DataFrame, pa.table, pa.record_batch]
A, B, Y = [1.0, 2, 3, 4], [10.0, 40, 20, 30], [0, 1, 0, 1]


@pytest.mark.parametrize("grown_on", TABLES)
@pytest.mark.parametrize("table", TABLES)
def test_columns_go_by_name(grown_on, table):
    tree = grow_decision_tree(grown_on({"a": A, "b": B}), Y)
    assert "b <= 25.0" in str(tree)
    assert treeoracle.check(tree, table({"b": B, "a": A}), Y, strict=True).ok
    wider = table({"c": Y, "b": B, "a": A})
    assert tree.predict(wider).tolist() == Y
    with pytest.raises(InputError, match="leave out 'c'"):
        treeoracle.check(tree, wider, Y)
    with pytest.raises(InputError, match="no column 'a'"):
        tree.predict(table({"b": B, "c": A}))


@pytest.mark.parametrize(("a", "b"), [("a", 2020), (2019, 2020), (0, 1), (1, 0), (("t", 1), "u")])
def test_names_need_not_be_text(a, b, tmp_path):
    grow_decision_tree(pd.DataFrame({a: A, b: B}), Y).save(tmp_path / "t.json")
    tree, turned = treeoracle.load(tmp_path / "t.json"), pd.DataFrame({b: B, a: A})
    assert tree.predict(turned).tolist() == tree.predict(np.c_[A, B]).tolist() == Y
    assert treeoracle.check(tree, turned, Y, strict=True).ok


def test_a_frame_made_from_an_array_stands_for_that_array():
    X = np.c_[A, B]
    assert grow_decision_tree(pd.DataFrame(X), Y).to_dict() == grow_decision_tree(X, Y).to_dict()
    assert grow_decision_tree({"a": A, "b": B}, Y).predict(pd.DataFrame(X)).tolist() == Y


def test_a_column_may_be_called_like_a_method():
    X = pd.DataFrame({"column_names": A, "toarray": A, "collect": B})
    assert "collect <= 25.0" in str(grow_decision_tree(X, Y))


CODES = [10, 20, 30, 40]
WORDS = list(map(str, CODES))


@pytest.mark.parametrize(
    "X",
    [
        pd.DataFrame({"zip": pd.Categorical(CODES)}),
        pd.DataFrame({"zip": pd.Categorical(CODES, [40, 30, 20, 10, 0], ordered=True)}),
        pl.DataFrame({"zip": pl.Series(WORDS, dtype=pl.Categorical)}),
        pl.DataFrame({"zip": pl.Series(WORDS, dtype=pl.Enum(WORDS[::-1]))}),
        pa.table({"zip": pa.array(CODES).dictionary_encode()}),
        pa.table({"zip": pa.array(CODES).dictionary_encode()}).to_pandas(
            types_mapper=pd.ArrowDtype
        ),
    ],
)
def test_a_categorical_column_is_nominal(X):
    tree = grow_decision_tree(X, Y)
    assert "#3 zip = 30 -> 0" in str(tree)
    assert tree.predict(X).tolist() == Y
    assert treeoracle.check(tree, X, Y, strict=True).ok
    with pytest.raises(InputError, match="column 'zip' is categorical"):
        treeoracle.grow_density_tree(X)


def with_a_null(values):
    yield pd.DataFrame({"v": pd.array(values)})
    yield pd.DataFrame({"v": pd.Categorical(values)})
    yield pd.DataFrame({"v": values}).convert_dtypes(dtype_backend="pyarrow")
    yield pl.DataFrame({"v": values})
    yield pa.table({"v": values})
    yield pa.table({"v": pa.array(values).dictionary_encode()})


@pytest.mark.parametrize("row", [0, 1])
@pytest.mark.parametrize("values", [[1, 2], [0.5, 1.5], [True, False], ["a", "b"]])
def test_a_null_is_refused_with_its_place(values, row):
    for X in with_a_null([*values[:row], None, *values[row:]]):
        with pytest.raises(InputError, match=f"row {row}, column 'v': .*missing"):
            grow_decision_tree(X, [0, 1, 0])
        with pytest.raises(InputError, match=f"y, row {row}: .*missing"):
            grow_decision_tree([[0], [1], [2]], X["v"])


@pytest.mark.parametrize("dtype", ["Int64", "UInt8", "Float32", "boolean", "int64[pyarrow]"])
def test_a_nullable_type_without_nulls_is_numeric(dtype):
    tree = grow_decision_tree(pd.DataFrame({"v": pd.array(Y, dtype)}), pd.Series(Y, dtype=dtype))
    assert "v <= 0.5" in str(tree)


def test_a_lazy_table_is_refused():
    with pytest.raises(InputError, match=r"pass X.collect\(\)"):
        grow_decision_tree(pl.LazyFrame({"a": A}), Y)
