"""What the two boosters share.

With squared error on labels 0 and 1, a node of weight n has the error n p (1 - p), which is half of
n times its Gini impurity. So the first tree, unregularised and started from 0, is a Gini tree, and
a leaf's value is its share of class 1.
"""

from collections.abc import Mapping

import numpy as np

from ..model.conventions import to_float32
from ..model.dataset import Dataset
from ..spec.arrays import Floats
from .export import expect_labels, refuse
from .tasks import Task, lacks

# For each thing that cannot be judged, the parameters and their values that turn it off.
Settings = Mapping[str, Mapping[str, str | float]]

HEAVY = "weights that float32 cannot hold"


def departures(parameters: Mapping[str, str], plain: Settings) -> dict[str, bool]:
    """The reasons for `refuse`, each with the setting that removes it."""
    return {
        f"{what} (set {name}={value!r})": not _reads_as(parameters[name], value)
        for what, settings in plain.items()
        for name, value in settings.items()
        if name in parameters
    }


def _reads_as(text: str, value: str | float) -> bool:
    if isinstance(value, str):
        return text.strip("()") == value
    return all(float(number) == value for number in text.strip("[]").split(","))


def expect_two_classes(dataset: Dataset) -> None:
    expect_labels(dataset, 2, "regression, or labels other than 0 and 1")
    refuse({"fractional weights": dataset.factors is not None})
    weights = dataset.weights.astype(np.float64)
    refuse({HEAVY: (to_float32(weights) != weights).any()})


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
