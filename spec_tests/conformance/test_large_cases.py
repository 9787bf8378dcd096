"""Each large case fails a build that is right up to the size that the case goes beyond.

Such a build is the reference, shown only what fits into that size. It states no counts, so what
fails is its splits or its answers.
"""

import json
from collections import Counter

import numpy as np
import pytest

from builds.mistakes import BOOSTING, MISTAKES, build
from treeoracle.conformance import golden_cases, judge_reply, reference_reply

pytestmark = pytest.mark.slow
LARGE = golden_cases("large-*")
STATED = {"feature", "threshold", "missing", "values", "children"}


def on_rows(case, keep):
    rows = [i for i, row in enumerate(case["data"]) if keep(i, row)]
    return {key: [case[key][i] for i in rows] for key in {"data", "labels", "targets"} & {*case}}


def first_rows(n):
    return lambda case: on_rows(case, lambda i, _: i < n)


def sampled_rows(case):
    return on_rows(case, lambda i, _: i % 3 == 0)


def without_missing_rows_after(n):
    return lambda case: on_rows(case, lambda i, row: i < n or None not in row)


def first_features(n):
    return lambda case: {"data": [row[:n] + [0] * len(row[n:]) for row in case["data"]]}


def first_nominal(n):
    return lambda case: {"nominal": [j for j in case["nominal"] if j < n]}


def first_values(n):
    """The later values of the one feature share the last bin."""

    def limit(case):
        last = np.unique(case["data"])[n - 1]
        return {"data": np.minimum(case["data"], last).tolist()}

    return limit


def wrapped(key, n):
    return lambda case: {key: (np.array(case[key]) % n).tolist()}


def options(**changes):
    return lambda case: {"options": case["options"] | changes}


def wrapped_option(key):
    return lambda case: options(**{key: case["options"][key] % 256})(case)


def first_edges(case):
    return options(bin_edges=[case["options"]["bin_edges"][0][:256]])(case)


# By a case's name, the changes to its request that stand for a build's limits.
LIMITS = {
    "rows": [first_rows(2**16), sampled_rows],
    "bootstrap": [first_rows(2**16)],
    "limits": [wrapped_option("min_samples_leaf"), wrapped_option("min_samples_split")],
    "weights": [wrapped("weights", 2**bits) for bits in (8, 16, 32)],
    "missing-values": [without_missing_rows_after(256), without_missing_rows_after(0)],
    "features": [first_features(1024)],
    "features-with-gaps": [first_features(256)],
    "nominal-features": [first_features(256), first_nominal(256)],
    "values": [first_values(1024)],
    "targets": [first_rows(1024), sampled_rows],
    "edges": [first_edges],
    "classes": [wrapped("labels", 256)],
    "softmax-classes": [wrapped("labels", 64)],
    "children": [first_values(256)],
    "subsets": [first_values(256)],
    "codes": [wrapped("data", 2**bits) for bits in (5, 6, 8, 16)],
    "partitions": [first_values(15)],
    "depth": [options(max_depth=64)],
    "leaves": [options(max_leaf_nodes=256)],
    "leaf-limit": [options(max_leaf_nodes=256)],
    "pruning": [options(max_leaf_nodes=128)],
    "table": [first_features(32), first_rows(256)],
    "wide-draws": [first_features(256)],
}
for learner in "classification/gini", "regression/squared-error", "boosting/squared":
    LIMITS[f"{learner}-depth"] = [options(max_depth=256)]
    LIMITS[f"{learner}-leaves"] = [options(max_leaf_nodes=512)]
ENSEMBLES = golden_cases("large-*-rounds", "large-*-trees")
VALUES = golden_cases("large-*-values")
DRAWS = [case for case in golden_cases("large-*-draws") if "wide" not in case.id]


def judged(case, reply):
    """Only a booster's nodes keep their values, since it has no answers without them."""
    kept = STATED | ({"prediction"} if "initial_scores" in reply else set())
    for tree in reply.get("trees", [reply]):
        tree["nodes"] = [{key: node[key] for key in kept & {*node}} for node in tree["nodes"]]
    reply = {k: v for k, v in reply.items() if k not in ("importances", "out_of_bag_accuracy")}
    return judge_reply(case, reply, explain=False)


@pytest.mark.parametrize("case", [c for c in LARGE if c not in ENSEMBLES + DRAWS], ids=str)
def test_the_answer_depends_on_what_lies_beyond_the_size(case):
    name = max((name for name in LIMITS if case.id.endswith(name)), key=len)
    for limit in LIMITS[name]:
        request = case.shared_request
        reply = reference_reply(request | limit(request))
        assert "rejected" not in reply
        assert judged(case, reply).status == "failed"


