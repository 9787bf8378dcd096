"""The trees of an ONNX ensemble, in one form for its three operators.

onnxruntime has loaded the graph by now, so its lists fit together.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, repeat
from typing import NamedTuple

import numpy as np

from ...formats.limits import check_table_size
from ...model.dataset import Categories
from ...model.errors import InputError
from ...model.shape import Shape
from ...spec.splits import AtMost, OneOf
from ..comparing.sides import Member
from ..export import Foreign, refuse
from .graph import Graph

MODES = ("LEQ", "LT", "GTE", "GT", "EQ", "NEQ", "MEMBER")  # as the newer operator numbers them
Key = tuple[
    int, int
]  # a node's tree and its id; in the newer operator, is it a leaf, and its place


class Split(NamedTuple):
    mode: str
    feature: int
    threshold: float
    missing_true: bool
    if_true: Key
    if_false: Key
    members: frozenset[float]  # for which a test of equality or membership holds


class Trees:
    def __init__(self, graph: Graph) -> None:
        self.attributes = graph.attributes
        self.n_scores: int = len(graph.classes or ()) or self.attributes.get("n_targets", 1)
        self.splits: dict[Key, Split] = {}
        self.roots: list[Key] = []
        weights = self._newer() if graph.operator == "TreeEnsemble" else self._older(graph)
        check_table_size("the ensemble's leaves", len(self.splits), self.n_scores)
        self.values: dict[Key, list[float]] = defaultdict(lambda: [0.0] * self.n_scores)
        for leaf, score, weight in weights:
            self.values[leaf][score] += weight
        self.members: dict[int, set[float]] = defaultdict(set)  # of each nominal feature
        modes = set()
        for split in self.splits.values():
            if split.feature < 0 or math.isnan(split.threshold):
                raise InputError("a split has a feature below 0, or NaN for its threshold")
            if split.mode in MODES[:4]:
                modes.add(split.mode)
            else:
                self.members[split.feature] |= split.members
        self.less_than = bool(modes) and modes <= {"LT", "GTE"}

    def _rows(self, prefix: str, *keys: str) -> Iterator[tuple[Foreign, ...]]:
        """Entry by entry, the lists that go together. One that is left out holds zeros."""
        lists = (self.attributes.get(prefix + key) or repeat(0) for key in keys[1:])
        return zip(self.attributes.get(prefix + keys[0], ()), *lists, strict=False)

    def _older(self, graph: Graph) -> Iterator[tuple[Key, int, float]]:
        """Each tree's first node is its root."""
        tests = "modes", "featureids", "values", "missing_value_tracks_true"
        places = "treeids", "nodeids", "truenodeids", "falsenodeids"
        for word, j, x, tracks, t, i, yes, no in self._rows("nodes_", *tests, *places):
            if not self.roots or self.roots[-1][0] != t:
                self.roots.append((t, i))
            if (mode := word.decode().removeprefix("BRANCH_")) != "LEAF":
                self.splits[t, i] = Split(mode, j, x, tracks, (t, yes), (t, no), frozenset([x]))
        prefix = "class_" if graph.classes else "target_"
        leaves = self._rows(prefix, "treeids", "nodeids", "ids", "weights")
        return (((t, i), score, weight) for t, i, score, weight in leaves)

    def _newer(self) -> Iterator[tuple[Key, int, float]]:
        """NaN ends each set of members. A root with one leaf on both sides is that leaf."""
        listed = groupby(self.attributes.get("membership_values", ()), math.isnan)
        sets = (frozenset(own) for is_end, own in listed if not is_end)
        tests = "modes", "featureids", "splits", "missing_value_tracks_true"
        places = "trueleafs", "truenodeids", "falseleafs", "falsenodeids"
        for i, (number, j, x, tracks, *to) in enumerate(self._rows("nodes_", *tests, *places)):
            mode = MODES[number]
            members = next(sets, frozenset()) if mode == "MEMBER" else frozenset([x])
            x = 0 if mode == "MEMBER" else x
            self.splits[0, i] = Split(mode, j, x, tracks, (to[0], to[1]), (to[2], to[3]), members)
        for i in self.attributes["tree_roots"]:
            split = self.splits[0, i]
            self.roots.append(split.if_true if split.if_true == split.if_false else (0, i))
        leaves = enumerate(self._rows("leaf_", "targetids", "weights"))
        return (((1, i), score, weight) for i, (score, weight) in leaves)

    def read(self, categories: Categories) -> list[Member]:
        """The root of each tree is node 0, and the others follow in the order of their ids."""
        trees = []
        waiting = dict(self.splits)
        for root in self.roots:
            keys = [root]
            found = {}
            for key in keys:
                if key in self.splits:
                    found[key] = self._test(self._joined(key, waiting), categories)
                    keys += found[key][1:]
            keys[1:] = sorted(keys[1:])
            # A leaf may hang in several places, and is then a node of its own in each.
            numbers = defaultdict(list)
            for node, key in enumerate(keys):
                numbers[key].append(node)
            tests = [found[key][0] if key in found else None for key in keys]
            children = [numbers[to].pop() for key in keys if key in found for to in found[key][1:]]
            values = np.array([self.values[key] for key in keys])
            trees.append(Member(Shape.of(tests, children), values))
        return trees

    def _joined(self, key: Key, waiting: dict[Key, Split]) -> Split:
        """The older operators spell a set as tests of equality in a row, with one child if true."""
        if (split := waiting.pop(key, None)) is None:
            raise InputError("a node is reached in two ways: a shared child or a cycle")
        while (
            (other := waiting.get(split.if_false))
            and split.mode == other.mode == "EQ"
            and (split.feature, split.if_true) == (other.feature, other.if_true)
        ):
            del waiting[split.if_false]
            missing_true = split.missing_true or other.missing_true
            split = other._replace(members=split.members | other.members, missing_true=missing_true)
        return split

    def _test(self, split: Split, categories: Categories) -> tuple[AtMost | OneOf, Key, Key]:
        """With the left and the right child. The lower values go left, or else the members."""
        mode, j, threshold, missing_true, left, right, members = split
        missing_left = bool(missing_true) or mode == "NEQ"  # since NaN equals nothing
        if mode in ("GTE", "GT", "NEQ"):
            left, right = right, left
            missing_left = not missing_left
        is_nominal = mode not in MODES[:4]
        if is_nominal != (j in categories):
            refuse({f"feature {j}, which is taken both for numbers and for categories": True})
        if not is_nominal:
            if mode in ("LT", "GTE") and not self.less_than:
                threshold = math.nextafter(threshold, -math.inf)
            return AtMost(j, threshold, missing_left), left, right
        sides: tuple[list[int], list[int]] = [], []
        for rank, value in enumerate(categories[j]):
            sides[not (missing_left if value is None else value in members)].append(rank)
        return OneOf(j, *map(tuple, sides)), left, right
