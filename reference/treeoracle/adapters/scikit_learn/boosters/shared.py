"""What scikit-learn's two kinds of gradient boosting share."""

import importlib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ....exact.arrays import Ints
from ....formats.options import read_options
from ....model.claims import Restated
from ....model.dataset import Dataset
from ....model.errors import InputError
from ....spec.options import Options
from ...boosting.assumptions import SAME_RATE, same_parameters
from ...boosting.reading import EARLY_STOPPING
from ...export import Foreign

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


def kind_of(model: Foreign, missing: bool) -> Options:
    return read_options({"loss": loss_of(model), "missing": missing})


def expect_classes(model: Foreign, dataset: Dataset) -> None:
    if hasattr(model, "classes_") and len(model.classes_) != dataset.schema.n_classes:
        raise InputError(
            f"the model has {len(model.classes_)} classes, but y has {dataset.schema.n_classes}"
        )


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


def only(dataset: Dataset, rows: Ints) -> Dataset:
    """The others weigh nothing, so that every row keeps its number."""
    is_kept = np.bincount(rows, minlength=len(dataset.data))
    factors = None if dataset.factors is None else dataset.factors * is_kept
    return replace(dataset, weights=dataset.weights * is_kept, factors=factors)


def of_rounds(
    name: str, asked: int, n_rounds: int, may_stop: bool
) -> tuple[Sequence[Restated], Sequence[str]]:
    """What must hold of the number of rounds, and what cannot be checked of it."""
    due = min(asked, n_rounds) if may_stop else asked
    fact = Restated("boosting.rounds", "the number of rounds", n_rounds, f"that by {name}", due)
    return [fact], [EARLY_STOPPING] * may_stop
