"""Mistakes in boosting, each a change to `plain_booster.py`; see `mistakes.py`.

An entry's last words are those of the true cause, whether or not the diagnosis knows it.
"""

ENOUGH, GAIN = 'gain > options["min_gain"]', "gain = merit - self.term(rows)"
OF_TERM = 'T, divisor = self.shrunk(G), H + self.options["l2"]'
OF_STEP = 'T, below = self.shrunk(G), H + self.options["l2"]'
SHRUNK, STEP = "math.copysign(max(abs(G) - l1, 0), G)", '-self.options["learning_rate"] * T'
SUM_G, SUM_H = "sum(w * g for _, g, _, w in rows)", "sum(w * h for _, _, h, w in rows)"
FIRST, HESSIAN = 'options["base_scores"] or start(loss, y, weights)', "p - is_true, p * (1 - p)"
MOVE, ANSWER = "F[k] += tree.value(x)", "F[t % len(F)] += tree.value(x)"
HEAVY, ROWS = 'H >= options["min_child_hessian"]', 'len(part) >= options["min_samples_leaf"]'
EDGE, BETWEEN = "between[(len(between) - 1) // 2] if between else None", "if a <= e < b]"
EXP = "e = math.exp(-abs(F))\n    return (1 if F >= 0 else e) / (1 + e)"
CHECKS = "return next((name for name, holds in checks.items() if not holds()), None)"
SCORE, LEAF, LIMIT = "score.second_order", "leaf.step", "split.min_child_hessian"
START, GRADIENTS, ROUNDS = "boosting.start", "boosting.gradients", "boosting.rounds"
BINS, ANSWERS, INPUT = "boosting.bins", "boosting.answers", "input.boosting"


def changed(rule, text, old, new, cause):
    """An entry that changes a part of the text."""
    return rule, text, text.replace(old, new), cause


GAINS = {
    "gain-halved": changed(SCORE, ENOUGH, "gain >", "gain / 2 >", "halving the gain"),
    "gain-doubled": changed(SCORE, ENOUGH, "gain >", "gain * 2 >", "doubling the gain"),
    "gain-per-row": changed(SCORE, ENOUGH, "gain >", "gain / len(rows) >", "gain per row"),
    "gain-without-the-node": (SCORE, GAIN, "gain = merit", "node's own term"),
    "booster-ignores-min-gain": ("stop.min_gain", ENOUGH, "gain > 0", "ignoring min_gain"),
    "booster-takes-any-gain": ("stop.min_gain", ENOUGH, "True", "any gain"),
    "booster-has-a-least-gain": ("stop.min_gain", ENOUGH, f"{ENOUGH} + 1e-15", "least gain"),
    "l2-not-in-the-gain": changed(
        SCORE, OF_TERM, ' + self.options["l2"]', "", "l2 out of the gain"
    ),
    "l2-not-in-the-leaf": changed(LEAF, OF_STEP, ' + self.options["l2"]', "", "l2 out of the leaf"),
    "l2-ignored": (
        LEAF,
        '"nominal", []), case["data"]',
        '"nominal", []), case["data"]\n    options["l2"] = min(options["l2"], 0)',
        "ignoring l2",
    ),
    "l2-for-each-row": changed(LEAF, OF_STEP, "H +", "H + len(rows) *", "l2 for each row"),
    "l1-not-in-the-gain": changed(SCORE, OF_TERM, "self.shrunk(G)", "G", "l1 out of the gain"),
    "l1-not-in-the-leaf": changed(LEAF, OF_STEP, "self.shrunk(G)", "G", "l1 out of the leaf"),
    "l1-ignored": (LEAF, SHRUNK, "G", "ignoring l1"),
    "l1-halved": changed(LEAF, SHRUNK, "l1", "l1 / 2", "half of l1"),
    "l1-passes-zero": (LEAF, SHRUNK, "G - math.copysign(l1, G)", "l1 past 0"),
    "l1-on-one-sign": (LEAF, SHRUNK, "max(G - l1, 0) if G > 0 else G", "l1 on one sign"),
    "l1-as-a-cutoff": (LEAF, SHRUNK, "G if abs(G) > l1 else 0", "l1 as a cutoff"),
    "hessians-not-in-the-gain": changed(
        SCORE, OF_TERM, "H +", "sum(row[3] for row in rows) +", "gradients alone"
    ),
}

