"""Outside libraries. Each is imported only by its own adapter, and only when that is used."""

import importlib
from collections.abc import Callable, Mapping
from functools import partial

from ..formats.values import Json
from ..model.conventions import Grants
from ..model.errors import InputError, brief
from .export import Arguments, Export
from .tasks import reply

# By the name under which a library is imported.
ADAPTERS = {
    "sklearn": ".scikit_learn",
    "mlpack": ".mlpack",
    "xgboost": ".xgboost",
    "lightgbm": ".lightgbm",
}
LIBRARIES = ("scikit-learn", *ADAPTERS)


def is_binding_output(subject: Json) -> bool:
    """Is this dict no tree file, but what an mlpack function returns?"""
    return "output_model" in subject and "format" not in subject


def export_model(model: object, arguments: Arguments) -> Export:
    if isinstance(model, Mapping):
        model = model["output_model"]
    # The most derived class decides: the boosters' wrappers also inherit from scikit-learn.
    for ancestor in type(model).__mro__:
        if name := ADAPTERS.get(ancestor.__module__.partition(".")[0]):
            adapter = importlib.import_module(name, __name__)
            export: Export = adapter.export(model, arguments)
            return export
    raise InputError(
        f"cannot judge a {type(model).__name__}: pass a tree, a tree file's dict, or a fitted "
        "model of scikit-learn, mlpack, XGBoost or LightGBM"
    )


def library_grants(name: str) -> Grants:
    """What `conform` and `fuzz` grant a library, on the caller's behalf: its own constants."""
    grants: dict[str, Grants] = {"xgboost": {"least_gain": 2e-6}, "mlpack": {}, "lightgbm": {}}
    return grants.get(name, {"min_gap": 1.0000000116860974e-07})


def library_build(name: str) -> Callable[[Json], Json]:
    """A function from a protocol case to the library's reply."""
    if name not in LIBRARIES:
        raise InputError(f"{brief(name)} has no adapter; known: {', '.join(LIBRARIES)}")
    package = "sklearn" if name == "scikit-learn" else name
    try:
        importlib.import_module(package)
    except (ImportError, OSError) as error:
        raise InputError(f"{name} is not installed, or cannot be loaded: {error}") from None
    return partial(reply, importlib.import_module(ADAPTERS[package], __name__).answer)
