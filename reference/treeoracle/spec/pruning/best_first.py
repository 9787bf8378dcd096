"""Spending a limited number of leaves where they gain the most."""

import heapq
from collections.abc import Callable, Sequence
from itertools import count
from typing import TypeVar

from ...exact.bits import Exact

T = TypeVar("T")  # whatever stands for a node
Children = Callable[[T], Sequence[T]]  # none, for a leaf
Gain = Callable[[T], Exact | int]  # of a node's split [stop.min_gain]


def best_first(root: T, children: Children[T], gain: Gain[T], max_leaf_nodes: int) -> list[T]:
    """The splits that are kept, in the order in which they are made [growth.best_first].

    >>> tree = {"root": "ab", "a": "cd", "b": "ef"}
    >>> gains = {"root": 1, "a": 2, "b": 5}
    >>> best_first("root", lambda node: tree.get(node, ""), gains.get, max_leaf_nodes=3)
    ['root', 'b']
    """
    waiting: list[tuple[Exact | int, int, T]] = []  # a heap, which gives up its least entry first
    arrivals = count()

    def wait(leaf: T) -> None:
        """Queue a leaf that can be split. Among equal gains, the earlier arrival goes first."""
        if children(leaf):
            heapq.heappush(waiting, (-gain(leaf), next(arrivals), leaf))

    wait(root)
    kept = []
    n_leaves = 1
    while waiting and n_leaves < max_leaf_nodes:
        _, _, node = heapq.heappop(waiting)
        added = len(children(node)) - 1
        if n_leaves + added <= max_leaf_nodes:  # only a split with many children can fail this
            kept.append(node)
            n_leaves += added
            for child in children(node):
                wait(child)
    return kept
