"""From a Record to the dict of its file."""

import copy
import math
from typing import Any

import numpy as np

from ..errors import InputError, brief
from ..fast.answers import Densities
from ..flat import LEAF, FlatTree
from ..inputs.recipe import Recipe
from ..record import Record
from .files import FilePath, json_lines, write_file

TREE_FORMAT = "treeoracle-tree/1"
FOREST_FORMAT = "treeoracle-forest/1"
MOST_LISTED_CLASSES = 64  # beyond this, a node names only the classes that it holds


def to_document(record: Record) -> dict[str, Any]:
    if record.stated is not None:
        return copy.deepcopy(dict(record.stated))
    single = record.recipe.kind == "tree"
    header = {
        "format": TREE_FORMAT if single else FOREST_FORMAT,
        "options": stated_options(record.recipe),
        "n_features": record.n_features,
        "feature_names": record.feature_names and list(record.feature_names),
        "label_name": record.label_name,
        "weight_name": record.weight_name,
        "classes": record.classes and list(record.classes),
        "class_counts": record.class_counts and list(record.class_counts),
        "out_of_bag_accuracy": record.out_of_bag_accuracy,
    }
    trees = [_tree(tree, record) for tree in record.trees]
    stated = {key: value for key, value in header.items() if value is not None}
    return stated | (trees[0] if single else {"trees": trees})


def stated_options(recipe: Recipe) -> dict[str, Any]:
    options, plan = recipe.options, recipe.plan
    stated: dict[str, Any] = {
        key: getattr(options, key)
        for key in ("criterion", "max_depth", "min_samples_split", "min_samples_leaf", "min_gain")
    }
    if options.nominal:
        stated["nominal"] = list(options.nominal)
    if recipe.box is not None:
        stated["box"] = [corner.tolist() for corner in recipe.box]
    if options.max_features != "all" or recipe.kind != "tree":
        stated |= {"max_features": options.max_features, "seed": plan.seed}
    if recipe.kind != "tree":
        stated |= {"n_trees": plan.n_trees, "bootstrap": plan.bootstrap}
    if recipe.kind == "generative":
        stated["generative"] = True
    return stated


def _tree(tree: FlatTree, record: Record) -> dict[str, Any]:
    shape = tree.shape
    first, child, value = shape.first.tolist(), shape.child.tolist(), shape.value.tolist()
    nodes: list[dict[str, Any]] = []
    for i, (j, t) in enumerate(zip(shape.feature.tolist(), shape.threshold.tolist(), strict=True)):
        edges = slice(first[i], first[i + 1])
        if j == LEAF:
            nodes.append({})
        elif j in record.categories:
            values = [record.categories[j][rank] for rank in value[edges]]
            nodes.append({"feature": j, "values": values, "children": child[edges]})
        else:
            nodes.append({"feature": j, "threshold": t, "children": child[edges]})
    for i, features in tree.drawn.items():
        nodes[i]["features"] = list(features)
    if tree.box is None:
        _state_classes(nodes, tree, record.classes or ())
        return {"nodes": nodes}
    densities = Densities(tree).value.tolist()
    for node, k, density in zip(nodes, tree.counts.total.tolist(), densities, strict=False):
        node["count"] = k
        if "children" not in node and density < math.inf:
            node["density"] = density
    return {"box": [corner.tolist() for corner in tree.box], "nodes": nodes}


def _state_classes(nodes: list[dict[str, Any]], tree: FlatTree, classes: tuple[Any, ...]) -> None:
    if len(classes) <= MOST_LISTED_CLASSES:
        counts = tree.counts.dense(np.arange(len(nodes)), len(classes)).tolist()
    else:
        keys, first = [str(c) for c in range(len(classes))], tree.counts.first.tolist()
        labels, weights = [keys[c] for c in tree.counts.label.tolist()], tree.counts.count.tolist()
        runs = map(slice, first, first[1:])
        counts = [dict(zip(labels[run], weights[run], strict=True)) for run in runs]
    for node, stated, c in zip(nodes, counts, tree.counts.majority.tolist(), strict=True):
        node["counts"] = stated
        if "threshold" not in node:
            node["prediction"] = classes[c]


def to_text(record: Record) -> str:
    if record.is_member:
        raise InputError("this tree was grown on its forest's sample; save the whole forest")
    for values in (record.classes or (), *record.categories.values()):
        for value in values:
            if not isinstance(value, str | int | float):
                raise InputError(f"a file holds text and numbers as labels, but not {brief(value)}")
    try:
        return json_lines(to_document(record)) + "\n"
    except (ValueError, TypeError) as error:
        raise InputError(f"JSON cannot hold this tree: {error}") from None


def save(record: Record, path: FilePath) -> None:
    write_file(path, to_text(record))
