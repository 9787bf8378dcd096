"""What a fitted scikit-learn model answers, to queries and out of bag."""

import copy
import warnings
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...exact.arrays import Floats
from ...model.claims import Answers, OutOfBag, Restated
from ...model.errors import brief
from ...model.model import Model
from ...model.traversal import parent_edges, path_to
from ..export import Foreign
from ..probes import spread
from ..tasks import Task, rejections

MOST_PATHS = 128  # of the queries with a missing value, and as many of the others


def out_of_bag(forest: Foreign) -> OutOfBag | None:
    """A scorer of the caller's own makes the score anything."""
    if not forest.oob_score or not hasattr(forest, "oob_score_"):
        return None
    score = None if callable(forest.oob_score) else float(forest.oob_score_)
    if hasattr(forest, "classes_"):
        return OutOfBag(np.nan_to_num(forest.oob_decision_function_), score)
    return OutOfBag(np.asarray(forest.oob_prediction_, np.float64).reshape(-1, 1), score)


def of_trees(model: Foreign, queries: Floats) -> Answers:
    model = _on_one_thread(model)
    with np.errstate(invalid="ignore"):  # a forest that gains nothing divides 0 by 0
        importances = np.nan_to_num(model.feature_importances_)
    return replace(
        predictions(model, queries),
        importances=importances,
        importances_by_tree=hasattr(model, "estimators_"),
        leaves=np.reshape(model.apply(queries), (len(queries), -1)),
    )


def predictions(model: Foreign, queries: Floats) -> Answers:
    model = _on_one_thread(model)
    scores = None
    with warnings.catch_warnings(action="ignore"):  # that the columns have lost their names
        said = np.asarray(model.predict(queries))
        if not hasattr(model, "classes_"):
            return Answers(queries, predictions=said.astype(np.float64))
        probabilities = np.asarray(model.predict_proba(queries), np.float64)
        if hasattr(model, "decision_function"):
            scores = list(model.decision_function(queries).reshape(len(queries), -1))
    place = model.classes_.searchsorted(said).clip(max=len(model.classes_) - 1)
    votes = np.where(model.classes_[place] == said, place, np.nan)
    return Answers(queries, votes, probabilities, scores=scores)


def _on_one_thread(model: Foreign) -> Foreign:
    """Threads would add up the trees in another order on each call."""
    if hasattr(model, "estimators_"):
        model = copy.copy(model)
        model.n_jobs = None
        model.verbose = 0
    return model


def paths(model: Foreign, whole: Model, data: Floats) -> Iterator[Restated]:
    """`decision_path` against the way to the leaves of `apply`, for some of the queries.

    Before 1.8 it misleads every NaN, which is held only against a model that was trained on one.
    """
    shape, roots = whole.joined
    if (said := whole.answers) is None or said.leaves is None:
        return
    lacks_value = np.isnan(said.queries).any(axis=1)
    kinds = [~lacks_value, lacks_value] if np.isnan(data).any() else [~lacks_value]
    rows = np.concatenate([own[spread(len(own), MOST_PATHS)] for own in map(np.flatnonzero, kinds)])
    if ((said.leaves[rows] < 0) | (said.leaves[rows] >= np.diff(roots))).any():
        return  # the judge will object to those
    with warnings.catch_warnings(action="ignore"):
        found = _on_one_thread(model).decision_path(said.queries[rows])
    query, node = (found if whole.is_one_tree else found[0]).nonzero()
    stated = query.astype(np.int64) * len(shape) + node  # one number for each query and node
    # The ways up from the leaves are the only set that is just the leaves and its own parents.
    edge = parent_edges(shape)[node]
    parents = (stated - node)[edge >= 0] + shape.owner[edge[edge >= 0]]
    leaves = np.arange(len(rows))[:, None] * len(shape) + said.leaves[rows] + roots[:-1]
    if len(wrong := np.setxor1d(stated, np.append(leaves, parents))):
        i, first = divmod(wrong.item(0), len(shape))
        t = int(roots.searchsorted(first, "right")) - 1
        x = said.queries[rows[i]]
        path = np.sort(node[(query == i) & (roots[t] <= node) & (node < roots[t + 1])]) - roots[t]
        route = whole.routes[t]
        due = sorted([0, *route.child[path_to(route, said.leaves[rows[i], t])].tolist()])
        rule = "missing.side" if np.isnan(x).any() else "threshold.left"
        name = f"decision_path({brief(x.tolist())})"
        place = None if whole.is_one_tree else t
        yield Restated(rule, name, path.tolist(), "the way to the leaf of apply", due, place)


def to_task(model: Foreign, task: Task) -> dict[str, object]:
    """Fit it on a protocol case, and return its answers to the queries."""
    said = {}
    with rejections(ValueError, TypeError, KeyError):  # the last for a criterion, in 1.1
        model.fit(task.data, task.y, sample_weight=task.weights)
        if task.queries is not None:
            said["predictions"] = model.predict(task.queries).tolist()
            if not task.is_regression:
                said["probabilities"] = model.predict_proba(task.queries).tolist()
    return said
