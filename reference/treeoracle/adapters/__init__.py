"""Outside libraries. Each is imported only by its own adapter, and only when that is used.

In reading order:

    export      what an adapter makes of a model: an Export, with what it had to assume
    parameters  the shape of a library's table of parameters
    probes      putting queries to the library's own model
    tasks       a protocol case, as a library is given it
    boosting/   what the boosters' adapters share

Each library then has a folder. Its `__init__` names the supported VERSIONS, and it has these files:

    parameters  its table, and its conventions. It does not import the library
    trees       its nodes, with all that they state
    reading     `export`: a fitted model and its rows, for `check`
    build       `answer`: a reply to a protocol case, for `conform` and `fuzz`, and its GRANTS
"""

import importlib
import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from types import ModuleType

from ..formats.kinds import package_of_file
from ..formats.values import Json
from ..model.conventions import Grants
from ..model.errors import InputError, InternalError, brief, located
from ..model.model import Model
from .comparing.sides import Side
from .export import Arguments, Export
from .tasks import reply

# By the name under which a library is imported.
ADAPTERS = {
    "sklearn": ".scikit_learn",
    "mlpack": ".mlpack",
    "xgboost": ".xgboost",
    "lightgbm": ".lightgbm",
    "ydf": ".ydf",
}
LIBRARIES = ("scikit-learn", *ADAPTERS)
ONNX = "onnx"  # its adapter has no `answer`, since a format trains nothing
JUDGED = (
    "a tree, a forest or a booster of treeoracle, or its file or dict; a root Node; an ONNX tree "
    "ensemble or its file; a fitted model of scikit-learn, XGBoost, LightGBM, YDF or mlpack; or "
    "a file that XGBoost or LightGBM saved"
)


def is_binding_output(subject: Json) -> bool:
    """Is this dict no tree file, but what an mlpack function returns?"""
    return "output_model" in subject and "format" not in subject


def export_model(model: object, arguments: Arguments) -> Export:
    """A path is that of a file that some adapter reads."""
    model = opened(model)
    if isinstance(model, Mapping) and is_binding_output(model):
        model = model["output_model"]
    adapter = _load(package := _package_of(model), ".reading")
    with _blaming(package):
        export: Export = adapter.export(model, arguments)
    return export


def opened(model: object) -> object:
    """For the path of a booster's file, that booster. Anything else stays as it is."""
    if not isinstance(model, str | os.PathLike) or (package := package_of_file(model)) in (
        None,
        ONNX,
    ):
        return model
    adapter = _load(str(package), ".reading")
    with located(os.fspath(model)):
        return adapter.load(model)


def outline(model: object, options: Json) -> Model:
    """A model without trees, which says what columns an ONNX file or an `opened` booster needs."""
    with _blaming(package := _package_of(model)):
        found: Model = (
            _load(ONNX, ".reading").outline(model, options)
            if package == ONNX
            else _load(package, ".reading").outline(model)
        )
    return found


def onnx_side(model: object) -> Side:
    """A graph or its file, to be compared."""
    with _blaming(ONNX):
        side: Side = _load(ONNX, ".running").graph_side(model)
    return side


def _package_of(model: object) -> str:
    if isinstance(model, str | os.PathLike):
        return ONNX
    # The most derived class decides: the boosters' wrappers also inherit from scikit-learn.
    for ancestor in type(model).__mro__:
        if (package := ancestor.__module__.partition(".")[0]) in ADAPTERS:
            return package
        if package in (ONNX, "onnx_ml_pb2"):
            return ONNX
    raise InputError(f"cannot judge a {type(model).__name__}: pass {JUDGED}")


@contextmanager
def _blaming(package: str) -> Iterator[None]:
    """A slip of an adapter must not pass for a verdict."""
    try:
        yield
    except (InputError, InternalError, MemoryError):
        raise
    except Exception as error:
        raise InternalError(
            f"the {package} adapter could not read this model, so there is no verdict: "
            f"{type(error).__name__}: {error}"
        ) from error


def library_grants(name: str) -> Grants:
    """What `conform` and `fuzz` grant a library, on the caller's behalf: its own constants."""
    grants: Grants = _library(name).GRANTS
    return grants


def library_build(name: str) -> Callable[[Json], Json]:
    """A function from a protocol case to the library's reply."""
    return partial(reply, _library(name).answer)


def _library(name: str) -> ModuleType:
    if name not in LIBRARIES:
        raise InputError(f"{brief(name)} has no adapter; known: {', '.join(LIBRARIES)}")
    return _load(name, ".build")


def _load(name: str, part: str = "") -> ModuleType:
    """A part of the adapter of a library that is installed, in a version that it supports."""
    package = "sklearn" if name == "scikit-learn" else name
    try:
        version = importlib.import_module(package).__version__
        adapter = importlib.import_module(ADAPTERS.get(package, ".onnx"), __name__)
    except (ImportError, OSError, ValueError, AttributeError) as error:
        raise InputError(f"{name} is not installed, or cannot be loaded: {error}") from None
    oldest, beyond = adapter.VERSIONS
    if not _release(oldest) <= _release(version) < _release(beyond):
        raise InputError(
            f"{name} {version} is installed, but its adapter supports the versions from {oldest} "
            f"up to, and not including, {beyond}"
        )
    return importlib.import_module(adapter.__name__ + part)


def _release(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)[:2]]
