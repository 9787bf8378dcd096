"""Following the subject's own splits as a supposed learner would."""

from dataclasses import fields, replace
from functools import cached_property, lru_cache

import numpy as np

from ...exact.arrays import Floats, Ints
from ...model.conventions import Conventions, to_float32
from ...model.dataset import translate
from ...model.shape import Kind, Shape
from ...spec.boxes import root_box
from ...spec.options import Options
from ...spec.splits import AtMost, Test
from ...spec.subsets import MOST_VALUES
from ..problem import Problem
from .cuts import Cuts
from .learner import Learner, Routing
from .nodes import Reached

Place = tuple[int, int]  # a tree, and a node of it
TEST_CELLS = 4000  # what any test costs, however small its node
MOST_CELLS = 10_000_000  # of a node that can be tested, and of all that are grown again
ROUTING_STEPS = [step.name for step in fields(Routing)]


class Memory:
    """What the replays of one problem share, since most learners route its rows alike."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.nodes: dict[tuple[object, ...], dict[Place, Reached]] = {}
        self.cuts = lru_cache(16)(Cuts)
        self.roots: dict[tuple[object, ...], object] = {}  # of the trees that `pruning` regrows
        self.regrown = 0  # the cells that it has searched in the current test


class Replay:
    def __init__(self, memory: Memory, learner: Learner) -> None:
        self.problem, self.learner, self.cuts = memory.problem, learner, memory.cuts
        self.memory, self.model = memory, self.problem.model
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
            nominal_splits=learner.nominal_splits or given.nominal_splits,
            max_leaf_nodes=learner.max_leaf_nodes(given.max_leaf_nodes),
            ccp_alpha=learner.ccp_alpha(given.ccp_alpha),
        )

    @property
    def prunes(self) -> bool:
        return self.options.prunes or self.learner.has_its_own_alpha

    def cells(self, node: Reached) -> int:
        """A measure of the work that it takes to score a node's candidates."""
        K = node.K
        if node.targets is not None:
            K = len(node.distinct) if self.options.criterion.name == "absolute_error" else 3
        rows = len(node.rows) * node.D
        for j in () if self.options.is_multiway else self.options.nominal:
            n_values = min(len(node.rows), len(self.model.schema.categories[j]))
            rows += 2 ** (n_values - 1) if n_values <= MOST_VALUES else n_values**2
        return rows * (K + 2)

    @cached_property
    def conventions(self) -> Conventions:
        declared, learner = self.model.conventions, self.learner
        return replace(
            declared,
            less_than=declared.less_than != learner.other_operator,
            float32_inputs=declared.float32_inputs or learner.float32_inputs,
            float32_thresholds=declared.float32_thresholds or learner.float32_thresholds,
            cancellation=1e300 if learner.cancels else declared.cancellation,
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
            test = shape.test(parent)
            assert test is not None
            children = self.divided(self._nodes[t, parent], test)
            self._nodes.update(
                zip(((t, c) for c in self.children(t, parent)), children, strict=True)
            )
        return self._nodes[t, i]

    @cached_property
    def _fillings(self) -> Floats:
        """For each feature, what marks a missing value beside NaN, and what takes its place."""
        data, filling = self.problem.dataset.data, self.learner.filling
        assert filling is not None
        columns = (column[~np.isnan(column)] for column in data.T)
        found = np.array([[np.nan, filling(x) if len(x) else 0] for x in columns])
        for j, values in self.model.schema.categories.items():
            if found[j, 1] == 0:  # a nominal feature has no mean
                found[j] = translate([None, 0], values)
        return found.T

    def filled(self, x: Floats) -> Floats:
        if self.learner.filling is None:
            return x
        return np.where(np.isnan(x) | (x == self._fillings[0]), self._fillings[1], x)

    def _root(self, t: int) -> Reached:
        problem, learner = self.problem.of_tree(t), self.learner
        dataset, sample = problem.dataset, learner.sample(problem, t)
        table, box, rows = self.filled(dataset.data), sample.box, sample.rows
        weights = sample.weights.astype(np.float64)
        if dataset.factors is not None:
            factors = learner.factors(dataset.factors)[rows]
            stays = (factors > 0) | (weights == 0)
            rows, weights = rows[stays], (weights * factors)[stays]
        if self.conventions.float32_inputs:
            table = to_float32(table)
            box = box and (self.options.box or root_box(table[sample.rows]))
        labels, K = dataset.labels[rows], dataset.schema.n_classes
        if box is not None:
            labels, K = 0 * labels, 1
            box = self.options.box or learner.root_box(box, table[sample.rows])
            if self.options.box is not None and learner.ignores_given_box:
                box = root_box(table[sample.rows])
        targets = None if dataset.targets is None else learner.targets(dataset.targets[rows])
        own = rows, labels, learner.weights(weights), targets
        return Reached(table, *own, weights.sum(), K, box, sample.key)

    def divided(self, node: Reached, test: Test) -> list[Reached]:
        learner, children = self.learner, []
        if learner.grows_missing_right and isinstance(test, AtMost):
            test = replace(test, missing_left=False)
        branches = branch(test, node.table[node.rows, test.feature], self.conventions)
        below = node.depth + 1, node.used | {test.feature}, node, node.root
        for side in range(test.n_children):
            own, box = (branches == side).nonzero()[0], node.box
            if box is not None and isinstance(test, AtMost):
                box = learner.child_box(box, test.feature, test.threshold, side)
                if learner.shrinks_boxes and len(own):
                    box = root_box(node.table[node.rows[own]])
            targets = None if node.targets is None else node.targets[own]
            rows = node.rows[own], node.labels[own], node.weights[own], targets
            key = learner.child_key(node.key, side)
            children.append(Reached(node.table, *rows, node.N, node.K, box, key, *below))
        return children


def branch(test: Test, x: Floats, conventions: Conventions) -> Ints:
    if isinstance(test, AtMost):
        last_left = conventions.last_left(np.array([test.threshold])).item()
        test = AtMost(test.feature, last_left, test.missing_left)
    return test.branch(x)
