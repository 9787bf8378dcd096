"""Growing a tree on a stack."""

from collections.abc import Iterator

import numpy as np

from .decision import decision_thresholds, make_decision_split_node, score_decision_split
from .density import make_density_split_node, score_density_split
from .draws import child_key, draw_features, features_to_try
from .node import Ints, Mask, Node, Options
from .splits import Split
from .thresholds import candidate_thresholds


def grow(root: Node, options: Options) -> Node:
    """Split `root`, then its children, until only leaves are left [growth.stack].

    The stack is last in, first out, and the left child goes on first. There is no recursion,
    so a tree may be as deep as it has rows.
    """
    N = root.weight()
    stack = [root]
    while stack:
        node = stack.pop()
        node.stop = reason_to_stop(node, options)
        if node.stop is not None:
            continue
        node.feature_indices = choose_features(node, N, options)
        if options.is_density:
            children = make_density_split_node(node, N, node.feature_indices, options)
        else:
            children = make_decision_split_node(node, node.feature_indices, options, N)
        for i, child in enumerate(children):
            child.key = child_key(node.key, i)
            stack.append(child)
    return root


def stop_rules(
    n_rows: int | Ints, n_classes: int | Ints, depth: int, options: Options
) -> dict[str, bool | Mask]:
    """Whether each rule that needs no search ends growth at a node, or at each of many nodes."""
    return {
        "stop.pure": not options.is_density and n_classes == 1,
        "stop.min_samples_split": n_rows < options.min_samples_split,
        "stop.max_depth": options.max_depth is not None and depth >= options.max_depth,
    }


def reason_to_stop(node: Node, options: Options) -> str | None:
    """The first stop rule that holds, if any does."""
    n_classes = 0 if node.labels is None else len(np.unique(node.labels))
    rules = stop_rules(len(node.data), n_classes, node.depth, options)
    return next((name for name, holds in rules.items() if holds), None)


def choose_features(node: Node, N: int, options: Options) -> tuple[int, ...]:
    """All D features, or D_try of those that have a legal split here [draw.features]."""
    D = node.data.shape[1]
    if options.max_features == "all":
        return tuple(range(D))
    usable = [j for j in range(D) if any(legal_splits(node, N, j, options))]
    return draw_features(usable, features_to_try(D, options), node.key)


def legal_splits(node: Node, N: int, j: int, options: Options) -> Iterator[Split]:
    """The scored candidates of feature j, in the order in which they compete."""
    if options.is_density:
        tj = candidate_thresholds(node.data[:, j])
        return filter(None, (score_density_split(node, N, j, t, options) for t in tj))
    thresholds = decision_thresholds(node, j, options)
    return filter(None, (score_decision_split(node, j, t, options) for t in thresholds))
