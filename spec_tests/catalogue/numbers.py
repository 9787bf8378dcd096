"""Thresholds, extreme magnitudes, ties and near ties."""

import sys

from .drafts import IMPURITIES, case, line, two_rival_cuts

E, TINY, HUGE = 2.0**-52, 5e-324, sys.float_info.max
MIDPOINT, EXACT = "threshold.midpoint", "number.exact threshold.midpoint"

# Class totals, then the left child of the better cut and of the worse, by the order of the
# difference in score per row. All differ by more than rounding can hide.
CLOSE_CALLS = {
    "gini": {
        "1e-5": ((17, 23), (1, 8), (2, 10)),
        "1e-7": ((44, 59), (16, 6), (1, 15)),
        "1e-9": ((113, 151), (40, 93), (23, 6)),
        "1e-11": ((348, 465), (111, 363), (32, 250)),
        "1e-12": ((1273, 1698), (457, 263), (262, 731)),
    },
    "entropy": {
        "1e-5": ((26, 35), (5, 16), (9, 22)),
        "1e-7": ((47, 63), (22, 59), (8, 44)),
        "1e-9": ((161, 215), (40, 164), (74, 198)),
        "1e-11": ((496, 662), (203, 124), (247, 173)),
        "1e-12": ((940, 1254), (373, 767), (235, 115)),
    },
}


def cases():
    for topic in thresholds, extremes, ties, near_ties:
        yield from topic()


def thresholds():
    def pair(name, rules, catches, a, b):
        return case(f"thresholds/{name}", rules, catches, [a, b], "01")

    yield pair(
        "midpoint-of-two-rows", f"{MIDPOINT} file.tree", "A threshold on a data value.", 0, 1
    )
    yield pair("midpoint-of-odd-integers", MIDPOINT, "Integer division.", 2, 7)
    yield pair("midpoint-of-negatives", MIDPOINT, "Absolute values, or rounding to zero.", -7, -2)
    yield pair("midpoint-is-zero", MIDPOINT, "A threshold of 0 taken for no threshold.", -1, 1)
    yield pair(
        "midpoint-of-decimals",
        f"{MIDPOINT} rounding.threshold",
        "A threshold in float32.",
        0.1,
        0.7,
    )
    yield pair(
        "midpoint-keeps-all-digits",
        MIDPOINT,
        "A threshold printed with too few digits.",
        0.123456789012345,
        0.98765432109876,
    )
    yield pair("midpoint-of-bytes", EXACT, "A sum that wraps round in 8 bits.", 127, 129)
    yield pair(
        "midpoint-of-32-bit-integers",
        EXACT,
        "A sum that wraps round in 32 bits.",
        2**31 - 3,
        2**31 - 1,
    )
    yield pair(
        "midpoint-of-64-bit-integers",
        EXACT,
        "A sum that wraps round in 64 bits.",
        2.0**62,
        1.5 * 2.0**62,
    )
    yield from pair(
        "midpoint-rounds-up",
        f"{MIDPOINT} split.nonempty threshold.left",
        "A midpoint that rounds to the larger value, and empties the right child.",
        1 + E,
        1 + 2 * E,
    ).both_ways()
    yield from pair(
        "midpoint-rounds-down",
        f"{MIDPOINT} threshold.left",
        "x < t in place of x <= t, which here empties the left child.",
        1.0,
        1 + E,
    ).both_ways()
    yield pair(
        "one-float-between", MIDPOINT, "A small number added to the threshold.", 1.0, 1 + 2 * E
    )
    yield pair("neighbours-in-float32", EXACT, "A threshold rounded to float32.", 1.0, 1 + 2.0**-23)
    yield pair("equal-in-float32", EXACT, "Inputs rounded to float32.", 2**24, 2**24 + 1)
    yield case(
        "extremes/neighbours-twice",
        MIDPOINT,
        "A midpoint that rounds up to the larger value, in a build that never tries the last cut.",
        [1 + E, 1 + E, 1 + 2 * E, 1 + 2 * E],
        "0011",
    )
    yield case(
        "thresholds/neighbouring-floats",
        f"{EXACT} threshold.left",
        "Any tolerance in comparing values.",
        [1 + k * E for k in range(6)],
        "010101",
    )
    yield case(
        "thresholds/negative-zero-is-zero",
        "number.exact stop.no_candidate",
        "A cut between -0.0 and 0.0.",
        [-0.0, 0.0, -0.0, 0.0],
        "0101",
    )
    yield case(
        "thresholds/negative-zero-beside-others",
        "number.exact",
        "-0.0 and 0.0 kept apart by a set or a sort.",
        [-1.0, -0.0, 0.0, 1.0],
        "0011",
    )
    yield case(
        "thresholds/sorted-as-numbers",
        MIDPOINT,
        "Values sorted as text.",
        [100, 9, 20, -3, -20, 1000],
        "100001",
    )
    yield from case(
        "thresholds/midpoint-of-neighbours",
        MIDPOINT,
        "A mean or a median in place of the midpoint.",
        [0, 1, 2, 50, 51, 1000],
        "000111",
    ).both_ways()
    yield case(
        "thresholds/neighbours-within-the-node",
        MIDPOINT,
        "Thresholds computed once, from the whole column.",
        [[0, 0], [0, 10], [5, 1], [5, 2], [5, 3], [5, 9], [5, 11]],
        "0122222",
    )
    for criterion in IMPURITIES:
        prefix = f"thresholds/{criterion}"
        last = line(
            f"{prefix}-last-cut",
            "split.best",
            "A loop that never tries the last cut.",
            "001",
            criterion,
        )
        yield from (last, last.reordered())
        yield line(
            f"{prefix}-first-cut",
            "split.best",
            "A loop that never tries the first cut.",
            "011",
            criterion,
        )
        mixed = case(
            f"{prefix}-duplicates-with-mixed-labels",
            "split.best",
            "Trying only the cuts where neighbouring labels differ.",
            [0, 1, 2, 1, 2],
            "00111",
            criterion,
        )
        yield from (*mixed.both_ways(), mixed.reordered())
        yield from case(
            f"{prefix}-no-cut-inside-duplicates",
            f"{MIDPOINT} split.best",
            "Scoring a cut between equal values.",
            [0, 1, 1, 1, 1, 2, 2],
            "0001111",
            criterion,
        ).both_ways()
    yield line(
        "thresholds/six-hundred-distinct-values",
        "split.best",
        "Binning, or trying only some of the cuts.",
        "0" * 401 + "1" * 199,
    )
    yield line(
        "thresholds/eleven-hundred-distinct-values",
        "split.best",
        "A cap of about a thousand on cuts or rows.",
        "0" * 1063 + "1" * 38,
    )


