"""The known mistakes in the answers of a grown tree or forest."""

from collections.abc import Callable, Iterator

import numpy as np

from ...exact.arrays import Box, Floats, Mask
from ...model.conventions import to_float32
from ...spec.splits import ByValue
from .learner import Learner, Mistake, common, likely, shares
from .nodes import Reached


def of_answers(less_than: bool) -> Iterator[Mistake]:
    def within(lower: np.ufunc, upper: np.ufunc) -> Learner:
        def inside(box: Box, x: Floats) -> Mask:
            return np.asarray((lower(box[0], x) & upper(x, box[1])).all())

        return Learner(inside=inside)

    def smoothed(by: float) -> Learner:
        return Learner(probabilities=lambda node, counts: shares(counts + by))

    def unseen(name: str, pick: Callable[[list[Reached]], int]) -> list[Mistake]:
        return likely(
            f"sending an unseen nominal value to the {name} child",
            Learner(unseen=lambda test, children: pick(children)),
            Learner(unseen=lambda test, c: pick(c) if isinstance(test, ByValue) else None),
        )

    own, other = ("x < t", "x <= t") if less_than else ("x <= t", "x < t")
    yield from common(
        f"answering queries by {other}, while the tree is grown by {own}",
        Learner(queries_by_other_operator=True),
    )
    yield from common(
        "giving tied votes to the last class, not the first",
        Learner(vote=lambda amounts: len(amounts) - 1 - int(np.argmax(amounts[::-1]))),
    )
    yield from likely(
        "rounding the queries to float32",
        Learner(query=to_float32),
        Learner(compares_queries_in_float32=True),
    )
    yield from likely("answers that are rounded to float32", Learner(written=to_float32))
    yield from likely("smoothed probabilities", smoothed(1), smoothed(0.5))
    yield from likely(
        "counts in place of probabilities", Learner(probabilities=lambda node, counts: counts)
    )
    yield from likely(
        "leaves that count the whole training set",
        Learner(probabilities=lambda node, _: shares(node.root.counts)),
    )
    yield from unseen("first", lambda children: 0)
    yield from unseen("last", lambda children: len(children) - 1)
    yield from unseen("largest", lambda children: int(np.argmax([child.n for child in children])))
    yield from likely("densities that are not divided by N", Learner(density=lambda k, N, V: k - V))
    yield from likely(
        "densities that are not divided by the volume", Learner(density=lambda k, N, V: k - N)
    )
    yield from likely(
        "a density that is not 0 outside the root box",
        Learner(inside=lambda box, x: np.asarray(True)),
    )
    yield from likely("a root box without its upper faces", within(np.less_equal, np.less))
    yield from likely("a root box without its lower faces", within(np.less, np.less_equal))
    yield from likely("a root box without its faces", within(np.less, np.less))
    yield from likely(
        "counting the trees' votes, not averaging their probabilities",
        Learner(
            pooled=lambda trees: (
                np.bincount(trees.argmax(axis=1), None, trees.shape[1]) / len(trees)
            )
        ),
    )
    yield from likely(
        "the trees' probabilities summed, not averaged",
        Learner(pooled=lambda trees: trees.sum(axis=0)),
    )
    yield from likely(
        "the trees' densities summed, not averaged", Learner(pooled_density=np.logaddexp.reduce)
    )
    yield from likely(
        "leaving out the priors", Learner(joint=lambda priors, logs: np.exp(logs - logs.max()))
    )
    yield from likely(
        "equal probabilities, not the priors, where no class has density",
        Learner(without_density=lambda priors: shares(0 * priors + 1)),
    )
    yield from likely(
        "importances that count splits, not their gains", Learner(credit=lambda gain, node: 1)
    )
    yield from likely(
        "importances that do not weight a gain by its node's size",
        Learner(credit=lambda gain, node: gain * node.N / node.n),
    )
    yield from likely(
        "an out-of-bag accuracy in which every tree votes", Learner(in_bag_trees_vote=True)
    )
