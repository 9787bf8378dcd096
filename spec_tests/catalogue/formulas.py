"""Vectors for single formulas, to test a build's parts before it can grow a tree."""

import sys
from fractions import Fraction

import numpy as np

from treeoracle.exact.rationals import exactly
from treeoracle.exact.thresholds import midpoints
from treeoracle.spec import Node, Options
from treeoracle.spec.criteria import CRITERIA, LOO
from treeoracle.spec.draws import generator as draws
from treeoracle.spec.entropy import entropy
from treeoracle.spec.gini import gini
from treeoracle.spec.missing import cuts_of
from treeoracle.spec.subsets import subsets_of

from .booster_expectations import booster_formulas
from .drafts import REGRESSIONS
from .expectations import exact
from .nodes import node_formulas

E, TINY, HUGE = 2.0**-52, 5e-324, sys.float_info.max
COUNTS = [[1], [5, 0], [1, 1], [2, 1], [9, 5], [0, 3, 3], [1, 2, 3], [50, 50, 50], [1] * 7]
COUNTS += [[625, 626], [255, 1], [70_000, 3], [2**32, 2**31, 1]]
PAIRS = [(0, 1), (2, 7), (-7, -2), (-1, 1), (0.1, 0.2), (1.9, 3.0), (127, 129), (1, 1 + E)]
PAIRS += [(1 + E, 1 + 2 * E), (-1 - 2 * E, -1 - E), (2.0**1023, 1.5 * 2.0**1023), (-HUGE, HUGE)]
PAIRS += [(HUGE - 2.0**971, HUGE), (0, TINY), (-TINY, 0), (TINY, 2 * TINY), (TINY, 5 * TINY)]
CUTS = [
    (1, 0, 3),
    (11, 10, 13),
    (3, 1, 4),
    (-2, -8, -1),
    (0.1, -0.2, 0.7),
    (0, -(2.0**1023), 2.0**1023),
]
CHILDREN = [(1, "1/2", 2), (1, "1/3", 3), (2, "2/3", 3), (3, "7/10", 5), (20, "1/64", 400)]
CHILDREN += [(400, "1", 400), (66_000, "1/20", 70_309)]
SEEDS = [0, 1, 1234567, 2**53 - 1, 2**64 - 1]
# Targets, and their weights.
FITS = [([3], [1]), ([0, 0], [1, 2]), ([1, 2, 6], [1, 1, 1]), ([7, 0, 1, 2], [1, 1, 1, 1])]
FITS += [([4, 5, 4, 4], [1, 4, 1, 3]), ([1, 2, 9], [1, 2, 3]), ([0.25, 8, 1.5], [0.5, 0.75, 2.25])]
FITS += [([1e9, 1e9 + 1, 1e9 + 5], [1, 1, 1])]
GAPS = [[None], [4, None], [4, 4], [1, 2, None], [9, None, 1, 2, 2, None]]


def valued(score, **inputs):
    return {**inputs, "exact": exact(score), "decimal": float(score)}


def formulas():
    """The name of each file, its rules, and its vectors. A 64-bit word is written as text."""
    yield "gini", ["score.gini"], [valued(gini(counts), counts=counts) for counts in COUNTS]
    yield "entropy", ["score.entropy"], [valued(entropy(c), counts=c) for c in COUNTS]
    yield (
        "left-volume",
        ["score.loo"],
        [valued(LOO.left_volume(t, m, M), t=t, m=m, M=M) for t, m, M in CUTS],
    )
    errors = [valued(LOO.error(k, Fraction(v), N, N), k=k, v=v, N=N) for k, v, N in CHILDREN]
    yield "leave-one-out", ["score.loo"], errors
    middles = midpoints(*np.array(PAIRS).T).tolist()
    thresholds = [{"a": a, "b": b, "t": t} for (a, b), t in zip(PAIRS, middles, strict=True)]
    yield "midpoint", ["threshold.midpoint"], thresholds
    words = [
        {"seed": str(s), "outputs": [str(draws.output(s, i)) for i in range(5)]} for s in SEEDS
    ]
    yield "splitmix64", ["draw.generator"], words
    yield "keys", ["draw.keys"], [keys(seed, tree) for seed in SEEDS for tree in (0, 3)]
    yield (
        "bounded",
        ["draw.bounded"],
        [bounded(7, bound) for bound in (1, 2, 10, 2**32 + 1, 2**63 + 1)],
    )
    samples = [
        {"key": str(n), "rows": n, "times": draws.draw_bootstrap(n, n)} for n in (1, 2, 5, 20)
    ]
    yield "bootstrap", ["draw.bootstrap"], samples
    pools = [([0, 1, 2, 3], 1), ([0, 2, 5, 6, 9], 2), (list(range(64)), 8), ([3, 4], 3)]
    yield (
        "features",
        ["draw.features"],
        [
            {
                "key": str(key),
                "usable": pool,
                "d_try": k,
                "drawn": list(draws.draw_features(pool, k, key)),
            }
            for pool, k in pools
            for key in (0, 1)
        ],
    )
    yield from node_formulas()
    for name in REGRESSIONS:
        vectors = [fitted(CRITERIA[name], y, w) for y, w in FITS]
        yield name.replace("_", "-"), [f"score.{name}", "leaf.value", "weights.real"], vectors
    yield "missing-candidates", ["missing.candidates"], list(map(cuts, GAPS))
    yield "partitions", ["subset.candidates"], list(map(partitions, range(1, 6)))
    yield from booster_formulas()


def fitted(criterion, y, w):
    fit = criterion.fit(np.array(y, float), exactly(np.array(w, float)))
    return valued(criterion.error(fit), targets=y, weights=w, value=float(fit.value))


def cuts(values):
    found = [
        [
            cut.threshold if cut.threshold < np.inf else "Infinity",
            "left" if cut.missing_left else "right",
        ]
        for cut in cuts_of(0, np.array(values, float))
    ]
    return {"values": values, "candidates": found}


def partitions(k):
    node = Node(np.arange(k)[:, None], np.arange(k))
    tests = subsets_of(node, 0, Options(min_samples_leaf=2))  # so that no ordering applies
    return {"values": k, "left": [list(test.left) for test in tests]}


def keys(seed, tree):
    root = draws.root_key(seed, tree)
    named = {"tree_key": draws.tree_key(seed, tree), "root_key": root}
    named |= {"left_key": draws.child_key(root, 0), "right_key": draws.child_key(root, 1)}
    return {"seed": str(seed), "tree": tree} | {name: str(key) for name, key in named.items()}


def bounded(key, bound):
    words = draws.stream(key)
    return {
        "key": str(key),
        "bound": str(bound),
        "draws": [str(draws.below(bound, words)) for _ in range(8)],
    }
