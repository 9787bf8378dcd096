"""The judge of boosters. Each round is recomputed from the subject's own earlier trees.

`gradients` gives every row a gradient and a hessian, each with a doubt, and `nodes` sends the rows
down a tree. `screen` scores all `candidates` in binary64, from histograms where it can. A node that
is not plainly right is `examine`d from its rows. `order` checks best-first growth, and `claims`
and `answers` whatever else the subject states.
"""