STEPS = {
    "rate-ignored": (LEAF, STEP, "-T", "ignoring learning_rate"),
    "values-stated-without-the-rate": (
        LEAF,
        '{"nodes": tree.nodes}',
        '{"nodes": [n | {"prediction": n["prediction"] / options["learning_rate"]} '
        "for n in tree.nodes]}",
        "without the learning_rate",
    ),
    "rate-twice-in-the-leaf": changed(LEAF, STEP, " * T", " ** 2 * T", "learning_rate twice"),
    "rate-twice-in-the-scores": (ROUNDS, MOVE, f'{MOVE} * options["learning_rate"]', "once more"),
    "rate-not-in-the-scores": (
        ROUNDS,
        MOVE,
        f'{MOVE} / options["learning_rate"]',
        "leaving the rate out",
    ),
    "step-uphill": (LEAF, STEP, STEP[1:], "wrong sign"),
    "step-divides-by-zero": (LEAF, "T / below if below else 0", "T / below", "crash"),
    "lone-root-is-zero": (
        LEAF,
        "trees.append(tree := Tree(rows, options))",
        "trees.append(tree := Tree(rows, options))\n"
        '            tree.nodes[0]["prediction"] *= len(tree.nodes) > 1',
        "tree without a split",
    ),
    "scores-never-move": (ROUNDS, MOVE, "pass", "scores never move"),
    "scores-move-within-a-round": (ROUNDS, "[list(F) for F in scores]", "scores", "within a round"),
    "one-round-too-few": (
        ROUNDS,
        'range(options["n_rounds"])',
        'range(1, options["n_rounds"])',
        "few",
    ),
    "trees-class-after-class": (
        ROUNDS,
        "return first, trees",
        "return first, [tree for k in range(len(first)) for tree in trees[k :: len(first)]]",
        "class after class",
    ),
    "booster-scores-in-float32": (ROUNDS, MOVE, "F[k] = single(F[k] + tree.value(x))", "float32"),
}

LOSSES = {
    "start-at-zero": changed(
        START, FIRST, "start(loss, y, weights)", "[0] * len(start(loss, y, weights))", "at 0"
    ),
    "start-unweighted": changed(START, FIRST, "weights", "[1] * len(y)", "unweighted start"),
    "start-at-the-share": (START, "math.log(n[1] / n[0])", "n[1] / N", "share"),
    "start-at-the-median": (
        START,
        "sum(w * own for own, w in zip(y, weights, strict=True)) / N",
        "sorted(y)[len(y) // 2]",
        "median",
    ),
    "base-scores-ignored": (START, FIRST, "start(loss, y, weights)", "ignoring base_scores"),
    "start-lost-without-a-split": (
        START,
        "return first, trees",
        "return first if len(trees[0].nodes) > 1 else [0] * len(first), trees",
        "lost",
    ),
    "hessians-ignored": (GRADIENTS, HESSIAN, "p - is_true, 1", "hessian of 1"),
    "softmax-hessian-doubled": (
        GRADIENTS,
        HESSIAN,
        f'{HESSIAN} * (2 if loss == "softmax" else 1)',
        "doubled under softmax",
    ),
    "softmax-hessian-scaled": (
        GRADIENTS,
        HESSIAN,
        f"{HESSIAN} * len(F) / max(len(F) - 1, 1)",
        "K / (K - 1)",
    ),
    "hessian-has-a-floor": (GRADIENTS, HESSIAN, "p - is_true, max(p * (1 - p), 1e-6)", "floor"),
    "squared-loss-not-halved": (GRADIENTS, "F[0] - y, 1.0", "2 * (F[0] - y), 2.0", "half of l2"),
    "sigmoid-for-each-class": (GRADIENTS, "softmax(F)[k]", "sigmoid(F[k])", "against the rest"),
    "weights-not-in-h": changed(GRADIENTS, SUM_H, "w * h", "h", "weights out of h"),
    "weights-not-in-g": changed(GRADIENTS, SUM_G, "w * g", "g", "weights out of g"),
    "booster-ignores-weights": (
        GRADIENTS,
        "first, trees = boost(",
        "rows = [(x, own, 1) for x, own, _ in rows]\n    first, trees = boost(",
        "ignoring the row weights",
    ),
    "sigmoid-overflows": ("boosting.exp", EXP, "return 1 / (1 + math.exp(-F))", "crash"),
    "softmax-overflows": ("boosting.exp", "score - max(F)", "score", "crash"),
    "exp-in-float32": ("boosting.exp", "math.exp(-abs(F))", "single(math.exp(-abs(F)))", "float32"),
}

