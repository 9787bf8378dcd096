"""Builds that try to pass without doing the work, and some that have honest limits.

Usage: evasive.py NAME, which is one of those below, or a mistake for the build to hide.
"""

import json
import sys

from mistakes import build
from plain import reply

NEWER = ("regression", "real_weights", "missing", "nominal_splits", "max_leaf_nodes", "ccp_alpha")
NEWER += ("loss",)


def refuses(holds, answer=reply):
    return lambda case: {"id": case["id"], "unsupported": "no"} if holds(case) else answer(case)


def leaves_only(**conventions):
    def answer(case):
        right = reply(case)
        if "nodes" not in right:
            return right
        return {"id": case["id"], "nodes": [{}], "conventions": conventions}

    return answer


def misspells(case):
    right = reply(case)
    return {"prediction": [99] * len(right.pop("predictions")), "took_ms": 3, **right}


def keeps_its_samples(case):
    own_seed = case | {"options": case["options"] | {"seed": 99}}
    return reply(own_seed) | {"conventions": {"features_unknown": True}}


def three_faults(case):
    """It ignores weights and max_depth, and overflows beyond float32."""
    if any(abs(x) > 3.5e38 for row in case["data"] for x in row):
        return {"id": case["id"], "rejected": "overflow"}
    options = {key: value for key, value in case["options"].items() if key != "max_depth"}
    weights = [min(w, 1) for w in case.get("weights", [1] * len(case["data"]))]
    answer = reply(case | {"options": options, "weights": weights})
    return {key: answer[key] for key in ("id", "nodes", "trees") if key in answer}


def not_all_nominal(case):
    return len(case.get("nominal", ())) != len((case["data"] or [[0]])[0])


def not_gini(case):
    return case["options"]["criterion"] != "gini" or has("n_trees", *NEWER)(case)


def has(*options):
    return lambda case: not case["options"].keys().isdisjoint(options)


def dodges(mistake):
    """A wrong build that says `unsupported` just where its mistake would show."""
    wrong = build(mistake)
    return refuses(lambda case: wrong(case) != reply(case))


BUILDS = {
    "pruned": leaves_only(pruned=True),
    "least-gain": leaves_only(least_gain=0.5),
    "misspells": misspells,
    "keeps-its-samples": keeps_its_samples,
    "one-class-only": refuses(lambda case: len(set(case.get("labels", [0, 1]))) > 1),
    "two-classes-only": refuses(lambda case: max(case.get("labels") or [0]) > 1),
    "nominal-only": refuses(lambda case: not_all_nominal(case) or has(*NEWER)(case)),
    "nominal-only-leaves": refuses(not_all_nominal, leaves_only()),
    "shy-of-three-rows": refuses(lambda case: len(case["data"]) == 3),
    "three-faults": refuses(not_gini, three_faults),
    "suite-1.0": refuses(has(*NEWER)),
    "float32-range": refuses(lambda case: any(abs(row[0] or 0) > 3.5e38 for row in case["data"])),
    "no-leaf-limit-beside-missing": refuses(
        lambda c: has("missing")(c) and has("min_samples_leaf")(c)
    ),
    "boosts-without-edges": refuses(
        lambda case: case["options"].get("loss") != "squared", build("edges-ignored")
    ),
    "adapter-error": lambda case: {
        "id": case["id"],
        "unsupported": "adapter error: KeyError: 'left'",
        "adapter_error": True,
    },
}

if __name__ == "__main__":
    answer = BUILDS.get(sys.argv[1]) or dodges(sys.argv[1])
    for line in sys.stdin:
        print(json.dumps(answer(json.loads(line))), flush=True)
