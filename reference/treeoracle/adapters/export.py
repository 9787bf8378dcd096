"""What every adapter needs to turn a fitted model into a Model, or to refuse it."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from ..exact.arrays import Floats, Ints
from ..formats.frames import Frame, read_frame
from ..formats.node_reader import check_is_tree
from ..formats.options import read_options
from ..formats.training import read_dataset, training_frame
from ..formats.values import Json, amount, whole
from ..judge.findings import Finding
from ..judge.result import Result
from ..model.claims import Claims, Restated
from ..model.conventions import Conventions, Grants
from ..model.dataset import Dataset, Schema
from ..model.errors import InputError, brief
from ..model.model import Model
from ..model.shape import Shape
from ..model.tree import Tree
from ..spec.options import Options
from ..spec.splits import Test
from .parameters import Parameters

Foreign = Any  # an object of a library that has no types
CLASSES = Options()
NEGLIGIBLE = 2.0**-20  # the share of the root's error that a library's arithmetic may lose


class Assumption(NamedTuple):
    """Something about a model's training that the model does not record.

    A finding that it could explain is no proof of a fault. So `check` sets it aside, and lists the
    assumption as not decided. Any other finding still fails the model.
    """

    text: str  # what was assumed, and how to state the truth
    explains: Callable[[Result], Iterable[Finding]]  # those of the findings that it could explain


def under_rules(*rules: str) -> Callable[[Result], Iterable[Finding]]:
    """An `Assumption.explains` for every finding whose rule starts with one of these."""
    return lambda result: (found for found in result.findings if found.rule.startswith(rules))


class Bug(NamedTuple):
    """A known way in which a library contradicts its own docs. An Export follows the docs."""

    name: str  # of the convention that allows it
    text: str
    model: Model  # as it is judged if that is granted


class Export(NamedTuple):
    model: Model
    dataset: Dataset  # with the row weights that it was grown with
    # Other row weights that would be worth a try if the model fails, by description.
    other_weights: Mapping[str, Ints] = {}
    limits: Mapping[str, bool | float] = {}  # where the adapter grants less than the model asks
    assumptions: Sequence[Assumption] = ()
    bug: Bug | None = None  # that may have touched this model
    spent: Collection[str] = ()  # the caller's grants that were for the adapter, and not the judge


class Unsupported(InputError):
    """The library does this on purpose, but the rules say nothing about it."""


def refuse(reasons: Mapping[str, object]) -> None:
    """Name every reason that holds, so that one message lists all that has to change."""
    if held := [reason for reason, holds in reasons.items() if holds]:
        raise Unsupported(f"cannot judge {'; '.join(held)}")


@dataclass(frozen=True)
class Arguments:
    """Those of `check`. They are read only once the model itself is known to be judgeable."""

    X: Foreign
    y: object
    weights: object
    options: Json
    grants: Grants = field(default_factory=dict)

    @property
    def is_sparse(self) -> bool:
        return hasattr(self.X, "toarray")

    def apart(self, table: Parameters) -> tuple["Arguments", dict[str, Foreign]]:
        """These without the options that are a library's parameters, and those by main name."""
        others = {k: v for k, v in self.options.items() if k not in table.main_names}
        stated = table.stated(self.options)
        for name, value in stated.items():
            if name in table.wholes:
                whole(name, value, -1, 2**31)
            elif name in table.fractional:
                amount(name, value)
            elif value not in (choices := table.words.get(name, [value])):
                raise InputError(f"{name} must be one of {', '.join(choices)}, not {brief(value)}")
        return replace(self, options=others), stated

    def frame(self, names: Sequence[str] | None, D: int) -> Frame:
        """The columns of X, in the order of a model that has D features and perhaps their names."""
        X = self.X.toarray() if self.is_sparse else self.X
        frame = training_frame(X, Schema(feature_names=tuple(names))) if names else read_frame(X)
        if len(frame.columns) != D:
            raise InputError(f"the model has {D} features, but the data has {len(frame.columns)}")
        return frame

    def dataset(self, frame: Frame, kind: Options = CLASSES) -> Dataset:
        """For a library without categories. `kind` has its criterion, and whether it takes NaN."""
        for j, cells in enumerate(() if kind.missing else frame.columns):
            if cells.dtype.kind == "f" and np.isnan(cells).any():
                place = frame.place(j)(int(np.isnan(cells).argmax()))
                raise Unsupported(f"cannot judge missing values: {place} is NaN")
        # The library takes a categorical column of numbers for those numbers.
        dataset = read_dataset(replace(frame, categorical=frozenset()), self.y, self.weights, kind)
        texts = dataset.schema.categories
        refuse({f"categorical features: column {j} of X holds names": True for j in texts})
        return dataset

    def model(
        self,
        trees: Sequence[Tree],
        options: Json,
        conventions: Conventions,
        schema: Schema,
        **stated: Foreign,
    ) -> Model:
        """The caller's options add to or replace the library's. `stated` are more of its fields."""
        checked = read_options({**options, **self.options})
        return Model(checked, tuple(trees), schema, conventions=conventions, **stated)


def stated_tree(shape: Shape, claims: Claims) -> Tree:
    """No library states class counts."""
    check_is_tree(shape)
    return Tree.stating(shape, claims)


def depth_first(tests: Sequence[Test | None]) -> Shape:
    """From binary nodes in the order in which a walk meets them, left child first."""
    children: list[list[int]] = [[] for _ in tests]
    waiting: list[int] = []
    for node, test in enumerate(tests):
        if waiting:
            children[waiting.pop()].append(node)
        if test is not None:
            waiting += [node, node]
    return Shape.of(tests, [child for own in children for child in own])


def with_sample(tree: Tree, weights: Ints | Floats | None) -> Tree:
    assert tree.claims is not None
    return replace(tree, claims=replace(tree.claims, weights=weights))


def expect_labels(dataset: Dataset, K: int, what: str) -> None:
    """Refuse labels other than 0 to K - 1."""
    for label in dataset.schema.classes or ():
        if label not in range(K):
            raise Unsupported(f"cannot judge {what}: y holds {brief(label)}")


def with_weights(dataset: Dataset, weights: Ints | Floats) -> Dataset:
    """Integers count rows. Other weights are factors, unless they are the dataset's own."""
    if weights.dtype.kind != "f":
        return replace(dataset, weights=weights.astype(np.int64), factors=None)
    if np.array_equal(weights, dataset.row_weights):
        return dataset
    return replace(
        dataset, weights=(weights > 0).astype(np.int64), factors=weights.astype(np.float64)
    )


def only(dataset: Dataset, rows: Ints) -> Dataset:
    """The others weigh nothing, so that every row keeps its number."""
    is_kept = np.bincount(rows, minlength=len(dataset.data))
    return with_weights(dataset, dataset.row_weights * is_kept)


def model_with(model: Model, facts: Iterable[Restated] = (), gaps: Iterable[str] = ()) -> Model:
    """With more that must agree, and more that is not checked."""
    return replace(model, restated=(*model.restated, *facts), unchecked=(*model.unchecked, *gaps))
