"""scikit-learn as a witness of both rules of pruning, on a table whose gains do not tie."""

import numpy as np
import pytest

from treeoracle import grow_regression_tree

trees = pytest.importorskip("sklearn.tree")

RANDOM = np.random.default_rng(0)
X = RANDOM.random((200, 3)).astype(np.float32).astype(float)
Y, WEIGHTS = 3 * X[:, 0] + RANDOM.random(200), RANDOM.random(200) + 0.5


def theirs(criterion, **options):
    return trees.DecisionTreeRegressor(criterion=criterion, min_samples_leaf=5, **options)


def ours(criterion, **options):
    return grow_regression_tree(X, Y, criterion, min_samples_leaf=5, weights=WEIGHTS, **options)


@pytest.mark.parametrize("criterion", ["squared_error", "poisson"])
def test_the_path_is_scikit_learns(criterion):
    path = ours(criterion).pruning_path()
    known = theirs(criterion).cost_complexity_pruning_path(X, Y, WEIGHTS)
    left_out = np.average(Y * np.log(Y), weights=WEIGHTS) * (criterion == "poisson")
    assert path.alphas == pytest.approx(known.ccp_alphas, rel=1e-8)
    assert path.errors + left_out == pytest.approx(known.impurities, rel=1e-8)


@pytest.mark.parametrize("criterion", ["squared_error", "poisson"])
@pytest.mark.parametrize(("most", "alpha"), [(9, 0), (None, 0.001), (14, 0.001)])
def test_the_pruned_tree_answers_as_scikit_learns(criterion, most, alpha):
    options = {"max_leaf_nodes": most, "ccp_alpha": alpha}
    known = theirs(criterion, **options).fit(X, Y, WEIGHTS)
    assert ours(criterion, **options).predict(X) == pytest.approx(known.predict(X), rel=1e-12)
