"""Regression trees and forests, on ordinary targets and on those whose sums cancel."""

from .drafts import REGRESSIONS, Dice, marked


def cases():
    for criterion in REGRESSIONS:
        yield from by_hand(criterion)
        yield from drawn(criterion)
    yield from of_one_criterion()
    yield from invalid()
    yield from cancelling()


def by_hand(criterion):
    def one(name, rules, catches, y, data=None, **options):
        rules = f"score.{criterion} {rules}"
        return marked(f"regression/*-{name}", rules, catches, data, y, criterion, **options)

    yield one("constant-target", "stop.pure", "A node with one target split.", [2.75] * 3)
    yield one(
        "equal-rows-unlike-targets",
        "stop.no_candidate leaf.value",
        "The median for the mean, or the reverse; a value in float32.",
        "127",
        [1, 1, 1],
    )
    yield one(
        "xor",
        "growth.continue",
        "Giving up where the first split gains nothing.",
        "1331",
        [[0, 0], [0, 1], [1, 0], [1, 1]],
    )
    yield one("first-and-last-cut", "split.best", "A cut at either end never tried.", "92115")
    yield one(
        "fractional-targets",
        "input.targets leaf.value",
        "Targets held as integers.",
        [0.25, 0.75, 0.5, 1.75, 1.25],
    )
    yield one(
        "the-criteria-disagree",
        "split.best",
        "Another criterion: each of the three has its own best cut.",
        [2, 7, 10, 16],
    )
    yield one(
        "weights-move-the-cut",
        "weights.scores leaf.value",
        "Weights left out of a sum, a mean or a median.",
        "4544",
        [1, 2, 3, 4],
        weights=[1, 4, 1, 3],
    )
    below, above = GAINS[criterion]
    for name, gain in ("below", below), ("above", above):
        catches = "A gain on another scale: not per training row, halved or doubled."
        yield one(f"min-gain-just-{name}", "stop.min_gain", catches, [1, 5, 40, 40], min_gain=gain)


GAINS = {"squared_error": (1.75, 2.25), "absolute_error": (0.75, 1.25), "poisson": (0.3, 0.4)}


def drawn(criterion):
    def one(name, rules, catches, n, D, spread=9, **options):
        dice = Dice(f"regression {name} {criterion}")
        data = dice.table(n, D, spread)
        if "nominal" in options:
            data = [dice.numbers(D, spread) for _ in range(n)]
        if options.pop("weighted", False):
            options["weights"] = dice.numbers(n, 5)
        y, rules = dice.outcomes(n, criterion), f"score.{criterion} {rules}"
        return marked(f"regression/*-{name}", rules, catches, data, y, criterion, **options)

    for n, D in (7, 1), (12, 2), (20, 3):
        yield one(f"mixed-{n}-rows", "split.best", "Any wrong formula, at any depth.", n, D)
    for n in 8, 9, 10, 12:
        catches = "A score that is wrong for more than two children."
        yield one(f"nominal-{n}-rows", "nominal.children", catches, n, 2, 3, nominal=[0, 1])
    yield one("depth-limit", "stop.max_depth leaf.value", "A wrong value.", 16, 2, max_depth=2)
    catches = "A leaf too small, or a legal cut passed over."
    yield one("leaf-limit", "split.min_samples_leaf", catches, 14, 2, min_samples_leaf=3)
    catches = "A node too small that is split."
    yield one("split-limit", "stop.min_samples_split", catches, 12, 1, min_samples_split=5)
    catches = "Weights left out of a sum or a median; rows of weight 0 kept."
    yield one("mixed-weights", "weights.scores weights.limits", catches, 14, 2, weighted=True)
    catches = "Running sums or a running median that go wrong only over many rows."
    yield one("80-rows", "weights.scores", catches, 80, 1, 40, weighted=True, max_depth=2)
    catches = "The median of the trees, their leaves pooled, or draws left out of a mean."
    forest = {"n_trees": 3, "max_features": 2, "max_depth": 2}
    yield one("forest", "forest.value forest.trees draw.bootstrap", catches, 12, 2, **forest)


