"""Outside libraries. Each is imported only by its own adapter, and only when that is used."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from ..errors import InputError
from ..spec.node import Ints


@dataclass(frozen=True)
class Export:
    """A fitted model in the judge's terms."""

    document: dict[str, Any]  # as in a tree file or a forest file
    weights: Any = None  # the row weights that it was grown with
    # Other row weights that would be worth a try if the model fails, by description.
    other_weights: dict[str, Ints] = field(default_factory=dict)


def export_model(model: Any, X: Any, y: Any, weights: Any) -> Export:
    raise InputError(f"cannot judge a {type(model).__name__}: pass a tree or a tree file's dict")


LIBRARIES = ("scikit-learn", "mlpack", "xgboost", "lightgbm")


def library_build(name: str) -> Callable[[dict[str, Any]], dict[str, Any]]:
    """A function from a protocol case to the library's reply."""
    raise InputError(f"{name} has no adapter")
