"""The rulings on stated counts, votes, boxes and facts that are not the true ones."""

from collections.abc import Mapping, Sequence

import numpy as np

from ...exact.arrays import Box, Ints
from ...exact.rationals import Amount
from ...exact.rounded import nearest
from ...model.claims import Restated
from ...model.dataset import translate
from ...model.errors import MOST_ITEMS, brief
from ...model.model import Model
from ..rulings import Ruling, by_convention, wrong
from .truth import TrueTree

NEARLY_THE_VOTE = Ruling(
    "rounding",
    "rounding.value",
    "vote within rounding",
    "its class leads only if the weights are added up with rounding",
)


def shown(weight: Amount) -> int | float:
    """A weight as a message has it: 3, and not 3.0."""
    return int(weight) if weight.denominator == 1 and weight <= 2**53 else nearest(weight)


def of_count(stated: float, true: Amount) -> Ruling:
    said = int(stated) if stated.is_integer() and stated <= 2**53 else stated
    return wrong("leaf.counts", "wrong counts", said, shown(true))


def of_counts(stated: Mapping[int, Amount], true: Mapping[int, Amount], order: Ints) -> Ruling:
    """Both are listed in the subject's order of classes, as far as a message shows a list."""
    classes = order[: MOST_ITEMS + 1].tolist()
    said = [shown(stated.get(place, 0)) for place in range(len(classes))]
    return wrong("leaf.counts", "wrong counts", said, [shown(true.get(c, 0)) for c in classes])


def of_class_counts(stated: Sequence[Amount], true: Sequence[Amount]) -> Ruling:
    said = tuple(map(shown, stated))
    return wrong("generative.vote", "wrong class counts", said, tuple(map(shown, true)))


def of_box(stated: Box, true: Box) -> Ruling:
    return wrong("box.root", "wrong root box", np.array(stated).tolist(), np.array(true).tolist())


def of_contradiction(fact: Restated) -> Ruling:
    said = f"{fact.name} is {brief(fact.value)}"
    detail = f"{said}, but {fact.other_name} is {brief(fact.other_value)}"
    return Ruling("wrong value", fact.rule, "contradiction", detail)


def of_vote(model: Model, truth: TrueTree, node: int, stated: object) -> Ruling:
    """A class that ties with the vote, or nearly does, may still pass."""
    classes = model.schema.classes or ()
    counts = truth.counts.of(node)
    vote = truth.counts.majority.item(node)
    weight = counts.get(translate([stated], classes).item(), 0)
    is_tied = weight == counts[vote]
    if is_tied and model.conventions.any_tied_vote:
        return by_convention("any_tied_vote", "leaf.vote")
    if truth.weight_drift[node] and weight / counts[vote] >= 1 - 2 * truth.weight_drift[node]:
        return NEARLY_THE_VOTE
    kind = "tied vote not given to the first" if is_tied else "wrong prediction"
    return wrong("leaf.vote", kind, stated, classes[vote])
