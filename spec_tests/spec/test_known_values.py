"""Inputs that break naive code, and published tables, with values worked out elsewhere."""

import math
from decimal import localcontext
from fractions import Fraction
from random import Random

import numpy as np
import pytest

import treeoracle
from helpers import E, column, density_node, example_table, level_order, steps, tree_file
from treeoracle.exact.bits import Bits, log2
from treeoracle.exact.thresholds import thresholds_between
from treeoracle.spec import (
    Node,
    Options,
    choose_attribute,
    grow,
    make_decision_split_node,
    make_density_split_node,
)
from treeoracle.spec.boxes import root_box
from treeoracle.spec.choice import legal_splits, score
from treeoracle.spec.entropy import entropy
from treeoracle.spec.splits import AtMost

LOO = Options("loo")
GINI, ENTROPY = Options("gini"), Options("entropy")


def labelled(X, y):
    return Node(np.array(X), np.array(y))


@pytest.mark.parametrize(
    ("x", "right", "mistaken"),
    [((10, 12, 13), 11, 12.5), ((0, 2, 3), 1, 1), ((1, 2, 4), 3, 1.5)],
)
def test_the_left_volume_is_measured_from_the_lower_corner(x, right, mistaken):
    for criterion, threshold in ("loo", right), ("loo-uncorrected", mistaken):
        node = density_node(*x)
        make_density_split_node(node, 3, [0], Options(criterion))
        assert node.threshold == threshold


def test_leaving_one_out_divides_by_the_whole_training_set():
    node = density_node(0, 1, 2, 5)
    make_density_split_node(node, 5, [0])
    assert node.threshold == 3.5
    assert score(node, AtMost(0, 3.5), 5, LOO).score / 5 == Fraction(-22, 525)
    make_density_split_node(node, 5, [0], Options("loo-uncorrected"))
    assert node.threshold == 1.5


@pytest.mark.parametrize(
    ("criterion", "vl", "el"),
    [
        ("loo", Fraction(1, 2), Fraction(-2, 25)),
        ("loo-uncorrected", Fraction(5, 6), Fraction(-16, 125)),
    ],
)
def test_a_childs_volume_and_error_with_and_without_the_mistakes(criterion, vl, el):
    split = score(density_node(2, 4, 6, 8), AtMost(0, 5), 5, Options(criterion))
    assert (split.volumes[0], split.errors[0]) == (vl, el)


def test_the_defaults_are_those_of_the_specification():
    assert Options() == Options("gini", None, 2, 1, None, (), "all")
    assert Options().features_to_try(5) == 5
    assert (LOO.criterion.default_min_samples_split, repr(LOO.criterion)) == (20, "loo")


def test_an_unknown_criterion_is_no_other_criterion():
    with pytest.raises(ValueError, match="not 'gain'"):
        Options("gain")


def test_a_node_can_be_filled_in_field_by_field():
    node = Node()
    assert (node.data.shape, node.labels, node.box, node.weights) == ((0, 0), None, None, None)
    assert (node.feature, node.threshold, node.test, node.children) == (None, None, None, ())
    assert (node.depth, node.key, node.feature_indices, node.stop) == (0, 0, (), None)
    node.data, node.labels = np.array([[7.0, 0.0], [7.0, 1.0]]), np.array([0, 1])
    assert (grow(node, Options()).feature, node.feature_indices) == (1, (0, 1))
    assert repr(node).count("Node(") == 1  # which would recurse as deep as the tree


def test_neither_a_threshold_nor_a_corner_is_negative_zero():
    assert (
        str(np.ravel(root_box(np.array([[-0.0, -1], [1, -0.0]]))).tolist())
        == "[0.0, -1.0, 1.0, 0.0]"
    )
    assert str(thresholds_between(np.array([-1e-323, 5e-324]))) == "[0.0]"


