"""What a fitted scikit-learn model states: its nodes, and all that must agree with them."""

import copy
import importlib
import numbers
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from ...exact.arrays import Floats, Ints
from ...model.assembly import binary_shape
from ...model.claims import Claims, Restated, Stated, nothing
from ...model.dataset import Label
from ...model.traversal import numbers_in
from ...model.tree import Tree
from ..export import Foreign, stated_tree
from .parameters import draws_features, features_to_try, takes_nan

sklearn_tree = importlib.import_module("sklearn.tree")

# Before 1.4, which also brought this parameter, `tree_.value` holds the classes' weights.
STATES_SHARES = hasattr(sklearn_tree.DecisionTreeClassifier(), "monotonic_cst")


def read_tree(
    fitted: Foreign, classes: Sequence[Label] | None, weights: Ints | Floats | None = None
) -> Tree:
    """In the library's own order, so that a finding's node is an index into `tree_`."""
    arrays = fitted.tree_
    children = np.column_stack([arrays.children_left, arrays.children_right])
    is_split = children[:, 0] >= 0
    nodes = np.arange(len(children))
    values = arrays.value[:, 0]
    shape = binary_shape(is_split, arrays.feature, arrays.threshold, children)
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


def read_trees(
    members: list[Foreign],
    classes: Sequence[Label] | None,
    X: Foreign,
    y: Foreign,
    weights: Sequence[Foreign],
    bootstrap: bool,
    columns: Sequence[Ints] | None = None,
) -> list[Tree]:
    """Those of a model, given the weights of each and, in Bagging, its columns of X.

    They get the branches that `ccp_alpha` cut, if each seed grows those again below the same
    splits. That shows which features were drawn there, and which leaves came first. The judge
    trusts them no more than the rest.
    """
    pairs = list(zip(members, weights, strict=True))
    trees = [read_tree(member, classes, own if bootstrap else None) for member, own in pairs]
    first = members[0]
    hides_choices = draws_features(first) or first.max_leaf_nodes or first.splitter == "random"
    if first.ccp_alpha and hides_choices and isinstance(first.random_state, numbers.Integral):
        trees = [
            replace(trees[t], grown=_grown(member, X[:, columns[t]] if columns else X, y, own))
            for t, (member, own) in enumerate(pairs)
        ]
        places = (tree.grown and numbers_in(tree.grown.shape, tree.shape) for tree in trees)
        if not all(isinstance(own, np.ndarray) for own in places):
            trees = [replace(tree, grown=None) for tree in trees]
    return [*map(_in_all_columns, trees, columns)] if columns else trees


def _in_all_columns(tree: Tree, features: Ints) -> Tree:
    """Its own features are numbered among those that it was given."""
    feature = np.where(tree.shape.is_leaf, 0, features[tree.shape.feature])
    grown = tree.grown and _in_all_columns(tree.grown, features)
    return replace(tree, shape=replace(tree.shape, feature=feature), grown=grown)


def _grown(fitted: Foreign, X: Foreign, y: Foreign, weights: Foreign) -> Tree:
    again = copy.copy(fitted)
    again.ccp_alpha = 0.0
    again.class_weight = None  # the weights have that already
    with warnings.catch_warnings(action="ignore"):
        again.fit(X, y, sample_weight=weights)
    return replace(read_tree(again, getattr(again, "classes_", None)), claims=Claims())


def of_members(model: Foreign, members: list[Foreign]) -> Iterator[Restated]:
    """The parameters of each tree against what it fitted."""
    K = _n_classes(model)
    D = getattr(model, "_max_features", model.n_features_in_)
    if not getattr(model, "estimator_params", True):  # it was given a tree to copy
        yield from unlike_parameters(model.estimator_, members, model.estimator_.get_params())
    for t, member in enumerate(members):
        arrays = member.tree_
        place = None if member is model else t
        tried = features_to_try(member, D)
        asked = f"what max_features={member.max_features!r} comes to"
        yield Restated("draw.features", "max_features_", member.max_features_, asked, tried, place)
        for name, value, other_name, other_value in [
            ("n_classes_", getattr(member, "n_classes_", 1), "the number of classes_", K),
            ("tree_.n_classes", arrays.n_classes[0], "the number of classes_", K),
            ("tree_.n_features", arrays.n_features, "the number of its columns", D),
            ("its having rows", arrays.weighted_n_node_samples[0] > 0, "that of any tree", True),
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


def of_forest(forest: Foreign) -> Iterator[Restated]:
    """Its parameters against what it fitted, and against those of its trees."""
    members = forest.estimators_
    resampled = forest._n_samples_bootstrap is not None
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
        own = getattr(owner, name)
        theirs = [getattr(member, name) for member in members]
        facts = (
            Restated("forest.trees", f"the forest's {name}", own, "this tree's", value, t)
            for t, value in enumerate(theirs)
            if value is not own and name != "random_state"
        )
        if unlike := next((fact for fact in facts if not fact.agrees), None):
            yield unlike
