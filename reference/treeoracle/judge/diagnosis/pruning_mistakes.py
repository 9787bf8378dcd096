"""The known mistakes in best-first growth and in pruning."""

from collections.abc import Iterator, Sequence

from ..problem import Problem
from .learner import Learner, Mistake, common, likely, loose, rare


def of_pruning(problems: Sequence[Problem]) -> Iterator[Mistake]:
    options = [problem.model.options for problem in problems]
    if any(o.max_leaf_nodes is not None for o in options):
        yield from _of_the_order()
    if any(o.ccp_alpha > 0 for o in options):
        yield from _of_the_cost()
    if len(problems) == 1 and not options[0].prunes:
        n = max(int(tree.shape.is_leaf.sum()) for tree in problems[0].model.trees)
        yield from loose(
            f"keeping the {n} leaves that best-first growth reaches first: a max_leaf_nodes or "
            "a min_gain that the options do not state",
            Learner(max_leaf_nodes=lambda _: n),
        )
        yield from loose(
            "pruning by a ccp_alpha that the options do not state", Learner(has_its_own_alpha=True)
        )


def _of_the_order() -> Iterator[Mistake]:
    yield from common("ignoring max_leaf_nodes", Learner(max_leaf_nodes=lambda _: None))
    yield from likely(
        "growing depth first, not best first",
        Learner(priority=lambda gain, node, turn: node.depth),
        Learner(priority=lambda gain, node, turn: turn),
    )
    yield from likely(
        "growing breadth first, not best first", Learner(priority=lambda gain, node, turn: 0)
    )
    yield from likely(
        "ranking the leaves by gains that are not weighted by their size",
        Learner(priority=lambda gain, node, turn: gain / node.n),
    )
    yield from likely(
        "splitting the leaf of least gain first", Learner(priority=lambda gain, node, turn: -gain)
    )
    yield from rare(
        "splitting the largest leaf first",
        Learner(priority=lambda gain, node, turn: node.n),
        Learner(priority=lambda gain, node, turn: len(node.rows)),
    )
    yield from likely(
        "max_leaf_nodes counting all nodes, not the leaves",
        Learner(max_leaf_nodes=lambda limit: limit and (limit + 1) // 2),
        Learner(max_leaf_nodes=lambda limit: limit and limit // 2 + 1),
    )
    yield from likely(
        "a last split that takes the tree past max_leaf_nodes", Learner(overshoot=True)
    )
    yield from likely(
        "ending growth at a split with too many children, not passing over it",
        Learner(passes_over=False),
    )


def _of_the_cost() -> Iterator[Mistake]:
    yield from common("ignoring ccp_alpha", Learner(ccp_alpha=lambda _: 0))
    yield from likely(
        "setting ccp_alpha against errors that are not divided by N",
        Learner(alpha=lambda alpha, N, root_error: alpha / N),
    )
    yield from likely(
        "taking ccp_alpha as a share of the root's error",
        Learner(alpha=lambda alpha, N, root_error: alpha * root_error),
    )
    yield from common(
        "keeping a branch that gains exactly ccp_alpha for each added leaf",
        Learner(alpha=lambda alpha, N, root_error: alpha * (1 - 2**-50)),
    )
    yield from likely(
        "pruning each split by its own gain, not by that of its branch",
        Learner(worth=lambda own, below: own),
    )
    yield from likely(
        "pruning only splits whose children are leaves, never a whole branch",
        Learner(worth=lambda own, below: max(own, *below)),
    )
    yield from rare(
        "charging ccp_alpha for each split, not for each added leaf",
        Learner(added_leaves=lambda n_children: 1),
    )
    yield from rare(
        "charging ccp_alpha for each node, not for each added leaf",
        Learner(added_leaves=lambda n_children: n_children),
        Learner(added_leaves=lambda n_children: 2 * (n_children - 1)),
    )
