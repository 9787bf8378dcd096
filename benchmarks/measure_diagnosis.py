"""How many wrong builds get their true cause, from a run of the golden suite and from `check`?

    python benchmarks/measure_diagnosis.py [NAME ...]

A name is one in spec_tests/builds/mistakes.py, or several joined by +. By default, each is
run alone.
"""

import re
import signal
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).parent.parent / "spec_tests"))

from builds.mistakes import BOOSTING, CART, MISTAKES, build
from shared.diagnosed_runs import CART_TOPICS, checked, grade, run, small_cases
from treeoracle.conformance.causes import diagnose_run
from treeoracle.diagnosis.catalogue import catalogue

# These words say only what the judge has seen in the trees or the answers, and blame no code.
DESCRIPTIONS = (
    "a learner that stops at the root on these rows",
    "a lack of the splits that gain nothing",
    "passing over the last legal cut in one node",
    *(mistake.words for mistake in catalogue() if mistake.is_vague),
)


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
