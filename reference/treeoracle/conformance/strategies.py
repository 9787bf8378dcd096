"""Hypothesis strategies for tables that are rich in ties, duplicates and awkward magnitudes.

They need the `fuzz` extra.

>>> from hypothesis import given
>>> import treeoracle
>>> @given(labelled_tables())
... def test_my_learner(table):
...     X, y = table
...     treeoracle.assert_conforms(treeoracle.grow_decision_tree(X, y), X, y)
"""

import math
import sys
from collections.abc import Sequence
from typing import TypedDict, Unpack

from hypothesis import strategies as st

from ..spec.criteria import CRITERIA
from .cases import CaseJson

Table = list[list[float]]


class Size(TypedDict, total=False):
    """The keywords of `tables`."""

    max_rows: int
    max_features: int
    awkward: bool


# A column is origin + step * (a small whole number), which makes ties and duplicates common.
PLAIN_SCALES = [(0.0, 1.0), (-3.0, 0.5), (10.0, 1.0), (0.0, 0.1), (0.0, -1.0)]
AWKWARD_SCALES = [
    *[(0.0, 1e-8), (2.0**24, 1.0), (1e9, 0.001), (1.0, 2.0**-23), (0.0, 3e37)],  # for float32
    *[(1.0, 2.0**-52), (2.0**53, 2.0), (0.0, 5e-324), (0.0, 1e-162), (0.0, 1e160)],
    *[(1e308, 5e306), (-1.2e308, 2e307), (sys.float_info.max, -(2.0**971))],
]


@st.composite
def columns(draw: st.DrawFn, n_rows: int, awkward: bool = True) -> list[float]:
    """One feature. With `awkward`, it may hold neighbouring, subnormal or huge floats."""
    origin, step = draw(st.sampled_from(PLAIN_SCALES))
    if awkward and draw(st.integers(0, 3)) == 3:
        origin, step = draw(st.sampled_from(AWKWARD_SCALES))
    spread = draw(st.sampled_from([3, 12, 1]))
    steps = draw(st.lists(st.integers(0, spread), min_size=n_rows, max_size=n_rows))
    values = [origin + k * step for k in steps]
    return [x if math.isfinite(x) else origin for x in values]


@st.composite
def tables(
    draw: st.DrawFn, max_rows: int = 20, max_features: int = 3, awkward: bool = True
) -> Table:
    """A list of rows. Some features are copies or mirror images of others."""
    n_rows = draw(st.integers(1, max_rows))
    features = [draw(columns(n_rows, awkward))]
    for _ in range(draw(st.integers(0, max_features - 1))):
        sign = draw(st.sampled_from([0, 0, 0, 1, -1]))
        features.append([sign * x for x in features[0]] if sign else draw(columns(n_rows, awkward)))
    return [list(row) for row in zip(*features, strict=True)]


@st.composite
def labels(draw: st.DrawFn, n_rows: int, max_classes: int = 4) -> list[int]:
    """Class indices from 0, each of which occurs."""
    highest = draw(st.integers(1, max(1, max_classes - 1))) if max_classes > 1 else 0
    drawn = draw(st.lists(st.integers(0, highest), min_size=n_rows, max_size=n_rows))
    return [sorted(set(drawn)).index(label) for label in drawn]


@st.composite
def labelled_tables(
    draw: st.DrawFn, /, max_classes: int = 4, **shape: Unpack[Size]
) -> tuple[Table, list[int]]:
    """X and y. Other keywords go to `tables`."""
    X = draw(tables(**shape))
    return X, draw(labels(len(X), max_classes))


def limits() -> st.SearchStrategy[CaseJson]:
    """Stop options, most of them left out."""
    choices = {
        "max_depth": st.integers(0, 4),
        "min_samples_split": st.integers(3, 6),
        "min_samples_leaf": st.integers(2, 4),
        "min_gain": st.sampled_from([0.0, 0.01, 0.125]),
    }
    names = st.sets(st.sampled_from(list(choices)), max_size=2)
    return names.flatmap(lambda kept: st.fixed_dictionaries({k: choices[k] for k in sorted(kept)}))


EXTRAS = ("limits", "weights", "nominal", "max_features", "forest")


@st.composite
def cases(
    draw: st.DrawFn,
    /,
    criteria: Sequence[str] = tuple(CRITERIA),
    extras: Sequence[str] = EXTRAS,
    **shape: Unpack[Size],
) -> CaseJson:
    """The `input` of a valid protocol case. Other keywords go to `tables`."""

    def uses(extra: str, one_in: int) -> bool:
        return extra in extras and draw(st.integers(1, one_in)) == one_in

    criterion, data = draw(st.sampled_from(criteria)), draw(tables(**shape))
    n, D = len(data), len(data[0])
    options: CaseJson = {"criterion": criterion}
    case: CaseJson = {"options": options, "data": data}
    if CRITERIA[criterion].needs_labels:
        case["labels"] = draw(labels(n))
        if uses("nominal", 6):
            case["nominal"] = [j := draw(st.integers(0, D - 1))]
            values = sorted({row[j] for row in data})
            case["data"] = [[*row[:j], values.index(row[j]), *row[j + 1 :]] for row in data]
    else:
        options["min_samples_split"] = 2
    if uses("limits", 3):
        options |= draw(limits())
    if uses("weights", 5):
        weights = st.lists(st.sampled_from([1, 2, 0, 3, 1000]), min_size=n, max_size=n)
        case["weights"] = draw(weights.filter(any))
    forest = uses("forest", 10)
    if forest or uses("max_features", 8):
        options |= {"max_features": draw(st.integers(1, D)), "seed": draw(st.integers(1, 1000))}
    if forest:
        options["n_trees"] = draw(st.integers(1, 3))
    return case | {"queries": [list(row) for row in case["data"][:4]]}
