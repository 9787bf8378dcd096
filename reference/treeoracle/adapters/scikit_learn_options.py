"""The parameters of a fitted scikit-learn tree, as options and conventions."""

import math
import numbers
import sys
from collections.abc import Sequence

import numpy as np

from ..formats.values import Json
from ..model.claims import Pruning
from ..model.conventions import Conventions
from ..spec.arrays import Ints
from .export import Foreign, refuse, rows_to_weigh

CRITERIA = {"gini": "gini", "entropy": "entropy", "log_loss": "entropy"}
FEATURE_THRESHOLD = float(np.float32(1e-7))  # neighbours no further apart count as equal


def refuse_parameters(tree: Foreign) -> None:
    constraints = tree.monotonic_cst
    refuse(
        {
            "multi-output models": tree.n_outputs_ > 1,
            "random thresholds (ExtraTrees, or a splitter other than 'best')": (
                tree.splitter != "best"
            ),
            "a custom criterion": tree.criterion not in CRITERIA,
            "monotonic constraints (monotonic_cst)": np.any(constraints),
        }
    )


def options_of(tree: Foreign, weights: Ints) -> Json:
    """`weights` has an entry for every row: a fraction is one of all rows, drawn or not."""

    def rows(limit: Foreign) -> int:
        return int(
            limit if isinstance(limit, numbers.Integral) else math.ceil(limit * len(weights))
        )

    least_weight = tree.min_weight_fraction_leaf * int(weights.sum())
    leaf = rows(tree.min_samples_leaf)
    if least_weight > leaf * int(weights[weights > 0].min()):
        leaf = rows_to_weigh(least_weight, weights, "min_weight_fraction_leaf")
    # The library adds an epsilon to each gain, so a smaller limit than that stops nothing.
    limits_gain = tree.min_impurity_decrease > sys.float_info.epsilon
    return {
        "criterion": CRITERIA[tree.criterion],
        "max_depth": tree.max_depth,
        "min_samples_split": max(2, rows(tree.min_samples_split)),
        "min_samples_leaf": leaf,
        "min_gain": tree.min_impurity_decrease if limits_gain else None,
        "max_features": tree.max_features_ if _draws_features(tree) else "all",
    }


def features_to_try(limit: Foreign, D: int) -> int:
    """What the parameter `max_features` comes to."""
    if limit is None or isinstance(limit, numbers.Integral):
        return int(limit or D)
    if isinstance(limit, str):
        return max(1, int(math.log2(D)) if limit == "log2" else math.isqrt(D))
    return max(1, int(limit * D))


def conventions_of(trees: Sequence[Foreign]) -> Conventions:
    most = trees[0].max_leaf_nodes or math.inf
    return Conventions(
        float32_inputs=True,
        min_gap=FEATURE_THRESHOLD,
        min_gain_inclusive=True,
        features_unknown=_draws_features(trees[0]),
        pruned=bool(trees[0].ccp_alpha) or any(tree.tree_.n_leaves >= most for tree in trees),
    )


def pruning_of(tree: Foreign) -> Pruning:
    return Pruning(float(tree.ccp_alpha), tree.max_leaf_nodes)


def _draws_features(tree: Foreign) -> bool:
    return bool(tree.max_features_ < tree.n_features_in_)
