"""How many wrong builds get their true cause, from a run of the golden suite and from `check`?

    python spec_tests/measure_diagnosis.py [NAME ...]

A name is one in builds/mistakes.py, or several joined by +. By default, each is run alone.
"""

import re
import signal
import sys
import time
from collections import Counter, defaultdict
from contextlib import suppress
from functools import cache
from random import Random
from statistics import median

from builds.mistakes import BOOSTING, CART, MISTAKES, build
from treeoracle.conformance import golden_cases, judge_reply
from treeoracle.conformance.cases import Case
from treeoracle.conformance.causes import diagnose_run
from treeoracle.conformance.protocol import PER_ROW
from treeoracle.conformance.replies import PROTOCOL, Outcome
from treeoracle.diagnosis.catalogue import catalogue
from treeoracle.diagnosis.inquiry import diagnose
from treeoracle.model.errors import InputError

MOST_ROWS = 50  # the few larger cases would take most of the time
CART_TOPICS = "regression", "cancellation", "real-weights", "missing", "subsets", "pruning"
BREAKDOWNS = ArithmeticError, AssertionError, LookupError, TimeoutError, TypeError, ValueError
MOST_CHECKED = 3  # tables for each build
CHECKED_ROWS = 60
# These words say only what the judge has seen in the trees or the answers, and blame no code.
DESCRIPTIONS = (
    "a learner that stops at the root on these rows",
    "a lack of the splits that gain nothing",
    "passing over the last legal cut in one node",
    *(mistake.words for mistake in catalogue() if mistake.is_vague),
)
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


def graded(causes, truths, name):
    """It is not false to blame the right option, or to say only what was seen."""
    result = grade(causes, truths)
    rules = [MISTAKES[part][0] for part in name.split("+")]
    at_fault = " ".join([*truths, *rules]).replace("boosting.bins", "bin_edges")
    blamed = [re.search(r"ignoring (\w+) or misapplying it", cause) for cause in causes]
    is_described = all(found and found[1] in at_fault for found in blamed)
    is_seen = all(cause.startswith(DESCRIPTIONS) for cause in causes)
    return "described" if result == "false" and (is_described or is_seen) else result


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


def main(names):
    known = " ".join(mistake.words for mistake in catalogue())
    grades = defaultdict(Counter)
    seconds = []
    for name in names:
        topics = CART_TOPICS if name in CART else ["boosting*"] if name in BOOSTING else ()
        truths = [MISTAKES[part][3] for part in name.split("+")]
        kind = "listed" if all(truth in known for truth in truths) else "unlisted"
        outcomes, ask = run(impatient(build(*name.split("+"))), small_cases(*topics))
        start = time.process_time()
        diagnosis = diagnose_run(outcomes, ask)
        seconds.append(time.process_time() - start)
        result = graded(diagnosis.causes, truths, name)
        grades[f"run, {kind}"][result] += 1
        print(f"{name} ({kind}): {result}", diagnosis.causes, flush=True)
        for case_id, causes in checked(outcomes, ask):
            # `check` says "acting as 3, not 2" where a run says "being off by one".
            words = [re.sub(" being off by one.*", " acting as", truth) for truth in truths]
            result = graded([", or by ".join(causes)] if causes else [], words, name)
            grades[f"check, {kind}"][result] += 1
            print(f"    check, {case_id}: {result}", *causes, sep="; ", flush=True)
    for title, results in sorted(grades.items()):
        print(f"{title}:", "; ".join(f"{n} {result}" for result, n in results.most_common()))
    print(f"CPU for a run's diagnosis: median {median(seconds):.1f} s, most {max(seconds):.1f} s")


if __name__ == "__main__":
    main(sys.argv[1:] or list(MISTAKES))
