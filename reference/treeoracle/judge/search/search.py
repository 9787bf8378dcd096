"""The candidates of any nodes of a walk, and each node's own split in the same form."""

from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache, partial

import numpy as np

from ...exact.arrays import Floats, Ints, Mask
from ...model.shape import Kind
from ...spec.missing import with_missing_side
from ...spec.splits import AtMost, Test
from ..walk import Walk
from . import listing, nominal
from .candidates import Candidates
from .exact import ExactNode
from .formulas.formula import Estimate, Formula, Gap, score_range
from .gains import Gains
from .runs import Layer, Runs, bounds_of, cuts_in, runs_of
from .totals import Totals

BLOCK = 1 << 17  # about so many cells, of neighbouring columns, are searched together


class Search:
    """With `exhaustive`, no float decides anything: `spec` scores every candidate.

    It lists them too, unless the subject is a library that has candidates of its own.
    """

    def __init__(self, walk: Walk, formula: Formula, exhaustive: bool) -> None:
        self.walk = walk
        self.formula = formula
        self.exhaustive = exhaustive or type(formula) is Formula
        self.columns = formula.columns
        self.options = walk.entries.options
        self.listings: list[Callable[[int], Test] | None] = [None]  # see `Candidates.listing`
        self.rows = lru_cache(maxsize=32)(partial(ExactNode, formula, walk))  # a node's rows

    @cached_property
    def totals(self) -> Totals:
        return Totals(self.walk, self.formula)

    @cached_property
    def gains(self) -> Gains:
        return Gains(self.walk, self.formula, self.totals.sums)

    def candidates(self, layers: list[Layer]) -> Iterator[Candidates]:
        """All those of the layers' nodes, legal or not, a part at a time."""
        if self.exhaustive and self.formula.has_the_rules_candidates:
            yield from listing.by_spec(self, layers)
            return
        formula = self.formula
        n_entries = max((len(layer.entries) for layer in layers), default=0)
        step = BLOCK // max(n_entries, len(self.walk.ends) * (len(layers) > 1), 1) or 1
        label = formula.label * formula.keeps_labels_apart
        blocks = np.split(self.columns.number, range(step, len(self.columns.number), step))
        for runs in runs_of(
            layers, blocks, self.walk.entries.row, label, formula.digits.of_entries
        ):
            yield from self._of_runs(runs)

    def _of_runs(self, runs: Runs) -> Iterator[Candidates]:
        """A *segment* is one column in one node. It has a cut between each two of its values."""
        columns = self.columns
        column = columns.column.take(runs.number)
        bounds = bounds_of(runs.node * len(columns.number) + column)
        cut, segment = cuts_in(runs.number, bounds)
        if self.options.nominal:
            is_listed = nominal.needs_listing(self, runs, bounds, segment)
            if is_listed.any():
                listed_runs = np.flatnonzero(is_listed.repeat(np.diff(bounds)))
                yield from self.nominal(runs.take(listed_runs))
            cut = cut[~is_listed[segment]]
            segment = segment[~is_listed[segment]]
        if columns.missing_left.any():
            # Missing values go left only if there are some, and not alone [missing.candidates].
            is_missing = columns.value.take(runs.number) == -np.inf
            is_due = is_missing[bounds[segment]] & ~is_missing[cut - 1]
            is_due |= ~columns.missing_left[column[cut]]
            cut = cut[is_due]
            segment = segment[is_due]
        left, right = self.formula.sides(runs, bounds, segment, cut)
        fewest = np.minimum(left[0], right[0])
        may, must = self.formula.enough_rows(runs, bounds, segment, cut, fewest)
        gap = runs.number.take(cut - 1), runs.number.take(cut)
        found = self.in_two(runs.node.take(cut), gap, left, right, may)._replace(is_sure=must)
        # A library that counts rows in its own way never comes upon the other cuts.
        yield found if self.formula.has_the_rules_candidates else found.take(np.flatnonzero(may))

    def nominal(self, runs: Runs) -> Iterator[Candidates]:
        """Those of some segments of nominal features. A library may have its own."""
        return nominal.candidates(self, runs)

    def in_two(
        self, node: Ints, gap: Gap, left: Ints, right: Ints, enough_rows: Mask
    ) -> Candidates:
        """Splits with two children, given their sums."""
        feature = self.columns.feature.take(gap[0])
        is_legal = enough_rows & self.formula.allows(left) & self.formula.allows(right)
        low, high = self.ranges(
            self.formula.score(self.walk, node, feature, gap, left, right), is_legal
        )
        listing, item = np.zeros((2, len(node)), np.int64)
        return Candidates(node, feature, *gap, left, right, low, high, is_legal, listing, item)

    def ranges(self, scores: Estimate, is_legal: Mask) -> tuple[Floats, Floats]:
        """`Candidates.low` and `high`."""
        low, high = score_range(*scores)
        if self.exhaustive:
            low[low < np.inf] = -np.inf
            high[:] = np.inf
        illegal = np.flatnonzero(~is_legal)
        low[illegal] = high[illegal] = np.inf
        return low, high

    def listed(self, tests: Callable[[int], Test]) -> int:
        """Keep a function that gives some candidates' tests, and return its `listing`."""
        self.listings.append(tests)
        return len(self.listings) - 1

    def test(self, found: Candidates, c: int) -> Test:
        """That of one candidate, as the rules state it."""
        rows = self.rows(found.node.item(c))
        if tests := self.listings[found.listing.item(c)]:
            test = tests(found.item.item(c))
        else:
            test = rows.cut(found.below.item(c), found.above.item(c))
        if self.options.missing and isinstance(test, AtMost):
            return with_missing_side(test, rows.values(test.feature))
        return test

    @cached_property
    def own(self) -> Candidates:
        """Item i is the split of node i, taken as a candidate. It is not legal in a leaf.

        Its sums are simply its children's, so it is found without a search.
        """
        walk = self.walk
        shape = walk.shape
        sums = self.totals.sums
        is_binary = shape.fan == 2
        left = walk.left
        right = walk.right

        # A split parts the lower child's highest value from the other child's lowest. But if one
        # child has only missing values, and so NaN for both, it is the cut after the node's highest
        # value, in the column where missing values count as +infinity.
        parts_missing = np.isnan(walk.highest[left]) | np.isnan(walk.lowest[right])
        below = np.fmin(walk.highest[left], walk.highest[right])
        above = np.where(parts_missing, np.inf, np.fmax(walk.lowest[left], walk.lowest[right]))
        missing_left = shape.sends_missing_left & walk.saw_missing & ~parts_missing
        column = self.columns.first_column[shape.feature] + missing_left
        gap = self.formula.gap(column, below, above)

        is_split = is_binary & (walk.fewest_rows >= self.formula.options_of(None).min_samples_leaf)
        is_split &= (gap[0] < gap[1]) | (shape.kind != Kind.AT_MOST.value)
        sides = sums.take(left, axis=1), sums.take(right, axis=1)
        own = self.in_two(np.arange(len(shape)), gap, *sides, is_split)
        if shape.has_nominal:
            nominal.add_own_splits(self, own)
        if self.exhaustive:
            listing.ask_spec_if_legal(self, own)
        return own
