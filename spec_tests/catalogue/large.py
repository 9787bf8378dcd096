"""Cases beyond the sizes at which real code overflows or changes its path.

Each is large in one way and small in the others, so that a build which scores every cut from
scratch gets through. `test_large_cases.py` shows that each answer depends on what lies beyond
the size.
"""

from dataclasses import replace
from itertools import accumulate

from .drafts import Dice, case
from .learners import (
    ABSOLUTE_ERROR,
    BOOSTERS,
    DENSITY,
    DENSITY_FOREST,
    ENTROPY,
    ENTROPY_FOREST,
    FOREST,
    GENERATIVE,
    GINI,
    LOGISTIC,
    POISSON,
    REGRESSION_FOREST,
    REGRESSIONS,
    SOFTMAX,
    SQUARED,
    SQUARED_ERROR,
)

SUPERVISED = (GINI, ENTROPY, SQUARED_ERROR, FOREST, SQUARED, LOGISTIC)
EVERY_FAMILY = (*SUPERVISED, DENSITY)
TREES = (GINI, ENTROPY, SQUARED_ERROR, FOREST)
FORESTS = (FOREST, ENTROPY_FOREST, REGRESSION_FOREST, DENSITY_FOREST)
# These often share their search with another learner, so they get only the sizes that are cheap.
SIBLINGS = (ABSOLUTE_ERROR, POISSON, SOFTMAX)
# Where a size is dear, these go further than the other learners of their families.
FURTHEST = (GINI, SQUARED_ERROR, SQUARED)


def cases():
    for write, learners in {
        rows: (*EVERY_FAMILY, *SIBLINGS, REGRESSION_FOREST),
        bootstrap: (REGRESSION_FOREST, FOREST, DENSITY_FOREST),
        limits: (*EVERY_FAMILY, *SIBLINGS),
        weights: (*EVERY_FAMILY, *SIBLINGS),
        features: (*EVERY_FAMILY, *SIBLINGS),
        features_with_gaps: (*SUPERVISED, *SIBLINGS),
        nominal_features: SUPERVISED,
        values: (*EVERY_FAMILY, ABSOLUTE_ERROR, POISSON),
        targets: (*REGRESSIONS, REGRESSION_FOREST, SQUARED),
        missing_values: (*SUPERVISED, ABSOLUTE_ERROR, POISSON),
        classes: (GINI, ENTROPY, FOREST, GENERATIVE, SOFTMAX),
        children: (*TREES, ABSOLUTE_ERROR, POISSON),
        subsets: (*TREES, POISSON),
        codes: (*SUPERVISED, *SIBLINGS),
        partitions: (SQUARED,),
        depth: (*EVERY_FAMILY, ABSOLUTE_ERROR, POISSON),
        leaves: EVERY_FAMILY,
        leaf_limit: FURTHEST,
        pruning: (SQUARED_ERROR,),
        table: (*EVERY_FAMILY, *SIBLINGS, REGRESSION_FOREST),
        rounds: BOOSTERS,
        edges: BOOSTERS,
        trees: (FOREST, REGRESSION_FOREST, DENSITY_FOREST),
        wide_draws: (FOREST, REGRESSION_FOREST, DENSITY_FOREST),
        draws: FORESTS,
    }.items():
        for learner in learners:
            name = write.__name__.replace("_", "-")
            draft = learner.restated(
                write(learner), f"large-{learner.family}/{learner.name}-{name}"
            )
            options = {key: v for key, v in draft.input["options"].items() if v is not None}
            yield replace(draft, input=draft.input | {"options": options})


def large(rules, catches, data, labels, queries=None, **keywords):
    """By default, each distinct row is a query. None leaves a learner's own option out."""
    draft = case("", rules, catches, data, labels, **keywords)
    distinct = [list(row) for row in dict.fromkeys(map(tuple, draft.input["data"]))]
    return replace(draft, input=draft.input | {"queries": queries or distinct}, probed=False)


def once(learner):
    """The options for one tree only, where a second would double the cost and show nothing new."""
    return {"forests": {"n_trees": 1}, "boosting": {"n_rounds": 1}}.get(learner.family, {})


def shuffled(items, name):
    keys = Dice(name).numbers(len(items), 2**32)
    return [items[i] for i in sorted(range(len(items)), key=keys.__getitem__)]


# Rows


