"""Boosting. Unless its rule needs more, a case has no `l2`, which not every library has."""

from dataclasses import replace

from .drafts import Dice, marked

LOSSES = ("squared", "logistic", "softmax")
START, GRADIENTS, ROUNDS = "boosting.start", "boosting.gradients", "boosting.rounds"
SCORE, STEP, HEAVY = "score.second_order", "leaf.step", "split.min_child_hessian"
BINS, ANSWERS, INPUT = "boosting.bins", "boosting.answers", "input.boosting"
XOR, N = [[0, 0], [0, 1], [1, 0], [1, 1]], None


def cases():
    for loss in LOSSES:
        yield from drawn(loss)
    for group in starts, gains, hessians, answers, combined, bins, extremes, invalid:
        yield from group()


def booster(name, rules, catches, data, y, loss="squared", topic="boosting", **options):
    """A stump at half the step, unless the options say otherwise. None leaves an option out."""
    options = {"loss": loss, "n_rounds": 1, "learning_rate": 0.5, "max_depth": 1, "l2": 0} | options
    options = {key: value for key, value in options.items() if value is not None}
    case_id = f"{topic}/{name}" if "invalid" in name else f"{topic}/{loss}-{name}"
    criterion = "squared_error" if loss == "squared" else "gini"
    draft = marked(case_id, rules, catches, data, y, criterion, **options)
    stated = draft.input["options"] | {"criterion": "second_order"}
    stated.pop("regression", None)
    return replace(draft, input=draft.input | {"options": stated})


def drawn(loss):
    def table(name, rules, catches, gaps=False, **options):
        dice, n = Dice(f"boosting {name} {loss}"), 12
        data = dice.table(n, 2, 12)
        if "nominal" in options:
            data = [dice.numbers(len(options["nominal"]), 5) + row[1:] * gaps for row in data]
        if weights := options.get("weights"):
            options["weights"] = dice.quarters(n) if weights is float else dice.numbers(n, 4, 1)
        y = dice.numbers(n, 13, -4) if loss == "squared" else dice.labels(n, LOSSES.index(loss) + 1)
        options = {"n_rounds": 2, "max_depth": 1 if loss == "softmax" else 2} | options
        return booster(
            name, rules, catches, dice.with_gaps(data) if gaps else data, y, loss, **options
        )

    plain = f"{START} {GRADIENTS} {SCORE} {STEP} {ROUNDS} {ANSWERS}"
    catches = "A wrong start, sign or step."
    yield table("stump", f"{plain} rounding.start rounding.step", catches, n_rounds=1, max_depth=1)
    catches = "Scores moved wrongly, or too soon, between the trees."
    rules = f"{plain} rounding.gradients rounding.sums rounding.answers"
    yield table("three-rounds", rules, catches, n_rounds=3, learning_rate=0.3)
    catches = "A child's gradients or sums taken from the wrong rows."
    yield table("depth-two", SCORE, catches, n_rounds=1, max_depth=2)
    yield table("depth-three", SCORE, catches, n_rounds=1, max_depth=3)
    yield table(
        "l2", f"{SCORE} {STEP} {GRADIENTS}", "l2 left out, halved or scaled by the rows.", l2=3
    )
    yield table("l1", f"{SCORE} {STEP}", "l1 left out, or applied to one sign only.", l1=0.75)
    least = 3 if loss == "squared" else 0.6
    yield table("child-hessian", HEAVY, "The limit left out, or on rows.", min_child_hessian=least)
    catches = "Weights left out of the start, the gradients or the hessians."
    yield table("weights", f"{START} {GRADIENTS} weights.scores", catches, weights=int)
    yield table("real-weights", f"{GRADIENTS} weights.real", "Weights made whole.", weights=float)
    catches = "Missing values sent one way only, or another way when the scores are moved."
    yield table("missing", f"missing.candidates missing.side {ROUNDS}", catches, gaps=True)
    catches = "Values taken for ordered, or one tried against the rest."
    for name in "subsets", "more-subsets":
        yield table(name, f"subset.candidates {SCORE}", catches, nominal=[0])
    catches = "Only the first nominal feature tried, or its values kept from the root."
    depth_two = {"max_depth": 2, "n_rounds": 1 if loss == "softmax" else 2}
    for name in "two-nominal", "two-more-nominal":
        yield table(name, "subset.candidates", catches, nominal=[0, 1], **depth_two)
    catches = "Leaves split in the wrong order, or a depth of 3 kept beside the leaf limit."
    leaves = {"max_leaf_nodes": 4, "max_depth": None, "n_rounds": 1}
    yield table("4-leaves", "growth.best_first", catches, **leaves)
    edges = {"bin_edges": [[-3.5, -0.5, 2.5], [10.625, 11.375, 12.125]], "topic": "boosting-bins"}
    yield table("two-features", BINS, "Thresholds off the edges.", **edges)
    options = {"nominal": [0], "gaps": True, "weights": float, "l1": 0.125, "l2": 0.5}
    options |= {"min_child_hessian": 0.25, "min_gain": 0.03125, "min_samples_leaf": 2}
    options |= {"bin_edges": [N, [10.5, 11, 12]], "max_leaf_nodes": 3, "max_depth": 2}
    catches = "Any option that works only without the others."
    yield table("everything", f"{INPUT} {SCORE} {BINS}", catches, **options)


