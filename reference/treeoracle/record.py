"""A tree, a forest or a generative classifier as plain data: all that its file holds."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from .flat import FlatTree, Shape
from .inputs.conventions import Conventions
from .inputs.features import Categories
from .inputs.recipe import Recipe


@dataclass(frozen=True)
class Record:
    recipe: Recipe
    trees: tuple[FlatTree, ...]  # of a generative classifier: the first class's, then the next's
    classes: tuple[Any, ...] | None = None
    categories: Categories = field(default_factory=dict)
    n_features: int | None = None
    feature_names: tuple[str, ...] | None = None
    label_name: str | None = None
    weight_name: str | None = None
    class_counts: tuple[int, ...] | None = None  # of a generative classifier
    out_of_bag_accuracy: float | None = None  # of a decision forest
    is_member: bool = False  # a tree taken out of its forest
    conventions: Conventions = field(default_factory=Conventions)
    stated: Mapping[str, Any] | None = None  # a record that was read keeps the file's own words

    @cached_property
    def routes(self) -> tuple[Shape, ...]:
        """Each tree's shape with thresholds for x <= t, whatever its conventions."""
        return tuple(
            replace(tree.shape, threshold=self.conventions.last_left(tree.shape.threshold))
            for tree in self.trees
        )

    @property
    def features_used(self) -> int:
        """How many columns a table needs for these trees to answer."""
        return 1 + max(int(tree.shape.feature.max()) for tree in self.trees)
