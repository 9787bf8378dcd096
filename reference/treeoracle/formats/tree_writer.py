"""From a Model to the JSON of its file."""

import json
import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from ..exact.arrays import Ints
from ..exact.rationals import Amount
from ..exact.rounded import nearest
from ..model.claims import Claims, Stated
from ..model.dataset import MAX_WEIGHT, Label
from ..model.densities import leaf_densities
from ..model.model import Model
from ..model.shape import Kind, Shape
from ..model.shares import dense_counts
from ..model.tree import Tree
from ..spec.criteria.poisson import Poisson
from ..spec.splits import AtMost, ByValue, OneOf
from .limits import check_size
from .options import stated_options

TREE_FORMAT = "treeoracle-tree/1"
FOREST_FORMAT = "treeoracle-forest/1"
MOST_LISTED_CLASSES = 64  # beyond this, a node names only the classes that it holds
MOST_COUNTS_PER_NODE = 100  # on average, in a tree that has a million counts or more

Object = dict[str, Any]
Statement = tuple[str, Ints, Any]  # a key, the nodes that state it, and an array of their values


def to_document(model: Model) -> Object:
    """All that its file holds [file.tree]. What the model does not know is left out."""
    check_size("the model", model.n_nodes, "nodes")
    schema = model.schema
    header = {
        "format": TREE_FORMAT if model.is_one_tree else FOREST_FORMAT,
        "options": stated_options(model.options),
        "n_features": schema.n_features,
        "feature_names": schema.feature_names and list(schema.feature_names),
        "label_name": schema.label_name,
        "weight_name": schema.weight_name,
        "classes": schema.classes and list(schema.classes),
        "class_counts": model.class_counts and list(map(_number, model.class_counts)),
        "initial_scores": model.initial_scores and list(model.initial_scores),
        "out_of_bag_accuracy": model.out_of_bag_accuracy,
    }
    return {key: value for key, value in header.items() if value is not None} | trees_of(model)


def trees_of(model: Model) -> Object:
    """The part of a file that a reply has too."""
    trees = [_tree(tree, model) for tree in model.trees]
    return trees[0] if model.is_one_tree else {"trees": trees}


def _tree(tree: Tree, model: Model) -> Object:
    """A library's tree has no counts of its own, so it states only what the library claims."""
    nodes = [_split(tree.shape, node, model) for node in range(len(tree.shape))]
    for node, features in tree.drawn.items():
        nodes[node]["features"] = list(features)
    statements = _facts(tree, model) if tree.claims is None else _claims(tree.claims)
    for key, places, values in statements:
        for node, value in zip(places.tolist(), values.tolist(), strict=True):
            nodes[node][key] = value

    stated: Object = {}
    if tree.box is not None:
        stated["box"] = [corner.tolist() for corner in tree.box]
    stated["nodes"] = nodes
    if tree.claims is not None and tree.claims.weights is not None:
        stated["weights"] = tree.claims.weights.tolist()
    if tree.grown is not None:
        stated["grown"] = _tree(tree.grown, model)["nodes"]
    return stated


def _split(shape: Shape, node: int, model: Model) -> Object:
    """A node's test and children. A leaf has neither."""
    test = shape.test(node)
    if test is None:
        return {}
    if isinstance(test, AtMost):
        threshold = test.threshold if math.isfinite(test.threshold) else json.dumps(test.threshold)
        stated = {"feature": test.feature, "threshold": threshold, "children": shape.children(node)}
        if model.options.missing:
            stated["missing"] = "left" if test.missing_left else "right"
        return stated
    values = _values(test, model.schema.categories[test.feature])
    return {"feature": test.feature, "values": values, "children": shape.children(node)}


def _values(test: ByValue | OneOf, names: tuple[Label, ...]) -> list[object]:
    """For each child its nominal value, or a list of them. The test holds their ranks."""
    if isinstance(test, ByValue):
        return [names[int(rank)] for rank in test.values]
    return [[names[int(rank)] for rank in side] for side in (test.left, test.right)]


def _claims(claims: Claims) -> Iterator[Statement]:
    """What a library says of its nodes."""
    stated: list[tuple[str, Stated[Any]]] = [
        ("count", claims.count),
        ("n_rows", claims.n_rows),
        ("impurity", claims.impurity),
        ("prediction", claims.prediction),
        ("prediction", claims.value),
        *(("probabilities", claim) for claim in claims.probabilities),
    ]
    for key, claim in stated:
        yield key, claim.nodes, claim.values


def _facts(tree: Tree, model: Model) -> Iterator[Statement]:
    """What we know of the nodes of our own tree. JSON has no number for one that overflows."""
    criterion = model.options.criterion
    if criterion.has_classes:
        yield from _classes(tree, model.schema.classes or ())
        return
    every_node = np.arange(len(tree.shape))
    yield "count", every_node, _weights(tree.counts.total, tree.counts.unit)
    if tree.fits is None:
        densities = leaf_densities(tree)
        leaves = np.flatnonzero(tree.shape.is_leaf & (densities < math.inf))
        yield "density", leaves, densities[leaves]
        return
    yield "prediction", every_node, tree.fits.values
    if not isinstance(criterion, Poisson):
        finite = np.flatnonzero(tree.fits.deviations < math.inf)
        yield "impurity", finite, tree.fits.deviations[finite]


def _classes(tree: Tree, classes: tuple[Label, ...]) -> Iterator[Statement]:
    """The class counts, and the vote of each node where a query can end.

    A deep tree with a class for each row has rows^2 / 2 counts, so its thresholds go without.
    """
    answering = np.flatnonzero(tree.shape.kind != Kind.AT_MOST)
    is_too_many = tree.counts.n_classes.sum() > max(10**6, MOST_COUNTS_PER_NODE * len(tree.shape))
    counted = answering if is_too_many else np.arange(len(tree.shape))
    if len(classes) <= MOST_LISTED_CLASSES:
        counts = _weights(dense_counts(tree.counts, counted, len(classes)), tree.counts.unit)
    else:
        present = map(tree.counts.take(counted).of, range(len(counted)))
        counts = np.array([{str(c): _number(k) for c, k in node.items()} for node in present])
    yield "counts", counted, counts
    votes = tree.counts.take(answering).majority
    yield "prediction", answering, np.fromiter(classes, object)[votes]


def _weights(counts: Ints, unit: Amount) -> Any:
    """The true weights, given their multiples of the unit. Only real ones are held as objects."""
    if counts.dtype != object:
        return counts
    return np.vectorize(lambda count: _number(Fraction(count) * unit), [object])(counts)


def _number(weight: Amount) -> int | float:
    """A sum of real weights is rounded once. Beyond binary64 it is a whole number in full."""
    if isinstance(weight, int) or (weight.denominator == 1 and weight <= MAX_WEIGHT):
        return int(weight)
    rounded = nearest(weight)
    return rounded if rounded < math.inf else int(weight)
