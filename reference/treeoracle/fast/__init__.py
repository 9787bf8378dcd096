"""The same trees and answers as `spec`, sooner. No verdict rests on anything here.

All nodes of one depth, in all trees of a forest, are searched together. A *screen* gives every
candidate a merit in floating point, with a proven bound on its error. Candidates that provably
cannot win are dropped, and whatever is left in doubt is decided exactly. In reading order:

    grow         the loop over the depths
    samples      which trees grow together, and on which rows
    rows/        the table as ranks, and the rows of the nodes of one depth
    draws        bootstrap samples, and the features that each node draws
    search/      from a depth's nodes to their splits
    candidates/  candidates, and their children, as arrays
    cuts/        the sums on either side of every threshold
    screens/     the criteria in floating point
    grown        from the depths to trees
    nodes/       the real weights, values and errors of a grown tree's nodes
    pruning/     `max_leaf_nodes` and `ccp_alpha`
    boosting     the same grower, round after round
    answers      predictions
    importance   feature importances
"""
