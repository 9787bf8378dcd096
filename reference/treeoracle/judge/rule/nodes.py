"""The verdict on every node of a batch.

The search says how each feature stands to each node's own split. That settles, for all nodes at
once, those that need no allowance: a split that is an exact optimum, and a leaf with no split worth
making. Every other node is examined by itself.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from ...exact.arrays import Ints, Mask
from ...spec.node import Stop
from ..batch import Batch
from ..findings import SEVERITY, Objection, Ruling, Tally, by_convention, justified, worst
from ..search.node import NodeCandidates, each_node
from ..search.standings import Standing, Standings
from .draws import Draws, count, has_unseeded_draws, is_seeded, some_draw_explains
from .examination import CANONICAL, TIED, Examination, leaf_rule
from .forms import Marks, fewest_rows, illegal_splits, order_marks, side_marks, stops_of
from .known_draws import known_draws
from .merging import may_be_merged
from .unstated import Unstated

PURE_SPLIT = by_convention("cancellation", Stop.PURE.value)


class NodeRulings:
    """Masks here have an item for each node of the batch. A node without rows gets no ruling."""

    def __init__(self, batch: Batch) -> None:
        self.batch = batch
        self.walk = walk = batch.walk
        self.options = batch.options
        self.is_leaf = walk.shape.is_leaf
        self.stops = stops_of(walk)
        self.is_stopped: Mask = np.logical_or.reduce([*self.stops.values()])
        self.is_judged: Mask = walk.n_rows > 0
        if walk.boxes is not None:  # nothing can be scored in a wrong tree's flat box
            self.is_judged &= (walk.boxes[0] < walk.boxes[1]).all(
                axis=1
            ) | self.is_leaf & self.is_stopped
        self.is_open: Mask = self.is_judged & ~(self.is_leaf & self.is_stopped)  # needs a search
        self.is_pruned = batch.is_pruned()
        self.is_waiting = np.zeros(len(walk.shape), bool)  # a leaf that pruning has to account for
        self.is_justified = np.zeros(len(walk.shape), bool)  # of the leaves that were examined
        self.faulty: set[int] = set()
        self.wrong_trees: set[int] = set()

    @cached_property
    def standings(self) -> Standings:
        conventions = (
            self.batch.conventions if has_unseeded_draws(self.batch.problem.model) else None
        )
        return Standings(self.batch.search, np.flatnonzero(self.is_open), conventions)

    @cached_property
    def draws(self) -> Draws:
        model = self.batch.problem.model
        trees = zip(self.batch.members, self.batch.first.tolist(), strict=False)
        records = {first + i: own for t, first in trees for i, own in model.trees[t].drawn.items()}
        if not records and not is_seeded(model):
            return Draws.before_a_look(model, self.walk)
        return known_draws(model, self.standings, np.flatnonzero(self.is_open), records)

    @cached_property
    def illegal(self) -> Marks:
        """Under `cancellation` a pure node may look mixed, so that only other rules end it."""
        stops = dict(self.stops)
        if drift := self.batch.drift:
            stops[Stop.PURE] = stops[Stop.PURE] & ~drift.may_look_mixed(self.options.min_gain)
        return illegal_splits(self.batch.search, stops, self.draws.competing)

    @cached_property
    def forms(self) -> Marks:
        batch = self.batch
        sides = side_marks(self.walk, batch.conventions)
        return [*batch.threshold_marks(), *order_marks(batch.search), *sides]

    def objections(self, tally: Tally) -> Iterator[Objection]:
        """Count every node under its ruling, and give those that fail, from the top down."""
        strict = self.batch.problem.strict
        plain = [(self.is_leaf & ends, justified(stop)) for stop, ends in self.stops.items()]
        plain += self.plain_marks()
        marks = [*self.illegal, *plain, *self.forms]
        has_ruling = np.logical_or.reduce([mask for mask, _ in (*self.illegal, *plain)])
        place = _worst(marks)
        fails = np.array([ruling.fails(strict) for _, ruling in marks])
        passes = self.is_judged & has_ruling & ~fails[place]
        counts = np.bincount(2 * place[passes] + self.is_leaf[passes]).tolist()
        for i in np.flatnonzero(counts).tolist():
            tally[i % 2 == 1, marks[i // 2][1]] += counts[i]

        others = self.is_judged & ~passes
        others[[*self.draws.faults]] = True
        nodes = np.flatnonzero(others)
        nodes = nodes[self.walk.depth[nodes].argsort(kind="stable")]
        for node in each_node(self.batch.search, nodes, self.draws.competing):
            i = node.number
            if i in self.draws.faults:
                yield self.batch.objection(i, self.draws.faults[i])
            if not passes[i]:
                ruling, better = self.of_node(node)
                tally[self.is_leaf.item(i), ruling] += 1
                self.is_justified[i] = ruling.verdict == "justified"
                if ruling.fails(strict=False):
                    self.faulty.add(i)
                if ruling.verdict == "wrong":
                    self.wrong_trees.add(self.walk.tree.item(i))
                if ruling.fails(strict):
                    yield self._objection(node, ruling, better)

    def plain_marks(self) -> Marks:
        """The open nodes whose choice needs no allowance. Floats only say "surely" here."""
        standings = self.standings
        nodes = np.arange(len(self.is_leaf))
        feature = self.walk.shape.feature
        table = standings.table * self.draws.competing
        is_usable = table >= Standing.WORSE.value
        is_better = table == Standing.BETTER.value
        is_tied = table == Standing.TIED.value
        has_better = count(is_better) > 0

        # A split must be its own feature's best. With the draw unknown, that may be enough.
        is_best = standings.is_listed & is_tied[nodes, feature] & ~self.is_stopped
        own = self.batch.search.own
        is_best &= self.surely_gains(nodes, own.low, own.high)
        is_first = standings.is_first & (is_tied.argmax(axis=1) == feature)
        marks = [
            (is_best & ~has_better & is_first, CANONICAL),
            (is_best & ~has_better & ~is_first, TIED),
            (own.is_legal & self.is_stopped, PURE_SPLIT),
        ]

        is_leaf = self.is_leaf & self.is_open
        has_candidate = count(is_usable) > 0
        marks.append((is_leaf & ~has_candidate, justified(Stop.NO_CANDIDATE)))
        marks.append((is_leaf & has_candidate & ~has_better, justified(Stop.MIN_GAIN)))
        leaves = np.flatnonzero(is_leaf & has_better)
        has_split = np.zeros(len(nodes), bool)
        has_split[leaves] = self.surely_gains(leaves, *self.best_score(leaves))
        self.is_waiting = has_split & self.is_pruned
        marks.append((self.is_waiting.copy(), self.waiting))

        if self.draws.unknown.any():
            conventions = self.batch.conventions
            D_try = self.options.features_to_try(table.shape[1])
            drawable = (
                is_usable
                | np.where(is_leaf, conventions.features_unknown, conventions.own_draws)[:, None]
            )
            is_lucky = (
                some_draw_explains(~is_better, drawable, table > 0, D_try) & self.draws.unknown
            )
            may_stay = has_split & ~self.is_pruned & (not conventions.pruned)
            marks.append(
                (is_lucky & is_best & has_better, by_convention("features_unknown", "split.best"))
            )
            marks.append(
                (is_lucky & may_stay, by_convention("features_unknown", leaf_rule(self.options)))
            )
        return marks

    def best_score(self, nodes: Ints) -> tuple[np.ndarray, np.ndarray]:
        """The range of the best score among the features that compete at each of these nodes."""
        competing = self.draws.competing[nodes]
        low = self.standings.low[nodes].min(axis=1, where=competing, initial=np.inf)
        return low, self.standings.high[nodes].min(axis=1, where=competing, initial=np.inf)

    def surely_gains(self, nodes: Ints, low: np.ndarray, high: np.ndarray) -> Mask | bool:
        """Does a split with this range of scores pass [stop.min_gain] at each of the nodes?"""
        min_gain = self.options.min_gain
        return min_gain is None or self.batch.search.gain_range(nodes, low, high)[0] > min_gain

    @property
    def waiting(self) -> Ruling:
        """That of a leaf which has a split, unless `pruning` finds that it should have made it."""
        return justified(Stop.CCP_ALPHA if self.options.max_leaf_nodes is None else Stop.BEST_FIRST)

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
                fewest=self._fewest_rows[node],
                least=self.options.min_samples_leaf,
                draw=np.flatnonzero(self.draws.competing[node]).tolist(),
            ),
        )

    @cached_property
    def _fewest_rows(self) -> Ints:
        return fewest_rows(self.walk)

    def _objection(self, node: NodeCandidates, ruling: Ruling, better: int | None) -> Objection:
        """With the scores that a report shows. An illegal split has none."""
        is_illegal = self.why_illegal(node.number) and not self.is_stopped[node.number]
        is_scored = node.own in node.legal and not is_illegal
        return replace(
            self.batch.objection(node.number, ruling),
            chosen=node.split(node.own) if is_scored and node.own is not None else None,
            best=None if better is None else node.split(better),
        )


def _worst(marks: Marks) -> Ints:
    """For each node, the place of the most severe mark on it; the first of equally severe ones."""
    place = np.zeros(len(marks[0][0]), np.int64)
    by_severity = sorted(range(len(marks)), key=lambda i: (SEVERITY.index(marks[i][1].verdict), -i))
    for i in by_severity:
        np.putmask(place, marks[i][0], i)
    return place
