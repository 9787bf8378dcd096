"""In a large node, only the candidates that may be among the best few are scored exactly."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..exact.arrays import Ints
from ..exact.rationals import Amount, exactly
from ..judge.search.candidates import Candidates
from ..judge.search.columns import Columns
from ..judge.search.formulas import formula_for
from ..judge.search.node import separate_layers
from ..judge.search.search import Search
from ..judge.walk import Entries, Roots, Walk
from ..model.dataset import Dataset
from ..model.model import Model
from ..model.shape import Shape
from ..spec.choice import candidates, score
from ..spec.criteria.second_order import SecondOrder
from ..spec.node import Node
from ..spec.options import Options
from ..spec.splits import AtMost, Split, Test
from ..spec.subsets import order_suffices

FEW = 24  # a node with no more candidates than this shows them all
TOP = 5
CHEAP = 64  # candidates, which are sooner scored than searched
ORDERING = "only subsets that part lower means from higher can win [subset.ordering]"
ROOT = np.zeros(1, np.int64)


def competing(model: Model, node: Node, number: int) -> tuple[int, ...]:
    """The features that competed at a node: as the tree records, or as were drawn, or all."""
    everything = range(node.data.shape[1])
    return tuple(model.trees[0].drawn.get(number, node.feature_indices or everything))


def search_of(model: Model, node: Node, N: Amount) -> Search:
    """The judge's search, on a tree that has nothing but this node."""
    n = len(node.data)
    rows = np.arange(n)
    y: Any = node.labels
    labels, targets = (y, None) if model.options.criterion.has_classes else (0 * rows, y)
    dataset = Dataset(node.data, labels, np.ones_like(rows), model.schema, targets)
    entries = Entries(dataset, model.options, rows, exactly(node.row_weights), {0: N})
    boxes = node.box and (node.box[0][None], node.box[1][None])
    roots = Roots(ROOT, ROOT, ROOT, ROOT.astype(np.uint64), boxes, np.array([n]), rows)
    leaf = Shape.of([None], [])
    formula = formula_for(entries, Columns(node.data))
    return Search(Walk(entries, leaf, leaf, roots), formula, exhaustive=False)


def shortlist(
    model: Model, node: Node, features: Sequence[int], top: int | None
) -> tuple[list[Split], int]:
    """The legal candidates that are worth scoring, as they compete, and how many there are in all.

    Each that is left out is surely worse than the best `top`.
    """
    tests = _all_if_cheap(node, sorted(features), model.options)
    n_left_out = 0
    if tests is None:
        tests, n_left_out = _searched(model, node, features, top)
    N = model.trees[0].N
    splits = [split for test in tests if (split := score(node, test, N, model.options))]
    return splits, len(splits) + n_left_out


@np.errstate(all="ignore")
def _searched(
    model: Model, node: Node, features: Sequence[int], top: int | None
) -> tuple[list[Test], int]:
    """The tests that the judge's search cannot rule out, and how many legal ones it can."""
    search = search_of(model, node, model.trees[0].N)
    parts = [search.own.take(ROOT[:0])]
    n_legal = 0
    for found in search.candidates(separate_layers(search.walk, ROOT)):
        legal = np.flatnonzero(found.is_legal & np.isin(found.feature, features))
        n_legal += len(legal)
        parts.append(found.take(_best_few(found, legal, top or FEW)))
    found = Candidates.join(parts)
    wanted = _best_few(found, np.arange(len(found.node)), top or (TOP if n_legal > FEW else FEW))
    tests = {c: as_candidate(search.test(found, c), node) for c in wanted.tolist()}
    order = sorted(tests, key=lambda c: (found.below[c], getattr(tests[c], "left", ())))
    return [tests[c] for c in order], n_legal - len(tests)


def _all_if_cheap(node: Node, features: Sequence[int], options: Options) -> list[Test] | None:
    """Every candidate, or None as soon as there are too many. A booster's are all scored."""
    most = np.inf if isinstance(options.criterion, SecondOrder) else CHEAP
    tests: list[Test] = []
    for j in features:
        if len(np.unique(node.data[:, j])) > most:  # even listing them would be slow
            return None
        tests += candidates(node, j, options)
        if len(tests) > most:
            return None
    return tests


def skips_subsets(node: Node, features: Sequence[int], options: Options) -> bool:
    """Does the ordering by means spare some partitions of these features?"""
    if options.is_multiway or not order_suffices(np.asarray(node.labels), options):
        return False
    return any(len(np.unique(node.data[:, j])) > 2 for j in features if j in options.nominal)


def as_candidate(test: Test, node: Node) -> Test:
    """A test as the learner lists it: missing values go right where the node has none."""
    if isinstance(test, AtMost) and not np.isnan(node.data[:, test.feature]).any():
        return replace(test, missing_left=False)
    return test


def _best_few(found: Candidates, among: Ints, k: int) -> Ints:
    """Of some candidates, all but those that are surely worse than k others."""
    if len(among) <= k:
        return among
    ceiling = np.partition(found.high[among], k - 1)[k - 1]
    return among.compress(found.low[among] <= ceiling)
