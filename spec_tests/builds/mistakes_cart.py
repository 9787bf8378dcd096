"""Mistakes in regression, real weights, missing values, subsets and pruning; see `mistakes.py`."""

VARIANCE = "return mean([(d * d, w) for d, w in deviations(pairs)])"
CENTRE, TARGETS = "middle = median(pairs)", '[float(y) for y in case["targets"]]'
LEAF = 'median(pairs) if self.criterion == "absolute_error" else mean(pairs)'
PURE = "sum(c > 0 for c in counts) == 1"
NO_ZEROS = 'self.criterion == "poisson" and any(self.pairs(c)[-1][0] == 0 for c in children)'
FOREST = "sum(t.value(x) for t in trees) / len(trees)"
WEIGHTS = 'zip(data, labels, case["weights"], strict=True)'
RIGHT = "yield from self.cuts(rows, j, box, groups, values, [])"
LEFT = "yield from self.cuts(rows, j, box, groups, values, absent)"
APART = "yield from self.if_legal([present, absent], j, math.inf)"
LEGAL = "if rows_left >= least and len(rows) - rows_left >= least:"
SCORE = "score = self.score(j, t, [left, right], box)"
LARGER = 'side = "left" if len(parts[0]) > len(parts[1]) else "right"'
ROUTE, READ = '0 if node["missing"] == "left" else 1', "[x if x is None else float(x) for x in row]"
ORDERS = "if order_suffices([row for v in values for row in groups[v]], self.options):"
NO_ORDER = 'options["min_samples_leaf"] > 1 or criterion == "absolute_error"'
CHOSEN = "chosen = [v for v in values if (v in own) == (values[0] in own)]"
LEVEL = "mean([(self.targets[y] - self.targets[0], w) for _, y, w in rows])"
NEXT, ROOM = 'max(waiting, key=lambda i: nodes[i]["_gain"])', "len(children) - 1 <= most_leaves"
PRICE, PAYS = 'price = alpha * (len(node["children"]) - 1)', "if profit > 0:"
BELOW = 'sum(profits[child] for child in node["children"])'


def weighing(change):
    """The rows, each with its weight w changed."""
    return WEIGHTS.replace('case["weights"]', f'[{change} for w in case["weights"]]')


def only_if(condition):
    """The search of subsets, without those that fail a condition."""
    return f"{CHOSEN}\n            if not ({condition}):\n                continue"


REGRESSION = {
    "variance-uncentred": (
        "score.squared_error",
        VARIANCE,
        "return mean([(y * y, w) for y, w in pairs]) - mean(pairs) ** 2",
        "uncentred",
    ),
    "standard-deviation-for-variance": (
        "score.squared_error",
        VARIANCE,
        f"{VARIANCE} ** 0.5",
        "standard deviation",
    ),
    "sample-variance": (
        "score.squared_error",
        VARIANCE,
        f"n = sum(w for _, w in pairs)\n    {VARIANCE} * (n / (n - 1) if n > 1 else 1)",
        "the sample variance",
    ),
    "targets-in-float32": (
        "input.targets",
        TARGETS,
        TARGETS.replace("float", "single"),
        "targets to float32",
    ),
    "targets-truncated": (
        "input.targets",
        TARGETS,
        TARGETS.replace("float", "int"),
        "cut to whole numbers",
    ),
    "small-error-is-pure": (
        "stop.pure",
        PURE,
        f"({PURE} or self.impurity(counts) <= 2**-52)",
        "see least_impurity",
    ),
    "absolute-error-about-the-mean": (
        "score.absolute_error",
        CENTRE,
        "middle = mean(pairs)",
        "the mean in place of the median",
    ),
    "median-unweighted": (
        "score.absolute_error",
        "def median(pairs):",
        "def median(pairs):\n    pairs = [(y, 1) for y, _ in pairs]",
        "median that ignores",
    ),
    "squared-for-absolute": (
        "score.absolute_error",
        '"absolute_error": absolute_error',
        '"absolute_error": squared_error',
        "being squared_error, not absolute_error",
    ),
    "squared-for-poisson": (
        "score.poisson",
        '"poisson": poisson',
        '"poisson": squared_error',
        "being squared_error, not poisson",
    ),
    "poisson-children-unweighted": (
        "score.poisson",
        "return mean(terms)",
        "return mean(terms) / sum(w for _, w in pairs)",
        "not weighted by their size",
    ),
    "poisson-whole-deviance": (
        "score.poisson",
        "return mean(terms)",
        "return 2 * mean(terms)",
        "twice too large",
    ),
    "poisson-child-of-zeros": ("split.positive_sum", NO_ZEROS, "False", "targets are all 0"),
    "poisson-no-zero-in-a-child": (
        "split.positive_sum",
        NO_ZEROS,
        NO_ZEROS.replace("[-1]", "[0]"),
        "any target of 0",
    ),
    "leaf-mean-for-median": ("leaf.value", LEAF, "mean(pairs)", "the mean in place of the median"),
    "leaf-median-for-mean": (
        "leaf.value",
        LEAF,
        "median(pairs)",
        "the median in place of the mean",
    ),
    "leaf-value-in-float32": (
        "leaf.value",
        LEAF,
        f"single({LEAF})",
        "answers that are rounded to float32",
    ),
    "forest-takes-the-median": (
        "forest.value",
        FOREST,
        "median(sorted((t.value(x), 1) for t in trees))",
        "median of the trees",
    ),
    "forest-pools-its-leaves": (
        "forest.value",
        FOREST,
        'mean([(t.value(x), sum(t.find(x)["_counts"])) for t in trees])',
        "weighted by the size of their leaves",
    ),
    "negative-counts-accepted": (
        "input.targets",
        "min(targets) >= 0",
        "sum(targets) >= 0",
        "accepting invalid input (invalid-negative",
    ),
}

