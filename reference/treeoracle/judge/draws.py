"""Which features competed at each node, as far as the subject lets us know."""

from dataclasses import dataclass, field

import numpy as np

from ..fast.draws import draw, usable_features
from ..fast.levels import Level
from ..flat import FlatTree
from ..record import Record
from ..spec.draws import features_to_try
from ..spec.node import Ints, Mask
from .findings import Ruling


@dataclass
class Draws:
    allowed: Mask  # (D, segments)
    unknown: Mask  # per segment: only the number of features is known
    faults: dict[int, Ruling] = field(default_factory=dict)  # by segment


def settle_draws(level: Level, numbers: Ints, tree: FlatTree, record: Record) -> Draws:
    """Use the seed if there is one, else what each node records, else nothing [draw.features]."""
    D, options = len(level.order), level.sample.options
    draws = Draws(np.ones((D, len(numbers)), bool), np.zeros(len(numbers), bool))
    if options.max_features == "all" and not tree.drawn:
        return draws
    usable, D_try = usable_features(level), features_to_try(D, options)
    any_feature = record.conventions.features_unknown
    seeded = record.recipe.seeded and options.max_features != "all" and not any_feature
    expected = draw(level, usable) if seeded else None
    for segment, node in enumerate(numbers.tolist()):
        features, problem = tree.drawn.get(node), None
        if features is not None:
            if len(set(features)) < len(features) or max(features, default=0) >= D:
                problem = f"it records {list(features)}, which are not distinct features"
            elif expected is not None:
                if sorted(features) != list(expected[segment]):
                    problem = f"it records {list(features)}; the seed draws {[*expected[segment]]}"
            else:
                counted = np.ones(D, bool) if any_feature else usable[:, segment]
                have, due = int(counted[list(features)].sum()), min(D_try, int(counted.sum()))
                if have < due or (have > due and not any_feature):
                    problem = f"it records {have} usable features; max_features calls for {due}"
        if problem is not None:
            draws.faults[segment] = Ruling("wrong value", "draw.features", "wrong draw", problem)
        if expected is not None or problem is not None:
            features = None if expected is None else expected[segment]
        if features is None:
            draws.unknown[segment] = D_try < D
        else:
            draws.allowed[:, segment] = False
            draws.allowed[list(features), segment] = True
    return draws