def test_a_node_without_a_candidate_is_a_leaf():
    node = labelled(column(1.0, 1.0), [0, 1])
    assert make_decision_split_node(node, [0]) == ()
    assert (node.stop, node.left, node.right) == ("stop.no_candidate", None, None)


@pytest.mark.parametrize(
    ("x", "threshold"),
    [
        (np.array([1 + E, 1 + 2 * E]), 1 + E),
        (np.array([2.0**1023, 1.5 * 2.0**1023]), 1.25 * 2.0**1023),
        (np.array([127, 129], np.uint8), 128),
        (np.array([1, 1 + 2.0**-23], np.float32), 1 + 2.0**-24),
    ],
)
def test_a_midpoint_neither_rounds_up_nor_overflows_nor_wraps(x, threshold):
    node = labelled(x[:, None], [0, 1])
    left, right = make_decision_split_node(node, [0])
    assert (node.threshold, len(left.data), len(right.data)) == (threshold, 1, 1)
    assert (node.left, node.right) == (left, right)
    assert (
        treeoracle.grow_decision_tree(x[:, None], [0, 1]).to_dict()["nodes"][0]["threshold"]
        == threshold
    )


def test_an_integer_box_is_cut_at_a_fraction():
    left, right = make_density_split_node(density_node(0, 1, box=(0, 1)), 2, [0])
    assert np.ravel([left.box, right.box]).tolist() == [0, 0.5, 0.5, 1]


def test_a_volume_that_underflows_still_splits():
    X = [[0, 0], [1e-162, 1e-162]]
    tree = treeoracle.grow_density_tree(X, min_samples_split=2)
    assert tree.to_dict()["nodes"][0]["threshold"] == 5e-163
    assert tree.density(X).tolist() == [math.inf] * 2
    assert tree.log_density(X) == pytest.approx([324 * math.log(10)] * 2, rel=1e-14)


def test_a_constant_feature_gets_a_side_of_one():
    tree = treeoracle.grow_density_tree([[0, 0], [1, 0]], min_samples_split=2)
    assert tree.to_dict()["box"] == [[0, -0.5], [1, 0.5]]
    assert tree.density([[0.2, 0.5], [0.2, 0.6]]).tolist() == [1, 0]


def test_a_huge_constant_gets_its_finite_neighbours():
    top = np.finfo(float).max
    m, M = root_box(np.array([[2.0**60, top, -top]]))
    assert m.tolist() == [2.0**60 - 128, top - 2.0**971, -top]
    assert M.tolist() == [2.0**60 + 256, top, 2.0**971 - top]


def test_a_cut_on_the_face_of_the_box_is_skipped():
    assert make_density_split_node(density_node(1.0, 1 + E), 2, [0]) == ()


def test_labels_may_be_words():
    node = labelled(column(0.0, 1.0), ["Positive", "Negative"])
    assert [c.labels.tolist() for c in make_decision_split_node(node, [0])] == [
        ["Positive"],
        ["Negative"],
    ]


@pytest.mark.parametrize(
    ("options", "y", "later", "lowest"),
    [
        (GINI, [0, 0, 1, 0, 0, 0, 1, 0], 5.5, Fraction(8, 3)),
        (ENTROPY, [0, 1, 2, 0, 0], 2.5, log2(Fraction(27)) * Fraction(1, 5)),
    ],
)
def test_an_exact_tie_goes_to_the_first(options, y, later, lowest):
    node = labelled(steps(len(y)), y)
    make_decision_split_node(node, [0], options)
    assert node.threshold == 1.5
    assert [score(node, AtMost(0, t), 8, options).score for t in (1.5, later)] == [lowest] * 2


def test_an_exact_loo_tie_goes_to_the_first():
    node = density_node(0, 7, 10, 12)
    make_density_split_node(node, 4, [0])
    assert node.threshold == 3.5
    risks = [score(node, AtMost(0, t), 4, LOO).score / 12 for t in (3.5, 8.5)]
    assert risks == [Fraction(-4, 119)] * 2


