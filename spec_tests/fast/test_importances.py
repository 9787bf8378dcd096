"""Feature importances are summed in fixed point, and still are those of exact arithmetic."""

from decimal import Context
from fractions import Fraction

import numpy as np
import pytest

import treeoracle
from helpers import grow_case
from treeoracle.fast import importance
from treeoracle.fast.nodes import errors

NAMES = "gini", "entropy", "squared_error", "absolute_error", "poisson"


def test_logarithms_are_well_within_their_stated_doubt():
    wholes = [1, 2, 255, 511, 512, 513, 1023, 2**53 - 1, 3**700, 2**2200 - 1]
    for x, found in zip(wholes, errors._ln(np.array(wholes, object)), strict=True):
        due = Fraction(Context(prec=90).ln(x)) * 2**errors.BITS
        assert abs(found - due) < errors.LN_DOUBT / 100


@pytest.mark.parametrize("criterion", NAMES)
@pytest.mark.parametrize("scale", [0.1, 1e-60])
def test_they_are_those_of_exact_sums(criterion, scale, monkeypatch, tmp_path):
    random = np.random.default_rng(0)
    y = random.integers(0, 3, 25) * (1 if criterion in NAMES[:2] else scale)
    options = {"criterion": criterion, "n_trees": 2, "max_leaf_nodes": 7}
    case = {"options": options, "data": random.random((25, 3)), "labels": y}
    grown = grow_case(case | {"weights": random.random(25) * scale})
    grown.save(tmp_path / "forest.json")
    models = grown, treeoracle.load(tmp_path / "forest.json")
    with monkeypatch.context() as patch:
        patch.setattr(importance.Gains, "error", None)  # no split is left to exact arithmetic
        quick = [model.feature_importances().tolist() for model in models]
    monkeypatch.setattr(importance, "node_errors", lambda *_: None)
    assert quick == [model.feature_importances().tolist() for model in models]


@pytest.mark.parametrize("criterion", NAMES)
def test_a_feature_that_gains_nothing_has_no_importance_at_all(criterion):
    xor = {"data": [[0, 0], [0, 1], [1, 0], [1, 1]], "labels": [1, 2, 2, 1], "weights": [0.3] * 4}
    for max_depth, due in (1, [0, 0]), (2, [0, 1]):
        tree = grow_case(xor | {"options": {"criterion": criterion, "max_depth": max_depth}})
        assert tree.feature_importances().tolist() == due
