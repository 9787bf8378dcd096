"""mlpack's decision tree: a DecisionTree, or the model that decision_tree_train returns."""

from dataclasses import replace
from functools import partial

import numpy as np

from ...exact.arrays import Floats, Ints
from ...formats.values import Json
from ...model.claims import Answers
from ...model.conventions import Conventions
from ...model.dataset import Dataset, Schema
from ...model.errors import InputError
from ...model.routes import find_nodes
from ...model.shape import Shape
from ..export import (
    NEGLIGIBLE,
    Arguments,
    Export,
    Foreign,
    Unsupported,
    expect_labels,
    refuse,
)
from ..probes import with_answers
from .parameters import CONVENTIONS, DEFAULT_GAIN, DEFAULT_LEAF_SIZE
from .trees import classify, read_tree

REORDERS = "mlpack reorders the arrays that it trains on, unless copy_all_inputs=True"
DENSITY_TREE = "mlpack's density tree, which is not grown by the leave-one-out error"


def export(model: Foreign, arguments: Arguments) -> Export:
    wrapped = hasattr(model, "_DecisionTreeModel")
    fitted = model._DecisionTreeModel if wrapped else model
    refuse({"an unfitted DecisionTree": fitted is None})
    refuse({DENSITY_TREE: type(fitted).__name__ == "DTreeType"})
    if type(fitted).__name__ != "DecisionTreeModelType":
        raise Unsupported(f"cannot judge mlpack's {type(model).__name__}: pass a decision tree")
    tree, shares, D = read_tree(fitted)
    refuse({"an unfitted model": not D})
    dataset, K = arguments.dataset(None), shares.shape[1]
    expect_labels(dataset, K, f"labels other than the model's 0 to {K - 1}")
    options, conventions = _parameters(model) if wrapped else ({}, CONVENTIONS)
    conventions = replace(conventions, cancellation=NEGLIGIBLE * (dataset.factors is not None))
    unchecked = () if wrapped else _assumptions(arguments)
    if arguments.weights is not None:
        unchecked += (f"that X, y and the weights still belong together: {REORDERS}",)
    elif dataset.data.shape[1] == D and _is_half_reordered(tree.shape, shares, dataset):
        raise InputError(f"X and y no longer belong together: {REORDERS}")
    exported = arguments.model([tree], options, conventions, Schema(tuple(range(K)), {}, D))
    exported = replace(exported, unchecked=unchecked)
    return Export(with_answers(exported, dataset.data, partial(_answers, model)), dataset)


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


def _assumptions(arguments: Arguments) -> tuple[str, ...]:
    assumed = {
        "min_samples_leaf": (
            f"minimum_leaf_size is taken to be 1, though mlpack's default is {DEFAULT_LEAF_SIZE}; "
            "state it as options={'min_samples_leaf': size}"
        ),
        "max_depth": (
            "maximum_depth is taken to be unset; state it as options={'max_depth': depth - 1}"
        ),
    }
    gaps = [text for option, text in assumed.items() if option not in arguments.options]
    gaps.append("minimum_gain_split is taken to be negligible")
    return tuple(f"an option that the model does not record: {gap}" for gap in gaps)


def _is_half_reordered(shape: Shape, shares: Floats, dataset: Dataset) -> bool:
    """Has training sorted the caller's X by leaf but not y, or y but not X?"""
    leaves, K = (shape.is_leaf.cumsum() - 1)[find_nodes(shape, dataset.data)], shares.shape[1]
    labels = np.array(dataset.schema.classes, np.int64)[dataset.labels]
    stated = np.bincount(leaves, minlength=len(shares))[:, None] * shares

    def fits(places: Ints) -> bool:
        return np.allclose(np.bincount(places * K + labels, minlength=stated.size), stated.flat)

    in_order = np.sort(leaves)  # the nodes are numbered from left to right
    if np.array_equal(leaves, in_order):
        return not fits(leaves) and np.allclose(np.bincount(labels, minlength=K), stated.sum(0))
    return fits(in_order) and not fits(leaves)
