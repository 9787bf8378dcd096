"""A table as YDF trains on it: in float32, with gaps filled and rare categories merged."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ...exact.arrays import Floats
from ...formats.columns import Cells, absent, numeric_column
from ...formats.frames import Frame, read_frame
from ...formats.training import read_dataset
from ...model.comparisons import to_float32
from ...model.dataset import Dataset, Label
from ...model.errors import InputError, brief
from ...spec.options import Options
from ...spec.subsets import MOST_VALUES, order_suffices
from ..export import Arguments, Foreign, refuse

NUMERICAL = "NUMERICAL"
CATEGORICAL = "CATEGORICAL"
BOOLEAN = "BOOLEAN"


def name_of(value: object) -> str:
    """What YDF calls a category or a class."""
    if isinstance(value, bytes):
        return value.decode()
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def answers_of(model: Foreign, table: Foreign) -> Floats:
    """Its values, or a column of probabilities for each class."""
    said = np.asarray(model.predict(table), np.float64)
    if model.task().name == "REGRESSION" or said.ndim == 2:
        return said
    return np.column_stack([1 - said, said])[:, -len(model.label_classes()) :]


class Columns:
    """The model's input features, in its own order."""

    def __init__(self, model: Foreign) -> None:
        self.model = model
        self.spec = model.data_spec()
        features = model.input_features()
        self.place = {feature.column_idx: j for j, feature in enumerate(features)}
        self.specs = [self.spec.columns[i] for i in self.place]
        self.names = tuple(feature.name for feature in features)
        self.kinds = [feature.semantic.name for feature in features]
        for name, kind, spec in zip(self.names, self.kinds, self.specs, strict=True):
            is_known = kind in (NUMERICAL, CATEGORICAL, BOOLEAN)
            refuse({f"the {kind} feature {brief(name)}": not is_known})
            refuse({"is_already_integerized": spec.categorical.is_already_integerized})
        # The categories of each feature, by the index that its conditions know them by.
        self.words = {
            j: sorted(items := spec.categorical.items, key=lambda word: items[word].index)
            for j, spec in enumerate(self.specs)
            if self.kinds[j] == CATEGORICAL
        }
        self.booleans = [j for j, kind in enumerate(self.kinds) if kind == BOOLEAN]
        self.fills = [self._fill(j) for j in range(len(features))]

    def _fill(self, j: int) -> float:
        """What stands in for a missing value: a number, or the index of a category."""
        spec = self.specs[j]
        if self.kinds[j] == BOOLEAN:
            return float(spec.boolean.count_true >= spec.boolean.count_false)
        if self.kinds[j] == CATEGORICAL:
            return int(spec.categorical.most_frequent_value)
        return float(np.float32(spec.numerical.mean))

    def dataset(self, arguments: Arguments, options: Options) -> Dataset:
        """The labels and the weights may be columns of X, as they were in training."""
        given = read_frame(self._unstacked(arguments.X))
        weighted_by = self._weight_name()
        y, weights = (
            given.columns[given.index(name)] if own is None and name in given.positions else own
            for own, name in ((arguments.y, self.model.label()), (arguments.weights, weighted_by))
        )
        if self.model._model.weighted_training() and weights is None:
            raise InputError("the model has weights or class_weights; pass each row's as weights=")
        frame = given.select(self.names)
        if (D := len(frame.columns)) != len(self.names):
            raise InputError(f"the model has {len(self.names)} features, but X has {D}")
        filled = Frame([self._filled(frame, j) for j in range(D)], self.names)
        dataset = read_dataset(
            filled, y, weights, Options(options.criterion, nominal=(*self.words,))
        )
        for j, values in dataset.schema.categories.items():
            reason = (
                f"the {len(values)} categories of {brief(self.names[j])}, since over {MOST_VALUES} "
                f"have too many partitions; train with max_vocab_count={MOST_VALUES - 1} or, for "
                "two classes or regression, min_examples=1"
            )
            refuse({reason: len(values) > MOST_VALUES and not order_suffices(dataset.y, options)})
        targets, factors = (
            None if own is None else _rounded(own) for own in (dataset.targets, dataset.factors)
        )
        return replace(dataset, targets=targets, factors=factors)

    def _weight_name(self) -> str | None:
        index = self.model._model.weight_col_idx()
        if index in (None, self.model.label_col_idx()):  # the latter with class_weights
            return None
        return str(self.spec.columns[index].name)

    def _unstacked(self, X: object) -> object:
        """YDF takes a matrix under one name for so many columns."""
        if not isinstance(X, Mapping):
            return X
        columns = dict(X)
        for stack in self.spec.unstackeds:
            matrix = np.asarray(columns.pop(stack.original_name, ()))
            for spec, cells in zip(
                self.spec.columns[stack.begin_column_idx :], matrix.T, strict=False
            ):
                columns[spec.name] = cells
        return columns

    def _filled(self, frame: Frame, j: int) -> Cells:
        cells = frame.columns[j]
        fill = self.fills[j]
        is_absent = absent(cells)
        if j not in self.words:
            return _rounded(numeric_column(np.where(is_absent, fill, cells), frame.place(j)))
        words = self.words[j]
        known = {word: word for word in words} | {"": words[int(fill)]}
        names = map(name_of, np.where(is_absent, "", cells.astype(object)).tolist())
        return np.array([known.get(name, words[0]) for name in names], object)

    def inputs(self, data: Floats, categories: Mapping[int, tuple[Label, ...]]) -> Foreign:
        """Rows of a Dataset, as the model takes them."""
        table: dict[str, Foreign] = {}
        for spec in self.spec.columns:  # `predict_leaves` asks even for the label
            word = max(spec.categorical.items, key=lambda w: w != "<OOD>", default=None)
            table[spec.name] = np.full(len(data), 1.0 if word is None else word.encode())
        for j, (name, x) in enumerate(zip(self.names, data.T, strict=True)):
            if j in categories:
                table[name] = np.char.encode(np.array(categories[j]))[x.astype(np.int64)]
            else:
                table[name] = x > 0 if self.kinds[j] == BOOLEAN else x.astype(np.float32)
        for stack in self.spec.unstackeds:
            specs = self.spec.columns[stack.begin_column_idx :][: stack.size]
            table[stack.original_name] = np.column_stack([table.pop(s.name) for s in specs])
        return table


def _rounded(values: Floats) -> Floats:
    rounded = to_float32(values)
    refuse({"values beyond float32": np.isinf(rounded).any()})
    return rounded
