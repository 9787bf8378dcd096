"""What scikit-learn's two kinds of gradient boosting share."""

import importlib

import numpy as np

from ....exact.arrays import Ints
from ....model.dataset import Dataset, Schema
from ....model.errors import InputError
from ...boosting.assumptions import SAME_RATE, same_parameters
from ...boosting.reading import expect_classes
from ...export import Foreign
from .. import cart

selection = importlib.import_module("sklearn.model_selection")
CONTINUED = [SAME_RATE, same_parameters(is_continued=True)]  # under warm_start


def other_loss(model: Foreign) -> dict[str, bool]:
    """For `refuse`."""
    name = repr(model.loss) if isinstance(model.loss, str) else type(model.loss).__name__
    due = "log_loss" if hasattr(model, "classes_") else "squared_error"
    return {f"the loss {name} (set loss={due!r})": model.loss != due}


def loss_of(model: Foreign) -> str:
    if not hasattr(model, "classes_"):
        return "squared"
    return "softmax" if len(model.classes_) > 2 else "logistic"


def schema_of(model: Foreign, dataset: Dataset) -> Schema:
    if hasattr(model, "classes_"):
        expect_classes(dataset, len(model.classes_))
    return cart.schema_of(model, dataset)


def training_rows(model: Foreign, dataset: Dataset, seed: object) -> Ints:
    """Those that it did not hold out, in its own order."""
    labels = dataset.labels if hasattr(model, "classes_") else None
    try:
        rows, _ = selection.train_test_split(
            np.arange(len(dataset.data)),
            test_size=model.validation_fraction,
            stratify=labels,
            random_state=seed,
        )
    except ValueError as error:
        raise InputError(f"the model cannot have held out some of these rows: {error}") from None
    return np.asarray(rows, np.int64)
