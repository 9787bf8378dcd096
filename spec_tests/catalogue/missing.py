"""Missing values, in training and in queries."""

from .drafts import IMPURITIES, SUPERVISED, Dice, marked, two_groups

N = None


def cases():
    for criterion in SUPERVISED:
        yield from sides(criterion)
        yield from drawn(criterion)
    for criterion in "gini", "squared_error":
        yield from corners(criterion)
    yield from shipped()
    yield from invalid()


def one(name, criterion, rules, catches, data, pattern, **options):
    y = two_groups(criterion, pattern) if isinstance(pattern, str) else pattern
    options = {"missing": True} | options
    return marked(f"missing/*-{name}", rules, catches, data, y, criterion, **options)


def sides(criterion):
    rules = "missing.candidates missing.side input.missing"
    catches = "Missing values tried on the right only, or sent to the larger child."
    yield one("belong-left", criterion, rules, catches, [1, 7, 8, 9, N], "01110")
    catches = "Missing values tried on the left only, taken for 0, or sent to the larger child."
    yield one("belong-right", criterion, rules, catches, [1, 2, 3, 9, N], "00011")
    catches = "No cut between the present values and the missing ones."
    yield one("present-against-missing", criterion, rules, catches, [-1, N, 2, N, 3], "01010")
    catches = "A feature with one value beside missing ones taken for constant."
    yield one("beside-one-value", criterion, rules, catches, [4, 4, N, N], "0011")
    catches = "A fixed side for a missing query where training had no missing value."
    yield one("unseen-goes-left", criterion, "missing.unseen", catches, [1, 2, 3], "001")


def corners(criterion):
    def corner(name, rules, catches, data, pattern, **options):
        return one(name, criterion, rules, catches, data, pattern, **options)

    rule, catches = "missing.unseen", "A missing query sent left by default, or among equals."
    yield corner("unseen-goes-right", rule, catches, [1, 2, 3], "011")
    yield corner("unseen-among-equals", rule, catches, [1, 2, 3, 4], "0011")
    catches = "The child with more weight taken for the one with more rows."
    yield corner("unseen-counts-rows", rule, catches, [1, 2, 3], "001", weights=[1, 1, 5])
    catches = "A side taken from the root, or from another feature's missing values."
    data = [[0, N], [0, N], [5, 1], [5, 2], [5, 3], [N, 1], [0, 1], [0, 3]]
    yield corner("unseen-in-this-node", rule, catches, data, "00110100")
    rule, catches = "missing.candidates", "A split, or a crash, on a feature that is all missing."
    yield corner("whole-feature", rule, catches, [[N, 1], [N, 2], [N, 3]], "010")
    yield corner("whole-table", f"{rule} stop.no_candidate", catches, [N, N, N], "011")
    catches = "A feature dropped below the split that it has decided."
    yield corner("split-again", rule, catches, [1, 2, 3, 4, N, N, N], "0110001")
    catches = "Missing values that one feature's search finds and the next overlooks."
    data = [[N, N, N], [1, 5, 1], [2, 1, 2], [3, 3, 8], [4, 2, 9], [5, 4, 1.5]]
    yield corner("one-row-lacks-all", rule, catches, data, "000110")
    yield corner("one-row-lacks-all-last", rule, catches, data[::-1], "011000")
    rule = "input.missing"
    catches = "Missing rows left out of min_samples_leaf, which only they let a child reach."
    for name, data in ("left", [1, 7, 8, N]), ("right", [9, 1, 2, N]):
        yield corner(f"fill-the-{name}-leaf", rule, catches, data, "0110", min_samples_leaf=2)
    catches = "A leaf of too few missing rows."
    yield corner("too-few-for-a-leaf", rule, catches, [1, 2, 3, N], "0001", min_samples_leaf=2)
    catches = "Missing rows left out of min_samples_split."
    yield corner("fill-the-node", rule, catches, [1, 2, N, N], "0101", min_samples_split=4)
    catches = "Missing rows that count 1 whatever they weigh, or count though they weigh 0."
    weights = [2, 1, 1, 2, 4, 1, 0]
    yield corner("weighted", rule, catches, [1, 2, 3, 4, N, N, N], "0011011", weights=weights)
    catches = "A gain that leaves out the missing rows, or that takes them on the wrong side."
    gain = 0.375 if criterion == "gini" else 3.5
    table = [1, 7, 8, 9, N], "01110"
    yield corner("enough-gain", f"{rule} stop.min_gain", catches, *table, min_gain=gain)
    catches = "A number that stands in for the missing values, and that the table also holds."
    yield corner("no-stand-in", rule, catches, [-999, -1, 0, 999, N, N], "000011")
    catches = "A limit that need not bind, applied wrongly beside missing values."
    yield corner("limit-is-met", rule, catches, [1, 2, 8, 9, N], "00111", min_samples_leaf=2)
    rule, catches = "missing.nominal", "A missing nominal value dropped, or taken for unseen."
    yield corner("nominal", rule, catches, [0, 0, 1, N, N, 2], "001110", nominal=[0])
    catches = "A missing nominal query given a child where training had no missing value."
    yield corner("nominal-unseen", f"{rule} nominal.unseen", catches, [0, 1, 1], "011", nominal=[0])


