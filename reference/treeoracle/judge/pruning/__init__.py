"""Judging best-first growth [growth.best_first] and pruning [growth.ccp_alpha].

The walk has let any node be a leaf. Here each leaf must be one that these two rules can leave.

    regrowth  grows again what was cut, unless the subject states it
    offers    what a right build may have seen at a node: its splits, and the range of each gain
    cost      was each branch worth keeping, and each cut one not?
    order     does some order of growth give this tree?
    checks    one tree: the canonical one passes at once, and any other goes to those two
    models    all trees, and those that a subject states from before pruning
"""
