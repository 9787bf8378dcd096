"""`fast` is held to `spec`, tree for tree and answer for answer."""

import math
import tracemalloc
from dataclasses import replace
from fractions import Fraction
from itertools import permutations

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from helpers import column, grow_by_spec, grow_case, level_order
from treeoracle.conformance import strategies
from treeoracle.fast import grow
from treeoracle.fast.answers import Predictor
from treeoracle.fast.cuts import groups
from treeoracle.fast.draws import bootstrap, draw
from treeoracle.fast.rows import arrays
from treeoracle.fast.rows.counts import CountTable
from treeoracle.fast.rows.levels import Level
from treeoracle.fast.rows.table import Table
from treeoracle.model import counts
from treeoracle.model.answers import ends_of, exact_answers
from treeoracle.model.densities import leaf_densities
from treeoracle.model.samples import draw_sample
from treeoracle.model.shares import dense_counts
from treeoracle.spec.answers import answer, vote
from treeoracle.spec.choice import legal_splits
from treeoracle.spec.criteria.impurity import ImpurityCriterion
from treeoracle.spec.criteria.loo import LeaveOneOut
from treeoracle.spec.draws.generator import draw_bootstrap, draw_features, stream
from treeoracle.spec.forests.ensemble import Ensemble
from treeoracle.spec.forests.forest import mean
from treeoracle.spec.forests.growth import grow_trees
from treeoracle.spec.node import Stop

pytestmark = pytest.mark.slow


def assert_same(roots, model):
    for root, tree in zip(roots, model.trees, strict=True):
        nodes = level_order(root)
        numbers = range(len(nodes))
        assert [tree.shape.test(i) for i in range(len(tree.shape))] == [n.test for n in nodes]
        assert tree.shape.child.tolist() == list(numbers[1:])
        assert tree.counts.total.tolist() == [node.weight() for node in nodes]
        if root.labels is not None:
            counts = [np.bincount(n.labels, n.weights, model.schema.n_classes) for n in nodes]
            assert np.array_equal(
                dense_counts(tree.counts, np.array(numbers), len(counts[0])), counts
            )
            assert tree.counts.majority.tolist() == [vote(row) for row in counts]
        if model.options.max_features != "all":
            assert [tree.drawn.get(i, ()) for i in numbers] == [n.feature_indices for n in nodes]
            searched = (None, Stop.NO_CANDIDATE, Stop.MIN_GAIN)
            assert list(tree.drawn) == [i for i in numbers if nodes[i].stop in searched]


def assert_same_trees(case):
    assert_same(grow_by_spec(case)[0], grow_case(case).model)


@settings(max_examples=4 * settings().max_examples)
@given(strategies.cases())
def test_the_trees_are_the_same(case):
    assert_same_trees(case)


@given(strategies.cases(extras=["nominal", "max_features"], max_rows=10), st.data())
def test_the_trees_are_the_same_under_weights_that_nearly_tie(case, data):
    base = data.draw(st.sampled_from([40, 10**6, 10**8, 2**48]))
    weights = [base + data.draw(st.integers(0, 2)) for _ in case["data"]]
    assert_same_trees(case | {"weights": weights})


@given(strategies.cases(extras=["weights", "nominal"], max_rows=8), st.integers(-1, 1), st.data())
def test_the_trees_are_the_same_when_min_gain_is_next_to_a_gain(case, ulps, data):
    [root], _, options = grow_by_spec(case)
    assume(root.children)
    node = data.draw(st.sampled_from([node for node in level_order(root) if node.children]))
    N, criterion = root.weight(), options.criterion
    score = min(split.score for split in legal_splits(node, N, node.feature, options))
    gain = criterion.gain(criterion.summary(node), score, N, node.box)
    assume(gain > 0 and gain < 10**300)
    case["options"]["min_gain"] = float(gain) * (1 + ulps * 2.0**-52)
    assert_same_trees(case)


