"""Is this tree right, and if not, at which node and why? The answers are data; `show` words them.

Real trees are full of ties, so comparing with one golden tree is useless. The judge follows the
subject's own splits, and checks every node itself. It runs no line of `fast`, and has one way for
trees, forests and boosters. In reading order:

    problem    the question: a model, its training set, and the conventions that count
    samples    the rows that each tree was grown on
    walk       which rows reach each node
    search/    every candidate of every node, compared exactly with the node's own split
    rulings    the verdicts
    rule/      from that comparison to a verdict on the node
    claims/    whatever else the subject states
    batch      those parts, set up for a few trees at a time
    judgement  the order in which all this happens
    kinds      which judgement a subject gets
    result     the entry point, and what it returns

A PASS is *plain* if its report counts no node under rounding or a convention. It then means: each
split is legal, lies at its midpoint and is an exact optimum of its node; each leaf is ended by a
stop rule; each stated count is the true one, and each other number is within its last few bits.
What the subject does not state cannot be checked, and the report lists that.

The rest runs only for a subject that needs it:

    stated_samples  samples that a subject states, or that its conventions change
    misfits         conventions that cannot be judged for this subject
    renaming        a subject with its own classes or nominal values
    pruning/        `max_leaf_nodes` and `ccp_alpha`
    chance/         draws that no seed gives
    boosting/       a booster's gradients, and their doubts
    findings        a node that fails, as a report shows it
    evidence        the words and the rows of a finding
    grants          the conventions that would let a failing subject pass
"""
