"""What a fitted scikit-learn model states: its nodes, and all that must agree with them."""

import copy
import importlib
import numbers
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from ...model.claims import Answers, Claims, OutOfBag, Restated, Stated, nothing
from ...model.dataset import Label
from ...model.errors import brief
from ...model.model import Model
from ...model.shape import Shape
from ...model.tree import Tree
from ...spec.arrays import Floats, Ints
from ..export import Foreign, stated_tree
from ..probes import spread
from .options import draws_features, features_to_try, takes_nan

trees = importlib.import_module("sklearn.tree")

# Before 1.4, which also brought this parameter, `tree_.value` holds the classes' weights.
STATES_SHARES = hasattr(trees.DecisionTreeClassifier(), "monotonic_cst")
MOST_PATHS = 128  # of the queries with a missing value, and as many of the others


def tree(
    fitted: Foreign, classes: Sequence[Label] | None, weights: Ints | Floats | None = None
) -> Tree:
    """In the library's own order, so that a finding's node is an index into `tree_`."""
    arrays = fitted.tree_
    children = np.column_stack([arrays.children_left, arrays.children_right])
    is_split, nodes, values = children[:, 0] >= 0, np.arange(len(children)), arrays.value[:, 0]
    shape = Shape.binary(is_split, arrays.feature, arrays.threshold, children)
    if takes_nan(fitted):
        shape = replace(shape, missing_left=is_split & (arrays.missing_go_to_left != 0))
    # On purpose, it gives targets that are all 0 an infinite deviance. Only a root can hold those.
    is_zero = fitted.criterion == "poisson" and len(nodes) == 1 and values[0, 0] == 0
    stated = Claims(
        count=Stated(nodes, arrays.weighted_n_node_samples),
        weights=weights,
        impurity=nothing(np.float64) if is_zero else Stated(nodes, arrays.impurity),
        n_rows=Stated(nodes, arrays.n_node_samples.astype(np.float64)),
    )
    if classes is None:
        return stated_tree(shape, replace(stated, value=Stated(nodes, values[:, 0])))
    shares = values if STATES_SHARES else values / arrays.weighted_n_node_samples[:, None]
    votes = Stated(nodes, np.fromiter(classes, object)[shares.argmax(axis=1)])
    stated = replace(stated, prediction=votes, probabilities=[Stated(nodes, shares)])
    return stated_tree(shape, stated)


def with_grown(
    exported: list[Tree],
    members: list[Foreign],
    tables: Iterable[Foreign],
    y: Foreign,
    weights: Sequence[Foreign],
) -> list[Tree]:
    """With the branches that `ccp_alpha` cut, if each seed grows them again below the same splits.

    They show which features were drawn there, and which leaves came first. The judge trusts them
    no more than the rest.
    """
    first = members[0]
    hides_choices = draws_features(first) or first.max_leaf_nodes or first.splitter == "random"
    if not (first.ccp_alpha and hides_choices and isinstance(first.random_state, numbers.Integral)):
        return exported
    grown = [
        _grown(member, X, y, own) for member, X, own in zip(members, tables, weights, strict=True)
    ]
    pairs = list(zip(exported, grown, strict=True))
    if not all(_is_top_of(whole.shape, kept.shape) for kept, whole in pairs):
        return exported
    return [replace(kept, grown=whole) for kept, whole in pairs]


def _grown(fitted: Foreign, X: Foreign, y: Foreign, weights: Foreign) -> Tree:
    again = copy.copy(fitted)
    again.ccp_alpha, again.class_weight = 0.0, None  # the weights have that already
    with warnings.catch_warnings(action="ignore"):
        again.fit(X, y, sample_weight=weights)
    return replace(tree(again, getattr(again, "classes_", None)), claims=Claims())


def _is_top_of(whole: Shape, kept: Shape) -> bool:
    pairs = [(0, 0)]
    for own, other in pairs:
        if (test := kept.test(own)) is not None:
            if test != whole.test(other):
                return False
            pairs += zip(kept.children(own), whole.children(other), strict=True)
    return True