@pytest.mark.parametrize("criterion", ["gini", "entropy", "loo"])
def test_the_trees_are_the_same_when_min_gain_is_next_to_each_gain_in_turn(criterion):
    case = repetitive_case(criterion, 3, 10, min_samples_split=2)
    [root], _, options = grow_by_spec(case)
    for node in filter(lambda node: node.children, level_order(root)):
        score = min(split.score for split in legal_splits(node, 10, node.feature, options))
        gain = float(options.criterion.gain(options.criterion.summary(node), score, 10, node.box))
        for least in math.nextafter(gain, 0), gain, math.nextafter(gain, math.inf):
            assert_same_trees(case | {"options": case["options"] | {"min_gain": max(least, 0)}})


def repetitive_case(criterion, n_classes, n_rows=50, **options):
    rng = np.random.RandomState(n_classes)
    data = rng.randint(0, 7, (n_rows, 3))
    case = {"options": {"criterion": criterion, **options}, "data": np.c_[data, -data[:, 0]]}
    return case | {"labels": rng.randint(0, n_classes, n_rows)}


SHAPES = [(name, K) for name in ("gini", "entropy") for K in (2, 5, 300)] + [("loo", 1)]


@pytest.mark.parametrize(("criterion", "n_classes"), SHAPES)
@pytest.mark.parametrize("options", [{}, {"n_trees": 2, "max_features": 3, "min_samples_leaf": 2}])
def test_the_trees_are_the_same_across_blocks(criterion, n_classes, options, monkeypatch):
    monkeypatch.setattr(arrays, "BLOCK", 12)
    assert_same_trees(repetitive_case(criterion, n_classes, 36, **options))


@pytest.mark.parametrize("rank_bits", [26, 27, 28, 59, 61])
def test_the_trees_are_the_same_when_a_sort_key_is_wider_than_a_word(rank_bits, monkeypatch):
    # It takes millions of distinct values, classes and weights, so ranks are given more room.
    case = repetitive_case("gini", 5, 30) | {"weights": 1000 + np.arange(30)}
    prepare = Table.__init__

    def widen(self, dataset):
        prepare(self, dataset)
        self.greatest = 2 ** (rank_bits - 1)

    monkeypatch.setattr(groups, "PIECE", 16)
    monkeypatch.setattr(Table, "__init__", widen)
    assert_same_trees(case)


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
def test_the_trees_are_the_same_when_each_heavy_class_fills_a_word(criterion):
    case = repetitive_case(criterion, 5, 40)
    assert_same_trees(case | {"weights": 2**40 + 2**36 * (np.arange(40) % 7)})


@pytest.mark.parametrize("weight", [255, 256])
def test_the_trees_are_the_same_at_the_greatest_weight_that_a_key_holds(weight):
    assert_same_trees(repetitive_case("gini", 5, 30) | {"weights": weight - np.arange(30) * 8})


@pytest.mark.parametrize(
    "options",
    [
        *({}, {"n_trees": 3}, {"min_samples_leaf": 2}, {"min_samples_split": 9}),
        {"criterion": "loo", "min_samples_split": 2, "max_features": 1},
    ],
)
def test_the_trees_are_the_same_where_most_rows_are_copies(options):
    rng = np.random.RandomState(0)
    case = {"data": rng.randint(0, 3, (80, 2)), "labels": rng.randint(0, 2, 80)}
    assert_same_trees(case | {"options": options, "weights": rng.randint(0, 3, 80)})


def test_rows_that_only_share_a_fingerprint_are_not_merged(monkeypatch):
    monkeypatch.setattr(np, "einsum", lambda _, ranks, factors: np.zeros(ranks.shape[1]))
    assert_same_trees(repetitive_case("gini", 2, 30))


def test_values_that_differ_only_in_their_last_bits_are_sorted():
    rng = np.random.RandomState(0)
    data = np.c_[1 + rng.permutation(40) * 2.0**-52, -1 - rng.permutation(40) * 2.0**-52]
    assert_same_trees({"options": {}, "data": data, "labels": rng.randint(0, 3, 40)})


