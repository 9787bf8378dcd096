"""The rules of `spec.pruning` on flat trees.

In reading order:

    gains     the gain of each split of a finished tree, exact or between bounds
    subtrees  the top of a tree
    rules     which splits are kept, and the path of subtrees that `ccp_alpha` can give
    budget    growing and pruning, without growing what `max_leaf_nodes` cannot keep
"""