REAL_WEIGHTS = {
    "weights-truncated": (
        "weights.real",
        WEIGHTS,
        weighing("w and max(1, int(w))"),
        "weights that are truncated",
    ),
    "weights-in-float32": (
        "weights.real",
        WEIGHTS,
        weighing("single(w)"),
        "weights that are rounded to float32",
    ),
    "small-weights-dropped": (
        "weights.real",
        WEIGHTS,
        weighing("w * (w > 1e-7)"),
        "very small weights for 0",
    ),
    "right-child-by-subtraction": (
        "weights.real",
        'if self.options["real_weights"]:',
        "if False:",
        "subtraction",
    ),
    "density-weights-rescaled": (
        "weights.density",
        WEIGHTS,
        weighing('(w * len(data) / sum(case["weights"]) if options["real_weights"] else w)'),
        "scaled to a mean",
    ),
    "light-density-accepted": (
        "weights.density",
        "sum(weights) > 1",
        "sum(weights) != 1",
        "accepting invalid input (invalid-density",
    ),
}

MISSING = {
    "missing-never-left": (
        "missing.candidates",
        LEFT,
        "pass",
        "always sending missing values right",
    ),
    "missing-never-right": (
        "missing.candidates",
        RIGHT,
        f"if not absent:\n            {RIGHT}",
        "always sending missing values left",
    ),
    "no-present-against-missing": (
        "missing.candidates",
        APART,
        "pass",
        "never parting the present values",
    ),
    "one-value-beside-missing-is-constant": (
        "missing.candidates",
        "if absent and values:",
        "if absent and len(values) > 1:",
        "one value beside missing ones",
    ),
    "missing-as-zero": (
        "input.missing",
        READ,
        "[float(x or 0) for x in row]",
        "missing values with 0",
    ),
    "missing-left-out-of-scores": (
        "input.missing",
        SCORE,
        "known = parted([r for r in rows if r[0][j] is not None], j, a, side)\n"
        "                score = self.score(j, t, [self.counts(own) for own in known], box)",
        "out of its scores",
    ),
    "missing-left-out-of-the-leaf-limit": (
        "input.missing",
        LEGAL,
        "if least <= rows_left - len(absent_left) <= sum(map(len, groups.values())) - least:",
        "missing value towards min_samples_leaf",
    ),
    "missing-left-out-of-the-split-limit": (
        "input.missing",
        'len(rows) < options["min_samples_split"]',
        'sum(None not in row[0] for row in rows) < options["min_samples_split"]',
        "missing value towards min_samples_split",
    ),
    "leaf-limit-ignored-for-missing": (
        "input.missing",
        'len(part) >= self.options["min_samples_leaf"] for',
        't == math.inf or len(part) >= self.options["min_samples_leaf"] for',
        "min_samples_leaf where the present",
    ),
    "missing-rows-always-sent-right": (
        "missing.side",
        "t, parted(rows, j, t, side)",
        't, parted(rows, j, t, "right")',
        "handing the rows with a missing value",
    ),
    "missing-queries-go-right": ("missing.side", ROUTE, "1", "query's missing value right"),
    "missing-queries-go-left": ("missing.side", ROUTE, "0", "query's missing value left"),
    "missing-queries-as-zero": (
        "missing.side",
        ROUTE,
        '0 if node["threshold"] >= 0 else 1',
        "query's missing value for 0",
    ),
    "unseen-missing-goes-right": (
        "missing.unseen",
        LARGER,
        'side = "right"',
        "right where a node saw none",
    ),
    "unseen-missing-ties-left": (
        "missing.unseen",
        LARGER,
        LARGER.replace(">", ">="),
        "left on equal rows",
    ),
    "unseen-missing-by-weight": (
        "missing.unseen",
        "len(parts[0]) > len(parts[1])",
        "sum(self.counts(parts[0])) > sum(self.counts(parts[1]))",
        "to the heavier child",
    ),
    "missing-always-to-the-larger": (
        "missing.side",
        "if all(row[0][j] is not None for row in rows):",
        "if True:",
        "always to the larger child",
    ),
    "missing-value-is-unseen": (
        "missing.nominal",
        'value = x[node["feature"]]',
        'value = x[node["feature"]]\n            if value is None and "values" in node:\n'
        "                break",
        "missing nominal value for an unseen",
    ),
    "missing-value-is-no-value": (
        "missing.nominal",
        " | ({None: absent} if absent else {})",
        "",
        "missing values out of",
    ),
    "infinity-taken-for-missing": (
        "input.finite",
        "if x is None else math.isfinite(float(x))",
        'if x in (None, "Infinity", "-Infinity") else math.isfinite(float(x))',
        "accepting invalid input (invalid-infinity",
    ),
}