def extremes():
    def pair(name, catches, a, b):
        return case(f"extremes/{name}", EXACT, catches, [a, b], "01")

    yield from pair(
        "sum-overflows", "(a + b) / 2 overflowing.", 2.0**1023, 1.5 * 2.0**1023
    ).both_ways()
    yield pair("difference-overflows", "a + (b - a) / 2 overflowing.", -1.5e308, 1.6e308)
    yield from pair(
        "largest-floats", "The largest float used to mean none.", HUGE - 2.0**971, HUGE
    ).both_ways()
    yield pair("sum-overflows-float32", "Thresholds computed in float32.", 2e38, 3e38)
    yield pair("beyond-float32", "Inputs stored in float32.", 1e39, 3e39)
    yield pair("below-float32", "Small inputs flushed to zero.", 1e-60, 3e-60)
    yield from pair(
        "smallest-subnormal", "Subnormal numbers flushed to zero.", 0.0, TINY
    ).both_ways()
    yield pair(
        "subnormal-midpoint-rounds-up", "A subnormal midpoint that rounds to b.", TINY, 2 * TINY
    )
    yield pair("odd-subnormals", "Halving that loses the last bit.", TINY, 5 * TINY)
    yield pair("across-zero", "The sign of a subnormal number lost.", -TINY, TINY)
    yield pair("tiny-beside-huge", "A gap measured relative to the values.", 1e-300, 1e300)
    yield pair("whole-numbers-near-2-to-53", "Values treated as integers.", 2.0**53, 2.0**53 + 2)
    yield case(
        "extremes/huge-duplicates",
        EXACT,
        "An infinite threshold, and growth without end.",
        [1e308, 1e308, 1.6e308, 1.6e308],
        "0011",
    )
    yield case(
        "extremes/values-within-1e-7",
        EXACT,
        "Values that are close taken for equal.",
        [1e-8, 2e-8, 6e-8, 7e-8],
        "0011",
    )
    yield case(
        "extremes/features-of-unlike-scale",
        "number.exact split.best",
        "A feature with a tiny range taken for constant.",
        [[1e200, 1e-200], [3e200, 2e-200], [2e200, 3e-200], [4e200, 4e-200]],
        "0011",
    )
    for criterion in IMPURITIES:
        base = case(
            f"extremes/{criterion}-scale",
            "number.exact",
            "A tolerance, absolute or relative, in comparing values.",
            [0, 1, 3, 4, 7, 8],
            "011021",
            criterion,
        )
        yield base.rescaled("tiny", 2.0**-1000)
        yield base.rescaled("huge", 2.0**1000)
        yield base.rescaled("far-from-zero", 1, 2.0**50)
    base = case(
        "extremes/loo-scale",
        "number.exact score.loo",
        "A tolerance on widths or volumes.",
        [0, 1, 3, 4, 9, 20],
    )
    yield base.rescaled("tiny", 2.0**-500)
    yield base.rescaled("huge", 2.0**500)
    yield base.rescaled("far-from-zero", 1, 2.0**40)
    yield case(
        "extremes/loo-volume-underflows",
        "leaf.density score.loo",
        "An error or a leaf because the product of the sides is 0.",
        [[0, 0], [1e-162, 1e-162]],
    )
    yield case(
        "extremes/loo-volume-overflows",
        "leaf.density score.loo",
        "Scores that all vanish because the volume is infinite.",
        [[0, 0], [2e160, 1e160], [3e160, 9e160], [9e160, 8e160]],
    )
    yield case(
        "extremes/loo-sliver",
        "score.loo box.zero_width",
        "A thin child taken for one without width.",
        [0, 1e-15, 2e-15, 3e-15, 0.5, 1],
    )
    yield case(
        "extremes/loo-sum-overflows",
        f"{EXACT} score.loo",
        "An infinite threshold in a density tree.",
        [1e308, 1.1e308, 1.2e308, 1.7e308],
    )


