"""The judge's search is held to `spec`, in every node of right and of wrong trees."""

import math
from collections import Counter
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import accumulate, combinations, pairwise
from random import Random
from typing import NamedTuple

import numpy as np
import pytest

from helpers import column, steps, stump, tree_file
from shared import judge_parts
from shared.judge_parts import Digits, Standing, first_past, stable_order
from shared.random_subjects import KINDS, random_subject
from treeoracle.exact.rationals import Rationals
from treeoracle.spec import Node, Options
from treeoracle.spec.boosting.bins import binned, edge_at
from treeoracle.spec.boxes import cut_box
from treeoracle.spec.choice import legal_splits, score
from treeoracle.spec.missing import with_missing_side
from treeoracle.spec.splits import AtMost, ByValue, OneOf, Split, Test

pytestmark = pytest.mark.slow


class Witness(NamedTuple):
    """What `spec` says of one node."""

    node: Node
    N: Fraction
    options: Options
    own: Test | None
    splits: dict[Test, Split]  # the legal ones in their order, by the test that a file states
    varies: list[bool]

    def gain(self, split):
        criterion = self.options.criterion
        return criterion.gain(criterion.summary(self.node), split.score, self.N, self.node.box)

    def sides(self, test):
        return test.branch(self.node.data[:, test.feature])

    def own_split(self):
        """A cut counts as the candidate that parts the rows alike, wherever its threshold lies."""
        if not isinstance(self.own, AtMost):
            return self.own and score(self.node, self.own, self.N, self.options)
        sides = self.sides(self.own)
        cuts = (test for test in self.splits if test.feature == self.own.feature)
        alike = (test for test in cuts if len(set(self.sides(test) ^ sides)) == 1)
        return self.splits.get(next(alike, None))


def witness(node, N, options, own):
    edges = getattr(options.ensemble, "bin_edges", {})
    in_bins = replace(node, data=binned(node.data, edges))
    splits = {}
    for j, x in enumerate(node.data.T):
        for split in legal_splits(in_bins, N, j, options):
            if isinstance(test := split.test, AtMost):
                test = replace(test, threshold=edge_at(j, test.threshold, edges))
                test = with_missing_side(test, x) if options.missing else test
            splits[test] = split
    return Witness(node, N, options, own, splits, [len(np.unique(x)) > 1 for x in in_bins.data.T])


def witnesses(problem, batch):
    """The rows go down by `spec`'s own tests. A node needs rows, and its box a volume."""
    dataset = problem.dataset
    options = problem.model.options
    found = {}
    for t in batch.members:
        sample = problem.samples[t]
        shape = problem.model.trees[t].shape
        y = (dataset.labels if dataset.targets is None else dataset.targets)[sample.rows]
        y = judge_parts.gradients_of(batch, t) if problem.model.is_booster else y
        weights = dataset.true_weights(sample.rows, sample.weights)
        labels = y if options.criterion.needs_labels else None
        root = Node(dataset.data[sample.rows], labels, sample.box, weights)
        waiting = [(0, root)]
        for i, node in waiting:
            if not len(node.data) or (node.box and (node.box[0] >= node.box[1]).any()):
                continue
            test = shape.test(i)
            found[judge_parts.root_of(batch, t) + i] = witness(node, root.weight(), options, test)
            for k, number in enumerate(shape.child[shape.first[i] : shape.first[i + 1]].tolist()):
                child = node.subset(test.branch(node.data[:, test.feature]) == k)
                child.box = node.box and cut_box(node.box, test.feature, test.threshold)[k]
                waiting.append((number, child))
    return dict(sorted(found.items()))


@cache
def subjects(kind):
    """Each has its seed, its batch, and a witness for each node."""
    found = []
    for seed in range(18 if kind == "poisson" else 36):  # exact logarithms are slow
        problem = judge_parts.problem_of(*random_subject(kind, seed))
        batch = judge_parts.batch_of(problem)
        found.append((seed, batch, witnesses(problem, batch)))
    return found


def each_subject(kind, monkeypatch):
    """Every other one is searched in the smallest of parts."""
    for seed, batch, nodes in subjects(kind):
        with monkeypatch.context() as patch:
            for name in ("BLOCK", "CHUNK") * (seed % 2):
                judge_parts.set_constant(patch, name, 1)
            yield seed, batch, nodes


def lies_between(low, exact, high):
    is_above = low == -math.inf or (low < math.inf and exact >= Fraction(low))
    return is_above and (high == math.inf or (high > -math.inf and exact <= Fraction(high)))


