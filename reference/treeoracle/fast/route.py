"""Sending many rows down a tree at once."""

import numpy as np

from ..flat import LEAF, Shape
from ..spec.node import Floats, Ints

CHUNK = 1 << 13  # rows that stay in the cache all the way down


def find_nodes(shape: Shape, data: Floats) -> Ints:
    """`spec.answers.find_node` for each row."""
    found = np.zeros(len(data), np.int64)
    if shape.feature[0] == LEAF:
        return found
    # An unseen nominal value takes edge -1, which here leads to an extra node, a leaf.
    child, feature = np.append(shape.child, -1), np.append(shape.feature, LEAF)
    for start in range(0, len(data), CHUNK):
        chunk = np.ascontiguousarray(data[start : start + CHUNK])
        rows = np.arange(0, chunk.size, chunk.shape[1])  # where each starts in the chunk
        nodes = np.zeros(len(rows), np.int64)
        features = feature.take(nodes)
        while len(rows):
            parents = nodes
            nodes = child.take(shape.follow(parents, chunk.take(rows + features)))
            features = feature.take(nodes)
            done = (features == LEAF).nonzero()[0]
            if len(done):
                ends = nodes[done]
                found[start + rows[done] // chunk.shape[1]] = np.where(
                    ends < 0, parents[done], ends
                )
                busy = (features != LEAF).nonzero()[0]
                rows, nodes, features = rows.take(busy), nodes.take(busy), features.take(busy)
    return found