def starts():
    catches = "The initial score lost, or counted twice, where the first tree has no split."
    for loss, y in ("squared", "159"), ("logistic", "0111"), ("softmax", "01222"):
        yield booster("no-split", f"{START} {ANSWERS}", catches, [2] * len(y), y, loss, n_rounds=2)
    catches = "The initial score lost where no split gains enough."
    yield booster("no-split-gains", f"{START} stop.min_gain", catches, None, "5656", min_gain=4)
    catches = "base_scores ignored, or read as probabilities."
    for loss, y, base in ("squared", "0149", [1]), ("logistic", "00101", [0.25]):
        yield booster("base-score", START, catches, None, y, loss, base_scores=base)
    yield booster("base-scores", START, catches, None, "00122", "softmax", base_scores=[1, 0, -0.5])
    catches = "A base score of 0 taken for none."
    yield booster("base-score-zero", START, catches, None, "3349", base_scores=[0], n_rounds=2)
    catches = "A tree without a split given the value 0, or ending the rounds."
    options = {"base_scores": [1], "n_rounds": 3}
    yield booster("root-takes-a-step", f"{STEP} {ROUNDS}", catches, [0, 0], "79", **options)
    catches = "A row without weight that counts towards the start, or gives a threshold."
    options = {"weights": [1, 1, 0, 2], "n_rounds": 2}
    yield booster("weight-zero", f"{START} weights.limits", catches, None, "0194", **options)
    catches = "Other defaults: a rate of 0.1, an l2 of 1 and a depth of 3."
    y, options = [9**k / 64 for k in range(5)], dict.fromkeys(["learning_rate", "l2", "max_depth"])
    yield booster("defaults", INPUT, catches, None, y, **options)
    catches = "A default depth other than 3."
    yield booster("default-depth", f"{INPUT} stop.max_depth", catches, None, y, max_depth=None)
    catches = "The default depth kept beside max_leaf_nodes."
    options = {"max_depth": None, "max_leaf_nodes": 5}
    yield booster(
        "leaves-lift-the-depth", f"{INPUT} growth.best_first", catches, None, y, **options
    )


