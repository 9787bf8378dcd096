"""YDF's CART and random forest.

Beside the four files that every library has, in reading order:

    columns  a table as YDF trains on it
    samples  the rows of each tree, drawn again from the seed
    pruning  CART's pruning by held-out rows
"""

VERSIONS = "0.17", "0.18"
