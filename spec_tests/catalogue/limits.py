"""When growth stops, and when it must not."""

from .drafts import IMPURITIES, Dice, case, line


def cases():
    yield from plain_stops()
    for criterion in (*IMPURITIES, "loo"):
        yield from limits(criterion)
    yield from gains()


def plain_stops():
    yield line("stops/one-row", "stop.pure", "A tree that must have a split.", "0")
    yield case("stops/pure-root", "stop.pure", "A pure node split.", [1, 2, 3], "000")
    yield line(
        "stops/pure-children",
        "stop.pure",
        "Purity tested only at the root, or for class 0.",
        "000111",
    )
    yield line(
        "stops/one-stray-row",
        "stop.pure growth.continue",
        "A node that is nearly pure left alone.",
        "0" * 30 + "1" + "0" * 30,
    )
    yield case(
        "stops/one-stray-row-in-many",
        "stop.pure growth.continue",
        "A tolerance on purity, or a hidden least gain.",
        [0, 1, 1, 2],
        "0010",
        repeat=[15_000, 3000, 1, 12_000],
    )
    yield line(
        "stops/same-label-at-both-ends",
        "stop.pure",
        "Purity judged from the first and last row.",
        "010",
    )
    yield case(
        "stops/equal-rows-unlike-labels",
        "stop.no_candidate split.nonempty",
        "An empty child, for ever.",
        [1, 1],
        "01",
    )
    yield case(
        "stops/equal-rows-below-the-root",
        "stop.no_candidate split.nonempty",
        "The parent's split reused when a node has none.",
        [[0, 3], [1, 2], [1, 2], [2, 2]],
        "0012",
    )
    yield case(
        "stops/parity-of-three",
        "growth.continue",
        "Giving up after one or two splits without gain.",
        [[i & 1, i >> 1 & 1, i >> 2] for i in range(8)],
        [i.bit_count() % 2 for i in range(8)],
    )
    yield line(
        "stops/chain-of-140",
        "growth.stack growth.continue",
        "A hidden cap on depth or on the number of nodes.",
        "01" * 70,
    )
    yield case(
        "stops/loo-one-row",
        "stop.min_samples_split box.constant",
        "Dividing by N - 1 when N is 1.",
        [3],
    )
    yield case(
        "stops/loo-equal-rows",
        "stop.no_candidate",
        "A split of rows that cannot be told apart.",
        [[1, 2]] * 3,
    )
    for n in (19, 20):
        catches = "The wrong default for min_samples_split, which is 20 for densities."
        yield case(
            f"stops/loo-default-limit-{n}-rows",
            "stop.min_samples_split",
            catches,
            [i * i for i in range(n)],
            min_samples_split=None,
        )


def limits(criterion):
    def here(name, rules, catches, data, labels, **options):
        labels = None if criterion == "loo" else labels
        return case(f"stops/{criterion}-{name}", rules, catches, data, labels, criterion, **options)

    dice = Dice(f"{criterion} limits")
    X, y = dice.lumpy_table(18, 2, 12), dice.labels(18, 3)
    for depth in (0, 1, 3):
        catches = "max_depth off by one, counted on one side only, or 0 read as no limit."
        yield here(f"max-depth-{depth}", "stop.max_depth", catches, X, y, max_depth=depth)
    x = [0, 1, 2, 8, 20]
    yield here(
        "split-limit-just-met",
        "stop.min_samples_split",
        "n <= min_samples_split.",
        x,
        "00101",
        min_samples_split=5,
    )
    yield here(
        "split-limit-just-missed",
        "stop.min_samples_split",
        "min_samples_split ignored, or one too low.",
        x,
        "00101",
        min_samples_split=6,
    )
    yield here(
        "split-limit-below-the-root",
        "stop.min_samples_split",
        "The limit tested on the parent or the children.",
        X,
        y,
        min_samples_split=6,
    )
    leaf = "split.min_samples_leaf"
    yield from here(
        "leaf-limit-just-met",
        leaf,
        "A child of exactly min_samples_leaf rows refused.",
        [0, 1, 2, 9, 15, 20, 28],
        "0011111",
        min_samples_leaf=2,
    ).both_ways()
    yield from here(
        "leaf-limit-moves-the-cut",
        leaf,
        "A leaf made because the best cut is illegal, or the limit one too low.",
        [0, 0.5, 1, 9, 15, 20, 28, 35, 41],
        "011111111",
        min_samples_leaf=4,
    ).both_ways()
    yield here(
        "leaf-limit-allows-one-cut",
        leaf,
        "A node of twice min_samples_leaf rows left alone.",
        [0, 1, 2, 3, 9, 20],
        "010111",
        min_samples_leaf=3,
    )
    yield here(
        "leaf-limit-allows-none",
        f"{leaf} stop.no_candidate",
        "The limit dropped when no cut meets it.",
        x,
        "00111",
        min_samples_leaf=3,
    )
    yield here(
        "leaf-limit-counts-duplicates",
        leaf,
        "The limit applied to distinct values.",
        [0, 0, 0, 4, 5, 5, 9],
        "0001111",
        min_samples_leaf=3,
    )
    yield here(
        "all-limits-at-once",
        f"{leaf} stop.max_depth stop.min_samples_split",
        "One limit overriding another.",
        X,
        y,
        max_depth=3,
        min_samples_split=7,
        min_samples_leaf=2,
    )


