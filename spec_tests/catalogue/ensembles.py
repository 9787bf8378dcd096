"""Feature draws, forests and the generative classifier."""

from .drafts import Dice, case, line

DRAWS = "draw.features draw.keys draw.generator draw.bounded"
FOREST = "forest.trees draw.bootstrap draw.keys"


def cases():
    for topic in draws, forests, generative:
        yield from topic()
    for draft in forests():
        if draft.input["options"]["criterion"] == "loo":
            yield draft.under("loo-uncorrected")
        elif "importances" not in draft.id:  # those come as a pair already
            yield draft.under("entropy")


def sample(name, n, D, K=None, spread=12):
    dice = Dice(name)
    if K is None:
        return name, {"data": dice.lumpy_table(n, D, spread)}
    return name, {"data": dice.table(n, D, spread), "labels": dice.labels(n, K)}


def draws():
    def here(name, catches, n, D, K=None, rules=DRAWS, spread=12, **options):
        name, table = sample(f"draws/{name}", n, D, K, spread)
        return case(name, rules, catches, **table, **options)

    slip = "Any slip in the generator, the keys or the shuffle."
    yield here("one-of-four", slip, 12, 4, 2, max_features=1, seed=1)
    yield here("two-of-five", slip, 16, 5, 3, max_features=2, seed=2)
    yield here("all-but-one", slip, 16, 4, 3, max_features=3, seed=3)
    yield here("entropy", slip, 14, 4, 3, criterion="entropy", max_features=2, seed=4)
    yield here("loo", slip, 12, 3, max_features=1, seed=5)
    yield here("default-seed-is-zero", "Another default seed.", 12, 4, 2, max_features=1)
    yield here(
        "seed-past-32-bits", "A seed cut to 32 bits.", 12, 4, 2, max_features=1, seed=2**53 - 1
    )
    yield here(
        "sqrt-rounds-down",
        "The square root of 8 rounded up.",
        14,
        8,
        3,
        max_features="sqrt",
        seed=6,
    )
    yield here(
        "sqrt-of-a-square",
        "The square root of 9 taken for 2.",
        14,
        9,
        3,
        max_features="sqrt",
        seed=7,
    )
    yield here(
        "as-many-as-there-are", "Drawing with replacement.", 12, 3, 3, max_features=3, seed=8
    )
    usable = "draw.features"
    yield here(
        "constant-in-the-node",
        "Drawing features that have no cut in the node.",
        20,
        6,
        3,
        usable,
        2,
        max_features=1,
        seed=9,
    )
    yield here(
        "no-legal-cut",
        "Drawing features whose cuts all break min_samples_leaf.",
        24,
        6,
        3,
        usable,
        3,
        max_features=1,
        min_samples_leaf=3,
        seed=10,
    )
    yield case(
        "draws/one-usable-feature",
        usable,
        "A leaf made by an unlucky draw.",
        [[1, 1, i, 1, 1] for i in range(5)],
        "01010",
        max_features=2,
        seed=11,
    )
    dice = Dice("nominal draws")
    yield case(
        "draws/children-of-a-nominal-split",
        DRAWS,
        "Keys for only two children.",
        [dice.numbers(3, 4) for _ in range(24)],
        dice.labels(24, 3),
        nominal=[0, 1],
        max_features=1,
        seed=12,
    )


