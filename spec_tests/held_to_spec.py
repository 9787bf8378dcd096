"""Checks of `fast` against `spec` that several test files share."""

from fractions import Fraction

import numpy as np
from treeoracle.judge.exhaustive import ExactSearch

from helpers import level_order
from treeoracle.exact.rounded import nearest
from treeoracle.fast import histograms
from treeoracle.fast.candidates import Candidates
from treeoracle.fast.draws import bootstrap
from treeoracle.fast.levels import Level
from treeoracle.fast.search import Search
from treeoracle.fast.table import Table
from treeoracle.model.samples import draw_sample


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
    return Level.roots(dataset, options, [draw_sample(dataset, options, 0, [], bootstrap)])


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


def assert_within_bound(dataset, options, level=None, runs=None):
    """Each merit is within a quarter of its slack, so a gain is within a half of the true one."""
    level = level or roots_of(dataset, options)
    scan, candidates = Search(Table(dataset), level, None, runs).scan, ExactSearch(level).listed(0)
    found = Candidates.join([*scan.everything()]).in_tie_order(scan.table.D)
    ranked = np.isfinite(found.merit).nonzero()[0]
    node, merit, screen = found.node[ranked], found.merit[ranked], scan.screen
    floor, scores = merit - screen.slack(node, merit) / 2, [*map(candidates.score, ranked)]
    for a, b in zip(*(merit[:, None] < floor).nonzero(), strict=True):
        assert scores[b] < scores[a]
    least, most = screen.gains(node, merit)
    for i in (np.isfinite(least) & np.isfinite(most)).nonzero()[0]:
        low, high = Fraction(least[i]), Fraction(most[i])
        spare = (high - low) / 4 - Fraction(5e-324)
        assert not candidates.gain(scores[i]) < low + spare
        assert not candidates.gain(scores[i]) > high - spare
    return len(ranked)
