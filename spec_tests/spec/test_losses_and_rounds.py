"""Boosting in `spec`, against calculus, and the public booster against `spec`."""

import math
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

import treeoracle
from treeoracle.exact.rationals import exactly
from treeoracle.formats.options import read_options
from treeoracle.spec.answers import answer
from treeoracle.spec.boosting.exponential import exp
from treeoracle.spec.boosting.growth import boost
from treeoracle.spec.boosting.losses import LOSSES
from treeoracle.spec.criteria.second_order import SecondOrder


def test_exp_is_within_two_units_in_the_last_place():
    x = -np.random.default_rng(0).random(600) * np.tile([1e-9, 1, 700], 200)
    for v, e in zip(x.tolist(), exp(x).tolist(), strict=True):
        assert abs(Decimal(e) - Decimal(v).exp()) < 2 * Decimal(math.ulp(e))
    assert exp(np.array([-1e308])) == exp(np.array([-700.0])) > 0


LOSS_OF_ROW = {
    "squared": lambda F, y: (F[0] - y) ** 2 / 2,
    "logistic": lambda F, y: math.log(1 + math.exp(F[0])) - y * F[0],
    "softmax": lambda F, y: math.log(sum(map(math.exp, F))) - F[y],
}


@pytest.mark.parametrize("name", LOSSES)
def test_gradients_and_hessians_are_the_derivatives_of_the_loss(name):
    K, y, step = LOSSES[name].n_scores(3), np.array([0, 1, 1]), 1e-4
    scores = np.random.default_rng(1).normal(size=(3, K)) * 2
    g, h = LOSSES[name].gradients(scores, y)
    for i, k in np.ndindex(3, K):
        moved = (scores[i] + d * (np.arange(K) == k) for d in (-step, 0, step))
        below, at, above = (LOSS_OF_ROW[name](F, y[i]) for F in moved)
        assert g[i, k] == pytest.approx((above - below) / (2 * step), abs=1e-7)
        assert h[i, k] == pytest.approx((above - 2 * at + below) / step**2, abs=1e-6)


@pytest.mark.parametrize("name", LOSSES)
def test_the_weighted_gradients_sum_to_nothing_at_the_start(name):
    y, w = np.array([0, 1, 1, 2 if name == "softmax" else 0]), np.array([0.3, 2, 1, 5])
    start = LOSSES[name].start(y, exactly(w))
    g, _ = LOSSES[name].gradients(np.tile(start, (4, 1)), y)
    assert abs(w @ g).max() < 1e-14
    assert LOSSES["squared"].answers(g) is g


@pytest.mark.parametrize("G", [-5, -2, 0.5, 7])
@pytest.mark.parametrize(("l1", "l2"), [(0, 0), (2, 0), (1, 3)])
def test_a_leafs_value_is_the_lowest_point_of_its_loss(G, l1, l2):
    fit = SecondOrder(1, l1, l2).fit(np.array([[G / 2, 0.75]]), exactly(np.array([2])))

    def loss(v):
        return Fraction(G) * v + (Fraction(3, 2) + l2) * v**2 / 2 + l1 * abs(v)

    nudge = Fraction(1, 10**9)
    assert loss(fit.value - nudge) > loss(fit.value) < loss(fit.value + nudge)
    assert fit.weight * fit.deviation == 2 * loss(fit.value)


def test_a_leaf_without_curvature_has_the_value_zero():
    assert SecondOrder(l2=0).fit(np.array([[1.0, 0.0]]), exactly(np.ones(1))).value == 0


def test_a_childs_hessian_may_equal_the_limit():
    X, y = [[0], [1], [2], [3]], [9, 0, 0, 0]
    for least, threshold in (1, 0.5), (2, 1.5), (np.nextafter(2, 3), None):
        booster = treeoracle.grow_booster(X, y, n_rounds=1, min_child_hessian=least)
        assert booster.trees[0].to_dict()["nodes"][0].get("threshold") == threshold


@pytest.mark.parametrize("loss", LOSSES)
def test_the_public_booster_has_the_trees_of_spec_and_survives_its_file(loss, tmp_path):
    random = np.random.default_rng(2)
    X, y = random.integers(0, 9, (14, 2)) * 1.0, np.arange(14) % (3 if loss == "softmax" else 2)
    X[:3, 0], w = np.nan, random.integers(1, 9, 14) / 10
    stated = {"n_rounds": 2, "missing": True, "bin_edges": [[1, 1.25, 1.5, 6]], "max_leaf_nodes": 3}
    options = read_options({"loss": loss, **stated})
    treeoracle.grow_booster(X, y, loss, weights=w, **stated).save(tmp_path / "booster.json")
    loaded = treeoracle.load(tmp_path / "booster.json")
    queries = np.vstack([X, X + 0.3])
    scores = np.tile(options.ensemble.start(y, exactly(w)), (len(queries), 1))
    for t, root in enumerate(boost(X, y, exactly(w), options)):
        values = [float(answer(root, x, options.criterion, 1)[0]) for x in queries]
        scores[:, t % scores.shape[1]] += values
    assert np.array_equal(loaded.scores(queries), scores)
    if loss != "squared":
        assert loaded.predict_proba(queries).sum(axis=1) == pytest.approx(1)
        assert np.array_equal(loaded.predict(queries), loaded.predict_proba(queries).argmax(axis=1))


def test_of_several_edges_in_a_gap_the_middle_one_is_taken():
    booster = treeoracle.grow_booster([[0], [9]], [0, 1], n_rounds=1, bin_edges=[[1, 2, 3, 4, 9]])
    assert booster.trees[0].to_dict()["nodes"][0]["threshold"] == 2


@pytest.mark.parametrize(
    ("y", "keywords", "message"),
    [
        ([0, 1, 2], {"loss": "logistic"}, "3 classes, but the logistic loss needs two"),
        ([1, 1, 1], {"loss": "softmax"}, "1 class, but"),
        ([0, 1, 1], {"loss": "logistic", "weights": [0, 1, 1]}, "class 0 has no row with weight"),
        ([0, 1, 2], {"loss": "huber"}, "loss must be one of"),
        ([0, 1, 2], {"learning_rate": 0}, "learning_rate must be above 0"),
        ([0, 1, 2], {"bin_edges": [[2, 1]]}, "do not ascend"),
        ([0, 1, 2], {"bin_edges": [[1], [1]]}, "X has no column 1"),
        ([0, 1, 2], {"bin_edges": 255}, "a list for each feature"),
        ([0, 1, 2], {"bin_edges": [0.5, 1.5]}, "bin_edges of feature 0"),
        ([0, 1, 2], {"base_scores": [0, 0]}, "2 entries, not 1"),
        ([0, 1, 2], {"ccp_alpha": 0.1}, "not an option of boosters"),
        ([1.7e308, 1.7e308, -1.7e308], {}, "beyond binary64"),
        ([0, 1, 2], {"learning_rate": 1e200}, "beyond binary64"),
    ],
)
def test_unusable_input_is_refused_with_its_cause(y, keywords, message):
    with pytest.raises(treeoracle.InputError, match=message):
        treeoracle.grow_booster([[0], [1], [2]], y, **keywords)
