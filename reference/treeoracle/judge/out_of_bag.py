"""Checking what a forest states of the rows that its trees did not draw [forest.out_of_bag]."""

from collections.abc import Iterator

import numpy as np

from ..model.claims import OutOfBag
from ..model.dataset import Dataset
from ..model.model import Model
from ..model.samples import accuracy
from ..model.wording import count_of
from .answers import summed_shares, tolerance_of
from .claims import wrong
from .findings import Ruling
from .problem import Problem

RULE = "forest.out_of_bag"
SLACK = 2.0**-50  # of an accuracy, which is one quotient of whole numbers


def rulings(problem: Problem, truth: Model) -> Iterator[Ruling]:
    dataset, stated, claim = problem.dataset, truth.out_of_bag_accuracy, truth.out_of_bag
    if stated is None and claim is None:
        return
    unseen = [sample.unseen(dataset) for sample in problem.samples]
    if stated is not None:
        true = accuracy(dataset, problem.method.predictor(truth).votes(dataset.data, unseen))
        if true is None or abs(stated - true) > SLACK:
            yield wrong(RULE, "wrong accuracy", stated, true)
    if claim is None:
        return
    if not _has_a_row_each(claim, dataset):
        yield Ruling("wrong value", RULE, "wrong answers", "they are not one per row and class")
        return
    ends = np.full((len(unseen), len(dataset.data)), -1)
    for own, tree, route, rows in zip(ends, truth.trees, truth.routes, unseen, strict=True):
        own[rows] = tree.find(route, dataset.data[rows])
    shares = summed_shares(truth, ends) / np.sum(unseen, axis=0).clip(min=1)[:, None]
    fits = (abs(claim.probabilities - shares) <= tolerance_of(truth)).all(axis=1)
    if len(rows := (~fits & (dataset.weights > 0)).nonzero()[0]):
        lists = claim.probabilities[rows[0]].tolist(), shares[rows[0]].tolist()
        yield wrong(RULE, f"wrong out-of-bag probabilities of row {rows[0]}", *lists)
    elif claim.score is not None:
        scores = _scores(claim, dataset)
        if not any(abs(claim.score - score) <= SLACK for score in scores):
            yield wrong(RULE, "wrong accuracy", claim.score, scores[0])


def _has_a_row_each(claim: OutOfBag, dataset: Dataset) -> bool:
    return claim.probabilities.shape == (len(dataset.data), dataset.schema.n_classes)


def _scores(claim: OutOfBag, dataset: Dataset) -> tuple[float, float]:
    """Without the rows that every tree drew, and with them as votes for the first class."""
    right = claim.probabilities.argmax(axis=1) == dataset.labels
    answered = right[claim.probabilities.any(axis=1)]
    return float(answered.mean()) if len(answered) else np.nan, float(right.mean())


def unchecked(problem: Problem) -> Iterator[str]:
    dataset, claim = problem.dataset, problem.model.out_of_bag
    if claim is None or not _has_a_row_each(claim, dataset):
        return
    if not dataset.weights.all():
        yield "the out-of-bag probabilities of rows of weight 0, whose draws leave no trace"
    due, padded = _scores(claim, dataset)
    if claim.score is not None and abs(claim.score - padded) <= SLACK and due != padded:
        rows = count_of(int((~claim.probabilities.any(axis=1)).sum()), "row")
        yield (
            f"the out-of-bag score as an accuracy: {padded:.4f} is what the library means to give, "
            f"but counts {rows} that every tree drew as votes for the first class. By "
            f"[{RULE}] it is {'undefined' if np.isnan(due) else f'{due:.4f}'}"
        )
