"""Random draws: the rows of each tree, and the features of each node."""

from .generator import child_key, draw_bootstrap, draw_features, root_key, tree_key

__all__ = ["child_key", "draw_bootstrap", "draw_features", "root_key", "tree_key"]