def rows(learner):
    """The left child has exactly 2^16 rows, and the single rows after them place both cuts.

    A second round or tree shows what the first has left behind for each row. The steps are
    small, since a single row's would leave it no hessian.
    """
    catches = "A count or an index of rows in 8 or 16 bits, or a search on a sample of the rows."
    return large(
        "split.best leaf.counts",
        catches,
        [0, 0, 8, 9, 4],
        [0, 1, 2 if learner is SOFTMAX else 1, 0, 1],
        repeat=[2**16 - 300, 300, 1500, 1, 1],
        max_depth=2,
        learning_rate=2**-7 if learner in BOOSTERS else None,
    )


def bootstrap(learner):
    return large(
        "draw.bootstrap",
        "A sample of the first 2^16 rows only, or of no more than so many.",
        [0, 1],
        [0, 1],
        repeat=[2**16, 500],
        n_trees=1,
        bootstrap=None,
    )


def limits(learner):
    """The best cut would leave only 256 rows on the left, and no child has 631."""
    return large(
        "split.min_samples_leaf stop.min_samples_split",
        "min_samples_leaf, min_samples_split or the rows that they count in 8 bits.",
        [0, 1, 9, 20, 20],
        [0, 1, 1, 0, 1],
        repeat=[256, 44, 330, 200, 70],
        min_samples_leaf=260,
        min_samples_split=631,
    )


def weights(learner):
    """Each heavy weight is a power of two and a little, so one that wraps round is light."""
    return large(
        "weights.scores",
        "A weight, or a sum of weights, in 8, 16 or 32 bits.",
        [0, 1, 2, 4, 7, 8],
        [0, 1, 0, 2 if learner is SOFTMAX else 0, 1, 1],
        weights=[2**32 + 1, 2**33 + 2, 90, 2**31 + 1, 70, 80],
        max_depth=1,
    )


def missing_values(learner):
    """2^16 missing values belong on the left, though the first 300 would go right.

    The right child has none, so they follow its 260 rows and not its 100.
    """
    return large(
        "missing.candidates missing.unseen",
        "Missing values, or a child's rows, counted in 8 or 16 bits or kept in a fixed buffer.",
        [None, 0, 1, 1, 2, None],
        [1, 0, 1, 0, 1, 0],
        repeat=[300, 40, 200, 60, 100, 2**16 - 300],
        missing=True,
        max_depth=2,
        **once(learner),
    )


# Features


def wide(D, last_columns):
    """Eight rows. Before the last columns, every third is noise and the others are constant.

    So a mask that takes feature j for j - 32, j - 64 or j - 256 is misled about the last ones.
    """
    noise = [[0, 1] * 4 if j % 3 == 0 else [0] * 8 for j in range(D - len(last_columns))]
    return [list(row) for row in zip(*noise, *last_columns, strict=True)]


def features(learner):
    data = wide(
        1030, [[0, 0, 0, 0, 1, 1, 8, 8], [0, 0, 1, 1, 0, 0, 0, 9], [0, 0, 0, 0, 0, 0, 1, 1]]
    )
    return large(
        "split.best",
        "A mask of features in one word, a feature's index in 8 bits, or a cap on the features.",
        data,
        [0, 0, 1, 1, 0, 0, 1, 1],
        queries=data[1::3],
        max_depth=2,
        **once(learner),
    )


def features_with_gaps(learner):
    return large(
        "missing.candidates",
        "A mask in one word for the features with missing values, or for the sides that they take.",
        wide(260, [[None, None, 0, 0, 1, 1, 2, 2]]),
        [0, 0, 0, 0, 1, 1, 1, 1],
        missing=True,
        max_depth=1,
    )


def nominal_features(learner):
    """Features 2 and 259 are nominal, and 258 is not. Both of the last two are needed."""
    return large(
        "split.best",
        "A mask in one word for the nominal features.",
        wide(260, [[0, 1, 2, 5, 1, 2, 0, 1], [1, 1, 1, 1, 0, 0, 2, 2]]),
        [0, 0, 0, 1, 1, 1, 1, 1],
        nominal=[2, 259],
        max_depth=2,
    )


# Values


