"""Following one tree of the subject, and judging each node on the rows that reach it."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from ..fast.levels import Generation, Sample
from ..fast.search import Search, screen_maker
from ..flat import LEAF, Counts, FlatTree, offsets, spans
from ..show.text import Wording, feature_name
from ..spec.node import Ints, Mask
from ..spec.splits import Split
from .draws import settle_draws
from .findings import Choice, Finding, Ruling
from .hearing import Hearing, Objection, Tally
from .trial import Trial

MOST_ROWS_LISTED = 20
MOST_CONDITIONS_LISTED = 32


class Walk:
    def __init__(self, trial: Trial, t: int) -> None:
        self.trial, self.t = trial, t
        self.tree, self.plot = trial.record.trees[t], trial.plots[t]
        self.words = Wording(trial.record, self.tree)
        self.tally: Tally = Counter()
        self.weak = 0  # nodes judged without knowing their features
        self._counts: list[tuple[Ints, Counts]] = []
        self._n_rows = np.zeros(len(self.tree.shape), np.int64)

    def findings(
        self, report: Callable[[float], None] = lambda done: None, only: int | None = None
    ) -> Iterator[Finding]:
        """Judge the tree from the top, going on below wrong nodes; or judge `only` one node."""
        record, shape = self.trial.record, self.tree.shape
        sample = Sample(self.plot.table, self.plot.weights, record.recipe.options)
        make_screen = screen_maker(sample)
        generation = sample.root(self.plot.box, self.plot.key)
        route = None if only is None else [0, *shape.child[shape.path(only)]]
        for numbers, splits in shape.generations():
            self._counts.append((numbers, generation.counts))
            self._n_rows[numbers] = generation.sizes
            stopped_leaf = (splits.feature == LEAF) & ~generation.may_split()
            self._count_stopped(generation, stopped_leaf & (generation.sizes > 0))
            wanted = (generation.sizes > 0) & ~stopped_leaf & _among(numbers, route)
            if not wanted.any():
                break
            level = generation.open(wanted)
            routes = replace(splits, threshold=record.routes[self.t].threshold[numbers])
            generation = level.descend(routes, cuts=splits)
            nodes = numbers[level.nodes]
            heard = _among(nodes, None if only is None else [only])
            if heard.any():
                draws = settle_draws(level, nodes, self.tree, record)
                self.weak += int(draws.unknown.sum())
                search = Search(level, make_screen(level))
                hearing = Hearing(self.trial, search, draws, splits, generation)
                faults = [Objection(*fault) for fault in draws.faults.items()]
                for objection in [*faults, *hearing.hear(self.tally, heard)]:
                    segment = objection.segment
                    yield self._explain(int(nodes[segment]), level.rows(segment), objection)
            report(1 - len(generation.rows) / len(sample.rows))

    def _count_stopped(self, generation: Generation, leaves: Mask) -> None:
        for rule, holds in generation.stops.items():
            self.tally[True, Ruling("justified", rule)] += int((leaves & holds).sum())
            leaves = leaves & np.logical_not(holds)

    def _explain(self, node: int, rows: Ints, objection: Objection) -> Finding:
        shape, chosen = self.tree.shape, None
        if shape.feature[node] != LEAF:
            score = None if objection.chosen is None else objection.chosen.score
            j, t = int(shape.feature[node]), float(shape.threshold[node])
            condition = self.words.condition(int(shape.first[node]))
            chosen = self._choice(j, None) if np.isnan(t) else Choice(j, t, condition, None)
            chosen = replace(chosen, score=score)
        best = None if objection.best is None else self._scored(objection.best)
        listed = tuple(self.plot.rows[np.sort(rows)[:MOST_ROWS_LISTED]].tolist())
        return replace(self.finding(node, objection.ruling), rows=listed, chosen=chosen, best=best)

    def _scored(self, split: Split) -> Choice:
        return replace(self._choice(split.feature, split.threshold), score=split.score)

    def _choice(self, j: int, t: float | None) -> Choice:
        name = feature_name(self.trial.record.feature_names, j)
        return Choice(j, t, f"{name}, by value" if t is None else f"{name} <= {t!r}", None)

    def finding(self, node: int, ruling: Ruling) -> Finding:
        edges = self.tree.shape.path(node, most=MOST_CONDITIONS_LISTED + 1)
        path = [self.words.condition(edge) for edge in edges]
        if len(path) > MOST_CONDITIONS_LISTED:
            path[0] = "..."
        tree = None if self.trial.record.recipe.kind == "tree" else self.t
        n_rows = int(self._n_rows[node])
        return Finding(tree, node, **vars(ruling), path=tuple(path), n_rows=n_rows, rows=())

    @cached_property
    def true_tree(self) -> FlatTree:
        """After the walk: the subject's splits, with the counts and the box that are true."""
        numbers = np.concatenate([numbers for numbers, _ in self._counts])
        found = Counts.join([counts for _, counts in self._counts])
        lengths, starts = np.zeros((2, len(self.tree.shape)), np.int64)
        lengths[numbers], starts[numbers] = found.n_classes, found.first[:-1]
        entries = spans(starts, lengths)
        counts = Counts(offsets(lengths), found.label[entries], found.count[entries])
        return FlatTree(self.tree.shape, counts, self.plot.box)


def _among(numbers: Ints, chosen: Collection[int] | None) -> Mask:
    return np.ones(len(numbers), bool) if chosen is None else np.isin(numbers, list(chosen))
