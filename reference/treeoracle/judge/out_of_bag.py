"""Checking what a forest states of the rows that its trees did not draw [forest.out_of_bag]."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..exact.arrays import Floats, Ints, Mask
from ..model.claims import OutOfBag
from ..model.dataset import Dataset
from ..model.model import Model
from ..model.samples import accuracy
from ..model.wording import count_of
from .answers import drift_of_all, summed_shares, tolerance_of
from .findings import Ruling, wrong
from .problem import Problem
from .rounding import BINARY64, drift
from .values import mean_values

RULE = "forest.out_of_bag"
SLACK = 2.0**-50  # of an accuracy, which is one quotient of whole numbers


def rulings(problem: Problem, truth: Model) -> Iterator[Ruling]:
    dataset, stated, claim = problem.dataset, truth.out_of_bag_accuracy, truth.out_of_bag
    if stated is None and claim is None:
        return
    unseen = [sample.unseen(dataset) for sample in problem.samples]
    if stated is not None:
        true = accuracy(dataset, problem.method.predictor(truth).votes(dataset.data, unseen))
        if true is None or not (
            abs(stated - true) <= SLACK or _is_rounded(stated, problem, truth, unseen)
        ):
            yield wrong(RULE, "wrong accuracy", stated, true)
    if claim is None:
        return
    if not _has_a_row_each(claim, dataset):
        yield Ruling("wrong value", RULE, "wrong answers", "they are not one per row and class")
        return
    said, ends = claim.probabilities, _ends(dataset, truth, unseen)
    if dataset.targets is None:
        what, due = "probabilities", _shares(truth, ends)
        fits = (abs(said - due) <= tolerance_of(problem, truth)).all(axis=1)
    else:
        what, (due, fits) = "prediction", mean_values(problem, truth, ends, said := said[:, 0])
    if len(rows := (~fits & (dataset.weights > 0)).nonzero()[0]):
        lists = said[rows[0]].tolist(), due[rows[0]].tolist()
        yield wrong(RULE, f"wrong out-of-bag {what} of row {rows[0]}", *lists)
    elif claim.score is not None:
        scores = _scores(problem, claim)
        if not any(abs(claim.score - score) <= slack for score, slack in scores):
            kind = "wrong accuracy" if dataset.targets is None else "wrong R^2"
            yield wrong(RULE, kind, claim.score, scores[0][0])


def _ends(dataset: Dataset, truth: Model, unseen: Sequence[Mask]) -> Ints:
    ends = np.full((len(unseen), len(dataset.data)), -1)
    for own, tree, route, rows in zip(ends, truth.trees, truth.routes, unseen, strict=True):
        own[rows] = tree.find(route, dataset.data[rows])
    return ends


def _shares(truth: Model, ends: Ints) -> Floats:
    return np.asarray(summed_shares(truth, ends) / (ends >= 0).sum(axis=0).clip(min=1)[:, None])


def _is_rounded(stated: float, problem: Problem, truth: Model, unseen: Sequence[Mask]) -> bool:
    """Could real weights give this accuracy, whose sums drift and whose close votes go any way?"""
    dataset, e = problem.dataset, drift_of_all(problem)
    if not e:
        return False
    shares, labels = _shares(truth, _ends(dataset, truth, unseen)), dataset.labels
    is_close = shares >= shares.max(axis=1, keepdims=True) - tolerance_of(problem, truth)
    may_be_right = is_close[np.arange(len(labels)), labels]
    least, most = (
        accuracy(dataset, np.where(shares.any(axis=1), labels + ~right, -1)) or 0.0
        for right in (may_be_right & (is_close.sum(axis=1) == 1), may_be_right)
    )
    return least - 2 * e <= stated <= most + 2 * e


def _has_a_row_each(claim: OutOfBag, dataset: Dataset) -> bool:
    return claim.probabilities.shape == (len(dataset.data), dataset.schema.n_classes)


def _answered(problem: Problem, claim: OutOfBag) -> Mask:
    """Not the rows that every tree drew."""
    answered = np.asarray(claim.probabilities.any(axis=1))
    for sample in () if problem.dataset.targets is None else problem.samples:
        answered |= sample.unseen(problem.dataset)  # a value may well be 0
    return answered


def _scores(problem: Problem, claim: OutOfBag) -> list[tuple[float, float]]:
    """Without the rows that every tree drew, and with them; each with how far it may be off."""
    y, subsets = problem.dataset.targets, (_answered(problem, claim), slice(None))
    if y is not None:
        return [_r_squared(y[rows], claim.probabilities[rows, 0]) for rows in subsets]
    right = claim.probabilities.argmax(axis=1) == problem.dataset.labels
    return [(float(right[rows].mean()) if len(right[rows]) else np.nan, SLACK) for rows in subsets]


def _r_squared(y: Floats, predictions: Floats) -> tuple[float, float]:
    """Where the targets do not vary, or their squares overflow, any value will do."""
    if not len(y):
        return np.nan, 0.0
    e = float(drift(len(y), BINARY64))
    with np.errstate(all="ignore"):
        variance = np.var(y - y[0])
        left = np.mean((y - predictions) ** 2) / variance
        slack = 8 * e * (1 + left) + left * (2 * e * abs(y).max()) ** 2 / variance
    return (float(1 - left), float(slack)) if np.isfinite(slack) else (0.0, np.inf)


def unchecked(problem: Problem) -> Iterator[str]:
    dataset, claim = problem.dataset, problem.model.out_of_bag
    if claim is None or not _has_a_row_each(claim, dataset):
        return
    answers, measure, padding = "probabilities", "an accuracy", "votes for the first class"
    if dataset.targets is not None:
        answers, measure, padding = "predictions", "an R^2", "predictions of 0"
    if not dataset.weights.all():
        yield f"the out-of-bag {answers} of rows of weight 0, whose draws leave no trace"
    if claim.score is None:
        return
    (due, _), (padded, slack) = _scores(problem, claim)
    if slack == np.inf:
        yield "the out-of-bag R^2, since the targets have no variance that binary64 can hold"
    elif abs(claim.score - padded) <= slack and due != padded:
        rows = count_of(int((~_answered(problem, claim)).sum()), "row")
        yield (
            f"the out-of-bag score as {measure}: {padded:.4f} is what the library means to give, "
            f"but counts {rows} that every tree drew as {padding}. By "
            f"[{RULE}] it is {'undefined' if np.isnan(due) else f'{due:.4f}'}"
        )
