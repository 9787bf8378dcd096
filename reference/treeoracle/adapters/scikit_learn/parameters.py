"""The parameters of a fitted scikit-learn tree, as options and conventions."""

import math
import numbers
import sys
from dataclasses import replace
from fractions import Fraction

import numpy as np

from ...exact.arrays import Floats, Ints
from ...formats.values import Json
from ...model.conventions import Conventions, Grants
from ...model.dataset import Dataset
from ...model.losses import impurity_of
from ...model.model import Model
from ...spec.criteria import CRITERIA, Criterion
from ..export import NEGLIGIBLE, Foreign, refuse
from ..parameters import Parameters

LIMITS = {
    "max_depth": "max_depth",
    "min_samples_leaf": "min_samples_leaf",
    "max_leaf_nodes": "max_leaf_nodes",
}
TREES = Parameters(  # and their forests
    names={
        **LIMITS,
        "criterion": "criterion",
        "min_samples_split": "min_samples_split",
        "min_gain": "min_impurity_decrease",
        "ccp_alpha": "ccp_alpha",
        "max_features": "max_features",
        "n_trees": "n_estimators",
        "bootstrap": "bootstrap",
        "seed": "random_state",
    },
    plain={"monotonic constraints": {"monotonic_cst": 0}},
)
GRADIENT_BOOSTING = Parameters(
    names={
        **LIMITS,
        "min_samples_split": "min_samples_split",
        "n_rounds": "n_estimators",
        "learning_rate": "learning_rate",
    },
    plain={
        "row sampling": {"subsample": 1.0},
        "pruned trees in a booster": {"ccp_alpha": 0},
    },
)
HISTOGRAM_BOOSTING = Parameters(
    names={
        **LIMITS,
        "n_rounds": "max_iter",
        "learning_rate": "learning_rate",
        "l2": "l2_regularization",
    },
    plain={
        "column sampling": {"max_features": 1.0},
        "monotonic constraints": {"monotonic_cst": 0},
        "interaction constraints": {"interaction_cst": None},
    },
)

SAME_NAME = ("gini", "entropy", "squared_error", "absolute_error", "poisson")
NAMES = {name: name for name in SAME_NAME} | {
    "log_loss": "entropy",
    "friedman_mse": "squared_error",
}
FEATURE_THRESHOLD = float(np.float32(1e-7))  # neighbours no further apart count as equal
EPSILON = sys.float_info.epsilon  # it takes a node of no more impurity for pure
ANY_AMOUNT = 1e300
GRANTS = {"min_gap": FEATURE_THRESHOLD, "cancellation": NEGLIGIBLE, "least_impurity": EPSILON}
# Those of every tree. `conventions_of` adds what depends on its parameters.
CONVENTIONS = Conventions(float32_inputs=True, min_gap=FEATURE_THRESHOLD, min_gain_inclusive=True)


def criterion_of(tree: Foreign) -> Criterion:
    return CRITERIA[NAMES[tree.criterion]]


def takes_nan(tree: Foreign) -> bool:
    """From 1.3, and under absolute_error from 1.9. It then does so however it was trained."""
    asks = getattr(tree, "_support_missing_values", None)
    return asks is not None and bool(asks(np.zeros((1, 1))))


def refuse_parameters(tree: Foreign) -> None:
    refuse(
        {
            "multi-output models": tree.n_outputs_ > 1,
            "a custom splitter": tree.splitter not in ("best", "random"),
            "random thresholds under ccp_alpha without a seed (set random_state)": (
                tree.splitter == "random"
                and tree.ccp_alpha
                and not isinstance(tree.random_state, numbers.Integral)
            ),
            "a custom criterion": tree.criterion not in NAMES,
            **TREES.departures(vars(tree)),
        }
    )


def options_of(tree: Foreign, weights: Ints | Floats) -> Json:
    """`weights` has an entry for every row: a fraction is one of all rows, drawn or not."""

    def rows(limit: Foreign) -> int:
        return int(
            limit if isinstance(limit, numbers.Integral) else math.ceil(limit * len(weights))
        )

    least_weight = tree.min_weight_fraction_leaf * float(weights.sum())
    leaf = rows(tree.min_samples_leaf)
    lightest = weights[weights > 0].min().item()
    if least_weight > leaf * lightest:
        refuse({"min_weight_fraction_leaf on rows of unequal weight": lightest < weights.max()})
        leaf = math.ceil(Fraction(least_weight) / Fraction(lightest))
    least_gain = tree.min_impurity_decrease - EPSILON  # it adds that much to each gain
    return {
        "criterion": NAMES[tree.criterion],
        "max_depth": tree.max_depth,
        "min_samples_split": max(2, rows(tree.min_samples_split)),
        "min_samples_leaf": leaf,
        "min_gain": least_gain if least_gain > 0 else None,
        "max_features": tree.max_features_ if draws_features(tree) else "all",
        "missing": takes_nan(tree),
        "max_leaf_nodes": tree.max_leaf_nodes,
        "ccp_alpha": tree.ccp_alpha,
    }


def features_to_try(tree: Foreign, D: int) -> int:
    """What the parameter `max_features` comes to."""
    limit = tree.max_features
    if limit == "auto":  # before 1.3
        limit = "sqrt" if criterion_of(tree).has_classes else None
    if limit is None or isinstance(limit, numbers.Integral):
        return int(limit or D)
    if isinstance(limit, str):
        return max(1, int(math.log2(D)) if limit == "log2" else math.isqrt(D))
    return max(1, int(limit * D))


def conventions_of(tree: Foreign, has_real_weights: bool) -> Conventions:
    """Its sums are exact only where they count rows."""
    cancels = has_real_weights or not criterion_of(tree).has_classes
    return replace(
        CONVENTIONS,
        features_unknown=draws_features(tree),
        cancellation=ANY_AMOUNT * cancels,
        least_impurity=EPSILON * cancels,
        random_thresholds=tree.splitter == "random",
    )


def limits_of(model: Model, dataset: Dataset) -> Grants:
    """As much of those as cannot excuse a wrecked tree."""
    if not model.conventions.cancellation:
        return {}
    impurity = impurity_of(model.options.criterion, dataset.y, dataset.row_weights)
    return {"cancellation": NEGLIGIBLE, "least_impurity": min(EPSILON, NEGLIGIBLE * impurity)}


def draws_features(tree: Foreign) -> bool:
    return bool(tree.max_features_ < tree.n_features_in_)
