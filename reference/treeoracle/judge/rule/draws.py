"""Which features competed at each node, as far as the subject lets us know [draw.features]."""

from dataclasses import dataclass, field

import numpy as np

from ...exact.arrays import Mask
from ...model.model import Model
from ..rulings import Ruling
from ..walk import Walk


@dataclass(frozen=True)
class Draws:
    competing: Mask  # (nodes, D)
    unknown: Mask  # for each node: only the number of its features is known, so all are listed
    faults: dict[int, Ruling] = field(default_factory=dict)  # in what some nodes record

    @staticmethod
    def before_a_look(model: Model, walk: Walk) -> "Draws":
        """Without the seed or the records, every feature may have competed."""
        shape = len(walk.shape), walk.entries.dataset.data.shape[1]
        return Draws(np.ones(shape, bool), np.full(len(walk.shape), has_unseeded_draws(model)))


def is_seeded(model: Model) -> bool:
    """Are features drawn, and by the rules' own generator?"""
    draws = model.options.seed is not None and model.options.max_features != "all"
    return draws and not model.conventions.own_draws


def has_unseeded_draws(model: Model) -> bool:
    D = model.schema.n_features or 0
    return model.options.features_to_try(D) < D and not is_seeded(model)