def of_one_criterion():
    def one(name, criterion, rules, catches, y, data=None, **options):
        return marked(f"regression/*-{name}", rules, catches, data, y, criterion, **options)

    yield one(
        "weighted-stump",
        "absolute_error",
        "score.absolute_error weights.scores",
        "Errors that leave out the weights. The cuts cost 4, 1 and 2.",
        "4544",
        [1, 2, 3, 4],
        weights=[1, 4, 1, 3],
        max_depth=1,
    )
    for name, y, weights in ("even", "1279", [1] * 4), ("half-the-weight", "127", [1, 2, 3]):
        yield one(
            f"median-of-{name}",
            "absolute_error",
            "score.absolute_error leaf.value",
            "A median that is not between the two middle targets.",
            y,
            [0] * len(y),
            **({"weights": weights} if max(weights) > 1 else {}),
        )
    for name, y in ("left", "0045"), ("right", "6300"), ("only", "005"):
        catches = "A child of zeros, or no zero allowed in any child."
        yield one(f"zeros-{name}", "poisson", "split.positive_sum score.poisson", catches, y)
    catches = "Children's logarithms that are not weighted by their sums."
    yield one("stump", "poisson", "score.poisson", catches, "122", max_depth=1)
    catches = "The logarithm of 0; a refusal."
    yield one("all-zeros", "poisson", "score.poisson stop.pure", catches, "000")
    catches = "A child of zeros under a nominal split."
    yield one("zeros-by-value", "poisson", "split.positive_sum", catches, "025", nominal=[0])
    catches = "Features drawn in another way than for classes."
    dice = Dice("regression draws")
    y, data = dice.outcomes(10, "squared_error"), dice.table(10, 4, 6)
    yield one("draws", "squared_error", "draw.features", catches, y, data, max_features=2, seed=5)


def invalid():
    def bad(name, what, y, criterion="squared_error", rule="input.targets"):
        return marked(
            f"regression/invalid-{name}", rule, f"Accepting {what}.", [0, 1], y, criterion
        )

    yield bad("nan-target", "a target that is NaN", [1, "NaN"])
    yield bad("infinite-target", "an infinite target", ["Infinity", 1], "absolute_error")
    yield bad("negative-count", "a negative target under poisson", [3, -1], "poisson")
    yield bad("no-targets", "a regression tree without targets", None)
    yield bad("too-few-targets", "a row without a target", [1], rule="input.shape")


def cancelling():
    def one(name, criterion, rules, catches, y, **options):
        rules = f"score.{criterion} {rules}"
        return marked(f"cancellation/*-{name}", rules, catches, None, y, criterion, **options)

    y = [3, 1, 4, 1, 5, 9, 2, 6]
    for criterion in REGRESSIONS:
        catches = "A tolerance on purity or on gains that does not scale with the targets."
        yield one("tiny-targets", criterion, "stop.pure", catches, [k * 2.0**-70 for k in y])
        catches = "A best score that starts at some large constant."
        yield one("huge-targets", criterion, "split.best", catches, [k * 2.0**70 for k in y])
    for criterion in REGRESSIONS[:2]:
        for name, shift in ("a-billion", 10**9), ("minus-a-trillion", -(10**12)):
            catches = "Sums that are not centred, or targets in float32."
            yield one(f"around-{name}", criterion, "input.targets", catches, [k + shift for k in y])
        catches = "Sums centred at the root only, or taken from the parent's by subtraction."
        yield one("outlier", criterion, "split.best", catches, [10**12, *y])
    catches = "Purity judged by a computed variance, which rounds to more than 0."
    yield one("constant-tenths", "squared_error", "stop.pure", catches, [3.3] * 7)