def restated(model: Foreign, members: list[Foreign]) -> Iterator[Restated]:
    """Its parameters against what it fitted, and a forest's against its trees'."""
    if members[0] is not model:
        yield from _of_forest(model)
    yield from of_members(model, members)


def of_members(model: Foreign, members: list[Foreign]) -> Iterator[Restated]:
    K, D = _n_classes(model), getattr(model, "_max_features", model.n_features_in_)
    if not getattr(model, "estimator_params", True):  # it was given a tree to copy
        yield from unlike_parameters(model.estimator_, members, model.estimator_.get_params())
    for t, member in enumerate(members):
        arrays, place = member.tree_, None if member is model else t
        tried = features_to_try(member, D)
        asked = f"what max_features={member.max_features!r} comes to"
        yield Restated("draw.features", "max_features_", member.max_features_, asked, tried, place)
        for name, value, other_name, other_value in [
            ("n_classes_", getattr(member, "n_classes_", 1), "the number of classes_", K),
            ("tree_.n_classes", arrays.n_classes[0], "the number of classes_", K),
            ("tree_.n_features", arrays.n_features, "the number of its columns", D),
            ("get_depth()", member.get_depth(), "the nodes' depth", _depth(arrays)),
            ("get_n_leaves()", member.get_n_leaves(), "the number of leaves", arrays.n_leaves),
        ]:
            yield Restated("file.tree", name, int(value), other_name, int(other_value), place)


def _n_classes(model: Foreign) -> int:
    return len(getattr(model, "classes_", [None]))


def _depth(arrays: Foreign) -> int:
    if hasattr(arrays, "compute_node_depths"):  # from 1.3; it has the root at 1
        return int(arrays.compute_node_depths().max()) - 1
    return int(arrays.max_depth)


def _of_forest(forest: Foreign) -> Iterator[Restated]:
    members, resampled = forest.estimators_, forest._n_samples_bootstrap is not None
    for name, value, other_name, other_value in [
        ("n_estimators", forest.n_estimators, "the number of trees", len(members)),
        (
            "n_classes_",
            getattr(forest, "n_classes_", 1),
            "the number of classes_",
            _n_classes(forest),
        ),
        ("bootstrap", forest.bootstrap, "whether it resampled", resampled),
    ]:
        yield Restated("forest.trees", name, value, other_name, other_value)
    if not resampled:
        yield Restated("forest.trees", "max_samples", forest.max_samples, "the one in force", None)
    yield from unlike_parameters(forest, members, forest.estimator_params)


def unlike_parameters(
    owner: Foreign, members: list[Foreign], names: Iterable[str]
) -> Iterator[Restated]:
    """For each parameter, the first tree that has another value."""
    for name in names:
        own, theirs = getattr(owner, name), [getattr(member, name) for member in members]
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
    if hasattr(forest, "classes_"):
        return OutOfBag(np.nan_to_num(forest.oob_decision_function_), score)
    return OutOfBag(np.asarray(forest.oob_prediction_, np.float64).reshape(-1, 1), score)


def answers(model: Foreign, queries: Floats) -> Answers:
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
    model, scores = _on_one_thread(model), None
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
        model.n_jobs, model.verbose = None, 0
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
    stated = query.astype(np.int64) * len(shape) + node
    query, node = (
        np.arange(len(rows)).repeat(len(whole.trees)),
        (said.leaves[rows] + roots[:-1]).ravel(),
    )
    due = []
    while len(node):
        due.append(query * len(shape) + node)
        edge = shape.parent_edge[node]
        query, node = query[edge >= 0], shape.owner[edge[edge >= 0]]
    if len(wrong := np.setxor1d(stated, true := np.concatenate(due), assume_unique=True)):
        i, first = divmod(wrong.item(0), len(shape))
        t, x = int(roots.searchsorted(first, "right")) - 1, said.queries[rows[i]]
        low, high = i * len(shape) + roots[t : t + 2]
        own, right = (np.sort(p[(low <= p) & (p < high)] - low).tolist() for p in (stated, true))
        rule = "missing.side" if np.isnan(x).any() else "threshold.left"
        name, place = f"decision_path({brief(x.tolist())})", None if whole.is_one_tree else t
        yield Restated(rule, name, own, "the way to the leaf of apply", right, place)
