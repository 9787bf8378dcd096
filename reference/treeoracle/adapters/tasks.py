"""A protocol case as a library is given it, and the reply."""

import warnings
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np

from ..conformance.cases import options_of
from ..errors import InputError
from ..inputs.conventions import to_float32
from ..inputs.recipe import Recipe, read_recipe
from .training import Unsupported


class Rejected(Exception):
    """The library itself refused the input."""


class Task:
    """Nothing is validated here: whether invalid input is noticed is up to the library."""

    def __init__(self, request: Mapping[str, Any]) -> None:
        self.options = {k: v for k, v in options_of(request).items() if v is not None}
        self.data = _array(request.get("data"), np.float64)
        self.labels = _array(request.get("labels"), np.int64)
        self.weights = _array(request.get("weights"), np.float64)
        self.queries = _array(request.get("queries") or None, np.float64)
        lacks({"fractional weights, which it accepts": self.has_weight(lambda w: w % 1 != 0)})

    def allow(self, criteria: Collection[str], options: Collection[str]) -> None:
        """Any other criterion or option is unsupported."""
        criterion = str(self.options.get("criterion", "gini"))
        lacks({f"the criterion {criterion}": criterion not in criteria})
        lacks({f"the option {key}": key not in ("criterion", *options) for key in self.options})

    def recipe(self) -> Recipe:
        """For a library whose options are not ours, so that it cannot be shown invalid ones."""
        try:
            return read_recipe(self.options)
        except InputError:
            raise Unsupported("options out of range, which have no translation") from None

    def has_weight(self, test: Callable[[Any], Any]) -> bool:
        return isinstance(self.weights, np.ndarray) and bool(test(self.weights).any())

    def has_value(self, test: Callable[[Any], Any]) -> bool:
        return any(isinstance(t, np.ndarray) and test(t).any() for t in (self.data, self.queries))

    def lacks_missing_values(self) -> None:
        lacks({"NaN, which it takes for a missing value": self.has_value(np.isnan)})

    def lacks_beyond_float32(self) -> None:
        beyond = self.has_value(lambda x: np.isfinite(x) & np.isinf(to_float32(x)))
        lacks({"values beyond float32": beyond})

    @property
    def n_rows(self) -> int:
        return len(self.data) if isinstance(self.data, list) or np.ndim(self.data) else 0


def _array(values: Any, dtype: type) -> Any:
    """What is no array of numbers stays as it is, for the library to refuse."""
    try:
        return None if values is None else np.array(values, dtype)
    except (TypeError, ValueError, OverflowError):
        return values


def lacks(reasons: Mapping[str, object]) -> None:
    for reason, holds in reasons.items():
        if holds:
            raise Unsupported(reason)


@contextmanager
def rejections(*errors: type[Exception]) -> Iterator[None]:
    """Goes round the library's own calls only, so that no slip of ours passes for a refusal."""
    try:
        yield
    except errors as error:
        raise Rejected(str(error).strip().partition("\n")[0] or type(error).__name__) from None


def reply(answer: Callable[[Task], dict[str, Any]], request: dict[str, Any]) -> dict[str, Any]:
    try:
        with warnings.catch_warnings(action="ignore"):
            body = answer(Task(request))
    except Rejected as refusal:
        body = {"rejected": str(refusal)}
    except InputError as gap:
        body = {"unsupported": str(gap)}
    return {"id": request.get("id"), **body}
