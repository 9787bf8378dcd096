"""The same trees as `spec`, sooner. No verdict rests on anything here.

All nodes of one depth, in all trees of a forest, are searched together. The sums on either side of
each cut (`cuts`) come from a histogram in a large node (`histograms`, `runs`), and otherwise from a
sort (`groups`, `lanes`). A screen gives every cut a floating-point merit with a proven error bound
(`screens`). Cuts that provably cannot win are dropped (`scan`), and whatever is left in doubt is
decided exactly (`children`, `exact`, `search`). The real weights and the values of a finished
tree's nodes come from its rows (`measuring`).

Start at `grow`. What is done with finished trees is in `pruning`, `answers` and `importance`.
"""
