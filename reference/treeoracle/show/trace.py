"""Watching `spec`'s own stack loop, which computes every score that is shown."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..exact.bits import Exact
from ..model.dataset import Dataset
from ..model.errors import InternalError
from ..model.model import Model
from ..spec.choice import score
from ..spec.draws import child_key, root_key
from ..spec.growth import turns
from ..spec.node import Node, Stop
from ..spec.splits import AtMost, Split
from .pruning import Pruned
from .shortlist import FEW, TOP, Recorder, competing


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
    taken: Split | None = None  # a given tree's own split, if that can be scored


def node_at(model: Model, dataset: Dataset, number: int) -> Node:
    """A node of a single tree, as the stack loop has it when it is popped."""
    [tree], options = model.trees, model.options
    labels = dataset.labels if options.criterion.has_classes else dataset.targets
    weights = dataset.weights if dataset.factors is None else dataset.factors
    node = Node(dataset.data, labels, weights=weights).subset(dataset.weights > 0)
    node.box, node.key = tree.box, root_key(options.seed or 0, 0)
    for edge in tree.shape.path(number):
        node = _child(model, node, tree.shape.owner.item(edge), tree.shape.branch.item(edge))
    return node


def _child(model: Model, parent: Node, number: int, i: int) -> Node:
    """Child i of the node with that number, by the model's own split."""
    [tree], test = model.trees, model.routes[0].test(number)
    assert test is not None
    child = parent.subset(test.branch(parent.data[:, test.feature]) == i)
    child.box = tree.box_of(tree.shape.children(number)[i])
    child.depth, child.key = parent.depth + 1, child_key(parent.key, i)
    return child


def can_be_scored(node: Node) -> bool:
    """Below a wrong split, a node may have no rows, or a box without a finite volume."""
    if node.box is not None and not (np.isfinite(node.box).all() and np.less(*node.box).all()):
        return False
    return len(node.data) > 0


def trace(
    model: Model, dataset: Dataset, start: int, top: int | None, pruned: Pruned | None, given: bool
) -> Iterator[Step]:
    """The turns of a tree, from one node's until its subtree is done.

    A tree that is `given` was not grown here. At each turn the loop makes its own search and its
    own split, and then the tree's children take the place of the loop's on the stack.
    Likewise, the loop's children are taken off the stack where the tree was `pruned`.
    """
    [tree], options = model.trees, model.options
    if given and options.seed is None:  # the loop's draws would not be the tree's
        options = replace(options, max_features="all")
    shape, recorder, stack = tree.shape, Recorder(), [node_at(model, dataset, start)]
    # Beneath a node on the stack lie the earlier siblings of it and of its ancestors.
    numbers = [c for e in shape.path(start) for c in shape.child[e - shape.branch[e] : e].tolist()]
    numbers.append(start)
    loop = turns(stack, tree.N, options, recorder)
    while stack:
        before, number = tuple(numbers), numbers.pop()
        children = shape.children(number)
        numbers += children
        recorder.start(model, stack[-1], number, top)
        node = next(loop) if can_be_scored(stack[-1]) else stack.pop()
        step = Step(number, node, before, tuple(children), node.stop)
        if given:
            own = [_child(model, node, number, i) for i in range(len(children))]
            stack[len(stack) - len(node.children) :] = own
            step = replace(step, taken=_own_split(model, node, number, own))
        elif pruned is not None and node.children and not children:
            del stack[-len(node.children) :]
            step = replace(step, stop=pruned.stop(number))
        elif node.test != shape.test(number):
            raise InternalError(f"the fast grower and the plain one disagree at node {number}")
        if node.feature_indices:
            node.feature_indices = competing(model, node, number)
        yield _with_search(step, recorder, model, top)


def _own_split(model: Model, node: Node, number: int, children: list[Node]) -> Split | None:
    test = model.trees[0].shape.test(number)
    has_every_row = sum(len(child.data) for child in children) == len(node.data)
    if test is None or not has_every_row or not all(map(can_be_scored, [node, *children])):
        return None
    if isinstance(test, AtMost) and not np.isnan(node.data[:, test.feature]).any():
        test = replace(test, missing_left=False)  # as the search has it, where no row is affected
    return score(node, test, model.trees[0].N, replace(model.options, min_samples_leaf=1))


def _with_search(step: Step, recorder: Recorder, model: Model, top: int | None) -> Step:
    node, criterion, features = step.node, model.options.criterion, set(step.node.feature_indices)
    splits = [split for split in recorder.splits if split.feature in features]
    if not splits:
        return step
    splits.sort(key=lambda split: split.feature)
    ranked, n = sorted(splits, key=lambda split: split.score), len(splits) + recorder.n_spared
    best = ranked[0]
    return replace(
        step,
        candidates=tuple(splits if n <= (top or FEW) else ranked[: top or TOP]),
        n_candidates=n,
        n_optima=sum(split.score == best.score for split in splits),
        best=best,
        gain=criterion.gain(criterion.summary(node), best.score, model.trees[0].N, node.box),
    )
