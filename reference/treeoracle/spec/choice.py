"""What follows the search over thresholds: other kinds of split, and the last two stop rules."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..exact.rationals import Amount
from .attributes import choose_attribute
from .missing import cuts_of, with_missing_side
from .node import Node, Stop
from .options import Options
from .splits import NOBODY, AtMost, ByValue, Observer, Split, Test
from .subsets import subsets_of


def final_choice(
    node: Node,
    j_min: int | None,
    t_min: float | None,
    features: Sequence[int],
    N: Amount,
    options: Options,
    observer: Observer,
) -> Test | None:
    """The best threshold, or a test of another kind that beats it; None for a leaf."""
    attributes = [j for j in features if j in options.nominal and options.is_multiway]
    finalists = [
        None if j_min is None or t_min is None else AtMost(j_min, t_min),
        choose_attribute(node, attributes, options, observer),
    ]
    splits = [split for test in finalists if test and (split := score(node, test, N, options))]
    for j in features:
        if j not in attributes and not options.is_plain(node, j):
            for split in legal_splits(node, N, j, options, observer):
                observer.scored(split)
                splits.append(split)
    if not splits:
        node.stop = Stop.NO_CANDIDATE
        return None
    best = min(splits, key=lambda split: (split.score, features.index(split.feature)))
    gain = options.criterion.gain(options.criterion.summary(node), best.score, N, node.box)
    if not options.enough_gain(gain):
        node.stop = Stop.MIN_GAIN
        return None
    if options.missing and isinstance(best.test, AtMost):
        return with_missing_side(best.test, node.data[:, best.feature])
    return best.test


def split_by(node: Node, test: Test | None) -> tuple[Node, ...]:
    """Give `node` a child for each branch of a test, and return them. A leaf gets none."""
    if test is None:
        return ()
    branch = test.branch(node.data[:, test.feature])
    node.left, *middle, node.right = (node.subset(branch == i) for i in range(test.n_children))
    node.feature, node.other_test, node.middle = test.feature, test, tuple(middle)
    node.threshold = test.threshold if isinstance(test, AtMost) else None
    return node.children


def score(node: Node, test: Test, N: Amount, options: Options) -> Split | None:
    """Any test with its score in this node, or None if it is not legal there."""
    branch = test.branch(node.data[:, test.feature])
    rows = [branch == i for i in range(test.n_children)]
    if len(rows) < 2 or not options.allows(node, rows):
        return None
    children = [options.criterion.summary(node, own) for own in rows]
    return options.criterion.split(test, children, N, node.box)


def legal_splits(
    node: Node, N: Amount, j: int, options: Options, observer: Observer = NOBODY
) -> Iterator[Split]:
    """The scored candidates of feature j, in the order in which they compete."""
    tests: Sequence[Test]
    if j not in options.nominal:
        tests = cuts_of(j, node.data[:, j])
    elif options.is_multiway:
        tests = [ByValue(j, tuple(np.unique(node.data[:, j]).tolist()))]
    else:
        tests = subsets_of(node, j, options)
    tests = observer.shortlist_tests(j, tests)
    return filter(None, (score(node, test, N, options) for test in tests))
