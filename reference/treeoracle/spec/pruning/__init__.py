"""Keeping only a part of a grown tree.

In reading order:

    best_first       the splits that `max_leaf_nodes` keeps
    cost_complexity  those that `ccp_alpha` keeps, and the path of all alphas
    trees            both, applied to a tree of Nodes

The rules ask only two things of a node: its children, and its split's gain. They are given these
as functions, so they serve for any form of tree.
"""