def test_an_order_that_rounding_reverses_is_kept():
    first = GINI.criterion.split(None, [(625, 626), (1877, 1880)], 5008, None).score
    second = GINI.criterion.split(None, [(626, 627), (1876, 1879)], 5008, None).score
    assert second - first == Fraction(8, 22113603435105)
    X, y, weights = column(0, 0, 1, 1, 2, 2), [0, 1] * 3, [625, 626, 1, 1, 1876, 1879]
    for sign in (1, -1):
        tree = treeoracle.grow_decision_tree(sign * np.array(X), y, max_depth=1, weights=weights)
        assert tree.to_dict()["nodes"][0]["threshold"] == sign * 0.5


def test_features_compete_in_the_order_given():
    node = labelled([[0.0, 0.0], [1.0, 1.0]], [0, 1])
    make_decision_split_node(node, [1, 0])
    assert node.feature == 1


def test_the_information_gains_of_the_weather_table_are_as_published():
    """Quinlan, "Induction of Decision Trees", Machine Learning 1 (1986), section 4."""
    X, y = example_table("weather.csv")
    node, options = labelled(X, y), Options("entropy", nominal=(0, 1, 2, 3))
    counts = options.criterion.summary(node)
    assert choose_attribute(node, range(4)).feature == 0
    assert float(entropy(counts)) == pytest.approx(0.940, abs=5e-4)
    scores = [next(legal_splits(node, 14, j, options)).score for j in range(4)]
    gains = [float(options.criterion.gain(counts, e, 14, None)) for e in scores]
    # The paper subtracts figures that it has rounded to three places.
    assert gains == pytest.approx([0.246, 0.029, 0.151, 0.048], abs=1e-3)
    root = grow(node, options)
    assert root.test.values == ("overcast", "rain", "sunny")
    assert [child.feature for child in root.children] == [None, 3, 2]


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
def test_the_two_gaussians_are_told_apart_nearly_as_well_as_can_be(criterion):
    X, y = example_table("two_gaussians.csv")
    tree = treeoracle.grow_decision_tree(X, y, criterion)
    assert tree.predict(X).tolist() == y
    rng, covariance = np.random.RandomState(1), [[0.14, -0.1], [-0.1, 0.14]]
    for mean, label in ((-0.4, 0.2), "Positive"), ((0.4, 0.5), "Negative"):
        fresh = mean + rng.standard_normal((2000, 2)) @ np.linalg.cholesky(covariance).T
        # The means are 3.96 standard deviations apart, so no rule can beat 97.6%.
        assert 0.92 < (tree.predict(fresh) == label).mean() < 0.995


