"""The open nodes of a level, each with its own split set against its rivals."""

import numpy as np

from ..exact.arrays import Ints, Mask
from ..model.levels import STOPS
from ..model.proposals import Standing
from ..spec.growth import reason_to_stop
from ..spec.node import Stop
from .candidates import NodeCandidates
from .draws import settle_draws
from .forms import illegal_splits
from .open_nodes import OpenNodes
from .problem import Problem
from .rivals import Rivals
from .sums import Noise
from .tracing import Traces


def indices(mask: Mask) -> list[int]:
    return list(mask.nonzero()[0].tolist())


class ComparedLevel:
    """Arrays here have an entry per node. `places` has each one's tree, and its number there."""

    def __init__(
        self, problem: Problem, nodes: OpenNodes, places: tuple[Ints, Ints], traces: Traces
    ) -> None:
        self.problem, self.level, self.places = problem, (level := nodes.level), places
        self.traces, self.splits, self.stops = traces, traces.splits, nodes.stops
        self.conventions, self.runs = problem.model.conventions, nodes.runs
        self.search = problem.method.search(level, self.runs)
        self.draws = settle_draws(problem.model, level, places, self.search)
        self.illegal = illegal_splits(traces, self.draws.competing, self._stops_in_force())
        own_splits = self.traces.own_splits
        self.own = np.where(own_splits.is_leaf, -1, own_splits.feature)
        self._compare()

    def _compare(self) -> None:
        self.comparison = self.search.compare(self.draws.competing, self.traces.own_splits)

    def _place(self, i: int) -> tuple[int, int]:
        return self.places[0].item(i), self.places[1].item(i)

    def _noise(self, i: int) -> Noise:
        return self.problem.noise(*self._place(i))

    def _find_own(self, i: int, candidates: NodeCandidates) -> int | None:
        if self.traces.copies is not None:
            candidates.copies = self.traces.copies[self.level.entries(i)]
        return candidates.find(self.traces.own_splits.test(i))

    def _stops_in_force(self) -> Ints:
        """Under `cancellation` a pure node may look mixed, so that only other rules end it."""
        level, stops = self.level, self.stops.copy()
        is_pure = (stops == STOPS.index(Stop.PURE)) & ~self.splits.is_leaf
        for i in is_pure.nonzero()[0].tolist() if self.conventions.cancellation else ():
            if self._noise(i).splits_pure(level.options.min_gain):
                n_rows, depth = self.traces.n_rows.item(i), level.depth_of(i)
                stop = reason_to_stop(n_rows, 2, depth, level.options)
                stops[i] = STOPS.index(stop)
        return stops

    def standing_of_all(self, beyond_rounding: bool) -> Ints:
        """As in the comparison, but of every feature, whichever the node records.

        With `beyond_rounding`, a feature is better only if the build must have found it so.
        """
        search, own_splits, standing = self.search, self.traces.own_splits, self.comparison.standing
        if not self.draws.competing.all():
            search = self.problem.method.search(self.level, self.runs)
            standing = search.compare(np.ones_like(self.draws.competing), own_splits).standing
        if not beyond_rounding:
            return standing
        standing, is_better = standing.copy(), standing == Standing.BETTER.value
        wanted = is_better.any(axis=1) & ~own_splits.is_leaf
        for i, candidates in zip(indices(wanted), search.of_nodes(wanted), strict=True):
            if (own := self._find_own(i, candidates)) is not None:
                rivals = Rivals(candidates, self.conventions, False, own, self._noise(i))
                close = [j for j in is_better[i].nonzero()[0].tolist() if rivals.on(j) is None]
                standing[i, close] = Standing.WORSE.value
        return standing
