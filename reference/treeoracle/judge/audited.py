"""Judging large tables: `fast` proposes, and exact arithmetic audits.

Every node that is not plainly right is examined exactly anyway. Of the others, the audit takes a
sample that starts at the root and keeps in step with the size of the work. Where the two ways
disagree there is an internal error, and no verdict.
"""

from collections.abc import Iterator
from functools import cached_property
from random import Random

import numpy as np

from ..exact.arrays import Floats, Ints, Mask
from ..fast import answers, draws
from ..fast.histograms import Histograms
from ..fast.measuring import measured
from ..fast.runs import Runs
from ..fast.search import Search
from ..fast.table import Table
from ..fast.usable import usable_features
from ..model.dataset import Dataset
from ..model.importance import summary_of
from ..model.levels import Level
from ..model.proposals import Comparison, Ranking, Standing
from ..model.samples import may_merge
from ..model.shape import Shape
from ..model.tree import Tree
from ..spec.options import Options
from ..spec.splits import OneOf, Summary, Test
from .candidates import NodeCandidates, disagreement
from .draws import seeded_draw
from .listing import list_candidates

# The audit's effort, in candidates scored exactly. A tiny table is audited whole.
FIRST_CREDIT = 32
CELLS_PER_CREDIT = 200_000  # of each level
MOST_PROBES, MOST_FEATURES, MOST_VALUES = 16, 4, 256  # in one node
MOST_DRAWS = 256  # in one search
MOST_COUNTS = 1_000_000  # class counts to settle one feature, as when thousands of classes all tie


class Audited:
    bootstrap = staticmethod(draws.bootstrap)
    measured = staticmethod(measured)
    predictor = answers.Predictor
    leaf_densities = staticmethod(answers.leaf_densities)

    def __init__(self, dataset: Dataset, rows_repeat: bool) -> None:
        self.dataset, self.rows_repeat = dataset, rows_repeat
        self.copies = 1.0  # rows for each that is left after merging
        self.table, self.credit, self.random = Table(dataset), float(FIRST_CREDIT), Random(0)

    def stand_ins(self, options: Options) -> Ints | None:
        """For each row, one that may stand for all its copies, if that changes no search."""
        # [missing.unseen] counts rows, but the walk knows how many each stands in for.
        return self._stand_ins if may_merge(options) else None

    @cached_property
    def _stand_ins(self) -> Ints | None:
        """Every one is audited, so that the nodes hold just what the data gives them."""
        if (rows := self.table.stand_ins) is not None:
            dataset = self.dataset
            for own in dataset.data, dataset.labels, dataset.targets, dataset.factors:
                if own is not None and not _are_equal(own.take(rows, axis=0), own):
                    raise disagreement("which rows are copies of each other")
        return rows

    def histograms(self, share: float) -> Histograms:
        return Histograms(self.table, share)

    def search(self, level: Level, runs: Runs | None = None) -> "AuditedSearch":
        return AuditedSearch(self, level, runs)