def gains():
    rules = f"{SCORE} stop.min_gain"
    catches = "A gain of 16 halved, divided by N or times the rate before it meets min_gain."
    yield booster("gain-above-min", rules, catches, None, "0044", min_gain=15)
    catches = "A gain of 16 doubled, or min_gain ignored."
    yield booster("gain-below-min", rules, catches, None, "0044", min_gain=17)
    catches = "The node's own term left out of the gain."
    yield booster("gain-beyond-the-node", rules, catches, None, "5566", min_gain=2, base_scores=[0])
    catches = "l2 left out of the gain that meets min_gain."
    yield booster("l2-lowers-the-gain", rules, catches, None, "0044", min_gain=12, l2=2)
    catches = "l1 left out of the gain, or moving a sum past 0."
    yield booster("l1-takes-the-gain", f"{rules} {STEP}", catches, None, "0011", l1=3)
    catches = "A split made although l2 makes its gain negative."
    yield booster("negative-gain", rules, catches, None, "8899", base_scores=[0], l2=4)
    catches = "A split without gain made, as in a single tree; a booster's min_gain is 0."
    yield booster("xor", rules, catches, XOR, "0440", max_depth=2)
    catches = "Splits chosen without l2, which favours the larger children."
    yield from booster("l2-moves-the-cut", SCORE, catches, None, "933000", l2=8).both_ways()
    catches = "Splits chosen without l1, or with l1 on one sign only."
    yield from booster("l1-moves-the-cut", SCORE, catches, None, "933000", l1=5).both_ways()
    catches = "A leaf's sum that lies within l1 of 0 moved past it."
    yield booster("l1-zeroes-a-leaf", STEP, catches, None, "0099", l1=3, base_scores=[1])
    catches = "l2 added for each unit of weight, or weights rescaled to a mean of 1."
    yield booster("l2-against-weights", STEP, catches, None, "0145", l2=2, weights=[4, 4, 8, 8])
    catches = "A rate of 1 mishandled: the second round has nothing left to learn."
    yield booster("full-step", ROUNDS, catches, None, "0044", learning_rate=1, n_rounds=2)
    catches = "A depth of 0 taken for no limit."
    yield booster("depth-zero", "stop.max_depth", catches, None, "04", max_depth=0, base_scores=[0])


def hessians():
    catches = "A child refused whose hessian equals the limit."
    draft = booster("hessian-at-the-limit", HEAVY, catches, None, "90000", min_child_hessian=2)
    yield from draft.both_ways()
    catches = (
        "A node left unsplit because its best cut is illegal, or split although none is legal."
    )
    yield booster("hessian-too-small", HEAVY, catches, None, "900", min_child_hessian=1.5)
    catches = "The limit on rows, where each has a hessian of 3/16."
    options = {"min_child_hessian": 0.5}
    yield booster("hessian-is-not-rows", HEAVY, catches, None, "11000000", "logistic", **options)
    catches = "The limit on rows, and not on their weight."
    options = {"min_child_hessian": 3, "weights": [4, 1, 1, 1]}
    yield booster("hessian-by-weight", HEAVY, catches, None, "9000", **options)
    catches = "l2 counted towards the limit."
    yield booster("hessian-without-l2", HEAVY, catches, None, "90000", min_child_hessian=2, l2=1)
    rules, catches = "split.min_samples_leaf weights.limits", "Rows estimated from the hessians."
    options = {"min_samples_leaf": 2, "weights": [1000, 1, 1, 1, 1, 1]}
    yield booster("rows-are-not-hessians", rules, catches, [0, 0, 0, 1, 1, 1], "000111", **options)
    catches = "min_samples_leaf ignored, or held to the hessian."
    options = {"min_samples_leaf": 2}
    yield booster(
        "leaf-rows", "split.min_samples_leaf", catches, None, "10000", "logistic", **options
    )
    catches = "min_samples_split ignored."
    options = {"min_samples_split": 4, "max_depth": 2}
    yield booster("split-rows", "stop.min_samples_split", catches, None, "01789", **options)
    catches = "Splits chosen on the gradients alone, with the hessians only in the leaves."
    options = {"n_rounds": 2, "learning_rate": 1}
    yield booster("hessians-move-the-cut", SCORE, catches, None, "0010010", "logistic", **options)


def answers():
    catches = "Class 1 predicted at a score of 0."
    yield booster("score-zero", ANSWERS, catches, [0, 0], "01", "logistic")
    catches = "A score compared with 1/2, as if it were a probability."
    yield booster("score-below-a-half", ANSWERS, catches, [0] * 5, "00111", "logistic")
    catches = "A tie between scores given to a later class."
    yield booster("equal-scores", ANSWERS, catches, [0] * 5, "01122", "softmax", l1=1)
    catches = "One tree a round for two classes, as under the logistic loss."
    yield booster(
        "two-classes", f"{ROUNDS} {ANSWERS}", catches, None, "00101", "softmax", n_rounds=2
    )
    catches = "Trees listed class after class, or a hessian scaled by K / (K - 1)."
    yield booster(
        "four-classes", f"{ROUNDS} {GRADIENTS}", catches, None, "0012233", "softmax", n_rounds=2
    )
    catches = "A gradient or a rate that drifts over many rounds."
    for loss, y in ("squared", "03819"), ("logistic", "01011"):
        yield booster(
            "twelve-rounds", f"{ROUNDS} {ANSWERS} boosting.exp", catches, None, y, loss, n_rounds=12
        )


