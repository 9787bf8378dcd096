"""Making leaves of the splits that `max_leaf_nodes` and `ccp_alpha` do not keep."""

from collections.abc import Collection, Sequence

from ...exact.bits import Exact
from ..node import Node, Stop
from ..options import Options
from .best_first import best_first
from .cost_complexity import splits_from_below, worths


def prune(root: Node, options: Options) -> Node:
    """Apply both rules to a grown tree, in place.

    Doing so twice changes nothing: what is left has few enough leaves, and each of its splits is
    worth what it was.
    """
    criterion = options.criterion
    N = root.weight()

    def gain(node: Node) -> Exact:
        """That of the node's own split, scored again from its children's rows."""
        assert node.test is not None
        summaries = [criterion.summary(child) for child in node.children]
        split = criterion.split(node.test, summaries, N, node.box)
        assert split is not None
        return criterion.gain(criterion.summary(node), split.score, N, node.box)

    if options.max_leaf_nodes is not None:
        kept = best_first(root, _children, gain, options.max_leaf_nodes)
        _keep_only(root, set(kept), Stop.BEST_FIRST)
    if options.ccp_alpha > 0:
        worth = worths(root, _children, gain, options.ccp_alpha)
        _keep_only(root, {node for node in worth if worth[node] > 0}, Stop.CCP_ALPHA)
    return root


def _children(node: Node) -> Sequence[Node]:
    """The rules take this as a function, so that they serve any form of tree."""
    return node.children


def _keep_only(root: Node, kept: Collection[Node], reason: Stop) -> None:
    """Make a leaf of every other split, and record the rule that did so."""
    for node in splits_from_below(root, _children):
        if node not in kept:
            node.set_split(None)
            node.stop = reason
