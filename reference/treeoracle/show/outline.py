"""The part of a tree that fits in a picture or a notebook cell, and the words in each node."""

import heapq
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from ..model.rows import subtree_counts
from ..model.wording import count_of
from .text import Wording

MOST_CHILDREN = 12  # of one nominal split


@dataclass(frozen=True)
class Entry:
    node: int
    children: list["Entry"]  # those that are shown
    omitted: str  # what is left out below it, in words; empty if nothing is
    is_marked: bool  # is it wrong, or is one of those left out?


def caption(words: Wording, node: int) -> list[str]:
    """A node's number, its answer if it is a leaf, its rows and their impurity."""
    if words.tree.claims is None and words.tree.counts.total[node] == 0:  # in a wrong tree
        return [f"#{node}", "no rows"]
    answer = f" -> {words.answer(node)}" if words.shape.is_leaf[node] else ""
    lines = f"#{node}{answer}", words.contents(node), words.impurity(node)
    return [line for line in lines if line]


def outline(
    words: Wording,
    most_leaves: int,
    most_depth: int,
    top: int = 0,
    wrong: Collection[int] = (),
    lit: Collection[int] = (),
) -> Entry:
    """The nodes that are shown, from `top` down. They are shallow enough for recursion.

    The `lit` nodes and the ways to `wrong` ones are opened first, then those nearest the top.
    """
    shape = words.shape
    everything = np.arange(len(shape))
    sizes = subtree_counts(shape, everything >= 0)
    faults = subtree_counts(shape, np.isin(everything, list(wrong)))

    shown: dict[int, list[int]] = {}
    queue = [(False, 0, top)]
    leaves = 1
    while queue:
        _, depth, node = heapq.heappop(queue)
        children = shape.children(node)[:MOST_CHILDREN]
        if children and depth < most_depth and leaves + len(children) - 1 <= most_leaves:
            shown[node] = children
            leaves = leaves + len(children) - 1
            for child in children:
                heapq.heappush(queue, (not (faults[child] or child in lit), depth + 1, child))

    def entry(node: int) -> Entry:
        children = shown.get(node, [])
        hidden = shape.children(node)[len(children) :]
        n_failing = faults[hidden].sum()
        omitted = f"+ {count_of(int(sizes[hidden].sum()), 'node')}" if hidden else ""
        omitted += f", {n_failing:,} failing" if n_failing else ""
        return Entry(node, [*map(entry, children)], omitted, node in wrong or n_failing > 0)

    return entry(top)
