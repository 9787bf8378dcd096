"""Gini, entropy, nominal features, weights, prediction and real data."""

from helpers import example_table

from .drafts import IMPURITIES, Dice, case, line, two_rival_cuts

MIXED = "Any slip in the score or the search, on a table that favours no shortcut."


def cases():
    for criterion in IMPURITIES:
        for topic in impurity, nominal, weights:
            yield from topic(criterion)
    yield from prediction()
    yield from prediction_under_other_criteria()
    yield from real_data()


def impurity(criterion):
    score = f"score.{criterion} split.best"

    def here(name, rules, catches, data, labels, **keywords):
        return case(f"{criterion}/{name}", rules, catches, data, labels, criterion, **keywords)

    def rivals(name, catches, *counts):
        return here(name, score, catches, max_depth=1, **two_rival_cuts(*counts))

    yield here(
        "pure-children", score, "NaN from a class that is absent from a child.", range(4), "0011"
    )
    yield rivals(
        "children-weighed-by-size",
        "A plain sum or mean of the children's impurities.",
        (1, 3),
        (0, 1),
        (0, 2),
    )
    yield rivals("not-the-other-criterion", "Gini and entropy confused.", (2, 5), (1, 1), (0, 1))
    yield rivals(
        "not-misclassification", "Counting errors in place of impurity.", (3, 7), (1, 0), (0, 4)
    )
    yield rivals("both-children-count", "The score of one child alone.", (1, 3), (0, 1), (1, 1))
    yield rivals("third-class-counts", "A two-class formula.", (1, 1, 2), (0, 1, 2), (0, 0, 2))
    yield here(
        "last-feature-wins",
        "split.best",
        "A loop that stops one feature short.",
        [[0, 1, 0], [1, 0, 1], [0, 0, 2], [1, 1, 3]],
        "0011",
    )
    yield here(
        "first-feature-wins",
        "split.best",
        "A loop that starts at feature 1.",
        [[0, 1, 0], [1, 0, 1], [2, 0, 0], [3, 1, 1]],
        "0011",
    )
    yield here(
        "constant-feature-first",
        "split.best",
        "Giving up at a feature that has no cut.",
        [[5, 0], [5, 1], [5, 2]],
        "001",
    )
    yield here(
        "feature-used-twice",
        "growth.continue",
        "A feature retired once it has been used.",
        range(6),
        "001100",
    )
    yield here(
        "xor",
        "growth.continue",
        "Refusing a split that gains nothing.",
        [[0, 0], [0, 1], [1, 0], [1, 1]],
        "0110",
    )
    yield here(
        "duplicate-rows-count",
        f"{score} leaf.counts",
        "Rows deduplicated.",
        [0, 1, 2, 2, 2, 2, 3],
        "0100001",
    )
    yield here(
        "more-features-than-rows",
        "split.best",
        "A cap on the number of features, or a mask of 64 bits.",
        [[i // 2] * 299 + [i % 2] for i in range(4)],
        "0101",
    )
    yield here(
        "three-hundred-classes",
        f"{score} input.labels",
        "A class index held in a byte.",
        [i // 100 + (i > 255) for i in range(300)],
        range(300),
        max_depth=1,
    )
    for name, n in ("8-bits", 300), ("16-bits", 70_000):
        catches = f"A count, or its square, that overflows {name.replace('-', ' ')}."
        yield here(
            f"counts-past-{name}",
            f"{score} leaf.counts",
            catches,
            [0, 0, 1, 1, 2, 2],
            "010101",
            repeat=[n, 3, 40, 50, 7, n // 10],
        )
    for n, D, K, spread in [
        *[(7, 1, 2, 30), (9, 1, 3, 30), (12, 1, 2, 6), (10, 2, 2, 40), (14, 2, 3, 5)],
        *[(16, 3, 2, 3), (18, 2, 5, 50), (20, 4, 3, 12), (30, 3, 2, 100), (36, 2, 8, 9)],
    ]:
        name = f"mixed-{n}-rows-{D}-features-{K}-classes"
        dice = Dice(criterion + name)
        yield here(name, score, MIXED, dice.table(n, D, spread), dice.labels(n, K))


def nominal(criterion):
    def here(name, rules, catches, data, labels, nominal=(0,), **keywords):
        name = f"nominal/{criterion}-{name}"
        return case(name, rules, catches, data, labels, criterion, nominal=[*nominal], **keywords)

    children = "nominal.children"
    yield here(
        "one-child-per-value",
        children,
        "A binary split, or a threshold on the codes.",
        [0, 1, 2, 1],
        "0101",
    )
    yield here(
        "values-sorted-as-numbers",
        children,
        "Children in order of appearance, or sorted as text.",
        [10, 2, 33, 2],
        "0121",
    )
    yield here(
        "only-values-present",
        f"{children} nominal.unseen split.nonempty",
        "An empty child for a value that only other nodes hold.",
        [[0, 0], [1, 0], [1, 0], [2, 1], [0, 1], [1, 1], [2, 1]],
        "0112222",
        queries=[[2, 0]],
    )
    yield here(
        "one-value-is-no-split",
        f"{children} stop.no_candidate",
        "A split with one child, for ever.",
        [4, 4, 4],
        "011",
    )
    yield here(
        "beats-numeric",
        f"{children} split.best",
        "A penalty for many children, as in the gain ratio.",
        [[i, int(i > 3)] for i in range(8)],
        "00001110",
    )
    yield here(
        "loses-to-numeric",
        f"{children} split.best",
        "Nominal features tried first, or scored on another scale.",
        [[0, 0], [0, 1], [1, 2], [1, 3], [2, 4], [2, 5]],
        "000111",
    )
    yield here(
        "ties-with-numeric",
        f"{children} ties.first",
        "Nominal candidates out of their turn; only strict can tell.",
        [[0, 0, 0], [1, 1, 1]],
        "01",
        nominal=[1],
    )
    yield here(
        "every-child-needs-enough-rows",
        f"{children} split.min_samples_leaf",
        "The limit tested on two children only.",
        [[0, 0], [0, 1], [1, 2], [1, 4], [2, 3]],
        "00110",
        min_samples_leaf=2,
    )
    yield here(
        "unseen-value-gets-the-nodes-vote",
        "nominal.unseen",
        "An unseen value sent to the first, last or largest child.",
        [0, 0, 0, 1, 1, 2, 2, 3],
        "00011112",
        queries=[[7]],
    )
    for n, kinds, keywords in [(14, [0, 1], {}), (24, [1], {}), (20, [0, 2], {"min_gain": 0.05})]:
        dice = Dice(f"{criterion} nominal {n}")
        data = [dice.numbers(3, 4) for _ in range(n)]
        yield here(
            f"mixed-{n}-rows",
            f"{children} score.{criterion}",
            MIXED,
            data,
            dice.labels(n, 3),
            kinds,
            **keywords,
        )
    for n, D, K in (8, 2, 2), (12, 3, 2), (20, 4, 2), (28, 4, 2), (15, 3, 3), (24, 4, 4):
        dice = Dice(f"{criterion} all nominal {n}")
        data, labels = [dice.numbers(D, 3) for _ in range(n)], dice.labels(n, K)
        rules = f"{children} score.{criterion} split.best"
        yield here(f"all-nominal-{n}-rows", rules, MIXED, data, labels, range(D))
    yield here(
        "weighted",
        f"{children} weights.scores weights.limits",
        "Weights left out of nominal scores, or a child for a value of weight 0.",
        [[0, 0], [0, 1], [1, 0], [1, 1], [2, 1]],
        "01100",
        weights=[5, 4, 1, 1, 0],
    )


def weights(criterion):
    def here(name, rules, catches, labels, weights, **keywords):
        return line(
            f"weights/{criterion}-{name}",
            rules,
            catches,
            labels,
            criterion,
            weights=weights,
            **keywords,
        )

    scores, limits = "weights.scores", "weights.limits"
    yield from here(
        "move-the-cut", scores, "Weights ignored in the score.", "00101", [1, 1, 1, 6, 6]
    ).both_ways()
    yield here(
        "decide-the-vote",
        f"{scores} leaf.vote",
        "Weights ignored in the leaves.",
        "001",
        [1, 1, 3],
        max_depth=0,
    )
    yield here(
        "zero-gives-no-threshold", limits, "A cut beside a row of weight 0.", "0011", [1, 0, 1, 1]
    )
    yield here(
        "zero-keeps-a-node-pure",
        f"{limits} stop.pure",
        "A row of weight 0 making a node impure.",
        "0100",
        [1, 0, 2, 1],
    )
    yield here(
        "leaf-limit-counts-rows",
        f"{limits} split.min_samples_leaf",
        "min_samples_leaf compared with weight.",
        "01111",
        [5, 1, 1, 1, 1],
        min_samples_leaf=2,
    )
    yield here(
        "leaf-limit-skips-zeros",
        f"{limits} split.min_samples_leaf",
        "Rows of weight 0 filling a leaf.",
        "001111",
        [0, 1, 1, 1, 1, 1],
        min_samples_leaf=2,
    )
    yield here(
        "split-limit-counts-rows",
        f"{limits} stop.min_samples_split",
        "min_samples_split compared with weight.",
        "011",
        [4, 0, 4],
        min_samples_split=3,
    )
    yield here(
        "gain-is-per-unit-of-weight",
        f"{scores} stop.min_gain",
        "A gain divided by the number of rows.",
        "0101",
        [20, 20, 1, 1],
        min_gain=0.1,
    )
    yield here(
        "nearly-pure",
        f"{scores} stop.pure",
        "A tiny impurity taken for none.",
        "010",
        [10**9, 1, 10**9],
    )
    yield here(
        "past-32-bits",
        scores,
        "A total weight held in 32 bits, or its square in 64.",
        "01011",
        [3 * 2**31, 2**30, 2**31, 2**32, 5],
    )
    for n in (10, 16, 24):
        dice = Dice(f"{criterion} weights {n}")
        yield case(
            f"weights/{criterion}-mixed-{n}-rows",
            f"{scores} {limits}",
            MIXED,
            dice.table(n, 2, 15),
            dice.labels(n, 3),
            criterion,
            weights=dice.numbers(n, 6),
        )


def prediction():
    def leaf(name, rules, catches, labels):
        return case(
            f"prediction/{name}", rules, catches, [0] * len(labels), labels, queries=[[0], [9]]
        )

    yield leaf(
        "majority-is-not-the-first-row",
        "leaf.vote",
        "A leaf that answers with its first or last row.",
        "01110",
    )
    yield leaf(
        "majority-is-the-last-class", "leaf.vote", "A vote that skips the last class.", "0122"
    )
    yield leaf(
        "majority-is-not-the-mean", "leaf.vote", "A vote by the mean or median label.", "0001233"
    )
    yield leaf(
        "tied-vote-goes-to-the-first-class",
        "leaf.vote",
        "A tied vote going to the last class, or the first seen.",
        "1010",
    )
    yield leaf(
        "tied-vote-among-later-classes",
        "leaf.vote",
        "A tied vote going to class 0, or to the last.",
        "21012",
    )
    yield leaf(
        "probabilities-are-shares",
        "leaf.probabilities rounding.value",
        "Smoothed, rounded or unnormalised probabilities.",
        "0112222",
    )
    yield case(
        "prediction/classes-sorted-as-numbers",
        "leaf.vote leaf.counts",
        "Class 10 sorted before class 2.",
        [0] * 13,
        [*range(11), 10, 2],
        queries=[[0]],
    )
    yield line(
        "prediction/absent-classes-keep-their-place",
        "leaf.counts leaf.probabilities",
        "Leading or trailing classes left out of a leaf.",
        "0123",
    )
    yield case(
        "prediction/query-on-the-threshold", "threshold.left", "x < t in prediction.", [0, 2], "01"
    )
    yield case(
        "prediction/query-beyond-float32",
        "threshold.left number.exact",
        "Queries rounded to float32.",
        [16777216, 16777222],
        "01",
    )
    yield case(
        "prediction/far-outside-the-data",
        "threshold.left",
        "Queries clipped, or refused.",
        [0, 1],
        "01",
        queries=[[-1e30], [1e30], [-0.0]],
    )
    yield case(
        "prediction/each-node-reads-its-own-feature",
        "threshold.left",
        "A query tested on the wrong feature.",
        [[0, 10], [0, 20], [5, 10], [5, 40]],
        "0123",
    )
    yield case(
        "prediction/impure-leaves",
        "leaf.probabilities leaf.vote",
        "A leaf that answers with its parent's counts.",
        [0, 0, 0, 1, 1, 1, 1],
        "0012211",
    )


def prediction_under_other_criteria():
    yield from (draft.under("entropy") for draft in prediction())
    densities = [
        ("query-on-the-threshold", "threshold.left", "x < t in prediction.", [0, 1, 8], []),
        (
            "query-beyond-float32",
            "threshold.left number.exact",
            "Queries rounded to float32.",
            [16777216, 16777222, 16777240],
            [],
        ),
        (
            "far-outside-the-data",
            "density.outside",
            "Queries clipped to the box, or refused.",
            [0, 1, 8],
            [[-1e30], [1e30], [-0.0]],
        ),
        (
            "each-node-reads-its-own-feature",
            "threshold.left leaf.density",
            "A query tested on the wrong feature.",
            [[0, 10], [0, 12], [1, 10], [9, 40]],
            [],
        ),
    ]
    for name, rules, catches, data, queries in densities:
        draft = case(f"prediction/{name}", rules, catches, data, queries=queries)
        yield from map(draft.under, ("loo", "loo-uncorrected"))


def real_data():
    tables = {"iris": "iris.csv", "two-gaussians": "two_gaussians.csv", "weather": "weather.csv"}
    for name, file in tables.items():
        X, y = example_table(file)
        labels, keywords = [sorted(set(y)).index(label) for label in y], {}
        if name == "weather":
            X = [[sorted({r[j] for r in X}).index(x) for j, x in enumerate(row)] for row in X]
            keywords = {"nominal": [0, 1, 2, 3]}
        catches = "Any slip that shows on a table that people really use."
        for criterion in IMPURITIES:
            yield case(
                f"real-data/{name}-{criterion}",
                f"score.{criterion} split.best",
                catches,
                X,
                labels,
                criterion,
                **keywords,
            )
        if name != "weather":
            yield case(
                f"real-data/{name}-loo", "score.loo split.best", catches, X, min_samples_split=None
            )
            yield case(
                f"real-data/{name}-gini-limited",
                "split.min_samples_leaf stop.max_depth",
                catches,
                X,
                labels,
                max_depth=3,
                min_samples_leaf=5,
            )
