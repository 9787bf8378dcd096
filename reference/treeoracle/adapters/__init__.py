"""Outside libraries. Each is imported only by its own adapter, and only when that is used."""

import importlib
import re
from collections.abc import Callable, Mapping
from functools import partial
from types import ModuleType

from ..formats.values import Json
from ..model.conventions import Grants
from ..model.errors import InputError, InternalError, brief
from .export import Arguments, Export
from .tasks import reply

# By the name under which a library is imported. Each has VERSIONS, GRANTS, `export` and `answer`.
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
        if (package := ancestor.__module__.partition(".")[0]) in ADAPTERS:
            adapter = _load(package)
            try:
                export: Export = adapter.export(model, arguments)
            except (InputError, MemoryError):
                raise
            except Exception as error:
                raise InternalError(
                    f"the {package} adapter could not read this model, so there is no verdict: "
                    f"{type(error).__name__}: {error}"
                ) from error
            return export
    raise InputError(
        f"cannot judge a {type(model).__name__}: pass a tree, a root Node, a tree file's dict, "
        "or a fitted model of scikit-learn, mlpack, XGBoost or LightGBM"
    )


def library_grants(name: str) -> Grants:
    """What `conform` and `fuzz` grant a library, on the caller's behalf: its own constants."""
    grants: Grants = _load(name).GRANTS
    return grants


def library_build(name: str) -> Callable[[Json], Json]:
    """A function from a protocol case to the library's reply."""
    return partial(reply, _load(name).answer)


def _load(name: str) -> ModuleType:
    """The adapter of a library that is installed, in a version that it supports."""
    if name not in LIBRARIES:
        raise InputError(f"{brief(name)} has no adapter; known: {', '.join(LIBRARIES)}")
    package = "sklearn" if name == "scikit-learn" else name
    try:
        version = importlib.import_module(package).__version__
        adapter = importlib.import_module(ADAPTERS[package], __name__)
    except (ImportError, OSError, ValueError, AttributeError) as error:
        raise InputError(f"{name} is not installed, or cannot be loaded: {error}") from None
    oldest, beyond = adapter.VERSIONS
    if not _release(oldest) <= _release(version) < _release(beyond):
        raise InputError(
            f"{name} {version} is installed, but its adapter supports the versions from {oldest} "
            f"up to, and not including, {beyond}"
        )
    return adapter


def _release(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)[:2]]
