"""Growing a tree on a stack."""

from collections.abc import Iterator

import numpy as np

from ..exact.rationals import Amount
from .decision import make_decision_split_node
from .density import make_density_split_node
from .draws.features import choose_features
from .draws.generator import child_key
from .node import Node, Stop
from .options import Options
from .splits import NOBODY, Observer


def grow(root: Node, options: Options) -> Node:
    """Split `root`, then its children, until only leaves are left."""
    for _ in turns([root], root.weight(), options):
        pass
    return root


def turns(
    stack: list[Node], N: Amount, options: Options, observer: Observer = NOBODY
) -> Iterator[Node]:
    """The stack loop, which yields each node once it is split or left a leaf [growth.stack].

    The stack is last in, first out, and the left child goes on first. There is no recursion,
    so a tree may be as deep as it has rows.
    """
    while stack:
        node = stack.pop()
        n_labels = 0 if node.labels is None else len(np.unique(node.labels))
        node.stop = reason_to_stop(len(node.data), n_labels, node.depth, options)
        if node.stop is None:
            node.feature_indices = choose_features(node, N, options)
            if options.criterion.needs_labels:
                make_decision_split_node(node, node.feature_indices, options, N, observer)
            else:
                make_density_split_node(node, N, node.feature_indices, options, observer)
            for i, child in enumerate(node.children):
                child.depth, child.key = node.depth + 1, child_key(node.key, i)
                stack.append(child)
        yield node


def reason_to_stop(n_rows: int, n_labels: int, depth: int, options: Options) -> Stop | None:
    """The first rule that ends growth before any search, if one does."""
    if options.criterion.is_pure(n_labels):
        return Stop.PURE
    if n_rows < options.min_samples_split:
        return Stop.MIN_SAMPLES_SPLIT
    if options.max_depth is not None and depth >= options.max_depth:
        return Stop.MAX_DEPTH
    return None
