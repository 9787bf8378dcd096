"""How many wrong builds get their true cause from a run of the golden suite?

    python spec_tests/measure_diagnosis.py [NAME ...]

A name is one in builds/mistakes.py, or several joined by +. By default, each is run alone.
"""

import signal
import sys
import time
from collections import Counter
from functools import cache
from statistics import median

from builds.mistakes import BOOSTING, CART, MISTAKES, build
from treeoracle.conformance import golden_cases, judge_reply
from treeoracle.conformance.causes import diagnose_run
from treeoracle.conformance.replies import PROTOCOL, Outcome

MOST_ROWS = 50  # the few larger cases would take most of the time
CART_TOPICS = "regression", "cancellation", "real-weights", "missing", "subsets", "pruning"
BREAKDOWNS = ArithmeticError, AssertionError, LookupError, TimeoutError, TypeError, ValueError
RIGHT, RIGHT_OUTCOMES = build(), {}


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
        allowed = [*truths, "a fault of unknown cause", "accepting invalid input"]
        if not any(all(any(t in part for t in allowed) for part in rival) for rival in rivals):
            return "false"
    sure = [cause for cause in causes if ", or by " not in cause]
    if all(any(truth in cause for cause in sure) for truth in truths):
        return "true"
    return "in part, or among others" if causes else "none"


def impatient(reply_to):
    """The same build, given up on after two seconds of CPU for a case."""

    def give_up(*_):
        raise TimeoutError

    def reply(request):
        signal.signal(signal.SIGVTALRM, give_up)
        signal.setitimer(signal.ITIMER_VIRTUAL, 2)
        try:
            return reply_to(request)
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)

    return reply


@cache
def small_cases(*topics):
    return [case for case in golden_cases(*topics) if len(case.shared_request["data"]) <= MOST_ROWS]


def main(names):
    grades, seconds = Counter(), []
    for name in names:
        topics = CART_TOPICS if name in CART else ["boosting*"] if name in BOOSTING else ()
        cases = small_cases(*topics)
        outcomes, ask = run(impatient(build(*name.split("+"))), cases)
        start = time.process_time()
        diagnosis = diagnose_run(outcomes, ask)
        seconds.append(time.process_time() - start)
        result = grade(diagnosis.causes, [MISTAKES[part][3] for part in name.split("+")])
        grades[result] += 1
        print(
            f"{name}: {result}, {seconds[-1]:.1f} s",
            diagnosis.causes,
            *diagnosis.remarks,
            flush=True,
        )
    print(f"{len(names)} builds:", "; ".join(f"{n} {result}" for result, n in grades.most_common()))
    print(f"CPU per diagnosis: median {median(seconds):.1f} s, most {max(seconds):.1f} s")


if __name__ == "__main__":
    main(sys.argv[1:] or list(MISTAKES))
