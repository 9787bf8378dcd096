"""In a large node, only the candidates that may be among the best few are scored exactly."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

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
from ..spec.choice import candidates
from ..spec.node import Node
from ..spec.options import Options
from ..spec.splits import AtMost, Test

FEW = 24  # a node with no more candidates than this shows them all
TOP = 5
CHEAP = 64  # candidates, which are sooner scored than ranked
CELLS_AT_ONCE = 2**20


def competing(model: Model, node: Node, number: int) -> tuple[int, ...]:
    """The features that competed at a node: as the tree records, or as were drawn, or all."""
    everything = range(node.data.shape[1])
    return tuple(model.trees[0].drawn.get(number, node.feature_indices or everything))


def ranked(
    model: Model, node: Node, N: Amount, groups: Sequence[Sequence[int]]
) -> Iterator[NodeCandidates]:
    """The node's candidates on each group of features. Real weights must be floats."""
    n, D = node.data.shape
    weights = np.asarray(node.row_weights)
    dataset = Dataset(node.data, np.zeros(n, np.int64), weights, model.schema)
    if node.labels is not None and model.options.criterion.has_classes:
        dataset = replace(dataset, labels=node.labels.astype(np.int64))
    elif node.labels is not None:
        dataset = replace(dataset, targets=node.labels.astype(np.float64))
    if weights.dtype == float:
        dataset = replace(dataset, weights=np.ones(n, np.int64), factors=weights)
        node = replace(node, weights=exactly(weights))
    sample = Sample(np.arange(n), dataset.weights, node.box, 0)
    table = Table(dataset)
    level = Level.roots(dataset, model.options, [sample])
    level = replace(level, N=np.array([N], level.N.dtype))
    for group in groups:
        ranking = Search(table, level, np.isin(np.arange(D), group)[None]).ranking(0)
        yield NodeCandidates(node, N, model.options, ranking)


def shortlist(model: Model, node: Node, top: int | None) -> tuple[list[Test], int]:
    """The tests that are worth scoring, in the order in which they compete, and how many
    candidates the node has besides.

    Those that are left out are all legal, and each is surely worse than every one that is shown.
    """
    features = sorted(node.feature_indices)
    if (everything := _all_if_cheap(node, features, model.options)) is not None:
        return everything, 0

    tests: list[Test] = []
    merits: list[float] = []
    slack = 0.0
    n_listed = 0
    n_ranked = 0  # a candidate that may be illegal has no merit, and is never left out
    size = max(1, CELLS_AT_ONCE // len(node.data))
    groups = [features[i : i + size] for i in range(0, len(features), size)]
    for group in ranked(model, node, model.trees[0].N, groups):
        merit = group.ranking.merit
        slack = max(slack, group.ranking.slack)
        n_listed += len(merit)
        n_ranked += int((~np.isnan(merit)).sum())
        kept = best_few(merit, slack, top or FEW).nonzero()[0]
        tests += map(group.test, kept.tolist())
        merits += merit[kept].tolist()
    is_wanted = best_few(np.array(merits), slack, top or (TOP if n_ranked > FEW else FEW))
    wanted = [as_candidate(tests[i], node) for i in is_wanted.nonzero()[0].tolist()]
    return wanted, n_listed - len(wanted)


def _all_if_cheap(node: Node, features: Sequence[int], options: Options) -> list[Test] | None:
    """Every candidate, or None as soon as there are too many."""
    tests: list[Test] = []
    for j in features:
        if len(np.unique(node.data[:, j])) > CHEAP:  # even listing them would be slow
            return None
        tests += candidates(node, j, options)
        if len(tests) > CHEAP:
            return None
    return tests


def as_candidate(test: Test, node: Node) -> Test:
    """A test as the learner lists it: missing values go right where the node has none."""
    if isinstance(test, AtMost) and not np.isnan(node.data[:, test.feature]).any():
        return replace(test, missing_left=False)
    return test


def best_few(merit: Floats, slack: float, k: int) -> Mask:
    """All but those that are surely worse than k others."""
    if len(merit) <= k:
        return np.ones(len(merit), bool)
    kth = -np.partition(-merit, k - 1)[k - 1]  # NaN comes last, and then drops nothing
    return np.asarray(~(merit < kth - slack))
