"""Would a supposed learner have kept just the subject's splits, and none below its leaves?

What was cut away is grown again as far as it can matter. Where gains tie, the subject's own splits
get the benefit of the doubt.
"""

import heapq
from collections.abc import Iterator
from functools import cached_property
from itertools import count

import numpy as np

from .candidates import test_of, winners
from .growth import SAME_NUMBER, is_out_of_range, may_stop_or_split, stops
from .learner import Pruning, Scoring
from .nodes import Reached
from .replay import MOST_CELLS, TEST_CELLS, Replay
from .scores import gain, own_error


class TooLarge(Exception):
    """What was cut away would take too long to grow again."""


class Branch:
    """A node of the whole tree. `i` is its number in the subject's tree t, if it is there."""

    def __init__(self, replay: Replay, t: int, i: int | None, node: Reached) -> None:
        self.replay, self.t, self.i, self.node = replay, t, i, node
        self.test = None if i is None else replay.shape(t).test(i)
        self.is_kept = self.test is not None

    @cached_property
    def children(self) -> list["Branch"]:
        replay, t, node = self.replay, self.t, self.node
        if self.i is not None and self.is_kept:
            return [Branch(replay, t, i, replay.node(t, i)) for i in replay.children(t, self.i)]
        if not node.n or stops(replay, node):
            return []
        replay.memory.regrown += TEST_CELLS + replay.cells(node)
        if replay.memory.regrown > MOST_CELLS:
            raise TooLarge
        best, may_have_none = winners(replay, node, None)
        if may_have_none or not len(best.cut) or may_stop_or_split(replay, node, best)[0].any():
            return []
        # The first among equals or, where the draw is unknown, among the weakest that may win.
        weakest = (best.score >= (best.score - 1e-12 * best.size).max()).nonzero()[0]
        self.test = test_of(replay, node, best, weakest[best.feature[weakest].argmin()])
        return [Branch(replay, t, None, child) for child in replay.divided(node, self.test)]

    @cached_property
    def gain(self) -> float:
        children = [child.node for child in self.children]
        assert self.test is not None
        found, doubt = gain(self.replay, self.node, self.test, children)
        is_exact = np.frexp(self.node.N)[0] == 0.5 and found * 2**30 % 1 == 0  # [rounding.pruning]
        return found if is_exact else found + (doubt if self.is_kept else -doubt)

    @cached_property
    def error(self) -> float:
        """Per training row. No branch can gain more; in a density tree there is no such bound."""
        node = self.node
        return own_error(self.replay, node) / node.N if node.box is None else np.inf

    def stated(self) -> list["Branch"]:
        """The subject's nodes from here down, each after its parent."""
        found = [self]
        for branch in found:
            found += branch.children if branch.is_kept else ()
        return found


def of_pruning(replay: Replay, t: int) -> float:
    """As in `growth`."""
    learner, shape, most = replay.learner, replay.shape(t), replay.options.max_leaf_nodes
    chance = max(SAME_NUMBER, 1 / (len(shape) + 1))
    if not replay.prunes:
        return chance  # every leaf then answers for itself
    if most is not None and shape.is_leaf.sum() > most + learner.overshoot * shape.fan.max():
        return 0
    if learner.departs_in(Scoring) or is_out_of_range(replay, replay.node(t, 0)):
        # The gains are unknown, so pruning that is stated stands, and no other is confirmed.
        return replay.model.options.prunes
    steps = (step for step in learner.changes.items() if not hasattr(Pruning, step[0]))
    root = replay.memory.roots.setdefault((t, *steps), Branch(replay, t, 0, replay.node(t, 0)))
    assert isinstance(root, Branch)
    try:
        return chance * _is_left(replay, root)
    except TooLarge:
        return 0


def _is_left(replay: Replay, root: Branch) -> bool:
    stated, most = root.stated(), replay.options.max_leaf_nodes
    kept = {branch for branch in stated if branch.is_kept}
    if not all(branch.node.n for branch in stated):
        return False
    alpha = replay.learner.alpha(replay.options.ccp_alpha, root.node.N, root.error)
    if replay.learner.has_its_own_alpha:
        alpha = _weakest_link(stated) * (1 - 1e-9)
    grown = None
    if most is not None:
        grown = set[Branch]()
        for branch in _in_turn(replay, root, most):
            if not alpha > 0 and not branch.is_kept:
                return False
            grown.add(branch)
        if not kept <= grown:
            return False
    if not alpha > 0:
        return most is not None or not any(b.children for b in stated if not b.is_kept)
    worths: dict[Branch, float] = {}
    for top in reversed(stated):
        splits = [top]
        for branch in splits:
            may_pay = branch.is_kept or branch.error > alpha
            if branch not in worths and may_pay and (grown is None or branch in grown):
                splits += branch.children
            else:
                worths.setdefault(branch, 0.0)
        for branch in reversed(splits):
            if branch not in worths and (below := [worths.get(b, 0.0) for b in branch.children]):
                own = branch.gain - alpha * replay.learner.added_leaves(len(below))
                worths[branch] = max(replay.learner.worth(own, below), 0.0)
        if (worths.get(top, 0.0) > 0) != top.is_kept:
            return False
    return True


def _in_turn(replay: Replay, root: Branch, most: int) -> Iterator[Branch]:
    """[growth.best_first]"""
    learner, turns, n_leaves = replay.learner, count(), 1
    waiting: list[tuple[float, bool, int, Branch]] = []
    new = [root]
    while n_leaves < most:
        for branch, turn in zip(new, turns, strict=False):
            if branch.children:
                rank = -learner.priority(branch.gain, branch.node, turn)
                is_late = "priority" not in learner.changes and not branch.is_kept
                heapq.heappush(waiting, (rank, is_late, turn, branch))
        if not waiting:
            return
        branch, new = heapq.heappop(waiting)[-1], []
        if n_leaves + len(branch.children) - 1 <= most or learner.overshoot:
            yield branch
            n_leaves, new = n_leaves + len(branch.children) - 1, branch.children
        elif not learner.passes_over:
            return


def _weakest_link(stated: list[Branch]) -> float:
    """The least that any branch gains for each leaf that it adds; infinite if there is none."""
    totals: dict[Branch, tuple[float, int]] = {}
    for branch in reversed(stated):
        if branch.is_kept:
            gains, added = zip(*(totals.get(b, (0.0, 0)) for b in branch.children), strict=True)
            totals[branch] = branch.gain + sum(gains), sum(added) + max(len(added) - 1, 1)
    return min((gains / added for gains, added in totals.values()), default=np.inf)
