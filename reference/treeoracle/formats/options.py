"""Options and conventions, from keywords or from a file, and back."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from ..exact.arrays import Box
from ..model.conventions import Conventions, Grants
from ..model.errors import InputError, brief
from ..spec.boosting.ensemble import Boosting
from ..spec.criteria import CRITERIA, Criterion
from ..spec.criteria.second_order import SecondOrder
from ..spec.forests.ensemble import ONE_TREE, Ensemble
from ..spec.forests.forest import Forest
from ..spec.forests.generative import Generative
from ..spec.options import Options
from .boosting import BOOSTER_KEYS, read_booster, stated_booster
from .columns import numeric_column
from .values import Json, amount, flag, json_object, name_or_index, one_of, refuse_unknown, whole

LIMITS = ("max_depth", "min_samples_split", "min_samples_leaf", "min_gain")
FOREST_KEYS = ("n_trees", "bootstrap", "generative")
BEYOND = ("missing", "nominal_splits", "max_leaf_nodes", "ccp_alpha")  # stated only where set
KEYS = (
    "criterion",
    *LIMITS,
    "nominal",
    "box",
    "max_features",
    "seed",
    *FOREST_KEYS,
    *BEYOND,
    *BOOSTER_KEYS,
)
MAX_TREES = 100_000


def read_options(stated: Json, column: Callable[[int | str], int] = int) -> Options:
    """[input.options]. `column` finds the index of a feature, given that or its name."""
    refuse_unknown(stated, KEYS, "option")
    given = json_object("options", stated)
    criterion: Criterion
    ensemble: Ensemble
    if "loss" in given:
        criterion, ensemble = read_booster(given, column)
        depth = {} if "max_leaf_nodes" in given else {"max_depth": 3}
        defaults = {"min_gain": 0, "nominal_splits": "subset", **depth}
    else:
        ensemble, is_randomised = _ensemble(given)
        name = given.get("criterion", "loo" if ensemble.by_class else "gini")
        criterion = one_of("criterion", name, CRITERIA)
        defaults = {"max_features": "sqrt" if is_randomised else "all"}
    given = {"min_samples_split": criterion.default_min_samples_split, **defaults, **given}

    readers: dict[str, Callable[[str, object], Any]] = {
        "max_depth": partial(whole, least=0),
        "min_samples_split": partial(whole, least=2),
        "min_samples_leaf": partial(whole, least=1),
        "min_gain": amount,
        "max_leaf_nodes": partial(whole, least=1),
        "ccp_alpha": amount,
        "missing": flag,
        "nominal": partial(_nominal, column),
        "nominal_splits": _nominal_splits,
        "max_features": _max_features,
        "seed": partial(whole, least=0, most=2**64 - 1),
        "box": lambda _, corners: read_box(corners),
    }
    checked = {key: read(key, given[key]) for key, read in readers.items() if key in given}
    options = Options(criterion, ensemble=ensemble, **checked)
    _check_together(options)
    return options


def _check_together(options: Options) -> None:
    """Refuse options that are right one by one, but do not go with the criterion."""
    criterion = options.criterion
    if options.ensemble.by_class and criterion.needs_labels:
        raise InputError(f"a generative classifier needs criterion loo, not {criterion.name}")
    if options.nominal and not criterion.needs_labels:
        raise InputError("density trees take no nominal features")
    if options.missing and not criterion.needs_labels:
        raise InputError("density trees take no missing values")
    if options.box is not None and options.needs_labels:
        raise InputError("box is an option of density trees and density forests only")


def _nominal(column: Callable[[int | str], int], name: str, features: object) -> tuple[int, ...]:
    """Their indices, ascending."""
    if not isinstance(features, list | tuple | set | range | np.ndarray):
        raise InputError(
            f"{name} must be a list of feature indices or names, not {brief(features)}"
        )
    return tuple(sorted({column(name_or_index("a nominal feature", j)) for j in features}))


def _nominal_splits(name: str, kind: object) -> object:
    """[input.options]"""
    if kind not in ("multiway", "subset"):
        raise InputError(f"{name} must be 'multiway' or 'subset', not {brief(kind)}")
    return kind


def _ensemble(given: Json) -> tuple[Ensemble, bool]:
    """The ensemble, and whether its trees draw rows and features by default."""
    if strays := [key for key in BOOSTER_KEYS if key in given]:
        raise InputError(f"{strays[0]} is an option of boosters; set loss too")
    generative = flag("generative", given.get("generative", False))
    if not generative and "n_trees" not in given:
        if "bootstrap" in given:
            raise InputError("bootstrap is an option of forests; set n_trees too")
        return ONE_TREE, False
    n_trees = whole("n_trees", given.get("n_trees", 20), 1, MAX_TREES)
    randomised = n_trees > 1 or not generative  # one tree per class is a plain density tree
    bootstrap = flag("bootstrap", given.get("bootstrap", randomised))
    return (Generative if generative else Forest)(n_trees, bootstrap), randomised


def _max_features(name: str, value: object) -> int | str:
    """[draw.features]"""
    if not isinstance(value, str):
        return whole(name, value, 1)
    if value not in ("sqrt", "all"):
        raise InputError(f"{name} must be a number, 'sqrt' or 'all', not {brief(value)}")
    return value


def read_box(value: object) -> Box:
    """Check `[[lower...], [upper...]]` [input.box]."""
    corners = np.array(value, dtype=object)
    if corners.ndim != 2 or len(corners) != 2:
        raise InputError(f"box must be [[lower...], [upper...]] of one length, not {brief(value)}")
    m = numeric_column(corners[0], lambda j: f"box, lower corner, feature {j}") + 0.0
    M = numeric_column(corners[1], lambda j: f"box, upper corner, feature {j}") + 0.0
    if (m >= M).any():
        j = np.argmax(m >= M)
        raise InputError(f"box has no width on feature {j}: it runs from {m[j]} to {M[j]}")
    return m, M


def stated_options(options: Options) -> dict[str, object]:
    """As a file states them."""
    ensemble = options.ensemble
    stated = {"criterion": options.criterion.name} | {key: getattr(options, key) for key in LIMITS}
    for key in BEYOND:
        if getattr(options, key) != getattr(Options, key):
            stated[key] = getattr(options, key)
    if options.nominal:
        stated["nominal"] = list(options.nominal)
    if isinstance(ensemble, Boosting) and isinstance(options.criterion, SecondOrder):
        return stated | stated_booster(options.criterion, ensemble)
    if options.box is not None:
        stated["box"] = [corner.tolist() for corner in options.box]
    if options.max_features != "all" or ensemble != ONE_TREE:
        stated |= {"max_features": options.max_features, "seed": options.seed or 0}
    if ensemble != ONE_TREE:
        stated |= {"n_trees": ensemble.n_trees, "bootstrap": ensemble.bootstrap}
    if ensemble.by_class:
        stated["generative"] = True
    return stated


def read_conventions(stated: object) -> Conventions:
    """Those that a subject declares."""
    grants = read_grants(stated)
    for name, value in grants.items():
        if value is True and not isinstance(getattr(Conventions(), name), bool):
            raise InputError(f"{name} must be a finite number, 0 or more, not true")
    return Conventions().changed(grants)


def read_grants(stated: object) -> Grants:
    """Those that a caller grants."""
    given = json_object("conventions", stated)
    plain = vars(Conventions())  # each is False, or else an amount of 0
    refuse_unknown(given, plain, "convention")
    return {
        name: (flag if plain[name] is False or value is True else amount)(name, value)
        for name, value in given.items()
    }


def read_allow_flags(flags: Sequence[str]) -> Grants:
    """Each is NAME or NAME=LARGEST, or several of those with commas between."""
    stated: dict[str, object] = {}
    for word in ",".join(flags).split(",") if flags else ():
        name, _, value = word.strip().partition("=")
        try:
            stated[name.replace("-", "_")] = float(value) if value else True
        except ValueError:
            raise InputError(f"--allow {name}: {brief(value)} is not a number") from None
    return read_grants(stated)


def capped(conventions: Conventions, largest: Grants) -> Grants:
    """The grants of `--allow`, which give a subject no more than it asks."""
    asked = conventions.declared()
    return {
        name: most if most is True else min(most, asked.get(name, most))
        for name, most in largest.items()
    }
