"""Options and conventions, from keywords or from a file, and back."""

from collections.abc import Callable, Sequence
from typing import Literal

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
from .values import Json, amount, flag, json_object, refuse_unknown, whole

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
    """[input.options]. `column` finds the index of a nominal feature, given that or its name."""
    refuse_unknown(stated, KEYS, "option")
    given = json_object("options", stated)
    criterion: Criterion
    ensemble: Ensemble
    if "loss" in given:
        (criterion, ensemble), randomised = read_booster(given, column), False
        depth = {} if "max_leaf_nodes" in given else {"max_depth": 3}
        given = {"min_gain": 0, "nominal_splits": "subset", **depth, **given}
    else:
        ensemble, randomised = _ensemble(given)
        criterion = _criterion(given.get("criterion", "loo" if ensemble.by_class else "gini"))
    nominal = given.get("nominal", ())
    if not isinstance(nominal, list | tuple | set | range | np.ndarray):
        raise InputError(
            f"nominal must be a list of feature indices or names, not {brief(nominal)}"
        )
    if ensemble.by_class and criterion.needs_labels:
        raise InputError(f"a generative classifier needs criterion loo, not {criterion.name}")
    if len(nominal) and not criterion.needs_labels:
        raise InputError("density trees take no nominal features")
    if (missing := flag("missing", given.get("missing", False))) and not criterion.needs_labels:
        raise InputError("density trees take no missing values")
    if (kind := given.get("nominal_splits", "multiway")) not in ("multiway", "subset"):
        raise InputError(f"nominal_splits must be 'multiway' or 'subset', not {brief(kind)}")
    most_leaves = given.get("max_leaf_nodes")
    if "box" in given and (ensemble.by_class or criterion.needs_labels):
        raise InputError("box is an option of density trees and density forests only")
    columns = {
        column(j if isinstance(j, str) else whole("a nominal feature", j, 0)) for j in nominal
    }
    least_split = given.get("min_samples_split", criterion.default_min_samples_split)
    return Options(
        criterion=criterion,
        max_depth=whole("max_depth", given["max_depth"], 0) if "max_depth" in given else None,
        min_samples_split=whole("min_samples_split", least_split, 2),
        min_samples_leaf=whole("min_samples_leaf", given.get("min_samples_leaf", 1), 1),
        min_gain=amount("min_gain", given["min_gain"]) if "min_gain" in given else None,
        nominal=tuple(sorted(columns)),
        max_features=_max_features(given.get("max_features", "sqrt" if randomised else "all")),
        box=read_box(given["box"]) if "box" in given else None,
        seed=whole("seed", given["seed"], 0, 2**64 - 1) if "seed" in given else None,
        ensemble=ensemble,
        missing=missing,
        nominal_splits="subset" if kind == "subset" else "multiway",
        max_leaf_nodes=None if most_leaves is None else whole("max_leaf_nodes", most_leaves, 1),
        ccp_alpha=amount("ccp_alpha", given.get("ccp_alpha", 0.0)),
    )


def _criterion(name: object) -> Criterion:
    if not isinstance(name, str) or name not in CRITERIA:
        raise InputError(f"criterion must be one of {', '.join(CRITERIA)}, not {brief(name)}")
    return CRITERIA[name]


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


def _max_features(value: object) -> int | Literal["sqrt", "all"]:
    if not isinstance(value, str):
        return whole("max_features", value, 1)
    if value not in ("sqrt", "all"):
        raise InputError(f"max_features must be a number, 'sqrt' or 'all', not {brief(value)}")
    return "sqrt" if value == "sqrt" else "all"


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
    stated |= {k: getattr(options, k) for k in BEYOND if getattr(options, k) != getattr(Options, k)}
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
    return stated | ({"generative": True} if ensemble.by_class else {})


def read_conventions(stated: object) -> Conventions:
    """Those that a subject declares."""
    grants = read_grants(stated)
    for name, value in grants.items():
        if value is True and not isinstance(getattr(Conventions(), name), bool):
            raise InputError(f"{name} must be a finite number, 0 or more, not true")
    return Conventions().changed(grants)


def read_grants(stated: object) -> Grants:
    """Those that a caller grants."""
    given, plain = json_object("conventions", stated), vars(Conventions())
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
    return {k: v if v is True else min(v, asked.get(k, v)) for k, v in largest.items()}
