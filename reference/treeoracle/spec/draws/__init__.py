"""Random draws: the rows of each tree, and the features of each node.

In reading order:

    generator  the random words, the keys, and the draws that are made from them
    features   which features take part in a node's draw
"""

from .generator import child_key, draw_bootstrap, draw_features, root_key, tree_key

__all__ = ["child_key", "draw_bootstrap", "draw_features", "root_key", "tree_key"]
