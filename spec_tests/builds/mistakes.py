"""Deliberately wrong builds, each one small change to the text of `plain.py`.

An entry gives the rule that the mistake breaks, the text to replace, its replacement, and the words
that a true diagnosis has.
`python spec_tests/builds/mistakes.py NAME...` speaks the protocol as that build.
"""

import struct
import sys
from pathlib import Path

BETTER, CUTS = "candidate[0] < best[0]", "for a, b in pairwise(values):"
MIDDLE, ROUNDS_UP = "t = (a + b) / 2", "return a if t == b else t"
LEGAL = "if rows_left >= least and len(rows) - rows_left >= least:"
WEIGHED = "sum(k * self.impurity(c) for k, c in zip(sizes, children, strict=True))"
PURE, GAINS = "sum(c > 0 for c in counts) == 1", 'not gain > options["min_gain"]'
SMALL, DEEP = 'len(rows) < options["min_samples_split"]', 'depth >= options["max_depth"]'
READ, VOLUME = '[[float(x) for x in row] for row in case["data"]]', "(t - m) / (M - m) if"
TALLY, CUT_BOX = "counts[label] += weight", "boxes[0][1][j] = boxes[1][0][j] = t"
INSIDE, SHARE = "m <= value <= M for value", 'math.log(sum(leaf["_counts"]) / self.N)'
FEATURES, ASK = "return range(D)", '0 if value <= node["threshold"] else 1'
MEAN = "def mean_probabilities(trees, x):"

