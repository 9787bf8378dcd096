"""Which answers lie further apart than rounding explains.

An answer is link(s), where s is a start plus a leaf's value from each of T trees. Let `size` be |s|
plus those values' magnitudes. No term and no partial sum is larger, in whatever order they are
added. So with u for a side's roundoff, each of the T additions costs at most u size. Storing the
terms, a division and a learning rate cost as much again, and s is off by less than (T + 4) u size.

The link's slope carries that into the answer. Computing the link adds a few roundings of the answer
itself, or of 1 where it gives 1 - p. A logistic link always gets those of float32, since treelite,
for one, takes its softmax so.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...exact.arrays import Floats, Mask
from ...formats.columns import Cells
from ...model.comparisons import to_float32
from ...model.conventions import BINARY32
from ...model.dataset import translate
from ...model.errors import InputError
from ...model.wording import count_of
from .sides import Outputs, Side

SINGLE = float(BINARY32)
UNKNOWN_TREES = 1000  # are assumed, if neither side's can be read
SAMPLE = 1000  # answers, that show a side's precision


class Gaps(NamedTuple):
    """Between two sides' answers, for each row."""

    in_numbers: Mask
    in_label: Mask  # alone
    at_tie: Mask  # the labels differ, but rounding may decide between them
    in_print: Mask  # the numbers differ, but too few of their digits were printed to be sure
    largest: float  # of the differences that rounding explains


def aligned(sides: Sequence[Side], source: Outputs, export: Outputs) -> tuple[Outputs, Outputs]:
    """With the same columns in the same order, and labels on both sides if the export has any.

    A bare booster knows no labels, so its likeliest class gets the export's name for that column.
    """
    has_classes = any(side.link == "logistic" or side.classes for side in sides)
    if has_classes or source.classes or export.classes:
        source = _with_both_classes(source, export)
        export = _with_both_classes(export, source)
    due = source.numbers.shape[1]
    given = export.numbers.shape[1]
    if due != given and export.labels is None:
        raise InputError(
            f"it gives {count_of(given, 'number')} for a row, where the source gives {due}"
        )
    if due != given:  # a classifier cannot have been meant otherwise, so it is wrong
        return source, Outputs(np.full(source.numbers.shape, np.nan))
    if source.classes and export.classes:  # a class that the export lacks gets NaN
        padded = np.pad(export.numbers, [(0, 0), (0, 1)], constant_values=np.nan)
        export = export._replace(numbers=padded[:, translate(source.classes, export.classes)])
    classes = source.classes or export.classes or sides[1].classes or range(due)
    if source.labels is None and export.labels is not None:
        source = source._replace(labels=np.array(classes, object)[source.numbers.argmax(axis=1)])
    return source._replace(classes=classes), export


def _with_both_classes(outputs: Outputs, other: Outputs) -> Outputs:
    """A booster may give the second class's probability alone."""
    p = outputs.numbers
    is_alone = p.shape[1] == 1 and other.numbers.shape[1] == 2
    return outputs._replace(numbers=np.hstack([1 - p, p])) if is_alone else outputs


def roundoff(side: Side, numbers: Floats) -> float:
    """A side that cannot be read is taken to use float32 if its answers have no more digits."""
    last = numbers[:: len(numbers) // SAMPLE + 1, -1]
    is_short = (to_float32(last) == last) | ([float(f"{x:.9g}") for x in last] == last)
    return SINGLE if is_short.all() and not side.members else float(side.conventions.u)


def _drift(side: Side, rows: Cells, answers: Floats) -> Floats:
    """For each answer, (T + 4) size times the link's slope, by the score with the most."""
    if not side.members:
        return np.full(answers.shape, UNKNOWN_TREES * answers.max(initial=0))
    n_trees = np.bincount([member.score for member in side.members])
    magnitudes = np.zeros((len(n_trees), len(rows)))
    for member, values in zip(side.members, side.terms(rows), strict=True):
        magnitudes[member.score] += abs(values).sum(axis=1)
    match side.link:
        case "identity":
            score = answers
            slope = np.ones(1)
        case "logistic":
            score = np.log(answers / (1 - answers))
            slope = 2 * answers * abs(1 - answers)
        case "exp":
            score = np.log(answers)
            slope = answers
        case "square":
            score = np.sqrt(answers)
            slope = 2 * score
    size = magnitudes.max(axis=0)[:, None] + abs(np.where(np.isfinite(score), score, 0))
    return np.asarray((n_trees.max() + 4) * size * slope)


@np.errstate(all="ignore")
def gaps(guide: Side, u: float, rows: Cells, source: Outputs, export: Outputs) -> Gaps:
    """`guide` is the side whose trees are read, and u is the sum of both sides' roundoffs."""
    due = source.numbers
    given = export.numbers
    are_same = np.isclose(due, given, 0, 0, equal_nan=True)
    distance = np.where(are_same, 0, abs(due - given))
    answers = abs(np.where(np.isfinite(due), due, 0))
    is_logistic = guide.link == "logistic"
    is_relabelled: Mask = np.zeros(len(rows), bool)
    at_tie = np.zeros(len(rows), bool)
    if export.labels is not None:
        is_relabelled = np.asarray(source.labels != export.labels.astype(object))
    scale = np.maximum(answers, is_logistic or source.labels is not None)
    tolerance = 4 * max(u, SINGLE * is_logistic) * scale
    # Only the rows that are still in doubt need to be sent down the trees.
    doubtful = (distance > tolerance).any(axis=1) | is_relabelled
    tolerance[doubtful] += u * _drift(guide, rows[doubtful], answers[doubtful])
    tolerance += np.minimum(export.grain, SINGLE * scale)
    is_within = distance <= tolerance
    in_numbers = ~(distance <= tolerance + export.grain).all(axis=1)

    if export.labels is not None:
        is_relabelled &= ~in_numbers
        chosen = translate(export.labels.tolist(), source.classes or ())
        lead = due.max(axis=1) - due[np.arange(len(rows)), chosen]
        # Where both state the very same shares, no rounding has broken the tie.
        is_rounded = ~are_same.all(axis=1) | is_logistic
        at_tie = is_relabelled & is_rounded & (chosen >= 0) & (lead <= 2 * tolerance.max(axis=1))
    in_print = ~is_within.all(axis=1) & ~in_numbers
    largest = distance[is_within].max(initial=0)
    return Gaps(in_numbers, is_relabelled & ~at_tie, at_tie, in_print, largest)
