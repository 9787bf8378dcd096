"""How XGBoost and LightGBM answer protocol cases.

A decision tree is a booster's first. With squared error on labels 0 and 1, a node of weight n has
the error n p (1 - p), which is half of n times its Gini impurity. So the first tree, unregularised
and started from 0, is a Gini tree, and a leaf's value is its share of class 1.
"""

from collections.abc import Collection

import numpy as np

from ...exact.arrays import Floats
from ...formats.boosting import OF_CRITERION
from ...model.comparisons import to_float32
from ...spec.boosting.ensemble import Boosting
from ...spec.criteria.second_order import SecondOrder
from ..tasks import Task, lacks
from .reading import BLURRED, are_blurred

HEAVY = "weights that float32 cannot hold"


class BoosterCase:
    """Its options, for a library that has them all and the given ones besides."""

    def __init__(self, task: Task, more: Collection[str]) -> None:
        shared = ("loss", "n_rounds", "base_scores", "max_depth", "max_leaf_nodes", "min_gain")
        task.allow([SecondOrder.name], [*shared, *OF_CRITERION, "missing", *more])
        self.task, self.options = task, task.checked_options()
        criterion, boosting = self.options.criterion, self.options.ensemble
        assert isinstance(criterion, SecondOrder) and isinstance(boosting, Boosting)
        self.criterion, self.boosting, self.loss = criterion, boosting, boosting.loss
        is_whole = isinstance(task.y, np.ndarray) and task.y.size > 0
        self.K = self.loss.n_scores(
            int(task.y.max()) + 1 if is_whole and self.loss.has_classes else 2
        )
        if not self.options.missing:
            task.lacks_missing_values()
        reasons = {
            "trees without a split": self.options.max_depth == 0
            or self.options.max_leaf_nodes == 1,
            "one class": self.loss.has_classes and is_whole and not np.ptp(task.y),
            "base_scores of another length": len(boosting.base_scores or [0] * self.K) != self.K,
            BLURRED: is_whole and are_blurred(task.y),
            HEAVY: task.has_weight(lambda w: abs(to_float32(w) - w) > 2.0**-24 * abs(w)),
        }
        lacks(reasons)

    def settings(self, factor: float) -> dict[str, float]:
        """Those that give the rules' trees where hessians are multiplied by this factor."""
        criterion = self.criterion
        return {
            "learning_rate": criterion.learning_rate * factor,
            "reg_alpha": criterion.l1,
            "reg_lambda": criterion.l2 * factor,
            "min_child_weight": criterion.min_child_hessian * factor,
            "min_split_loss": (self.options.min_gain or 0) / factor,
        }

    def margins(self, n_rows: int) -> Floats | None:
        """The `base_scores`, for each of some rows."""
        base = self.boosting.base_scores
        return None if base is None else np.tile(base, (n_rows, 1))


def lacks_in_decision_trees(task: Task) -> None:
    labels = task.labels if isinstance(task.labels, np.ndarray) else np.zeros(0)
    task.lacks_missing_values()
    lacks(
        {
            "real weights": task.has_real_weights,
            "more than two classes": (labels > 1).any(),
            "max_depth 0": task.options.get("max_depth") == 0,
            HEAVY: task.has_weight(lambda w: to_float32(w) != w),
        }
    )


def n_classes(task: Task) -> int:
    return 2 if np.any(task.labels) else 1


def shares(values: Floats, K: int) -> Floats:
    """Leaf values as rows of class probabilities."""
    return np.column_stack([1 - values, values])[:, :K]
