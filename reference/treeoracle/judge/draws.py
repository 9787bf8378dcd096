"""Which features competed at each node, as far as the subject lets us know."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from ..exact.arrays import Ints, Mask
from ..model.levels import Level
from ..model.model import Model
from ..model.proposals import Standing
from ..model.shape import features_of
from ..spec.draws import draw_features
from ..spec.splits import PRESENT
from .findings import Ruling


@dataclass
class Draws:
    competing: Mask  # (nodes, D)
    unknown: Mask  # per node: only the number of features is known
    unseeded: bool  # are there draws that no seed gives?
    faults: dict[int, Ruling] = field(default_factory=dict)


def is_seeded(model: Model) -> bool:
    draws = model.options.seed is not None and model.options.max_features != "all"
    return draws and not model.conventions.own_draws


class DrawSearch(Protocol):
    """Both masks are (nodes, D)."""

    def usable(self) -> Mask: ...

    def seeded_draws(self, usable: Mask) -> Mask: ...


def seeded_draw(level: Level, i: int, usable: Mask) -> Mask:
    """That of one node, by `spec`."""
    D_try, drawn = level.options.features_to_try(len(usable)), np.zeros_like(usable)
    drawn[list(draw_features(usable.nonzero()[0].tolist(), D_try, int(level.keys[i])))] = True
    return drawn


def settle_draws(
    model: Model, level: Level, places: tuple[Ints, Ints], search: DrawSearch
) -> Draws:
    """Use the seed if there is one, else what each node records, else nothing [draw.features]."""
    options, D = level.options, level.dataset.data.shape[1]
    D_try, own_way = options.features_to_try(D), model.conventions.own_draws
    seeded = is_seeded(model)
    unseeded = D_try < D and not seeded
    draws = Draws(np.ones((len(level), D), bool), np.full(len(level), unseeded), unseeded)
    trees = model.trees[places[0].min() : places[0].max() + 1]
    if not seeded and not any(tree.drawn for tree in trees):
        return draws
    usable = np.ones((len(level), D), bool) if own_way else search.usable()
    if seeded:
        draws.competing = search.seeded_draws(usable)
    dues = features_of(draws.competing) if seeded else [None] * len(level)
    for i, (t, node, due) in enumerate(zip(*(a.tolist() for a in places), dues, strict=True)):
        recorded = model.trees[t].drawn.get(node)
        if recorded is None or list(recorded) == due:
            continue
        fault = _fault(recorded, due, usable[i].nonzero()[0].tolist(), D, D_try, own_way)
        if not fault and own_way and not model.conventions.unlucky_draws:
            data = np.fmin(level.spec_node(i).data, PRESENT)  # so that NaN is like NaN
            if (varies := (data != data[0]).any(axis=0)).any() and not varies[list(recorded)].any():
                fault = f"it records {list(recorded)}, of which none varies; another feature does"
        if fault:
            draws.faults[i] = Ruling("wrong value", "draw.features", "wrong draw", fault)
        elif not seeded:
            draws.competing[i], draws.unknown[i] = False, False
            draws.competing[i, list(recorded)] = True
    return draws


def _fault(
    recorded: Sequence[int],
    due: Sequence[int] | None,
    pool: Sequence[int],
    D: int,
    D_try: int,
    own_way: bool,
) -> str | None:
    if len(set(recorded)) < len(recorded) or max(recorded, default=0) >= D:
        return f"it records {list(recorded)}, which are not distinct features"
    if due is not None:
        same = sorted(recorded) == list(due)
        return None if same else f"it records {list(recorded)}; the seed draws {list(due)}"
    have, needed = len(set(recorded) & set(pool)), min(D_try, len(pool))
    if have < needed or (have > needed and not own_way):
        return f"it records {have} usable features; max_features calls for {needed}"
    return None


def count_standings(standing: Ints) -> Ints:
    """(3, nodes): how many features are usable, how many of those tie, and how many are better."""
    usable = standing > Standing.ABSENT.value
    holds = np.array([usable, standing == Standing.TIED.value, standing == Standing.BETTER.value])
    return np.asarray(np.einsum("kij->ki", holds, dtype=np.int64))  # `sum` is slow on short rows


def may_miss_the_better(model: Model, D: int, n_usable: Ints, n_better: Ints) -> Mask:
    """Per node, given `count_standings`: could a whole draw hold no better feature?"""
    drawable = D if model.conventions.own_draws else n_usable
    needed = np.minimum(model.options.features_to_try(D), drawable)
    return np.asarray(drawable - n_better >= needed)