SUBSETS = {
    "one-against-the-rest": (
        "subset.candidates",
        CHOSEN,
        only_if("len(chosen) in (1, len(values) - 1)"),
        "one value against the rest",
    ),
    "subsets-in-the-order-of-values": (
        "subset.candidates",
        "sorted(values, key=lambda v: self.level(groups[v]))",
        "values",
        "nominal values for ordered",
    ),
    "values-in-a-mask-of-32-bits": (
        "subset.candidates",
        "goes_left = x in t",
        "goes_left = (x and x % 32) in [v and v % 32 for v in t]",
        "mask of 32 bits",
    ),
    "least-value-never-alone": (
        "subset.candidates",
        CHOSEN,
        only_if("len(chosen) > 1 or len(values) == 2"),
        "the least value alone",
    ),
    "subsets-ignored": (
        "subset.candidates",
        "options |= given",
        'options |= given | {"nominal_splits": "multiway"}',
        "a child for each value, where",
    ),
    "ordering-with-three-classes": (
        "subset.ordering",
        ORDERS,
        ORDERS.replace("if", 'if self.criterion in ("gini", "entropy") or'),
        "cutting one ordering",
    ),
    "ordering-with-a-leaf-limit": (
        "subset.ordering",
        NO_ORDER,
        'criterion == "absolute_error"',
        "cutting one ordering",
    ),
    "ordering-under-absolute-error": (
        "subset.ordering",
        ORDERS,
        ORDERS.replace("if", 'if self.criterion == "absolute_error" or'),
        "cutting one ordering",
    ),
    "ordering-with-zero-counts": (
        "subset.ordering",
        'options["targets"][min(labels)] > 0',
        "True",
        "cutting one ordering",
    ),
    "ordering-by-sums": (
        "subset.ordering",
        LEVEL,
        "sum(w * self.targets[y] for _, y, w in rows)",
        "by their sums",
    ),
    "ordering-unweighted": (
        "subset.ordering",
        LEVEL,
        LEVEL.replace(", w) for", ", 1) for"),
        "means that ignore the weights",
    ),
    "unseen-value-goes-right": (
        "subset.candidates",
        "if value in own), None)",
        "if value in own), 1)",
        "in neither subset",
    ),
    "no-limit-on-values": (
        "subset.limit",
        "> 16 for",
        "> 17 for",
        "accepting invalid input (invalid-17",
    ),
    "limit-on-values-too-low": ("subset.limit", "> 16 for", ">= 16 for", "limit on the values"),
}

