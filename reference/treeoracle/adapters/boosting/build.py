"""How XGBoost and LightGBM answer protocol cases.

A decision tree is a booster's first. With squared error on labels 0 and 1, a node of weight n has
the error n p (1 - p), which is half of n times its Gini impurity. So the first tree, unregularised
and started from 0, is a Gini tree, and a leaf's value is its share of class 1.
"""

from collections.abc import Callable, Collection
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...exact.arrays import Floats
from ...formats.boosting import OF_CRITERION
from ...formats.options import read_options
from ...formats.values import Json
from ...model.claims import Claims, Stated
from ...model.comparisons import to_float32
from ...model.conventions import Conventions
from ...model.tree import Tree
from ...spec.boosting.ensemble import Boosting
from ...spec.criteria.second_order import SecondOrder
from ..export import Foreign
from ..parameters import Parameters
from ..tasks import Task, lacks
from .reading import BLURRED, are_blurred

HEAVY = "weights that float32 cannot hold"
LARGEST_EXACT_COUNT = 2**24  # of a float32
AS_A_TREE = {"loss": "squared", "n_rounds": 1, "learning_rate": 1, "l2": 0, "base_scores": [0]}


class BoosterCase:
    """Its options, for a library that has all those of a booster and the given ones besides."""

    def __init__(self, task: Task, more: Collection[str]) -> None:
        self.task = task
        self.is_tree = "loss" not in task.options
        has_y = isinstance(task.y, np.ndarray) and task.y.size > 0
        if self.is_tree:
            task.allow(["gini"], ["max_depth", "min_samples_leaf"])
            limits = task.checked_options()
            booster = read_options(AS_A_TREE)
            self.options = replace(limits, criterion=booster.criterion, ensemble=booster.ensemble)
            is_weighted = task.weights is not None
            reasons = {
                "real weights": task.has_real_weights,
                "more than two classes": has_y and task.y.max() > 1,
                "min_samples_leaf on weighted rows": limits.min_samples_leaf > 1 and is_weighted,
                HEAVY: task.has_weight(lambda w: to_float32(w) != w),
            }
            lacks(reasons)
        else:
            shared = ("loss", "n_rounds", "base_scores", "max_depth", "max_leaf_nodes", "min_gain")
            task.allow([SecondOrder.name], [*shared, *OF_CRITERION, "missing", *more])
            self.options = task.checked_options()
        options = self.options
        assert isinstance(options.criterion, SecondOrder) and isinstance(options.ensemble, Boosting)
        self.criterion = options.criterion
        self.boosting = options.ensemble
        self.loss = self.boosting.loss
        has_labels = has_y and self.loss.has_classes
        self.K = self.loss.n_scores(int(task.y.max()) + 1 if has_labels else 2)
        base = self.boosting.base_scores
        lacks(
            {
                "trees without a split": options.max_depth == 0 or options.max_leaf_nodes == 1,
                "one class": has_labels and not np.ptp(task.y),
                "base_scores of another length": base and len(base) != self.K,
            }
        )

    def keywords(self, table: Parameters, factor: float) -> dict[str, Foreign]:
        """Those that give the rules' trees where hessians are multiplied by this factor.

        No limit is set higher than the rows could reach, since a library may allocate by it.
        """
        options = self.options
        most = self.task.n_rows + 2
        return table.keywords(
            {
                "learning_rate": self.criterion.learning_rate * factor,
                "l1": self.criterion.l1,
                "l2": self.criterion.l2 * factor,
                "min_child_hessian": self.criterion.min_child_hessian * factor,
                "min_gain": (options.min_gain or 0) / factor,
                "max_depth": min(options.max_depth or most, most),
                "max_leaf_nodes": min(options.max_leaf_nodes or most, most),
                "min_samples_leaf": min(options.min_samples_leaf, most),
            }
        )

    def margins(self, n_rows: int) -> Floats | None:
        """The `base_scores`, for each of some rows."""
        base = self.boosting.base_scores
        return None if base is None else np.tile(base, (n_rows, 1))


class Trained(NamedTuple):
    trees: list[Tree]
    start: Collection[float]
    scores: Floats | None  # of the queries
    conventions: Conventions


def reply_of(task: Task, more: Collection[str], train: Callable[[BoosterCase], Trained]) -> Json:
    """That of a library which holds its targets and weights in float32."""
    case = BoosterCase(task, more)
    lacks(
        {
            BLURRED: isinstance(task.y, np.ndarray) and task.y.size and are_blurred(task.y),
            HEAVY: task.has_weight(lambda w: abs(to_float32(w) - w) > 2.0**-24 * abs(w)),
        }
    )
    trees, start, scores, conventions = train(case)
    if not case.is_tree:
        answers = {} if scores is None else {"scores": scores.reshape(-1, case.K).tolist()}
        return task.reply(trees, conventions, initial_scores=[*start], **answers)
    K = 2 if np.any(task.labels) else 1
    answers = {} if scores is None else {"probabilities": _shares(scores.ravel(), K).tolist()}
    conventions = replace(conventions, zero_gain_optional=True)
    return task.reply([_as_decision_tree(trees[0], K)], conventions, **answers)


def _as_decision_tree(tree: Tree, K: int) -> Tree:
    """A leaf's hessians are its weight."""
    assert tree.claims is not None
    value = tree.claims.value
    totals = np.rint(tree.claims.hessian.by_node(len(tree.shape)))
    exact = np.flatnonzero(tree.shape.is_leaf & (totals < LARGEST_EXACT_COUNT))
    claims = Claims(
        count=Stated(exact, totals[exact]),
        n_rows=tree.claims.n_rows,
        probabilities=[Stated(value.nodes, _shares(value.values, K))],
    )
    return replace(tree, claims=claims)


def _shares(values: Floats, K: int) -> Floats:
    """Leaf values as rows of class probabilities."""
    return np.column_stack([1 - values, values])[:, :K]
