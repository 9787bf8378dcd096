"""The verdict on each node that `plain` leaves over, in exact arithmetic and with its allowance."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...exact.arrays import Mask
from ..rulings import Objection, Ruling, Tally, by_convention, worst
from ..search.node import NodeCandidates, each_node
from .costs import Costs
from .examination import Examination
from .merging import may_be_merged
from .plain import PURE_SPLIT, PlainRulings
from .unstated import Unstated


class NodeRulings(PlainRulings):
    def examine(self, is_left_over: Mask, tally: Tally, costs: Costs) -> Iterator[Objection]:
        """Count each of these nodes under its ruling, and give those that fail, from the top down.

        Those that record a wrong draw are given too, in their turn.
        """
        nodes = np.union1d(np.flatnonzero(is_left_over), np.array([*self.draws.faults], np.int64))
        nodes = nodes[self.walk.depth[nodes].argsort(kind="stable")]
        for node in each_node(self.batch.search, nodes, self.draws.competing):
            i = node.number
            if i in self.draws.faults:
                yield self.batch.objection(i, self.draws.faults[i])
            if not is_left_over[i]:
                continue
            ruling, better = self.of_node(node)
            tally[self.is_leaf.item(i), ruling] += 1
            if ruling.verdict in ("rounding", "convention") and better is not None:
                costs.add_excused(node, ruling, self._surely_drawn(node, better))
            if ruling.fails(strict=False):
                self.faulty.add(i)
            if ruling.verdict == "wrong":
                self.wrong_trees.add(self.walk.tree.item(i))
            if ruling.fails(self.batch.problem.strict):
                yield self._objection(node, ruling, better)

    def _surely_drawn(self, node: NodeCandidates, best: int) -> int:
        """Where the draw is unknown, a split can be held only to the best on its own feature."""
        if not self.draws.unknown[node.number] or node.own not in node.legal:
            return best
        return node.optima(node.legal[node.feature[node.legal] == node.feature[node.own]])[0]

    def examination(self, node: NodeCandidates) -> Examination:
        allowance = self.batch.allowance(node, node.number, self.batch.conventions)
        return Examination(node, allowance, self.draws.unknown.item(node.number))

    def of_node(self, node: NodeCandidates) -> tuple[Ruling, int | None]:
        """The ruling on one node, and the candidate that it should have taken, if any."""
        i = node.number
        examination = self.examination(node)
        best = None if self.is_stopped[i] else examination.best
        if ruling := self.why_illegal(i):
            return ruling, best
        if not self.is_leaf[i]:
            forms = [ruling for mask, ruling in self.forms if mask[i]]
            if self.is_stopped[i]:
                choice = (
                    PURE_SPLIT if node.own in node.legal else examination.allowance.broken_rule()
                )
                return worst(choice, *forms), None
            choice, better = examination.of_split()
            return worst(choice, *forms, examination.of_own_gain()), better

        ruling, better = examination.of_leaf()
        if self.is_pruned[i] and ruling.verdict != "justified":
            self.is_waiting[i] = True
            return self.waiting, None
        merges = self.batch.conventions.merged_leaves and self.options.criterion.has_classes
        if merges and ruling.verdict == "premature" and may_be_merged(Unstated.at_leaf(self, i)):
            return by_convention("merged_leaves", ruling.rule), better
        return ruling, better

    def why_illegal(self, node: int) -> Ruling | None:
        """The first of the `illegal` marks that applies, with the node's own numbers in it."""
        ruling = next((ruling for mask, ruling in self.illegal if mask[node]), None)
        return ruling and replace(
            ruling,
            detail=ruling.detail.format(
                fewest=self.walk.fewest_rows[node],
                least=self.options.min_samples_leaf,
                draw=np.flatnonzero(self.draws.competing[node]).tolist(),
            ),
        )

    def _objection(self, node: NodeCandidates, ruling: Ruling, better: int | None) -> Objection:
        """With the scores that a report shows. An illegal split has none."""
        is_illegal = self.why_illegal(node.number) and not self.is_stopped[node.number]
        is_scored = node.own in node.legal and not is_illegal
        return replace(
            self.batch.objection(node.number, ruling),
            chosen=node.split(node.own) if is_scored and node.own is not None else None,
            best=None if better is None else node.split(better),
        )
