"""Hypothesis strategies for tables that are rich in ties, duplicates and awkward magnitudes.

They need the `fuzz` extra.

>>> from hypothesis import given
>>> import treeoracle
>>> @given(labelled_tables())
... def test_my_learner(table):
...     X, y = table
...     treeoracle.assert_conforms(treeoracle.grow_decision_tree(X, y), X, y)
"""

from collections.abc import Sequence
from typing import TypedDict, Unpack

from hypothesis import strategies as st

from .cases import CaseJson
from .tables import ALL_EXTRAS as ALL_EXTRAS
from .tables import EXTRAS, Table, Tables


class Size(TypedDict, total=False):
    """The keywords of `tables`."""

    max_rows: int
    max_features: int
    awkward: bool


def _tables(draw: st.DrawFn, **shape: Unpack[Size]) -> Tables:
    return Tables(lambda least, most: draw(st.integers(least, most)), **shape)


@st.composite
def columns(draw: st.DrawFn, n_rows: int, awkward: bool = True) -> list[float]:
    """One feature. With `awkward`, it may hold neighbouring, subnormal or huge floats."""
    return _tables(draw, awkward=awkward).column(n_rows)


@st.composite
def tables(
    draw: st.DrawFn, max_rows: int = 20, max_features: int = 3, awkward: bool = True
) -> Table:
    """A list of rows. Some features are copies or mirror images of others."""
    return _tables(draw, max_rows=max_rows, max_features=max_features, awkward=awkward).rows()


@st.composite
def labels(draw: st.DrawFn, n_rows: int, max_classes: int = 4) -> list[int]:
    """Class indices from 0, each of which occurs."""
    return _tables(draw).labels(n_rows, max_classes)


@st.composite
def labelled_tables(
    draw: st.DrawFn, /, max_classes: int = 4, **shape: Unpack[Size]
) -> tuple[Table, list[int]]:
    """X and y. Other keywords go to `tables`."""
    X = draw(tables(**shape))
    return X, draw(labels(len(X), max_classes))


@st.composite
def limits(draw: st.DrawFn) -> CaseJson:
    """Stop options, most of them left out."""
    return _tables(draw).limits()


@st.composite
def cases(
    draw: st.DrawFn,
    /,
    criteria: Sequence[str] = ("gini", "entropy", "loo", "loo-uncorrected"),
    extras: Sequence[str] = EXTRAS,
    **shape: Unpack[Size],
) -> CaseJson:
    """The `input` of a valid protocol case. Other keywords go to `tables`.

    By default it is one that a build for suite 1.0 understands. `criteria` may also name those of
    regression or a booster's loss, and `extras` any of `ALL_EXTRAS`.
    """
    return _tables(draw, **shape).case(draw(st.sampled_from(criteria)), extras)
