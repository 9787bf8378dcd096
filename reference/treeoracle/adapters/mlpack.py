"""mlpack's decision tree: a DecisionTree, or the model that decision_tree_train returns."""

import importlib
import re
from dataclasses import replace
from functools import partial

import numpy as np

from ..exact.arrays import Floats, Ints
from ..formats.values import Json
from ..model.claims import Answers, Claims, Stated
from ..model.conventions import Conventions, Grants
from ..model.dataset import Dataset, Schema
from ..model.errors import InputError
from ..model.routes import find_nodes
from ..model.shape import Shape
from ..model.tree import Tree
from ..spec.splits import AtMost
from .export import (
    NEGLIGIBLE,
    Arguments,
    Export,
    Foreign,
    Unsupported,
    expect_labels,
    refuse,
    stated_tree,
)
from .probes import with_answers
from .tasks import Task, lacks, rejections

mlpack = importlib.import_module("mlpack")

VERSIONS = "4.1", "5"
GRANTS: Grants = {"cancellation": NEGLIGIBLE}
DEFAULT_LEAF_SIZE, DEFAULT_GAIN = 20, 1e-7
NO_GAIN = 1e-300  # minimum_gain_split must be positive, and this vanishes in any sum
CONVENTIONS = Conventions(zero_gain_optional=True, weightless_rows_count=True)
REORDERS = "mlpack reorders the arrays that it trains on, unless copy_all_inputs=True"
DENSITY_TREE = "mlpack's density tree, which is not grown by the leave-one-out error"
FIELD = re.compile(r'"(vecSize|splitDimension|dimensionType|elem)": ([^\s,]+)')


def export(model: Foreign, arguments: Arguments) -> Export:
    wrapped = hasattr(model, "_DecisionTreeModel")
    fitted = model._DecisionTreeModel if wrapped else model
    refuse({"an unfitted DecisionTree": fitted is None})
    refuse({DENSITY_TREE: type(fitted).__name__ == "DTreeType"})
    if type(fitted).__name__ != "DecisionTreeModelType":
        raise Unsupported(f"cannot judge mlpack's {type(model).__name__}: pass a decision tree")
    tree, shares, D = _read(fitted)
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
    votes, shares = _classify(model, queries)
    return Answers(queries, predictions=np.ravel(votes).astype(float), probabilities=shares)


def _classify(model: Foreign, queries: Floats) -> tuple[Foreign, Foreign]:
    """Its votes and its probabilities. Before 4.8 one function trains and gives both."""
    if hasattr(model, "predict"):
        return model.predict(queries.copy()), model.predict_proba(queries.copy())
    votes, shares = (
        getattr(mlpack, name, mlpack.decision_tree)(
            input_model=model, test=queries.copy(), check_input_matrices=True
        )
        for name in ("decision_tree_classify", "decision_tree_probabilities")
    )
    return votes["predictions"], shares["probabilities"]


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


def _read(fitted: Foreign) -> tuple[Tree, Floats, int]:
    """The tree, the class shares of its leaves, and its number of features.

    The serialised tree is nested, and `get_cpp_params` would parse it by recursion. In its text a
    node opens with its number of children; they follow, and then its own fields.
    """
    text, _, info = fitted._get_cpp_params().decode().rpartition('"info"')
    is_categorical = re.findall("true|false", info.partition("]")[0])
    refuse({"categorical features": "true" in is_categorical})
    children: list[list[int]] = []
    fields: list[list[float]] = []  # per node: splitDimension, dimensionType, and each elem
    unfinished: list[int] = []
    node = 0
    for field, value in FIELD.findall(text):
        if field == "vecSize":
            if unfinished:
                children[unfinished[-1]].append(len(children))
            unfinished.append(len(children))
            children.append([])
            fields.append([])
        else:
            node = unfinished.pop() if field == "splitDimension" else node
            fields[node].append(float(value))
    # A split keeps its threshold where a leaf keeps its shares, and its type where the class is.
    tests = [
        AtMost(int(own[0]), own[2]) if c else None for own, c in zip(fields, children, strict=True)
    ]
    shape = Shape.of(tests, [child for own in children for child in own])
    leaves = shape.is_leaf.nonzero()[0]
    stated = np.array([fields[leaf] for leaf in leaves])
    votes = Stated(leaves, stated[:, 1].astype(np.int64).astype(object))
    claims = Claims(prediction=votes, probabilities=[Stated(leaves, stated[:, 2:])])
    return stated_tree(shape, claims), stated[:, 2:], len(is_categorical)


def answer(task: Task) -> Json:
    task.allow(["gini"], ["max_depth", "min_samples_leaf"])
    options = task.checked_options()
    lacks({"no labels, for which it takes the last column": task.labels is None})
    train = getattr(mlpack, "decision_tree_train", mlpack.decision_tree)
    answers = {}
    with rejections(RuntimeError, ValueError, TypeError, IndexError):
        model = train(
            training=task.data,
            labels=task.labels,
            weights=None if task.weights is None else np.reshape(task.weights, (-1, 1)),
            check_input_matrices=True,
            copy_all_inputs=True,
            maximum_depth=0 if options.max_depth is None else min(options.max_depth, 2**30) + 1,
            minimum_gain_split=NO_GAIN,
            minimum_leaf_size=min(options.min_samples_leaf, 2**30),
        )["output_model"]
        if task.queries is not None:
            votes, shares = _classify(model, task.queries)
            answers = {"predictions": votes.tolist(), "probabilities": shares.tolist()}
    conventions = replace(CONVENTIONS, cancellation=NEGLIGIBLE * bool(task.has_real_weights))
    return task.reply([_read(model)[0]], conventions, **answers)
