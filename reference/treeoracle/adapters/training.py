"""What a library's model is said to have been fitted on, and what cannot be judged yet."""

import math
from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from ..errors import InputError, brief
from ..inputs.dataset import Dataset, read_dataset
from ..inputs.features import read_frame
from ..inputs.recipe import read_recipe
from ..spec.node import Ints


class Unsupported(InputError):
    """The library does this on purpose, but the rules say nothing about it."""


def refuse(reasons: Mapping[str, object]) -> None:
    """Name every reason that holds, so that one message lists all that has to change."""
    if held := [reason for reason, holds in reasons.items() if holds]:
        raise Unsupported(f"cannot judge {'; '.join(held)}")


class Training:
    """The arguments of `check`, read only once the model itself is known to be judgeable."""

    def __init__(self, X: Any, y: Any, weights: Any, stated: Collection[str]) -> None:
        self.is_sparse = hasattr(X, "toarray")
        self.X = X.toarray() if self.is_sparse else X
        self.y, self.weights = y, weights
        self.stated = stated  # the names of the options that the caller supplies

    def read(self, names: Sequence[str] | None, *, weighted: bool = True) -> Dataset:
        frame = read_frame(self.X).select(names)
        for j, cells in enumerate(frame.columns):
            for row in np.flatnonzero(np.isnan(cells)).tolist() if cells.dtype.kind == "f" else ():
                raise Unsupported(f"cannot judge missing values: {frame.place(j)(row)} is NaN")
        dataset = read_dataset(frame, self.y, self.weights if weighted else None, read_recipe({}))
        for j in dataset.options.nominal:
            raise Unsupported(f"cannot judge categorical features: column {j} of X holds text")
        return dataset


def expect_labels(dataset: Dataset, K: int, what: str) -> None:
    """Refuse labels other than 0 to K - 1."""
    for label in dataset.classes or ():
        if label not in range(K):
            raise Unsupported(f"cannot judge {what}: y holds {brief(label)}")


def expect_total(fitted: float, weights: Ints) -> None:
    """Forgotten weights, or other rows, would make a right tree look wrong at every node."""
    if fitted != (total := int(weights.sum())):
        raise InputError(
            f"the model was fitted on rows that weigh {fitted:.16g}, but these weigh {total}; "
            "pass the same rows, and their weights as weights="
        )


def rows_to_weigh(least: float, weights: Ints, option: str) -> int:
    """A least weight per leaf, as a least number of rows."""
    lightest, heaviest = int(weights[weights > 0].min()), int(weights.max())
    refuse({f"{option} on rows of unequal weight": lightest < least and lightest < heaviest})
    return max(1, math.ceil(Fraction(least) / lightest))


def whole_if_possible(weight: float) -> int | float:
    """A stated weight as it reads best in a report."""
    return int(weight) if weight.is_integer() else weight
