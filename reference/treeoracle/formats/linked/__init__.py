"""Trees of linked objects: our own `Node`s, or any with `left`, `right`, `feature` and `threshold`.

Each node is put as a tree file would state it, and is then read as such.

    nodes      the links and the splits
    contents   what else a node holds: rows, labels, weights and its response
"""
