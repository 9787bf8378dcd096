"""Keeping a model's file in proportion to its nodes."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..model.counts import Counts
from ..model.model import Model
from ..model.ranges import offsets
from ..model.shape import Kind
from ..model.tree import Tree
from .limits import check_size
from .tree_writer import to_document

MOST_COUNTS_PER_NODE = 100  # on average, in a tree that has a million counts or more


def bounded_document(model: Model) -> dict[str, Any]:
    """A deep tree with a class for each row has rows^2 / 2 counts. Its thresholds go without."""
    check_size("the model", sum(len(tree.shape) for tree in model.trees), "nodes")
    if model.schema.n_classes <= MOST_COUNTS_PER_NODE:
        return to_document(model)
    document: dict[str, Any] = to_document(replace(model, trees=tuple(map(_thin, model.trees))))
    for tree in document.get("trees", [document]):
        for node in tree["nodes"]:
            if node.get("counts") == {}:
                del node["counts"]
    return document


def _thin(tree: Tree) -> Tree:
    if tree.counts.n_classes.sum() <= max(10**6, MOST_COUNTS_PER_NODE * len(tree.shape)):
        return tree
    answers = tree.shape.kind != Kind.AT_MOST
    kept = tree.counts.take(np.flatnonzero(answers))
    first = offsets(np.where(answers, tree.counts.n_classes, 0))
    return replace(tree, counts=Counts(first, kept.label, kept.count, kept.unit))
