"""Watching `spec`'s own stack loop, and its search in each node.

Every score that is shown was computed by that loop. In a large node, `fast` only spares it the
thresholds that cannot be among the best few.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..fast.search import Search, Table
from ..model.dataset import Dataset
from ..model.errors import InternalError
from ..model.levels import Level
from ..model.model import Model
from ..model.proposals import Ranking
from ..model.rows import NodeRows
from ..model.samples import Sample
from ..spec.bits import Exact
from ..spec.draws import child_key, root_key
from ..spec.growth import turns
from ..spec.node import Node, Stop
from ..spec.splits import Observer, Split
from ..spec.thresholds import midpoints

FEW = 24  # a node with no more candidates than this shows them all
TOP = 5


@dataclass(frozen=True)
class Step:
    """One turn of the stack loop."""

    number: int  # the node's, as in the printed and the saved tree
    node: Node  # its rows, box, depth and competing features
    stack: tuple[int, ...]  # just before it is popped, so it comes last
    children: tuple[int, ...]
    stop: Stop | None  # the rule that leaves it a leaf
    candidates: tuple[Split, ...] = ()  # all, as they compete; or the best few, best first
    n_candidates: int = 0
    n_optima: int = 0
    best: Split | None = None
    gain: Exact | None = None  # of the best


def node_at(model: Model, dataset: Dataset, number: int) -> Node:
    """A node of a single tree, as the stack loop has it when it is popped."""
    [tree], options = model.trees, model.options
    rows = NodeRows(model.routes[0], dataset.data, dataset.weights.nonzero()[0]).of(number)
    labels = dataset.labels[rows] if options.criterion.needs_labels else None
    node = Node(dataset.data[rows], labels, tree.box_of(number), dataset.weights[rows])
    node.key = root_key(options.seed or 0, 0)
    for branch in tree.shape.branch[tree.shape.path(number)].tolist():
        node.depth, node.key = node.depth + 1, child_key(node.key, branch)
    return node


def rank(model: Model, node: Node, number: int, N: int) -> Ranking:
    """The candidates of the features that competed in that node."""
    n, D = node.data.shape
    labels = np.zeros(n, np.int64) if node.labels is None else node.labels
    dataset = Dataset(node.data, labels, node.row_weights, model.schema)
    level = Level.roots(
        dataset, model.options, [Sample(np.arange(n), dataset.weights, node.box, 0)]
    )
    competing = np.isin(np.arange(D), model.trees[0].drawn.get(number, range(D)))
    return Search(Table(dataset), replace(level, N=np.array([N])), competing[None]).ranking(0)


class Recorder(Observer):
    def start(self, model: Model, node: Node, number: int, top: int | None) -> None:
        self.splits: list[Split] = []
        self.n_spared = 0
        self._wanted: dict[int, list[float]] | None = None
        self._rank = partial(rank, model, node, number, model.trees[0].N)
        self._top, self._nominal = top, model.options.nominal

    def shortlist(self, j: int, tj: list[float]) -> list[float]:
        if self._wanted is None:
            ranking, self._wanted = self._rank(), {}
            merits = np.sort(ranking.merit[~np.isnan(ranking.merit)])
            floor = merits[-(self._top or FEW) :].min(initial=np.inf) - ranking.slack
            spared = (ranking.merit < floor) & ~np.isin(ranking.feature, self._nominal)
            thresholds = midpoints(ranking.below[~spared], ranking.above[~spared])
            for feature, t in zip(
                ranking.feature[~spared].tolist(), thresholds.tolist(), strict=True
            ):
                self._wanted.setdefault(feature, []).append(t)
            self.n_spared = int(spared.sum())
        return self._wanted.get(j, [])

    def scored(self, split: Split) -> None:
        self.splits.append(split)


def trace(model: Model, dataset: Dataset, start: int, top: int | None) -> Iterator[Step]:
    """The turns of a grown tree, from one node's until its subtree is done."""
    [tree], criterion = model.trees, model.options.criterion
    shape, recorder, stack = tree.shape, Recorder(), [node_at(model, dataset, start)]
    # Beneath a node on the stack lie the earlier siblings of it and of its ancestors.
    numbers = [c for e in shape.path(start) for c in shape.child[e - shape.branch[e] : e].tolist()]
    numbers.append(start)
    loop = turns(stack, tree.N, model.options, recorder)
    while stack:
        before, number = tuple(numbers), numbers.pop()
        recorder.start(model, stack[-1], number, top)
        node = next(loop)
        if node.test != shape.test(number):
            raise InternalError(f"the fast grower and the plain one disagree at node {number}")
        numbers += shape.children(number)
        step = Step(number, node, before, tuple(shape.children(number)), node.stop)
        if splits := sorted(recorder.splits, key=lambda split: split.feature):
            ranked, n = (
                sorted(splits, key=lambda split: split.score),
                len(splits) + recorder.n_spared,
            )
            step = replace(
                step,
                candidates=tuple(splits if n <= (top or FEW) else ranked[: top or TOP]),
                n_candidates=n,
                n_optima=sum(split.score == ranked[0].score for split in splits),
                best=ranked[0],
                gain=criterion.gain(criterion.summary(node), ranked[0].score, tree.N, node.box),
            )
        yield step
