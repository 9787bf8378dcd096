"""Checking a build's answers to queries against the build's own trees."""

import math
from collections.abc import Iterator

import numpy as np

from ..exact.arrays import Floats, Ints, Mask
from ..exact.rationals import exactly
from ..model.claims import Answers
from ..model.counts import ratios
from ..model.dataset import translate
from ..model.errors import brief
from ..model.model import Model
from ..model.routes import find_nodes
from .boosting import answers as boosted
from .boosting.answers import Check
from .findings import Ruling
from .impurities import Impurities
from .problem import Problem
from .rounding import are_densities, density_tolerance, drift, roundoff
from .values import mean_values


def wrong_answer(problem: Problem, truth: Model, answers: Answers) -> Ruling | None:
    return next(wrong_answers(problem, truth, answers), None)


def wrong_answers(
    problem: Problem, truth: Model, answers: Answers, impurities: Impurities | None = None
) -> Iterator[Ruling]:
    """The first of each kind. `truth` is the subject's trees with their true counts."""
    data = answers.queries.copy()
    for j, values in truth.schema.categories.items() if len(data) and not answers.in_ranks else ():
        data[:, j] = translate([None if math.isnan(x) else x for x in data[:, j].tolist()], values)
    for name, stated, true, fits in _checks(problem, truth, answers, data) if len(data) else ():
        if not fits.all():
            i = int(fits.argmin())
            query, said, due = (brief(a[i].tolist()) for a in (answers.queries, stated, true))
            detail = f"{name}: for the query {query} it says {said}, but its own tree gives {due}"
            rule = _rule(truth, name, data[i], np.isnan(answers.queries[i]))
            yield Ruling("wrong value", rule, "wrong answer", detail)
    if (given := answers.importances) is not None and truth.options.criterion.needs_labels:
        D = problem.dataset.data.shape[1]
        if truth.is_booster:
            shares, tolerance = boosted.importances(truth, D)
        else:
            shares, tolerance = (impurities or Impurities(problem, truth)).importances(answers, D)
        if not _is_close(given, shares, tolerance):
            detail = f"importances are {brief(given.tolist())}, not {brief(shares.tolist())}"
            yield Ruling("wrong value", "importance.share", "wrong importances", detail)


def _is_close(stated: Floats, true: Floats, tolerance: Floats | float) -> bool:
    return stated.shape == true.shape and bool((abs(stated - true) <= tolerance).all())


def _checks(problem: Problem, truth: Model, said: Answers, data: Floats) -> Iterator[Check]:
    if truth.is_booster:
        with np.errstate(all="ignore"):
            found = list(boosted.checks(truth, said, data, problem.strict))
        yield from found
        return
    predictor, tolerance = problem.method.predictor(truth), tolerance_of(problem, truth)
    if not truth.options.needs_labels:
        if said.densities is not None:
            true = predictor.densities(data)
            yield "densities", said.densities, true, are_densities(said.densities, true, tolerance)
        if said.log_densities is not None:
            true = predictor.log_densities(data)
            fits = np.isclose(said.log_densities, true, rtol=0, atol=tolerance)
            yield "log_densities", said.log_densities, true, fits
        return
    if truth.options.ensemble.by_class:
        sums = shares = predictor.probabilities(data)
    else:
        ends = np.array([*truth.ends(data)])
        if said.leaves is not None:
            yield "leaves", said.leaves, ends.T, _by_query(said.leaves == ends.T)
        if not truth.options.has_classes:
            if (values := said.predictions) is not None:
                yield "predictions", values, *mean_values(problem, truth, ends, values)
            return
        sums = summed_shares(truth, ends)
        shares = sums / len(ends)
    if isinstance(stated := said.probabilities, np.ndarray) and stated.shape == shares.shape:
        fits = _by_query(abs(stated - shares) <= tolerance)
        yield "probabilities", stated, shares, fits
    elif stated is not None:
        fits = np.array([_is_close(*pair, tolerance) for pair in zip(stated, shares, strict=True)])
        yield "probabilities", stated, shares, fits
    if said.predictions is not None:
        votes = shares.argmax(axis=1)
        by_class = np.asfortranarray(shares)  # short rows are slow to reduce
        is_close = by_class >= by_class.max(axis=1, keepdims=True) - tolerance
        if (doubtful := is_close.sum(axis=1) > 1).any():
            votes[doubtful] = predictor.votes(data[doubtful])
        fits = said.predictions == votes
        is_class = np.isin(said.predictions, np.arange(shares.shape[1]))
        weights_round = drift_of_all(problem) > 0
        for i in (~fits & is_class & doubtful & (not problem.strict)).nonzero()[0]:
            c, due = int(said.predictions[i]), votes[i]
            # Among several trees rounding may decide, but it must do so as the build computed.
            own = sums[i] if stated is None else stated[i]
            by_rounding = len(truth.trees) > 1 and is_close[i, c] and len(own) == len(shares[i])
            fits[i] = by_rounding and (own[c], -c) > (own[due], -due)
            # Its own sums of real weights are not known, and may lead where its quotients tie.
            if weights_round and is_close[i, c] and len(own) == len(shares[i]):
                fits[i] |= stated is None or own[c] >= own[due]
            if truth.conventions.any_tied_vote:
                [exact] = truth.exact_answers(data[[i]])
                fits[i] |= exact[c] == exact[due]
        yield "predictions", said.predictions, votes, fits


