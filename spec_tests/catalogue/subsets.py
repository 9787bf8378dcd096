"""Two-way splits of nominal features."""

from dataclasses import replace

from .drafts import IMPURITIES, SUPERVISED, Dice, marked, two_groups


def cases():
    for criterion in SUPERVISED:
        yield from of_each(criterion)
    yield from orderings()
    yield from many_values()
    yield from combined()


def one(name, criterion, rules, catches, data, y, **options):
    options = {"nominal": [0], "nominal_splits": "subset"} | options
    return marked(f"subsets/{name}", rules, catches, data, y, criterion, **options)


def of_each(criterion):
    rules = "subset.candidates subset.ordering"
    catches = "One value against the rest, the values in their own order, or a child for each."
    yield one("*-two-against-two", criterion, rules, catches, None, two_groups(criterion, "0110"))
    for K in (2, 3) if criterion in IMPURITIES else (2,):
        dice = Dice(f"subsets {criterion} {K}")
        data, y = [dice.numbers(2, 5) for _ in range(16)], dice.outcomes(16, criterion, K)
        catches = "Partitions left out, or values that the node lacks given a side."
        name = "*-mixed" + "-3-classes" * (K == 3)
        yield one(name, criterion, rules, catches, data, y, nominal=[0, 1])


def orderings():
    def wrong_order(name, criterion, catches, data, y, **options):
        return one(f"*-{name}", criterion, "subset.ordering", catches, data, y, **options)

    rule, catches = "subset.candidates", "The least value never tried alone."
    yield one("*-least-value-alone", "gini", rule, catches, [0, 1, 2, 3], "0111")
    catches = "Values taken for positions in an array, or for amounts."
    yield one("*-sparse-values", "gini", rule, catches, [-3, 5, 17, 900], "0101")
    catches = "Giving up where every value has the same mean."
    data = [[a, b] for a in range(3) for b in (0, 1)]
    yield wrong_order("all-partitions-tie", "gini", catches, data, "011001", nominal=[0, 1])
    catches = "Values ordered by one number, which finds the best partition of two classes only."
    yield wrong_order("three-classes", "gini", catches, None, "1120")
    yield wrong_order("three-classes", "entropy", catches, None, "1021")
    yield wrong_order("five-classes", "gini", catches, [0, 1, 1, 2, 2, 3, 3, 4, 4], "012341234")
    catches = "An ordering, though min_samples_leaf forbids each partition that it offers."
    yield wrong_order("leaf-limit", "gini", catches, [0, 1, 1, 2], "0011", min_samples_leaf=2)
    table = [0, 1, 1, 2], "0486"
    yield wrong_order("leaf-limit", "squared_error", catches, *table, min_samples_leaf=2)
    catches = "Values ordered by their means, which does not find the least absolute error."
    yield wrong_order("no-ordering", "absolute_error", catches, [0, 0, 0, 1, 2], "28886")
    catches = "An ordering, though its best partition has a child of zeros."
    yield wrong_order("zero-counts", "poisson", catches, [0, 0, 1, 2], "5505")
    catches = "Values ordered by their sums, or by means that leave out the weights."
    yield wrong_order("order-by-mean", "squared_error", catches, [0, 1, 1, 2], "6428")
    table = [0, 0, 1, 2, 2], "10110"
    yield wrong_order("order-by-weight", "gini", catches, *table, weights=[3, 1, 4, 5, 6])


def many_values():
    for criterion, k in ("gini", 40), ("squared_error", 70):
        y = two_groups(criterion, "".join(str(v * v % 7 % 2) for v in range(k)))
        catches = "A set of values held in a word of 32 or 64 bits; every partition tried."
        rules = "subset.ordering subset.candidates subset.limit"
        yield one(f"*-{k}-values", criterion, rules, catches, None, y)
    rule, y = "subset.limit", [v % 3 for v in range(17)]
    catches = "A limit below 16, or one that counts the values of rows without weight."
    options = {"weights": [1] * 16 + [0], "min_samples_split": 17}
    yield one("*-16-values", "gini", rule, catches, None, y, **options)
    for name, criterion, own, options in (
        ("three-classes", "gini", y, {}),
        ("leaf-limit", "gini", [c % 2 for c in y], {"min_samples_leaf": 2}),
        ("absolute-error", "absolute_error", y, {}),
        ("zero-counts", "poisson", y, {}),
    ):
        catches = "Accepting more than 16 values where no ordering is sure to find the best."
        options |= {"min_samples_split": 18}  # so that a build which accepts them is soon done
        yield one(f"invalid-17-values-{name}", criterion, rule, catches, None, own, **options)
    draft = one("invalid-kind", "gini", "input.options", "Accepting a misspelt kind.", None, "01")
    options = draft.input["options"] | {"nominal_splits": "subsets"}
    yield replace(draft, input=draft.input | {"options": options})


def combined():
    def table(name, criterion, rules, catches, gaps=False, weighted=False, **options):
        dice = Dice(f"subsets {name}")
        data, y = [dice.numbers(2, 4) for _ in range(14)], dice.outcomes(14, criterion)
        options |= {"weights": dice.quarters(14)} if weighted else {}
        data, rules = dice.with_gaps(data) if gaps else data, f"subset.candidates {rules}"
        return one(f"*-{name}", criterion, rules, catches, data, y, **options)

    catches = "Subsets and thresholds scored on different scales."
    yield table("beside-numbers", "entropy", "split.best", catches)
    catches = "The missing value left out of the partitions."
    yield table("with-missing", "gini", "missing.nominal", catches, gaps=True, nominal=[0, 1])
    catches = "Values ordered without their weights."
    yield table("real-weights", "squared_error", "weights.real", catches, weighted=True)
    catches = "A feature with subsets taken for one without a candidate."
    yield table("forest", "gini", "draw.features", catches, n_trees=2, max_features=1)
