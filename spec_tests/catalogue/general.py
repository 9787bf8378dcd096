"""What every learner must get right: thresholds, extremes, ties, stops and invalid input.

The one list is that of the Gini cases of these topics. A case added there reaches every family.
"""

import json
from fnmatch import fnmatchcase

from .learners import BOOSTERS, DENSITY, ENTROPY, FOREST, REGRESSION_FOREST, REGRESSIONS

TOPICS = ("thresholds", "extremes", "ties", "stops", "invalid")
LEARNERS = (ENTROPY, DENSITY, *REGRESSIONS, FOREST, REGRESSION_FOREST, *BOOSTERS)
MOST_ROWS = 30  # `large.py` has the sizes
LEFT_OUT = (
    # These repeat another case.
    "*-reordered",
    "extremes/*-mirrored",
    "ties/*-mirrored",
    # These rest on the numbers that Gini gives, or on its being the criterion.
    "ties/*-first-wins",
    "ties/*-tie",
    "stops/*-gain-*",
    "invalid/unknown-criterion",
    "invalid/no-labels",
    # Only the protocol forbids this, so it shows no fault of a learner.
    "invalid/fractional-weight",
)
# The rules that a family lacks. A booster stops where nothing is gained, pure or not.
LACKS = {"density": {"stop.pure"}, "boosting": {"stop.pure", "growth.continue"}}


def cases(drafts):
    """The general ones among the drafts, for each learner that has no such case yet."""
    known = {fingerprint(draft) for draft in drafts}
    for learner in LEARNERS:
        for draft in filter(is_general, drafts):
            name = draft.id.replace("/gini-", "/").replace("/", "-")
            restated = learner.restated(draft, f"general-{learner.family}/{learner.name}-{name}")
            if applies(draft, learner) and fingerprint(restated) not in known:
                known.add(fingerprint(restated))
                yield restated


def fingerprint(draft):
    return json.dumps(draft.input, sort_keys=True)


def is_general(draft):
    table = draft.input
    return (
        draft.topic in TOPICS
        and table["options"]["criterion"] == "gini"
        and sum(table.get("repeat", [len(table["data"])])) <= MOST_ROWS
        and not any(fnmatchcase(draft.id, pattern) for pattern in LEFT_OUT)
    )


def applies(draft, learner):
    if not LACKS.get(learner.family, set()).isdisjoint(draft.rules):
        return False
    if learner.learns == "nothing":  # [score.loo] also rules out 300 orders of magnitude
        return not any(word in draft.id for word in ("label", "nominal", "tiny-beside-huge"))
    if learner.learns in ("two classes", "three classes") and "invalid" not in draft.id:
        return len(set(draft.input["labels"])) > 1
    return True
