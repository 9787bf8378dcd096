"""What a fitted scikit-learn model states besides its nodes."""

import copy
from collections.abc import Iterator

import numpy as np

from ..model.claims import Answers, OutOfBag, Restated
from ..spec.arrays import Floats
from .export import Foreign
from .scikit_learn_options import features_to_try


def restated(model: Foreign, members: list[Foreign]) -> Iterator[Restated]:
    """Its parameters against what it fitted, and a forest's against its trees'."""
    K, is_forest = len(model.classes_), members[0] is not model
    if is_forest:
        yield from _of_forest(model)
    for t, tree in enumerate(members):
        arrays, place = tree.tree_, t if is_forest else None
        tried = features_to_try(tree.max_features, model.n_features_in_)
        asked = f"what max_features={tree.max_features!r} comes to"
        yield Restated("draw.features", "max_features_", tree.max_features_, asked, tried, place)
        for name, value, other_name, other_value in [
            ("n_classes_", tree.n_classes_, "the number of classes_", K),
            ("tree_.n_classes", arrays.n_classes[0], "the number of classes_", K),
            ("tree_.n_features", arrays.n_features, "n_features_in_", model.n_features_in_),
            ("get_depth()", tree.get_depth(), "the nodes' depth", _depth(arrays)),
            ("get_n_leaves()", tree.get_n_leaves(), "the number of leaves", arrays.n_leaves),
        ]:
            yield Restated("file.tree", name, int(value), other_name, int(other_value), place)


def _depth(arrays: Foreign) -> int:
    return int(arrays.compute_node_depths().max()) - 1  # it has the root at 1


def _of_forest(forest: Foreign) -> Iterator[Restated]:
    trees, resampled = forest.estimators_, forest._n_samples_bootstrap is not None
    for name, value, other_name, other_value in [
        ("n_estimators", forest.n_estimators, "the number of trees", len(trees)),
        ("n_classes_", forest.n_classes_, "the number of classes_", len(forest.classes_)),
        ("bootstrap", forest.bootstrap, "whether it resampled", resampled),
    ]:
        yield Restated("forest.trees", name, value, other_name, other_value)
    if not resampled:
        yield Restated("forest.trees", "max_samples", forest.max_samples, "the one in force", None)
    for name in forest.estimator_params:
        own, theirs = getattr(forest, name), [getattr(tree, name) for tree in trees]
        facts = (
            Restated("forest.trees", f"the forest's {name}", own, "this tree's", value, t)
            for t, value in enumerate(theirs)
            if value is not own and name != "random_state"
        )
        if unlike := next((fact for fact in facts if not fact.agrees), None):
            yield unlike


def out_of_bag(forest: Foreign) -> OutOfBag | None:
    """A scorer of the caller's own makes the score anything."""
    if not forest.oob_score or not hasattr(forest, "oob_score_"):
        return None
    score = None if callable(forest.oob_score) else float(forest.oob_score_)
    return OutOfBag(np.asarray(forest.oob_decision_function_, np.float64), score)


def answers(model: Foreign, queries: Floats) -> Answers:
    is_forest = hasattr(model, "estimators_")
    if is_forest:  # threads would add up the trees in another order on each call
        model = copy.copy(model)
        model.n_jobs, model.verbose = None, 0
    labels = np.asarray(model.predict(queries))
    place = model.classes_.searchsorted(labels).clip(max=len(model.classes_) - 1)
    with np.errstate(invalid="ignore"):  # a forest that gains nothing divides 0 by 0
        importances = np.nan_to_num(model.feature_importances_)
    return Answers(
        queries,
        predictions=np.where(model.classes_[place] == labels, place, np.nan),
        probabilities=np.asarray(model.predict_proba(queries), np.float64),
        importances=importances,
        importances_by_tree=is_forest,
        leaves=np.reshape(model.apply(queries), (len(queries), -1)),
    )
