"""Drawing tables that are rich in ties, duplicates and awkward magnitudes."""

import sys
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from ..spec.boosting.losses import LOSSES
from ..spec.criteria import CRITERIA
from .booster_tables import LEAST_ROWS, NOT_FOR_BOOSTERS, OF_BOOSTERS, boosted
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
PRUNING: dict[str, Sequence[float]] = {
    "max_leaf_nodes": [3, 2, 4, 5, 8, 1],
    "ccp_alpha": [2.0**-4, 2.0**-6, 0.01, 0.1, 0.25, 1.0, 2.0**-10],
}
# Targets are drawn as columns are. Their squares, even when weighted, stay within binary64.
PLAIN_TARGETS = [(0.0, 1.0), (1.0, 1.0), (-3.0, 0.5), (0.0, 0.1), (20.0, 7.0)]
AWKWARD_TARGETS = [(1e9, 1.0), (-1e6, 0.01), (0.0, 1e-12), (0.0, 1e30), (2.0**24, 1.0)]
WHOLE_WEIGHTS = [[1, 2, 0, 3, 1000], [1, 2, 3, 4]]
REAL_WEIGHTS = [[0.5, 1, 0.25, 1.5, 2.75], [0.1, 0.2, 0.3, 0.7, 0], [1 / 3, 2 / 3, 1, 0.001]]
AWKWARD_WEIGHTS = [[1e-9, 1, 0.5, 1e9], [1e-30, 3e-30, 2e-30], [2.0**53, 1e17, 3e16]]
MOST_PARTED = 7  # values of a feature with subset splits

# A case has each extra one time in so many.
ODDS = {**dict.fromkeys(LIMITS, 12), "weights": 5, "nominal": 6, "max_features": 8, "forest": 10}
ODDS |= {"missing": 3, "real_weights": 5, "subsets": 6, "max_leaf_nodes": 6, "ccp_alpha": 6}
ODDS |= dict.fromkeys(OF_BOOSTERS, 4)
NOT_FOR_DENSITIES = ("nominal", "subsets", "missing")
EXTRAS = ("limits", "weights", "nominal", "max_features", "forest")  # those of suite 1.0
ALL_EXTRAS = (*EXTRAS, "missing", "real_weights", "subsets", *PRUNING, *OF_BOOSTERS)


