"""Vectors for one node: its best split, or its answer as a leaf. See docs/learn/grade.md."""

from fractions import Fraction
from itertools import product

import numpy as np

from treeoracle.spec import Node, Options
from treeoracle.spec.choice import legal_splits
from treeoracle.spec.criteria import GINI, LOO
from treeoracle.spec.draws.generator import below, stream

from .expectations import exact

E = 2.0**-52
# What a column's small whole numbers become: themselves, or values as real tables have them.
SCALES = {
    "whole": lambda k: k,
    "negative": lambda k: 3 * k - 20,
    "decimal": lambda k: (37 * k - 100) / 300,
    "narrow": lambda k: (k + 3) / 8192,
    "far": lambda k: 5000 + 25 * k,
}
# Rows, features, drawn features, and distinct values of a feature.
SIZES = [(3, 1, 1, 9), (4, 1, 1, 9), (4, 2, 2, 4), (5, 1, 1, 4), (5, 3, 2, 9), (6, 2, 1, 5)]
SIZES += [(7, 3, 3, 9), (9, 4, 2, 4), (12, 5, 3, 17), (24, 9, 3, 17)]
# Inputs on which the plain floating-point algorithm breaks.
BROKEN = {
    "equal-rows": ("no candidate", [[1], [1]]),
    "drawn-feature-constant": ("no candidate", [[4, 1], [4, 2]]),
    "neighbours-rounding-down": ("neighbouring floats", [[1], [1 + E]]),
    "neighbours-rounding-up": ("neighbouring floats", [[1 + E], [1 + 2 * E]]),
    "sum-overflows": ("overflow", [[1e308], [1.6e308]]),
}


def node_formulas():
    rules = ["split.best", "threshold.midpoint", "threshold.left"]
    yield "decision-split", [*rules, "score.gini"], list(map(solved, decision_splits()))
    yield "density-split", [*rules, "score.loo"], list(map(solved, density_splits()))
    yield "decision-leaf", ["leaf.probabilities", "stop.pure"], list(decision_leaves())
    yield "density-leaf", ["leaf.density"], list(density_leaves())


