"""From a Model to the JSON of its file."""

import json
import math
from fractions import Fraction

import numpy as np

from ..exact.rationals import Amount
from ..exact.rounded import nearest
from ..model.claims import Stated, Value
from ..model.dataset import MAX_WEIGHT, Label, Schema
from ..model.densities import leaf_densities
from ..model.model import Model
from ..model.shape import Kind
from ..model.shares import dense_counts
from ..model.tree import Tree
from ..spec.criteria.poisson import Poisson
from ..spec.options import Options
from ..spec.splits import OneOf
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
        "class_counts": model.class_counts and [*map(_number, model.class_counts)],
        "initial_scores": model.initial_scores and list(model.initial_scores),
        "out_of_bag_accuracy": model.out_of_bag_accuracy,
    }
    return {key: value for key, value in header.items() if value is not None} | trees_of(model)


def trees_of(model: Model) -> Object:
    """The part of a file that a reply has too."""
    trees = [tree_object(tree, model.schema, model.options) for tree in model.trees]
    for stated, tree in zip(trees, model.trees, strict=True):
        if tree.grown is not None:
            stated["grown"] = tree_object(tree.grown, model.schema, model.options)["nodes"]
    return trees[0] if model.is_one_tree else {"trees": trees}


def tree_object(tree: Tree, schema: Schema, options: Options) -> Object:
    shape = tree.shape
    first, child, value = shape.first.tolist(), shape.child.tolist(), shape.value.tolist()
    missing_left = shape.sends_missing_left.tolist()
    nodes: list[Object] = [{} for _ in range(len(shape))]
    for i, (kind, j, t) in enumerate(
        zip(*(a.tolist() for a in (shape.kind, shape.feature, shape.threshold)), strict=True)
    ):
        edges = slice(first[i], first[i + 1])
        if kind == Kind.AT_MOST:
            nodes[i] = {"feature": j, "threshold": t, "children": child[edges]}
            if options.missing:
                nodes[i]["threshold"] = t if math.isfinite(t) else json.dumps(t)
                nodes[i]["missing"] = "left" if missing_left[i] else "right"
        elif isinstance(test := kind == Kind.ONE_OF and shape.test(i), OneOf):
            sides = [
                [schema.categories[j][int(v)] for v in side] for side in (test.left, test.right)
            ]
            nodes[i] = {"feature": j, "values": sides, "children": child[edges]}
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
        _state(nodes, "prediction", claims.value)
        for claim in claims.probabilities:
            _state(nodes, "probabilities", claim)
        return {"nodes": nodes} | (
            {} if claims.weights is None else {"weights": claims.weights.tolist()}
        )
    if tree.fits is not None:
        fits = tree.fits.values.tolist(), tree.fits.deviations.tolist()
        for node, k, value, deviation in zip(nodes, _totals(tree), *fits, strict=True):
            node |= {"count": k, "prediction": value}
            if deviation < math.inf and not isinstance(options.criterion, Poisson):
                node["impurity"] = deviation
        return {"nodes": nodes}
    if tree.box is None:
        _state_classes(nodes, tree, schema.classes or ())
        return {"nodes": nodes}
    densities = leaf_densities(tree).tolist()
    for node, k, density in zip(nodes, _totals(tree), densities, strict=True):
        node["count"] = k
        if "children" not in node and density < math.inf:
            node["density"] = density
    return {"box": [corner.tolist() for corner in tree.box], "nodes": nodes}


def _number(weight: Amount) -> int | float:
    """A sum of real weights is rounded once. Beyond binary64 it is a whole number in full."""
    if isinstance(weight, int) or (weight.denominator == 1 and weight <= MAX_WEIGHT):
        return int(weight)
    return rounded if (rounded := nearest(weight)) < math.inf else int(weight)


def _totals(tree: Tree) -> list[int | float]:
    totals: list[int | float] = tree.counts.total.tolist()
    if tree.counts.count.dtype != object:
        return totals
    return [_number(tree.counts.weight(node)) for node in range(len(totals))]


def _state(nodes: list[Object], key: str, claim: Stated[Value]) -> None:
    for i, stated in zip(claim.nodes.tolist(), claim.values.tolist(), strict=True):
        nodes[i][key] = stated


def _state_classes(nodes: list[Object], tree: Tree, classes: tuple[Label, ...]) -> None:
    if len(classes) <= MOST_LISTED_CLASSES:
        counts = dense_counts(tree.counts, np.arange(len(nodes)), len(classes)).tolist()
        if tree.counts.count.dtype == object:
            counts = [[_number(Fraction(k) * tree.counts.unit) for k in own] for own in counts]
    else:
        counts = [
            {str(c): _number(k) for c, k in tree.counts.of(i).items()} for i in range(len(nodes))
        ]
    for node, stated, c in zip(nodes, counts, tree.counts.majority.tolist(), strict=True):
        node["counts"] = stated
        if "threshold" not in node:
            node["prediction"] = classes[c]
