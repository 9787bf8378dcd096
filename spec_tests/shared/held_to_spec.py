"""Checks of `fast` against `spec` that several test files share."""

from fractions import Fraction
from itertools import chain, compress

import numpy as np

from helpers import level_order
from treeoracle.exact.rounded import nearest
from treeoracle.fast.candidates.candidates import Candidates
from treeoracle.fast.cuts import histograms
from treeoracle.fast.draws import bootstrap
from treeoracle.fast.rows.levels import Level
from treeoracle.fast.rows.table import Table
from treeoracle.fast.search.scan import Scan
from treeoracle.fast.search.search import Search
from treeoracle.fast.search.splits import split
from treeoracle.fast.search.usable import usable_features
from treeoracle.model.ranges import offsets
from treeoracle.model.samples import draw_sample
from treeoracle.spec.choice import least, legal_splits, score, take
from treeoracle.spec.splits import AtMost, ByValue


def assert_same(roots, model):
    for root, tree in zip(roots, model.trees, strict=True):
        nodes = level_order(root)
        assert [tree.shape.test(i) for i in range(len(tree.shape))] == [n.test for n in nodes]
        for i, node in enumerate(nodes):
            summary = model.options.criterion.summary(node)
            assert tree.counts.weight(i) == node.weight()
            if tree.fits is None:
                assert tuple(tree.counts.of(i).values()) == summary
            else:
                assert tree.fits.of(i) == summary
                assert tree.fits.values[i] == nearest(summary.value)
                assert tree.fits.deviations[i] == nearest(summary.deviation)


def roots_of(dataset, options):
    return Level.roots(Table(dataset), options, [draw_sample(dataset, options, 0, [], bootstrap)])


def descend(level, splits):
    """The children of any splits, by way of the routing that a finished tree uses."""
    entries = np.flatnonzero(~splits.is_leaf[level.node])
    node = level.node[entries]
    edge = splits.follow(node, level.table.dataset.data[level.row[entries], splits.feature[node]])
    sizes = np.bincount(edge, minlength=len(splits.child))
    return level.descend(splits, entries[edge.argsort(kind="stable")], offsets(sizes)[:-1], sizes)


def force_histograms(monkeypatch, columns=slice(None), fewest_rows=1):
    monkeypatch.setattr(histograms, "PER_LEVEL", 0)
    monkeypatch.setattr(histograms, "ADDING", 0)

    def plan(self, summands, n):
        return np.arange(self._table.D)[columns], fewest_rows

    monkeypatch.setattr(histograms.Histograms, "_plan", plan)


def is_quick(case):
    """Exact logarithms of numbers with hundreds of digits take seconds to compare."""
    sizes = (np.log2(abs(case[key][case[key] != 0])) for key in {"weights", "targets"} & {*case})
    is_rational = case["options"]["criterion"] not in ("entropy", "poisson")
    return is_rational or all(np.ptp(own) < 80 and abs(own).max() < 80 for own in sizes)


def every_candidate(scan):
    """All that leave enough rows, but for subsets, in the order of [ties.first]."""
    blocks = scan.cuts(may_skip=False)
    cuts = [block.candidates(scan.screen.merits(block), np.arange(len(block))) for block in blocks]
    found = Candidates.join([*scan.by_value(), *cuts])
    return scan.in_tie_order(found, np.ones(len(found), bool))


def as_tests(found, node):
    """Some candidates of one node, as `spec` has them."""
    fields = found.is_nominal, found.feature, found.threshold, found.missing_left
    return [
        ByValue(j, tuple(np.unique(node.data[:, j]).tolist())) if is_nominal else AtMost(j, t, left)
        for is_nominal, j, t, left in zip(*(field.tolist() for field in fields), strict=True)
    ]


def assert_search_is_right(level, rng):
    """In each node: the usable features, and the split if all features compete or only some."""
    table, options = level.table, level.options
    features = range(table.D)
    legal = [
        [[*legal_splits(level.spec_node(i), level.N.item(i), j, options)] for j in features]
        for i in range(len(level))
    ]
    assert usable_features(level).tolist() == [[*map(bool, own)] for own in legal]
    for competing in None, rng.random_sample((len(level), table.D)) < 0.7:
        search = Search(level, competing)
        splits, _ = split(search)
        for i, by_feature in enumerate(legal):
            rivals = by_feature if competing is None else compress(by_feature, competing[i])
            node = level.spec_node(i)
            take(node, least(chain(*rivals)), level.N.item(i), options)
            assert splits.test(i) == node.test


def assert_within_bound(dataset, options, level=None, runs=None):
    """Each merit is within a quarter of its slack, so a gain is within a half of the true one."""
    level = level or roots_of(dataset, options)
    scan = Scan(level, None, runs)
    found = every_candidate(scan)
    found = found[np.isfinite(found.merit)]
    node, merit, screen = found.node, found.merit, scan.screen
    rows, N, criterion = level.spec_node(0), level.N.item(0), options.criterion
    scores = [score(rows, test, N, options).score for test in as_tests(found, rows)]
    floor = merit - screen.slack(node, merit) / 2
    for a, b in zip(*(merit[:, None] < floor).nonzero(), strict=True):
        assert scores[b] < scores[a]
    least, most = screen.gains(node, merit)
    for i in (np.isfinite(least) & np.isfinite(most)).nonzero()[0]:
        low, high = Fraction(least[i]), Fraction(most[i])
        spare = (high - low) / 4 - Fraction(5e-324)
        gain = criterion.gain(criterion.summary(rows), scores[i], N, rows.box)
        assert not gain < low + spare
        assert not gain > high - spare
    return len(found)
