"""The training rows as the numbers of their bins. Without edges, each value has its own."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...exact.arrays import Floats, Ints
from ...spec.boosting.ensemble import Boosting
from ..problem import Problem

MOST_DENSE = 1024  # bins of a feature whose histograms are kept in full
BLOCK = 1 << 17  # rows times features that are sorted at once


class Histogram(NamedTuple):
    """Some terms' sums over a node's rows, by feature and bin. The last bin has the missing."""

    features: Ints
    sums: Floats  # (terms, features, bins)
    bins: Ints | None = None  # (features, bins): their numbers, where empty ones are left out


class Bins:
    def __init__(self, problem: Problem) -> None:
        options, self.categories = problem.model.options, problem.model.schema.categories
        assert isinstance(options.ensemble, Boosting)
        self.edges = options.ensemble.bin_edges
        self.columns = np.ascontiguousarray(problem.dataset.data[problem.samples[0].rows].T)
        # The greatest value of each bin but the last.
        self.bounds = {
            j: self.edges[j] if j in self.edges else np.unique(x[~np.isnan(x)])[:-1]
            for j, x in enumerate(self.columns)
            if j not in self.categories
        }
        self.numeric = np.array(list(self.bounds), np.int64)
        sizes = np.array([len(bounds) + 1 for bounds in self.bounds.values()], np.int64)
        # Small integers sort by radix, in linear time.
        self.missing = int(max([*sizes, *map(len, self.categories.values())]))
        self.codes = np.empty(self.columns.shape, np.min_scalar_type(self.missing))
        for j, x in enumerate(self.columns):
            own = self.bounds[j].searchsorted(x) if j in self.bounds else x
            self.codes[j] = np.where(np.isnan(x), self.missing, own)

        self.dense, self.sparse = (
            self.numeric[sizes <= MOST_DENSE],
            self.numeric[sizes > MOST_DENSE],
        )
        self._width = int(sizes[sizes <= MOST_DENSE].max(initial=0)) + 1
        cells = np.minimum(self.codes[self.dense].T.astype(np.int64), self._width - 1)
        self._cells = np.ascontiguousarray(cells + self._width * np.arange(len(self.dense)))

    def dense_sums(self, rows: Ints, terms: Floats) -> Floats:
        """The `Histogram.sums` of G, H and the rows, for the dense features."""
        cells, D = self._cells.take(rows, axis=0).ravel(), len(self.dense)
        weights = [terms[0].take(rows).repeat(D), terms[1].take(rows).repeat(D), None]
        sums = np.array([np.bincount(cells, own, D * self._width) for own in weights], np.float64)
        return sums.reshape(3, D, self._width)

    def histograms(self, features: Ints, rows: Ints, terms: Floats) -> Iterator[Histogram]:
        """Those of any numeric features, a few at a time, by sorting the rows."""
        own, step = terms.take(rows, axis=1), max(BLOCK // len(rows), 1)
        for start in range(0, len(features), step):
            some = features[start : start + step]
            codes = self.codes[some[:, None], rows]
            order = codes.argsort(axis=1, kind="stable")
            codes = np.take_along_axis(codes, order, axis=1)
            place = np.zeros(codes.shape, np.int64)
            np.cumsum(codes[:, 1:] != codes[:, :-1], axis=1, out=place[:, 1:])
            width = int(place[:, -1].max()) + 2
            place[codes == self.missing] = width - 1
            place += width * np.arange(len(some))[:, None]
            bins, cells = np.zeros(len(some) * width, codes.dtype), place.ravel()
            bins[cells] = codes.ravel()
            totals = [np.bincount(cells, term.take(order).ravel(), len(bins)) for term in own]
            sums = np.array(totals, np.float64)
            yield Histogram(some, sums.reshape(len(own), -1, width), bins.reshape(-1, width))

    def value_sums(self, j: int, rows: Ints, terms: Floats) -> Floats:
        """(terms, values) for a nominal feature."""
        codes, k = self.codes[j].take(rows), len(self.categories[j])
        return np.array([np.bincount(codes, own, k) for own in terms.take(rows, axis=1)])
