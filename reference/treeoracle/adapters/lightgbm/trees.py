"""Reading a LightGBM Booster's parameters and trees."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain, repeat

import numpy as np

from ...exact.arrays import Floats, Ints
from ...model.assembly import binary_shape
from ...model.claims import Claims, Stated
from ...model.shape import Shape
from ...model.tree import Tree
from ..boosting.categories import with_subsets
from ..export import Foreign, refuse, stated_tree

Fields = Mapping[str, str]

ZERO = float(np.float32(1e-35))  # it reads a value this near to 0 as 0
INFINITY = 1e300  # as it writes a threshold
# The bits of a decision_type:
IS_SUBSET = 1
DEFAULT_LEFT = 2
KNOWS_NAN = 12
# It stands for each tree of a round that had no split, which ends training and is dropped.
NO_SPLIT = stated_tree(Shape.of([None], []), Claims(value=Stated(np.zeros(1, int), np.zeros(1))))


def read_text(booster: Foreign) -> tuple[Fields, list[Fields], Fields]:
    """The fields of the model and of each tree, and its parameters.

    Its text is flat where its JSON is nested.
    """
    model, _, parameters = booster.model_to_string(num_iteration=-1).partition("\nend of trees")
    settings = dict(re.findall(r"^\[(\w+): (.*)\]$", parameters, re.MULTILINE))
    refuse({"a model that does not record its parameters": not settings})
    header, *trees = (
        dict(re.findall(r"^(\w+)=(.*)$", part, re.MULTILINE)) for part in model.split("\nTree=")
    )
    return header, [*trees], settings


def numbers(fields: Fields, *keys: str) -> Floats:
    return np.array([word for key in keys for word in fields[key].split()], np.float64)


def near_zero_as_zero(queries: Floats) -> Floats:
    return np.where(abs(queries) <= ZERO, 0.0, queries)


def read_trees(
    members: Sequence[Fields], codes: Mapping[int, Ints], start: Sequence[float]
) -> list[Tree]:
    """`codes` are those of each nominal feature's values. `start` is in the first trees' leaves."""
    return [
        _tree(own, codes, added)
        for own, added in zip(members, chain(start, repeat(0.0)), strict=False)
    ]


def _tree(fields: Fields, codes: Mapping[int, Ints], start: float) -> Tree:
    """The splits keep their numbers, and the leaves follow them."""
    values = numbers(fields, "leaf_value") - start
    n_splits = len(values) - 1
    nodes = np.arange(2 * len(values) - 1)
    table = np.zeros((5, len(nodes)))
    keys = ("threshold", "split_feature", "decision_type", "left_child", "right_child")
    table[:, :n_splits] = numbers(fields, *keys).reshape(5, -1)
    threshold = table[0]
    wholes = table[1:].astype(np.int64)
    feature = wholes[0]
    kind = wholes[1]
    children = wholes[2:].T
    children = np.where(children >= 0, children, n_splits + ~children)  # leaf i is written as ~i
    threshold = np.where(threshold >= INFINITY, np.inf, threshold)
    shape = binary_shape(nodes < n_splits, feature, threshold, children)
    # Where training saw no NaN, one counts as 0.
    missing_left = np.where(kind & KNOWS_NAN, kind & DEFAULT_LEFT > 0, threshold >= 0)
    shape = replace(shape, missing_left=missing_left & ~shape.is_leaf)
    goes_left = {
        node: np.isin(codes[feature[node]], _listed(fields, int(threshold[node])))
        for node in (kind & IS_SUBSET).nonzero()[0].tolist()
    }
    claims = Claims(value=Stated(nodes[n_splits:], values))
    if n_splits:  # a lone root states nothing else
        hessians = numbers(fields, "internal_weight", "leaf_weight")
        known = nodes if hessians[0] else nodes[1:]  # older releases write 0 for the root
        claims = replace(
            claims,
            n_rows=Stated(nodes, numbers(fields, "internal_count", "leaf_count")),
            hessian=Stated(known, hessians[known]),
            gain=Stated(nodes[:n_splits], numbers(fields, "split_gain")),
        )
    return stated_tree(with_subsets(shape, goes_left), claims)


def _listed(fields: Fields, i: int) -> Ints:
    """The codes in a tree's i-th set, which is written as words of 32 bits."""
    first, last = numbers(fields, "cat_boundaries")[i : i + 2].astype(np.int64)
    words = numbers(fields, "cat_threshold")[first:last].astype("<u4")
    return np.unpackbits(words.view(np.uint8), bitorder="little").nonzero()[0]