def gains():
    rule, xor = "stop.min_gain", [[0, 0], [0, 1], [1, 0], [1, 1]]
    for criterion, whole in ("gini", 0.5), ("entropy", 1.0):

        def here(name, catches, labels, min_gain, rules=rule, criterion=criterion):
            return line(
                f"stops/{criterion}-gain-{name}",
                rules,
                catches,
                labels,
                criterion,
                min_gain=min_gain,
            )

        yield case(
            f"stops/{criterion}-gain-zero-is-a-limit",
            f"{rule} rounding.gain",
            "min_gain 0 read as not set, or >= for >.",
            xor,
            "0110",
            criterion,
            min_gain=0,
        )
        yield here("equals-the-limit", "gain >= min_gain.", "0011", whole, f"{rule} rounding.gain")
        yield here(
            "just-above-the-limit", "A gain in other units, or a tolerance.", "0011", whole - 1e-10
        )
        yield here(
            "just-below-the-limit",
            "A gain in other units, or a tolerance.",
            "000111",
            whole + 1e-10,
        )
        yield here(
            "is-per-training-row",
            "A gain that is not scaled by the node's share of the rows.",
            "0000000012",
            whole / 4,
        )
        yield here(
            "counts-the-node-once",
            "A gain scaled twice by the node's share.",
            "0000000012",
            whole / 6,
        )
        for min_gain in (0.01, 0.04, 0.08):
            dice = Dice(f"{criterion} {min_gain}")
            yield case(
                f"stops/{criterion}-gain-mixed-{min_gain}",
                rule,
                "Any slip in the gain.",
                dice.table(24, 2, 20),
                dice.labels(24, 3),
                criterion,
                min_gain=min_gain,
            )
    yield case(
        "stops/loo-risk-may-rise",
        "growth.continue",
        "Refusing a split that raises the risk.",
        [0, 1, 2, 3],
    )
    yield case(
        "stops/loo-gain-zero-is-a-limit",
        rule,
        "min_gain 0 read as not set.",
        [0, 1, 2, 3],
        min_gain=0,
    )
    lumps = [[0, 0], [1, 1], [0, 2], [1, 0], [2, 1], [1, 2], [30, 20], [14, 9]]
    for name, scale, min_gain in ("large-box", 1, 0.5), ("small-box", 2.0**-10, 500):
        catches = "A gain in relative volumes, or in the width of one side."
        yield case(
            f"stops/loo-gain-in-a-{name}",
            rule,
            catches,
            [[x * scale for x in row] for row in lumps],
            min_gain=min_gain,
        )
    for min_gain in (0, 1e-5, 1e-4, 4e-4):
        data = Dice(f"loo {min_gain}").lumpy_table(30, 2, 12)
        yield case(
            f"stops/loo-gain-mixed-{min_gain}",
            rule,
            "Any slip in the fall in risk.",
            data,
            min_gain=min_gain,
        )
