"""Best-first growth and cost-complexity pruning."""

from .drafts import SUPERVISED, Dice, marked

BEST_FIRST, CCP = "growth.best_first", "growth.ccp_alpha"
XOR = [[0, 0], [0, 1], [1, 0], [1, 1]]
# Two levels of alpha for each criterion, which cut the drawn tables back a little and a lot.
ALPHAS = {"gini": (0.04, 0.07), "entropy": (0.09, 0.2), "squared_error": (0.3, 1.7)}
ALPHAS |= {"absolute_error": (0.13, 0.3), "poisson": (0.03, 0.15), "loo": (0.0001, 0.001)}


def cases():
    yield from best_first()
    yield from cost_complexity()
    for criterion in (*SUPERVISED, "loo"):
        yield from drawn(criterion)
    for name, option in ("no-leaves", {"max_leaf_nodes": 0}), ("alpha", {"ccp_alpha": -0.25}):
        catches = f"Accepting {min(option)} {min(option.values())}."
        yield marked(f"pruning/invalid-{name}", "input.options", catches, None, "01", **option)


def one(name, rules, catches, data, y, criterion="gini", **options):
    return marked(f"pruning/*-{name}", rules, catches, data, y, criterion, **options)


def best_first():
    def limited(name, catches, data, y, leaves, **options):
        return one(name, BEST_FIRST, catches, data, y, max_leaf_nodes=leaves, **options)

    catches = "Leaves split depth first, breadth first or by size, and not by their gain."
    yield from limited("better-leaf-first", catches, range(1, 9), "00112223", 3).both_ways()
    yield limited(
        "one-leaf", "A limit of 1 taken for none, or the root always split.", None, "01", 1
    )
    yield limited("limit-not-reached", "Pure nodes split to reach the limit.", None, "0011", 4)
    yield limited("first-split-gains-nothing", "A leaf without gain never split.", XOR, "0110", 3)
    catches = "A depth limit forgotten under a leaf limit, or off by one there."
    yield limited("leaves-and-depth", catches, None, "01010101", 6, max_depth=2)
    catches = "min_gain forgotten under a leaf limit."
    yield limited("leaves-and-gain", catches, None, "00001101", 4, min_gain=0.125)
    catches = "A split into three counted as one more leaf, or ending growth when it does not fit."
    data = [[0, 0, 0], [0, 1, 0], [0, 2, 0], [1, 0, 0], [1, 0, 1], [1, 1, 0], [1, 2, 0]] * 2
    yield limited("wide-split-passed-over", catches, data, "0123433" * 2, 3, nominal=[1])


def cost_complexity():
    def pruned(name, catches, data, y, alpha, **options):
        return one(name, CCP, catches, data, y, ccp_alpha=alpha, **options)

    catches = "Alpha taken for min_gain: the first split gains nothing, but its branch pays."
    yield pruned("branch-pays", catches, XOR, "0110", 0.125)
    catches = "Only splits above two leaves pruned: each of those pays, but the branch does not."
    yield pruned("branch-does-not-pay", catches, XOR, "0110", 0.1875)
    catches = "A split kept that gains exactly alpha."
    yield one("gain-equals-alpha", f"{CCP} rounding.pruning", catches, None, "0011", ccp_alpha=0.5)
    catches = "Alpha charged twice, for each node and not for each leaf."
    yield pruned("gain-just-above-alpha", catches, None, "0011", 0.46875)
    catches = "A split without gain pruned although alpha is 0."
    yield pruned("alpha-zero", catches, [0, 0, 1, 1], "0101", 0)
    catches = "Alpha charged once for a split that adds two leaves."
    yield pruned("wide-split-costs-more", catches, None, "012", 0.5, nominal=[0])
    catches = "Pruning before the leaf limit, which cuts off the splits that made the branch pay."
    yield pruned("after-the-leaf-limit", catches, XOR, "0110", 0.125, max_leaf_nodes=2)


def drawn(criterion):
    def table(name, rules, catches, n=16, gaps=False, weighted=False, **options):
        dice = Dice(f"pruning {name} {criterion}")
        data = dice.lumpy_table(n, 1, 9) if criterion == "loo" else dice.table(n, 2, 12)
        if "nominal" in options:
            data = [dice.numbers(2, 4) for _ in range(n)]
        options |= {"weights": dice.quarters(n)} if weighted else {}
        data, y = dice.with_gaps(data) if gaps else data, dice.outcomes(n, criterion)
        return one(name, rules, catches, data, y, criterion, **options)

    low, high = ALPHAS[criterion]
    catches = "Leaves split in the wrong order, or one too many or too few."
    for leaves in 3, 5:
        yield table(f"{leaves}-leaves", BEST_FIRST, catches, max_leaf_nodes=leaves)
    catches = "Errors on another scale than alpha, or branches cut in the wrong order."
    yield table("small-alpha", CCP, catches, ccp_alpha=low)
    yield table("large-alpha", CCP, catches, ccp_alpha=high)
    if criterion in ("gini", "squared_error"):
        catches = "Gains or errors that count rows, and not their weight."
        yield table("leaves-by-weight", BEST_FIRST, catches, weighted=True, max_leaf_nodes=4)
        yield table("alpha-by-weight", CCP, catches, weighted=True, ccp_alpha=low)
        catches = "A split's side for missing values lost while it waits, or in pruning."
        yield table("leaves-with-missing", BEST_FIRST, catches, gaps=True, max_leaf_nodes=5)
        yield table("alpha-with-missing", CCP, catches, gaps=True, ccp_alpha=low)
        catches = "A limit for the whole forest, or errors divided by the wrong N."
        forest = {"n_trees": 2, "max_features": 2, "max_leaf_nodes": 4, "ccp_alpha": low}
        yield table("forest", f"{BEST_FIRST} {CCP}", catches, **forest)
        catches = "Any feature that works only without the others."
        options = {"nominal": [0], "nominal_splits": "subset", "min_samples_leaf": 2}
        options |= {"max_leaf_nodes": 5, "ccp_alpha": low / 4, "gaps": True, "weighted": True}
        yield table("everything", f"{BEST_FIRST} {CCP} subset.candidates", catches, 20, **options)
