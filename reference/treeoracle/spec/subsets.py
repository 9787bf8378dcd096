"""The ways to part the values of a nominal feature in two."""

from collections import defaultdict
from fractions import Fraction
from itertools import accumulate, combinations

import numpy as np

from ..exact.arrays import Floats, Ints
from .node import Node
from .options import Options
from .splits import OneOf

MOST_VALUES = 16  # where every partition must be tried; they have 32,767 [subset.limit]


def subsets_of(node: Node, j: int, options: Options) -> list[OneOf]:
    """The candidates of feature j that can win, in their order [subset.candidates].

    The least value always goes left, so k values have 2^(k - 1) - 1 partitions.

    >>> node = Node(np.array([[0], [1], [2]]), np.array([0, 1, 2]))
    >>> [test.left for test in subsets_of(node, 0, Options())]
    [(0,), (0, 1), (0, 2)]
    """
    assert node.labels is not None
    values: list[float] = np.unique(node.data[:, j]).tolist()
    least, *others = values
    if others and order_suffices(node.labels, options):
        sides = [{least}, *_lowest_means(node, j, values, options)]
    else:
        sides = [{least, *more} for k in range(len(others)) for more in combinations(others, k)]
    lefts = {tuple(sorted(side if least in side else {*values} - side)) for side in sides}
    return [OneOf(j, left, tuple(sorted({*values} - {*left}))) for left in sorted(lefts)]


def order_suffices(labels: Ints | Floats, options: Options) -> bool:
    """Must every best partition part the lower means from the higher [subset.ordering]?

    The proof compares a partition with others, so it needs them all to be legal.
    """
    return options.min_samples_leaf == 1 and options.criterion.follows_the_mean(labels)


def _lowest_means(node: Node, j: int, values: list[float], options: Options) -> list[set[float]]:
    """The values with the lowest mean, those with the two lowest, and so on, but not all.

    If all means are equal there are none. Then every partition ties, and the first wins.
    """
    criterion = options.criterion
    by_mean: dict[Fraction, set[float]] = defaultdict(set)
    for value in values:
        # The answer of a leaf is its mean target or, first, its share of one of two classes.
        summary = criterion.summary(node, node.data[:, j] == value)
        by_mean[criterion.leaf(summary, node.weight(), None)[0]].add(value)
    groups = [by_mean[mean] for mean in sorted(by_mean)]
    return list(accumulate(groups[:-1], lambda lower, group: lower | group))
