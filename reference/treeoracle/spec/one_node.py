"""The learner for one node, under the names that courses give its steps.

`treeoracle.core` has functions of the same names with their formulas written out. These take
`Options`, and so every criterion, limit and kind of split.
"""

from collections.abc import Iterable
from dataclasses import replace

from ..exact.rationals import Amount
from .boxes import volume
from .choice import least, legal_splits, split_node
from .node import Node
from .options import Options
from .splits import Test

BY_GINI = Options("gini")
BY_ENTROPY = Options("entropy")
BY_LOO = Options("loo")


def make_decision_split_node(
    node: Node, feature_indices: Iterable[int], options: Options = BY_GINI, N: Amount | None = None
) -> tuple[Node, ...]:
    """Give a node with labels its best split, and return its children: none for a leaf.

    N, the weight of the whole training set, matters only to `min_gain`. It defaults to the node's.

    >>> import numpy as np
    >>> node = Node(data=np.array([[0.0], [1.0], [2.0]]), labels=np.array([0, 0, 1]))
    >>> left, right = make_decision_split_node(node, [0])
    >>> node.threshold, left.labels.tolist(), right.labels.tolist()
    (1.5, [0, 0], [1])
    """
    return split_node(node, feature_indices, N or node.weight(), options)


def make_density_split_node(
    node: Node, N: Amount, feature_indices: Iterable[int], options: Options = BY_LOO
) -> tuple[Node, ...]:
    """Give a node with a box its best split, and return its children: none for a leaf.

    >>> import numpy as np
    >>> node = Node(np.array([[10.0], [12.0], [13.0]]), box=(np.array([10.0]), np.array([13.0])))
    >>> left, right = make_density_split_node(node, 3, [0])
    >>> node.threshold, [corner.tolist() for corner in left.box]
    (11.0, [[10.0], [11.0]])
    """
    if node.box is None or volume(node.box) <= 0:
        raise ValueError("the node's box has no volume")
    return split_node(node, feature_indices, N, options)


def choose_attribute(
    node: Node, attributes: Iterable[int], options: Options = BY_ENTROPY
) -> Test | None:
    """Of these nominal features, the best to give a child for each value [nominal.children].

    The node is left as it is.

    >>> import numpy as np
    >>> node = Node(np.array([[0, 0], [0, 1], [1, 0], [1, 1]]), np.array(["a", "b", "a", "b"]))
    >>> choose_attribute(node, [0, 1])
    ByValue(feature=1, values=(0, 1))
    """
    by_value = replace(options, nominal=tuple(attributes), nominal_splits="multiway")
    N = node.weight()
    best = least(split for j in by_value.nominal for split in legal_splits(node, N, j, by_value))
    return best.test if best else None
