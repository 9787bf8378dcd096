"""Checking what a forest states of the rows that its trees did not draw [forest.out_of_bag]."""

from collections.abc import Iterator

import numpy as np

from ...exact.arrays import Floats, Ints, Mask
from ...model.answers import accuracy, ends_of
from ...model.claims import OutOfBag
from ...model.conventions import BINARY64
from ...model.dataset import Dataset
from ...model.model import Model
from ...model.wording import count_of
from ..problem import Problem
from ..rule.allowances.drift import drift
from ..rulings import Ruling, wrong
from . import votes

RULE = "forest.out_of_bag"
SLACK = 2.0**-50  # of an accuracy, which is one quotient of whole numbers


def rulings(problem: Problem, truth: Model) -> Iterator[Ruling]:
    """The score is worked out from the stated answers, so it is checked only if they are right."""
    dataset = problem.dataset
    ends = ends_of(truth, dataset.data, [sample.unseen(dataset) for sample in problem.samples])
    tolerance = votes.tolerance_of(problem, truth)
    if dataset.targets is None:
        n_trees = (ends >= 0).sum(axis=0).clip(min=1)
        shares = votes.summed_shares(truth, ends) / n_trees[:, None]
    if truth.out_of_bag_accuracy is not None:
        yield from _of_accuracy(problem, truth, ends, shares)
    if (claim := truth.out_of_bag) is None:
        return
    if not _has_a_row_each(claim, dataset):
        yield Ruling("wrong value", RULE, "wrong answers", "they are not one per row and class")
        return
    if dataset.targets is None:
        what = "probabilities"
        said = claim.probabilities
        due = shares
        fits = (abs(said - due) <= tolerance).all(axis=1)
    else:
        what = "prediction"
        said = claim.probabilities[:, 0]
        due, fits = votes.mean_values(problem, truth, ends, said)
    if len(rows := np.flatnonzero(~fits & (dataset.weights > 0))):
        row = rows[0]
        kind = f"wrong out-of-bag {what} of row {row}"
        yield wrong(RULE, kind, said[row].tolist(), due[row].tolist())
    elif claim.score is not None:
        scores = _scores(problem, claim)
        if not any(abs(claim.score - score) <= slack for score, slack in scores):
            kind = "wrong accuracy" if dataset.targets is None else "wrong R^2"
            yield wrong(RULE, kind, claim.score, scores[0][0])


def _of_accuracy(problem: Problem, truth: Model, ends: Ints, shares: Floats) -> Iterator[Ruling]:
    """With real weights the sums drift, and a close vote may count either way."""
    labels = problem.dataset.labels
    tolerance = votes.tolerance_of(problem, truth)

    def accuracy_of(predicted: Ints) -> float | None:
        return accuracy(problem.dataset, np.where(shares.any(axis=1), predicted, -1))

    stated = truth.out_of_bag_accuracy or 0.0
    true = accuracy_of(votes.votes(truth, ends, shares, tolerance))
    if true is not None and abs(stated - true) <= SLACK:
        return
    if true is not None and (e := votes.drift_of_all(problem, truth)):
        is_close = votes.close_classes(shares, tolerance)
        may_be_right = is_close[np.arange(len(labels)), labels]
        is_right = may_be_right & (is_close.sum(axis=1) == 1)
        least = accuracy_of(np.where(is_right, labels, labels + 1)) or 0.0
        most = accuracy_of(np.where(may_be_right, labels, labels + 1)) or 0.0
        if least - 2 * e <= stated <= most + 2 * e:
            return
    yield wrong(RULE, "wrong accuracy", stated, true)


def _has_a_row_each(claim: OutOfBag, dataset: Dataset) -> bool:
    return claim.probabilities.shape == (len(dataset.data), dataset.schema.n_classes)


def _answered(problem: Problem, claim: OutOfBag) -> Mask:
    """Not the rows that every tree drew."""
    answered = np.asarray(claim.probabilities.any(axis=1))
    if problem.dataset.targets is not None:  # then an answer may well be 0
        for sample in problem.samples:
            answered |= sample.unseen(problem.dataset)
    return answered


def _scores(problem: Problem, claim: OutOfBag) -> list[tuple[float, float]]:
    """Without the rows that every tree drew, and with them; each with how far it may be off."""
    y = problem.dataset.targets
    subsets = _answered(problem, claim), slice(None)
    if y is not None:
        return [_r_squared(y[rows], claim.probabilities[rows, 0]) for rows in subsets]
    right = claim.probabilities.argmax(axis=1) == problem.dataset.labels
    return [(float(right[rows].mean()) if len(right[rows]) else np.nan, SLACK) for rows in subsets]


def _r_squared(y: Floats, predictions: Floats) -> tuple[float, float]:
    """Where the targets do not vary, or their squares overflow, any value will do."""
    if not len(y):
        return np.nan, 0.0
    e = float(drift(len(y), BINARY64))
    variance = np.var(y - y[0])
    unexplained = np.mean((y - predictions) ** 2) / variance
    slack = 8 * e * (1 + unexplained) + unexplained * (2 * e * abs(y).max()) ** 2 / variance
    return (float(1 - unexplained), float(slack)) if np.isfinite(slack) else (0.0, np.inf)


def unchecked(problem: Problem) -> Iterator[str]:
    dataset = problem.dataset
    claim = problem.model.out_of_bag
    if claim is None or not _has_a_row_each(claim, dataset):
        return
    has_classes = dataset.targets is None
    if not dataset.weights.all():
        answers = "probabilities" if has_classes else "predictions"
        yield f"the out-of-bag {answers} of rows of weight 0, whose draws leave no trace"
    if claim.score is None:
        return
    (due, _), (padded, slack) = _scores(problem, claim)
    if slack == np.inf:
        yield "the out-of-bag R^2, since the targets have no variance that binary64 can hold"
    elif abs(claim.score - padded) <= slack and due != padded:
        rows = count_of(int((~_answered(problem, claim)).sum()), "row")
        measure = "an accuracy" if has_classes else "an R^2"
        padding = "votes for the first class" if has_classes else "predictions of 0"
        yield (
            f"the out-of-bag score as {measure}: {padded:.4f} is what the library means to give, "
            f"but counts {rows} that every tree drew as {padding}. By "
            f"[{RULE}] it is {'undefined' if np.isnan(due) else f'{due:.4f}'}"
        )
