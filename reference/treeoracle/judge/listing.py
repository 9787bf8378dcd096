"""The candidates of one node, listed from its rows alone."""

import numpy as np

from ..exact.arrays import Floats, Mask
from ..exact.rationals import exactly
from ..model.proposals import Ranking
from ..spec.node import Node
from ..spec.options import Options
from ..spec.splits import PRESENT, OneOf
from ..spec.subsets import order_suffices, subsets_of


def list_candidates(node: Node, options: Options, features: Mask) -> Ranking:
    """Those of these features, none of them ranked."""
    chosen = features.nonzero()[0]
    gaps: list[Floats] = [np.zeros((3, 0))]
    subsets: dict[int, OneOf] = {}
    n_listed = 0
    for j in chosen.tolist():
        if j not in options.nominal:
            own = _cuts(node.data[:, j], options.min_samples_leaf)
        elif options.is_multiway:
            _, n_rows = np.unique(node.data[:, j], return_counts=True)
            own = np.zeros((3, int(len(n_rows) > 1 and options.enough_rows(n_rows))))
        else:
            tests = _subsets(node, j, options)
            subsets |= dict(enumerate(tests, n_listed))
            own = np.zeros((3, len(tests)))
        gaps.append(own)
        n_listed += own.shape[1]
    below, above, side = np.concatenate(gaps, axis=1)
    feature = chosen.repeat([own.shape[1] for own in gaps[1:]])
    return Ranking(feature, below, above, np.full(n_listed, np.nan), 0, side > 0, subsets)


def _cuts(x: Floats, least: int) -> Floats:
    """A column for each that leaves enough rows: below, above, and 1 if NaN goes left."""
    x = np.sort(np.fmin(x, PRESENT))  # which takes the place of NaN
    n_left = (x[:-1] != x[1:]).nonzero()[0] + 1
    cuts = np.array([x[n_left - 1], x[n_left], np.zeros(len(n_left))])
    if x[-1] == PRESENT and len(n_left):  # [missing.candidates]
        cuts = np.append(cuts, cuts[:, :-1] + [[0], [0], [1]], axis=1)
        n_left = np.append(n_left, n_left[:-1] + (len(x) - n_left[-1]))
    return cuts.compress(np.minimum(n_left, len(x) - n_left) >= least, axis=1)


def _subsets(node: Node, j: int, options: Options) -> list[OneOf]:
    """Under `weightless_rows_count` a value may have no weight, and so no mean. It goes right."""
    assert node.labels is not None
    weighs = exactly(node.row_weights).wholes > 0
    if weighs.all() or not order_suffices(node.labels, options):
        return subsets_of(node, j, options)
    values = set(node.data[:, j].tolist())
    sides = (set(test.left) for test in subsets_of(node.subset(weighs), j, options))
    return [partition(j, side, values - side) for side in sides]


def partition(j: int, these: set[float], those: set[float]) -> OneOf:
    """As it is listed: in ascending order, with the least value on the left."""
    return OneOf(j, *sorted(tuple(sorted(side)) for side in (these, those)))
