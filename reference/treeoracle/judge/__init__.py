"""Is this tree right, and if not, at which node and why? The answers are data; `show` words them.

Real trees are full of ties, so comparing with one golden tree is useless. The judge follows the
subject's own splits, and checks every node itself. It runs no line of `fast`, takes no sample of
the nodes, and has one way for trees, forests and boosters. In reading order:

    problem    the question: a model, its training set, and the conventions that count
    samples    the rows that each tree was grown on
    walk       which rows reach each node
    search/    every candidate of every node, compared exactly with the node's own split
    rule/      from that comparison to a verdict on the node
    claims/    whatever else the subject states
    batch      those parts, set up for a few trees at a time
    judgement  the order in which all this happens
    findings   the verdicts
    result     the entry point, and what it returns

So a plain PASS means: each split is legal, lies at its midpoint and is an exact optimum of its
node; each leaf is ended by a stop rule; and each number that the file states is the true one.

The rest runs only for a subject that needs it:

    stated_samples  samples that a subject states, or that its conventions change
    renaming        a subject with its own classes or nominal values
    pruning/        `max_leaf_nodes` and `ccp_alpha`
    chance/         draws that no seed gives
    boosting/       a booster's gradients, and their doubts
    evidence        the words and the rows of a finding
"""