# Limits that no change to a request stands for: the cases, and a change to the plain build's text.
INNER_LIMITS = {
    "a queue of 256 leaves": (
        "large-[cr]*-leaf-limit",
        "waiting += children",
        "waiting = (waiting + children)[:256]",
    ),
    "a queue of 256 leaves in a booster": (
        "large-boosting/*-leaf-limit",
        "if split is not chosen]",
        "if split is not chosen][:254]",
    ),
    "at most 256 splits cut": (
        "large-*-pruning",
        "    return kept\n\n\ndef cut_back",
        "    cut = [i for i, node in enumerate(nodes) if 'children' in node and i not in kept]\n"
        "    return kept | set(cut[:-256])\n\n\ndef cut_back",
    ),
    "a median of 1,024 targets": (
        "large-regression/absolute-error-targets",
        "def median(pairs):",
        "def median(pairs):\n    pairs = pairs[:1024]",
    ),
    "every second cut in a node of over 1,024 values": (
        "large-[cdfr]*/*[!g]-values",  # not missing-values
        "for candidate in self.candidates(rows, j, box):",
        "for candidate in list(self.candidates(rows, j, box))[:: 1 + len(rows) // 1024]:",
    ),
    "every second cut in a booster's node of over 1,024 values": (
        "large-boosting/*[!g]-values",
        "for t in found]\n        if lacking",
        "for t in found[:: 1 + len(found) // 1024]]\n        if lacking",
    ),
    "new scores for 2^16 rows in a booster": (
        "large-boosting/*-rows",
        "for x, F in zip(data, scores, strict=True):",
        "for x, F in zip(data[: 2**16], scores):",
    ),
}


@pytest.mark.parametrize("name", INNER_LIMITS)
def test_a_build_with_an_inner_limit_fails_each_case_of_that_size(name, monkeypatch):
    pattern, old, new = INNER_LIMITS[name]
    monkeypatch.setitem(MISTAKES, name, ("", old, new, ""))
    if "booster" in name:
        monkeypatch.setitem(BOOSTING, name, MISTAKES[name])
    for case in golden_cases(pattern):
        assert judge_reply(case, build(name)(case.request), explain=False).status == "failed", case


@pytest.mark.parametrize("case", ENSEMBLES, ids=str)
def test_the_answers_depend_on_the_trees_after_the_256th(case):
    request = case.shared_request
    whole = reference_reply(request)
    key = "n_trees" if "n_trees" in request["options"] else "n_rounds"
    trees_a_round = len(whole["trees"]) // request["options"][key]
    fewer = reference_reply(request | options(**{key: 256 // trees_a_round})(request))
    assert judged(case, whole).status == "passed"
    assert judged(case, fewer | {"trees": whole["trees"]}).status == "failed"


@pytest.mark.parametrize("case", [c for c in VALUES if "missing" not in c.id], ids=str)
def test_no_stride_through_the_values_meets_all_of_the_best_cuts(case):
    """Only the root and its left child count, since a build may thin the large nodes alone."""
    nodes = case.expected.get("trees", [case.expected])[0]["nodes"]
    cuts = [node["threshold"] for node in nodes[:2] if len(node.get("optima", ())) == 1]
    ranks = np.searchsorted(np.sort(case.input["data"], axis=None), cuts)
    for stride in range(2, 40):
        assert len(set(ranks[ranks > 1024] % stride)) > 1


def test_a_request_keeps_to_the_length_that_the_protocol_states():
    assert max(len(json.dumps(case.shared_request)) for case in LARGE) < 10**6


@pytest.mark.parametrize("case", DRAWS, ids=str)
def test_each_feature_is_split_on_too_often_to_be_missed_by_chance(case):
    nodes = [node for tree in case.expected["trees"] for node in tree["nodes"]]
    uses = Counter(node["feature"] for node in nodes if "feature" in node)
    assert len(uses) == len(case.input["data"][0])
    assert min(uses.values()) >= 35


def forest_of_its_own(case, pool):
    """With numpy's samples and other seeds. A constant feature is never drawn."""
    request = case.request
    n = len(request["data"])
    data = [[x * (j in pool) for j, x in enumerate(row)] for row in request["data"]]
    samples = np.random.default_rng(0).multinomial(
        n, [1 / n] * n, request["options"].pop("n_trees")
    )
    trees = []
    for seed, weights in enumerate(samples.tolist(), start=1):
        own = request | options(seed=seed)(request) | {"data": data, "weights": weights}
        trees.append({"nodes": reference_reply(own)["nodes"], "weights": weights})
    return {"id": case.id, "trees": trees, "conventions": {"features_unknown": True}}


@pytest.mark.parametrize("case", DRAWS, ids=str)
def test_a_forest_that_never_draws_some_features_fails(case):
    pools = range(6), (0, 2, 4), range(5)
    outcomes = [judged(case, forest_of_its_own(case, pool)) for pool in pools]
    assert outcomes[0].status == "passed"
    for outcome in outcomes[1:]:
        assert outcome.status == "failed"
        assert "implausible draws" in {finding.kind for finding in outcome.report.findings}
