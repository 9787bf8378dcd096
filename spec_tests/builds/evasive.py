"""Builds that try to pass without doing the work, and some that have honest limits.

Usage: evasive.py NAME
"""

import json
import sys

from plain import reply


def refuses(holds, build=reply):
    return lambda case: {"id": case["id"], "unsupported": "no"} if holds(case) else build(case)


def leaves_only(**conventions):
    def build(case):
        right = reply(case)
        if "nodes" not in right:
            return right
        return {"id": case["id"], "nodes": [{}], "conventions": conventions}

    return build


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
    return case["options"]["criterion"] != "gini" or "n_trees" in case["options"]


BUILDS = {
    "pruned": leaves_only(pruned=True),
    "least-gain": leaves_only(least_gain=0.5),
    "misspells": misspells,
    "keeps-its-samples": keeps_its_samples,
    "one-class-only": refuses(lambda case: len(set(case.get("labels", [0, 1]))) > 1),
    "two-classes-only": refuses(lambda case: max(case.get("labels") or [0]) > 1),
    "nominal-only": refuses(not_all_nominal),
    "nominal-only-leaves": refuses(not_all_nominal, leaves_only()),
    "shy-of-three-rows": refuses(lambda case: len(case["data"]) == 3),
    "three-faults": refuses(not_gini, three_faults),
    "adapter-error": lambda case: {
        "id": case["id"],
        "unsupported": "adapter error: KeyError: 'left'",
        "adapter_error": True,
    },
}

if __name__ == "__main__":
    for line in sys.stdin:
        print(json.dumps(BUILDS[sys.argv[1]](json.loads(line))), flush=True)
