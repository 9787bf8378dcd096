"""Drawing tables that are rich in ties, duplicates and awkward magnitudes."""

import sys
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from ..spec.criteria import CRITERIA
from .cases import CaseJson

Table = list[list[float]]
Item = TypeVar("Item")

# A column is origin + step * (a small whole number), which makes ties and duplicates common.
PLAIN_SCALES = [(0.0, 1.0), (-3.0, 0.5), (10.0, 1.0), (0.0, 0.1), (0.0, -1.0)]
FLOAT32_SCALES = [
    *[(0.0, 1e-8), (2.0**24, 1.0), (1e9, 0.001), (1.0, 2.0**-23), (0.0, 3e37)],
    *[(1.0, 2.0**-52), (2.0**53, 2.0)],
]
WIDER_SCALES = [
    *[(0.0, 5e-324), (0.0, 1e-162), (0.0, 1e160)],
    *[(1e308, 5e306), (-1.2e308, 2e307), (sys.float_info.max, -(2.0**971))],
]
LIMITS: dict[str, Sequence[float]] = {
    "max_depth": range(5),
    "min_samples_split": range(3, 7),
    "min_samples_leaf": range(2, 5),
    "min_gain": [0.0, 0.01, 0.125],
}
EXTRAS = ("limits", "weights", "nominal", "max_features", "forest")


@dataclass(frozen=True)
class Tables:
    """`between` draws a whole number between two others, inclusive. Lower ones give less."""

    between: Callable[[int, int], int]
    max_rows: int = 20
    max_features: int = 3
    awkward: bool = True  # with neighbouring, subnormal and huge floats
    float32: bool = False  # but none outside the range of float32

    def choice(self, items: Sequence[Item]) -> Item:
        return items[self.between(0, len(items) - 1)]

    def one_in(self, n: int) -> bool:
        return self.between(1, n) == n

    def column(self, n_rows: int) -> list[float]:
        scales = PLAIN_SCALES
        if self.awkward and self.one_in(4):
            scales = FLOAT32_SCALES if self.float32 else FLOAT32_SCALES + WIDER_SCALES
        (origin, step), spread = self.choice(scales), self.choice([3, 12, 1])
        values = [origin + step * self.between(0, spread) for _ in range(n_rows)]
        largest = float(np.finfo(np.float32).max) if self.float32 else sys.float_info.max
        return [x if abs(x) <= largest else origin for x in values]

    def rows(self) -> Table:
        """Some features are copies or mirror images of others."""
        n_rows = self.between(1, self.max_rows)
        features = [self.column(n_rows)]
        for _ in range(self.between(0, self.max_features - 1)):
            sign = self.choice([0, 0, 0, 1, -1])
            features.append([sign * x for x in features[0]] if sign else self.column(n_rows))
        return [list(row) for row in zip(*features, strict=True)]

    def labels(self, n_rows: int, max_classes: int = 4) -> list[int]:
        highest = self.between(1, max_classes - 1) if max_classes > 1 else 0
        return ranks([self.between(0, highest) for _ in range(n_rows)])

    def limits(self) -> CaseJson:
        names = {self.choice(list(LIMITS)) for _ in range(self.between(0, 2))}
        return {name: self.choice(LIMITS[name]) for name in sorted(names)}

    def case(
        self, criterion: str, extras: Collection[str] = EXTRAS, *, all_nominal: bool = False
    ) -> CaseJson:
        """The `input` of a valid protocol case."""

        def uses(extra: str, one_in: int) -> bool:
            return extra in extras and self.one_in(one_in)

        data = self.rows()
        n, D = len(data), len(data[0])
        options: CaseJson = {"criterion": criterion}
        case: CaseJson = {"options": options, "data": data}
        if CRITERIA[criterion].needs_labels:
            case["labels"] = self.labels(n)
            if all_nominal or uses("nominal", 6):
                case["nominal"] = list(range(D)) if all_nominal else [self.between(0, D - 1)]
                case["data"] = ranked(data, case["nominal"])
        else:
            options["min_samples_split"] = 2
        if uses("limits", 3):
            options |= self.limits()
        if uses("weights", 5):
            weights = [self.choice([1, 2, 0, 3, 1000]) for _ in range(n)]
            case["weights"] = weights if any(weights) else [1, *weights[1:]]
        forest = uses("forest", 10)
        if forest or uses("max_features", 8):
            options |= {"max_features": self.between(1, D), "seed": self.between(1, 1000)}
        if forest:
            options["n_trees"] = self.between(1, 3)
        return case | {"queries": [list(row) for row in case["data"][:4]]}


def ranks(values: Sequence[float]) -> list[int]:
    distinct = sorted(set(values))
    return [distinct.index(value) for value in values]


def ranked(data: Table, features: Collection[int]) -> Table:
    """With the values of these features replaced by 0, 1, 2, ..."""
    columns = enumerate(zip(*data, strict=True))
    changed = (ranks(column) if j in features else column for j, column in columns)
    return [list(row) for row in zip(*changed, strict=True)]
