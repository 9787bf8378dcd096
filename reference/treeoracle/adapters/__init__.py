"""Outside libraries. Each is imported only by its own adapter, and only when that is used."""

import importlib
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from ..errors import InputError, brief
from ..spec.node import Ints

# By the name under which a library is imported.
ADAPTERS = {
    "sklearn": ".scikit_learn",
    "mlpack": ".mlpack",
    "xgboost": ".xgboost",
    "lightgbm": ".lightgbm",
}
LIBRARIES = ("scikit-learn", *ADAPTERS)


@dataclass(frozen=True)
class Export:
    """A fitted model in the judge's terms."""

    document: dict[str, Any]  # as in a tree file or a forest file
    X: Any  # the training rows, as a dense table
    weights: Ints  # the row weights that it was grown with
    # Other row weights that would be worth a try if the model fails, by description.
    other_weights: dict[str, Ints] = field(default_factory=dict)
    unchecked: tuple[str, ...] = ()  # what the adapter had to assume, or to leave out


def is_binding_output(subject: Mapping[str, Any]) -> bool:
    """Is this dict no tree file, but what an mlpack function returns?"""
    return "output_model" in subject and "format" not in subject


def export_model(model: Any, X: Any, y: Any, weights: Any, stated: Collection[str] = ()) -> Export:
    """`stated` names the options that the caller supplies."""
    from .training import Training

    if isinstance(model, Mapping):
        model = model["output_model"]
    # The most derived class decides: the boosters' wrappers also inherit from scikit-learn.
    for ancestor in type(model).__mro__:
        if name := ADAPTERS.get(ancestor.__module__.partition(".")[0]):
            adapter = importlib.import_module(name, __name__)
            export: Export = adapter.export(model, Training(X, y, weights, stated))
            return export
    raise InputError(
        f"cannot judge a {type(model).__name__}: pass a tree, a tree file's dict, or a fitted "
        "model of scikit-learn, mlpack, XGBoost or LightGBM"
    )


def library_build(name: str) -> Callable[[dict[str, Any]], dict[str, Any]]:
    """A function from a protocol case to the library's reply."""
    from .tasks import reply

    if name not in LIBRARIES:
        raise InputError(f"{brief(name)} has no adapter; known: {', '.join(LIBRARIES)}")
    package = "sklearn" if name == "scikit-learn" else name
    try:
        importlib.import_module(package)
    except (ImportError, OSError) as error:
        raise InputError(f"{name} is not installed, or cannot be loaded: {error}") from None
    return partial(reply, importlib.import_module(ADAPTERS[package], __name__).answer)