def combined():
    catches = "No cut between the present values and the missing."
    yield booster("present-or-missing", "missing.candidates", catches, [4, 4, N, N], "0055")
    catches = "Missing values never tried on the left."
    yield booster("missing-left", "missing.candidates", catches, [1, 2, 8, 9, N], "00550")
    catches = "A missing value sent a fixed way by a split that saw none."
    yield from booster(
        "missing-unseen", "missing.unseen", catches, None, "005", missing=True
    ).both_ways()
    catches = "The missing rows' hessians left out of the limit."
    options = {"min_child_hessian": 2}
    yield booster(
        "missing-hessian", f"{HEAVY} input.missing", catches, [0, 1, 2, 3, N], "90009", **options
    )
    catches = "Only the prefixes of an order tried, where the limit rules out the best of them."
    options = {"nominal": [0], "min_child_hessian": 2}
    yield booster(
        "subset-out-of-order", "subset.candidates", catches, [0, 1, 1, 2], "0449", **options
    )
    catches = "An unseen value sent to a child, or given 0; the node has a value of its own."
    options = {"nominal": [0], "base_scores": [0]}
    yield booster("unseen-value", f"nominal.unseen {ANSWERS}", catches, None, "191", **options)
    catches = "Leaves split by their depth or size, and not by their gain."
    options = {"max_leaf_nodes": 3, "max_depth": None}
    y = [0, 0, 1, 1, 20, 24]
    yield from booster(
        "better-leaf-first", "growth.best_first", catches, None, y, **options
    ).both_ways()


def bins():
    def binned(name, catches, data, y, edges, rules=BINS, **options):
        return booster(
            name, rules, catches, data, y, topic="boosting-bins", bin_edges=edges, **options
        )

    catches = "The best gap cut although it holds no edge."
    yield binned("no-edge-in-the-best-gap", catches, None, "00999", [[0.5, 2.5, 3.5]])
    catches = "A threshold at the midpoint, and not on the edge."
    yield binned("edge-off-the-middle", catches, [0, 8], "04", [[1]])
    catches = "A value on an edge put in the bin above it."
    yield binned("value-on-an-edge", catches, None, "0099", [[1, 2]], n_rounds=2)
    catches = "An edge on the greatest value, or outside the values, taken for a cut."
    yield binned("edges-outside", catches, None, "049", [[-1, 2, 5]])
    catches = "A threshold that is none of the edges in its gap."
    yield binned("three-edges-in-a-gap", catches, [0, 9], "04", [[1, 2, 7]])
    yield binned("four-edges-in-a-gap", catches, [0, 9], "04", [[0, 1, 2, 7, 9]])
    data = [[0, 3], [1, 0], [2, 1], [3, 2]]
    catches = "An empty list of edges taken for none."
    yield binned("no-edges", catches, data, "0099", [[], N])
    catches = "One feature's edges applied to another."
    yield binned("second-feature-only", catches, data, "9009", [N, [0.25]], max_depth=2)
    catches = "A missing value put in the last bin, so that it cannot be parted from it."
    yield binned(
        "present-or-missing", catches, [0, 1, 2, N], "0009", [[0.5]], f"{BINS} missing.candidates"
    )
    catches = "Queries compared with the edge in float32."
    yield binned("tenths", catches, [0.1, 0.2, 0.3, 0.4], "0099", [[0.1, 0.2, 0.3]])