def _by_query(fits: Mask) -> Mask:
    """Which rows fit throughout. Usually all do, and that is far quicker to see."""
    return np.ones(len(fits), bool) if fits.all() else np.asarray(fits.all(axis=1))


def summed_shares(truth: Model, ends: Ints) -> Floats:
    """The trees' class probabilities as binary64 adds them up, in order.

    `ends` has, for each tree, the node where each row ends, or -1 if it is not put to that tree.
    """
    K = truth.schema.n_classes
    total = np.zeros(ends.shape[1] * K)
    for tree, own in zip(truth.trees, ends, strict=True):
        rows = (own >= 0).nonzero()[0]
        counts = tree.counts.take(own[rows])
        total[rows[counts.node] * K + counts.label] += ratios(
            counts.count, counts.total[counts.node]
        )
    return total.reshape(-1, K)


def drift_of_all(problem: Problem) -> float:
    """The most that a sum of weights may drift, in a tree or over all rows [rounding.score]."""
    factors, u = problem.dataset.factors, roundoff(problem.model.conventions)
    rounds = any(problem.sums(t).weights_round for t in range(len(problem.samples)))
    if factors is not None and not rounds:
        rounds = sum(exactly(factors).wholes.tolist()) >= 1 / u
    return float(drift(len(problem.dataset.data), u)) if rounds else 0.0


def tolerance_of(problem: Problem, truth: Model) -> float:
    """[rounding.value], for the model as a whole."""
    u = roundoff(truth.conventions)
    bounds = [density_tolerance(t.boxes, t.N, u).max() for t in truth.trees if t.box is not None]
    one_tree = float(max(bounds, default=8 * u)) + 2 * drift_of_all(problem)
    return one_tree * (1 if truth.is_one_tree else len(truth.trees) + 1)


def _rule(truth: Model, name: str, x: Floats, is_missing: Mask) -> str:
    """The rule that is most likely at stake."""
    box = truth.trees[0].box
    used = {j for tree in truth.trees for j in tree.shape.feature[~tree.shape.is_leaf].tolist()}
    if lacking := used & {*is_missing.nonzero()[0].tolist()}:
        return "missing.nominal" if lacking <= truth.schema.categories.keys() else "missing.side"
    if name == "leaves":
        return "threshold.left"
    if truth.options.ensemble.by_class:
        return "generative.vote"
    if truth.is_booster:
        return "boosting.answers"
    is_regression = truth.options.criterion.kind == "regression"
    if not truth.is_one_tree:
        if is_regression:
            return "forest.value"
        return "forest.vote" if box is None else "forest.density"
    if box is not None and not np.all((box[0] < x) & (x < box[1])):
        return "density.outside"
    if any(x[j] < 0 for j in truth.schema.categories):
        return "nominal.unseen"
    with np.errstate(all="ignore"):
        nearby = np.nextafter(x, [[-np.inf], [np.inf]])
    if not truth.schema.categories and len(set(find_nodes(truth.routes[0], nearby))) > 1:
        return "threshold.left"
    rules = {"predictions": "leaf.vote", "probabilities": "leaf.probabilities"}
    return "leaf.value" if is_regression else rules.get(name, "leaf.density")
