"""Growing every tree of an ensemble."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from ...exact.arrays import Floats, Ints
from ...exact.rationals import exactly
from ..answers import answer
from ..draws.generator import draw_bootstrap, root_key, tree_key
from ..growth import grow
from ..node import Node
from ..options import Options
from .ensemble import Oracle

Bootstrap = Callable[[int, int], Sequence[int] | Ints]  # as `draw_bootstrap`


def grow_trees(
    data: Floats,
    labels: Ints,
    weights: Ints,
    options: Options,
    targets: Floats | None = None,
    factors: Floats | None = None,
) -> list[Node]:
    """The root of each tree. `labels` are class indices, and all 0 where there are no classes.

    Real weights come as `factors`, by which the whole `weights` are multiplied.
    """
    y = labels if options.criterion.has_classes else targets
    K = int(labels.max()) + 1
    criterion = options.criterion
    roots: list[Node] = []
    for t in range(options.ensemble.size(K)):
        earlier: list[Oracle] = [
            partial(answer, root, criterion=criterion, n_classes=K) for root in roots
        ]
        tree_weights = options.ensemble.weights(t, data, labels, weights, earlier)
        tree_weights = tree_weights * times_drawn(t, tree_weights, options)
        real_weights = tree_weights if factors is None else exactly(tree_weights) * exactly(factors)
        everything = Node(data, y, weights=real_weights)
        # A row of weight 0 is as if absent [weights.limits].
        root = everything.subset(tree_weights > 0)
        root.box = options.box or criterion.root_box(root.data)
        root.key = root_key(options.seed or 0, t)
        roots.append(grow(root, options))
    return roots


def times_drawn(t: int, weights: Ints, options: Options, draw: Bootstrap = draw_bootstrap) -> Ints:
    """How often tree t draws each row. Only rows with weight take part [draw.bootstrap]."""
    times = (weights > 0).astype(np.int64)
    if options.ensemble.bootstrap:
        times[weights > 0] = draw(int(times.sum()), tree_key(options.seed or 0, t))
    return times
