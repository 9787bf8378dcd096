"""mlpack's decision tree: a DecisionTree, or the model that decision_tree_train returns."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import numpy as np

from ...exact.arrays import Floats, Ints
from ...formats.values import Json
from ...judge.claims.truth import TrueTree
from ...judge.findings import Finding
from ...judge.result import Result
from ...model.claims import Answers
from ...model.conventions import Conventions
from ...model.dataset import Dataset, Schema
from ...model.errors import InputError
from ...model.routes import find_nodes
from ...model.shape import Shape
from ...model.traversal import depth_of, path_to
from ..export import (
    NEGLIGIBLE,
    Arguments,
    Assumption,
    Export,
    Foreign,
    Unsupported,
    expect_labels,
    refuse,
    under_rules,
)
from ..probes import with_answers
from .parameters import CONVENTIONS, DEFAULT_GAIN, DEFAULT_LEAF_SIZE
from .trees import classify, read_tree

REORDERS = "mlpack reorders the arrays that it trains on, unless copy_all_inputs=True"
DENSITY_TREE = "mlpack's density tree, which is not grown by the leave-one-out error"
NEGLIGIBLE_GAIN = (
    "minimum_gain_split, which the model does not record: it is taken to be negligible"
)


def _by_leaf_size(result: Result) -> Iterable[Finding]:
    """It can have been no larger than the smallest leaf."""
    tree = result.subject.trees[0]
    assert isinstance(tree, TrueTree)
    is_possible = tree.n_rows[tree.shape.is_leaf].min() > 1
    return under_rules("split.best", "growth.continue")(result) if is_possible else ()


def _by_depth(result: Result) -> Iterable[Finding]:
    """It can have stopped only the deepest leaves."""
    shape = result.subject.trees[0].shape
    leaves = under_rules("growth.continue")(result)
    return (leaf for leaf in leaves if len(path_to(shape, leaf.node)) == depth_of(shape))


ASSUMED = {  # of a bare model, unless the option is stated
    "min_samples_leaf": Assumption(
        f"minimum_leaf_size is taken to be 1, though mlpack's default is {DEFAULT_LEAF_SIZE}; "
        "state it as options={'min_samples_leaf': size}",
        _by_leaf_size,
    ),
    "max_depth": Assumption(
        "maximum_depth is taken to be unset; state it as options={'max_depth': depth - 1}",
        _by_depth,
    ),
}


def export(model: Foreign, arguments: Arguments) -> Export:
    wrapped = hasattr(model, "_DecisionTreeModel")
    fitted = model._DecisionTreeModel if wrapped else model
    refuse({"an unfitted DecisionTree": fitted is None})
    refuse({DENSITY_TREE: type(fitted).__name__ == "DTreeType"})
    if type(fitted).__name__ != "DecisionTreeModelType":
        raise Unsupported(f"cannot judge mlpack's {type(model).__name__}: pass a decision tree")
    tree, shares, D = read_tree(fitted)
    refuse({"an unfitted model": not D})
    dataset = arguments.dataset(arguments.frame(None, D))
    K = shares.shape[1]
    expect_labels(dataset, K, f"labels other than the model's 0 to {K - 1}")
    options, conventions = _parameters(model) if wrapped else ({}, CONVENTIONS)
    conventions = replace(conventions, cancellation=NEGLIGIBLE * (dataset.factors is not None))
    assumed = (
        [] if wrapped else [own for key, own in ASSUMED.items() if key not in arguments.options]
    )
    unchecked = () if wrapped else (*(own.text for own in assumed), NEGLIGIBLE_GAIN)
    if arguments.weights is not None:
        unchecked += (f"that X, y and the weights still belong together: {REORDERS}",)
    elif _is_half_reordered(tree.shape, shares, dataset):
        raise InputError(f"X and y no longer belong together: {REORDERS}")
    schema = Schema(tuple(range(K)), {}, D)
    exported = arguments.model([tree], options, conventions, schema, unchecked=unchecked)
    exported = with_answers(exported, dataset.data, partial(_answers, model))
    return Export(exported, dataset, assumptions=assumed)


def _answers(model: Foreign, queries: Floats) -> Answers:
    votes, shares = classify(model, queries)
    return Answers(queries, predictions=np.ravel(votes).astype(float), probabilities=shares)


def _parameters(model: Foreign) -> tuple[Json, Conventions]:
    gain = model.minimum_gain_split or DEFAULT_GAIN
    # It is measured per row of the node, and a later feature must also win by that much.
    refuse(
        {f"a minimum_gain_split above {DEFAULT_GAIN}, which is no min_gain": gain > DEFAULT_GAIN}
    )
    options = {
        "min_samples_leaf": model.minimum_leaf_size or DEFAULT_LEAF_SIZE,
        "max_depth": model.maximum_depth - 1 if model.maximum_depth else None,  # the root is at 1
    }
    return options, replace(CONVENTIONS, least_gain=gain)


def _is_half_reordered(shape: Shape, shares: Floats, dataset: Dataset) -> bool:
    """Has training sorted the caller's X by leaf but not y, or y but not X?"""
    leaves = (shape.is_leaf.cumsum() - 1)[find_nodes(shape, dataset.data)]
    K = shares.shape[1]
    labels = np.array(dataset.schema.classes, np.int64)[dataset.labels]
    stated = np.bincount(leaves, minlength=len(shares))[:, None] * shares

    def fits(places: Ints) -> bool:
        return np.allclose(np.bincount(places * K + labels, minlength=stated.size), stated.flat)

    in_order = np.sort(leaves)  # the nodes are numbered from left to right
    if np.array_equal(leaves, in_order):
        return not fits(leaves) and np.allclose(np.bincount(labels, minlength=K), stated.sum(0))
    return fits(in_order) and not fits(leaves)
