"""From the nodes of a level to their splits. In reading order:

search      each node's best candidate
scan        the candidates with their merits, less those that provably lose
exact       what floats leave in doubt, decided exactly
subsets     each nominal feature's best partition
splits      the winners as splits, and their children
usable      the features that a node may draw
leaf_limit  the same under `min_samples_leaf`, mostly without a sort
"""
