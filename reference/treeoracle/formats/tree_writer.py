"""From a Model to the JSON of its file."""

import math

import numpy as np

from ..fast.answers import leaf_densities
from ..model.claims import Stated, Value
from ..model.dataset import Label, Schema
from ..model.model import Model
from ..model.shape import Kind
from ..model.tree import Tree
from .options import stated_options

TREE_FORMAT = "treeoracle-tree/1"
FOREST_FORMAT = "treeoracle-forest/1"
MOST_LISTED_CLASSES = 64  # beyond this, a node names only the classes that it holds

Object = dict[str, object]


def to_document(model: Model) -> Object:
    schema = model.schema
    header: Object = {
        "format": TREE_FORMAT if model.is_one_tree else FOREST_FORMAT,
        "options": stated_options(model.options),
        "n_features": schema.n_features,
        "feature_names": schema.feature_names and list(schema.feature_names),
        "label_name": schema.label_name,
        "weight_name": schema.weight_name,
        "classes": schema.classes and list(schema.classes),
        "class_counts": model.class_counts and list(model.class_counts),
        "out_of_bag_accuracy": model.out_of_bag_accuracy,
    }
    return {key: value for key, value in header.items() if value is not None} | trees_of(model)


def trees_of(model: Model) -> Object:
    """The part of a file that a reply has too."""
    trees = [tree_object(tree, model.schema) for tree in model.trees]
    return trees[0] if model.is_one_tree else {"trees": trees}


def tree_object(tree: Tree, schema: Schema) -> Object:
    shape = tree.shape
    first, child, value = shape.first.tolist(), shape.child.tolist(), shape.value.tolist()
    nodes: list[Object] = [{} for _ in range(len(shape))]
    for i, (kind, j, t) in enumerate(
        zip(*(a.tolist() for a in (shape.kind, shape.feature, shape.threshold)), strict=True)
    ):
        edges = slice(first[i], first[i + 1])
        if kind == Kind.AT_MOST:
            nodes[i] = {"feature": j, "threshold": t, "children": child[edges]}
        elif kind == Kind.BY_VALUE:
            values = [schema.categories[j][rank] for rank in value[edges]]
            nodes[i] = {"feature": j, "values": values, "children": child[edges]}
    for i, features in tree.drawn.items():
        nodes[i]["features"] = list(features)
    if (claims := tree.claims) is not None:  # a library's tree, which has no counts of its own
        _state(nodes, "count", claims.count)
        _state(nodes, "n_rows", claims.n_rows)
        _state(nodes, "impurity", claims.impurity)
        _state(nodes, "prediction", claims.prediction)
        for claim in claims.probabilities:
            _state(nodes, "probabilities", claim)
        return {"nodes": nodes} | (
            {} if claims.weights is None else {"weights": claims.weights.tolist()}
        )
    if tree.box is None:
        _state_classes(nodes, tree, schema.classes or ())
        return {"nodes": nodes}
    densities = leaf_densities(tree).tolist()
    for node, k, density in zip(nodes, tree.counts.total.tolist(), densities, strict=True):
        node["count"] = k
        if "children" not in node and density < math.inf:
            node["density"] = density
    return {"box": [corner.tolist() for corner in tree.box], "nodes": nodes}


def _state(nodes: list[Object], key: str, claim: Stated[Value]) -> None:
    for i, stated in zip(claim.nodes.tolist(), claim.values.tolist(), strict=True):
        nodes[i][key] = stated


def _state_classes(nodes: list[Object], tree: Tree, classes: tuple[Label, ...]) -> None:
    if len(classes) <= MOST_LISTED_CLASSES:
        counts = tree.counts.dense(np.arange(len(nodes)), len(classes)).tolist()
    else:
        counts = [{str(c): k for c, k in tree.counts.of(i).items()} for i in range(len(nodes))]
    for node, stated, c in zip(nodes, counts, tree.counts.majority.tolist(), strict=True):
        node["counts"] = stated
        if "threshold" not in node:
            node["prediction"] = classes[c]