@pytest.mark.parametrize(("criterion", "options"), [("gini", {"n_trees": 2}), ("loo", {})])
def test_counts_that_are_summed_on_demand_are_the_same(criterion, options, monkeypatch):
    case = repetitive_case(criterion, 9, **options) | {"weights": np.arange(50) % 4}
    case |= {"nominal": [1]} if criterion == "gini" else {}
    kept = grow_case(case).model
    monkeypatch.setattr(counts, "MOST_COUNTS", -(10**9))
    for mine, theirs in zip(grow_case(case).model.trees, kept.trees, strict=True):
        assert type(mine.counts) is not type(theirs.counts)
        for field in ("first", "label", "count", "total", "majority"):
            assert np.array_equal(getattr(mine.counts, field), getattr(theirs.counts, field))
        assert mine.counts.of(2) == theirs.counts.of(2)


def test_memory_stays_small_with_as_many_classes_as_rows(monkeypatch):
    # Every cut ties, so the tree is a chain, and a count per node and class would take 5 MB.
    monkeypatch.setattr(counts, "MOST_COUNTS", 0)
    ids = np.arange(800)
    tracemalloc.start()
    model = grow_case({"options": {}, "data": ids[:, None], "labels": ids}).model
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held < 1e6
    assert model.trees[0].counts.of(2) == dict.fromkeys(range(1, 800), 1)


class Misclassification(ImpurityCriterion):
    """It has no screen, and mistakes on the first class that is present cost double."""

    name = "misclassification"

    @staticmethod
    def impurity(counts):
        costs = [2 * counts[0], *counts[1:]]
        return Fraction(sum(costs) - max(costs), sum(counts))


@pytest.mark.parametrize("extra", [{}, {"max_features": 2}, {"min_gain": 0.01}])
def test_a_criterion_without_a_screen_grows_its_own_trees(extra):
    _, dataset, options = grow_by_spec(repetitive_case("gini", 3, 24, **extra) | {"nominal": [1]})
    options = replace(options, criterion=Misclassification())
    roots = grow_trees(dataset.data, dataset.labels, dataset.weights, options)
    assert_same(roots, grow.grow_model(dataset, options))


class Unscreened(LeaveOneOut):
    name = "unscreened"


def test_trees_of_different_weights_grow_together_without_a_screen():
    case = repetitive_case("loo", 1, 12, n_trees=6, min_samples_split=2, min_gain=0)
    _, dataset, options = grow_by_spec(case | {"weights": [300] + [1] * 11})
    options = replace(options, criterion=Unscreened())
    roots = grow_trees(dataset.data, dataset.labels, dataset.weights, options)
    assert_same(roots, grow.grow_model(dataset, options))


class Boosted(Ensemble):
    """A row counts once more for each earlier tree that gets it wrong. The last tree answers."""

    name = "boosted"
    looks_back = True

    def weights(self, t, data, labels, weights, earlier):
        rows = zip(data, labels, strict=True)
        return weights + [sum(vote(tree(x)) != y for tree in earlier) for x, y in rows]

    def combine(self, answers, class_counts):
        return answers[-1]


def test_an_ensemble_may_look_back_and_combine_in_its_own_way():
    _, dataset, options = grow_by_spec(repetitive_case("gini", 3, 24, max_depth=1))
    options = replace(options, ensemble=Boosted(3))
    roots = grow_trees(dataset.data, dataset.labels, dataset.weights, options)
    model = grow.grow_model(dataset, options)
    assert_same(roots, model)
    expected = [vote(answer(roots[-1], x, options.criterion, 3)) for x in dataset.data]
    assert Predictor(model).votes(dataset.data).tolist() == expected


def test_the_exact_answer_of_one_tree_is_that_of_its_leaf():
    roots, dataset, options = grow_by_spec(repetitive_case("gini", 3, 24, max_depth=1))
    expected = [answer(roots[0], x, options.criterion, 3) for x in dataset.data]
    model = grow.grow_model(dataset, options)
    assert exact_answers(model, ends_of(model, dataset.data)) == expected


def encoded(queries, dataset):
    rows = np.array(queries, float)
    for j, values in dataset.schema.categories.items():
        rows[:, j] = [values.index(x) if x in values else -1 for x in rows[:, j]]
    return rows


