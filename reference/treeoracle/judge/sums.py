"""How far the sums over each node's rows may stray in a build that computes in floating point."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..exact.arrays import Floats, Ints
from ..exact.rationals import exactly
from ..model.dataset import MAX_WEIGHT, Dataset
from ..model.model import Model
from ..model.routes import find_nodes
from ..model.samples import Sample
from ..spec.criteria.entropy import Entropy
from ..spec.criteria.poisson import Poisson
from ..spec.criteria.squared_error import SquaredError
from .losses import impurity_of, shares_of
from .rounding import MOST_DRIFT, digits, roundoff


@dataclass(frozen=True)
class Noise:
    """What the convention `cancellation` allows in one node, per training row."""

    own: float = 0.0  # in its candidates' scores
    inherited: float = 0.0  # in its own error and its gains, which may come from its parent's sums
    sums_round: bool = False  # if they do not, a sum of 0 or an error of 0 comes out as such

    def splits_pure(self, min_gain: float | None) -> bool:
        return self.sums_round and self.inherited > (min_gain or 0)


NO_NOISE = Noise()


class TreeSums:
    """Of tree t. Arrays have an entry per node, unless they are per row of its sample."""

    def __init__(self, model: Model, t: int, dataset: Dataset, sample: Sample) -> None:
        self.route, self.dataset, self.sample = model.routes[t], dataset, sample
        self.criterion, self.conventions = model.options.criterion, model.conventions
        self.u = roundoff(model.conventions)
        self._roundings = model.resampling.roundings[t] if model.resampling.roundings else 0

    @cached_property
    def ends(self) -> Ints:
        """Per row, the last node that it reaches."""
        return find_nodes(self.route, self.dataset.data.take(self.sample.rows, axis=0))

    @cached_property
    def y(self) -> Floats:
        """Per row, its target or its class."""
        known = self.dataset.labels if self.dataset.targets is None else self.dataset.targets
        return np.asarray(known.take(self.sample.rows), np.float64)

    @cached_property
    def row_shares(self) -> Floats:
        """Per row, its share of N."""
        if self.dataset.factors is None:
            return shares_of(self.sample.weights)
        return shares_of(shares_of(self.dataset.factors[self.sample.rows]) * self.sample.weights)

    def visits(self) -> Iterator[tuple[Ints, Ints]]:
        """Every node with every row that reaches it, as pairs, a step at a time from the leaves."""
        nodes, rows = self.ends, np.arange(len(self.ends))
        while len(nodes):
            yield nodes, rows
            nodes, rows = self.parent.take(nodes[nodes > 0]), rows[nodes > 0]

    @cached_property
    def parent(self) -> Ints:
        """The root stands for its own."""
        return np.append(self.route.owner, 0).take(self.route.parent_edge)

    @cached_property
    def _upwards(self) -> list[Ints]:
        return [nodes for nodes, _ in self.route.generations()][:0:-1]

    def _gathered(self, how: np.ufunc, per_row: Floats | float) -> Floats:
        totals = np.zeros(len(self.route))
        how.at(totals, self.ends, per_row)
        for nodes in self._upwards:
            how.at(totals, self.parent.take(nodes), totals.take(nodes))
        return totals

    @cached_property
    def n_rows(self) -> Floats:
        return self._gathered(np.add, 1.0)

    @cached_property
    def share(self) -> Floats:
        """n / N."""
        return self._gathered(np.add, self.row_shares)

    @cached_property
    def largest(self) -> Floats:
        """The greatest |y|."""
        return self._gathered(np.maximum, abs(self.y))

    @cached_property
    def drift(self) -> Floats:
        """As `rounding.drift`, with what replayed weights add [rounding.reweighting]."""
        return np.minimum((self.n_rows + 4 + self._roundings) * float(self.u), float(MOST_DRIFT))

    @cached_property
    def weight_drift(self) -> Floats:
        """That of a sum of weights, which is 0 where they all add up exactly."""
        return self.drift if self.weights_round else np.zeros(len(self.route))

    @cached_property
    def weights_round(self) -> bool:
        return self.dataset.factors is not None and (self._roundings > 0 or self._rounds(0))

    def _rounds(self, power: int) -> bool:
        """Can a sum of w y^power round? Not if its terms are few enough multiples of one unit."""
        terms, factors = self.sample.weights.astype(np.float64), self.dataset.factors
        columns = [] if factors is None else [factors.take(self.sample.rows)]
        for column in columns + [self.y] * power:
            # A few rows are enough to show that most real numbers have too many digits.
            for part in column[:16], column:
                if (wholes := abs(exactly(part).wholes)).max() > MAX_WEIGHT:
                    return True
            terms = terms * wholes.astype(np.float64)
        return bool(terms.sum() >= 2 ** digits(self.u))

    @cached_property
    def entropy_size(self) -> Floats:
        """S of [rounding.score] under real weights."""
        factors = self.dataset.factors
        assert factors is not None
        i = self.row_shares.argmax()
        log_N = np.log2([factors[self.sample.rows[i]], self.sample.weights[i] / self.row_shares[i]])
        return np.asarray(digits(self.u) + abs(np.log2(self.share.clip(1e-300)) + log_N.sum()))

    @cached_property
    def _sums_round(self) -> bool:
        if self.dataset.targets is None:
            return self.weights_round
        return self.weights_round or self._rounds(1 + isinstance(self.criterion, SquaredError))

    @cached_property
    def noise(self) -> Floats:
        """The error of the uncentred formulas per training row, so far as it is granted."""
        has_sums = self.dataset.targets is not None or self.weights_round
        if not (self.conventions.cancellation and self.criterion.needs_labels and has_sums):
            return np.zeros(len(self.route))
        drift = self.drift if self._sums_round else 4 * float(self.u)
        most = self.conventions.cancellation * impurity_of(self.criterion, self.y, self.row_shares)
        weighted = self.y[self.sample.weights > 0]
        with np.errstate(all="ignore"):
            noise = 8 * drift * self.share * self._uncentred_size()
            if weighted.min() < weighted.max():  # or else no tree can do harm
                noise = np.minimum(noise, most)
        return np.where(np.isfinite(noise), noise, 0)  # overflow is not cancellation

    def _uncentred_size(self) -> Floats | float:
        if self.dataset.targets is None:
            return self.entropy_size if isinstance(self.criterion, Entropy) else 1.0
        if isinstance(self.criterion, Poisson):
            return np.asarray(self.largest * (digits(self.u) + abs(np.log(self.largest))))
        return self.largest**2 if isinstance(self.criterion, SquaredError) else self.largest

    def noise_at(self, node: int) -> Noise:
        return Noise(self.noise.item(node), self.noise.item(self.parent[node]), self._sums_round)
