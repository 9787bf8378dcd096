"""`fast` is held to `spec`, tree for tree and answer for answer."""

import math
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from helpers import column, grow_by_spec, grow_case, level_order
from treeoracle.conformance import golden_cases, strategies
from treeoracle.fast import entropy, gini, levels, loo
from treeoracle.fast.draws import bootstrap
from treeoracle.spec import answers, forests
from treeoracle.spec.decision import decision_gain
from treeoracle.spec.density import density_gain
from treeoracle.spec.draws import draw_bootstrap, stream
from treeoracle.spec.growth import legal_splits


def assert_same_trees(case):
    roots, dataset = grow_by_spec(case)
    trees = grow_case(case).record.trees
    assert len(trees) == len(roots)
    for root, tree in zip(roots, trees, strict=True):
        nodes = level_order(root)
        assert tree.shape.feature.tolist() == [
            -1 if n.feature is None else n.feature for n in nodes
        ]
        thresholds = [math.nan if n.threshold is None else n.threshold for n in nodes]
        assert np.array_equal(tree.shape.threshold, thresholds, equal_nan=True)
        assert tree.shape.fan.tolist() == [len(node.children) for node in nodes]
        assert tree.shape.value[tree.shape.value >= 0].tolist() == [
            v for n in nodes for v in n.values
        ]
        assert tree.counts.total.tolist() == [node.weight() for node in nodes]
        if dataset.options.max_features != "all":
            assert [tree.drawn.get(i, ()) for i in range(len(nodes))] == [
                n.feature_indices for n in nodes
            ]


@settings(max_examples=5 * settings().max_examples)
@given(strategies.cases())
def test_the_trees_are_the_same(case):
    assert_same_trees(case)


@given(strategies.cases(extras=["nominal", "max_features"], max_rows=10), st.data())
def test_the_trees_are_the_same_under_weights_that_nearly_tie(case, data):
    entropic = case["options"]["criterion"] == "entropy"  # factoring larger counts is slow
    base = data.draw(st.sampled_from([40, 10**6] if entropic else [40, 10**6, 10**8, 2**48]))
    weights = [base + data.draw(st.integers(0, 2)) for _ in case["data"]]
    assert_same_trees(case | {"weights": weights})


@given(strategies.cases(extras=["weights", "nominal"], max_rows=8), st.integers(-1, 1))
def test_the_trees_are_the_same_when_min_gain_is_next_to_the_roots_gain(case, ulps):
    [root], dataset = grow_by_spec(case)
    assume(root.children)
    N, options = root.weight(), dataset.options
    score = min(split.score for split in legal_splits(root, N, root.feature, options))
    if options.is_density:
        gain = density_gain(N, root.box, score, N, options)
    else:
        gain = decision_gain(root.class_counts(), score, N, options)
    assume(gain > 0 and gain < 10**300)
    case["options"]["min_gain"] = float(gain) * (1 + ulps * 2.0**-52)
    assert_same_trees(case)


@pytest.mark.parametrize("criterion", ["gini", "entropy", "loo", "loo-uncorrected"])
@pytest.mark.parametrize("n_classes", [2, 5, 300])
def test_the_trees_are_the_same_across_blocks(criterion, n_classes, monkeypatch):
    monkeypatch.setattr(levels, "BLOCK", 100)
    rng = np.random.RandomState(n_classes)
    data = rng.randint(0, 7, (70, 3))
    case = {"options": {"criterion": criterion}, "data": np.c_[data, -data[:, 0]]}
    assert_same_trees(case | {"labels": rng.randint(0, n_classes, 70)})


@pytest.mark.parametrize(
    ("screen", "criterion"),
    [
        (gini.GiniScreen, "gini"),
        (gini.TwoClassGiniScreen, "gini"),
        (entropy.EntropyScreen, "entropy"),
        (loo.LooScreen, "loo"),
    ],
)
def test_without_its_error_bound_a_screen_grows_a_wrong_tree(screen, criterion, monkeypatch):
    cases = [
        c.request for c in golden_cases("ties", "near-ties") if sum(c.input.get("repeat", [])) < 100
    ]
    cases = [case for case in cases if case["options"]["criterion"] == criterion]

    def compare_all():
        for case in cases:
            assert_same_trees(case)

    compare_all()
    monkeypatch.setattr(screen, "slack", lambda self, merit: np.zeros_like(merit))
    with pytest.raises(AssertionError):
        compare_all()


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


