"""The rows that reach a node, and the cuts between them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...spec.arrays import Box, Floats, Ints, Mask


@dataclass(frozen=True, eq=False)
class Reached:
    """A node of the subject, as a supposed learner sees it."""

    table: Floats  # the whole training set
    rows: Ints
    labels: Ints  # of those rows; all 0 in a density tree
    weights: Ints
    N: float  # the weight of the whole tree
    K: int
    box: Box | None
    key: int
    depth: int = 0
    used: frozenset[int] = frozenset()  # the features of the splits above it
    above: "Reached | None" = None  # the root, unless this is it

    @property
    def root(self) -> "Reached":
        return self.above or self

    @property
    def D(self) -> int:
        return int(self.table.shape[1])

    @cached_property
    def counts(self) -> Floats:
        return np.bincount(self.labels, self.weights, self.K).astype(np.float64)

    @cached_property
    def n(self) -> float:
        return float(self.weights.sum())

    @cached_property
    def log_volume(self) -> float:
        assert self.box is not None
        m, M = self.box
        return float(
            np.where(np.isinf(M - m), np.log(M / 2 - m / 2) + np.log(2), np.log(M - m)).sum()
        )


class Cuts:
    """Every gap between neighbouring values in a node, or in `only` one feature, in order.

    A run is the rows that share one value of one feature. Gap i follows the run `run[i]`.
    """

    def __init__(self, node: Reached, only: int | None = None) -> None:
        data = node.table[node.rows] if only is None else node.table[node.rows, only, None]
        n_rows, columns, first = len(node.rows), data.T, only or 0
        order = columns.argsort(kind="stable")
        x = np.take_along_axis(columns, order, axis=1)
        is_new = np.ones(x.shape, bool)
        is_new[:, 1:] = x[:, 1:] != x[:, :-1]
        starts, labels = np.flatnonzero(is_new), node.labels[order].ravel()
        keys = (is_new.cumsum() - 1) * node.K + labels
        counts = np.bincount(keys, node.weights[order].ravel(), len(starts) * node.K)

        self.node = node
        self.run_feature: Ints = first + starts // n_rows
        self.run_rows: Ints = np.diff(starts, append=x.size)
        self.run_counts: Floats = counts.reshape(-1, node.K).astype(np.float64)
        self.run: Ints = np.flatnonzero(starts[1:] % n_rows)
        after = starts[self.run + 1]
        self.feature: Ints = first + after // n_rows
        self.a: Floats = x.ravel()[after - 1]
        self.b: Floats = x.ravel()[after]
        self.label_changes: Mask = labels[after - 1] != labels[after]
        self.rows_left: Ints = after % n_rows
        self.rows_right: Ints = n_rows - self.rows_left
        running = self.run_counts.astype(np.int64).cumsum(axis=0)[self.run]
        left = running - (after // n_rows)[:, None] * node.counts.astype(np.int64)
        self.children: Floats = np.stack([left, node.counts - left])  # (2, cuts, K)
        self.sizes: Floats = self.children.sum(axis=-1)

    def outermost(self, among: Mask, end: int) -> Mask:
        """The first (`end` is 0) or last (-1) of these cuts in each feature."""
        places = among.nonzero()[0]
        changes = np.diff(self.feature[places], prepend=-1, append=-1) != 0
        found = np.zeros(len(among), bool)
        found[places[changes[1:] if end else changes[:-1]]] = True
        return found

    def alone(self, among: Mask) -> Mask:
        return self.outermost(among, 0) & self.outermost(among, -1)
