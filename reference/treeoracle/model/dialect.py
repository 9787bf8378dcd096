"""Where a library's boosting departs from the rules. Only its adapter can say so, never a file."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from ..exact.arrays import Floats, Ints, Mask


class ValueSums(NamedTuple):
    """(nodes, values): the sums for each value of a nominal feature. An absent value has zeros."""

    G: Floats
    H: Floats
    n_rows: Floats
    G_doubt: Floats  # how far the library's own may be from these
    H_doubt: Floats
    own: Mask  # the values that the node's split sends left, if it is on this feature


class Partitions(NamedTuple):
    """Those that a library may have tried in some nodes."""

    node: Ints  # of each partition, as a row of the `ValueSums`
    sides: Mask  # (partitions, values): the values of one child
    is_sure: Mask  # did it try this one, however its sums rounded?


class BinnedCuts(NamedTuple):
    """The cuts of some nodes, for a library that estimates a child's rows from its hessians."""

    # For each cut:
    feature: Ints
    missing_left: Mask
    has_missing: Mask  # it sends missing values right, and they have a hessian above 0
    n_rows: Ints  # of its node
    # For each bin of each feature of each node, its share of the node's H times the node's rows:
    estimates: Floats
    # Given a whole number for each of those bins, their sums on the left and the right of each cut.
    sides: Callable[[Ints], tuple[Ints, Ints]]


# It says which cuts may have enough rows in both children, and which surely have.
RowCounter = Callable[[BinnedCuts], tuple[Mask, Mask]]


@dataclass(frozen=True)
class Dialect:
    """docs/validate/specification.md says exactly what each field changes."""

    name: str = ""  # under which a report lists it; the rules themselves have none
    hessian_factor: float = 1.0
    least_hessian: float = 0.0  # what it may add to a row's, lest a divisor be 0
    adds_in_float32: bool = False  # its scores, in the rules' order; its sums are binary64
    first_order: bool = False  # splits are chosen with h = 1, and only values take the true h
    root_counts_as_zero: bool = False  # the gain of a root's split lacks the root's own term
    start_in_leaves: bool = False  # the adapter took the initial scores out of the first round
    drops_features: bool = False  # below a node in which they have no split that gains enough
    level_by_level: bool = False  # max_leaf_nodes are spent in that order
    prunes_upwards: bool = False  # a split that gains too little stays, if one below it stays
    extra_l2: Mapping[int, float] = field(default_factory=dict)  # in the children, by feature
    printed: float = 0.0  # the relative error with which it states gains and hessians
    blur: float = 0.0  # that of its parameters, which counts as one more rounding of each g and h
    # The value of tree t if it has no split, given t, its H and the value by the rules.
    lone_root: Callable[[int, float, float], float] | None = None
    partitions: Callable[[int, ValueSums], Partitions] | None = None  # of feature j
    row_counter: RowCounter | None = None  # with one, `partitions` must count rows as well