def queries_for(case, data):
    """Rows that mix the values of different training rows."""
    cells = [st.sampled_from([*values, 7.0]) for values in zip(*case["data"], strict=True)]
    return data.draw(st.lists(st.tuples(*cells), min_size=1, max_size=6))


@given(strategies.cases(["gini", "entropy"], max_rows=10), st.booleans(), st.data())
def test_the_votes_are_the_same(case, forest, data):
    case["options"] |= {"n_trees": 4, "max_depth": 1} if forest else {}
    (roots, dataset, options), model = grow_by_spec(case), grow_case(case)
    queries, K = queries_for(case, data), dataset.schema.n_classes
    exact = [
        mean([answer(root, x, options.criterion, K) for root in roots])
        for x in encoded(queries, dataset)
    ]
    assert model.predict(queries).tolist() == [vote(shares) for shares in exact]
    assert model.predict_proba(queries) == pytest.approx(np.array(exact, float), abs=1e-15)


@pytest.mark.parametrize("seed", range(4))
def test_the_votes_of_the_trees_that_never_saw_a_row_are_the_same(seed, monkeypatch):
    monkeypatch.setattr(arrays, "BLOCK", 5)
    case = repetitive_case("gini", 3, 14, n_trees=4, max_depth=1, seed=seed)
    (roots, dataset, options), model = grow_by_spec(case), grow_case(case).model
    asked = [draw_sample(dataset, options, t, [], bootstrap).unseen(dataset) for t in range(4)]
    expected = []
    for x, unseen in zip(dataset.data, np.transpose(asked), strict=True):
        answers = [answer(roots[t], x, options.criterion, 3) for t in unseen.nonzero()[0]]
        expected.append(vote(mean(answers)) if answers else -1)
    assert Predictor(model).votes(dataset.data, asked).tolist() == expected
    right = sum(np.equal(expected, dataset.labels))
    assert model.out_of_bag_accuracy == right / sum(c >= 0 for c in expected)


def test_a_tied_vote_goes_to_the_first_class_however_the_sums_round():
    def leaf(*counts):
        case = {"options": {}, "data": column(0, 0), "labels": [0, 1], "weights": counts}
        return grow_case(case).model.trees[0]

    forest = grow_case({"options": {"n_trees": 4}, "data": column(0, 0), "labels": [0, 1]}).model
    for trees in permutations([leaf(k, 10 - k) for k in (1, 2, 9, 8)]):
        predictor = Predictor(replace(forest, trees=trees))
        assert predictor.votes(np.zeros((1, 1))).tolist() == [0]
        assert predictor.probabilities(np.zeros((1, 1))).tolist() == [[0.5, 0.5]]
    empty = replace(trees[0], counts=CountTable(np.zeros((2, 1), np.int64)))  # as in a wrong tree
    predictor = Predictor(replace(forest, trees=(*trees, empty)))
    assert predictor.probabilities(np.zeros((1, 1))).tolist() == [[0.4, 0.4]]


@pytest.mark.parametrize("weights", [[2**40 + 1, 3], [0.1, 0.7]])
def test_the_exact_means_of_close_votes_are_those_of_spec(weights):
    case = repetitive_case("gini", 3, 14, n_trees=5, max_depth=1) | {"weights": weights * 7}
    model, data = grow_case(case).model, np.array(case["data"], float)
    for asked in None, [np.arange(14) % (t + 1) == 0 for t in range(5)]:
        due = exact_answers(model, ends_of(model, data, asked))
        votes, shares = Predictor(model)._exact_mean(data, asked)
        assert votes.tolist() == [*map(vote, due)]
        assert shares.tolist() == np.array(due, float).tolist()


