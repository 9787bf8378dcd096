"""The learner: list a node's legal splits, and take the least.

N is the weight of the tree's whole training set.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from ..exact.arrays import Ints
from ..exact.rationals import Amount
from .boxes import cut_box
from .missing import cuts_of, with_missing_side
from .node import Node, Stop
from .options import Options
from .splits import AtMost, ByValue, Split, Test
from .subsets import subsets_of


def candidates(node: Node, j: int, options: Options) -> Sequence[Test]:
    """The tests that feature j offers, legal or not, in the order in which they compete."""
    x = node.data[:, j]
    if j not in options.nominal:
        return cuts_of(j, x)
    if options.is_multiway:
        return [ByValue(j, tuple(np.unique(x).tolist()))]
    return subsets_of(node, j, options)


def rows_of_children(node: Node, test: Test) -> list[Ints]:
    """The numbers of the rows that each child gets. One sort finds them, however many there are."""
    branch = test.branch(node.data[:, test.feature])
    order = branch.argsort(kind="stable")
    bounds = branch[order].searchsorted(np.arange(test.n_children + 1))
    return [order[start:stop] for start, stop in pairwise(bounds.tolist())]


def score(node: Node, test: Test, N: Amount, options: Options) -> Split | None:
    """Any test with its score in this node, or None if it is not legal there.

    A test is legal if it has two children or more, and the limits and the criterion allow each.
    """
    children = rows_of_children(node, test)
    if len(children) < 2 or not options.allows(node, children):
        return None
    summaries = [options.criterion.summary(node, rows) for rows in children]
    return options.criterion.split(test, summaries, N, node.box)


def legal_splits(node: Node, N: Amount, j: int, options: Options) -> Iterator[Split]:
    """The legal candidates of feature j with their scores, in the order in which they compete."""
    return filter(None, (score(node, test, N, options) for test in candidates(node, j, options)))


def least(splits: Iterable[Split]) -> Split | None:
    """The split with the lowest score [split.best], or None if there are no splits.

    Scores are exact, so a tie is a true tie, and `min` keeps the first of equals [ties.first].
    """
    return min(splits, key=lambda split: split.score, default=None)


def split_node(
    node: Node, features: Iterable[int], N: Amount, options: Options
) -> tuple[Node, ...]:
    """Give a node the best split on these features, and return its children: none for a leaf."""
    splits = (split for j in features for split in legal_splits(node, N, j, options))
    return take(node, least(splits), N, options)


def take(node: Node, best: Split | None, N: Amount, options: Options) -> tuple[Node, ...]:
    """Split a node by its best split, unless one of the last two stop rules makes it a leaf."""
    criterion = options.criterion
    if best is None:
        node.stop = Stop.NO_CANDIDATE
        return ()
    if not options.enough_gain(criterion.gain(criterion.summary(node), best.score, N, node.box)):
        node.stop = Stop.MIN_GAIN
        return ()

    test = best.test
    children = [node.child(i, rows) for i, rows in enumerate(rows_of_children(node, test))]
    node.set_split(test, children)
    if isinstance(test, AtMost):
        if options.missing:
            node.missing_left = with_missing_side(test, node.data[:, test.feature]).missing_left
        if node.box is not None:
            children[0].box, children[1].box = cut_box(node.box, test.feature, test.threshold)
    return node.children
