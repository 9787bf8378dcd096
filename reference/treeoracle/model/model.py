"""A tree or an ensemble as plain data: all that its file holds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import repeat

import numpy as np

from ..exact.arrays import Floats, Ints, Mask
from ..exact.rationals import Amount
from ..spec.boosting.ensemble import Boosting
from ..spec.forests.ensemble import ONE_TREE, Answer
from ..spec.options import Options
from .claims import Answers, OutOfBag, Restated
from .conventions import Conventions
from .dataset import Schema
from .dialect import Dialect
from .routes import CHUNK, find_nodes
from .shape import Shape, offsets
from .tree import Tree


@dataclass(frozen=True)
class Resampling:
    """How a library draws each tree's rows, where that is not as in [draw.bootstrap]."""

    n_draws: int | None = None
    chances: Floats | None = None  # of each row, in any unit
    factors: Sequence[Floats] | None = None  # for each tree, real weights in place of the rows' own
    roundings: Sequence[int] | None = None  # for each tree, by how many the subject's may differ
    features: Sequence[Ints] | None = None  # for each tree, the only ones that it was given

    @property
    def by_tree(self) -> bool:
        """Has each tree a table of its own?"""
        return self.factors is not None or self.features is not None

    @property
    def repeats_features(self) -> bool:
        return any(len(np.unique(own)) < len(own) for own in self.features or ())


@dataclass(frozen=True)
class Model:
    options: Options
    trees: tuple[Tree, ...]
    schema: Schema
    class_counts: tuple[Amount, ...] | None = None  # of a generative classifier
    out_of_bag_accuracy: float | None = None  # of a decision forest
    initial_scores: tuple[float, ...] | None = None  # of a booster
    conventions: Conventions = field(default_factory=Conventions)
    resampling: Resampling = field(default_factory=Resampling)
    dialect: Dialect = field(default_factory=Dialect)  # of a library's booster
    unchecked: tuple[str, ...] = ()  # what its source holds that did not go into it
    # More that its source states, for the judge:
    answers: Answers | None = None
    out_of_bag: OutOfBag | None = None
    restated: tuple[Restated, ...] = ()

    @cached_property
    def routes(self) -> tuple[Shape, ...]:
        """Each tree's shape with thresholds for x <= t, whatever its conventions."""
        return tuple(tree.shape.route(self.conventions) for tree in self.trees)

    @cached_property
    def joined(self) -> tuple[Shape, Ints]:
        """The routes with their nodes numbered through, and each root's number and one more."""
        roots = offsets(np.array([len(route) for route in self.routes]))
        pairs = zip(self.routes, roots.tolist(), strict=False)
        return Shape.join([replace(route, child=route.child + n) for route, n in pairs]), roots

    def ends(self, data: Floats, asked: Sequence[Mask] | None = None) -> Iterator[Ints]:
        """For each tree, the node where each row ends, or each of those that it is `asked`.

        Where the rows are few, they go down all trees together.
        """
        rows = [np.arange(len(data))] * len(self.trees)
        if asked is not None:
            rows = [own.nonzero()[0] for own in asked]
        if len(rows) < 2 or max(map(len, rows)) > CHUNK // 4:
            return map(find_nodes, self.routes, repeat(data), rows)
        shape, sizes = self.joined[0], [len(own) for own in rows]
        roots = self.joined[1][:-1].repeat(sizes)
        found = find_nodes(shape, data, np.concatenate(rows), roots) - roots
        return iter(np.split(found, np.cumsum(sizes[:-1], dtype=np.int64)))

    @cached_property
    def splits_by_feature(self) -> Ints:
        """How many there are on each, up to the last that is used."""
        shape, _ = self.joined
        return np.bincount(shape.feature[~shape.is_leaf])

    @property
    def is_one_tree(self) -> bool:
        """And no ensemble, not even one of a single tree."""
        return self.options.ensemble == ONE_TREE

    @property
    def is_booster(self) -> bool:
        return isinstance(self.options.ensemble, Boosting)

    @property
    def features_used(self) -> int:
        """How many columns a table needs for these trees to answer."""
        trees = (*self.trees, *(tree.grown for tree in self.trees if tree.grown))
        return 1 + max(int(tree.shape.feature.max()) for tree in trees)

    def exact_answers(self, data: Floats, asked: Sequence[Mask] | None = None) -> list[Answer]:
        """The answer for each row, in `spec`'s arithmetic.

        `asked` has, for each tree, the rows that it answers for. A row that is put to no tree
        gets an empty answer.
        """
        found = np.array([t.find(r, data) for t, r in zip(self.trees, self.routes, strict=True)])
        put = np.ones(found.shape, bool) if asked is None else np.array(asked)

        @cache
        def of_node(t: int, node: int) -> Answer:
            return self.trees[t].answer(node, self.options.criterion, self.schema.n_classes)

        @cache
        def combined(*places: tuple[int, int]) -> Answer:
            answers = [of_node(*place) for place in places]
            return self.options.ensemble.combine(answers, self.class_counts or ()) if places else []

        rows = zip(found.T, put.T, strict=True)
        return [
            combined(*zip(own.nonzero()[0].tolist(), nodes[own].tolist(), strict=True))
            for nodes, own in rows
        ]
