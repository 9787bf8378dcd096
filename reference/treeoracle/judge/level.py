"""The rulings on the open nodes of a level. Those that are plainly right pass in bulk."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

import numpy as np

from ..exact.arrays import Ints, Mask
from ..model.conventions import Conventions
from ..model.proposals import Standing
from ..spec.node import Stop
from ..spec.options import Options
from .audited import AuditedSearch
from .candidates import NodeCandidates, disagreement
from .compared import ComparedLevel, indices
from .draws import count_standings, may_miss_the_better
from .examine import CANONICAL, SUBOPTIMAL, TIED, UNLUCKY, ZERO_SUM, Examination, leaf_rule
from .findings import Objection, Ruling, by_convention, worst
from .forms import FLAT, form_keys, form_of
from .merging import may_be_merged
from .postponed import Postponed, worth_postponing
from .rivals import visibly_vary

PURE_SPLIT = by_convention("cancellation", Stop.PURE.value)
FEW_CELLS = 256  # in a node of no more, listing every feature costs little
CHOICES = CANONICAL, TIED, UNLUCKY, PURE_SPLIT

Tally = Counter[tuple[bool, Ruling]]  # by whether the node is a leaf, and its ruling


def pending(options: Options) -> Ruling:
    """That of a leaf which has a split, until `pruning` has judged the whole tree."""
    return Ruling("justified", (Stop.CCP_ALPHA if options.ccp_alpha else Stop.BEST_FIRST).value)


class LevelRulings(ComparedLevel):
    def objections(self, tally: Tally) -> Iterator[Objection]:
        """Count every node, and give those that fail, depth by depth."""
        doubtful, settled = self._pass_the_plain(tally)
        failing: dict[int, Objection] = {}
        if isinstance(self.search, AuditedSearch) and doubtful.any():
            failing = self._postponed(settled)
            doubtful[[*failing]] = False
            failing |= self._beaten_by_leaders(self.search, doubtful, settled)
            doubtful[[*failing]] = False
        for i, candidates in zip(indices(doubtful), self.search.of_nodes(doubtful), strict=True):
            ruling, own, best = self._examine(i, candidates)
            if ruling.fails(self.problem.strict):
                failing[i] = Objection(*self._place(i), ruling, *candidates.splits(own, best))
            else:
                tally[bool(self.splits.is_leaf[i]), ruling] += 1
        tally.update((self.splits.is_leaf.item(i), own.ruling) for i, own in failing.items())
        draws = [(i, Objection(*self._place(i), fault)) for i, fault in self.draws.faults.items()]
        in_order = sorted(
            [*draws, *sorted(failing.items())], key=lambda p: self.level.depth_of(p[0])
        )
        return (objection for _, objection in in_order)

    def _postponed(self, settled: dict[int, Ruling]) -> dict[int, Objection]:
        if not (waits := worth_postponing(self.level, [*settled])).any():
            return {}
        splits, found = Postponed(self.traces, self.draws.competing, waits).splits, {}
        for i in indices(waits):
            later = partial(splits, i, not self.stops[i])
            found[i] = Objection(*self._place(i), settled[i], later=later)
        return found

    def _beaten_by_leaders(
        self, search: AuditedSearch, doubtful: Mask, settled: dict[int, Ruling]
    ) -> dict[int, Objection]:
        """To fail, a node needs no rivals but the best. So few features need be listed at first."""
        features, found = search.leaders(), {}
        nodes = (self.own >= 0).nonzero()[0]
        wanted = doubtful & ~self.draws.unknown
        # A small node whose own feature leads may well pass, and then needs them all.
        is_large = self.level.sizes[nodes] * features.shape[1] > FEW_CELLS
        wanted[nodes] &= is_large | ~features[nodes, self.own[nodes]]
        features[nodes, self.own[nodes]] = True
        features &= self.draws.competing
        for i, candidates in zip(indices(wanted), search.of_nodes(wanted, features), strict=True):
            ruling, own, best = self._examine(i, candidates)
            is_beaten = ruling == SUBOPTIMAL or ruling.verdict == "premature"
            if i in settled or (is_beaten and best in candidates.optima()):
                found[i] = Objection(*self._place(i), ruling, *candidates.splits(own, best))
        return found

    def _examine(self, i: int, candidates: NodeCandidates) -> tuple[Ruling, int | None, int | None]:
        """The ruling, the node's own candidate and the one that it should have taken."""
        own = self._find_own(i, candidates)
        ruling, best = self._rule(i, candidates, own)
        candidates.check_ranking()
        return ruling, own, best

    def _pass_the_plain(self, tally: Tally) -> tuple[Mask, dict[int, Ruling]]:
        """Count the nodes that pass as they stand, and return the others.

        Also returns the rulings on those of them that no exact score could save.
        """
        said, is_leaf, feature = self.comparison, self.splits.is_leaf, self.splits.feature
        n_usable, _, n_better = count_standings(said.standing)
        ended = is_leaf & (n_better == 0)
        for stop, holds in (Stop.NO_CANDIDATE, n_usable == 0), (Stop.MIN_GAIN, n_usable > 0):
            tally[True, Ruling("justified", stop.value)] += int((ended & holds).sum())
        if self.level.options.prunes:
            tally[True, pending(self.level.options)] += int((is_leaf & ~ended).sum())
            ended = is_leaf

        # Unless its draw is known, a split needs only enough features that are no better.
        model, D = self.problem.model, said.standing.shape[1]
        excused = self.draws.unknown & may_miss_the_better(model, D, n_usable, n_better)
        is_tied = said.standing == Standing.TIED.value
        plain = is_tied[np.arange(len(feature)), feature] & ~is_leaf & ((n_better == 0) | excused)
        plain &= said.gains_enough | (self.stops > 0)  # a legal split at a stop is a PURE_SPLIT
        is_first = said.is_first & (is_tied.argmax(axis=1) == feature)
        choice = np.where(self.stops > 0, 3, np.where(n_better > 0, 2, 1 - is_first))
        passed, settled = self._count(plain, choice, tally)
        few_usable = D - n_usable >= self.level.options.features_to_try(D)
        passed |= self._pass_unlucky_leaves(is_leaf & ~ended & few_usable, tally)
        return np.asarray(~passed & ~ended), settled

    def _pass_unlucky_leaves(self, may_be: Mask, tally: Tally) -> Mask:
        """Of leaves with a whole draw of features that have no candidate, those where one varies.

        The build need not have drawn on. A limit on the size of leaves makes many of these.
        """
        conventions, options = self.conventions, self.level.options
        may_be = np.asarray(may_be & self.draws.unknown)
        ruling = by_convention("features_unknown", leaf_rule(options))
        is_granted = conventions.features_unknown and not ruling.fails(self.problem.strict)
        if conventions.pruned or not is_granted or not may_be.any():
            return np.zeros_like(may_be)
        leaves = self.level.only(may_be)
        varies = visibly_vary(leaves.dataset.data[leaves.row], leaves.bounds[:-1], Conventions())
        is_absent = self.comparison.standing[may_be] == Standing.ABSENT.value
        may_be[may_be] = (varies & is_absent).any(axis=1)
        tally[True, ruling] += int(np.count_nonzero(may_be))
        return may_be

    def _count(self, plain: Mask, choice: Ints, tally: Tally) -> tuple[Mask, dict[int, Ruling]]:
        """Of splits whose choice is right, those that pass, and the rulings that are final."""
        plain[list(self.illegal)] = False
        kinds = np.where(plain, form_keys(self.traces) * len(CHOICES) + choice, -1)
        settled = dict(self.illegal)
        for kind in np.bincount(kinds[plain]).nonzero()[0].tolist():
            alike = kinds == kind
            ruling = worst(CHOICES[kind % len(CHOICES)], *form_of(self.traces, int(alike.argmax())))
            if ruling.fails(strict=False):
                settled |= dict.fromkeys(alike.nonzero()[0].tolist(), ruling)
            if ruling.fails(self.problem.strict):
                plain &= ~alike
            else:
                tally[False, ruling] += int(np.count_nonzero(alike))
        return plain, settled

    def _rule(
        self, i: int, candidates: NodeCandidates, own: int | None
    ) -> tuple[Ruling, int | None]:
        """The ruling on one node, and the candidate that it should have taken, if any."""
        if self.stops[i]:
            if i in self.illegal:
                return self.illegal[i], None
            return worst(ZERO_SUM if own is None else PURE_SPLIT, *form_of(self.traces, i)), None
        unknown = bool(self.draws.unknown[i])
        examination = Examination(candidates, self.conventions, unknown, self._noise(i))
        proposed = (self.comparison.standing[i] == Standing.BETTER.value).any()
        if proposed != examination.has_better(own):
            raise disagreement("whether a node has a better split")
        if self.splits.is_leaf[i]:
            ruling, best = examination.of_leaf()
            merges = self.conventions.merged_leaves and self.level.options.criterion.has_classes
            if merges and ruling.verdict == "premature":
                node = self.level.only(np.arange(len(self.level)) == i)
                if may_be_merged(self.problem, node):
                    return by_convention("merged_leaves", ruling.rule), best
            return ruling, best
        if i in self.illegal:
            return self.illegal[i], examination.best
        if own is None:
            if candidates.node.box is not None:
                return FLAT, examination.best
            if (test := self.traces.own_splits.test(i)) is None or candidates.scorer.of_test(test):
                raise disagreement("whether a split is a candidate")
            ruling, better = examination.of_zero_child(test)
            return worst(ruling, *form_of(self.traces, i)), better
        choice, better = examination.of_split(own)
        grade, *others = form_of(self.traces, i)
        return worst(choice, grade, examination.of_gain(own), *others), better
