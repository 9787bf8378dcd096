"""Following the subject's own splits as a supposed learner would."""

from dataclasses import fields, replace
from functools import cached_property, lru_cache

import numpy as np

from ...model.conventions import Conventions, to_float32
from ...model.shape import Kind, Shape
from ...spec.arrays import Floats, Ints
from ...spec.boxes import root_box
from ...spec.options import Options
from ...spec.splits import AtMost, Test
from ..problem import Problem
from .learner import Learner, Routing
from .nodes import Cuts, Reached

Place = tuple[int, int]  # a tree, and a node of it
ROUTING_STEPS = [step.name for step in fields(Routing)]


class Memory:
    """What the replays of one problem share, since most learners route its rows alike."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.nodes: dict[tuple[object, ...], dict[Place, Reached]] = {}
        self.cuts = lru_cache(16)(Cuts)


class Replay:
    def __init__(self, memory: Memory, learner: Learner) -> None:
        self.problem, self.learner, self.cuts = memory.problem, learner, memory.cuts
        self.model = self.problem.model
        routing = tuple(getattr(learner, name) for name in ROUTING_STEPS)
        self._nodes = memory.nodes.setdefault(routing, {})

    @cached_property
    def options(self) -> Options:
        """Those that the learner acts on."""
        given, learner = self.model.options, self.learner
        return replace(
            given,
            criterion=learner.criterion(given.criterion),
            max_depth=learner.max_depth(given.max_depth),
            min_samples_split=learner.min_samples_split(given.min_samples_split),
            min_samples_leaf=learner.min_samples_leaf(given.min_samples_leaf),
            min_gain=learner.min_gain(given.min_gain),
            nominal=given.nominal if learner.knows_nominal else (),
        )

    @cached_property
    def conventions(self) -> Conventions:
        declared, learner = self.model.conventions, self.learner
        return replace(
            declared,
            less_than=declared.less_than != learner.other_operator,
            float32_inputs=declared.float32_inputs or learner.float32_inputs,
            float32_thresholds=declared.float32_thresholds or learner.float32_thresholds,
        )

    @cached_property
    def for_queries(self) -> Conventions:
        """Growth and prediction are separate code, so a mistake in one need not be in the other."""
        less_than = self.conventions.less_than != self.learner.queries_by_other_operator
        rounds = self.model.conventions.float32_inputs or self.learner.compares_queries_in_float32
        return replace(self.conventions, less_than=less_than, float32_inputs=rounds)

    def supposed_problem(self) -> Problem:
        """As much of the learner as the judge can be told."""
        model = replace(self.model, options=self.options, conventions=self.conventions)
        samples = (self.learner.sample(self.problem, t) for t in range(len(model.trees)))
        return replace(self.problem, model=model, samples=tuple(samples), strict=False)

    def shape(self, t: int) -> Shape:
        return self.model.trees[t].shape

    def children(self, t: int, i: int) -> list[int]:
        children, is_cut = self.shape(t).children(i), self.shape(t).kind[i] == Kind.AT_MOST
        return children[::-1] if self.learner.swaps_children and is_cut else children

    def node(self, t: int, i: int) -> Reached:
        shape, missing, at = self.shape(t), list[int](), i
        if (t, 0) not in self._nodes:
            self._nodes[t, 0] = self._root(t)
        while (t, at) not in self._nodes:
            at = shape.owner.item(shape.parent_edge[at])
            missing.append(at)
        for parent in reversed(missing):
            self._divide(t, parent)
        return self._nodes[t, i]

    def _root(self, t: int) -> Reached:
        dataset, sample = self.problem.dataset, self.learner.sample(self.problem, t)
        table, box, labels = dataset.data, sample.box, dataset.labels[sample.rows]
        if self.conventions.float32_inputs:
            table = to_float32(table)
            box = box and (self.options.box or root_box(table[sample.rows]))
        weights, N = self.learner.weights(sample.weights), float(sample.weights.sum())
        if box is None:
            K = dataset.schema.n_classes
            return Reached(table, sample.rows, labels, weights, N, K, None, sample.key)
        box = self.options.box or self.learner.root_box(box, table[sample.rows])
        if self.options.box is not None and self.learner.ignores_given_box:
            box = root_box(table[sample.rows])
        return Reached(table, sample.rows, 0 * labels, weights, N, 1, box, sample.key)

    def _divide(self, t: int, i: int) -> None:
        node, test, learner = self._nodes[t, i], self.shape(t).test(i), self.learner
        assert test is not None
        branches = branch(test, node.table[node.rows, test.feature], self.conventions)
        for side, child in enumerate(self.children(t, i)):
            own, box = branches == side, node.box
            if box is not None and isinstance(test, AtMost):
                box = learner.child_box(box, test.feature, test.threshold, side)
                if learner.shrinks_boxes and own.any():
                    box = root_box(node.table[node.rows[own]])
            rows = node.rows[own], node.labels[own], node.weights[own]
            key = learner.child_key(node.key, side)
            self._nodes[t, child] = Reached(
                node.table,
                *rows,
                node.N,
                node.K,
                box,
                key,
                node.depth + 1,
                node.used | {test.feature},
                node.root,
            )


def branch(test: Test, x: Floats, conventions: Conventions) -> Ints:
    if isinstance(test, AtMost):
        return (x > conventions.last_left(np.array([test.threshold]))).astype(np.int64)
    return test.branch(x)
