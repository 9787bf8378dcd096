"""What a LightGBM model does not record about its training, and what each of those explains."""

from collections.abc import Iterator, Sequence

import numpy as np

from ...exact.arrays import Floats
from ...model.model import Model
from ..boosting import assumptions
from ..export import Assumption, under_rules

OTHER_ROWS = Assumption(
    "the splits. Their bins were taken to be those of these rows, but its features have other "
    "ranges, as after lightgbm.cv or with a reference Dataset",
    under_rules("boosting.bins", "split.min_samples_leaf", *assumptions.CHOICES),
)


def of_rows(infos: Sequence[str], data: Floats) -> Iterator[Assumption]:
    """Does the model record a value beyond those of these rows? It counts 0 in, too."""
    if any(
        float(end) and not np.fmin.reduce(x) <= float(end) <= np.fmax.reduce(x)
        for info, x in zip(infos, data.T, strict=True)
        if info.startswith("[")
        for end in info.strip("[]").split(":")
    ):
        yield OTHER_ROWS


def of_training(
    whole: Model, rates: Sequence[float], asked: int, may_have_margin: bool
) -> Iterator[Assumption]:
    """`rates` are those that its trees record, and it was `asked` for so many rounds."""
    K = len(whole.initial_scores or ())
    is_continued = len(rates) > asked * K
    if is_continued or len({*rates[K:]} - {1}) > 1:
        yield assumptions.SAME_RATE
    yield assumptions.same_parameters(is_continued)
    if may_have_margin:
        yield assumptions.no_margin(whole)
