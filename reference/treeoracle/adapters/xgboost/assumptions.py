"""What an XGBoost model does not record about its training, and what each of those explains."""

import importlib
from collections.abc import Iterable, Iterator

import numpy as np

from ...judge.findings import Finding
from ...judge.result import Result
from ...model.dataset import Dataset
from ...model.model import Model
from ...model.shape import Kind
from ..boosting import assumptions
from ..boosting.reading import CALLBACK
from ..export import Assumption, Foreign, refuse, under_rules
from ..parameters import Values
from .parameters import EXACT

xgboost = importlib.import_module("xgboost")

# The rules that each of these parameters bears on, besides the values.
RULES_OF = {
    "max_depth": ("stop.max_depth",),
    "min_child_weight": ("split.min_child_hessian",),
    "max_bin": ("boosting.bins", *assumptions.CHOICES),
    "colsample_bytree": assumptions.CHOICES,
    "colsample_bylevel": assumptions.CHOICES,
    "colsample_bynode": assumptions.CHOICES,
}


def of_training(
    model: Foreign, whole: Model, stated: Values, is_saved: bool
) -> Iterator[Assumption]:
    """A wrapper that trained it knows its callbacks, and how many rounds were its own."""
    is_known = isinstance(model, xgboost.XGBModel) and not is_saved
    is_continued = is_known and whole.options.ensemble.n_trees > model.get_num_boosting_rounds()
    has_callbacks = is_known and bool(model.callbacks)
    if has_callbacks or is_continued or not is_known:
        yield assumptions.SAME_RATE
        yield assumptions.same_parameters(has_callbacks or is_continued)
    if has_callbacks:
        yield Assumption(CALLBACK, under_rules("boosting.rounds"))
    if is_saved:
        yield _defaults(stated)
    yield assumptions.no_margin(whole)


def of_missing_values(
    model: Foreign, whole: Model, dataset: Dataset, parameters: Values
) -> Iterator[Assumption]:
    """On a feature that lacks no value, `exact` sends NaN left and `hist` right. A split that does
    otherwise has seen missing values that X does not have.
    """
    shape, _ = whole.joined
    is_complete = ~np.isnan(dataset.data.min(axis=0))[shape.feature]
    sides = shape.sends_missing_left[is_complete & (shape.kind == Kind.AT_MOST.value)]
    if parameters["updater"] == EXACT:
        refuse(
            {"another updater, or missing values that X lacks (leave both unset)": not sides.all()}
        )
    elif isinstance(model, xgboost.Booster) and sides.any():
        yield Assumption(
            "the trees, which have seen missing values that X lacks. NaN was taken for their only "
            "mark: if its DMatrix had another, put NaN in X instead",
            lambda result: result.findings if result.findings[0].tree == 0 else (),
        )


def _defaults(stated: Values) -> Assumption:
    """A file keeps none of the parameters that grew the trees."""

    def explains(result: Result) -> Iterable[Finding]:
        first = (found for found in result.findings if (found.tree, found.node) == (0, 0))
        if "subsample" not in stated and assumptions.HESSIAN in {found.kind for found in first}:
            return (found for found in result.findings if found.tree is not None)
        rules = [rule for name in RULES_OF.keys() - stated for rule in RULES_OF[name]]
        steps = assumptions.default_steps(result, "learning_rate" in stated)
        return [*under_rules(*rules)(result), *steps]

    return Assumption(
        "how it was trained. A saved model has lost its parameters, so those not stated were taken "
        "for XGBoost's defaults, with no sampling and no base_margin; state the others as options, "
        "such as --learning-rate 0.1 (in Python, options={'learning_rate': 0.1})",
        explains,
    )
