"""A protocol case as a library is given it, and the reply."""

import warnings
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from ..conformance.protocol import MARKERS, adapter_error, options_of
from ..exact.arrays import Floats, Mask
from ..formats.options import KEYS, read_options
from ..formats.tree_writer import trees_of
from ..formats.values import Json, json_object
from ..model.comparisons import to_float32
from ..model.conventions import Conventions
from ..model.dataset import Schema
from ..model.errors import InputError
from ..model.model import Model
from ..model.tree import Tree
from ..spec.options import Options
from .export import Foreign, Unsupported


class Rejected(Exception):
    """The library itself refused the input."""


class Task:
    """Nothing is validated here: whether invalid input is noticed is up to the library."""

    def __init__(self, request: Json) -> None:
        self.options = options_of(request)
        self.data = _array(request.get("data"), np.float64)
        self.labels = _array(request.get("labels"), np.int64)
        stated = json_object("options", request.get("options") or None)
        self.is_regression, self.has_real_weights = (stated.get(marker) for marker in MARKERS)
        self.is_regression = self.is_regression or stated.get("loss") == "squared"
        self.y = _array(request.get("targets"), np.float64) if self.is_regression else self.labels
        self.weights = _array(request.get("weights"), np.float64)
        self.queries = _array(request.get("queries") or None, np.float64)
        if not self.has_real_weights:
            lacks({"fractional weights, which it accepts": self.has_weight(lambda w: w % 1 != 0)})

    def allow(self, criteria: Collection[str], options: Collection[str]) -> None:
        """Any other criterion or option is unsupported."""
        criterion = str(self.options.get("criterion", "gini"))
        lacks({f"the criterion {criterion}": criterion not in criteria})
        lacks({f"the option {key}": key not in ("criterion", *options) for key in self.options})

    def checked_options(self, keys: Collection[str] = KEYS) -> Options:
        """For a library whose options are not ours, so that it cannot be shown invalid ones."""
        try:
            return read_options({k: v for k, v in self.options.items() if k in keys})
        except InputError:
            raise Unsupported("options out of range, which have no translation") from None

    def has_weight(self, test: Callable[[Floats], Mask]) -> bool:
        return isinstance(self.weights, np.ndarray) and bool(test(self.weights).any())

    def has_value(self, test: Callable[[Floats], Mask]) -> bool:
        return any(isinstance(t, np.ndarray) and test(t).any() for t in (self.data, self.queries))

    def lacks_input(self, *, takes_infinities: bool = False, is_float32: bool = False) -> None:
        """For a library that takes NaN for a missing value. What it takes on purpose is valid."""
        is_too_large = self.has_value(lambda x: np.isfinite(x) & np.isinf(to_float32(x)))
        has_nan = self.has_value(np.isnan) and not self.options.get("missing")
        reasons = {
            "infinities, which it accepts": takes_infinities and self.has_value(np.isinf),
            "NaN, which it takes for a missing value": has_nan,
            "values beyond float32": is_float32 and is_too_large,
        }
        lacks(reasons)

    def reply(self, trees: Sequence[Tree], conventions: Conventions, **answers: object) -> Json:
        options = Options(missing=bool(self.options.get("missing")))
        model = Model(options, tuple(trees), Schema())
        objects = [trees_of(replace(model, trees=(tree,))) for tree in trees]
        body = {"trees": objects} if self.options.keys() & {"n_trees", "loss"} else objects[0]
        return {**body, "conventions": conventions.declared(), **answers}

    @property
    def has_table(self) -> bool:
        return isinstance(self.data, np.ndarray) and self.data.ndim == 2 and self.data.size > 0

    @property
    def n_rows(self) -> int:
        return len(self.data) if isinstance(self.data, list) or np.ndim(self.data) else 0


def _array(values: object, dtype: type) -> Foreign:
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


def reply(answer: Callable[[Task], Json], request: Json) -> Json:
    body: Json
    try:
        with warnings.catch_warnings(action="ignore"):
            body = answer(Task(request))
    except Rejected as refusal:
        body = {"rejected": str(refusal)}
    except InputError as gap:
        body = {"unsupported": str(gap)}
    except Exception as error:  # ours, so it must not count against the library
        body = adapter_error(error)
    return {"id": request.get("id"), **body}
