"""Which answers lie further apart than rounding explains.

An answer is link(s), where s is a start plus a leaf's value from each of T trees. Let `size` be the
sum of those terms' magnitudes, and u a side's roundoff. Storing the terms costs at most u size,
and so does each of the T additions, in whatever order. A division or a learning rate costs as
much again. So s is off by less than (T + 4) u size. The link's slope carries that into the answer,
and computing the link adds a few roundings of the answer itself, or of 1 where it gives 1 - p.
A logistic link always gets those of float32, since treelite, for one, takes its softmax so.
"""

from collections import Counter
from typing import NamedTuple

import numpy as np

from ...exact.arrays import Floats, Mask
from ...formats.columns import Cells
from ...model.comparisons import to_float32
from ...model.conventions import BINARY32
from ...model.dataset import translate
from ...model.errors import InputError
from ...model.routes import find_nodes
from ...model.wording import count_of
from .sides import Link, Outputs, Side

UNKNOWN_TREES = 1000  # are assumed, if neither side's can be read
SAMPLE = 1000  # answers, that show a side's precision


class Gaps(NamedTuple):
    """Between two sides' answers, for each row."""

    in_numbers: Mask
    in_label: Mask
    at_tie: Mask  # the labels differ, but rounding may decide between them
    largest: float  # of the differences that rounding explains


def aligned(source: Outputs, export: Outputs) -> tuple[Outputs, Outputs]:
    """With the same columns in the same order, and labels on both sides if the export has any."""
    if {source.numbers.shape[1], export.numbers.shape[1]} == {1, 2} and (
        source.classes or export.classes
    ):
        source, export = _with_both_classes(source), _with_both_classes(export)
    due, given = source.numbers.shape[1], export.numbers.shape[1]
    if due != given and export.labels is None:
        raise InputError(
            f"it gives {count_of(given, 'number')} for a row, where the source gives {due}"
        )
    if due != given:  # a classifier cannot have been meant otherwise, so it is wrong
        export = export._replace(numbers=np.full(source.numbers.shape, np.nan))
    elif source.classes and export.classes:  # a class that the export lacks gets NaN
        padded = np.pad(export.numbers, [(0, 0), (0, 1)], constant_values=np.nan)
        export = export._replace(numbers=padded[:, translate(source.classes, export.classes)])
    classes = source.classes or export.classes or range(due)
    if source.labels is None and export.labels is not None:
        source = source._replace(labels=np.array(classes, object)[source.numbers.argmax(axis=1)])
    return source._replace(classes=classes), export


def _with_both_classes(outputs: Outputs) -> Outputs:
    """A booster may give the second class's probability alone."""
    p = outputs.numbers
    return outputs._replace(numbers=np.hstack([1 - p, p])) if p.shape[1] == 1 else outputs


def roundoff(side: Side, numbers: Floats) -> float:
    """A side that cannot be read is taken to use float32 if its answers have no more digits."""
    last = numbers[:: len(numbers) // SAMPLE + 1, -1]
    is_short = (to_float32(last) == last) | ([float(f"{x:.9g}") for x in last] == last)
    return float(BINARY32 if is_short.all() and not side.members else side.conventions.u)


def _slope(link: Link, answers: Floats) -> Floats | float:
    """The most that an answer moves, if each score moves by 1."""
    match link:
        case "identity":
            return 1.0
        case "logistic":
            return 2 * answers * abs(1 - answers)
        case "exp":
            return answers
        case "square":
            return 2 * np.sqrt(answers)


def _drift(side: Side, rows: Cells, answers: Floats) -> Floats:
    """For each row, (T + 4) size, for the score where that is largest."""
    if not side.members:
        return np.full(len(rows), UNKNOWN_TREES * answers.max(initial=0))
    data = side.seen_rows(rows)
    n_trees = Counter(member.score for member in side.members)
    sizes = {score: np.full(len(rows), float(side.start)) for score in n_trees}
    for route, (_, values, score) in zip(side.routes, side.members, strict=True):
        magnitudes = abs(values).reshape(len(values), -1).sum(axis=1)
        sizes[score] += magnitudes[find_nodes(route, data)]
    # A sum is never larger than its terms, so this counts only where leaves are not constants.
    least = answers.max(axis=1) * (side.link == "identity")
    return np.asarray(np.max([(n_trees[k] + 4) * np.maximum(sizes[k], least) for k in sizes], 0))


def gaps(guide: Side, u: float, rows: Cells, source: Outputs, export: Outputs) -> Gaps:
    """`guide` is the side whose trees are read, and u is the sum of both sides' roundoffs."""
    due, given = source.numbers, export.numbers
    are_same = (due == given) | (np.isnan(due) & np.isnan(given))
    with np.errstate(invalid="ignore"):
        distance = np.where(are_same, 0, abs(due - given))
    answers = abs(np.where(np.isfinite(due), due, 0))
    is_logistic = guide.link == "logistic"
    scale = np.maximum(answers, is_logistic or source.labels is not None)
    tolerance = 4 * max(u, float(BINARY32) * is_logistic) * scale
    is_relabelled: Mask = np.zeros(len(rows), bool)
    if export.labels is not None:
        is_relabelled = np.asarray(source.labels != export.labels.astype(object))

    # Only the rows that are still in doubt need to be sent down the trees.
    doubtful = (distance > tolerance).any(axis=1) | is_relabelled
    drift = _drift(guide, rows[doubtful], answers[doubtful])
    tolerance[doubtful] += u * drift[:, None] * _slope(guide.link, answers[doubtful])
    is_within = distance <= tolerance

    at_tie = np.zeros(len(rows), bool)
    if export.labels is not None:
        chosen = translate(export.labels.tolist(), source.classes or ())
        lead = due.max(axis=1) - due[np.arange(len(rows)), chosen]
        # Where both state the very same shares, no rounding has broken the tie.
        is_rounded = ~are_same.all(axis=1) | (guide.link != "identity")
        at_tie = is_relabelled & is_rounded & (chosen >= 0) & (lead <= 2 * tolerance.max(axis=1))
    largest = float(distance[is_within].max(initial=0))
    return Gaps(~is_within.all(axis=1), is_relabelled & ~at_tie, at_tie, largest)
