"""Options, as Python keywords or as the `options` of a file, checked into a Recipe."""

import difflib
import math
import numbers
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from ..errors import InputError, brief
from ..spec.density import LOO
from ..spec.forests import Plan
from ..spec.node import Box, Criterion, Options
from .features import numeric_column

Kind = Literal["tree", "forest", "generative"]

DECISION_CRITERIA: tuple[Criterion, ...] = ("gini", "entropy")
DENSITY_CRITERIA: tuple[Criterion, ...] = ("loo", "loo-uncorrected")
CRITERIA = DECISION_CRITERIA + DENSITY_CRITERIA
FOREST_KEYS = ("n_trees", "bootstrap", "generative")
KEYS = (
    *("criterion", "max_depth", "min_samples_split", "min_samples_leaf", "min_gain"),
    *("nominal", "box", "max_features", "seed", *FOREST_KEYS),
)
MAX_TREES = 100_000


@dataclass(frozen=True)
class Recipe:
    """Everything but the data that decides what is grown."""

    kind: Kind
    options: Options
    plan: Plan
    box: Box | None
    nominal: tuple[int | str, ...]  # as given; `options.nominal` is set once the data is known
    seeded: bool  # was the seed stated?

    @property
    def needs_labels(self) -> bool:
        return self.kind == "generative" or not self.options.is_density


def read_recipe(stated: Mapping[str, Any], *, forest: bool = False) -> Recipe:
    """Check the options [input.options]. One that is absent or None takes its default."""
    refuse_unknown(stated, KEYS, "option")
    given = {key: value for key, value in stated.items() if value is not None}
    generative = flag("generative", given.get("generative", False))
    forest = forest or generative or "n_trees" in given
    if "bootstrap" in given and not forest:
        raise InputError("bootstrap is an option of forests; set n_trees too")
    kind: Kind = "generative" if generative else "forest" if forest else "tree"

    n_trees = whole("n_trees", given.get("n_trees", 20 if forest else 1), 1, MAX_TREES)
    # A generative classifier of one tree per class is made of plain density trees.
    randomised = forest and not (generative and n_trees == 1)
    plan = Plan(
        n_trees=n_trees,
        bootstrap=flag("bootstrap", given.get("bootstrap", randomised)),
        seed=whole("seed", given.get("seed", 0), 0, 2**64 - 1),
    )
    defaults = {"criterion": "loo" if generative else "gini"}
    options = _options(defaults | {"max_features": "sqrt" if randomised else "all"} | given)
    nominal = _nominal(given.get("nominal", ()))
    if generative and not options.is_density:
        raise InputError(f"a generative classifier needs criterion loo, not {options.criterion}")
    if nominal and options.is_density:
        raise InputError("density trees take no nominal features")
    if "box" in given and (generative or not options.is_density):
        raise InputError("box is an option of density trees and density forests only")
    box = read_box(given["box"]) if "box" in given else None
    return Recipe(kind, options, plan, box, nominal, seeded="seed" in given)


def _options(given: Mapping[str, Any]) -> Options:
    criterion = given["criterion"]
    if not isinstance(criterion, str) or criterion not in CRITERIA:
        raise InputError(f"criterion must be one of {', '.join(CRITERIA)}, not {brief(criterion)}")
    defaults = LOO if criterion in DENSITY_CRITERIA else Options()
    features = given["max_features"]
    if isinstance(features, str) and features not in ("sqrt", "all"):
        raise InputError(f"max_features must be a number, 'sqrt' or 'all', not {brief(features)}")
    split = given.get("min_samples_split", defaults.min_samples_split)
    leaf = given.get("min_samples_leaf", defaults.min_samples_leaf)
    return Options(
        criterion=given["criterion"],
        max_depth=whole("max_depth", given["max_depth"], 0) if "max_depth" in given else None,
        min_samples_split=whole("min_samples_split", split, 2),
        min_samples_leaf=whole("min_samples_leaf", leaf, 1),
        min_gain=amount("min_gain", given["min_gain"]) if "min_gain" in given else None,
        max_features=given["max_features"]
        if isinstance(features, str)
        else whole("max_features", features, 1),
    )


def _nominal(value: Any) -> tuple[int | str, ...]:
    if not isinstance(value, list | tuple | set | range | np.ndarray):
        raise InputError(f"nominal must be a list of feature indices or names, not {brief(value)}")
    return tuple(j if isinstance(j, str) else whole("a nominal feature", j, 0) for j in value)


def read_box(value: Any) -> Box:
    """Check `[[lower...], [upper...]]` [input.box]."""
    try:
        lower, upper = (np.array(list(corner), dtype=object) for corner in value)
    except (TypeError, ValueError):
        raise InputError(f"box must be [[lower...], [upper...]], not {brief(value)}") from None
    if lower.ndim != 1 or lower.shape != upper.shape:
        raise InputError("box must be [[lower...], [upper...]]: two lists of the same length")
    m = numeric_column(lower, lambda j: f"box, lower corner, feature {j}") + 0.0
    M = numeric_column(upper, lambda j: f"box, upper corner, feature {j}") + 0.0
    for j in np.flatnonzero(m >= M):
        raise InputError(f"box has no width on feature {j}: it runs from {m[j]} to {M[j]}")
    return m, M


def whole(name: str, value: Any, least: int, most: int = 2**62) -> int:
    """Check a whole number. JSON does not tell 3.0 from 3, so both pass."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number, {least} or more, not {brief(value)}")
    if int(value) > most:
        raise InputError(f"{name} must be at most {most}, not {brief(value)}")
    return int(value)


def amount(name: str, value: Any) -> float:
    """Check a finite number that is not negative."""
    number = as_float(value)
    if not 0 <= number < math.inf:
        raise InputError(f"{name} must be a finite number, 0 or more, not {brief(value)}")
    return number + 0.0


def as_float(value: Any) -> float:
    """A stated number, or NaN if it is anything else."""
    if type(value) is float:
        return value
    try:
        is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
        return float(value) if is_number else math.nan
    except OverflowError:
        return math.nan


def flag(name: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name} must be true or false, not {brief(value)}")
    return bool(value)


def refuse_unknown(stated: Mapping[str, Any], known: Collection[str], what: str) -> None:
    for key in stated:
        if key not in known:
            close = difflib.get_close_matches(str(key), known, n=1)
            hint = f"did you mean {close[0]}?" if close else f"known: {', '.join(known)}"
            raise InputError(f"unknown {what} {brief(key)}; {hint}")
