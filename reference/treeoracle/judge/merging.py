"""The convention `merged_leaves`: could all the leaves below this one have had its vote?"""

from collections.abc import Generator

import numpy as np

from ..model.levels import Level
from ..model.shape import Shape
from .examine import Examination
from .problem import Problem

# Yields a node that it needs to know about, is sent the answer, and returns its own.
Inquiry = Generator[Level, bool, bool]


def may_be_merged(problem: Problem, node: Level) -> bool:
    """`node` is a level of one. Some way of breaking the ties must leave a single vote."""
    vote = _votes(node)[0]
    known: dict[tuple[int, bytes], bool] = {}
    stack, answer = [(_key(node), _inquire(problem, node, vote))], None
    while stack:
        key, inquiry = stack[-1]
        try:
            child = next(inquiry) if answer is None else inquiry.send(answer)
        except StopIteration as end:
            known[key] = answer = end.value
            stack.pop()
        else:
            if (answer := known.get(_key(child))) is None:
                stack.append((_key(child), _inquire(problem, child, vote)))
    return bool(answer)


def _votes(node: Level) -> list[int]:
    """The classes with the most weight."""
    weights, classes = node.dataset.true_weights(node.row, node.weight), node.counts.label.tolist()
    counts = [weights[node.label == c].sum() for c in classes]
    most = max(counts)
    return [c for c, count in zip(classes, counts, strict=True) if count == most]


def _key(node: Level) -> tuple[int, bytes]:
    return node.depth, np.sort(node.row).tobytes()


def _inquire(problem: Problem, node: Level, vote: int) -> Inquiry:
    if node.stops[0]:
        return True
    search, D = problem.method.search(node), node.dataset.data.shape[1]
    search.compare(np.ones((1, D), bool), Shape.of([None], []))
    candidates, drawn = search.candidates(0), node.options.features_to_try(D) < D
    examination = Examination(candidates, problem.model.conventions, drawn)
    if not examination.of_leaf()[0].fails(strict=False):
        return True
    optima = examination.optima
    if drawn:  # then the best split of any feature may have been taken
        optima = [c for j in range(D) for c in candidates.optima(candidates.of_feature(j))]
    for split in filter(None, map(candidates.split, optima)):
        n = split.test.n_children
        children = node.descend(Shape.of([split.test], range(n)))
        own = [children.only(np.arange(n) == i) for i in range(n)]
        merges = all(vote in _votes(child) for child in own)
        for child in own:
            merges = merges and (yield child)
        if merges:
            return True
    return False