def assert_candidates_are_specs(batch, nodes, seed):
    listed = judge_parts.legal_candidates(batch, [*nodes], nested=True)
    separately = judge_parts.legal_candidates(batch, [*nodes], nested=False)
    for i, due in nodes.items():
        assert Counter(listed[i]) == Counter(separately[i]), (seed, i)
        assert len(listed[i]) == len(due.splits), (seed, i)
        assert {found.test for found in listed[i]} == due.splits.keys(), (seed, i)
        for found in listed[i]:
            split = due.splits[found.test]
            if due.node.box:  # a density's ranges are in the units of `spec`'s own scores
                assert lies_between(found.low, split.score, found.high), (seed, i, found)
            gain = due.gain(split)
            assert lies_between(found.least_gain, gain, found.most_gain), (seed, i, found)
        # A gain's range has margins of its own, so the scores' ranges are also compared.
        ranked = sorted(listed[i], key=lambda found: due.splits[found.test].score)
        for a, b in pairwise(ranked):
            is_tied = due.splits[a.test].score == due.splits[b.test].score
            assert a.low <= b.high and (b.low <= a.high or not is_tied), (seed, i)


@pytest.mark.parametrize("kind", KINDS)
def test_the_legal_candidates_are_those_of_spec_and_within_their_ranges(kind, monkeypatch):
    for seed, batch, nodes in each_subject(kind, monkeypatch):
        assert_candidates_are_specs(batch, nodes, seed)


FAR = [0.1, 0.7, 0.3, 0.2, 0.6, *(1e14 + np.array([0.1, 0.9, 0.4, 0.5]))]
TENTHS = np.arange(1, 10) / 10
EDGES = {
    "targets far from the middle one": (
        stump(4.5, criterion="absolute_error"),
        steps(9),
        FAR,
        TENTHS,
    ),
    "their squares": (stump(4.5, criterion="squared_error"), steps(9), FAR, TENTHS),
    "a volume that cancels": (
        tree_file([{}], criterion="loo-uncorrected"),
        column(0, 2.9999, 2.99993, 2.99997, 3),
    ),
    "a gain that underflows": (
        tree_file([{}], criterion="squared_error"),
        column(0, 1, 1),
        [0, 0, 2.0**-390],
        [2.0**198, 2.0**198, 0.5],
    ),
}


@pytest.mark.parametrize("name", EDGES)
def test_the_ranges_hold_where_floats_lose_most(name):
    problem = judge_parts.problem_of(*EDGES[name])
    batch = judge_parts.batch_of(problem)
    assert_candidates_are_specs(batch, witnesses(problem, batch), name)


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
@pytest.mark.parametrize("n_bits", [8, 21, 22, 23, 24, 26, 28, 47])
def test_cuts_that_keep_the_shares_of_the_classes_all_tie_at_any_weight(criterion, n_bits):
    random = Random(n_bits)
    weights = np.outer([random.getrandbits(n_bits) + 1 for _ in range(6)], [2, 3]).ravel()
    table = np.arange(6).repeat(2)[:, None], [0, 1] * 6, weights
    batch = judge_parts.batch_of(
        judge_parts.problem_of(tree_file([{}], criterion=criterion), *table)
    )
    assert judge_parts.optima(batch, [0])[0] == [AtMost(0, i + 0.5) for i in range(5)]


@pytest.mark.parametrize("kind", KINDS)
def test_the_optima_are_those_of_spec_in_their_order(kind, monkeypatch):
    for seed, batch, nodes in each_subject(kind, monkeypatch):
        found = judge_parts.optima(batch, [*nodes])
        for i, due in nodes.items():
            least = min((split.score for split in due.splits.values()), default=None)
            best = [test for test, split in due.splits.items() if split.score == least]
            assert found[i] == best, (seed, i)


def due_standings(due, j):
    """A node without a legal split must only not miss a feature that gains enough."""
    splits = [split for test, split in due.splits.items() if test.feature == j]
    if not splits:
        return {Standing.ILLEGAL if due.varies[j] else Standing.CONSTANT}
    best = min(splits, key=lambda split: split.score)
    if own := due.own_split():
        return {Standing.TIED + (best.score < own.score) - (best.score > own.score)}
    if due.options.enough_gain(due.gain(best)):
        return {Standing.BETTER}
    return {Standing.BETTER, Standing.WORSE}


@pytest.mark.parametrize("kind", KINDS)
def test_each_feature_stands_to_the_own_split_as_its_exact_best_does(kind, monkeypatch):
    seen = set()
    for seed, batch, nodes in each_subject(kind, monkeypatch):
        table = judge_parts.standings(batch, [*nodes])
        for i, due in nodes.items():
            if due.own is None or due.sides(due.own).min() >= 0:  # or a row has no child
                for j, standing in enumerate(table[i].tolist()):
                    assert standing in due_standings(due, j), (seed, i, j)
                    seen.add(standing)
    assert seen == set(Standing)


@pytest.mark.parametrize("kind", [kind for kind in KINDS if not kind.startswith("loo")])
def test_the_subjects_have_every_kind_of_split(kind):
    dues = [due for _, _, nodes in subjects(kind) for due in nodes.values()]
    tests = [test for due in dues for test in due.splits]
    due = {AtMost, OneOf} if kind == "second_order" else {AtMost, OneOf, ByValue}
    assert {type(test) for test in tests} >= due
    cuts = [test for test in tests if isinstance(test, AtMost)]
    assert any(cut.missing_left for cut in cuts) and any(cut.threshold == math.inf for cut in cuts)


