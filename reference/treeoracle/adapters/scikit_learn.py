"""scikit-learn's DecisionTreeClassifier and RandomForestClassifier."""

import importlib
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ..formats.values import Json
from ..model.claims import Claims, Stated
from ..model.dataset import Dataset, Label, Schema
from ..model.model import Model
from ..model.shape import Shape
from ..model.tree import Tree
from ..spec.arrays import Ints
from ..spec.criteria import CRITERIA
from . import scikit_learn_claims as claims
from . import scikit_learn_options as parameters
from . import scikit_learn_samples as samples
from .export import Arguments, Export, Foreign, Unsupported, refuse, stated_tree
from .probes import with_answers
from .tasks import Task, lacks, rejections

base = importlib.import_module("sklearn.base")
ensemble = importlib.import_module("sklearn.ensemble")
trees = importlib.import_module("sklearn.tree")

VERSIONS = "1.4", "2"
GRANTS = {"min_gap": parameters.FEATURE_THRESHOLD}
SAME_NAME = ("max_depth", "min_samples_split", "min_samples_leaf", "max_features", "bootstrap")
RENAMED = {"min_gain": "min_impurity_decrease", "n_trees": "n_estimators", "seed": "random_state"}


def export(model: Foreign, arguments: Arguments) -> Export:
    members = _members(model)
    names = tuple(model.feature_names_in_.tolist()) if hasattr(model, "feature_names_in_") else None
    dataset = arguments.dataset(names, weighted=not samples.draws_by_weight(model))
    weights, classes = samples.row_weights(model, dataset), _classes(model, dataset)
    others: dict[str, Ints] = {}
    if hasattr(model, "estimators_"):
        exported, options = _forest(model, weights, classes)
    else:
        exported, options = [_tree(model, classes)], parameters.options_of(model, weights)
        if not (others := samples.bootstrap_of_member(model, dataset)):
            samples.expect_rows(exported[0], weights)
    schema = Schema(classes, {}, model.n_features_in_, names)
    conventions, pruning = parameters.conventions_of(members), parameters.pruning_of(members[0])
    whole = arguments.model(exported, options, conventions, schema, pruning)
    whole = replace(whole, restated=tuple(claims.restated(model, members)))
    if samples.resamples(model):
        whole = _with_bootstrap(whole, model, dataset, arguments.weights)
    if all(fact.agrees for fact in whole.restated):  # or else its own code may not even run
        whole = with_answers(whole, dataset.data, partial(claims.answers, model))
    return Export(whole, replace(dataset, weights=weights), others)


def _members(model: Foreign) -> list[Foreign]:
    """The model's trees, if it is one that can be judged."""
    name, is_tree = type(model).__name__, isinstance(model, trees.BaseDecisionTree)
    is_forest = isinstance(model, ensemble.RandomForestClassifier | ensemble.ExtraTreesClassifier)
    refuse({f"regression ({name})": isinstance(model, base.RegressorMixin)})
    if not is_tree and not is_forest:
        raise Unsupported(
            f"cannot judge a {name}: pass a DecisionTreeClassifier or a RandomForestClassifier"
        )
    refuse({f"an unfitted {name}": not hasattr(model, "tree_" if is_tree else "estimators_")})
    members = [model] if is_tree else list(model.estimators_)
    refuse({"a forest without trees": not members})
    refuse({"models of scikit-learn before 1.4": not hasattr(members[0], "monotonic_cst")})
    for tree in members:
        parameters.refuse_parameters(tree)
        totals = tree.tree_.weighted_n_node_samples
        leaves = totals[tree.tree_.children_left < 0]
        # Weights that do not add up are a fault of the tree's, and no reason to refuse it.
        fractional = (leaves % 1).any() and np.isclose(leaves.sum(), totals[0], 1e-9, 0)
        refuse({samples.FRACTIONAL: fractional, "a tree without rows": not leaves.any()})
    return members


def _classes(model: Foreign, dataset: Dataset) -> tuple[Label, ...]:
    """A forest numbers the classes 0.0, 1.0, ... for its members, which then know no others."""
    own, given = model.classes_, dataset.schema.classes or ()
    numbered = own.dtype.kind == "f" and np.array_equal(own, np.arange(len(given)))
    return given if numbered else tuple(own.tolist())


