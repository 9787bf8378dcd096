"""Going up and down the nodes of one tree, whose root is node 0."""

from collections.abc import Callable, Iterator
from functools import wraps
from typing import TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from ..exact.arrays import Ints
from .assembly import splits_of
from .shape import Shape

Result = TypeVar("Result")


def once_per_shape(work: Callable[[Shape], Result]) -> Callable[[Shape], Result]:
    """Keep each result for as long as its shape lives. A result must not refer to its shape."""
    results: WeakKeyDictionary[Shape, Result] = WeakKeyDictionary()

    @wraps(work)
    def remembered(shape: Shape) -> Result:
        if shape not in results:
            results[shape] = work(shape)
        return results[shape]

    return remembered


def generations(shape: Shape) -> Iterator[tuple[Ints, Shape]]:
    """The nodes of each depth in turn, with their splits."""
    nodes = np.zeros(1, np.int64)
    while len(nodes):
        splits = splits_of(shape, nodes)
        yield nodes, splits
        nodes = splits.child


@once_per_shape
def depth_of(shape: Shape) -> int:
    """The number of edges from the root down to the deepest leaf."""
    return sum(1 for _ in generations(shape)) - 1


@once_per_shape
def parent_edges(shape: Shape) -> Ints:
    """The edge that leads to each node; -1 for the root."""
    edges = np.full(len(shape), -1)
    edges[shape.child] = np.arange(len(shape.child))
    return edges


def path_to(shape: Shape, node: int, most: int | None = None) -> list[int]:
    """The edges from the root down to a node, or the last `most` of them."""
    parent_edge = parent_edges(shape)
    edges: list[int] = []
    while node != 0 and len(edges) != most:
        edges.append(parent_edge.item(node))
        node = shape.owner.item(edges[-1])
    return edges[::-1]


def numbers_in(grown: Shape, shape: Shape) -> Ints | int:
    """Each node's number in the grown tree, or else the first node whose split is not there."""
    numbers = np.zeros(len(shape), np.int64)
    queue = [0]
    for node in queue:
        if children := shape.children(node):
            if shape.test(node) != grown.test(numbers.item(node)):
                return node
            numbers[children] = grown.children(numbers.item(node))
            queue += children
    return numbers
