"""The ruling on how one tree was pruned."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from ...exact.arrays import Ints, Mask
from ...model.conventions import Conventions
from ...model.pruning import kept_splits, worthwhile
from ...model.shape import Shape
from ...model.subtrees import with_leaves
from ...spec.options import Options
from ..examine import LEAF_EXCUSES
from ..findings import Ruling, by_convention
from ..problem import Problem
from .cost import COST, CutBranches, Fault, kept_too_long, least_worth
from .offers import Offers
from .order import ORDER, OrderSearch, not_split, out_of_turn
from .regrowth import Unpruned, regrow

UNKNOWN_DRAWS = (
    "whether ccp_alpha cut a branch that only its later splits made worth keeping, since the "
    "features drawn there are unknown; state the tree before pruning, under `grown`"
)
TIED = "tied pruning", "it needs a tie to be broken in another way than the canonical one"
NEARLY = "pruning within rounding", "exact gains give another tree, by less than rounding can hide"


class PruningChecks:
    """Of a tree whose splits are legal, and whose leaves are no more than `max_leaf_nodes`.

    `own` marks its splits in the unpruned tree, and `options` say which rules lie between the two.
    """

    def __init__(self, unpruned: Unpruned, own: Mask, options: Options, is_stated: bool) -> None:
        self.unpruned, self.own, self.options, self.is_stated = unpruned, own, options, is_stated
        self.shape = with_leaves(unpruned.tree.shape, own)
        self.alpha, self.most = options.ccp_alpha, options.max_leaf_nodes
        self.room = (
            math.inf if self.most is None else self.most - 1 - int((self.shape.fan - 1)[own].sum())
        )
        self.first, self.canonical = kept_splits(unpruned.gains, options, unpruned.bounds)
        children = np.append(self.shape.child, 0)
        self.leaves: Ints = np.sort(
            children[~own[children] & ~unpruned.tree.shape.is_leaf[children]]
        )
        self.unchecked: set[str] = set()
        if unpruned.draws_unknown and self.alpha and self.room and len(self.leaves):
            self.unchecked.add(UNKNOWN_DRAWS)

    @staticmethod
    def regrowing(problem: Problem, t: int) -> "PruningChecks":
        """Without `ccp_alpha` nothing was grown that is not there, so one step shows all."""
        options, shape = problem.model.options, problem.model.trees[t].shape
        if options.ccp_alpha and (options.max_leaf_nodes or 0) >= len(problem.samples[t].rows):
            options = replace(options, max_leaf_nodes=None)  # since it can never bind
        room = (options.max_leaf_nodes or math.inf) - int(shape.is_leaf.sum())
        unpruned = regrow(problem, t, 1 + room if options.ccp_alpha else 1)
        own = np.zeros(len(unpruned.route), bool)
        own[: len(shape)] = ~shape.is_leaf
        return PruningChecks(unpruned, own, options, is_stated=False)

    @property
    def n_cut(self) -> int:
        """How many of the leaves best-first growth had split."""
        return int(self.first[self.leaves].sum())

    def rulings(self) -> list[Fault]:
        """Its faults or else, unless it is the canonical tree, what it needs in order to pass."""
        differing = (self.own != self.canonical).nonzero()[0]
        if len(differing) == 0:
            return []
        conventions = self.unpruned.problem.model.conventions
        faults, unchecked = self._faults(conventions)
        self.unchecked |= unchecked
        if faults:
            return faults
        node = int(differing[np.isin(differing, [0, *self.shape.child])][0])
        rule = ORDER if not self.alpha or (self.own & ~self.first).any() else COST
        return [(node, self._excuse(conventions, rule))]

    def _excuse(self, conventions: Conventions, rule: str) -> Ruling:
        """Allow exact ties first, then rounding, and then one more convention at a time."""
        if self.unpruned.draws_unknown:
            return by_convention("features_unknown", rule)
        if not self._faults(None)[0]:
            return Ruling("tied", rule, *TIED)
        allowed = Conventions()
        ruling = Ruling("rounding", "rounding.pruning", *NEARLY)
        for name in (*LEAF_EXCUSES, "min_gain_inclusive", "pruned"):
            if value := getattr(conventions, name):
                if not self._faults(allowed)[0]:
                    break
                allowed, ruling = allowed.changed({name: value}), by_convention(name, rule)
        return ruling

    def _faults(self, allowed: Conventions | None) -> tuple[list[Fault], set[str]]:
        """For a build with these conventions, and what could not be settled."""
        offers, faults, unchecked = Offers(self.unpruned, allowed), list[Fault](), set[str]()
        if self.alpha:
            faults += kept_too_long(offers, self.shape, ~self._worthwhile(self.shape), self.alpha)
        if allowed is not None and allowed.pruned:
            return faults, unchecked
        if self.most is None:
            cut = CutBranches(offers, self._of_unpruned, self.alpha)
            doubtful = self.leaves[self._of_unpruned[self.leaves]].tolist()
            faults += cut.as_stated(doubtful) if self.is_stated else cut.under_any_ties(doubtful)
            return faults, cut.unchecked
        faults += self._order(offers)
        if not faults and self._needs_search(offers):
            search = OrderSearch(offers, self.shape, self.most, self.alpha)
            return search.faults(), search.unchecked
        return faults, unchecked

    def _worthwhile(self, shape: Shape) -> Mask:
        return worthwhile(shape, self.unpruned.gains, self.unpruned.bounds, self.alpha)

    @cached_property
    def _of_unpruned(self) -> Mask:
        return self._worthwhile(self.unpruned.tree.shape)

    def _order(self, offers: Offers) -> Iterator[Fault]:
        """All that can go wrong if splits have two children and `ccp_alpha` cut nothing."""
        may_be_cut, forgone = bool(self.alpha and self.room), {}
        for leaf in self._may_be_out_of_turn.tolist():
            bud = offers.of_leaf(leaf)
            if bud.may_stop or not bud.weakest:
                continue
            if may_be_cut and not all(least_worth(offer, self.alpha) > 0 for offer in bud.weakest):
                continue
            gain, added = min(o.low for o in bud.weakest), max(o.added for o in bud.weakest)
            if added <= self.room and not self.alpha:
                reason = f"max_leaf_nodes is {self.most}, which leaves room for {self.room} more"
                yield not_split(leaf, gain, reason)
            elif added == 1:
                forgone[leaf] = gain
        if forgone:
            yield from out_of_turn(offers.range_of, self.shape, forgone)

    @property
    def _may_be_wide(self) -> bool:
        """Can a split have more than two children?"""
        return bool(self.options.nominal) and self.options.is_multiway

    @cached_property
    def _may_be_out_of_turn(self) -> Ints:
        """The leaves. In a full tree, not those that need gain no more than its weakest split.

        If splits may be wide, `OrderSearch` counts on every leaf having been searched.
        """
        least = float(self.unpruned.bounds[0][self.own].min(initial=np.inf))
        if self.room or self._may_be_wide or not (0 < least < np.inf and len(self.leaves)):
            return self.leaves
        return self.leaves[~self.unpruned.may_gain_at_most(self.leaves, least)]

    def _needs_search(self, offers: Offers) -> bool:
        buds = map(offers.of_leaf, self.leaves.tolist() if self._may_be_wide else ())
        is_wide = (offer.added > 1 for bud in buds for offer in bud.weakest)
        return bool(self.alpha and self.room) or any(is_wide)
