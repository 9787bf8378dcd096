"""The leave-one-out error, and boxes."""

from .decisions import MIXED
from .drafts import Dice, case

E, LOO = 2.0**-52, "score.loo split.best"


def cases():
    for topic in scores, boxes, weighted, uncorrected:
        yield from topic()


def scores():
    offset = "vl = t / (M - m), without the - m."
    yield case(
        "density/box-starts-at-zero",
        LOO,
        "Any slip in the formula; the lower corner plays no part here.",
        [0, 2, 3],
    )
    yield from case("density/box-starts-at-ten", LOO, offset, [10, 12, 13]).both_ways()
    yield case("density/box-starts-at-one", LOO, offset, [1, 2, 4])
    yield from case(
        "density/n-is-the-whole-training-set",
        LOO,
        "Dividing by the node's n - 1, not N - 1.",
        [[0, 0], [1, 0], [2, 0], [5, 0], [2, 1000]],
    ).both_ways()
    yield case(
        "density/two-rows",
        LOO,
        "A best score that starts at 0, although this one is positive.",
        [0, 1],
    )
    yield from case(
        "density/last-cut",
        "split.best",
        "A loop that never tries an outermost cut.",
        [0, 5, 9, 10, 10, 10, 10],
    ).both_ways()
    yield case("density/duplicates-count", LOO, "Rows deduplicated.", [0, 3, 3, 3, 3, 4, 8, 9, 10])
    yield case(
        "density/last-feature-wins",
        "split.best",
        "A loop that stops one feature short.",
        [[0, 0], [1, 1], [2, 2], [3, 40]],
    )
    yield case(
        "density/wide-feature-wins",
        LOO,
        "Widths in place of shares, which favours some features.",
        [[10 * x, min(x, 12) / 64] for x in (*range(9), 100)],
    )
    yield case(
        "density/narrow-feature-wins",
        LOO,
        "Widths in place of shares, which favours some features.",
        [[x / 64, min(x, 12) * 10] for x in (*range(9), 100)],
    )
    yield case(
        "density/one-leaf",
        "leaf.density density.outside rounding.value",
        "A density without its volume.",
        [[0, 0], [2, 5]],
        min_samples_split=3,
    )
    yield case(
        "density/leaves-share-the-mass",
        "leaf.density",
        "A leaf's count divided by its parent's, not by N.",
        [0, 1, 2, 4, 8, 16],
        max_depth=2,
    )
    yield case(
        "density/counts-past-16-bits",
        f"{LOO} leaf.density",
        "A count, or a product of two, that overflows.",
        [0, 1, 3, 10],
        repeat=[66_000, 300, 4000, 9],
    )
    for n, D, spread in [
        *[(5, 1, 20), (6, 1, 9), (8, 1, 40), (12, 1, 6), (16, 1, 60), (6, 2, 9), (9, 2, 30)],
        *[(14, 2, 4), (20, 2, 50), (8, 3, 12), (15, 3, 25), (24, 4, 8)],
    ]:
        name = f"density/mixed-{n}-rows-{D}-features"
        yield case(name, f"{LOO} box.children", MIXED, Dice(name).lumpy_table(n, D, spread))
    yield case(
        "density/mixed-default-limits",
        LOO,
        MIXED,
        Dice("defaults").lumpy_table(80, 2, 40),
        min_samples_split=None,
    )