def drawn(criterion):
    def table(name, n, D, K=2, weighted=False, **options):
        dice = Dice(f"missing {name} {criterion}")
        data, y = dice.with_gaps(dice.table(n, D, 7)), dice.outcomes(n, criterion, K)
        options |= {"weights": dice.quarters(n)} if weighted else {}
        catches = "Missing rows scored on one side and sent to the other, or lost on the way down."
        rules = "missing.candidates missing.side input.missing"
        return one(name, criterion, rules, catches, data, y, **options)

    yield table("mixed-9-rows", 9, 2)
    yield table("mixed-16-rows", 16, 3)
    yield table("mixed-leaf-limit", 14, 2, min_samples_leaf=3)
    if criterion in IMPURITIES:
        yield table("mixed-3-classes", 14, 2, 3)
    if criterion in ("gini", "squared_error", "absolute_error"):
        yield table("mixed-real-weights", 10, 2, weighted=True)
    if criterion in ("gini", "squared_error"):
        yield table("mixed-forest", 10, 3, n_trees=2, max_features=2)
        yield table("mixed-80-rows", 80, 2, max_depth=2)


def shipped():
    """The smallest inputs on which releases of scikit-learn went wrong."""
    rules, catches = (
        "missing.side",
        "A missing query whose path goes right, though its side is left.",
    )
    yield one("path-goes-left", "gini", rules, catches, [1, 2, 8, 9, N], "00110")
    rules, catches = (
        "missing.candidates",
        "One feature's missing rows counted in the next one's split.",
    )
    yield one("in-the-losing-feature", "gini", rules, catches, [[N, 1], [4, 5], [3, 4]], "010")
    catches = (
        "A wrong threshold beside the last present value, once another feature has been sorted."
    )
    yield one("last-present-value", "gini", rules, catches, [[1, N], [0, 0], [2, 2]], "110")
    rules, catches = "input.missing leaf.value", "Impurities that leave out the missing rows."
    table = [N, 1, 2, 3], [3, 1, 9, 9]
    yield one("impurities-of-a-stump", "squared_error", rules, catches, *table, max_depth=1)


def invalid():
    def bad(name, rule, what, data, y="01", criterion=None, **options):
        name, catches = f"missing/invalid-{name}", f"Accepting {what}."
        return marked(name, rule, catches, data, y, criterion, missing=True, **options)

    yield bad("infinity", "input.finite", "an infinite value as a missing one", [0, "Infinity"])
    yield bad("target", "input.missing", "a missing target", [0, 1], [1, N], "squared_error")
    yield bad("weight", "input.missing", "a missing weight", [0, 1], weights=[1, N])
    yield bad("density", "input.options", "missing values in a density tree", [0, 1, N], None)
