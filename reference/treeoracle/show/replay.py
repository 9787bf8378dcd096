"""Going through a grown tree again in the order of `spec.grow`, to see each node's contest."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from ..fast.route import find_nodes
from ..flat import Shape
from ..inputs.dataset import Dataset
from ..inputs.recipe import whole
from ..record import Record
from ..spec.decision import decision_gain
from ..spec.density import density_gain
from ..spec.growth import reason_to_stop
from ..spec.node import Node
from ..spec.splits import Exact, Split
from .candidates import Candidates
from .outline import subtree_counts

FEW = 24  # a node with no more candidates than this shows them all
TOP = 5


@dataclass(frozen=True)
class Step:
    """One turn of the stack loop."""

    number: int  # the node's, as in the printed and the saved tree
    node: Node  # its rows, box, depth and competing features
    stack: tuple[int, ...]  # just before it is popped, so it comes last
    children: tuple[int, ...]
    stop: str | None  # the rule that leaves it a leaf
    candidates: tuple[Split, ...] = ()  # all, as they compete; or the best few, best first
    n_candidates: int = 0
    n_optima: int = 0
    best: Split | None = None
    gain: Exact | None = None  # of the best


def check_node(shape: Shape, node: object) -> int:
    number = whole("node", node, 0)
    if number >= len(shape):
        raise InputError(f"there is no node {number}; the tree has nodes 0 to {len(shape) - 1}")
    return number


def stacks(shape: Shape) -> Iterator[list[int]]:
    """The stack before each pop [growth.stack]. It is one list, which keeps changing."""
    stack = [0]
    while stack:
        yield stack
        stack += shape.children(stack.pop())


class Replay:
    """A single tree, with the rows that it was grown on."""

    def __init__(self, record: Record, dataset: Dataset) -> None:
        self.record, self.dataset, self.tree = record, dataset, record.trees[0]
        self.options, self.N = dataset.options, int(dataset.weights.sum())
        shape = self.tree.shape
        self._turn, self._depth = np.zeros((2, len(shape)), np.int64)
        self._turn[[stack[-1] for stack in stacks(shape)]] = np.arange(len(shape))
        for depth, (nodes, _) in enumerate(shape.generations()):
            self._depth[nodes] = depth
        # A node's subtree is popped in one run. So with the rows in the order of their leaves'
        # turns, each node's rows are one run too.
        rows = dataset.weights.nonzero()[0]
        turns = self._turn[find_nodes(record.routes[0], dataset.data)[rows]]
        self._rows, self._row_turns = rows[turns.argsort()], np.sort(turns)
        self._end = self._turn + subtree_counts(shape, np.ones(len(shape), bool))

    def node(self, number: int) -> Node:
        """The node as `spec.grow` has it when the search begins."""
        tree, dataset = self.tree, self.dataset
        start, end = self._row_turns.searchsorted([self._turn[number], self._end[number]])
        rows, features = np.sort(self._rows[start:end]), range(dataset.data.shape[1])
        return Node(
            data=dataset.data[rows],
            labels=None if self.options.is_density else dataset.labels[rows],
            box=None if tree.box is None else (tree.boxes[0][number], tree.boxes[1][number]),
            weights=dataset.weights[rows],
            depth=int(self._depth[number]),
            feature_indices=tuple(j for j in features if j in tree.drawn.get(number, features)),
        )

    def step(self, stack: list[int], top: int | None) -> Step:
        """What happens to the node on top of the stack."""
        number = stack[-1]
        node, children = self.node(number), tuple(self.tree.shape.children(number))
        turn = number, node, tuple(stack), children
        if (stop := reason_to_stop(node, self.options)) is not None:
            return Step(*turn, stop)
        contest = Candidates(node, self.N, self.options) if node.feature_indices else None
        if contest is None or len(contest.legal) == 0:
            return Step(*turn, "stop.no_candidate")
        shows_all = len(contest.legal) <= (top or FEW)
        shown = tuple(contest.every() if shows_all else contest.best(top or TOP))
        best = min(shown, key=lambda split: split.score)
        stop = None if children else "stop.min_gain"
        gain = self._gain(number, node, best.score)
        return Step(*turn, stop, shown, len(contest.legal), len(contest.optima), best, gain)

    def _gain(self, number: int, node: Node, score: Exact) -> Exact:
        counts = list(self.tree.counts.of(number).values())
        if node.box is None:
            return decision_gain(counts, score, self.N, self.options)
        return density_gain(sum(counts), node.box, score, self.N, self.options)