def boxes():
    yield case(
        "boxes/root-is-the-range",
        "box.root density.outside",
        "A root box that is padded, or starts at 0.",
        [[3, -8], [4, -6], [9, -5]],
    )
    yield case(
        "boxes/given-box-moves-the-cut",
        "box.root",
        "A given box ignored on one side.",
        [0, 1, 2, 3, 4],
        box=[[0], [100]],
    )
    yield case(
        "boxes/given-box-below-the-data",
        "box.root",
        "A given lower corner ignored.",
        [0, 1, 2, 3, 4],
        box=[[-100], [4]],
    )
    yield case(
        "boxes/given-box-in-two-features",
        "box.root",
        "The two corners read as one pair per feature.",
        [[1, 11], [2, 12], [3, 15], [2, 13]],
        box=[[0, 10], [4, 40]],
    )
    yield case(
        "boxes/whole-number-box",
        "box.children",
        "A box of integers, which truncates the cut.",
        [0, 1],
        box=[[0], [1]],
    )
    yield case(
        "boxes/rows-on-the-faces",
        "box.root density.outside input.box",
        "A box that leaves out its faces.",
        [[0, 0], [1, 1], [0, 1]],
        box=[[0, 0], [1, 1]],
    )
    yield from case(
        "boxes/children-do-not-shrink",
        "box.children",
        "A child's box fitted to its rows.",
        [0, 1, 2, 20, 21, 23, 26],
    ).both_ways()
    yield case(
        "boxes/other-sides-are-inherited",
        "box.children",
        "The uncut sides fitted to the rows, or one array shared by both children.",
        [[0, 0], [1, 1], [0, 2], [1, 4], [30, 20], [28, 19], [29, 0]],
    )
    yield case(
        "boxes/constant-feature",
        "box.constant",
        "An error, or an infinite density, for a side without width.",
        [[0, 0], [1, 0]],
    )
    yield case(
        "boxes/constant-feature-first",
        "box.constant",
        "A constant side that is not [c - 1/2, c + 1/2].",
        [[7, 0], [7, 1], [7, 5]],
    )
    yield case(
        "boxes/every-feature-constant",
        "box.constant",
        "A constant side scaled by its value.",
        [[-3, 100]] * 2,
    )
    yield case(
        "boxes/huge-constant",
        "box.constant",
        "c + 1/2 rounding back to c.",
        [[2.0**60, 0], [2.0**60, 1]],
    )
    yield case(
        "boxes/constant-in-a-given-box",
        "box.root box.constant",
        "A given side replaced because the feature is constant.",
        [[2, 0], [2, 1]],
        box=[[0, 0], [8, 1]],
    )
    yield case(
        "boxes/constant-only-in-a-child",
        "box.children box.constant",
        "A side widened below the root.",
        [[0, 0], [0, 1], [0, 3], [9, 0], [9, 9]],
    )
    yield case(
        "boxes/only-cut-has-no-width",
        "box.zero_width stop.no_candidate",
        "A division by a volume of 0.",
        [1.0, 1 + E],
    )
    yield case(
        "boxes/first-cut-has-no-width",
        "box.zero_width",
        "A flat child winning with a score of minus infinity.",
        [1.0, 1.0, 1.0, 1 + E, 1 + 4 * E, 1 + 8 * E],
    )
    for n, D in (10, 1), (12, 2), (16, 3):
        name = f"boxes/mixed-{n}-rows-in-a-given-box"
        box = [[-9, -30, 90][:D], [70, 21, 400][:D]]
        yield case(name, "box.root box.children", MIXED, Dice(name).lumpy_table(n, D, 12), box=box)


def weighted():
    yield case(
        "weights/loo-move-the-cut",
        "weights.scores",
        "Weights left out of k or of N.",
        [0, 1, 4, 9, 10],
        weights=[1, 1, 1, 5, 6],
    )
    yield case(
        "weights/loo-zero-is-outside-the-box",
        "weights.limits box.root",
        "A row of weight 0 widening the box.",
        [-50, 0, 1, 4],
        weights=[0, 1, 2, 1],
    )
    yield case(
        "weights/loo-limits-count-rows",
        "weights.limits",
        "Limits compared with weight.",
        [0, 1, 2, 3, 9, 10],
        weights=[9, 1, 1, 1, 1, 4],
        min_samples_split=4,
        min_samples_leaf=2,
    )
    dice = Dice("loo weights")
    yield case(
        "weights/loo-mixed-14-rows",
        "weights.scores weights.limits",
        MIXED,
        dice.lumpy_table(14, 2, 12),
        weights=dice.numbers(14, 5),
    )


def uncorrected():
    def here(name, catches, data, rules="score.loo_uncorrected"):
        return case(f"uncorrected/{name}", rules, catches, data, criterion="loo-uncorrected")

    mended = "One of the two mistakes mended, although this criterion keeps both."
    yield here("box-starts-at-ten", mended, [10, 12, 13])
    yield here("box-starts-at-one", mended, [1, 2, 4])
    yield here("n-is-the-nodes", mended, [[0, 0], [1, 0], [2, 0], [5, 0], [2, 1000]])
    yield here("negative-volume", "Volumes clipped to [0, 1].", [-13, -12, -10, -3])
    skipped = "score.loo_uncorrected box.zero_width"
    yield here("left-volume-is-zero", "A division by vl = 0 at t = 0.", [-1, 1, 4], skipped)
    yield here("right-volume-is-zero", "A division by vr = 0 at t = M - m.", [1, 3, 5], skipped)
    for n, D in (9, 1), (14, 2):
        yield here(f"mixed-{n}-rows", MIXED, Dice(f"uncorrected {n}").lumpy_table(n, D, 15))
