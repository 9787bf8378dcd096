"""Where rows end in a model's trees, and what the model then answers, exactly."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import repeat

import numpy as np

from ..exact.arrays import Floats, Ints, Mask
from ..exact.rationals import exactly
from ..spec.boxes import contains
from ..spec.forests.ensemble import Answer
from ..spec.forests.forest import out_of_bag_accuracy
from .dataset import Dataset
from .model import Model
from .routes import CHUNK, find_nodes
from .tree import OUTSIDE

Asked = Sequence[Mask] | None  # for each tree, the rows that it answers for; None for all


def each_trees_ends(model: Model, data: Floats, asked: Asked = None) -> Iterator[Ints]:
    """For each tree, the node where each row that it is asked about ends.

    Where the rows are few, they go down all trees together.
    """
    rows = [np.arange(len(data))] * len(model.trees)
    if asked is not None:
        rows = [np.flatnonzero(own) for own in asked]
    if len(rows) < 2 or max(map(len, rows)) > CHUNK // 4:
        return map(find_nodes, model.routes, repeat(data), rows)
    shape, first = model.joined
    sizes = [len(own) for own in rows]
    roots = first[:-1].repeat(sizes)
    found = find_nodes(shape, data, np.concatenate(rows), roots) - roots
    return iter(np.split(found, np.cumsum(sizes[:-1], dtype=np.int64)))


def ends_of(model: Model, data: Floats, asked: Asked = None) -> Ints:
    """The same as (trees, rows). It is OUTSIDE for a row that is not asked, or beyond the box."""
    ends = np.full((len(model.trees), len(data)), OUTSIDE)
    for t, nodes in enumerate(each_trees_ends(model, data, asked)):
        ends[t, slice(None) if asked is None else asked[t]] = nodes
        if (box := model.trees[t].box) is not None:
            ends[t, ~contains(box, data)] = OUTSIDE
    return ends


def exact_answers(model: Model, ends: Ints) -> list[Answer]:
    """The answer for each row, in `spec`'s arithmetic. One that is put to no tree gets none."""

    @cache
    def of_node(t: int, node: int) -> Answer:
        return model.trees[t].answer(node, model.options.criterion, model.schema.n_classes)

    @cache
    def of_row(*nodes: int) -> Answer:
        is_density = model.trees[0].box is not None  # which is 0 outside the box
        answers = [
            of_node(t, node) for t, node in enumerate(nodes) if node != OUTSIDE or is_density
        ]
        return model.options.ensemble.combine(answers, model.class_counts or ()) if answers else []

    return [of_row(*nodes) for nodes in ends.T.tolist()]


def accuracy(dataset: Dataset, votes: Ints) -> float | None:
    """[forest.out_of_bag], given each row's class, or -1 if every tree drew it."""
    right = votes == dataset.labels
    wrong = (votes >= 0) & (votes != dataset.labels)
    weights = exactly(dataset.row_weights).wholes
    share = out_of_bag_accuracy(weights[right].tolist(), weights[wrong].tolist())
    return None if share is None else float(share)
