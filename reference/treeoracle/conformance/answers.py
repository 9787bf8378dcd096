"""Checking a build's answers against the build's own tree."""

import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from ..errors import brief
from ..fast.answers import summed_shares
from ..fast.route import find_nodes
from ..inputs.recipe import as_float
from ..judge.rounding import BINARY32, BINARY64, density_tolerance
from ..judge.statements import are_close, is_density
from ..models import DecisionForest, DecisionTree, DensityForest, DensityTree, model_of
from ..record import Record

QUERY_KEYS = ("predictions", "probabilities", "densities", "log_densities")

# A key of the reply, the true answers, and whether the stated answer to query i fits.
Check = tuple[str, list[Any], Callable[[Any, int], bool]]


def wrong_answer(
    truth: Record, request: Mapping[str, Any], reply: Mapping[str, Any], strict: bool
) -> tuple[str, str] | None:
    """The rule that the first wrong answer breaks, and what is wrong with it."""
    queries, model = request.get("queries"), model_of(truth)
    for key, true, fits in _checks(truth, queries, reply, strict) if queries else ():
        stated = reply.get(key)
        if stated is None:
            continue
        if not isinstance(stated, list) or len(stated) != len(true):
            return "protocol", f"{key} must list an answer for each of the {len(true)} queries"
        for i, answer in enumerate(stated):
            if not fits(answer, i):
                query = request["queries"][i]
                said = f"{key}: for the query {brief(query)} it says {brief(answer)}"
                return _rule(truth, key, query), f"{said}, but its own tree gives {brief(true[i])}"
    stated = reply.get("importances")
    if stated is not None and isinstance(model, DecisionTree | DecisionForest):
        shares = model.feature_importances().tolist()
        if not are_close(stated, shares, 1e-6 if truth.conventions.float32_scores else 1e-9):
            return "importance.share", f"importances are {brief(stated)}, not {brief(shares)}"
    return None


def _checks(truth: Record, queries: Any, reply: Mapping[str, Any], strict: bool) -> Iterator[Check]:
    model, tolerance = model_of(truth), _tolerance(truth)
    if isinstance(model, DensityTree | DensityForest):
        values, logs = model.density(queries).tolist(), model.log_density(queries).tolist()

        def fits_log(stated: Any, i: int) -> bool:
            if logs[i] == -math.inf:
                return stated is None or stated == "-Infinity" or as_float(stated) == -math.inf
            return bool(abs(as_float(stated) - logs[i]) <= tolerance)

        yield "densities", values, lambda stated, i: is_density(stated, values[i], tolerance)
        yield "log_densities", logs, fits_log
        return
    votes, shares = model.predict(queries).tolist(), model.predict_proba(queries).tolist()

    def fits_vote(stated: Any, i: int) -> bool:
        c, p, true = as_float(stated), shares[i], votes[i]
        if c == true or strict or c not in range(len(p)):
            return bool(c == true)
        if truth.conventions.any_tied_vote and p[int(c)] == p[true]:
            return True
        # Among several trees rounding may decide, but it must do so as the build computed.
        own = [as_float(share) for share in computed[i]]
        close = len(truth.trees) > 1 and p[true] - p[int(c)] <= tolerance
        return close and (own[int(c)], -c) > (own[true], -true)

    # Stated probabilities are checked first, so they are well formed when the votes use them.
    yield "probabilities", shares, lambda stated, i: are_close(stated, shares[i], tolerance)
    computed = reply.get("probabilities") or shares
    if isinstance(model, DecisionForest) and not reply.get("probabilities"):
        computed = summed_shares(truth, model.encode(queries)).tolist()
    yield "predictions", votes, fits_vote


def _tolerance(truth: Record) -> float:
    """[rounding.value], for the model as a whole."""
    u = BINARY32 if truth.conventions.float32_scores else BINARY64
    one_tree = 8 * float(u)
    if truth.recipe.options.is_density:
        bounds = (density_tolerance(t.boxes, int(t.counts.total[0]), u) for t in truth.trees)
        one_tree = max(float(bound.max()) for bound in bounds)
    return one_tree * (1 if truth.recipe.kind == "tree" else len(truth.trees) + 1)


def _rule(truth: Record, key: str, query: list[float]) -> str:
    """The rule that is most likely at stake."""
    density, tree = truth.recipe.options.is_density, truth.trees[0]
    if truth.recipe.kind == "generative":
        return "generative.vote"
    if truth.recipe.kind == "forest":
        return "forest.density" if density else "forest.vote"
    if tree.box is not None and not np.all((tree.box[0] < query) & (query < tree.box[1])):
        return "density.outside"
    if any(query[j] not in values for j, values in truth.categories.items()):
        return "nominal.unseen"
    if not truth.categories:
        with np.errstate(all="ignore"):
            nearby = np.nextafter(query, [[-np.inf], [np.inf]])
        if len(set(find_nodes(truth.routes[0], nearby))) > 1:
            return "threshold.left"
    return (
        "leaf.density" if density else "leaf.vote" if key == "predictions" else "leaf.probabilities"
    )
