"""scikit-learn: its trees and their ensembles, alone or inside a pipeline or a search."""

import importlib

from .. import export_model
from ..export import Arguments, Export, Foreign, Unsupported, refuse
from . import adaboost, bagging, cart, samples, wrappers
from .boosters import gradient_boosting, histograms

ensemble = importlib.import_module("sklearn.ensemble")
sklearn_tree = importlib.import_module("sklearn.tree")

# By the start of their classes' names: how each is read, and what it has once it is fitted.
ENSEMBLES = {
    "RandomForest": (cart.export, "estimators_"),
    "ExtraTrees": (cart.export, "estimators_"),
    "Bagging": (bagging.export, "estimators_"),
    "AdaBoost": (adaboost.export, "estimators_"),
    "GradientBoosting": (gradient_boosting.export, "estimators_"),
    "HistGradientBoosting": (histograms.export, "_predictors"),
}


def export(model: Foreign, arguments: Arguments) -> Export:
    name = type(model).__name__
    if isinstance(model, wrappers.Pipeline):
        return export_model(*wrappers.last_of(model, arguments))
    if isinstance(model, wrappers.Search):
        return export_model(*wrappers.best_of(model, arguments))
    if isinstance(model, sklearn_tree.BaseDecisionTree):
        refuse({f"an unfitted {name}": not hasattr(model, "tree_")})
        return cart.export(model, arguments)
    if isinstance(model, ensemble.AdaBoostRegressor):
        raise Unsupported(f"cannot judge an {name}: its trees' samples of rows leave no trace")
    for family, (read, fitted) in ENSEMBLES.items():
        kinds = (getattr(ensemble, family + kind) for kind in ("Classifier", "Regressor"))
        if isinstance(model, tuple(kinds)):
            refuse({f"an unfitted {name}": not hasattr(model, fitted)})
            refuse({samples.UNSTATED: not samples.STATES_SAMPLES})
            refuse({"an ensemble without trees": not len(getattr(model, fitted))})
            return read(model, arguments)
    raise Unsupported(
        f"cannot judge a {name}: pass a decision tree, {', '.join(ENSEMBLES)}, or a Pipeline or "
        "a fitted search around one. If it holds such a model, pass that with its own rows"
    )