def test_xor_is_learnt_unless_a_gain_is_asked_for():
    X, y = [[0.0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    assert len(level_order(grow(labelled(X, y), GINI))) == 7
    assert grow(labelled(X, y), Options(min_gain=0)).stop == "stop.min_gain"


@pytest.mark.parametrize(("options", "gain"), [(GINI, Fraction(1, 4)), (ENTROPY, Fraction(1, 2))])
def test_the_gain_is_per_training_row_and_must_exceed_min_gain(options, gain):
    for min_gain, n_children in (float(gain), 0), (math.nextafter(gain, 0), 2):
        node, limited = (
            labelled(steps(4), [0, 0, 1, 1]),
            Options(options.criterion, min_gain=min_gain),
        )
        assert len(make_decision_split_node(node, [0], limited, N=8)) == n_children


def test_the_gain_of_a_density_split_is_the_fall_in_risk():
    node = density_node(0, 1, 2, 5)
    lowest = score(node, AtMost(0, 3.5), 5, LOO).score
    unsplit = Fraction(4, 25) * (Fraction(4, 5) - Fraction(6, 4))
    assert LOO.criterion.gain((4,), lowest, 5, node.box) == unsplit + Fraction(22, 525)
    assert make_density_split_node(node, 5, [0], Options("loo", min_gain=0)) == ()
    assert node.stop == "stop.min_gain"


def test_entropies_are_ordered_however_close_they_are():
    # A convergent of log2(3), from its continued fraction: 3^q and 2^p agree to 19 digits.
    terms = "1 1 1 2 2 3 1 5 2 23 2 2 1 1 55 1 4 3 1 1 15 1 9 2 5 7 1 1 4 8 1 11 1 20 2 1 10 1 4"
    quotients = list(map(int, terms.split()))
    with localcontext(prec=3):  # the caller's precision must not matter
        for length in (len(quotients) - 1, len(quotients)):
            convergent = Fraction(quotients[length - 1])
            for quotient in reversed(quotients[: length - 1]):
                convergent = quotient + 1 / convergent
            assert float(convergent) == math.log2(3)
            # Convergents lie below and above in turn.
            assert (log2(Fraction(3)) > convergent) == (length % 2 == 1)
            assert (log2(Fraction(3)) < convergent) == (length % 2 == 0)


def test_bits_behave_as_numbers():
    six = log2(Fraction(6))
    assert float(six) == pytest.approx(math.log2(6), rel=1e-15)
    assert str(3 - six) == "2 - log2(3)"
    assert str(log2(Fraction(9, 5))) == "2*log2(3) - log2(5)"
    assert (str(Bits({})), float(Bits({}))) == ("0", 0)
    assert not six < six
    assert not six > six
    assert six != "6"
    assert entropy([3, 0, 3]) == 1


def test_logarithms_of_huge_numbers_are_compared_without_factoring():
    p, q, r = 2**521 - 1, 2**607 - 1, 2**1279 - 1  # Mersenne primes
    assert log2(Fraction(p * q)) + log2(Fraction(q * r)) == log2(Fraction(p * r)) + 2 * log2(
        Fraction(q)
    )
    assert log2(Fraction(p * q + 1)) > log2(Fraction(p)) + log2(Fraction(q))
    assert float(log2(Fraction(p * q)) - log2(Fraction(p)) - log2(Fraction(q))) == 0


def test_sums_of_logarithms_are_ordered_as_their_products_are():
    random = Random(0)
    for _ in range(300):
        sides = [[(random.randint(1, 12), random.randint(0, 3)) for _ in range(3)] for _ in "ab"]
        a, b = (math.prod(base**power for base, power in side) for side in sides)
        x, y = (sum(power * log2(Fraction(base)) for base, power in side) for side in sides)
        assert (x < y, x == y, x > y) == (a < b, a == b, a > b)
        assert x == log2(Fraction(a)) < math.inf


def test_entropy_with_weights_near_the_limit_is_judged_and_explained():
    random = Random(1)
    weights = [random.randrange(10**14, 2 * 10**14) for _ in range(40)]
    X, y = steps(40), [random.randrange(2) for _ in range(40)]

    def in_floats(rows):
        counts = [sum(weights[i] for i in rows if y[i] == c) for c in (0, 1)]
        return -sum(k * math.log2(k / sum(counts)) for k in counts if k) / sum(weights)

    lowest, cut = min((in_floats(range(k)) + in_floats(range(k, 40)), k) for k in range(1, 40))
    leaf = tree_file([{}], criterion="entropy")
    [finding] = treeoracle.check(leaf, X, y, weights=weights).findings
    assert (finding.verdict, finding.best.threshold) == ("premature", cut - 0.5)
    assert float(finding.best.score) == pytest.approx(lowest, rel=1e-12)
    trace = treeoracle.explain(X, y, weights=weights, criterion="entropy", node=0)
    assert f"best: x0 <= {cut - 0.5} " in str(trace)


def test_a_box_without_volume_is_refused():
    with pytest.raises(ValueError, match="no volume"):
        make_density_split_node(density_node(1, 1), 2, [0])
