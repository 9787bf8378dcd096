"""The features that compete at a node."""

from ...exact.rationals import Amount
from ..choice import legal_splits
from ..node import Node
from ..options import Options
from .generator import draw_features


def choose_features(node: Node, N: Amount, options: Options) -> tuple[int, ...]:
    """All D features, or D_try of those that have a legal split here [draw.features]."""
    D = node.data.shape[1]
    if options.max_features == "all":
        return tuple(range(D))
    usable = [j for j in range(D) if any(legal_splits(node, N, j, options))]
    return draw_features(usable, options.features_to_try(D), node.key)
