"""Checking a build's answers to queries against the build's own trees."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..model.claims import Answers
from ..model.dataset import translate
from ..model.errors import brief
from ..model.importance import feature_importances
from ..model.model import Model
from ..model.routes import find_nodes
from ..spec.arrays import Floats, Ints, Mask
from .findings import Ruling
from .problem import Problem
from .rounding import BINARY32, BINARY64, are_densities, density_tolerance

# A name, the stated and the true answer to each query, and which of them agree.
Check = tuple[str, Sequence[Floats] | Floats, Floats | Ints, Mask]


def wrong_answer(problem: Problem, truth: Model, answers: Answers) -> Ruling | None:
    """The first one. `truth` is the subject's trees with their true counts."""
    data = answers.queries.copy()
    for j, values in truth.schema.categories.items() if len(data) else ():
        data[:, j] = translate(data[:, j].tolist(), values)
    for name, stated, true, fits in _checks(problem, truth, answers, data) if len(data) else ():
        if not fits.all():
            i = int(fits.argmin())
            query, said, due = (brief(a[i].tolist()) for a in (answers.queries, stated, true))
            detail = f"{name}: for the query {query} it says {said}, but its own tree gives {due}"
            return Ruling("wrong value", _rule(truth, name, data[i]), "wrong answer", detail)
    if answers.importances is not None and truth.options.criterion.needs_labels:
        shares = feature_importances(truth, problem.dataset.data.shape[1])
        tolerance = 1e-6 if truth.conventions.float32_scores else 1e-9
        if not _is_close(answers.importances, np.array(shares), tolerance):
            detail = f"importances are {brief(answers.importances.tolist())}, not {brief(shares)}"
            return Ruling("wrong value", "importance.share", "wrong importances", detail)
    return None


def _is_close(stated: Floats, true: Floats, tolerance: float) -> bool:
    return stated.shape == true.shape and bool((abs(stated - true) <= tolerance).all())


def _checks(problem: Problem, truth: Model, said: Answers, data: Floats) -> Iterator[Check]:
    predictor, tolerance = problem.method.predictor(truth), _tolerance(truth)
    if not truth.options.needs_labels:
        if said.densities is not None:
            true = predictor.densities(data)
            yield "densities", said.densities, true, are_densities(said.densities, true, tolerance)
        if said.log_densities is not None:
            true = predictor.log_densities(data)
            fits = np.isclose(said.log_densities, true, rtol=0, atol=tolerance)
            yield "log_densities", said.log_densities, true, fits
        return
    shares = predictor.probabilities(data)
    if said.probabilities is not None:
        pairs = zip(said.probabilities, shares, strict=True)
        fits = np.array([_is_close(stated, true, tolerance) for stated, true in pairs])
        yield "probabilities", said.probabilities, shares, fits
    if said.predictions is not None:
        votes = predictor.votes(data)
        fits = said.predictions == votes
        is_class = np.isin(said.predictions, np.arange(shares.shape[1]))
        for i in (~fits & is_class & (not problem.strict)).nonzero()[0]:
            c, p, due = int(said.predictions[i]), shares[i], votes[i]
            # Among several trees rounding may decide, but it must do so as the build computed.
            own = (
                _summed(truth, data[i], p) if said.probabilities is None else said.probabilities[i]
            )
            close = len(truth.trees) > 1 and p[due] - p[c] <= tolerance
            fits[i] = close and (own[c], -c) > (own[due], -due)
            fits[i] |= truth.conventions.any_tied_vote and p[c] == p[due]
        yield "predictions", said.predictions, votes, fits


def _summed(truth: Model, x: Floats, shares: Floats) -> Floats:
    """A forest's probabilities as binary64 adds them up, tree by tree."""
    if truth.options.ensemble.by_class:
        return shares
    total = np.zeros(len(shares))
    for tree, route in zip(truth.trees, truth.routes, strict=True):
        leaf = find_nodes(route, x[None])
        total += tree.counts.dense(leaf, len(shares))[0] / tree.counts.total[leaf]
    return total


def _tolerance(truth: Model) -> float:
    """[rounding.value], for the model as a whole."""
    u = BINARY32 if truth.conventions.float32_scores else BINARY64
    bounds = [density_tolerance(t.boxes, t.N, u).max() for t in truth.trees if t.box is not None]
    one_tree = float(max(bounds, default=8 * u))
    return one_tree * (1 if truth.is_one_tree else len(truth.trees) + 1)


def _rule(truth: Model, name: str, x: Floats) -> str:
    """The rule that is most likely at stake."""
    box = truth.trees[0].box
    if truth.options.ensemble.by_class:
        return "generative.vote"
    if not truth.is_one_tree:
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
    return rules.get(name, "leaf.density")