@given(strategies.cases(["loo", "loo-uncorrected"], max_rows=10), st.data())
def test_the_densities_are_the_same(case, data):
    (roots, _, options), model = grow_by_spec(case), grow_case(case)
    queries = queries_for(case, data)
    answered = zip(queries, model.density(queries), model.log_density(queries), strict=True)
    for x, value, log in answered:
        [exact] = mean([answer(root, np.array(x), options.criterion, 1) for root in roots])
        if exact < Fraction(1e308):
            assert value == pytest.approx(float(exact), rel=1e-15 * (len(roots) - 1), abs=1e-322)
        true_log = math.log(exact.numerator) - math.log(exact.denominator) if exact else -math.inf
        assert log == pytest.approx(true_log, abs=1e-11)
    values = leaf_densities(model.model.trees[0])
    for node, value in zip(level_order(roots[0]), values, strict=True):
        [exact] = options.criterion.leaf((node.weight(),), roots[0].weight(), node.box)
        assert value == (0 if node.children else float(exact) if exact < 2**1024 else math.inf)


@given(strategies.labelled_tables(max_rows=10), st.integers(1, 3), st.data())
def test_the_generative_classifier_is_the_same(table, n_trees, data):
    options = {"generative": True, "n_trees": n_trees, "min_samples_split": 3}
    case = {"options": options, "data": table[0], "labels": table[1]}
    assert_same_trees(case)
    (roots, _, options), model = grow_by_spec(case), grow_case(case)
    queries = queries_for(case, data)
    counts = np.bincount(table[1]).tolist()
    answered = model.predict(queries), model.predict_proba(queries), model.used_priors(queries)
    for x, label, shares, used_priors in zip(np.array(queries), *answered, strict=True):
        densities = [answer(root, x, options.criterion, 1) for root in roots]
        exact = options.ensemble.combine(densities, counts)
        assert label == vote(exact)
        assert shares == pytest.approx(np.array(exact, float), abs=1e-11)
        assert used_priors == (not any(map(any, densities)))


@pytest.mark.parametrize("first", range(2, 9))
def test_a_tied_posterior_goes_to_the_first_class_however_the_logarithms_round(first):
    for second in range(2, 9):
        # Each class has as many rows as its box is wide, so prior times density is the same.
        data = np.r_[np.linspace(0, first, first), np.linspace(0, second, second)][:, None]
        options = {"generative": True, "n_trees": 1, "bootstrap": False, "max_depth": 0}
        model = grow_case({"options": options, "data": data, "labels": [0] * first + [1] * second})
        assert model.predict([[1]]).tolist() == [0]
        assert model.predict_proba([[1]]).tolist() == [[0.5, 0.5]]


def test_a_nominal_split_with_more_children_than_a_byte_can_count():
    values = np.arange(300).repeat(2)
    data = np.c_[values, np.tile([0, 1], 300)]
    labels = (values * 7 + data[:, 1] * (values % 50 == 0)) % 3
    assert_same_trees({"options": {}, "data": data, "labels": labels, "nominal": [0]})


def unlucky_key():
    """Each step of the generator can be undone, which gives a key whose first word is the last."""

    def unmix(z):
        for shift, factor in (31, 0x94D049BB133111EB), (27, 0xBF58476D1CE4E5B9), (30, 1):
            z = (z ^ (z >> shift) ^ (z >> 2 * shift)) * pow(factor, -1, 2**64) % 2**64
        return (z - 0x9E3779B97F4A7C15) % 2**64

    key = unmix(unmix(2**64 - 1))
    assert next(stream(key)) == 2**64 - 1
    return key


def test_the_draws_are_the_same_even_when_a_word_is_thrown_away():
    _, dataset, options = grow_by_spec(repetitive_case("gini", 2, 5, max_features=3))
    sample, usable = draw_sample(dataset, options, 0, [], bootstrap), np.arange(12) != 4
    for key in (0, 2**64 - 1, unlucky_key()):
        assert bootstrap(1000, key).tolist() == draw_bootstrap(1000, key)
        [drawn] = draw(
            Level.roots(Table(dataset), options, [replace(sample, key=key)]), usable[None]
        )
        assert tuple(drawn.nonzero()[0]) == draw_features(usable.nonzero()[0], 3, key)


def test_rows_are_routed_across_chunks():
    model = grow_case({"options": {}, "data": column(0, 1, 2), "labels": [0, 1, 2]})
    x = np.arange(30_000) % 3
    assert np.array_equal(model.predict(x[:, None]), x)
