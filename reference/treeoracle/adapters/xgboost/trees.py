"""Reading an XGBoost Booster's parameters and trees."""

import json
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ...exact.arrays import Ints
from ...model.assembly import binary_shape
from ...model.claims import Claims, Stated
from ...model.comparisons import to_float32
from ...model.tree import Tree
from ..boosting.categories import with_subsets
from ..export import Foreign, stated_tree
from .parameters import LEAST_LOSS_CHANGE


def parameters_of(booster: Foreign) -> dict[str, str]:
    """Every setting by its name, out of the sections of the configuration."""
    learner = json.loads(booster.save_config())["learner"]
    parameters = {"n_metrics": str(len(learner["metrics"]))}
    sections = [learner]
    for section in sections:
        sections += [value for value in section.values() if isinstance(value, Mapping)]
        parameters |= {key: value for key, value in section.items() if isinstance(value, str)}
    return parameters


def stored(booster: Foreign) -> Foreign:
    return json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"]


def initial_scores(parameters: Mapping[str, str], loss: str) -> tuple[float, ...]:
    """Under the logistic loss it stores a probability."""
    base = np.array(parameters["base_score"].strip("[]").split(","), np.float32)
    if loss == "logistic":
        base = log_odds(base)
    return tuple(np.resize(base, max(int(parameters["num_class"]), 1)).tolist())


def log_odds(probabilities: Foreign) -> Foreign:
    """As the library works them out, in float32."""
    p = probabilities.astype(np.float32).clip(LEAST_LOSS_CHANGE, 1 - LEAST_LOSS_CHANGE)
    return -np.log((1 / p - 1).astype(np.float64)).astype(np.float32)


def numbers_of(arrays: Foreign) -> Ints:
    """Ours for each of the library's nodes. Pruning leaves some unused, which get -1."""
    left = arrays["left_children"]
    right = arrays["right_children"]
    if not int(arrays["tree_param"]["num_deleted"]):
        return np.arange(len(left))
    used = [0]
    for node in used:
        used += [left[node], right[node]] if left[node] >= 0 else []
    numbers = np.full(len(left), -1)
    numbers[sorted(used)] = np.arange(len(used))
    return numbers


def read_tree(arrays: Foreign, codes: Mapping[int, Ints]) -> Tree:
    """`codes` are those of each nominal feature's values."""
    numbers = numbers_of(arrays)
    keys = ["left_children", "right_children", "split_indices", "default_left"]
    left, right, feature, default_left = np.array([arrays[key] for key in keys])[:, numbers >= 0]
    # The numbers are printed with just enough digits for float32.
    keys = ["split_conditions", "sum_hessian", "loss_changes"]
    values, hessians, gains = to_float32(np.array([arrays[key] for key in keys]))[:, numbers >= 0]
    shape = binary_shape(left >= 0, feature, values, numbers[np.column_stack([left, right])])
    shape = replace(shape, missing_left=(default_left > 0) & ~shape.is_leaf)
    goes_left = {}
    keys = ["categories_nodes", "categories_segments", "categories_sizes"]
    for own, start, size in zip(*(arrays[key] for key in keys), strict=True):
        node = numbers.item(own)
        on_right = arrays["categories"][start : start + size]
        listed = codes[feature[node]]
        goes_left[node] = np.where(listed < 0, default_left[node] > 0, ~np.isin(listed, on_right))
    leaves = shape.is_leaf.nonzero()[0]
    splits = (~shape.is_leaf).nonzero()[0]
    claims = Claims(
        value=Stated(leaves, values[leaves]),
        hessian=Stated(np.arange(len(shape)), hessians),
        gain=Stated(splits, gains[splits]),
    )
    return stated_tree(with_subsets(shape, goes_left), claims)
