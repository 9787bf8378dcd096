"""Small seeded models, right and wrong, with the tables that they are to be judged on."""

from typing import NamedTuple

import numpy as np

from helpers import grow_case
from shared.random_tables import CRITERIA, DENSITIES, TARGETS, WEIGHTS, random_booster, random_case
from treeoracle import InputError

KINDS = [*CRITERIA, *DENSITIES, "second_order"]
# Each keeps the order of a feature's values, which are small whole numbers.
FEATURES = [
    *[lambda x: x] * 5,
    lambda x: x / 10 - 0.25,
    lambda x: x + 1e9,
    lambda x: x + 1e15,
    lambda x: x * 1e300,
    lambda x: x * 1e-300,
    lambda x: x * 5e-324,
    lambda x: 1 + x * 2.0**-52,
]


class Subject(NamedTuple):
    file: dict
    X: np.ndarray
    y: np.ndarray | None
    weights: np.ndarray


def _case(kind, seed, random):
    if kind == "second_order":
        case = random_booster(seed)
        try:
            grow_case(case)
        except InputError:  # a step overflows, so there is no such booster
            return _case(kind, seed + 1000, random)
        if "nominal" not in case and random.random() < 0.5:
            case["options"]["bin_edges"] = [[-0.5, 0.5, 2.0, 2.25, 2.5, 9.0]]
        return case
    # The seeds go through every kind of target and of weight.
    weights = [*WEIGHTS, "none"][seed % (len(WEIGHTS) + 1)]
    case = random_case(
        seed + 1000 * KINDS.index(kind), kind, [*TARGETS][seed % len(TARGETS)], weights
    )
    if "targets" in case and seed % len(TARGETS) < 2:
        offset, scale = [(0, 1), (1e15, 1), (0, 1e300), (0, 1e-300)][random.integers(4)]
        case["targets"] = case["targets"] * scale + offset
    if weights == "powers":
        case["weights"][0] = 2**49 if "n_trees" in case["options"] else 2**50
    for j, x in enumerate(case["data"].T):
        if j not in case.get("nominal", ()):
            x[:] = FEATURES[random.integers(len(FEATURES))](x)
    return case


def random_subject(kind, seed):
    """A third are right. The others are judged on shuffled rows or on shuffled cells."""
    random = np.random.default_rng([seed, KINDS.index(kind)])
    case = _case(kind, seed, random)
    X = case["data"]
    y = case.get("targets", case.get("labels"))
    weights = case["weights"]
    if kind != "second_order" and len(X) > 4 and random.random() < 0.25:
        weights[random.integers(1, len(X) - 1)] = 0
    file = grow_case(case).to_dict()
    if (way := random.integers(3)) > 0:
        X = random.permutation(X) if way == 1 and y is not None else random.permuted(X, axis=0)
        if random.random() < 0.3:
            file["options"]["min_samples_leaf"] = 2
    return Subject(file, X, y, weights)
