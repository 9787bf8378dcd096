"""Nominal features in a library's booster: its codes for their values, and its splits."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...exact.arrays import Floats, Ints, Mask
from ...formats.columns import absent, is_text, sorted_codes
from ...formats.frames import Frame
from ...formats.options import read_options
from ...formats.training import read_dataset
from ...model.dataset import Categories, Dataset, Label, Schema, translate
from ...model.shape import Kind, Shape
from ...spec.splits import OneOf
from ..export import Arguments, refuse


class Rows(NamedTuple):
    dataset: Dataset
    categories: Categories  # the dataset's, with None at the end whether it occurs or not
    codes: Mapping[int, Ints]  # the library's number for each of those; -1 for a missing value

    def schema(self, names: tuple[str, ...] | None) -> Schema:
        return replace(self.dataset.schema, categories=self.categories, feature_names=names)

    def coded(self, data: Floats) -> Floats:
        """Rows that hold ranks, as the library takes them."""
        coded = np.array(data, order="C")
        for j, codes in self.codes.items():
            coded[:, j] = np.where(codes < 0, np.nan, codes)[data[:, j].astype(np.int64)]
        return coded


def read_rows(
    frame: Frame,
    arguments: Arguments,
    loss: str,
    nominal: Collection[int],
    listed: Mapping[int, Sequence[Label]],
) -> Rows:
    """A value's code is its place in `listed` or, where a column has no list, the value itself.

    A column that has a list but is not nominal is read as its codes.
    """
    columns = list(frame.columns)
    for j in listed.keys() - set(nominal):
        present = ~absent(columns[j])
        values, ranks = sorted_codes(columns[j][present], frame.place(j))
        codes = translate(values, listed[j])[ranks]
        columns[j] = np.full(len(present), np.nan)
        columns[j][present] = np.where(codes < 0, np.nan, codes)
    words = [j for j, cells in enumerate(columns) if j not in listed and is_text(cells)]
    refuse({f"X, {frame.title(j)}: the model has no codes for its words": True for j in words})
    own = replace(frame, columns=columns, categorical=frozenset(nominal))
    # The limit on the values of a subset split is for those who try every partition.
    kind = replace(read_options({"loss": loss}), nominal_splits="multiway", missing=True)
    dataset = read_dataset(own, arguments.y, arguments.weights, kind)
    categories = {}
    all_codes = {}
    for j, values in dataset.schema.categories.items():
        known = [value for value in values if value is not None]
        numbers = translate(known, listed[j]) if j in listed else np.array(known, np.float64)
        refuse({f"X, {frame.title(j)}: a category's code is not whole": (numbers % 1).any()})
        categories[j] = (*known, None)
        all_codes[j] = np.append(numbers.clip(-1, 2**31), -1).astype(np.int64)
    return Rows(dataset, categories, all_codes)


def with_subsets(shape: Shape, goes_left: Mapping[int, Mask]) -> Shape:
    """Make subset splits of some nodes, given for each value of their feature its side."""
    if not goes_left:
        return shape
    kind = shape.kind.copy()
    threshold = shape.threshold.copy()
    subsets = np.full(len(shape), None)
    for node, left in goes_left.items():
        sides = (tuple(side.nonzero()[0].tolist()) for side in (left, ~left))
        kind[node] = Kind.ONE_OF.value
        threshold[node] = 0
        subsets[node] = OneOf(shape.feature.item(node), *sides)
    return replace(shape, kind=kind, threshold=threshold, subsets=subsets)
