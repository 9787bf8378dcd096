"""The verdict on every node of a batch whose thresholds are random draws [draw.thresholds]."""

from functools import cached_property

import numpy as np

from ...model.ranges import in_batches
from ...spec.node import Stop
from ..rule.allowances.rounding import TreeAllowance
from ..rule.nodes import NodeRulings
from ..rule.plain import PURE_SPLIT
from ..rule.sides import WRONG_SIDE, side_marks
from ..rulings import Marks, Ruling, by_convention, justified, worst
from ..search.node import NodeCandidates
from ..search.search import BLOCK
from .chances import Chances
from .ranges import Positions, Ranges

RULE = "draw.thresholds"
DRAWN = by_convention("random_thresholds", RULE)
OUTSIDE = Ruling("wrong", RULE, "misplaced threshold", "it is outside the range of the node's rows")
PREMATURE = Ruling("premature", RULE, "premature leaf", "every draw gives a split here")


class DrawnRulings(NodeRulings):
    """No split need be the best. It must be legal, lie in its range and gain enough."""

    @cached_property
    def positions(self) -> Positions:
        return Positions.of(self.walk, self.batch.conventions)

    @cached_property
    def forms(self) -> Marks:
        sides = side_marks(self.batch.search, self.batch.conventions)
        return [
            (self.positions.is_outside, OUTSIDE),
            *((nodes, ruling) for nodes, ruling in sides if ruling is WRONG_SIDE),
        ]

    def plain_marks(self) -> Marks:
        """The leaves of a tree that has room for no more, or that was pruned, are let be."""
        walk = self.walk
        options = self.options
        own = self.batch.search.own
        is_split = own.is_legal & self.surely_gains(np.arange(len(own.node)), own.low, own.high)
        is_leaf = self.is_leaf & self.is_open
        has_no_cut = is_leaf & (walk.n_rows < 2 * options.min_samples_leaf)
        is_leaf &= ~has_no_cut
        may_stay = is_leaf & self.batch.conventions.pruned
        self.is_waiting = is_leaf & ~may_stay & (walk.is_full | (options.ccp_alpha > 0))
        leaves = np.flatnonzero(is_leaf & ~may_stay & ~self.is_waiting)
        D = walk.entries.dataset.data.shape[1]
        for batch in in_batches(walk.n_rows[leaves] * D, BLOCK) if len(leaves) else ():
            ranges = Ranges.of(walk, leaves[batch], self.batch.conventions)
            has_no_cut[leaves[batch]] = ~(ranges.varies | ranges.is_blurred).any(axis=1)
            may_stay[leaves[batch]] = ranges.may_all_fail(options.features_to_try(D))
        return [
            (has_no_cut, justified(Stop.NO_CANDIDATE)),
            (self.is_waiting, self.waiting),
            (is_split | (may_stay & ~has_no_cut), DRAWN),
        ]

    def chances(self, node: NodeCandidates, rounding: float = 0.0) -> Chances:
        allowance = self.examination(node).allowance
        assert isinstance(allowance, TreeAllowance)
        return Chances(allowance, rounding)

    def of_node(self, node: NodeCandidates) -> tuple[Ruling, int | None]:
        i = node.number
        if ruling := self.why_illegal(i):
            return ruling, None
        if self.is_leaf[i]:
            return DRAWN if self.chances(node).may_be_leaf() else PREMATURE, None
        examination = self.examination(node)
        allowance = examination.allowance
        if node.own not in node.legal:
            ruling = allowance.excuse_for_broken_rule() or allowance.broken_rule()
        elif self.is_stopped[i]:
            ruling = PURE_SPLIT
        else:
            ruling = worst(DRAWN, examination.of_own_gain())
        return worst(*(form for mask, form in self.forms if mask[i]), ruling), None
