"""Choosing among nominal features, or attributes, each of which has a child per value."""

import math
from collections.abc import Iterable
from fractions import Fraction

import numpy as np

from ..exact.bits import Exact, total
from .criteria.impurity import ImpurityCriterion
from .node import Node
from .options import Options
from .splits import NOBODY, ByValue, Observer, Split

DEFAULTS = Options("entropy")


def choose_attribute(
    node: Node, attributes: Iterable[int], options: Options = DEFAULTS, observer: Observer = NOBODY
) -> ByValue | None:
    """The attribute whose children have the least weighted entropy [nominal.children].

        E_total = sum of (n_i / n) * E_i

    Under another criterion, its impurity takes the place of the entropy.

    >>> node = Node(np.array([[0, 0], [0, 1], [1, 0], [1, 1]]), np.array(["a", "b", "a", "b"]))
    >>> choose_attribute(node, [0, 1])
    ByValue(feature=1, values=(0, 1))
    """
    n, criterion = node.weight(), options.criterion
    E_min: Exact | float = math.inf
    best = None
    for j in attributes:
        assert isinstance(criterion, ImpurityCriterion)
        values = np.unique(node.data[:, j])
        rows = [node.data[:, j] == value for value in values]
        if len(values) < 2 or not options.allows(node, rows):
            continue
        test = ByValue(j, tuple(values.tolist()))
        children = tuple(criterion.summary(node, own) for own in rows)
        # The entropy of each child, and then their weighted total.
        E = [criterion.impurity(counts) for counts in children]
        weighted = [Fraction(node.weight(own), n) * E_i for own, E_i in zip(rows, E, strict=True)]
        E_total = total(weighted)
        observer.scored(Split(test, children, tuple(e * n * criterion.scale(n) for e in weighted)))
        if E_total < E_min:
            E_min, best = E_total, test
    return best
