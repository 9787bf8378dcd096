"""What follows the search over thresholds: other kinds of split, and the last two stop rules."""

from collections.abc import Iterator, Sequence

import numpy as np

from .attributes import choose_attribute
from .node import Node, Stop
from .options import Options
from .splits import AtMost, ByValue, Observer, Split, Test
from .thresholds import thresholds_between


def final_choice(
    node: Node,
    j_min: int | None,
    t_min: float | None,
    features: Sequence[int],
    N: int,
    options: Options,
    observer: Observer,
) -> Test | None:
    """The best threshold, or a test of another kind that beats it; None for a leaf."""
    finalists = [
        None if j_min is None or t_min is None else AtMost(j_min, t_min),
        choose_attribute(node, [j for j in features if j in options.nominal], options, observer),
    ]
    splits = [split for test in finalists if test and (split := score(node, test, N, options))]
    if not splits:
        node.stop = Stop.NO_CANDIDATE
        return None
    best = min(splits, key=lambda split: (split.score, features.index(split.feature)))
    gain = options.criterion.gain(options.criterion.summary(node), best.score, N, node.box)
    if not options.enough_gain(gain):
        node.stop = Stop.MIN_GAIN
        return None
    return best.test


def split_by(node: Node, test: Test | None) -> tuple[Node, ...]:
    """Give `node` a child for each branch of a test, and return them. A leaf gets none."""
    if test is None:
        return ()
    branch = test.branch(node.data[:, test.feature])
    node.left, *middle, node.right = (node.subset(branch == i) for i in range(test.n_children))
    node.feature, node.other_test, node.middle = test.feature, test, tuple(middle)
    return node.children


def score(node: Node, test: Test, N: int, options: Options) -> Split | None:
    """Any test with its score in this node, or None if it is not legal there."""
    branch = test.branch(node.data[:, test.feature])
    if test.n_children < 2 or not options.enough_rows(np.bincount(branch)):
        return None
    children = [options.criterion.summary(node, branch == i) for i in range(test.n_children)]
    return options.criterion.split(test, children, N, node.box)


def legal_splits(node: Node, N: int, j: int, options: Options) -> Iterator[Split]:
    """The scored candidates of feature j, in the order in which they compete."""
    dj = np.unique(node.data[:, j])
    tests: list[Test]
    if j in options.nominal:
        tests = [ByValue(j, tuple(dj.tolist()))]
    else:
        tests = [AtMost(j, t) for t in thresholds_between(dj)]
    return filter(None, (score(node, test, N, options) for test in tests))
