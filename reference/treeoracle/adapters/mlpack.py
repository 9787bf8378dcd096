"""mlpack's decision tree: a DecisionTree, or the model that decision_tree_train returns."""

import importlib
import re
from typing import Any

import numpy as np

from ..errors import InputError
from ..fast.route import find_nodes
from ..formats.node_reader import read_shape
from ..formats.tree_writer import TREE_FORMAT
from ..inputs.dataset import Dataset
from ..spec.node import Ints
from . import Export
from .tasks import Task, lacks, rejections
from .training import Training, Unsupported, expect_labels, refuse

mlpack = importlib.import_module("mlpack")

DEFAULT_LEAF_SIZE, DEFAULT_GAIN = 20, 1e-7
NO_GAIN = 1e-300  # minimum_gain_split must be positive, and this vanishes in any sum
CONVENTIONS = {"zero_gain_optional": True}
WEIGHTLESS = "rows of weight 0, which mlpack counts and takes thresholds from"
REORDERS = "mlpack reorders the arrays that it trains on, unless copy_all_inputs=True"
FIELD = re.compile(r'"(vecSize|splitDimension|dimensionType|elem)": ([^\s,]+)')


def export(model: Any, training: Training) -> Export:
    wrapped = hasattr(model, "_DecisionTreeModel")
    tree = model._DecisionTreeModel if wrapped else model
    refuse({"an unfitted DecisionTree": tree is None})
    if type(tree).__name__ != "DecisionTreeModelType":
        raise Unsupported(f"cannot judge mlpack's {type(model).__name__}: pass a decision tree")
    nodes, is_categorical = _read(tree)
    refuse({"categorical features": any(is_categorical), "an unfitted model": not is_categorical})
    dataset = training.read(None)
    K = max(len(node.get("probabilities", ())) for node in nodes)
    expect_labels(dataset, K, f"labels other than the model's 0 to {K - 1}")
    refuse({WEIGHTLESS: not dataset.weights.all()})
    document = {"format": TREE_FORMAT, "n_features": len(is_categorical), "nodes": nodes}
    document |= {"classes": list(range(K)), "conventions": CONVENTIONS}
    if wrapped:
        document |= _parameters(model)
    unchecked = () if wrapped else _assumptions(training)
    if training.weights is not None:
        unchecked += (f"that X, y and the weights still belong together: {REORDERS}",)
    elif dataset.data.shape[1] == len(is_categorical) and _is_half_reordered(nodes, dataset, K):
        raise InputError(f"X and y no longer belong together: {REORDERS}")
    return Export(document, training.X, dataset.weights, unchecked=unchecked)


def _parameters(model: Any) -> dict[str, Any]:
    gain = model.minimum_gain_split or DEFAULT_GAIN
    # It is measured per row of the node, and a later feature must also win by that much.
    refuse(
        {f"a minimum_gain_split above {DEFAULT_GAIN}, which is no min_gain": gain > DEFAULT_GAIN}
    )
    options = {
        "min_samples_leaf": model.minimum_leaf_size or DEFAULT_LEAF_SIZE,
        "max_depth": model.maximum_depth - 1 if model.maximum_depth else None,  # the root is at 1
    }
    return {"options": options, "conventions": CONVENTIONS | {"least_gain": gain}}


def _assumptions(training: Training) -> tuple[str, ...]:
    assumed = {
        "min_samples_leaf": (
            f"minimum_leaf_size is taken to be 1, though mlpack's default is {DEFAULT_LEAF_SIZE}; "
            "state it as options={'min_samples_leaf': size}"
        ),
        "max_depth": (
            "maximum_depth is taken to be unset; state it as options={'max_depth': depth - 1}"
        ),
    }
    gaps = [text for option, text in assumed.items() if option not in training.stated]
    gaps.append("minimum_gain_split is taken to be negligible")
    return tuple(f"an option that the model does not record: {gap}" for gap in gaps)


def _is_half_reordered(nodes: list[dict[str, Any]], dataset: Dataset, K: int) -> bool:
    """Has training sorted the caller's X by leaf but not y, or y but not X?"""
    leaves = find_nodes(read_shape(nodes, {}), dataset.data)
    labels = np.array(dataset.classes, np.int64)[dataset.labels]
    stated = np.zeros((len(nodes), K))
    for leaf, size in zip(*np.unique(leaves, return_counts=True), strict=True):
        stated[leaf] = size * np.array(nodes[leaf]["probabilities"])

    def fits(places: Ints) -> bool:
        return np.allclose(np.bincount(places * K + labels, minlength=stated.size), stated.flat)

    in_order = np.sort(leaves)  # the nodes are numbered from left to right
    if np.array_equal(leaves, in_order):
        return not fits(leaves) and np.allclose(np.bincount(labels, minlength=K), stated.sum(0))
    return fits(in_order) and not fits(leaves)


def _read(tree: Any) -> tuple[list[dict[str, Any]], list[bool]]:
    """The nodes, and for each feature whether it is categorical.

    The serialised tree is nested, and `get_cpp_params` would parse it by recursion. In its text a
    node opens with its number of children; they follow, and then its own fields.
    """
    text, _, info = tree._get_cpp_params().decode().rpartition('"info"')
    nodes: list[dict[str, Any]] = []
    unfinished: list[dict[str, Any]] = []
    for field, value in FIELD.findall(text):
        if field == "vecSize":
            if unfinished:
                unfinished[-1].setdefault("children", []).append(len(nodes))
            nodes.append({})
            unfinished.append(nodes[-1])
        elif field == "splitDimension":
            node = unfinished.pop()
            node |= {"feature": int(value)} if "children" in node else {}
        elif "children" in node:  # a split keeps its threshold where a leaf keeps its shares
            node |= {"threshold": float(value)} if field == "elem" else {}
        elif field == "dimensionType":  # which shares its storage with the majority class
            node["prediction"] = int(value)
        else:
            node.setdefault("probabilities", []).append(float(value))
    flags = re.findall("true|false", info.partition("]")[0])
    return nodes, [flag == "true" for flag in flags]


def answer(task: Task) -> dict[str, Any]:
    task.allow(["gini"], ["max_depth", "min_samples_leaf"])
    options = task.recipe().options
    lacks({"no labels, for which it takes the last column": task.labels is None})
    lacks({WEIGHTLESS: task.has_weight(lambda w: (w == 0) & w.any())})
    model = mlpack.DecisionTree(
        check_input_matrices=True,
        copy_all_inputs=True,
        maximum_depth=0 if options.max_depth is None else min(options.max_depth, 2**30) + 1,
        minimum_gain_split=NO_GAIN,
        minimum_leaf_size=min(options.min_samples_leaf, 2**30),
    )
    answers = {}
    with rejections(RuntimeError, ValueError, TypeError, IndexError):
        weights = None if task.weights is None else np.reshape(task.weights, (-1, 1))
        model.fit(training=task.data, labels=task.labels, weights=weights)
        if task.queries is not None:
            answers["predictions"] = model.predict(task.queries.copy()).tolist()
            answers["probabilities"] = model.predict_proba(task.queries.copy()).tolist()
    return {"nodes": _read(model._DecisionTreeModel)[0], "conventions": CONVENTIONS} | answers
