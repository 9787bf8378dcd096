"""The convention `merged_leaves`: could all the leaves below this one have had its vote?"""

from collections.abc import Generator, Hashable

import numpy as np

from .unstated import Unstated

# It yields a node that it needs to know about, is sent the answer, and returns its own.
Inquiry = Generator[Unstated, bool, bool]


def may_be_merged(leaf: Unstated) -> bool:
    """Some way of breaking the ties must leave a single vote. A stack stands in for recursion."""
    vote = _votes(leaf)[0]
    known: dict[Hashable, bool] = {}
    stack = [(leaf.key, _inquire(leaf, vote))]
    answer = None
    while stack:
        key, inquiry = stack[-1]
        try:
            child = next(inquiry) if answer is None else inquiry.send(answer)
        except StopIteration as end:
            answer = end.value
            known[key] = end.value
            stack.pop()
        else:
            if (answer := known.get(child.key)) is None:
                stack.append((child.key, _inquire(child, vote)))
    return bool(answer)


def _votes(node: Unstated) -> list[int]:
    """The classes with the most weight."""
    classes = np.unique(np.asarray(node.rows.node.labels)).tolist()
    most = max(node.rows.summary)
    return [c for c, count in zip(classes, node.rows.summary, strict=True) if count == most]


def _inquire(node: Unstated, vote: int) -> Inquiry:
    """Could the node be a leaf, or have a best split whose children all keep the vote?"""
    if node.is_stopped:
        return True
    examination = node.examination(node.among.batch.conventions)
    as_a_leaf, _ = examination.of_leaf()
    if not as_a_leaf.fails(strict=False):
        return True
    candidates = node.candidates
    optima = examination.optima
    if examination.draws_unknown:  # then the best split of any feature may have been taken
        optima = [c for pool in candidates.by_feature() for c in candidates.optima(pool)]
    for c in optima:
        children = node.children(candidates.test(c))
        merges = all(vote in _votes(child) for child in children)
        for child in children:
            merges = merges and (yield child)
        if merges:
            return True
    return False
