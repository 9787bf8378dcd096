"""What the screen leaves in doubt, in `spec`'s arithmetic."""

from collections.abc import Hashable, Iterator
from itertools import pairwise

import numpy as np

from ..model.counts import Counts
from ..model.levels import Level
from ..model.shape import offsets, spans
from ..spec.arrays import Ints, Mask
from ..spec.bits import Exact
from ..spec.splits import AtMost, ByValue, Summary, Test
from .candidates import Candidates, run_starts
from .screens.screen import Screen, U
from .table import BLOCK

Children = tuple[Summary, ...]


def test_of(level: Level, node: int, feature: int, threshold: float) -> Test:
    if feature not in level.options.nominal:
        return AtMost(feature, threshold)
    values = level.dataset.data[level.row[level.entries(node)], feature]
    return ByValue(feature, tuple(np.unique(values).tolist()))


class Scores:
    """Candidates fall into groups that surely share a score. It is worked out only if asked for."""

    def __init__(self, screen: Screen) -> None:
        self.screen, self.level = screen, screen.level
        self._group_of: dict[Hashable, int] = {}
        self._examples: list[tuple[tuple[int, int, float], Children]] = []
        self._scores: dict[int, Exact | None] = {}

    def groups(self, candidates: Candidates) -> Ints:
        """The group of each."""
        fields = candidates.node, candidates.feature, candidates.threshold
        places = zip(*(field.tolist() for field in fields), strict=True)
        groups = []
        for place, children in zip(places, self._children(candidates), strict=True):
            key = children if self.screen.symmetric else place
            groups.append(self._group_of.setdefault(key, len(self._examples)))
            if groups[-1] == len(self._examples):
                self._examples.append((place, children))
        return np.array(groups, np.int64)

    def of(self, group: int) -> Exact | None:
        """None if the criterion cannot score it."""
        if group not in self._scores:
            level, (place, children) = self.level, self._examples[group]
            tree = int(level.N[place[0]]), level.box(place[0])
            split = level.options.criterion.split(test_of(level, *place), children, *tree)
            self._scores[group] = None if split is None else split.score
        return self._scores[group]

    def legal(self, candidates: Candidates) -> Candidates:
        unsure = np.isnan(candidates.merit).nonzero()[0]
        if len(unsure) == 0:
            return candidates
        legal = np.ones(len(candidates), bool)
        legal[unsure] = [self.of(g) is not None for g in self.groups(candidates[unsure]).tolist()]
        return candidates[legal]

    def sign(self, group: int, other: int) -> int:
        """1 if the first of two legal groups has the better score, 0 for a tie, and else -1."""
        if group == other:
            return 0
        score, rival = self.of(group), self.of(other)
        assert score is not None and rival is not None
        return 0 if score == rival else 1 if score < rival else -1

    def surely_tied(self, these: Candidates, those: Candidates) -> Mask:
        """For pairs whose merits are within the slack, or NaN: is a tie proven without scoring?"""
        screened = ~(these.is_nominal | those.is_nominal | np.isnan(these.merit + those.merit))
        same = (these.feature == those.feature) & (these.nl == those.nl)
        return np.asarray(same | (screened & self.screen.surely_tied(these, those)))

    def gain_enough(self, candidates: Candidates) -> Mask:
        """[stop.min_gain], for legal candidates."""
        level, screen, options = self.level, self.screen, self.level.options
        if options.min_gain is None:
            return np.ones(len(candidates), bool)
        node, merit = candidates.node, candidates.merit
        slack, margin = screen.slack(node, merit), 4 * (level.dataset.data.shape[1] + 8) * U
        with np.errstate(over="ignore", under="ignore"):
            enough: Mask = screen.gain(node, merit - slack) * (1 - margin) > options.min_gain
            too_little = screen.gain(node, merit + slack) * (1 + margin) < options.min_gain
        unsure = (~enough & ~too_little).nonzero()[0]
        for i, group in zip(unsure, self.groups(candidates[unsure]).tolist(), strict=True):
            score, summary = self.of(group), tuple(level.counts.of(node[i]).values())
            assert score is not None
            gain = options.criterion.gain(summary, score, int(level.N[node[i]]), level.box(node[i]))
            enough[i] = options.enough_gain(gain)
        return enough

    def _children(self, candidates: Candidates) -> Iterator[Children]:
        """Each one's summaries. If their order does not matter, they are sorted and hold no 0."""
        batch = offsets(self.level.sizes.take(candidates.node))[:-1] // BLOCK
        for start, stop in pairwise([*run_starts(batch).tolist(), len(batch)]):
            part = candidates[start:stop]
            counts, first = self._tally(part)
            if self.screen.symmetric:
                ranked = counts.count[np.lexsort((counts.count, counts.node))].tolist()
                summaries = [tuple(ranked[a:b]) for a, b in pairwise(counts.first.tolist())]
                yield from (tuple(sorted(summaries[a:b])) for a, b in pairwise(first))
                continue
            for node, span in zip(part.node.tolist(), pairwise(first), strict=True):
                classes, children = self.level.counts.of(node), map(counts.of, range(*span))
                yield tuple(tuple(child.get(c, 0) for c in classes) for child in children)

    def _tally(self, candidates: Candidates) -> tuple[Counts, list[int]]:
        """The counts of all their children, and where each one's children start."""
        level, sizes = self.level, self.level.sizes.take(candidates.node)
        entries = spans(level.bounds.take(candidates.node), sizes)
        owner = np.arange(len(candidates)).repeat(sizes)
        x = level.dataset.data[level.row.take(entries), candidates.feature.take(owner)]
        goes_right = x > candidates.below.take(owner)
        child, first = 2 * owner + goes_right, 2 * np.arange(len(candidates) + 1)
        if candidates.is_nominal.any():
            branch = np.where(candidates.is_nominal.take(owner), x, goes_right).astype(np.int64)
            fan = int(branch.max()) + 1
            present, child = np.unique(owner * fan + branch, return_inverse=True)
            first = present.searchsorted(np.arange(len(candidates) + 1) * fan)
        label, weight = level.label.take(entries), level.weight.take(entries)
        return Counts.tally(child, label, weight, int(first[-1]), level.n_labels), first.tolist()
