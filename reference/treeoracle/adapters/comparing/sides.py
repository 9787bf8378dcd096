"""One side of a comparison: a way to ask it, and whatever can be read of its trees."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from ...exact.arrays import Floats
from ...formats.columns import Cells, is_text
from ...model.conventions import Conventions
from ...model.dataset import Categories, Label, translate
from ...model.errors import InputError
from ...model.routes import find_nodes
from ...model.shape import Shape

# What turns the sum of the leaves into an answer. Softmax counts as logistic.
Link = Literal["identity", "logistic", "exp", "square"]


class Outputs(NamedTuple):
    """What a side says of some rows."""

    numbers: Floats  # (rows, outputs): probabilities, or the values of regression
    labels: Cells | None = None
    classes: Sequence[Label] | None = None  # whose probabilities the columns are
    grain: Floats | float = 0.0  # the most that printing the numbers may have cost


class Member(NamedTuple):
    """One tree. Its values only steer the probes and size the tolerance, and are never compared."""

    shape: Shape
    values: Floats  # a number or a row for each node: what it adds to the sum
    score: int = 0  # which of the model's sums that is


@dataclass(frozen=True, eq=False)
class Side:
    predict: Callable[[Cells], Outputs]
    members: Sequence[Member] = ()  # none, if its trees cannot be read
    conventions: Conventions = field(default_factory=Conventions)
    n_features: int | None = None
    names: tuple[str, ...] | None = None
    categories: Categories = field(default_factory=dict)  # any other value ranks after these
    takes_missing: bool = True
    takes_fractions: bool = True
    classes: Sequence[Label] | None = None  # that a graph declares
    link: Link = "identity"
    missing_mark: float = np.nan  # a number that it takes for a missing value
    negligible: float = 0.0  # it reads a value no further from 0 as 0

    def ask(self, rows: Cells) -> Outputs:
        """Whatever goes wrong in someone else's code is no verdict on its answers."""
        try:
            with warnings.catch_warnings(action="ignore"):  # such as that the rows have no names
                outputs = self.predict(rows.copy())
            numbers = np.asarray(outputs.numbers, np.float64)
        except InputError:
            raise
        except Exception as error:
            advice = " (missing=False leaves out the rows with NaN)" * bool((rows != rows).any())
            reason = f"{type(error).__name__}: {error}{advice}"
            raise InputError(f"it gave no answers: {reason}") from error
        if numbers.ndim > 2 or numbers.shape[:1] != (len(rows),) or not numbers.size:
            raise InputError(f"its answers for {len(rows):,} rows have the shape {numbers.shape}")
        return outputs._replace(numbers=numbers.reshape(len(rows), -1))

    @cached_property
    def routes(self) -> list[Shape]:
        """Each tree with thresholds for x <= t, however the side itself compares."""
        return [member.shape.route(self.conventions) for member in self.members]

    def seen(self, j: int, cells: Cells) -> Floats:
        """Values of feature j as the routes take them."""
        if j in self.categories:
            known = self.categories[j]
            ranks = translate([None if cell != cell else cell for cell in cells], known)
            return np.where(ranks < 0, len(known), ranks).astype(np.float64)
        if is_text(cells):
            raise InputError(f"feature {j} holds words on one side, and numbers on the other")
        values = cells.astype(np.float64)
        return np.where(values == self.missing_mark, np.nan, values)

    def seen_rows(self, rows: Cells) -> Floats:
        return np.column_stack([self.seen(j, cells) for j, cells in enumerate(rows.T)])

    def terms(self, rows: Cells) -> Iterator[Floats]:
        """For each tree, what it adds to the sums of each row."""
        data = self.seen_rows(rows)
        for route, member in zip(self.routes, self.members, strict=True):
            yield member.values.reshape(len(route), -1)[find_nodes(route, data)]
