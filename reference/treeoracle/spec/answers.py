"""What a grown tree says about a row."""

from collections.abc import Sequence
from fractions import Fraction

from .boxes import contains, volume
from .node import Box, Floats, Node


def find_node(root: Node, x: Floats) -> Node:
    """The node that answers for the row x.

    That is a leaf, or a nominal split that never saw the row's value [nominal.unseen].
    """
    node = root
    while node.feature is not None:
        value = x[node.feature]
        if node.threshold is not None:
            node = node.children[0 if value <= node.threshold else 1]  # [threshold.left]
        elif value in node.values:
            node = node.children[node.values.index(value)]
        else:
            break
    return node


def shares(amounts: Sequence[int] | Sequence[Fraction]) -> list[Fraction]:
    """Each class's share of the total [leaf.probabilities]."""
    total = sum(amounts)
    return [Fraction(amount, total) for amount in amounts]


def vote(amounts: Sequence[int] | Sequence[Fraction]) -> int:
    """The class with the most; among equals, the first [leaf.vote].

    >>> vote([1, 3, 3])
    1
    """
    return max(range(len(amounts)), key=lambda c: amounts[c])


def probabilities(root: Node, x: Floats, n_classes: int) -> list[Fraction]:
    """A decision tree's answer: the class shares of the node that x reaches [leaf.counts]."""
    node = find_node(root, x)
    assert node.labels is not None
    return shares([node.weight(node.labels == c) for c in range(n_classes)])


def leaf_density(k: int, N: int, box: Box) -> Fraction:
    """k / (N V): a leaf spreads its share of the rows evenly over its box [leaf.density]."""
    return k / (N * volume(box))


def density(root: Node, x: Floats) -> Fraction:
    """A density tree's answer. Outside the root's box it is 0 [density.outside]."""
    leaf = find_node(root, x)
    assert root.box is not None and leaf.box is not None
    if not contains(root.box, x):
        return Fraction(0)
    return leaf_density(leaf.weight(), root.weight(), leaf.box)
