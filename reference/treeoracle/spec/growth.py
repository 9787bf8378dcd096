"""Growing a tree on a stack."""

from .choice import split_node
from .draws.features import choose_features
from .node import Node, Stop
from .options import Options
from .pruning.trees import prune


def grow(root: Node, options: Options) -> Node:
    """Split `root`, then its children, until only leaves are left; then prune [growth.stack].

    The stack is last in, first out, and the left child goes on first. There is no recursion,
    so a tree may be as deep as it has rows.
    """
    N = root.weight()
    stack = [root]
    while stack:
        node = stack.pop()
        node.stop = reason_to_stop(len(node.data), node.n_labels, node.depth, options)
        if node.stop is None:
            node.feature_indices = choose_features(node, N, options)
            stack += split_node(node, node.feature_indices, N, options)
    return prune(root, options)


def reason_to_stop(n_rows: int, n_labels: int, depth: int, options: Options) -> Stop | None:
    """The first rule that ends growth before any search, if one does."""
    if options.criterion.is_pure(n_labels):
        return Stop.PURE
    if n_rows < options.min_samples_split:
        return Stop.MIN_SAMPLES_SPLIT
    if options.max_depth is not None and depth >= options.max_depth:
        return Stop.MAX_DEPTH
    return None
