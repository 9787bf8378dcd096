"""Judging best-first growth [growth.best_first] and pruning [growth.ccp_alpha].

The rule for a node has let any leaf wait. Here each must be one that these two rules can leave.

    grown   the tree as it was before pruning, grown again unless the subject states it
    checks  one tree: the canonical one passes at once, and any other goes to the next three
    offers  what a right build may have seen at a node: its splits, and the range of each gain
    cost    was each branch worth keeping, and each cut one not?
    order   does some order of growth give this tree?
    stated  a subject that states its trees from before `ccp_alpha`
"""
