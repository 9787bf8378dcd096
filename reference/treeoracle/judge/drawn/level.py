"""The rulings on the open nodes of a level, whose thresholds are random draws."""

from collections.abc import Iterator

import numpy as np

from ...exact.arrays import Ints
from ...spec.criteria.poisson import Poisson
from ...spec.node import Stop
from ..audited import AuditedSearch
from ..candidates import NodeCandidates
from ..compared import ComparedLevel, indices
from ..examine import ZERO_SUM, Examination
from ..findings import Objection, Ruling, by_convention
from ..forms import WRONG_SIDE
from ..level import PURE_SPLIT, Tally, pending
from ..open_nodes import OpenNodes
from ..problem import Problem
from ..tracing import Traces
from .chances import Chances
from .evidence import RULE, Evidence
from .ranges import Positions, Ranges

DRAWN = by_convention("random_thresholds", RULE)
NO_CANDIDATE = Ruling("justified", Stop.NO_CANDIDATE.value)
OUTSIDE = Ruling("wrong", RULE, "misplaced threshold", "it is outside the range of the node's rows")
PREMATURE = Ruling("premature", RULE, "premature leaf", "every draw gives a split here")


class DrawnRulings(ComparedLevel):
    """Only the nodes that need their candidates are searched."""

    def __init__(
        self,
        problem: Problem,
        nodes: OpenNodes,
        places: tuple[Ints, Ints],
        traces: Traces,
        evidence: Evidence,
    ) -> None:
        super().__init__(problem, nodes, places, traces)
        self.evidence, self.k = evidence, evidence.k
        self._rulings = np.full(len(self.level), DRAWN, object)
        self._of_splits()
        self._of_leaves()
        self._rank_some()

    def _compare(self) -> None:
        """No split need be the best."""

    def objections(self, tally: Tally) -> Iterator[Objection]:
        is_plain = np.array([ruling is DRAWN for ruling in self._rulings], bool)
        is_plain &= not self.problem.strict
        for is_leaf in False, True:
            tally[is_leaf, DRAWN] += int((is_plain & (self.splits.is_leaf == is_leaf)).sum())
        for i in indices(~is_plain):
            tally[self.splits.is_leaf.item(i), self._rulings[i]] += 1
            if self._rulings[i].fails(self.problem.strict):
                yield Objection(*self._place(i), self._rulings[i])
        yield from (Objection(*self._place(i), fault) for i, fault in self.draws.faults.items())

    def _of_splits(self) -> None:
        level, rulings, options = self.level, self._rulings, self.level.options
        positions = Positions.of(level, self.splits, self.conventions)
        self.evidence.add(self.places[0], positions)
        rulings[self.stops > 0] = PURE_SPLIT
        wanted = (self.own >= 0) & (self.stops == 0)
        if wanted.any() and (options.min_gain is not None or type(options.criterion) is Poisson):
            nodes = wanted.nonzero()[0]
            search = self.problem.method.search(level.take(nodes))
            own = self.own[nodes, None] == np.arange(self.evidence.D)
            fails = ~search.compare(own, self.traces.own_splits.take(nodes)).gains_enough
            for i, candidates in zip(nodes[fails].tolist(), search.of_nodes(fails), strict=True):
                rulings[i] = self._of_gain(i, candidates)
        rulings[self.traces.wrong_side & (not self.conventions.any_missing_side)] = WRONG_SIDE
        rulings[positions.is_outside] = OUTSIDE
        for i, ruling in self.illegal.items():
            rulings[i] = ruling

    def _of_gain(self, i: int, candidates: NodeCandidates) -> Ruling:
        noise = self._noise(i)
        if (own := self._find_own(i, candidates)) is not None:
            ruling = Examination(candidates, self.conventions, False, noise).of_gain(own)
            return ruling if ruling.fails(strict=False) else DRAWN
        may_round = noise.sums_round and noise.own
        return by_convention("cancellation", ZERO_SUM.rule) if may_round else ZERO_SUM

    def _of_leaves(self) -> None:
        """Those of a tree that has room for no more, or that was pruned, are let be."""
        options, trees, rulings = self.level.options, self.problem.model.trees, self._rulings
        wanted = self.splits.is_leaf.copy()
        is_small = wanted & (self.traces.n_rows < 2 * options.min_samples_leaf)
        rulings[is_small] = NO_CANDIDATE
        wanted &= ~is_small & (not self.conventions.pruned)
        for t in np.unique(self.places[0]).tolist() if options.prunes else ():
            if options.ccp_alpha or trees[t].shape.is_leaf.sum() >= (options.max_leaf_nodes or 0):
                rulings[wanted & (self.places[0] == t)] = pending(options)
                wanted &= self.places[0] != t
        if len(nodes := wanted.nonzero()[0]):
            ranges = Ranges.of(self.level.take(nodes), self.conventions)
            rulings[nodes[~(ranges.varies | ranges.is_blurred).any(axis=1)]] = NO_CANDIDATE
            for i, _, chances in self._chances(nodes[~ranges.may_all_fail(self.k)]):
                if not chances.may_be_leaf():
                    rulings[i] = PREMATURE

    def _rank_some(self) -> None:
        nodes = self.evidence.choose(self.level, self.places[0], self.stops == 0).nonzero()[0]
        for i, own, chances in self._chances(nodes):
            if chances.ranges.is_blurred.any() or not chances.ranges.varies.any():
                continue
            is_known = own is not None or self.splits.is_leaf[i]
            if is_known and not self._rulings[i].fails(strict=False) and not chances.looks_pure:
                self.evidence.bet(chances.stretches(own))
                self.evidence.bet_on_gaps(1 if own is None else chances.odds_on_any_gap(own))

    def _chances(self, nodes: Ints) -> Iterator[tuple[int, int | None, Chances]]:
        """Each node, with its own candidate."""
        if not len(nodes):
            return
        level = self.level.take(nodes)
        search, ranges = self.problem.method.search(level), Ranges.of(level, self.conventions)
        search.compare(np.ones(ranges.width.shape, bool), self.traces.own_splits.take(nodes))
        if isinstance(search, AuditedSearch) and isinstance(self.search, AuditedSearch):
            self.search.summaries |= {nodes.item(i): own for i, own in search.summaries.items()}
        for place, candidates in enumerate(search.of_nodes(np.ones(len(nodes), bool))):
            own = self._find_own(i := nodes.item(place), candidates)
            own_ranges, noise = ranges.of_node(place), self._noise(i)
            yield i, own, Chances(candidates, own_ranges, self.conventions, noise)
