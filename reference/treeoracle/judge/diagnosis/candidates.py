"""The candidates that a supposed learner has in one node, and those that may come out best."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from ...exact.arrays import Floats, Ints, Mask
from ...spec.splits import PRESENT, AtMost, ByValue, OneOf, Test
from ...spec.subsets import MOST_VALUES
from .cuts import Cuts, Values
from .nodes import Basis, Reached, Sums
from .replay import Replay
from .scores import density_scores, impurity_scores, rounding

FEW_VALUES = 8  # so that every partition is quickly tried


class Scored(NamedTuple):
    feature: Ints
    cut: Ints  # its place among the node's cuts; from -1 down, among a feature's partitions
    threshold: Floats
    smallest: Ints  # the rows of its smallest child
    score: Floats
    size: Floats  # as in `Scores`

    def only(self, kept: Mask) -> "Scored":
        return self if kept.all() else Scored._make(column[kept] for column in self)


def thresholds(replay: Replay, cuts: Cuts) -> Floats:
    """A row of thresholds for each that the learner gives a cut."""
    t = np.where(cuts.by_presence, PRESENT, np.atleast_2d(replay.learner.threshold(cuts)))
    return (
        np.where(t == cuts.a, cuts.b, t)
        if replay.conventions.less_than and replay.learner.heeds_the_operator
        else t
    )


def winners(replay: Replay, node: Reached, drawn: Sequence[int] | None) -> tuple[Scored, bool]:
    """Those that may come out best, and whether there may be none. `drawn` is as recorded."""
    learner, found = replay.learner, _candidates(replay, node)
    competing, needed = _competing(
        replay, node, drawn, np.bincount(found.feature).nonzero()[0].tolist()
    )
    is_competing = np.zeros(node.D, bool)
    is_competing[competing] = True
    found = found.only(is_competing[found.feature])
    # A winner is the best of its feature, and enough other features are no better.
    doubt, rank = rounding(replay, node), learner.order(found.score)
    top = np.full(node.D, np.inf)
    np.minimum.at(top, found.feature, rank + found.size * (doubt + learner.tolerance))
    top += learner.margin
    bar = np.sort(top[competing])[-needed] if needed else np.inf
    may_win = rank - found.size * doubt <= np.minimum(top[found.feature], bar)
    return found.only(may_win), bool(np.isinf(bar))


def test_of(replay: Replay, node: Reached, found: Scored, i: int) -> Test:
    j, cut, cuts = found.feature.item(i), found.cut.item(i), replay.cuts(node)
    if cut >= 0:
        return AtMost(j, found.threshold.item(i), cuts.missing_left.item(cut))
    values = Values(cuts, j)
    if replay.options.is_multiway:
        return ByValue(j, tuple(values.ranks.tolist()))
    side = partitions(replay, values)[-1 - cut]
    return OneOf(j, *(tuple(values.ranks[own].tolist()) for own in (side, ~side)))


def partitions(replay: Replay, values: Values) -> Mask:
    """Those that the learner tries, with the least value on the marked side."""
    learner, node = replay.learner, values.cuts.node
    may_order = len(values) > MOST_VALUES or (
        (len(values) > FEW_VALUES or learner.ordering is not None)
        and learner.order_suffices(node.labels if node.targets is None else node.y, replay.options)
    )
    if learner.partitions is not None:
        sides = learner.partitions(values)
    elif may_order:
        key = learner.ordering or partial(Values.means, weighted=learner.weighs_rows)
        sides = values.along(key(values))
    else:
        sides = values.every_partition()
    return np.asarray(sides == sides[:, :1])


def _candidates(replay: Replay, node: Reached) -> Scored:
    """The legal ones that the learner tries, in all features."""
    learner, options, cuts = replay.learner, replay.options, replay.cuts(node)
    least = 1 if learner.limits_only_the_best else options.min_samples_leaf
    parts = [_numeric(replay, cuts, least)]
    for j in options.nominal:
        if len(values := Values(cuts, j)) > 1:
            found = _nominal(replay, values, j)
            parts.append(found.only((found.smallest >= least) | (not learner.limits_nominal)))
    found = Scored(*map(np.concatenate, zip(*parts, strict=True))) if parts[1:] else parts[0]
    return found.only(found.score < learner.worst_score)


def _numeric(replay: Replay, cuts: Cuts, least: int) -> Scored:
    learner, node = replay.learner, cuts.node
    legal = learner.smaller_child(cuts) >= least
    legal &= learner.apart(cuts.a, cuts.b) & ~replay.conventions.merges(cuts.a, cuts.b)
    for j in replay.options.nominal:
        legal &= cuts.feature != j
    placed = thresholds(replay, cuts)
    which, cut = (learner.tried(cuts, legal, least) & ~np.isnan(placed)).nonzero()
    feature, t = cuts.feature[cut], placed[which, cut]

    def children(basis: Basis, weighted: bool) -> Floats:
        if learner.counted is not None and basis is Basis.CLASSES:
            return learner.counted(node, feature, t)
        return cuts.children(basis, weighted, cut, learner.scores_missing)

    if node.box is None:
        scores = _legal_scores(replay, node, children)
    else:
        k = children(Basis.CLASSES, learner.weighs_rows)[..., 0]
        scores = density_scores(replay, node, k, t, node.box[0][feature], node.box[1][feature])
    return Scored(feature, cut, t, cuts.rows_smaller[cut], *scores)


def _nominal(replay: Replay, values: Values, j: int) -> Scored:
    sides = None if replay.options.is_multiway else partitions(replay, values)

    def parted(sums: Floats) -> Floats:
        return sums[:, None] if sides is None else np.stack([sides @ sums, ~sides @ sums])

    scores = _legal_scores(replay, values.cuts.node, lambda *kind: parted(values.sums(*kind)))
    smallest = parted(values.rows.astype(np.float64)).min(axis=0).astype(np.int64)
    n = len(smallest)
    return Scored(np.full(n, j), -1 - np.arange(n), np.zeros(n), smallest, *scores)


def _legal_scores(replay: Replay, node: Reached, children: Sums) -> tuple[Floats, Floats]:
    """NaN where a child breaks [split.positive_sum]."""
    scores, size = impurity_scores(replay, node, children)
    asked, used = (o.criterion.name == "poisson" for o in (replay.model.options, replay.options))
    if replay.learner.needs_positive_sums(asked, used):
        scores = np.where((children(Basis.MOMENTS, True)[..., 3] > 0).all(axis=0), scores, np.nan)
    return scores, size


def _competing(
    replay: Replay, node: Reached, recorded: Sequence[int] | None, usable: list[int]
) -> tuple[list[int], int]:
    """The features that may compete, and how many of them do."""
    learner, options = replay.learner, replay.options
    D_try, own_way = learner.features_to_try(options, node.D), replay.conventions.own_draws
    if D_try < node.D:
        if learner.draw is not None and options.seed is not None and not own_way:
            usable = list(learner.draw(usable, D_try, node))
        elif recorded is not None:
            usable = sorted(j for j in set(recorded) if j < node.D)
        else:
            pool = list(learner.features(list(range(node.D)) if own_way else usable, node))
            return pool, min(D_try, len(pool))
    is_spared = learner.features_unless_drawn and options.max_features != "all"
    competing = usable if is_spared else list(learner.features(usable, node))
    return competing, len(competing)
