"""What `fast` tells the judge is held to scoring every candidate in `spec`'s arithmetic."""

import math
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers import column, grow_by_spec, grow_case
from treeoracle.conformance import strategies
from treeoracle.fast.draws import bootstrap
from treeoracle.fast.screens import entropy
from treeoracle.fast.search import Search, Table, usable_features
from treeoracle.judge.half_mistakes import WrongCount, WrongVolume
from treeoracle.model.levels import Level
from treeoracle.model.proposals import Standing
from treeoracle.model.samples import draw_sample
from treeoracle.spec.choice import legal_splits
from treeoracle.spec.criteria import CRITERIA


def root_level(case, criterion=None):
    _, dataset, options = grow_by_spec(case | {"options": case["options"] | {"max_depth": 0}})
    options = replace(options, criterion=criterion or options.criterion)
    return Level.roots(dataset, options, [draw_sample(dataset, options, 0, [], bootstrap)])


class Scored:
    """Every legal candidate of a node, by its feature and the value below it."""

    def __init__(self, level, i):
        self.node, self.N, self.options = level.spec_node(i), int(level.N[i]), level.options
        self.scores = {}
        for j, x in enumerate(self.node.data.T):
            for split in legal_splits(self.node, self.N, j, self.options):
                below = 0.0 if split.threshold is None else x[x <= split.threshold].max()
                self.scores[j, below] = split.score

    def gain(self, key):
        criterion, node = self.options.criterion, self.node
        return criterion.gain(criterion.summary(node), self.scores[key], self.N, node.box)

    def best(self, j):
        return min((key for key in self.scores if key[0] == j), key=self.scores.get, default=None)

    def standing(self, j, own):
        if (best := self.best(j)) is None:
            return Standing.ABSENT
        if own not in self.scores:
            return Standing.BETTER if self.options.enough_gain(self.gain(best)) else Standing.WORSE
        if self.scores[best] == self.scores[own]:
            return Standing.TIED
        return Standing.BETTER if self.scores[best] < self.scores[own] else Standing.WORSE


def assert_compares(level, rng):
    """With some features competing, and any cut at all, or none, as each node's own."""
    table, D = Table(level.dataset), level.dataset.data.shape[1]
    nodes = [Scored(level, i) for i in range(len(level))]
    usable = [[node.best(j) is not None for j in range(D)] for node in nodes]
    assert usable_features(table, level).tolist() == usable
    for competing in None, rng.random_sample((len(level), D)) < 0.7:
        feature = rng.randint(-1, D, len(level))
        below = [rng.choice(node.node.data[:, j]) for node, j in zip(nodes, feature, strict=True)]
        said = Search(table, level, competing).compare(feature, np.array(below))
        for i, (node, j) in enumerate(zip(nodes, feature, strict=True)):
            if competing is not None:
                node.scores = {key: s for key, s in node.scores.items() if competing[i, key[0]]}
            own = j, 0.0 if j in level.options.nominal else below[i]
            assert said.standing[i].tolist() == [node.standing(k, own) for k in range(D)]
            assert said.is_first[i] == (node.best(j) == own)
            enough = own in node.scores and level.options.enough_gain(node.gain(own))
            assert said.gains_enough[i] == enough


def assert_ranks(level, i):
    """The ranking lists every legal candidate, and its merits and gains keep within the slack."""
    search, node = Search(Table(level.dataset), level), Scored(level, i)
    ranking, screen = search.ranking(i), search.scan.screen
    keys = list(zip(ranking.feature.tolist(), ranking.below.tolist(), strict=True))
    assert [key for key in keys if key in node.scores] == list(node.scores)
    merits = {key: m for key, m in zip(keys, ranking.merit, strict=True) if not math.isnan(m)}
    assert merits.keys() <= node.scores.keys()
    for key, merit in merits.items():
        worse = [other for other in merits if merits[other] < float(merit) - ranking.slack]
        assert all(node.scores[key] < node.scores[other] for other in worse)
        slack = screen.slack(np.array([i]), np.array([merit]))
        with np.errstate(all="ignore"):
            least, most = screen.gain(np.array([i, i]), merit + slack * [-1, 1])
        if math.isfinite(least) and math.isfinite(most):
            margin = Fraction(max(abs(least), abs(most))) / 2**48
            assert not node.gain(key) < Fraction(least) - margin
            assert not node.gain(key) > Fraction(most) + margin


def awkward_cases(criteria=tuple(CRITERIA)):
    """With weights that nearly tie, or of all magnitudes at once, or as they come."""

    def weigh(case):
        choices = [st.integers(base, base + 2) for base in (40, 10**6, 2**48)]
        choices.append(st.integers(0, 48).map(lambda bits: 2**bits))
        size = {"min_size": len(case["data"]), "max_size": len(case["data"])}
        weighed = (st.lists(each, **size).map(lambda w: case | {"weights": w}) for each in choices)
        return st.one_of(st.just(case), *weighed)

    return strategies.cases(criteria, ["limits", "weights", "nominal"], max_rows=9).flatmap(weigh)


@settings(max_examples=3 * settings().max_examples)
@given(awkward_cases(), st.integers(0, 99))
def test_comparisons_and_rankings_are_right_at_every_level(case, seed):
    level, rng = root_level(case), np.random.RandomState(seed)
    for _, splits in grow_case(case).model.trees[0].shape.generations():
        assert_compares(level, rng)
        assert_ranks(level, len(level) - 1)
        level = level.descend(splits)


@given(awkward_cases(["loo"]), st.sampled_from([WrongVolume(), WrongCount()]))
def test_the_screens_for_half_mistakes_are_right(case, criterion):
    level = root_level(case, criterion)
    for _, splits in grow_case(case).model.trees[0].shape.generations():
        assert_ranks(level, 0)
        level = level.descend(splits)


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
def test_cuts_inside_a_stretch_of_one_class_tie_in_a_pure_node(criterion):
    case = {"options": {"criterion": criterion}, "data": column(*range(8)), "labels": [0] * 8}
    for seed in range(5):
        assert_compares(root_level(case), np.random.RandomState(seed))


def test_the_entropy_scores_of_small_nodes_are_equal_or_far_apart():
    # 2^(n * score) is nl^nl nr^nr over the product of c^c, so big integers can list them all.
    products = [{1}]
    for n in range(1, entropy.SMALL + 1):
        products.append({p * c**c for c in range(1, n + 1) for p in products[n - c]})
        sizes = {nl: nl**nl * (n - nl) ** (n - nl) for nl in range(1, n // 2 + 1)}
        common = math.lcm(*sizes.values())
        values = {
            left * right * (common // size)
            for nl, size in sizes.items()
            for left in products[nl]
            for right in products[n - nl]
        }
        assert all(math.log2(b / a) > entropy.SMALL_GAP for a, b in pairwise(sorted(values)))