@dataclass(frozen=True)
class Tables:
    """`between` draws a whole number between two others, inclusive. Lower ones give less."""

    between: Callable[[int, int], int]
    max_rows: int = 20
    max_features: int = 3
    awkward: bool = True  # with neighbouring, subnormal and huge floats
    float32: bool = False  # but none outside the range of float32
    min_rows: int = 1
    min_features: int = 1
    spreads: Sequence[int] = (3, 12, 1)  # a column or the targets take one more value than this
    n_classes: int | None = None  # where it is not drawn

    def choice(self, items: Sequence[Item]) -> Item:
        return items[self.between(0, len(items) - 1)]

    def one_in(self, n: int) -> bool:
        return self.between(1, n) == n

    def column(self, n_rows: int) -> list[float]:
        scales = PLAIN_SCALES
        if self.awkward and self.one_in(4):
            scales = FLOAT32_SCALES if self.float32 else FLOAT32_SCALES + WIDER_SCALES
        origin, step = self.choice(scales)
        spread = self.choice(self.spreads)
        values = [origin + step * self.between(0, spread) for _ in range(n_rows)]
        largest = float(np.finfo(np.float32).max) if self.float32 else sys.float_info.max
        return [x if abs(x) <= largest else origin for x in values]

    def rows(self) -> Table:
        """Some features are copies or mirror images of others."""
        n_rows = self.between(self.min_rows, max(self.min_rows, self.max_rows))
        features = [self.column(n_rows)]
        for _ in range(self.between(self.min_features - 1, self.max_features - 1)):
            sign = self.choice([0, 0, 0, 1, -1])
            features.append([sign * x for x in features[0]] if sign else self.column(n_rows))
        return [list(row) for row in zip(*features, strict=True)]

    def labels(self, n_rows: int, max_classes: int = 4) -> list[int]:
        highest = self.between(1, max_classes - 1) if max_classes > 1 else 0
        highest = self.n_classes - 1 if self.n_classes else highest
        return ranks([self.between(0, highest) for _ in range(n_rows)])

    def targets(self, n_rows: int, criterion: str) -> list[float]:
        is_awkward = self.awkward and self.one_in(6)
        origin, step = self.choice(AWKWARD_TARGETS if is_awkward else PLAIN_TARGETS)
        if criterion == "poisson":  # counts lie above 0, and not far from it beside their spread
            origin = step * self.choice([1, 0, 20])
        spread = self.choice(self.spreads)
        return [origin + step * self.between(0, spread) for _ in range(n_rows)]

    def weights(self, n_rows: int, choices: Sequence[float]) -> list[float]:
        weights = [self.choice(choices) for _ in range(n_rows)]
        return weights if any(weights) else [choices[0], *weights[1:]]

    def with_gaps(self, data: Table) -> list[list[float | None]]:
        odds = self.choice([3, 6, 2])
        return [[None if self.one_in(odds) else x for x in row] for row in data]

    def limits(self) -> CaseJson:
        names = {self.choice(list(LIMITS)) for _ in range(self.between(0, 2))}
        return {name: self.choice(LIMITS[name]) for name in sorted(names)}

    def case(
        self, criterion: str, extras: Collection[str] = EXTRAS, *, all_nominal: bool = False
    ) -> CaseJson:
        """The `input` of a valid protocol case, which has some of the extras."""
        allowed = {*extras, *(LIMITS if "limits" in extras else ())}
        return self.case_with(criterion, self.some_of(allowed), all_nominal=all_nominal)

    def some_of(self, extras: Collection[str]) -> list[str]:
        return [name for name, odds in ODDS.items() if name in extras and self.one_in(odds)]

    def case_with(self, criterion: str, extras: Collection[str], *, all_nominal: bool) -> CaseJson:
        """The same with all of them that apply to the criterion or loss. `limits` is not one."""
        extras = applicable(criterion, extras)
        if criterion in LOSSES:
            shared = [*extras, "subsets"] if all_nominal or "nominal" in extras else extras
            tables = replace(self, min_rows=max(self.min_rows, LEAST_ROWS))
            plain = tables.case_with("squared_error", shared, all_nominal=all_nominal)
            return boosted(plain, criterion, extras, self.choice)
        kind = CRITERIA[criterion].kind
        # Pruning compares gains, and those of densities leave binary64 with their volumes.
        is_narrow = self.float32 or (kind == "density" and not PRUNING.keys().isdisjoint(extras))
        data = replace(self, float32=is_narrow).rows()
        n = len(data)
        D = len(data[0])
        options: CaseJson = {"criterion": criterion}
        case: CaseJson = {"options": options, "data": data}
        if kind == "density":
            options["min_samples_split"] = 2
        elif kind == "regression":
            options["regression"] = True
            case["targets"] = self.targets(n, criterion)
        else:
            case["labels"] = self.labels(n)
        if all_nominal or "nominal" in extras or "subsets" in extras:
            case["nominal"] = list(range(D)) if all_nominal else [self.between(0, D - 1)]
            # Each further value doubles the partitions that the judge has to score.
            most = MOST_PARTED if "subsets" in extras else n
            case["data"] = ranked(data, case["nominal"], most)
        if "subsets" in extras:
            options["nominal_splits"] = "subset"
        options |= {
            k: self.choice(values) for k, values in (LIMITS | PRUNING).items() if k in extras
        }
        if "forest" in extras or "max_features" in extras:
            options |= {"max_features": self.between(1, D), "seed": self.between(1, 1000)}
        if "forest" in extras:
            options["n_trees"] = self.between(1, 3)
        if "real_weights" in extras:
            is_awkward = self.awkward and self.one_in(6)
            weights = self.weights(n, self.choice(AWKWARD_WEIGHTS if is_awkward else REAL_WEIGHTS))
            if kind == "density" and ("forest" in extras or sum(weights) < 2):
                weights = [w + 1.25 if w else 0 for w in weights]  # [weights.density]
            options["real_weights"] = True
            case["weights"] = weights
        elif "weights" in extras:
            case["weights"] = self.weights(n, self.choice(WHOLE_WEIGHTS))
        queries = case["data"][:4]
        if "missing" in extras:
            options["missing"] = True
            case["data"] = self.with_gaps(case["data"])
            queries = [*queries[:2], *self.with_gaps(queries), [None] * D]
        return case | {"queries": [list(row) for row in queries]}


def applicable(criterion: str, extras: Collection[str]) -> list[str]:
    lacking: Sequence[str] = NOT_FOR_BOOSTERS if criterion in LOSSES else OF_BOOSTERS
    if criterion in CRITERIA and CRITERIA[criterion].kind == "density":
        lacking = (*lacking, *NOT_FOR_DENSITIES)
    return [name for name in extras if name not in lacking]


def ranks(values: Sequence[float]) -> list[int]:
    rank = {value: i for i, value in enumerate(sorted(set(values)))}
    return [rank[value] for value in values]


def ranked(data: Table, features: Collection[int], most: int = sys.maxsize) -> Table:
    """With these features' values replaced by 0, 1, 2, ..., starting again at `most`."""
    rows = [list(row) for row in data]
    for j in features:
        present = [row for row in rows if row[j] is not None]
        for row, rank in zip(present, ranks([row[j] for row in present]), strict=True):
            row[j] = rank % most
    return rows
