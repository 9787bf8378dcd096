"""What the trees share: the Node, the draw of features, and the way from the root to a leaf."""

import math
from fractions import Fraction

import numpy as np

from treeoracle.exact.arrays import Box, Column, Floats

Shares = dict[object, Fraction]  # the share of each class among some rows


class Node:
    """It starts empty, and growth sets these attributes. Any bare class would do as well."""

    data: Floats  # n rows of D features
    labels: Column  # in a decision tree: the class of each row
    box: Box  # in a density tree: the lower corner m and the upper corner M
    feature: int  # a split node asks: is x[feature] <= threshold?
    threshold: float
    left: "Node"  # for the rows that answer yes
    right: "Node"
    branches: dict[object, "Node"]  # a nominal split has instead a child for each value
    response: Shares | Fraction  # a leaf's answer: the classes' shares, or a density


def draw_features(usable: list[int], D: int, D_try: int | None) -> list[int]:
    """D_try of the usable features at random, none twice. By default, D_try is sqrt(D).

    Each node draws anew, so trees on the same rows differ, which is what a forest needs. A
    feature is usable if it offers a split. To draw others could end a branch by bad luck.
    """
    drawn = np.random.permutation(usable)[: D_try or math.isqrt(D)]
    return sorted(drawn.tolist())


def find_leaf(node: Node, x: Column) -> Node:
    """Answer each threshold's question for the row x, down to a node that asks none."""
    while hasattr(node, "threshold"):
        node = node.left if float(x[node.feature]) <= node.threshold else node.right
    return node
