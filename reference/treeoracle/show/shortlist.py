"""In a large node, `fast` spares `spec`'s search the candidates that cannot be among the best."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from ..exact.arrays import Floats, Mask
from ..exact.rationals import Amount, exactly
from ..fast.search import Search
from ..fast.table import Table
from ..judge.candidates import NodeCandidates
from ..model.dataset import Dataset
from ..model.levels import Level
from ..model.model import Model
from ..model.samples import Sample
from ..spec.node import Node
from ..spec.splits import AtMost, Observer, Split, Test

FEW = 24  # a node with no more candidates than this shows them all
TOP = 5
CHEAP = 64  # candidates, which are sooner scored than ranked
CELLS_AT_ONCE = 2**20


def competing(model: Model, node: Node, number: int) -> tuple[int, ...]:
    everything = range(node.data.shape[1])
    return tuple(model.trees[0].drawn.get(number, node.feature_indices or everything))


def ranked(
    model: Model, node: Node, N: Amount, groups: Sequence[Sequence[int]]
) -> Iterator[NodeCandidates]:
    """The node's candidates on each group of features. Real weights must be floats."""
    (n, D), weights = node.data.shape, np.asarray(node.row_weights)
    dataset = Dataset(node.data, np.zeros(n, np.int64), weights, model.schema)
    if node.labels is not None and model.options.criterion.has_classes:
        dataset = replace(dataset, labels=node.labels.astype(np.int64))
    elif node.labels is not None:
        dataset = replace(dataset, targets=node.labels.astype(np.float64))
    if weights.dtype == float:
        dataset = replace(dataset, weights=np.ones(n, np.int64), factors=weights)
        node = replace(node, weights=exactly(weights))
    sample, table = Sample(np.arange(n), dataset.weights, node.box, 0), Table(dataset)
    level = Level.roots(dataset, model.options, [sample])
    level = replace(level, N=np.array([N], level.N.dtype))
    for group in groups:
        ranking = Search(table, level, np.isin(np.arange(D), group)[None]).ranking(0)
        yield NodeCandidates(node, N, model.options, ranking)


class Recorder(Observer):
    def start(self, model: Model, node: Node, number: int, top: int | None) -> None:
        self.splits: list[Split] = []
        self.n_spared = 0
        self._model, self._node, self._number, self._top = model, node, number, top
        vars(self).pop("_wanted", None)

    def scored(self, split: Split) -> None:
        self.splits.append(split)

    def shortlist(self, j: int, tj: list[float]) -> list[float]:
        if self._are_cheap(tj):
            return tj
        return [test.threshold for test in self._of_feature(j) if isinstance(test, AtMost)]

    def shortlist_tests(self, j: int, tests: Sequence[Test]) -> Sequence[Test]:
        return tests if self._are_cheap(tests) else self._of_feature(j)

    def _are_cheap(self, candidates: Sequence[object]) -> bool:
        return len(candidates) * len(self._node.data.T) <= CHEAP

    def _of_feature(self, j: int) -> list[Test]:
        tests, counts = self._wanted
        self.n_spared += counts[j] - len(tests[j])
        return tests[j]

    @cached_property
    def _wanted(self) -> tuple[dict[int, list[Test]], list[int]]:
        """By feature: the tests that are worth scoring, and how many there are in all."""
        (n, D), features = self._node.data.shape, competing(self._model, self._node, self._number)
        size = max(1, CELLS_AT_ONCE // n)
        groups = [features[i : i + size] for i in range(0, len(features), size)]
        counts, slack, n_ranked = np.zeros(D, np.int64), 0.0, 0
        tests: list[Test] = []
        merits: list[float] = []
        for candidates in ranked(self._model, self._node, self._model.trees[0].N, groups):
            own = candidates.ranking
            counts += np.bincount(own.feature, minlength=D)
            slack, n_ranked = max(slack, own.slack), n_ranked + int((~np.isnan(own.merit)).sum())
            kept = best_few(own.merit, own.slack, self._top or FEW).nonzero()[0]
            tests += map(candidates.test, kept.tolist())
            merits += own.merit[kept].tolist()
        k = self._top or (TOP if n_ranked > FEW else FEW)
        wanted = defaultdict(list)
        for i in best_few(np.array(merits), slack, k).nonzero()[0].tolist():
            wanted[tests[i].feature].append(tests[i])
        return wanted, counts.tolist()


def best_few(merit: Floats, slack: float, k: int) -> Mask:
    """All but those that are surely worse than k others."""
    if len(merit) <= k:
        return np.ones(len(merit), bool)
    kth = -np.partition(-merit, k - 1)[k - 1]  # NaN comes last, and then drops nothing
    return np.asarray(~(merit < kth - slack))