def forests():
    def here(name, rules, catches, n, D, K=None, **options):
        name, table = sample(f"forests/{name}", n, D, K)
        return case(name, rules, catches, **table, **{"max_features": "sqrt", **options})

    yield here(
        "one-tree", FOREST, "Any slip in the bootstrap.", 12, 2, 2, n_trees=1, max_features="all"
    )
    yield here(
        "each-tree-has-its-own-draws",
        f"{FOREST} draw.features",
        "One stream shared by all trees.",
        10,
        4,
        3,
        n_trees=3,
        seed=1,
    )
    yield here(
        "without-bootstrap",
        "forest.trees",
        "A bootstrap that cannot be turned off.",
        10,
        4,
        2,
        n_trees=2,
        bootstrap=False,
        seed=2,
    )
    yield here(
        "mean-of-probabilities",
        "forest.vote",
        "A vote by the trees' predictions, or by their pooled counts.",
        24,
        3,
        3,
        n_trees=4,
        max_depth=1,
        seed=3,
    )
    yield here(
        "tied-votes",
        "forest.vote",
        "A tied vote going to the last class.",
        8,
        2,
        2,
        n_trees=2,
        seed=4,
    )
    yield here(
        "limits-count-distinct-rows",
        f"{FOREST} weights.limits",
        "A row drawn twice counted twice by the limits.",
        20,
        2,
        2,
        n_trees=2,
        min_samples_leaf=2,
        seed=5,
    )
    yield here(
        "row-weights",
        f"{FOREST} weights.scores",
        "Row weights dropped, or used as chances in the draw.",
        10,
        2,
        2,
        n_trees=2,
        weights=[3, 0, 1, 2, 1, 0, 4, 1, 2, 1],
        seed=6,
    )
    yield here(
        "out-of-bag",
        "forest.out_of_bag",
        "Rows judged by trees that saw them, or counted wrong when every tree did.",
        16,
        2,
        2,
        n_trees=3,
        seed=7,
    )
    yield here(
        "importances-gini",
        "importance.share",
        "Gains not weighed by the node, or normalised tree by tree.",
        14,
        3,
        3,
        n_trees=2,
        seed=8,
    )
    yield here(
        "importances-entropy",
        "importance.share",
        "Gini gains in an entropy forest.",
        14,
        3,
        3,
        criterion="entropy",
        n_trees=2,
        seed=9,
    )
    yield line(
        "forests/class-missing-from-a-sample",
        f"{FOREST} leaf.counts",
        "Classes renumbered in a tree that lacks one.",
        "011112",
        n_trees=3,
        max_features="all",
        seed=1,
    )
    yield here(
        "each-density-has-its-own-box",
        f"{FOREST} forest.density",
        "One root box shared by all trees.",
        10,
        2,
        n_trees=3,
        seed=10,
    )
    yield here(
        "density-is-the-mean",
        "forest.density",
        "A sum, or a mean of logarithms.",
        8,
        1,
        n_trees=2,
        seed=11,
    )
    yield here(
        "density-in-a-given-box",
        f"{FOREST} box.root",
        "A given box ignored in a forest.",
        8,
        1,
        n_trees=2,
        box=[[-20], [60]],
        seed=12,
    )


def generative():
    def here(name, rules, catches, data, labels, **options):
        options = {"generative": True, "n_trees": 1, "max_features": "all", **options}
        return case(f"generative/{name}", rules, catches, data, labels, "loo", **options)

    classes, vote = "generative.classes", "generative.vote"
    yield here(
        "each-class-has-its-own-box",
        classes,
        "One box shared by all classes.",
        [0, 10, 4, 5],
        "0011",
        queries=[[1], [4.5]],
    )
    yield here(
        "prior-outweighs-density",
        vote,
        "The priors left out.",
        [0, 1, 2, 3, 4, 1, 3],
        "0000011",
        queries=[[2]],
    )
    yield here(
        "density-outweighs-prior",
        vote,
        "The densities left out.",
        [0, 5, 9, 20, 4, 5],
        "000011",
        queries=[[4.5]],
    )
    yield here(
        "tie-goes-to-the-first-class",
        vote,
        "A tie going to the last class.",
        [0, 2, 0, 2],
        "1100",
        queries=[[1]],
    )
    yield here(
        "no-density-gives-the-priors",
        "generative.priors",
        "NaN, or class 0, for a row outside every box.",
        [0, 1, 5, 6, 7],
        "00111",
        queries=[[3], [99]],
    )
    yield here(
        "class-of-one-row",
        f"{classes} box.constant",
        "A class whose box has no width.",
        [0, 4, 2],
        "001",
        queries=[[2.5], [2.6]],
    )
    yield here(
        "weighted-priors",
        f"{vote} weights.scores",
        "Priors from the number of rows.",
        [0, 2, 1, 0, 2],
        "00011",
        weights=[1, 1, 1, 3, 3],
        queries=[[1]],
    )
    for name, side in ("underflow", 1e-170), ("overflow", 1e170):
        data = [[0, 0], [3 * side, 3 * side], [0, 0], [side, side]]
        yield here(
            f"volumes-{name}",
            vote,
            "Densities compared after they have become 0 or infinite.",
            data,
            "0011",
            queries=[[side / 2] * 2],
        )
    dice = Dice("generative")
    X, y = dice.lumpy_table(24, 2, 10), dice.labels(24, 2)
    yield here(
        "split-densities",
        f"{classes} {vote}",
        "N taken from all classes together.",
        X,
        y,
        min_samples_split=5,
    )
    yield here(
        "forest-per-class",
        f"{classes} {FOREST}",
        "The same tree keys in every class.",
        X,
        y,
        n_trees=2,
        max_features=1,
        min_samples_split=5,
        seed=1,
    )