class AuditedSearch:
    """As `ExactSearch`."""

    def __init__(self, method: Audited, level: Level, runs: Runs | None) -> None:
        self.method, self.level, self.runs = method, level, runs
        self._usable: Mask | None = None
        self.summaries: dict[int, Summary] = {}  # of the audited nodes

    def usable(self) -> Mask:
        table, level = self.method.table, self.level
        if self.method.rows_repeat:  # the short cut takes each entry for a row of its own
            leaves = Shape.of([None] * len(level), [])
            self._usable = Search(table, level).compare(leaves).standing > Standing.ABSENT
        else:
            self._usable = usable_features(table, level, self.runs)
        return self._usable

    def seeded_draws(self, usable: Mask) -> Mask:
        drawn, nodes = draws.draw(self.level, usable), range(len(usable))
        for i in self.method.random.sample(nodes, min(len(nodes), MOST_DRAWS)):
            if (drawn[i] != seeded_draw(self.level, i, usable[i])).any():
                raise disagreement("which features a seed draws")
        return drawn

    def candidates(self, i: int) -> NodeCandidates:
        return next(self.of_nodes(np.arange(len(self.level)) == i))

    def of_nodes(self, wanted: Mask, features: Mask | None = None) -> Iterator[NodeCandidates]:
        level, nodes = self.level, wanted.nonzero()[0]
        for i, ranking in zip(nodes.tolist(), self._search.rankings(nodes, features), strict=True):
            yield NodeCandidates(level.spec_node(i), level.N.item(i), level.options, ranking)

    def leaders(self) -> Mask:
        return self._search.leaders()

    def compare(self, competing: Mask, own_splits: Shape) -> Comparison:
        method = self.method
        self._search = Search(method.table, self.level, competing, self.runs)
        proposal = self._search.compare(own_splits)
        cells = self.level.sizes * competing.sum(axis=1)
        for depth in self.level.depths:
            method.credit += cells[depth].sum() * method.copies / CELLS_PER_CREDIT
            nodes = range(len(competing))[depth] if method.credit > 0 else ()
            for i in method.random.sample(nodes, min(len(nodes), FIRST_CREDIT)):
                if method.credit <= 0:
                    break
                if self._has_many_values(i):
                    continue
                n_scored = self._audit(i, own_splits, competing, proposal)
                method.credit -= max(1, n_scored)
        return proposal

    def _audit(self, i: int, own_splits: Shape, competing: Mask, said: Comparison) -> int:
        """One node on some features, its own among them. Returns how many candidates it scored."""
        D, test = competing.shape[1], own_splits.test(i)
        chosen = np.zeros(D, bool)
        chosen[self.method.random.sample(range(D), min(D, MOST_FEATURES))] = True
        chosen[[] if test is None else [test.feature]] = True
        features = np.zeros_like(competing)
        features[i] = chosen & competing[i]
        [candidates] = self.of_nodes(np.arange(len(competing)) == i, features)
        own = candidates.find(test)
        self._audit_features(i, candidates, test, chosen, competing[i], said)
        self._audit_ranking(candidates, own)
        self.summaries[i] = candidates.summary
        return len(candidates.scored)

    def _has_many_values(self, i: int) -> bool:
        """Listing the subsets of k values takes k^2 steps."""
        level = self.level
        features = () if level.options.is_multiway else level.options.nominal
        columns = (level.dataset.data[level.row[level.entries(i)], j] for j in features)
        return any(len(np.unique(x)) > MOST_VALUES for x in columns)

    def _audit_features(
        self,
        i: int,
        candidates: NodeCandidates,
        test: Test | None,
        chosen: Mask,
        competing: Mask,
        said: Comparison,
    ) -> None:
        """List and compare the chosen ones afresh."""
        node, options, ranking = candidates.node, candidates.options, candidates.ranking
        own = candidates.find(test)
        listed = NodeCandidates(node, candidates.N, options, list_candidates(node, options, chosen))
        if isinstance(test, OneOf):  # which both add, if it is a partition that cannot win
            listed.find(test)
        for j in chosen.nonzero()[0].tolist():
            if self._usable is not None and self._usable[i, j] != listed.is_usable(j):
                raise disagreement(f"whether feature {j} has a legal candidate")
            if competing[j] and not _same_candidates(listed, candidates, j):
                raise disagreement(f"which candidates feature {j} has")
            contenders = candidates.contenders(candidates.of_feature(j))
            if len(contenders) * len(candidates.summary) > MOST_COUNTS:
                continue  # its ranking is still probed
            standing, is_first = candidates.standing(j, own)
            is_own = own is not None and ranking.feature[own] == j
            if said.standing[i, j] != standing or (is_own and said.is_first[i] != is_first):
                raise disagreement(f"how the best candidate of feature {j} compares")
        if said.gains_enough[i] != (own is not None and candidates.gains_enough(own)):
            raise disagreement("whether a split gains enough")

    def _audit_ranking(self, candidates: NodeCandidates, own: int | None) -> None:
        """Score the split's neighbours, and other candidates at random."""
        everything = range(len(candidates))
        probes = self.method.random.sample(everything, min(len(everything), MOST_PROBES))
        for c in [*probes, *([] if own is None else everything[max(0, own - 1) : own + 2])]:
            candidates.is_legal(c)
        candidates.check_ranking()


def _same_candidates(these: NodeCandidates, those: NodeCandidates, j: int) -> bool:
    (a, own), (b, theirs) = ((c.ranking, c.of_feature(j)) for c in (these, those))
    if len(own) != len(theirs) or j in these.options.nominal:
        return [*map(a.subsets.get, own.tolist())] == [*map(b.subsets.get, theirs.tolist())]
    return np.array_equal(_gaps(a, own), _gaps(b, theirs))


def _gaps(ranking: Ranking, cuts: Ints) -> Floats:
    sides = np.zeros(len(cuts)) if ranking.missing_left is None else ranking.missing_left[cuts]
    return np.array([ranking.below[cuts], ranking.above[cuts], sides])


def audit_measures(tree: Tree, node: int, summary: Summary) -> None:
    """A node's stated values are held to `fast`'s measures, so those must be its rows' own."""
    said = summary_of(tree, node)
    if said != summary:
        raise disagreement("what the rows of a node add up to")


def _are_equal(these: Floats | Ints, those: Floats | Ints) -> bool:
    """NaN equals NaN here. It is quicker not to look for any at first."""
    return np.array_equal(these, those) or np.array_equal(these, those, equal_nan=True)
