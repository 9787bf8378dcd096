"""Weights that are not whole, or whose total is past 2^53."""

from .drafts import IMPURITIES, SUPERVISED, Dice, marked, two_groups


def cases():
    for criterion in (*SUPERVISED, "loo"):
        yield from drawn(criterion)
    yield from by_hand()
    yield from densities()
    yield from invalid()
    yield from cancelling()


def one(name, criterion, rules, catches, data, y, weights, topic="real-weights", **options):
    rules = f"weights.real {rules}"
    return marked(
        f"{topic}/*-{name}", rules, catches, data, y, criterion, weights=weights, **options
    )


def drawn(criterion):
    def table(name, rules, catches, n, D, scale=1, **options):
        dice = Dice(f"real weights {name} {criterion}")
        data, y = dice.table(n, D, 9), dice.outcomes(n, criterion)
        weights = [w * scale for w in dice.quarters(n)]
        return one(name, criterion, rules, catches, data, y, weights, **options)

    catches = "Weights cut or rounded to whole numbers, or left out of a sum."
    yield table("mixed-6-rows", "weights.scores", catches, 6, 1)
    yield table("mixed-12-rows", "weights.scores", catches, 12, 2)
    if criterion in ("gini", "squared_error", "loo"):
        catches = "Limits that count weight, and not rows."
        limits = {"min_samples_leaf": 2, "min_samples_split": 5}
        yield table("limits-count-rows", "weights.limits", catches, 12, 1, **limits)
        catches = "Draws that replace the weights, and do not multiply them."
        yield table("forest", "draw.bootstrap", catches, 8, 2, n_trees=2, max_features=2)
    if criterion in ("gini", "squared_error", "absolute_error"):
        catches = "Weights in float32, or sums that must come out exactly."
        yield table("tenths", "leaf.counts", catches, 9, 2, 0.4, max_depth=2)


def by_hand():
    for criterion in SUPERVISED:
        catches = "A weight below 1 taken for less than a row, or for none."
        y, weights = two_groups(criterion, "0101"), [0.25, 0.25, 0.75, 0.5]
        yield one("all-below-one", criterion, "weights.limits", catches, None, y, weights)
    for criterion in IMPURITIES:
        catches = "A vote by rows, or by rounded weights."
        yield one("vote", criterion, "leaf.vote", catches, [1] * 3, "001", [0.75, 0.75, 1.75])
    catches = "A threshold beside a row of weight 0."
    yield one("zero-among-them", "gini", "weights.limits", catches, None, "001", [0.5, 0, 1.5])
    catches = "A gain per row, and not per unit of weight."
    for name, gain in ("below", 0.25), ("above", 0.5):
        table = None, "01", [0.25, 0.75]
        yield one(f"min-gain-{name}", "gini", "stop.min_gain", catches, *table, min_gain=gain)


def densities():
    catches = "Weights scaled to a mean of 1, or a row left out with its own weight."
    data, weights = [0, 1, 2, 4, 8], [0.25, 0.5, 0.25, 0.25, 0.25]
    yield one("total-just-above-one", "loo", "weights.density", catches, data, None, weights)
    catches, weights = "A division by n - 1 = 0.", [0.5, 0.5, 3.25]
    table = [1, 2, 9], None, weights
    yield one("node-of-weight-one", "loo-uncorrected", "weights.density", catches, *table)
    catches = "Priors that count rows."
    table = [0, 1, 3, 2, 4, 5], "000111", [0.5, 0.75, 0.25, 2.5, 1.5, 3.25]
    options = {"generative": True, "n_trees": 1, "max_features": "all", "min_samples_split": 2}
    yield one("generative", "loo", "generative.vote", catches, *table, **options)


def invalid():
    def bad(name, rule, what, weights, y="01"):
        name, catches = f"real-weights/invalid-{name}", f"Accepting {what}."
        return marked(name, rule, catches, [0, 1], y, weights=weights)

    yield bad("negative", "input.weights", "a negative weight", [1.5, -0.25])
    yield bad("nan", "input.weights", "a weight that is NaN", [0.5, "NaN"])
    yield bad("infinite", "input.weights", "an infinite weight", [0.5, "Infinity"])
    yield bad("density-of-one", "weights.density", "a division by N - 1 = 0", [0.5, 0.5], None)
    yield bad("density-below-one", "weights.density", "a negative N - 1", [0.5, 0.25], None)


def cancelling():
    for criterion in "gini", "squared_error":
        y, weights = two_groups(criterion, "00101101"), [3, 1, 2, 1, 3, 1, 2, 2]
        for name, unit, catches in (
            ("tiny-weights", 2.0**-70, "Small weights taken for 0."),
            ("huge-weights", 2.0**70, "Whole weights held in 64-bit integers."),
        ):
            scaled = [w * unit for w in weights]
            yield one(name, criterion, "weights.scores", catches, None, y, scaled, "cancellation")
        catches = "The right child's weight taken from the node's by subtraction, which leaves 0."
        table = None, two_groups(criterion, "00101"), [2.0**60, 1.5, 1, 0.5, 3]
        yield one("one-weight-dwarfs-all", criterion, "", catches, *table, "cancellation")
