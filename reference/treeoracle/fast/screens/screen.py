"""What a screen tells the search."""

from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np

from ...exact.arrays import Floats, Ints, Mask
from ...exact.rationals import Amount, Rationals
from ...exact.rounded import nearest
from ...spec.splits import Summary
from ..candidates.candidates import Candidates
from ..candidates.children import Children
from ..cuts.cuts import Cuts
from ..cuts.runs import Runs
from ..cuts.summands import NODE_WEIGHT, Summands, rounded_weights
from ..rows.levels import Level

U = 2.0**-53  # the largest relative error of one rounding
ILLEGAL = -np.inf


class Screen:
    """Within a node, a higher merit stands for a lower score, and NaN for "cannot tell".

    This one can never tell, which leaves every decision to exact arithmetic.

    Real weights are rounded to whole numbers of a unit of each node's own, so `level` always has
    whole weights, and `true_level` the given ones. A row's weight w is then off by at most
    1 + 3 U w units. In a node of n rows that makes at most n + 1, which is its `blur`. A node that
    has `runs` takes their unit.
    """

    # Do the children's rows alone give a score, the same in any order of the children?
    symmetric = False
    # In a mixed node, is the score strictly concave as weight of one class crosses the cut? Then
    # a cut between two rows of one class is worse than one of the cuts on either side of it.
    concave = False
    width = 1  # how many times the usual room it needs for a row of a lane
    forbids = False  # may it forbid a child that has enough rows, and one of those `needed`?
    rounds_weights = True  # or does it take real weights as they are?
    by_entry = False  # does it need more of a row than its class and its weight?
    is_rational = False  # does it give `quotients` and `exact_unit`, in place of `summaries`?
    summands: type[Summands] | None = None  # what it needs of a histogram, if that is enough

    def __init__(self, level: Level, runs: Runs | None) -> None:
        self.runs = runs
        self.table = level.table
        self.true_level = self.level = level
        self.blur: Floats = np.zeros(len(level))
        self._weight_unit: list[Floats] = []  # per node, as a product that might overflow
        if level.factor is not None and self.rounds_weights:
            starts = level.bounds[:-1]
            greatest = np.maximum.reduceat(level.factor, starts)
            if runs is not None:
                greatest[runs.nodes] = runs.layout.summands.greatest_factor
            with np.errstate(under="ignore"):
                weight = level.factor / greatest.repeat(level.sizes) * level.weight
                unit = np.add.reduceat(weight, starts) / NODE_WEIGHT
                if runs is not None:
                    unit[runs.nodes] = runs.layout.summands.weight_unit
                self.level = level.reweighted(rounded_weights(weight, unit.repeat(level.sizes)))
            self.blur += level.sizes + 1
            self._weight_unit = [greatest, unit]

    @property
    def N(self) -> Ints:
        """Per node, by what a gain is divided."""
        return self.level.N

    @staticmethod
    def needed(level: Level) -> Mask | None:
        """If it is symmetric: the entries of which a legal child has one, unless any will do."""
        return None

    def thin(self, cuts: Cuts) -> None:
        """Drop some that provably lose to another, if that pays."""

    def merits(self, cuts: Cuts) -> Floats:
        return np.full(len(cuts), np.nan)

    def merits_of(self, children: Children) -> Floats:
        """Those of candidates with any number of children."""
        return np.full(len(children.first) - 1, np.nan)

    def slack(self, node: Ints, merit: Floats) -> Floats:
        """A candidate that falls more than this below `merit` has a worse exact score."""
        return np.zeros(len(node))

    def floor(self, node: Ints, best: Floats) -> Floats:
        """A candidate below this is worse than one with its node's best merit. NaN gives NaN."""
        merit = best.take(node)
        return merit - self.slack(node, merit)

    def gain(self, node: Ints, merit: Floats) -> Floats:
        """The gain that goes with a merit, within the slack's worth and 2 D + 16 roundings."""
        N = self.N.take(node)
        if N.dtype == object:
            N = np.array([*map(nearest, N)])
            N[np.isinf(N)] = np.nan
        # Any of these factors may be extreme, so their exponents are kept apart until the end.
        fraction, exponent = np.frexp([N, *(own.take(node) for own in self._units)])
        fall = (merit - self._uncut.take(node)) * fraction[1:].prod(axis=0) / fraction[0]
        with np.errstate(over="ignore", under="ignore"):
            return np.asarray(np.ldexp(fall, exponent[1:].sum(axis=0) - exponent[0]))

    def gains(self, node: Ints, merit: Floats) -> tuple[Floats, Floats]:
        """Bounds on the gain, or NaN."""
        slack = self.slack(node, merit)
        margin = 4 * (self.table.D + 8) * U
        with np.errstate(over="ignore", under="ignore"):
            least = self.gain(node, merit - slack)
            most = self.gain(node, merit + slack)
            return least * (1 - margin * np.sign(least)), most * (1 + margin * np.sign(most))

    @cached_property
    def _units(self) -> list[Floats]:
        """Per node, the factors of the error that a merit of 1 takes away."""
        return self._weight_unit

    @cached_property
    def _uncut(self) -> Floats:
        return self.merits_of(Children.whole(self.level, np.arange(len(self.level))))

    def surely_tied(self, these: Candidates, those: Candidates) -> Mask:
        """For pairs of cuts within the slack, under whole weights: is a tie proven?"""
        return np.zeros(len(these), bool)

    def exact_weights(self, children: Children) -> Rationals:
        """The true weight of each of their entries."""
        level = self.true_level
        entries = children.entries
        return self.table.weights(level.row.take(entries), level.weight.take(entries))

    def exact_targets(self, children: Children) -> list[Rationals]:
        """Those of each of their entries: y, or g and h."""
        rows = self.level.row[children.entries]
        return [column[rows] for column in self.table.targets]

    def summaries(self, children: Children) -> Sequence[Summary]:
        """Per child, what gives its error, in a form that is quick to compare. Empty if illegal."""
        level = self.true_level
        criterion = self.level.options.criterion
        found = []
        spec_node = lru_cache(maxsize=1)(level.spec_node)
        for entries in map(children.entries_of, range(len(children.line))):
            i = level.node.item(entries[0])
            node = spec_node(i)
            rows = np.zeros(level.sizes[i], bool)
            rows[entries - level.bounds[i]] = True
            found.append(criterion.summary(node, rows) if criterion.allows(node, rows) else ())
        return found

    def in_full(self, summary: Summary) -> Summary:
        """One of `summaries` as `spec` has it."""
        return summary

    def allows(self, children: Children) -> Mask:
        """For a rational screen: is each legal?"""
        return np.ones(len(children.line), bool)

    def quotients(self, children: Children) -> tuple[Ints, Ints]:
        """Each child's exact merit in Python's integers: a numerator, and a denominator above 0."""
        raise NotImplementedError

    @property
    def exact_unit(self) -> Amount:
        """The error that an exact merit of 1 takes away."""
        return self.table.weight_unit