def _forest(model: Foreign, weights: Ints, classes: Sequence[Label]) -> tuple[list[Tree], Json]:
    members, settings, resampled = [], [], samples.resamples(model)
    for tree, own in zip(model.estimators_, samples.tree_weights(model, weights), strict=True):
        members.append(_tree(tree, classes, own if resampled else None))
        if model.warm_start or not samples.draws_by_weight(model):
            samples.expect_rows(members[-1], own)
        settings.append((parameters.options_of(tree, own), parameters.pruning_of(tree)))
    unlike = model.warm_start and any(other != settings[0] for other in settings)
    refuse({"a forest whose trees have different parameters (warm_start)": unlike})
    return members, {**settings[0][0], "n_trees": len(members), "bootstrap": resampled}


def _with_bootstrap(whole: Model, forest: Foreign, dataset: Dataset, weights: object) -> Model:
    restated, gaps = list(whole.restated), []
    if samples.draws_by_weight(forest):
        restated += samples.restated_chances(forest, dataset, weights)
        if weights is None and forest._sample_weight is not None:
            gaps.append("the weights by which it drew its rows; pass them as weights=")
    if hasattr(forest, "oob_score_") and (callable(forest.oob_score) or not forest.oob_score):
        gaps.append("oob_score_, which comes from the caller's own scorer or from an earlier fit")
    return replace(
        whole,
        resampling=samples.resampling(forest),
        out_of_bag=claims.out_of_bag(forest),
        restated=tuple(restated),
        unchecked=tuple(gaps),
    )


def _tree(tree: Foreign, classes: Sequence[Label], weights: Ints | None = None) -> Tree:
    """In the library's own order, so that a finding's node is an index into `tree_`."""
    arrays = tree.tree_
    children = np.column_stack([arrays.children_left, arrays.children_right])
    shape = Shape.binary(children[:, 0] >= 0, arrays.feature, arrays.threshold, children)
    nodes, shares = np.arange(len(shape)), arrays.value[:, 0]
    stated = Claims(
        count=Stated(nodes, arrays.weighted_n_node_samples),
        prediction=Stated(nodes, np.fromiter(classes, object)[shares.argmax(axis=1)]),
        probabilities=[Stated(nodes, shares)],
        weights=weights,
        impurity=Stated(nodes, arrays.impurity),
        n_rows=Stated(nodes, arrays.n_node_samples.astype(np.float64)),
    )
    return stated_tree(shape, stated)


def answer(task: Task) -> Json:
    model = _estimator(task)
    with rejections(ValueError, TypeError):
        model.fit(task.data, task.labels, sample_weight=task.weights)
        answers = {}
        if task.queries is not None:
            answers["predictions"] = model.predict(task.queries).tolist()
            answers["probabilities"] = model.predict_proba(task.queries).tolist()
    classes = model.classes_.tolist()
    if not hasattr(model, "estimators_"):
        answers["importances"] = model.feature_importances_.tolist()
        return task.reply([_tree(model, classes)], parameters.conventions_of([model]), **answers)
    drawn = samples.tree_weights(model, np.ones(task.n_rows, np.int64))
    pairs = zip(model.estimators_, drawn, strict=True)
    members = [_tree(tree, classes, own if model.bootstrap else None) for tree, own in pairs]
    conventions = replace(parameters.conventions_of(model.estimators_), features_unknown=True)
    return task.reply(members, conventions, **answers)


def _estimator(task: Task) -> Foreign:
    options, forest = task.options, "n_trees" in task.options
    criterion = str(options.get("criterion", "gini"))
    lacks({"density trees": criterion in CRITERIA and not CRITERIA[criterion].needs_labels})
    task.allow([criterion], [*SAME_NAME, *RENAMED])  # the library itself knows its criteria
    task.lacks_missing_values()
    task.lacks_beyond_float32()
    resampled = forest and options.get("bootstrap", True)
    lacks(
        {
            "max_depth 0": options.get("max_depth") == 0,
            "bootstrap without a forest": "bootstrap" in options and not forest,
            "negative weights, which it accepts": task.has_weight(lambda w: w < 0),
            "weights in a bootstrap, which it draws by": resampled and task.weights is not None,
        }
    )
    keywords = {RENAMED.get(key, key): _plain(value) for key, value in options.items()}
    seed = keywords.get("random_state", 0)
    keywords["random_state"] = seed % 2**32 if isinstance(seed, int) and seed > 0 else seed
    if keywords.get("max_features") == "all":
        keywords["max_features"] = None
    estimator = ensemble.RandomForestClassifier if forest else trees.DecisionTreeClassifier
    return estimator(**keywords)


def _plain(value: object) -> object:
    """JSON does not tell 1.0 from 1, but to the library the first is a fraction."""
    return int(value) if isinstance(value, float) and value.is_integer() else value
