"""A model that is really damaged never passes, at any offset and scale, whatever it declares.

The tables can be learnt: the label is a staircase in two features. Whether damage is real is
decided here, from the damaged model's own answers, and not by the judge.
"""

from dataclasses import fields

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import treeoracle
from treeoracle.model.conventions import NEED_A_GRANT, Conventions

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("no_diagnosis")]
NEED_NO_GRANT = [own.name for own in fields(Conventions) if own.name not in NEED_A_GRANT]
N = 96
CLAIMS = ("counts", "count", "prediction", "probabilities", "density", "impurity", "n_rows")


def table(random):
    """Whole features, which float32 holds exactly, and a level from 0 to 3 for each row."""
    X = np.column_stack([random.permutation(N) // 4 for _ in range(3)]).astype(float)
    return X, 2 * (X[:, 0] >= random.randint(8, 16)) + (X[:, 1] >= random.randint(8, 16))


def tree(criterion, **options):
    def grow(X, level, y, weights):
        if criterion in ("gini", "entropy"):
            return level, treeoracle.grow_decision_tree(X, level, criterion, weights=weights)
        return y, treeoracle.grow_regression_tree(X, y, criterion, weights=weights, **options)

    return grow


def density(X, level, y, weights):
    return None, treeoracle.grow_density_tree(X**3, max_depth=2, weights=weights)


def forest(X, level, y, weights):
    return y, treeoracle.grow_regression_forest(X, y, 2, "all", weights=weights, bootstrap=False)


def booster(loss, **options):
    def grow(X, level, y, weights):
        y = {"squared": y, "logistic": level % 3 > 0, "softmax": level}[loss]
        limits = {"n_rounds": 2, "learning_rate": 0.5, "l2": 0, "max_depth": 2}
        return y, treeoracle.grow_booster(X, y, loss, weights=weights, **limits, **options)

    return grow


KINDS = {name: tree(name) for name in ("gini", "entropy", "squared_error", "absolute_error")}
KINDS |= {
    "poisson": tree("poisson"),
    "subsets": tree("squared_error", nominal=[0], nominal_splits="subset"),
    "best first": tree("squared_error", max_leaf_nodes=3),
    "ccp_alpha": tree("absolute_error", ccp_alpha=1e-300),
    "density": density,
    "forest": forest,
    "booster": booster("squared"),
    "booster from 0": booster("squared", base_scores=[0]),
    "logistic": booster("logistic"),
    "softmax": booster("softmax"),
}


def cut_a_branch(nodes, random):
    """The node keeps what it states, so it is a right leaf but for having a split."""
    node = nodes[random.choice([i for i, own in enumerate(nodes) if "children" in own])]
    for key in set(node) - set(CLAIMS):
        del node[key]
    kept = [0]
    for i in kept:
        kept += nodes[i].get("children", [])
    for own in (nodes[i] for i in kept if "children" in nodes[i]):
        own["children"] = [kept.index(child) for child in own["children"]]
    nodes[:] = [nodes[i] for i in kept]


def swap_leaves(nodes, random):
    leaves = [node for node in nodes if "children" not in node]
    one, other = (leaves[i] for i in random.choice(len(leaves), 2, replace=False))
    for key in {"prediction", "probabilities", "density"} & set(one):
        one[key], other[key] = other[key], one[key]


def move_a_split(nodes, random):
    """Nothing that a node states may give it away, but for the values that a booster needs."""
    cuts = [node for node in nodes if "threshold" in node]
    node = cuts[random.randint(len(cuts))] if cuts else {"threshold": 0}
    node["threshold"] += random.choice([-3, 3]) * max(1, node["threshold"] // 9)


def answers(file, X):
    """Each row's value or class in the first tree, by a plain walk."""
    nodes = file.get("trees", [file])[0]["nodes"]
    found = []
    for row in X:
        node = nodes[0]
        while "children" in node:
            x = row[node["feature"]]
            goes_right = x > node["threshold"] if "threshold" in node else x in node["values"][1]
            node = nodes[node["children"][int(goes_right)]]
        found.append(node.get("prediction", node.get("density")))
    return np.array(found, float)


@pytest.mark.parametrize("damage", [cut_a_branch, swap_leaves, move_a_split])
@pytest.mark.parametrize("kind", KINDS)
@given(
    seed=st.integers(0, 2**32 - 1),
    offset=st.sampled_from([0, 1e3, 1e5, 1e6, 1e9, 1e13]),
    scale=st.sampled_from([1, 2.0**-20, 2.0**40, 2.0**-400, 2.0**400]),
    is_weighted=st.booleans(),
    declared=st.one_of(st.just(NEED_NO_GRANT), st.lists(st.sampled_from(NEED_NO_GRANT))),
)
@settings(max_examples=max(settings.default.max_examples // 8, 1))
def test_real_damage_never_passes(kind, damage, seed, offset, scale, is_weighted, declared):
    random = np.random.RandomState(seed)
    X, level = table(random)
    weights = random.uniform(1, 2, N) if is_weighted else None
    y, model = KINDS[kind](X, level, (offset + 1 + level) * scale, weights)
    X = X**3 if y is None else X
    file = model.to_dict() | {"conventions": dict.fromkeys(declared, True)}
    file["conventions"]["float32_inputs"] = "float32_inputs" in declared and y is not None
    assert treeoracle.check(file, X, y, weights=weights).ok

    before = answers(file, X)
    nodes = file.get("trees", [file])[0]["nodes"]
    damage(nodes, random)
    if damage is move_a_split:
        for node in nodes:
            for key in set(CLAIMS) & set(node) - {"prediction"} - {"density"} | {"gain", "hessian"}:
                node.pop(key, None)
    # A swap is real only if the floats that state the values can tell them apart.
    with np.errstate(over="ignore"):
        are_float32 = abs(before.astype(np.float32) - before).max() <= abs(before).max() * 1e-8
    is_coarse = "float32_scores" in declared and are_float32 and offset < 1e8
    grain = 2.0 ** (-19 if is_coarse else -48) * abs(before).max()
    least = max(np.ptp(before) / 8, grain * (damage is swap_leaves))
    if (abs(answers(file, X) - before) > least).any():
        assert not treeoracle.check(file, X, y, weights=weights).ok
