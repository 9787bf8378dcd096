"""The conventions that cannot be judged for some models or on some data."""

import numpy as np

from ..model.comparisons import to_float32
from ..model.dataset import Dataset
from ..model.errors import InputError
from ..model.model import Model


def refuse_misfit_conventions(model: Model, dataset: Dataset) -> None:
    has_labels = model.options.criterion.needs_labels
    is_plain = has_labels and not model.is_booster and not dataset.schema.categories
    if model.conventions.random_thresholds and not is_plain:
        raise InputError(
            "random_thresholds cannot be judged for density trees, boosters or nominal features"
        )
    if model.conventions.float32_inputs and not has_labels:
        raise InputError("float32_inputs cannot be judged for density trees; pass rounded data")
    if model.conventions.float32_inputs and (is_huge := np.isinf(to_float32(dataset.data))).any():
        row, column = np.argwhere(is_huge)[0]
        raise InputError(
            f"X, row {row}, column {column}: the value is beyond the build's float32 inputs"
        )
