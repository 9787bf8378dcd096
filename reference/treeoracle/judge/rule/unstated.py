"""A node whose split the subject does not state: one of its leaves, or a node grown below one."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ...exact.arrays import Ints
from ...model.conventions import Conventions
from ...model.shape import Shape
from ...spec.splits import Test
from ..batch import Batch
from ..search.node import NodeCandidates, each_node
from ..search.search import Search
from ..search.standings import Standings
from ..walk import Roots, Walk
from .draws import Draws, is_seeded
from .examination import Examination
from .forms import stops_of
from .known_draws import keys_of, known_draws

if TYPE_CHECKING:
    from .nodes import NodeRulings


class Growth:
    """Some nodes with one split each, and their children. The splits come first."""

    def __init__(self, batch: Batch, above: Search, nodes: Ints, tests: Sequence[Test]) -> None:
        self.batch = batch
        walk = above.walk
        n_children = sum(test.n_children for test in tests)
        self.children = np.arange(len(tests), len(tests) + n_children)
        shape = Shape.of([*tests, *[None] * n_children], self.children.tolist())
        keys = np.zeros(len(nodes), np.uint64)  # without a seed, nothing reads them
        if is_seeded(batch.problem.model):
            keys = keys_of(walk)[nodes]
        roots = Roots(
            node=np.arange(len(tests)),
            tree=walk.tree[nodes],
            depth=walk.depth[nodes],
            key=keys,
            boxes=walk.boxes and (walk.boxes[0][nodes], walk.boxes[1][nodes]),
            n_rows=walk.n_rows[nodes],
            entries=walk.entries_of(nodes),
        )
        below = Walk(walk.entries, shape, shape, roots)
        self.search = Search(below, above.formula, above.exhaustive)
        self.is_stopped = np.logical_or.reduce([*stops_of(below).values()])

    @cached_property
    def draws(self) -> Draws:
        """Nothing is recorded here, but a seed still holds."""
        model = self.batch.problem.model
        if not is_seeded(model):
            return Draws.before_a_look(model, self.search.walk)
        standings = Standings(self.search, np.arange(len(self.is_stopped)))
        return known_draws(model, standings, self.children, stated=False)


class Unstated:
    """`top` is the batch's leaf that it is, or that it was grown from."""

    def __init__(self, among: NodeRulings | Growth, search: Search, node: int, top: int) -> None:
        self.among = among
        self.search = search
        self.node = node
        self.top = top
        self.is_stopped = among.is_stopped.item(node)
        self.rows = search.rows(node)

    @staticmethod
    def at_leaf(rulings: NodeRulings, leaf: int) -> Unstated:
        return Unstated(rulings, rulings.batch.search, leaf, leaf)

    @cached_property
    def candidates(self) -> NodeCandidates:
        return next(each_node(self.search, np.array([self.node]), self.among.draws.competing))

    def unsearched(self) -> NodeCandidates:
        """The node without its candidates."""
        return NodeCandidates(self.search, self.node, self.search.own.take(np.zeros(0, np.int64)))

    def examination(self, conventions: Conventions) -> Examination:
        allowance = self.among.batch.allowance(self.candidates, self.top, conventions)
        return Examination(self.candidates, allowance, self.among.draws.unknown.item(self.node))

    def children(self, test: Test) -> list[Unstated]:
        growth = Growth(self.among.batch, self.search, np.array([self.node]), [test])
        return [Unstated(growth, growth.search, i, self.top) for i in growth.children.tolist()]

    @cached_property
    def key(self) -> Hashable:
        """Nodes with the same key grow alike. Tied splits often lead to such nodes."""
        walk = self.search.walk
        draw = keys_of(walk).item(self.node) if is_seeded(self.among.batch.problem.model) else 0
        box = walk.boxes and np.array(self.rows.node.box).tobytes()
        return walk.depth.item(self.node), draw, box, np.sort(self.rows.entries).tobytes()
