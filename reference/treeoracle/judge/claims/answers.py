"""Checking a build's answers to queries against the build's own trees."""

import math
from collections.abc import Iterator

import numpy as np

from ...exact.arrays import Floats, Ints, Mask
from ...model.answers import ends_of
from ...model.claims import Answers
from ...model.dataset import translate
from ...model.densities import densities
from ...model.errors import brief
from ...model.model import Model
from ...model.routes import find_nodes
from ..boosting import answers as boosted
from ..boosting.answers import Check, rows_agree
from ..problem import Problem
from ..rulings import Ruling
from . import impurities, votes
from .densities import around


@np.errstate(all="ignore")
def wrong_answer(problem: Problem, truth: Model, answers: Answers) -> Ruling | None:
    """The first, if any. `truth` is the subject with its true trees, as `Result.subject` has it."""
    return next(wrong_answers(problem, truth, answers, set()), None)


def wrong_answers(
    problem: Problem, truth: Model, answers: Answers, unchecked: set[str]
) -> Iterator[Ruling]:
    """The first of each kind."""
    if len(answers.queries):
        data = _in_ranks(truth, answers)
        for name, stated, true, fits in _checks(problem, truth, answers, ends_of(truth, data)):
            if not fits.all():
                i = int(fits.argmin())
                query = brief(answers.queries[i].tolist())
                said = f"for the query {query} it says {brief(stated[i].tolist())}"
                detail = f"{name}: {said}, but its own tree gives {brief(true[i].tolist())}"
                rule = _rule(truth, name, data[i], np.isnan(answers.queries[i]))
                yield Ruling("wrong value", rule, "wrong answer", detail)

    if answers.importances is not None and truth.options.criterion.needs_labels:
        yield from _of_importances(problem, truth, answers, unchecked)


def _of_importances(
    problem: Problem, truth: Model, answers: Answers, unchecked: set[str]
) -> Iterator[Ruling]:
    stated = np.asarray(answers.importances)
    if truth.is_booster:
        shares, tolerance = boosted.importances(truth)
    else:
        shares, tolerance = impurities.importances(truth, answers, problem.strict)
        if (tolerance >= 1).any():
            unchecked.add("the importances, since rounding decides them where splits gain nothing")
    if stated.shape != shares.shape or not (abs(stated - shares) <= tolerance).all():
        detail = f"importances are {brief(stated.tolist())}, not {brief(shares.tolist())}"
        yield Ruling("wrong value", "importance.share", "wrong importances", detail)


def _in_ranks(truth: Model, answers: Answers) -> Floats:
    """The queries with the rank of each nominal value, or -1 for one that the data lacks."""
    data = answers.queries.copy()
    if not answers.in_ranks:
        for j, values in truth.schema.categories.items():
            column = [None if math.isnan(x) else x for x in data[:, j].tolist()]
            data[:, j] = translate(column, values)
    return data


def _checks(problem: Problem, truth: Model, said: Answers, ends: Ints) -> Iterator[Check]:
    if said.leaves is not None and truth.options.criterion.needs_labels:
        yield "leaves", said.leaves, ends.T, rows_agree(said.leaves, ends.T, 0)
    if truth.is_booster:
        yield from boosted.checks(truth, said, ends, problem.strict)
    elif truth.options.has_classes:
        yield from _of_classes(problem, truth, said, ends)
    elif not truth.options.needs_labels:
        yield from _of_densities(truth, said, ends, votes.tolerance_of(problem, truth))
    elif said.predictions is not None:
        true, fits = votes.mean_values(problem, truth, ends, said.predictions)
        yield "predictions", said.predictions, true, fits


def _of_densities(truth: Model, said: Answers, ends: Ints, tolerance: float) -> Iterator[Check]:
    if (stated := said.densities) is not None:
        true = (votes.at_ends(densities, truth, ends, 0.0) / len(ends)).sum(axis=0)
        low, high, _ = around(true, tolerance)
        yield "densities", stated, true, (low <= stated) & (stated <= high)
    if (stated := said.log_densities) is not None:
        [true] = votes.log_mean_densities(truth, ends)
        yield "log_densities", stated, true, np.isclose(stated, true, rtol=0, atol=tolerance)


def _of_classes(problem: Problem, truth: Model, said: Answers, ends: Ints) -> Iterator[Check]:
    """A class that is not the vote may pass if its probability is within rounding of the vote's."""
    tolerance = votes.tolerance_of(problem, truth)
    if truth.options.ensemble.by_class:
        sums = shares = votes.posteriors(truth, ends)
    else:
        sums = votes.summed_shares(truth, ends)
        shares = sums / len(ends)
    if said.probabilities is not None:
        fits = rows_agree(said.probabilities, shares, tolerance)
        yield "probabilities", said.probabilities, shares, fits
    if said.predictions is None:
        return
    due = votes.votes(truth, ends, shares, tolerance)
    fits = said.predictions == due
    is_class = np.isin(said.predictions, np.arange(shares.shape[1]))
    weights_round = votes.drift_of_all(problem, truth) > 0
    for i in np.flatnonzero(~fits & is_class & (not problem.strict)).tolist():
        c = int(said.predictions[i])
        vote = due[i]
        if shares[i, c] < shares[i].max() - tolerance:
            continue
        computed = sums[i] if said.probabilities is None else said.probabilities[i]
        if len(computed) == shares.shape[1]:
            # Among several trees rounding may decide, but it must do so as the build computed.
            fits[i] = len(ends) > 1 and (computed[c], -c) > (computed[vote], -vote)
            # Its sums of real weights are not known, and may lead where its quotients tie.
            may_lead = said.probabilities is None or computed[c] >= computed[vote]
            fits[i] |= weights_round and may_lead
        if truth.conventions.any_tied_vote:
            [exact] = votes.exact_shares(truth, ends[:, [i]])
            fits[i] |= exact[c] == exact[vote]
    yield "predictions", said.predictions, due, fits


def _rule(truth: Model, name: str, x: Floats, is_missing: Mask) -> str:
    """The rule that is most likely at stake in a wrong answer for the row x."""
    box = truth.trees[0].box
    used = {j for tree in truth.trees for j in tree.shape.feature[~tree.shape.is_leaf].tolist()}
    if lacking := used & {*np.flatnonzero(is_missing).tolist()}:
        return "missing.nominal" if lacking <= truth.schema.categories.keys() else "missing.side"
    if name == "leaves":
        return "threshold.left"
    if truth.options.ensemble.by_class:
        return "generative.vote"
    if truth.is_booster:
        return "boosting.answers"
    kind = truth.options.criterion.kind
    if not truth.is_one_tree:
        return {"decision": "forest.vote", "regression": "forest.value"}.get(kind, "forest.density")
    if box is not None and not np.all((box[0] < x) & (x < box[1])):
        return "density.outside"
    if any(x[j] < 0 for j in truth.schema.categories):
        return "nominal.unseen"
    nearby = np.nextafter(x, [[-np.inf], [np.inf]])
    if not truth.schema.categories and len(set(find_nodes(truth.routes[0], nearby))) > 1:
        return "threshold.left"
    if kind == "decision":
        return "leaf.vote" if name == "predictions" else "leaf.probabilities"
    return "leaf.value" if kind == "regression" else "leaf.density"
