"""The one rule: from a node, its candidates and an allowance to a verdict. In reading order:

    forms          what is wrong with a node whatever it scores: stop rules, children, threshold
    draws          which features competed
    plain          the verdict on all the nodes that need no allowance, such as exact optima

Any other node is examined, one by one:

    nodes          the verdict on such a node
    examination    is there a candidate that a right build must have preferred?
    allowances/    what a build need not see: hidden cuts, and scores within rounding
    costs          the gain that those excuses cost

Only some subjects need the rest:

    thresholds     the excuses for a threshold beside its midpoint
    sides          the order of nominal children, and the side for missing values
    known_draws    features that a seed draws, or that the nodes record
    unknown_draws  features of which only the number is known
    unstated       nodes below the subject's leaves, for pruning and for `merged_leaves`
    merging        the convention `merged_leaves`
"""
