"""In a large node, only the candidates that may be among the best few are scored exactly."""

from collections.abc import Sequence
from dataclasses import replace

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
from ..spec.choice import candidates
from ..spec.node import Node
from ..spec.options import Options
from ..spec.splits import AtMost, Test

FEW = 24  # a node with no more candidates than this shows them all
TOP = 5
CHEAP = 64  # candidates, which are sooner scored than searched
ROOT = np.zeros(1, np.int64)


def competing(model: Model, node: Node, number: int) -> tuple[int, ...]:
    """The features that competed at a node: as the tree records, or as were drawn, or all."""
    everything = range(node.data.shape[1])
    return tuple(model.trees[0].drawn.get(number, node.feature_indices or everything))


def search_of(model: Model, node: Node, N: Amount) -> Search:
    """The judge's search, on a tree that has nothing but this node."""
    n = len(node.data)
    rows = np.arange(n)
    dataset = Dataset(node.data, np.zeros(n, np.int64), np.ones(n, np.int64), model.schema)
    if node.labels is not None and model.options.criterion.has_classes:
        dataset = replace(dataset, labels=node.labels.astype(np.int64))
    elif node.labels is not None:
        dataset = replace(dataset, targets=node.labels.astype(np.float64))
    entries = Entries(dataset, model.options, rows, exactly(node.row_weights), {0: N})
    boxes = node.box and (node.box[0][None], node.box[1][None])
    roots = Roots(ROOT, ROOT, ROOT, ROOT.astype(np.uint64), boxes, np.array([n]), rows)
    leaf = Shape.of([None], [])
    formula = formula_for(entries, Columns(node.data))
    return Search(Walk(entries, leaf, leaf, roots), formula, exhaustive=False)


@np.errstate(all="ignore")
def shortlist(model: Model, node: Node, top: int | None) -> tuple[list[Test], int]:
    """The tests that are worth scoring, in the order in which they compete, and how many
    candidates the node has besides.

    Those that are left out are all legal, and each is surely worse than every one that is shown.
    """
    features = sorted(node.feature_indices)
    if (everything := _all_if_cheap(node, features, model.options)) is not None:
        return everything, 0

    search = search_of(model, node, model.trees[0].N)
    parts = [search.own.take(ROOT[:0])]
    n_legal = 0
    for found in search.candidates(separate_layers(search.walk, ROOT)):
        legal = np.flatnonzero(found.is_legal & np.isin(found.feature, features))
        n_legal += len(legal)
        parts.append(found.take(best_few(found, legal, top or FEW)))
    found = Candidates.join(parts)
    wanted = best_few(found, np.arange(len(found.node)), top or (TOP if n_legal > FEW else FEW))
    tests = {c: as_candidate(search.test(found, c), node) for c in wanted.tolist()}
    order = sorted(tests, key=lambda c: (found.below[c], getattr(tests[c], "left", ())))
    return [tests[c] for c in order], n_legal - len(tests)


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


def best_few(found: Candidates, among: Ints, k: int) -> Ints:
    """Of some candidates, all but those that are surely worse than k others."""
    if len(among) <= k:
        return among
    ceiling = np.partition(found.high[among], k - 1)[k - 1]
    return among.compress(found.low[among] <= ceiling)