def extremes():
    def extreme(name, rules, catches, y, loss="squared", data=None, **options):
        return booster(name, rules, catches, data, y, loss, "boosting-extremes", **options)

    rules = f"boosting.exp {GRADIENTS} {ANSWERS}"
    catches = "An exp that overflows on a score far from 0."
    for name, F in ("low", -800), ("high", 800):
        options = {"base_scores": [F], "l2": 1, "n_rounds": 2}
        yield extreme(f"{name}-score", rules, catches, "0011", "logistic", **options)
    for name, F in ("high", [801, 800, 802]), ("low", [-801, -800, -802]), ("far", [0, 900, -900]):
        catches = "A softmax that does not first take off the largest score."
        yield extreme(f"{name}-scores", rules, catches, "00122", "softmax", base_scores=F, l2=1)
    catches = "A division by a hessian of 0, where the probabilities have reached 1."
    yield extreme("no-hessian", f"{STEP} {HEAVY}", catches, "0011", "logistic", base_scores=[40])
    catches = "Probabilities clipped, or a floor under the hessian."
    yield extreme("small-hessian", GRADIENTS, catches, "0011", "logistic", base_scores=[-20])
    catches = "Scores that saturate over the rounds and give NaN."
    options = {"learning_rate": 30, "l2": 0.5, "n_rounds": 3}
    yield extreme("saturates", rules, catches, "001011", "logistic", **options)
    catches = "Scores or gradients in float32, on targets far from 0."
    y = [1e9 + k for k in (0, 1, 5, 7)]
    yield extreme("far-targets", f"{GRADIENTS} {START}", catches, y, n_rounds=2)
    catches = "A fixed least gain, on tiny targets."
    yield extreme("tiny-targets", "stop.min_gain", catches, [0, 1e-12, 5e-12, 7e-12], n_rounds=2)
    catches = "A gain that overflows float32."
    yield extreme("huge-targets", SCORE, catches, [0, 1e100, 5e100, 7e100], n_rounds=2)
    catches = "A fixed least hessian, on tiny weights."
    yield extreme("tiny-weights", f"{HEAVY} weights.real", catches, "0157", weights=[1e-30] * 4)
    catches = "The start of a rare class clipped."
    yield extreme("rare-class", START, catches, "0011", "logistic", weights=[1e9, 1e9, 1, 1], l2=1)
    rules, catches = "split.min_samples_leaf weights.limits", "Rows estimated from the hessians."
    options = {"data": [0, 0, 0, 1, 1, 1], "min_samples_leaf": 2, "weights": [10**6, 1, 1, 1, 1, 1]}
    yield extreme("one-heavy-row", rules, catches, "000111", **options)


def invalid():
    def refused(name, what, y="012", loss="squared", rule=INPUT, data=None, **options):
        return booster(f"invalid-{name}", rule, f"Accepting {what}.", data, y, loss, **options)

    yield refused("loss", "an unknown loss", "011", "cubic")
    yield refused("no-rounds", "0 rounds", n_rounds=0)
    yield refused("half-round", "1.5 rounds", n_rounds=1.5)
    yield refused("rate-zero", "a learning rate of 0", learning_rate=0)
    yield refused("rate-infinite", "an infinite learning rate", learning_rate="Infinity")
    for key in "learning_rate", "l1", "l2", "min_child_hessian":
        yield refused(f"negative-{key.replace('_', '-')}", f"a negative {key}", **{key: -0.5})
    yield refused("three-classes", "three classes under the logistic loss", loss="logistic")
    for loss in LOSSES[1:]:
        yield refused(f"one-class-{loss}", "a single class", "000", loss)
    yield refused("weightless-class", "a class without weight", loss="softmax", weights=[1, 0, 1])
    yield refused("base-scores", "too few base_scores", loss="softmax", base_scores=[0, 0])
    yield refused("base-score-nan", "a base score that is NaN", base_scores=["NaN"])
    yield refused("edges-descend", "edges that descend", bin_edges=[[1.5, 0.5]])
    yield refused("edges-repeat", "an edge twice", bin_edges=[[0.5, 0.5]])
    yield refused("edge-infinite", "an infinite edge", bin_edges=[[0.5, "Infinity"]])
    yield refused("edges-nominal", "edges for a nominal feature", bin_edges=[[0.5]], nominal=[0])
    yield refused("edges-beyond", "edges for a feature that is not there", bin_edges=[N, [0.5]])
    yield refused("multiway", "a child per value", nominal=[0], nominal_splits="multiway")
    yield refused("ccp-alpha", "an option of other trees", ccp_alpha=0.5)
    yield refused("overflow", "a value beyond binary64", [-1e300, 0, 1e300], learning_rate=1e10)
    yield refused("target-nan", "a target that is NaN", [0, "NaN", 1], rule="input.targets")
    yield refused(
        "17-values", "17 nominal values", list(range(17)), rule="subset.limit", nominal=[0]
    )