def decision_splits():
    def case(name, data, labels, features=(0,)):
        return {"id": name, "data": data, "labels": labels, "features": list(features)}

    yield case("two-rows", [[1], [4]], [0, 1])
    yield case("threshold-zero", [[-1], [1], [5]], [1, 0, 0])
    yield case("zero-beats-later", [[-1, 1], [1, 0], [5, 2]], [1, 0, 0], [0, 1])
    yield case("first-feature-constant", [[7, 1], [7, 2], [7, 4]], [0, 0, 1], [0, 1])
    yield case("last-feature-constant", [[7, 1], [7, 2], [7, 4]], [0, 1, 1], [1, 0])
    yield case("xor", [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0], [1, 0])
    yield case("repeated-rows", [[1], [1], [2], [2], [3]], [0, 1, 1, 1, 0])
    yield case("close-values", [[1], [1 + 2**-22], [2]], [0, 1, 1])
    # The best of many cuts comes late, and the best of many features comes last.
    yield case("many-values", [[x] for x in range(70)], [1] * 2 + [0] * 65 + [2] * 3)
    wide = [[i % 2] * 15 + [i // 2] for i in range(4)]
    yield case("many-features", wide, [0, 0, 1, 1], [9, 3, 0, 12, 5, 7, 1, 15])
    yield case("many-rows-of-a-class", [[0]] * 258 + [[1]] * 4 + [[2]] * 3, [0] * 261 + [1] * 4)
    yield from drawn_splits(labelled=True)
    for name, (kind, data) in BROKEN.items():
        yield case(name, data, [0, 1]) | {"advice": kind}


def density_splits():
    def case(name, data, box, N, features=(0,)):
        return {"id": name, "data": data, "box": box, "N": N, "features": list(features)}

    yield case("two-rows", [[1], [4]], [[0], [6]], 2)
    yield case("root-at-origin", [[0], [2], [3]], [[0], [3]], 3)
    yield case("root-off-origin", [[10], [12], [13]], [[10], [13]], 3)
    yield case("threshold-zero", [[-1], [1], [2]], [[-9], [3]], 5)
    yield case("first-feature-constant", [[7, 1], [7, 2], [7, 4]], [[7, 0], [8, 4]], 5, [0, 1])
    yield case("last-feature-constant", [[7, 1], [7, 2], [7, 4]], [[6, 1], [9, 5]], 3, [1, 0])
    yield case("mirror-tie", [[1], [2], [4], [5]], [[0], [6]], 9)
    yield case("close-values", [[1], [1 + 2**-22]], [[0], [3]], 4)
    yield case("thin-child", [[0], [0], [2**-12], [1], [5]], [[0], [8]], 7)
    yield case("many-values", [[2 * x] for x in range(65)] + [[129]] * 5, [[-2], [130]], 90)
    wide = [[i] * 15 + [i * i] for i in range(4)]
    yield case("many-features", wide, [[0] * 16, [3] * 15 + [40]], 6, [9, 3, 0, 12, 5, 7, 1, 15])
    yield from drawn_splits(labelled=False)
    # N seldom decides the split. In these it does, for right code or for code with another mistake.
    for n, seeds in (4, [19, 30, 37, 53, 59, 70, 97]), (5, [8, 11, 73]), (6, [42]), (8, [10]):
        for seed in seeds:
            yield {"id": f"N-decides-{n}x1-{seed}"} | drawn_node(
                seed, (n, 1, 1, 17), "whole", False
            )
    for name, (kind, data) in BROKEN.items():
        D, M = len(data[0]), 1.7e308 if kind == "overflow" else 5
        yield case(name, data, [[0] * D, [M] * D], 4) | {"advice": kind}


def drawn_splits(labelled):
    """The first table of each size and scale whose best split is clear of rounding."""

    def first(size, scale, fits):
        cases = (drawn_node(seed, size, scale, labelled) for seed in range(1000))
        return next(case for case in cases if (lead := lead_of(case)) and fits(lead))

    for size, scale in [*product(SIZES, SCALES), ((300, 2, 2, 17), "whole")]:
        yield {"id": f"{scale}-{size[0]}x{size[1]}"} | first(size, scale, lambda lead: lead > 1e-5)
    race = first((20, 2, 2, 17), "whole", lambda lead: 1e-5 < lead < 5e-4)
    yield {"id": "close-race"} | race
    # Mirrored and with its features reversed, the runner-up comes on the other side of the best.
    race |= {"data": (-np.array(race["data"])).tolist(), "features": race["features"][::-1]}
    race |= {} if labelled else {"box": (-np.array(race["box"])[::-1]).tolist()}
    yield {"id": "close-race-reversed"} | race


def drawn_node(seed, size, scale, labelled):
    n, D, D_try, n_values = size
    words = stream(1000 * seed + 50 * D + 7 * n + list(SCALES).index(scale))

    def shuffled(k):
        return sorted(range(k), key=lambda _: next(words))

    ranks = np.array([[below(n_values, words) for _ in range(D)] for _ in range(n)])
    case = {"data": SCALES[scale](ranks).tolist()}
    if labelled:
        classes = shuffled(3 if n < 6 else 10)[: 2 + below(2 + n // 6, words)]
        case["labels"] = [classes[below(len(classes), words)] for _ in range(n)]
    else:
        # As below a real root, a face may touch the rows or lie well clear of them.
        low = [k - below(4, words) for k in ranks.min(axis=0).tolist()]
        high = [k + below(4, words) + (k in low) for k in ranks.max(axis=0).tolist()]
        case["box"] = SCALES[scale](np.array([low, high])).tolist()
        case["N"] = n + [0, 1, 3, n, 10 * n][below(5, words)]
    return case | {"features": shuffled(D)[:D_try]}


def node_of(case):
    labels = np.array(case["labels"]) if "labels" in case else None
    box = tuple(np.array(case["box"], float)) if "box" in case else None
    return Node(np.array(case["data"], float), labels, box)


def candidates(case):
    node, options = node_of(case), Options(GINI if "labels" in case else LOO)
    N = case.get("N", len(node.data))
    return [s for j in sorted(case["features"]) for s in legal_splits(node, N, j, options)]


def lead_of(case):
    """By what share of its score the best split beats the next. None if there is no contest."""
    scores = sorted({split.score for split in candidates(case)})
    if len(scores) < 2:
        return None
    return (scores[1] - scores[0]) / max(abs(scores[0]), Fraction(1, 100))


def solved(case):
    splits, data = candidates(case), node_of(case).data
    if not splits:
        return case | {"optima": []}
    best = min(split.score for split in splits)
    optima = [
        {
            "feature": split.feature,
            "threshold": split.threshold,
            "left": np.flatnonzero(split.test.branch(data[:, split.feature]) == 0).tolist(),
        }
        for split in splits
        if split.score == best
    ]
    return case | {"optima": optima, "exact": exact(best), "decimal": float(best)}


def decision_leaves():
    written = ["0", "3", "00", "22", "01", "10", "110", "101", "022", "111", "021", "1102", "7377"]
    written += ["99994", "55555", "2020131", "8" * 30 + "6", "0123456789" + "9"]
    for digits in [*written, "1" * 260 + "0" * 40, "4" * 120 + "5"]:
        labels = list(map(int, digits))
        counts = tuple(np.bincount(labels).tolist())
        yield {
            "id": f"labels-{digits}" if len(digits) < 12 else f"rows-{len(digits)}",
            "data": [[i % 7, 1] for i in range(len(labels))],
            "labels": labels,
            "probabilities": list(map(exact, GINI.leaf(counts, len(labels), None))),
            "pure": GINI.is_pure(len(set(labels))),
        }
    equal = {"id": "equal-rows", "data": [[2], [2]], "labels": [1, 0]}
    yield equal | {"probabilities": list(map(exact, GINI.leaf((1, 1), 2, None))), "pure": False}


def density_leaves():
    cases = [
        {"id": "one-row", "data": [[2]], "box": [[1], [5]], "N": 3},
        {"id": "repeated-rows", "data": [[1, 4], [1, 4]], "box": [[-1, 3], [2, 8]], "N": 7},
        {"id": "root", "data": [[0, 1], [3, 5]], "box": [[0, 1], [3, 5]], "N": 2},
    ]
    for size, scale in product([(3, 1, 0, 9), (4, 2, 0, 4), (6, 4, 0, 9)], SCALES):
        drawn = drawn_node(0, size, scale, labelled=False)
        del drawn["features"]
        cases.append({"id": f"{scale}-{size[0]}x{size[1]}"} | drawn)
    for case in cases:
        [density] = LOO.leaf((len(case["data"]),), case["N"], node_of(case).box)
        yield case | {"exact": exact(density), "decimal": float(density)}
