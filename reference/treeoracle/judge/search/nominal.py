"""The candidates of nominal features. With just two values, their one candidate is a plain cut.

Either kind is turned into segments of runs, so that the formulas need know nothing of it. A split
by value has a segment for each child. A subset is a cut, once the values are put in some order.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from ...exact.arrays import Floats, Ints, Mask
from ...model.ranges import spans
from ...model.shape import Kind
from ...spec.splits import ByValue, OneOf, Test
from ...spec.subsets import MOST_VALUES, order_suffices
from .candidates import Candidates
from .runs import CHUNK, Runs, added_up, bounds_of, cuts_in
from .totals import whole_segments

if TYPE_CHECKING:
    from .search import Search


def partition(j: int, these: Iterable[float], those: Iterable[float]) -> OneOf:
    """A subset split as it is listed: in ascending order, with the least value on the left."""
    return OneOf(j, *sorted(tuple(sorted(side)) for side in (these, those)))


def needs_listing(search: Search, runs: Runs, bounds: Ints, segment: Ints) -> Mask:
    """Which segments are dealt with here. `segment` has that of each cut."""
    n_cuts = np.bincount(segment, minlength=len(bounds) - 1)
    is_nominal = np.isin(search.columns.feature[runs.number[bounds[:-1]]], search.options.nominal)
    return np.asarray(is_nominal & (n_cuts > search.formula.has_the_rules_candidates))


def candidates(search: Search, runs: Runs) -> Iterator[Candidates]:
    """Those of some whole segments."""
    if search.options.is_multiway:
        yield _by_value(search, runs)
        return
    bounds = bounds_of(runs.node * len(search.columns.number) + search.columns.column[runs.number])
    waiting: list[Ordered] = []
    n_waiting = 0
    for start, stop in pairwise(bounds.tolist()):
        for ordered in _in_each_order(search, runs.take(np.arange(start, stop))):
            waiting.append(ordered)
            n_waiting += len(ordered.ranks) * (stop - start)
            if n_waiting > CHUNK:
                yield _subsets(search, waiting)
                waiting = []
                n_waiting = 0
    if waiting:
        yield _subsets(search, waiting)


def _by_value(search: Search, runs: Runs) -> Candidates:
    """[nominal.children]"""
    bounds = bounds_of(runs.node * len(search.columns.value) + runs.number)
    node = runs.node[bounds[:-1]]
    number = runs.number[bounds[:-1]]
    first = bounds_of(node * len(search.columns.number) + search.columns.column[number])[:-1]
    sums = whole_segments(search.formula, runs, bounds)
    return _wide(search, node[first], number[first], sums, first)


def _wide(search: Search, node: Ints, number: Ints, sums: Ints, first: Ints) -> Candidates:
    """Splits by value, given all their children's sums, and where each split's begin.

    Adding c errors rounds c - 1 times, so the size grows with c.
    """
    error, size = search.formula.error(sums, None)
    n_children = np.diff(first, append=len(error))
    scores = np.add.reduceat(error, first), np.add.reduceat(size, first) * (1 + n_children / 256)
    is_allowed = search.formula.allows(sums) & (sums[0] >= search.options.min_samples_leaf)
    is_legal = np.logical_and.reduceat(is_allowed, first)
    feature = search.columns.feature[number]

    def test(item: int) -> Test:
        x = search.rows(node.item(item)).values(feature.item(item))
        return ByValue(feature.item(item), tuple(np.unique(x).tolist()))

    no_sums = np.zeros((len(sums), len(node)), np.int64)
    ranges = search.ranges(scores, is_legal)
    listed = np.full(len(node), search.listed(test)), np.arange(len(node))
    return Candidates(node, feature, number, number, no_sums, no_sums, *ranges, is_legal, *listed)


class Ordered:
    """One segment, with some orders of its k values. Each cut in each order is a candidate.

    `ranks` is (orders, k). Values of one rank stay together, so a row of 0 and 1 is one partition.
    """

    def __init__(self, search: Search, runs: Runs, ranks: Ints) -> None:
        self.runs = runs
        self.ranks = ranks
        numbers, self.value_of_run = np.unique(runs.number, return_inverse=True)
        feature = search.columns.feature.item(numbers[0])
        self.listing = search.listed(partial(_test, feature, search.columns.value[numbers], ranks))


def _test(j: int, values: Floats, ranks: Ints, item: int) -> Test:
    """An item is k times its order, and the last rank that goes left."""
    order, last = divmod(item, len(values))
    goes_left = ranks[order] <= last
    return partition(j, values[goes_left].tolist(), values[~goes_left].tolist())


def _in_each_order(search: Search, runs: Runs) -> Iterator[Ordered]:
    """[subset.candidates], in parts of a bearable size."""
    numbers = np.unique(runs.number)
    rows = search.rows(runs.node.item(0))
    labels = search.formula.y[rows.entries][rows.has_weight]
    if len(numbers) > MOST_VALUES or order_suffices(labels, search.options):
        ranks = _by_mean(search, runs, numbers)
    else:
        ranks = _all_partitions(len(numbers))
    step = 1 + 8 * CHUNK // len(runs.node)
    for first in range(0, len(ranks), step):
        yield Ordered(search, runs, ranks[first : first + step])


@lru_cache(maxsize=MOST_VALUES)
def _all_partitions(k: int) -> Ints:
    """The binary digits of each even number from 2 up to 2^k. So the least value is always left."""
    return np.arange(2, 2**k, 2)[:, None] >> np.arange(k) & 1


def _by_mean(search: Search, runs: Runs, numbers: Ints) -> Ints:
    """The order of the exact means [subset.ordering]. If all are equal every partition ties, and
    the first has the least value alone on the left. So that one is listed in any case.
    """
    digits = search.formula.digits
    weight = digits.wholes(runs.sums, 0)
    if search.options.criterion.has_classes:
        amount = weight * (runs.label == runs.label[weight.argmax()])
    else:
        amount = digits.wholes(runs.sums, 1)
    first = runs.number.searchsorted(numbers)
    W = np.maximum(np.add.reduceat(weight, first), 1)
    # Unequal quotients differ by at least 1 / W^2, so with that many binary digits they stay apart.
    means = (np.add.reduceat(amount, first) << 2 * int(W.max()).bit_length()) // W
    ranks = np.unique(means, return_inverse=True)[1]
    if ranks[0] in (0, ranks.max()) and ranks[0] not in ranks[1:]:
        return ranks[None]
    return np.array([ranks, numbers > numbers[0]])


def _subsets(search: Search, segments: list[Ordered]) -> Candidates:
    """Each order of each segment becomes a segment of its own, with ranks in place of values."""
    runs = Runs.join([segment.runs for segment in segments])
    n_orders = np.array([len(segment.ranks) for segment in segments])
    lengths = np.array([len(segment.runs.node) for segment in segments])
    owner = np.arange(len(segments)).repeat(n_orders)  # of each order
    first = (lengths.cumsum() - lengths)[owner]
    source = spans(first, lengths[owner])
    rank = np.hstack([segment.ranks[:, segment.value_of_run].ravel() for segment in segments])
    sizes = len(owner), int(rank.max()) + 1, int(runs.label.max()) + 1
    places = np.arange(len(owner)).repeat(lengths[owner]), rank, runs.label[source]
    keys = np.ravel_multi_index(places, sizes)
    keys, sums = added_up(keys, runs.sums[:, source], math.prod(sizes))
    order, rank, label = np.unravel_index(keys, sizes)
    ordered = Runs(order, rank, label, sums)

    bounds = bounds_of(ordered.node)
    cut, order = cuts_in(ordered.number, bounds)
    left, right = search.formula.sides(ordered, bounds, order, cut)
    enough_rows = np.minimum(left[0], right[0]) >= search.formula.options_of(None).min_samples_leaf
    least = runs.number[first[order]]
    found = search.in_two(runs.node[first[order]], (least, least), left, right, enough_rows)
    k = np.array([segment.ranks.shape[1] for segment in segments])[owner[order]]
    listing = np.array([segment.listing for segment in segments])[owner[order]]
    own_order = order - (n_orders.cumsum() - n_orders)[owner[order]]
    item = own_order * k + ordered.number[cut - 1]
    return found._replace(listing=listing, item=item)


def add_own_splits(search: Search, own: Candidates) -> None:
    """Put right the items of `Search.own` that are nominal splits with more than two values."""
    walk = search.walk
    shape = walk.shape
    nodes = np.flatnonzero((shape.kind >= Kind.BY_VALUE.value) & (walk.n_rows > 0))
    least = np.full(len(shape), np.inf)
    np.fmin.at(least, shape.owner, walk.lowest[shape.child])
    number = search.columns.number_of(search.columns.first_column[shape.feature], least)

    subsets = nodes[shape.kind[nodes] == Kind.ONE_OF.value]
    own.below[subsets] = own.above[subsets] = number[subsets]
    own.feature[subsets] = shape.feature[subsets]
    own.listing[subsets] = search.listed(partial(own_subset, search))
    own.item[subsets] = subsets

    if len(wide := nodes[shape.fan[nodes] > 2]):
        children = shape.child[spans(shape.first[wide], shape.fan[wide])]
        first = shape.fan[wide].cumsum() - shape.fan[wide]
        found = _wide(search, wide, number[wide], search.totals.sums[:, children], first)
        for field, values in zip(own, found, strict=True):
            field[..., wide] = values


def subset_order(search: Search, these: Candidates, those: Candidates, wanted: Mask) -> Ints:
    """For some pairs on one feature: -1 if the first comes earlier [subset.candidates], 1 if later.

    It is 0 if they are the same subset, or are no subsets.
    """
    order = np.zeros(len(wanted), np.int64)
    are_subsets = (those.listing > 0) & search.options.has_subsets
    for i in np.flatnonzero(wanted & are_subsets).tolist():
        this = getattr(search.test(these, i), "left", ())
        that = getattr(search.test(those, i), "left", ())
        order[i] = (this > that) - (this < that)
    return order


def own_subset(search: Search, node: int) -> OneOf:
    """A node's own subset split as it is listed, with only the values that the node has."""
    test = search.walk.shape.test(node)
    assert isinstance(test, OneOf)
    ranks = search.rows(node).values(test.feature).astype(np.int64)
    present = set(np.flatnonzero(np.bincount(ranks)).astype(np.float64).tolist())
    return partition(test.feature, present & set(test.left), present - set(test.left))
