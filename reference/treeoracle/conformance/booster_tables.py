"""Making a booster's case of a drawn table."""

from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import Protocol, TypeVar

import numpy as np

from ..judge.rule.allowances.harm import spread_of
from ..spec.boosting.losses import LOSSES
from ..spec.criteria.second_order import SecondOrder
from .cases import CaseJson

Item = TypeVar("Item")

AMOUNTS = {"l1": [0.5, 0.1, 2], "l2": [1, 0.25, 5], "min_child_hessian": [1, 0.25, 0.5, 2, 0.001]}
OF_BOOSTERS = (*AMOUNTS, "bin_edges", "base_scores")
NOT_FOR_BOOSTERS = ("max_features", "forest", "ccp_alpha", "subsets")
FARTHEST = 2**16  # in spreads of the targets
LEAST_ROWS = 3  # so that each class can have one


class Choice(Protocol):
    def __call__(self, items: Sequence[Item]) -> Item: ...


def boosted(case: CaseJson, loss: str, extras: Collection[str], choice: Choice) -> CaseJson:
    """`case` is that of a regression tree. Under a loss with classes, it gets labels instead."""
    case = dict(case)
    K = choice([3, 3, 2]) if loss == "softmax" else 2
    options = {"criterion": SecondOrder.name, "loss": loss, "n_rounds": choice([1, 2, 2, 3])}
    options |= {"learning_rate": choice([0.5, 1, 0.1, 0.3]), "max_depth": choice([1, 2]), "l2": 0}
    if "max_leaf_nodes" in extras:
        del options["max_depth"]
    implied = ("criterion", "regression", "nominal_splits")
    options |= {key: value for key, value in case["options"].items() if key not in implied}
    options |= {key: choice(values) for key, values in AMOUNTS.items() if key in extras}
    if "base_scores" in extras:
        start = [choice([0, 0.5, -1, 2]) for _ in range(LOSSES[loss].n_scores(K))]
        if loss != "squared" or options["l2"] or not _starts_far(case, start[0]):
            options["base_scores"] = start
    if "bin_edges" in extras:
        options["bin_edges"] = [
            None if j in case.get("nominal", ()) else _edges(column, choice)
            for j, column in enumerate(zip(*case["data"], strict=True))
        ]
    if LOSSES[loss].has_classes:
        case["labels"] = [*range(K), *(choice(range(K)) for _ in case.pop("targets")[K:])]
        if weights := case.get("weights"):
            case["weights"] = [w or max(weights) for w in weights[:K]] + weights[K:]
            # A light class takes a vast step, and without l2 the next one may overflow.
            options["n_rounds"] = options["n_rounds"] if options["l2"] else 1
    return case | {"options": options}


def _starts_far(case: CaseJson, start: float) -> bool:
    """Without l2, the terms of a gain then cancel in binary64, as the rules write them."""
    y = np.array(case["targets"], np.float64)
    weights = np.array(case.get("weights") or np.ones(len(y)))
    return 0 < FARTHEST * spread_of(y, weights) < abs(y - start).max()


def _edges(column: Sequence[float | None], choice: Choice) -> list[float]:
    """Some lie on values, and some between them. A gap may have none, or several."""
    values = sorted({x for x in column if x is not None})
    places = [*values, *(a * 0.75 + b * 0.25 for a, b in pairwise(values))]
    return sorted({x for x in places if choice([True, False, False])})
