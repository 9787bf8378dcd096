"""The known mistakes in the scores and values of regression trees."""

from collections.abc import Iterator
from functools import partial
from itertools import permutations

import numpy as np

from ...exact.arrays import Floats
from ...model.conventions import to_float32
from ...spec.criteria import CRITERIA
from .learner import Learner, Mistake, common, likely, mean, median, rare, tiny
from .nodes import Reached, Sums
from .score_mistakes import exchanged

PURITY = "taking a node for pure if its impurity is below a fixed amount (see least_impurity)"
PURE_TOO_SOON = common(PURITY, Learner(least_impurity=2**-52))


IN_THE_SCORE_ONLY = Learner(values_as_asked=True, needs_positive_sums=lambda asked, used: asked)


def _sample_variance(variance: Floats, k: Floats) -> Floats:
    return np.where(k > 1, variance * k / (k - 1), variance)


def _median_of_distinct(node: Reached, sums: Sums) -> Floats:
    return median(node, lambda basis, weighted: np.sign(sums(basis, weighted)))


def of_regression() -> Iterator[Mistake]:
    criteria = [criterion for criterion in CRITERIA.values() if criterion.kind == "regression"]
    for asked, used in permutations(criteria, 2):
        forms = common if used.name == "squared_error" else likely
        yield from forms(
            f"the criterion being {used.name}, not {asked.name}",
            exchanged(asked, used),
            exchanged(asked, used).joined(IN_THE_SCORE_ONLY),
        )
    for cause, spread in (
        ("the sample variance, which divides by n - 1", _sample_variance),
        ("the standard deviation in place of the variance", lambda loss, k: np.sqrt(abs(loss))),
        ("the sum of the errors in place of their mean", lambda loss, k: loss * k),
    ):
        yield from likely(
            cause,
            Learner(spread=spread),
            Learner(spread=spread, stated_spread=spread),
            Learner(stated_spread=spread),
        )
    for cause, centre in (
        ("the mean in place of the median", mean),
        ("a median that ignores the weights", partial(median, weighted=False)),
        ("a median that ignores how often a target occurs", _median_of_distinct),
    ):
        yield from likely(
            cause,
            Learner(median=centre),
            Learner(median=centre, centre=centre),
            Learner(centre=centre),
        )
    yield from likely("the median in place of the mean", Learner(mean=median))
    yield from likely(
        "a mean that ignores the weights", Learner(mean=partial(mean, weighted=False))
    )
    yield from likely(
        "allowing a child whose targets are all 0", Learner(needs_positive_sums=lambda *_: False)
    )
    yield from likely(
        PURITY, *(Learner(least_impurity=g) for g in (1e-12, 1e-10, 1e-9, 1e-8, 1e-7))
    )
    yield from likely("rounding the targets to float32", Learner(targets=to_float32))
    yield from likely("targets that are cut to whole numbers", Learner(targets=np.trunc))
    yield from rare(
        "an impurity that is twice too large",
        Learner(gain_divisor=lambda node, due: due / 2, stated_spread=lambda loss, k: 2 * loss),
    )
    yield from tiny(
        "uncentred sums that cancel, or sums got by subtraction (see cancellation)",
        Learner(cancels=True),
    )
    yield from likely(
        "the trees' values summed, not averaged", Learner(pooled_value=lambda v, k: v.sum())
    )
    yield from rare(
        "the median of the trees' values, not their mean",
        Learner(pooled_value=lambda v, k: float(np.median(v))),
    )
    yield from rare(
        "the trees' values weighted by the size of their leaves",
        Learner(pooled_value=lambda v, k: np.dot(v, k) / k.sum()),
    )