@pytest.mark.parametrize("is_real", [False, True])
@pytest.mark.parametrize("offset", [0, 1e9])
@pytest.mark.parametrize("kind", KINDS)
def test_on_ordinary_data_a_range_is_a_tiny_share_of_the_best_gain(kind, offset, is_real):
    random = np.random.default_rng(0)
    X = random.random((40, 2)).round(2)
    if kind == "poisson":
        offset = min(offset, 100)  # its gains shrink as the targets grow, and its ranges do not
    y = random.integers(0, 3, 40) + offset
    file = tree_file([{}], criterion=kind)
    if kind == "second_order":
        options = {"loss": "squared", "n_rounds": 1, "l1": 0.1}
        file = {"format": "treeoracle-forest/1", "options": options, "initial_scores": [offset]}
        file["trees"] = [{"nodes": [{"prediction": 0}]}]
    table = X, None if kind.startswith("loo") else y, random.random(40) + 0.5 if is_real else None
    batch = judge_parts.batch_of(judge_parts.problem_of(file, *table))
    listed = judge_parts.legal_candidates(batch, [0], nested=True)[0]
    scale = max(abs(found.least_gain) for found in listed)
    assert 0 < scale < math.inf
    assert max(found.most_gain - found.least_gain for found in listed) < 1e-7 * scale
    spread = np.ptp([found.low for found in listed])
    assert 0 < max(found.high - found.low for found in listed) < 1e-9 * spread


@pytest.mark.parametrize("n_bits", [1, 47, 48, 53, 54, 62, 64, 96, 200, 470])
def test_sums_of_digits_are_exact_and_as_floats_within_four_roundings(n_bits):
    random = Random(n_bits)
    for n in 1, 2, 31, 32:
        top = 2**n_bits - 1
        extreme = [random.choice([top, -top, -top - 1, 1, 0]) for _ in range(n)]
        cancelling = [(-1) ** i * (top - random.randrange(9)) for i in range(n)]
        columns = [[top] * n, [1] * n, extreme, cancelling]
        columns.append([random.randint(-top, top) >> random.randrange(n_bits) for _ in range(n)])
        digits = Digits([Rationals(np.array(own, object)) for own in columns])
        sums = digits.of_entries.cumsum(axis=1)
        assert abs(sums).max() < 2**53
        for s, own in enumerate(columns):
            due = [*accumulate(own)]
            assert digits.wholes(sums, s).tolist() == due
            for value, whole in zip(digits.floats(sums, s).tolist(), due, strict=True):
                assert abs(int(value) - whole) * 2**53 <= 4 * abs(whole)


@pytest.mark.parametrize("n_bits", [482, 520, 1100])
def test_a_sum_whose_square_might_overflow_has_no_float(n_bits):
    digits = Digits([Rationals(np.array([2**n_bits, 5 - 2**n_bits], object))])
    with np.errstate(all="ignore"):
        huge, small = digits.floats(digits.of_entries.cumsum(axis=1), 0)
    assert math.isnan(huge) and small == 5


@pytest.mark.parametrize("scale", [1, 2**58, 2**90])
@pytest.mark.parametrize("n_ranks", [1, 2, 5, 16, 17])
def test_the_first_rank_past_a_limit_is_that_of_a_brute_force(n_ranks, scale):
    random = Random(n_ranks)
    rank = [random.randrange(n_ranks) for _ in range(20)]
    weight = [random.randrange(4) * scale for _ in rank]
    terms = np.array([[random.randint(-9, 9) for _ in rank] for _ in range(2)])
    questions = []
    answers = []
    for start, stop in combinations(range(len(rank) + 1), 2):
        items = sorted(range(start, stop), key=rank.__getitem__)
        running = [*accumulate(weight[i] for i in items)]
        if running[-1]:
            limit = random.randrange(running[-1] // scale) * scale
            found = next(rank[i] for i, own in zip(items, running, strict=True) if own > limit)
            questions.append((limit, start, stop))
            answers.append([found, *terms[:, [i for i in items if rank[i] < found]].sum(axis=1)])
    limit, *ranges = zip(*questions, strict=True)
    limit, weight = (np.array(own, int if scale == 1 else object) for own in (limit, weight))
    found, below = first_past(limit, np.array(ranges), np.array(rank), weight, terms)
    assert np.vstack([found, below]).T.tolist() == answers


@pytest.mark.parametrize("n_bits", [2, 56, 57, 58, 62])
def test_keys_of_any_size_are_put_in_a_stable_order(n_bits):
    keys = Random(0).choices([0, 1, 2 ** (n_bits - 1), 2**n_bits - 1], k=40)
    assert stable_order(np.array(keys), 2**n_bits).tolist() == sorted(
        range(40), key=keys.__getitem__
    )