def ties():
    first = "ties.first score.exact"
    rounding = "Rounding that hands an exact tie to the later cut; only strict can tell."
    for draft in (
        line("ties/gini-first-wins", first, rounding, "00100010"),
        line("ties/entropy-first-wins", first, rounding, "01200", "entropy"),
        case("ties/loo-first-wins", first, rounding, [0, 7, 10, 12]),
    ):
        yield from (*draft.both_ways(), draft.reordered())
    for criterion in (*IMPURITIES, "loo"):

        def tie(name, catches, data, labels, criterion=criterion):
            labels = None if criterion == "loo" else labels
            return case(
                f"ties/{criterion}-{name}",
                "ties.first",
                f"{catches} Only strict can tell.",
                data,
                labels,
                criterion,
            )

        yield tie("symmetric-cuts", "The last of equal thresholds winning.", [0, 1, 5, 6], "0110")
        yield tie(
            "copied-feature",
            "The last of equal features winning.",
            [[x, x] for x in (0, 1, 5, 7)],
            "0011",
        )
        yield tie(
            "feature-before-threshold",
            "Ties ordered by threshold before feature.",
            [[x, -x] for x in (0, 1, 2, 9)],
            "0001",
        )
    for criterion in IMPURITIES:
        yield line(
            f"ties/{criterion}-every-label-different",
            first,
            "Mishandling a node in which many cuts tie.",
            "0123456",
            criterion,
        )
        yield case(
            f"ties/{criterion}-no-cut-gains",
            f"{first} growth.continue",
            "A best score that starts at the parent's, so that no cut is taken.",
            [0, 0, 1, 1, 2, 2, 3, 3],
            "01010101",
            criterion,
        )
        wide = two_rival_cuts((30, 60), (5, 10), (7, 14))
        yield case(
            f"ties/{criterion}-unlike-counts-tie", first, rounding, criterion=criterion, **wide
        )
    yield case(
        "ties/gini-three-classes-tie",
        first,
        rounding,
        **two_rival_cuts((1, 3, 5), (0, 1, 2), (0, 1, 1)),
    )
    table = two_rival_cuts((5, 11), (0, 1), (3, 4))
    yield case("ties/entropy-logarithms-cancel", first, rounding, criterion="entropy", **table)
    table = two_rival_cuts((4, 12), (1, 6), (0, 2))
    weights = [100_003 * times for times in table.pop("repeat")]
    yield case(
        "ties/gini-large-weights-tie", f"{first} weights.scores", rounding, weights=weights, **table
    )


def near_ties():
    rules = "score.exact rounding.score"
    for criterion, calls in CLOSE_CALLS.items():
        for size, (totals, better, worse) in calls.items():
            for name, rivals in ("first", (better, worse)), ("second", (worse, better)):
                catches = (
                    f"Scores less than {size} apart taken for equal, or kept in too few digits."
                )
                table = two_rival_cuts(totals, *rivals)
                yield case(
                    f"near-ties/{criterion}-{name}-wins-by-{size}",
                    rules,
                    catches,
                    criterion=criterion,
                    max_depth=1,
                    **table,
                )
    for power in (14, 22, 30, 38):
        for name, nudge in ("up", 1), ("down", -1):
            catches = f"A tolerance on the score, when a row moved by 2^-{power} breaks a tie."
            yield case(
                f"near-ties/loo-nudged-{name}-{power}-bits",
                rules,
                catches,
                [0, 7 + nudge * 2.0**-power, 10, 12],
                max_depth=1,
            )
    hidden = (
        "An order that binary64 may reverse, since the scores differ by "
        "8/22113603435105; only strict can tell."
    )
    repeat = [625, 626, 1, 1, 1876, 1879]
    yield from case(
        "near-ties/gini-closer-than-rounding",
        rules,
        hidden,
        [0, 0, 1, 1, 2, 2],
        "010101",
        max_depth=1,
        repeat=repeat,
    ).both_ways()
