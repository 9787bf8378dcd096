"""What the nodes of a regression tree may predict [leaf.value] [rounding.value]."""

from collections.abc import Iterator

import numpy as np

from ..exact.arrays import Floats, Ints, Mask
from ..model.claims import Stated
from ..model.model import Model
from ..model.shape import offsets
from ..model.tree import Tree
from ..spec.criteria.absolute_error import AbsoluteError
from .findings import Ruling, wrong
from .problem import Problem
from .rounding import SMALLEST, roundoff
from .sums import TreeSums

Interval = tuple[Floats, Floats]
OTHER_MEDIAN = Ruling(
    "tied", "leaf.value", "another median", "its value is a median, but not the middle one"
)
NEARLY_A_MEDIAN = Ruling(
    "rounding",
    "rounding.value",
    "median within rounding",
    "its value is a median only if the weights are added up with rounding",
)
MOST_PAIRS = 1 << 21  # of nodes and rows, that are sorted at once


class Values:
    """`tree` has the fits that the rows give. Nodes that no row reaches have NaN."""

    def __init__(self, sums: TreeSums, tree: Tree) -> None:
        assert tree.fits is not None
        self.sums, self.true = sums, tree.fits.values
        self.are_medians = isinstance(sums.criterion, AbsoluteError)

    def rulings(self, claim: Stated[np.float64]) -> Iterator[tuple[int, Ruling]]:
        true = self.true[claim.nodes]
        differs = (claim.values != true) & ~np.isnan(true)
        nodes, stated = claim.nodes[differs], claim.values[differs]
        if not len(nodes):
            return
        fits = [_within(stated, interval) for interval in self._intervals(nodes)]
        for i in (~fits[0]).nonzero()[0].tolist():
            if fits[-1][i]:
                yield nodes.item(i), OTHER_MEDIAN if fits[1][i] else NEARLY_A_MEDIAN
            else:
                values = stated.item(i), self.true.item(nodes[i])
                yield nodes.item(i), wrong("leaf.value", "wrong prediction", *values)

    def answers(self, ends: Ints, claim: Stated[np.float64], strict: bool) -> Interval:
        """For rows that end at these nodes. Of several medians, a stated one is the answer."""
        if not self.are_medians:
            return self._intervals(ends)[0]
        stated = np.full(len(self.true), np.nan)
        stated[claim.nodes] = claim.values
        low, high = self._widened(stated, stated, abs(stated))
        if len(silent := np.unique(ends[np.isnan(stated[ends]) & ~np.isnan(self.true[ends])])):
            low[silent], high[silent] = self._intervals(silent)[0 if strict else -1]
        return low[ends], high[ends]

    def _intervals(self, nodes: Ints) -> list[Interval]:
        """From the narrowest: the value itself, all medians, and those that rounding may give."""
        true, sums = self.true[nodes], self.sums
        if not self.are_medians:
            return [self._widened(true, true, sums.largest[nodes], 2 * sums.drift[nodes])]
        parts = np.array_split(nodes, 1 + int(sums.n_rows[nodes].sum()) // MOST_PAIRS)
        lowest, low, high, highest = np.hstack([self._medians(part) for part in parts if len(part)])
        pairs = (low, high), (lowest, highest)
        return [
            self._widened(true, true, np.maximum(abs(low), abs(high))),
            *(self._widened(a, b, np.maximum(abs(a), abs(b))) for a, b in pairs),
        ]

    def _widened(
        self, low: Floats, high: Floats, size: Floats, drift: Floats | None = None
    ) -> Interval:
        u = self.sums.u
        with np.errstate(all="ignore"):
            slack = (4 * float(u) if drift is None else drift) * size + 2 * SMALLEST[u]
            return low - slack, high + slack

    def _medians(self, nodes: Ints) -> Floats:
        """The first targets to nearly reach half the weight, reach it, pass it, clearly pass it."""
        sums, place = self.sums, np.full(len(self.true), -1)
        place[nodes] = np.arange(len(nodes))
        pairs = [(place[at[place[at] >= 0]], rows[place[at] >= 0]) for at, rows in sums.visits()]
        owner, rows = map(np.concatenate, zip(*pairs, strict=True))
        order = np.lexsort((sums.y[rows], owner))
        rows, first = rows[order], offsets(np.bincount(owner))
        weights = sums.dataset.true_weights(sums.sample.rows, sums.sample.weights).wholes
        running = weights[rows].astype(object).cumsum()
        before, after = np.append(0, running)[first[:-1]], running[first[1:] - 1]
        # In units of 2^-53, the drift is a whole number.
        doubt = (after - before) * (2**54 * sums.weight_drift[nodes]).astype(np.int64) >> 53
        middle, twice = before + after, 2 * running
        places = [twice.searchsorted(middle - doubt), twice.searchsorted(middle)]
        places += [twice.searchsorted(middle, "right"), twice.searchsorted(middle + doubt, "right")]
        return np.asarray(sums.y[rows[np.array(places)]])


def _within(values: Floats, interval: Interval) -> Mask:
    return np.asarray((interval[0] <= values) & (values <= interval[1]) & np.isfinite(values))


def mean_values(problem: Problem, truth: Model, ends: Ints, stated: Floats) -> tuple[Floats, Mask]:
    """The trees' mean value for some rows [forest.value], and which stated ones agree with it.

    `ends` has, for each tree, the node where each row ends, or -1 if it is not put to that tree.
    """
    true, low, high, size = np.zeros((4, ends.shape[1]))
    n_trees, u = (ends >= 0).sum(axis=0), roundoff(truth.conventions)
    with np.errstate(all="ignore"):
        for t, (tree, own) in enumerate(zip(truth.trees, ends, strict=True)):
            claims, rows = problem.model.trees[t].claims, (own >= 0).nonzero()[0]
            assert claims is not None
            values = Values(problem.sums(t), tree)
            a, b = values.answers(own[rows], claims.value, problem.strict)
            parts = values.true[own[rows]], a, b, np.maximum(abs(a), abs(b)).clip(max=1e308)
            for total, part in zip((true, low, high, size), parts, strict=True):
                total[rows] += part / n_trees[rows]
        slack = (n_trees > 1) * 2 * (n_trees + 1) * (float(u) * size + SMALLEST[u])
        return true, _within(stated, (low - slack, high + slack)) | np.isnan(true)
