"""Run a wrong build in this process, and grade the causes that are named for it."""

from contextlib import suppress
from functools import cache
from random import Random

from builds.mistakes import build
from treeoracle.conformance import golden_cases, judge_reply
from treeoracle.conformance.cases import Case
from treeoracle.conformance.protocol import PER_ROW
from treeoracle.conformance.replies import PROTOCOL, Outcome
from treeoracle.diagnosis.inquiry import diagnose
from treeoracle.model.errors import InputError

MOST_ROWS = 50  # the few larger cases would take most of the time
CART_TOPICS = "regression", "cancellation", "real-weights", "missing", "subsets", "pruning"
BREAKDOWNS = ArithmeticError, AssertionError, LookupError, TimeoutError, TypeError, ValueError
MOST_CHECKED = 3  # tables for each build
CHECKED_ROWS = 60
RIGHT = build()
RIGHT_OUTCOMES = {}


def right_outcome(case):
    """Most replies of a wrong build are the right build's, which need judging only once."""
    if case.id not in RIGHT_OUTCOMES:
        reply = RIGHT(case.shared_request)
        RIGHT_OUTCOMES[case.id] = reply, judge_reply(case, reply, explain=False)
    return RIGHT_OUTCOMES[case.id]


def run(reply_to, cases):
    """The outcomes of a build in this process, and a way to ask it more."""

    def ask(case, known=(None, None)):
        try:
            reply = reply_to(case.shared_request)
        except BREAKDOWNS as error:
            return Outcome(case, "failed", PROTOCOL, repr(error))  # as a process it would crash
        return known[1] if reply == known[0] else judge_reply(case, reply, explain=False)

    return [ask(case, right_outcome(case)) for case in cases], ask


def grade(causes, truths):
    """`truths` has the words of each true cause. A rival is false only if it stands alone."""
    for cause in causes:
        rivals = [rival.split(", together with ") for rival in cause.split(", or by ")]
        allowed = [*truths, "accepting invalid input"]
        if not any(all(any(t in part for t in allowed) for part in rival) for rival in rivals):
            return "false"
    sure = [cause for cause in causes if ", or by " not in cause]
    if all(any(truth in cause for cause in sure) for truth in truths):
        return "true"
    return "in part, or among others" if causes else "none"


@cache
def small_cases(*topics):
    return [case for case in golden_cases(*topics) if len(case.shared_request["data"]) <= MOST_ROWS]


def checked(outcomes, ask):
    """The causes that `check` names on fresh tables, drawn from the values of some failed cases."""
    random = Random(0)
    wrong = [own.case for own in outcomes if own.report is not None and not own.report.ok]
    wrong = [case for case in wrong if len(case.request["data"]) >= 6]
    for case in random.sample(wrong, min(len(wrong), MOST_CHECKED)):
        request = {key: value for key, value in case.request.items() if key not in ("format", "id")}
        for key in sorted(request.keys() & PER_ROW):
            request[key] = random.choices(request[key], k=CHECKED_ROWS)
        columns = list(zip(*request["data"], strict=True))
        request["data"] = [[*map(random.choice, columns)] for _ in range(CHECKED_ROWS)]
        with suppress(InputError):
            outcome = ask(Case(case.id, (), "", request, {}))
            if outcome.report is not None and not outcome.report.ok:
                yield case.id, diagnose(outcome.problem, outcome.report)
