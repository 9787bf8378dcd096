"""What a grown tree says about a row."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from ..exact.arrays import Floats
from .boxes import contains
from .criteria import Criterion
from .node import Node


def find_node(root: Node, x: Floats) -> Node:
    """The node that answers for the row x.

    That is a leaf, or a nominal split that never saw the row's value [nominal.unseen].
    """
    node = root
    while node.test is not None:
        [branch] = node.test.branch(x[[node.test.feature]])
        if branch < 0:
            break
        node = node.children[branch]
    return node


def answer(root: Node, x: Floats, criterion: Criterion, n_classes: int) -> list[Fraction]:
    """A probability for each class, or else one density or one value.

    Outside the root's box the density is 0 [density.outside].
    """
    if root.box is not None and not contains(root.box, x):
        return [Fraction(0)]
    node = find_node(root, x)
    summary = criterion.summary(node)
    if criterion.has_classes:  # those that the node lacks have a probability too
        summary = tuple(node.weight(np.asarray(node.labels) == c) for c in range(n_classes))
    return criterion.leaf(summary, root.weight(), node.box)


def vote(amounts: Sequence[int | Fraction]) -> int:
    """The class with the most; among equals, the first [leaf.vote].

    >>> vote([1, 3, 3])
    1
    """
    return max(range(len(amounts)), key=lambda c: amounts[c])
