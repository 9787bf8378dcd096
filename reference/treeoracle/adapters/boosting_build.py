"""How XGBoost and LightGBM answer the cases of decision trees.

With squared error on labels 0 and 1, a node of weight n has the error n p (1 - p), which is half of
n times its Gini impurity. So the first tree, unregularised and started from 0, is a Gini tree, and
a leaf's value is its share of class 1.
"""

import numpy as np

from ..model.conventions import to_float32
from ..spec.arrays import Floats
from .tasks import Task, lacks

HEAVY = "weights that float32 cannot hold"


def lacks_in_boosters(task: Task) -> None:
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
