"""Pipelines and searches: the model inside, and the rows that it was given."""

import importlib
import warnings
from copy import deepcopy
from dataclasses import replace

import numpy as np

from ...model.errors import InputError
from ..export import Arguments, Foreign, Unsupported, refuse

base = importlib.import_module("sklearn.base")
Pipeline = importlib.import_module("sklearn.pipeline").Pipeline
Search = importlib.import_module("sklearn.model_selection._search").BaseSearchCV


def best_of(search: Foreign, arguments: Arguments) -> tuple[Foreign, Arguments]:
    name = type(search).__name__
    refuse({f"an unfitted {name}": not hasattr(search, "cv_results_")})
    if not hasattr(search, "best_estimator_"):
        raise Unsupported(f"cannot judge a {name} with refit=False, which keeps no model")
    return search.best_estimator_, arguments


def last_of(pipeline: Foreign, arguments: Arguments) -> tuple[Foreign, Arguments]:
    *steps, (_, last) = pipeline.steps
    refuse({"a Pipeline that ends in no model": _is_skipped(last)})
    return last, replace(arguments, X=_through(steps, arguments.X, arguments.y))


def _is_skipped(step: Foreign) -> bool:
    return step is None or isinstance(step, str)


def _through(steps: list[tuple[str, Foreign]], X: Foreign, y: object) -> Foreign:
    for name, step in steps:
        what = f"the Pipeline's step {name!r} ({type(step).__name__})"
        if hasattr(step, "fit_resample"):
            raise Unsupported(
                f"cannot judge {what}, which resamples the rows: pass the last step, with the "
                "rows that it was fitted on"
            )
        if isinstance(step, Pipeline):
            X = _through(step.steps, X, y)
        elif not _is_skipped(step):
            with warnings.catch_warnings(action="ignore"):
                X = _as_in_fitting(step, what, X, y)
    return X


def _as_in_fitting(step: Foreign, what: str, X: Foreign, y: object) -> Foreign:
    """The next step was given `fit_transform`, which need not be `transform`.

    A step that has its own is fitted again, as a copy. Either may work in place, so X is copied.
    """
    try:
        seen = step.transform(deepcopy(X))
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise InputError(f"{what} cannot transform X: {error}") from None
    plain = base.TransformerMixin.fit_transform
    if getattr(type(step), "fit_transform", plain) is plain:
        return seen
    try:
        again = base.clone(step)
        given = again.fit_transform(deepcopy(X), y)
        later = again.transform(deepcopy(X))
        if _are_same(given, later):
            return seen
        once_more = base.clone(step).fit_transform(deepcopy(X), y)
        if _are_same(later, seen) and _are_same(given, once_more):
            return given
        if _are_close(given, later):  # as in PCA
            return seen
    except (ValueError, TypeError, KeyError) as error:
        raise InputError(f"{what} cannot be fitted on X and y: {error}") from None
    parts = step, *step.get_params().values()
    seedable = {type(part).__name__ for part in parts if hasattr(part, "random_state")}
    whose = " and ".join(sorted(seedable)) or "whatever in it is random"
    raise Unsupported(
        f"cannot judge {what}: its fit_transform is not its transform, and fitting it on these "
        f"rows does not give it again. Set the random_state of {whose}, or pass the last step with "
        "its own rows"
    )


def _dense(X: Foreign) -> Foreign:
    return X.toarray() if hasattr(X, "toarray") else np.asarray(X)


def _are_close(one: Foreign, other: Foreign) -> bool:
    """Do they differ by rounding alone?"""
    a = _dense(one)
    b = _dense(other)
    if a.shape != b.shape or a.dtype != np.float64:
        return False
    return np.allclose(a, b, 0, 2.0**-40 * np.nanmax(abs(a)), equal_nan=True)


def _are_same(one: Foreign, other: Foreign) -> bool:
    if one.shape != other.shape:
        return False
    if hasattr(one, "equals"):
        return bool(one.equals(other))
    a = _dense(one)
    b = _dense(other)
    return bool(((a == b) | ((a != a) & (b != b))).all())