LIMITS = {
    "hessian-limit-ignored": (LIMIT, HEAVY, "True", "ignoring min_child_hessian"),
    "hessian-limit-strict": changed(LIMIT, HEAVY, ">=", ">", "equals min_child_hessian"),
    "hessian-limit-on-rows": changed(LIMIT, HEAVY, "H", "len(part)", "number of rows"),
    "hessian-limit-with-l2": changed(LIMIT, HEAVY, "H", 'H + options["l2"]', "l2 towards"),
    "rows-from-hessians": changed(
        "split.min_samples_leaf", ROWS, "len(part)", "H", "from hessians"
    ),
    "booster-one-level-deeper": (
        "stop.max_depth",
        'depth < options["max_depth"]',
        'depth <= options["max_depth"]',
        "max_depth being off by one: it acts as one more",
    ),
    "booster-ignores-min-samples-split": (
        "stop.min_samples_split",
        'len(rows) >= options["min_samples_split"]',
        "True",
        "ignoring min_samples_split",
    ),
    "booster-level-by-level": (
        "growth.best_first",
        "max(waiting, key=lambda split: split[0])",
        "waiting[0]",
        "level by level",
    ),
    "default-depth-beside-leaves": (
        INPUT,
        'math.inf if "max_leaf_nodes" in given else 3',
        "3",
        "depth of 3",
    ),
    "default-l2-is-zero": (INPUT, '"l2": 1', '"l2": 0', "default l2"),
    "booster-accepts-anything": (INPUT, CHECKS, "return None", "accepting invalid input"),
    "booster-missing-always-right": (
        "missing.candidates",
        ' + [(t, "left") for t in found]',
        "",
        "always right",
    ),
    "booster-one-against-the-rest": (
        "subset.candidates",
        "for k in range(len(others))",
        "for k in range(len(others)) if k in (0, len(others) - 1)",
        "one value against",
    ),
}

EDGES = {
    "edges-ignored": (BINS, "if edges is None:", "if True:", "ignoring bin_edges"),
    "no-edges-taken-for-none": (BINS, "if edges is None:", "if not edges:", "empty list"),
    "threshold-off-the-edge": (
        BINS,
        EDGE,
        "(a + b) / 2 if between else None",
        "elsewhere in the right gap",
    ),
    "gap-without-an-edge-cut": changed(BINS, EDGE, "else None", "else (a + b) / 2", "no edge"),
    "edge-on-a-value-unused": (BINS, BETWEEN, "if a < e < b]", "edge on a value"),
    "value-on-an-edge-goes-right": (
        BINS,
        'value <= float(test["threshold"])',
        'value < float(test["threshold"])',
        "less_than",
    ),
}

RESPONSES = {
    "answers-without-the-start": (
        ANSWERS,
        "[list(first) for _ in queries]",
        "[[0] * len(first) for _ in queries]",
        "answers",
    ),
    "answers-from-the-last-tree": changed(
        ANSWERS, ANSWER, "+=", "= first[t % len(F)] +", "answers"
    ),
    "answers-averaged": (ANSWERS, ANSWER, f"{ANSWER} * len(F) / len(trees)", "answers"),
    "probabilities-exchanged": (
        ANSWERS,
        "[sigmoid(-F[0]), sigmoid(F[0])]",
        "[sigmoid(F[0]), sigmoid(-F[0])]",
        "answers",
    ),
    "score-compared-with-a-half": (ANSWERS, "F[0] > 0", "F[0] > 0.5", "answers"),
    "score-zero-is-class-one": (ANSWERS, "F[0] > 0", "F[0] >= 0", "answers"),
    "last-of-equal-scores": (
        ANSWERS,
        "F.index(max(F))",
        "len(F) - 1 - F[::-1].index(max(F))",
        "answers",
    ),
}

MISTAKES = GAINS | STEPS | LOSSES | LIMITS | EDGES | RESPONSES
