"""Checking all that a subject states beside its splits. In reading order:

    truth       a tree with what its rows give, and the ranges that a stated number may lie in
    measured    such trees, from the one table of sums
    nodes       what the nodes state: counts, votes, probabilities and other numbers
    model       what is stated of the model as a whole

The rest runs only if the subject has such a thing to check:

    faults      the rulings on counts, votes, boxes and facts that are not the true ones
    regression  the values and impurities of regression trees
    impurities  those of decision trees, and the importances
    densities   the ranges of the densities of leaves
    votes       what the subject's own trees answer
    answers     what the subject answers to queries
    priors      the class counts of a generative classifier
    out_of_bag  what a forest states of the rows that its trees did not draw
"""
