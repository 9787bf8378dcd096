"""The candidates of one node: `fast` finds those worth showing, and `spec` scores them."""

from functools import cached_property

import numpy as np

from ..fast.levels import Sample, Table
from ..fast.search import ILLEGAL, Search, screen_maker
from ..spec.node import Ints, Node, Options
from ..spec.splits import Split

# Runners-up that floating point cannot tell apart can number millions. So many are compared.
MOST_NEAR_TIES = 200


class Candidates:
    """Those of `node.feature_indices`. A place is a candidate's index in order of competition."""

    def __init__(self, node: Node, N: int, options: Options) -> None:
        self.n = len(node.data)
        labels = np.zeros(self.n, np.int64) if node.labels is None else node.labels
        weights = np.ones(self.n, np.int64) if node.weights is None else node.weights
        sample = Sample(Table(node.data, labels), weights, options)
        if options.is_density:
            sample.N = N  # the node stands in as a root, but its score needs the whole tree's N
        self.features = node.feature_indices
        level = sample.root(node.box, node.key).open(np.ones(1, bool))
        if len(self.features) < sample.table.D:
            level = level.only(np.array(self.features)[:, None])
        self._search = Search(level, screen_maker(sample)(level))
        self._merit = self._search.merit.ravel()

    def _score(self, places: Ints) -> list[Split]:
        splits = (self._search.split(*divmod(place, self.n)) for place in places.tolist())
        return [split for split in splits if split is not None]

    @cached_property
    def legal(self) -> Ints:
        legal = self._merit > ILLEGAL
        for place in np.flatnonzero(np.isnan(self._merit)).tolist():  # only `spec` can tell
            legal[place] = bool(self._score(np.array([place])))
        return np.flatnonzero(legal)

    @cached_property
    def optima(self) -> Ints:
        cuts = self._search.optima()
        return cuts.lane * self.n + cuts.position

    def every(self) -> list[Split]:
        return self._score(self.legal)

    def best(self, k: int) -> list[Split]:
        """The k with the lowest scores, from the best down; equals in order of competition."""
        leaders = self._score(self.optima[:k])
        rest = np.setdiff1d(self.legal, self.optima, assume_unique=True)
        wanted = k - len(leaders)
        if wanted == 0:
            return leaders
        unranked = np.isnan(self._merit[rest])
        ranked = rest[~unranked]
        if len(ranked) > wanted:
            last = np.partition(self._merit[ranked], -wanted)[-wanted]
            ranked = ranked[self._merit[ranked] >= self._search.floor(np.array([last]))]
            ranked = ranked[np.argsort(-self._merit[ranked], kind="stable")]
        rivals = self._score(np.union1d(ranked[: wanted + MOST_NEAR_TIES], rest[unranked]))
        return leaders + sorted(rivals, key=lambda split: split.score)[:wanted]

    def along(self, j: int, most: int) -> tuple[list[Split], int]:
        """An even sample of feature j's candidates, its optima too; and how many it has in all."""
        lane = self.features.index(j)
        legal, optima = (places[places // self.n == lane] for places in (self.legal, self.optima))
        return self._score(np.union1d(_thin(legal, most), _thin(optima, most))), len(legal)


def _thin(places: Ints, most: int) -> Ints:
    return places[np.linspace(0, len(places) - 1, min(most, len(places))).round().astype(np.int64)]
