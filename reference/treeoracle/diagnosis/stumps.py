"""The nodes of a large tree, each as a small question of its own.

A mistaken formula is slow to judge. But which split is best in a node depends on that node's rows
alone, so the node can be judged as a stump: a tree of depth 1, grown on just those rows.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..exact.arrays import Ints
from ..model.claims import Claims
from ..model.model import Model
from ..model.rows import NodeRows
from ..model.shape import Shape
from ..model.traversal import depth_of
from ..model.tree import Tree
from .question import Question

SOUND_SPLITS = 30  # about so many are tried, beside all the nodes that fail


def can_be_taken_apart(question: Question) -> bool:
    """Not if a node depends on the rest of its tree, through a box, a draw or pruning."""
    model = question.model
    options = model.options
    is_local = options.criterion.needs_labels and options.max_features == "all"
    is_whole = model.is_one_tree and depth_of(model.trees[0].shape) > 1  # and not a stump already
    return is_local and is_whole and not options.prunes


def stumps(question: Question) -> Iterator[Question]:
    """The failing nodes, the lightest first since they refute cheaply, and then some sound ones."""
    [tree] = question.truth.trees
    data = question.problem.dataset.data
    rows = NodeRows(question.truth.routes[0], data, np.arange(len(data)))
    faults = {fault.node: fault for fault in question.faults}
    sound = [node for node in np.flatnonzero(~tree.shape.is_leaf).tolist() if node not in faults]
    failing = sorted(faults, key=tree.counts.weight)
    for node in failing + sound[:: 1 + len(sound) // SOUND_SPLITS]:
        if tree.counts.weight(node):
            own = (faults[node],) if node in faults else ()
            yield replace(_stump(question, node, rows.of(node)), faults=own)


def _stump(question: Question, node: int, rows: Ints) -> Question:
    """The node's test above leaves, on the node's rows. It states no values."""
    [tree] = question.truth.trees
    n_children = len(tree.shape.children(node))
    shape = Shape.of([tree.shape.test(node)] + [None] * n_children, range(1, 1 + n_children))

    options = replace(question.model.options, max_depth=1)
    if options.min_gain:  # a gain is per training row, and there are now fewer
        share = tree.counts.weight(node) / tree.counts.weight(0)
        options = replace(options, min_gain=float(options.min_gain / share))
    model = Model(
        options,
        (Tree.stating(shape, Claims()),),
        question.model.schema,
        conventions=question.model.conventions,
    )
    return question.asking(model, question.problem.dataset.take(rows))
