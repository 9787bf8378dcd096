"""The one search: every candidate of every node, with its score pinned down exactly.

A child's error depends only on some sums over its rows. Those sums are exact. A formula turns them
into a float, which is within a proved distance of the true score, so most candidates are seen to
lose at once. Whatever is left is compared in exact arithmetic. In reading order:

    columns     each value of the table gets a number, in the order in which cuts compete
    digits      a row's numbers are cut into digits, so that int64 adds them up exactly
    runs        the sums of the rows that share a node and a value
    formulas/   from a child's sums to its error, with the bound on the floats and its proof
    totals      the sums of each whole node
    candidates  many splits, as arrays
    search      the cuts between runs, and each node's own split, as such candidates
    ties        the exact order of two candidates
    standings   how each feature's best candidate compares with a node's own split

Only some questions need the rest:

    gains       from a score to a gain, for `min_gain` and for pruning
    class_ties  the exact order of two candidates, from their classes' counts
    exact       one node's rows, and `spec`'s own word on any split of them
    nominal     the candidates of nominal features with more than two values
    listing     `spec`'s own candidates, which take the search's place under `exhaustive`
    node        one node with all its candidates, for a closer look
"""
