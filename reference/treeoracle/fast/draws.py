"""`spec`'s draws, with all the random words made at once."""

from typing import cast

import numpy as np

from ..exact.arrays import Ints, Mask
from ..model.ranges import offsets
from ..spec.draws.generator import WORD, draw_bootstrap, draw_features, output
from .rows.arrays import Keys
from .rows.levels import Level


def _words(keys: Keys, count: int) -> Keys:
    """(count, keys): the start of each key's stream. The generator works on arrays of words."""
    positions = np.arange(count, dtype=np.uint64)[:, None]
    return cast(Keys, output(output(cast(int, keys), 0), cast(int, positions)))


def bootstrap(n: int, key: int) -> Ints:
    """`draw_bootstrap`."""
    words = _words(np.array([key], np.uint64), n).ravel()
    if int(words.max()) >= WORD - n:  # it may have to be thrown away [draw.bounded]
        return np.array(draw_bootstrap(n, key))
    return np.bincount((words % np.uint64(n)).astype(np.int64), minlength=n)


def draw(level: Level, usable: Mask) -> Mask:
    """`draw_features` for each node. Both masks are (nodes, D).

    Each node's usable features are a stretch of one pool, and all nodes take each step of the
    shuffle together. The rare node whose words may have to be thrown away is left to `spec`.
    """
    D = usable.shape[1]
    D_try = min(D, level.options.features_to_try(D))
    counts = np.einsum("ij->i", usable, dtype=np.int64)  # `sum` is slow on short rows
    drawn: Mask = usable & (counts <= D_try)[:, None]  # those nodes take all that they have
    nodes = np.flatnonzero(counts > D_try)
    pool = np.flatnonzero(usable)
    first = offsets(counts)[nodes]
    words = _words(level.keys[nodes], D_try)
    steps = np.arange(D_try)[:, None]
    picks = (words % (counts[nodes] - steps).astype(np.uint64)).astype(np.int64)
    for step, pick in enumerate(picks + steps + first):
        drawn.put(pool.take(pick), True)
        pool[pick] = pool.take(first + step)
    for node in nodes[(words >= np.uint64(WORD - D)).any(axis=0)]:  # [draw.bounded]
        features = draw_features(
            np.flatnonzero(usable[node]).tolist(), D_try, int(level.keys[node])
        )
        drawn[node] = np.isin(np.arange(D), features)
    return drawn
