"""The ruling on how one tree was pruned."""

import math
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ...model.conventions import Conventions
from ...model.traversal import generations, path_to
from ...spec.node import Stop
from ...spec.pruning.cost_complexity import splits_from_below
from ..rule.allowances.allowance import steps
from ..rule.examination import LEAF_EXCUSES, some_draw_explains
from ..rule.nodes import NodeRulings
from ..rulings import Objection, Ruling, Tally, by_convention, justified
from .cost import COST, CutBranches, Fault, cut_too_soon, kept_too_long, least_worth
from .grown import Grown
from .offers import Offers
from .order import ORDER, OrderSearch, not_split, out_of_turn

UNKNOWN_DRAWS = (
    "whether ccp_alpha cut a branch that only its later splits made worth keeping, since the "
    "features drawn there are unknown; state the tree before pruning, under `grown`"
)
WRONG_SPLITS = "how a tree with a wrong split was pruned"
UNKNOWN_CUTS = "which leaves max_leaf_nodes or ccp_alpha should leave, as their draws are unknown"
BY_TIES = 0.1  # of a tree's splits
TIED = "tied pruning", "it needs a tie to be broken in another way than the canonical one"
NEARLY = "pruning within rounding", "exact gains give another tree, by less than rounding can hide"


def of_pruning(
    rulings: NodeRulings, tally: Tally, unchecked: set[str], undecided: set[str]
) -> Iterator[Objection]:
    """For the trees of a batch, where the subject does not state what it cut."""
    batch = rulings.batch
    most = batch.options.max_leaf_nodes
    # Whoever could have stated what `ccp_alpha` cut, and did not, gets no verdict on it.
    # A library's model cannot.
    is_lost = batch.options.ccp_alpha and not batch.problem.can_state_grown
    unknown = unchecked if is_lost else undecided
    for t, root in zip(batch.members, batch.first.tolist(), strict=False):
        n_leaves = int(batch.problem.model.trees[t].shape.is_leaf.sum())
        if rulings.is_pruned[root] and t in rulings.wrong_trees:
            unchecked.add(WRONG_SPLITS)
        if most is not None and n_leaves > most:
            detail = f"it has {n_leaves} leaves, but max_leaf_nodes is {most}"
            yield Objection(t, 0, Ruling("wrong value", ORDER, "too many leaves", detail))
        elif batch.conventions.random_thresholds:
            if rulings.is_waiting[rulings.walk.tree == t].any():
                (unknown if batch.options.ccp_alpha else unchecked).add(UNKNOWN_CUTS)
        elif rulings.is_pruned[root] and t not in rulings.wrong_trees:
            checks = PruningChecks.regrowing(rulings, t)
            faults = checks.rulings()
            # Nor can it show how it broke its ties, which move a few of a large tree's splits.
            is_near = len(checks.canonical - checks.own) <= len(checks.own) * BY_TIES
            (unknown if is_near else undecided).update(checks.undecided)
            if checks.grown.draws_unknown and checks.alpha and checks.room and checks.leaves:
                unknown.add(UNKNOWN_DRAWS)
            recount(tally, rulings.waiting, faults, checks.cut)
            yield from (Objection(t, checks.grown.top[node], ruling) for node, ruling in faults)


def recount(tally: Tally, waiting: Ruling, faults: list[Fault], cut: set[int]) -> None:
    """Of the waiting leaves, count those that are premature, and those that `ccp_alpha` left."""
    premature = {node for node, ruling in faults if ruling.verdict == "premature"}
    rulings = Ruling("premature", waiting.rule), justified(Stop.CCP_ALPHA)
    for ruling, leaves in zip(rulings, (premature, cut - premature), strict=True):
        n = min(len(leaves), tally[True, waiting])
        tally[True, waiting] -= n
        tally[True, ruling] += n


