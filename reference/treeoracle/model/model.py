"""A tree or an ensemble as plain data: all that its file holds."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ..exact.arrays import Floats, Ints
from ..exact.rationals import Amount
from ..spec.boosting.ensemble import Boosting
from ..spec.forests.ensemble import ONE_TREE
from ..spec.options import Options
from .assembly import numbered_through
from .claims import Answers, OutOfBag, Restated
from .conventions import Conventions
from .dataset import Schema
from .dialect import Dialect
from .shape import Shape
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
        """Was some tree given a feature twice?"""
        return any(len(set(given)) < len(given) for given in self.features or ())


@dataclass(frozen=True)
class Model:
    """The trees, the options that they are said to follow, and whatever else is stated."""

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
        return numbered_through(self.routes)

    @property
    def is_one_tree(self) -> bool:
        """Is it a plain tree? A forest of a single tree is not."""
        return self.options.ensemble == ONE_TREE

    @property
    def is_booster(self) -> bool:
        """Are its trees the rounds of gradient boosting?"""
        return isinstance(self.options.ensemble, Boosting)

    @property
    def n_nodes(self) -> int:
        """Of all its trees."""
        return sum(len(tree.shape) for tree in self.trees)

    @property
    def features_used(self) -> int:
        """How many columns a table needs for these trees to answer."""
        trees = (*self.trees, *(tree.grown for tree in self.trees if tree.grown))
        return 1 + max(int(tree.shape.feature.max()) for tree in trees)
