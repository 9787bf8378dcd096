"""Following some trees of the subject together, and judging each node on the rows that reach it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..exact.arrays import Ints, Mask
from ..fast.histograms import Histograms
from ..model.counts import Counts, SummedCounts, room_for_counts
from ..model.halves import Halves
from ..model.levels import STOPS, Level
from ..model.routes import find_nodes
from ..model.samples import Sample
from ..model.shape import Shape, offsets
from ..model.tree import Tree
from ..spec.splits import Summary
from .audited import Audited, AuditedSearch, audit_measures
from .drawn.evidence import Evidence
from .drawn.level import DrawnRulings
from .draws import is_seeded
from .exhaustive import Exhaustive
from .feature_ranks import FeatureRanks
from .findings import Objection, Ruling
from .level import LevelRulings, Tally
from .open_nodes import OpenNodes
from .problem import Problem
from .skimming import SPARE, Skim
from .tracing import Sizes, Traces

TOGETHER = 1 << 21  # several depths are judged at once, until they have about so many cells


class Walk:
    """The trees' nodes are numbered through, one tree after another."""

    def __init__(
        self,
        problem: Problem,
        members: range,
        draws: FeatureRanks | Evidence | None,
        skimmed: Mask | None = None,  # per tree of the model
    ) -> None:
        self.problem, self.members = problem, members
        self.skimmed = np.zeros(len(problem.samples), bool) if skimmed is None else skimmed
        self.ranks = draws if isinstance(draws, FeatureRanks) else None
        self.evidence = draws if isinstance(draws, Evidence) else None
        self.trees = [problem.model.trees[t] for t in members]
        self.first = offsets(np.array([len(tree.shape) for tree in self.trees]))
        starts = zip(self.trees, self.first.tolist(), strict=False)
        self.shape = Shape.join([replace(t.shape, child=t.shape.child + n) for t, n in starts])
        self.tally: Tally = Counter()
        self.unknown_draws = 0  # nodes judged without knowing their features
        self.last_left = np.concatenate([problem.model.routes[t].threshold for t in members])
        self.samples = [problem.samples[t] for t in members]
        self.n_rows = np.zeros(len(self.shape), np.int64)  # as the limits count them
        self._has_weight = np.zeros(len(self.shape), bool)
        self._copies: Ints | None = None  # (trees, rows): how many each stands in for
        self._audited: dict[int, dict[int, Summary]] = defaultdict(dict)  # by tree and node
        self._counts: list[tuple[Ints, Counts]] = []
        self._room = room_for_counts(sum(len(sample.rows) for sample in self.samples))

    def objections(self, report: Callable[[float], None]) -> Iterator[Objection]:
        """Judge from the top, going on below wrong nodes. `report` hears of the trees done."""
        problem, samples, most_entries = self.problem, self.samples, 0
        if isinstance(problem.method, Audited):
            most_entries = TOGETHER // (problem.dataset.data.shape[1] + 16)
            samples = self._merged(problem.method)
        roots = Level.roots(problem.dataset, problem.model.options, samples)
        waiting: list[OpenNodes] = []
        n_entries = 0
        for found in self._open_nodes(roots):
            waiting.append(found)
            n_entries += len(found.level.row)
            if n_entries > most_entries:
                yield from self._judge(waiting)
                report(len(self.members) * (1 - len(found.level.row) / len(roots.row)))
                waiting, n_entries = [], 0
        if waiting:
            yield from self._judge(waiting)
        report(len(self.members))

    def _merged(self, method: Audited) -> list[Sample]:
        """The samples with one row for all its copies, where that is allowed and worth it."""
        options, n = self.problem.model.options, len(self.problem.dataset.data)
        is_sparse = n * len(self.samples) > 16 * sum(len(sample.rows) for sample in self.samples)
        draws = options.max_features != "all" and self.ranks is not None
        if is_sparse or (draws and self.ranks and self.ranks.clusters.size):  # it counts rows
            return self.samples
        if (stand_ins := method.stand_ins(options)) is None:
            return self.samples
        copies = [np.bincount(stand_ins.take(own.rows), minlength=n) for own in self.samples]
        self._copies = np.array(copies, np.int32)
        method.copies = self._copies.sum() / np.count_nonzero(self._copies)
        return [sample.merged(stand_ins) for sample in self.samples]

    def _histograms(self) -> Histograms | None:
        """Random thresholds need no search, and a skimmed tree little more than its draws."""
        method, model = self.problem.method, self.problem.model
        if not isinstance(method, Audited) or self.evidence:
            return None
        D, is_skimmed = method.table.D, self.skimmed[self.members]
        n_drawn = min(D, model.options.features_to_try(D))
        if is_seeded(model):
            return method.histograms(n_drawn / D)
        return method.histograms(float(np.where(is_skimmed, (n_drawn + SPARE) / D, 1).mean()))

    def _copies_in(self, level: Level, numbers: Ints) -> Ints | None:
        """Per entry, how many rows it stands for."""
        if self._copies is None:
            return None
        places = (self.first.searchsorted(numbers, "right") - 1) * self._copies.shape[1]
        return np.asarray(self._copies.take(places.repeat(level.sizes) + level.row))

    def _count_rows(self, level: Level, numbers: Ints) -> None:
        copies = self._copies_in(level, numbers)
        ends = level.bounds if copies is None else offsets(copies).take(level.bounds)
        self.n_rows[numbers] = ends[1:] - ends[:-1]
        self._has_weight[numbers] = level.counts.total > 0

    def _open_nodes(self, level: Level) -> Iterator[OpenNodes]:
        """Send the rows down from the roots, and count the leaves that a stop rule justifies."""
        shape, numbers = self.shape, self.first[:-1]
        self._count_rows(level, numbers)
        histograms = self._histograms()
        while len(numbers):
            self._room -= level.counts.size * level.options.criterion.has_classes
            if self._room >= 0:
                self._counts.append((numbers, level.counts))
            stopped = shape.is_leaf[numbers] & (level.stops > 0) & (level.sizes > 0)
            for stop, n in zip(STOPS, np.bincount(level.stops[stopped]).tolist(), strict=False):
                self.tally[True, Ruling("justified", str(stop))] += n
            wanted = (level.sizes > 0) & ~stopped
            if level.boxes is not None:  # nothing can be scored in a wrong tree's flat box
                wanted &= (level.boxes[0] < level.boxes[1]).all(axis=1)
            if not wanted.any():
                return
            stops, whole, numbers = level.stops[wanted], level, numbers[wanted]
            level = whole.only(wanted)
            runs = None if histograms is None else histograms.follow(whole, wanted, level)
            cuts = shape.take(numbers)
            route = replace(cuts, threshold=self.last_left.take(numbers))
            x = level.values(cuts.feature)
            if route.has_nominal:
                children = level.descend(route, cuts)
            else:
                children = Halves(level, route, cuts, route.goes_right(level.node, x))
            self._count_rows(children, route.child)
            yield OpenNodes(level, cuts, numbers, stops, x, runs)
            level, numbers = children, route.child

    def _traced(self, nodes: OpenNodes) -> tuple[Problem, OpenNodes, tuple[Ints, Ints], Traces]:
        level, numbers = nodes.level, nodes.numbers
        member = self.first.searchsorted(numbers, "right") - 1
        places = member + self.members.start, numbers - self.first[member]
        splits, last_left = nodes.splits, self.last_left.take(numbers)
        of_edges = self.n_rows.take(splits.child) * self._has_weight.take(splits.child)
        sizes = Sizes(self.n_rows[numbers], of_edges, self._copies_in(level, numbers))
        traces = Traces(level, splits, nodes.x, last_left, sizes, self.problem.model.conventions)
        return self.problem, nodes, places, traces

    def _judge(self, depths: Sequence[OpenNodes]) -> Iterator[Objection]:
        asked = self._traced(nodes := OpenNodes.join(depths))
        if (is_skimmed := self.skimmed.take(asked[2][0])).any():
            passed = Skim(*asked, is_skimmed).passed(self.tally)
            self.unknown_draws += int(passed.sum())
            if passed.all():
                return iter(())
            asked = self._traced(nodes.only(~passed))
        level, places = asked[1].level, asked[2]
        rulings = DrawnRulings(*asked, self.evidence) if self.evidence else LevelRulings(*asked)
        if isinstance(rulings.search, AuditedSearch):
            for i, summary in rulings.search.summaries.items():
                self._audited[places[0].item(i)][places[1].item(i)] = summary
        self.unknown_draws += 0 if self.evidence else int(rulings.draws.unknown.sum())
        if self.ranks is not None and rulings.draws.unseeded:
            standing = rulings.standing_of_all(self.ranks.beyond_rounding)
            self.ranks.add(level, places[0], rulings.own, standing, ~self.skimmed.take(places[0]))
        return rulings.objections(self.tally)

    def true_trees(self) -> Iterator[Tree]:
        """After the walk: the subject's splits, with the counts and the box that are true."""
        counts = self._kept_counts() if self._room >= 0 else self._summed_counts()
        problem, trees = self.problem, zip(self.members, self.trees, strict=True)
        for (t, tree), own, sample in zip(trees, counts, self.samples, strict=True):
            if sample.box is None:  # or the walk may have ended at a flat box
                first = self.first[t - self.members.start]
                problem.sums(t).n_rows = self.n_rows[first : first + len(tree.shape)].astype(float)
            truth, route = Tree(tree.shape, own, sample.box), problem.model.routes[t]
            dataset, method = problem.dataset, problem.method
            asked = truth, route, dataset, problem.model.options, sample
            if isinstance(method, Exhaustive):
                truth = method.measured(*asked)
            elif dataset.targets is not None or dataset.factors is not None:
                truth = method.measured(*asked, problem.sums(t).ends)
            for node, summary in self._audited[t].items():
                audit_measures(truth, node, summary)
            yield truth

    def _kept_counts(self) -> Iterator[Counts]:
        numbers = np.concatenate([numbers for numbers, _ in self._counts])
        parts = [counts for _, counts in self._counts]
        found = Counts.join([*parts, parts[0].of_no_rows()])
        place = np.full(len(self.shape), len(numbers))  # a node that no row reaches is empty
        place[numbers] = np.arange(len(numbers))
        return map(found.take, np.split(place, self.first[1:-1]))

    def _summed_counts(self) -> Iterator[Counts]:
        dataset = self.problem.dataset
        for t, sample in zip(self.members, self.samples, strict=True):
            route = self.problem.model.routes[t]
            ends = find_nodes(route, dataset.data[sample.rows])
            yield SummedCounts(route, ends, dataset.labels[sample.rows], sample.weights)
