"""The one rule: from a node, its candidates and an allowance to a verdict. In reading order:

    forms        what is wrong with a node whatever it scores: stop rules, children, sides
    thresholds   where a threshold lies in its gap
    draws        which features competed
    nodes        the verdict on every node. A split that is an exact optimum passes at once

Any other node is examined, one by one:

    examination  is there a candidate that a right build must have preferred?
    allowance    what a build need not see: hidden cuts, and scores within rounding
    rounding     the range of scores that floating point may give, for each criterion
    drift        how far sums of real numbers may stray
    orderings    the convention `ordered_subsets`
    unstated     nodes below the subject's leaves, for pruning and for `merged_leaves`
    merging      the convention `merged_leaves`
"""
