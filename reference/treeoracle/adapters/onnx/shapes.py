"""The splits of an ONNX ensemble, such that rows go down them as they do in a runtime."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...exact.arrays import Floats, Ints
from ...model.assembly import binary_shape
from ...model.claims import Restated
from ...model.comparisons import to_float32
from ...model.dataset import Categories, Label
from ...model.errors import InputError, located
from ...model.model import Model
from ...model.routes import find_nodes
from ...model.shape import Shape
from ...model.traversal import path_to
from ...spec.splits import OneOf
from ..export import refuse
from .nodes import EQ, GT, GTE, LEAF, LT, NEQ, Nodes


class Splits:
    """Whatever the mode, the lower values go left."""

    def __init__(self, nodes: Nodes, compares_doubles: bool) -> None:
        self.nodes, threshold = nodes, np.where(nodes.mode < EQ, nodes.threshold, 0)
        is_turned, is_strict = np.isin(nodes.mode, (GTE, GT, NEQ)), np.isin(nodes.mode, (LT, GTE))
        self.children = np.where(is_turned[:, None], nodes.children[:, ::-1], nodes.children)
        self.missing_left = (nodes.missing_true != is_turned) & (nodes.mode != LEAF)
        self.less_than = bool(is_strict.any() and is_strict[nodes.mode < EQ].all())
        if is_strict.any() and not self.less_than:  # x < t is x <= the number before t
            is_single = not compares_doubles and np.array_equal(to_float32(threshold), threshold)
            own = threshold.astype(np.float32 if is_single else np.float64)
            threshold = np.where(is_strict, np.nextafter(own, -np.inf, dtype=own.dtype), threshold)
        self.threshold, self.are_float32 = (
            threshold,
            np.array_equal(to_float32(threshold), threshold),
        )
        self.trees, self._seen = list[Ints](), np.zeros(len(threshold), bool)
        for t, root in enumerate(nodes.roots.tolist()):
            with located(f"tree {t}"):
                self.trees.append(self._below(root))

    def _below(self, root: int) -> Ints:
        """The nodes of one tree: its root, and then the others by their ids."""
        levels = [np.array([root])]
        while len(level := levels[-1]):
            if self._seen[level].any() or len(np.unique(level)) < len(level):
                raise InputError("a node is reached in two ways: a shared child or a cycle")
            self._seen[level] = True
            levels.append(self.children[level[self.nodes.mode[level] != LEAF]].ravel())
        others = np.concatenate(levels[1:])
        return np.append(root, others[self.nodes.ids[others].argsort()])

    def shape(self, t: int, categories: Categories, takes_missing: bool) -> Shape:
        own, nodes = self.trees[t], self.nodes
        order = own.argsort()
        children = order[own[order].searchsorted(self.children[own]).clip(max=len(own) - 1)]
        is_split = nodes.mode[own] != LEAF
        shape = binary_shape(is_split, nodes.feature[own], self.threshold[own], children)
        if takes_missing:
            shape = replace(shape, missing_left=self.missing_left[own])
        if (is_split & (nodes.mode[own] >= EQ)).any():
            tests = [
                self._subset(i, categories) if i in nodes.members else shape.test(node)
                for node, i in enumerate(own.tolist())
            ]
            shape = Shape.of(tests, shape.child.tolist())
        return shape

    def _subset(self, i: int, categories: Categories) -> OneOf:
        nodes, j = self.nodes, self.nodes.feature.item(i)
        values, members = categories.get(j, ()), set[Label](nodes.members[i])
        refuse(
            {
                f"a test of equality on feature {j}, which is not nominal": not values,
                "NaN at a BRANCH_NEQ that tracks false, where the runtimes disagree": (
                    None in values and nodes.mode[i] == NEQ and not nodes.missing_true[i]
                ),
            }
        )
        is_left = np.array([self.missing_left[i] if v is None else v in members for v in values])
        return OneOf(j, *(tuple(side.nonzero()[0].tolist()) for side in (is_left, ~is_left)))


def strays(model: Model, data: Floats) -> Iterator[Restated]:
    """The splits at which a row leaves the way of its float32 value, on which the tree grew."""
    plain = replace(model, conventions=replace(model.conventions, float32_inputs=False))
    for t, routes in enumerate(zip(plain.routes, model.routes, strict=True)):
        ends, nodes = [find_nodes(route, data) for route in routes], set()
        for row in (ends[0] != ends[1]).nonzero()[0].tolist():
            shape = routes[0]
            paths = zip(*(path_to(shape, own.item(row)) for own in ends), strict=False)
            edges = next(pair for pair in paths if pair[0] != pair[1])
            if (node := shape.owner.item(edges[0])) not in nodes:
                nodes.add(node)
                taken, due = shape.child[[*edges]].tolist()
                name, other = f"the child of row {row}", "that of its float32 value"
                yield Restated("threshold.left", name, taken, other, due, t, node)