def encoded(queries, dataset):
    rows = np.array(queries, float)
    for j, values in dataset.categories.items():
        rows[:, j] = [values.index(x) if x in values else -1 for x in rows[:, j]]
    return rows


def queries_for(case, data):
    """Rows that mix the values of different training rows."""
    cells = [st.sampled_from([*values, 7.0]) for values in zip(*case["data"], strict=True)]
    return data.draw(st.lists(st.tuples(*cells), min_size=1, max_size=6))


@given(strategies.cases(["gini", "entropy"], max_rows=10), st.booleans(), st.data())
def test_the_votes_are_the_same(case, forest, data):
    case["options"] |= {"n_trees": 4, "max_depth": 1} if forest else {}
    (roots, dataset), model, queries = grow_by_spec(case), grow_case(case), queries_for(case, data)
    exact = []
    for x in encoded(queries, dataset):
        by_tree = [answers.probabilities(root, x, len(dataset.classes)) for root in roots]
        exact.append([forests.mean(shares) for shares in zip(*by_tree, strict=True)])
    assert model.predict(queries).tolist() == [answers.vote(shares) for shares in exact]
    assert model.predict_proba(queries) == pytest.approx(np.array(exact, float), abs=1e-15)


@given(strategies.cases(["loo", "loo-uncorrected"], max_rows=10), st.data())
def test_the_densities_are_the_same(case, data):
    (roots, _), model, queries = grow_by_spec(case), grow_case(case), queries_for(case, data)
    answered = zip(queries, model.density(queries), model.log_density(queries), strict=True)
    for x, value, log in answered:
        exact = forests.mean([answers.density(root, np.array(x)) for root in roots])
        if exact < Fraction(1e308):
            assert value == pytest.approx(float(exact), rel=1e-15 * (len(roots) - 1), abs=1e-322)
        true_log = math.log(exact.numerator) - math.log(exact.denominator) if exact else -math.inf
        assert log == pytest.approx(true_log, abs=1e-11)


@given(strategies.labelled_tables(max_rows=10), st.integers(1, 3), st.data())
def test_the_generative_classifier_is_the_same(table, n_trees, data):
    options = {"generative": True, "n_trees": n_trees, "min_samples_split": 3}
    case = {"options": options, "data": table[0], "labels": table[1]}
    assert_same_trees(case)
    (roots, _), model, queries = grow_by_spec(case), grow_case(case), queries_for(case, data)
    counts, by_class = np.bincount(table[1]).tolist(), np.reshape(roots, (-1, n_trees))
    answered = model.predict(queries), model.predict_proba(queries), model.used_priors(queries)
    for x, label, shares, used_priors in zip(np.array(queries), *answered, strict=True):
        densities = [forests.mean([answers.density(r, x) for r in forest]) for forest in by_class]
        exact = forests.posterior(counts, densities)
        assert label == answers.vote(exact)
        assert shares == pytest.approx(np.array(exact, float), abs=1e-11)
        assert used_priors == (not any(densities))


def test_a_nominal_split_with_more_children_than_a_byte_can_count():
    values = np.arange(300).repeat(2)
    data = np.c_[values, np.tile([0, 1], 300)]
    labels = (values * 7 + data[:, 1] * (values % 50 == 0)) % 3
    assert_same_trees({"options": {}, "data": data, "labels": labels, "nominal": [0]})


def test_the_bootstrap_is_the_same_even_when_a_word_is_thrown_away():
    # Each step of the generator can be undone, which gives a key whose first word is the highest.
    def unmix(z):
        for shift, factor in (31, 0x94D049BB133111EB), (27, 0xBF58476D1CE4E5B9), (30, 1):
            z = (z ^ (z >> shift) ^ (z >> 2 * shift)) * pow(factor, -1, 2**64) % 2**64
        return (z - 0x9E3779B97F4A7C15) % 2**64

    unlucky = unmix(unmix(2**64 - 1))
    assert next(stream(unlucky)) == 2**64 - 1
    for key in (0, 2**64 - 1, unlucky):
        assert bootstrap(1000, key).tolist() == draw_bootstrap(1000, key)


def test_rows_are_routed_across_chunks():
    model = grow_case({"options": {}, "data": column(0, 1, 2), "labels": [0, 1, 2]})
    x = np.arange(30_000) % 3
    assert np.array_equal(model.predict(x[:, None]), x)
