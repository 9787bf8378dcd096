"""The feature draws that a seed gives, or that the nodes record [draw.features]."""

from collections.abc import Sequence
from typing import cast

import numpy as np

from ...exact.arrays import Ints
from ...model.model import Model
from ...spec.draws import child_key, draw_features
from ..rulings import Ruling
from ..search.standings import Standing, Standings
from ..walk import Keys, Walk
from .draws import Draws, is_seeded


def keys_of(walk: Walk) -> Keys:
    """Each node's [draw.keys]. The generator's arithmetic works on arrays of 64-bit words too."""
    keys = walk.roots.key[walk.root]
    branch = np.zeros(len(keys), np.uint64)
    branch[walk.shape.child] = walk.shape.branch
    for nodes in walk.generations[1:]:
        keys[nodes] = child_key(cast(int, keys[walk.parent[nodes]]), cast(int, branch[nodes]))
    return keys


def known_draws(model: Model, standings: Standings, nodes: Ints, stated: bool = True) -> Draws:
    """A seed decides, and a node's record must agree. Without a seed a sound record is believed.

    Only nodes that the subject has `stated` can have a record.
    """
    walk = standings.search.walk
    draws = Draws.before_a_look(model, walk)
    D = draws.competing.shape[1]
    D_try = model.options.features_to_try(D)
    seeded = is_seeded(model)
    records = _records(model, walk) if stated else {}
    for node, key in zip(nodes.tolist(), keys_of(walk)[nodes].tolist(), strict=True):
        standing = standings.table[node].tolist()
        usable = [j for j in range(D) if standing[j] >= Standing.WORSE]
        drawn = list(draw_features(usable, D_try, key)) if seeded else None
        if (record := records.get(node)) is not None:
            if fault := _fault(model, list(record), drawn, standing):
                draws.faults[node] = Ruling("wrong value", "draw.features", "wrong draw", fault)
            else:
                drawn = list(record)
        if drawn is not None:
            draws.unknown[node] = False
            draws.competing[node] = False
            draws.competing[node, drawn] = True
    return draws


def _records(model: Model, walk: Walk) -> dict[int, Sequence[int]]:
    """The features that nodes record as drawn, by each node's number in the walk."""
    records: dict[int, Sequence[int]] = {}
    for t, root in zip(walk.roots.tree.tolist(), walk.roots.node.tolist(), strict=True):
        for node, features in model.trees[t].drawn.items():
            records[root + node] = features
    return records


def _fault(model: Model, record: list[int], due: list[int] | None, standing: list[int]) -> str:
    """What is wrong with a node's record, or nothing."""
    D = len(standing)
    if len(set(record)) < len(record) or max(record, default=0) >= D:
        return f"it records {record}, which are not distinct features"
    if due is not None:
        return "" if sorted(record) == due else f"it records {record}; the seed draws {due}"
    conventions = model.conventions
    least = Standing.CONSTANT if conventions.own_draws else Standing.WORSE  # to be drawn
    have = sum(standing[j] >= least for j in record)
    n_drawable = sum(standing[j] >= least for j in range(D))
    needed = min(model.options.features_to_try(D), n_drawable)
    if have < needed or (have > needed and not conventions.own_draws):
        return f"it records {have} usable features; max_features calls for {needed}"
    draws_on = conventions.features_unknown and not conventions.unlucky_draws
    if draws_on and any(standing) and not any(standing[j] for j in record):
        return f"it records {record}, of which none varies; another feature does"
    return ""
