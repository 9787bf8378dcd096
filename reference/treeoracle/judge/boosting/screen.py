"""Scoring every candidate of every node of a tree in binary64, to see which are plainly right."""

from collections.abc import Iterator

import numpy as np

from ...exact.arrays import Floats
from .bins import Histogram
from .candidates import Candidates, cuts, subsets
from .gradients import H_DOUBT, ROWS, H
from .terms import Terms


class Screen:
    def __init__(self, terms: Terms) -> None:
        self.terms, self.nodes, self.bins = terms, terms.nodes, terms.nodes.bins
        # Each node's best gain on each feature, among the candidates that may be legal.
        self.best = np.full((len(self.nodes.shape), len(self.bins.columns)), -np.inf)
        self.leads = np.zeros(len(self.best), bool)  # its split is plainly its own feature's best
        histograms: dict[int, Floats] = {}
        for node in reversed(self.nodes.order):
            if node not in self.nodes.stops:
                histograms[node] = self._dense_sums(node, histograms)
                for candidates in self._candidates(node, histograms[node]):
                    self._score(node, candidates)
        self.best -= terms.own[:, None]

    def plain_splits(self) -> list[bool]:
        """Which nodes have a legal split that beats all others, and gains enough?"""
        terms, shape = self.terms, self.nodes.shape
        rivals = self.best.copy()
        rivals[np.arange(len(shape)), shape.feature] = terms.min_gain
        is_plain = self.leads & (terms.gain > rivals.max(axis=1) + 2 * terms.margin)
        lightest = terms.sums[H] * (1 - terms.h_error)
        is_light = (lightest < terms.least_h) | (lightest + terms.l2 <= 0)
        is_plain[self.nodes.parent[1:][is_light[1:]]] = False
        return list(is_plain.tolist())

    def _dense_sums(self, node: int, histograms: dict[int, Floats]) -> Floats:
        """The sum of the children's, which are then dropped. So each row is counted just once."""
        children, rows, terms = self.nodes.shape.children(node), self.nodes.rows, self.terms
        parts = {child: histograms.pop(child) for child in children if child in histograms}
        if not parts or node in self.nodes.illegal:
            return self.bins.dense_sums(rows[node], terms.gradients.terms)
        left, right = (
            parts[c] if c in parts else self.bins.dense_sums(rows[c], terms.gradients.terms)
            for c in children
        )
        left += right
        return left

    def _candidates(self, node: int, dense_sums: Floats) -> Iterator[Candidates]:
        bins, model, rows = self.bins, self.terms.model, self.nodes.rows[node]
        terms = self.terms.gradients.terms
        if len(bins.dense):
            yield cuts(Histogram(bins.dense, dense_sums), model)
        if len(bins.sparse):
            for histogram in bins.histograms(bins.sparse, rows, terms[: ROWS + 1]):
                yield cuts(histogram, model)
        for j in bins.categories:
            sums = bins.value_sums(j, rows, terms[: H_DOUBT + 1])
            yield subsets(j, sums, self.terms.noise[:, node], self.nodes.shape.test(node), model)

    def _score(self, node: int, candidates: Candidates) -> None:
        terms, (features, left, right, is_legal, _, test) = self.terms, candidates
        if terms.least_h or not terms.l2:
            least = max(terms.least_h * (1 - 2 * terms.h_error[node]), 2.0**-1074)
            is_legal = is_legal & (np.minimum(left[H], right[H]) >= least)
        merits = np.where(is_legal, terms.merits(features, left, right), -np.inf)
        self.best[node, features] = best = merits.max(axis=1, initial=-np.inf)
        if own := self.nodes.own.get(node):
            for row in (features == own.feature).nonzero()[0].tolist():
                near = (merits[row] >= best[row] - 2 * terms.margin[node]).nonzero()[0].tolist()
                is_legal_best = len(near) == 1 and is_legal[row, near[0]]
                self.leads[node] = is_legal_best and test(row, near[0]) == own