def values(learner):
    """1,100 values, out of order. The root cuts off the top 34, and its left child the next 41.

    So a build that thins the cuts of large nodes only does so for both, and no stride below 41
    meets the two of them.
    """
    ranks = shuffled(range(1100), "values")
    zones = [(rank >= 1025) + (rank >= 1066) for rank in range(1100)]
    if learner is DENSITY:  # it is cut where the values crowd
        places = list(accumulate((100, 25, 1)[zone] for zone in zones))
    else:
        places = [rank + rank // 7 for rank in range(1100)]
    if learner.learns == "targets":
        levels = [zone**3 for zone in zones]
    else:  # the middle zone has so few of class 1 that the root leaves it alone
        levels = [zone == 2 or (zone == 1 and rank % 9 == 8) for rank, zone in enumerate(zones)]
    return large(
        "split.best threshold.midpoint",
        "Cuts thinned or binned, a rank in 8 bits, or a buffer of 1,024 values or queries.",
        [places[rank] for rank in ranks],
        [levels[rank] for rank in ranks],
        max_depth=2,
        **once(learner),
    )


def targets(learner):
    """Leaves of 1,043 and 261 distinct targets. Both numbers are odd, so no other median ties."""
    ranks = shuffled(range(1304), "targets")
    return large(
        "leaf.step" if learner in BOOSTERS else "leaf.value",
        "A median or a mean of a sample or a sketch of the targets, or their sum in 32 bits.",
        [int(rank % 5 == 0) for rank in ranks],
        [(3 + 5 * (rank % 5 == 0)) * rank * rank + rank for rank in ranks],
        max_depth=1,
    )


def edges(learner):
    column = shuffled(range(0, 600, 2), "edges")
    return large(
        "boosting.bins",
        "A bin's number in 8 bits, or a cap on the edges.",
        column,
        [int(x > 562) for x in column],
        bin_edges=[[x + 0.5 for x in sorted(column)]],
        max_depth=1,
    )


def classes(learner):
    """The last classes fill leaves of their own, beside the class that they would wrap round to."""
    K = 66 if learner is SOFTMAX else 258  # softmax grows a tree for each
    return large(
        "split.best leaf.vote",
        "A mask of classes in one word, a class in 8 bits, or a fixed number of counts.",
        [0] * K + [1, 2, 3],
        [*range(K), K - 2, 0, K - 1],
        repeat=[1] * K + [9, 7, 5],
        **once(learner),
    )


def children(learner):
    column = shuffled(range(300), "children")
    return large(
        "nominal.children",
        "A child's index in 8 bits, or a cap on the nominal values.",
        column,
        [int(value % 3 == 0) for value in column],
        nominal=[0],
        **once(learner),
    )


def subsets(learner):
    return large(
        "subset.candidates subset.ordering",
        "A set of nominal values in one word, or rare values pooled.",
        range(300),
        [int(value % 3 == 0) for value in range(300)],
        nominal=[0],
        nominal_splits="subset",
    )


def codes(learner):
    """Ten values, of which each belongs apart from the one that its low bits give."""
    column = [0, 1, 2, 3, 4, 32, 65, 258, 1027, 65540]
    return large(
        "subset.candidates",
        "A nominal value used as a bit's place or kept in 8 or 16 bits, or partitions in 8 bits.",
        column,
        [0, 1, 0, 1, 0, 1, 0, 1, 0, 1],
        nominal=[0],
        nominal_splits="subset",
        max_depth=1,
    )


def partitions(learner):
    """As many values as `subset.limit` allows a booster."""
    return large(
        "subset.candidates subset.limit",
        "A lower limit on the values, or a count of their 32,767 partitions that overflows.",
        range(16),
        [int(value % 3 == 0) for value in range(16)],
        nominal=[0],
        max_depth=1,
        **once(learner),
    )


# Trees


def depth(learner):
    """Labels that alternate lose one row to each split. A density loses its densest value."""
    catches = "A path in one word, a depth in 8 bits, a fixed stack, or a hidden cap on depth."
    rules = "growth.stack"
    if learner is DENSITY:
        return large(rules, catches, [16.0**i for i in range(72)], [0] * 72, repeat=[3] * 72)
    n = 260 if learner in FURTHEST else 72
    limit = {"max_depth": 300} if learner in BOOSTERS else {}
    return large(rules, catches, range(n), [i % 2 for i in range(n)], **limit, **once(learner))


def bushy(n, labels, catches, rules="growth.stack", **options):
    """The rows are the digits of 0 to n - 1 in base 4, so a node has few cuts."""
    data = [[i >> shift & 3 for shift in range(0, 10, 2)] for i in range(n)]
    return large(rules, catches, data, labels, queries=data[::3], **options)


def leaves(learner):
    """Over 256 leaves, or over 1,024 nodes."""
    catches = "A leaf's or a node's index in 8 bits, or a fixed number of nodes."
    n = 520 if learner in FURTHEST else 270
    if learner is LOGISTIC:  # it needs a gain, which a chessboard does not offer
        return bushy(560, Dice("leaves").numbers(560, 2), catches, max_depth=20)
    if learner.learns == "targets":
        return bushy(n, range(n), catches, max_depth=12 if learner is SQUARED else None)
    chessboard = [(i & 0b0101010101).bit_count() % 2 for i in range(n)]
    return bushy(n, chessboard, catches, **once(learner))


def corners():
    """The bits of 0 to 1,023. Every cut halves its node, so a tree grows level by level."""
    return [[i >> shift & 1 for shift in range(10)] for i in range(1024)]


def leaf_limit(learner):
    """Over 256 leaves wait for their split at once."""
    data = corners()
    levels = [sum(row) for row in data]
    if learner.learns == "targets":
        noise = Dice("halving").numbers(1024, 9)
        levels = [4 * level + more for level, more in zip(levels, noise, strict=True)]
    return large(
        "growth.best_first",
        "max_leaf_nodes in 8 bits, or a fixed queue of leaves.",
        data,
        levels,
        queries=data[::33],
        max_leaf_nodes=400,
        max_depth=None,
        **once(learner),
    )


def pruning(learner):
    """Of 1,024 leaves, 256 stay. Each bit has its own worth, so no cut branch has a tie."""
    data = corners()
    return large(
        "growth.ccp_alpha",
        "A fixed number of steps on the pruning path, or a branch's leaves in 8 bits.",
        data,
        [sum((10 + j) * bit for j, bit in enumerate(row)) for row in data],
        queries=data[::33],
        ccp_alpha=0.2,
    )


def table(learner):
    """Noisy rows as real data has them. Of 34 features, the last has 320 values and tells most."""
    dice = Dice("table")
    data = [[*dice.numbers(33, 2), x * x] for x in shuffled(range(320), "table")]
    signal = [row[-1] // 9000 + 2 * row[32] + row[5] for row in data]
    levels = [x + noise for x, noise in zip(signal, dice.numbers(320, 4), strict=True)]
    K = {"two classes": 2, "three classes": 3, "classes": 3}.get(learner.learns, max(levels) + 1)
    return large(
        "split.best",
        "Any other path for a table of some size, such as histograms, threads or thinned cuts.",
        data,
        [level * K // (max(levels) + 1) for level in levels],
        queries=data[:8],
        max_depth=2 if learner in BOOSTERS else 4,
        **({} if learner in (SQUARED, LOGISTIC) else once(learner)),
    )


# Ensembles


def rounds(learner):
    """The steps are so small that the last tree still moves the scores."""
    K = 3 if learner is SOFTMAX else 1
    return large(
        "boosting.rounds",
        "A round's or a tree's index in 8 bits, a fixed list of trees, or stopping early.",
        range(4),
        [0, 0, 1, 2 if learner is SOFTMAX else 1],
        n_rounds=261 // K,
        learning_rate=2**-7,
        max_depth=1,
    )


def trees(learner):
    """Nearly all of the trees agree, so that their votes overflow."""
    return large(
        "forest.trees",
        "A tree's index or a count of votes in 8 bits, or a fixed list of trees.",
        [0, 1, 5],
        [0, 1, 1],
        repeat=[6, 1, 6],
        n_trees=260,
        bootstrap=None,
        max_depth=1,
    )


def wide_draws(learner):
    dice = Dice("wide draws")
    data = [dice.numbers(300, 2) for _ in range(10)]
    return large(
        "draw.features",
        "Features drawn with a mask in one word, or with indices in 8 bits.",
        data,
        dice.labels(10, 2),
        queries=data[:2],
        n_trees=16,
        max_features=3,
        bootstrap=None,
        max_depth=2,
    )


def draws(learner):
    """Each of six features is split on some seventy times, so that a missing one is no accident."""
    dice = Dice("draws")
    data = [dice.numbers(6, 5) for _ in range(48)]
    return large(
        "draw.features",
        "A generator of the build's own that never draws some of the features.",
        data,
        dice.labels(48, 3),
        queries=data[:4],
        n_trees=72,
        max_features=2,
        bootstrap=None,
        max_depth=3,
    )