PRUNING = {
    "depth-first-under-a-leaf-limit": ("growth.best_first", NEXT, "waiting[-1]", "depth first"),
    "breadth-first-under-a-leaf-limit": ("growth.best_first", NEXT, "waiting[0]", "breadth first"),
    "largest-leaf-first": (
        "growth.best_first",
        NEXT,
        NEXT.replace('nodes[i]["_gain"]', 'sum(nodes[i]["_counts"])'),
        "largest leaf first",
    ),
    "best-first-by-gain-within-the-node": (
        "growth.best_first",
        NEXT,
        NEXT.replace('"_gain"]', '"_gain"] / sum(nodes[i]["_counts"])'),
        "gains that are not weighted",
    ),
    "one-leaf-too-many": ("growth.best_first", ROOM, f"{ROOM} + 1", "it acts as one more"),
    "one-leaf-too-few": (
        "growth.best_first",
        ROOM,
        f"{ROOM} - 1",
        "max_leaf_nodes being off by one: it acts as one less",
    ),
    "leaf-limit-overshot": (
        "growth.best_first",
        ROOM,
        "1 <= most_leaves",
        "past max_leaf_nodes",
    ),
    "growth-ends-at-a-wide-split": (
        "growth.best_first",
        "n_leaves += len(children) - 1",
        "n_leaves += len(children) - 1\n        else:\n            break",
        "not passing over it",
    ),
    "best-first-needs-a-gain": (
        "growth.best_first",
        ROOM,
        f'{ROOM} and nodes[chosen]["_gain"] > 0',
        "splits that gain nothing",
    ),
    "alpha-not-scaled-by-n": (
        "growth.ccp_alpha",
        PRICE,
        f'{PRICE} / sum(nodes[0]["_counts"])',
        "not divided by N",
    ),
    "alpha-against-the-gain-within-the-node": (
        "growth.ccp_alpha",
        PRICE,
        f'{PRICE} * sum(node["_counts"]) / sum(nodes[0]["_counts"])',
        "gain within the node",
    ),
    "alpha-per-node": ("growth.ccp_alpha", PRICE, f"{PRICE} * 2", "alpha for each node"),
    "alpha-per-split": ("growth.ccp_alpha", PRICE, "price = alpha", "alpha for each split"),
    "alpha-as-min-gain": ("growth.ccp_alpha", BELOW, "0", "each split by its own gain"),
    "only-twigs-pruned": (
        "growth.ccp_alpha",
        PAYS,
        'if profit > 0 or kept & {*node["children"]}:',
        "only splits whose children are leaves",
    ),
    "losses-below-still-counted": (
        "growth.ccp_alpha",
        PAYS,
        f"profits[i] = profit\n            {PAYS}",
        "losses of branches that are cut",
    ),
    "equal-cost-kept": ("growth.ccp_alpha", PAYS, "if profit >= 0:", "gains exactly ccp_alpha"),
    "alpha-zero-prunes": (
        "growth.ccp_alpha",
        'if options["ccp_alpha"]:',
        'if options["ccp_alpha"] is not None:',
        "ccp_alpha of 0",
    ),
    "pruned-before-the-leaf-limit": (
        "growth.ccp_alpha",
        "def prune(nodes, options):",
        "def prune(nodes, options):\n"
        '    if alpha := options["ccp_alpha"]:\n'
        "        nodes = cut_back(nodes, cost_complexity(nodes, alpha))\n"
        '        options = options | {"ccp_alpha": None}',
        "before max_leaf_nodes",
    ),
}

MISTAKES = REGRESSION | REAL_WEIGHTS | MISSING | SUBSETS | PRUNING
