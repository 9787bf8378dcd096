"""A learner in binary64, as a list of steps. A mistake replaces one or two of them.

The defaults are the rules of the specification. Nothing here decides a verdict.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property, partial
from typing import Literal

import numpy as np

from ...exact.arrays import Box, Floats, Ints, Mask
from ...exact.thresholds import midpoints
from ...model.samples import Sample
from ...spec.answers import vote
from ...spec.boxes import contains
from ...spec.criteria import Criterion
from ...spec.draws import child_key, draw_features
from ...spec.options import Options
from ...spec.splits import AtMost, Test
from ...spec.subsets import order_suffices
from ..problem import Problem
from .cuts import Cuts, Values
from .nodes import Basis, Reached, Sums

SMALL_AMOUNTS = 1e-15, 1e-12, 1e-10, 1e-9, 1e-8, 1e-7, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2


def shares(counts: Floats) -> Floats:
    total = counts.sum(axis=-1, keepdims=True)
    return np.asarray(counts / (total + (total == 0)))


def gini(p: Floats) -> Floats:
    return np.asarray(1 - (p * p).sum(axis=-1))


def entropy(p: Floats) -> Floats:
    return np.asarray(-(p * np.log2(np.where(p > 0, p, 1))).sum(axis=-1))


def mean(node: Reached, sums: Sums, weighted: bool = True) -> Floats:
    """Twice over, in the form of `median`."""
    k, z = np.moveaxis(sums(Basis.MOMENTS, weighted)[..., :2], -1, 0)
    return np.array([node.centre + z / k] * 2)


def median(node: Reached, sums: Sums, weighted: bool = True) -> Floats:
    """The lowest and the highest, along the first axis."""
    running = sums(Basis.TARGETS, weighted).cumsum(axis=-1)
    half = running[..., -1:] / 2
    return np.asarray(node.distinct[np.argmax([running >= half, running > half], axis=-1)])


def cut_box(box: Box, j: int, t: float, side: int) -> Box:
    corners = box[0].copy(), box[1].copy()
    corners[1 - side][j] = t
    return corners


@dataclass(frozen=True)
class Routing:
    """The steps that decide which rows, box and key a node has."""

    sample: Callable[[Problem, int], Sample] = lambda problem, t: problem.samples[t]
    weights: Callable[[Floats], Floats] = lambda weights: weights  # in counts, but not in N
    factors: Callable[[Floats], Floats] = lambda factors: factors  # the rows' real weights
    targets: Callable[[Floats], Floats] = lambda targets: targets
    grows_missing_right: bool = False  # whatever side the split states
    filling: Callable[[Floats], Floats | float] | None = None  # from a column's present values
    other_operator: bool = False
    swaps_children: bool = False
    float32_inputs: bool = False
    float32_thresholds: bool = False
    root_box: Callable[[Box, Floats], Box] = lambda box, data: box
    ignores_given_box: bool = False
    child_box: Callable[[Box, int, float, int], Box] = cut_box
    shrinks_boxes: bool = False
    child_key: Callable[[int, int], int] = child_key


@dataclass(frozen=True)
class Placing:
    """Where the threshold of each cut lies. Several rows give several thresholds; NaN is none."""

    threshold: Callable[[Cuts], Floats] = lambda cuts: midpoints(cuts.a, cuts.b)
    anywhere_in_the_gap: bool = False
    heeds_the_operator: bool = True  # under x < t, it takes b where the threshold would be a


@dataclass(frozen=True)
class Siding:
    """Does a missing value go left, given the children of a node that saw none? None for either."""

    goes_left: Callable[[Reached, Reached], bool] | None = lambda a, b: len(a.rows) > len(b.rows)


@dataclass(frozen=True)
class Scoring:
    """Arrays have a row for each child, and a column for each candidate."""

    impurity: Callable[[Floats], Floats] | None = None  # None leaves a step to the criterion
    weigh: Callable[[Floats, Floats], Floats] = lambda k, impurity: (k * impurity).sum(axis=0)
    weighs_rows: bool = True
    scores_missing: bool = True  # do rows that lack the feature count at its thresholds?
    spread: Callable[[Floats, Floats], Floats] = lambda mean_loss, k: mean_loss
    centre: Callable[[Reached, Sums], Floats] = median  # from which absolute errors are taken
    left_volume: Callable[[Floats, Floats, Floats], Floats] | None = None  # of t, m and M
    volumes: Callable[[Floats, Floats], Floats] = lambda v, width: v
    left_out: Callable[[Floats, float, float], Floats] | None = None  # of k, n and N
    N_is_the_nodes: bool = False
    weigh_errors: Callable[[Floats, Floats], Floats] = lambda k, errors: errors.sum(axis=0)
    counted: Callable[[Reached, Ints, Floats], Floats] | None = None  # by feature and threshold
    order: Callable[[Floats], Floats] = lambda scores: scores  # the lowest wins


@dataclass(frozen=True)
class Counting:
    """The steps that scores and answers share."""

    criterion: Callable[[Criterion], Criterion] = lambda criterion: criterion
    gain_divisor: Callable[[Reached, float], float] = lambda node, due: due
    stored: Callable[[Floats], Floats] = lambda counts: counts
    N: Callable[[Reached], float] = lambda node: node.N
    cancels: bool = False  # its scores have the rounding of the uncentred formulas


@dataclass(frozen=True)
class Stopping:
    """The steps that end growth before any candidate is scored."""

    max_depth: Callable[[int | None], int | None] = lambda limit: limit
    min_samples_split: Callable[[int], int] = lambda limit: limit
    size: Callable[[Reached], float] = lambda node: len(node.rows)
    is_pure: Callable[[Floats], bool] = lambda counts: bool(np.count_nonzero(counts) == 1)
    least_impurity: float | None = None


@dataclass(frozen=True)
class Choosing:
    """The steps that say which candidates compete, and whether the best is taken."""

    min_samples_leaf: Callable[[int], int] = lambda limit: limit
    min_gain: Callable[[float | None], float | None] = lambda limit: limit
    knows_nominal: bool = True
    nominal_splits: Literal["multiway", "subset"] | None = None  # None as asked
    partitions: Callable[[Values], Mask] | None = None  # None for all that can win
    order_suffices: Callable[[Ints | Floats, Options], bool] = order_suffices
    ordering: Callable[[Values], Floats] | None = None  # where one suffices; None by their means
    # From whether poisson is asked for, and whether it is used.
    needs_positive_sums: Callable[[bool, bool], bool] = lambda asked, used: used
    smaller_child: Callable[[Cuts], Floats | Ints] = lambda c: c.rows_smaller
    limits_nominal: bool = True
    limits_only_the_best: bool = False
    breaks_without_a_cut: bool = False
    apart: Callable[[Floats, Floats], Mask] = lambda a, b: a < b
    tried: Callable[[Cuts, Mask, int], Mask] = lambda cuts, legal, min_samples_leaf: legal
    worst_score: float = np.inf
    features_to_try: Callable[[Options, int], int] = Options.features_to_try
    draw: Callable[[list[int], int, Reached], Sequence[int]] | None = lambda usable, D_try, node: (
        draw_features(usable, D_try, node.key)
    )  # None for draws that cannot be repeated
    features: Callable[[list[int], Reached], Sequence[int]] = lambda competing, node: competing
    features_unless_drawn: bool = False  # `features` is passed over where max_features is set
    tolerance: float = 0.0  # of scores, as a share of their size
    margin: float = 0.0  # the same, as an amount
    gain_may_equal: bool = False


@dataclass(frozen=True)
class Pruning:
    """The steps that say what is kept of the grown tree."""

    max_leaf_nodes: Callable[[int | None], int | None] = lambda limit: limit
    priority: Callable[[float, Reached, int], float] = lambda gain, node, turn: gain
    passes_over: bool = True  # a split with too many children, and goes on
    overshoot: bool = False  # it makes such a split
    ccp_alpha: Callable[[float], float] = lambda alpha: alpha
    alpha: Callable[[float, float, float], float] = lambda alpha, N, root_error: alpha  # as applied
    has_its_own_alpha: bool = False  # whichever suits the subject
    added_leaves: Callable[[int], int] = lambda n_children: n_children - 1
    # From what a split gains beyond its price, and its children's worth. It stays if above 0.
    worth: Callable[[float, list[float]], float] = lambda own, below: own + sum(below)


@dataclass(frozen=True)
class Answering:
    """The steps from a grown tree to an answer. Densities are logarithms."""

    query: Callable[[Floats], Floats] = lambda x: x
    fills_queries: bool = False  # as it does the training set
    queries_by_other_operator: bool = False
    compares_queries_in_float32: bool = False
    unseen: Callable[[Test, list[Reached]], int | None] = lambda test, children: None
    # Does a missing value go left, given the split and its children? None to stop there.
    asks_left: Callable[[AtMost, list[Reached]], bool | None] = lambda test, _: test.missing_left
    values_as_asked: bool = False  # by the stated criterion, even if it scores by another
    mean: Callable[[Reached, Sums], Floats] = mean  # a node's value
    median: Callable[[Reached, Sums], Floats] = median  # the same, under absolute_error
    stated_spread: Callable[[Floats, Floats], Floats] = lambda mean_loss, k: mean_loss
    pooled_value: Callable[[Floats, Floats], float] = lambda values, weights: values.mean()
    inside: Callable[[Box, Floats], Mask] = contains
    probabilities: Callable[[Reached, Floats], Floats] = lambda node, counts: shares(counts)
    density: Callable[[float, float, float], float] = lambda k, N, V: k - N - V
    vote: Callable[[list[int]], int] = vote
    pooled: Callable[[Floats], Floats] = lambda trees: trees.mean(axis=0)
    pooled_density: Callable[[Floats], float] = lambda trees: float(
        np.logaddexp.reduce(trees) - np.log(len(trees))
    )
    joint: Callable[[Floats, Floats], Floats] = lambda priors, logs: (
        priors * np.exp(logs - logs.max())
    )
    without_density: Callable[[Floats], Floats] = lambda priors: priors
    written: Callable[[Floats], Floats] = lambda values: values
    credit: Callable[[float, Reached], float] = lambda gain, node: gain
    in_bag_trees_vote: bool = False


@dataclass(frozen=True)
class Learner(Routing, Placing, Siding, Scoring, Counting, Stopping, Choosing, Pruning, Answering):
    @cached_property
    def changes(self) -> dict[str, object]:
        """The steps that depart from the rules."""
        steps = ((name, getattr(self, name)) for name in self.__dataclass_fields__)
        return {name: step for name, step in steps if step != getattr(Learner, name)}

    def departs_in(self, *groups: type) -> bool:
        return any(hasattr(group, name) for group in groups for name in self.changes)

    def joined(self, other: "Learner") -> "Learner":
        return replace(self, **other.changes)  # type: ignore[arg-type]


def trying(which: Callable[[Cuts, Mask], Mask]) -> Learner:
    """One that tries only some of the legal cuts."""
    return Learner(tried=lambda cuts, legal, least: legal & which(cuts, legal))


class Proof(IntEnum):
    """How many bits of evidence it takes to name a mistake."""

    COMMON = 1
    LIKELY = 4
    RARE = 7
    # These two describe more than they explain, so they are named only if no other fits.
    TINY = 2  # a slip so small that chance seldom gives it
    LOOSE = 8


@dataclass(frozen=True, eq=False)
class Mistake:
    cause: str  # it reads on from "explained by"; the forms of one mistake share it
    learner: Learner
    proof: Proof

    @property
    def is_loose(self) -> bool:
        return self.proof in (Proof.TINY, Proof.LOOSE)


def _forms(proof: Proof, cause: str, *learners: Learner) -> list[Mistake]:
    return [Mistake(cause, learner, proof) for learner in learners]


common, likely, rare, tiny, loose = (partial(_forms, proof) for proof in Proof)
