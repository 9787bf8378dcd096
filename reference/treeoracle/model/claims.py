"""What a file, a reply or a library states beyond its splits. None of it need be true."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..exact.arrays import Floats, Ints

Value = TypeVar("Value", np.float64, np.int64, np.object_)


@dataclass(frozen=True)
class Stated(Generic[Value]):
    """The nodes that state something, and a value or a row of values for each."""

    nodes: Ints
    values: NDArray[Value]

    def by_node(self, n_nodes: int) -> NDArray[Value]:
        """What each node states, or NaN."""
        values = np.full(n_nodes, np.nan, self.values.dtype)
        values[self.nodes] = self.values
        return values


def nothing(dtype: type[Value]) -> Stated[Value]:
    return Stated(np.zeros(0, np.int64), np.zeros(0, dtype))


@dataclass(frozen=True)
class Claims:
    """Of one tree. Its stated class counts, box and draws are fields of the Tree itself.

    Where a number is due, whatever is none stands as NaN, and so is wrong.
    """

    counts: Stated[np.int64] = field(default=nothing(np.int64))  # how many, or -1 if named
    count: Stated[np.float64] = field(default=nothing(np.float64))
    prediction: Stated[np.object_] = field(default=nothing(np.object_))
    probabilities: Sequence[Stated[np.float64]] = ()  # lists of one length stand together
    density: Stated[np.float64] = field(default=nothing(np.float64))
    weights: Ints | Floats | None = None  # the tree's bootstrap sample, per row
    impurity: Stated[np.float64] = field(default=nothing(np.float64))
    n_rows: Stated[np.float64] = field(default=nothing(np.float64))
    value: Stated[np.float64] = field(default=nothing(np.float64))  # a regression node's prediction
    hessian: Stated[np.float64] = field(default=nothing(np.float64))  # H, in a booster
    gain: Stated[np.float64] = field(default=nothing(np.float64))  # of a booster's split


@dataclass(frozen=True)
class Answers:
    """What a build answers to queries, one entry for each, and says of its features."""

    queries: Floats
    predictions: Floats | None = None  # class indices, or the values of regression
    probabilities: Sequence[Floats] | Floats | None = None
    densities: Floats | None = None
    log_densities: Floats | None = None
    importances: Floats | None = None
    importances_by_tree: bool = False  # they are the mean of each tree's own shares
    leaves: Ints | None = None  # (queries, trees): the node where each query ends
    scores: Sequence[Floats] | None = None  # those of a booster
    in_ranks: bool = False  # the queries hold the ranks of nominal values, and not the values


@dataclass(frozen=True)
class OutOfBag:
    """A forest's answers for its training rows, each by the trees that did not draw it."""

    probabilities: Floats  # (rows, classes); all 0 for a row that every tree drew
    score: float | None  # the share of the rows, whatever they weigh, that these class rightly


@dataclass(frozen=True)
class Restated:
    """A fact that a model records in two places, which must agree."""

    rule: str
    name: str
    value: object
    other_name: str
    other_value: object
    tree: int | None = None
    node: int = 0
    room: float = 0.0  # for rounding

    @property
    def agrees(self) -> bool:
        one = np.array(self.value)
        other = np.array(self.other_value)
        if self.room and one.shape == other.shape:
            return bool((abs(one - other) <= self.room).all())
        return bool(np.array_equal(one, other))
