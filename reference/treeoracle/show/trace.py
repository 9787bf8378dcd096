"""The turns of the stack loop. `spec`'s learner computes every score that is shown."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..exact.bits import Exact
from ..model.dataset import Dataset
from ..model.errors import InternalError
from ..model.model import Model
from ..model.traversal import path_to
from ..spec.choice import least, rows_of_children, score, take
from ..spec.draws import root_key
from ..spec.draws.features import choose_features
from ..spec.growth import reason_to_stop
from ..spec.node import Node, Stop
from ..spec.splits import Split
from .pruning import Pruned
from .shortlist import FEW, TOP, as_candidate, competing, shortlist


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


def root_of(model: Model, dataset: Dataset, member: int) -> Node:
    """The root of a single tree, which is tree number `member` of its ensemble."""
    labels = dataset.labels if model.options.criterion.has_classes else dataset.targets
    weights = dataset.true_weights(np.arange(len(dataset.data)), dataset.weights)
    root = Node(dataset.data, labels, weights=weights).subset(dataset.weights > 0)
    root.box = model.trees[0].box
    root.key = root_key(model.options.seed or 0, member)
    return root


def _children(model: Model, parent: Node, number: int) -> list[Node]:
    """Those of the node with that number, by the model's own split."""
    [tree] = model.trees
    test = model.routes[0].test(number)
    parts = [] if test is None else rows_of_children(parent, test)
    children = [parent.child(i, rows) for i, rows in enumerate(parts)]
    for child, own_number in zip(children, tree.shape.children(number), strict=True):
        child.box = tree.box_of(own_number)
    return children


def can_be_scored(node: Node) -> bool:
    """Below a wrong split, a node may have no rows, or a box without a finite volume."""
    if node.box is not None and not (np.isfinite(node.box).all() and np.less(*node.box).all()):
        return False
    return len(node.data) > 0


def trace(
    model: Model, root: Node, start: int, top: int | None, pruned: Pruned | None, given: bool
) -> Iterator[Step]:
    """The turns of a tree, from one node's until its subtree is done.

    The learner makes its own search and its own split at each turn, but it is the tree's children
    that go on the stack. The two differ only if the tree was `pruned`, or `given` by someone else.
    """
    shape = model.trees[0].shape
    node = root
    numbers = []
    for edge in path_to(shape, start):
        branch = shape.branch.item(edge)
        node = _children(model, node, shape.owner.item(edge))[branch]
        # Beneath a node on the stack lie the earlier siblings of it and of its ancestors.
        numbers += shape.child[edge - branch : edge].tolist()
    numbers.append(start)
    stack = [node]
    while stack:
        node = stack.pop()
        number = numbers[-1]
        step = Step(number, node, tuple(numbers), tuple(shape.children(number)), None)
        if can_be_scored(node):
            step = _with_search(step, model, top, given)
        if given:
            children = _children(model, node, number)
            stack += children
            step = replace(step, taken=_own_split(model, node, number, children))
        elif pruned is not None and node.children and not step.children:
            step = replace(step, stop=pruned.stop(number))
        elif node.test == shape.test(number):
            stack += node.children
        else:
            raise InternalError(f"the fast grower and the plain one disagree at node {number}")
        numbers[-1:] = step.children
        yield step


def _own_split(model: Model, node: Node, number: int, children: list[Node]) -> Split | None:
    """A given tree's split with its score, even if its children are too small to be legal."""
    test = model.trees[0].shape.test(number)
    has_every_row = sum(len(child.data) for child in children) == len(node.data)
    if test is None or not has_every_row or not all(map(can_be_scored, [node, *children])):
        return None
    lenient = replace(model.options, min_samples_leaf=1)
    return score(node, as_candidate(test, node), model.trees[0].N, lenient)


def _with_search(step: Step, model: Model, top: int | None, given: bool) -> Step:
    """Take one turn of `spec.grow` at the step's node, and keep the candidates."""
    node = step.node
    options = model.options
    N = model.trees[0].N
    node.stop = reason_to_stop(len(node.data), node.n_labels, node.depth, options)
    if node.stop is not None:
        return replace(step, stop=node.stop)

    if given and options.seed is None:  # the learner's draws would not be the tree's
        options = replace(options, max_features="all")
    node.feature_indices = choose_features(node, N, options)
    if node.feature_indices:
        node.feature_indices = competing(model, node, step.number)
    splits, n_candidates = shortlist(model, node, node.feature_indices, top)
    best = least(splits)
    take(node, best, N, options)
    if best is None:
        return replace(step, stop=node.stop)

    best_few = sorted(splits, key=lambda split: split.score)[: top or TOP]
    return replace(
        step,
        stop=node.stop,
        candidates=tuple(splits if n_candidates <= (top or FEW) else best_few),
        n_candidates=n_candidates,
        n_optima=sum(split.score == best.score for split in splits),
        best=best,
        gain=options.criterion.gain(options.criterion.summary(node), best.score, N, node.box),
    )