class PruningChecks:
    """Of a tree whose splits are legal, and whose leaves are no more than `most`.

    `own` has its splits in the grown tree, from which `most` and `alpha` are to lead to it.
    """

    def __init__(
        self, grown: Grown, own: set[int], most: int | None, alpha: float, is_stated: bool
    ) -> None:
        self.grown = grown
        self.own = own
        self.most = most
        self.alpha = alpha
        self.is_stated = is_stated
        self.room = math.inf if most is None else most - int(grown.shape.is_leaf.sum())
        nodes = [0, *(child for node in own for child in grown.children(node))]
        self.nodes = sorted(nodes)
        self.leaves = [node for node in self.nodes if node not in own and grown.children(node)]
        self.first = grown.best_first(most)
        self.undecided: set[str] = set()
        self._may_be_wide = grown.rulings.options.has_wide_splits

    @staticmethod
    def regrowing(rulings: NodeRulings, t: int) -> "PruningChecks":
        """Without `ccp_alpha` nothing was grown that is not there, so one step shows all."""
        options = rulings.options
        grown = Grown(rulings, t)
        most = options.max_leaf_nodes
        if options.ccp_alpha and (most or 0) >= rulings.walk.n_rows[grown.first]:
            most = None  # since it can never bind
        if options.ccp_alpha:
            grown.grow_on(1 + (most or math.inf) - int(grown.shape.is_leaf.sum()))
        elif options.has_wide_splits:
            grown.grow_on(1)
        else:
            grown.split_the_waiting_in_two()
        own = set(np.flatnonzero(~grown.shape.is_leaf).tolist())
        return PruningChecks(grown, own, most, options.ccp_alpha, is_stated=False)

    @property
    def cut(self) -> set[int]:
        """The leaves that best-first growth had split, so that `ccp_alpha` left them."""
        return self.first.intersection(self.leaves) if self.alpha else set()

    @cached_property
    def canonical(self) -> set[int]:
        """The splits that the rules keep, if ties are broken as they say."""
        if not self.alpha:
            return self.first
        return set(splits_from_below(0, self.grown.within(self._worthwhile)))

    def rulings(self) -> list[Fault]:
        """Its faults or else, unless it is the canonical tree, what it needs in order to pass."""
        if self.grown.batch.problem.model.dialect.level_by_level:
            return list(self._level_by_level())
        canonical = self.canonical
        if canonical == self.own:
            return []
        faults, undecided = self._faults(self.grown.batch.conventions)
        self.undecided |= undecided
        if faults:
            return faults
        node = next(node for node in self.nodes if (node in canonical) != (node in self.own))
        return [(node, self._excuse(ORDER if not self.alpha or self.own - self.first else COST))]

    def _excuse(self, rule: str) -> Ruling:
        """Allow exact ties first, then rounding, and then one more convention at a time."""
        if self.grown.draws_unknown and not self.is_stated:
            return by_convention("features_unknown", rule)
        if not self._faults(None)[0]:
            return Ruling("tied", rule, *TIED)
        *narrower, widest = steps(
            self.grown.batch.conventions, (*LEAF_EXCUSES, "min_gain_inclusive", "pruned")
        )
        name, _ = next((step for step in narrower if not self._faults(step[1])[0]), widest)
        return (
            by_convention(name, rule) if name else Ruling("rounding", "rounding.pruning", *NEARLY)
        )

    def _faults(self, allowed: Conventions | None) -> tuple[list[Fault], set[str]]:
        """For a build with these conventions, and what could not be settled."""
        offers = Offers(self.grown, allowed)
        faults = list(kept_too_long(offers, self.own, self.alpha)) if self.alpha else []
        if allowed is not None and allowed.pruned:
            return faults, set()
        if self.most is None:
            cut = CutBranches(offers, self._worthwhile, self.alpha)
            faults += cut.faults(
                (leaf for leaf in self.leaves if leaf in self._worthwhile), self.is_stated
            )
            return faults, cut.undecided
        faults += self._order(offers)
        if faults or not self._needs_search(offers):
            return faults, set()
        search = OrderSearch(offers, self.grown.shape, self.most, self.alpha)
        return search.faults(), search.undecided

    @cached_property
    def _worthwhile(self) -> set[int]:
        return self.grown.worthwhile(self.first, self.alpha)

    def _order(self, offers: Offers) -> Iterator[Fault]:
        """All that can go wrong if splits have two children and `ccp_alpha` cut nothing."""
        forgone = {}
        for leaf in self._may_be_out_of_turn:
            bud = offers.of_leaf(leaf)
            if bud.may_stop or not bud.weakest:
                continue
            if (
                self.alpha
                and self.room
                and not all(least_worth(offer, self.alpha) > 0 for offer in bud.weakest)
            ):
                continue  # it may have been split, and then cut
            gain = min(offer.low for offer in bud.weakest)
            added = max(offer.added for offer in bud.weakest)
            if added <= self.room and not self.alpha:
                reason = f"max_leaf_nodes is {self.most}, which leaves room for {self.room} more"
                yield not_split(leaf, gain, reason)
            elif added <= self.room and self._comes_before_any_cut(leaf, offers):
                worth = min(least_worth(offer, self.alpha) for offer in bud.weakest)
                yield cut_too_soon(leaf, worth, self.alpha)
            elif added == 1:
                forgone[leaf] = gain
        if forgone:
            yield from out_of_turn(offers.range_of, self.grown.shape, forgone)

    def _comes_before_any_cut(self, leaf: int, offers: Offers) -> bool:
        """The top split of a branch that `ccp_alpha` cuts gains no more than alpha. So no leaves
        were spent on such a branch while a stronger node waited, as one on this way always did.
        """
        shape = self.grown.shape
        above = shape.owner[path_to(shape, leaf)].tolist()
        are_strong = (least_worth(offers.of_split(node), self.alpha) > 0 for node in above)
        return not self._may_be_wide and all(are_strong)

    def _level_by_level(self) -> Iterator[Fault]:
        """A library that spends its leaves in that order may leave only the last ones waiting."""
        offers = Offers(self.grown, self.grown.batch.conventions)
        turns = np.concatenate([nodes for nodes, _ in generations(self.grown.shape)]).tolist()
        last = max((i for i, node in enumerate(turns) if node in self.own), default=0)
        for leaf in sorted(set(turns[:last]).intersection(self.leaves)):
            if not (bud := offers.of_leaf(leaf)).may_stop:
                gain = min(offer.low for offer in bud.weakest)
                yield not_split(leaf, gain, "growth went on with a later node")

    @cached_property
    def _may_be_out_of_turn(self) -> list[int]:
        """The leaves. In a full tree, not those that need gain no more than its weakest split.

        If splits may be wide, `OrderSearch` counts on every leaf having been searched.
        """
        if self.room or self._may_be_wide or not self.leaves:
            return self.leaves
        rulings = self.grown.rulings
        nodes = self.grown.first + np.array(self.leaves)
        low = rulings.standings.low[nodes]
        _, most = rulings.batch.search.gains.range(
            nodes[:, None], low, rulings.standings.high[nodes]
        )
        is_weak = (most <= self.grown.least_gain(self.own)) | ~rulings.draws.competing[nodes]
        is_usable = low < np.inf
        D_try = rulings.options.features_to_try(low.shape[1])
        drawable = is_usable | rulings.batch.conventions.own_draws
        is_unlucky = rulings.draws.unknown[nodes] & some_draw_explains(
            is_weak, drawable, is_usable, D_try
        )
        return list(np.compress(~is_weak.all(axis=1) & ~is_unlucky, self.leaves).tolist())

    def _needs_search(self, offers: Offers) -> bool:
        buds = map(offers.of_leaf, self.leaves if self._may_be_wide else ())
        is_wide = (offer.added > 1 for bud in buds for offer in bud.weakest)
        return bool(self.alpha and self.room) or any(is_wide)