MISTAKES = {
    # Thresholds and numbers.
    "threshold-on-the-lower-value": (
        "threshold.midpoint",
        MIDDLE,
        "t = a",
        "thresholds at data values",
    ),
    "threshold-by-integer-division": (
        "threshold.midpoint",
        MIDDLE,
        "t = (a + b) // 2",
        "integer division",
    ),
    "threshold-in-float32": (
        "threshold.midpoint",
        MIDDLE,
        "t = single((a + b) / 2)",
        "float32 thresholds",
    ),
    "threshold-to-twelve-digits": (
        "threshold.midpoint",
        MIDDLE,
        "t = float(f'{(a + b) / 2:.12g}')",
        "rounded to a few decimal digits",
    ),
    "midpoint-rounds-up": (
        "threshold.midpoint",
        ROUNDS_UP,
        "return t",
        "round up to the larger value",
    ),
    "midpoint-overflows": (
        "threshold.midpoint",
        "if math.isinf(t):",
        "if False:",
        "midpoints that overflow",
    ),
    "difference-overflows": (
        "threshold.midpoint",
        "t = midpoint(a, b)",
        "t = a + (b - a) / 2 if a < 0 < b else midpoint(a, b)",
        "midpoints that overflow",
    ),
    "bytes-wrap": (
        "threshold.midpoint",
        MIDDLE,
        "t = ((a + b) % 256 if 0 <= a < b < 256 else a + b) / 2",
        "as bytes",
    ),
    "inputs-in-float32": (
        "number.exact",
        READ,
        READ.replace("float(x)", "single(x)"),
        "inputs to float32",
    ),
    "close-values-merged": (
        "number.exact",
        LEGAL,
        LEGAL.replace("if", "if b > a + 1e-7 and"),
        "very close for equal",
    ),
    "very-close-values-merged": (
        "number.exact",
        LEGAL,
        LEGAL.replace("if", "if b - a > 1e-300 and"),
        "very close for equal",
    ),
    "relatively-close-values-merged": (
        "number.exact",
        LEGAL,
        LEGAL.replace("if", "if not math.isclose(a, b, rel_tol=1e-15) and"),
        "very close for equal",
    ),
    "values-sorted-as-text": (
        "threshold.midpoint",
        "values = sorted(groups)",
        "values = sorted(groups, key=str)",
        "sorted as text",
    ),
    "less-than-in-growth": (
        "threshold.left",
        "r[0][j] <= t], [r for r in rows if not r[0][j] <= t]",
        "r[0][j] < t], [r for r in rows if not r[0][j] < t]",
        "the other operator",
    ),
    # The search.
    "last-cut-never-tried": (
        "split.best",
        CUTS,
        "for a, b in pairwise(values[:-1] if len(values) > 2 else values):",
        "never trying the last legal cut",
    ),
    "first-cut-never-tried": (
        "split.best",
        LEGAL,
        LEGAL.replace("if", "if (a != values[0] or len(values) == 2) and"),
        "never trying the first legal cut",
    ),
    "only-where-labels-change": (
        "split.best",
        LEGAL,
        LEGAL.replace("if", "if (box or groups[a][-1][1] != groups[b][0][1]) and"),
        "only where the label changes",
    ),
    "at-most-256-cuts": (
        "split.best",
        LEGAL,
        LEGAL.replace("if", "if rows_left % (1 + len(values) // 256) == 0 and"),
        "at most 256 cuts",
    ),
    "last-feature-never-tried": (
        "split.best",
        FEATURES,
        "return range(max(1, D - 1))",
        "never trying the last feature",
    ),
    "first-feature-never-tried": (
        "split.best",
        FEATURES,
        "return range(min(1, D - 1), D)",
        "never trying the first feature",
    ),
    "at-most-256-features": (
        "split.best",
        FEATURES,
        "return range(min(D, 256))",
        "first 256 features",
    ),
    "worst-split-wins": ("split.best", BETTER, "candidate[0] > best[0]", "the worst split"),
    "best-score-starts-at-zero": (
        "score.loo",
        "if score is not None:",
        "if score is not None and (box is None or score < 0):",
        "starts at 0",
    ),
    "better-by-1e-7": (
        "score.exact",
        BETTER,
        "candidate[0] < best[0] - 1e-7",
        "scores too coarsely",
    ),
    "better-by-1e-12": (
        "score.exact",
        BETTER,
        "candidate[0] < best[0] - 1e-12",
        "scores too coarsely",
    ),
    "no-worse-by-1e-12": (
        "score.exact",
        BETTER,
        "candidate[0] <= best[0] + 1e-12",
        "scores too coarsely",
    ),
    "relatively-better": (
        "score.exact",
        BETTER,
        "candidate[0] < best[0] - 1e-11 * abs(best[0])",
        "scores too coarsely",
    ),
    "scores-in-float32": (
        "score.exact",
        BETTER,
        "single(candidate[0]) < single(best[0])",
        "scores too coarsely",
    ),
    # Gini and entropy.
    "children-unweighted": (
        "score.gini",
        WEIGHED,
        "sum(self.impurity(c) for c in children)",
        "not weighted by their size",
    ),
    "children-weights-swapped": (
        "score.entropy",
        WEIGHED,
        WEIGHED.replace("sizes", "sizes[::-1]"),
        "the other's size",
    ),
    "left-child-only": (
        "score.gini",
        WEIGHED,
        "sizes[0] * self.impurity(children[0])",
        "only the left child",
    ),
    "misclassification-for-gini": (
        "score.gini",
        "1 - sum(p * p for p in shares)",
        "1 - max(shares)",
        "misclassification rate",
    ),
    "two-class-gini": (
        "score.gini",
        "1 - sum(p * p for p in shares)",
        "2 * shares[0] * (1 - shares[0])",
        "formula for two classes",
    ),
    "gini-for-entropy": (
        "score.entropy",
        "-sum(p * math.log2(p) for p in shares)",
        "2 - 2 * sum(p * p for p in shares)",
        "being gini, not entropy",
    ),
    "entropy-in-nats": ("stop.min_gain", "math.log2(p)", "math.log(p)", "natural logarithms"),
    "counts-in-8-bits": (
        "leaf.counts",
        TALLY,
        "counts[label] = (counts[label] + weight) % 256",
        "at 8 bits",
    ),
    "counts-in-16-bits": (
        "leaf.counts",
        TALLY,
        "counts[label] = (counts[label] + weight) % 65536",
        "at 16 bits",
    ),
    "counts-in-32-bits": (
        "weights.scores",
        TALLY,
        "counts[label] = (counts[label] + weight) % 2**32",
        "at 32 bits",
    ),
    "labels-in-8-bits": (
        "input.labels",
        TALLY,
        "counts[label % 256] += weight",
        "labels in 8 bits",
    ),
    # Stops.
    "pure-nodes-split": ("stop.pure", PURE, "False", "nodes that are pure"),
    "nearly-pure-is-pure": ("stop.pure", PURE, "self.impurity(counts) < 1e-7", "nearly pure"),
    "one-stray-row-is-pure": (
        "stop.pure",
        PURE,
        "max(counts) > 0.9999 * sum(counts)",
        "nearly pure",
    ),
    "no-candidate-splits-anyway": (
        "stop.no_candidate",
        "if best is None:\n            return []",
        "if best is None:\n            best = 0, 0, 0.0",
        "a node that has no legal cut",
    ),
    "depth-one-too-deep": (
        "stop.max_depth",
        DEEP,
        DEEP.replace(">=", ">"),
        "max_depth being off by one: it acts as one more",
    ),
    "depth-counted-from-one": (
        "stop.max_depth",
        DEEP,
        DEEP.replace("depth >=", "depth + 1 >="),
        "max_depth being off by one: it acts as one less",
    ),
    "depth-zero-is-no-limit": (
        "stop.max_depth",
        DEEP,
        'depth >= (options["max_depth"] or math.inf)',
        "max_depth of 0 for no limit",
    ),
    "hidden-depth-cap": ("growth.stack", DEEP, f"depth >= 128 or {DEEP}", "stopping at depth 128"),
    "split-limit-one-too-high": (
        "stop.min_samples_split",
        SMALL,
        SMALL.replace("<", "<="),
        "min_samples_split being off by one: it acts as one more",
    ),
    "split-limit-one-too-low": (
        "stop.min_samples_split",
        SMALL,
        SMALL.replace("<", "+ 1 <"),
        "min_samples_split being off by one: it acts as one less",
    ),
    "density-default-limit": (
        "stop.min_samples_split",
        "20 if density else 2",
        "2",
        "default min_samples_split of 2",
    ),
    "leaf-limit-one-too-high": (
        "split.min_samples_leaf",
        LEGAL,
        LEGAL.replace(">= least", ">= least + (least > 1)"),
        "min_samples_leaf being off by one: it acts as one more",
    ),
    "leaf-limit-left-only": (
        "split.min_samples_leaf",
        LEGAL,
        "if rows_left >= least:",
        "to the left child only",
    ),
    "leaf-limit-right-only": (
        "split.min_samples_leaf",
        LEGAL,
        "if len(rows) - rows_left >= least:",
        "to the right child only",
    ),
    "zero-gain-refused": (
        "growth.continue",
        "if best is None:\n",
        "if best is None or (not box and self.gain(counts, best[0], box) <= 0):\n",
        "splits that gain nothing",
    ),
    "rising-risk-refused": (
        "growth.continue",
        "if best is None:\n",
        "if best is None or (box and self.gain(counts, best[0], box) < 0):\n",
        "splits that gain nothing",
    ),
    "gain-may-equal-the-limit": (
        "stop.min_gain",
        GAINS,
        GAINS.replace(">", ">="),
        "gain equals min_gain",
    ),
    "gain-with-a-tolerance": (
        "stop.min_gain",
        GAINS,
        f"{GAINS} + 1e-9",
        "tolerance added to min_gain",
    ),
    "min-gain-zero-is-unset": (
        "stop.min_gain",
        'options["min_gain"] is not None and',
        'options["min_gain"] and',
        "min_gain of 0 for no limit",
    ),
    "gini-gain-per-node-row": (
        "stop.min_gain",
        "- score) / self.N",
        "- score) / n",
        "gain within the node",
    ),
    "entropy-gain-per-node-row": (
        "stop.min_gain",
        "- score) * n / self.N",
        "- score)",
        "gain within the node",
    ),
    "gain-in-relative-volumes": (
        "stop.min_gain",
        "math.log(abs(fall)) - log_volume(box)",
        "math.log(abs(fall))",
        "gain within the node",
    ),
    # Nominal features and weights.
    "nominal-as-numeric": (
        "nominal.children",
        "if j in self.nominal:",
        "if False:",
        "nominal features as numeric",
    ),
    "nominal-limit-ignored": (
        "split.min_samples_leaf",
        "len(group) >= least for",
        "True for",
        "min_samples_leaf in nominal splits",
    ),
    "unseen-value-goes-first": (
        "nominal.unseen",
        "else:\n                break",
        'else:\n                node = self.nodes[node["children"][0]]',
        "to the first child",
    ),
    "weights-ignored": ("weights.scores", TALLY, "counts[label] += 1", "ignoring the row weights"),
    "n-counts-rows": (
        "weights.scores",
        "self.N = sum(row[2] for row in rows)",
        "self.N = len(rows)",
        "N counting rows",
    ),
    "zero-weight-rows-kept": ("weights.limits", "if row[2] > 0]", "]", "rows of weight 0"),
    "split-limit-weighed": (
        "weights.limits",
        SMALL,
        SMALL.replace("len(rows)", "sum(counts)"),
        "min_samples_split to weights",
    ),
    "leaf-limit-weighed": (
        "weights.limits",
        LEGAL,
        "if sum(left) >= least and sum(right) >= least:",
        "min_samples_leaf to weights",
    ),
    # Densities and boxes.
    "volume-lacks-the-lower-corner": ("score.loo", VOLUME, "t / (M - m) if", "without the - m"),
    "leave-one-out-within-the-node": (
        "score.loo",
        "others = N - 1 if",
        "others = n - 1 if",
        "the node's n - 1 in place of N - 1",
    ),
    "nothing-left-out": ("score.loo", "2 * (k - 1) / others", "2 * k / N", "leaving no row out"),
    "n-for-n-minus-one": ("score.loo", "others = N - 1 if", "others = N if", "N in place of N - 1"),
    "volumes-swapped": ("score.loo", VOLUME, "(M - t) / (M - m) if", "volumes exchanged"),
    "widths-for-shares": (
        "score.loo",
        "return self.loo(sizes[0], vl, n) + self.loo(sizes[1], vr, n)",
        "return self.loo(sizes[0], vl * (M - m), n) + self.loo(sizes[1], vr * (M - m), n)",
        "widths in place of their volumes",
    ),
    "uncorrected-half-mended": (
        "score.loo_uncorrected",
        "else n - 1",
        "else N - 1",
        "N - 1 where the node's n - 1",
    ),
    "flat-child-allowed": (
        "box.zero_width",
        "vr = 1 - vl\n        if t == m or vl == 0",
        "vl = vl or 1e-300\n        vr = 1 - vl\n        if vl == 0",
        "a child without width",
    ),
    "thin-child-skipped": (
        "box.zero_width",
        "vl == 0 or vr == 0",
        "abs(vl) < 1e-12 or vr == 0",
        "skipping very thin children",
    ),
    "volume-underflows": (
        "leaf.density",
        "if best is None:\n",
        "if best is None or (box and exp(log_volume(box)) == 0):\n",
        "volumes that underflow",
    ),
    "boxes-shrink": (
        "box.children",
        CUT_BOX,
        "boxes = [root_box(part) for part in parts]",
        "boxes shrunk to their rows",
    ),
    "right-box-not-cut": (
        "box.children",
        CUT_BOX,
        "boxes[0][1][j] = t",
        "right child keeping its parent's box",
    ),
    "boxes-of-integers": (
        "box.children",
        CUT_BOX,
        CUT_BOX.replace("= t", "= int(t)"),
        "held as integers",
    ),
    "given-box-ignored": (
        "box.root",
        "own_box = box or (",
        "own_box = (",
        "ignoring the given box",
    ),
    "root-box-padded": (
        "box.root",
        "min(values), max(values)",
        "min(values) - 1e-9, max(values) + 1e-9",
        "padded beyond the data",
    ),
    "constant-side-of-two": (
        "box.constant",
        "low - 0.5",
        "low - 1.5",
        "side for a constant feature",
    ),
    "huge-constant-has-no-side": (
        "box.constant",
        "math.nextafter(high, sys.float_info.max)",
        "high",
        "side for a constant feature",
    ),
    # Answers.
    "less-than-in-prediction": (
        "threshold.left",
        ASK,
        ASK.replace("<=", "<"),
        "answering queries by x < t",
    ),
    "queries-in-float32": (
        "threshold.left",
        ASK,
        ASK.replace("value", "single(value)"),
        "queries to float32",
    ),
    "tied-vote-to-the-last": (
        "leaf.vote",
        "amounts.index(max(amounts))",
        "len(amounts) - 1 - amounts[::-1].index(max(amounts))",
        "tied votes to the last class",
    ),
    "smoothed-probabilities": (
        "leaf.probabilities",
        "[c / sum(counts) for c in counts]",
        "[(c + 1) / (sum(counts) + self.K) for c in counts]",
        "smoothed probabilities",
    ),
    "density-not-divided-by-n": (
        "leaf.density",
        SHARE,
        'math.log(sum(leaf["_counts"]))',
        "not divided by N",
    ),
    "density-outside-the-box": (
        "density.outside",
        INSIDE,
        "True for value",
        "not 0 outside the root box",
    ),
    "upper-face-left-out": (
        "density.outside",
        INSIDE,
        "m <= value < M for value",
        "without its upper faces",
    ),
    "lower-face-left-out": (
        "density.outside",
        INSIDE,
        "m < value <= M for value",
        "without its lower faces",
    ),
    # Invalid input.
    "nan-accepted": (
        "input.finite",
        "math.isfinite(float(x))",
        "not math.isinf(float(x))",
        "accepting invalid input (nan",
    ),
    "extra-labels-ignored": (
        "input.shape",
        "len(v) == len(data) for",
        "len(v) >= len(data) for",
        "accepting invalid input (too-many-labels",
    ),
    "fractional-weights-accepted": (
        "input.weights",
        " and w % 1 == 0",
        "",
        "accepting invalid input (fractional-weight",
    ),
    "negative-depth-accepted": (
        "input.options",
        'options["max_depth"] >= 0',
        "True",
        "accepting invalid input (negative-depth",
    ),
    "rows-outside-the-box-accepted": (
        "input.box",
        "box[0][j] <= x <= box[1][j]",
        "x <= box[1][j]",
        "accepting invalid input (box-misses-a-row-below",
    ),
    # Draws and forests.
    "generator-shift": ("draw.generator", "z >> 31", "z >> 32", "not those of the seed"),
    "seed-in-32-bits": (
        "draw.keys",
        'output(options["seed"], t)',
        'output(options["seed"] % 2**32, t)',
        "cut to 32 bits",
    ),
    "children-share-a-key": (
        "draw.keys",
        "output(key, 1 + i)",
        "output(key, 1)",
        "children that share one key",
    ),
    "bounded-by-scaling": (
        "draw.bounded",
        "return word % bound",
        "return word * bound >> 64",
        "not those of the seed",
    ),
    "constant-features-drawn": (
        "draw.features",
        "if any(self.candidates(rows, j, box))",
        "if True",
        "even those without a legal cut",
    ),
    "biased-shuffle": (
        "draw.features",
        "i + stream.below(len(pool) - i)",
        "stream.below(len(pool))",
        "not those of the seed",
    ),
    "sqrt-rounded": ("draw.features", "math.isqrt(D)", "round(math.sqrt(D))", "not rounded down"),
    "max-features-ignored": (
        "draw.features",
        'if tried == "all":',
        "if True:",
        "ignoring max_features",
    ),
    "bootstrap-without-repeats": (
        "draw.bootstrap",
        "times[stream.below(len(rows))] += 1",
        "times[stream.below(len(rows))] = 1",
        "counts each drawn row once",
    ),
    "bootstrap-one-short": (
        "draw.bootstrap",
        "for _ in rows:",
        "for _ in rows[1:]:",
        "one draw too few",
    ),
    "trees-share-a-key": (
        "forest.trees",
        'output(options["seed"], t)',
        'output(options["seed"], first)',
        "trees that share one key",
    ),
    "trees-share-a-box": (
        "forest.trees",
        "root_box(sample)",
        "root_box(rows)",
        "share one root box",
    ),
    "hard-votes": (
        "forest.vote",
        MEAN,
        f"{MEAN}\n    if len(trees) > 1:\n"
        "        votes = [first_largest(t.probabilities(x)) for t in trees]\n"
        "        return [votes.count(c) / len(trees) for c in range(trees[0].K)]",
        "counting the trees' votes",
    ),
    "densities-summed": ("forest.density", " / len(logs))", ")", "densities summed"),
    "in-bag-trees-vote": ("forest.out_of_bag", "if tree.times[i] == 0]", "]", "every tree votes"),
    "splits-counted-for-importance": (
        "importance.share",
        'sum(n["_gain"] for',
        "sum(1 for",
        "importances that count splits",
    ),
    "classes-share-a-box": (
        "generative.classes",
        "grow_forest(own, None,",
        "grow_forest(own, root_box(rows),",
        "classes that share one root box",
    ),
    "classes-share-keys": (
        "generative.classes",
        'c * options["n_trees"]',
        "0",
        "classes that share their trees' keys",
    ),
    "priors-left-out": ("generative.vote", "[prior * exp(", "[exp(", "leaving out the priors"),
    "densities-underflow": (
        "generative.vote",
        "exp(v - max(logs)) for prior",
        "exp(v) for prior",
        "densities that underflow",
    ),
    "uniform-where-no-density": (
        "generative.priors",
        "return priors",
        "return [1 / len(priors)] * len(priors)",
        "not the priors",
    ),
}


def single(x):
    """x rounded to float32."""
    return struct.unpack("f", struct.pack("f", x))[0] if abs(x) < 3.4e38 else x * float("inf")


def build(*mistakes, module_name="build"):
    """The `reply` function of the build with these mistakes; without any, of the right one."""
    text = Path(__file__).with_name("plain.py").read_text()
    for name in filter(None, mistakes):
        _, old, new, _ = MISTAKES[name]
        assert text.count(old) == 1, f"{name}: its text occurs {text.count(old)} times"
        text = text.replace(old, new)
    names = {"__name__": module_name, "single": single}
    exec(text, names)
    return names["reply"]


if __name__ == "__main__":
    build(*sys.argv[1:], module_name="__main__")
